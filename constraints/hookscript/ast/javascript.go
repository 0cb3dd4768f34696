package ast

func (p *parser) scriptStatement() *Node {
	start := p.peek()
	switch {
	case p.sees(";"):
		return nil
	case p.sees("{"):
		return p.block()
	case p.takes("if"):
		node := start.node(If, "", p.condition(), p.statement(), nil)
		if p.takes("else") {
			node.Parts[2] = p.statement()
		}
		return node
	case p.takes("while"):
		return start.node(Loop, "", nil, p.condition(), p.statement())
	case p.takes("do"):
		body := p.statement()
		p.expect("while")
		return start.node(Loop, "", nil, p.condition(), body)
	case p.takes("for"):
		return p.scriptFor(start)
	case p.takes("switch"):
		return p.scriptSwitch(start)
	case p.takes("try"):
		return p.scriptTry(start)
	case p.takes("throw"):
		return start.node(Throw, "", p.expressions())
	case p.takes("return"):
		if !p.hasValue() {
			return start.node(Return, "", nil)
		}
		return start.node(Return, "", p.expressions())
	case p.takes("break", "continue"):
		if p.hasValue() {
			p.next()
		}
		return start.node(Break, "")
	case start.kind == wordToken && p.ahead(1).is(":"):
		p.at += 2
		return p.statement()
	}
	return p.declaration()
}

// declaration reads a statement that brings in names, or else an expression.
func (p *parser) declaration() *Node {
	start, named := p.peek(), p.ahead(1).kind == wordToken && !p.ahead(1).startsLine
	switch {
	case p.sees("import") && !p.ahead(1).is("(", "."):
		return p.scriptImport()
	case p.takes("export"):
		if p.sees("{", "*") || p.sees("type") && p.ahead(1).is("{") {
			return p.skipLine()
		}
		p.takes("default")
		return p.statement()
	case named && p.sees("interface", "type", "declare"):
		return p.skipLine()
	case named && p.takes("enum"):
		name := p.primary()
		p.expect("{")
		return start.node(Declare, "const", name, start.node(Object, "", p.items("}", p.field)...))
	case start.is("const") && p.ahead(1).is("enum"), named && start.is("abstract"):
		p.next()
		return p.declaration()
	case p.sees("function", "class"), start.is("async") && p.ahead(1).is("function"):
		definition := p.definition()
		return start.node(Declare, "function", start.node(Name, definition.Text), definition)
	case p.takes("const", "let", "var"):
		return p.variables(start)
	}
	return p.expressions()
}

// skipLine passes over a statement that only concerns types or exports.
func (p *parser) skipLine() *Node {
	p.skip()
	for !p.done() && !p.sees(";", "}") && (!p.peek().startsLine || p.sees("|", "&") || p.tokens[p.at-1].is("=", "|", "&")) {
		p.skip()
	}
	return nil
}

func (p *parser) variables(keyword token) *Node {
	node := keyword.node(Sequence, "")
	for more := true; more; more = p.takes(",") {
		target, value := p.parameter(), (*Node)(nil)
		if target.Is(Assign) {
			target, value = target.Parts[0], target.Parts[1]
		}
		node.Parts = append(node.Parts, keyword.node(Declare, keyword.text, target, value))
	}
	return node
}

func (p *parser) block() *Node {
	node := p.node(Block, "")
	p.expect("{")
	for !p.sees("}") && !p.done() {
		node.Parts = append(node.Parts, p.statement())
	}
	p.expect("}")
	return node
}

func (p *parser) condition() *Node {
	p.expect("(")
	defer p.expect(")")
	return p.expressions()
}

func (p *parser) scriptFor(start token) *Node {
	p.takes("await")
	p.expect("(")
	at := p.at
	p.takes("const", "let", "var")
	targetAt := p.at
	p.skip()
	if p.sees("of", "in") {
		p.at = targetAt
		target, overKeys, source := p.primary(), p.next().is("in"), p.expressions()
		if overKeys {
			source = start.node(Call, "", start.node(Other, ""), source)
		}
		p.expect(")")
		return start.node(Block, "", start.node(Loop, "", target, source, p.statement()))
	}
	p.at = at
	first, rest := p.statement(), start.node(Other, "")
	for !p.sees(")") && !p.done() {
		rest.Parts = append(rest.Parts, p.statement())
	}
	p.expect(")")
	return start.node(Block, "", first, start.node(Loop, "", nil, rest, p.statement()))
}

// scriptSwitch makes a chain of ifs of a switch. A case that has statements is taken not to run on into the next.
func (p *parser) scriptSwitch(start token) *Node {
	node := start.node(Block, "", start.node(Declare, "const", start.node(Name, subject), p.condition()), nil)
	p.expect("{")
	last := &node.Parts[1]
	var condition, otherwise *Node
	for p.sees("case", "default") {
		clause := p.next()
		if clause.is("case") {
			test := clause.node(Binary, "==", clause.node(Name, subject), p.expression())
			if condition != nil {
				test = clause.node(Binary, "||", condition, test)
			}
			condition = test
		}
		p.expect(":")
		body := clause.node(Switch, "")
		for !p.sees("case", "default", "}") && !p.done() {
			body.Parts = append(body.Parts, p.statement())
		}
		if clause.is("default") {
			otherwise, condition = body, nil
		} else if len(body.Parts) > 0 {
			*last = clause.node(If, "", condition, body, nil)
			last, condition = &(*last).Parts[2], nil
		}
	}
	*last = otherwise
	p.expect("}")
	return node
}

func (p *parser) scriptTry(start token) *Node {
	node := start.node(Try, "", p.block(), nil)
	if p.takes("catch") {
		var target *Node
		if p.takes("(") {
			target = p.parameter()
			p.expect(")")
		}
		node.Parts = append(node.Parts, p.node(Handler, "", nil, target, p.block()))
	}
	if p.takes("finally") {
		node.Parts[1] = p.block()
	}
	return node
}

func (p *parser) scriptImport() *Node {
	start := p.next()
	module, node := start.node(Import, ""), start.node(Sequence, "")
	bind := func(name token, value *Node) *Node {
		return start.node(Declare, "const", name.node(Name, name.text), value)
	}
	member := func() *Node {
		if p.ahead(1).kind == wordToken && !p.ahead(1).is("as") {
			p.takes("type")
		}
		name := p.next()
		value := name.node(Member, "", module, name.node(String, name.text))
		if p.takes("as") {
			name = p.next()
		}
		return bind(name, value)
	}
	for p.peek().kind != stringToken && !p.done() {
		if p.takes("{") {
			node.Parts = append(node.Parts, p.items("}", member)...)
		} else if !p.takes("*", "as", ",", "from", "type") {
			node.Parts = append(node.Parts, bind(p.next(), module))
		}
	}
	module.Text = p.next().text
	if p.hasValue() && p.takes("with", "assert") {
		p.skip()
	}
	return node
}

// definition reads a function or a class.
func (p *parser) definition() *Node {
	p.takes("async")
	start, name := p.next(), ""
	p.takes("*")
	if p.peek().kind == wordToken && !p.sees("extends") {
		name = p.next().text
	}
	if start.is("function") {
		return start.node(Function, name, p.parameters(), p.block())
	}
	bases, members := start.node(List, ""), start.node(Sequence, "")
	p.skipTypeArguments()
	if p.takes("extends") {
		bases.Parts = append(bases.Parts, p.unary())
	}
	for !p.takes("{") && !p.done() {
		p.next()
	}
	for !p.sees("}") && !p.done() {
		member := p.field()
		members.Parts = append(members.Parts, &Node{Declare, "var", member.Offset, []*Node{p.node(Name, member.Parts[0].Text), member.Parts[1]}})
		p.takes(";")
	}
	p.expect("}")
	return start.node(Class, name, bases, members)
}

// key reads the name of a member, and the method that it has, if any.
func (p *parser) key() (key, method *Node) {
	var marks []*Node
	for p.sees("async", "static", "get", "set", "*", "public", "private", "protected", "readonly", "override") &&
		!p.ahead(1).is("(", ":", ",", "}", "=", ";") {
		if p.next().is("get") {
			marks = append(marks, p.node(Name, "property"))
		}
	}
	if p.takes("[") {
		key = p.expression()
		p.expect("]")
	} else {
		name := p.next()
		key = name.node(String, name.text)
	}
	if p.sees("(", "<") {
		method = p.node(Function, key.Text, append([]*Node{p.parameters(), p.block()}, marks...)...)
	}
	return key, method
}

// field reads a member of a class or an enum.
func (p *parser) field() *Node {
	key, value := p.key()
	if value == nil {
		p.takes("?", "!")
		if p.takes(":") {
			p.skipType()
		}
		value = p.node(Other, "")
		if p.takes("=") {
			value = p.expression()
		}
	}
	return &Node{Pair, "", key.Offset, []*Node{key, value}}
}

// property reads a member of an object, or of a pattern that takes one apart.
func (p *parser) property() *Node {
	key, value := p.key()
	switch name := (&Node{Kind: Name, Text: key.Text, Offset: key.Offset}); {
	case value != nil:
	case p.takes(":"):
		value = p.expression()
	case p.takes("="):
		value = p.node(Assign, "=", name, p.expression())
	default:
		value = name
	}
	return &Node{Pair, "", key.Offset, []*Node{key, value}}
}
