package prose

import (
	"slices"
	"strings"
)

// With signsOfLeading, a text's shorthand is read as orders. With signsOfDispatch, any sentence about directing is one.
const (
	signsOfLeading  = 3
	signsOfDispatch = 4
)

// countSigns counts the traits that agents who start others share, however each words its orders.
// Planners and team members show one or two as well, so only several together count.
func (r Reader) countSigns(body string) (count int) {
	text := strings.ToLower(r.summary() + "\n" + body)
	for _, shown := range []bool{
		r.claimsWorkers(), r.hasTitle(text), r.hasTeam(text),
		awaitsResults(text), keepsHandsOff(text), briefsWorkers(text), dwellsOnDispatch(text),
	} {
		if shown {
			count++
		}
	}
	return count
}

// claimsWorkers reads the description for "hands the work to the testers" and the like.
func (r Reader) claimsWorkers() bool {
	summary := r.summary()
	for start, end := range sentences(summary) {
		sentence := summary[start:end]
		if hasKana(sentence) && directsInJapanese(sentence) || r.directsWorkers(sentence, tokens(sentence)) {
			return true
		}
	}
	return false
}

// saysItStartsWorkers reports whether the description claims workers with a verb that a planner would not use.
func (r Reader) saysItStartsWorkers() bool {
	summary := strings.ToLower(r.summary())
	return ContainsAny(summary, "spawns", "dispatches", "delegates", "launches", "invokes", "hands off") && r.claimsWorkers()
}

func (r Reader) hasTitle(text string) bool {
	start := strings.ToLower(r.Self) + text[:min(len(text), len(r.summary())+500)]
	return ContainsAny(start, "orchestrat", "coordinat", "conductor", "dispatcher") || ContainsAny(start, coordinatorsInJapanese...)
}

// hasTeam reports whether a text names three other agents.
func (r Reader) hasTeam(text string) bool {
	isMember, members := map[string]bool{}, 0
	for i := 0; i < len(text) && members < 3; i++ {
		name := text[i : i+nameLength(text[i:])]
		if _, seen := isMember[name]; name != "" && !seen {
			isMember[name] = r.IsAgent(name) && !r.isSelf(Name{Text: name})
			if isMember[name] {
				members++
			}
		}
		i += len(name)
	}
	return members == 3
}

// awaitsResults reports whether a text speaks of what comes back from agents, which a planner never sees.
func awaitsResults(text string) bool {
	text = strings.ToLower(text)
	return ContainsAny(text, "synthesi", "wait for", "and wait", "get back", "完了を待", "戻っ", "まとめて返") ||
		isFollowed(text, []string{"agent", "specialist", "worker"}, 16, " return", " report", " result", " output", " finish", " complete") ||
		isFollowed(text, []string{"collect ", "merge ", "aggregate ", "consolidate ", "their "}, 24, "result", "output", "report", "finding") ||
		isFollowed(text, []string{"結果", "報告", "成果"}, 36, "統合", "集約", "受け")
}

// keepsHandsOff reports whether a text forbids its reader to do the work.
func keepsHandsOff(text string) bool {
	return isFollowed(text, []string{"never ", "not ", "n't "}, 50, "yourself", "write code", "code directly", "implement directly") ||
		isFollowed(text, []string{"never write", "not write", "n't write"}, 24, "code") ||
		isFollowed(text, []string{"自分で", "自身で", "自身は", "自ら"}, 60, "ない", "ず", "ません") ||
		isFollowed(text, []string{"実装は", "コードは", "コードを", "実装を"}, 30, "しない", "書かない", "行わない", "行いません", "しません")
}

// briefsWorkers reports whether a text says what to tell workers, or which may work at the same time.
func briefsWorkers(text string) bool {
	return isFollowed(text, []string{"agent", "specialist", "worker", "handoff"}, 16, " prompt", " cannot see", " can't see") ||
		ContainsAny(text, "brief each", "brief every", "in parallel", "独立したコンテキスト", "プロンプトに", "必ず伝え", "並列")
}

func dwellsOnDispatch(text string) bool {
	count := 0
	for _, stem := range []string{"delegat", "dispatch", "spawn", "委譲", "委任", "任せ", "振り分け", "呼び出す"} {
		count += strings.Count(text, stem)
	}
	return count >= 2
}

// isFollowed reports whether one of the ends follows one of the starts, in the same sentence and within so many bytes.
func isFollowed(text string, starts []string, reach int, ends ...string) bool {
	for _, start := range starts {
		for _, after, found := strings.Cut(text, start); found; _, after, found = strings.Cut(after, start) {
			near := after[:min(len(after), reach)]
			if end := strings.IndexAny(near, ".\n。"); end >= 0 {
				near = near[:end]
			}
			if ContainsAny(near, ends...) {
				return true
			}
		}
	}
	return false
}

// directing returns the index of the first word for directing others, in any form, that nothing before it rules out, or -1.
func directing(words []token) int {
	at := slices.IndexFunc(words, func(t token) bool {
		return !t.code && !t.quoted && isOneOf(stem(t.word),
			"delegat", "dispatch", "spawn", "launch", "invok", "orchestrat", "coordinat", "hand", "rout", "run", "runn", "call")
	})
	if at < 0 || isRuledOut(mainClause(words[:at])) || endsWith(words[:at], "before", "after") ||
		endsWith(words[:min(at+2, len(words))], "with") {
		return -1
	}
	return at
}

// stem drops the -e, -s or -ing of a verb.
func stem(verb string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(verb, "ing"), "s"), "e")
}

// directsWorkers reports whether a word for directing is soon followed by some agents.
func (r Reader) directsWorkers(sentence string, words []token) bool {
	verb := directing(words)
	if verb < 0 {
		return false
	}
	for _, t := range words[verb+1 : min(len(words), verb+maxVerbs)] {
		if isOneOf(t.word, "by", "from", "this", "it", "after", "before", "when") {
			return false
		}
		name := Name{Text: t.written(sentence)}
		role, isPlural := strings.CutSuffix(t.word, "s")
		if isWorker(t.word) || isPlural && (isRole(role) || r.IsAgent(role)) || t.isWord() && r.IsAgent(name.Text) && !r.isSelf(name) {
			return true
		}
	}
	return false
}

func directsInJapanese(sentence string) bool {
	plain := plainJapanese.Replace(sentence)
	directs := ContainsAny(plain, "委譲", "委任", "任せ", "振り分け", "を振り", "を振る", "割り振", "割り当て",
		"起動し", "同時起動", "並列起動", "を呼び出す", "への指示", "に仕事を", "担当に分け")
	return directs && !ContainsAny(plain, "され", "禁止") && !endsInNegation(plain) && !leavesToOthers(plain)
}

// firstDirection returns the sentence that best shows a reader to direct agents: the first that names some, or else the first.
func (r Reader) firstDirection(blocks []block) (order Order, found bool) {
	claims := r.saysItStartsWorkers()
	for _, b := range blocks {
		if b.isCode || b.isHeading {
			continue
		}
		for start, end := range sentences(b.text) {
			sentence := b.text[start:end]
			words := tokens(sentence)
			verb := directing(words)
			isAddressed := verb >= 0 && (commands(words, verb, strings.HasSuffix(words[verb].word, "ing")) ||
				claims && words[0].word == "you" && isOneOf(stem(words[verb].word), "dispatch", "spawn"))
			isPlain := hasKana(sentence) && directsInJapanese(sentence) || isAddressed && r.directsWorkers(sentence, words)
			standsAlone := isAddressed && isOneOf(stem(words[verb].word), "delegat", "dispatch", "spawn", "orchestrat", "coordinat")
			if !isPlain && (found || !standsAlone) || b.setting() != 0 || isOptional(sentence) {
				continue
			}
			order, found = Order{Offset: b.offset + end - len(strings.TrimLeft(sentence, " \t\r\n")), form: assigned}, true
			if isPlain {
				return order, true
			}
		}
	}
	return order, found
}
