package ast

import "strings"

const (
	notLevel     = 3
	compareLevel = 4
)

// level returns how tightly an operator binds, or 0 for any other word.
func level(operator string) int {
	switch operator {
	case "||", "??", "or":
		return 1
	case "&&", "and":
		return 2
	case "==", "!=", "===", "!==", "<", ">", "<=", ">=", "in", "is", "not", "instanceof":
		return compareLevel
	case "|", "&", "^", "<<", ">>", ">>>":
		return 5
	case "+", "-":
		return 6
	case "*", "/", "//", "%", "**", "@":
		return 7
	}
	return 0
}

// spellings gives each operator one spelling for both languages.
var spellings = map[string]string{"or": "||", "and": "&&", "===": "==", "!==": "!=", "is": "=="}

// expressions reads one expression, or several with commas between them.
func (p *parser) expressions() *Node {
	first := p.expression()
	if !p.sees(",") {
		return first
	}
	list := &Node{List, "", first.Offset, []*Node{first}}
	for p.takes(",") && !p.statementEnded() && !p.sees("=", ")", ":") {
		list.Parts = append(list.Parts, p.expression())
	}
	return list
}

func (p *parser) expression() *Node {
	p.enter()
	defer p.leave()
	start := p.peek()
	if function := p.shortFunction(); function != nil {
		return function
	}
	left := p.binary(0)
	switch t := p.peek(); {
	case p.statementEnded():
	case p.python && p.takes("if"):
		condition := p.binary(0)
		p.expect("else")
		return start.node(Choice, "", condition, left, p.expression())
	case p.takes("?"):
		then := p.expression()
		p.expect(":")
		return start.node(Choice, "", left, then, p.expression())
	case t.is(":="), !p.python && t.isAssignment():
		p.next()
		p.count(left, 2)
		return start.node(Assign, strings.TrimPrefix(t.text, ":"), left, p.expression())
	}
	return left
}

func (t token) isAssignment() bool {
	return t.kind == markToken && strings.HasSuffix(t.text, "=") && level(t.text) == 0
}

// shortFunction reads a lambda or an arrow function, if one starts here.
func (p *parser) shortFunction() *Node {
	start := p.peek()
	if p.python {
		if !p.takes("lambda") {
			return nil
		}
		parameters := start.node(List, "", p.items(":", p.lambdaParameter)...)
		return start.node(Function, "", parameters, p.node(Return, "", p.expression()))
	}
	if start.is("async") && !p.ahead(1).is("function") {
		p.next()
	}
	var parameters *Node
	switch {
	case p.peek().kind == wordToken && p.ahead(1).is("=>"):
		parameters = start.node(List, "", p.primary())
	case p.startsArrow():
		parameters = p.parameters()
	default:
		return nil
	}
	p.expect("=>")
	if p.sees("{") {
		return start.node(Function, "", parameters, p.block())
	}
	return start.node(Function, "", parameters, p.node(Return, "", p.expression()))
}

func (p *parser) lambdaParameter() *Node {
	start := p.peek()
	if p.takes("*", "**") {
		return start.node(Spread, start.text, p.primary())
	}
	name := p.primary()
	if p.takes("=") {
		return start.node(Assign, "=", name, p.expression())
	}
	return name
}

func (p *parser) startsArrow() bool {
	defer func(at int) { p.at = at }(p.at)
	p.skipTypeArguments()
	if !p.sees("(") {
		return false
	}
	p.skip()
	if p.takes(":") && !p.sees("(") {
		p.skipType()
	}
	return p.sees("=>")
}

func (p *parser) binary(above int) *Node {
	left := p.unary()
	for {
		t := p.peek()
		if !p.python && !t.startsLine && p.takes("as", "satisfies") {
			p.skipType()
			continue
		}
		if t.kind != wordToken && t.kind != markToken || level(t.text) <= above || p.statementEnded() {
			return left
		}
		p.next()
		operator, negated := t.text, t.is("is") && p.takes("not")
		if t.is("not") {
			p.expect("in")
			operator, negated = "in", true
		}
		if spelling, found := spellings[operator]; found {
			operator = spelling
		}
		left = &Node{Binary, operator, left.Offset, []*Node{left, p.binary(level(t.text))}}
		if negated {
			left = &Node{Not, "", left.Offset, []*Node{left}}
		}
	}
}

func (p *parser) unary() *Node {
	p.enter()
	defer p.leave()
	switch t := p.peek(); {
	case p.python && p.takes("not"):
		return t.node(Not, "", p.binary(notLevel))
	case p.takes("!"):
		return t.node(Not, "", p.unary())
	case p.takes("await"), !p.python && p.takes("new", "void"):
		return p.unary()
	case p.takes("...", "*", "**"):
		if p.python && t.is("...") {
			return t.node(Other, "")
		}
		return t.node(Spread, t.text, p.binary(0))
	case p.takes("yield"):
		p.takes("from", "*")
		if !p.hasValue() {
			return t.node(Other, "yield")
		}
		return t.node(Other, "yield", p.expression())
	case p.takes("++", "--"):
		return p.step(p.unary())
	case p.takes("-", "+", "~"), !p.python && p.takes("typeof", "delete"):
		return t.node(Other, t.text, p.unary())
	}
	return p.suffixes(p.primary())
}

// step is ++ or --, after which the target's value is unknown.
func (p *parser) step(target *Node) *Node {
	p.count(target, 2)
	return p.node(Assign, "=", target, p.node(Other, ""))
}

func (p *parser) suffixes(value *Node) *Node {
	for !p.statementEnded() {
		at := p.at
		switch t := p.peek(); {
		case p.takes(".", "?."):
			if !p.sees("(", "[") {
				name := p.next()
				value = name.node(Member, "", value, name.node(String, name.text))
			}
		case p.takes("("):
			value = &Node{Call, "", value.Offset, append([]*Node{value}, p.items(")", p.argument)...)}
		case p.takes("["):
			value = p.index(value)
		case !p.python && !t.startsLine && p.takes("++", "--"):
			value = p.step(value)
		case !p.python && !t.startsLine && p.takes("!"):
		case !p.python && t.is("`") && t.closer > 0:
			value = t.node(Call, "", value, p.primary())
		default:
			p.skipTypeArguments()
			if p.at == at || !p.sees("(") {
				p.at = at
				return value
			}
		}
	}
	return value
}

func (p *parser) index(object *Node) *Node {
	end := p.tokens[p.at-1].closer
	var key *Node
	if !p.sees(":") {
		key = p.expression()
	}
	kind := Slice
	if p.at == end {
		kind = Member
	}
	node := p.node(kind, "[", object, key)
	if !p.failed {
		p.at = end + 1
	}
	return node
}

func (p *parser) argument() *Node {
	if name := p.peek(); p.python && name.kind == wordToken && p.ahead(1).is("=") {
		p.at += 2
		return name.node(Pair, "", name.node(String, name.text), p.expression())
	}
	return p.comprehension(p.expression())
}

// comprehension reads the for and if clauses after an item, if it has any.
func (p *parser) comprehension(item *Node) *Node {
	p.enter()
	defer p.leave()
	switch t := p.peek(); {
	case !p.python:
	case p.takes("async"):
		return p.comprehension(item)
	case p.takes("for"):
		target, source := p.loopTarget(), p.binary(0)
		return t.node(Each, "", target, source, p.comprehension(item))
	case p.takes("if"):
		condition := p.binary(0)
		return t.node(Choice, "", condition, p.comprehension(item), nil)
	}
	return item
}

// loopTarget reads what stands between Python's for and in.
func (p *parser) loopTarget() *Node {
	targets := p.items("in", func() *Node { return p.binary(compareLevel) })
	if len(targets) == 1 {
		return targets[0]
	}
	return p.node(List, "", targets...)
}

func (p *parser) primary() *Node {
	switch t := p.peek(); {
	case t.kind == stringToken, t.is("`"):
		return p.text()
	case !p.python && p.sees("function", "class"), !p.python && t.is("async") && p.ahead(1).is("function"):
		return p.definition()
	case t.kind == wordToken:
		return p.next().node(Name, t.text)
	case t.kind == numberToken:
		return p.next().node(Number, t.text)
	case t.kind == regexpToken:
		return p.next().node(Other, "")
	case p.takes("("):
		items := p.items(")", p.argument)
		if len(items) == 1 && items[0] != nil && !p.tokens[p.at-2].is(",") {
			return items[0]
		}
		return t.node(List, "", items...)
	case p.takes("["):
		items := p.items("]", p.argument)
		if len(items) == 1 && items[0].Is(Each) {
			return items[0]
		}
		return t.node(List, "", items...)
	case p.takes("{"):
		return t.node(Object, "", p.items("}", p.member)...)
	}
	p.fail()
	return p.node(Other, "")
}

// text reads a string, and in Python those that follow it.
func (p *parser) text() *Node {
	whole := p.node(Template, "")
	for more := true; more; more = p.python && !p.statementEnded() && (p.peek().kind == stringToken || p.sees("`") && p.peek().closer > 0) {
		start := p.next()
		if start.kind == stringToken {
			whole.Parts = append(whole.Parts, start.node(String, start.text))
			continue
		}
		for p.at < start.closer && !p.done() {
			piece := p.next()
			if piece.kind == stringToken {
				whole.Parts = append(whole.Parts, piece.node(String, piece.text))
				continue
			}
			value := p.expression()
			if p.at != piece.closer {
				value = piece.node(Other, "", value)
			}
			whole.Parts, p.at = append(whole.Parts, value), max(p.at, piece.closer+1)
		}
		p.next()
	}
	if len(whole.Parts) == 1 {
		return whole.Parts[0]
	}
	return whole
}

// member reads one entry of an object, a dictionary or a set.
func (p *parser) member() *Node {
	start := p.peek()
	if p.sees("...", "**") {
		p.next()
		return start.node(Spread, start.text, p.expression())
	}
	if !p.python {
		return p.property()
	}
	entry := p.expression()
	if p.takes(":") {
		entry = start.node(Pair, "", entry, p.expression())
	}
	return p.comprehension(entry)
}
