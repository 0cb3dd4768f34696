package hookscript

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/internal/claude"
)

// IsRunner reports whether a program runs a script that is named among its arguments.
func IsRunner(name string) bool {
	return isInterpreter(path.Base(name)) || slices.Contains([]string{"npm", "npx", "pnpm", "poetry"}, name)
}

// IsInline reports whether a command gives an interpreter its code, or a module's name, in place of a file.
func IsInline(argv []string) bool {
	for _, word := range argv[1:] {
		if slices.Contains([]string{"-c", "-lc", "-e", "-m", "-p", "--eval", "/c", "-Command"}, word) {
			return isInterpreter(path.Base(argv[0])) || argv[0] == "cmd"
		}
		if !strings.HasPrefix(word, "-") && word != "run" && !isInterpreter(word) {
			break
		}
	}
	return false
}

// IsPrivate reports whether a path leads into one person's home folder.
func IsPrivate(name string) bool {
	if drive, rest, found := strings.Cut(strings.ReplaceAll(name, `\`, "/"), ":/Users/"); found && len(drive) == 1 {
		name = "/Users/" + rest
	}
	rest, found := strings.CutPrefix(name, "/Users/")
	if !found {
		rest, found = strings.CutPrefix(name, "/home/")
	}
	user, _, _ := strings.Cut(rest, "/")
	return found && user != "" && !strings.ContainsAny(user, "$%") &&
		!slices.Contains([]string{"linuxbrew", "Shared", "Public", "node", "vscode"}, user)
}

// Command is what the words of a hook's own command show.
type Command struct {
	// Unquoted are the words in which a folder's variable stands outside quotes, as they are written.
	Unquoted []string
	// Unexpanded are the programs whose folder's variable stands in single quotes.
	Unexpanded []string
	// Relative are the programs named by a path from the working folder, and Private those in someone's home folder.
	Relative, Private []string
	// InProject are the paths after $CLAUDE_PROJECT_DIR of the programs that it cannot do without.
	InProject []string
	// Moves reports that it changes to another folder.
	Moves bool
	// NeedsBash is syntax in it that a plain sh lacks.
	NeedsBash string
}

// Inspect returns what the words of a command show.
func Inspect(command string) (c Command) {
	file := parse(command)
	if file == nil {
		return c
	}
	c.NeedsBash = bashSyntax(file)
	walk(file, func(call *syntax.CallExpr, _ *syntax.Stmt, conditional bool) {
		argv := words(call)
		c.Moves = c.Moves || argv[0] == "cd" || argv[0] == "pushd" || slices.Contains(argv, "--directory") || slices.Contains(argv, "--cwd")
		started, script := startedBy(argv)
		if name, found := strings.CutPrefix(started, "$CLAUDE_PROJECT_DIR/"); found && !conditional && !strings.Contains(command, "||") {
			c.InProject = append(c.InProject, name)
		}
		for i, word := range call.Args {
			written := command[word.Pos().Offset():word.End().Offset()]
			switch {
			case argv[0] == "echo" || argv[0] == "printf":
			case slices.ContainsFunc(word.Parts, isFolderVariable):
				c.Unquoted = append(c.Unquoted, written)
			case argv[i] != started || IsInline(argv):
			case strings.HasPrefix(written, "'${CLAUDE_P"), strings.HasPrefix(written, "'$CLAUDE_P"):
				c.Unexpanded = append(c.Unexpanded, written)
			case IsPrivate(started):
				c.Private = append(c.Private, started)
			case !c.Moves && isRelative(started, script.Direct):
				c.Relative = append(c.Relative, started)
			}
		}
	})
	return c
}

// isRelative reports whether a program is looked for in the working folder. A command without a slash is looked up on PATH.
func isRelative(word string, direct bool) bool {
	return word != "" && !strings.ContainsAny(word, "$~") && !path.IsAbs(word) && (!direct || strings.Contains(word, "/"))
}

func isFolderVariable(part syntax.WordPart) bool {
	variable, ok := part.(*syntax.ParamExp)
	return ok && variable.Param != nil &&
		slices.Contains([]string{"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR"}, variable.Param.Value)
}

// Obstacle is why a script fails as it starts.
type Obstacle struct {
	Problem, Fix string
	// Certain is false if it fails only on some systems.
	Certain bool
}

// Obstacle returns what keeps a script from running as it is started, if anything does.
func (p Place) Obstacle(script Script) (obstacle Obstacle, found bool) {
	file := p.Text(script.Path)
	if file == nil || strings.TrimSpace(file.Text) == "" {
		return obstacle, false
	}
	first, _, _ := strings.Cut(file.Text, "\n")
	hasShebang := strings.HasPrefix(first, "#!")
	isForeign := slices.Contains([]string{".py", ".js", ".mjs", ".cjs", ".ts", ".rb"}, path.Ext(script.Path))
	// Git may have added the carriage returns on Windows, whose shell copes with them.
	breaksAtCR := runtime.GOOS != "windows" && (script.Direct && hasShebang && strings.HasSuffix(first, "\r") ||
		isShell(file) && slices.ContainsFunc([]string{"then\r\n", " do\r\n", "pipefail\r\n"}, func(ending string) bool {
			return strings.Contains(file.Text, ending)
		}))
	switch {
	case breaksAtCR:
		return Obstacle{"its lines end in CRLF", "save it with LF, and add `eol=lf` for it to .gitattributes", true}, true
	case script.Direct && isForeign && !hasShebang:
		return Obstacle{"it has no #! line, so the shell reads it", "add the line, or start it through its interpreter", true}, true
	case script.Direct && isForeign && file.Encoding == claude.UTF8WithBOM:
		return Obstacle{"a byte order mark hides its #! line", "save it without the mark", true}, true
	case (script.Runner == "node" || strings.HasPrefix(script.Runner, "python")) && isShell(file) && hasShebang && !isForeign &&
		languageOf(file.Source) == unknownLanguage && !restartsPattern.occursIn(file.Text):
		return Obstacle{"it is a shell script, and is given to " + script.Runner, "start it with bash", true}, true
	case script.Runner == "node", script.Direct && hasShebang && strings.HasSuffix(first, "node"):
		return p.NodeObstacle(script.Path)
	case script.Runner == "sh", script.Runner == "bash", script.Sourced(),
		script.Direct && isShell(file) && (!hasShebang || bourneShellPattern.matches(first)):
		return p.shellObstacle(script, file)
	}
	return obstacle, false
}

// shellObstacle is Obstacle for a script that a shell reads.
func (p Place) shellObstacle(script Script, file *claude.File) (obstacle Obstacle, found bool) {
	first := file.Line(1)
	if languageOf(file.Source) != unknownLanguage && !isShell(file) {
		// A script may start itself again with its own interpreter.
		obstacle = Obstacle{"it is no shell script, and is given to " + script.Runner, "start it through its own interpreter", true}
		return obstacle, !restartsPattern.occursIn(file.Text)
	}
	parsed, err := p.parseScript(file.Source)
	if mistake := syntaxMistake(file, err); mistake != "" {
		if strings.Contains(mistake, "here-document") {
			return Obstacle{mistake, "put its end marker on a line of its own, without spaces", true}, true
		}
		return Obstacle{mistake, "correct its syntax", true}, true
	}
	if script.Runner == "sh" || script.Direct && plainShellPattern.matches(first) {
		return bashObstacle(file, parsed)
	}
	return obstacle, false
}

var (
	bourneShellPattern = newPattern(`\b(ba|da)?sh\b`)
	restartsPattern    = newPattern(`\bexec\b.*\$\{?0`, "exec")
	// unbalancedPattern matches the parser's complaints that hold in every shell. It also refuses some things that bash accepts.
	unbalancedPattern = newPattern(`must end with .(fi|done|esac).|must be followed by (.then.|.do.|a statement list)$|` +
		`^.(fi|done|esac|then|elif|do). can only be used|^reached EOF without (closing quote|matching .\{.)`)
	// endsEarlyPattern matches a line after which the shell may read no further, or may read by other rules.
	endsEarlyPattern = newPattern(`(?m)^(exit\b|exec [^<>\d]|alias |#!.*zsh)`)
)

// syntaxMistake describes the parser's error if it is one that stops a shell, or returns "".
func syntaxMistake(file *claude.File, err error) string {
	var mistake syntax.ParseError
	if !errors.As(err, &mistake) || !unbalancedPattern.matches(mistake.Text) && !hasPaddedMarker(file, mistake.Text) {
		return ""
	}
	if endsEarlyPattern.matches(file.Text[:min(int(mistake.Pos.Offset()), len(file.Text))]) {
		return ""
	}
	return fmt.Sprintf("on line %d, %s", mistake.Pos.Line(), mistake.Text)
}

// hasPaddedMarker reports whether the parser complains of a here-document whose end marker stands among spaces, and so ends nothing.
func hasPaddedMarker(file *claude.File, complaint string) bool {
	marker, isUnclosed := strings.CutPrefix(complaint, "unclosed here-document ")
	marker = strings.Trim(marker, "`'\"")
	return isUnclosed && slices.ContainsFunc(strings.Split(file.Text, "\n"), func(line string) bool {
		return line != marker && strings.Trim(line, " \t") == marker
	})
}

// PassesArguments reports whether a command gives a script anything after its name.
func PassesArguments(command string) (passes bool) {
	file := parse(command)
	if file == nil {
		return true
	}
	walk(file, func(call *syntax.CallExpr, _ *syntax.Stmt, _ bool) {
		argv := words(call)
		started, _ := startedBy(argv)
		passes = passes || argv[0] == "xargs" || strings.Contains(started, "/") && argv[len(argv)-1] != started
	})
	return passes
}
