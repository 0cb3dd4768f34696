package hookscript

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/internal/text/diag"
)

// shell reads a command or a shell script. conditional reports that it may not be started at all.
func (r *reader) shell(source *diag.Source, conditional bool) {
	file, _ := r.parseScript(source)
	if file == nil {
		r.Unread = true
		return
	}
	code := withoutShellComments(source.Text)
	r.note(code)
	r.code = append(r.code, code)
	skipped, lost, inherited := r.skipUncalled(file), lostStatuses(file, source.Text), r.statusLost
	defer func() { r.statusLost = inherited }()
	walk(file, func(call *syntax.CallExpr, statement *syntax.Stmt, inBranch bool) {
		if skipped[call] {
			return
		}
		argv := words(call)
		r.statusLost, r.Unread = inherited || lost[call], r.Unread || argv[0] == "eval" || takesCodeFromFile(argv)
		at := lineOf(source, call, strings.Join(argv[1:], " ")+heredoc(statement))
		r.command(source, argv, at, writesFile(statement), conditional || inBranch)
		// Whatever comes after a way out may not be reached.
		conditional = conditional || slices.Contains([]string{"exit", "return", "exec", "source", "."}, argv[0]) ||
			argv[0] == "set" && strings.Contains(at.Text, "e") && strings.Contains(source.Text, "$(")
	})
}

var codeFileOptionPattern = newPattern(`^(-[a-zA-Z]*f|--(from-)?file(=.*)?)$`)

// takesCodeFromFile reports whether a command is a filter whose program or patterns stand in a file, as in jq -f.
func takesCodeFromFile(argv []string) bool {
	switch path.Base(argv[0]) {
	case "jq":
		return slices.ContainsFunc(argv[1:], func(word string) bool {
			return codeFileOptionPattern.matches(word) || strings.HasPrefix(word, "-L")
		})
	case "awk", "sed", "grep":
		return slices.ContainsFunc(argv[1:], codeFileOptionPattern.matches)
	}
	return false
}

// sharesStatus reports whether an exit in a command, or in the script that it names, ends the shell itself.
func sharesStatus(command string) bool {
	return slices.Contains([]string{"exit", "exec", "source", "."}, command)
}

func lineOf(source *diag.Source, node syntax.Node, text string) Line {
	return Line{Position: diag.Position{File: source.Name, Line: int(node.Pos().Line()), Column: 1}, Text: text}
}

func written(source *diag.Source, node syntax.Node) string {
	return source.Text[node.Pos().Offset():node.End().Offset()]
}

func isPipe(command *syntax.BinaryCmd) bool {
	return command.Op == syntax.Pipe || command.Op == syntax.PipeAll
}

func withoutShellComments(text string) string {
	var code strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			code.WriteString(line)
		}
	}
	return code.String()
}

func (r *reader) command(source *diag.Source, argv []string, at Line, redirected, conditional bool) {
	switch name := path.Base(argv[0]); {
	case redirected || slices.Contains([]string{"touch", "rm", "mv", "tee", "mkdir"}, name):
		r.Stateful = true
	case name == "exit" && at.Text == "2":
		r.exitsWithTwo(source, at, conditional)
	case name == "echo" || name == "printf" || name == "cat" || name == "jq":
		r.Says = append(r.Says, at)
		if blockPattern.matches(at.Text) {
			r.block(source, at, conditional || name == "jq" && strings.Contains(at.Text, "if "))
		}
		addsContext := strings.Contains(at.Text, "hookSpecificOutput") && strings.Contains(at.Text, "additionalContext")
		r.AddsContext = r.AddsContext || addsContext && !conditional
	case len(argv) > 2 && isInterpreter(name) && (argv[1] == "-c" || argv[1] == "-e") && source.Name == "":
		inline := diag.NewSource("", argv[2])
		if strings.HasSuffix(name, "sh") {
			r.shell(inline, conditional)
		} else {
			r.other(inline, conditional)
		}
	default:
		r.follow(source, argv, conditional)
	}
}

// follow reads each script that a command names, since a wrapper may take the real one as its argument.
func (r *reader) follow(source *diag.Source, argv []string, conditional bool) {
	started, _ := startedBy(argv)
	for i, word := range argv {
		name, found := r.fileOf(source, word, word == started)
		if found {
			r.hasArguments = i+1 < len(argv)
			r.script(r.Entry(name, argv), conditional || word != started)
		}
		r.Unread = r.Unread || !found && word == started && (argv[0] == "source" || argv[0] == ".")
	}
}

// walk visits each simple command in order, and says whether it stands in a branch, a loop, a function, a pipe or a
// substitution, where it may not run or its output may not be the hook's.
func walk(file *syntax.File, visit func(call *syntax.CallExpr, statement *syntax.Stmt, conditional bool)) {
	var descend func(root syntax.Node, conditional bool)
	descend = func(root syntax.Node, conditional bool) {
		syntax.Walk(root, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Stmt:
				if call, simple := node.Cmd.(*syntax.CallExpr); simple && len(call.Args) > 0 {
					visit(call, node, conditional)
				}
			case *syntax.BinaryCmd:
				piped := isPipe(node)
				descend(node.X, conditional || piped)
				descend(node.Y, conditional || !piped && (node.Op != syntax.AndStmt || !alwaysSucceeds(node.X)))
				return false
			case *syntax.IfClause, *syntax.CaseClause, *syntax.WhileClause, *syntax.ForClause, *syntax.FuncDecl, *syntax.CmdSubst, *syntax.Subshell:
				if !conditional {
					descend(node, true)
					return false
				}
			}
			return true
		})
	}
	descend(file, false)
}

// lostStatuses returns the commands whose exit status is not the script's: a pipe, an || or a later command replaces it.
func lostStatuses(file *syntax.File, text string) map[*syntax.CallExpr]bool {
	lost := map[*syntax.CallExpr]bool{}
	if strings.Contains(text, "$?") || strings.Contains(text, "pipefail") {
		return lost
	}
	var lose func(node syntax.Node, inSubshell bool)
	lose = func(root syntax.Node, inSubshell bool) {
		syntax.Walk(root, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.FuncDecl:
				return false
			case *syntax.Subshell, *syntax.CmdSubst:
				if !inSubshell {
					lose(node, true)
					return false
				}
			case *syntax.CallExpr:
				if len(node.Args) > 0 && (inSubshell || !sharesStatus(node.Args[0].Lit())) {
					lost[node] = true
				}
			}
			return true
		})
	}
	stopsAtFailure := strings.Contains(text, "set -e") || strings.Contains(text, "sh -e") || strings.Contains(text, "errexit")
	for i, statement := range file.Stmts {
		if binary, isBinary := statement.Cmd.(*syntax.BinaryCmd); isBinary && binary.Op != syntax.AndStmt {
			lose(binary.X, false)
		}
		if statement.Background || i+1 < len(file.Stmts) && !stopsAtFailure {
			lose(statement, false)
		}
	}
	return lost
}

func alwaysSucceeds(statement *syntax.Stmt) bool {
	call, simple := statement.Cmd.(*syntax.CallExpr)
	return simple && len(call.Args) > 0 && (call.Args[0].Lit() == "echo" || call.Args[0].Lit() == "printf")
}

// words returns a command's words without quotes, with each variable as $NAME and any other expansion as $.
func words(call *syntax.CallExpr) []string {
	argv := make([]string, len(call.Args))
	for i, word := range call.Args {
		argv[i] = text(word.Parts)
	}
	return argv
}

func text(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(strings.ReplaceAll(part.Value, `\ `, " "))
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			b.WriteString(text(part.Parts))
		case *syntax.ParamExp:
			b.WriteByte('$')
			if part.Param != nil {
				b.WriteString(part.Param.Value)
			}
		default:
			b.WriteByte('$')
		}
	}
	return b.String()
}

func heredoc(statement *syntax.Stmt) string {
	for _, redirect := range statement.Redirs {
		if redirect.Hdoc != nil {
			return text(redirect.Hdoc.Parts)
		}
	}
	return ""
}

func writesFile(statement *syntax.Stmt) bool {
	return slices.ContainsFunc(statement.Redirs, func(redirect *syntax.Redirect) bool {
		return (redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut) && (redirect.N == nil || redirect.N.Value == "1") &&
			!strings.HasPrefix(text(redirect.Word.Parts), "/dev/")
	})
}

func isInterpreter(name string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "node", "python", "python3", "ruby", "perl", "bun", "deno", "tsx", "pwsh", "uv",
		"source", ".", "exec", "env"}, name)
}

// Program returns the word that names what a command runs, past any interpreter and its options.
func Program(argv []string) (word string, direct bool) {
	for i, word := range argv {
		if !isInterpreter(path.Base(word)) && (i == 0 || !strings.HasPrefix(word, "-") && word != "run") {
			return word, i == 0
		}
	}
	return "", false
}

// WithoutFetcher returns a command such as npx -y tsx a.ts as tsx a.ts, and any other as it is.
func WithoutFetcher(argv []string) []string {
	if !slices.Contains([]string{"npx", "bunx", "pnpx", "pnpm", "yarn"}, argv[0]) {
		return argv
	}
	for i, word := range argv[1:] {
		if name, _, _ := strings.Cut(word, "@"); name == "tsx" || name == "ts-node" {
			return append([]string{"tsx"}, argv[i+2:]...)
		}
		// An option with a value may lead to another folder.
		isPlainOption := strings.HasPrefix(word, "-") && !strings.Contains(word, "=") || strings.HasPrefix(word, "--package=")
		if !isPlainOption && word != "dlx" && word != "exec" {
			break
		}
	}
	return argv
}

// startedBy is Program for a hook, with how the file is started. It also looks past a package runner, as in npx tsx.
func startedBy(argv []string) (word string, script Script) {
	argv = WithoutFetcher(argv)
	word, script.Direct = Program(argv)
	for _, before := range argv[:max(slices.Index(argv, word), 0)] {
		switch name := path.Base(before); {
		case isInterpreter(name):
			script.Runner = name
		case before == "run", strings.HasSuffix(script.Runner, "sh") && strings.Trim(before, "-eux") == "":
		default:
			script.Runner = ""
		}
	}
	return word, script
}

func wordsOf(statement *syntax.Stmt) []string {
	if call, simple := statement.Cmd.(*syntax.CallExpr); simple {
		return words(call)
	}
	return nil
}
