package lint

import (
	"path"
	"slices"
	"strings"

	"hubspoke/constraints"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/lazy"
	"hubspoke/internal/text/textfile"
)

var (
	copyVerb = lazy.Regexp(`(?i)\b(cp|ln|rsync|curl|wget|git clone|xcopy|robocopy|mklink)\s|\bcopy|\bcpSync|symlink|コピー`)
	// claudeFolder is a .claude folder as a whole, or one in it for definitions.
	claudeFolder = lazy.Regexp(`\.claude([/\\](agents|commands|skills)\b|[/\\]?([^\w/\\.-]|$))`)
)

// keepBareNames takes the edits from findings that would add a plugin's prefix to files which users also copy into a .claude
// folder, where only the bare name works.
func (c *checked) keepBareNames(findings []constraints.Finding) {
	for i := range findings {
		if f := &findings[i]; f.AddsPrefix() {
			if installer := c.installerAbove(path.Dir(f.File)); installer != "" {
				f.Edits = nil
				f.Fix += "; --fix leaves it, because " + installer + " also installs by copying, and a copy needs the bare name"
			}
		}
	}
}

// allowCopiedPaths makes notes of the findings about paths that do work for users who copy the files.
func (c *checked) allowCopiedPaths(findings []constraints.Finding) {
	for i := range findings {
		if f := &findings[i]; f.Rule == constraints.CopiedPath.ID {
			if installer := c.installerAbove(path.Dir(f.File)); installer != "" {
				f.Severity = diag.Note
				f.Fix = "give both paths, because " + installer + " also installs by copying, and a copy has no ${CLAUDE_PLUGIN_ROOT}"
			}
		}
	}
}

// installerAbove is copyInstaller for a folder and those above it.
func (c *checked) installerAbove(dir string) string {
	if _, known := c.installers[dir]; !known {
		c.installers[dir] = c.copyInstaller(dir)
		if c.installers[dir] == "" && dir != "." {
			c.installers[dir] = c.installerAbove(path.Dir(dir))
		}
	}
	return c.installers[dir]
}

// copyInstaller returns a script or guide of a folder that copies definitions into a .claude folder, or "".
func (c *checked) copyInstaller(dir string) string {
	for _, folder := range []string{".", "scripts", "bin", "tools", "docs"} {
		for _, entry := range c.Tree.Entries(path.Join(dir, folder)) {
			name := path.Join(dir, folder, entry.Name())
			if entry.Type().IsRegular() && mayInstall(strings.ToLower(entry.Name())) {
				text, _ := textfile.ReadFS(c.Tree.FS, name) // An unreadable one shows nothing.
				if installsByCopying(text, strings.EqualFold(path.Ext(name), ".md")) {
					return name
				}
			}
		}
	}
	return ""
}

func mayInstall(name string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return strings.Contains(name, "install") && !starts("uninstall") ||
		slices.ContainsFunc([]string{"readme", "setup", "bootstrap", "deploy", "sync", "makefile", "justfile", "cli."}, starts)
}

// installsByCopying looks at a guide line by line, and at a script as a whole, since that keeps its paths in variables.
func installsByCopying(text string, isGuide bool) bool {
	copies := func(text string) bool {
		definitions := strings.Contains(text, "agents") || strings.Contains(text, "commands") || strings.Contains(text, "skills")
		return definitions && strings.Contains(text, ".claude") && claudeFolder().MatchString(text) && copyVerb().MatchString(text)
	}
	if isGuide {
		return slices.ContainsFunc(strings.Split(text, "\n"), copies)
	}
	return copies(text)
}
