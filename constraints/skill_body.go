package constraints

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"hubspoke/constraints/prose"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
)

// body is the text of a definition, with the places in it that the client acts on.
type body struct {
	*Node
	inline  []claude.InlineCommand
	dollars []claude.Dollar
	// failing are the inline commands that have a finding about one of their files.
	failing []claude.Span
	// fences are looked for only when some finding depends on them.
	fences func() []prose.Fence
	// doubtAt says how far an offset may be from the reader's own instructions. Its first call is costly, so rules ask it last.
	doubtAt func(offset int) prose.Doubt
	// teachesPlugins reports whether the definition is about writing skills or plugins, so that its paths are samples.
	teachesPlugins func() bool
	// saysWhereToStart reports whether the text gives its relative paths a folder to start from.
	saysWhereToStart func() bool
	// getsArguments reports whether the text has a placeholder that the client fills with one.
	getsArguments func() bool
}

func checkBodies(p *pass) {
	commands, paths := newCommandCheck(p), newPathCheck(p)
	missing, options := map[string]*Finding{}, map[string]*Finding{}
	scripts := map[string]bool{}
	for node := range p.all() {
		if node.Kind == claude.Agent && node.Header == nil {
			continue
		}
		b := &body{
			Node: node, inline: claude.InlineCommands(node.Body), dollars: claude.Dollars(node.Body),
			fences:           sync.OnceValue(func() []prose.Fence { return prose.Fences(node.Body) }),
			doubtAt:          prose.Doubts(node.Body),
			teachesPlugins:   sync.OnceValue(func() bool { return teachesPlugins(node) }),
			saysWhereToStart: sync.OnceValue(func() bool { return otherStart().MatchString(node.Body) }),
		}
		b.getsArguments = sync.OnceValue(func() bool {
			return slices.ContainsFunc(b.dollars, func(d claude.Dollar) bool { return !d.Braced && b.Fills(d) })
		})
		if node.Kind != claude.Agent {
			checkInlineCommands(p, b)
			checkArguments(p, b)
			checkPlaceholders(p, b)
		} else {
			checkOrderedCommands(p, b)
			checkOrderedFiles(p, b)
		}
		checkVariables(p, b)
		if b.Root.Kind == claude.Plugin && strings.Contains(b.Body, "${") {
			checkOptions(p, b, options)
			checkFallbacks(p, b)
		}
		checkBundledFiles(p, b, missing)
		checkScriptVariables(p, b, scripts)
		paths.check(b)
		commands.check(b)
	}
}

func (b *body) at(span claude.Span) diag.Range { return inBody(b.Node, span.Start, span.End) }

func (b *body) text(span claude.Span) string { return b.Body[span.Start:span.End] }

// fenceAt returns the fenced block that an offset lies in.
func (b *body) fenceAt(offset int) (fence prose.Fence, found bool) {
	fences := b.fences()
	i, _ := slices.BinarySearchFunc(fences, offset, func(f prose.Fence, offset int) int { return cmp.Compare(f.End-1, offset) })
	if i == len(fences) || fences[i].Start > offset {
		return prose.Fence{}, false
	}
	return fences[i], true
}

func (b *body) isFenced(offset int) bool {
	_, fenced := b.fenceAt(offset)
	return fenced
}

func isShell(fence prose.Fence) bool {
	return slices.Contains([]string{"bash", "sh", "shell", "zsh", "console", "!"}, fence.Language)
}

// isInline reports whether an offset lies in a command that the client runs.
func (b *body) isInline(offset int) bool {
	i, _ := slices.BinarySearchFunc(b.inline, offset, func(c claude.InlineCommand, offset int) int { return cmp.Compare(c.End-1, offset) })
	return b.Kind != claude.Agent && i < len(b.inline) && b.inline[i].Contains(offset)
}

// maxContext is how far a check looks around a word, so that a huge line or block costs no more than others.
const maxContext = 2000

// around returns the rest of a span's line on each side of it.
func (b *body) around(span claude.Span) (before, after string) {
	before = b.Body[max(span.Start-maxContext, 0):span.Start]
	after, _, _ = strings.Cut(b.Body[span.End:min(span.End+maxContext, len(b.Body))], "\n")
	return before[strings.LastIndexByte(before, '\n')+1:], after
}

// isInCode reports whether a span stands between backticks on its line.
func (b *body) isInCode(span claude.Span) bool {
	before, _ := b.around(span)
	return strings.Count(before, "`")%2 == 1
}

// isIllustration reports whether a span's line, or the heading above it, gives it as an example or as a mistake.
func (b *body) isIllustration(span claude.Span) bool {
	before, _ := b.around(span)
	if prose.IsIllustration(before) ||
		prose.ContainsAny(strings.ToLower(before), "e.g.", "for example", "such as", " like ", "例:", "例：", "例えば") {
		return true
	}
	heading := b.headingAbove(span.Start)
	// "Examples" alone often heads a list of bundled ones.
	return prose.IsIllustration(heading) && len(strings.Fields(heading)) > 2
}

// headingAbove returns the last heading before an offset, or "" if none is near.
func (b *body) headingAbove(offset int) string {
	heading, found := afterLast(b.Body[max(offset-maxContext, 0):offset], "\n#")
	if !found && offset < maxContext && strings.HasPrefix(b.Body[:offset], "#") {
		heading = b.Body[1:offset]
	}
	heading, _, _ = strings.Cut(heading, "\n")
	return heading
}

func (b *body) dir() string { return path.Dir(b.Path()) }

func afterLast(text, separator string) (after string, found bool) {
	at := strings.LastIndex(text, separator)
	if at < 0 {
		return "", false
	}
	return text[at+len(separator):], true
}

// occurrences yields the offset of each place where part stands in text.
func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(part) {
			skipped := strings.Index(text[at:], part)
			at += skipped
			if skipped < 0 || !yield(at) {
				return
			}
		}
	}
}
