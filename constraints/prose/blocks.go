package prose

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// block is a paragraph, a heading or a piece of code.
type block struct {
	text              string
	offset            int
	isCode, isHeading bool
	// isNumbered reports that it opens an item of a numbered list.
	isNumbered bool
	language   string
	// caption is the sentence that introduces a fence, a quotation, indented text or a chain of arrows.
	caption string
	// outer is the headings and tags that the block stands under, and leadIns the sentences that introduce it.
	outer, leadIns *label
}

func (b block) setting() setting { return b.outer.setting() | b.leadIns.setting() }

// isExhibit reports whether a block that is set off is only shown to its reader: a form, or anything not introduced as steps.
func (b block) isExhibit() bool {
	isForm := ContainsAny(strings.ToLower(b.caption), "fill in", "the blanks", "埋め", "記入")
	return isForm || leadInOf(b.caption) != "" && !introducesSteps(b.caption)
}

func (b block) isUnderDelegation() bool {
	return b.outer != nil && b.outer.delegates || b.leadIns != nil && b.leadIns.delegates
}

// markdown knows no HTML blocks and no indented code, because prompts indent prose inside XML-like tags.
var markdown = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(rawParagraphs{parser.NewParagraphParser()}, 1000),
	))
})

// rawParagraphs leaves each paragraph as a raw block, which spares it goldmark's pass for inline markup, and BenchmarkLint a twentieth.
type rawParagraphs struct{ parser.BlockParser }

func (p rawParagraphs) Close(node ast.Node, reader gmtext.Reader, context parser.Context) {
	p.BlockParser.Close(node, reader, context)
	if parent := node.Parent(); parent != nil {
		raw := ast.NewCodeBlock()
		raw.SetLines(node.Lines())
		parent.ReplaceChild(parent, node, raw)
	}
}

// maxNesting is how deep tags are followed, and how many marks of lists and quotes may start a line.
const maxNesting = 16

// flatten returns text of the same length in which every line starts at most three columns in, so that goldmark sees
// the lists, headings and fences inside tags. It also caps nesting, on which the parser's time grows quadratically.
func flatten(text string) []byte {
	flat := make([]byte, 0, len(text))
	for line := range strings.Lines(text) {
		if isLetter(line[0]) || line[0] == '\n' {
			flat = append(flat, line...)
			continue
		}
		content := strings.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		if markers := len(content) - len(strings.TrimLeft(content, ">-+*0123456789.) \t")); markers > maxNesting {
			content = strings.Repeat("_", markers) + content[markers:]
		}
		// The indent moves to the end of the line before.
		if end := len(flat) - 1; indent > 0 && end >= 0 {
			flat = append(flat[:end], strings.Repeat(" ", indent)+"\n"...)
		} else if indent > 0 {
			flat = append(flat, strings.Repeat(" ", indent-1)+"\n"...)
		}
		flat = append(flat, content...)
	}
	return flat
}

type walker struct {
	text   string
	source []byte
	blocks []block
	outer  *label
	// leadIn is the end of the last paragraph, if it introduces what follows.
	leadIn string
	// lastClosing is the offset of the last closing tag of each name.
	lastClosing map[string]int
	// lastLine is that of the paragraph just before, and quoteCaption the lead-in of the quotation that is open.
	lastLine, quoteCaption string
	// inComment reports that an HTML comment is open.
	inComment bool
}

// withoutInnerFences returns text of the same length in which no fence inside a template can end the template.
func withoutInnerFences(text string) string {
	var inner []int
	for _, fence := range Fences(text) {
		inner = append(inner, fence.inner...)
	}
	if inner == nil {
		return text
	}
	plain := []byte(text)
	for _, at := range inner {
		plain[at] = '_'
	}
	return string(plain)
}

func blocks(text string) []block {
	w := walker{text: text, source: flatten(withoutInnerFences(text)), lastClosing: map[string]int{}}
	w.blocks = make([]block, 0, min(strings.Count(text, "\n")/2, 1000))
	for at := range indexes(text, "</") {
		name, _ := tagAt(text[at:])
		w.lastClosing[name] = at
	}
	w.children(markdown().Parse(gmtext.NewReader(w.source)), nil)
	return w.blocks
}

func (w *walker) children(parent ast.Node, inherited *label) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.List:
			w.children(node, inherited.with(w.leadIn, 0))
		case *ast.Blockquote:
			caption := w.leadIn
			w.quoteCaption = caption
			w.children(node, inherited.with(caption, 0))
			w.quoteCaption = ""
			// One lead-in may introduce several quotations.
			if next := node.NextSibling(); next != nil && next.Kind() == ast.KindBlockquote {
				w.leadIn = caption
			}
		case *ast.ListItem:
			w.children(node, inherited)
		case *ast.Heading:
			w.heading(node)
		case *ast.FencedCodeBlock:
			if start, end, found := extent(node); found {
				code := block{isCode: true, language: strings.ToLower(string(node.Language(w.source))), caption: w.lastLine}
				w.add(code, start, end, inherited.with(w.leadIn, 0))
			}
			w.leadIn, w.lastLine = "", ""
		default:
			w.paragraph(node, inherited)
		}
	}
}

func extent(node ast.Node) (start, end int, found bool) {
	lines := node.Lines()
	if lines.Len() == 0 {
		return 0, 0, false
	}
	return lines.At(0).Start, lines.At(lines.Len() - 1).Stop, true
}

func (w *walker) add(b block, start, end int, leadIns *label) {
	if start >= end {
		return
	}
	b.text, b.offset, b.outer, b.leadIns = w.text[start:end], start, w.outer, leadIns
	w.blocks = append(w.blocks, b)
}

func (w *walker) heading(node *ast.Heading) {
	w.outer = w.outer.without(func(l *label) bool { return l.level >= node.Level })
	w.leadIn, w.lastLine = "", ""
	if start, end, found := extent(node); found {
		w.outer = w.outer.with(w.text[start:end], node.Level)
		w.add(block{isHeading: true}, start, end, nil)
	}
}

// isStep tells the heading of a step, which may be an order, from that of a topic.
func isStep(heading string) bool {
	heading = strings.TrimLeftFunc(heading, func(r rune) bool { return !isWordRune(r) })
	return startsWithAny(strings.ToLower(heading[:min(len(heading), 12)]), "step", "phase", "stage", "ステップ", "フェーズ", "手順") ||
		strings.IndexAny(heading, "0123456789") == 0
}

// paragraph adds a paragraph in pieces, cut at comments, at tags on the edge of a line, and at lines that start afresh.
func (w *walker) paragraph(node ast.Node, inherited *label) {
	start, end, found := extent(node)
	if !found {
		return
	}
	if w.text[start] == '|' {
		inherited = inherited.with(w.leadIn, 0)
		if header, _, _ := strings.Cut(w.text[start:end], "\n"); headsAgentsToStart(header) {
			inherited = inherited.with(header, 0)
		}
	}
	list, inList := node.Parent().Parent().(*ast.List)
	isNumbered := inList && list.IsOrdered() && node.PreviousSibling() == nil
	flush := func(upTo, resume int) {
		if text := strings.TrimSpace(w.text[start:upTo]); text != "" && !w.inComment {
			b, leadIns := block{isNumbered: isNumbered, caption: w.quoteCaption}, inherited
			if !inList && (w.isIndented(start) || strings.Count(text, "→") > 1) {
				b.caption, leadIns = w.leadIn, inherited.with(w.leadIn, 0)
			}
			w.add(b, start, upTo, leadIns)
			// An indented form may go on after an empty line.
			if b.caption == "" || !w.isIndented(start) {
				w.leadIn = leadInOf(text)
			}
			w.lastLine = text[strings.LastIndexByte(text, '\n')+1:]
		}
		start = resume
	}
	for at := start; at < end; at++ {
		if c := w.text[at]; c != '<' && c != '-' {
			continue
		}
		rest := w.text[at:end]
		switch {
		case w.inComment && strings.HasPrefix(rest, "-->"):
			start, w.inComment = at+len("-->"), false
		case w.inComment || rest[0] != '<' || at > 0 && w.text[at-1] == '`':
		case strings.HasPrefix(rest, "<!--"):
			flush(at, at)
			w.inComment = true
		default:
			if name, length := tagAt(rest); name != "" && w.isScope(name, at+length) {
				flush(at, at+length)
				w.toggle(name)
			}
		}
	}
	flush(end, end)
}

// isIndented reports whether the paragraph at an offset is set off by four spaces. Its indent may lie on either side of the offset.
func (w *walker) isIndented(start int) bool {
	return strings.HasPrefix(w.text[strings.LastIndexByte(w.text[:start], '\n')+1:], "    ")
}

func leadInOf(text string) string {
	last := text[strings.LastIndexByte(text, '\n')+1:]
	if strings.HasSuffix(last, ".") && !strings.Contains(last, "❌") {
		return ""
	}
	if at := strings.LastIndex(last, ". "); at >= 0 && !strings.HasSuffix(last[:at], "e.g") {
		last = last[at+2:]
	}
	bare := strings.TrimRight(last, "* ")
	announces := ContainsAny(last, "❌", "次のとおり", "以下のとおり", "次の通り", "以下の通り", "次の文", "以下の文", "次のメッセージ", "以下のメッセージ") ||
		len(last) < 20 && last == strings.ToUpper(last) && last != strings.ToLower(last)
	if strings.HasSuffix(bare, ":") || strings.HasSuffix(bare, "：") || strings.HasSuffix(bare, "】") || bare != last || announces {
		return last
	}
	return ""
}

// tagAt reads "<name …>" or "</name>", and returns the name with any slash.
func tagAt(text string) (name string, length int) {
	inside, _, found := strings.Cut(text[1:min(len(text), 120)], ">")
	name, _, _ = strings.Cut(inside, " ")
	if bare := strings.TrimPrefix(name, "/"); !found || bare == "" || nameLength(bare) != len(bare) {
		return "", 0
	}
	return name, len(inside) + 2
}

// isScope tells a tag that encloses text from a placeholder such as <file>.
func (w *walker) isScope(name string, end int) bool {
	if closed, closing := strings.CutPrefix(name, "/"); closing {
		return w.outer.tag(closed) != nil
	}
	return (w.outer == nil || w.outer.depth < maxNesting) && w.lastClosing["/"+name] >= end
}

func (w *walker) toggle(name string) {
	w.leadIn = ""
	if closed, closing := strings.CutPrefix(name, "/"); closing {
		w.outer = w.outer.tag(closed).parent
	} else {
		w.outer = w.outer.with(name, 0)
	}
}
