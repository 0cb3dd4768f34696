package prose

import (
	"slices"
	"strings"

	"hubspoke/internal/text/lazy"
)

// onlyRecounts reports whether a subagent_type is spoken of, as in a changelog or among the causes of an error, and not ordered.
func (b block) onlyRecounts(order Order) bool {
	if b.isCode || !slices.ContainsFunc(order.Names, func(name Name) bool { return name.Typed }) {
		return false
	}
	before, after := b.sentenceAround(order.Offset)
	if !strings.HasPrefix(after, typeKey) || hasKana(before+after) {
		return false
	}
	words := tokens(before)
	// The whole sentence is read, since the call may stand between backticks.
	all := tokens(before + after)
	rest := all[min(len(words), len(all)):]
	for i, t := range words {
		if f, gerund := verbStrength(t.word); f != noVerb && !t.code && commands(words, i, gerund) {
			return false
		}
	}
	isAdvice := hasToken(words, "set", "pass", "write", "specify", "retry", "try")
	return tellsOfPast(words) || !isAdvice && (b.looksBack() || judgesCall(rest))
}

// judgesCall reports whether the words from a call on say that it is wrong or out of date.
func judgesCall(words []token) bool {
	if arrow := slices.IndexFunc(words, func(t token) bool { return t.word == "→" }); arrow > 0 && hasToken(words[arrow:], typeKey) {
		return !slices.ContainsFunc(words[:arrow], func(t token) bool { return !t.code })
	}
	at := slices.IndexFunc(words, func(t token) bool { return t.isWord() && !t.code && !t.quoted && t.word != typeKey })
	if at < 0 || hasToken(words, "if", "when", "until") {
		return false
	}
	verdict := words[at:min(at+6, len(words))]
	isSubject := isOneOf(words[at].word, "is", "was", "has", "does", "will", "causes", "yields")
	return hasToken(verdict, "prefix") || hasPhrase(verdict, "no longer") || isOneOf(words[at].word, "doesn't", "won't", "gives", "became") ||
		isSubject && hasToken(verdict, "not", "never", "error", "now", "removed", "renamed", "replaced", "deprecated")
}

// tellsOfPast reports whether the words before a call say what was done, or what used to be so.
func tellsOfPast(before []token) bool {
	clause := mainClause(before)
	for i, t := range clause {
		opens := i == 0 || !clause[i-1].isWord() || isOneOf(clause[i-1].word, "you", "we", "have", "probably")
		isPast := isOneOf(t.word, "passed", "wrote", "typed", "gave", "forgot", "omitted", "replaced", "renamed", "removed", "dropped",
			"changed", "switched", "retired", "deprecated", "previously", "formerly")
		// Before a colon it is a label, such as "Changed files:".
		if opens && isPast && !hasToken(clause[i:], ":") {
			return true
		}
	}
	return false
}

// version matches the heading of a release. A step may be numbered 1.2.3 too, but then words follow.
var version = lazy.Regexp(`^(v\d+\.\d|\[\d+\.\d|\d+\.\d+\.\d+[^A-Za-z]*$)`)

// looksBack reports whether a block stands in a list of changes or of failures.
func (b block) looksBack() bool {
	for l := b.outer; l != nil; l = l.parent {
		if version().MatchString(l.text) {
			return true
		}
		if isOneOf(strings.ToLower(strings.TrimSpace(l.text)), "changelog", "change log", "history", "version history", "release notes",
			"breaking changes", "troubleshooting", "known issues", "common errors") && (l.level != 1 || l == b.outer) {
			return true
		}
	}
	header, _, _ := strings.Cut(b.text[:min(len(b.text), longestLabel)], "\n")
	return strings.HasPrefix(header, "|") && hasToken(tokens(header), "cause")
}
