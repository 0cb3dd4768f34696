package schema

import (
	"maps"
	"math"
	"regexp/syntax"
	"strconv"
	"strings"

	"hubspoke/internal/jsonvalue"
)

const (
	// sampleBudget bounds the values in one sample, since a schema may be recursive or ask for huge lists.
	sampleBudget = 10_000
	sampleDepth  = 32
)

// Sample invents a small object of this shape, whose texts start with label. A field named in wished takes
// that value. Keywords that cannot be met by construction may leave it invalid, so callers check it.
func (s Shape) Sample(label string, wished jsonvalue.Object) jsonvalue.Object {
	sampler := sampler{wished: wished, left: sampleBudget}
	object, _ := sampler.value(s, label, 0, 0).(jsonvalue.Object)
	return object
}

type sampler struct {
	wished jsonvalue.Object
	left   int
}

// value invents the nth distinct value of a shape.
func (m *sampler) value(s Shape, label string, nth, depth int) any {
	if m.left--; m.left < 0 || depth > sampleDepth {
		return nil
	}
	s = s.withFirstAlternatives()
	if fixed, has := s.Keywords["const"]; has {
		return fixed
	}
	for _, key := range []string{"enum", "examples"} {
		if values := jsonvalue.Field[[]any](s.Keywords, key); len(values) > 0 {
			return values[nth%len(values)]
		}
	}
	switch kind := s.Type(); {
	case kind == "object" || kind == "" && s.Keywords["properties"] != nil:
		object := jsonvalue.Object{}
		for _, field := range s.Fields() {
			if wish, wished := m.wished[field.Name]; wished {
				object[field.Name] = wish
			} else if field.Required {
				object[field.Name] = m.value(field.Shape, label+" "+field.Name, nth, depth+1)
			}
		}
		return object
	case kind == "array":
		list := make([]any, int(min(max(s.bound("minItems", 1), 1), s.bound("maxItems", sampleBudget))))
		for i := range list {
			list[i] = m.value(s.Items(), label, i, depth+1)
		}
		return list
	case kind == "integer" || kind == "number":
		return s.sampleNumber(nth)
	case kind == "boolean":
		return true
	case kind == "null":
		return nil
	}
	return s.sampleText(label, nth)
}

// withFirstAlternatives folds in every part of allOf and the first of anyOf and oneOf.
func (s Shape) withFirstAlternatives() Shape {
	parts := jsonvalue.Items[jsonvalue.Object](s.Keywords, "allOf")
	for _, key := range []string{"anyOf", "oneOf"} {
		if alternatives := jsonvalue.Items[jsonvalue.Object](s.Keywords, key); alternatives != nil {
			parts = append(parts, alternatives[0])
		}
	}
	for _, part := range parts {
		keywords, own := jsonvalue.Object{}, s.at(part).Keywords
		maps.Copy(keywords, s.Keywords)
		maps.Copy(keywords, own)
		if properties := jsonvalue.Field[jsonvalue.Object](s.Keywords, "properties"); properties != nil {
			properties = maps.Clone(properties)
			maps.Copy(properties, jsonvalue.Field[jsonvalue.Object](own, "properties"))
			keywords["properties"] = properties
			keywords["required"] = jsonvalue.List(append(jsonvalue.Items[string](s.Keywords, "required"), jsonvalue.Items[string](own, "required")...))
		}
		s.Keywords = keywords
	}
	return s
}

func (s Shape) bound(keyword string, otherwise float64) float64 {
	if bound, given := jsonvalue.Float(s.Keywords[keyword]); given {
		return bound
	}
	return otherwise
}

func (s Shape) sampleNumber(nth int) any {
	above, below := s.bound("exclusiveMinimum", math.Inf(-1)), s.bound("exclusiveMaximum", math.Inf(1))
	step := s.bound("multipleOf", 1)
	least := max(math.Ceil(s.bound("minimum", above)/step), math.Floor(above/step)+1)
	most := min(math.Floor(s.bound("maximum", below)/step), math.Ceil(below/step)-1)
	if least > most {
		return jsonvalue.Number((s.bound("minimum", above) + s.bound("maximum", below)) / 2)
	}
	return jsonvalue.Number(min(max(1, least)+float64(nth), most) * step)
}

func (s Shape) sampleText(label string, nth int) string {
	if pattern := jsonvalue.Field[string](s.Keywords, "pattern"); pattern != "" {
		if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil {
			return shortestMatch(parsed)
		}
	}
	if nth > 0 {
		label = strconv.Itoa(nth+1) + ". " + label
	}
	text := []rune("(" + label + ")")
	for len(text) < int(min(s.bound("minLength", 0), 1<<20)) {
		text = append(text, '.')
	}
	return string(text[:int(min(float64(len(text)), s.bound("maxLength", math.Inf(1))))])
}

func shortestMatch(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		if len(re.Rune) == 0 {
			return ""
		}
		return string(min(max(re.Rune[0], 'a'), re.Rune[1]))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return shortestMatch(re.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(shortestMatch(re.Sub[0]), re.Min)
	case syntax.OpConcat:
		var b strings.Builder
		for _, part := range re.Sub {
			b.WriteString(shortestMatch(part))
		}
		return b.String()
	default:
		return ""
	}
}
