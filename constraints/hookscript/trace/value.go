package trace

import (
	"slices"
	"strconv"
	"strings"
)

// The limits on a value. Past them it is unknown.
const (
	maxChoices   = 12
	maxItems     = 32
	maxTextBytes = 16 << 10
)

type kind int

const (
	unknownKind   kind = iota
	nothingKind        // None, null, undefined
	truthKind          // text is true or false
	numberKind         // text has its digits
	textKind           // text may have holes
	choiceKind         // any one of the items
	listKind           // items; those that are added later are in the object's
	objectKind         // object
	functionKind       // function, with its receiver as the item
	outsideKind        // text is the dotted name of something that the script does not define
	inputKind          // the text of the event
	spentKind          // what a read of the standard input gives once nothing is left
	eventKind          // text is the path to a part of the event, or ""
	jsonKind           // the JSON of the objects
	argumentsKind      // the program's arguments; text is how many come before the first real one
	argumentKind       // an argument that is not given
)

// traits say where a value comes from. They pass to all that is made from it.
type traits int

const (
	fromContent  traits = 1 << iota // what the tool or the prompt says
	fromMatch                       // a test of that
	fromArgument                    // an argument that is not given
	fromSetUp                       // a look for a program
	fromFlag                        // a value that was set together with others, and so may tell which of their choices is left
	varying                         // a variable that is set in several places, so a loop or a callback may have changed it
)

// value is never changed once it is made, but for what its pointers lead to.
type value struct {
	kind     kind
	traits   traits
	text     string
	items    []*value
	object   *object
	function *function
	objects  []Object
	variable *Variable
	status   *Status
	// name is the constant that it was read from.
	name string
	// compared is set once a branch depends on it. It may then not be what reaches a later place.
	compared *bool
}

var (
	unknown = &value{}
	nothing = &value{kind: nothingKind}
)

func textOf(text string) *value {
	if len(text) > maxTextBytes {
		return unknown
	}
	return &value{kind: textKind, text: text, compared: new(bool)}
}

func numberOf(n int) *value     { return &value{kind: numberKind, text: strconv.Itoa(n)} }
func truthOf(holds bool) *value { return &value{kind: truthKind, text: strconv.FormatBool(holds)} }
func outside(name string) *value {
	return &value{kind: outsideKind, text: name[max(len(name)-maxItems*4, 0):]}
}

// madeFrom returns an unknown value with the traits of others.
func madeFrom(values ...*value) *value { return unknown.with(traitsOf(values...) &^ fromSetUp) }

func traitsOf(values ...*value) (all traits) {
	for _, v := range values {
		if v == nil {
			continue
		}
		all |= v.traits
		if v.object != nil {
			all |= v.object.traits
		}
	}
	return all
}

func (v *value) with(more traits) *value {
	if v.traits&more == more {
		return v
	}
	copied := *v
	copied.traits |= more
	return &copied
}

func (v *value) choices() []*value {
	if v.kind == choiceKind {
		return v.items
	}
	return []*value{v}
}

func (v *value) may(kinds ...kind) bool {
	return slices.ContainsFunc(v.choices(), func(one *value) bool { return slices.Contains(kinds, one.kind) })
}

// each applies a function to every choice of a value.
func (v *value) each(change func(*value) *value) *value {
	if v.kind != choiceKind {
		return change(v)
	}
	changed := make([]*value, len(v.items))
	for i, one := range v.items {
		changed[i] = change(one)
	}
	return either(changed...).with(v.traits)
}

func (v *value) same(other *value) bool {
	return v == other || v.kind == other.kind && v.text == other.text && v.object == other.object && v.function == other.function &&
		v.status == other.status && v.variable == other.variable && v.compared == other.compared && v.kind != jsonKind
}

// either returns a value that may be any of those that are not nil.
func either(values ...*value) *value {
	var choices []*value
	for _, v := range values {
		if v == nil {
			continue
		}
		for _, one := range v.choices() {
			if len(choices) == maxChoices {
				one = unknown
			}
			if len(choices) <= maxChoices && !slices.ContainsFunc(choices, one.same) {
				choices = append(choices, one)
			}
		}
	}
	switch len(choices) {
	case 0:
		return unknown
	case 1:
		return choices[0].with(traitsOf(values...))
	}
	choice := &value{kind: choiceKind, items: choices, traits: traitsOf(values...)}
	if slices.ContainsFunc(choices, (*value).isFlag) {
		choice.traits |= fromFlag
	}
	return choice
}

func (v *value) isFlag() bool {
	return truthKind <= v.kind && v.kind <= textKind && slices.Contains([]string{"true", "false", "0", "1"}, v.text)
}

// fixed reports whether a value is the same on every run.
func (v *value) fixed() bool {
	return v.traits&varying == 0 && nothingKind <= v.kind && v.kind <= textKind && !strings.Contains(v.text, Hole)
}

// truth returns whether a value counts as true, if that is known.
func (v *value) truth() (holds, known bool) {
	if v.kind == argumentKind {
		return false, true
	}
	return v.text != "" && (v.kind == textKind || v.text != "0" && v.text != "false"), v.fixed()
}

func (v *value) negated() *value {
	if holds, known := v.truth(); known {
		return truthOf(!holds).with(v.traits)
	}
	return &value{traits: traitsOf(v), status: v.spoken(), variable: v.variable}
}

// spoken returns the status of a choice that was returned after something was said, or nil.
func (v *value) spoken() (status *Status) {
	for _, one := range v.choices() {
		if one.status != nil && len(one.status.Said) > 0 && (status == nil || status.Failure) {
			status = one.status
		}
	}
	return status
}

// shown returns the text of one choice.
func (v *value) shown() string {
	switch v.kind {
	case numberKind, textKind:
		return v.text
	case objectKind:
		if v.object.message != nil {
			return v.object.message.choices()[0].shown()
		}
	default:
	}
	return Hole
}

func (v *value) blank() bool { return v.kind == textKind && strings.TrimSpace(v.text) == "" }

// joined returns the text that values make, one after the other.
func joined(values ...*value) *value {
	if len(values) == 0 {
		return textOf("")
	}
	whole := values[0]
	for _, next := range values[1:] {
		if len(whole.choices())*len(next.choices()) > maxChoices {
			next = madeFrom(next)
		}
		whole = whole.each(func(left *value) *value {
			return next.each(func(right *value) *value { return joinedPair(left, right) })
		})
	}
	return whole.with(traitsOf(values...))
}

func joinedPair(left, right *value) *value {
	if left.variable != nil && right.kind == textKind && strings.HasPrefix(right.text, "/") {
		left.variable.Folder = true
	}
	// White space changes nothing about JSON, or about a text that is unknown.
	switch {
	case left.blank() && (left.text == "" || right.kind != textKind):
		return right
	case right.blank() && (right.text == "" || left.kind != textKind):
		return left
	case left.kind == inputKind && right.kind == inputKind:
		return left
	}
	shown := func(v *value) string {
		if v.compared != nil && *v.compared {
			return Hole
		}
		return v.shown()
	}
	return textOf(shown(left) + shown(right))
}

func joinedBy(separator string, values []*value) *value {
	var parts []*value
	for i, v := range values {
		if i > 0 {
			parts = append(parts, textOf(separator))
		}
		parts = append(parts, v)
	}
	return joined(parts...)
}

// compare returns whether two values are equal.
func compare(left, right *value) *value {
	all := traitsOf(left, right)
	switch {
	case left.fixed() && right.fixed() && left.kind == right.kind:
		return truthOf(left.text == right.text).with(all)
	case left.kind == outsideKind && left.text == "require.main":
		// Only a module that is imported has an object of its own here.
		return truthOf(right.kind != objectKind)
	case left.kind == argumentKind && right.fixed() && right.text != "":
		return truthOf(false).with(all)
	}
	// To ask whether there is a value rules none of its choices out.
	isEmpty := func(v *value) bool { return v.kind == nothingKind || v.blank() }
	if isEmpty(left) || isEmpty(right) {
		left.noteTested()
	} else {
		left.noteCompared()
		right.noteCompared()
		if !right.may(truthKind, numberKind) && asNumber(right).kind != numberKind {
			return match(left, right)
		}
	}
	return &value{traits: all, status: left.spoken(), variable: left.variable}
}

// noteCompared notes that a branch depends on a value.
func (v *value) noteCompared() {
	for _, one := range v.choices() {
		if one.compared != nil && !v.fixed() {
			*one.compared = true
		}
		if one.status != nil {
			one.status.Tested = true
		}
	}
}

// match returns the result of a test for a pattern.
func match(values ...*value) *value {
	result := madeFrom(values...)
	if result.traits&fromContent != 0 {
		return result.with(fromMatch)
	}
	return result
}

// at returns an item of a list, or nothing.
func at(values []*value, i int) *value {
	if 0 <= i && i < len(values) {
		return values[i]
	}
	return nothing
}
