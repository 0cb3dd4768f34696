package trace

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/constraints/hookscript/ast"
	"hubspoke/internal/text/diag"
)

// object is a dictionary, an instance, a class, or the variables of a scope.
type object struct {
	keys  []string
	cells map[string]*cell
	born  int
	at    Line
	// open reports that it may have members that are not known.
	open bool
	// traits are those of all that was added to it.
	traits traits
	// added has the items that were added to a list.
	added []*value
	// names has the names of its class and of that one's bases. isClass tells a class from an instance.
	names    []string
	isClass  bool
	isModule bool
	// message is what an error says.
	message *value
}

func (m *machine) newObject(at Line) *object { return &object{born: m.tick(), at: at} }

func (o *object) value() *value { return &value{kind: objectKind, object: o} }

func (o *object) get(key string) *value {
	if c := o.cells[key]; c != nil {
		return c.value
	}
	return nil
}

func (o *object) cell(key string) *cell {
	if o.cells[key] == nil {
		if o.cells == nil {
			o.cells = map[string]*cell{}
		}
		o.cells[key], o.keys = &cell{born: o.born}, append(o.keys, key)
	}
	return o.cells[key]
}

// copyMembers gives an object the members of a value.
func (m *machine) copyMembers(to *object, from *value) {
	for _, one := range from.choices() {
		if one.kind != objectKind {
			to.open = to.open || one.kind != nothingKind && one.kind != truthKind
			m.handOn(one)
			continue
		}
		to.open = to.open || one.object.open
		for _, key := range slices.Clone(one.object.keys) {
			m.steps++
			if member := one.object.get(key); member != nil && from.kind == choiceKind {
				m.set(to.cell(key), either(to.get(key), member))
			} else if member != nil {
				m.set(to.cell(key), member)
			}
		}
	}
}

type scope struct {
	*object
	outer *scope
	// isBlock reports that it is a part of a function.
	isBlock bool
}

func (m *machine) newScope(outer *scope) *scope {
	return &scope{object: m.newObject(Line{}), outer: outer}
}

// find returns the cell of a name in the nearest scope that has one, or nil.
func (s *scope) find(name string) *cell {
	for ; s != nil; s = s.outer {
		if c := s.cells[name]; c != nil {
			return c
		}
	}
	return nil
}

func (s *scope) declare(name string) *cell {
	c := s.cell(name)
	c.variable = c.variable || c.born == s.born
	return c
}

// reach is find for an assignment, which makes an unknown name a global one.
func (s *scope) reach(name string) *cell {
	if c := s.find(name); c != nil {
		return c
	}
	for s.outer != nil {
		s = s.outer
	}
	return s.declare(name)
}

// function is one that a script defines, or the one that settles a promise.
type function struct {
	name   string
	source *diag.Source
	shell  *syntax.Stmt
	code   *ast.Node
	file   *ast.File
	scope  *scope
	// isExported reports that a module offers it, which is no sign that anything calls it.
	isExported bool
	// isMethod reports that Python passes it its receiver.
	isMethod bool
	// settles is the promise whose values it collects.
	settles *object
	// named reports that the code has a use for it.
	named, called, active bool
}
