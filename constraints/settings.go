package constraints

import (
	"fmt"
	"path"
	"slices"

	"hubspoke/constraints/shape"
	"hubspoke/internal/claude"
	"hubspoke/internal/claude/frontmatter"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

var (
	invalidSettings = newRule("settings/invalid", diag.Error, BadSettingLosesFile)
	misplacedKey    = newRule("settings/misplaced-key", diag.Warning, ProjectKeysIgnored, PluginKeysIgnored)
	unreadFile      = newRule("settings/unread-file", diag.Warning, MisplacedFilesIgnored, LanguageServerFileIsFixed)
)

var settingsShape = shape.Object(shape.Fields{
	"permissions": shape.Object(shape.Fields{
		"allow": shape.OfKind(yamltree.List), "deny": shape.OfKind(yamltree.List), "ask": shape.OfKind(yamltree.List),
		"defaultMode": shape.OneOf("default", "manual", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "plan"),
	}),
	"env": shape.OfKind(yamltree.Map), "statusLine": shape.OfKind(yamltree.Map), "enabledPlugins": shape.OfKind(yamltree.Map),
})

const (
	toPermissions = `move it inside "permissions"`
	toProject     = "a plugin cannot set this; tell users to add it to their own settings"
)

// The keys that do nothing in a file, each with what to do instead.
var (
	projectMisplaced = map[string]string{
		"mcpServers":         "move the servers to .mcp.json in the project's folder",
		"disabledMcpServers": `write "disabledMcpjsonServers" for a server of .mcp.json, and switch any other off in /mcp`,
		"allowedTools":       `write "permissions": {"allow": […]}`,
		"disallowedTools":    `write "permissions": {"deny": […]}`,
		"allow":              toPermissions, "deny": toPermissions, "ask": toPermissions, "defaultMode": toPermissions,
	}
	pluginMisplaced = map[string]string{
		"hooks": "move the hooks to " + claude.HooksPath, "mcpServers": "move the servers to the plugin's .mcp.json",
		"permissions": toProject, "env": toProject,
	}
	manifestMisplaced = map[string]string{"permissions": toProject, "env": toProject}
	// manifestParts are the keys by which a manifest loads something.
	manifestParts = []string{"agents", "commands", "skills", "hooks", "mcpServers", "lspServers", "outputStyles", "userConfig"}
)

func checkSettings(p *pass) {
	for _, config := range p.root.Configs {
		switch {
		case config.Value == nil:
		case config.Role == claude.ManifestRole:
			checkKeys(p, config.Value, "a manifest", manifestMisplaced, PluginKeysIgnored)
			checkKeys(p, config.Get("settings"), "a plugin's settings", pluginMisplaced, PluginKeysIgnored)
			checkMisspeltParts(p, config)
		case config.Role == claude.SettingsRole && p.root.Kind == claude.Plugin:
			checkKeys(p, config.Value, "a plugin's settings", pluginMisplaced, PluginKeysIgnored)
		case config.Role == claude.SettingsRole && p.root.Kind == claude.Project:
			checkKeys(p, config.Value, "settings", projectMisplaced, ProjectKeysIgnored)
			if misfits := settingsShape("", config.Value); len(misfits) > 0 {
				lost := p.Holds(BadSettingLosesFile)
				p.report(invalidSettings, misfits[0].At.Range(), "nothing in this settings file loads: %s", misfits[0].Problem).
					fix(misfits[0].Fix).on(lost).dropping(lost).about(misfits[0].Problem).seeMisfits(misfits[1:])
			} else {
				checkPermissionRules(p, config)
			}
		}
	}
	checkUnreadFiles(p)
	checkAllowedTools(p)
}

func checkKeys(p *pass, object *yamltree.Node, place string, misplaced map[string]string, fact FactID) {
	for _, pair := range claude.Pairs(object) {
		key := pair.Key.Text
		subject, fix := key, misplaced[key]
		if slices.Contains(claude.HookEvents, key) {
			subject, fix = "events", `move it inside "hooks"`
		}
		if isEmpty := !pair.Value.IsScalar() && len(pair.Value.Items)+len(pair.Value.Pairs) == 0; fix != "" && !isEmpty {
			p.reportOnce(misplacedKey, subject, pair.Key.Range(), "%q does nothing at the top of %s", key, place).fix(fix).on(p.Holds(fact))
		}
	}
}

func checkMisspeltParts(p *pass, manifest *claude.Config) {
	for _, pair := range manifest.Value.Pairs {
		key := frontmatter.Fold(pair.Key.Text)
		for _, part := range manifestParts {
			folded := frontmatter.Fold(part)
			if (key == folded || key+"s" == folded || key+"servers" == folded) && manifest.Get(part) == nil && !p.hasUsual(part) {
				p.report(misplacedKey, pair.Key.Range(), "Claude Code does not know %q, so nothing loads from it", pair.Key.Text).
					fix(fmt.Sprintf("did you mean %q?", part)).on(p.Holds(PluginKeysIgnored)).about(pair.Key.Text)
			}
		}
	}
}

// hasUsual reports whether a part of a plugin lies where it loads without a key in the manifest.
func (p *pass) hasUsual(part string) bool {
	return p.Tree.Lists(p.root.Dir, part) || part == "mcpServers" && p.Tree.Lists(p.root.Dir, ".mcp.json")
}

// nearMisses are the places where authors put hooks and servers in vain, by the key that such a file has.
var nearMisses = map[claude.RootKind]map[string][]string{
	claude.Plugin: {
		"hooks":      {"hooks.json", ".claude-plugin/hooks.json"},
		"mcpServers": {"mcp.json", ".claude-plugin/.mcp.json", ".claude-plugin/mcp.json"},
	},
	claude.Project: {
		"hooks":      {".claude/hooks.json", ".claude/hooks/hooks.json"},
		"mcpServers": {".claude/.mcp.json", ".claude/mcp.json"},
	},
}

func checkUnreadFiles(p *pass) {
	for key, names := range nearMisses[p.root.Kind] {
		for _, name := range names {
			file := path.Join(p.root.Dir, name)
			if !p.Tree.Lists(path.Dir(file), path.Base(file)) || p.isCopyOrForeign(key, file) {
				continue
			}
			if config := p.Tree.ReadConfig(file, claude.SettingsRole); len(claude.Pairs(config.Get(key))) > 0 {
				place := ".mcp.json, beside " + map[claude.RootKind]string{claude.Plugin: ".claude-plugin", claude.Project: ".claude"}[p.root.Kind]
				if key == "hooks" {
					place = map[claude.RootKind]string{claude.Plugin: claude.HooksPath, claude.Project: ".claude/settings.json"}[p.root.Kind]
				}
				p.report(unreadFile, claude.Key(config.Value, key).Range(), "Claude Code does not read %s", name).
					fix("move what it holds to " + place).on(p.Holds(MisplacedFilesIgnored))
			}
		}
	}
}

// isCopyOrForeign reports whether a file that the root does not load is likely to be a copy, or another loader's.
func (p *pass) isCopyOrForeign(key, file string) bool {
	loadsSome := key == "hooks" && slices.ContainsFunc(p.root.HookSets(), func(set claude.HookSet) bool { return set.Config != nil }) ||
		key == "mcpServers" && len(p.root.Servers) > 0
	if loadsSome || len(p.root.Declared(key)) > 0 {
		return true
	}
	if path.Dir(file) == p.root.Dir {
		return slices.ContainsFunc([]string{".cursor-plugin", ".codex-plugin", "plugin.json"}, func(name string) bool {
			return p.Tree.Lists(p.root.Dir, name)
		})
	}
	return slices.ContainsFunc(p.Roots, func(root *claude.Root) bool {
		return root.Kind == claude.Plugin && slices.ContainsFunc(root.Configs, func(c *claude.Config) bool { return c.Name == file })
	})
}
