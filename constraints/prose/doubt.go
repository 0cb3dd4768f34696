package prose

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Doubt is how much speaks against a place being one of the reader's own instructions. A greater one says more against it.
type Doubt uint8

const (
	// NoDoubt is a place that nothing sets apart.
	NoDoubt Doubt = iota
	// AboutAnswer stands under a heading about the reader's answer, and may give its words or say how to make it.
	AboutAnswer
	// MayBeAdvice may be a thing that the reader passes on, or may leave out.
	MayBeAdvice
	// NotForReader is a sample, a comment, a thing to look for or a step of someone else's.
	NotForReader
)

// Doubts returns a function that judges an offset in a Markdown text. The text is parsed only at its first call.
func Doubts(text string) func(offset int) Doubt {
	parsed := sync.OnceValue(func() []block { return blocks(text) })
	return func(offset int) Doubt {
		all := parsed()
		i, _ := slices.BinarySearchFunc(all, offset, func(b block, offset int) int { return cmp.Compare(b.offset+len(b.text)-1, offset) })
		if i == len(all) || all[i].offset > offset {
			return NotForReader
		}
		doubt := all[i].doubtAt(offset - all[i].offset)
		for l := all[i].outer; l != nil; l = l.parent {
			// A title is about the reader itself, and a faint sign reaches no further than its own section.
			if own := doubtOfHeading(l.text); l == all[i].outer || own == NotForReader && l.level != 1 {
				doubt = max(doubt, own)
			}
		}
		for l := all[i].leadIns; l != nil; l = l.parent {
			doubt = max(doubt, doubtOfLeadIn(l.text))
		}
		for _, leadIn := range looseLeadIns(text, all[:i+1]) {
			doubt = max(doubt, doubtOfLeadIn(leadIn))
		}
		return doubt
	}
}

// sentenceAround returns the parts of a block's sentence on each side of an offset in it.
func (b block) sentenceAround(offset int) (before, after string) {
	from := max(offset-longestSentence, 0)
	for start, end := range sentences(b.text[from:]) {
		if from+end > offset {
			return b.text[from+start : offset], b.text[offset : from+end]
		}
	}
	return "", ""
}

// doubtAt goes by the block's own words.
func (b block) doubtAt(offset int) Doubt {
	if b.isCode {
		return NoDoubt
	}
	before, after := b.sentenceAround(offset)
	opening, _, isLabelled := strings.Cut(before, ":")
	if hasOtherActor(mainClause(tokens(before))) || isLabelled && namesOtherReaders(tokens(opening)) {
		return NotForReader
	}
	line := b.text[max(offset-longestSentence, 0):offset]
	line = strings.ToLower(line[strings.LastIndexByte(line, '\n')+1:] + after)
	if b.isExhibit() || ContainsAny(line, "user", "suggest", "recommend", "available", "if you", "provided", "caller", `"`) {
		return MayBeAdvice
	}
	return NoDoubt
}

// maxItemsAbove is how far up a list its lead-in is looked for.
const maxItemsAbove = 50

// looseLeadIns returns what introduces the last block without being its label: the items that it is nested in, which
// flatten makes its siblings, and the paragraph above it or its list.
func looseLeadIns(text string, blocks []block) (leadIns []string) {
	last := len(blocks) - 1
	depth, inList := blocks[last].margin(text)
	for i := last - 1; i >= max(last-maxItemsAbove, 0) && !blocks[i].isHeading && blocks[i].outer == blocks[last].outer; i-- {
		indent, isItem := blocks[i].margin(text)
		isAbove := !isItem && indent == 0
		if !blocks[i].isCode && (indent < depth || isAbove && (inList || i == last-1)) {
			words := strings.TrimSpace(blocks[i].text)
			sentence, _ := block{text: words}.sentenceAround(max(len(words)-1, 0))
			if leadIn := leadInOf(words); leadIn != "" {
				leadIns = append(leadIns, leadIn)
			} else if inList && ContainsAny(sentence, "the following", "these steps", "steps below") {
				leadIns = append(leadIns, sentence)
			}
			depth, inList = indent, isItem
		}
		if isAbove {
			break
		}
	}
	return leadIns
}

// margin returns how far a block's first line is indented, and whether it opens an item of a list.
func (b block) margin(text string) (indent int, isItem bool) {
	start := b.offset + len(b.text) - len(strings.TrimLeft(b.text, " \t\r\n"))
	marks := text[max(start-longestLabel, 0):start]
	marks = marks[strings.LastIndexByte(marks, '\n')+1:]
	bare := strings.TrimLeft(marks, " \t")
	return len(marks) - len(bare), strings.IndexAny(bare, "-*+0123456789") == 0
}

func doubtOfHeading(heading string) Doubt {
	heading = heading[:min(len(heading), longestLabel)]
	lower, setting := strings.ToLower(heading), settingOf(heading)
	switch words := tokens(heading); {
	// "Examples" alone often heads a list of bundled ones.
	case setting&forbidden != 0, setting&example != 0 && len(words) > 1, isOfOthers(words):
		return NotForReader
	case setting&example != 0, ContainsAny(lower, "recommend", "next step", "template", "example", "fix", "user"):
		return MayBeAdvice
	case setting&report != 0, ContainsAny(lower, "output", "report", "format"):
		return AboutAnswer
	}
	return NoDoubt
}

func doubtOfLeadIn(leadIn string) Doubt {
	leadIn = leadIn[max(len(leadIn)-longestLabel, 0):]
	words, setting := tokens(leadIn), settingOf(leadIn)
	for len(words) > 0 && !words[len(words)-1].isWord() {
		words = words[:len(words)-1]
	}
	clause := mainClause(words)
	switch {
	case endsWith(words, "then"):
		return NoDoubt
	case setting&(example|forbidden) != 0, isOfOthers(words), listsFindings(clause),
		hasPhrase(clause, "look like", "looks like", "such as", "for example", "an example", "for instance"):
		return NotForReader
	case setting&report != 0 && len(words) > 2:
		return MayBeAdvice
	case setting&report != 0:
		return AboutAnswer
	}
	return NoDoubt
}

// listsFindings reports whether a lead-in introduces what the reader is to look for or to propose.
func listsFindings(clause []token) bool {
	if len(clause) == 0 {
		return false
	}
	isRelative := endsWith(clause, "that", "which", "who", "they", "whether") && !hasPhrase(clause, "sure that", "ensure that", "note that")
	return isRelative || isOneOf(clause[0].word, "flag", "reject", "recommend", "suggest", "advise", "propose") ||
		hasPhrase(clause, "to flag", "look for", "watch for", "out for") && !hasToken(clause, "by", "with", "using")
}

// isOfOthers reports whether a heading or a lead-in gives what follows to someone other than the reader.
func isOfOthers(words []token) bool {
	if len(words) == 0 {
		return false
	}
	describes := isOneOf(words[0].word, "what", "how") && endsWith(words, "does", "do", "runs") ||
		isDeterminer(words[0].word) && (hasToken(words, "does", "performs", "runs") || endsWith(words, "will"))
	isOwn := hasToken(words, "you", "your", "i", "it", "to", "agent", "skill", "command") || hasPhrase(words, "this does")
	return describes && !isOwn || namesOtherReaders(words) || hasOtherActor(mainClause(words))
}

// namesOtherReaders reports whether a label is one like "Maintainers" or "Steps for the user".
func namesOtherReaders(words []token) bool {
	words = slices.DeleteFunc(slices.Clone(words), func(t token) bool {
		return !t.isWord() || isOneOf(t.word, "the", "only", "note", "notes", "step", "steps", "instructions", "plugin")
	})
	if len(words) == 0 {
		return false
	}
	last, before := strings.TrimSuffix(words[len(words)-1].word, "s"), words[:len(words)-1]
	isPerson := isOneOf(last, "maintainer", "contributor", "contributing", "developer", "author", "user", "human")
	return isPerson && (len(before) == 0 || len(before) == 1 && endsWith(before, "for", "to"))
}

// hasOtherActor reports whether a clause has someone else act, as "the hook will" and "ask the user to" do.
func hasOtherActor(clause []token) bool {
	for i, t := range slices.Backward(clause) {
		word := t.word
		// After these, the sentence is back with its reader.
		if word == "you" || word == "yourself" || isOneOf(word, "then", "so") && endsWith(clause[:i], ",", "and") {
			return false
		}
		isActor := word == "them" || isThirdParty(word) && !isOneOf(word, "claude", "assistant", "main") ||
			isOneOf(strings.TrimSuffix(word, "s"), "author", "developer", "maintainer", "contributor", "ci", "hook", "installer")
		if !isActor || t.code {
			continue
		}
		next := clause[i+1 : min(i+2, len(clause))]
		before := withoutArticle(clause[:i])
		if hasToken(next, "will", "should", "must", "can", "may", "does", "runs", "needs", "automatically") ||
			endsWith(before, "have", "let") || endsWith(before, "tell", "give", "show") && hasToken(next, "these", "this", "the", "how") ||
			endsWith(before, "ask", "tell", "instruct", "remind", "advise", "for") && hasToken(next, "to") {
			return true
		}
	}
	return false
}
