package trace

import (
	"cmp"
	"maps"
	"slices"

	"hubspoke/internal/text/diag"
)

// The limits on one trace. It may take a number of steps for each byte of its scripts, so that its time stays linear.
const (
	baseSteps    = 2000
	stepsPerByte = 8
	maxSteps     = 300_000
	maxCalls     = 16
	maxScripts   = 16
	maxMessages  = 8
	maxFindings  = 500
)

// flow says whether the code goes on, and else how it was left. The nearer way out is the smaller.
type flow int

const (
	running flow = iota
	broke
	returned
	exited
)

// path is what is known of the way to a place in the code.
type path struct {
	flow flow
	// depth counts the branches around it.
	depth int
	// dead reports that only an argument that is not given leads here, and failure that only an error does.
	dead, failure bool
	// cause has the traits of the condition of the last branch. said and pending are what was written, and set as the status, since.
	cause   traits
	said    []Message
	pending *value
	// latelyText and latelyAnswer were printed on some way here, and no branch has parted that way from the others since.
	latelyText, latelyAnswer *Line
	// flagged reports that a flag has led here, which may rule out some choices of other values.
	flagged bool

	// These hold on every way here: the input was read to its end, and plain text or an answer was printed.
	drained      bool
	text, answer *Line
	// These hold on some way here. unfinished is for JSON that is printed in pieces, and filled for output that is captured.
	informed, answered, complained, unfinished, filled bool
}

// cell holds the value of a variable or a member.
type cell struct {
	value *value
	// born is the time at which its scope or object was made. A branch that began before then need not restore it.
	born     int
	variable bool
}

type change struct {
	cell *cell
	old  *value
}

// frame is a call of a function.
type frame struct {
	name        string
	born, depth int
	results     []*value
	paths       []path
}

type machine struct {
	Result
	path
	process
	files  Files
	source *diag.Source
	scope  *scope
	frame  *frame

	steps, budget, clock, calls int
	journal                     []change
	// scripts has those that were entered, and whether they are being followed now.
	scripts   map[*diag.Source]bool
	functions []*function
	variables map[string]*Variable
	// stored has the fields of the event that the code sets itself.
	stored map[string]bool
	noted  map[notice]bool
	// searchesElsewhere reports that Python was told of another folder with modules.
	searchesElsewhere bool
	// drainDepth is the depth of the branch that read the input.
	drainDepth int
}

type notice struct {
	list *[]Line
	line Line
}

func newMachine(files Files) *machine {
	return &machine{
		files: files, budget: baseSteps, frame: &frame{}, process: process{stdin: &value{kind: inputKind}, out: stdout, err: stderr},
		scripts: map[*diag.Source]bool{}, variables: map[string]*Variable{}, stored: map[string]bool{}, noted: map[notice]bool{},
	}
}

func (m *machine) exhausted() bool { return m.steps > min(m.budget, maxSteps) }

// step counts one step, and reports whether the code goes on.
func (m *machine) step() bool {
	m.steps++
	return m.flow == running && !m.exhausted()
}

func (m *machine) tick() int {
	m.clock++
	return m.clock
}

// inScript follows a script, unless that would go round in a circle or past the limit.
func (m *machine) inScript(source *diag.Source, follow func()) {
	active, known := m.scripts[source]
	if active || !known && len(m.scripts) > maxScripts {
		m.Partial = true
		return
	}
	if !known {
		m.budget += stepsPerByte * len(source.Text)
	}
	outer := m.source
	m.source, m.scripts[source] = source, true
	follow()
	m.source, m.scripts[source] = outer, false
}

// add puts a line in a list, once.
func (m *machine) add(list *[]Line, line Line) {
	if key := (notice{list, line}); !m.noted[key] && len(*list) < maxFindings {
		m.noted[key] = true
		*list = append(*list, line)
	}
}

// note is add for what counts only if it can be reached.
func (m *machine) note(list *[]Line, line Line) {
	if !m.dead {
		m.add(list, line)
	}
}

func (l Line) saying(text string) Line { return Line{l.Position, text} }

func (m *machine) set(c *cell, v *value) {
	m.journal = append(m.journal, change{c, c.value})
	c.value = v
}

// undo restores the cells that are older than a time, and returns the values that they had got.
func (m *machine) undo(mark, began int) map[*cell]*value {
	if len(m.journal) == mark {
		return nil
	}
	changed := map[*cell]*value{}
	for _, entry := range slices.Backward(m.journal[mark:]) {
		m.steps++
		if entry.cell.born < began {
			if _, seen := changed[entry.cell]; !seen {
				changed[entry.cell] = entry.cell.value
			}
			entry.cell.value = entry.old
		}
	}
	m.journal = m.journal[:mark]
	return changed
}

// fork follows each arm from the same start, and goes on from all that may hold after any of them.
func (m *machine) fork(arms ...func()) {
	before, kept := m.path, 0
	var paths []path
	changes := map[*cell][]*value{}
	for _, arm := range arms {
		mark, began := len(m.journal), m.tick()
		m.path = before
		m.depth, m.said, m.pending = before.depth+1, nil, nil
		m.latelyText, m.latelyAnswer = nil, nil
		arm()
		changed := m.undo(mark, began)
		if m.flow == exited {
			continue
		}
		if m.flow == returned {
			maps.DeleteFunc(changed, func(c *cell, _ *value) bool { return c.variable && c.born >= m.frame.born })
		}
		for c, v := range changed {
			changes[c] = append(changes[c], v)
		}
		kept++
		paths = append(paths, m.path)
	}
	for c, values := range changes {
		if len(values) < kept {
			values = append(values, c.value)
		}
		m.set(c, either(values...))
	}
	m.join(before, paths)
}

// maybe follows code that may not run.
func (m *machine) maybe(arm func()) { m.fork(arm, func() {}) }

// join goes on from several paths, which all began as one.
func (m *machine) join(before path, paths []path) {
	nearest := exited
	for _, p := range paths {
		nearest = min(nearest, p.flow)
	}
	paths = slices.DeleteFunc(paths, func(p path) bool { return p.flow != nearest })
	if slices.ContainsFunc(paths, func(p path) bool { return !p.dead }) {
		paths = slices.DeleteFunc(paths, func(p path) bool { return p.dead })
	}
	if len(paths) == 0 {
		m.path, m.flow = before, exited
		return
	}
	m.path = paths[0]
	for _, p := range paths[1:] {
		m.merge(p, before)
	}
	if len(paths) > 1 {
		m.said, m.pending = mergedMessages(before.said, m.said), cmp.Or(m.pending, before.pending)
		m.latelyText, m.latelyAnswer = cmp.Or(m.latelyText, before.latelyText), cmp.Or(m.latelyAnswer, before.latelyAnswer)
	}
	m.depth, m.cause = before.depth, m.cause&^fromSetUp|before.cause&fromSetUp
}

func (p *path) merge(other, before path) {
	switch {
	case p.failure && !other.failure:
		p.said, p.cause, p.latelyText, p.latelyAnswer = other.said, other.cause, other.latelyText, other.latelyAnswer
	case p.failure == other.failure:
		p.said, p.cause = mergedMessages(p.said, other.said), before.cause
		p.latelyText, p.latelyAnswer = cmp.Or(p.latelyText, other.latelyText), cmp.Or(p.latelyAnswer, other.latelyAnswer)
	}
	p.failure, p.drained, p.pending = p.failure && other.failure, p.drained && other.drained, cmp.Or(p.pending, other.pending)
	if other.text == nil {
		p.text = nil
	}
	if other.answer == nil {
		p.answer = nil
	}
	p.informed, p.answered, p.complained = p.informed || other.informed, p.answered || other.answered, p.complained || other.complained
	p.unfinished, p.filled, p.flagged = p.unfinished || other.unfinished, p.filled || other.filled, before.flagged
}

func mergedMessages(first, second []Message) []Message {
	all := slices.Clip(first)
	for _, message := range second {
		if !slices.Contains(all, message) {
			all = append(all, message)
		}
	}
	return all[max(len(all)-maxMessages, 0):]
}

// branch follows the arms that a condition may choose.
func (m *machine) branch(condition *value, then, otherwise func()) {
	condition.noteTested()
	holds, known := condition.truth()
	if known && condition.traits&fromArgument == 0 {
		if holds {
			then()
		} else {
			otherwise()
		}
		return
	}
	arm := func(follow func(), taken bool) func() {
		return func() {
			m.dead, m.cause = m.dead || known && !taken, traitsOf(condition)
			m.flagged = m.flagged || m.cause&fromFlag != 0
			// A check may give its reason, and leave the exit to its caller.
			if status := condition.spoken(); status != nil {
				m.said = status.Said
				m.cause &^= fromMatch
				if status.Matched {
					m.cause |= fromMatch
				}
			}
			follow()
		}
	}
	m.fork(arm(then, holds), arm(otherwise, !holds))
}

func (v *value) noteTested() {
	for _, one := range v.choices() {
		if one.variable != nil {
			one.variable.Tested = true
		}
		if one.status != nil {
			one.status.Tested = true
		}
	}
}

// loop follows a body that may run any number of times, as if that were once or never.
func (m *machine) loop(cause *value, body func()) {
	m.maybe(func() {
		m.cause = traitsOf(cause)
		m.breakable(body)
	})
}

func (m *machine) breakable(body func()) {
	body()
	if m.flow == broke {
		m.flow = running
	}
}

// call follows the body of a function, which gives its value if it runs to its end.
func (m *machine) call(f *function, body func() *value) *value {
	if f.active || m.calls >= maxCalls {
		return unknown
	}
	before, caller, scope, source, code := m.path, m.frame, m.scope, m.source, m.code
	called := &frame{name: f.name, born: m.tick(), depth: m.depth}
	m.frame, m.source, m.code, f.active, f.called = called, f.source, f.file, true, true
	m.calls++
	if last := body(); m.flow == running {
		m.leave(last)
	}
	m.calls--
	m.frame, m.scope, m.source, m.code, f.active = caller, scope, source, code, false
	m.join(before, called.paths)
	if len(called.paths) > 1 {
		m.cause = before.cause
	}
	return either(called.results...)
}

// leave returns from a function.
func (m *machine) leave(result *value) {
	m.frame.results = append(m.frame.results, result.with(m.cause&fromMatch))
	m.frame.paths = append(m.frame.paths, m.path)
	m.flow = returned
}
