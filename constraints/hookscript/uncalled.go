package hookscript

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/internal/text/diag"
)

// uncalledFunctions returns the functions of a shell script that no code which may run names.
// named has the words of such code in all of the hook's scripts. It is added to.
func uncalledFunctions(file *syntax.File, named map[string]bool) (uncalled []*syntax.FuncDecl) {
	visit := func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if node.Name != nil {
				uncalled = append(uncalled, node)
				return false
			}
		case *syntax.CallExpr:
			for _, name := range calledBy(node) {
				named[name] = true
			}
		}
		return true
	}
	syntax.Walk(file, visit)
	for {
		i := slices.IndexFunc(uncalled, func(function *syntax.FuncDecl) bool { return named[function.Name.Value] })
		if i < 0 {
			return uncalled
		}
		body := uncalled[i].Body
		uncalled = slices.Delete(uncalled, i, i+1)
		syntax.Walk(body, visit)
	}
}

// calledBy returns the words of a command that may name a function.
func calledBy(call *syntax.CallExpr) []string {
	argv := words(call)
	switch {
	case len(argv) > 0 && (argv[0] == "echo" || argv[0] == "printf"):
		return nil
	case len(argv) > 1 && argv[0] == "trap":
		return strings.Fields(strings.ReplaceAll(argv[1], ";", " "))
	}
	return argv
}

// skipUncalled returns the commands of a script's uncalled functions.
func (r *reader) skipUncalled(file *syntax.File) map[syntax.Node]bool {
	skipped := map[syntax.Node]bool{}
	for _, function := range uncalledFunctions(file, r.named) {
		r.uncalled = append(r.uncalled, function.Name.Value)
		syntax.Walk(function, func(node syntax.Node) bool {
			if call, simple := node.(*syntax.CallExpr); simple {
				skipped[call] = true
			}
			return true
		})
	}
	return skipped
}

var (
	definitionPattern = newPattern(`(?m)^(?:async )?(?:def|function) (\w+)\(`, "def ", "function ")
	// optionPattern matches a Python branch that is taken only if the script is given an argument.
	optionPattern = newPattern(`(?m)^[ \t]*(?:el)?if (["'][-\w]+["'] in sys\.argv[\[1:\]]*|`+
		`(?:len\(sys\.argv\) *> *1|sys\.argv\[1:?\] *== *\[?["'][-\w]+["']\]?)(?: and .*)?):`, "sys.argv")
	lookupPattern = newPattern(`\b(?:globals|locals|vars|eval)\(|sys\.modules`, "globals(", "locals(", "vars(", "eval(", "sys.modules")
)

// running returns the code with what cannot run blanked: functions that nothing names, and branches for arguments that it is not given.
func (c code) running(hasArguments bool) code {
	if c.language == unknownLanguage || lookupPattern.occursIn(c.Text) {
		return c
	}
	text, bare := []byte(c.Text), []byte(c.bare)
	blank := func(start, end int) {
		for i := start; i < end; i++ {
			if text[i] != '\n' {
				text[i], bare[i] = ' ', ' '
			}
		}
	}
	for match := range optionPattern.all(c.Text) {
		if !hasArguments && !c.inString(match[0]) {
			blank(match[2], c.blockEnd(match[0]))
		}
	}
	functions := map[string][2]int{}
	for match := range definitionPattern.all(c.Text) {
		if !c.inString(match[0]) && !c.isDecorated(match[0]) {
			functions[c.Text[match[2]:match[3]]] = [2]int{match[0], c.functionEnd(match[0], match[3])}
		}
	}
	// Each round drops the functions that only those of the round before named.
	for round, dropped := 0, true; dropped && len(functions) > 0 && round < maxNames; round++ {
		counts := countNames(string(text))
		dropped = false
		for name, span := range functions {
			if counts[name] == 1 {
				blank(span[0], span[1])
				delete(functions, name)
				dropped = true
			}
		}
	}
	return code{diag.NewSource(c.Name, string(text)), c.language, string(bare)}
}

func countNames(text string) map[string]int {
	counts := map[string]int{}
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		counts[name]++
	}
	return counts
}

// isDecorated reports whether the line at an offset has a decorator above it, which may call the function and use its value.
func (c code) isDecorated(offset int) bool {
	start := c.lineStart(offset)
	if start == 0 || c.language != python {
		return false
	}
	above := c.restOfLine(c.lineStart(start - 1))
	return strings.HasPrefix(above, "@") || strings.HasPrefix(above, ")")
}

// blockEnd returns the end of the Python block whose first line starts at an offset.
func (c code) blockEnd(start int) int {
	end, indent := start, indentOf(c.bare[start:])
	for line := range strings.Lines(c.bare[start:]) {
		if rest := strings.TrimSpace(line); end > start && rest != "" && rest[0] != ')' && indentOf(line) <= indent {
			break
		}
		end += len(line)
	}
	return end
}

// functionEnd returns the end of a function, given where it starts and its parameters open. It returns the start if it finds none.
func (c code) functionEnd(start, parameters int) int {
	if c.language == python {
		return c.blockEnd(start)
	}
	end := c.closing(parameters)
	if end < 0 || !strings.HasPrefix(c.bare[end:], ") {") {
		return start
	}
	return max(c.closing(end+len(") "))+1, start)
}
