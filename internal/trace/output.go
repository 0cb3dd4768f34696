package trace

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hubspoke/internal/diag"
	"hubspoke/internal/jsonvalue"
	"hubspoke/phases"
)

// Outputs returns the outputs of phases as Markdown that is safe for a terminal, under their names if there are several.
func Outputs(handed []phases.Handed) string {
	var page markdown
	for _, h := range handed {
		if len(handed) == 1 {
			page.value(h.Value, 2, true)
			break
		}
		page.heading(2, h.Name)
		page.value(h.Value, 3, true)
	}
	return page.text()
}

// Object is Outputs for one value.
func Object(value jsonvalue.Object) string {
	return Outputs([]phases.Handed{{Output: &phases.Output{Value: value}}})
}

type markdown struct{ blocks []string }

func (m *markdown) text() string {
	if m.blocks == nil {
		return ""
	}
	return diag.Printable(strings.Join(m.blocks, "\n\n")) + "\n"
}

func (m *markdown) paragraph(text string) {
	if text = strings.TrimSpace(text); text != "" {
		m.blocks = append(m.blocks, text)
	}
}

func (m *markdown) heading(level int, title string) {
	m.paragraph(strings.Repeat("#", min(level, 6)) + " " + diag.OneLine(title))
}

func (m *markdown) list(level int, title string, items []string) {
	if len(items) == 0 {
		return
	}
	m.heading(level, title)
	for i, item := range items {
		items[i] = "- " + strings.ReplaceAll(strings.TrimSpace(item), "\n", "\n  ")
	}
	m.paragraph(strings.Join(items, "\n"))
}

// value writes a result, a group or a report. Findings are listed once, by the outermost that holds them.
func (m *markdown) value(value jsonvalue.Object, level int, withFindings bool) {
	rest := maps.Clone(value)
	take := func(key string) string {
		text, isText := rest[key].(string)
		if isText {
			delete(rest, key)
		}
		return text
	}
	var lead []string
	if verdict := take("verdict"); verdict != "" {
		lead = append(lead, "Verdict: "+verdict)
	}
	if choice := take("choice"); choice != "" {
		lead = append(lead, "Choice: "+choice)
	}
	if stoppedBy := take("stopped_by"); stoppedBy != "" {
		lead = append(lead, fmt.Sprintf("Stopped by %s after %s", stoppedBy, Count(jsonvalue.Field[int](rest, "rounds"), "round")))
		delete(rest, "rounds")
	}
	m.paragraph(strings.Join(lead, ". "))
	m.paragraph(take("summary"))
	m.paragraph(take("comment"))
	_, byHub := value["missing"].([]any)
	delete(rest, "findings")
	delete(rest, "hints")
	if byHub {
		for _, key := range []string{"results", "sections", "missing", "contradictions", "not_followed"} {
			delete(rest, key)
		}
		m.parts(value, level)
		if value["closed_by"] != nil {
			m.team(rest, level)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(rest)) {
		m.field(key, rest[key], level, withFindings)
	}
	if withFindings {
		m.lists(value, level, byHub)
	}
}

// parts writes the sections of a report, or the results of a group.
func (m *markdown) parts(value jsonvalue.Object, level int) {
	for _, section := range jsonvalue.Items[jsonvalue.Object](value, "sections") {
		m.heading(level, jsonvalue.Field[string](section, "phase"))
		m.value(jsonvalue.Field[jsonvalue.Object](section, "output"), level+1, false)
	}
	for _, result := range jsonvalue.Items[jsonvalue.Object](value, "results") {
		title := jsonvalue.Field[string](result, "worker")
		if item := result["item"]; item != nil {
			title += " (" + phases.Label(item) + ")"
		}
		result = maps.Clone(result)
		delete(result, "worker")
		delete(result, "item")
		m.heading(level, title)
		m.value(result, level+1, false)
	}
}

func (m *markdown) field(name string, value any, level int, withFindings bool) {
	switch v := value.(type) {
	case nil:
	case jsonvalue.Object:
		m.heading(level, name)
		m.value(v, level+1, withFindings)
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = inline(item)
		}
		m.list(level, name, items)
	case string:
		if v != "" {
			m.heading(level, name)
			m.paragraph(v)
		}
	default:
		m.paragraph(name + ": " + jsonvalue.Text(v))
	}
}

// inline words a list's item; an object gets a line for each field.
func inline(item any) string {
	object, isObject := item.(jsonvalue.Object)
	if !isObject {
		return jsonvalue.Text(item)
	}
	var fields []string
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if text := jsonvalue.Text(object[key]); text != "" {
			fields = append(fields, key+": "+text)
		}
	}
	return strings.Join(fields, "\n")
}

func (m *markdown) lists(value jsonvalue.Object, level int, byHub bool) {
	each := func(key string, word func(jsonvalue.Object) string) []string {
		var lines []string
		for _, item := range jsonvalue.Items[jsonvalue.Object](value, key) {
			lines = append(lines, word(item))
		}
		return lines
	}
	m.list(level, "Findings", each("findings", finding))
	if byHub {
		m.list(level, "Contradictions", each("contradictions", contradiction))
		m.list(level, "Workers that gave no answer", jsonvalue.Items[string](value, "missing"))
	}
	if unfollowed := each("not_followed", notFollowed); byHub && unfollowed != nil {
		m.list(level, "Hints not followed", unfollowed)
		return
	}
	m.list(level, "Hints", each("hints", func(hint jsonvalue.Object) string {
		return joined(hint, "needs_followup") + ": " + jsonvalue.Field[string](hint, "reason")
	}))
}

func joined(object jsonvalue.Object, key string) string {
	return strings.Join(jsonvalue.Items[string](object, key), ", ")
}

func finding(f jsonvalue.Object) string {
	line := jsonvalue.Field[string](f, "message")
	if location := jsonvalue.Field[string](f, "location"); location != "" {
		line = location + ": " + line
	}
	if severity := jsonvalue.Field[string](f, "severity"); severity != "" {
		line = "[" + severity + "] " + line
	}
	about := slices.DeleteFunc([]string{jsonvalue.Field[string](f, "pattern_class"), joined(f, "sources")}, func(s string) bool { return s == "" })
	if len(about) > 0 {
		line += " (" + strings.Join(about, "; ") + ")"
	}
	own := maps.Clone(f)
	for _, key := range []string{"message", "location", "severity", "pattern_class", "sources"} {
		delete(own, key)
	}
	return line + "\n" + inline(own)
}

func contradiction(c jsonvalue.Object) string {
	var sides []string
	for _, side := range jsonvalue.Items[jsonvalue.Object](c, "sides") {
		sides = append(sides, fmt.Sprintf("%s (%s)", jsonvalue.Field[string](side, "says"), joined(side, "sources")))
	}
	return fmt.Sprintf("%s, on %s", strings.Join(sides, " against "), jsonvalue.Field[string](c, "about"))
}

func notFollowed(hint jsonvalue.Object) string {
	text := func(key string) string { return jsonvalue.Field[string](hint, key) }
	return fmt.Sprintf("%s asked for %s (%s), but %s", text("from"), text("worker"), text("reason"), text("why"))
}

// About returns what a gate is deciding: all that it sees, or the input if no phase came before it.
func About(question *phases.Question) string {
	if len(question.About) == 0 {
		return Object(question.Input.Value)
	}
	return Outputs(question.About)
}

// Result returns what there is to read of a run: its output once it has finished, or what a gate is waiting on.
func Result(state *phases.State) string {
	if state.Status().Finished() {
		return Outputs(state.Latest())
	}
	if open := state.Questions(); len(open) > 0 {
		return About(open[0])
	}
	return ""
}
