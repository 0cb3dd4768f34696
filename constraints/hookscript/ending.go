package hookscript

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/internal/text/diag"
)

// FalseEnding returns a `test && command` with which a hook may end, so that a false test becomes its exit status.
func (p Place) FalseEnding(command string) (at Line, found bool) {
	return ending{Place: p, seen: map[*syntax.Stmt]bool{}}.ofScript(diag.NewSource("", command))
}

// ending follows a shell script to the commands that may be its last.
type ending struct {
	Place
	source *diag.Source
	file   *syntax.File
	// seen keeps a function that is called in many branches, or by itself, from being followed again.
	seen map[*syntax.Stmt]bool
}

func (e ending) ofScript(source *diag.Source) (at Line, found bool) {
	file, _ := e.parseScript(source)
	// A trap may replace the status.
	if file == nil || strings.Contains(source.Text, "trap ") && strings.Contains(source.Text, "EXIT") {
		return at, false
	}
	e.source, e.file = source, file
	return e.ofList(file.Stmts)
}

func (e ending) ofList(statements []*syntax.Stmt) (at Line, found bool) {
	for i, statement := range statements {
		call, simple := statement.Cmd.(*syntax.CallExpr)
		if !simple || len(call.Args) == 0 || call.Args[0].Lit() != "exit" && call.Args[0].Lit() != "return" {
			continue
		}
		if len(call.Args) > 1 && text(call.Args[1].Parts) != "$?" {
			return at, false
		}
		statements = statements[:i]
		break
	}
	if len(statements) == 0 {
		return at, false
	}
	return e.of(statements[len(statements)-1])
}

func (e ending) of(statement *syntax.Stmt) (at Line, found bool) {
	if statement.Negated || statement.Background || e.seen[statement] {
		return at, false
	}
	e.seen[statement] = true
	var branches [][]*syntax.Stmt
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		// To exit with 0 if a test holds is to fail on purpose if it does not.
		if then := written(e.source, command.Y); command.Op == syntax.AndStmt && e.mayBeFalse(command.X) &&
			!strings.Contains(then, "exit 0") && !strings.Contains(then, "return 0") {
			return lineOf(e.source, statement, ""), true
		}
		branches = append(branches, []*syntax.Stmt{command.Y})
	case *syntax.Block:
		branches = append(branches, command.Stmts)
	case *syntax.IfClause:
		for ; command != nil; command = command.Else {
			branches = append(branches, command.Then)
		}
	case *syntax.CaseClause:
		for _, item := range command.Items {
			branches = append(branches, item.Stmts)
		}
	case *syntax.CallExpr:
		return e.ofCall(words(command))
	}
	for _, branch := range branches {
		if at, found = e.ofList(branch); found {
			break
		}
	}
	return at, found
}

func (e ending) ofCall(argv []string) (at Line, found bool) {
	if len(argv) == 0 {
		return at, false
	}
	for _, statement := range slices.Backward(e.file.Stmts) {
		if function, ok := statement.Cmd.(*syntax.FuncDecl); ok && function.Name != nil && function.Name.Value == argv[0] {
			return e.ofList([]*syntax.Stmt{function.Body})
		}
	}
	if len(argv) > 2 && argv[1] == "-c" && bourneShellPattern.matches(path.Base(argv[0])) && e.source.Name == "" {
		return e.ofScript(diag.NewSource("", argv[2]))
	}
	started, _ := startedBy(argv)
	if name, resolved := e.resolve(started); resolved {
		if file := e.Text(name); file != nil && isShell(file) {
			return e.ofScript(file.Source)
		}
	}
	return at, false
}

// mayBeFalse reports whether a statement has a test that an ordinary run can fail.
func (e ending) mayBeFalse(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		return command.Op != syntax.OrStmt && e.mayBeFalse(command.Y) || command.Op == syntax.AndStmt && e.mayBeFalse(command.X)
	case *syntax.CallExpr:
		if len(command.Args) == 0 || !slices.Contains([]string{"[", "test", "grep"}, command.Args[0].Lit()) {
			return false
		}
	case *syntax.TestClause, *syntax.ArithmCmd:
	default:
		return false
	}
	return !e.alwaysHolds(written(e.source, statement))
}

// alwaysHolds reports whether a test is about how the script was started, or about a file that comes with it.
func (e ending) alwaysHolds(test string) bool {
	for match := range fileTestPattern.all(test) {
		word := test[match[2]:match[3]]
		name, found := e.resolve(strings.NewReplacer(`"`, "", "{", "", "}", "").Replace(word))
		if file := e.Text(e.source.Name); !found && file != nil {
			name, found = newShellPaths(e.Place, file, e.file, false).locate(word, 0)
		}
		if found && !e.Tree.Missing(name) {
			return true
		}
	}
	return slices.ContainsFunc([]string{"BASH_SOURCE", "$0", "${0", "CLAUDE_PLUGIN_ROOT", "CLAUDE_ENV_FILE"}, func(name string) bool {
		return strings.Contains(test, name)
	})
}
