package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"hubspoke/internal/text/lazy"
)

// stream is where output goes. All but the three below capture it.
type stream struct {
	written []*value
	// mixed reports that one run may write to it more than once.
	mixed bool
}

var stdout, stderr, nowhere = &stream{}, &stream{}, &stream{}

// captured follows code, and returns what it prints.
func (m *machine) captured(follow func()) *value {
	outer, filled, capture := m.out, m.filled, &stream{}
	m.out, m.filled = capture, false
	follow()
	m.out, m.filled = outer, filled
	if capture.mixed {
		return madeFrom(capture.written...)
	}
	return either(capture.written...).each(func(one *value) *value {
		if one.kind == textKind {
			return textOf(strings.TrimRight(one.text, "\n")).with(one.traits)
		}
		return one
	})
}

// write follows a value to a stream.
func (m *machine) write(to *stream, v *value, at Line) {
	if m.dead || to == nowhere || m.flow != running {
		return
	}
	if to != stdout && to != stderr {
		to.written, to.mixed, m.filled = append(to.written, v.with(m.cause&fromMatch)), to.mixed || m.filled, true
		return
	}
	before, printed := m.path, len(m.Prints)
	var paths []path
	for _, one := range v.choices() {
		if m.path = before; v.kind == choiceKind {
			m.latelyText, m.latelyAnswer = nil, nil
		}
		// The patterns that a text is tried with take time by its length.
		m.steps += len(one.text) / maxItems
		if !one.blank() {
			m.said = mergedMessages(m.said, []Message{{at.saying(one.shown()), to == stderr}})
		}
		if to == stdout {
			m.print(one, at)
		} else {
			m.complain(one, at)
		}
		paths = append(paths, m.path)
	}
	m.join(before, paths)
	if m.flagged && len(m.Prints) > printed+1 {
		m.doubt(printed)
	}
}

// doubt forgets the decisions in which the objects from an index on differ, since some of them may never be printed.
func (m *machine) doubt(from int) {
	objects := slices.Clone(m.Prints[from:])
	for i := from; i < len(m.Prints); i++ {
		fields := maps.Clone(m.Prints[i].Fields)
		for key, word := range fields {
			differs := func(other Object) bool { return other.Fields[key] != word }
			if strings.HasSuffix(key, "ecision") && !m.Prints[i].Refuses() && slices.ContainsFunc(objects, differs) {
				fields[key] = ""
			}
		}
		m.Prints[i].Fields = fields
	}
}

func (m *machine) complain(v *value, at Line) {
	// What every run writes is a line of a log, and not the reason for anything.
	m.complained = m.complained || m.depth > 0 || m.cause&fromMatch != 0 || v.kind != textKind
	objects := v.objects
	if v.kind == textKind {
		objects = spelt(v.text, at)
	}
	if slices.ContainsFunc(objects, Object.Refuses) {
		m.answered = true
		m.note(&m.Misdirected, at)
	}
}

var (
	answerKey = lazy.Regexp(`\b(hookSpecificOutput|decision|systemMessage)\b`)
	// jsonStart matches text that may be a piece of JSON, or of a sequence for the terminal.
	jsonStart = lazy.Regexp(`^[\s\x00]*([{}\]",:\\\x1b]|\[\s*["{]|$)`)
)

// print takes in one thing that is written to the hook's standard output.
func (m *machine) print(v *value, at Line) {
	text := strings.TrimSpace(v.text)
	switch {
	case v.blank(), v.kind == nothingKind:
	case m.unfinished:
	case v.kind == jsonKind && v.text == madeTwice && slices.ContainsFunc(v.objects, Object.Answers):
		m.note(&m.Malformed, at.saying(madeTwice))
	case v.kind == jsonKind:
		m.printObjects(v.objects, at)
	case v.kind == objectKind && v.object.names == nil && slices.ContainsFunc(m.flatten(v, at), Object.Answers):
		m.answered = true
		m.note(&m.Unserialised, at)
	case v.kind == textKind && strings.HasPrefix(text, "{"):
		m.printJSON(text, at)
	case v.kind == textKind && !jsonStart().MatchString(text) && strings.ContainsFunc(text, isWordy):
		m.note(&m.PlainText, at.saying(text))
		m.MayAnswer = m.MayAnswer || strings.Contains(text, "{")
		if cmp.Or(m.answer, m.latelyAnswer) != nil {
			m.note(&m.Strays, at)
		}
		// Text in any other branch may be for debugging alone.
		if m.cause&fromMatch != 0 {
			m.latelyText = &at
		}
		if m.text == nil {
			m.text = &at
		}
	default:
		m.MayAnswer, m.answered = true, true
	}
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsSymbol(r) || r == '-' }

func (m *machine) printJSON(text string, at Line) {
	problem, complete := syntaxProblem(text)
	if problem != "" && answerKey().MatchString(text) {
		m.note(&m.Malformed, at.saying(problem))
	}
	if !complete {
		m.MayAnswer, m.answered, m.unfinished = true, true, true
		return
	}
	m.printObjects(spelt(text, at), at)
}

func (m *machine) printObjects(objects []Object, at Line) {
	answers := slices.ContainsFunc(objects, Object.Answers)
	if answers || len(objects) == 0 {
		m.MayAnswer, m.answered = true, true
	}
	m.addObjects(objects)
	switch {
	case answers && cmp.Or(m.text, m.latelyText) != nil:
		m.note(&m.Strays, *cmp.Or(m.text, m.latelyText))
	case cmp.Or(m.answer, m.latelyAnswer) != nil:
		m.note(&m.Strays, at)
	case answers:
		m.answer, m.latelyAnswer = &at, &at
	case len(objects) > 0 && m.text == nil:
		m.text = &at
	}
}

func (m *machine) addObjects(objects []Object) {
	if !m.dead && len(m.Prints) < maxFindings {
		m.Prints = append(m.Prints, objects...)
	}
}

// syntaxProblem says why a text is not JSON whatever fills its holes, and reports whether it reaches its end.
func syntaxProblem(text string) (problem string, complete bool) {
	filled, inString, escaped := []byte(text), false, false
	// A hole outside a string may hold any part of the JSON, so only what comes before it can be wrong.
	limit, betweenQuotes := len(text), -1
	for i, c := range filled {
		switch {
		case c == Hole[0] && inString && !escaped:
			filled[i] = ' '
		case c == Hole[0] && betweenQuotes < 0 && strings.HasPrefix(text[max(i-1, 0):], `"`+Hole+`"`):
			filled[i], betweenQuotes = '0', i
		case c == Hole[0]:
			filled[i], limit = '0', min(limit, i)
		case c == '"' && !escaped:
			inString = !inString
		}
		escaped = c == '\\' && !escaped
	}
	problem, complete = firstProblem(filled, limit)
	// Between two strings there can only be a comma or a colon.
	for _, mark := range []byte(",:") {
		if betweenQuotes >= 0 && betweenQuotes < limit {
			filled[betweenQuotes], problem = mark, "a text in it has a quote that is not escaped"
			if other, complete := firstProblem(filled, limit); other == "" {
				return "", complete
			}
		}
	}
	return problem, complete
}

func firstProblem(text []byte, limit int) (problem string, complete bool) {
	var syntax *json.SyntaxError
	switch err := json.Unmarshal(text, &json.RawMessage{}); {
	case !errors.As(err, &syntax):
		return "", true
	case !strings.HasPrefix(syntax.Error(), "invalid character"):
		return "", false
	case int(syntax.Offset) > limit:
		return "", bytes.Count(text, []byte("{")) == bytes.Count(text, []byte("}"))
	}
	return syntax.Error(), true
}
