package yamltree

import (
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"hubspoke/internal/diag"
)

var parserPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// syntaxFixes maps the start of a parser's message to what usually causes it.
var syntaxFixes = []struct{ problem, fix string }{
	{"mapping values are not allowed", `put text that contains ": " in quotes, and check this line's indentation`},
	{"found character that cannot start", "indent with spaces, not tabs, and quote text that starts with @, % or `"},
	{"found a tab character", "indent with spaces, not tabs"},
	{"did not find expected ',' or", "close the bracket, and quote any text in it that contains [ ] { } or a comma, such as \"string[]\""},
	{"found unexpected end of stream", "close the quote"},
	{"found unknown escape", "use single quotes, in which a backslash is plain text"},
	{"could not find expected ':'", "write key: value, with an ASCII colon and a space, or indent the line to continue the text above"},
	{"unknown anchor", "define the anchor first, or quote text that starts with *"},
}

// syntaxMistake locates a syntax error. The parser's own line is often that of the enclosing block, so this
// looks for the shortest start of the text that fails in the same way.
func syntaxMistake(source *diag.Source, text string, lineOffset int, cause error) diag.Diagnostic {
	// A leading blank line makes the parser name the same line however much of the text follows.
	failure := func(end int) string {
		if _, err := decode("\n" + text[:end]); err != nil {
			return err.Error()
		}
		return ""
	}
	whole := failure(len(text))
	starts := []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	line := sort.Search(len(starts)-2, func(i int) bool { return failure(starts[i+1]) == whole })
	start, row := starts[line], []rune(strings.TrimRight(text[starts[line]:starts[line+1]], "\n"))
	column := sort.Search(len(row), func(i int) bool { return failure(start+len(string(row[:i+1]))) == whole })
	if column == len(row) {
		column = len(row) - utf8.RuneCountInString(strings.TrimLeft(string(row), " "))
	}

	problem := parserPrefix.ReplaceAllString(cause.Error(), "")
	fix := "check the indentation, and quote text that starts with a quote or a bracket"
	for _, known := range syntaxFixes {
		if strings.HasPrefix(problem, known.problem) {
			fix = known.fix
		}
	}
	return source.Mistake(line+1+lineOffset, column+1, "invalid YAML: "+problem, fix)
}
