package prose

import "slices"

// inInstruction finds an order whatever its verb, by what the sentence says of the agents that it mentions: how many there
// are, that they run side by side or as subagents, or that the reader waits for them. Nobody says so of colleagues.
func (r Reader) inInstruction(sentence string, words []token) (Order, bool) {
	if retracts(words) || redirects(words) {
		return Order{}, false
	}
	for i := 1; i < min(len(words), 4*maxVerbs); i++ {
		order, found := r.workersAt(sentence, words, i)
		if !found {
			continue
		}
		before, after := words[:i], words[i+1:]
		isMany := isCounted(before) || isPerItem(after) || isSideBySide(after)
		isAwaited := len(order.Names) > 0 && awaitsAnswer(after[:min(len(after), 2*maxVerbs)])
		if (isMany || isAwaited || runsAsSubagent(after) || isOwnSubagent(before, words[i], after)) && putsToWork(before) {
			return order, true
		}
	}
	return Order{}, false
}

// workersAt reads the word at i as a known agent's name, or as one that only subagents are called.
func (r Reader) workersAt(sentence string, words []token, i int) (order Order, found bool) {
	word, previous, after := words[i], words[i-1].word, words[i+1:]
	if !word.isWord() || word.quoted {
		return order, false
	}
	order = Order{Offset: word.offset, form: assigned}
	hasNoun := len(after) > 0 && (isWorker(after[0].word) || after[0].word == "instances")
	name := Name{Text: word.written(sentence), Offset: word.offset}
	if (word.looksLikeName() || hasNoun || runsAsSubagent(after)) && r.IsAgent(name.Text) {
		order.Names = []Name{name}
		return order, !r.isSelf(name) && !startsWithAny(sentence[name.Offset+len(name.Text):], ".md", "/")
	}
	isHelper := isOneOf(word.word, "agent", "agents") && isOneOf(previous, "worker", "helper", "child", "explore")
	return order, isHelper || isSubagent(word.word) && !isOneOf(previous, "this", "the", "other")
}

func isSubagent(noun string) bool {
	return isOneOf(noun, "subagent", "subagents", "sub-agent", "sub-agents", "teammates")
}

// isCounted reports whether the words before a name say how many copies of the agent there are.
func isCounted(before []token) bool {
	for endsWith(before, "separate", "independent", "parallel", "×", "x") {
		before = before[:len(before)-1]
	}
	if n := len(before); n > 1 && endsWith(before, "1", "2", "3", "4", "5", "6", "8", "n") {
		return before[n-2].isWord() && !endsWith(before[:n-1], "step", "phase", "stage", "round", "wave")
	}
	return endsWith(before, "one", "two", "three", "four", "five", "six", "several", "multiple", "fresh")
}

// isPerItem reports whether the words after some workers give each an item of its own.
func isPerItem(after []token) bool {
	near := after[:min(len(after), 6)]
	return hasToken(near, "per", "apiece") || hasPhrase(near, "one for", "one each")
}

func isSideBySide(after []token) bool {
	near := after[:min(len(after), 7)]
	return hasToken(near, "concurrently", "simultaneously") || hasPhrase(near, "in parallel", "side by", "a time")
}

// runsAsSubagent reports whether some words go on as "…, as separate agents" does.
func runsAsSubagent(after []token) bool {
	as := slices.IndexFunc(after[:min(len(after), 10)], func(t token) bool { return t.word == "as" })
	if as < 0 {
		return false
	}
	role := after[as:min(len(after), as+4)]
	return slices.ContainsFunc(role, func(t token) bool { return isSubagent(t.word) }) ||
		hasToken(role, "separate", "child", "parallel", "background") && hasToken(role, "agent", "agents")
}

// isOwnSubagent reads "take them on as subagents" and "run it through the critic subagent".
func isOwnSubagent(before []token, word token, after []token) bool {
	if endsWith(before, "as") {
		return isOneOf(word.word, "subagents", "sub-agents", "teammates")
	}
	return len(after) > 0 && isSubagent(after[0].word) && endsWith(withoutArticle(before), "through")
}

func withoutArticle(words []token) []token {
	if endsWith(words, "the", "a", "an") {
		return words[:len(words)-1]
	}
	return words
}

// awaitsAnswer reports whether the words after a name have the reader wait for that agent, or use what it returns.
func awaitsAnswer(after []token) bool {
	return hasToken(after, "await") ||
		hasPhrase(after, "and wait", "it returns", "until it", "until its", "giving it", "copy its", "use its", "include its", "incorporate its")
}

// putsToWork reports whether the words before some workers tell the reader to do something with them, other than to
// write about them, work beside them, or take what they have made.
func putsToWork(before []token) bool {
	clause := withoutArticle(mainClause(before))
	if len(clause) == 0 || isRuledOut(clause) || narrates(clause) || namesOthers(clause) ||
		endsWith(clause, "from", "by", "of", "with", "for", "like", "than", "after", "before", "alongside", "(") {
		return false
	}
	for i := len(clause) - 1; i > 0; i-- {
		if clause[i].word == "you" && (endsWith(clause[:i], "and", ",") || clause[0].word == "for") {
			clause = clause[i:]
			break
		}
	}
	isDuty := clause[0].word == "your" && hasPhrase(clause, "is to") || clause[0].word == "you" && hasPhrase(clause, "are to")
	return addressed(clause) && (isDuty || !hasToken(clause, "is", "are", "be")) && !hasVerbOfColleague(clause)
}

// hasVerbOfColleague reports whether a clause has a verb for what one does with agents without starting them.
func hasVerbOfColleague(clause []token) bool {
	for i, t := range clause {
		mayBeNoun := isOneOf(t.word, "design", "document", "list", "review", "report", "name", "plan", "update")
		isVerb := i == 0 || !clause[i-1].isWord() || isOneOf(clause[i-1].word, "and", "then", "you", "to", "must", "should")
		if mayBeNoun && isVerb || isOneOf(t.word,
			"read", "write", "edit", "define", "describe", "see", "expect", "receive", "back", "return", "leave", "defer", "escalate", "prefer") {
			return true
		}
	}
	return false
}

// hasPhrase reports whether one of some phrases of two words is among the words.
func hasPhrase(words []token, phrases ...string) bool {
	for i := 1; i < len(words); i++ {
		if isOneOf(words[i-1].word+" "+words[i].word, phrases...) {
			return true
		}
	}
	return false
}
