package ast

import (
	"slices"
	"strings"
)

// The limits on what is parsed.
const (
	maxTokens  = 100_000
	maxNesting = 100
)

type tokenKind int

const (
	endToken tokenKind = iota
	wordToken
	numberToken
	stringToken
	regexpToken
	markToken
)

type token struct {
	kind   tokenKind
	text   string
	offset int
	// startsLine reports that it is the first of its line. In Python, lines inside brackets do not count.
	startsLine bool
	indent     int
	// closer is the index of the bracket that closes this one.
	closer int
}

type scanner struct {
	text   string
	at     int
	python bool
	tokens []token
	// open has the indexes of the brackets that are open.
	open      []int
	lineStart int
	newLine   bool
	failed    bool
}

var operators = strings.Fields(`>>>= === !== **= ... ||= &&= ??= //= >>= <<= >>> => == != <= >= && || ?? ?. += -= *= /= %= |= &= ^= @= ` +
	`** // << >> ++ -- -> :=`)

func scan(text string, language Language) (tokens []token, ok bool) {
	s := &scanner{text: text, python: language == Python, newLine: true, tokens: make([]token, 0, min(len(text)/5, maxTokens))}
	s.at = len(text) - len(strings.TrimPrefix(text, "\ufeff"))
	s.lineStart = s.at
	if strings.HasPrefix(text[s.at:], "#!") {
		s.skipTo("\n")
	}
	for s.at < len(text) && !s.failed {
		s.next()
	}
	return append(s.tokens, token{offset: len(text), startsLine: true}), !s.failed && len(s.open) == 0
}

func (s *scanner) add(kind tokenKind, text string, offset int) {
	s.tokens = append(s.tokens, token{kind: kind, text: text, offset: offset, startsLine: s.newLine, indent: offset - s.lineStart})
	s.newLine = false
	s.failed = s.failed || len(s.tokens) > maxTokens || len(s.open) > maxNesting
}

func (s *scanner) opens(mark string) {
	s.open = append(s.open, len(s.tokens))
	s.add(markToken, mark, s.at)
}

func (s *scanner) closes(mark string) {
	if len(s.open) == 0 {
		s.failed = true
		return
	}
	s.tokens[s.open[len(s.open)-1]].closer = len(s.tokens)
	s.open = s.open[:len(s.open)-1]
	s.add(markToken, mark, s.at)
}

func (s *scanner) skipTo(mark string) {
	before, _, _ := strings.Cut(s.text[s.at:], mark)
	s.at += len(before)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (s *scanner) next() {
	rest := s.text[s.at:]
	switch c := rest[0]; {
	case c == '\n':
		s.at++
		s.lineStart, s.newLine = s.at, s.newLine || !s.python || len(s.open) == 0
	case c == ' ', c == '\t', c == '\r', c == '\f':
		s.at++
	case c == '\\':
		s.skipTo("\n")
		s.at++
	case s.python && c == '#', !s.python && strings.HasPrefix(rest, "//"):
		s.skipTo("\n")
	case !s.python && strings.HasPrefix(rest, "/*"):
		s.skipTo("*/")
		s.at += len("*/")
	case c == '"', c == '\'', c == '`':
		s.quoted("")
	case isWordByte(c), c == '#', c == '.' && len(rest) > 1 && isDigit(rest[1]):
		s.word()
	case c == '/' && !s.python && s.expectsValue():
		s.regexp()
	default:
		s.mark(rest)
	}
}

func (s *scanner) mark(rest string) {
	mark := rest[:1]
	switch mark {
	case "(", "[", "{":
		s.opens(mark)
	case ")", "]", "}":
		s.closes(mark)
	default:
		if len(rest) > 1 && strings.IndexByte("=.|&?/><*+-", rest[1]) >= 0 && (!s.python || rest[:2] != "--") {
			if i := slices.IndexFunc(operators, func(operator string) bool { return strings.HasPrefix(rest, operator) }); i >= 0 {
				mark = operators[i]
			}
		}
		s.add(markToken, mark, s.at)
	}
	s.at += len(mark)
}

func (s *scanner) word() {
	start, kind := s.at, wordToken
	if isDigit(s.text[start]) || s.text[start] == '.' {
		kind = numberToken
	}
	s.at++
	for s.at < len(s.text) && (isWordByte(s.text[s.at]) || kind == numberToken && s.text[s.at] == '.') {
		s.at++
	}
	word := s.text[start:s.at]
	if s.python && len(word) <= 2 && strings.Trim(word, "rbfuRBFU") == "" && s.at < len(s.text) && strings.IndexByte(`"'`, s.text[s.at]) >= 0 {
		s.lineStart += len(word)
		s.quoted(strings.ToLower(word))
		return
	}
	s.add(kind, word, start)
}

// expectsValue reports whether a slash starts a regular expression here, and does not divide.
func (s *scanner) expectsValue() bool {
	if len(s.tokens) == 0 {
		return true
	}
	last := s.tokens[len(s.tokens)-1]
	if last.kind == wordToken {
		return slices.Contains([]string{"return", "case", "typeof", "of", "in", "else", "await"}, last.text)
	}
	return last.kind == markToken && !slices.Contains([]string{")", "]", "`", "++", "--"}, last.text)
}

func (s *scanner) regexp() {
	start, inClass := s.at, false
	for s.at++; s.at < len(s.text) && s.text[s.at] != '\n'; s.at++ {
		switch c := s.text[s.at]; {
		case c == '\\':
			s.at++
		case c == '[', c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			s.at++
			for s.at < len(s.text) && isWordByte(s.text[s.at]) {
				s.at++
			}
			s.add(regexpToken, "", start)
			return
		}
	}
	s.failed = true
}

// quoted reads a string. One with expressions in it becomes its pieces, between two backticks.
func (s *scanner) quoted(prefix string) {
	quote, opener := s.text[s.at:s.at+1], ""
	if triple := strings.Repeat(quote, 3); s.python && strings.HasPrefix(s.text[s.at:], triple) {
		quote = triple
	}
	if quote == "`" {
		opener = "${"
	} else if strings.Contains(prefix, "f") {
		opener = "{"
	}
	if opener != "" {
		s.opens("`")
		defer s.closes("`")
	}
	var piece strings.Builder
	start := s.at
	for s.at += len(quote); s.at < len(s.text) && !s.failed; {
		switch rest := s.text[s.at:]; {
		case strings.HasPrefix(rest, quote):
			s.add(stringToken, piece.String(), start)
			s.at += len(quote)
			return
		case rest[0] == '\n' && len(quote) == 1 && quote != "`":
			s.failed = true
		case rest[0] == '\\' && len(rest) > 1 && (opener != "{" || rest[1] != '{'):
			piece.WriteString(unescape(rest[:2], strings.Contains(prefix, "r"), s.python))
			s.at += 2
		case opener == "{" && (strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}")):
			piece.WriteByte(rest[0])
			s.at += 2
		case opener != "" && strings.HasPrefix(rest, opener):
			s.add(stringToken, piece.String(), start)
			piece.Reset()
			s.embedded(len(opener))
		default:
			piece.WriteByte(rest[0])
			s.at++
		}
	}
	s.failed = true
}

// embedded reads an expression inside a string, with its braces.
func (s *scanner) embedded(openerLength int) {
	depth := len(s.open)
	s.opens("{")
	for s.at += openerLength; s.at < len(s.text) && len(s.open) > depth && !s.failed; {
		// What follows a colon is a format, in which any character may stand.
		if s.python && len(s.open) == depth+1 && s.text[s.at] == ':' {
			s.skipFormat()
			continue
		}
		s.next()
	}
}

func (s *scanner) skipFormat() {
	for depth := 0; s.at < len(s.text) && (depth > 0 || s.text[s.at] != '}'); s.at++ {
		switch s.text[s.at] {
		case '{':
			depth++
		case '}':
			depth--
		}
	}
}

func unescape(escape string, raw, python bool) string {
	switch c := escape[1]; {
	case raw:
	case c == 'n':
		return "\n"
	case c == 't':
		return "\t"
	case c == '\n':
		return ""
	case strings.IndexByte(`\'"`, c) >= 0, !python && !isWordByte(c):
		return escape[1:]
	case c == 'u', c == 'U', c == 'x', isDigit(c):
		return "\ufffd"
	}
	return escape
}
