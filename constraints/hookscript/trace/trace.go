// Package trace follows a hook's command through its shell, Python and JavaScript, without running any of it.
//
// It takes every branch that may be taken, enters each function with the arguments of its call, and knows of each value only what the
// code spells out. Whatever it does not understand is an unknown value, of which nothing is claimed.
package trace

import (
	"mvdan.cc/sh/v3/syntax"

	"hubspoke/constraints/hookscript/ast"
	"hubspoke/internal/text/diag"
)

// Line is a place in a script, or in the hook's command if File is empty.
type Line struct {
	diag.Position
	Text string
}

// Script is a file that a command names. It has neither tree if it could not be parsed.
type Script struct {
	Source *diag.Source
	Shell  *syntax.File
	Code   *ast.File
	// Word is the index of the word that names it, and Started reports that it is the program, not an argument of a wrapper.
	Word    int
	Started bool
}

// Files gives a trace the scripts of a hook.
type Files interface {
	// Named returns the scripts that a command in a script names.
	Named(from *diag.Source, call *syntax.CallExpr) []Script
	// Imported returns the module that a script imports by a name, and reports whether the name is for code of the author's own.
	Imported(from *diag.Source, name string) (module Script, isOwn bool)
	// Shell parses shell code, or returns nil.
	Shell(text string) *syntax.File
}

// Input is where a hook looks for what it is told. The Text of each Line is a name.
type Input struct {
	// ReadsStdin reports that it may read its standard input.
	ReadsStdin bool
	// Variables are those that it takes from its environment.
	Variables []*Variable
	// Fields are those that it reads from the event, with dots between the names of a path.
	Fields []Line
	// MoreFields reports that it hands the event to code that was not followed, which may read other fields.
	MoreFields bool
	// Rereads are the places where it reads its standard input, which it has already read to the end.
	Rereads []Line
	// Displaced are the places where a program reads its standard input, on which it was given its own code.
	Displaced []Line
	// Arguments are the places where a script takes its input from an argument that it is not given.
	Arguments []Line
	// Unexpanded are the places where it opens a path that starts with a variable's name, and not with its value.
	Unexpanded []Line
}

// Variable is what a hook does with a variable of its environment.
type Variable struct {
	Line
	// Supplied reports that it sets the variable itself, or has a default that is of use.
	Supplied bool
	// Tested reports that it looks whether there is a value, and Folder that it starts a path with it.
	Tested, Folder bool
	// Optional reports that the shell is told what to do without it.
	Optional bool
}

// Output is what a hook prints.
type Output struct {
	// Prints are the objects that it writes to its standard output, and PlainText is what else it writes there.
	Prints    []Object
	PlainText []Line
	// MayAnswer reports that something on its standard output may be JSON for the client.
	MayAnswer bool
	// Unserialised are the places where it prints an answer as Python or JavaScript shows an object, which is not JSON.
	Unserialised []Line
	// Malformed are the answers that it puts together as text, and that are not JSON. Text says why.
	Malformed []Line
	// Strays are the places where it always prints something more, before or after an answer.
	Strays []Line
	// Misdirected are the decisions that it writes to its standard error.
	Misdirected []Line
}

// Message is something that a hook writes, with Hole for each part that is unknown.
type Message struct {
	Line
	Stderr bool
}

// Hole stands for an unknown part of a text.
const Hole = "\x00"

// Loss is the way in which a status fails to become the hook's.
type Loss int

// The ways to lose a status.
const (
	InSubshell Loss = iota + 1
	InProgram       // whatever started the script goes on without it
	Caught          // Python's exit is an exception
	Returned        // the caller does not use the value
	Overridden      // a trap exits with 0
	Replaced        // process.exit overrides process.exitCode
)

// Computed is the Code of a status that is not spelt out.
const Computed = -1

// Status is an exit status, with what led to it. Text has the names of the constant, the error and the function that it comes from.
type Status struct {
	Line
	Code int
	// Said is what was written in the branch that leads to it.
	Said []Message
	// Always reports that it is in no branch, and Failure that it is in one that handles an error.
	Always, Failure bool
	// Matched reports that its branch was chosen by a test of what the tool or the prompt says.
	Matched bool
	// Thrown reports that it comes from an error that nothing catches.
	Thrown bool
	// Informed, Answered and Complained report that the event was read, and that JSON or an error may have been written, by then.
	Informed, Answered, Complained bool
	// Tested reports that the code looks at it, or picks between it and 2.
	Tested bool
	Loss   Loss
}

// Result is what a trace has found.
type Result struct {
	Input
	Output
	// Endings are the statuses with which the hook's code says to end, and Lost the statuses of 2 that nothing looks at.
	Endings, Lost []*Status
	// Aborts are the places where set -e ends a script because grep finds nothing, just before the script tests for that.
	Aborts []Line
	// Modules are the author's own modules that it imports.
	Modules []*diag.Source
	// Remapped reports that a trap, a wrapper or a listener for the exit may replace any status.
	Remapped bool
	// EndsInTrap reports that an EXIT trap may exit, so that a command which fails need not make the hook fail.
	EndsInTrap bool
	// Partial reports that some of the code that may run was not followed.
	Partial bool
}

// Run follows a command. If that takes too long, it finds nothing.
func Run(command *diag.Source, file *syntax.File, files Files) Result {
	m := newMachine(files)
	statuses := m.runProgram(func() *value { return m.shellScript(Script{Source: command, Shell: file}, &arguments{}) })
	if m.exhausted() {
		return Result{Partial: true}
	}
	m.Partial = m.Partial || m.searchesElsewhere && len(m.Modules) == 0
	m.finishInput()
	m.finishStatus(statuses)
	for _, function := range m.functions {
		m.Partial = m.Partial || function.named && !function.called && !function.isExported
	}
	return m.Result
}
