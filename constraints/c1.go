package constraints

import (
	"slices"
	"strings"

	"hubspoke/constraints/prose"
	"hubspoke/internal/claude"
	"hubspoke/internal/claude/frontmatter"
	"hubspoke/internal/claude/versions"
	"hubspoke/internal/text/diag"
)

var (
	nestedDispatch = newRule("C1/nested-dispatch", diag.Error, Nesting, MainThreadDispatches, DepthSetting)
	noAgentTool    = newRule("C1/no-agent-tool", diag.Error, UnlistedAgentTool, MainThreadListBinds)
	headlessClaude = newRule("C1/headless-claude", diag.Warning)
)

const moveDispatchUp = "dispatch from a skill in the main thread, and let this agent return what it needs done"

func checkC1(p *pass) {
	for agent := range p.agents() {
		switch {
		case !agent.Tools.Grants("Agent") && len(agent.Orders) > 0:
			p.reportOrders(noAgentTool, agent, "agent %q is told to dispatch, but it does not have the Agent tool", agent.Name).
				fix(moveDispatchUp).on(p.Holds(UnlistedAgentTool))
		case agent.MainThread && !p.target.And(p.Holds(MainThreadDispatches)).Empty():
			checkAllowedTypes(p, agent)
			continue
		case agent.Tools.Grants("Agent"):
			checkNesting(p, agent)
		}
		checkPreloadedOrders(p, agent)
	}
	for node := range p.all() {
		if len(node.headlessCalls) > 0 && !node.MainThread && (node.Forks() || node.Tools.Grants("Bash")) {
			reportHeadlessCalls(p, node)
		}
	}
}

func reportHeadlessCalls(p *pass, node *Node) {
	finding := p.report(headlessClaude, atSentence(node, node.headlessCalls[0]),
		"a subagent that runs claude -p starts an agent whose work and cost the hub cannot see").fix(moveDispatchUp)
	for _, offset := range node.headlessCalls {
		finding.see(atSentence(node, offset), "also here")
	}
	// Then it is what the agent is for, and the hub is told so.
	if prose.ContainsAny(strings.ToLower(claude.Description(node.Header)), "headless", "claude -p", "ヘッドレス") {
		finding.as(diag.Note)
	}
}

// checkAllowedTypes reports a main thread's orders for agents that its Agent(a, b) leaves out.
func checkAllowedTypes(p *pass, agent *Node) {
	allowed := agent.Tools.AgentTypes()
	allowsAny := func(entry string) bool { return isAgentTool(entry) && !hasPattern(entry) }
	if len(allowed) == 0 || slices.ContainsFunc(agent.Tools.Listed, allowsAny) {
		return
	}
	// A name without its prefix has a finding of its own.
	identity := func(name string) string {
		if meant := p.meant(agent, prose.Name{Text: name}); meant != nil {
			name = meant.QualifiedName()
		}
		return frontmatter.Fold(name)
	}
	for _, order := range agent.Orders {
		for _, name := range order.Names {
			exists := builtIn(name.Text) || p.meant(agent, name) != nil
			allowsIt := func(entry string) bool { return identity(entry) == identity(name.Text) }
			if exists && !slices.ContainsFunc(allowed, allowsIt) {
				p.reportOnce(noAgentTool, name.Text, atMention(agent, name),
					"agent %q is told to dispatch %q, which its Agent(…) list leaves out", agent.Name, name.Text).
					fix("add it to the list in tools").errorIf(order.Explicit).on(p.Holds(MainThreadListBinds))
			}
		}
	}
}

func isAgentTool(entry string) bool { return claude.ToolOf(entry) == "Agent" }

func checkNesting(p *pass, agent *Node) {
	withheld := p.target.And(p.Withholds(Nesting, p.root))
	consequence := "some targeted versions give no subagent the Agent tool"
	if withheld.Empty() {
		withheld, consequence = p.target, "what a subagent dispatches runs out of the hub's sight"
	}
	tools, entry := agent.Header.Get("tools"), slices.IndexFunc(agent.Tools.Listed, isAgentTool)

	var finding *Finding
	switch {
	case len(agent.Orders) > 0:
		finding = p.reportOrders(nestedDispatch, agent, "agent %q is told to dispatch, but %s", agent.Name, consequence).fix(moveDispatchUp)
		if entry >= 0 {
			finding.as(diag.Error).see(atName(tools, agent.Tools.Listed[entry]), "the tool is listed here")
		} else if onlyListsAbility(agent) {
			finding.as(diag.Note)
		}
	case entry >= 0:
		name := agent.Tools.Listed[entry]
		finding = p.report(nestedDispatch, atName(tools, name), "agent %q lists %s, but %s", agent.Name, name, consequence).
			fix("remove it from tools; dispatch from a skill in the main thread")
	default:
		noteOptionalCall(p, agent, consequence, withheld)
		return
	}
	finding.on(withheld)
	if agent.Field("initialPrompt") != "" { // Only a main thread is given one, so the agent is probably started with --agent.
		finding.as(diag.Note)
	} else if withheld.And(p.Withholds(Nesting, p.root)).Empty() && finding.Severity == diag.Error {
		finding.as(diag.Warning)
	}
}

// onlyListsAbility reports whether an agent's orders are mere bullets, such as "- Spawn agents when needed", which say neither
// whom to start nor at which step.
func onlyListsAbility(agent *Node) bool {
	return !slices.ContainsFunc(agent.Orders, func(order prose.Order) bool { return !order.IsAside })
}

// noteOptionalCall notes a call that is spelt out, though the agent may do without it.
func noteOptionalCall(p *pass, agent *Node, consequence string, withheld versions.Set) {
	isSpeltOut := func(o prose.Order) bool { return len(o.Names) > 0 && o.Names[0].Typed }
	if at := slices.IndexFunc(agent.optional, isSpeltOut); at >= 0 {
		p.report(nestedDispatch, atSentence(agent, agent.optional[at].Offset), "agent %q may dispatch here, but %s", agent.Name, consequence).
			fix(moveDispatchUp).as(diag.Note).on(withheld)
	}
}

// checkPreloadedOrders follows skills into the agents that preload them, where their orders become the agent's.
func checkPreloadedOrders(p *pass, agent *Node) {
	for _, name := range agent.Preloads() {
		skill := p.skill(p.root, name)
		if skill == nil || len(skill.Orders) == 0 || !skill.leadingOrder().Explicit || skill.Field("agent") != "" || startsOnly(p, skill, agent) {
			continue
		}
		rule, set := nestedDispatch, p.Withholds(Nesting, p.root)
		if !agent.Tools.Grants("Agent") {
			rule, set = noAgentTool, p.Holds(UnlistedAgentTool)
		}
		p.report(rule, atName(agent.Header.Get("skills"), name),
			"agent %q preloads %q, which tells it to dispatch without the Agent tool", agent.Name, name).
			fix("move the knowledge that the agent needs into a skill that dispatches nothing").
			as(diag.Warning).on(set).about(name).see(atSentence(skill, skill.leadingOrder().Offset), "the order is here")
	}
}

// startsOnly reports whether a skill's orders name the agent and no other, so that they are meant for whoever calls it.
func startsOnly(p *pass, skill, agent *Node) (named bool) {
	for _, order := range skill.Orders {
		for _, name := range order.Names {
			if p.meant(skill, name) != agent {
				return false
			}
			named = true
		}
	}
	return named
}
