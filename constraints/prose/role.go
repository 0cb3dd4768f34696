package prose

import (
	"slices"
	"strings"
	"sync"
)

var coordinatorsInJapanese = []string{"オーケストレー", "統括", "司令塔", "指揮", "コーディネータ"}

// opening returns the start of a text, where it says what its reader is.
func opening(text string) string { return text[:min(len(text), 1500)] }

// rank is how surely a reader is in charge of other agents.
type rank uint8

const (
	member rank = iota
	// A leader has only the name, and may lead people, a product or machines.
	leader
	coordinator
	// A dispatcher's text as a whole shows that it starts agents, even if no one sentence does.
	dispatcher
)

func (r Reader) rankIn(text string) rank {
	name, rank := strings.ToLower(r.Self), member
	switch {
	case isCoordinator(name), describesLeader(r.summary()), opensInCharge(text):
		rank = coordinator
	case isLeader(name) && !strings.Contains(text, "YOU ARE HERE"):
		// With that mark, it is one stage of a flow that someone else runs.
		rank = leader
	}
	if r.Self == "" || rank == member && !r.claimsWorkers() {
		return rank
	}
	switch signs := r.countSigns(text); {
	case signs >= signsOfDispatch:
		return dispatcher
	case signs >= signsOfLeading:
		return coordinator
	}
	return rank
}

// worksThroughOthers tells one who has work done from a specialist who only says which work is somebody else's.
func (r Reader) worksThroughOthers(text string) bool {
	all := strings.ToLower(r.summary() + "\n" + text)
	return r.hasTitle(all) || opensInCharge(text) || keepsHandsOff(all) || awaitsResults(all)
}

// needsWorkers reports whether the reader is there to have work done, and could do little without agents.
func (r Reader) needsWorkers(text string) bool {
	text = strings.ToLower(text)
	return r.claimsWorkers() || keepsHandsOff(text) || strings.Count(text, "delegat")+strings.Count(text, "subagent") > 1
}

// summary returns the description up to any examples.
func (r Reader) summary() string {
	summary, _, _ := strings.Cut(opening(r.Description), "<example>")
	return summary
}

// opensInCharge reports whether the opening of a text puts its reader in charge of others.
func opensInCharge(text string) bool {
	text = opening(text)
	if !ContainsAny(text, "oordinat", "rchestrat", "onductor", "ispatcher", "elegate", "ou lead") &&
		!ContainsAny(text, coordinatorsInJapanese...) {
		return false
	}
	for start, end := range sentences(text) {
		sentence := text[start:end]
		if hasKana(sentence) {
			isAboutReader := ContainsAny(sentence, "あなたは", "として") && !ContainsAny(sentence, "から", "の指示", "配下", "のもと", "の下")
			if isAboutReader && ContainsAny(sentence, coordinatorsInJapanese...) {
				return true
			}
		} else if strings.Contains(sentence, "You") && putsInCharge(tokens(sentence)) {
			return true
		}
	}
	return false
}

// isLeader goes by an agent's name. Most managers, such as a release-manager, manage things.
func isLeader(name string) bool {
	name = name[strings.LastIndexByte(name, ':')+1:]
	return isOneOf(name[strings.LastIndexByte(name, '-')+1:], "lead", "leader", "director", "supervisor", "pm") ||
		isOneOf(name, "manager", "project-manager", "team-manager")
}

// describesLeader reads a description for "coordinates the other agents" and the like.
func describesLeader(description string) bool {
	for start, end := range sentences(description) {
		sentence := strings.ToLower(description[start:end])
		directs := ContainsAny(sentence, "orchestrates", "coordinates", "delegates", "dispatches", "spawns", "briefs", "統括", "振り分け", "委譲する")
		if directs && ContainsAny(sentence, "agents", "specialist", "エージェントに", "エージェントを") && !ContainsAny(sentence, " with ", " by ", "から") {
			return true
		}
	}
	return false
}

func isCoordinator(word string) bool {
	return ContainsAny(word, "orchestrator", "coordinator", "conductor", "dispatcher")
}

// putsInCharge reads "you are the release coordinator" and "you plan and delegate", but not "you are sent by the coordinator".
func putsInCharge(words []token) bool {
	you := slices.IndexFunc(words, func(t token) bool { return t.word == "you" })
	for _, t := range words[you+1:] {
		switch {
		case isCoordinator(t.word) && !hasToken(words, "expert", "pattern"),
			isOneOf(t.word, "coordinate", "orchestrate", "delegate"), t.word == "lead" && t == words[you+1]:
			return true
		case isNegation(t.word), isFunctionWord(t.word) && t.word != "and":
			return false
		}
	}
	return false
}

var agentPrograms = []string{" sdk", "sdk ", "sdkを", "langgraph", "langchain", "crewai", "autogen", "agent framework", "agent-based",
	" adk", "openai agents", "mastra", "pydantic ai", "llamaindex", "semantic kernel", "simulations", "elixir", "jenkins",
	"agentic app", "agentic system", "multi-agent system", "multi-agent app", "multi-agent program", "ai agents",
	"agent definition", "about subagents", "エージェント定義",
	"マルチエージェントシステム", "エージェントフレームワーク"}

// buildsAgents reports whether the reader writes programs that have agents of their own.
func buildsAgents(text string) bool {
	for start, end := range sentences(opening(text)) {
		sentence := strings.ToLower(text[start:end])
		if writesPrograms(sentence) {
			return true
		}
		makes := ContainsAny(sentence, "expert", "speciali", "build", "writ", "develop", "implement", "design", "help",
			"review", "maintain", "debug", "generat", "作る", "専門", "実装", "開発", "構築", "レビュー", "保守")
		if makes && !ContainsAny(sentence, "orchestrator", "coordinator") && ContainsAny(sentence, agentPrograms...) {
			return true
		}
	}
	return false
}

// writesPrograms reports whether a sentence in lower case has its reader write programs or prompts, which may give orders of their own.
func writesPrograms(sentence string) bool {
	words := tokens(sentence)
	if len(words) > 0 && words[0].word == "you" {
		words = words[1:]
	}
	return len(words) > 1 && isOneOf(words[0].word, "write", "generate", "author", "create") && hasToken(words[:min(len(words), 4)],
		"script", "scripts", "program", "programs", "skills", "commands", "workflow", "workflows") ||
		ContainsAny(sentence, "プログラムを書", "スクリプトを書", "プログラムを作", "スクリプトを作")
}

// bindingOn drops the orders that the rest of a text shows to be none, and marks those that it makes optional.
func (r Reader) bindingOn(text string, orders []Order, rank rank) []Order {
	if len(orders) == 0 {
		return nil
	}
	plan := noPlan
	builds := sync.OnceValue(func() bool {
		return buildsAgents(r.summary()) && rank < coordinator || buildsAgents(text) && !isCoordinator(strings.ToLower(r.Self))
	})
	awaits := sync.OnceValue(func() bool { return awaitsResults(r.summary()) || awaitsResults(text) })
	leads := sync.OnceValue(func() bool { return r.worksThroughOthers(text) })
	// In a skill, the main agent is the reader.
	if r.Self != "" && slices.ContainsFunc(orders, func(o Order) bool { return !o.Explicit || o.fenced }) {
		plan = r.planningIn(r.summary() + "\n\n" + text)
	}
	if plan == answersWithPlan && !awaits() {
		orders = slices.DeleteFunc(orders, func(o Order) bool { return !o.Explicit })
	}
	// Its workers are then clients of their own, which HeadlessCalls finds.
	isHeadless, hasHints := mentions(text, "claude -p"), countHints(orders) > 1
	orders = slices.DeleteFunc(orders, func(o Order) bool {
		switch unnamed := len(o.Names) == 0; {
		case o.Explicit:
			return o.fenced && plan == onlyPlans || r.Self != "" && rank == member && (unnamed || o.fenced) && builds()
		case plan == onlyPlans, unnamed && (builds() || isHeadless && o.form != stated), o.vague && rank < coordinator && !awaits():
			return true
		}
		return o.form != stated && plan != noPlan || o.form >= hinted && !hasHints || o.form == tabled && !leads()
	})
	if len(orders) > 0 && hasFallback(text) {
		for i := range orders {
			orders[i].Optional = true
		}
	}
	return orders
}

// countHints counts each agent once, since one that is named twice is as likely to be a superior as a worker.
func countHints(orders []Order) int {
	unnamed, named := 0, map[string]bool{}
	for _, order := range orders {
		if order.form < hinted {
			continue
		}
		if len(order.Names) == 0 {
			unnamed++
		}
		for _, name := range order.Names {
			named[strings.ToLower(name.Text)] = true
		}
	}
	return unnamed + len(named)
}

// isStartedIn reports whether a text shows someone else's flow, in which a line marks where the reader is started.
func (r Reader) isStartedIn(text string) bool {
	for line := range strings.Lines(text) {
		if r.Self == "" || !ContainsAny(line, "（あなた）", "(あなた)", "← あなた", "← このエージェント", "(you)", "← you", "<- you", "← this agent") {
			continue
		}
		before, _, _ := strings.Cut(strings.ToLower(line), r.Self)
		if ContainsAny(line, "起動", "呼び出") || ContainsAny(before, "spawn", "launch", "invoke", "dispatch") {
			return strings.Contains(line, r.Self)
		}
	}
	return false
}
