package trace

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/constraints/hookscript/ast"
	"hubspoke/internal/text/diag"
)

// simple follows assignments and a command, and returns the status.
func (m *machine) simple(call *syntax.CallExpr) *value {
	m.shell.substituted = succeeded
	for _, assign := range call.Assigns {
		m.assign(assign, false)
	}
	if len(call.Args) == 0 {
		return m.shell.substituted
	}
	words := m.words(call.Args)
	if m.flow != running || len(words.values) == 0 {
		return unknown
	}
	return m.start(call, words)
}

func (a *arguments) after(count int) *arguments {
	return &arguments{values: a.values[min(count, len(a.values)):], open: a.open}
}

func (a *arguments) texts() []string {
	texts := make([]string, len(a.values))
	for i, v := range a.values {
		texts[i] = v.shown()
	}
	return texts
}

func (m *machine) start(call *syntax.CallExpr, words *arguments) *value {
	name, given, at := words.values[0].shown(), words.after(1), m.lineOf(call)
	if f := m.shell.functions[name]; f != nil {
		return m.callShell(f, given)
	}
	if name == "timeout" && len(given.values) > 1 && !strings.HasPrefix(given.values[0].text, "-") {
		return m.start(call, given.after(1))
	}
	if status := m.control(name, given, at); status != nil {
		return status
	}
	if status := m.filter(filepath.Base(name), given, at); status != nil {
		return status
	}
	if name != "exec" {
		return m.program(call, words)
	}
	if len(given.values) > 0 {
		m.exit(m.asStatus(m.program(call, given), at))
	}
	return succeeded
}

func (m *machine) callShell(f *function, given *arguments) *value {
	outer := m.arguments
	// main "$@" passes on that there are none.
	given.passed = len(given.values) > 0 || !outer.none() || f.name != "main"
	m.arguments = given
	status := m.call(f, func() *value {
		m.scope = m.newScope(m.scope)
		return m.command(f.shell)
	})
	m.arguments = outer
	m.mayLose(status, Returned)
	return status
}

// control has the commands that steer the shell itself.
func (m *machine) control(name string, given *arguments, at Line) *value {
	status := m.shell.last
	if len(given.values) > 0 {
		status = asNumber(given.values[0])
	}
	switch name {
	case "exit":
		m.exit(m.asStatus(status, at))
	case "return":
		m.leave(m.stamped(status, at))
	case "break", "continue":
		m.flow = broke
	case "set", "shopt":
		m.setOptions(given.texts())
	case "shift":
		m.shift(given)
	case "trap":
		m.trap(given.texts())
	case "eval", "kill":
		m.Partial = m.Partial || name == "eval" || !slices.Contains(given.texts(), "-0")
		return unknown
	case "read", "mapfile", "readarray", "getopts", "unset":
		return m.read(name, given.texts(), at)
	case "command", "type", "which", "hash":
		if name == "command" && first(given.values).text != "-v" {
			return nil
		}
		m.writeUnknown(unknown)
		return unknown.with(fromSetUp)
	case "true", ":":
	case "false":
		return numberOf(1)
	case "[":
		return statusOf(testCommand(given.values[:max(len(given.values)-1, 0)]))
	case "test":
		return statusOf(testCommand(given.values))
	default:
		return nil
	}
	return succeeded
}

func (m *machine) setOptions(words []string) {
	on := true
	for _, word := range words {
		switch {
		case word == "--":
			m.arguments = &arguments{open: true}
			return
		case strings.HasPrefix(word, "-"), strings.HasPrefix(word, "+"):
			if on = word[0] == '-'; strings.Contains(word, "e") {
				m.shell.errexit = on
			}
		case word == "errexit":
			m.shell.errexit = on
		case word == "pipefail":
			m.shell.pipefail = on
		case word == "lastpipe":
			m.shell.lastpipe = true
		}
	}
}

func (m *machine) shift(given *arguments) {
	count, err := 1, error(nil)
	if len(given.values) > 0 {
		count, err = strconv.Atoi(given.values[0].text)
	}
	switch {
	case m.arguments.none():
	// In a branch or a loop it may happen any number of times.
	case err != nil || count < 0 || m.depth > m.frame.depth:
		m.arguments = &arguments{open: true}
	default:
		m.arguments = m.arguments.after(count)
		m.arguments.passed = true
	}
}

// trap follows a trap's code where it is set, since it may run at any time from then on.
func (m *machine) trap(words []string) {
	if len(words) < 2 {
		return
	}
	file := m.files.Shell(words[0])
	if file == nil {
		m.Partial = true
		return
	}
	onExit, exits := slices.Contains(words[1:], "EXIT") || words[1] == "0", len(m.exits.results)
	source := m.source
	m.maybe(func() {
		m.source, m.shell.last, m.failure = diag.NewSource(source.Name, words[0]), unknown, true
		m.commands(file.Stmts)
		m.source = source
		m.shell.endsWell = m.shell.endsWell && !onExit || onExit && m.flow == exited && m.depth == 1 &&
			!slices.ContainsFunc(m.exits.results[exits:], func(status *value) bool { return status.text != "0" })
	})
	if slices.Contains(words[1:], "ERR") {
		m.shell.onError = file
	}
	m.EndsInTrap = m.EndsInTrap || onExit && len(m.exits.results) > exits
	// It may replace any status.
	m.Remapped = m.Remapped || (onExit || slices.Contains(words[1:], "ERR")) &&
		slices.ContainsFunc(m.exits.results[exits:], func(status *value) bool { return status.text != "0" })
}

func (m *machine) read(command string, words []string, at Line) *value {
	v, names := unknown, slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !syntax.ValidName(word) })
	if command != "getopts" && command != "unset" {
		if v = m.readInput(at, false); len(names) != 1 || command != "read" || v.kind != inputKind {
			v = madeFrom(v)
		}
	}
	for _, name := range names {
		m.set(m.scope.reach(name), v)
		m.export(name, at)
	}
	return madeFrom(v)
}

// filter has the commands that print something, or read their input.
func (m *machine) filter(name string, given *arguments, at Line) *value {
	switch name {
	case "echo":
		m.write(m.out, echoed(given.values), at)
	case "printf":
		m.printf(given.values, at)
	case "cat", "tee":
		v := unknown
		if name == "tee" || !slices.ContainsFunc(given.texts(), func(word string) bool { return word != "-" && word != "/dev/stdin" }) {
			v = m.readInput(at, true)
		}
		if m.opens(first(given.values), at); name == "cat" && m.out == nowhere {
			m.handOn(v)
		}
		m.write(m.out, v, at)
	case "jq":
		return m.jq(given, at)
	case "grep", "egrep":
		return m.grep(given, at)
	default:
		return nil
	}
	return succeeded
}

func first(values []*value) *value { return at(values, 0) }

func echoed(words []*value) *value {
	escapes := false
	for len(words) > 0 && len(words[0].text) > 1 && words[0].text[0] == '-' && strings.Trim(words[0].text[1:], "neE") == "" {
		escapes, words = escapes || strings.Contains(words[0].text, "e"), words[1:]
	}
	if escapes {
		return withEscapesRead(joinedBy(" ", words))
	}
	return joinedBy(" ", words)
}

func (m *machine) printf(words []*value, at Line) {
	if first(words).text == "--" {
		words = words[1:]
	}
	switch {
	case len(words) == 0:
	case words[0].text == "-v" && len(words) > 1:
		m.set(m.scope.reach(words[1].text), madeFrom(words...))
	// The format is used again for the words that are left over.
	case len(words) > 2 && strings.Count(words[0].text, "%") == 1:
		m.write(m.out, joinedBy("\n", words[1:]), at)
	default:
		m.write(m.out, formatted(withEscapesRead(words[0]), percentPattern, words[1:]), at)
	}
}

func (m *machine) grep(given *arguments, at Line) *value {
	operands, quiet := 0, false
	for _, word := range given.texts() {
		if !strings.HasPrefix(word, "-") {
			operands++
		} else if !strings.HasPrefix(word, "--") {
			quiet = quiet || strings.Contains(word, "q")
		}
	}
	found := unknown
	if operands <= 1 || m.piped {
		text := m.readInput(at, false)
		m.handOn(text)
		found = match(append(slices.Clip(given.values), text)...)
	}
	if !quiet {
		m.writeUnknown(found)
	}
	return found
}

// writeUnknown is for the output of a program. On the hook's own streams it is taken for no answer.
func (m *machine) writeUnknown(v *value) {
	if m.out == stderr {
		m.complained = true
	} else if m.out != stdout {
		m.write(m.out, v, Line{})
	}
}

// quietPrograms are those that give no reason for anything on their standard error.
var quietPrograms = strings.Fields("basename dirname cd pwd date tr sed awk cut head tail sort uniq wc command mkdir git realpath")

// program follows a command that is not part of the shell.
func (m *machine) program(call *syntax.CallExpr, words *arguments) *value {
	name, at := filepath.Base(words.values[0].shown()), m.lineOf(call)
	m.opens(words.values[0], at)
	if status := m.inline(name, words, at); status != nil {
		return status
	}
	status, sourced := (*value)(nil), name == "source" || name == "."
	wrapperBlocks := false
	for _, script := range m.files.Named(m.source, call) {
		given := words.after(len(words.values) - (len(call.Args) - script.Word - 1))
		if words.open || name == "xargs" || len(words.values) < len(call.Args)-script.Word || strings.Contains(m.written(call), "$@") {
			given = &arguments{open: true}
		}
		switch {
		case sourced && script.Started && script.Shell != nil:
			return m.call(&function{source: script.Source}, func() *value { return m.include(script) })
		case script.Started:
			status = m.child(script, given)
			wrapperBlocks = slices.ContainsFunc(status.choices(), func(one *value) bool { return one.status != nil && one.status.Code == 2 })
		default:
			// A wrapper may start it, and most likely ends as it does, unless it has a 2 of its own to give.
			m.Remapped = m.Remapped || wrapperBlocks
			m.maybe(func() { status = either(status, unknown, m.child(script, given)) })
		}
	}
	if status != nil {
		return status
	}
	m.Partial = m.Partial || sourced
	if sourced || isInterpreter(name) {
		m.opens(first(words.values[1:]), at)
	}
	return m.unknownProgram(name, words, at)
}

func (m *machine) unknownProgram(name string, words *arguments, at Line) *value {
	read := unknown
	if m.piped || words.values[len(words.values)-1].text == "-" {
		read = m.readInput(at, false)
	}
	all := append(slices.Clip(words.values), read)
	m.handOn(all...)
	for _, word := range words.values[1:] {
		// It may be a wrapper, such as xargs or timeout.
		if f := m.shell.functions[word.text]; f != nil && word.kind == textKind && !slices.Contains(quietPrograms, name) {
			m.maybe(func() { m.callShell(f, &arguments{open: true}).noteTested() })
		}
	}
	m.complained = m.complained || m.err == stderr && !slices.Contains(quietPrograms, name)
	if m.out == stdout && read.may(jsonKind, textKind) {
		m.MayAnswer, m.answered = true, true
	}
	result := unknown.with(traitsOf(all...) &^ fromArgument)
	m.writeUnknown(result)
	return result.with(varying)
}

func isInterpreter(name string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "node", "python", "python3"}, name)
}

// child follows a script in a process of its own.
func (m *machine) child(script Script, given *arguments) *value {
	status := m.runProgram(func() *value {
		m.process = process{stdin: m.stdin, piped: m.piped, out: m.out, err: m.err, exits: m.exits}
		switch {
		case script.Shell != nil:
			return m.shellScript(script, given)
		case script.Code != nil:
			return m.codeScript(script, given)
		}
		m.Partial, m.MayAnswer, m.answered, m.complained = true, true, true, true
		m.writeUnknown(unknown)
		return unknown
	})
	m.mayLose(status, InProgram)
	return status
}

// inline follows code that is given to an interpreter in an argument, or in a here-document. It returns nil for any other command.
func (m *machine) inline(name string, words *arguments, at Line) *value {
	texts := words.texts()
	var text string
	given, stdin := words.after(3), m.stdin
	switch {
	case !isInterpreter(name):
		return nil
	case len(texts) > 2 && (texts[1] == "-c" && name != "node" || texts[1] == "-e" && name == "node"):
		text = texts[2]
	case m.piped && m.stdin.kind == textKind && (len(texts) == 1 || texts[1] == "-"):
		text, given, stdin = m.stdin.text, words.after(2), ownCode
	default:
		return nil
	}
	m.MoreFields = m.MoreFields || strings.Contains(text, Hole)
	// The empty lines keep its places near those in the script, and a name stands in for what the shell fills in.
	text = strings.Repeat("\n", max(at.Line-1, 0)) + strings.ReplaceAll(text, Hole, "_0")
	m.steps += len(text) / stepsPerByte
	script := Script{Source: diag.NewSource(at.File, text)}
	switch name {
	case "node":
		script.Code, given = ast.Parse(text, ast.JavaScript), &arguments{open: true}
	case "python", "python3":
		script.Code = ast.Parse(text, ast.Python)
	default:
		script.Shell, given = m.files.Shell(text), given.after(1)
	}
	given.passed = true
	outer := m.stdin
	m.stdin = stdin
	defer func() { m.stdin = outer }()
	return m.child(script, given)
}
