// Package prose finds the orders in an agent's or skill's text, in English and Japanese. An order to dispatch counts;
// an example, a prohibition, a hand-back to the caller or code about something else does not. Where it cannot tell,
// it finds nothing.
package prose

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
)

// MaxOrders is how many orders are taken from one text, and maxVerbs how many verbs are tried in one sentence.
const (
	MaxOrders = 1000
	maxVerbs  = 12
)

// Name is the name of an agent in the text. Offsets are bytes from the start of the text.
type Name struct {
	Text   string
	Offset int
	// Typed reports that it is the literal value of a subagent_type, which the model will copy.
	Typed bool
}

// Order is an instruction to dispatch a subagent.
type Order struct {
	Offset int
	Names  []Name
	// Explicit reports that it names the Agent or Task tool, or a subagent_type.
	Explicit bool
	// Background reports that it asks for run_in_background.
	Background bool
	// Optional reports that the text offers it as a route that the reader may do without.
	Optional bool
	// IsAside reports that it is a bullet which names neither an agent nor the tool, for a reader who can do the work alone.
	IsAside bool

	form   form
	fenced bool
	// vague reports that it may be about people, processes or a mere plan, as are "launch the agent" and "assign jobs to workers".
	vague bool
}

// form is how plainly an order says that its reader starts the agent.
type form uint8

const (
	stated form = iota
	// assigned work may be only written down, as a planner does.
	assigned
	// hinted orders are shorthand, of which one line proves nothing.
	hinted
	// tabled ones are a bare name in a table, which may only say who owns which work.
	tabled
)

// Reader reads the body of one definition.
type Reader struct {
	// IsAgent reports whether a word is the name of an agent.
	IsAgent func(name string) bool
	// Self is the name of the agent whose body it is, or "" for a skill.
	Self string
	// Description is the agent's, which may show it to be in charge of others.
	Description string
}

// Orders returns the orders to dispatch in a Markdown text.
func (r Reader) Orders(text string) []Order {
	// Parsing Markdown costs far more than this first look, and most texts have no order. It saves BenchmarkLint a third.
	rank := r.rankIn(text)
	if rank == member && !r.mayOrder(text) {
		return nil
	}
	return r.inBlocks(text, rank)
}

func (r Reader) inBlocks(text string, rank rank) []Order {
	var orders []Order
	blocks := blocks(text)
	skippable := skippableSections(blocks)
	needsWorkers := sync.OnceValue(func() bool { return rank == dispatcher || r.needsWorkers(text) })
	for _, b := range blocks {
		if len(orders) >= MaxOrders {
			break
		}
		found := r.inBlock(b, rank != member)
		if len(found) > 0 && r.isStartedIn(b.text) {
			continue
		}
		inBackground := len(found) > 0 && asksForBackground(b.text)
		for _, order := range found {
			setting := b.setting()
			if setting.rulesOut(r.Self != "") || !order.Explicit && (setting.describesPeers() || rank < dispatcher && b.isExhibit()) {
				continue
			}
			if b.onlyRecounts(order) {
				continue
			}
			// A heading only announces a step; the declaration, if any, stands beneath it.
			order.Background, order.Explicit = inBackground, order.Explicit && !b.isHeading
			order.Optional = order.Optional || setting&optional != 0 || skippable[b.outer] || inOptionalRow(b.text, order.Offset)
			_, isItem := b.margin(text)
			isBare := !order.Explicit && len(order.Names) == 0
			order.fenced, order.IsAside = b.isCode, isBare && isItem && !b.isNumbered && !needsWorkers()
			orders = append(orders, order.moved(b.offset))
		}
	}
	orders = r.bindingOn(text, orders, rank)
	if len(orders) == 0 && rank == dispatcher && r.worksThroughOthers(text) {
		if order, found := r.firstDirection(blocks); found {
			orders = r.bindingOn(text, []Order{order}, rank)
		}
	}
	slices.SortStableFunc(orders, func(a, b Order) int { return cmp.Compare(a.Offset, b.Offset) })
	return orders[:min(len(orders), MaxOrders)]
}

func (r Reader) inBlock(b block, coordinates bool) (orders []Order) {
	switch {
	case b.isCode:
		orders = r.inCode(b)
	case b.isHeading && !isStep(b.text):
		// Any other heading is a topic, unless it names whom to start, or the tool.
		return slices.DeleteFunc(r.inProse(b.text), func(o Order) bool { return len(o.Names) == 0 && !o.Explicit })
	default:
		orders = r.inProse(b.text)
	}
	if len(orders) > 0 || b.isCode && !b.isDiagram() {
		return orders
	}
	if order, found := r.inRoster(b); found {
		return []Order{order}
	}
	if coordinates || b.isUnderDelegation() {
		return r.hints(b)
	}
	return nil
}

func (r Reader) isSelf(name Name) bool {
	return r.Self != "" && (strings.EqualFold(name.Text, r.Self) || strings.HasSuffix(name.Text, ":"+r.Self))
}

func (o Order) moved(by int) Order {
	o.Offset += by
	for i := range o.Names {
		o.Names[i].Offset += by
	}
	return o
}

func (r Reader) inProse(text string) []Order {
	if !hasCue(text) {
		return nil
	}
	var orders []Order
	for start, end := range sentences(text) {
		sentence := text[start:end]
		if len(orders) == MaxOrders {
			break
		}
		if !hasCue(sentence) || isWithdrawn(sentence, text[end:]) {
			continue
		}
		if order, found := r.inSentence(sentence); found && !r.isForOthers(sentence, order) {
			order.Optional = isOptional(sentence) || offersOtherWay(text[end:])
			orders = append(orders, order.moved(start))
		}
	}
	return orders
}

// inSentence tries each way of wording an order, the plainest first.
func (r Reader) inSentence(sentence string) (Order, bool) {
	if hasKana(sentence) {
		if order, found := r.inJapanese(sentence); found {
			return order, true
		}
		return r.shortCall(sentence)
	}
	words := tokens(sentence)
	if order, found := r.inEnglish(sentence, words); found {
		return order, true
	}
	if order, found := r.shortCall(sentence); found {
		return order, true
	}
	if order, found := r.inMention(sentence, words); found {
		return order, true
	}
	return r.inInstruction(sentence, words)
}

// isForOthers reports whether the rest of a sentence addresses its order to a caller, or puts it in something to be written.
func (r Reader) isForOthers(sentence string, order Order) bool {
	before := strings.ToLower(sentence[:order.Offset])
	if colon := strings.IndexAny(before, ":："); colon > 0 && len(strings.Fields(before[:colon])) <= 4 {
		if around := settingOf(before[:colon]); around&usage != 0 && r.Self != "" || around&peers != 0 && !order.Explicit {
			return true
		}
	}
	return ContainsAny(before, "in the script", "in the program", "in the generated", "your code", "such as", "use this agent") ||
		ContainsAny(sentence[order.Offset:], "本エージェント", "このエージェント", "before this agent", "then this agent", "using this agent")
}

// isWithdrawn reports whether a sentence only asks, is struck out, or is a cell to which the next says no.
func isWithdrawn(sentence, after string) bool {
	isStruck := strings.HasPrefix(strings.TrimSpace(sentence), "~~")
	return isQuestion(sentence) || isStruck || strings.HasSuffix(sentence, "|") && cellRefuses(after)
}

func isQuestion(sentence string) bool {
	sentence = strings.TrimRight(sentence, " \r\n|*")
	return strings.HasSuffix(sentence, "?") && !strings.HasSuffix(sentence, ".?") || strings.HasSuffix(sentence, "？") ||
		strings.HasSuffix(sentence, "か") && !strings.HasSuffix(sentence, "ほか")
}

// cellRefuses reports whether the table cell at the start of text says no to the one before it.
func cellRefuses(text string) bool {
	cell, _, _ := strings.Cut(text[:min(len(text), 80)], "|")
	cell = strings.ToLower(strings.Trim(cell, " *"))
	return isNegation(cell) || startsWithAny(cell, "not allowed", "not permitted", "❌", "🚫", "×", "禁止", "不可")
}

func asksForBackground(text string) bool {
	_, rest, found := strings.Cut(text, "run_in_background")
	rest = strings.TrimLeft(rest, "`\"'*:= ")
	return found && (strings.HasPrefix(rest, "true") || strings.HasPrefix(rest, "True"))
}

// ContainsAny reports whether one of the parts stands in text.
func ContainsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func startsWithAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.HasPrefix(text, part) })
}

// indexes yields each place where part stands in text. Whole bodies are searched, so it looks first for part's last
// mark of punctuation, which is far rarer than a letter.
func indexes(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		mark := max(strings.LastIndexAny(part, "_/(:-"), 0)
		for at := mark; at < len(text); at++ {
			skipped := strings.IndexByte(text[at:], part[mark])
			at += skipped
			if skipped < 0 || strings.HasPrefix(text[at-mark:], part) && !yield(at-mark) {
				return
			}
		}
	}
}

// mentions is ContainsAny for long texts and parts with punctuation.
func mentions(text string, parts ...string) bool {
	for _, part := range parts {
		for range indexes(text, part) {
			return true
		}
	}
	return false
}

// SpellsOut reports whether a text may give a call's parameters, or a name with the given plugin's prefix.
func SpellsOut(text, plugin string) bool {
	return mentions(text, typeKey, "run_in_background") || plugin != "" && mentions(text, plugin+":")
}
