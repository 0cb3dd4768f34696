package prose

import (
	"slices"
	"strings"
)

const typeKey = "subagent_type"

// calls finds the Agent tool's own syntax: a subagent_type with a value, or Task(…) around an agent's name.
func (r Reader) calls(text string) []Order {
	var orders []Order
	for at := range indexes(text, typeKey) {
		if name, hasValue := r.valueAfter(text, at+len(typeKey)); hasValue {
			order := Order{Offset: at, Explicit: true}
			if name.Text != "" {
				order.Names = []Name{name}
			}
			orders = append(orders, order)
		}
	}
	if len(orders) > 0 {
		return orders
	}
	for _, opening := range []string{"Task(", "Agent("} {
		for at := range indexes(text, opening) {
			if at > 0 && (isAlphanumeric(text[at-1]) || text[at-1] == '.' || text[at-1] == '[') {
				continue
			}
			// A bare name in the brackets is the syntax of a permission rule.
			arguments, _, _ := strings.Cut(text[at+len(opening):min(len(text), at+longestSentence)], "\n")
			parts := strings.Split(arguments, `"`)
			if len(parts) > 2 && parts[0] == "" && (r.IsAgent(parts[1]) || r.IsAgent(parts[len(parts)-2])) {
				orders = append(orders, Order{Offset: at, Explicit: true})
			}
		}
	}
	return orders
}

func (r Reader) typedNames(text string) (names []Name) {
	for _, call := range r.calls(text) {
		names = append(names, call.Names...)
	}
	return names
}

// valueAfter reads what follows "subagent_type". The name is empty where the value is a placeholder or a description.
func (r Reader) valueAfter(text string, at int) (name Name, hasValue bool) {
	rest := text[at:min(len(text), at+200)]
	limit := at + len(rest)
	if trimmed := strings.TrimLeft(rest, "`\"'*\\"); strings.HasPrefix(strings.TrimLeft(trimmed, " "), "==") {
		return Name{}, false
	} else if trimmed != "" {
		rest = trimmed
	}
	rest = strings.TrimLeft(rest, " ")
	assigned := false
	for _, joint := range []string{":", "=", "：", "set to ", "of ", "に", "は", "を"} {
		if after, found := strings.CutPrefix(rest, joint); found {
			rest, assigned = strings.TrimLeft(after, " *"), len(joint) == 1 || joint == "："
			break
		}
	}
	value := strings.TrimLeft(rest, "`\"'\\「")
	quoted := len(value) < len(rest)
	if !quoted && !assigned {
		return Name{}, false
	}
	length := nameLength(value)
	if quote := strings.IndexByte(value[:length], '\''); quote >= 0 {
		length = quote
	}
	after := value[length:]
	whole := quoted && startsWithAny(after, "`", `"`, "'", `\`, "」")
	if !quoted {
		line, _, _ := strings.Cut(after, "\n")
		line = strings.TrimSpace(line)
		whole = line == "" || startsWithAny(line, ",", ")", "`", "#", "}", "）", "、", "。", "，", "を", "で") || line == "." ||
			strings.ContainsAny(value[:length], "-:") && startsWithAny(after, " ")
	}
	if !whole || length == 0 || isPlaceholder(value[:length]) && !r.IsAgent(value[:length]) {
		return Name{}, true
	}
	return Name{Text: value[:length], Offset: limit - len(value), Typed: true}, true
}

func isPlaceholder(name string) bool {
	if name == strings.ToUpper(name) {
		return true
	}
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !isWordRune(r) })
	// "agent-type" stands for any name, but "type-checker" is one.
	return hasWord(parts, "my", "your", "foo", "xxx", "x", "some") || hasWord(parts[len(parts)-1:], "name", "type", "string", "str", "here") ||
		name == "agent" || name == "role"
}

// inCode reads a fenced block. A template of a call is an order; a program, or a file to be written, is not.
func (r Reader) inCode(b block) []Order {
	if !hasCue(b.text) {
		return nil
	}
	plain, isDiagram := isPlain(b.language), b.isDiagram()
	otherLanguage := isOneOf(b.language, "bash", "sh", "shell", "mermaid", "diff")
	if otherLanguage || isProgram(b.text) || strings.HasPrefix(strings.TrimSpace(b.text), "---") {
		return nil
	}
	var orders []Order
	offset, comment := 0, ""
	for line := range strings.Lines(b.text) {
		if label, isComment := commentIn(line); isComment {
			comment = label
		}
		if len(orders) >= MaxOrders {
			break
		}
		found := r.calls(line)
		if len(found) == 0 && plain {
			found = slices.DeleteFunc(r.inProse(line), func(o Order) bool { return !o.Explicit && !isDiagram })
		}
		for _, order := range found {
			if settingOf(comment)&forbidden == 0 && !strings.Contains(line, "❌") {
				orders = append(orders, order.moved(offset))
			}
		}
		offset += len(line)
	}
	// A block that calls the agent itself shows others how to.
	if slices.ContainsFunc(orders, func(o Order) bool { return slices.ContainsFunc(o.Names, r.isSelf) }) {
		return nil
	}
	return orders
}

func isPlain(language string) bool { return isOneOf(language, "", "text", "txt", "plaintext") }

// isDiagram tells steps drawn as a tree, a flow or a list from a template, a dialogue or a program.
func (b block) isDiagram() bool {
	if !b.isCode || !isPlain(b.language) || isProgram(b.text) {
		return false
	}
	hasSteps := false
	for line := range strings.Lines(b.text) {
		if startsWithAny(strings.TrimLeft(line, " \t"), "## ", "### ", "- [ ]", "Next:", "Next step", "次の手順", "ユーザー:", "ユーザー：", "User:") {
			return false
		}
		hasSteps = hasSteps || isStepLine(line) || ContainsAny(line, "→", "⇒", "->", "==>")
	}
	return hasSteps
}

func commentIn(line string) (text string, isComment bool) {
	line = strings.TrimSpace(line)
	return strings.TrimLeft(line, "#/ "), startsWithAny(line, "#", "//", "❌", "✅")
}

func isProgram(code string) bool {
	for line := range strings.Lines(code) {
		declares := startsWithAny(strings.TrimLeft(line, " \t"), "import ", "from ", "def ", "async ", "class ", "function ", "export ",
			"interface ", "func ", "assert ", "expect(", "#!", "user:", "User:", "assistant:", "Assistant:")
		if declares && ContainsAny(line, "(", "{", "import", "#!", `: "`) {
			return true
		}
	}
	return false
}
