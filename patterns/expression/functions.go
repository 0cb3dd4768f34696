package expression

import (
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"hubspoke/internal/diag"
)

// signature describes one of expr's built-in functions.
type signature struct {
	// parameters holds the kinds that each argument may have; nil allows anything, nil values included.
	parameters [][]Kind
	// optional is how many of the last parameters may be left out.
	optional int
	variadic bool
	result   func(arguments []Type) Type
}

func gives(t Type) func([]Type) Type { return func([]Type) Type { return t } }
func sameList(a []Type) Type         { return a[0] }
func oneElement(a []Type) Type       { return a[0].Element().OrNil() }

// signatures lists the functions that patterns may use. Those that read the clock or depend on the order of
// an object's keys are left out, since a run must replay to the same result.
func signatures() map[string]signature {
	list, text, number, test := []Kind{List}, []Kind{String}, []Kind{Number}, []Kind{Bool}
	all := map[string]signature{
		"len":     {parameters: [][]Kind{{List, String, Object}}, result: gives(Of(Number))},
		"filter":  {parameters: [][]Kind{list, test}, result: sameList},
		"find":    {parameters: [][]Kind{list, test}, result: oneElement},
		"count":   {parameters: [][]Kind{list, test}, optional: 1, result: gives(Of(Number))},
		"sum":     {parameters: [][]Kind{list, number}, optional: 1, result: gives(Of(Number))},
		"mean":    {parameters: [][]Kind{list}, result: gives(Of(Number))},
		"map":     {parameters: [][]Kind{list, nil}, result: func(a []Type) Type { return ListOf(a[1]) }},
		"take":    {parameters: [][]Kind{list, number}, result: sameList},
		"sort":    {parameters: [][]Kind{list, text}, optional: 1, result: sameList},
		"sortBy":  {parameters: [][]Kind{list, {Number, String}, text}, optional: 1, result: sameList},
		"join":    {parameters: [][]Kind{list, text}, optional: 1, result: gives(Of(String))},
		"split":   {parameters: [][]Kind{text, text}, result: gives(ListOf(Of(String)))},
		"replace": {parameters: [][]Kind{text, text, text}, result: gives(Of(String))},
		"trim":    {parameters: [][]Kind{text, text}, optional: 1, result: gives(Of(String))},
		"string":  {parameters: [][]Kind{{Number, String, Bool}}, result: gives(Of(String))},
		"toJSON":  {parameters: [][]Kind{nil}, result: gives(Of(String))},
		"concat": {parameters: [][]Kind{list}, variadic: true, result: func(a []Type) Type {
			joined := a[0]
			for _, next := range a[1:] {
				joined = Union(joined, next)
			}
			return joined
		}},
		"flatten": {parameters: [][]Kind{list}, result: func(a []Type) Type {
			flat := a[0]
			for flat.Element().Kind == List {
				flat = flat.Element()
			}
			return flat.present()
		}},
	}
	add := func(s signature, names ...string) {
		for _, name := range names {
			all[name] = s
		}
	}
	add(signature{parameters: [][]Kind{list, test}, result: gives(Of(Bool))}, "all", "any", "none", "one")
	add(signature{parameters: [][]Kind{list}, result: oneElement}, "first", "last")
	add(signature{parameters: [][]Kind{list}, result: sameList}, "uniq", "reverse")
	add(signature{parameters: [][]Kind{text}, result: gives(Of(String))}, "lower", "upper")
	add(signature{parameters: [][]Kind{text, text}, result: gives(Of(Bool))}, "hasPrefix", "hasSuffix")
	add(signature{parameters: [][]Kind{number}, result: gives(Of(Number))}, "abs", "ceil", "floor", "round")
	add(signature{parameters: [][]Kind{{Number, String}}, result: gives(Of(Number))}, "int", "float")
	add(signature{parameters: [][]Kind{{Number, List}}, variadic: true, result: gives(Of(Number))}, "min", "max")
	return all
}

func (c *checker) unknownFunction(at ast.Node, name string) Type {
	return c.report(at, fmt.Sprintf("patterns have no function %q", name), diag.Suggest(name, slices.Sorted(maps.Keys(signatures()))))
}

func (c *checker) call(n *ast.BuiltinNode) Type {
	s, known := signatures()[n.Name]
	if !known {
		return c.unknownFunction(n, n.Name)
	}
	if given := len(n.Arguments); given < len(s.parameters)-s.optional || given > len(s.parameters) && !s.variadic {
		return c.report(n, fmt.Sprintf("%s cannot take %d arguments", n.Name, given), fmt.Sprintf("give it %d", len(s.parameters)))
	}
	arguments := make([]Type, len(n.Arguments))
	for i, argument := range n.Arguments {
		enclosing := c.elements
		if predicate, ok := argument.(*ast.PredicateNode); ok {
			argument, c.elements = predicate.Node, append(c.elements, arguments[0].Element())
		}
		if kinds := s.parameters[min(i, len(s.parameters)-1)]; kinds == nil {
			arguments[i] = c.check(argument)
		} else {
			arguments[i] = c.want(argument, kinds...)
		}
		c.elements = enclosing
	}
	return s.result(arguments)
}
