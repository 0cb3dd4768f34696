package expression

import (
	"maps"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// branch is a checker that knows how a condition came out.
type branch struct {
	*checker
	condition ast.Node
	outcome   bool
}

func (c *checker) given(condition ast.Node, outcome bool) branch {
	return branch{c, condition, outcome}
}

func (b branch) check(node ast.Node) Type {
	defer b.enter()()
	return b.checker.check(node)
}

func (b branch) want(node ast.Node, kinds ...Kind) Type {
	defer b.enter()()
	return b.checker.want(node, kinds...)
}

func (b branch) enter() (leave func()) {
	outer := maps.Clone(b.notNil)
	b.assume(b.condition, b.outcome)
	return func() { b.notNil = outer }
}

// enterPredicate makes # stand for an item of the given type. What was known of an outer # does not hold for it.
func (c *checker) enterPredicate(item Type) (leave func()) {
	elements, notNil := c.elements, c.notNil
	c.elements, c.notNil = append(c.elements, item), maps.Clone(notNil)
	maps.DeleteFunc(c.notNil, func(path string, _ bool) bool { return strings.Contains(path, "#") })
	return func() { c.elements, c.notNil = elements, notNil }
}

// assume notes the paths that cannot be nil once a condition has come out as given.
func (c *checker) assume(condition ast.Node, outcome bool) {
	switch n := condition.(type) {
	case *ast.UnaryNode:
		c.assume(n.Node, !outcome)
	case *ast.BinaryNode:
		switch {
		case outcome && isAnd(n) || !outcome && isOr(n):
			c.assume(n.Left, outcome)
			c.assume(n.Right, outcome)
		case n.Operator == "==" || n.Operator == "!=":
			equal := outcome == (n.Operator == "==")
			c.assumeCompared(n.Left, n.Right, equal)
			c.assumeCompared(n.Right, n.Left, equal)
		}
	}
}

func (c *checker) assumeCompared(subject, other ast.Node, equal bool) {
	var present bool
	switch other.(type) {
	case *ast.NilNode:
		present = !equal
	case *ast.StringNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode:
		present = equal
	}
	for ; present && subject != nil; subject = owner(subject) {
		c.notNil[path(subject)] = true
	}
}

// owner returns the value that a node is a field of, or nil.
func owner(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.ChainNode:
		return owner(n.Node)
	case *ast.MemberNode:
		return n.Node
	}
	return nil
}
