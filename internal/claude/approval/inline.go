package approval

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Outside starts the path of a folder outside the project, in a command whose variables have been filled in.
const Outside = "/outside-the-project"

// Cause is why the client refuses a command.
type Cause uint8

// The causes. A rule for the command mends the first and the last; only one for all of Bash mends the others.
const (
	NoRule Cause = iota + 1
	// Unchecked is syntax that the client cannot judge before it runs.
	Unchecked
	ReadsOutside
	WritesFile
	// OtherQuotes is a command whose rule would cover it if both were quoted alike.
	OtherQuotes
)

// Obstacle is the part of a command that the client refuses.
type Obstacle struct {
	Cause Cause
	Part  string
}

// Obstacle returns the first thing that keeps a skill's inline command from running under some permission rules, such as
// Bash(git log *). Where it cannot tell, it finds none.
func (c *Command) Obstacle(rules []string) (obstacle Obstacle, found bool) {
	var patterns []string
	for _, rule := range rules {
		pattern, isBash := strings.CutPrefix(rule, "Bash(")
		pattern = strings.TrimSuffix(pattern, ")")
		if rule == "Bash" || isBash && (pattern == "*" || pattern == "" || pattern == c.text) {
			return Obstacle{}, false
		}
		if isBash {
			patterns = append(patterns, pattern)
		}
	}
	// Most variables that the command itself sets can be followed.
	known := slices.Clone(knownVariables)
	syntax.Walk(c.file, func(node syntax.Node) bool {
		if obstacle.Cause != 0 {
			return false
		}
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil {
				known = append(known, node.Name.Value)
			}
		case *syntax.CaseClause:
			obstacle = Obstacle{Unchecked, "case"}
		case *syntax.Redirect:
			writes := node.Op == syntax.RdrOut || node.Op == syntax.AppOut
			if target := c.word(node.Word); writes && !strings.HasPrefix(target, "/dev/") && !slices.ContainsFunc(rules, approvesEdits) {
				obstacle = Obstacle{WritesFile, target}
			}
		case *syntax.CallExpr:
			obstacle = c.inCall(node, patterns, known)
			if obstacle.Cause == ReadsOutside && slices.ContainsFunc(rules, approvesFolder) {
				obstacle = Obstacle{}
			}
		}
		return true
	})
	return obstacle, obstacle.Cause != 0
}

func approvesFolder(rule string) bool { return strings.HasPrefix(rule, "Read(") }

func approvesEdits(rule string) bool {
	return strings.HasPrefix(rule, "Edit") || strings.HasPrefix(rule, "Write")
}

func (c *Command) inCall(call *syntax.CallExpr, patterns, known []string) Obstacle {
	for _, arg := range call.Args {
		if part := unchecked(arg, known); part != nil {
			return Obstacle{Unchecked, c.source(part)}
		}
	}
	argv := withoutWrappers(c.words(call))
	if len(argv) == 0 {
		return Obstacle{}
	}
	if slices.Contains([]string{"cat", "ls", "head", "tail", "wc", "find"}, argv[0]) {
		for _, arg := range argv[1:] {
			if strings.HasPrefix(arg, Outside) || strings.HasPrefix(arg, "~/") {
				return Obstacle{ReadsOutside, argv[0]}
			}
		}
	}
	matchesCall := func(pattern string) bool {
		pattern = unquote.Replace(pattern)
		return matches(pattern, unquote.Replace(c.source(call))) || matches(pattern, strings.Join(argv, " "))
	}
	matchesFed := func(pattern string) bool { return matches(unquote.Replace(pattern), strings.Join(argv[1:], " ")) }
	if argv[0] == "xargs" && len(argv) > 1 && slices.ContainsFunc(patterns, matchesFed) {
		return Obstacle{}
	}
	if mayBeReadOnly(argv) {
		return Obstacle{}
	}
	if slices.ContainsFunc(patterns, matchesCall) {
		return c.quotingObstacle(call, patterns)
	}
	if len(argv) > 1 && (argv[0] == "git" || argv[0] == "gh" || argv[0] == "npm") {
		return Obstacle{NoRule, argv[0] + " " + argv[1]}
	}
	return Obstacle{NoRule, argv[0]}
}

// quotingObstacle holds a call against the rules as the client does: as it is written, or with its program's name unquoted.
func (c *Command) quotingObstacle(call *syntax.CallExpr, patterns []string) Obstacle {
	spelt := make([]string, len(call.Args))
	for i, arg := range call.Args {
		spelt[i] = c.source(arg)
	}
	argv, written := c.words(call), strings.Join(spelt, " ")
	// The client writes a command with a variable, a second line or a wrapper anew.
	if strings.ContainsAny(c.source(call), "$\n") || len(withoutWrappers(argv)) < len(argv) {
		return Obstacle{}
	}
	spelt[0] = argv[0]
	if covers(patterns, c.source(call)) || covers(patterns, written) || covers(patterns, strings.Join(spelt, " ")) {
		return Obstacle{}
	}
	return Obstacle{OtherQuotes, written}
}

func (c *Command) words(call *syntax.CallExpr) []string {
	argv := make([]string, len(call.Args))
	for i, arg := range call.Args {
		argv[i] = c.word(arg)
	}
	return argv
}

var unquote = strings.NewReplacer(`"`, "", "'", "")

func (c *Command) word(word *syntax.Word) string { return unquote.Replace(c.source(word)) }

// mayRead are the programs that need no rule with some arguments, besides those that Limits knows. The list errs towards too many.
var mayRead = strings.Fields(`alias arch base64 cal df docker exit expr fd fdfind free getconf groups help history hostname ifconfig info ip
	locale lsof man netstat numfmt pgrep pr ps read set ss tput tsort uptime`)

var gitWriters = strings.Fields(`add am apply checkout cherry-pick clean clone commit fetch init merge mv pull push rebase reset restore
	revert rm switch`)

func mayBeReadOnly(argv []string) bool {
	if len(argv) == 2 && slices.Contains([]string{"--version", "-v", "--help", "-h"}, argv[1]) {
		return true
	}
	if argv[0] == "git" && len(argv) > 1 {
		isPlainConfig := argv[1] == "config" && len(argv) > 2 && strings.Contains(argv[2], ".")
		return !slices.Contains(gitWriters, argv[1]) && !isPlainConfig
	}
	hasAny := func(words ...string) bool {
		return slices.ContainsFunc(argv[1:], func(arg string) bool { return slices.Contains(words, arg) })
	}
	switch argv[0] {
	case "xargs":
		return hasAny("echo", "printf", "wc", "grep", "egrep", "fgrep", "rg", "head", "tail")
	case "find":
		return !hasAny("-exec")
	}
	_, reads := readers[argv[0]]
	return reads || slices.Contains(mayRead, argv[0])
}

// Programs returns the file that each call starts, directly or through an interpreter, unless the command changes its folder.
func (c *Command) Programs() (files []string) {
	moves := false
	syntax.Walk(c.file, func(node syntax.Node) bool {
		if call, isCall := node.(*syntax.CallExpr); isCall && len(call.Args) > 0 {
			argv := withoutWrappers(c.words(call))
			moves = moves || argv[0] == "cd"
			if len(argv) > 1 && slices.Contains([]string{"bash", "sh", "zsh", "python", "python3", "node", "bun", "ruby"}, argv[0]) {
				argv = argv[1:]
			}
			files = append(files, argv[0])
		}
		return true
	})
	if moves {
		return nil
	}
	return files
}

// ExpectsFailure reports whether the command is one call that hides its errors and still passes its failure on.
func (c *Command) ExpectsFailure() bool {
	if len(c.file.Stmts) != 1 {
		return false
	}
	statement := c.file.Stmts[0]
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	hides := slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool {
		return r.N != nil && r.N.Value == "2" && c.word(r.Word) == "/dev/null"
	})
	// For these the client takes exit code 1 as an answer.
	answers := []string{"grep", "egrep", "fgrep", "rg", "find", "diff", "test", "[", "echo"}
	return isCall && hides && len(call.Args) > 0 && !slices.Contains(answers, c.word(call.Args[0])) && !isSureToWork(c.words(call))
}

// isSureToWork reports whether a call only asks what every machine can tell, and names nothing that may be missing.
func isSureToWork(argv []string) bool {
	mayFail := func(arg string) bool {
		switch argv[0] {
		case "date": // Its other options differ between systems.
			return !strings.HasPrefix(arg, "+") && arg != "-u" && !strings.HasPrefix(arg, "-I")
		case "ls":
			if slices.Contains([]string{".", "./", "..", "~"}, arg) {
				return false
			}
		}
		return !strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "--")
	}
	return slices.Contains([]string{"pwd", "date", "ls", "whoami", "id", "uname", "hostname", "env", "printenv", "true"}, argv[0]) &&
		!slices.ContainsFunc(argv[1:], mayFail)
}
