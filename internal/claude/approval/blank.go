package approval

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/internal/text/lazy"
)

// blankWord matches a word such as [files] or <branch-name>, but no range such as [a-z].
var blankWord = lazy.Regexp(`^(\[[A-Za-z]{3,}([-_ ][A-Za-z]{2,})*\]|<[A-Za-z][\w-]+>)`)

// Blank returns the first unquoted word that the author has left for someone to fill in, or "".
func (c *Command) Blank() (blank string) {
	if !strings.ContainsAny(c.text, "[<") {
		return ""
	}
	// These take sets of letters, or print a label.
	takesBrackets := []string{"echo", "printf", "tr", "grep", "egrep", "rg", "sed", "awk", "jq"}
	look := func(at syntax.Pos) {
		rest := c.text[at.Offset():]
		word := blankWord().FindString(rest)
		if after := rest[len(word):]; blank == "" && (after == "" || strings.ContainsAny(after[:1], " \t\n;|&)")) {
			blank = word
		}
	}
	syntax.Walk(c.file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			look(node.OpPos)
		case *syntax.CallExpr:
			if len(node.Args) > 0 && !slices.Contains(takesBrackets, node.Args[0].Lit()) {
				for _, arg := range node.Args {
					look(arg.Pos())
				}
			}
		}
		return true
	})
	return blank
}
