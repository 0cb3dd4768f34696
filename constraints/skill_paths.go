package constraints

import (
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"hubspoke/constraints/hookscript"
	"hubspoke/constraints/prose"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/lazy"
)

var (
	// CopiedPath is the rule for a path that leads to a plugin's file only if the plugin was copied into a .claude folder.
	CopiedPath      = newRule("skill/copied-path", diag.Warning, InstalledUnderVersion)
	soughtInProject = newRule("skill/relative-path", diag.Warning, ModelWorksInProject)
)

// projectFolders are in so many projects that a path through one is as likely to be the user's.
var projectFolders = []string{
	"app", "apps", "build", "cmd", "config", "dist", "doc", "docs", "internal", "lib", "node_modules", "packages", "pkg", "public",
	"spec", "specs", "src", "test", "tests", "vendor",
}

// projectFiles are the same among names, without their endings.
var projectFiles = []string{
	"bootstrap", "build", "check", "ci", "clean", "config", "deploy", "dev", "format", "index", "install", "lint", "main", "migrate",
	"package", "publish", "readme", "release", "run", "setup", "start", "test",
}

// pathCheck finds the plugin's own files under paths that do not lead to an installed copy.
type pathCheck struct {
	*pass
	// folders are those at the plugin's top with which such a path may start.
	folders map[string]bool
	// The rest is worked out only when a finding depends on it.
	maintainersText func() string
	putInPlace      func() map[string]bool
	copiedByHook    func() bool
}

func newPathCheck(p *pass) *pathCheck {
	c := &pathCheck{pass: p, folders: map[string]bool{}}
	if p.root.Kind != claude.Plugin {
		return c
	}
	for _, entry := range p.Tree.Entries(p.root.Dir) {
		if name := entry.Name(); entry.IsDir() && name[0] != '.' && !slices.Contains(projectFolders, name) {
			c.folders[name] = true
		}
	}
	c.maintainersText, c.putInPlace = sync.OnceValue(c.readMaintainersText), sync.OnceValue(c.findPutInPlace)
	c.copiedByHook = sync.OnceValue(func() bool {
		return p.hasStartingHook(func(hook hookscript.Behaviour) bool {
			return hook.Mentions(".claude") && hook.Mentions("cp ", "ln ", "rsync", "copy", "cpSync", "symlink")
		})
	})
	return c
}

func isPathByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '.' || c == '-' || c == '_' || c == '/'
}

// paths yields each path that starts with one of the plugin's folders or leads through .claude, and whether it does the latter.
func (c *pathCheck) paths(text string) iter.Seq2[claude.Span, bool] {
	return func(yield func(claude.Span, bool) bool) {
		for end := 0; ; {
			skipped := strings.IndexByte(text[end:], '/')
			if skipped < 0 {
				return
			}
			start := end + skipped
			for end = start; end < len(text) && isPathByte(text[end]); {
				end++
			}
			for start > 0 && isPathByte(text[start-1]) {
				start--
			}
			written := strings.TrimRight(text[start:end], ".")
			folder, _, _ := strings.Cut(strings.TrimPrefix(written, "./"), "/")
			copied := strings.Contains(written, ".claude/")
			if (copied || c.folders[folder]) && !yield(claude.Span{Start: start, End: start + len(written)}, copied) {
				return
			}
		}
	}
}

func (c *pathCheck) check(b *body) {
	// What lies in a .claude folder is a project's too, where these paths work.
	if c.root.Kind != claude.Plugin || claude.Within(b.Path(), path.Join(c.root.Dir, ".claude")) || path.Base(c.root.Dir) == ".claude" {
		return
	}
	for span, copied := range c.paths(b.Body) {
		if copied {
			c.checkCopied(b, span)
		} else {
			c.checkRelative(b, span)
		}
	}
}

func (c *pathCheck) ships(name string) bool {
	file := path.Join(c.root.Dir, name)
	return c.hasFile(file) && !c.Tree.Ignored(file, false)
}

func (c *pathCheck) checkRelative(b *body, span claude.Span) {
	name := path.Clean(b.text(span))
	stem := strings.ToLower(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	if !isFileName(name) || !c.ships(name) || slices.Contains(projectFiles, stem) {
		return
	}
	// The model is told a skill's folder, and finds what is in it.
	use := b.fileUseAt(span)
	if use == fileUnused || b.Kind == claude.Skill &&
		(c.hasFile(path.Join(b.dir(), name)) || use == fileRead && claude.Within(path.Join(c.root.Dir, name), b.dir())) {
		return
	}
	before, after := b.around(span)
	if prose.ContainsAny(strings.ToLower(before+after), "plugin", "bundled", "プラグイン") || b.teachesPlugins() || b.placesInProject(span) ||
		b.saysWhereToStart() || strings.Contains(c.maintainersText(), name) || c.isPutInPlace(name) {
		return
	}
	// The client runs an inline command wherever it stands.
	if !b.isInline(span.Start) && (b.isPlaced(span) || b.doubtAt(span.Start) == prose.NotForReader) {
		return
	}
	c.reportOnce(soughtInProject, "", b.at(span), "%s is looked for in the user's project, not in the plugin", name).
		fix("write " + pluginRoot + "/" + name).on(c.Holds(ModelWorksInProject))
}

var (
	// linkTarget matches the rest of a link from inside its label.
	linkTarget = lazy.Regexp(`^[^\[\]]*\](?:\(<?([^)#>\s]*)|\[)`)
	// placeOfPath matches words that say where a path starts.
	placeOfPath = lazy.Regexp(`(?i)\b((folders?|director(y|ies)|levels?) (above|up|higher)|parent (folder|director)|` +
		`(above|beside|next to|alongside) (this|the) (skill|file|command|agent)|(in|from|inside) (the|that|your) (clone|checkout))|\.\./`)
	// changeOfFolder matches words that take the model out of the project.
	changeOfFolder = lazy.Regexp(`(?i)\b((change|cd|switch|move|go) (into|to) (it\b|(that|the|its)( [\w-]+)? (folder|dir|clone|checkout))|` +
		`clon(e|ing) ((the|this|that)( [\w-]+)? repo|\S*(https://|git@|\.(com|org)/)))`)
)

// isPlaced reports whether the text leads the model to a path's file: by a link's target, in words, or by a change of folder.
func (b *body) isPlaced(span claude.Span) bool {
	before, after := b.around(span)
	if link := linkTarget().FindStringSubmatch(after); link != nil && strings.Contains(before, "[") {
		return path.Clean(link[1]) != path.Clean(b.text(span))
	}
	if last, found := afterLast(before, ". "); found {
		before = last
	}
	after, _, _ = strings.Cut(after, ". ")
	return placeOfPath().MatchString(before+" "+after) || changeOfFolder().MatchString(b.Body[max(span.Start-maxContext, 0):span.Start])
}

func (c *pathCheck) checkCopied(b *body, span claude.Span) {
	home, inside, _ := strings.Cut(b.text(span), ".claude/")
	switch before, _ := b.around(span); {
	case home == "/":
		at := slices.IndexFunc(homeSpellings, func(spelling string) bool { return strings.HasSuffix(before, spelling) })
		if at < 0 {
			return
		}
		span.Start -= len(homeSpellings[at])
	case home == "HOME/" && strings.HasSuffix(before, "$"):
		span.Start--
	case home != "" && home != "./" && !hookscript.IsPrivate(home):
		return
	}
	name := c.copiedFile(inside)
	if name == "" && home != "" && home != "./" {
		c.checkHomeInclude(b, span, inside)
	}
	if name == "" || b.fileUseAt(span) == fileUnused || b.teachesPlugins() || strings.Contains(b.Body, pluginRoot+"/"+name) {
		return
	}
	// A project may keep a file of its own under the name of one of the plugin's, such as a template's.
	if isInProject := home == "" || home == "./"; isInProject && (!strings.HasPrefix(inside, "skills/") || b.placesInProject(span)) {
		return
	}
	if !c.isPutInPlace(".claude/"+inside) && !c.copiedByHook() {
		c.reportOnce(CopiedPath, "", b.at(span), "installing the plugin puts nothing at %s", b.text(span)).
			fix("write " + pluginRoot + "/" + name).on(c.Holds(InstalledUnderVersion))
	}
}

// checkHomeInclude reports, once for the whole root, the instructions that are included from where only an installer could put them.
func (c *pathCheck) checkHomeInclude(b *body, span claude.Span, inside string) {
	before, _ := b.around(span)
	isInstalled := prose.ContainsAny("/"+inside, "/workflows/", "/references/", "/templates/", "/skills/", "/commands/", "/agents/")
	if strings.Trim(before, listMarks) != "@" || path.Ext(inside) != ".md" || !isInstalled || b.isFenced(span.Start) ||
		b.isIllustration(span) || b.teachesPlugins() || c.isPutInPlace(".claude/"+inside) || c.copiedByHook() {
		return
	}
	c.reportOnceInRoot(CopiedPath, "include", b.at(span), "installing the plugin puts nothing at %s", b.text(span)).
		fix("ship the file in the plugin, and start its path with " + pluginRoot).on(c.Holds(InstalledUnderVersion))
}

var homeSpellings = []string{"~", "${HOME}", `"$HOME"`}

// copiedFile returns the plugin's file that a path inside a .claude folder stands for, or "".
func (c *pathCheck) copiedFile(inside string) string {
	parts := strings.Split(path.Clean(inside), "/")
	isPlugin := func(at int) bool {
		return at+1 < len(parts) && (parts[at] == c.root.Name || parts[at] == path.Base(c.root.Dir))
	}
	var candidates [][]string
	switch {
	case len(parts) < 2:
	case parts[0] == "plugins" && parts[1] == "cache" && isPlugin(3):
		// The version is left out, or is not the plugin's.
		candidates = append(candidates, parts[4:])
		if parts[4] != claude.Text(c.root.Manifest.Get("version")) {
			candidates = append(candidates, parts[5:])
		}
	case (parts[0] == "plugins" || parts[0] == "skills") && isPlugin(1):
		candidates = append(candidates, parts[2:], parts)
	case isPlugin(0):
		candidates = append(candidates, parts[1:])
	case slices.Contains([]string{"skills", "agents", "commands", "hooks", "scripts"}, parts[0]):
		candidates = append(candidates, parts)
	}
	for _, candidate := range candidates {
		// Programs keep their users' settings and data in such folders too.
		name := path.Join(candidate...)
		if isFileName(name) && !prose.ContainsAny(strings.ToLower(path.Base(name)), "config", "settings", ".env", ".local") && c.ships(name) {
			return name
		}
	}
	return ""
}

// fileUse is what a text tells the model to do with a file.
type fileUse int

const (
	fileUnused fileUse = iota
	fileRead
	fileRun
)

var (
	// runsPath and readsPath match the words just before a path.
	runsPath = lazy.Regexp("(?i)(^|[\\s`(])((node|python3?|bash|sh|zsh|ruby|perl|bun|tsx|pwsh|source|(uv|bun|deno) run)" +
		"( +-[\\w-]+)* +[\"']?|(run|execute):? +`?)$")
	readsPath = lazy.Regexp("(?i)(^|[\\s`(*])((read|load|follow|consult)\\b[^.;|/]{0,40}[\\s`*(\\[]|cat +[\"']?|@)$")
	// hedges matches a line that does without the file, or is about something else than using it.
	hedges = lazy.Regexp(`(?i)\b(if|unless|not|never|don't|otherwise|instead|fallback|falls? back|legacy|old|manual(ly)?|or)\b|\|\||2>|あれば|場合`)
	// copyCommand matches what puts a file somewhere.
	copyCommand = lazy.Regexp(`(?i)\b(cp|ln|mv|rsync|mkdir|git clone|cop(y|ies|ied)|create[sd]?|writes?|saves?|installs?|generates?)\b|` +
		`\s>>? |コピー|作成|生成`)
	// otherStart matches what gives relative paths a start, or shows that a text is for work on the plugin's own repository.
	otherStart = lazy.Regexp(`(?i)\b(cd|pushd) +["$~/<{]|\b(relative to|git clone|plugin('s)? (root|dir|folder)|this (repo|checkout)|` +
		`repo(sitory)? root|(plugin|marketplace)\.json)|プラグイン(の)?ルート|このリポジトリ`)
)

// fileUseAt goes by the words before a path, or by those that lead into its list.
func (b *body) fileUseAt(span claude.Span) fileUse {
	before, after := b.around(span)
	fence, fenced := b.fenceAt(span.Start)
	inFailing := slices.ContainsFunc(b.failing, func(command claude.Span) bool { return command.Contains(span.Start) })
	if inFailing || fenced && !isShell(fence) && fence.Language != "" || hedges().MatchString(before+" "+after) || b.isIllustration(span) {
		return fileUnused
	}
	isBare := strings.Trim(before, listMarks+"`\"") == ""
	switch closed := strings.TrimLeft(after, "` "); {
	case fenced && (strings.HasPrefix(strings.TrimSpace(before), "#") || prose.IsIllustration(b.leadIn(fence.Start))):
	case runsPath().MatchString(before), strings.HasPrefix(closed, "を実行"), isBare && fenced && isShell(fence):
		return fileRun
	case readsPath().MatchString(before), strings.HasPrefix(closed, "を読"):
		return fileRead
	case isBare && !fenced:
		if lead := b.leadIn(span.Start); strings.HasSuffix(lead, ":") && readsPath().MatchString(lead+" ") && !hedges().MatchString(lead) {
			return fileRead
		}
	}
	return fileUnused
}

const listMarks = " \t-*+0123456789.)"

// leadIn returns the nearest line above an offset that is more than a path in a list.
func (b *body) leadIn(offset int) string {
	lines := strings.Split(b.Body[max(offset-maxContext, 0):offset], "\n")
	for _, line := range slices.Backward(lines[:len(lines)-1]) {
		if first, _, _ := strings.Cut(strings.TrimLeft(line, listMarks+"\r"), " "); first != "" && !strings.Contains(first, "/") {
			return strings.TrimRight(line, " *\r")
		}
	}
	return ""
}

// readMaintainersText returns the files that guide work on the plugin's own repository, where paths from its top do work.
func (c *pathCheck) readMaintainersText() string {
	var texts []string
	for _, name := range []string{"CLAUDE.md", "AGENTS.md", "CONTRIBUTING.md", "Makefile", "package.json"} {
		texts = append(texts, c.textOf(path.Join(c.root.Dir, name)))
	}
	return strings.Join(texts, "\n")
}

// isPutInPlace reports whether a definition has the model make or copy a file, or a folder that it is in.
func (c *pathCheck) isPutInPlace(name string) bool {
	for ; name != "." && name != ".claude"; name = path.Dir(name) {
		if c.putInPlace()[name] {
			return true
		}
	}
	return false
}

func (c *pathCheck) findPutInPlace() map[string]bool {
	names := map[string]bool{}
	for node := range c.all() {
		b := body{Node: node}
		for span := range c.paths(node.Body) {
			name := b.text(span)
			if _, inside, found := strings.Cut(name, ".claude/"); found {
				name = ".claude/" + inside
			}
			// A folder before a placeholder is not itself what is made.
			if before, after := b.around(span); strings.IndexAny(after, "<{[$") != 0 && copyCommand().MatchString(before) {
				names[path.Clean(name)] = true
			}
		}
	}
	return names
}
