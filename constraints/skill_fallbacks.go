package constraints

import (
	"strings"

	"hubspoke/constraints/prose"
	"hubspoke/internal/claude"
)

// checkFallbacks reports ${CLAUDE_PLUGIN_ROOT:-…} and its like in a plugin, where the shell always takes the variable for unset.
// A variable has one finding in the whole root.
func checkFallbacks(p *pass, b *body) {
	for _, name := range []string{claude.PluginRootVariable, claude.SkillDirVariable} {
		opening := "${" + name + ":"
		if !strings.Contains(b.Body, opening) || b.mayFindItsFolder(name) {
			continue
		}
		for at := range occurrences(b.Body, opening) {
			span := claude.Span{Start: at, End: at + len(opening)}
			before, after := b.around(span)
			if !leadsNowhere(after) || !b.isCommand(span) || b.isIllustration(span) || prose.ContainsAny(before, `"command"`, "command:") {
				continue
			}
			span.End++
			p.reportOnceInRoot(neverFilled, opening, b.at(span),
				"%s…} is not filled in, and the shell has no such variable, so it never leads to the installed plugin", b.text(span)).
				fixf("write ${%s}, with nothing after the name", name).on(p.Holds(BodyVariables))
		}
	}
}

// mayFindItsFolder reports whether a text may have another way to the installed plugin than a variable with a fallback.
func (b *body) mayFindItsFolder(variable string) bool {
	for _, dollar := range b.dollars {
		if b.Fills(dollar) && (dollar.Name == claude.PluginRootVariable || dollar.Name == claude.SkillDirVariable) {
			return true
		}
	}
	return prose.ContainsAny(b.Body, variable+"=", "plugins/cache", "plugins/marketplaces", "installed_plugins", "ase directory")
}

// leadsNowhere judges what follows the colon in ${NAME:-fallback}.
func leadsNowhere(rest string) bool {
	fallback, after, closed := strings.Cut(strings.NewReplacer("${HOME}", "~", "$HOME", "~", "$(pwd)", ".", "$PWD", ".").Replace(rest), "}")
	switch {
	case !closed || fallback == "":
		return false
	case fallback[0] == '+' || fallback[0] == '?':
		return true
	case fallback == "-": // Without a path after it, this only asks whether the variable is set.
		return strings.HasPrefix(strings.TrimPrefix(after, `"`), "/")
	}
	// A command may search for the folder, and the model may fill in a blank.
	return (fallback[0] == '-' || fallback[0] == '=') && !strings.ContainsAny(fallback, "$`<{[*") && !strings.Contains(fallback, "path/to")
}

// isCommand reports whether a span stands in a command for the model's shell, and not in a script that it is to write.
func (b *body) isCommand(span claude.Span) bool {
	fence, fenced := b.fenceAt(span.Start)
	if !fenced {
		before, after := b.around(span)
		_, code, _ := strings.Cut(before[max(strings.LastIndexByte(before, '`'), 0):], "`")
		isAlone := code == "" && !strings.Contains(after, "}/")
		return b.isInCode(span) && !isAlone
	}
	above := b.Body[max(fence.Start, span.Start-maxContext):span.Start]
	return (isShell(fence) || fence.Language == "") && !prose.ContainsAny(above, "#!/", "<<")
}
