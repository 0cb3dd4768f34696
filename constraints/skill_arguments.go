package constraints

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"hubspoke/constraints/prose"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
)

var (
	literalDollar = newRule("skill/literal-dollar", diag.Warning, ArgumentsFromZero, MissingArgumentKept, DollarEscape, AwkPrintKept)
	argumentIndex = newRule("skill/argument-index", diag.Warning, ArgumentsFromZero)
)

// dollarUse is what an author meant by $1.
type dollarUse uint8

const (
	asArgument dollarUse = iota
	// asShell is a field of awk, or a parameter of a script or function, in a command that the model is to run.
	asShell
	// asText is a price, or a parameter in a sample of some other language.
	asText
)

func checkArguments(p *pass, b *body) {
	uses := map[dollarUse][]claude.Dollar{}
	takesAll := false
	for _, dollar := range b.dollars {
		if dollar.Index >= 0 {
			use := b.useOf(dollar)
			uses[use] = append(uses[use], dollar)
		} else if dollar.Name == "ARGUMENTS" {
			takesAll = true
		}
	}
	takesAny := takesAll || b.Header.Get("argument-hint") != nil || b.Header.Get("arguments") != nil
	// A skill that shows no sign of taking arguments, and has $1 in a price or a sample, means the same by its other ones.
	if b.Kind == claude.Skill && !takesAny && slices.ContainsFunc(uses[asText], isDollarOne) {
		uses[asText], uses[asArgument] = append(uses[asText], uses[asArgument]...), nil
	}
	checkNumbering(p, b, uses[asArgument], takesAll)
	if literals := slices.Concat(uses[asShell], uses[asText]); len(literals) > 0 {
		reportLiterals(p, b, literals, takesAny, len(uses[asShell]) > 0)
	}
}

func isDollarOne(d claude.Dollar) bool { return d.Index == 1 }

// maxLikelyArgument is the highest index that a sentence given as the arguments is likely to reach.
const maxLikelyArgument = 9

func reportLiterals(p *pass, b *body, literals []claude.Dollar, takesArguments, inShell bool) {
	isLikely := func(d claude.Dollar) bool {
		_, after := b.around(d.Span)
		return d.Index <= maxLikelyArgument && !dollarPatterns().decimals.MatchString(after)
	}
	isAlwaysReplaced := func(d claude.Dollar) bool {
		before, _ := b.around(d.Span)
		return isLikely(d) && !strings.HasSuffix(before, "print ")
	}
	at, set := slices.IndexFunc(literals, isAlwaysReplaced), p.Holds(ArgumentsFromZero)
	if at < 0 {
		at, set = slices.IndexFunc(literals, isLikely), p.Fails(AwkPrintKept)
	}
	first := literals[max(at, 0)]
	word := b.text(first.Span)
	var finding *Finding
	if at >= 0 {
		finding = p.report(literalDollar, b.at(first.Span), "the client replaces %s, even in code, with word %d of the %s's arguments",
			word, first.Index+1, b.Kind).on(set)
	} else {
		finding = p.report(literalDollar, b.at(first.Span), "some targeted versions take %s for a missing argument, and delete it", word).
			on(p.Fails(MissingArgumentKept))
	}
	finding.fixf(`write \%s, or move the text to a file of its own`, word)
	if !p.target.And(p.Fails(DollarEscape)).Empty() {
		finding.fixf(`write \%s, which works from %s, or move the text to a file of its own`, word, p.Fact(DollarEscape).Changelog[0])
	}
	if at < 0 && b.isFenced(first.Start) || !takesArguments && (!inShell || b.areSamples(literals)) {
		finding.as(diag.Note)
	}
	for _, literal := range literals {
		finding.see(b.at(literal.Span), "also here")
	}
}

// areSamples reports whether each of some words stands in a sample session, which the model reads and does not run.
func (b *body) areSamples(dollars []claude.Dollar) bool {
	return !slices.ContainsFunc(dollars, func(d claude.Dollar) bool {
		fence, fenced := b.fenceAt(d.Start)
		return !fenced || isShell(fence) || !prose.IsIllustration(b.headingAbove(fence.Start))
	})
}

// checkNumbering reports placeholders that count from one.
func checkNumbering(p *pass, b *body, arguments []claude.Dollar, takesAll bool) {
	highest := 0
	for _, dollar := range arguments {
		if dollar.Index == 0 {
			return
		}
		highest = max(highest, dollar.Index)
	}
	first := slices.IndexFunc(arguments, isDollarOne)
	if first < 0 {
		return
	}
	hint := b.Header.Get("argument-hint")
	hinted := max(len(dollarPatterns().hint.FindAllString(claude.Text(hint), -1)), len(claude.OneOrMany(hint)))
	// The first argument may be used under its name, or as a part of them all.
	if len(b.Arguments()) > highest || takesAll && hinted > highest {
		return
	}
	word := b.text(arguments[first].Span)
	finding := p.report(argumentIndex, b.at(arguments[first].Span), "%s is the second argument, and nothing here uses the first", word).
		fixf("count from zero: write %s for the first argument", strings.Replace(word, "1", "0", 1)).on(p.Holds(ArgumentsFromZero))
	for _, dollar := range arguments {
		finding.see(b.at(dollar.Span), "also here")
	}
}

type dollarContexts struct{ hint, decimals, price, beforeText, script, quotedProgram *regexp.Regexp }

var dollarPatterns = sync.OnceValue(func() (patterns dollarContexts) {
	patterns.hint = regexp.MustCompile(`<[^>]*>|\[[^\]]*\]|[^\s<\[]+`)
	patterns.decimals = regexp.MustCompile(`^[.,]\d`)
	patterns.price = regexp.MustCompile(`(?i)^([.,]\d|\+|[-–]\d|–\$\d|/(mo|month|day|hour|hr|year|yr|gb)\b| (per|each|million|a month)\b)`)
	patterns.beforeText = regexp.MustCompile(`(?i:\b(costs?|price|fee|spend|worth|pay)( is| about| only|:)? )$|~$|WHERE |VALUES ?\(`)
	patterns.script = regexp.MustCompile(`(?m)^\s*(#!|(function\s+[\w-]+(\s*\(\))?|[\w-]+\s*\(\))\s*\{)`)
	patterns.quotedProgram = regexp.MustCompile(`\b(g?awk|perl|sed|sh -c|bash -c)\s[^']*('[^']*'[^'|\n]*)*'[^']*$`)
	return patterns
})

func (b *body) useOf(dollar claude.Dollar) dollarUse {
	if dollar.Name == "ARGUMENTS" {
		return asArgument
	}
	before, after := b.around(dollar.Span)
	fence, fenced := b.fenceAt(dollar.Start)
	code := before
	if fenced {
		code = b.Body[max(fence.Start, dollar.Start-maxContext):dollar.Start]
	}
	patterns := dollarPatterns()
	isPlain := !fenced || slices.Contains([]string{"", "text", "markdown", "md"}, fence.Language)
	switch {
	case len(dollar.Name) > 1, patterns.price.MatchString(after):
		return asText
	case !isPlain && !isShell(fence):
		return asText
	case strings.Contains(code, "'") && prose.ContainsAny(code, "awk", "perl", "sed", "sh -c") && patterns.quotedProgram.MatchString(code),
		strings.HasSuffix(before, "print "), fenced && prose.ContainsAny(code, "#!", "()", "function") && patterns.script.MatchString(code):
		return asShell
	case isPlain && patterns.beforeText.MatchString(before):
		return asText
	case b.Kind == claude.Skill && b.Header.Get("argument-hint") == nil && (fenced && !b.isInline(dollar.Start) || b.teachesPlugins()):
		// Nothing says that the skill takes arguments, so this is a piece of some script, or a lesson on placeholders.
		return asText
	}
	return asArgument
}
