package prose

import (
	"slices"
	"strings"
)

// onlyRecounts reports whether a subagent_type is spoken of, as in a changelog or among the causes of an error, and not ordered.
func (b block) onlyRecounts(order Order) bool {
	if b.isCode || !slices.ContainsFunc(order.Names, func(name Name) bool { return name.Typed }) {
		return false
	}
	before, after := b.sentenceAround(order.Offset)
	words, rest := tokens(before), tokens(after)
	if !strings.HasPrefix(after, typeKey) || hasKana(before+after) {
		return false
	}
	for i, t := range words {
		if f, gerund := verbStrength(t.word); f != noVerb && !t.code && commands(words, i, gerund) {
			return false
		}
	}
	return tellsOfPast(words) || b.looksBack() && !hasToken(words, "set", "pass", "write", "specify", "retry", "try") ||
		hasPhrase(rest, "was removed", "was renamed", "was replaced", "been removed", "been renamed", "been replaced", "no longer",
			"is deprecated") && !hasToken(rest, "if", "when", "until")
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

// looksBack reports whether a block stands in a list of changes or of failures.
func (b block) looksBack() bool {
	for l := b.outer; l != nil; l = l.parent {
		if isOneOf(strings.ToLower(strings.TrimSpace(l.text)), "changelog", "change log", "history", "version history", "release notes",
			"breaking changes", "troubleshooting", "known issues", "common errors") && (l.level != 1 || l == b.outer) {
			return true
		}
	}
	header, _, _ := strings.Cut(b.text[:min(len(b.text), longestLabel)], "\n")
	return strings.HasPrefix(header, "|") && hasToken(tokens(header), "cause")
}
