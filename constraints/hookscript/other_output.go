package hookscript

import (
	"slices"
	"strings"
	"unicode"
)

var (
	printPattern = newPattern(`(?:^|[^\w.])(print|console\.(?:log|info|error|warn)|(?:\w+\.)?std(?:out|err)\.write|json\.dump)\(`,
		"print(", "console.", ".write(", "json.dump(")
	filePattern       = newPattern(`\bfile\s*=\s*([^,\s]+)`, "file")
	serialisedPattern = newPattern(`^(?:json\.dumps|JSON\.stringify)\(\s*`)
	namePattern       = newPattern(`^(\w+)\s*(?:[,)]|$)`)
	textPattern       = newPattern(`^f?["'\x60]+(?:\\n|\s)*(?:[\pL\p{So}]|\[\pL)`)
	envelopePattern   = newPattern(`\bhookSpecificOutput["']?\s*:\s*\{`, "hookSpecificOutput")
	// replacedPattern matches code after which a print may go anywhere.
	replacedPattern = newPattern(`redirect_stdout|(?:sys\.stdout|console\.log|stdout\.write|\bprint)\s*=[^=]|def print\(`,
		"stdout", "console.log =", "print =", "def print(")
	// otherWritePattern matches the less usual ways to reach the standard output.
	otherWritePattern = newPattern(`stdout(?:[^.]|\.[^w])|write(?:File)?(?:Sync)?\(\s*1\b|\bputs\b|\becho\(`,
		"stdout", "write", "puts", "echo(")
)

type stream int

const (
	standardOutput stream = iota
	standardError
	elsewhere
)

// printing is a call that writes something.
type printing struct {
	// start and end are those of the call, and value is where what it writes starts, inside any call that makes JSON of it.
	start, value, end int
	stream            stream
	serialised        bool
}

func (c code) printings() (calls []printing) {
	for match := range printPattern.all(c.Text) {
		name, end := c.Text[match[2]:match[3]], c.closing(match[3])
		if c.inString(match[2]) || end < 0 || len(calls) > maxPrintings {
			continue
		}
		arguments := strings.TrimLeft(c.bare[match[1]:end], " \t\n")
		call := printing{match[2], end - len(arguments), end, streamOf(name, arguments), name == "json.dump"}
		if span := serialisedPattern.compiled().FindStringIndex(arguments); span != nil {
			call.value, call.serialised = call.value+span[1], true
		}
		calls = append(calls, call)
	}
	return calls
}

func streamOf(function, arguments string) stream {
	target := function
	switch {
	case function == "json.dump":
		target = arguments
	case function == "print" && filePattern.matches(arguments):
		target = filePattern.group(arguments)
	case function == "print", function == "console.log", function == "console.info":
		return standardOutput
	}
	switch {
	case strings.Contains(target, "stderr"), strings.HasPrefix(target, "console."):
		return standardError
	case strings.Contains(target, "stdout"):
		return standardOutput
	}
	return elsewhere
}

// object returns the brace of the object that a call writes, or -1.
func (c code) object(call printing) int {
	if c.bare[call.value] == '{' {
		return call.value
	}
	if value := c.assignment(call); value >= 0 && c.bare[value] == '{' {
		return value
	}
	return -1
}

// assignment returns where the value starts that was last given to the variable that a call writes, or -1.
func (c code) assignment(call printing) int {
	name := namePattern.group(c.bare[call.value:call.end])
	if name == "" {
		return -1
	}
	at := strings.LastIndex(c.bare[:call.start], name+" = ")
	value := at + len(name+" = ")
	if at < 0 || at > 0 && !unicode.IsSpace(rune(c.bare[at-1])) {
		return -1
	}
	// In another function the name may stand for something else.
	if owner := c.functionAround(at); owner != "" && owner != c.functionAround(call.start) {
		return -1
	}
	return value
}

// otherOutput notes what code in any language but shell prints.
func (r *reader) otherOutput(c code) {
	var calls []printing
	replaced := replacedPattern.occursIn(c.Text)
	if !replaced {
		calls = c.printings()
	}
	r.MayAnswer = r.MayAnswer || replaced || c.language == unknownLanguage ||
		otherWritePattern.occursIn(c.Text) || startsProgramPattern.occursIn(c.Text)
	var texts []printing
	for _, call := range calls {
		switch brace := c.object(call); {
		case call.stream == standardOutput && textPattern.matches(c.Text[call.value:call.end]) && !call.serialised:
			texts = append(texts, call)
			r.PlainText = append(r.PlainText, c.at(call.start, c.Text[call.value:call.end]))
		case brace >= 0:
			r.printedObject(c, call, brace, texts)
		case call.stream == standardOutput:
			r.MayAnswer = true
			if !call.serialised {
				r.heldText = append(r.heldText, c.at(call.start, c.assignedText(call)))
			}
		}
	}
	// However it is passed on, an object with this key is meant for the client.
	for match := range envelopePattern.all(c.Text) {
		logged := slices.ContainsFunc(calls, func(call printing) bool {
			return call.stream != standardOutput && call.start < match[0] && match[0] < call.end
		})
		if !logged {
			r.addObject(c.at(match[0], ""), "hookSpecificOutput.", c.Text[match[1]-1:])
		}
	}
}

// printedObject notes an object that a call writes. texts are the calls above it that print plain text.
func (r *reader) printedObject(c code, call printing, brace int, texts []printing) {
	object, ok := r.readObject(c.at(brace, ""), "", c.Text[brace:])
	switch {
	case call.stream == elsewhere:
	case call.stream == standardError:
		if ok && object.refuses() {
			r.Misdirected = append(r.Misdirected, c.at(call.start, ""))
		}
	case ok && !call.serialised && object.Answers() && c.printsAsIs(call, brace):
		r.Unserialised = append(r.Unserialised, c.at(call.start, ""))
	case ok && call.serialised:
		r.MayAnswer = true
		r.Prints = append(r.Prints, object)
		for _, text := range texts {
			if object.Answers() && c.leadsTo(text.start, call.start) {
				r.Preamble = append(r.Preamble, c.at(text.start, ""))
			}
		}
	default:
		r.MayAnswer = true
	}
}

// printsAsIs reports whether the language's own print is given the object itself, and not something that is made from it.
func (c code) printsAsIs(call printing, brace int) bool {
	end := c.closing(brace)
	isOwn := c.language == python || c.language == javaScript && strings.HasPrefix(c.bare[call.start:], "console.")
	return isOwn && end >= 0 && !strings.HasPrefix(c.bare[end+1:], ".") && !strings.HasPrefix(c.bare[end+1:], "[") &&
		c.functionAround(brace) == c.functionAround(call.start)
}
