package hookscript

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/internal/claude"
)

// ReliesOn returns the place where a script takes a folder from a variable of its environment, if it has no way to do without.
func (p Place) ReliesOn(script, variable string) (at Line, found bool) {
	file := p.Text(script)
	if file == nil || !strings.Contains(file.Text, variable) {
		return at, false
	}
	if isShell(file) {
		return p.shellReliesOn(file, variable)
	}
	c := newCode(file.Source)
	first := strings.Index(c.Text, variable)
	if first < 0 || strings.Contains(c.Text, "KeyError") {
		return at, false
	}
	for line := range strings.Lines(c.Text) {
		if strings.Contains(line, variable) && !demandsPattern.matches(strings.ReplaceAll(line, variable, "VARIABLE")) {
			return at, false
		}
	}
	return c.at(first, variable), true
}

// demandsPattern matches Python or JavaScript that fails, or makes a wrong path, if VARIABLE is not set.
var demandsPattern = newPattern(`environ\[["']VARIABLE["']\]\s*(?:$|[^=\s])|` +
	`(?:Path|join)\(\s*(?:os\.)?(?:environ\.get|getenv)\(["']VARIABLE["']\)\s*[,)]|` +
	`(?:join|resolve)\(\s*process\.env\.VARIABLE!?\s*,|\$\{process\.env\.VARIABLE\}/|process\.env\.VARIABLE\s*\+\s*["']/`)

func (p Place) shellReliesOn(file *claude.File, variable string) (at Line, found bool) {
	parsed, _ := p.parseScript(file.Source)
	if parsed == nil {
		return at, false
	}
	code, demands := withoutShellComments(file.Text), 0
	strict := strings.Contains(code, "set -eu") || strings.Contains(code, "set -u")
	syntax.Walk(parsed, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.TestClause:
			return false
		case *syntax.CallExpr:
			return len(node.Args) == 0 || node.Args[0].Lit() != "[" && node.Args[0].Lit() != "test"
		case *syntax.ParamExp:
			startsPath := strings.HasPrefix(strings.TrimPrefix(file.Text[node.End().Offset():], `"`), "/")
			if node.Param != nil && node.Param.Value == variable && node.Exp == nil && (strict || startsPath) {
				if demands++; demands == 1 {
					at = lineOf(file.Source, node, variable)
				}
			}
		}
		return true
	})
	// Any other mention may set the variable, test it or give it a default. A script that knows its own folder may fall back on that.
	hasOtherWay := demands != strings.Count(code, variable) || !strict && strings.Contains(code, "dirname")
	return at, demands > 0 && !hasOtherWay
}
