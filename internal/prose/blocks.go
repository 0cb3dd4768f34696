package prose

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// block is a paragraph, a heading or a piece of code.
type block struct {
	text     string
	offset   int
	isCode   bool
	language string
	setting  setting
}

// setting is what the headings, tags and lead-in around a block say about it.
type setting uint8

const (
	// example is a sample dialogue or illustration.
	example setting = 1 << iota
	// forbidden is a list of what not to do.
	forbidden
	// usage tells others how to call the definition.
	usage
	// peers describes other agents.
	peers
)

// rulesOut reports that nothing in the block is an order. A skill's usage section is addressed to its own reader.
func (s setting) rulesOut(inAgent bool) bool {
	return s&(example|forbidden) != 0 || inAgent && s&usage != 0
}

func (s setting) describesPeers() bool { return s&peers != 0 }

var labels = sync.OnceValue(func() map[setting]*regexp.Regexp {
	return map[setting]*regexp.Regexp{
		example: regexp.MustCompile(`^(\w+ ){0,2}examples?\b|^(for (example|instance)|e\.g\.|samples?\b|commentary)|^[^。]{0,8}例([^外]|$)`),
		forbidden: regexp.MustCompile(`^(\w+ ){0,2}(bad|wrong|incorrect|forbidden|prohibited|avoid|never|don'?ts?|anti-?patterns?|out of scope)\b|` +
			`\b(not|never|cannot|don't)( \w+){0,2}$|mistakes|failure modes|red flags|^ng\b|禁止|しないこと|やらない|してはいけない|対象外|アンチパターン`),
		usage: regexp.MustCompile(`\b(when|how) to (use|invoke|call|run|trigger)( (this|me|it)\b.*)?$|^(usage|invocation|invoking|trigger|activation)|` +
			`\b(invoked|called|spawned|launched|dispatched) (by|from|via|with|as)\b|\b(for|to) (the )?(callers?|orchestrators?)\b|呼び出し方|起動方法|使い方|使用方法|呼び出し元`),
		peers: regexp.MustCompile(`(integration|collaborat\w+|works?) with\b|related (agents|skills)|other agents|see also|next steps|hand ?-?offs?\b|関連エージェント`),
	}
})

// settingOf reads a heading, a tag's name or the sentence that introduces a list.
func settingOf(label string) (s setting) {
	if containsAny(label, "❌", "🚫", "✗") {
		s = forbidden
	}
	if len(label) > 200 {
		return s
	}
	label = strings.ToLower(strings.NewReplacer("_", " ", "*", "", "`", "").Replace(label))
	label = strings.TrimFunc(label, func(r rune) bool { return !isWordRune(r) || '0' <= r && r <= '9' })
	for kind, pattern := range labels() {
		if pattern.MatchString(label) {
			s |= kind
		}
	}
	return s
}

// markdown knows no HTML blocks and no indented code, because prompts indent prose inside XML-like tags.
var markdown = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))
})

// maxNesting is how deep lists and quotes are followed.
const maxNesting = 16

// flatten returns text of the same length in which every line starts at most three columns in, so that goldmark sees
// the lists, headings and fences inside tags. It also caps nesting, on which the parser's time grows quadratically.
func flatten(text string) []byte {
	flat := make([]byte, 0, len(text))
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		if markers := len(content) - len(strings.TrimLeft(content, ">-+*0123456789.) \t")); markers > 4*maxNesting {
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

// scope is a heading or an open tag.
type scope struct {
	level   int
	tag     string
	setting setting
}

type walker struct {
	text   string
	source []byte
	blocks []block
	scopes []scope
	// leadIn is the setting that the last paragraph gives to a list or code right after it.
	leadIn setting
	// inComment reports that an HTML comment is open.
	inComment bool
}

func blocks(text string) []block {
	w := walker{text: text, source: flatten(text)}
	w.children(markdown().Parse(gmtext.NewReader(w.source)), 0)
	return w.blocks
}

func (w *walker) children(parent ast.Node, inherited setting) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.List, *ast.Blockquote:
			w.children(node, inherited|w.leadIn)
		case *ast.ListItem:
			w.children(node, inherited)
		case *ast.Heading:
			w.heading(node)
		case *ast.FencedCodeBlock:
			if start, end, found := extent(node); found {
				w.add(block{isCode: true, language: strings.ToLower(string(node.Language(w.source)))}, start, end, inherited|w.leadIn)
			}
			w.leadIn = 0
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

func (w *walker) add(b block, start, end int, s setting) {
	if start >= end {
		return
	}
	for _, open := range w.scopes {
		s |= open.setting
	}
	b.text, b.offset, b.setting = w.text[start:end], start, s
	w.blocks = append(w.blocks, b)
}

func (w *walker) heading(node *ast.Heading) {
	w.scopes = slices.DeleteFunc(w.scopes, func(s scope) bool { return s.level >= node.Level })
	w.leadIn = 0
	if start, end, found := extent(node); found {
		w.scopes = append(w.scopes, scope{level: node.Level, setting: settingOf(w.text[start:end])})
	}
}

// paragraph adds a paragraph in pieces, cut at comments, at tags on the edge of a line, and at lines that start afresh.
func (w *walker) paragraph(node ast.Node, inherited setting) {
	start, end, found := extent(node)
	if !found {
		return
	}
	flush := func(upTo, resume int) {
		if text := strings.TrimSpace(w.text[start:upTo]); text != "" && !w.inComment {
			w.add(block{}, start, upTo, inherited)
			w.leadIn = leadInOf(text)
		}
		start = resume
	}
	for at := start; at < end; at++ {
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

func leadInOf(text string) setting {
	last := text[strings.LastIndexByte(text, '\n')+1:]
	if at := strings.LastIndex(last, ". "); at >= 0 && !strings.HasSuffix(last[:at], "e.g") {
		last = last[at+2:]
	}
	bare := strings.TrimRight(last, "* ")
	if strings.HasSuffix(bare, ":") || strings.HasSuffix(bare, "：") || bare != last || strings.Contains(last, "❌") {
		return settingOf(last)
	}
	return 0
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
		return slices.ContainsFunc(w.scopes, func(s scope) bool { return s.tag == closed })
	}
	const longestSection = 64 << 10
	return len(w.scopes) < maxNesting && strings.Contains(w.text[end:min(len(w.text), end+longestSection)], "</"+name+">")
}

func (w *walker) toggle(name string) {
	w.leadIn = 0
	if closed, closing := strings.CutPrefix(name, "/"); closing {
		w.scopes = w.scopes[:slices.IndexFunc(w.scopes, func(s scope) bool { return s.tag == closed })]
	} else {
		w.scopes = append(w.scopes, scope{tag: name, setting: settingOf(name)})
	}
}
