package trace

import (
	"cmp"
	"slices"
	"strings"

	"hubspoke/constraints/hookscript/ast"
)

// maxThrows limits the errors that are followed into one try's handlers.
const maxThrows = 4

// thrown is an error on its way to a handler. Python's exit is one too, and has a status.
type thrown struct {
	value, status *value
	path          path
	at            Line
	names         string
}

type handler struct {
	// types are those that it names. Without any it catches all.
	types []string
	run   func(caught *value)
}

// try is a block with handlers, and what was thrown in it.
type try struct {
	handlers []handler
	thrown   []thrown
}

func isError(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception") || name == "SystemExit"
	})
}

func (m *machine) newError(name string, message *value, at Line) *value {
	o := m.newObject(at)
	o.names, o.message = []string{name}, message
	return o.value()
}

func (h handler) catches(t thrown) bool {
	if len(h.types) == 0 || slices.Contains(h.types, "BaseException") {
		return true
	}
	if t.status != nil {
		return slices.Contains(h.types, "SystemExit")
	}
	// Python's own errors have bases that are not known here.
	isOwn := t.value.kind == objectKind && len(t.value.object.names) > 1
	return slices.Contains(h.types, "Exception") || !isOwn ||
		slices.ContainsFunc(h.types, func(name string) bool { return slices.Contains(t.value.object.names, name) })
}

func (m *machine) throwStatement(n *ast.Node) {
	v, at := m.eval(n.Parts[0]), m.place(n)
	if n.Parts[0] == nil {
		v = cmp.Or(m.handling, unknown)
	}
	switch {
	case m.flow != running:
	case v.kind == outsideKind && v.text == "SystemExit":
		m.pythonExit(nothing, at)
	case v.kind == objectKind && slices.Contains(v.object.names, "SystemExit"):
		m.pythonExit(cmp.Or(v.object.message, nothing), at)
	default:
		names := m.frame.name
		if v.kind == objectKind && len(v.object.names) > 0 {
			names += " " + v.object.names[0]
		}
		m.throw(thrown{value: v, path: m.path, at: at, names: names})
	}
}

// pythonExit takes a text for a message, with which it exits with 1.
func (m *machine) pythonExit(v *value, at Line) {
	status := v.each(func(one *value) *value {
		if one.kind != textKind {
			return m.asStatus(one, at)
		}
		before := m.path
		defer func() { m.path = before }()
		m.cause |= v.traits & fromMatch
		m.write(m.err, one, at)
		return m.asStatus(numberOf(1), at)
	})
	m.throw(thrown{value: m.newError("SystemExit", status, at), status: status, path: m.path, at: at})
}

func (m *machine) throw(t thrown) {
	for _, try := range slices.Backward(m.tries) {
		if slices.ContainsFunc(try.handlers, func(h handler) bool { return h.catches(t) }) {
			try.thrown, m.flow = append(try.thrown, t), exited
			return
		}
	}
	switch {
	case t.status != nil:
		m.exit(t.status)
	case m.catchesAll || m.dead:
		m.flow = exited
	default:
		m.write(m.err, t.value, t.at)
		status := numberOf(1)
		status.status = m.statusAt(t.at, 1, t.names)
		status.status.Thrown = true
		m.exit(status)
	}
}

// shielded follows code whose errors may be caught by code that is not followed.
func (m *machine) shielded(follow func()) {
	tries := m.tries
	m.tries = append(slices.Clip(tries), &try{handlers: []handler{{types: []string{"Exception"}}}})
	follow()
	m.tries = tries
}

// attempt follows a body, then each handler for an error that nothing foresaw, and for those that the body throws itself.
// rest is what follows a body that ends well.
func (m *machine) attempt(body, rest func(), handlers []handler) {
	block, before, after := &try{handlers: handlers}, m.path, m.path
	arms := []func(){func() {
		tries := m.tries
		m.path, m.tries = before, append(slices.Clip(tries), block)
		body()
		m.tries, after = tries, m.path
		rest()
		// Exits come first, the other errors being more alike.
		slices.SortStableFunc(block.thrown, func(a, b thrown) int { return b.rank() - a.rank() })
		for _, t := range block.thrown[min(len(block.thrown), maxThrows):] {
			m.Partial = m.Partial || t.rank() > 0
		}
	}}
	for _, h := range handlers {
		arms = append(arms, func() {
			m.failure, m.drained, m.informed = true, after.drained, after.informed
			m.handle(h, unknown)
		})
	}
	for i := range maxThrows {
		arms = append(arms, func() { m.handleThrown(block, i) })
	}
	m.fork(arms...)
}

func (t thrown) rank() int {
	isTwo := func(one *value) bool { return one.status != nil && one.status.Code != 0 && one.status.Code != 1 }
	if t.status != nil && slices.ContainsFunc(t.status.choices(), isTwo) {
		return 1
	}
	return 0
}

func (m *machine) handleThrown(block *try, i int) {
	if i >= len(block.thrown) {
		m.flow = exited
		return
	}
	t := block.thrown[i]
	m.path = t.path
	if t.status != nil {
		m.mayLose(t.status, Caught)
	}
	// What a handler makes of a mere error is no verdict on the event.
	m.cause &^= fromMatch
	outer := m.frame.name
	m.frame.name = t.names
	m.handle(block.handlers[slices.IndexFunc(block.handlers, func(h handler) bool { return h.catches(t) })], t.value)
	m.frame.name = outer
}

func (m *machine) handle(h handler, caught *value) {
	outer := m.handling
	m.handling = caught
	h.run(caught)
	m.handling = outer
}

func (m *machine) tryStatement(n *ast.Node) {
	var handlers []handler
	for _, clause := range n.Parts[2:] {
		handlers = append(handlers, handler{typeNames(clause.Parts[0]), func(caught *value) {
			m.inBlock(func() {
				m.bind(clause.Parts[1], caught, m.scope)
				m.run(clause.Parts[2])
			})
		}})
	}
	body, rest := n.Parts[0], (*ast.Node)(nil)
	if body.Is(ast.Sequence) && body.Text == "else" {
		body, rest = body.Parts[0], body.Parts[1]
	}
	before, exits := m.path, len(m.exits.results)
	if len(handlers) == 0 {
		m.run(body)
	} else {
		m.attempt(func() { m.run(body) }, func() { m.run(rest) }, handlers)
	}
	m.finally(n.Parts[1], before, exits)
}

// finally follows a block that runs however its try ends. exits is how many exits there were before the try.
func (m *machine) finally(block *ast.Node, before path, exits int) {
	if block == nil {
		return
	}
	end, inside := m.path, len(m.exits.results)
	if m.flow != running {
		m.path = before
	}
	m.run(block)
	if m.flow == running && end.flow != running {
		m.path = end
	} else if m.flow != running && m.python() {
		// Its own way out takes the place of the exits in the try.
		for i := exits; i < inside; i++ {
			m.mayLose(m.exits.results[i], Caught)
			m.exits.results[i] = unknown
		}
	}
}

func typeNames(n *ast.Node) (names []string) {
	switch {
	case n == nil:
	case n.Is(ast.List):
		for _, item := range n.Parts {
			names = append(names, ast.LastName(item))
		}
	default:
		names = append(names, ast.LastName(n))
	}
	return names
}

// caught follows a promise's catch, or its then with two functions.
func (m *machine) caught(n *ast.Node) *value {
	promise, call := n.Parts[0].Parts[0], m.invocation(n)
	var results []*value
	body := func() { results = append(results, m.eval(promise)) }
	rest := func() {
		if len(call.values) > 1 {
			results[0] = m.invoke(call.first(), invocation{values: results[:1:1], at: call.at})
		}
	}
	m.attempt(body, rest, []handler{{run: func(caught *value) {
		results = append(results, m.invoke(at(call.values, len(call.values)-1), invocation{values: []*value{caught}, at: call.at}))
	}}})
	return either(results...)
}
