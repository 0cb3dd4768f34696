package trace

import (
	"slices"
	"strings"

	"hubspoke/internal/text/lazy"
)

var (
	// placeholder matches a default that only stands in for missing input. Any other makes a variable the author's own setting.
	placeholder = lazy.Regexp(`(?i)^(|\\?\{\\?\}?|\[\]|0|unknown|none|null|false)$`)
	inputName   = lazy.Regexp(`(?i)input|tool|file|command|cmd|prompt|payload|event`)
	unexpanded  = lazy.Regexp(`^\$\{?(CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR))\b`)
)

// arguments are those of a program, or of a shell function.
type arguments struct {
	values []*value
	// open reports that there may be more, and passed that the rest are missing from a call, not from the hook's command.
	open, passed bool
}

func (a *arguments) none() bool { return len(a.values) == 0 && !a.open && !a.passed }

func (a *arguments) at(i int, spelt string) *value {
	switch {
	case i < len(a.values):
		return a.values[i]
	case a.open:
		return unknown
	case a.none():
		return &value{kind: argumentKind, text: spelt, traits: fromArgument}
	}
	return textOf("")
}

// ownCode is the standard input of an interpreter that has read its program from there.
var ownCode = &value{kind: spentKind}

// readInput reads the standard input: all of it, or a part.
func (m *machine) readInput(at Line, whole bool) *value {
	switch {
	case m.stdin == ownCode:
		m.note(&m.Displaced, at)
		return unknown
	case m.piped:
		return m.stdin
	case m.drained && !m.failure:
		// In a branch of its own it may be a fallback, so there it counts only once it is parsed.
		if whole && m.depth <= m.drainDepth && m.out != nowhere {
			m.note(&m.Rereads, at)
		}
		return &value{kind: spentKind}
	}
	m.ReadsStdin, m.informed = true, true
	if whole {
		m.drained, m.drainDepth = true, m.depth
	}
	return m.stdin.with(fromContent)
}

// parsed returns the value of which a text is the JSON.
func (m *machine) parsed(text *value, at Line) *value {
	if text.kind == spentKind {
		m.note(&m.Rereads, at)
	}
	m.takesArgument(text, at)
	// A test for a pattern in the text says nothing of a field that is read from it.
	return text.each(func(one *value) *value {
		switch one.kind {
		case inputKind:
			return &value{kind: eventKind}
		case eventKind:
			if m.code == nil {
				return one
			}
		default:
		}
		return unknown.with(one.traits &^ fromContent)
	})
}

// takesArgument notes a place that takes a value for the input, if that is an argument which is not given.
func (m *machine) takesArgument(v *value, at Line) {
	isReal := func(one *value) bool { return one.kind != argumentKind && !one.isPlaceholder() }
	if i := slices.IndexFunc(v.choices(), func(one *value) bool { return one.kind == argumentKind }); i >= 0 && at.File != "" &&
		!slices.ContainsFunc(v.choices(), isReal) {
		m.add(&m.Arguments, at.saying(v.choices()[i].text))
	}
}

// names notes that a variable is given a value, where its name may say that it is meant to hold the input.
func (m *machine) names(name string, v *value, at Line) {
	if v.may(argumentKind) && inputName().MatchString(name) {
		m.takesArgument(v, at)
	}
}

func (v *value) isPlaceholder() bool {
	return v.kind == nothingKind || v.kind == argumentKind || v.kind == objectKind && len(v.object.keys) == 0 ||
		truthKind <= v.kind && v.kind <= textKind && placeholder().MatchString(v.text)
}

// field reads a field of a part of the event.
func (m *machine) field(part *value, name string, at Line) *value {
	const deepest = 2
	if strings.Count(part.text, ".") >= deepest || part.text == "prompt" {
		return madeFrom(part)
	}
	path := strings.TrimPrefix(part.text+"."+name, ".")
	m.add(&m.Fields, at.saying(path))
	read := &value{kind: eventKind, text: path}
	if path == "prompt" || strings.HasPrefix(path, "tool_input.") {
		return read.with(fromContent)
	}
	return read
}

// handOn notes that values go to code that is not followed.
func (m *machine) handOn(values ...*value) {
	for _, v := range values {
		for _, one := range v.choices() {
			m.MoreFields = m.MoreFields || one.kind == inputKind || one.kind == eventKind && (one.text == "" || one.text == "tool_input")
		}
	}
}

// environment reads a variable that the script has not set.
func (m *machine) environment(name string, at Line) *value {
	if m.dead {
		return unknown
	}
	if m.variables[name] == nil {
		m.variables[name] = &Variable{Line: at.saying(name)}
		m.Variables = append(m.Variables, m.variables[name])
	}
	return &value{variable: m.variables[name]}
}

func (m *machine) export(name string, at Line) {
	if variable := m.environment(name, at).variable; variable != nil {
		variable.Supplied = true
	}
}

// orElse returns a value, or its default where it has none.
func orElse(v, fallback *value) *value {
	for _, one := range v.choices() {
		if one.variable != nil && !fallback.isPlaceholder() {
			one.variable.Supplied = true
		}
	}
	// A variable that is only a fallback for another need never be used.
	if slices.ContainsFunc(v.choices(), func(one *value) bool { return one.variable != nil }) {
		fallback.noteTested()
	}
	if holds, known := v.truth(); known && holds {
		return v
	} else if known && v.kind != argumentKind {
		return fallback
	}
	present := v.each(func(one *value) *value {
		if one.kind == nothingKind {
			return fallback
		}
		return one
	})
	return either(present, fallback)
}

// opens notes a path that is opened.
func (m *machine) opens(path *value, at Line) {
	if path.kind != textKind || !strings.HasPrefix(path.text, "$") {
		return
	}
	if found := unexpanded().FindStringSubmatch(path.text); found != nil {
		m.note(&m.Unexpanded, at.saying(found[1]))
	}
}

func (m *machine) finishInput() {
	m.Fields = slices.DeleteFunc(m.Fields, func(field Line) bool { return m.stored[field.Text] })
}
