// Package hookscript works out what a hook's command does by reading it, and the scripts that it starts. It runs nothing.
package hookscript

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/constraints/hookscript/trace"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
)

// The limits on what is read for one hook.
const (
	maxScripts     = 16
	maxScriptBytes = 1 << 20
	maxScriptWords = 30_000
	maxMatches     = 100
	maxSpanBytes   = 16 << 10
	maxNames       = 16
)

// Script is a file in the tree that a hook's own command starts.
type Script struct {
	Path string
	// Direct reports that the file is the program itself, not an interpreter's argument.
	Direct bool
	// Runner is the interpreter that it is given to, whatever its #! line says. It is "" if an option may change how the file is read.
	Runner string
	// Optional reports that the command carries on without it.
	Optional bool
	// Prepared reports that an earlier command may make it or what it needs, or may change its mode.
	Prepared bool
}

// Sourced reports whether the script is read into the shell that names it.
func (s Script) Sourced() bool { return s.Runner == "source" || s.Runner == "." }

// Line is a place in a script, or in the hook's command if File is empty.
type Line = trace.Line

// Behaviour is what the lines of a hook show that it may do, in any language.
type Behaviour struct {
	// Blocks are the places where it refuses to let the turn end, and Always reports that nothing can avoid one of them.
	Blocks []Line
	Always bool
	// Failures are the places where it blocks only because it cannot do its work, as when a program is missing.
	Failures []Line
	// AddsContext reports that it always answers with hookSpecificOutput.additionalContext.
	AddsContext bool
	// Guarded reports that it looks at stop_hook_active.
	Guarded bool
	// Stateful reports that it writes files, reads the transcript or runs code that could not be read, so it may count rounds itself.
	Stateful bool
	// Shared reports that it also serves an event other than a stop, to which its blocks may belong.
	Shared bool
	// Says is the literal text that it prints.
	Says []Line
	// ForeignVariables are the variables that it takes for its input, in a language that Trace does not follow.
	ForeignVariables []Line
	// Unread reports that some of its code could not be read.
	Unread bool

	// code is all that was read, without comments.
	code []string
}

// Mentions reports whether any of the texts stands in the hook's code.
func (b Behaviour) Mentions(texts ...string) bool {
	return slices.ContainsFunc(b.code, func(code string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(code, text) })
	})
}

// Place is where a hook runs from.
type Place struct {
	Tree *claude.Tree
	Root *claude.Root

	known   map[scriptUse]Behaviour
	needs   map[Script][]Need
	parsed  map[string]parsedScript
	scripts map[string]trace.Script
	runs    map[string]Run
	// packages holds what packageOf has found.
	packages map[string]Line
}

// NewPlace returns the place of a root's hooks. It remembers what it has read, and is for one goroutine.
func NewPlace(tree *claude.Tree, root *claude.Root) Place {
	return Place{
		Tree: tree, Root: root, known: map[scriptUse]Behaviour{}, needs: map[Script][]Need{}, parsed: map[string]parsedScript{},
		scripts: map[string]trace.Script{}, runs: map[string]Run{}, packages: map[string]Line{},
	}
}

// resolve turns a word of a command into a path in the tree.
func (p Place) resolve(word string) (string, bool) {
	variable := "$CLAUDE_PLUGIN_ROOT/"
	if p.Root.Kind == claude.Project {
		variable = "$CLAUDE_PROJECT_DIR/"
		if relative := strings.TrimPrefix(word, "./"); strings.HasPrefix(relative, ".claude/") {
			word = variable + relative
		}
	}
	rest, found := strings.CutPrefix(word, variable)
	if !found || p.Root.Kind == claude.Loose || strings.ContainsAny(rest, "$*?") {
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
	prepared := false
	walk(file, func(call *syntax.CallExpr, _ *syntax.Stmt, conditional bool) {
		argv := words(call)
		word, script := startedBy(argv)
		if name, found := p.resolve(word); found {
			script.Path, script.Optional = p.Entry(name, argv), conditional || strings.Contains(command, "||")
			script.Prepared = prepared
			scripts = append(scripts, script)
		}
		prepared = prepared || mayChangeFiles(argv)
	})
	return scripts
}

// Read returns what a command and its scripts may do.
func (p Place) Read(command string) Behaviour {
	var r reader
	named := map[string]bool{}
	// A script may call a function of one that was read before it.
	for range maxScripts {
		r = reader{Place: p, named: named}
		r.shell(diag.NewSource("", command), false)
		if !slices.ContainsFunc(r.uncalled, func(name string) bool { return named[name] }) {
			break
		}
	}
	r.Stateful = r.Stateful || r.Unread
	return r.Behaviour
}

type reader struct {
	Place
	Behaviour
	seen []string
	// statusLost reports that the exit status of what is being read does not become the hook's.
	statusLost bool
	// hasArguments reports that the script that is being read is given some.
	hasArguments bool
	// named has the words that may call a shell function, and uncalled the functions that were skipped.
	named    map[string]bool
	uncalled []string
}

var (
	blockPattern         = newPattern(`decision\\?["']?\]?\s*[:=]>?\s*\\?["']block`, "decision")
	exitPattern          = newPattern(`\b(exit|Exit|SystemExit)\s*\(?\s*2\b|exitCode\s*=\s*2\b`, "xit")
	exitsWithMainPattern = newPattern(`[eE]xit\(\s*(await )?main\(`, "xit(")
	returnsTwoPattern    = newPattern(`\breturn 2;?\s*$`, "return 2")
	branchPattern        = newPattern(`\b(if|elif|else|unless|while|for|switch|match|case|except|catch|def|function)\b|` +
		`\?|&&|\|\||=>|\(\)\s*\{`)
	statePattern = newPattern(`(?i)write_?(file|text)|appendFile|open\([^)]*["'][wa]|unlink|\.remove\(|\.touch\(|`+
		`mkdir|makedirs|sqlite|transcript|(require|import)\(["'.\x60]*[^"')]*[./]|from\s+["']?\.|import\(|sys\.path`,
		"write", "append", "open(", "unlink", "remove(", "touch(", "mkdir", "makedirs", "sqlite", "transcript",
		"require(", "import(", "from", "sys.path")
	startsProgramPattern = newPattern(`spawn|subprocess|execSync|execFile`, "spawn", "subprocess", "exec")
	ownFolderPattern     = newPattern(`__file__|__dirname|import\.meta|PLUGIN_ROOT|\.claude`, "__", "import.meta", "PLUGIN_ROOT", ".claude")
	outputPattern        = newPattern(`print|console\.|std(out|err)|systemMessage|reason|puts`,
		"print", "console.", "std", "systemMessage", "reason", "puts")
	pythonImportPattern = newPattern(`^\s*(?:from|import)\s+(\w+)`, "import")
	otherEventPattern   = newPattern(`(?i)(pre|post)[-_]?tool|user[-_]?prompt[-_]?submit|tool_input|tool_name`,
		"tool", "Tool", "TOOL", "ubmit", "SUBMIT")
	troublePattern     = newPattern(`(?i)command -v|\bwhich[ (]+\S+\s*[>&)]|\busage\s*[:(]|not installed|ImportError`)
	handlerPattern     = newPattern(`\b(except|catch)\b`)
	parsesInputPattern = newPattern(`json\.load|JSON\.parse|JSONDecodeError`)
	importsPattern     = newPattern(`(require|import)\(\s*([^"'\s]|["']\.)|from\s+["']?\.|sys\.path`,
		"require(", "import(", "from", "sys.path")
)

type parsedScript struct {
	file *syntax.File
	err  error
}

func parse(text string) *syntax.File { return parseText(text).file }

func parseText(text string) parsedScript {
	// The parser recurses, so text that could nest without end is left unread.
	if len(text) > maxScriptBytes || len(strings.Fields(text))+strings.Count(text, "(")+strings.Count(text, "{") > maxScriptWords {
		return parsedScript{}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return parsedScript{err: err}
	}
	return parsedScript{file: file}
}

// parseScript parses a file only once. It returns neither a tree nor an error for one that is too long.
func (p Place) parseScript(source *diag.Source) (*syntax.File, error) {
	parsed, known := p.parsed[source.Name]
	if !known || source.Name == "" {
		parsed = parseText(source.Text)
		p.parsed[source.Name] = parsed
	}
	return parsed.file, parsed.err
}

func (r *reader) script(name string, conditional bool) {
	if slices.Contains(r.seen, name) {
		return
	}
	r.seen = append(r.seen, name)
	var file *claude.File
	if len(r.seen) <= maxScripts {
		file = r.Text(name)
	}
	switch {
	case file == nil:
		r.Unread = true
	case isShell(file):
		r.shell(file.Source, conditional)
	default:
		r.otherScript(file.Source, conditional)
	}
}

// Text returns a script, or nil if it is missing, too long or no text.
func (p Place) Text(name string) *claude.File {
	if info, err := fs.Stat(p.Tree.FS, name); err != nil || info.Size() > maxScriptBytes {
		return nil
	}
	if file := p.Tree.Read(name); file != nil && file.Err == nil && file.Encoding != claude.NotUnicode {
		return file
	}
	return nil
}

func isShell(file *claude.File) bool {
	first, extension := file.Line(1), path.Ext(file.Name)
	return extension == ".sh" || extension == ".bash" ||
		strings.HasPrefix(first, "#!") && (strings.HasSuffix(first, "sh") || strings.Contains(first, "sh -"))
}

// exitsWithTwo notes a place where the hook means to block by its status.
func (r *reader) exitsWithTwo(source *diag.Source, at Line, conditional bool) {
	if !r.statusLost {
		r.block(source, at, conditional)
	}
}

func (r *reader) block(source *diag.Source, at Line, conditional bool) {
	if conditional && isFailure(source, at.Line) {
		r.Failures = append(r.Failures, at)
		return
	}
	r.Blocks = append(r.Blocks, at)
	r.Always = r.Always || !conditional
}

// isFailure reports whether the nearest branch above a line is about a missing program, wrong usage or unreadable input.
func isFailure(source *diag.Source, line int) bool {
	const reach, longestLine = 4, 500
	for n := line; n > max(line-reach, 0) && len(source.Line(n)) <= longestLine; n-- {
		text := source.Line(n)
		if troublePattern.matches(text) {
			return true
		}
		code := withoutStrings(text)
		if handlerPattern.matches(code) {
			return parsesInputPattern.matches(source.Line(max(n-2, 1)) + source.Line(max(n-1, 1)) + text)
		}
		if branchPattern.matches(code) {
			break
		}
	}
	return false
}

// note records what code, in any language, shows of the hook as a whole.
func (r *reader) note(code string) {
	for _, spelling := range []string{"stop_hook_active", "stopHookActive", "StopHookActive"} {
		r.Guarded = r.Guarded || strings.Contains(code, spelling)
	}
	r.Stateful = r.Stateful || strings.Contains(code, "transcript")
	r.Shared = r.Shared || otherEventPattern.occursIn(code)
}
