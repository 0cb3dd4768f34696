package lint

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"hubspoke/internal/claudecode"
	"hubspoke/internal/textfile"
)

// pattern is one line of a .gitignore, as a glob from the folder that holds the file.
type pattern struct {
	dir, glob         string
	negated, dirsOnly bool
}

func parsePattern(dir, line string) pattern {
	p := pattern{dir: dir}
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.dirsOnly = strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		line = "**/" + line
	} else if strings.HasSuffix(line, "/**") {
		line += "/*" // not the folder itself
	}
	p.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
	return p
}

func (p pattern) matches(name string, isDir bool) bool {
	if p.dir != "." {
		name = strings.TrimPrefix(name, p.dir+"/")
	}
	return (isDir || !p.dirsOnly) && doublestar.MatchUnvalidated(p.glob, name)
}

// gitignore applies the .gitignore files of a tree, except to the paths that were asked for by name.
type gitignore struct {
	tree    *claudecode.Tree
	scopes  []string
	folders sync.Map // of folderRules
}

type folderRules struct {
	ignored  bool
	patterns []pattern
}

func (g *gitignore) ignores(name string, isDir bool) bool {
	if strings.HasPrefix(name, "..") || g.askedFor(name) {
		return false
	}
	return g.rulesIn(path.Dir(name)).match(name, isDir)
}

func (g *gitignore) askedFor(name string) bool {
	return slices.ContainsFunc(g.scopes, func(scope string) bool { return claudecode.Within(scope, name) })
}

func (r folderRules) match(name string, isDir bool) bool {
	for _, p := range slices.Backward(r.patterns) {
		if !r.ignored && p.matches(name, isDir) {
			return !p.negated
		}
	}
	return r.ignored
}

func (g *gitignore) rulesIn(dir string) folderRules {
	if known, found := g.folders.Load(dir); found {
		return known.(folderRules)
	}
	var rules folderRules
	if dir != "." {
		if rules = g.rulesIn(path.Dir(dir)); rules.match(dir, true) {
			rules = folderRules{ignored: !g.askedFor(dir)}
		}
	}
	for _, entry := range g.tree.Entries(dir) {
		if entry.Name() == ".gitignore" && entry.Type().IsRegular() {
			text, _ := textfile.ReadFS(g.tree.FS, path.Join(dir, entry.Name())) // An unreadable one ignores nothing.
			rules.patterns = slices.Clone(rules.patterns)
			for line := range strings.Lines(text) {
				if line = strings.TrimRight(line, " \n"); line != "" && line[0] != '#' {
					rules.patterns = append(rules.patterns, parsePattern(dir, line))
				}
			}
		}
	}
	g.folders.Store(dir, rules)
	return rules
}
