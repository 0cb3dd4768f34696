package prose

import (
	"slices"
	"strings"
)

// hints returns the lines of a block that hand work to an agent without saying how, as "2. critic → review" does.
// Rosters and advice look much the same, so they are read only in a coordinator's text or under a heading about delegating.
func (r Reader) hints(b block) (orders []Order) {
	lineEnd, isStep, isRow, isTaken := 0, false, false, false
	for start, end := range sentences(b.text) {
		if start >= lineEnd {
			line, _, _ := strings.Cut(b.text[start:], "\n")
			// In a list, the first line's number lies before the block.
			isStep = b.isHeading || start == 0 && b.isNumbered || b.isUnderDelegation() || isStepLine(line)
			isRow = strings.HasPrefix(line, "|") && !isStepLine(line)
			lineEnd, isTaken = start+len(line)+1, false
		}
		sentence := b.text[start:end]
		if isTaken || isWithdrawn(sentence, b.text[end:]) {
			continue
		}
		if order, found := r.hint(sentence, isStep); found && !isDisowned(sentence) {
			order.Optional, isTaken = isOptional(sentence), true
			if order.form == hinted && isRow && !b.leadIns.ordersItsList() {
				order.form = tabled
			}
			orders = append(orders, order.moved(start))
		}
	}
	return orders
}

// isDisowned reports whether a Japanese sentence denies a hint, makes it someone else's, or only reports to the agent.
func isDisowned(sentence string) bool {
	plain := plainJapanese.Replace(sentence)
	reportsUp := ContainsAny(plain, "に報告", "へ報告", "に提案", "へ提案", "に返す", "へ返す", "エスカレ")
	return hasKana(plain) && (reportsUp || endsInNegation(plain) || leavesToOthers(plain) ||
		strings.Count(plain, "から") > strings.Count(plain, "てから"))
}

func (r Reader) hint(sentence string, isStep bool) (Order, bool) {
	words := tokens(sentence)
	// In "you do not bake — you route the work" the denial ends at the dash.
	dash := slices.IndexFunc(words, func(t token) bool { return t.word == "—" })
	if dash >= 0 && endsWith(words[:min(dash+2, len(words))], "you") {
		words = words[dash+1:]
	}
	if retracts(words) || redirects(words) {
		return Order{}, false
	}
	if at := r.leavesAllToWorkers(sentence, words); at >= 0 {
		return Order{Offset: words[at].offset, form: assigned}, true
	}
	verb := -1
	for i, t := range words {
		if isNegation(t.word) && (t.word != "no" || verb >= 0) || isOneOf(t.word, "skip", "from", "by", "←", "control") {
			break
		}
		if f, gerund := verbStrength(t.word); (f != noVerb || t.word == "brief") && !t.quoted && i < 3*maxVerbs && commands(words, i, gerund) {
			verb = i
		}
		// phrase runs from a verb that is addressed to the reader up to this word.
		var phrase []token
		if verb >= 0 && i-verb <= 8 {
			phrase = words[verb:i]
		}
		if len(phrase) > 0 && handsToWorkers(phrase, t.word, words[i+1:]) && !strings.EqualFold(words[i-1].word, r.Self) {
			vague := r.isVague(words[verb:], t.word) || phrase[0].word == "assign"
			return Order{Offset: phrase[0].offset, form: assigned, vague: vague}, true
		}
		if awaitsAgent(words[i:]) {
			return Order{Offset: t.offset, form: assigned}, true
		}
		if order, found := r.namedHint(sentence, words[:i], words[i:], phrase, isStep); found {
			return order, true
		}
	}
	return Order{Offset: len(sentence) - len(strings.TrimLeft(sentence, " \t")), form: hinted}, speaksOfDirecting(sentence, words)
}

// leavesAllToWorkers finds a rule such as "every edit goes through a subagent", and returns the index of its first word, or -1.
func (r Reader) leavesAllToWorkers(sentence string, words []token) int {
	all := slices.IndexFunc(words, func(t token) bool { return t.word == "all" || t.word == "every" })
	if all < 0 || len(mainClause(words[:all])) > 0 {
		return -1
	}
	for i := all + 2; i+2 < min(len(words), all+maxVerbs) && !isNegation(words[i-1].word); i++ {
		if !isOneOf(words[i].word+" "+words[i+1].word, "goes through", "go through", "done by", "delegated to") {
			continue
		}
		for j := i + 2; j < min(len(words), i+5) && !isThirdParty(words[j].word) && words[j].word != "this"; j++ {
			name, length := r.agentAt(sentence, words[j:])
			if length > 0 && words[j].looksLikeName() && !r.isSelf(name) || isAgentNoun(words[j-1].word, words[j].word) {
				return all
			}
		}
	}
	return -1
}

// speaksOfDirecting reports whether a sentence takes it for granted that its reader sets agents to work, as "when briefing an agent" does.
func speaksOfDirecting(sentence string, words []token) bool {
	if hasKana(sentence) {
		_, after, _ := strings.Cut(asAgents.Replace(inKatakana.Replace(sentence)), "エージェント")
		return ContainsAny(after, "割り当て", "割り振", "振り分け", "振っ", "分配", "依頼", "指示", "呼び出", "起動", "委譲", "委任") && !strings.Contains(after, "され")
	}
	verb := slices.IndexFunc(words, func(t token) bool {
		return !t.code && !t.quoted && isOneOf(t.word, "spawning", "dispatching", "launching", "invoking", "delegating", "briefing", "assigning")
	})
	if verb < 0 || isRuledOut(words[:verb]) {
		return false
	}
	object := words[verb:min(len(words), verb+5)]
	return !namesOthers(object) && slices.ContainsFunc(object, func(t token) bool { return isWorker(t.word) })
}

// isVague reports whether the workers that some words hand work to may as well be people or processes.
func (r Reader) isVague(words []token, noun string) bool {
	return !ContainsAny(noun, "agent", "specialist", "teammate") && !hasToken(words, "agent", "agents", "subagents", "specialists") ||
		r.startsAnyAgent(words)
}

// isAgentNoun leaves out the workers that may be people or processes.
func isAgentNoun(previous, noun string) bool {
	return isWorker(noun) && ContainsAny(noun, "agent", "specialist", "teammate") && !isOtherKindOfAgent(previous)
}

func isWorker(noun string) bool {
	return isOneOf(strings.TrimSuffix(noun, "s"), "agent", "subagent", "sub-agent", "specialist", "expert", "worker", "teammate")
}

// namedHint judges the agent that rest starts with, if any, by what stands around it.
func (r Reader) namedHint(sentence string, before, rest, phrase []token, isStep bool) (Order, bool) {
	first := rest[0]
	name, length := r.agentAt(sentence, rest)
	if length == 0 || first.quoted || r.isSelf(name) {
		return Order{}, false
	}
	// Inside a command, it is an argument.
	if n := len(before); first.code && n > 0 && before[n-1].code && before[n-1].isWord() {
		return Order{}, false
	}
	after, following := rest[length:], sentence[name.Offset+len(name.Text):]
	// It is a file, a folder, or the subject of a Japanese sentence.
	if startsWithAny(following, ".md", "/") || startsWithAny(strings.TrimLeft(following, " `*"), "が") {
		return Order{}, false
	}
	if len(after) > 0 && isOneOf(after[0].word, "agent", "subagent") {
		after = after[1:]
	}
	isObject := len(phrase) > 0 && (first.looksLikeName() || first.bold || first.isMention(sentence) || sentence[first.offset] < 'a')
	if isObject && len(phrase) <= 2 && !endsWith(phrase, "into") && (len(after) == 0 || endsObject(phrase[0].word, after[0].word)) {
		return Order{Offset: phrase[0].offset, Names: []Name{name}, form: assigned}, true
	}
	byArrow := endsWith(before, "→") || len(after) > 0 && after[0].word == "→"
	opens := !slices.ContainsFunc(before, func(t token) bool { return isLetter(t.word[0]) && !isOneOf(t.word, "step", "phase") })
	inStep := isStep && (opens || endsWith(before, "(", "（", ":", "—"))
	hasParticle := startsWithAny(strings.TrimLeft(following, " `*"), "に", "へ", "を", "で", "エージェント")
	names := []Name{name}
	if len(after) > 1 && after[0].word == "→" {
		if next, length := r.agentAt(sentence, after[1:]); length > 0 && !strings.Contains(sentence, r.Self) {
			names = append(names, next)
		}
	}
	return Order{Offset: name.Offset, Names: names, form: hinted}, byArrow || inStep || isObject || hasParticle
}

func endsWith(words []token, wanted ...string) bool {
	return hasToken(words[max(len(words)-1, 0):], wanted...)
}

// handsToWorkers reports whether a phrase from a verb up to a noun gives work to agents that it does not name.
func handsToWorkers(phrase []token, noun string, after []token) bool {
	verb := phrase[0].word
	if verb == "delegate" && len(phrase) <= 2 && isOneOf(noun, "it", "them", "work", "tasks", "everything") {
		// After "to" stands who gets it, who may be no agent.
		return len(after) == 0 || after[0].word != "to"
	}
	f, _ := verbStrength(verb)
	// In "give each agent a task" the work follows the worker.
	isGiven := len(after) > 0 && (isDeterminer(after[0].word) || after[0].word == "one") &&
		isOneOf(verb, "assign", "give", "hand", "pass", "send")
	isWhole := len(after) == 0 || after[0].word == "it" || endsObject(verb, after[0].word)
	handsOn := f == strong || isOneOf(verb, "brief", "activate") ||
		(handsOver(verb) || verb == "send") && hasToken(phrase, "to", "among", "across")
	previous := phrase[len(phrase)-1].word
	return isWorker(noun) && previous != "this" && !isOtherKindOfAgent(previous) && (isGiven || isWhole && handsOn) &&
		!slices.ContainsFunc(phrase, func(t token) bool { return isThirdParty(t.word) || t.word == "calling" })
}

// awaitsAgent reports whether some words start as "after each agent returns" does, which only one who started it is told.
func awaitsAgent(words []token) bool {
	if len(words) < 3 || !isOneOf(words[0].word, "after", "once", "when") {
		return false
	}
	if isOneOf(words[1].word, "each", "every", "all", "any", "the", "a", "an", "both") {
		words = words[1:]
	}
	return len(words) > 2 && isOneOf(strings.TrimSuffix(words[1].word, "s"), "agent", "subagent", "sub-agent", "specialist") &&
		isOneOf(words[2].word, "complete", "completes", "finish", "finishes", "return", "returns")
}

// isStepLine reports whether a line of a diagram starts with a branch, an arrow or a step's number.
func isStepLine(line string) bool {
	line = strings.TrimLeft(line, " \t│|*")
	return startsWithAny(line, "├", "└", "+-", "`-", "→", "->", "↓") || isStep(line)
}

// agentAt returns the known agent that some words start with, and how many they are. A title spells it as "Fact Checker".
func (r Reader) agentAt(sentence string, words []token) (name Name, length int) {
	first := words[0]
	for i, t := range words[:min(len(words), 3)] {
		if !t.isWord() || i > 0 && (sentence[t.offset] >= 'a' || sentence[first.offset] >= 'a') {
			break
		}
		if text := sentence[first.offset : t.offset+len(t.word)]; !isDeterminer(first.word) && r.IsAgent(text) {
			name, length = Name{Text: text, Offset: first.offset}, i+1
		}
	}
	return name, length
}

// shortCall finds a call that is cut down to the tool and an agent's name, as in "→ Task(critic)" or "Task: critic".
func (r Reader) shortCall(sentence string) (Order, bool) {
	if !ContainsAny(sentence, "Task(", "Agent(", "Task:", "Task →", "Task ->", "[Task]") ||
		ContainsAny(sentence, "❌", "deny", "allow", "tools:") {
		return Order{}, false
	}
	words := tokens(sentence)
	for i := 0; i+2 < len(words) && i < 3*maxVerbs; i++ {
		joint, rest := words[i+1].word, words[i+2:]
		if !isOneOf(words[i].word+joint, "task(", "task:", "task→", "task]", "agent(") {
			continue
		}
		if joint == "(" && len(rest) > 2 && isOneOf(rest[0].word, "agent", "subagent", "type") && isOneOf(rest[1].word, "=", ":") {
			rest = rest[2:]
		}
		name, length := r.agentAt(sentence, rest)
		isWhole := length > 0 && (length == len(rest) || !rest[length].isWord()) && (joint != ":" || rest[0].looksLikeName())
		// Alone, Agent(name) is the syntax of a permission rule.
		clause := mainClause(words[:i])
		isOrdered := len(clause) == 0 && (words[i].word == "task" || endsWith(words[:i], "→")) ||
			len(clause) == 1 && isOneOf(clause[0].word, "call", "run", "use", "spawn", "invoke", "launch", "dispatch")
		if isWhole && isOrdered && !r.isSelf(name) && !reportsFailure(rest) {
			return Order{Offset: words[i].offset, Names: []Name{name}}, true
		}
	}
	return Order{}, false
}

// inRoster finds the agent that opens an item of a list whose lead-in orders them to be started, as "Launch in parallel:" does.
func (r Reader) inRoster(b block) (Order, bool) {
	if !b.leadIns.ordersItsList() {
		return Order{}, false
	}
	words := tokens(b.text[:min(len(b.text), 200)])
	if len(words) == 0 {
		return Order{}, false
	}
	name, length := r.agentAt(b.text, words)
	return Order{Offset: name.Offset, Names: []Name{name}}, length > 0 && !r.isSelf(name)
}

// ordersRoster reports whether a lead-in orders what it introduces to be started.
func ordersRoster(leadIn string) bool {
	if plain := strings.TrimRight(plainJapanese.Replace(leadIn), ":：\r"); hasKana(plain) {
		plain = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(plain, "する"), "します"), "してください")
		starts := strings.HasSuffix(plain, "起動") && !strings.HasSuffix(plain, "再起動")
		return (starts || strings.HasSuffix(plain, "委譲")) && !leavesToOthers(plain)
	}
	words := tokens(leadIn)
	for i, t := range words {
		if f, gerund := verbStrength(t.word); f == strong && commands(words, i, gerund) {
			return !hasToken(words[i:], "when", "if", "after", "before", "this", "me")
		}
	}
	return false
}
