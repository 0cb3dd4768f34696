package hookscript

import (
	"path"
	"strings"

	"hubspoke/internal/text/diag"
)

// scriptUse is a script, and what of it reaches the hook.
type scriptUse struct {
	file                                              string
	conditional, statusLost, outputLost, hasArguments bool
}

// otherScript is other for a file. It reads each once, since one script often serves, or starts, all of a plugin's hooks.
func (r *reader) otherScript(source *diag.Source, conditional bool) {
	key := scriptUse{source.Name, conditional, r.statusLost, r.outputLost, r.hasArguments}
	known, found := r.known[key]
	if !found {
		alone := reader{Place: r.Place, statusLost: r.statusLost, outputLost: r.outputLost, hasArguments: r.hasArguments}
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
	b.MayAnswer, b.MayExitWithTwo = b.MayAnswer || more.MayAnswer, b.MayExitWithTwo || more.MayExitWithTwo
	b.Blocks = append(b.Blocks, more.Blocks...)
	b.Failures = append(b.Failures, more.Failures...)
	b.Refusals = append(b.Refusals, more.Refusals...)
	b.Denials = append(b.Denials, more.Denials...)
	b.Swallowed = append(b.Swallowed, more.Swallowed...)
	b.Preventions = append(b.Preventions, more.Preventions...)
	b.Dropped = append(b.Dropped, more.Dropped...)
	b.PlainText = append(b.PlainText, more.PlainText...)
	b.heldText = append(b.heldText, more.heldText...)
	b.Preamble = append(b.Preamble, more.Preamble...)
	b.Misdirected = append(b.Misdirected, more.Misdirected...)
	b.Unserialised = append(b.Unserialised, more.Unserialised...)
	b.Rereads = append(b.Rereads, more.Rereads...)
	b.Says = append(b.Says, more.Says...)
	b.Prints = append(b.Prints, more.Prints...)
	b.Variables = append(b.Variables, more.Variables...)
	b.Fields = append(b.Fields, more.Fields...)
	b.Arguments = append(b.Arguments, more.Arguments...)
	b.code = append(b.code, more.code...)
}

// other reads a script in any language but shell, line by line.
func (r *reader) other(source *diag.Source, conditional bool) {
	whole, number := newCode(source), 0
	c, code := whole.running(r.hasArguments), whole.Text
	exitsWithMain := exitsWithMainPattern.occursIn(code)
	r.code = append(r.code, code)
	r.otherInput(c)
	if !r.outputLost {
		r.otherOutput(c)
	}
	returnsOne := func(code string) bool {
		return exitsWithMain && strings.HasSuffix(strings.TrimRight(code, "; \n"), "return 1")
	}
	// A program from the hook's own folder may keep the count; a test runner does not.
	r.Stateful = r.Stateful || startsProgramPattern.occursIn(code) && ownFolderPattern.occursIn(code)
	r.Unread = r.Unread || importsPattern.occursIn(code)
	r.note(code)
	for text := range strings.Lines(c.Text) {
		number++
		at, bare := Line{diag.Position{File: source.Name, Line: number, Column: 1}, text}, withoutStrings(text)
		r.Unread = r.Unread || r.importsNeighbour(source.Name, text)
		r.Stateful = r.Stateful || statePattern.matches(text)
		conditional = conditional || branchPattern.matches(bare) && !strings.HasPrefix(bare, "def main(")
		switch {
		case blockPattern.matches(text):
			r.block(source, at, conditional)
		case exitPattern.matches(bare) || exitsWithMain && returnsTwoPattern.matches(bare):
			r.exitsWithTwo(source, at, conditional)
		case exitOnePattern.matches(bare) || returnsOne(bare):
			r.exitsWithOne(source, at)
		}
		if outputPattern.matches(text) {
			r.Says = append(r.Says, at)
		}
	}
	r.otherEndings(source, c)
}

var (
	otherStatusPattern = newPattern(`(?:[eE]xit\s*\(|exitCode\s*=|\bexit )\s*[^01)\s"'\x60]`, "xit")
	// Python takes text that is given to exit for a message, and exits with 1.
	exitsWithTextPattern = newPattern(`\b(?:exit|SystemExit)\(\s*f?["']`, "xit(")
	throwPattern         = newPattern(`\b(?:throw new|raise) \w*(?:Error|Exception)\(`, "throw new", "raise ")
	catchesPattern       = newPattern(`\b(?:except|catch|excepthook|uncaughtException|unhandledRejection)\b`, "xcept", "catch", "unhandled")
	returnTwoPattern     = newPattern(`(?m)\breturn 2;?\s*(?:$|\})`, "return 2")
	mainPattern          = newPattern(`\bmain\b`, "main")
	bareMainPattern      = newPattern(`^\s*(?:if .*[:)] +)?(?:(?:await |void )?main\(\)|asyncio\.run\(main\(\)\));?\s*$`)
)

// otherEndings notes the ways to end a script that do not spell its status out.
func (r *reader) otherEndings(source *diag.Source, c code) {
	r.MayExitWithTwo = r.MayExitWithTwo || otherStatusPattern.occursIn(c.Text)
	for match := range exitsWithTextPattern.all(c.Text) {
		if c.language == python && !c.inString(match[0]) {
			r.exitsWithOne(source, c.at(match[0], ""))
		}
	}
	for match := range throwPattern.all(c.Text) {
		at := c.at(match[0], "")
		// Code that was not read may catch it.
		if !r.Unread && !c.inString(match[0]) && saysAbove(source, at.Line, denialPattern) && !catchesPattern.occursIn(c.Text) &&
			!c.precedesInput(match[0]) {
			r.Refusals = append(r.Refusals, at)
		}
	}
	for match := range returnTwoPattern.all(c.Text) {
		if !c.inString(match[0]) && c.functionAround(match[0]) == "main" && c.dropsMain() {
			r.Dropped = append(r.Dropped, c.at(match[0], ""))
			return
		}
	}
}

// precedesInput reports whether an offset is reached before the input is read, so that it cannot be about the input.
func (c code) precedesInput(offset int) bool {
	return c.functionAround(offset) == "" && !stdinPattern.matches(c.bare[:offset]) && stdinPattern.matches(c.bare[offset:])
}

// dropsMain reports whether main is called, and nothing uses what it returns.
func (c code) dropsMain() (called bool) {
	for match := range mainPattern.all(c.bare) {
		start := c.lineStart(match[0])
		switch line := c.restOfLine(start); {
		case c.isDecorated(start), strings.HasPrefix(strings.TrimSpace(c.bare[start+len(line):]), "."):
			return false
		case bareMainPattern.matches(line):
			called = true
		case !functionPattern.matches(line) && !strings.Contains(line, "require.main"):
			return false
		}
	}
	return called
}

// importsNeighbour reports whether a line imports a Python module that lies beside the script.
func (r *reader) importsNeighbour(script, line string) bool {
	module := pythonImportPattern.group(line)
	return module != "" && script != "" && (r.Tree.Lists(path.Dir(script), module+".py") || r.Tree.Lists(path.Dir(script), module))
}

// withoutComments empties the comments and docstrings of Python, JavaScript and their like, and keeps every line in place.
func withoutComments(text string) string {
	var (
		b strings.Builder
		// closing ends the comment or docstring that is open, and inText reports that a long string is.
		closing string
		inText  bool
	)
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		for _, marks := range [][2]string{{`"""`, `"""`}, {"'''", "'''"}, {"/*", "*/"}} {
			if rest, opens := strings.CutPrefix(strings.TrimSpace(line), marks[0]); opens && closing == "" && !inText {
				line, closing = rest, marks[1]
			}
		}
		if closing != "" {
			var closed bool
			if _, line, closed = strings.Cut(line, closing); closed {
				closing = ""
			}
		}
		inText = inText != ((strings.Count(line, `"""`)+strings.Count(line, "'''"))%2 == 1)
		b.WriteString(line[:commentStart(line)] + "\n")
	}
	return b.String()
}

// commentStart returns where a line's # or // comment starts, or its length.
func commentStart(line string) int {
	blanked := withoutStrings(line)
	for i := range len(blanked) {
		if (i == 0 || blanked[i-1] == ' ' || blanked[i-1] == '\t') && (blanked[i] == '#' || strings.HasPrefix(blanked[i:], "//")) {
			return i
		}
	}
	return len(line)
}

// withoutStrings returns a line of the same length, with the inside of each string blanked.
func withoutStrings(line string) string {
	blanked := []byte(line)
	var quote byte
	escaped := false
	for i, c := range blanked {
		switch {
		case quote == 0 && (c == '"' || c == '\'' || c == '`'):
			quote = c
		case quote == 0:
		case c == quote && !escaped:
			quote = 0
		default:
			blanked[i], escaped = '_', c == '\\' && !escaped
		}
	}
	return string(blanked)
}
