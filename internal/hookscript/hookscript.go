// Package hookscript works out what a hook's command does by reading it, and the scripts that it starts. It runs nothing.
package hookscript

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/internal/claudecode"
	"hubspoke/internal/diag"
)

// The limits on what is read for one hook.
const (
	maxScripts     = 16
	maxScriptBytes = 1 << 20
	maxScriptWords = 30_000
)

// Script is a file in the tree that a hook's own command starts.
type Script struct {
	Path string
	// Direct reports that the file is the program itself, not an interpreter's argument.
	Direct bool
	// Optional reports that the command carries on without it.
	Optional bool
}

// Line is a place in a script, or in the hook's command if File is empty.
type Line struct {
	diag.Position
	Text string
}

// Behaviour is what a hook may do when it runs.
type Behaviour struct {
	// Blocks are the places where it refuses to let the turn end, and Always reports that nothing can avoid one of them.
	Blocks []Line
	Always bool
	// AddsContext reports that it always answers with hookSpecificOutput.additionalContext.
	AddsContext bool
	// Guarded reports that it looks at stop_hook_active.
	Guarded bool
	// Stateful reports that it writes files, reads the transcript or runs code that could not be read, so it may count rounds itself.
	Stateful bool
	// Says is the literal text that it prints.
	Says []Line
}

// Place is where a hook runs from.
type Place struct {
	Tree *claudecode.Tree
	Root *claudecode.Root
}

// resolve turns a word of a command into a path in the tree.
func (p Place) resolve(word string) (string, bool) {
	variable := "$CLAUDE_PLUGIN_ROOT/"
	if p.Root.Kind == claudecode.Project {
		variable = "$CLAUDE_PROJECT_DIR/"
		if relative := strings.TrimPrefix(word, "./"); strings.HasPrefix(relative, ".claude/") {
			word = variable + relative
		}
	}
	rest, found := strings.CutPrefix(word, variable)
	if !found || p.Root.Kind == claudecode.Loose || strings.ContainsAny(rest, "$*?") {
		return "", false
	}
	return path.Join(p.Root.Dir, rest), true
}

// Scripts returns the files of the root that a command starts.
func (p Place) Scripts(command string) []Script {
	file := parse(command)
	if file == nil {
		return nil
	}
	var scripts []Script
	walk(file, func(call *syntax.CallExpr, _ *syntax.Stmt, conditional bool) {
		word, direct := program(words(call))
		if name, found := p.resolve(word); found {
			scripts = append(scripts, Script{Path: name, Direct: direct, Optional: conditional || strings.Contains(command, "||")})
		}
	})
	return scripts
}

// Read returns what a command and its scripts may do.
func (p Place) Read(command string) Behaviour {
	r := reader{Place: p}
	r.shell(diag.NewSource("", command), false)
	return r.Behaviour
}

type reader struct {
	Place
	Behaviour
	seen []string
}

var patterns = sync.OnceValue(func() (p struct{ block, exit, branch, state, output, comment *regexp.Regexp }) {
	p.block = regexp.MustCompile(`decision\\?["']?\]?\s*[:=]>?\s*\\?["']block`)
	p.exit = regexp.MustCompile(`\b(exit|Exit|SystemExit)\s*\(?\s*2\b|exitCode\s*=\s*2\b`)
	p.branch = regexp.MustCompile(`\b(if|unless|while|for|switch|match|case|except|catch|def|function)\b|\?|&&|\|\||=>`)
	p.state = regexp.MustCompile(`(?i)write_?(file|text)|appendFile|open\([^)]*["'][wa]|unlink|\.remove\(|\.touch\(|sqlite|spawn|subprocess|` +
		`(require|import)\(["'.\x60]*[^"')]*[./]|from\s+["']?\.|import\(|sys\.path`)
	p.output = regexp.MustCompile(`print|console\.|std(out|err)|systemMessage|reason|puts`)
	p.comment = regexp.MustCompile(`^\s*(#|//|/?\*)`)
	return p
})

func parse(text string) *syntax.File {
	// The parser recurses, so text that could nest without end is left unread.
	if len(text) > maxScriptBytes || len(strings.Fields(text))+strings.Count(text, "(")+strings.Count(text, "{") > maxScriptWords {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	return file
}

func (r *reader) script(name string, conditional bool) {
	if slices.Contains(r.seen, name) {
		return
	}
	r.seen = append(r.seen, name)
	var file *claudecode.File
	if info, err := fs.Stat(r.Tree.FS, name); err == nil && info.Size() <= maxScriptBytes && len(r.seen) <= maxScripts {
		file = r.Tree.Read(name)
	}
	if file == nil || file.Err != nil || file.Encoding == claudecode.NotUnicode {
		r.Stateful = true
		return
	}
	first, extension := file.Line(1), path.Ext(name)
	if extension == ".sh" || extension == ".bash" || strings.HasPrefix(first, "#!") && strings.HasSuffix(first, "sh") {
		r.shell(file.Source, conditional)
	} else {
		r.other(file.Source, conditional)
	}
}

func (r *reader) block(at Line, conditional bool) {
	r.Blocks, r.Always = append(r.Blocks, at), r.Always || !conditional
}

// other reads a script in any other language, line by line.
func (r *reader) other(source *diag.Source, conditional bool) {
	p, number := patterns(), 0
	for text := range strings.Lines(source.Text) {
		if number++; p.comment.MatchString(text) {
			continue
		}
		at := Line{diag.Position{File: source.Name, Line: number, Column: 1}, text}
		conditional = conditional || p.branch.MatchString(withoutStrings(text))
		r.Guarded = r.Guarded || mentionsGuard(text)
		r.Stateful = r.Stateful || p.state.MatchString(text) || strings.Contains(text, "transcript")
		if p.block.MatchString(text) || p.exit.MatchString(text) {
			r.block(at, conditional)
		}
		if p.output.MatchString(text) {
			r.Says = append(r.Says, at)
		}
	}
}

func withoutStrings(line string) string {
	var b strings.Builder
	for i, part := range strings.FieldsFunc(" "+line, func(r rune) bool { return r == '"' || r == '\'' }) {
		if i%2 == 0 {
			b.WriteString(part + " ")
		}
	}
	return b.String()
}

func mentionsGuard(text string) bool {
	return strings.Contains(text, "stop_hook_active") || strings.Contains(text, "stopHookActive")
}
