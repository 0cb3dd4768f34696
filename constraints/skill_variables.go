package constraints

import (
	"fmt"
	"path"
	"strings"

	"hubspoke/constraints/prose"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
)

var neverFilled = newRule("skill/never-filled", diag.Warning,
	BodyVariables, AgentBodyIsPlain, ProjectDirInSkills, OtherPlaceholdersKept, UnsetOptionKept, InlineShellIsVerbatim, ScriptsLackFolders)

// checkVariables reports what an author expects the client to replace, and reaches the model or the shell as it stands.
func checkVariables(p *pass, b *body) {
	for _, dollar := range b.dollars {
		switch {
		case dollar.Name == "ARGUMENTS":
			checkArgumentsVariable(p, b, dollar)
		case !strings.HasPrefix(dollar.Name, "CLAUDE_"):
		case !b.Fills(dollar):
			checkFolderVariable(p, b, dollar)
		case dollar.Name == claude.ProjectDirVariable && b.Root.Kind == claude.Project && b.reliesOn(p, dollar):
			p.reportOnce(neverFilled, dollar.Name, b.at(dollar.Span), "some targeted versions do not fill in %s in a project's %s",
				b.text(dollar.Span), b.Kind).fix("use a path relative to the project").on(p.Fails(ProjectDirInSkills))
		}
	}
	if b.Kind != claude.Agent {
		return
	}
	for _, inline := range b.inline {
		if before, _ := b.around(inline.Span); !b.isFenced(inline.Start) && !strings.Contains(before, "`") && !b.isIllustration(inline.Span) {
			p.reportOnce(neverFilled, "!", b.at(inline.Span), "an agent's inline command is not run, so the agent gets no output from it").
				fix("tell the agent to run it").on(p.Holds(AgentBodyIsPlain))
		}
	}
}

func checkArgumentsVariable(p *pass, b *body, dollar claude.Dollar) {
	switch {
	case b.Kind == claude.Agent:
		// An agent that writes commands speaks of the placeholder as code.
		if !b.isFenced(dollar.Start) && !b.isInCode(dollar.Span) &&
			!prose.ContainsAny(b.Body, "argument-hint", "slash command", "commands/") {
			p.reportOnce(neverFilled, dollar.Name, b.at(dollar.Span), "an agent has no arguments, so %s is not filled in", b.text(dollar.Span)).
				fix("refer to the task that the agent is given").on(p.Holds(AgentBodyIsPlain))
		}
	case dollar.Braced:
		finding := p.reportOnce(neverFilled, dollar.Name, b.at(dollar.Span), "${ARGUMENTS} is not filled in, because of its braces").
			fix("write $ARGUMENTS").on(p.Holds(BodyVariables))
		finding.replacing(b.Source, b.at(dollar.Span).Position, "${ARGUMENTS}", "$ARGUMENTS")
	}
}

func checkFolderVariable(p *pass, b *body, dollar claude.Dollar) {
	if !b.reliesOn(p, dollar) {
		return
	}
	word, braced := b.text(dollar.Span), "${"+dollar.Name+"}"
	var cause, fix string
	switch dollar.Name {
	case claude.PluginRootVariable, claude.PluginDataVariable:
		cause, fix = "outside a plugin", "use ${CLAUDE_SKILL_DIR} in a skill, or a path relative to the project"
	case claude.SkillDirVariable:
		cause, fix = "outside a skill's SKILL.md", "use ${CLAUDE_PLUGIN_ROOT} in a plugin, or a path relative to the project"
	case claude.ProjectDirVariable:
		cause, fix = "in a project's agent", "use a path relative to the project"
	default:
		cause, fix = "under that name", "use ${CLAUDE_SKILL_DIR} or ${CLAUDE_PLUGIN_ROOT}"
	}
	needsBraces := b.FillsVariable(dollar.Name)
	if needsBraces {
		cause, fix = "without braces", "write "+braced
	}
	message := fmt.Sprintf("%s is not filled in %s, and the shell has no such variable", word, cause)
	finding := p.reportOnce(neverFilled, word, b.at(dollar.Span), "%s", message).fix(fix).on(p.Holds(BodyVariables))
	if b.isInline(dollar.Start) {
		finding.as(diag.Error)
	}
	if needsBraces {
		finding.replacing(b.Source, b.at(dollar.Span).Position, word, braced)
	}
}

// reliesOn tells a variable that must lead to one of the author's files from one in a sample of a hook, where it is set.
func (b *body) reliesOn(p *pass, dollar claude.Dollar) bool {
	before, _ := b.around(dollar.Span)
	namesFolder := prose.ContainsAny(dollar.Name, "PLUGIN", "SKILL", "PROJECT")
	if !namesFolder || prose.ContainsAny(before, `"command"`, "command:", `"args"`) || strings.Contains(b.Body, dollar.Name+"=") {
		return false
	}
	if b.isInline(dollar.Start) {
		return true
	}
	file, _ := b.pathAfter(dollar)
	if file == "" {
		return false
	}
	if dollar.Name == claude.ProjectDirVariable {
		return b.Root.Kind == claude.Project && p.hasFile(path.Join(b.Root.Dir, file)) && !strings.Contains(file, "hooks/")
	}
	dirs := []string{b.dir(), path.Dir(b.dir()), path.Join(b.Root.Dir, ".claude")}
	// A project that is a plugin's source describes that plugin's paths.
	if b.Root.Kind != claude.Project || p.Tree.Missing(path.Join(b.Root.Dir, claude.ManifestPath)) {
		dirs = append(dirs, b.Root.Dir)
	}
	for _, dir := range dirs {
		if !p.Tree.Missing(path.Join(dir, file)) {
			return true
		}
	}
	return false
}

// pathAfter returns the path that follows a variable and its slash, and whether it is whole, with no placeholder or wildcard.
func (b *body) pathAfter(dollar claude.Dollar) (file string, whole bool) {
	before, after := b.around(dollar.Span)
	rest, found := strings.CutPrefix(strings.TrimPrefix(after, `"`), "/")
	if !found {
		return "", false
	}
	ends := " \t\r`\"'),;|\\]:#、。）」を"
	if strings.HasSuffix(before, `"`) && !strings.HasPrefix(after, `"`) && strings.Contains(rest, `"`) && !strings.Contains(before, ":") {
		ends = `"`
	}
	if end := strings.IndexAny(rest, ends); end >= 0 {
		rest = rest[:end]
	}
	rest = strings.TrimRight(rest, ".*")
	return rest, !strings.ContainsAny(rest, "<>{}[$*…") && !strings.Contains(rest, "...")
}
