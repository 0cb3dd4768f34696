package expression

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"hubspoke/internal/diag"
)

// MaxLength is the length of the longest expression, in bytes.
const MaxLength = 8 << 10

// Problem is a mistake at a character offset in an expression.
type Problem struct {
	Offset       int
	Message, Fix string
}

// Scope is what an expression may name.
type Scope struct {
	Names Fields
	// Explain may word the mistake for a name, or a field of `previous`, that is not in scope.
	Explain func(path string) (message, fix string)
	// Guard is an expression that is known to be true, such as the phase's `if`.
	Guard string
}

// Check returns an expression's type and all its mistakes. expr's own checker stops at the first, and
// knows neither enums nor values that may be nil.
func Check(source string, scope Scope) (Type, []Problem) {
	if len(source) > MaxLength {
		return Type{}, []Problem{{0, fmt.Sprintf("this expression is longer than the limit of %d bytes", MaxLength), "move the work into a command worker"}}
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return Type{}, []Problem{syntaxProblem(source, err)}
	}
	c := &checker{scope: scope, notNil: map[string]bool{}}
	if guard, err := parser.Parse(scope.Guard); err == nil {
		c.assume(guard.Node, true)
	}
	t := c.check(tree.Node)
	if c.problems == nil {
		if _, err := Compile(source); err != nil {
			return t, []Problem{syntaxProblem(source, err)}
		}
	}
	return t, c.problems
}

func syntaxProblem(source string, err error) Problem {
	problem := Problem{Message: "invalid expression: " + err.Error(), Fix: `write it like review.verdict == "pass"`}
	var located *file.Error
	if errors.As(err, &located) {
		problem.Offset, problem.Message = located.From, "invalid expression: "+located.Message
	}
	if strings.Contains(problem.Message, `Operator("=")`) {
		problem.Fix = "compare with =="
	} else if strings.Contains(source, "{{") || strings.Contains(source, "${") {
		problem.Fix = "write the expression alone, with no braces around it"
	}
	return problem
}

type checker struct {
	scope    Scope
	problems []Problem
	// elements holds the type of # for each predicate that encloses the current node.
	elements []Type
	// notNil holds the paths that a condition around the current node has shown to be there.
	notNil map[string]bool
}

func (c *checker) report(at ast.Node, message, fix string) Type {
	c.problems = append(c.problems, Problem{at.Location().From, message, fix})
	return Type{}
}

func (c *checker) check(node ast.Node) Type {
	t := c.infer(node)
	if t.Nullable && c.notNil[path(node)] {
		return t.present()
	}
	return t
}

func (c *checker) infer(node ast.Node) Type {
	switch n := node.(type) {
	case *ast.NilNode:
		return Of(Nil)
	case *ast.BoolNode:
		return Of(Bool)
	case *ast.IntegerNode, *ast.FloatNode:
		return Of(Number)
	case *ast.StringNode:
		return OneOf(n.Value)
	case *ast.IdentifierNode:
		return c.lookUp(n, c.scope.Names, n.Value, n.Value)
	case *ast.ChainNode:
		return c.check(n.Node)
	case *ast.MemberNode:
		return c.member(n)
	case *ast.PointerNode:
		if n.Name == "index" {
			return Of(Number)
		}
		return c.elements[len(c.elements)-1]
	case *ast.UnaryNode:
		if n.Operator == "-" || n.Operator == "+" {
			return c.want(n.Node, Number)
		}
		return c.want(n.Node, Bool)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		c.want(n.Cond, Bool)
		return Union(c.given(n.Cond, true).check(n.Exp1), c.given(n.Cond, false).check(n.Exp2))
	case *ast.BuiltinNode:
		return c.call(n)
	case *ast.CallNode:
		return c.unknownFunction(n.Callee, n.Callee.String())
	default:
		return c.composite(node)
	}
}

func (c *checker) composite(node ast.Node) Type {
	switch n := node.(type) {
	case *ast.ArrayNode:
		list := Of(List)
		for _, item := range n.Nodes {
			list = Union(list, ListOf(c.check(item)))
		}
		return list
	case *ast.MapNode:
		fields := Fields{}
		for _, entry := range n.Pairs {
			if pair, ok := entry.(*ast.PairNode); ok {
				key, literal := pair.Key.(*ast.StringNode)
				if !literal {
					return c.report(pair.Key, "a key must be written out", "write it like {name: value}")
				}
				fields[key.Value] = c.check(pair.Value)
			}
		}
		return ObjectOf(fields)
	case *ast.SliceNode:
		for _, bound := range []ast.Node{n.From, n.To} {
			if bound != nil {
				c.want(bound, Number)
			}
		}
		whole := c.want(n.Node, List, String)
		whole.Enum = nil
		return whole
	case *ast.VariableDeclaratorNode:
		outer := c.scope.Names
		defer func() { c.scope.Names = outer }()
		c.scope.Names = ObjectOf(outer).With(Fields{n.Name: c.check(n.Value)}).Fields
		return c.check(n.Expr)
	}
	return c.report(node, "patterns do not support this form", "write one expression that gives one value")
}

func (c *checker) lookUp(at ast.Node, fields Fields, name, fullPath string) Type {
	if t, found := fields[name]; found {
		return t
	}
	if c.scope.Explain != nil {
		if message, fix := c.scope.Explain(fullPath); message != "" {
			return c.report(at, message, fix)
		}
	}
	fix := diag.Suggest(name, fields.Names())
	if name != fullPath {
		return c.report(at, fmt.Sprintf("unknown field %q in %s", name, strings.TrimSuffix(fullPath, "."+name)), fix)
	}
	if _, near := diag.Closest(name, fields.Names()); !near {
		fix = fmt.Sprintf("put text in quotes, as %q, or %s", name, fix)
	}
	return c.report(at, fmt.Sprintf("unknown name %q", name), fix)
}

func (c *checker) member(n *ast.MemberNode) Type {
	base := c.check(n.Node)
	if base.Nullable && base.Kind != Any && !inOptionalChain(n) {
		c.report(n.Property, path(n.Node)+" may be nil here", fmt.Sprintf("write %s?.%s", path(n.Node), strings.TrimPrefix(strings.TrimPrefix(path(n), path(n.Node)), ".")))
		base = base.present()
	}
	var t Type
	name, named := n.Property.(*ast.StringNode)
	switch {
	case base.Kind == Any || base.Kind == Object && (base.Fields == nil || !named):
		c.check(n.Property)
	case base.Kind == Object:
		t = c.lookUp(name, base.Fields, name.Value, path(n))
	case base.Kind == List && named:
		c.report(name, fmt.Sprintf("%s is a list, which has no field %q", path(n.Node), name.Value),
			fmt.Sprintf("use len(%s), or any(), all() or map() with .%s", path(n.Node), name.Value))
	case base.Kind == List:
		c.want(n.Property, Number)
		t = base.Element()
	default:
		c.report(n.Property, fmt.Sprintf("%s is %s, which has no fields", path(n.Node), base.Kind), "use "+path(n.Node)+" itself")
	}
	t.Nullable = t.Nullable || base.Nullable
	return t
}

func inOptionalChain(node ast.Node) bool {
	member, ok := node.(*ast.MemberNode)
	return ok && (member.Optional || inOptionalChain(member.Node))
}

// want checks that a node is of one of the kinds, and not nil.
func (c *checker) want(node ast.Node, kinds ...Kind) Type {
	t := c.check(node)
	if message, fix := t.Mismatch(path(node), kinds...); message != "" {
		c.report(node, message, fix)
		return Type{}
	}
	return t
}

// Mismatch words the mistake, if there is one, of using subject, of this type, where one of the kinds is needed.
func (t Type) Mismatch(subject string, kinds ...Kind) (message, fix string) {
	if t.Kind == Any {
		return "", ""
	}
	var wanted []string
	for _, kind := range kinds {
		if kind != t.Kind {
			wanted = append(wanted, kind.String())
			continue
		}
		if !t.Nullable {
			return "", ""
		}
		fallback := map[Kind]string{Bool: "false", Number: "0", String: `""`, List: "[]", Object: "{}"}[kind]
		return subject + " may be nil here", fmt.Sprintf("give it a fallback: (%s ?? %s)", subject, fallback)
	}
	fix = "use a value of that type"
	switch {
	case kinds[0] == Bool && t.Kind == List:
		fix = fmt.Sprintf("write len(%s) > 0", subject)
	case kinds[0] == Bool && len(t.Enum) > 1:
		fix = fmt.Sprintf("compare it: %s == %q", subject, t.Enum[0])
	case kinds[0] == Bool:
		fix = "compare it with ==, != or >"
	case kinds[0] == List && t.Kind == String:
		fix = "declare the field as string[], or use split()"
	}
	return fmt.Sprintf("%s is %s, but this needs %s", subject, t.Kind, strings.Join(wanted, " or ")), fix
}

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

// assume notes the paths that cannot be nil once a condition has come out as given.
func (c *checker) assume(condition ast.Node, outcome bool) {
	switch n := condition.(type) {
	case *ast.UnaryNode:
		c.assume(n.Node, !outcome)
	case *ast.BinaryNode:
		_, againstNil := n.Right.(*ast.NilNode)
		_, againstText := n.Right.(*ast.StringNode)
		equal := n.Operator == "==" && outcome || n.Operator == "!=" && !outcome
		unequal := n.Operator == "!=" && outcome || n.Operator == "==" && !outcome
		switch {
		case outcome && isAnd(n) || !outcome && isOr(n):
			c.assume(n.Left, outcome)
			c.assume(n.Right, outcome)
		case againstNil && unequal || againstText && equal:
			for node := n.Left; node != nil; node = owner(node) {
				c.notNil[path(node)] = true
			}
		}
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

// path prints a node in one spelling, whether it was written with . or ?.
func path(node ast.Node) string {
	switch n := node.(type) {
	case *ast.ChainNode:
		return path(n.Node)
	case *ast.MemberNode:
		if name, named := n.Property.(*ast.StringNode); named {
			return path(n.Node) + "." + name.Value
		}
		return path(n.Node) + "[" + path(n.Property) + "]"
	}
	return node.String()
}
