package hookscript

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/internal/claude"
)

var (
	plainShellPattern = newPattern(`^#!\s*\S*/(env\s+)?(da)?sh(\s|$)`, "sh")
	// asksShellPattern matches a script that finds out which shell runs it.
	asksShellPattern = newPattern(`BASH_VERSI|ZSH_VERSION|\$\{?BASH\b`, "BASH", "ZSH")
)

// BareObstacle is Obstacle for a script without a #! line that a hook's own command starts, which leaves it to sh.
func (p Place) BareObstacle(script Script) (obstacle Obstacle, found bool) {
	file := p.Text(script.Path)
	if file == nil || !script.Direct || strings.HasPrefix(file.Text, "#!") {
		return obstacle, false
	}
	// A batch file that starts with a colon is written for both cmd and the shell.
	if !isShell(file) && path.Ext(file.Name) != "" && !strings.HasPrefix(file.Text, ":") {
		return obstacle, false
	}
	parsed, _ := p.parseScript(file.Source)
	return bashObstacle(file, parsed)
}

// bashObstacle is Obstacle for a script that sh runs.
func bashObstacle(file *claude.File, parsed *syntax.File) (obstacle Obstacle, found bool) {
	if parsed == nil || asksShellPattern.occursIn(file.Text) || restartsPattern.occursIn(file.Text) {
		return obstacle, false
	}
	used := bashSyntax(parsed)
	return Obstacle{"it uses " + used + ", which the sh of Debian and Ubuntu lacks", "start it with bash", false}, used != ""
}

// bashSyntax returns the first piece of syntax on which dash, the sh of Debian and Ubuntu, fails.
func bashSyntax(file *syntax.File) (found string) {
	for _, statement := range file.Stmts {
		// Anywhere else, the script may be trying whether it works.
		if argv := wordsOf(statement); len(statement.Redirs) == 0 && slices.Contains(argv, "pipefail") && argv[0] == "set" {
			return "pipefail"
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if found == "" {
			found = bashNode(node)
		}
		return found == ""
	})
	return found
}

func bashNode(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.TestClause:
		return "[[ ]]"
	case *syntax.ArrayExpr:
		return "an array"
	case *syntax.ProcSubst:
		return "<( )"
	case *syntax.ArithmCmd, *syntax.CStyleLoop:
		return "(( ))"
	case *syntax.ParamExp:
		return bashExpansion(node)
	case *syntax.FuncDecl:
		if node.RsrvWord {
			return "the word function"
		}
	case *syntax.DeclClause:
		if node.Variant.Value == "declare" {
			return "declare"
		}
	case *syntax.Redirect:
		if node.Op == syntax.WordHdoc {
			return "<<<"
		}
	case *syntax.CallExpr:
		switch argv := words(node); {
		case len(argv) == 0:
		case slices.Contains([]string{"source", "mapfile", "readarray", "pushd"}, argv[0]):
			return argv[0]
		case (argv[0] == "[" || argv[0] == "test") && slices.Contains(argv, "=="):
			return "== in a test"
		}
	}
	return ""
}

func bashExpansion(expansion *syntax.ParamExp) string {
	changesCase := []syntax.ParExpOperator{syntax.UpperFirst, syntax.UpperAll, syntax.LowerFirst, syntax.LowerAll}
	switch {
	case expansion.Index != nil:
		return "an array"
	case expansion.Slice != nil:
		return "${name:offset}"
	case expansion.Repl != nil:
		return "${name/old/new}"
	case expansion.Excl:
		return "${!name}"
	case expansion.Exp != nil && slices.Contains(changesCase, expansion.Exp.Op):
		return "${name" + expansion.Exp.Op.String() + "}"
	}
	return ""
}
