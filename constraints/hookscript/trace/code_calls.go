package trace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hubspoke/constraints/hookscript/ast"
)

// invocation is what a call passes.
type invocation struct {
	values   []*value
	keywords *object
	// open reports that it passes more than is known.
	open bool
	at   Line
}

func (i invocation) first() *value { return at(i.values, 0) }

func (i invocation) keyword(name string) *value {
	if i.keywords == nil {
		return nil
	}
	return i.keywords.get(name)
}

func (i invocation) all() []*value {
	all := slices.Clip(i.values)
	if i.keywords != nil {
		for _, key := range i.keywords.keys {
			all = append(all, cmp.Or(i.keywords.get(key), unknown))
		}
	}
	return all
}

func (m *machine) define(n *ast.Node) *value {
	f := &function{name: n.Text, source: m.source, code: n, file: m.code, scope: m.scope, named: n.Text == ""}
	m.functions = append(m.functions, f)
	defined := &value{kind: functionKind, function: f}
	if f.isWrapped() {
		f.named = true
		m.wrapped = append(m.wrapped, f)
	}
	return defined
}

func (f *function) decoratedWith(names ...string) bool {
	return f.code != nil && slices.ContainsFunc(f.code.Parts[2:], func(n *ast.Node) bool { return slices.Contains(names, ast.LastName(n)) })
}

func (f *function) isWrapped() bool {
	return len(f.code.Parts) > 2 && !f.decoratedWith("staticmethod", "classmethod", "property")
}

func (m *machine) class(n *ast.Node) *value {
	class := m.newObject(m.place(n))
	class.names, class.isClass = []string{n.Text}, true
	for _, base := range m.evalAll(n.Parts[0].Parts) {
		if base.kind == objectKind {
			m.copyMembers(class, base)
			class.names = append(class.names, base.object.names[:min(len(base.object.names), maxItems)]...)
		} else {
			class.names = append(class.names, lastName(base.text))
		}
	}
	outer := m.scope
	body := m.newScope(outer)
	m.scope = body
	m.run(n.Parts[1])
	m.scope = outer
	for _, name := range body.keys {
		member := cmp.Or(body.get(name), unknown)
		if f := member.function; f != nil && f.scope == body {
			f.scope, f.isMethod = outer, m.python() && !f.decoratedWith("staticmethod")
			// A base class from elsewhere may call any method.
			f.named = f.named || len(class.names) > 1 && !isError(class.names...)
		}
		m.set(class.cell(name), member)
	}
	return class.value()
}

func lastName(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

func (m *machine) instantiate(class *object, call invocation) *value {
	instance := m.newObject(call.at)
	m.copyMembers(instance, class.value())
	instance.names = class.names
	if isError(class.names...) {
		instance.message = call.first()
	}
	if constructor := cmp.Or(class.get("__init__"), class.get("constructor")); constructor != nil && constructor.kind == functionKind {
		m.invoke(&value{kind: functionKind, function: constructor.function, items: []*value{instance.value()}}, call)
		return instance.value()
	}
	if slices.ContainsFunc(class.names, func(name string) bool { return strings.HasSuffix(name, "Enum") }) {
		return madeFrom(call.all()...)
	}
	// Without a constructor it is a record, which takes its fields in their order.
	if slices.Contains(class.names, "TypedDict") {
		instance = m.newObject(call.at)
	}
	for i, v := range call.values[:min(len(call.values), len(class.keys))] {
		if !isError(class.names...) {
			m.set(instance.cell(class.keys[i]), v)
		}
	}
	if call.keywords != nil {
		m.copyMembers(instance, call.keywords.value())
	}
	instance.open = call.open
	return instance.value()
}

func (m *machine) callNode(n *ast.Node) *value {
	callee := n.Parts[0]
	if !callee.Is(ast.Member) || !callee.Parts[1].Is(ast.String) || callee.Text == "[" {
		f := m.eval(callee)
		return m.invoke(f, m.invocation(n))
	}
	name := callee.Parts[1].Text
	if name == "catch" || name == "then" && len(n.Parts) > 2 {
		return m.caught(n)
	}
	receiver := m.eval(callee.Parts[0])
	if name == "push" && receiver.kind == outsideKind && callee.Parts[0].Is(ast.Name) {
		// It is a list, wherever it was made.
		receiver = m.list([]*value{unknown}, false)
		m.set(m.scope.reach(callee.Parts[0].Text), receiver)
	}
	call := m.invocation(n)
	return m.forEach(receiver, func(one *value) *value { return m.method(one, name, call) })
}

// forEach is each for code that has effects, which belong to one choice alone.
func (m *machine) forEach(v *value, follow func(*value) *value) *value {
	if m.flow != running {
		return unknown
	}
	if v.kind != choiceKind || !v.may(functionKind, outsideKind) {
		return v.each(follow)
	}
	var results []*value
	var arms []func()
	said, cause := m.said, m.cause
	for _, one := range v.items {
		if one.kind != nothingKind {
			arms = append(arms, func() {
				m.said, m.cause = said, cause
				results = append(results, follow(one))
			})
		}
	}
	m.fork(arms...)
	return either(results...)
}

func (m *machine) invocation(n *ast.Node) invocation {
	call := invocation{at: m.place(n)}
	for _, argument := range n.Parts[1:] {
		if (argument.Is(ast.Pair) || argument.Is(ast.Spread) && argument.Text == "**") && call.keywords == nil {
			call.keywords = m.newObject(call.at)
		}
		switch {
		case argument.Is(ast.Pair):
			m.set(call.keywords.cell(argument.Parts[0].Text), m.eval(argument.Parts[1]))
		case argument.Is(ast.Spread) && argument.Text == "**":
			m.copyMembers(call.keywords, m.eval(argument.Parts[0]))
			call.open = call.open || call.keywords.open
		case argument.Is(ast.Spread):
			if list := m.eval(argument.Parts[0]); list.kind == listKind && !list.object.open && list.object.added == nil {
				call.values = append(call.values, list.items...)
			} else {
				call.values, call.open = append(call.values, madeFrom(list)), true
			}
		default:
			call.values = append(call.values, m.eval(argument))
		}
	}
	return call
}

func (m *machine) invoke(callee *value, call invocation) *value {
	return m.forEach(callee, func(one *value) *value {
		switch {
		case !m.step():
			return unknown
		case one.kind == outsideKind:
			return m.library(one.text, call)
		case one.kind == objectKind && one.object.isClass:
			return m.instantiate(one.object, call)
		case one.kind == objectKind && one.object.names != nil:
			// In a class method, the receiver stands for the class.
			return m.instantiate(one.object, call)
		case one.kind != functionKind:
			m.Partial = m.Partial || one.kind == objectKind
			return m.unknownCall(call)
		case one.function.settles != nil:
			one.function.settles.added = append(one.function.settles.added, call.first())
			return nothing
		case one.function.isWrapped():
			return m.callWrapped(one, call)
		}
		return m.enter(one, call)
	})
}

// callWrapped calls a function whose decorator may skip it, catch what it throws, and do anything with its value.
func (m *machine) callWrapped(f *value, call invocation) *value {
	result := unknown
	m.maybe(func() {
		m.shielded(func() { result = m.enter(f, call) })
		m.drained = false
	})
	result.noteTested()
	if f.function.decoratedWith("cache", "lru_cache", "cached_property") {
		return result
	}
	m.MayAnswer = true
	return madeFrom(result)
}

func (m *machine) enter(callee *value, call invocation) *value {
	f := callee.function
	return m.call(f, func() *value {
		m.scope = m.newScope(f.scope)
		if len(callee.items) > 0 && f.isMethod {
			call.values = append(slices.Clip(callee.items), call.values...)
		} else if len(callee.items) > 0 && !m.python() {
			m.set(m.scope.declare("this"), callee.items[0])
		}
		m.bindParameters(f.code.Parts[0].Parts, call)
		m.run(f.code.Parts[1])
		return nothing
	})
}

func (m *machine) bindParameters(parameters []*ast.Node, call invocation) {
	rest := call.values
	var keywords map[string]*cell
	if call.keywords != nil {
		keywords = maps.Clone(call.keywords.cells)
	}
	for _, parameter := range parameters {
		name := ast.LastName(parameter)
		if parameter.Is(ast.Assign) {
			name = ast.LastName(parameter.Parts[0])
		}
		v := nothing
		switch {
		case parameter.Is(ast.Spread) && parameter.Text == "**":
			m.bind(parameter.Parts[0], m.remaining(call, keywords), m.scope)
			continue
		case parameter.Is(ast.Spread):
			if parameter.Text != "/" {
				m.bind(parameter.Parts[0], m.list(rest, call.open), m.scope)
				rest = nil
			}
			continue
		case len(rest) > 0:
			v, rest = rest[0], rest[1:]
		case keywords[name] != nil:
			v = cmp.Or(keywords[name].value, unknown)
			delete(keywords, name)
		case call.open:
			v = unknown
		}
		m.bind(parameter, v, m.scope)
	}
}

// remaining returns the keyword arguments that no parameter has taken.
func (m *machine) remaining(call invocation, keywords map[string]*cell) *value {
	o := m.newObject(call.at)
	o.open = call.open
	for _, key := range slices.Sorted(maps.Keys(keywords)) {
		m.set(o.cell(key), keywords[key].value)
	}
	return o.value()
}

// mayCall follows a function that other code may call, with the values and any more.
func (m *machine) mayCall(f *value, at Line, values ...*value) *value {
	result := unknown
	if f.may(functionKind, outsideKind) {
		m.maybe(func() { result = m.invoke(f, invocation{values: values, open: true, at: at}) })
		m.latelyText, m.latelyAnswer = nil, nil
	}
	return result
}

// unknownCall is a call of code that is not followed.
func (m *machine) unknownCall(call invocation) *value {
	all := call.all()
	m.handOn(all...)
	for _, v := range all {
		m.mayPrint(v, call.at)
		v.noteTested()
		if v.may(jsonKind) {
			m.MayAnswer, m.answered = true, true
		}
		if v.isStdin() {
			m.ReadsStdin, m.informed, m.MoreFields = true, true, true
		}
		if v.kind == functionKind {
			m.MoreFields = true
			m.shielded(func() { m.mayCall(v, call.at).noteTested() })
		}
	}
	mayChange(all...)
	return madeFrom(all...)
}
