package headless

import (
	"bytes"
	"encoding/json"
)

// schemaLimit is for the one large thing that the client takes only as an argument, of which Linux allows 128 KiB.
const schemaLimit = 120 << 10

func schemaArgument(schema json.RawMessage) (string, error) {
	if len(schema) == 0 {
		return "", nil
	}
	if err := json.Unmarshal(schema, new(object)); err != nil {
		return "", failure(Permanent, "the result's schema is not a JSON object: %v", err)
	}
	known, _ := knownKeywords(schema)
	compact := encode(known)
	if len(compact) > schemaLimit {
		return "", failure(Permanent, "the result's schema takes %d KiB, and the limit is %d KiB", len(compact)>>10, schemaLimit>>10)
	}
	return string(compact), nil
}

// knownKeywords leaves out what a strict draft-07 validator without formats does not know. Given any of it, a new client
// refuses to start and an old one silently takes no result. What remains accepts all that the schema did, and maybe
// more, so the caller still validates. An exact schema comes back as written, with its properties in the author's order.
func knownKeywords(schema json.RawMessage) (known json.RawMessage, exact bool) {
	keywords := decode[object](schema)
	kept, exact := object{}, true
	for name, value := range keywords {
		same := true
		switch name {
		case "type", "enum", "const", "required", "title", "description", "default", "examples", "$ref", "pattern",
			"minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
			"minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties":
			kept[name] = value
		case "properties", "patternProperties", "$defs", "definitions":
			kept[name], same = inEachProperty(value)
		case "items", "additionalProperties", "propertyNames", "contains", "allOf", "anyOf":
			kept[name], same = inEach(value)
		case "oneOf", "not", "if", "then", "else":
			// Here a looser part can make the whole stricter, so it is all or nothing.
			if _, same = inEach(value); same {
				kept[name] = value
			}
		default:
			same = false
		}
		exact = exact && same
	}
	if exact {
		return schema, true
	}
	// A keyword goes with the one that gave it its meaning.
	if keywords["prefixItems"] != nil {
		delete(kept, "items")
	}
	if kept["if"] == nil || kept["then"] == nil && kept["else"] == nil {
		delete(kept, "if")
		delete(kept, "then")
		delete(kept, "else")
	}
	return encode(kept), false
}

// inEach is knownKeywords for a schema or a list of them.
func inEach(value json.RawMessage) (known json.RawMessage, exact bool) {
	if !bytes.HasPrefix(value, []byte("[")) {
		return knownKeywords(value)
	}
	list, exact := decode[[]json.RawMessage](value), true
	for i, schema := range list {
		known, same := knownKeywords(schema)
		list[i], exact = known, exact && same
	}
	return encode(list), exact
}

// inEachProperty is knownKeywords for an object of schemas, whose keys are names and not keywords.
func inEachProperty(value json.RawMessage) (known json.RawMessage, exact bool) {
	schemas, exact := decode[object](value), true
	for name, schema := range schemas {
		known, same := knownKeywords(schema)
		schemas[name], exact = known, exact && same
	}
	if exact {
		return value, true
	}
	return encode(schemas), false
}
