package web

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Goldmark's time grows with the square of each of these. What goes past one stays as it was written.
const (
	// maxNesting is how many quotes, lists and list items may lie around a block.
	maxNesting = 24
	// maxMarks is how many characters of markup count in one paragraph or cell.
	maxMarks = 400
)

// newMarkdownParser returns a parser for one text. It knows neither HTML nor definitions of links, so both stay visible as text.
func newMarkdownParser() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(inOrder(
			nestingLimit{parser.NewParagraphParser()}, parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(),
			parser.NewListParser(), parser.NewListItemParser(), parser.NewCodeBlockParser(), parser.NewATXHeadingParser(),
			parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewParagraphParser())...),
		parser.WithInlineParsers(inOrder(
			&markLimit{}, parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewEmphasisParser(), strikes{})...),
		parser.WithParagraphTransformers(inOrder(tables{})...))
}

func inOrder(parts ...any) (ranked []util.PrioritizedValue) {
	for i, part := range parts {
		ranked = append(ranked, util.Prioritized(part, i))
	}
	return ranked
}

// nestingLimit opens a paragraph where a quote or a list would lie too deep.
type nestingLimit struct{ parser.BlockParser }

func (nestingLimit) Trigger() []byte { return []byte(">-+*0123456789") }

func (n nestingLimit) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for above := parent; above != nil; above = above.Parent() {
		depth++
	}
	if depth <= maxNesting || parent.Kind() == ast.KindList { // A list holds only items.
		return nil, parser.NoChildren
	}
	return n.BlockParser.Open(parent, reader, pc)
}

// markLimit takes the rest of each line as text once a block has had its share of markup.
type markLimit struct {
	block ast.Node
	marks int
}

func (*markLimit) Trigger() []byte { return []byte("*_~`[]!") }

func (m *markLimit) Parse(block ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	if block != m.block {
		m.block, m.marks = block, 0
	}
	m.marks++
	if m.marks <= maxMarks {
		return nil
	}
	line, rest := reader.PeekLine()
	length := len(bytes.TrimRight(line, "\n"))
	reader.Advance(length)
	return ast.NewTextSegment(rest.WithStop(rest.Start + length))
}
