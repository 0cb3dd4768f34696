package trace

import (
	"slices"
	"strconv"
	"strings"

	"hubspoke/constraints/hookscript/ast"
	"hubspoke/internal/text/lazy"
)

func (m *machine) binary(n *ast.Node) *value {
	left := m.eval(n.Parts[0])
	if n.Text == "&&" || n.Text == "||" || n.Text == "??" {
		return m.logical(n.Text, left, n.Parts[1])
	}
	right := m.eval(n.Parts[1])
	switch n.Text {
	case "==":
		return compare(left, right)
	case "!=":
		return compare(left, right).negated()
	case "<", ">", "<=", ">=":
		return ordered(n.Text, left, right)
	case "in":
		return m.contains(right, left)
	case "instanceof":
		m.typeOf(left)
	case "+":
		return m.plus(left, right)
	case "%":
		if right.kind == listKind {
			return formatted(left, percentPattern, right.items)
		}
		return formatted(left, percentPattern, []*value{right})
	case "/":
		if m.python() && (left.kind == textKind || left.variable != nil) {
			return joined(left, textOf("/"), right)
		}
	}
	return madeFrom(left, right)
}

func (m *machine) logical(operator string, left *value, second *ast.Node) *value {
	if holds, known := left.truth(); known && left.kind != argumentKind && holds != (operator == "&&") {
		return left
	} else if known && left.kind != argumentKind {
		return m.eval(second)
	}
	right, said := unknown, m.said
	m.maybe(func() {
		m.cause = traitsOf(left)
		right = m.eval(second)
	})
	m.said = mergedMessages(said, m.said)
	if operator != "&&" {
		return orElse(left, right)
	}
	left.noteTested()
	if left.kind == argumentKind {
		return left
	}
	return either(madeFrom(left), right)
}

// typeOf notes a look at the type of a value. The answer is unknown, so both an object and its JSON go on into every branch.
func (m *machine) typeOf(v *value) *value {
	m.testsTypes = m.testsTypes || slices.ContainsFunc(v.choices(), func(one *value) bool {
		return one.kind == jsonKind || one.kind == objectKind && one.object.names == nil
	})
	return unknown
}

func ordered(operator string, left, right *value) *value {
	left.noteCompared()
	a, errLeft := strconv.Atoi(left.text)
	b, errRight := strconv.Atoi(right.text)
	// A limit on the size of what the tool says is a test of that.
	if b > 1 && operator[0] == '>' && left.traits&fromContent != 0 {
		return match(left)
	}
	if !left.fixed() || !right.fixed() || errLeft != nil || errRight != nil {
		return madeFrom(left, right)
	}
	holds := a < b && operator[0] == '<' || a > b && operator[0] == '>' || a == b && len(operator) > 1
	return truthOf(holds).with(traitsOf(left, right))
}

func (m *machine) contains(whole, part *value) *value {
	if whole.kind == argumentsKind && m.arguments.none() {
		return truthOf(false).with(fromArgument)
	}
	if whole.kind == outsideKind && isEnvironment(whole.text) && part.fixed() && m.variables[part.text] != nil {
		m.variables[part.text].Tested = true
	}
	part.noteCompared()
	return match(whole, part)
}

func (m *machine) plus(left, right *value) *value {
	if left.may(textKind, inputKind, jsonKind) || right.may(textKind, inputKind) {
		return joined(left, right)
	}
	mayChange(left)
	return madeFrom(left, right)
}

var (
	percentPattern = lazy.Regexp(`%(\(\w+\))?[-+ #0-9.*]*[a-zA-Z%]`)
	bracePattern   = lazy.Regexp(`\{\{|\}\}|\{[^{}]*\}`)
)

func sliced(v, start *value) *value {
	skipped, err := strconv.Atoi(start.text)
	if before, _ := strconv.Atoi(v.text); v.kind == argumentsKind && err == nil {
		return &value{kind: argumentsKind, text: strconv.Itoa(before - skipped)}
	}
	return madeFrom(v)
}

func (m *machine) list(items []*value, open bool) *value {
	list := &value{kind: listKind, items: items[:min(len(items), maxItems)], object: m.newObject(Line{}), traits: traitsOf(items...)}
	list.object.open = open || len(items) > maxItems
	return list
}

func (m *machine) objectNode(n *ast.Node) *value {
	o := m.newObject(m.place(n))
	for _, entry := range n.Parts {
		switch {
		case entry.Is(ast.Pair):
			m.store(o.value(), m.eval(entry.Parts[0]), m.eval(entry.Parts[1]), o.at)
		case entry.Is(ast.Spread):
			m.copyMembers(o, m.eval(entry.Parts[0]))
		default:
			o.open, o.traits = true, o.traits|traitsOf(m.eval(entry))
		}
	}
	return o.value()
}

// mayChange notes that code which is not followed may add members to values, or take some away.
func mayChange(values ...*value) {
	for _, v := range values {
		for _, one := range v.choices() {
			if one.object != nil {
				one.object.open = true
			}
		}
	}
}

func isEnvironment(name string) bool {
	return name == "os.environ" || name == "process.env" || name == "Bun.env"
}

func (v *value) isStdin() bool {
	return v.kind == outsideKind && slices.Contains([]string{"sys.stdin", "sys.stdin.buffer", "process.stdin", "Bun.stdin"}, v.text)
}

// objectCount returns how many objects or lists a value may be.
func (v *value) objectCount() (count int) {
	for _, one := range v.choices() {
		if one.object != nil {
			count++
		}
	}
	return count
}

// member returns a member of a value, or an item.
func (m *machine) member(of, key *value, at Line) *value {
	if of.objectCount() > 1 {
		of = of.with(fromFlag)
	}
	return of.each(func(one *value) *value {
		return key.each(func(key *value) *value {
			m.steps++
			if key.kind != textKind && key.kind != numberKind || strings.Contains(key.text, Hole) {
				return m.anyMember(one, at).with(traitsOf(match(key)))
			}
			return m.namedMember(one, key.text, at)
		})
	})
}

func (m *machine) anyMember(of *value, at Line) *value {
	if of.kind != objectKind {
		return m.itemOf(of, at)
	}
	members := []*value{nothing}
	for _, key := range of.object.keys[:min(len(of.object.keys), maxItems)] {
		members = append(members, of.object.get(key))
	}
	if of.object.open {
		members = append(members, unknown)
	}
	return either(members...)
}

func (m *machine) namedMember(of *value, name string, at Line) *value {
	index, err := strconv.Atoi(name)
	switch of.kind {
	case objectKind:
		return m.objectMember(of, name, at)
	case outsideKind:
		return m.outsideMember(of, name, at)
	case eventKind:
		return m.field(of, name, at)
	case argumentsKind:
		before, _ := strconv.Atoi(of.text)
		if name == "length" && !m.arguments.open {
			return m.argumentCount(before)
		} else if err == nil && index >= before {
			return m.arguments.at(index-before, "an argument")
		}
	case listKind:
		if err == nil && index < len(of.items) && !of.object.open {
			return of.items[index].with(of.traits & fromMatch)
		}
	case textKind, numberKind:
		// The member of an enumeration stands for its value.
		if name == "value" {
			return of
		}
	case nothingKind:
		return nothing
	default:
	}
	return madeFrom(of)
}

func (m *machine) argumentCount(before int) *value {
	count := numberOf(before + len(m.arguments.values))
	if m.arguments.none() {
		return count.with(fromArgument)
	}
	return count
}

func (m *machine) objectMember(of *value, name string, at Line) *value {
	o := of.object
	member := o.get(name)
	switch {
	case member == nil && o.message != nil && slices.Contains([]string{"message", "stack"}, name):
		return o.message
	case member == nil && o.isModule:
		m.Partial = true
		return unknown
	case member == nil && (o.open || o.names != nil):
		return madeFrom(of)
	case member == nil:
		return nothing.with(varying)
	case member.kind == functionKind:
		member.function.named = true
		method := &value{kind: functionKind, function: member.function, items: []*value{of}}
		if member.function.decoratedWith("property", "cached_property") {
			return m.invoke(method, invocation{at: at})
		}
		return method
	case o.open || m.code.Assigned[name] > 1:
		member = member.with(varying)
	}
	return member.calledBy(name).with(of.traits & fromMatch)
}

func (m *machine) outsideMember(of *value, name string, at Line) *value {
	path := of.text + "." + name
	switch {
	case isEnvironment(of.text) && !slices.Contains([]string{"get", "copy", "items", "setdefault"}, name):
		return m.environment(name, at)
	case path == "sys.argv":
		return &value{kind: argumentsKind, text: "1"}
	case path == "process.argv":
		return &value{kind: argumentsKind, text: "2"}
	case path == "process.stdin.isTTY":
		return truthOf(false)
	case path == "process.exitCode":
		return unknown
	}
	return outside(path)
}

// store gives a value to a member.
func (m *machine) store(of, key, v *value, at Line) {
	for _, one := range of.choices() {
		switch {
		case one.kind == outsideKind:
			m.storeOutside(one.text, key.text, v, at)
		case one.kind == eventKind:
			m.stored[strings.TrimPrefix(one.text+"."+key.text, ".")] = true
		case one.object == nil:
			m.handOn(v)
		case one.kind == listKind || !key.fixed():
			one.object.open, one.object.traits = true, one.object.traits|traitsOf(v)&fromMatch
		case of.objectCount() > 1:
			m.set(one.object.cell(key.text), either(one.object.get(key.text), v))
		default:
			m.set(one.object.cell(key.text), v)
		}
	}
}

func (m *machine) storeOutside(of, name string, v *value, at Line) {
	switch path := of + "." + name; {
	case isEnvironment(of):
		m.export(name, at)
	case path == "process.exitCode":
		m.pending = m.asStatus(v, at)
		m.exitCode = either(m.exitCode, m.pending)
	case path == "sys.excepthook":
		m.catchesAll = true
		m.mayCall(v, at)
	case path == "sys.stdin":
		m.stdin, m.piped, m.ReadsStdin, m.MoreFields = unknown, true, true, true
	case path == "sys.stdout", path == "console.log", path == "process.stdout.write":
		m.out, m.MayAnswer = nowhere, true
	}
}
