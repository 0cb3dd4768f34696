package trace

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/internal/text/diag"
)

// shellState is what a shell has besides its variables.
type shellState struct {
	functions map[string]*function
	// assigned counts the places that set each variable.
	assigned map[string]int
	// last is the status of the last command, and substituted that of the last substitution in this one.
	last, substituted *value
	// guarded reports that the status is about to be tested, so that errexit does not apply.
	errexit, pipefail, lastpipe, guarded bool
	// endsWell reports a trap that makes 0 of every status.
	endsWell bool
	// onError is what a trap does when a command fails.
	onError *syntax.File
}

var succeeded = numberOf(0)

func (m *machine) lineOf(node syntax.Node) Line {
	return Line{Position: diag.Position{File: m.source.Name, Line: int(node.Pos().Line()), Column: 1}}
}

// shellScript follows a script in a shell of its own.
func (m *machine) shellScript(script Script, given *arguments) *value {
	m.shell = shellState{functions: map[string]*function{}, assigned: map[string]int{}, last: succeeded}
	m.code, m.arguments, m.scope = nil, given, m.newScope(nil)
	if first, _, _ := strings.Cut(script.Source.Text, "\n"); strings.HasPrefix(first, "#!") {
		m.setOptions(strings.Fields(first)[1:])
		m.shell.lastpipe = strings.Contains(first, "zsh") || strings.Contains(first, "ksh")
	}
	status := m.include(script)
	if !m.shell.endsWell {
		return status
	}
	for i, replaced := range m.exits.results {
		m.mayLose(replaced, Overridden)
		m.exits.results[i] = succeeded
	}
	return succeeded
}

// include follows a script in the present shell.
func (m *machine) include(script Script) *value {
	status := unknown
	m.inScript(script.Source, func() {
		m.countAssignments(script.Shell)
		status = m.commands(script.Shell.Stmts)
	})
	return status
}

func (m *machine) countAssignments(file *syntax.File) {
	syntax.Walk(file, func(node syntax.Node) bool {
		m.steps++
		if call, ok := node.(*syntax.CallExpr); ok {
			for _, assign := range call.Assigns {
				if assign.Name != nil {
					m.shell.assigned[assign.Name.Value]++
				}
			}
		} else if arithmetic, ok := node.(syntax.ArithmExpr); ok {
			m.countChanged(arithmetic)
		}
		return true
	})
}

// countChanged counts a variable that arithmetic may change.
func (m *machine) countChanged(expression syntax.ArithmExpr) {
	var operand syntax.ArithmExpr
	switch expression := expression.(type) {
	case *syntax.UnaryArithm:
		operand = expression.X
	case *syntax.BinaryArithm:
		operand = expression.X
	}
	if word, ok := operand.(*syntax.Word); ok {
		m.shell.assigned[word.Lit()] += 2
	}
}

func (m *machine) commands(statements []*syntax.Stmt) *value {
	status := succeeded
	for i, statement := range statements {
		if !m.step() {
			break
		}
		if i+1 < len(statements) {
			m.checkAbort(statement, statements[i+1])
		}
		status = m.command(statement)
		m.stopOnFailure(statement, status)
	}
	return status
}

// stopOnFailure ends the shell with a status that is not 0, if set -e says so.
func (m *machine) stopOnFailure(statement *syntax.Stmt, status *value) {
	if !m.shell.errexit && m.shell.onError == nil || m.shell.guarded || statement.Negated || m.flow != running {
		return
	}
	for _, one := range status.choices() {
		if one.status == nil || one.status.Code == 0 || one.status.Tested {
			continue
		}
		m.maybe(func() {
			if trap := m.shell.onError; trap != nil {
				m.shell.onError, m.shell.last = nil, one
				m.commands(trap.Stmts)
				m.shell.onError = trap
			}
			if m.shell.errexit && m.flow == running {
				m.exit(one)
			}
		})
	}
}

// command follows a statement with its redirections, and returns its status.
func (m *machine) command(statement *syntax.Stmt) *value {
	if !m.step() {
		return unknown
	}
	outer := m.process
	for _, redirect := range statement.Redirs {
		m.redirect(redirect)
	}
	var status *value
	if statement.Background {
		m.stdin, m.piped, status = unknown, true, succeeded
		m.subshell(func() *value { return m.compound(statement) })
	} else {
		status = m.compound(statement)
	}
	if call, ok := statement.Cmd.(*syntax.CallExpr); !ok || len(call.Args) != 1 || call.Args[0].Lit() != "exec" {
		if len(statement.Redirs) > 0 || statement.Background {
			m.stdin, m.piped, m.out, m.err = outer.stdin, outer.piped, outer.out, outer.err
		}
	}
	if statement.Negated {
		status.noteTested()
		status = statusOf(holds(status).negated())
	}
	m.shell.last = status
	return status
}

// holds returns whether a status means success.
func holds(status *value) *value {
	if status.fixed() {
		return truthOf(status.text == "0").with(status.traits)
	}
	return &value{traits: traitsOf(status), status: status.spoken()}
}

// statusOf is the reverse of holds.
func statusOf(condition *value) *value {
	switch holds, known := condition.truth(); {
	case !known:
		return &value{traits: traitsOf(condition), status: condition.spoken().asReason()}
	case holds:
		return succeeded.with(condition.traits)
	}
	return numberOf(1).with(condition.traits)
}

// asReason returns a status that has only the words of this one, and ends nothing.
func (s *Status) asReason() *Status {
	if s == nil {
		return nil
	}
	return &Status{Said: s.Said, Matched: s.Matched, Failure: s.Failure}
}

func (m *machine) redirect(redirect *syntax.Redirect) {
	target, from := m.word(redirect.Word), ""
	if redirect.N != nil {
		from = redirect.N.Value
	}
	switch redirect.Op {
	case syntax.WordHdoc:
		m.stdin, m.piped = target, true
	case syntax.Hdoc, syntax.DashHdoc:
		m.stdin, m.piped = m.hereDocument(redirect), true
	case syntax.RdrIn, syntax.RdrInOut, syntax.DplIn:
		if m.opens(target, m.lineOf(redirect)); target.text != "/dev/stdin" && target.text != "0" && (from == "" || from == "0") {
			m.stdin, m.piped = madeFrom(target), true
		}
	default:
		to := m.shellStream(redirect, target)
		if redirect.Op == syntax.RdrAll || redirect.Op == syntax.AppAll || from == "2" {
			m.err = to
		}
		if from == "" || from == "1" {
			m.out = to
		}
	}
}

func (m *machine) shellStream(redirect *syntax.Redirect, target *value) *stream {
	isCopy := redirect.Op == syntax.DplOut
	switch {
	case isCopy && target.text == "2", target.text == "/dev/stderr":
		return m.err
	case isCopy && target.text == "1", target.text == "/dev/stdout":
		return m.out
	case isCopy:
		m.MayAnswer, m.answered, m.complained = true, true, true
	}
	return nowhere
}

func (m *machine) subshell(body func() *value) *value {
	status := m.runProgram(body)
	m.mayLose(status, InSubshell)
	return status
}

func (m *machine) compound(statement *syntax.Stmt) *value {
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		return m.simple(command)
	case *syntax.DeclClause:
		m.declare(command)
		return succeeded
	case *syntax.Block:
		return m.commands(command.Stmts)
	case *syntax.Subshell:
		return m.subshell(func() *value { return m.commands(command.Stmts) })
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
			return m.pipe(command)
		}
		return m.andOr(command)
	case *syntax.IfClause:
		return m.ifClause(command)
	case *syntax.CaseClause:
		return m.caseItems(m.word(command.Word), command.Items)
	case *syntax.WhileClause:
		return m.repeat(m.tested(command.Cond...), command.Do)
	case *syntax.ForClause:
		return m.forClause(command)
	case *syntax.TestClause:
		return statusOf(m.testClause(command.X))
	case *syntax.FuncDecl:
		if command.Name != nil {
			m.shell.functions[command.Name.Value] = &function{name: command.Name.Value, source: m.source, shell: command.Body}
		}
		return succeeded
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return m.command(command.Stmt)
		}
	case *syntax.ArithmCmd:
		return m.arithmetic(command)
	}
	return unknown
}

// tested follows commands whose status is looked at, and returns whether they succeed.
func (m *machine) tested(statements ...*syntax.Stmt) *value {
	status := m.guarded(statements...)
	status.noteTested()
	return holds(status)
}

func (m *machine) guarded(statements ...*syntax.Stmt) *value {
	outer := m.shell.guarded
	m.shell.guarded = true
	defer func() { m.shell.guarded = outer }()
	return m.commands(statements)
}

// pick follows the arm that a condition may choose, and returns the status of either.
func (m *machine) pick(condition *value, then, otherwise func() *value) *value {
	if m.flow != running {
		return unknown
	}
	var statuses []*value
	arm := func(follow func() *value) func() {
		return func() {
			if status := follow(); m.flow == running && !m.dead {
				statuses = append(statuses, status)
			}
		}
	}
	m.branch(condition, arm(then), arm(otherwise))
	return either(statuses...)
}

func (m *machine) andOr(command *syntax.BinaryCmd) *value {
	left := m.guarded(command.X)
	// Only to throw a status away is not to look at it.
	if text := m.written(command.Y); text != "true" && text != ":" && text != "exit 0" && command.Op == syntax.OrStmt {
		defer left.noteTested()
	}
	condition := &value{traits: traitsOf(left), status: left.spoken().asReason()}
	if left.fixed() {
		condition = holds(left)
	}
	right := func() *value {
		m.shell.last = left
		return m.command(command.Y)
	}
	if command.Op == syntax.OrStmt {
		return m.pick(condition, func() *value { return succeeded }, right).with(left.traits & fromMatch)
	}
	return m.pick(condition, right, func() *value { return left }).with(left.traits & fromMatch)
}

func (m *machine) written(node syntax.Node) string {
	if statement, ok := node.(*syntax.Stmt); ok && statement.Cmd != nil {
		node = statement.Cmd
	}
	start, end := int(node.Pos().Offset()), int(node.End().Offset())
	if start > end || end > len(m.source.Text) {
		return ""
	}
	return m.source.Text[start:end]
}

func (m *machine) pipe(command *syntax.BinaryCmd) *value {
	var first *value
	passed := m.captured(func() { first = m.subshell(func() *value { return m.command(command.X) }) })
	stdin, piped := m.stdin, m.piped
	m.stdin, m.piped = passed, true
	var last *value
	if m.shell.lastpipe {
		last = m.command(command.Y)
	} else {
		last = m.subshell(func() *value { return m.command(command.Y) })
	}
	m.stdin, m.piped = stdin, piped
	if m.shell.pipefail && first != succeeded {
		return either(first, last)
	}
	return last
}

func (m *machine) ifClause(clause *syntax.IfClause) *value {
	if clause == nil {
		return succeeded
	}
	then := func() *value { return m.commands(clause.Then) }
	if len(clause.Cond) == 0 {
		return then()
	}
	return m.pick(m.tested(clause.Cond...), then, func() *value { return m.ifClause(clause.Else) })
}

func (m *machine) caseItems(subject *value, items []*syntax.CaseItem) *value {
	if len(items) == 0 || !m.step() {
		return succeeded
	}
	condition := truthOf(false)
	for _, pattern := range items[0].Patterns {
		condition = anyOf(condition, m.globMatch(subject, pattern))
	}
	then := func() *value { return m.commands(items[0].Stmts) }
	return m.pick(condition, then, func() *value { return m.caseItems(subject, items[1:]) })
}

func (m *machine) repeat(cause *value, body []*syntax.Stmt) *value {
	status := succeeded
	if m.flow == running {
		m.loop(cause, func() { status = either(status, m.commands(body)) })
	}
	return status
}

func (m *machine) forClause(clause *syntax.ForClause) *value {
	item := unknown
	if loop, ok := clause.Loop.(*syntax.WordIter); ok {
		// A word may be split, or be a pattern for files.
		if items := m.words(loop.Items); !items.open && !slices.ContainsFunc(items.values, func(v *value) bool { return !v.fixed() }) &&
			!strings.ContainsAny(m.written(loop), "*?$") {
			item = either(items.values...)
		} else {
			item = madeFrom(items.values...)
		}
		m.set(m.scope.reach(loop.Name.Value), item)
	}
	return m.repeat(item, clause.Do)
}
