package hookscript

var (
	// orderPattern matches text that tells its reader what to do: in so many words, or in a sentence that starts with a verb.
	orderPattern = newPattern(`(?i:\b(remember to|reminder:|you (must|should|need to)|make sure|don'?t forget|be sure to|important:))|` +
		`してください|(^|[.!:\]\p{So}\x{FE0F}—] +|\n\s*)(Please|Consider|Prefer|Avoid|Ensure|Always|Never|Do not|Don't|Claude[:,] |` +
		`(Run|Re-?run|Use|Update|Add|Check|Verify|Read|Regenerate|Review|Resolve|Fix|Remove|Replace|Rename|Split|Move|Keep|Tell|Mention) ` +
		`(the|a|an|it|this|that|these|those|them|your|all)\b|(Run|Use) \\?[\x60'"/])`)
	// setUpPattern matches words for whoever has set the hook up.
	setUpPattern = newPattern(`(?i)not (installed|found)|\b(please|brew|apt|apt-get) install|\busage\b|\bskipp|\bdebug`)
)

// Advice returns the first plain text on the standard output that reads like advice, and not like a line of a log.
func (r Run) Advice() (at Line, found bool) {
	for _, text := range r.PlainText {
		if orderPattern.matches(text.Text) && !setUpPattern.matches(text.Text) {
			return text, true
		}
	}
	return at, false
}
