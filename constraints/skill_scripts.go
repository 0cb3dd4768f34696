package constraints

import (
	"path"
	"slices"
	"strings"

	"hubspoke/constraints/hookscript"
	"hubspoke/internal/claude"
)

// checkScriptVariables reports each script that a text has run and that counts on a variable which only hooks and servers get.
// judged holds the root's scripts that have been looked at.
func checkScriptVariables(p *pass, b *body, judged map[string]bool) {
	for _, mention := range b.variablePaths() {
		isScript := slices.Contains([]string{".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts"}, path.Ext(mention.target))
		if !isScript || judged[mention.target] || !p.hasFile(mention.target) {
			continue
		}
		var at hookscript.Line
		if !slices.ContainsFunc(folderVariables, func(variable string) (relies bool) {
			at, relies = p.place().ReliesOn(mention.target, variable)
			return relies
		}) {
			judged[mention.target] = true
			continue
		}
		if strings.Contains(b.Body, at.Text+"=") || !b.isInline(mention.Start) && b.fileUseAt(mention.Span) != fileRun {
			continue
		}
		judged[mention.target] = true
		if !p.mayGiveVariables(path.Base(mention.target)) {
			p.seeScript(p.report(neverFilled, b.at(mention.Span), "%s reads %s, which is not set for a command that a %s runs",
				mention.written, at.Text, b.Kind).fix("have the script find the folder from its own path, or pass it as an argument").
				on(p.Holds(ScriptsLackFolders)).about(mention.written), at, "it is read here")
		}
	}
}

var folderVariables = []string{claude.PluginRootVariable, claude.PluginDataVariable, claude.SkillDirVariable, claude.ProjectDirVariable}

// mayGiveVariables reports whether a hook passes its variables on to the model's shell, or runs the script too, perhaps in another way.
func (p *pass) mayGiveVariables(script string) bool {
	for _, set := range p.root.HookSets() {
		if slices.ContainsFunc(LoadedHooks(set), func(hook claude.Hook) bool { return strings.Contains(commandLine(hook.Handler), script) }) {
			return true
		}
	}
	return p.hasStartingHook(func(hook hookscript.Behaviour) bool { return hook.Mentions("CLAUDE_ENV_FILE") })
}
