package web

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxMarkdownBytes is the longest text that is rendered. The page shows a longer one as written.
const maxMarkdownBytes = 1 << 20

// element is a piece of rendered Markdown, or with no tag a piece of text. The page builds its elements from these, so no
// string is ever read as HTML. None has a field for an address: a link or an image becomes text.
type element struct {
	Tag      string    `json:"tag,omitempty"`
	Text     string    `json:"text,omitempty"`
	Class    string    `json:"class,omitempty"`
	Start    *int      `json:"start,omitempty"`
	Children []element `json:"children,omitempty"`
}

// renderMarkdown renders the request's body.
func renderMarkdown(r *http.Request) (element, error) {
	source, err := io.ReadAll(io.LimitReader(r.Body, maxMarkdownBytes+1))
	if err != nil {
		return element{}, err
	} else if len(source) > maxMarkdownBytes {
		return element{}, statusError{http.StatusRequestEntityTooLarge, fmt.Errorf("it is longer than %d MiB", maxMarkdownBytes>>20)}
	}
	return markdownOf(string(source)), nil
}

func markdownOf(written string) element {
	source := markdownSource(strings.ReplaceAll(strings.TrimPrefix(written, "\uFEFF"), "\r\n", "\n"))
	return source.element(newMarkdownParser().Parse(text.NewReader(source)))
}

type markdownSource []byte

var plainTags = map[ast.NodeKind]string{
	ast.KindParagraph: "p", ast.KindBlockquote: "blockquote", ast.KindListItem: "li", ast.KindThematicBreak: "hr", ast.KindCodeSpan: "code",
	extast.KindTable: "table", extast.KindTableHeader: "tr", extast.KindTableRow: "tr", extast.KindStrikethrough: "del",
}

func (s markdownSource) element(node ast.Node) element {
	e := element{Tag: plainTags[node.Kind()], Children: s.children(node)}
	switch node := node.(type) {
	case *ast.Text:
		e.Text = s.text(node)
	case *ast.Heading:
		e.Tag = "h" + strconv.Itoa(node.Level)
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		e.Tag, e.Text = "pre", string(node.Lines().Value(s))
	case *ast.List:
		e.Tag = "ul"
		if node.IsOrdered() {
			e.Tag, e.Start = "ol", &node.Start
		}
	case *ast.Emphasis:
		e.Tag = [...]string{1: "em", 2: "strong"}[node.Level]
	case *ast.Link:
		e.Tag, e.Children = "span", append(e.Children, address("", node.Destination))
	case *ast.Image:
		e.Tag, e.Children = "span", append(e.Children, address("image: ", node.Destination))
	case *extast.TableCell:
		e.Tag, e.Class = "td", node.Alignment.String()
		if node.Parent().Kind() == extast.KindTableHeader {
			e.Tag = "th"
		}
		unescapePipes(e.Children)
	default:
		if e.Tag == "" {
			e.Tag = "div"
		}
	}
	return e
}

func (s markdownSource) children(parent ast.Node) (all []element) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		all = append(all, s.element(child))
	}
	return all
}

func (s markdownSource) text(node *ast.Text) string {
	value := node.Value(s)
	if !node.IsRaw() {
		value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
	}
	if node.SoftLineBreak() || node.HardLineBreak() {
		return string(value) + "\n"
	}
	return string(value)
}

// unescapePipes finishes the code in a table's cell, where a backslash is otherwise kept.
func unescapePipes(elements []element) {
	for i := range elements {
		elements[i].Text = strings.ReplaceAll(elements[i].Text, `\|`, "|")
		unescapePipes(elements[i].Children)
	}
}

func address(label string, destination []byte) element {
	return element{Tag: "span", Class: "muted", Text: " (" + label + string(destination) + ")"}
}
