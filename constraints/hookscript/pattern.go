package hookscript

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"hubspoke/internal/text/lazy"
)

// pattern is a regular expression that is tried only on text with one of its hints, as few lines of a script have.
// Trying it on all of them makes a plugin with many hooks take ten times as long.
type pattern struct {
	compiled func() *regexp.Regexp
	hints    []string
	folded   bool
}

// newPattern takes hints, one of which is in every match. Only matches folds their case, if the expression ignores it.
func newPattern(expression string, hints ...string) pattern {
	compiled := lazy.Regexp(expression)
	return pattern{compiled, hints, strings.HasPrefix(expression, "(?i)")}
}

func (p pattern) mayMatch(text string) bool {
	if p.folded && len(p.hints) > 0 {
		text = strings.ToLower(text)
	}
	return len(p.hints) == 0 || slices.ContainsFunc(p.hints, func(hint string) bool { return strings.Contains(text, hint) })
}

func (p pattern) matches(text string) bool { return p.mayMatch(text) && p.compiled().MatchString(text) }

// group returns the first group of the first match, or "".
func (p pattern) group(text string) string {
	for match := range p.all(text) {
		return text[match[2]:match[3]]
	}
	return ""
}

// occursIn is matches for a whole script.
func (p pattern) occursIn(code string) bool {
	for range p.all(code) {
		return true
	}
	return false
}

// hintedLines returns where each line that has a hint starts and ends, in order. Case counts.
func (p pattern) hintedLines(code string) (lines [][2]int) {
	if len(p.hints) == 0 {
		return [][2]int{{0, len(code)}}
	}
	for _, hint := range p.hints {
		for before, after, found := strings.Cut(code, hint); found; before, after, found = strings.Cut(after, hint) {
			start := len(code) - len(after) - len(hint) - len(before) + strings.LastIndexByte(before, '\n') + 1
			_, after, _ = strings.Cut(after, "\n")
			lines = append(lines, [2]int{start, len(code) - len(after)})
		}
	}
	slices.SortFunc(lines, func(a, b [2]int) int { return a[0] - b[0] })
	return slices.Compact(lines)
}

// all yields the offsets of each match and its groups, if it starts in a line that has a hint.
func (p pattern) all(code string) iter.Seq[[]int] {
	// overlap is how far a match may run into the next lines.
	const overlap = 80
	return func(yield func([]int) bool) {
		for _, line := range p.hintedLines(code) {
			start, end := line[0], line[1]
			for _, match := range p.compiled().FindAllStringSubmatchIndex(code[start:min(end+overlap, len(code))], maxMatches) {
				for i := range match {
					match[i] += start
				}
				if match[0] < end && !yield(match) {
					return
				}
			}
		}
	}
}
