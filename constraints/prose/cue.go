package prose

import (
	"iter"
	"sort"
	"strings"
	"sync"
)

// mayOrder is a first look at a text that is not a coordinator's. It never says no to one that has an order.
func (r Reader) mayOrder(text string) bool {
	if mentions(text, typeKey, "Task(", "Agent(") {
		return true
	}
	fences := sync.OnceValue(func() []Fence { return Fences(text) })
	for start, end := range linesWithCues(text) {
		if r.mayOrderAt(text, start, end) && !inListing(text, fences(), start) {
			return true
		}
	}
	return false
}

// mayOrderAt says no to a line only where the Markdown around it cannot change where its sentences start and end.
func (r Reader) mayOrderAt(text string, start, end int) bool {
	above := strings.TrimSuffix(text[:start], "\n")
	above = above[strings.LastIndexByte(above, '\n')+1:]
	line := strings.TrimRight(text[start:end], " \t\r\n")
	if wraps(above, line) || wraps(line, text[end:]) || ContainsAny(line, "<", "-->") {
		return true
	}
	bare := strings.Trim(strings.TrimLeft(line, " \t>-+*0123456789.)"), "# ")
	if strings.Contains(line, "# ") && (labels(bare) || len(r.inProse(bare)) > 0) {
		return true
	}
	return labels(leadInOf(line)) || headsAgentsToStart(bare) || len(r.inProse(line)) > 0
}

// inListing reports whether an offset surely lies in a fence of some language, where only a call is an order.
func inListing(text string, fences []Fence, offset int) bool {
	i := sort.Search(len(fences), func(i int) bool { return fences[i].End > offset })
	return i < len(fences) && fences[i].Start < offset && text[fences[i].Start] == '`' && !isPlain(fences[i].Language)
}

// labels reports whether a heading or a lead-in can make orders of the bare names beneath it.
func labels(text string) bool { return text != "" && (isAboutDelegating(text) || ordersRoster(text)) }

// linesWithCues yields the start and end of each line that has a cue.
func linesWithCues(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for end := 0; ; {
			at := cues.next(text[end:])
			if at < 0 {
				return
			}
			start := strings.LastIndexByte(text[:end+at], '\n') + 1
			rest, _, _ := strings.Cut(text[end+at:], "\n")
			if end = min(end+at+len(rest)+1, len(text)); !yield(start, end) {
				return
			}
		}
	}
}

// cues are parts of the words without which there is no order: spawn, dispatch, launch, invoke, delegate, agent and so on.
var cues = newMatcher(
	"spaw", "spat", "laun", "nvok", "eleg", "gent", "Task", "call ", "@", "spin", "kick", "fire o", "fan o", "farm", "await",
	"arall", "de by", "tances", "mmate",
	"起", "呼", "委", "ェ", "パ", "ツ", "頼", "振", "立", "走", "ポー",
)

// matcher looks for parts of about 128 bytes in all, in one pass. Each of their bytes has a bit in one of two lanes,
// which is set while the text matches up to it.
type matcher struct {
	bitsOf      [256][2]uint64
	first, last [2]uint64
}

// newMatcher lets a small letter stand for its capital too.
func newMatcher(parts ...string) (m matcher) {
	lane, used := 0, 0
	for _, part := range parts {
		if used+len(part) > 64 {
			lane, used = lane+1, 0
		}
		m.first[lane] |= 1 << used
		m.last[lane] |= 1 << (used + len(part) - 1)
		for _, c := range []byte(part) {
			m.bitsOf[c][lane] |= 1 << used
			if isLetter(c) {
				m.bitsOf[c&^0x20][lane] |= 1 << used
			}
			used++
		}
	}
	return m
}

func hasCue(text string) bool { return cues.next(text) >= 0 }

// next returns the offset of the last byte of the first part in text, or -1. It runs on every byte of every agent.
func (m *matcher) next(text string) int {
	var low, high uint64
	first, last := m.first, m.last
	for i := range len(text) {
		bits := &m.bitsOf[text[i]]
		low, high = (low*2|first[0])&bits[0], (high*2|first[1])&bits[1]
		if low&last[0]|high&last[1] != 0 {
			return i
		}
	}
	return -1
}
