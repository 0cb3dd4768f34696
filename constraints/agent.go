package constraints

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hubspoke/internal/claude"
	"hubspoke/internal/claude/frontmatter"
	"hubspoke/internal/text/diag"
)

var (
	agentWithoutHeader = newRule("agent/no-header", diag.Warning, LostHeaderGrantsAll)
	agentNotLoaded     = newRule("agent/not-loaded", diag.Error, ProjectAgentNeedsFields, ProjectAgentColon)
	agentUndescribed   = newRule("agent/no-description", diag.Warning)
	duplicateAgent     = newRule("agent/duplicate-name", diag.Warning)
	ignoredAgentField  = newRule("agent/ignored-field", diag.Error, PluginAgentFieldsIgnored)
	unknownModel       = newRule("agent/unknown-model", diag.Warning, UnknownModelSent, FableAlias)
)

func checkAgents(p *pass) {
	for node := range p.all() {
		if node.Kind == claude.Agent && node.Header == nil && node.Reading.Damage == frontmatter.Intact {
			reportNoHeader(p, node)
		}
	}
	for agent := range p.agents() {
		if agent.Reading.Damage == frontmatter.Intact {
			checkIdentity(p, agent)
		}
		checkIgnoredFields(p, agent)
	}
	unknown := map[string]*Finding{}
	for node := range p.all() {
		checkModel(p, node, unknown)
	}
	checkDuplicates(p)
	for _, stray := range p.root.Strays {
		if stray.Kind == claude.Agent && p.root.Kind == claude.Project {
			p.report(agentNotLoaded, atTop(stray.File), "a project's agent loads only from a file that ends in lower-case .md").
				fixf("rename it to %s.md", stray.Name)
		}
	}
}

func reportNoHeader(p *pass, node *Node) {
	switch {
	case p.root.Kind != claude.Project:
		p.report(agentWithoutHeader, atTop(node.File),
			"this file has no header, yet it loads as agent %q, with every tool", node.QualifiedName()).
			fix("add a header with name, description and tools, or move the file out of the agents folder")
	case !strings.EqualFold(node.Name, "README"):
		p.report(agentWithoutHeader, atTop(node.File), "this file has no header, so it does not load as an agent").
			fix("add a header with name, description and tools, if it is meant as one").as(diag.Note)
	}
}

func checkIdentity(p *pass, agent *Node) {
	isProject := p.root.Kind == claude.Project
	named, described := agent.Field("name") != "", claude.Description(agent.Header) != ""
	switch {
	case isProject && (!named || !described):
		missing := "description"
		if described {
			missing = "name"
		}
		// With none of an agent's fields, it may be a note that is kept beside the agents.
		meantAsAgent := described || named || !agent.Tools.Inherits()
		dropped := p.Holds(ProjectAgentNeedsFields)
		p.report(agentNotLoaded, atField(agent, missing), "a project's agent does not load without a %s", missing).
			fixf("add %s as text", missing).errorIf(meantAsAgent).on(dropped).dropping(dropped)
	case isProject && strings.Contains(agent.Name, ":"):
		p.report(agentNotLoaded, atField(agent, "name"), `a project's agent with ":" in its name does not load on some targeted versions`).
			fix(`use "-" instead`).on(p.Holds(ProjectAgentColon)).dropping(p.Holds(ProjectAgentColon))
	case !described:
		p.report(agentUndescribed, atField(agent, "description"),
			"agent %q has no description, so the model cannot tell when to use it", agent.Name).
			fix("add a description as text; put it in quotes if it starts with a bracket")
	}
}

// checkDuplicates reports agents that share a name with an earlier one that is installed with them.
func checkDuplicates(p *pass) {
	seen := map[[2]string]*Node{}
	for agent := range p.agents() {
		first, outcome := p.ownAgent(p.root, agent.Name), "and only one of the two loads"
		if p.root.Kind == claude.Loose {
			key := [2]string{collectionOf(agent.Path()), agent.Name}
			first, outcome = cmp.Or(seen[key], agent), "so a user who copies both into .claude/agents gets only one"
			seen[key] = first
		}
		loads := p.root.Kind != claude.Project || agent.Field("name") != "" && claude.Description(agent.Header) != ""
		if first != agent && first.Name == agent.Name && loads && agent.Reading.Damage == frontmatter.Intact {
			other, _ := filepath.Rel(path.Dir(agent.Path()), first.Path()) // Both are paths from the top of the tree.
			finding := p.report(duplicateAgent, atField(agent, "name"), "%s also defines agent %q, %s", filepath.ToSlash(other), agent.Name, outcome)
			finding.fix("rename or delete one").see(atField(first, "name"), "the other is here")
			// It does not matter which of two copies loads. A collection still offers one agent as if it were two.
			if first.Text == agent.Text && p.root.Kind != claude.Loose {
				finding.as(diag.Note)
			}
		}
	}
}

// collectionOf returns the folder of the loose files that are installed with a file: the nearest that is named for agents, skills or
// a language, or else its own.
func collectionOf(file string) string {
	languages := []string{"de", "en", "es", "fr", "it", "ja", "jp", "ko", "pt", "ru", "tr", "vi", "zh"}
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		language, _, _ := strings.Cut(path.Base(dir), "-")
		if claude.LooseKind(path.Base(dir)) == claude.Agent || path.Base(dir) == "skills" || slices.Contains(languages, language) {
			return dir
		}
	}
	return path.Dir(file)
}

func checkIgnoredFields(p *pass, agent *Node) {
	for _, key := range []string{"hooks", "permissionMode"} {
		value := agent.Header.Get(key)
		isSet := len(claude.Pairs(value)) > 0 || agent.Field(key) != "" && value.Text != "default"
		if isSet && p.root.Kind == claude.Plugin {
			p.report(ignoredAgentField, atField(agent, key), "%s is ignored in a plugin's agent", key).
				fix("remove it; put hooks in hooks/hooks.json, and limit the agent with tools").
				on(p.Holds(PluginAgentFieldsIgnored)).about(key)
		}
	}
}

// checkModel reports an unknown model once for the whole root.
func checkModel(p *pass, node *Node, unknown map[string]*Finding) {
	value, model := node.Header.Get("model"), node.Field("model")
	switch {
	case unknown[model] != nil:
		unknown[model].see(value.Range(), "also here")
	case model != "" && !mayBeModel(model):
		unknown[model] = p.report(unknownModel, value.Range(), "%q is no Claude model or alias, and goes to the API as it is", model).
			fix(suggestModel(model)).on(p.Holds(UnknownModelSent))
	case strings.EqualFold(model, "fable"):
		p.report(unknownModel, value.Range(), "some targeted versions do not know the alias %q, and send it to the API as it is", model).
			fix("give the model's full id, or target only later versions").on(p.Fails(FableAlias))
	}
}

func mayBeModel(model string) bool {
	model = strings.TrimSuffix(strings.ToLower(model), "[1m]")
	return slices.Contains([]string{"inherit", "haiku", "sonnet", "opus", "fable", "best", "opusplan"}, model) ||
		strings.Contains(model, "$") || !strings.Contains(model, " ") && mayBeModelID(model)
}

// mayBeModelID tells an id from a display name in lower case. Only a provider's or a gateway's id has dots.
func mayBeModelID(model string) bool {
	if version, isOwn := strings.CutPrefix(model, "claude"); isOwn && !strings.ContainsAny(version, ":/@") {
		return version != "" && !strings.Contains(version, ".")
	}
	return strings.Contains(model, "claude") || strings.ContainsAny(model, ":/")
}

func suggestModel(model string) string {
	aliases := []string{"inherit", "haiku", "sonnet", "opus"}
	if at := slices.IndexFunc(aliases, func(alias string) bool { return strings.Contains(strings.ToLower(model), alias) }); at >= 0 {
		return "write " + aliases[at] + ", or the model's exact id"
	}
	return diag.Suggest(model, aliases)
}
