package constraints

import (
	"path"
	"slices"

	"hubspoke/constraints/shape"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
)

var badLanguageServers = newRule("manifest/language-servers", diag.Error, BadLanguageServerLosesFile)

const languageServersRole claude.Role = "language server file"

// checkLanguageServers checks a plugin's .lsp.json and the files that it names under lspServers.
func checkLanguageServers(p *pass) {
	if p.root.Kind != claude.Plugin {
		return
	}
	files := []string{path.Join(p.root.Dir, ".lsp.json")}
	for _, value := range p.root.Declared("lspServers") {
		if file := path.Join(p.root.Dir, value.Text); path.Ext(file) == ".json" && !p.outsidePlugin(file) && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	checkUnreadLanguageServers(p)
	for _, file := range files {
		if !p.Tree.Lists(path.Dir(file), path.Base(file)) {
			continue
		}
		config := p.Tree.ReadConfig(file, languageServersRole)
		if config == nil {
			continue
		}
		checkConfig(p, config)
		if misfits := languageServerMisfits(config); len(misfits) > 0 {
			lost := p.Holds(BadLanguageServerLosesFile)
			p.report(badLanguageServers, misfits[0].At.Range(), "no language server in this file loads: %s", misfits[0].Problem).
				fix(misfits[0].Fix).on(lost).dropping(lost).about(misfits[0].Problem).seeMisfits(misfits[1:])
		}
	}
}

// checkUnreadLanguageServers reports language servers that a plugin has only in a file of another name or place.
func checkUnreadLanguageServers(p *pass) {
	if p.Tree.Lists(p.root.Dir, ".lsp.json") || len(p.root.Declared("lspServers")) > 0 {
		return
	}
	for _, name := range []string{"lsp.json", ".claude-plugin/lsp.json", ".claude-plugin/.lsp.json"} {
		file := path.Join(p.root.Dir, name)
		if !p.hasFile(file) || p.isCopyOrForeign("lspServers", file) {
			continue
		}
		if config := p.Tree.ReadConfig(file, languageServersRole); config != nil && config.Value != nil && len(config.Value.Pairs) > 0 {
			p.report(unreadFile, config.Value.Range(), "Claude Code does not read %s", name).
				fix(`put the servers at the top of .lsp.json, beside .claude-plugin, each with "command" and "extensionToLanguage"`).
				on(p.Holds(LanguageServerFileIsFixed))
		}
	}
}

func languageServerMisfits(config *claude.Config) []shape.Misfit {
	switch {
	case config.Value == nil:
		return nil
	case config.Get("lspServers") != nil:
		return []shape.Misfit{{
			At: claude.Key(config.Value, "lspServers"), Problem: `only a manifest has the key "lspServers"`, Fix: "put the servers at the top",
		}}
	case claude.Text(config.Get("command")) != "":
		return []shape.Misfit{{At: config.Value, Problem: "the server has no name", Fix: `write {"NAME": {"command": …}}`}}
	case config.Get("$schema") != nil:
		return []shape.Misfit{{At: claude.Key(config.Value, "$schema"), Problem: `"$schema" is taken for a server`, Fix: "remove it"}}
	}
	return shape.MapOf(shape.Any, languageServer())("", config.Value)
}
