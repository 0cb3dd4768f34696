package ast

import "slices"

type parser struct {
	tokens   []token
	at       int
	python   bool
	assigned map[string]int
	nesting  int
	failed   bool
}

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) ahead(n int) token { return p.tokens[min(p.at+n, len(p.tokens)-1)] }

func (p *parser) done() bool { return p.peek().kind == endToken }

func (p *parser) next() token {
	t := p.peek()
	p.at = min(p.at+1, len(p.tokens)-1)
	return t
}

// fail gives up. It goes to the end, so that every loop stops.
func (p *parser) fail() { p.failed, p.at = true, len(p.tokens)-1 }

func (t token) is(texts ...string) bool {
	return (t.kind == wordToken || t.kind == markToken) && slices.Contains(texts, t.text)
}

func (p *parser) sees(texts ...string) bool { return p.peek().is(texts...) }

func (p *parser) takes(texts ...string) bool {
	if !p.sees(texts...) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.takes(text) {
		p.fail()
	}
}

// statementEnded reports whether a new line of Python starts here, which no operator before it can reach.
func (p *parser) statementEnded() bool { return p.python && p.peek().startsLine }

func (p *parser) hasValue() bool { return !p.peek().startsLine && !p.sees(";", "}", ")") }

// skip passes over a token, and all that it encloses.
func (p *parser) skip() {
	p.at = max(p.at, p.peek().closer)
	p.next()
}

func (p *parser) node(kind Kind, text string, parts ...*Node) *Node {
	return &Node{kind, text, p.peek().offset, parts}
}

func (t token) node(kind Kind, text string, parts ...*Node) *Node {
	return &Node{kind, text, t.offset, parts}
}

// enter counts a level of nesting, which leave ends.
func (p *parser) enter() {
	p.nesting++
	if p.nesting > maxNesting {
		p.fail()
	}
}

func (p *parser) leave() { p.nesting-- }

// items reads a list with commas, and its closing bracket.
func (p *parser) items(closer string, item func() *Node) (items []*Node) {
	for !p.sees(closer) && !p.done() {
		if p.takes(",") {
			items = append(items, nil)
			continue
		}
		items = append(items, item())
		if !p.takes(",") {
			break
		}
	}
	p.expect(closer)
	return items
}

func (p *parser) statement() *Node {
	p.enter()
	defer p.leave()
	if p.python {
		return p.pythonStatement()
	}
	statement := p.scriptStatement()
	p.takes(";")
	return statement
}

// count notes that a target is given a value.
func (p *parser) count(target *Node, times int) {
	switch {
	case target.Is(Name):
		p.assigned[target.Text] += times
	case target.Is(Member) && target.Parts[1].Is(String):
		p.assigned[target.Parts[1].Text] += 2
	case target.Is(List):
		for _, item := range target.Parts {
			p.count(item, times)
		}
	}
}

// parameter reads a name or a pattern, with its type and default.
func (p *parser) parameter() *Node {
	start := p.peek()
	if p.takes("...", "*", "**", "/") {
		if p.sees(",", ")", ":") {
			return start.node(Spread, start.text, nil)
		}
		return start.node(Spread, start.text, p.parameter())
	}
	for p.sees("public", "private", "protected", "readonly") && p.ahead(1).kind == wordToken {
		p.next()
	}
	target := p.primary()
	p.takes("?")
	if p.takes(":") {
		p.skipType()
	}
	if p.takes("=") {
		return start.node(Assign, "=", target, p.expression())
	}
	return target
}

func (p *parser) parameters() *Node {
	p.skipTypeArguments()
	p.expect("(")
	list := p.node(List, "", p.items(")", p.parameter)...)
	if p.python && p.takes("->") || !p.python && p.takes(":") {
		p.skipType()
	}
	return list
}

func (p *parser) skipType() {
	if p.python {
		p.binary(0)
		return
	}
	for more := true; more && !p.done(); more = p.takes("|", "&", "is", ".") {
		p.takes("|", "keyof", "typeof", "readonly", "asserts", "-")
		isFunction := p.sees("(") && p.tokens[p.peek().closer+1].is("=>")
		p.skip()
		if isFunction {
			p.next()
			p.skip()
		}
		p.skipTypeArguments()
		for p.sees("[") && !p.peek().startsLine {
			p.skip()
		}
	}
}

// skipTypeArguments passes over TypeScript's <…>, and stays where it is if the < compares.
func (p *parser) skipTypeArguments() {
	if p.python || !p.sees("<") {
		return
	}
	start, depth := p.at, 0
	for range maxNesting {
		switch t := p.peek(); {
		case t.is("<"):
			depth++
		case t.is(">", ">>", ">>>"):
			depth -= len(t.text)
		case t.kind == markToken && !t.is(",", ".", "|", "&", "[", "{", "=", "(", "=>"):
			p.at = start
			return
		}
		p.skip()
		if depth <= 0 {
			return
		}
	}
	p.at = start
}
