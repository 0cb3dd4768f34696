package prose

import "strings"

// longestLabel is the length past which a text is no mere label.
const longestLabel = 200

// label is a heading, an open tag or a lead-in, on top of those around it. It is read only if an order stands under it.
type label struct {
	text string
	// level is a heading's, or 0.
	level  int
	parent *label
	depth  int
	read   bool
	own    setting
	// delegates reports that it, or one around it, says who gets which work. ordersRoster is of this label alone.
	delegates, ordersRoster bool
}

func (l *label) with(text string, level int) *label {
	if text == "" {
		return l
	}
	child := &label{text: text, level: level, parent: l}
	if len(text) <= longestLabel && hasCue(text) {
		child.delegates, child.ordersRoster = isAboutDelegating(text), level == 0 && ordersRoster(text)
		if headsAgentsToStart(text) {
			child.delegates, child.ordersRoster = true, true
		}
	}
	if l != nil {
		child.depth, child.delegates = l.depth+1, child.delegates || l.delegates
	}
	return child
}

func (l *label) ordersItsList() bool { return l != nil && l.ordersRoster }

// isAboutDelegating tells "Delegation rules" from "Delegated by the hub".
func isAboutDelegating(text string) bool {
	text = strings.ToLower(text) + " "
	return ContainsAny(text, "delegat", "dispatch", "spawn", "委譲", "委任", "振り分け") &&
		!ContainsAny(text, " from ", " by ", "delegated", "dispatched", "spawned", "から", "され")
}

// headsAgentsToStart reports whether a table's first row has a column such as "Agent to launch".
func headsAgentsToStart(row string) bool {
	return strings.HasPrefix(row, "|") && (ContainsAny(row, "起動するエージェント", "起動するサブエージェント", "呼び出すサブエージェント") ||
		isFollowed(row, []string{"gent ", "gents "}, len("to dispatch"),
			"you start", "you call", "to start", "to spawn", "to launch", "to dispatch"))
}

func (l *label) setting() setting {
	if l == nil {
		return 0
	}
	if !l.read {
		l.read, l.own = true, settingOf(l.text)
		// A title is about the agent itself, which may be optional or write reports.
		if l.level == 1 {
			l.own &^= optional | report
		}
	}
	return l.own | l.parent.setting()
}

// without returns the labels that are left when those that match are taken out.
func (l *label) without(matches func(*label) bool) *label {
	if l == nil {
		return nil
	}
	switch rest := l.parent.without(matches); {
	case matches(l):
		return rest
	case rest != l.parent:
		return rest.with(l.text, l.level)
	}
	return l
}

// tag returns the open tag of the given name, or nil.
func (l *label) tag(name string) *label {
	for l != nil && (l.level != 0 || l.text != name) {
		l = l.parent
	}
	return l
}
