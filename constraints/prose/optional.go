package prose

import (
	"slices"
	"strings"
)

// isOptional reports whether a sentence or a label offers a route that the reader may do without.
func isOptional(text string) bool {
	text = strings.ToLower(text)
	if ContainsAny(text, "not optional", "never optional", "任意ではな", "任意の") {
		return false
	}
	isChoice := ContainsAny(text, "optionally", "(optional", "optional:", "optional)", "optional*", "is an optional",
		"is optional", "alternatively", "option b", "if you wish",
		"if you like", "if you prefer", "if you have it", "feel free", "welcome to", "you could", "not required",
		"yourself or ", "yourself, or ", "inline or ",
		"任意：", "任意:", "（任意", "(任意", "任意で", "オプション）", "省略可", "もよい", "も良い", "もいい", "ても構", "こともでき", "必須ではな")
	label, _, isLabelled := strings.Cut(strings.TrimLeft(text, " \t*_"), ":")
	isChoice = isChoice || isLabelled && strings.HasPrefix(label, "optional ") && len(strings.Fields(label)) <= 3
	return isChoice || strings.Contains(text, "you may ") && isAlone(text) || conditionIn(text) == withTool
}

// inOptionalRow reports whether an offset lies in a table's row, any cell of which makes the row optional.
func inOptionalRow(text string, offset int) bool {
	above := text[max(offset-longestSentence, 0):offset]
	start := offset - len(above) + strings.LastIndexByte(above, '\n') + 1
	row, _, _ := strings.Cut(text[start:min(len(text), offset+longestSentence)], "\n")
	return strings.HasPrefix(row, "|") && (isOptional(row) || ContainsAny(strings.ToLower(row), "| optional", "| 任意"))
}

// offersOtherWay reports whether the text after an order opens as "If that is not possible, do it yourself" does.
func offersOtherWay(after string) bool {
	next := strings.ToLower(strings.TrimSpace(after[:SentenceEnd(after, 0)]))
	return startsWithAny(next, "if that is not", "if that isn't", "if you cannot", "if you can't", "if unavailable", "できなければ", "できない場合") &&
		isAlone(next) && !forbidsWorkingAlone(next)
}

// condition is what a sentence supposes about its reader's means to dispatch.
type condition uint8

const (
	noCondition condition = iota
	withTool
	withoutTool
)

// conditionIn reads a sentence in lower case.
func conditionIn(text string) condition {
	if hasKana(text) {
		return conditionInJapanese(plainJapanese.Replace(text))
	}
	words := tokens(text)
	for i, t := range words {
		opens := i == 0 || !words[i-1].isWord()
		if !isOneOf(t.word, "if", "when", "where") && (!opens || !isOneOf(t.word, "with", "without", "in", "should")) {
			continue
		}
		clause := words[i+1 : min(len(words), i+12)]
		if end := slices.IndexFunc(clause, func(t token) bool { return isOneOf(t.word, ",", ":", ")", "(", "→", "then", ".") }); end >= 0 {
			clause = clause[:end]
		}
		isDenied := t.word == "without" || slices.ContainsFunc(clause, func(t token) bool { return isNegation(t.word) || t.word == "lack" })
		isMissing := t.word == "without" || hasToken(clause, "cannot", "can't", "unavailable", "lack") || isToHand(clause)
		ofAgents := len(clause) <= 2 || namesMeans(clause) || hasToken(clause, "agent", "agents") || clause[0].word == "task"
		switch {
		case isDenied && isMissing && namesMeans(clause) && !hasToken(clause, "parallel"):
			return withoutTool
		case !isDenied && (ofAgents && isToHand(clause) || runsAsMain(clause)):
			return withTool
		}
	}
	return noCondition
}

// namesMeans reports whether some words name the Agent tool or dispatching as such, and not one agent or any other tool.
func namesMeans(words []token) bool {
	return hasToken(words, "subagents", "sub-agents", "delegation", "delegate", "spawn", "spawning", "dispatch", "nesting") ||
		hasToken(words, "task", "agent", "subagent") && hasToken(words, "tool", "tools")
}

func isToHand(words []token) bool {
	return hasToken(words, "available", "installed", "supported", "supports", "support", "enabled", "allows", "offers", "provides", "possible",
		"present", "access", "granted") ||
		hasToken(words, "you") && (hasToken(words, "can") || hasToken(words, "have") && hasToken(words, "tool"))
}

func runsAsMain(words []token) bool {
	return hasToken(words, "main", "top-level") && hasToken(words, "as", "are", "running") &&
		hasToken(words, "session", "thread", "agent", "conversation")
}

func conditionInJapanese(plain string) condition {
	ofMeans := ContainsAny(plain, "taskツール", "agentツール", "tasktool", "agenttool", "サブエージェント", "委譲")
	switch {
	case ofMeans && ContainsAny(plain, "使えない", "使えなけれ", "用できない", "起動できない", "ツールがない", "ツールが無い") &&
		ContainsAny(plain, "場合", "環境", "なら", "ければ", "とき"):
		return withoutTool
	case ContainsAny(plain, "使える場合", "使えるなら", "使えれば", "用可能な場合", "用可能なら", "利用できる場合", "起動できる場合", "使える環境", "可能であれば", "ツールがあれば"),
		ContainsAny(plain, "メインで", "メインセッションで", "メインスレッドで", "メインとして") && ContainsAny(plain, "場合", "とき"):
		return withTool
	}
	return noCondition
}

var aloneCues = newMatcher("yourself", "inline", "directly", "sequential", "alone", "n your own", "自", "直", "順")

// isAlone reports whether a text has its reader do the work. The matcher alone rules out most texts.
func isAlone(text string) bool {
	return aloneCues.next(text) >= 0 && (!hasKana(text) || ContainsAny(text, "自分", "自身", "直接", "順に"))
}

// hasFallback reports whether a text says how to do the work without the Agent tool, which makes every order in it optional.
func hasFallback(text string) bool {
	if aloneCues.next(text) < 0 {
		return false
	}
	for start, end := range sentences(text) {
		if sentence := text[start:end]; hasCue(sentence) {
			sentence = strings.ToLower(sentence)
			if isAlone(sentence) && conditionIn(sentence) == withoutTool && !forbidsWorkingAlone(sentence) {
				return true
			}
		}
	}
	return false
}

func forbidsWorkingAlone(text string) bool {
	_, outcome, _ := strings.Cut(text, ",")
	return ContainsAny(outcome, "not ", "never", "n't", "stop", "rather than", "instead of") ||
		endsInNegation(text) || ContainsAny(text, "せず", "停止")
}

// skippableSections returns the sections that say to leave their orders out where there is no Agent tool.
func skippableSections(blocks []block) map[*label]bool {
	sections := map[*label]bool{}
	for _, b := range blocks {
		if !strings.Contains(b.text, "kip") {
			continue
		}
		for start, end := range sentences(b.text) {
			sentence := strings.ToLower(b.text[start:end])
			skips := strings.Contains(sentence, "skip") && !ContainsAny(sentence, "not skip", "never skip", "n't skip")
			if skips && conditionIn(sentence) == withoutTool {
				sections[b.outer] = true
			}
		}
	}
	return sections
}
