package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"hubspoke/internal/diag"
	"hubspoke/internal/jsonvalue"
	"hubspoke/internal/yamltree"
)

var (
	typeNames = []string{"string", "integer", "number", "boolean", "object"}
	// otherLanguagesTypes are spellings that are too far from ours for a suggestion by distance.
	otherLanguagesTypes = map[string]string{
		"str": "string", "text": "string", "int": "integer", "float": "number", "bool": "boolean",
		"array": "string[]", "list": "string[]", "map": "object", "dict": "object",
	}
	// fieldKeywords are those by which a field's own JSON Schema is told from a nested shorthand.
	fieldKeywords = []string{
		"type", "description", "default", "enum", "const", "examples", "items", "properties", "required",
		"additionalProperties", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "pattern", "format", "minItems", "maxItems", "uniqueItems",
	}
)

// Read reads an `input` or `output`: a JSON Schema if it says `type: object`, and otherwise shorthand.
// It returns nil if the node is absent, or so wrong that nothing can be checked against it.
func Read(r *yamltree.Reader, n *yamltree.Node, what string) *Schema {
	if n == nil || n.Kind == yamltree.Null {
		return nil
	}
	if n.Kind != yamltree.Map {
		r.Report(n, fmt.Sprintf("%s must be a map of fields, not %s", what, n.Kind), fmt.Sprintf("write it like %s: {text: string}", what))
		return nil
	}
	reader := shorthandReader{Reader: r}
	var document jsonvalue.Object
	if declared := n.Get("type"); declared != nil && declared.Text == "object" {
		document = reader.verbatim(n)
	} else {
		document = reader.object(n)
	}
	if reader.broken {
		return nil
	}
	return New(document)
}

type shorthandReader struct {
	*yamltree.Reader
	broken bool
}

func (r *shorthandReader) verbatim(n *yamltree.Node) jsonvalue.Object {
	document, _ := n.JSON().(jsonvalue.Object)
	if declared := n.Get("type"); declared.Text == "string" {
		text := Shape{Keywords: jsonvalue.Object{"type": "string", "items": jsonvalue.Object{"type": "string"}}}
		for _, key := range []string{"default", "const", "enum"} {
			if given := n.Get(key); given != nil {
				document[key] = text.FromYAML(given)
			}
		}
	}
	_, err := compile(document)
	if err == nil {
		return document
	}
	r.broken = true
	var invalid *jsonschema.ValidationError
	if !errors.As(err, &invalid) {
		r.Report(n, "invalid JSON Schema: "+errors.Unwrap(err).Error(), "keep the whole schema in this file, with references like #/$defs/name")
		return nil
	}
	for len(invalid.Causes) > 0 {
		invalid = slices.MinFunc(invalid.Causes, func(a, b *jsonschema.ValidationError) int {
			return strings.Compare(a.InstanceLocation, b.InstanceLocation)
		})
	}
	at := n
	for _, key := range strings.Split(invalid.InstanceLocation, "/")[1:] {
		if inner := at.Get(key); inner != nil {
			at = inner
		}
	}
	r.Report(at, "invalid JSON Schema: "+invalid.Message, "correct the keyword, or use shorthand such as {text: string}")
	return nil
}

func (r *shorthandReader) object(n *yamltree.Node) jsonvalue.Object {
	properties, required := jsonvalue.Object{}, []any{}
	for _, pair := range n.Pairs {
		name, optionalName := strings.CutSuffix(pair.Key.Text, "?")
		field := r.field(pair.Value)
		properties[name] = field
		if !optionalName && !strings.HasSuffix(pair.Value.Text, "?") && field["default"] == nil && !slices.Contains(required, any(name)) {
			required = append(required, name)
		}
	}
	return jsonvalue.Object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

func (r *shorthandReader) field(n *yamltree.Node) jsonvalue.Object {
	switch {
	case n.Kind == yamltree.Map && isFieldSchema(n):
		return r.verbatim(n)
	case n.Kind == yamltree.Map:
		return r.object(n)
	case n.Kind != yamltree.List:
		return r.named(n, strings.TrimSuffix(r.Text(n), "?"))
	case len(n.Items) == 1 && n.Items[0].Kind == yamltree.Map:
		return jsonvalue.Object{"type": "array", "items": r.field(n.Items[0])}
	case len(n.Items) == 0:
		r.Report(n, "this list of allowed values is empty", "list the values, or write string[] for a list of text")
		return jsonvalue.Object{}
	case len(n.Items) == 1 && slices.Contains(typeNames, n.Items[0].Text):
		r.Report(n, fmt.Sprintf("[%s] would allow only the word %[1]q", n.Items[0].Text), fmt.Sprintf(`for a list, write "%s[]"`, n.Items[0].Text))
		return jsonvalue.Object{}
	}
	var values []any
	for _, item := range n.Items {
		if value := r.Text(item); !slices.Contains(values, any(value)) {
			values = append(values, value)
		}
	}
	return jsonvalue.Object{"type": "string", "enum": values}
}

func (r *shorthandReader) named(n *yamltree.Node, name string) jsonvalue.Object {
	if element, isList := strings.CutSuffix(name, "[]"); isList && strings.Count(name, "[]") < longestRefChain {
		return jsonvalue.Object{"type": "array", "items": r.named(n, element)}
	}
	if slices.Contains(typeNames, name) {
		return jsonvalue.Object{"type": name}
	}
	if meant, known := otherLanguagesTypes[strings.ToLower(name)]; known {
		r.Report(n, fmt.Sprintf("unknown type %q", name), fmt.Sprintf("did you mean %q?", meant))
	} else if name != "" {
		r.Report(n, fmt.Sprintf("unknown type %q", name), diag.Suggest(name, typeNames))
	}
	return jsonvalue.Object{}
}

func isFieldSchema(n *yamltree.Node) bool {
	declared := n.Get("type")
	if declared == nil || declared.Text != "array" && !slices.Contains(typeNames, declared.Text) {
		return false
	}
	if description := n.Get("description"); description != nil && slices.Contains(typeNames, strings.TrimSuffix(description.Text, "?")) {
		return false
	}
	return !slices.ContainsFunc(n.Pairs, func(pair yamltree.Pair) bool { return !slices.Contains(fieldKeywords, pair.Key.Text) })
}
