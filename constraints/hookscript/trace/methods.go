package trace

import (
	"slices"
	"strings"
)

// method follows a call of a member of one value.
func (m *machine) method(of *value, name string, call invocation) *value {
	first := call.first()
	switch {
	case of.kind == objectKind && (of.object.get(name) != nil || of.object.isModule):
		return m.invoke(m.namedMember(of, name, call.at), call)
	case name == "then":
		return m.invoke(first, invocation{values: []*value{of}, at: call.at})
	case name == "finally":
		m.invoke(first, invocation{at: call.at})
		return of
	case of.kind == outsideKind:
		return m.library(of.text+"."+name, call)
	case name == "get" && (of.kind == eventKind || of.kind == objectKind):
		return m.defaulted(m.member(of, first, call.at), at(call.values, 1))
	case of.kind == objectKind:
		return m.objectMethod(of, name, call)
	case of.kind == listKind && (name == "push" || name == "append"):
		of.object.traits |= traitsOf(first) | m.cause&fromMatch
		of.object.added = either(append(slices.Clip(of.object.added), first)...).choices()
		return unknown
	case of.kind == argumentsKind && name == "slice":
		return sliced(of, first)
	case of.kind == argumentsKind && name == "includes":
		return m.contains(of, first)
	}
	return m.plainMethod(of, name, call)
}

func (m *machine) objectMethod(of *value, name string, call invocation) *value {
	switch name {
	case "update":
		call.values = append([]*value{of}, call.values...)
		m.merged(false, call)
	case "setdefault":
		if key := call.first(); key.fixed() && of.object.get(key.text) != nil {
			return of.object.get(key.text)
		}
		m.store(of, call.first(), at(call.values, 1), call.at)
		return at(call.values, 1)
	case "copy":
		return m.merged(true, invocation{values: []*value{of}, at: call.at})
	case "items", "keys", "values":
	default:
		mayChange(of)
		return m.unknownCall(call)
	}
	return madeFrom(of)
}

// plainMethod has the methods of texts, lists, paths and patterns.
func (m *machine) plainMethod(of *value, name string, call invocation) *value {
	all := append(call.all(), of)
	switch name {
	case "strip", "rstrip", "lstrip", "trim", "trimEnd":
		if of.kind == textKind && len(call.values) == 0 {
			return &value{kind: textKind, text: strings.TrimSpace(of.text), traits: of.traits, compared: of.compared}
		} else if of.kind == textKind {
			break
		}
		fallthrough
	case "toString", "decode", "encode", "resolve", "expanduser":
		if of.kind != eventKind && of.kind != listKind && of.kind != unknownKind || of.variable != nil {
			return of
		}
	case "join":
		if m.python() {
			return listText(call.first())
		}
		return listText(of)
	case "format":
		return formatted(of, bracePattern, call.values)
	case "read_text", "read_bytes", "open", "exists", "is_file", "is_dir", "glob", "iterdir", "write_text", "mkdir":
		m.opens(of, call.at)
		return unknown
	case "test", "match", "search", "fullmatch", "exec", "findall", "finditer", "matchAll", "includes", "has", "indexOf", "fnmatch",
		"startswith", "endswith", "startsWith", "endsWith":
		call.first().noteCompared()
		of.noteCompared()
		return match(all...)
	case "some", "every", "find", "filter", "map", "flatMap", "forEach", "findIndex":
		if call.first().kind == functionKind {
			result := unknown
			m.loop(of, func() {
				result = m.invoke(call.first(), invocation{values: []*value{m.itemOf(of, call.at)}, open: true, at: call.at})
			})
			result.noteTested()
			return madeFrom(of, result)
		}
	case "write":
		// The standard streams are known by their names, so this is a file.
		return unknown
	}
	m.handOn(of)
	mayChange(of)
	return m.unknownCall(call).with(traitsOf(of))
}

// listText returns the text that join makes of a list, as far as its start is known.
func listText(list *value) *value {
	if list.may(inputKind) {
		return list
	}
	if list.kind != listKind || list.object.open {
		return madeFrom(list)
	}
	items := slices.Concat(list.items, list.object.added)
	if slices.ContainsFunc(items, func(item *value) bool { return item.may(inputKind) }) {
		return &value{kind: inputKind, traits: fromContent}
	}
	// It may be JSON that is put together in pieces.
	var pieces []string
	for _, item := range items {
		pieces = append(pieces, item.choices()[0].shown())
	}
	if text := strings.Join(pieces, "\n"+Hole); !strings.ContainsAny(text, `{}"`) {
		return textOf(text + Hole).with(traitsOf(list) | varying)
	}
	return madeFrom(list)
}
