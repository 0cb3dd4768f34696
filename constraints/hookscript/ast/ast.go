// Package ast parses Python, JavaScript and TypeScript into one small kind of tree. It keeps what decides where values go, and no types.
package ast

// Language is the language of a script.
type Language int

// The languages that are parsed.
const (
	Python Language = iota + 1
	JavaScript
)

// Kind says what a node is, and so what its Text and Parts are. A part that the code leaves out is nil.
type Kind int

// The kinds of node.
const (
	Other    Kind = iota // parts that are worked out, to a value that is of no interest
	Name                 // Text
	String               // Text
	Number               // Text
	Template             // the pieces of a string
	Member               // object, key
	Slice                // object, start
	Call                 // function, arguments; a keyword argument is a Pair
	Pair                 // key, value
	Spread               // value
	Object               // Pairs and Spreads
	List                 // items
	Function             // Text is its name; a List of parameters, body, decorators
	Class                // Text is its name; a List of bases, members
	Binary               // Text is the operator; left, right
	Not                  // value
	Choice               // condition, value, other value
	Each                 // a comprehension: target, source, item
	Import               // Text is the module
	Assign               // Text is the operator; target, value. In a target it gives a default.
	Declare              // Text is const, let or var; target, value
	Global               // Names
	Block                // statements
	Sequence             // statements that share the scope around them
	If                   // condition, then, else
	Loop                 // target, source or condition, body
	Switch               // statements that a Break leaves
	Try                  // body, finally, Handlers
	Handler              // types, target, body
	Return               // value
	Throw                // value
	Break                // also continue
)

// Node is an expression or a statement.
type Node struct {
	Kind   Kind
	Text   string
	Offset int
	Parts  []*Node
}

// Is reports whether a node is there, and of a kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// File is a script that was parsed.
type File struct {
	Language Language
	Body     *Node
	// Assigned counts the places that give a value to a variable or a member, by its name.
	Assigned map[string]int
}

// Parse returns a script's tree, or nil if it has syntax that is wrong or unknown here.
func Parse(text string, language Language) *File {
	tokens, ok := scan(text, language)
	if !ok {
		return nil
	}
	p := &parser{tokens: tokens, python: language == Python, assigned: map[string]int{}}
	body := p.node(Sequence, "")
	for !p.done() {
		body.Parts = append(body.Parts, p.statement())
	}
	if p.failed {
		return nil
	}
	return &File{language, body, p.assigned}
}
