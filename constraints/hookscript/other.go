package hookscript

import (
	"path"
	"strings"

	"hubspoke/internal/text/diag"
)

// scriptUse is a script, and what of it reaches the hook.
type scriptUse struct {
	file                                  string
	conditional, statusLost, hasArguments bool
}

// otherScript is other for a file. It reads each once, since one script often serves, or starts, all of a plugin's hooks.
func (r *reader) otherScript(source *diag.Source, conditional bool) {
	key := scriptUse{source.Name, conditional, r.statusLost, r.hasArguments}
	known, found := r.known[key]
	if !found {
		alone := reader{Place: r.Place, statusLost: r.statusLost, hasArguments: r.hasArguments}
		alone.other(source, conditional)
		known = alone.Behaviour
		r.known[key] = known
	}
	r.add(known)
}

// add takes in all that other finds.
func (b *Behaviour) add(more Behaviour) {
	b.Always, b.Guarded, b.Stateful = b.Always || more.Always, b.Guarded || more.Guarded, b.Stateful || more.Stateful
	b.Shared, b.Unread = b.Shared || more.Shared, b.Unread || more.Unread
	b.Blocks = append(b.Blocks, more.Blocks...)
	b.Failures = append(b.Failures, more.Failures...)
	b.Says = append(b.Says, more.Says...)
	b.ForeignVariables = append(b.ForeignVariables, more.ForeignVariables...)
	b.code = append(b.code, more.code...)
}

// other reads a script in any language but shell, line by line.
func (r *reader) other(source *diag.Source, conditional bool) {
	whole, number := newCode(source), 0
	c, code := whole.running(r.hasArguments), whole.Text
	exitsWithMain := exitsWithMainPattern.occursIn(code)
	r.code = append(r.code, code)
	r.ForeignVariables = append(r.ForeignVariables, c.foreignVariables()...)
	// A program from the hook's own folder may keep the count; a test runner does not.
	r.Stateful = r.Stateful || startsProgramPattern.occursIn(code) && ownFolderPattern.occursIn(code)
	r.Unread = r.Unread || importsPattern.occursIn(code)
	r.note(code)
	for text := range strings.Lines(c.Text) {
		number++
		at, bare := Line{Position: diag.Position{File: source.Name, Line: number, Column: 1}, Text: text}, withoutStrings(text)
		r.Unread = r.Unread || r.importsNeighbour(source.Name, text)
		r.Stateful = r.Stateful || statePattern.matches(text)
		conditional = conditional || branchPattern.matches(bare) && !strings.HasPrefix(bare, "def main(")
		switch {
		case blockPattern.matches(text):
			r.block(source, at, conditional)
		case exitPattern.matches(bare) || exitsWithMain && returnsTwoPattern.matches(bare):
			r.exitsWithTwo(source, at, conditional)
		}
		if outputPattern.matches(text) {
			r.Says = append(r.Says, at)
		}
	}
}

// importsNeighbour reports whether a line imports a Python module that lies beside the script.
func (r *reader) importsNeighbour(script, line string) bool {
	module := pythonImportPattern.group(line)
	return module != "" && script != "" && (r.Tree.Lists(path.Dir(script), module+".py") || r.Tree.Lists(path.Dir(script), module))
}
