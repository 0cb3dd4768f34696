package hub

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hubspoke/internal/inputs"
	"hubspoke/internal/jsonvalue"
	"hubspoke/patterns"
	"hubspoke/patterns/schema"
)

var errSeveralFields = errors.New("the text after the command fills no single field")

// inputFrom turns the text after a command into a pattern's input.
func (h *hook) inputFrom(plan *patterns.Plan, text string, byUser bool) (jsonvalue.Object, error) {
	value, _ := jsonvalue.Decode([]byte(text)) // Most text is no JSON.
	object, isObject := value.(jsonvalue.Object)
	switch {
	case text == "":
		return jsonvalue.Object{}, nil
	case plan.Input == nil && isObject:
		return object, nil
	case plan.Input == nil:
		return jsonvalue.Object{"request": text}, nil
	}
	field, sole := plan.Input.SoleRequired()
	if fields := plan.Input.Fields(); len(fields) == 1 {
		field, sole = fields[0], true
	}
	// JSON that does not name the field is a document like any other.
	if _, named := object[field.Name]; isObject && (named || !sole) {
		if _, err := plan.Input.Conform(object); err == nil || !sole || !byUser {
			return object, nil
		}
	}
	switch isList := field.Type() == "array"; {
	case !sole:
		return nil, errSeveralFields
	case isList && !strings.HasPrefix(text, "[") && len(strings.Fields(text)) > 1:
		return nil, fmt.Errorf("%s is a list, and the text could be one item or several", field.Name)
	}
	argument := field.Name + "=" + h.asArgument(field, text, byUser)
	return inputs.Given{Pairs: []string{argument}}.For(plan.Pattern, nil)
}

// asArgument words text as --input takes it. A lone @FILE from the user is that file's content, or its path if
// the field is named for one. Any other @ is text.
func (h *hook) asArgument(field schema.Field, text string, byUser bool) string {
	name, attached := strings.CutPrefix(text, "@")
	if !attached {
		return text
	}
	name = strings.Trim(name, `"`)
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(h.Cwd, name)
	}
	wantsPath := slices.ContainsFunc([]string{"path", "file", "dir", "folder"}, func(word string) bool {
		return strings.Contains(strings.ToLower(field.Name), word)
	})
	switch info, err := os.Stat(path); {
	case err != nil || !byUser || strings.HasPrefix(name, "@"):
		return "@" + text
	case wantsPath || !info.Mode().IsRegular():
		return name
	}
	return "@" + path
}
