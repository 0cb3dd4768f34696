package constraints

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"hubspoke/constraints/hookscript"
	"hubspoke/constraints/prose"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/yamltree"
)

const (
	notShipped = "which git ignores, so a plugin that is installed from the repository lacks it"
	shipBuilt  = "commit the built file, or build it in a SessionStart hook: installing a plugin runs no build"
)

// buildWords are what may make or fetch a file.
var buildWords = []string{
	"npm ", "npx", "pnpm", "yarn", "bun ", "tsc", "esbuild", "make ", "cargo", "go build",
	"install", "curl", "wget", "download", "spawn", "exec",
}

// isNeverBuilt reports whether a plugin's file is left to a build that nothing runs for those who install the plugin.
// needer is the command of the hook that needs the file, if a hook does.
func (p *pass) isNeverBuilt(file, needer string) bool {
	inside := strings.TrimPrefix(file, p.root.Dir+"/")
	if p.root.Kind != claude.Plugin || !isBuilt(inside) || prose.ContainsAny(inside, "node_modules/", "venv/") ||
		!p.Tree.Missing(file) || !p.Tree.Ignored(file, false) {
		return false
	}
	if p.isListedFrom(func(source *yamltree.Node) bool { return source != nil && source.Kind == yamltree.Map }) ||
		p.root.Entry == nil && p.mayBeReleased() {
		return false
	}
	for node := range p.all() {
		if strings.Contains(node.Body, "CLAUDE_PLUGIN_") && prose.ContainsAny(node.Body, "run build", "cargo build", "go build", "install") {
			return false
		}
	}
	own := p.place().Read(needer)
	return !p.hasStartingHook(func(hook hookscript.Behaviour) bool {
		// The missing file is itself code that could not be read.
		return hook.Mentions(buildWords...) || hook.Unread && (needer == "" || !own.Unread)
	})
}

// mayBeReleased reports whether users may get the plugin as a package or a release, or are told to build it.
func (p *pass) mayBeReleased() bool {
	has := func(name string, words ...string) bool { return prose.ContainsAny(p.textOf(name), words...) }
	const workflows = ".github/workflows"
	return has(path.Join(p.root.Dir, "package.json"), `"files"`, `"prepublish`, `"prepack"`) ||
		has(path.Join(p.root.Dir, "README.md"), " build", "\nmake") ||
		slices.ContainsFunc(p.Tree.Entries(workflows), func(entry fs.DirEntry) bool {
			return has(path.Join(workflows, entry.Name()), "release", "publish", "git push")
		})
}
