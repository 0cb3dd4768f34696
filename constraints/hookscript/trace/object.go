package trace

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"hubspoke/internal/text/lazy"
)

// Object is a JSON object that a hook prints, as far as its code spells it out.
type Object struct {
	Line
	// Fields has each key, with a dot after those of the objects around it. A value is "" unless it is a text or a truth that is known.
	Fields map[string]string
}

// Envelope is the key of what a hook says about its own event.
const Envelope = "hookSpecificOutput"

// Has reports whether the object has a key.
func (o Object) Has(key string) bool {
	_, found := o.Fields[key]
	return found
}

// Word returns the value of a key if that is one word, and else "".
func (o Object) Word(key string) string {
	if strings.ContainsFunc(o.Fields[key], func(r rune) bool { return !unicode.IsLetter(r) && r != '_' }) {
		return ""
	}
	return o.Fields[key]
}

// Answers reports whether the object has a key by which a hook tells the client something.
func (o Object) Answers() bool { return o.Has(Envelope) || o.Has("decision") }

// Refuses reports whether the object stops something.
func (o Object) Refuses() bool {
	return o.Fields["decision"] == "block" || slices.Contains([]string{"deny", "ask"}, o.Fields[Envelope+".permissionDecision"])
}

// flatten returns the objects that a value may be. It leaves out those that may have other keys.
func (m *machine) flatten(v *value, at Line) (objects []Object) {
	for _, one := range v.choices() {
		if one.kind != objectKind {
			continue
		}
		if one.object.at.File == at.File {
			at = one.object.at
		}
		for _, fields := range m.members(one.object, "") {
			objects = append(objects, Object{at, fields})
		}
	}
	return objects
}

// members returns the sets of fields that an object may have, with one for each choice of a member.
func (m *machine) members(o *object, prefix string) []map[string]string {
	if o.open || len(o.keys) > maxItems || o.names != nil {
		return nil
	}
	variants := []map[string]string{{}}
	for _, key := range o.keys {
		if o.get(key) == nil {
			continue
		}
		choices := m.choicesOf(o.get(key), prefix+key)
		for len(variants) < len(choices) {
			variants = append(variants, maps.Clone(variants[0]))
		}
		for i, fields := range variants {
			m.steps++
			maps.Copy(fields, choices[min(i, len(choices)-1)])
		}
	}
	return variants
}

func (m *machine) choicesOf(member *value, key string) (choices []map[string]string) {
	for _, one := range member.choices() {
		if one.kind == nothingKind && member.may(textKind, objectKind) {
			continue
		}
		text := ""
		if (one.kind == textKind && !*one.compared || one.kind == truthKind && member.kind != choiceKind) && one.text != Hole {
			text = one.text
		}
		var inner []map[string]string
		if one.kind == objectKind && key == Envelope {
			inner = m.members(one.object, key+".")
		}
		if inner == nil {
			inner = []map[string]string{{}}
		}
		for _, fields := range inner {
			fields[key] = text
			choices = append(choices, fields)
		}
	}
	return choices[:min(len(choices), maxChoices)]
}

const madeTwice = "it is made JSON twice, which gives a string"

// serialised returns the JSON of a value.
func (m *machine) serialised(v *value, at Line) *value {
	return v.each(func(one *value) *value {
		if one.kind == jsonKind && v.kind != choiceKind && !m.testsTypes {
			return &value{kind: jsonKind, text: madeTwice, objects: one.objects}
		}
		if one.kind != objectKind {
			return madeFrom(one)
		}
		return &value{kind: jsonKind, objects: m.flatten(one, at)}
	})
}

// mayPrint notes a value that goes to code which is not followed. An object with the envelope is meant for the client all the same.
func (m *machine) mayPrint(v *value, at Line) {
	for _, object := range m.flatten(v, at) {
		if object.Has(Envelope) {
			// That code may add keys beside it.
			maps.DeleteFunc(object.Fields, func(key, _ string) bool { return !strings.HasPrefix(key, Envelope+".") })
			m.addObjects([]Object{object})
			m.MayAnswer, m.answered = true, true
		}
	}
}

var tokenPattern = lazy.Regexp(`"(?:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w$]+|\S`)

// objectReader reads an object that is spelt out in JSON or jq.
type objectReader struct {
	code   string
	fields map[string]string
}

// spelt returns the object that is the whole of a text, if its keys are known.
func spelt(text string, at Line) []Object {
	reader := objectReader{text, map[string]string{}}
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || reader.next() != "{" || !reader.members("") || reader.next() != "" {
		return nil
	}
	return []Object{{at, reader.fields}}
}

func (o *objectReader) next() string {
	span := tokenPattern().FindStringIndex(o.code)
	if span == nil {
		return ""
	}
	token := o.code[span[0]:span[1]]
	o.code = o.code[span[1]:]
	return token
}

// members reads up to the closing brace. It fails if there is none, or if a key is unknown.
func (o *objectReader) members(prefix string) (ok bool) {
	for end := ","; end == ","; {
		key := o.next()
		if key == "}" {
			return true
		}
		if strings.Contains(key, Hole) || len(prefix) > maxItems*4 {
			return false
		}
		key = prefix + strings.Trim(key, `"'$`)
		o.fields[key] = ""
		if end = o.next(); end == ":" {
			end = o.value(key)
		}
		ok = end == "}"
	}
	return ok
}

// value reads a member's value, and returns the comma or brace that ends it, or "".
func (o *objectReader) value(key string) (end string) {
	first := o.next()
	if first == "{" {
		if !o.members(key + ".") {
			return ""
		}
		return o.next()
	}
	depth, length := 0, 0
	for token := first; token != ""; token = o.next() {
		switch {
		case depth == 0 && (token == "," || token == "}"):
			if text := strings.Trim(first, `"'`); length == 1 && (text != first || text == "true" || text == "false") {
				o.fields[key] = text
			}
			return token
		case depth == 0 && token == Hole && length > 0:
			return ""
		case token == "{", token == "[", token == "(":
			depth++
		case token == "}", token == "]", token == ")":
			depth--
		}
		length++
	}
	return ""
}
