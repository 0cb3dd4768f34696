package trace

import (
	"cmp"
	"slices"
	"strings"

	"hubspoke/constraints/hookscript/ast"
	"hubspoke/internal/text/diag"
)

func (m *machine) python() bool { return m.code.Language == ast.Python }

func (m *machine) place(n *ast.Node) Line {
	line, _ := m.source.Locate(n.Offset)
	return Line{Position: diag.Position{File: m.source.Name, Line: line, Column: 1}}
}

// codeScript follows a program in Python or JavaScript, and returns the status with which it runs to its end.
func (m *machine) codeScript(script Script, given *arguments) *value {
	m.code, m.arguments, m.scope = script.Code, given, m.newScope(nil)
	m.inScript(script.Source, func() {
		m.statements(script.Code.Body.Parts)
		// A decorator may call its function at any time.
		for _, f := range m.wrapped {
			if !f.called && !f.isMethod && m.flow == running {
				m.mayCall(&value{kind: functionKind, function: f}, m.place(f.code))
				m.MoreFields = true
			}
		}
	})
	if m.exitCode != nil {
		m.exits.results = append(m.exits.results, m.exitCode)
	}
	return numberOf(0)
}

func (m *machine) statements(nodes []*ast.Node) {
	// JavaScript may call a function above its definition.
	isHoisted := func(n *ast.Node) bool {
		return n.Is(ast.Declare) && n.Text == "function" && n.Parts[1].Is(ast.Function)
	}
	for _, n := range nodes {
		if isHoisted(n) {
			m.run(n)
		}
	}
	for _, n := range nodes {
		if !isHoisted(n) {
			m.run(n)
		}
	}
}

func (m *machine) inBlock(follow func()) {
	outer := m.scope
	m.scope = m.newScope(outer)
	m.scope.isBlock = true
	follow()
	m.scope = outer
}

// run follows a statement.
func (m *machine) run(n *ast.Node) {
	if n == nil || !m.step() {
		return
	}
	switch n.Kind {
	case ast.Sequence:
		m.statements(n.Parts)
	case ast.Block:
		m.inBlock(func() { m.statements(n.Parts) })
	case ast.Switch:
		m.breakable(func() { m.statements(n.Parts) })
	case ast.If:
		if condition := m.eval(n.Parts[0]); m.flow == running {
			m.branch(condition, func() { m.run(n.Parts[1]) }, func() { m.run(n.Parts[2]) })
		}
	case ast.Loop:
		m.iterate(n, func() { m.run(n.Parts[2]) })
	case ast.Break:
		m.flow = broke
	case ast.Return:
		if result := m.stamped(m.eval(n.Parts[0]), m.place(n)); m.flow == running {
			m.leave(result)
		}
	case ast.Throw:
		m.throwStatement(n)
	case ast.Try:
		m.tryStatement(n)
	case ast.Declare:
		m.declaration(n)
	case ast.Global:
		for _, name := range n.Parts {
			m.scope.cell(name.Text)
			m.scope.cells[name.Text] = m.scope.outerOrSelf().reach(name.Text)
		}
	case ast.Call:
		m.mayLose(m.eval(n), Returned)
	default:
		m.eval(n)
	}
}

func (s *scope) outerOrSelf() *scope {
	if s.outer == nil {
		return s
	}
	return s.outer
}

func (m *machine) declaration(n *ast.Node) {
	v, into := m.eval(n.Parts[1]), m.scope
	if n.Parts[1] == nil {
		v = nothing.with(varying)
	}
	for n.Text == "var" && into.isBlock {
		into = into.outer
	}
	m.bind(n.Parts[0], v, into)
}

// iterate follows a loop or a comprehension.
func (m *machine) iterate(n *ast.Node, body func()) {
	source := m.eval(n.Parts[1])
	if m.flow != running {
		return
	}
	if n.Is(ast.Loop) && n.Parts[0] != nil && source.isShortList() && !m.mayBreak(n.Parts[2]) {
		for _, item := range source.items {
			m.bind(n.Parts[0], item, m.scope)
			body()
		}
		return
	}
	m.loop(source, func() {
		if n.Parts[0] != nil {
			m.bind(n.Parts[0], m.itemOf(source, m.place(n)), m.scope)
		}
		body()
	})
}

// isShortList reports whether a value is a few known texts, such as the keys of a path, which a loop can take one by one.
func (v *value) isShortList() bool {
	const longest = 4
	return v.kind == listKind && !v.object.open && v.object.added == nil && 0 < len(v.items) && len(v.items) <= longest &&
		!slices.ContainsFunc(v.items, func(item *value) bool { return !item.fixed() })
}

func (m *machine) mayBreak(n *ast.Node) bool {
	return n != nil && m.step() && (n.Kind == ast.Break || slices.ContainsFunc(n.Parts, m.mayBreak))
}

// itemOf returns any one item of a value.
func (m *machine) itemOf(v *value, at Line) *value {
	return v.each(func(one *value) *value {
		switch {
		case one.isStdin():
			return m.readInput(at, false)
		case one.kind == listKind && !one.object.open:
			return either(slices.Concat(one.items, one.object.added)...).with(traitsOf(one))
		}
		m.handOn(one)
		return madeFrom(one)
	})
}

// bind gives a value to a name, a member or a pattern. It declares the names in a scope, if it is given one.
func (m *machine) bind(target *ast.Node, v *value, into *scope) {
	if target == nil || !m.step() {
		return
	}
	switch target.Kind {
	case ast.Name:
		m.bindName(target, v, into)
	case ast.Member:
		m.store(m.eval(target.Parts[0]), m.eval(target.Parts[1]), v, m.place(target))
	case ast.Assign:
		if !v.fixed() || v.kind == nothingKind {
			v = m.defaulted(v, m.eval(target.Parts[1]))
		}
		m.bind(target.Parts[0], v, into)
	case ast.List:
		for i, item := range target.Parts {
			m.bind(item, m.member(v, numberOf(i), m.place(target)), into)
		}
	case ast.Object:
		for _, entry := range target.Parts {
			if entry.Is(ast.Pair) {
				m.bind(entry.Parts[1], m.member(v, m.eval(entry.Parts[0]), m.place(entry)), into)
			} else {
				m.bind(entry, v, into)
			}
		}
	case ast.Spread:
		m.handOn(v)
		m.bind(target.Parts[0], madeFrom(v), into)
	default:
	}
}

// defaulted is orElse for a default that stands in only for a value that is missing.
func (m *machine) defaulted(v, fallback *value) *value {
	if v.may(nothingKind, eventKind, argumentKind) || v.variable != nil {
		return orElse(v, fallback)
	}
	return v
}

func (m *machine) bindName(target *ast.Node, v *value, into *scope) {
	name := target.Text
	if v.may(argumentKind) {
		m.names(name, v, m.place(target))
	}
	if m.depth > 0 && v.may(numberKind) {
		v = m.stamped(v, m.place(target))
	}
	if v.kind == functionKind && v.function.name == "" {
		v.function.name, v.function.named = name, false
	}
	if into == nil && !m.python() {
		m.set(m.scope.reach(name), v)
		return
	}
	if into == nil {
		into = m.scope
		for into.isBlock {
			into = into.outer
		}
	}
	m.set(into.declare(name), v)
}

// eval returns what is known of the value of an expression.
func (m *machine) eval(n *ast.Node) *value {
	if n == nil {
		return nothing
	}
	if !m.step() {
		return unknown
	}
	switch n.Kind {
	case ast.Name:
		return m.lookUp(n.Text)
	case ast.String:
		return textOf(n.Text)
	case ast.Number:
		return &value{kind: numberKind, text: n.Text}
	case ast.Import:
		return m.imported(n.Text, m.place(n))
	case ast.Template:
		return joined(m.evalAll(n.Parts)...)
	case ast.Member:
		return m.member(m.eval(n.Parts[0]), m.eval(n.Parts[1]), m.place(n))
	case ast.Slice:
		return sliced(m.eval(n.Parts[0]), m.eval(n.Parts[1]))
	case ast.Call:
		return m.callNode(n)
	case ast.Object:
		return m.objectNode(n)
	case ast.List:
		return m.list(m.evalAll(n.Parts), slices.ContainsFunc(n.Parts, func(item *ast.Node) bool { return item.Is(ast.Spread) }))
	case ast.Function:
		return m.define(n)
	case ast.Class:
		return m.class(n)
	case ast.Binary:
		return m.binary(n)
	case ast.Not:
		v := m.eval(n.Parts[0])
		v.noteTested()
		return v.negated()
	case ast.Choice:
		return m.choose(m.eval(n.Parts[0]), n.Parts[1], n.Parts[2])
	case ast.Each:
		return m.comprehension(n)
	case ast.Assign:
		return m.assignment(n)
	default:
		return m.other(n)
	}
}

func (m *machine) evalAll(nodes []*ast.Node) []*value {
	values := make([]*value, len(nodes))
	for i, n := range nodes {
		values[i] = m.eval(n)
	}
	return values
}

func (m *machine) other(n *ast.Node) *value {
	if n.Text == "delete" && n.Parts[0].Is(ast.Member) {
		mayChange(m.eval(n.Parts[0].Parts[0]))
		return unknown
	}
	parts := m.evalAll(n.Parts)
	if n.Text == "typeof" {
		return m.typeOf(parts[0])
	}
	m.handOn(parts...)
	if n.Text == "yield" {
		m.frame.results = append(m.frame.results, madeFrom(parts...).with(m.cause&fromMatch))
	}
	return madeFrom(parts...)
}

func (m *machine) lookUp(name string) *value {
	if c := m.scope.find(name); c != nil {
		v := cmp.Or(c.value, unknown)
		if v.kind == functionKind {
			v.function.named = true
		}
		if m.code.Assigned[name] > 1 {
			v = v.with(varying)
		}
		return v.calledBy(name)
	}
	switch name {
	case "None", "null", "undefined":
		return nothing
	case "True", "true", "False", "false":
		return truthOf(strings.EqualFold(name, "true"))
	case "__name__":
		return textOf("__main__")
	}
	return outside(name)
}

// calledBy notes the name of a constant, which may say what a status means.
func (v *value) calledBy(name string) *value {
	if v.kind != numberKind || v.name != "" || v.traits&varying != 0 {
		return v
	}
	copied := *v
	copied.name = name
	return &copied
}

func (m *machine) assignment(n *ast.Node) *value {
	var v *value
	switch n.Text {
	case "=":
		v = m.eval(n.Parts[1])
	case "+=":
		v = m.plus(m.eval(n.Parts[0]), m.eval(n.Parts[1]))
	case "||=", "??=", "&&=":
		// The target may already hold the input, and then the right side does not read it.
		drained := m.drained
		m.drained = false
		v = m.logical(strings.TrimSuffix(n.Text, "="), m.eval(n.Parts[0]), n.Parts[1])
		m.drained = drained
	default:
		old := m.eval(n.Parts[0])
		mayChange(old)
		v = madeFrom(old, m.eval(n.Parts[1]))
	}
	m.bind(n.Parts[0], v, nil)
	return v
}

func (m *machine) choose(condition *value, then, otherwise *ast.Node) *value {
	var values []*value
	arm := func(n *ast.Node) func() {
		return func() {
			if v := m.eval(n); m.flow == running && (!m.dead || v.may(argumentKind)) {
				if n != nil && v.kind == numberKind {
					v = m.stamped(v, m.place(n))
				}
				values = append(values, v)
			}
		}
	}
	m.branch(condition, arm(then), arm(otherwise))
	if i := slices.IndexFunc(values, func(v *value) bool { return v.text == "2" }); i >= 0 && len(values) > 1 {
		values[1-i].noteTested()
	}
	return either(values...).with(traitsOf(condition) & fromMatch)
}

func (m *machine) comprehension(n *ast.Node) *value {
	item := unknown
	m.inBlock(func() { m.iterate(n, func() { item = m.eval(n.Parts[2]) }) })
	if item.kind == inputKind {
		return item
	}
	return madeFrom(item)
}
