package web

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// String writes an element as tag(content).
func (e element) String() string {
	var content strings.Builder
	content.WriteString(e.Text)
	for _, child := range e.Children {
		content.WriteString(child.String())
	}
	if e.Tag == "" {
		return content.String()
	}
	return e.Tag + "(" + content.String() + ")"
}

func (e element) depth() (deepest int) {
	for _, child := range e.Children {
		deepest = max(deepest, child.depth()+1)
	}
	return deepest
}

func TestMarkdownIsRenderedAndWhatCouldLoadOrLinkStaysText(t *testing.T) {
	for source, want := range map[string]string{
		"\uFEFF# 題\r\n**a** *b* ~~c~~\r\nd":      "h1(題)p(strong(a) em(b) del(c)\nd)",
		"| a | b |\n|-|-:|\n| `x\\|y` | 2 |":     "table(tr(th(a)th(b))tr(td(code(x|y))td(2)))",
		"- a\n  1. b\n\n> c":                     "ul(li(div(a)ol(li(div(b)))))blockquote(p(c))",
		"```go\n<b>&amp;\n```\n\\* &amp; `&lt;`": "pre(<b>&amp;\n)p(* & code(&lt;))",
		"<script>x</script>\n<!-- hidden -->":    "p(<script>x</script>\n<!-- hidden -->)",
		"[a](javascript:x) ![b](/c.png)":         "p(span(aspan( (javascript:x))) span(bspan( (image: /c.png))))",
		"[1]: /source\n\nSee [1], </a>.":         "p([1]: /source)p(See [1], </a>.)",
	} {
		assert.Equal(t, "div("+want+")", markdownOf(source).String(), source)
	}
}

func TestTablesAndStruckText(t *testing.T) {
	for source, want := range map[string]string{
		"Costs:\na | b\n- | -\n1 | 2":         "p(Costs:\na | b)ul(li(div(| -\n1 | 2)))",
		"Costs:\na | b\n--|--\n1 | 2":         "p(Costs:)table(tr(th(a)th(b))tr(td(1)td(2)))",
		"| a | b |\n|-|-|\n| 1 |\n|| 2 | 3 |": "table(tr(th(a)th(b))tr(td(1))tr(td()td(2)td(3)))",
		"|a|\n|-|\n|\n| **b** \\| c":          "table(tr(th(a))tr()tr(td(strong(b) | c)))",
		"> | a |\n> | - |\n> | 題 |":           "blockquote(table(tr(th(a))tr(td(題))))",
		"| a | b |\n|-|":                      "p(| a | b |\n|-|)",
		"| a |\n|-x|":                         "p(| a |\n|-x|)",
		"~5 to ~/a, b~ ~~*c*~~ d~~~e~~~":      "p(~5 to ~/a, b~ del(em(c)) d~~~e~~~)",
	} {
		assert.Equal(t, "div("+want+")", markdownOf(source).String(), source)
	}
	var alignments []string
	for _, cell := range markdownOf("a|b|c|d\n--|:-|-:|:-:").Children[0].Children[0].Children {
		alignments = append(alignments, cell.Class)
	}
	assert.Equal(t, []string{"none", "left", "right", "center"}, alignments)
}

// intricate returns texts of about the given length on which a parser without limits is slow.
func intricate(size int) map[string]string {
	padded := strings.Repeat("|a", size/8) + "\n" + strings.Repeat("|-", size/8) + strings.Repeat("\na", size/4)
	texts := map[string]string{"padded table": padded}
	for _, unit := range []string{
		">", "- ", "1. ", "> - ", "[", "![", "[a](", "[a](<", "*a ", "*a_ ", "**a*", "~~a ", "|-\n|-|-\n", "`a``", "a|b\n", "- a\n", "|`\\|`\n|-\n\n",
	} {
		texts[unit] = strings.Repeat(unit, size/len(unit))
	}
	return texts
}

func TestIntricateMarkdownStaysShallowAndLosesNoText(t *testing.T) {
	for name, source := range intricate(20_000) {
		rendered := markdownOf(source + "x END")
		assert.Less(t, rendered.depth(), maxNesting+maxMarks, name)
		assert.Less(t, len(rendered.String()), 8*len(source), name)
		assert.Contains(t, rendered.String(), "END", name)
	}
	s := newSite(t)
	status, text := s.ask(http.MethodPost, s.URL("")+"api/markdown", strings.Repeat("a", maxMarkdownBytes+1))
	assert.Equal(t, http.StatusRequestEntityTooLarge, status)
	assert.Contains(t, text, "longer than 1 MiB")
}

func BenchmarkIntricateMarkdown(b *testing.B) {
	for name, source := range intricate(maxMarkdownBytes) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				markdownOf(source + "x")
			}
		})
	}
}
