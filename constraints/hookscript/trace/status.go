package trace

import (
	"slices"
	"strconv"
	"strings"

	"hubspoke/constraints/hookscript/ast"
	"hubspoke/internal/text/diag"
)

// process is what belongs to one program, or one subshell.
type process struct {
	// stdin is what a read gives. It is the hook's own input unless piped is set.
	stdin    *value
	piped    bool
	out, err *stream
	exits    *frame
	// code is the tree of a Python or JavaScript program, and arguments are those that it was started with.
	code      *ast.File
	arguments *arguments
	// tries are the try blocks that are being followed. catchesAll reports a handler for errors that none of them catches.
	tries      []*try
	catchesAll bool
	// handling is the error that a handler has caught, and exitCode all that process.exitCode may be.
	handling, exitCode *value
	// testsTypes reports that the code tells objects from their JSON, and so may serialise only the ones that need it.
	testsTypes bool
	// wrapped are the functions that have a decorator.
	wrapped []*function
	modules map[*diag.Source]*value
	log     logging
	shell   shellState
}

// runProgram follows a program or a subshell, and returns its statuses. Its body gives the status with which it runs to its end.
func (m *machine) runProgram(body func() *value) *value {
	outer, before, scope, caller := m.process, m.path, m.scope, m.frame
	exits, mark, began := &frame{}, len(m.journal), m.tick()
	m.exits, m.frame = exits, &frame{born: began, depth: m.depth}
	last := body()
	if m.flow == running {
		m.leave(last)
	}
	m.undo(mark, began)
	// JavaScript may return from its top, and a subshell from the function that it is in.
	results, paths := slices.Concat(exits.results, m.frame.results), slices.Concat(exits.paths, m.frame.paths)
	m.process, m.scope, m.frame = outer, scope, caller
	if m.join(before, paths); m.flow != running {
		m.path = before
	}
	m.cause, m.failure, m.dead, m.pending = before.cause, before.failure, before.dead, nil
	// Statuses are kept apart however many they are, since each has its own reason.
	var statuses []*value
	for _, result := range results {
		statuses = append(statuses, result.choices()...)
	}
	statuses = slices.CompactFunc(statuses, (*value).same)
	if len(statuses) < 2 {
		return either(statuses...)
	}
	return &value{kind: choiceKind, items: statuses[:min(len(statuses), maxFindings)], traits: traitsOf(results...)}
}

func (m *machine) statusAt(at Line, code int, names string) *Status {
	return &Status{
		Line: at.saying(names + " " + m.frame.name), Code: code, Said: m.said,
		Always: m.depth == 0, Failure: m.failure || m.cause&fromSetUp != 0, Matched: m.cause&fromMatch != 0,
		Informed: m.informed, Answered: m.answered, Complained: m.complained,
	}
}

// stamped notes on a number or a truth how the code came to it, in case it becomes the status.
func (m *machine) stamped(v *value, at Line) *value {
	return v.each(func(one *value) *value {
		if one.kind != numberKind && one.kind != truthKind || one.status != nil && (len(one.status.Said) > 0 || one.status.Failure) {
			return one
		}
		copied := *one
		code, err := strconv.Atoi(strings.NewReplacer("true", "1", "false", "0").Replace(one.text))
		if err != nil {
			code = Computed
		}
		copied.status = m.statusAt(at, code, one.name)
		if old := one.status; old != nil {
			copied.status.Always = copied.status.Always && old.Always
			copied.status.Tested = old.Tested
			copied.status.Matched = copied.status.Matched || old.Matched
		}
		copied.status.Always = copied.status.Always && v.kind != choiceKind
		return &copied
	})
}

// asStatus returns a value that is given to exit as statuses.
func (m *machine) asStatus(v *value, at Line) *value {
	return m.stamped(v, at).each(func(one *value) *value {
		switch {
		case m.dead:
			return unknown
		case one.kind == nothingKind:
			return numberOf(0)
		case one.status == nil || one.kind == unknownKind:
			return &value{status: m.statusAt(at, Computed, "")}
		}
		one.status.Answered, one.status.Complained = one.status.Answered || m.answered, one.status.Complained || m.complained
		return one
	})
}

// exit ends the program.
func (m *machine) exit(status *value) {
	m.exits.results, m.exits.paths = append(m.exits.results, status), append(m.exits.paths, m.path)
	m.flow = exited
}

// mayLose notes the statuses of 2 in a value, which are lost unless something looks at them or ends with them.
func (m *machine) mayLose(v *value, loss Loss) {
	for _, one := range v.choices() {
		if status := one.status; status != nil && status.Code == 2 && status.Loss == 0 && !m.dead && len(m.Lost) < maxFindings {
			status.Loss = loss
			m.Lost = append(m.Lost, status)
		}
	}
}

func (m *machine) finishStatus(statuses *value) {
	ended := map[*Status]bool{}
	for _, one := range statuses.choices() {
		if one.status != nil && !ended[one.status] {
			ended[one.status] = true
			m.Endings = append(m.Endings, one.status)
		}
	}
	m.Lost = slices.DeleteFunc(m.Lost, func(status *Status) bool { return status.Tested || ended[status] })
}
