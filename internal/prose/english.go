package prose

import (
	"slices"
	"strings"
)

// force is how surely a verb means dispatching.
type force uint8

const (
	noVerb force = iota
	// weak verbs, such as "use", dispatch only with the tool, a subagent, or a named agent for their object.
	weak
	// strong verbs dispatch any agent.
	strong
)

func verbForce(word string) (f force, gerund bool) {
	switch strings.TrimPrefix(word, "re-") {
	case "spawn", "dispatch", "launch", "invoke", "delegate", "summon", "spin", "kick", "fan":
		return strong, false
	case "spawning", "dispatching", "launching", "invoking", "delegating":
		return strong, true
	case "use", "call", "run", "start", "ask", "consult", "send", "create", "execute", "make", "issue", "hand", "pass", "assign", "offload":
		return weak, false
	case "using", "calling", "running":
		return weak, true
	}
	return noVerb, false
}

func (r Reader) inEnglish(sentence string) (Order, bool) {
	words := tokens(sentence)
	tool := toolMention(sentence, words)
	calls := r.calls(sentence)
	for _, call := range calls[:min(len(calls), maxVerbs)] {
		at := slices.IndexFunc(words, func(t token) bool { return t.offset >= call.Offset })
		if at >= 0 && !disowned(mainClause(words[:at])) && !reportsFailure(words[at:]) {
			call.Names = r.typedNames(sentence)
			return call, true
		}
	}
	tried := 0
	for i, word := range words {
		f, gerund := verbForce(word.word)
		if f == noVerb || word.quoted || word.code {
			continue
		}
		if tried++; tried > maxVerbs || !commands(words, i, gerund) {
			continue
		}
		names, isDispatch := r.object(sentence, words[i:], f)
		usesTool := tool > i && tool-i <= 4 && !slices.ContainsFunc(words[i:tool], func(t token) bool { return isNegation(t.word) })
		explicit := tool >= 0 && !disowned(mainClause(words[:tool]))
		if isDispatch || explicit && (usesTool || f == strong || isInstrument(words[:tool])) {
			if len(names) == 0 {
				names = r.namesAfter(sentence, words[i:])
			}
			return Order{Offset: word.offset, Names: names, Explicit: explicit}, !r.refersToSelf(words[i:], names)
		}
	}
	return Order{}, false
}

// toolMention returns the index of the words "Agent tool" or "Task tool", or -1.
func toolMention(sentence string, words []token) int {
	for i, word := range words {
		if word.word != "agent" && word.word != "task" || word.quoted || i+1 == len(words) {
			continue
		}
		if capital := sentence[word.offset] < 'a'; capital && words[i+1].word == "tool" {
			return i
		}
	}
	return -1
}

// isInstrument reports whether some words end as "via the" does.
func isInstrument(before []token) bool {
	return slices.ContainsFunc(before[max(len(before)-2, 0):], func(t token) bool { return t.word == "via" || t.word == "using" || t.word == "through" })
}

// mainClause drops what does not govern the word after the given ones: a leading condition, or a clause that a dash
// or "instead" has closed.
func mainClause(before []token) []token {
	before = withoutAsides(before)
	for i, word := range slices.Backward(before) {
		if word.word == "—" || word.word == "→" || word.word == "but" || word.word == "instead" && (i+1 == len(before) || before[i+1].word != "of") {
			if !slices.ContainsFunc(before[:i], func(t token) bool { return isThirdParty(t.word) }) {
				before = before[i+1:]
			}
			break
		}
	}
	for len(before) > 0 && (!isLetter(before[0].word[0]) && !isNegation(before[0].word)) {
		before = before[1:]
	}
	if len(before) == 0 {
		return nil
	}
	switch before[0].word {
	case "if", "when", "whenever", "for", "after", "once", "before", "unless", "while", "where", "to", "on", "in":
		if end := slices.IndexFunc(before, func(t token) bool { return t.word == "," || t.word == ":" || t.word == "then" }); end >= 0 {
			if !slices.ContainsFunc(before[:end], func(t token) bool { return t.word == "caller" || t.word == "callers" }) {
				return before[end+1:]
			}
		}
	}
	return before
}

// withoutAsides drops the words in parentheses that have closed.
func withoutAsides(words []token) []token {
	kept, open := make([]token, 0, len(words)), -1
	for _, t := range words {
		if t.word == "(" {
			open = len(kept)
		}
		if kept = append(kept, t); t.word == ")" && open >= 0 {
			kept, open = kept[:open], -1
		}
	}
	return kept
}

// disowned reports that a clause forbids what follows, gives it as an example, or leaves it to someone else.
func disowned(clause []token) bool {
	for i, t := range clause {
		if t.code || i+1 < len(clause) && (clause[i+1].word == "forget" || clause[i+1].word == "hesitate") {
			continue
		}
		switch t.word {
		case "recommend", "suggest", "advise", "propose", "example", "examples", "invoked", "spawned", "launched", "dispatched", "called":
			return true
		case "that", "whether":
			if i > 0 && slices.Contains([]string{"verify", "check", "confirm", "ensure"}, clause[i-1].word) {
				return true
			}
		case "of", "than":
			if i > 0 && (clause[i-1].word == "instead" || clause[i-1].word == "rather") {
				return true
			}
		}
		if isNegation(t.word) || isThirdParty(t.word) && (i+1 < len(clause) && isAgency(clause[i+1].word) || i <= 1) {
			return true
		}
	}
	return false
}

// isAgency reports whether a word after a noun makes that noun the one who acts.
func isAgency(word string) bool {
	switch word {
	case "to", "will", "should", "must", "can", "may", "then", ":", "agent", "thread", "session", "context", "conversation":
		return true
	}
	return false
}

// reportsFailure reports that the sentence goes on to say that the call is wrong.
func reportsFailure(after []token) bool {
	return slices.ContainsFunc(after, func(t token) bool {
		return !t.quoted && !t.code && slices.Contains([]string{"fails", "wrong", "invalid", "blocked", "forbidden", "unavailable", "❌"}, t.word)
	})
}

// commands reports whether the verb at i is addressed to the reader.
func commands(words []token, i int, gerund bool) bool {
	clause := mainClause(words[:i])
	if disowned(clause) {
		return false
	}
	for len(clause) > 0 && isAdverb(clause[len(clause)-1].word) {
		clause = clause[:len(clause)-1]
	}
	if len(clause) == 0 {
		return !gerund
	}
	last := clause[len(clause)-1]
	switch {
	case gerund:
		return (last.word == "by" || last.word == "using" || words[i].word == "using") && addressed(clause)
	case last.word == "you":
		return len(clause) == 1 || !isCondition(clause[len(clause)-2].word)
	case slices.Contains([]string{"must", "should", "can", "may", "will", "shall"}, last.word):
		return len(clause) == 1 || clause[len(clause)-2].word == "you" || !clause[len(clause)-2].isWord()
	case last.word == "to":
		return len(clause) > 1 && addressed(clause) &&
			slices.Contains([]string{"need", "have", "sure", "remember", "forget", "hesitate", "is", "free", "tool", "function"}, clause[len(clause)-2].word)
	case last.word == "and", last.word == "or", last.word == ",":
		return addressed(clause)
	}
	return !last.isWord() && last.word != "/" && last.word != "." && last.word != "="
}

func isCondition(word string) bool {
	return slices.Contains([]string{"if", "when", "whenever", "before", "after", "that", "unless", "once", "how"}, word)
}

func isAdverb(word string) bool {
	switch word {
	case "then", "first", "always", "also", "now", "just", "next", "please", "otherwise", "again", "else":
		return true
	}
	return strings.HasSuffix(word, "ly")
}

// addressed reports whether a clause is itself an instruction, or about "you", and not about someone else.
func addressed(clause []token) bool {
	for i, t := range slices.Backward(clause) {
		if t.word == ":" && i+1 < len(clause) {
			clause = clause[i+1:]
			break
		}
	}
	first := clause[0].word
	if first == "you" || first == "your" {
		return true
	}
	thirdPerson := strings.HasSuffix(first, "s") && !strings.HasSuffix(first, "ss") && first != "always"
	describes := slices.ContainsFunc(clause, func(t token) bool {
		return slices.Contains([]string{"can", "will", "may", "should", "how", "which", "that", "who"}, t.word)
	})
	return !isDeterminer(first) && first != "it" && !thirdPerson && !describes
}

// object reads what the verb at the start of words acts on.
func (r Reader) object(sentence string, words []token, f force) (names []Name, isDispatch bool) {
	verb := words[0].word
	words = words[1:]
	if strings.HasPrefix(verb, "delegat") || slices.Contains([]string{"send", "dispatch", "fan", "hand", "pass", "assign", "offload"}, verb) {
		if to := slices.IndexFunc(words, func(t token) bool { return t.word == "to" }); to >= 0 && to < 8 {
			if names, isDispatch = r.nounPhrase(sentence, words[to+1:], verb, f); isDispatch {
				return names, true
			}
		}
	}
	if slices.Contains([]string{"create", "make", "issue", "hand", "pass", "assign", "offload"}, verb) {
		return nil, false
	}
	return r.nounPhrase(sentence, words, verb, f)
}

func (r Reader) nounPhrase(sentence string, words []token, verb string, f force) (names []Name, isDispatch bool) {
	const longest = 8
	for i, t := range words[:min(len(words), longest)] {
		next := "."
		if i+1 < len(words) {
			next = words[i+1].word
		}
		endsPhrase := !isAlphanumeric(next[0]) && next != "/" || isFunctionWord(next) || isAdverb(next) || strings.HasSuffix(next, "ed")
		switch word := strings.TrimSuffix(t.word, "s"); {
		case word == "subagent" || word == "sub-agent":
			return names, endsPhrase
		case word == "agent" || word == "teammate" || word == "worker" && endsPhrase && strings.HasPrefix(verb, "spawn") && i > 0 && words[i-1].word == "specialized":
			ours := i == 0 || !isOtherKindOfAgent(words[i-1].word)
			// "Use the X agent for …" is more often advice on whom to choose than an order.
			return names, endsPhrase && ours && (f == strong || len(names) > 0 && slices.Contains([]string{"run", "call", "start", "ask", "consult"}, verb) || verb == "use" && next == "to" && t.word == "agent")
		case isNegation(t.word), next == "skill", next == "command", t.word == "/":
			return nil, false
		case t.isWord() && r.names(t, sentence):
			names = append(names, Name{Text: t.written(sentence), Offset: t.offset})
			if endsPhrase && f == strong && (t.code || strings.ContainsAny(t.word, "-:")) && r.IsAgent(t.written(sentence)) {
				return names, true
			}
		case isFunctionWord(t.word) && !slices.Contains([]string{"one", "each", "of", "and", "or"}, t.word) && (i == 0 || words[i-1].word != "up"),
			!t.isWord() && t.word != "+" && t.word != "-":
			return nil, false
		}
	}
	return nil, false
}

// names reports whether a word is a known agent, or has the form plugin:name.
func (r Reader) names(t token, sentence string) bool {
	return strings.Contains(t.word, ":") || !isDeterminer(t.word) && r.IsAgent(t.written(sentence))
}

// namesAfter returns the agents that the rest of a sentence surely names.
func (r Reader) namesAfter(sentence string, words []token) (names []Name) {
	for i, t := range words {
		beforeNoun := i+1 < len(words) && (words[i+1].word == "agent" || words[i+1].word == "subagent")
		if t.isWord() && r.names(t, sentence) && (beforeNoun || (t.code || strings.ContainsAny(t.word, "-:")) && r.IsAgent(t.written(sentence))) {
			names = append(names, Name{Text: t.written(sentence), Offset: t.offset})
		}
	}
	return names
}

func isOtherKindOfAgent(word string) bool {
	return slices.Contains([]string{"user", "ssh", "gpg", "monitoring", "logging", "ci", "jenkins", "datadog", "vault", "consul",
		"cloudwatch", "apm", "bedrock", "langchain", "voice", "rl", "java", "node", "host"}, word)
}

// refersToSelf reports that the object is this very agent, so the sentence is meant for whoever calls it.
func (r Reader) refersToSelf(words []token, names []Name) bool {
	for i, t := range words[:min(len(words), 9)] {
		if t.word == "me" || t.word == "this" && i+1 < len(words) && strings.HasSuffix(words[i+1].word, "agent") {
			return true
		}
	}
	noObject := words[0].word == "invoke" && (words[1].word == "with" || words[1].word == "via")
	return r.Self != "" && noObject || len(names) == 1 && r.isSelf(names[0])
}
