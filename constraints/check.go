package constraints

import (
	"fmt"
	"iter"
	"slices"

	"hubspoke/constraints/hookscript"
	"hubspoke/internal/claude"
	"hubspoke/internal/claude/versions"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/textfile"
)

// checks run on each root. A topic has one, since its rules share a walk and one finding often rules out another.
var checks = []func(*pass){
	checkC1, checkC2, checkC3, checkC4, checkC5, checkC6, checkC7, checkC8, checkC9,
	checkHeaders, checkAgents, checkSkills, checkBodies,
	checkHooks, checkServers, checkManifest, checkEntry, checkLanguageServers, checkSettings, checkFiles,
}

// pass is what a check is given: one root, in the graph of all, for the targeted versions.
type pass struct {
	Table
	*Graph
	root     *claude.Root
	target   versions.Set
	findings []*Finding
	// once holds what reportOnce has reported.
	once       map[onceKey]*Finding
	hooksPlace hookscript.Place
}

type onceKey struct {
	rule          *Rule
	file, subject string
}

// report adds a finding with the rule's severity, on every targeted version. The caller adds its fix, and may narrow it.
func (p *pass) report(rule *Rule, at diag.Range, format string, args ...any) *Finding {
	mistake := p.Tree.Source(at.File).MistakeIn(at, fmt.Sprintf(format, args...), "")
	finding := new(rule.Finding(mistake, p.target))
	p.findings = append(p.findings, finding)
	return finding
}

// reportMistake is report for a mistake that a parser has located and worded.
func (p *pass) reportMistake(rule *Rule, mistake diag.Diagnostic) *Finding {
	return p.report(rule, mistake.Range, "%s", mistake.Message).fix(mistake.Fix)
}

// reportOnce is report, except that a repeat of a subject in one file becomes a related place of the first.
func (p *pass) reportOnce(rule *Rule, subject string, at diag.Range, format string, args ...any) *Finding {
	return p.reportFirst(onceKey{rule, at.File, subject}, at, format, args...)
}

// reportOnceInRoot is reportOnce for a subject that has one cause in all of the root's files.
func (p *pass) reportOnceInRoot(rule *Rule, subject string, at diag.Range, format string, args ...any) *Finding {
	return p.reportFirst(onceKey{rule: rule, subject: subject}, at, format, args...)
}

func (p *pass) reportFirst(key onceKey, at diag.Range, format string, args ...any) *Finding {
	if earlier := p.once[key]; earlier != nil {
		earlier.repeated = true
		return earlier.see(at, "also here")
	}
	if p.once == nil {
		p.once = map[onceKey]*Finding{}
	}
	p.once[key] = p.report(key.rule, at, format, args...).about(key.subject)
	return p.once[key]
}

// textOf returns the text of a file that is only evidence, such as a README. One that cannot be read shows nothing.
func (p *pass) textOf(name string) string {
	text, _ := textfile.ReadFS(p.Tree.FS, name)
	return text
}

func (p *pass) results() []Finding {
	var results []Finding
	for _, finding := range p.findings {
		if !finding.Versions.Empty() {
			results = append(results, *finding)
		}
	}
	return results
}

// agents yields the root's agents, but not stray Markdown such as a README, which has a finding of its own.
func (p *pass) agents() iter.Seq[*Node] {
	return p.where(func(n *Node) bool { return n.Kind == claude.Agent && n.Header != nil })
}

// skills yields the root's skills and commands.
func (p *pass) skills() iter.Seq[*Node] {
	return p.where(func(n *Node) bool { return n.Kind != claude.Agent })
}

func (p *pass) all() iter.Seq[*Node] { return p.where(func(*Node) bool { return true }) }

func (p *pass) where(keep func(*Node) bool) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, node := range p.Nodes(p.root) {
			if keep(node) && !yield(node) {
				return
			}
		}
	}
}

// Check runs every rule. target gives the versions to judge a file or folder by. The findings are in no order.
func Check(graph *Graph, table Table, target func(path string) versions.Set) []Finding {
	// Each check of each root is a job, so that one large plugin is not left to one core.
	byJob := make([][]Finding, len(graph.Roots)*len(checks))
	claude.ForEach(byJob, func(i int, _ []Finding) {
		root, check := graph.Roots[i/len(checks)], checks[i%len(checks)]
		p := &pass{Table: table, Graph: graph, root: root, target: target(root.Dir)}
		check(p)
		byJob[i] = p.results()
	})
	findings := slices.Concat(byJob...)
	for _, market := range graph.Markets {
		p := &pass{Table: table, Graph: graph, target: target(market.Name)}
		checkMarketplace(p, market)
		findings = append(findings, p.results()...)
	}
	for _, file := range graph.Tree.Files() {
		if file.Err != nil {
			p := &pass{Table: table, Graph: graph, target: target(file.Name)}
			reportUnreadable(p, file)
			findings = append(findings, p.results()...)
		}
	}
	return findings
}
