package ast

import "strings"

func (p *parser) pythonStatement() *Node {
	start := p.peek()
	if start.is("async") {
		p.next()
	}
	switch {
	case p.sees("@", "def", "class"):
		return p.pythonDefinition(start)
	case p.takes("if"):
		return p.pythonIf(start)
	case p.takes("while"):
		return p.withElse(start, start.node(Loop, "", nil, p.expression(), p.suite(start)))
	case p.takes("for"):
		return p.withElse(start, start.node(Loop, "", p.loopTarget(), p.expressions(), p.suite(start)))
	case p.takes("try"):
		return p.pythonTry(start)
	case p.takes("with"):
		return p.with(start)
	case p.startsMatch():
		return p.match(start)
	}
	line := start.node(Sequence, "", p.simpleStatement())
	for p.takes(";") && !p.statementEnded() {
		line.Parts = append(line.Parts, p.simpleStatement())
	}
	if !p.statementEnded() {
		p.fail()
	}
	return line
}

// suite reads the colon and the statements that belong to a line.
func (p *parser) suite(line token) *Node {
	p.expect(":")
	if !p.statementEnded() {
		return p.statement()
	}
	body := p.node(Sequence, "")
	for !p.done() && p.peek().indent > line.indent {
		body.Parts = append(body.Parts, p.statement())
	}
	return body
}

// continues takes a keyword that goes on with the statement of a line.
func (p *parser) continues(line token, keyword string) bool {
	return p.peek().indent == line.indent && p.takes(keyword)
}

func (p *parser) pythonIf(line token) *Node {
	node := line.node(If, "", p.expression(), p.suite(line), nil)
	if p.continues(line, "elif") {
		node.Parts[2] = p.pythonIf(line)
	} else if p.continues(line, "else") {
		node.Parts[2] = p.suite(line)
	}
	return node
}

func (p *parser) withElse(line token, loop *Node) *Node {
	if !p.continues(line, "else") {
		return loop
	}
	return line.node(Sequence, "", loop, line.node(If, "", line.node(Other, ""), p.suite(line), nil))
}

func (p *parser) pythonTry(line token) *Node {
	node := line.node(Try, "", p.suite(line), nil)
	for p.continues(line, "except") {
		var types, target *Node
		p.takes("*")
		if !p.sees(":") {
			types = p.expression()
		}
		if p.takes("as") {
			target = p.primary()
		}
		node.Parts = append(node.Parts, p.node(Handler, "", types, target, p.suite(line)))
	}
	if p.continues(line, "else") {
		// The handlers do not cover it, which its text says.
		node.Parts[0] = line.node(Sequence, "else", node.Parts[0], p.suite(line))
	}
	if p.continues(line, "finally") {
		node.Parts[1] = p.suite(line)
	}
	return node
}

func (p *parser) with(line token) *Node {
	var handlers []*Node
	item := func() *Node {
		value := p.expression()
		if value.Is(Call) && LastName(value.Parts[0]) == "suppress" {
			handlers = append(handlers, line.node(Handler, "", line.node(List, "", value.Parts[1:]...), nil, nil))
		}
		if p.takes("as") {
			return line.node(Assign, "=", p.unary(), value)
		}
		return value
	}
	node := line.node(Sequence, "")
	if p.sees("(") && p.tokens[p.peek().closer+1].is(":") {
		p.next()
		node.Parts = p.items(")", item)
	} else {
		for more := true; more; more = p.takes(",") {
			node.Parts = append(node.Parts, item())
		}
	}
	node.Parts = append(node.Parts, line.node(Try, "", append([]*Node{p.suite(line), nil}, handlers...)...))
	return node
}

// LastName returns the name with which a variable or a member ends, or "".
func LastName(n *Node) string {
	switch {
	case n.Is(Name):
		return n.Text
	case n.Is(Member) && n.Parts[1].Is(String):
		return n.Parts[1].Text
	}
	return ""
}

// startsMatch tells the statement from a variable named match.
func (p *parser) startsMatch() bool {
	if !p.sees("match") {
		return false
	}
	end := p.at + 1
	for !p.tokens[end].startsLine {
		end++
	}
	return p.tokens[end-1].is(":") && p.tokens[end].is("case")
}

func (p *parser) match(line token) *Node {
	p.next()
	node := line.node(Sequence, "", line.node(Assign, "=", line.node(Name, subject), p.expressions()), nil)
	p.expect(":")
	for last := &node.Parts[1]; p.peek().indent > line.indent && p.sees("case"); last = &(*last).Parts[2] {
		clause := p.next()
		// A pattern may take the subject apart in any way, so the subject counts as handed on.
		condition := clause.node(Call, "", clause.node(Other, ""), clause.node(Name, subject))
		if p.peek().kind == stringToken && p.ahead(1).is(":") {
			condition = clause.node(Binary, "==", clause.node(Name, subject), p.text())
		} else if p.sees("_") && p.ahead(1).is(":") {
			condition = clause.node(Name, "True")
		}
		for !p.sees(":") && !p.done() {
			p.skip()
		}
		*last = clause.node(If, "", condition, p.suite(clause), nil)
	}
	return node
}

// subject is a name that no script can have, for the value that a switch or a match looks at.
const subject = "the subject"

func (p *parser) pythonDefinition(line token) *Node {
	var decorators []*Node
	for p.takes("@") {
		decorators = append(decorators, p.expression())
	}
	p.takes("async")
	isClass, name := p.next().is("class"), p.next()
	if p.sees("[") {
		p.skip()
	}
	var definition *Node
	if isClass {
		bases := p.node(List, "")
		if p.takes("(") {
			bases.Parts = p.items(")", p.argument)
		}
		definition = name.node(Class, name.text, bases, p.suite(line))
	} else {
		definition = name.node(Function, name.text, append([]*Node{p.parameters(), p.suite(line)}, decorators...)...)
	}
	return name.node(Assign, "=", name.node(Name, name.text), definition)
}

func (p *parser) simpleStatement() *Node {
	start := p.peek()
	value := func() *Node {
		if !p.hasValue() {
			return nil
		}
		return p.expressions()
	}
	switch {
	case p.takes("pass"):
		return nil
	case p.takes("break", "continue"):
		return start.node(Break, "")
	case p.takes("return"):
		return start.node(Return, "", value())
	case p.takes("raise"):
		node := start.node(Throw, "", value())
		if !p.statementEnded() && p.takes("from") {
			p.expression()
		}
		return node
	case p.takes("assert"):
		condition := p.expression()
		failure := start.node(Call, "", start.node(Name, "AssertionError"))
		if p.takes(",") {
			failure.Parts = append(failure.Parts, p.expression())
		}
		return start.node(If, "", condition, nil, start.node(Throw, "", failure))
	case p.takes("global", "nonlocal"):
		node := start.node(Global, "")
		for more := true; more; more = p.takes(",") {
			node.Parts = append(node.Parts, p.primary())
		}
		return node
	case p.takes("del"):
		return start.node(Other, "delete", p.expressions())
	case p.sees("import", "from"):
		return p.pythonImport()
	}
	return p.pythonAssignment()
}

func (p *parser) pythonAssignment() *Node {
	start, target := p.peek(), p.expressions()
	if !p.statementEnded() && p.takes(":") {
		p.skipType()
		if !p.sees("=") {
			return start.node(Declare, "var", target, nil)
		}
	}
	if p.statementEnded() || !p.peek().isAssignment() {
		return target
	}
	operator := p.next().text
	p.count(target, len(operator))
	return start.node(Assign, operator, target, p.pythonAssignment())
}

func (p *parser) dottedName() string {
	var name strings.Builder
	for !p.statementEnded() && !p.sees("import", "as", ",", ";") {
		name.WriteString(p.next().text)
	}
	return name.String()
}

func (p *parser) pythonImport() *Node {
	start := p.next()
	bind := func(name string, value *Node) *Node {
		if !p.statementEnded() && p.takes("as") {
			name = p.next().text
		}
		return start.node(Assign, "=", start.node(Name, name), value)
	}
	item := func() *Node {
		module := p.dottedName()
		if !p.sees("as") {
			module, _, _ = strings.Cut(module, ".")
		}
		return bind(module, start.node(Import, module))
	}
	if start.is("from") {
		module := p.dottedName()
		p.expect("import")
		item = func() *Node {
			name := p.next().text
			return bind(name, start.node(Import, module+"."+name))
		}
	}
	if p.takes("(") {
		return start.node(Sequence, "", p.items(")", item)...)
	}
	node := start.node(Sequence, "")
	for more := true; more; more = p.takes(",") {
		node.Parts = append(node.Parts, item())
	}
	return node
}
