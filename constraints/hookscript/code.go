package hookscript

import (
	"path"
	"slices"
	"strings"

	"hubspoke/internal/text/diag"
)

type language int

const (
	unknownLanguage language = iota
	python
	javaScript
)

var javaScriptEndings = []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx", ".jsx"}

// languageOf goes by a script's ending or its #! line, and for code in a command by its words.
func languageOf(source *diag.Source) language {
	first, _, _ := strings.Cut(source.Text, "\n")
	runs := func(name string) bool { return strings.HasPrefix(first, "#!") && strings.Contains(first, name) }
	has := func(word string) bool { return source.Name == "" && strings.Contains(source.Text, word) }
	switch {
	case slices.Contains(javaScriptEndings, path.Ext(source.Name)), runs("node"), has("console."), has("require("):
		return javaScript
	case path.Ext(source.Name) == ".py", runs("python"), has("import "):
		return python
	}
	return unknownLanguage
}

// code is a script in any language but shell, without its comments.
type code struct {
	*diag.Source
	language language
	// bare is the text with the inside of each string blanked, so that an offset means the same in both.
	bare string
}

func newCode(source *diag.Source) code {
	text, language := withoutComments(source.Text), languageOf(source)
	return code{diag.NewSource(source.Name, text), language, blankStrings(text, language)}
}

// blankStrings is withoutStrings for a whole script, where a string may span lines and a regular expression may hold a quote.
func blankStrings(text string, language language) string {
	bare := []byte(text)
	for i := 0; i < len(text); i++ {
		mark := text[i : i+1]
		switch c := text[i]; {
		case language == python && (strings.HasPrefix(text[i:], `"""`) || strings.HasPrefix(text[i:], "'''")):
			mark = text[i : i+3]
		case c == '"', c == '\'', c == '`':
		case c == '/' && language == javaScript && startsExpression(text[:i]):
		default:
			continue
		}
		i = blankUpTo(bare, text, i+len(mark), mark) + len(mark) - 1
	}
	return string(bare)
}

// blankUpTo blanks a string from its start, and returns where its closing mark stands.
func blankUpTo(bare []byte, text string, start int, mark string) int {
	spansLines, escaped, inClass := mark == "`" || len(mark) > 1, false, false
	for i := start; i < len(text); i++ {
		c := text[i]
		if !escaped && (c == '\n' && !spansLines || c == mark[0] && !inClass && strings.HasPrefix(text[i:], mark)) {
			return i
		}
		if mark == "/" && !escaped && (c == '[' || c == ']') {
			inClass = c == '['
		}
		bare[i], escaped = '_', c == '\\' && !escaped
	}
	return len(text)
}

func startsExpression(before string) bool {
	before = strings.TrimRight(before, " \t\n")
	return before == "" || strings.IndexByte("(,=:[!&|?{;>", before[len(before)-1]) >= 0 || strings.HasSuffix(before, "return")
}

func (c code) at(offset int, text string) Line {
	line, _ := c.Locate(offset)
	return Line{Position: diag.Position{File: c.Name, Line: line, Column: 1}, Text: text}
}

func (c code) inString(offset int) bool { return c.bare[offset] != c.Text[offset] }

// closing returns where the bracket that opens at an offset closes, or -1.
func (c code) closing(open int) int {
	depth := 0
	for i := open; i < min(len(c.bare), open+maxSpanBytes); i++ {
		switch c.bare[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

func (c code) lineStart(offset int) int { return strings.LastIndexByte(c.bare[:offset], '\n') + 1 }

// restOfLine returns the bare code from an offset to the end of its line.
func (c code) restOfLine(offset int) string {
	rest, _, _ := strings.Cut(c.bare[offset:], "\n")
	return rest
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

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
