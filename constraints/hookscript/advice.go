package hookscript

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	// orderPattern matches text that tells its reader what to do: in so many words, or in a sentence that starts with a verb.
	orderPattern = newPattern(`(?i:\b(remember to|reminder:|you (must|should|need to)|make sure|don'?t forget|be sure to|important:))|` +
		`してください|(^f?["'\x60]*|[.!:\]\p{So}\x{FE0F}—] +|\\n|\n\s*(f?["'])?)(Please|Consider|Prefer|Avoid|Ensure|Always|Never|Do not|Don't|` +
		`(Run|Re-?run|Use|Update|Add|Check|Verify|Read|Regenerate|Review) (the|a|an|it|this|that|your|all)\b|(Run|Use) \\?[\x60'"/])`)
	// setUpPattern matches words for whoever has set the hook up.
	setUpPattern = newPattern(`(?i)not (installed|found)|\b(please|brew|apt|apt-get) install|\busage\b|\bskipp|\bdebug`)
)

// Advice returns the first plain text on the standard output that reads like advice, and not like a line of a log.
func (b Behaviour) Advice() (at Line, found bool) {
	for _, text := range slices.Concat(b.PlainText, b.heldText) {
		if len(text.Text) <= maxObjectBytes && orderPattern.matches(text.Text) && !setUpPattern.matches(text.Text) {
			return text, true
		}
	}
	return at, false
}

// assignedTexts returns the longest text that a shell script gives each variable, JSON aside.
func assignedTexts(file *syntax.File) map[string]string {
	assigned := map[string]string{}
	syntax.Walk(file, func(node syntax.Node) bool {
		if assign, ok := node.(*syntax.Assign); ok && assign.Name != nil && assign.Value != nil {
			if value := strings.TrimSpace(text(assign.Value.Parts)); len(value) > len(assigned[assign.Name.Value]) && value[0] != '{' {
				assigned[assign.Name.Value] = value
			}
		}
		return true
	})
	return assigned
}

// assignedText returns the text that was last given to the variable that a call prints, or "".
func (c code) assignedText(call printing) string {
	value := c.assignment(call)
	if value < 0 {
		return ""
	}
	end := value + len(c.restOfLine(value))
	if c.bare[value] == '(' {
		end = max(c.closing(value), end)
	}
	if text := strings.TrimLeft(c.Text[value:end], "( \t\n"); textPattern.matches(text) {
		return text
	}
	return ""
}
