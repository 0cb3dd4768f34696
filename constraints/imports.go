package constraints

import (
	"slices"
	"strings"

	"hubspoke/constraints/hookscript"
	"hubspoke/constraints/prose"
	"hubspoke/internal/claude"
	"hubspoke/internal/claude/versions"
	"hubspoke/internal/text/yamltree"
)

// lostImport is an import of a hook or a server that works on its author's machine, and fails once the plugin is installed.
type lostImport struct {
	at           hookscript.Line
	problem, fix string
	versions     versions.Set
}

func (p *pass) findLostImport(script hookscript.Script) (lost lostImport, found bool) {
	if p.root.Kind != claude.Plugin || script.Prepared || p.Tree.Ignored(script.Path, false) {
		return lost, false
	}
	if at, found := p.place().ImportByFolderName(script); found {
		return lostImport{
			at, "which imports from the plugin's folder as " + at.Text + ", though an installed copy's folder is named after its version",
			"put the plugin's own folder on sys.path, and import without " + at.Text, p.Holds(InstalledUnderVersion),
		}, true
	}
	// Newer versions install from a lock file at the plugin's top.
	locked := slices.ContainsFunc([]string{"package-lock.json", "npm-shrinkwrap.json", "bun.lock", "bun.lockb"}, func(name string) bool {
		return p.Tree.Lists(p.root.Dir, name)
	})
	if locked {
		return lost, false
	}
	at, found := p.place().UnshippedPackage(script)
	return lostImport{
		at, "which imports " + at.Text + ", a package that the plugin neither ships nor installs",
		"bundle the script and its packages into one file, or publish it and start it with npx", p.Holds(InstallCopiesFolder),
	}, found && !p.mayInstallPackages()
}

// isListedFrom reports whether some marketplace takes the plugin from a source that passes a test.
func (p *pass) isListedFrom(test func(source *yamltree.Node) bool) bool {
	return slices.ContainsFunc(p.Markets, func(market *claude.Config) bool {
		return slices.ContainsFunc(claude.OneOrMany(market.Get("plugins")), func(entry *yamltree.Node) bool {
			return claude.Text(entry.Get("name")) == p.root.Name && test(entry.Get("source"))
		})
	})
}

// mayInstallPackages reports whether a hook or a definition may install packages, or the plugin itself comes from npm.
func (p *pass) mayInstallPackages() bool {
	if p.isListedFrom(func(source *yamltree.Node) bool { return claude.Text(source.Get("source")) == "npm" }) {
		return true
	}
	for node := range p.all() {
		if strings.Contains(node.Body, "CLAUDE_PLUGIN_") && prose.ContainsAny(node.Body, "npm i", "npm ci", "bun install", "yarn install") {
			return true
		}
	}
	return p.hasStartingHook(func(b hookscript.Behaviour) bool {
		return b.Unread || b.Mentions("install", "npm", "yarn", "node_modules")
	})
}

// hasStartingHook reports whether a hook that runs before the others, and so can set the plugin up, passes a test.
func (p *pass) hasStartingHook(test func(hookscript.Behaviour) bool) bool {
	return slices.ContainsFunc(p.root.HookSets(), func(set claude.HookSet) bool {
		return slices.ContainsFunc(LoadedHooks(set), func(hook claude.Hook) bool {
			return (hook.Event == "SessionStart" || hook.Event == "Setup") && hook.Handler.Get("command") != nil &&
				test(p.place().Read(commandLine(hook.Handler)))
		})
	})
}
