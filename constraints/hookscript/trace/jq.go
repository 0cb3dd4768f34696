package trace

import (
	"cmp"
	"slices"
	"strings"

	"hubspoke/internal/text/lazy"
)

var (
	jqPath = lazy.Regexp(`(?:^|[^\w)\]?."$])((?:\.[A-Za-z_]\w*\??)+)`)
	// jqLookup matches a filter that only looks one path up, and may have a default for it.
	jqLookup   = lazy.Regexp(`^\(?(?:\.[A-Za-z_]\w*\??)+\s*(?://\s*(?:empty|null|false|\{\}|"[^"]*")\s*)?\)?$`)
	jqString   = lazy.Regexp(`"(?:[^"\\]|\\[^(])*"`)
	jqVariable = lazy.Regexp(`\$\w+`)
	// jqMoves matches what may make a dot stand for something else.
	jqMoves = lazy.Regexp(`\w\(|\b(reduce|def|foreach)\b|[^=!<>]=[^=]`)
)

// jq follows a filter to the fields that it reads, or to the object that it makes.
func (m *machine) jq(given *arguments, at Line) *value {
	var operands []*value
	named, reads, plain := map[string]*value{}, true, true
	for words := given.values; len(words) > 0; words = words[1:] {
		switch word := words[0].shown(); {
		case slices.Contains([]string{"--arg", "--argjson", "--slurpfile", "--rawfile"}, word) && len(words) > 2:
			named["$"+words[1].text] = unknown
			if word == "--arg" {
				named["$"+words[1].text] = words[2]
			} else {
				m.handOn(words[2])
			}
			words = words[2:]
		case word == "--null-input", isShortOption(word) && strings.Contains(word, "n"):
			reads = false
			plain = false
		case strings.HasPrefix(word, "-"):
			plain = plain && (isShortOption(word) && strings.Trim(word, "-rcejM") == "" || word == "--raw-output")
		default:
			operands = append(operands, words[0])
		}
	}
	filter, input := append(operands, textOf("."))[0], unknown
	if reads && len(operands) <= 1 {
		input = m.readInput(at, true)
	} else if len(operands) > 1 {
		m.opens(operands[1], at)
	}
	if !plain {
		m.handOn(input)
		input = madeFrom(input)
	}
	result := filter.each(func(one *value) *value { return m.jqFilter(strings.TrimSpace(one.shown()), input, named, at) })
	m.write(m.out, result, at)
	return madeFrom(result)
}

func isShortOption(word string) bool { return len(word) > 1 && word[0] == '-' && word[1] != '-' }

func (m *machine) jqFilter(filter string, input *value, named map[string]*value, at Line) *value {
	m.steps += len(filter) / stepsPerByte
	if filter == "." {
		return input
	}
	result := m.jqFields(filter, m.parsed(input, at), at)
	if !strings.HasPrefix(filter, "{") {
		return result
	}
	// Each variable's choices are tried side by side, not in all their combinations.
	made := &value{kind: jsonKind}
	for i, more := 0, true; more; i++ {
		more = false
		filled := jqVariable().ReplaceAllStringFunc(filter, func(name string) string {
			choices := cmp.Or(named[name], unknown).choices()
			more = more || i+1 < len(choices)
			if v := choices[min(i, len(choices)-1)]; v.kind == textKind && !*v.compared && !strings.ContainsAny(v.text, "\"\\") {
				return `"` + v.text + `"`
			}
			return name
		})
		made.objects = append(made.objects, spelt(filled, at)...)
	}
	return made
}

// jqFields notes the fields that a filter reads from a part of the event, and returns what it gives.
func (m *machine) jqFields(filter string, input *value, at Line) *value {
	if !input.may(eventKind) {
		return madeFrom(input)
	}
	stage, rest, piped := strings.Cut(jqString().ReplaceAllString(filter, `""`), "|")
	stage = strings.TrimSpace(stage)
	if span := jqMoves().FindStringIndex(stage); span != nil || strings.Contains(stage, Hole) || strings.Contains(stage, "[") {
		m.handOn(input)
		if span != nil {
			stage, rest = "", ""
		}
	}
	var read []*value
	for _, found := range jqPath().FindAllStringSubmatch(stage, maxItems) {
		part := input
		for name := range strings.SplitSeq(strings.ReplaceAll(found[1][1:], "?", ""), ".") {
			part = part.each(func(one *value) *value {
				if one.kind != eventKind {
					return unknown
				}
				return m.field(one, name, at)
			})
		}
		read = append(read, part)
	}
	switch isLookup := len(read) == 1 && jqLookup().MatchString(stage); {
	case isLookup && piped:
		return m.jqFields(rest, read[0], at)
	case isLookup:
		return read[0]
	case piped || len(read) == 0:
		m.handOn(input)
	}
	m.handOn(read...)
	return madeFrom(read...)
}
