package trace

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func anyOf(first, second *value) *value {
	if holds, known := first.truth(); known && holds {
		return first
	} else if known {
		return second.with(first.traits & fromArgument)
	}
	return madeFrom(first, second)
}

func allOf(first, second *value) *value { return anyOf(first.negated(), second.negated()).negated() }

// asText makes the number of a status or of arguments what the shell has, a text.
func asText(v *value) *value {
	if v.kind == numberKind && v.fixed() {
		v.noteTested()
		return textOf(v.text).with(v.traits)
	}
	return v
}

func (m *machine) globMatch(subject *value, pattern *syntax.Word) *value {
	wanted := m.word(pattern)
	switch {
	case pattern.Lit() == "*":
		return truthOf(true)
	case strings.ContainsAny(wanted.text, "*?[("):
		subject.noteCompared()
		return match(subject, wanted)
	}
	return compare(asText(subject), wanted)
}

func (m *machine) testClause(expression syntax.TestExpr) *value {
	switch test := expression.(type) {
	case *syntax.Word:
		return unaryTest("-n", m.word(test))
	case *syntax.ParenTest:
		return m.testClause(test.X)
	case *syntax.UnaryTest:
		if word, ok := test.X.(*syntax.Word); ok && test.Op != syntax.TsNot {
			return unaryTest(test.Op.String(), m.word(word))
		}
		return m.testClause(test.X).negated()
	case *syntax.BinaryTest:
		left, isWord := test.X.(*syntax.Word)
		right, _ := test.Y.(*syntax.Word)
		switch operator := test.Op.String(); {
		case operator == "&&":
			return allOf(m.testClause(test.X), m.testClause(test.Y))
		case operator == "||":
			return anyOf(m.testClause(test.X), m.testClause(test.Y))
		case !isWord || right == nil:
		case operator == "==", operator == "=":
			return m.globMatch(m.word(left), right)
		case operator == "!=":
			return m.globMatch(m.word(left), right).negated()
		default:
			return binaryTest(operator, m.word(left), m.word(right))
		}
	}
	return unknown
}

// testCommand is testClause for the words of [ and test.
func testCommand(words []*value) *value {
	switch {
	case len(words) > 1 && words[0].text == "!":
		return testCommand(words[1:]).negated()
	case len(words) == 1:
		return unaryTest("-n", words[0])
	case len(words) == 2:
		return unaryTest(words[0].text, words[1])
	case len(words) == 3:
		return binaryTest(words[1].text, words[0], words[2])
	}
	for _, word := range words {
		word.noteCompared()
	}
	return madeFrom(words...)
}

func unaryTest(operator string, operand *value) *value {
	operand.noteTested()
	switch operator {
	case "-n":
		return asText(operand).negated().negated()
	case "-z":
		return asText(operand).negated()
	case "-t":
		return truthOf(false)
	}
	return unknown
}

func binaryTest(operator string, left, right *value) *value {
	switch operator {
	case "=", "==", "-eq":
		return compare(asText(left), asText(right))
	case "!=", "-ne":
		return compare(asText(left), asText(right)).negated()
	case "=~":
		left.noteCompared()
		return match(left, right)
	}
	if sign, found := map[string]string{"-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">="}[operator]; found {
		return ordered(sign, left, right)
	}
	return unknown
}

// checkAbort finds an assignment from grep that ends the script if nothing is found, though the next statement tests for that.
func (m *machine) checkAbort(statement, next *syntax.Stmt) {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || !m.shell.errexit || m.shell.guarded || m.shell.onError != nil || len(call.Args) > 0 || len(call.Assigns) != 1 ||
		call.Assigns[0].Name == nil || call.Assigns[0].Value == nil {
		return
	}
	parts := call.Assigns[0].Value.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(quoted.Parts) > 0 {
		parts = quoted.Parts
	}
	substitution, ok := parts[0].(*syntax.CmdSubst)
	// After a test for a pattern, grep may be sure to find it.
	if !ok || len(substitution.Stmts) != 1 || !m.mayFindNothing(substitution.Stmts[0]) || m.cause&fromMatch != 0 {
		return
	}
	test, _, _ := strings.Cut(m.written(next), "\n")
	test, name := strings.NewReplacer(`"`, "", "{", "", "}", "", ":-", "").Replace(test), call.Assigns[0].Name.Value
	if strings.Contains(test, "-z $"+name+" ") || strings.Contains(test, "-n $"+name+" ") {
		m.note(&m.Aborts, m.lineOf(statement))
	}
}

func (m *machine) mayFindNothing(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		return len(command.Args) > 0 && command.Args[0].Lit() == "grep" && !statement.Negated
	case *syntax.BinaryCmd:
		return command.Op == syntax.Pipe && (m.mayFindNothing(command.Y) || m.shell.pipefail && m.mayFindNothing(command.X))
	}
	return false
}
