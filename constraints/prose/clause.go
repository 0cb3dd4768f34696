package prose

import (
	"slices"
	"strings"
)

// mainClause drops what does not govern the word after the given ones: a leading condition, or a clause that a dash
// or "instead" has closed.
func mainClause(before []token) []token {
	before = withoutParentheses(before)
	for i, word := range slices.Backward(before) {
		concludes := word.word == "so" && endsWith(before[:i], ",") && !hasToken(before[i:], "that") ||
			word.word == ":" && endsWith(before[:i], "it", "them", "yourself")
		if concludes || isOneOf(word.word, "—", "→", "but") || word.word == "instead" && (i+1 == len(before) || before[i+1].word != "of") {
			// What stands before an arrow is a condition, unless it ends by naming who acts.
			actors := before[:i]
			if word.word == "→" && i > 0 && !marksActor(before[i-1].word) {
				actors = before[i-1 : i]
			}
			if !slices.ContainsFunc(actors, func(t token) bool { return isThirdParty(t.word) }) {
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

// withoutParentheses drops the words in parentheses that have closed.
func withoutParentheses(words []token) []token {
	if !slices.ContainsFunc(words, func(t token) bool { return t.word == ")" }) {
		return words
	}
	kept, open := make([]token, 0, len(words)), -1
	for _, t := range words {
		if t.word == "(" {
			open = len(kept)
		}
		kept = append(kept, t)
		if t.word == ")" && open >= 0 {
			kept, open = kept[:open], -1
		}
	}
	return kept
}

// isRuledOut reports that a clause forbids what follows, gives it as an example, or leaves it to someone else.
func isRuledOut(clause []token) bool {
	for i, t := range clause {
		if t.code || i+1 < len(clause) && (clause[i+1].word == "forget" || clause[i+1].word == "hesitate") {
			continue
		}
		switch t.word {
		case "solution", "recommendation", "tip", "suggestion":
			if i+1 < len(clause) && clause[i+1].word == ":" {
				return true
			}
		case "recommend", "suggest", "advise", "propose", "example", "examples", "invoked", "spawned", "launched", "dispatched":
			return true
		case "called":
			if !startsWithLiteral(clause[i+1:]) {
				return true
			}
		case "that", "whether":
			if i > 0 && isOneOf(clause[i-1].word, "verify", "check", "confirm", "ensure") {
				return true
			}
		case "of", "than":
			if i > 0 && (clause[i-1].word == "instead" || clause[i-1].word == "rather") {
				return true
			}
		}
		if isNegation(t.word) || isThirdParty(t.word) && (i+1 < len(clause) && marksActor(clause[i+1].word) || i <= 1) {
			return true
		}
	}
	return false
}

func startsWithLiteral(words []token) bool {
	return len(words) > 0 && (words[0].code || words[0].quoted)
}

// marksActor reports whether a word after a noun makes that noun the one who acts.
func marksActor(word string) bool {
	switch word {
	case "to", "will", "should", "must", "can", "may", "then", ":", "agent", "thread", "session", "context", "conversation":
		return true
	}
	return false
}

// reportsFailure reports that the sentence goes on to say that the call is wrong.
func reportsFailure(after []token) bool {
	return slices.ContainsFunc(after, func(t token) bool {
		return !t.quoted && !t.code && isOneOf(t.word, "fails", "wrong", "invalid", "blocked", "forbidden", "unavailable", "❌")
	})
}

// commands reports whether the verb at i is addressed to the reader.
func commands(words []token, i int, gerund bool) bool {
	clause := mainClause(words[:i])
	if isRuledOut(clause) {
		return false
	}
	for len(clause) > 0 && isAdverb(clause[len(clause)-1].word) {
		clause = clause[:len(clause)-1]
	}
	if len(clause) == 0 || clause[0].bold && clause[len(clause)-1].bold && !words[i].bold && !gerund {
		// A title in bold is no part of the sentence that follows it.
		return !gerund
	}
	last := clause[len(clause)-1]
	switch {
	case gerund:
		return (last.word == "by" || last.word == "using" || words[i].word == "using") && addressed(clause)
	case isOneOf(words[i].word, "have", "get", "let", "give") && last.isWord() && last.word != "and":
		return false
	case last.word == "you":
		// "A subagent that you start" takes it for granted.
		return len(clause) == 1 || !isCondition(clause[len(clause)-2].word) ||
			len(clause) > 2 && clause[len(clause)-2].word == "that" && isSubagent(clause[len(clause)-3].word)
	case last.word == "i":
		return len(clause) == 1
	case last.word == "(":
		saysMore := func(t token) bool { return t.isWord() && !isOneOf(t.word, "task", "agent", "tool") }
		return addressed(clause) && slices.ContainsFunc(clause, saysMore)
	case isOneOf(last.word, "must", "should", "can", "may", "will", "shall"):
		return len(clause) == 1 || clause[len(clause)-2].word == "you" || !clause[len(clause)-2].isWord()
	case last.word == "to":
		return len(clause) > 1 && addressed(clause) &&
			isOneOf(clause[len(clause)-2].word, "need", "have", "sure", "remember", "forget", "hesitate", "is", "are", "free", "tool", "function")
	case last.word == "and", last.word == "or", last.word == ",":
		return addressed(clause)
	}
	// A slash joins alternatives, unless it follows a step's title.
	return !last.isWord() && (last.word != "/" || isOneOf(clause[0].word, "step", "phase", "stage")) && last.word != "." && last.word != "="
}

func isCondition(word string) bool {
	return isOneOf(word, "if", "when", "whenever", "before", "after", "that", "unless", "once", "how")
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
	for len(clause) > 1 && (isAdverb(clause[0].word) || clause[0].word == ",") {
		clause = clause[1:]
	}
	first := clause[0].word
	if first == "you" || first == "your" || first == "i" {
		return true
	}
	if f, _ := verbStrength(first); f == noVerb && narrates(clause[:min(len(clause), 4)]) {
		return false
	}
	thirdPerson := strings.HasSuffix(first, "s") && !strings.HasSuffix(first, "ss") && first != "always"
	describes := slices.ContainsFunc(clause, func(t token) bool {
		return isOneOf(t.word, "can", "will", "may", "should", "how", "which", "that", "who")
	})
	return !isDeterminer(first) && first != "it" && !thirdPerson && !describes
}

// narrates reports whether some words tell what someone does or did, or what is so.
func narrates(words []token) bool {
	return slices.ContainsFunc(words, func(t token) bool {
		return !t.code && isOneOf(t.word, "uses", "used", "calls", "invokes", "spawns", "launches", "dispatches", "delegates",
			"runs", "starts", "started", "sends", "passes", "comes", "contains", "has", "had", "was", "were", "says", "looks", "means")
	})
}

// introducesCall reports whether the words before a call, or a subagent_type, tell the reader to make it.
func introducesCall(before []token) bool {
	clause := mainClause(before)
	if len(clause) == 0 || isRuledOut(clause) {
		return len(clause) == 0
	}
	for i, t := range before {
		if f, gerund := verbStrength(t.word); f != noVerb && !t.code && commands(before, i, gerund) {
			return true
		}
	}
	inspects := isOneOf(clause[0].word,
		"look", "search", "grep", "find", "flag", "check", "scan", "count", "detect", "replace", "report", "remove", "reject")
	isLabel := hasToken(clause, ":")
	// A word in -s before an article is most often a verb with a subject: "the wrapper tags each call".
	for i := 1; i+1 < len(clause); i++ {
		word := clause[i].word
		endsInS := len(word) > 3 && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss")
		if endsInS && isOneOf(clause[i+1].word, "the", "a", "an", "each", "every") {
			return false
		}
	}
	return !narrates(clause) && (!inspects || isLabel)
}

// mustBe reports whether the words before a participle make it a duty, as "searches must be" does.
func mustBe(before []token) bool {
	n := len(before)
	return n > 2 && before[n-1].word == "be" && isOneOf(before[n-2].word, "must", "should", "to", "always") && !isRuledOut(mainClause(before))
}

// namesOthers reports whether someone other than the reader is among some words.
func namesOthers(words []token) bool {
	return slices.ContainsFunc(words, func(t token) bool { return !t.code && isThirdParty(t.word) })
}

// retracts reports that a sentence ends by taking back what it began with, as in "spawn agents: not allowed".
func retracts(words []token) bool {
	for len(words) > 0 && hasToken(words[len(words)-1:], ".", ")", "|") {
		words = words[:len(words)-1]
	}
	if len(words) < 2 {
		return false
	}
	before, last := words[len(words)-2].word, words[len(words)-1].word
	if isNegation(before) {
		return isOneOf(last, "allowed", "permitted", "available", "possible", "supported", "here") &&
			!slices.ContainsFunc(words[max(len(words)-8, 0):], func(t token) bool { return isCondition(t.word) })
	}
	return isNegation(last) && isOneOf(before, ":", "—", "–", "-", "(")
}
