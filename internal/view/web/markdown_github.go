package web

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// This file reads GitHub's tables and ~~struck text~~. Goldmark's extension package does so too, but it compiles large
// regular expressions at every start of the binary, and its time grows with the square of a table's width.

// tables turns the end of a paragraph into a table. Rows keep the cells that they have, so no text is lost or added.
type tables struct{}

func (tables) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines, source := paragraph.Lines(), reader.Source()
	for rule := 1; rule < lines.Len(); rule++ {
		alignments := alignmentsIn(lines.At(rule), source)
		if alignments == nil || len(alignments) != len(cellsIn(lines.At(rule-1), source)) {
			continue
		}
		table := extast.NewTable()
		table.AppendChild(table, extast.NewTableHeader(tableRow(lines.At(rule-1), source, alignments)))
		for _, line := range lines.Sliced(rule+1, lines.Len()) {
			table.AppendChild(table, tableRow(line, source, alignments))
		}
		parent := paragraph.Parent()
		parent.InsertAfter(parent, paragraph, table)
		if lines.SetSliced(0, rule-1); rule == 1 {
			parent.RemoveChild(parent, paragraph)
		}
		return
	}
}

// alignmentsIn reads the line under a table's header, such as |:--|--:|. It returns nil for any other.
func alignmentsIn(line text.Segment, source []byte) (alignments []extast.Alignment) {
	if bytes.IndexByte(line.Value(source), '|') < 0 {
		return nil
	}
	for _, cell := range cellsIn(line, source) {
		dashes, left := bytes.CutPrefix(cell.Value(source), []byte(":"))
		dashes, right := bytes.CutSuffix(dashes, []byte(":"))
		switch {
		case len(dashes) == 0 || len(bytes.Trim(dashes, "-")) > 0:
			return nil
		case left && right:
			alignments = append(alignments, extast.AlignCenter)
		case left:
			alignments = append(alignments, extast.AlignLeft)
		case right:
			alignments = append(alignments, extast.AlignRight)
		default:
			alignments = append(alignments, extast.AlignNone)
		}
	}
	return alignments
}

func tableRow(line text.Segment, source []byte, alignments []extast.Alignment) *extast.TableRow {
	row := extast.NewTableRow(nil)
	for i, content := range cellsIn(line, source) {
		cell := extast.NewTableCell()
		cell.Lines().Append(content)
		if i < len(alignments) {
			cell.Alignment = alignments[i]
		}
		row.AppendChild(row, cell)
	}
	return row
}

// cellsIn splits a line at each | that has no backslash. Those at its two ends are optional.
func cellsIn(line text.Segment, source []byte) (cells []text.Segment) {
	line = trimmed(line.Start, line.Stop, source)
	start := line.Start
	for at := line.Start; at < line.Stop; at++ {
		switch {
		case source[at] != '|':
		case at == line.Start:
			start++
		case source[at-1] != '\\':
			cells, start = append(cells, trimmed(start, at, source)), at+1
		}
	}
	if start < line.Stop {
		cells = append(cells, trimmed(start, line.Stop, source))
	}
	return cells
}

func trimmed(start, stop int, source []byte) text.Segment {
	segment := text.NewSegment(start, stop)
	segment = segment.TrimLeftSpace(source)
	return segment.TrimRightSpace(source)
}

// strikes pairs double tildes. A single one mostly means "about" or a home folder.
type strikes struct{}

func (strikes) Trigger() []byte { return []byte("~") }

func (s strikes) Parse(_ ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	before := reader.PrecendingCharacter()
	line, rest := reader.PeekLine()
	tildes := parser.ScanDelimiter(line, before, len("~~"), s)
	if tildes == nil || tildes.OriginalLength != len("~~") || before == '~' {
		return nil
	}
	tildes.Segment = rest.WithStop(rest.Start + len("~~"))
	reader.Advance(len("~~"))
	pc.PushDelimiter(tildes)
	return tildes
}

func (strikes) IsDelimiter(c byte) bool { return c == '~' }

func (strikes) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}

func (strikes) OnMatch(int) ast.Node { return extast.NewStrikethrough() }
