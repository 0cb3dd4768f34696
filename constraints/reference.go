// Package constraints holds what is known of Claude Code, in one versioned table, and the rules that follow from it.
package constraints

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed pages
var pages embed.FS

// Reference returns the Markdown reference of C1–C9 that every generated plugin carries.
func Reference() string {
	table := Facts()
	var b strings.Builder
	fmt.Fprintf(&b, "# Constraints C1–C9\n\nWhat a multi-agent plugin must respect to work on every Claude Code from 2.1.150 on. "+
		"The newest version measured is %s.\n", table.Newest)
	for n := 1; n <= 9; n++ {
		topic := fmt.Sprintf("C%d", n)
		page, _ := pages.ReadFile("pages/" + topic + ".md")
		intro, _, _ := strings.Cut(string(page), "\n## ")
		fmt.Fprintf(&b, "\n## %s: %s\n| Fact | True of | Known by |\n|---|---|---|\n", topic, strings.TrimPrefix(intro, "# "))
		for _, fact := range table.About(topic) {
			fmt.Fprintf(&b, "| %s | %s | %s |\n", fact.Statement, fact.Holds.Words(), fact.Evidence())
		}
	}
	return b.String()
}
