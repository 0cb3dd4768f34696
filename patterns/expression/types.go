// Package expression checks and evaluates the expressions of a pattern, which are written in expr.
package expression

import (
	"maps"
	"slices"

	"hubspoke/internal/jsonvalue"
	"hubspoke/patterns/schema"
)

// Kind is the sort of value that an expression gives.
type Kind uint8

// Any is the kind of a value that no schema describes, about which nothing is reported.
const (
	Any Kind = iota
	Nil
	Bool
	Number
	String
	List
	Object
)

func (k Kind) String() string {
	return [...]string{"anything", "nil", "true or false", "a number", "text", "a list", "an object"}[k]
}

// Type is what is known of a value before the run.
type Type struct {
	Kind Kind
	// Nullable marks a value that may be nil: an optional field, or a phase that may not have run.
	Nullable bool
	// Enum lists the values that text can have, if they are known.
	Enum   []string
	Elem   *Type
	Fields Fields
}

// Fields are the names of an object, or of a scope.
type Fields map[string]Type

// Names returns the names in order.
func (f Fields) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Of returns the plain type of a kind.
func Of(kind Kind) Type { return Type{Kind: kind} }

// OneOf returns the type of text with the given values.
func OneOf(values ...string) Type { return Type{Kind: String, Enum: values} }

// ListOf returns the type of a list.
func ListOf(element Type) Type { return Type{Kind: List, Elem: &element} }

// ObjectOf returns the type of an object with just these fields.
func ObjectOf(fields Fields) Type { return Type{Kind: Object, Fields: fields} }

// OrNil returns the type of a value that may be missing.
func (t Type) OrNil() Type {
	t.Nullable = true
	return t
}

func (t Type) present() Type {
	t.Nullable = false
	return t
}

// Element returns the type of a list's elements.
func (t Type) Element() Type {
	if t.Elem == nil {
		return Type{}
	}
	return *t.Elem
}

// With returns an object type with further fields.
func (t Type) With(further Fields) Type {
	if t.Fields == nil {
		return t
	}
	t.Fields = maps.Clone(t.Fields)
	maps.Copy(t.Fields, further)
	return t
}

// Union returns the type of a value that has either type.
func Union(a, b Type) Type {
	switch {
	case a.Kind == Nil:
		return b.OrNil()
	case b.Kind == Nil:
		return a.OrNil()
	case a.Kind != b.Kind:
		return Type{}
	}
	union := Type{Kind: a.Kind, Nullable: a.Nullable || b.Nullable}
	if a.Enum != nil && b.Enum != nil {
		union.Enum = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Enum, b.Enum))))
	}
	// An empty list says nothing about the elements of the other.
	if union.Elem = a.Elem; a.Elem == nil {
		union.Elem = b.Elem
	} else if b.Elem != nil && a.Elem != b.Elem {
		union.Elem = new(Union(*a.Elem, *b.Elem))
	}
	if a.Fields != nil && b.Fields != nil {
		union.Fields = Fields{}
		for name, field := range b.Fields {
			union.Fields[name] = field.OrNil()
		}
		for name, field := range a.Fields {
			if other, inBoth := b.Fields[name]; inBoth {
				union.Fields[name] = Union(field, other)
			} else {
				union.Fields[name] = field.OrNil()
			}
		}
	}
	return union
}

// typeBudget bounds the parts of one type, since references let a small schema describe an endless one.
const typeBudget = 10_000

// TypeOf returns the type of the values that a schema allows.
func TypeOf(shape schema.Shape) Type {
	left := typeBudget
	return typeOf(shape, &left, 0)
}

func typeOf(shape schema.Shape, left *int, refs int) Type {
	if *left--; *left < 0 || refs > 8 {
		return Type{}
	}
	t := Type{Nullable: shape.Nullable()}
	switch shape.Type() {
	case "boolean":
		t.Kind = Bool
	case "integer", "number":
		t.Kind = Number
	case "string":
		t.Kind, t.Enum = String, shape.Enum()
	case "array":
		t.Kind, t.Elem = List, new(typeOf(shape.Items(), left, refs+1))
	case "object":
		t.Kind = Object
		if jsonvalue.Field[jsonvalue.Object](shape.Keywords, "properties") == nil || shape.Keywords["additionalProperties"] == true {
			break
		}
		t.Fields = Fields{}
		for _, field := range shape.Fields() {
			inner := typeOf(field.Shape, left, refs+1)
			inner.Nullable = inner.Nullable || !field.Required && !field.HasDefault()
			t.Fields[field.Name] = inner
		}
	}
	return t
}
