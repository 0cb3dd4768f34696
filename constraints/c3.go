package constraints

import (
	"fmt"
	"slices"
	"strings"

	"hubspoke/constraints/prose"
	"hubspoke/internal/claude/frontmatter"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/lazy"
)

var (
	unknownAgent = newRule("C3/unknown-agent", diag.Error, NamesFolded, ForkAgentType)
	bareName     = newRule("C3/bare-name", diag.Error, PrefixRequired)
)

func checkC3(p *pass) {
	for node := range p.all() {
		checkNames(p, node, slices.Concat(node.Orders, node.optional), true)
		checkAgentTypes(p, node)
	}
	checkIncluded(p)
}

// checkNames checks the agents that a text's orders name. Unless the text is followed, a name that is unknown may be a sample.
func checkNames(p *pass, node *Node, orders []prose.Order, followed bool) {
	unknown := map[string]*Finding{}
	for _, order := range orders {
		for _, name := range order.Names {
			switch own := p.ownAgent(p.root, name.Text); {
			case p.Agent(p.root, name.Text) != nil:
			case builtIn(name.Text):
				checkForkType(p, node, name, unknown)
			case own != nil && name.Typed && !isSecondSpelling(node, name, own):
				reportBareName(p, node, name, own)
			case own != nil:
				// The model finds the full name in its list of agents, or in the text.
			case unknown[name.Text] != nil:
				unknown[name.Text].see(atMention(node, name), "also here")
			case followed || strings.HasPrefix(name.Text, p.root.Name+":"):
				unknown[name.Text] = reportUnknownAgent(p, node, order, name)
			}
		}
	}
}

// reportBareName adds a use of a name without its prefix to the file's one finding for that name.
func reportBareName(p *pass, node *Node, name prose.Name, agent *Node) {
	at, full := atMention(node, name), agent.QualifiedName()
	finding := p.reportOnce(bareName, name.Text, at, "no agent answers to %q: a plugin's agent needs the plugin's prefix", name.Text).
		fixf("write %q", full).on(p.Holds(PrefixRequired))
	// A passage with both spellings may be about their difference, which an edit would wipe out.
	if !spells(near(node.Body, name.Offset, passage), full) {
		finding.replacing(node.Source, at.Position, name.Text, full)
	}
}

// passage is how far the words about a name may stand from it.
const passage = 200

func near(text string, offset, reach int) string {
	return text[max(offset-reach, 0):min(offset+reach, len(text))]
}

// otherSpelling matches words that give a bare name as a second try, as the form for another way to install, or as the wrong form.
var otherSpelling = lazy.Regexp(`(?i)\b(not (be )?(found|recogni[sz]ed|resolved?)|unknown agent|(that|this|it) (fails|errors)|` +
	`fall(s|ing)? ?back|(un|non-?)?prefix(ed)?|namespaced?|(bare|short|plain) name|standalone|manual(ly)? install\w*|` +
	`install(ed)? (manually|by hand)|as a plugin)\b|\.claude/agents|見つから|フォールバック|` +
	`\b(or|not|otherwise|else|manual|instead of|rather than|retry|try)(,? (use|with))?\W+subagent_type`)

// isSecondSpelling reports whether a text knows an agent's full name, and gives the bare one beside it on purpose.
func isSecondSpelling(node *Node, name prose.Name, agent *Node) bool {
	above := node.Body[max(name.Offset-passage, 0):name.Offset]
	if section, found := afterLast(above, "\n#"); found {
		above = section
	}
	rest, _, _ := strings.Cut(node.Body[name.Offset:min(name.Offset+passage, len(node.Body))], "\n")
	return spells(near(node.Body, name.Offset, maxContext), agent.QualifiedName()) && otherSpelling().MatchString(above+rest)
}

// spells reports whether a text has a name, and not only a longer one that starts with it.
func spells(text, name string) bool {
	for at := range occurrences(text, name) {
		if end := at + len(name); end == len(text) || text[end] == '.' || !isPathByte(text[end]) {
			return true
		}
	}
	return false
}

func reportUnknownAgent(p *pass, node *Node, order prose.Order, name prose.Name) *Finding {
	severity := p.unresolvedSeverity(name.Text)
	skill := p.skill(p.root, name.Text)
	if !name.Typed && (skill != nil || severity == diag.Note) || strings.Contains(node.Body, "agents/"+name.Text+".md") {
		return nil // a skill, some other word with a colon, or an agent that the text itself writes
	}
	if severity == diag.Error && !order.Explicit {
		severity = diag.Warning
	}
	fix := p.suggest(name.Text, true, "add the agent, or name one that exists")
	if skill != nil {
		fix = "that is a skill: load it with the Skill tool"
	} else if single := strings.ReplaceAll(name.Text, "::", ":"); p.Agent(p.root, single) != nil {
		fix = fmt.Sprintf("write %q, with one colon", single)
	} else if other := p.directory().pluginAgents[frontmatter.Fold(name.Text)]; other != nil {
		fix = fmt.Sprintf("did you mean %q?", other.QualifiedName())
	}
	return p.report(unknownAgent, atMention(node, name), "there is no agent %q here to dispatch", name.Text).
		fix(fix).as(severity).about(name.Text)
}

func checkForkType(p *pass, node *Node, name prose.Name, reported map[string]*Finding) {
	if name.Text == "fork" && name.Typed && reported[name.Text] == nil {
		reported[name.Text] = p.report(unknownAgent, atMention(node, name), `some targeted versions have no agent type "fork"`).
			fix(`use "general-purpose", and put the context that it needs in its prompt`).on(p.Fails(ForkAgentType)).about(name.Text)
	}
}

// checkAgentTypes checks the names in a main thread's Agent(a, b), outside of which it can dispatch nothing.
func checkAgentTypes(p *pass, node *Node) {
	if !node.MainThread {
		return
	}
	tools := node.Header.Get("tools")
	for _, name := range node.Tools.AgentTypes() {
		if own := p.ownAgent(p.root, name); own != nil && p.Agent(p.root, name) == nil && !builtIn(name) {
			p.report(bareName, atName(tools, name), "Agent(%s) allows no agent: a plugin's agent needs the plugin's prefix", name).
				fixf("write %q", own.QualifiedName()).on(p.Holds(PrefixRequired)).about(name).renaming(tools, name, own.QualifiedName())
		}
	}
}
