package trace

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The characters that a backslash escapes. Outside quotes it escapes any.
const (
	unquoted       = ""
	inDoubleQuotes = "$`\"\\\n"
	inDocument     = "$`\\\n"
)

func (m *machine) word(word *syntax.Word) *value {
	if word == nil {
		return textOf("")
	}
	return m.expand(word.Parts, unquoted)
}

// words returns the arguments that words become.
func (m *machine) words(words []*syntax.Word) *arguments {
	all := &arguments{}
	for _, word := range words {
		text := m.written(word)
		if bare := strings.Trim(text, `"`); bare == "$@" || bare == "${@}" {
			all.values, all.open = append(all.values, m.arguments.values...), all.open || m.arguments.open
			continue
		}
		v := m.word(word)
		// Without quotes a value may become any number of words.
		if strings.HasPrefix(text, "$") && !strings.HasPrefix(text, "$'") && (!v.fixed() || strings.Contains(v.text, " ")) ||
			strings.Contains(text, "[@]") {
			all.open = true
		}
		all.values = append(all.values, v)
	}
	all.values = all.values[:min(len(all.values), maxFindings)]
	return all
}

func (m *machine) hereDocument(redirect *syntax.Redirect) *value {
	switch {
	case redirect.Hdoc == nil:
		return textOf("")
	case strings.ContainsAny(m.written(redirect.Word), `'"\`):
		return textOf(redirect.Hdoc.Lit())
	}
	return m.expand(redirect.Hdoc.Parts, inDocument)
}

func (m *machine) expand(parts []syntax.WordPart, escapes string) *value {
	values := make([]*value, 0, len(parts))
	for _, part := range parts {
		m.steps++
		v := unknown
		switch part := part.(type) {
		case *syntax.Lit:
			v = textOf(withoutEscapes(part.Value, escapes))
		case *syntax.SglQuoted:
			v = textOf(part.Value)
			if part.Dollar {
				v = withEscapesRead(v)
			}
		case *syntax.DblQuoted:
			v = m.expand(part.Parts, inDoubleQuotes)
		case *syntax.ParamExp:
			v = m.parameter(part)
		case *syntax.CmdSubst:
			v = m.substitute(part.Stmts)
		case *syntax.ProcSubst:
			stdin, piped := m.stdin, m.piped
			if part.Op != syntax.CmdIn {
				m.stdin, m.piped = unknown, true
			}
			v = madeFrom(m.substitute(part.Stmts))
			m.stdin, m.piped = stdin, piped
		case *syntax.ArithmExp:
			v = m.arithmetic(part)
		}
		values = append(values, v)
	}
	return joined(values...)
}

func withoutEscapes(text, escapes string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapes == unquoted || strings.IndexByte(escapes, text[i+1]) >= 0) {
			if i++; text[i] == '\n' {
				continue
			}
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// Shells differ on a backslash before a quote.
var escapeReader = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\"`, Hole, `\'`, Hole, `\033`, Hole, `\e`, Hole, `\x`, Hole)

// withEscapesRead returns a text as printf and echo -e print it.
func withEscapesRead(v *value) *value {
	return v.each(func(one *value) *value {
		if one.kind != textKind {
			return one
		}
		return textOf(escapeReader.Replace(one.text)).with(one.traits)
	})
}

func (m *machine) substitute(statements []*syntax.Stmt) *value {
	var status *value
	printed := m.captured(func() {
		status = m.subshell(func() *value {
			m.shell.errexit = false
			// $(< file) has no command.
			if len(statements) == 1 && statements[0].Cmd == nil && strings.Contains(m.written(statements[0]), "/dev/stdin") {
				m.write(m.out, m.readInput(m.lineOf(statements[0]), true), Line{})
			}
			return m.commands(statements)
		})
	})
	m.shell.substituted = status
	return printed
}

// arithmetic follows the variables and substitutions in a calculation.
func (m *machine) arithmetic(root syntax.Node) *value {
	var operands []*value
	syntax.Walk(root, func(node syntax.Node) bool {
		word, isWord := node.(*syntax.Word)
		if !isWord {
			return true
		}
		operand := m.word(word)
		if c := m.scope.find(word.Lit()); c != nil && c.value != nil {
			operand = c.value
			if m.shell.assigned[word.Lit()] > 1 {
				m.set(c, madeFrom(operand))
			}
		}
		operand.noteCompared()
		operands = append(operands, operand)
		return false
	})
	return madeFrom(operands...)
}

func (m *machine) parameter(parameter *syntax.ParamExp) *value {
	if parameter.Param == nil {
		return unknown
	}
	v := m.shellVariable(parameter.Param.Value, m.lineOf(parameter))
	if parameter.Excl || parameter.Length || parameter.Index != nil || parameter.Slice != nil || parameter.Repl != nil {
		return madeFrom(v)
	}
	if parameter.Exp == nil {
		return v
	}
	switch parameter.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		fallback := unknown
		m.maybe(func() { fallback = m.word(parameter.Exp.Word) })
		if v.reads(parameter.Param.Value) && v.variable != nil {
			v.variable.Optional = true
		}
		v = orElse(v, fallback)
		if parameter.Exp.Op == syntax.AssignUnset || parameter.Exp.Op == syntax.AssignUnsetOrNull {
			m.set(m.scope.reach(parameter.Param.Value), v)
		}
		return v
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return v
	default:
		v.noteTested()
		return madeFrom(v)
	}
}

func (m *machine) shellVariable(name string, at Line) *value {
	if index, err := strconv.Atoi(name); err == nil && index > 0 {
		return m.arguments.at(index-1, "$"+name)
	}
	switch c := m.scope.find(name); {
	case name == "?":
		return m.shell.last
	case name == "PIPESTATUS":
		for _, status := range m.Lost {
			status.Tested = true
		}
		return unknown
	case name == "#" && !m.arguments.open:
		return m.argumentCount(0)
	case (name == "*" || name == "@") && !m.arguments.open:
		return joinedBy(" ", m.arguments.values)
	case c == nil:
		return m.environment(name, at)
	case c.value == nil:
		return unknown
	case m.shell.assigned[name] > 1 || m.shell.assigned[name] > 0 && c.born > m.frame.born:
		return c.value.with(varying)
	default:
		if status := asNumber(c.value); status.kind == numberKind && c.value.name == "" {
			named := *c.value
			named.name = name
			return &named
		}
		return c.value
	}
}

// asNumber makes numbers of the texts that are.
func asNumber(v *value) *value {
	return v.each(func(one *value) *value {
		if one.kind != textKind || one.text == "" || strings.Trim(one.text, "0123456789") != "" {
			return one
		}
		return &value{kind: numberKind, text: one.text, name: one.name, traits: one.traits, status: one.status}
	})
}

func (m *machine) assign(assign *syntax.Assign, local bool) {
	if assign.Name == nil {
		return
	}
	name, v, at := assign.Name.Value, m.word(assign.Value), m.lineOf(assign)
	if assign.Array != nil {
		for _, element := range assign.Array.Elems {
			v = madeFrom(v, m.word(element.Value))
		}
	}
	c := m.scope.find(name)
	switch {
	case assign.Array != nil || assign.Index != nil:
		v = madeFrom(v).with(m.cause & fromMatch)
	case assign.Append && c != nil && c.value != nil:
		v = joined(c.value, v).with(m.cause & fromMatch)
	case assign.Append, assign.Naked:
		v = unknown
	case m.depth > 0:
		v = m.stamped(asNumber(v), at).with(m.cause & fromMatch)
	}
	m.names(name, v, at)
	if local {
		c = m.scope.declare(name)
	} else {
		c = m.scope.reach(name)
	}
	m.set(c, v)
	// A program that it starts may read it. NAME=${NAME:-} still takes it from outside.
	if !v.reads(name) && !local {
		m.export(name, at)
	}
}

func (v *value) reads(variable string) bool {
	for _, one := range v.choices() {
		if one.variable != nil && one.variable.Text == variable {
			return true
		}
	}
	return false
}

func (m *machine) declare(clause *syntax.DeclClause) {
	local := clause.Variant.Value != "export" && clause.Variant.Value != "readonly"
	for _, assign := range clause.Args {
		if !assign.Naked || local {
			m.assign(assign, local)
		}
	}
}
