package prose

import (
	"slices"
	"strings"
)

// planning is how clearly a text leaves the dispatching to whoever called its reader.
type planning uint8

const (
	noPlan planning = iota
	// writesPlan and answersWithPlan are said of some that dispatch too.
	writesPlan
	answersWithPlan
	onlyPlans
)

// planningIn takes any word of answering, from one who is named a planner or a router, to be about the plan.
func (r Reader) planningIn(text string) (p planning) {
	isPlanner := ContainsAny(strings.ToLower(r.Self), "planner", "router", "triage", "advisor", "scheduler", "decomposer", "splitter") &&
		!r.saysItStartsWorkers()
	if writesDownWork(text) && !awaitsResults(text) {
		p = writesPlan
	}
	for start, end := range sentences(text) {
		switch sentence := text[start:end]; {
		case hasKana(sentence):
			p = max(p, planningInJapanese(plainJapanese.Replace(sentence), isPlanner))
		case hasCue(sentence) || planCues.next(sentence) >= 0:
			p = max(p, planningInEnglish(tokens(sentence), isPlanner))
		}
		if p == onlyPlans {
			break
		}
	}
	if isPlanner && p == writesPlan {
		return answersWithPlan
	}
	return p
}

// writesDownWork reports whether a text dwells on tickets or names a plan of delegation, by which some leaders hand out work.
func writesDownWork(text string) bool {
	return strings.Count(text, "icket")+strings.Count(text, "チケット")+strings.Count(text, "起票") >= 8 ||
		ContainsAny(text, "elegation plan", "ispatch plan", "outing plan")
}

var planCues = newMatcher("plan", "assign", "rout", "caller", "ain ", "parent", "rchestr", "only", "else", "return", "output", "back",
	"reply", "respond", "recommend")

func planningInEnglish(words []token, isPlanner bool) (p planning) {
	if len(words) == 0 || hasToken(words, "if", "when", "unless", "until", "before", "without") {
		return noPlan
	}
	for i, t := range words {
		before, after := words[max(i-5, 0):i], words[i+1:min(len(words), i+8)]
		switch verb := strings.TrimSuffix(t.word, "s"); {
		case t.quoted:
		case isOneOf(verb, "spawn", "dispatch", "dispatche", "launch", "launche", "invoke", "call", "run", "execute", "delegate",
			"start", "carry", "carrie"):
			if deniesReader(before) && meansAllAgents(after) || isCaller(before) && takesPlan(after) ||
				deniesReader(before) && len(after) > 1 && after[0].word == "the" && after[1].word == "plan" && isPlanner {
				return onlyPlans
			}
		case isOneOf(verb, "return", "output", "respond", "reply", "answer", "emit", "message", "hand", "end"):
			if speaksOfAnswer(words, i) && (isPlanner || isPlan(words)) {
				p = answersWithPlan
			}
		case isOneOf(verb, "produce", "deliver", "deliverable", "recommend", "write") && isPlan(after):
			p = max(p, writesPlan)
		case isOneOf(verb, "spawning", "dispatching", "launching") && endsWith(before, "the") && hasToken(before, "does", "handles") &&
			!isCoordinator(words[0].word):
			return onlyPlans
		case isOneOf(verb, "instruction") && hasToken(after[:min(len(after), 3)], "main", "caller", "parent"):
			return onlyPlans
		}
	}
	return p
}

// speaksOfAnswer reports whether the word at i is about the reader's own answer, and not one that it receives.
func speaksOfAnswer(words []token, i int) bool {
	if words[i].word == "hand" && !hasToken(words[i:], "back") {
		return false
	}
	return hasToken(words[max(i-2, 0):i], "your", "you", "so") || words[i].word != "message" && commands(words, i, false)
}

// isPlan reports whether some words name a plan, or a choice that is the whole answer.
func isPlan(words []token) bool {
	// After a comma, "plan" is a verb.
	if at := slices.IndexFunc(words, func(t token) bool { return t.word == "plan" }); at > 0 && endsWith(words[:at], ",") {
		words = words[:at]
	}
	return hasToken(words, "plan", "plans", "assignments", "assignment", "routing", "scheduling", "recommendation", "breakdown") ||
		hasToken(words, "only", "nothing") && hasToken(words, "json", "name", "table", "decision", "shape")
}

// deniesReader reports whether the words before a verb end as "you do not" or a bare "never" does.
func deniesReader(before []token) bool {
	at := slices.IndexFunc(before, func(t token) bool { return isNegation(t.word) })
	if at < 0 || hasToken(before[at:], "—", "–", "-", ":", "but", "(", "you", "just", "only") {
		return false
	}
	subject := slices.DeleteFunc(slices.Clone(before[:at]), func(t token) bool {
		return !t.isWord() || isOneOf(t.word, "do", "does", "can", "must", "will", "and", "has", "have", "only")
	})
	return len(subject) == 0 || hasToken(subject, "you", "i", "this")
}

// meansAllAgents tells "other agents yourself" from "two agents at once".
func meansAllAgents(after []token) bool {
	for len(after) > 0 && isOneOf(after[0].word, "other", "any", "the", "these", "those", "to", "specialist") {
		after = after[1:]
	}
	if len(after) == 0 || !isOneOf(after[0].word, "anyone", "agents", "subagents", "sub-agents", "specialists") {
		return false
	}
	return len(after) == 1 || isOneOf(after[1].word, ".", ";", "—", "–", "-", ":", ",", "yourself", "itself", "myself", "directly")
}

// isCaller reports whether the words before a verb end with the reader's caller for its subject.
func isCaller(before []token) bool {
	for len(before) > 0 && isOneOf(before[len(before)-1].word, "will", "then", "to", "can", "who", "which", "that", ",") {
		before = before[:len(before)-1]
	}
	n := len(before)
	return endsWith(before, "caller") ||
		n > 1 && isOneOf(before[n-2].word+" "+before[n-1].word, "the orchestrator", "someone else") ||
		n > 1 && isOneOf(before[n-2].word, "main", "parent", "calling") && !hasToken(before, "as", "you") &&
			isOneOf(before[n-1].word, "agent", "thread", "session", "conversation", "claude", "process")
}

func takesPlan(after []token) bool {
	return !hasToken(after[:min(len(after), 2)], "you", "this", "me") &&
		(len(after) == 0 || isOneOf(after[0].word, ".", "it") ||
			hasToken(after, "them", "plan", "agents", "subagents", "sub-agents", "specialists"))
}

func planningInJapanese(plain string, isPlanner bool) planning {
	if aside := strings.LastIndex(plain, "（"); aside > 0 && strings.HasSuffix(strings.TrimRight(plain, "。\r\n"), "）") {
		plain = plain[:aside]
	}
	if ContainsAny(plain, "場合", "とき", "たら", "同時", "並列", "以上", "以外") {
		return noPlan
	}
	for _, verb := range []string{"起動", "呼び出", "呼べ", "呼ば", "実行"} {
		before, after, found := strings.Cut(plain, verb)
		if !found || strings.HasPrefix(after, "され") || ContainsAny(before, "あなたを", "このエージェント", "本エージェント") {
			continue
		}
		ofAll := ContainsAny(before, "他のエージェント", "他エージェント", "サブエージェント", "はエージェント") && !ContainsAny(before, "から", "には")
		isDenied := startsWithAny(after, "しない", "しません", "でき", "せ", "さない", "すことはでき", "することはでき", "ない", "ません") && endsInNegation(plain)
		byCaller := ContainsAny(after, "呼び出し元", "メイン", "親", "オーケストレータ")
		// "The conductor follows this, and starts each agent."
		followsPlan := ContainsAny(before, "この判断に", "この計画に", "この結果に") && ContainsAny(before, "はこの", "がこの") && !strings.Contains(before, "あなた")
		if followsPlan || ofAll && isDenied || byCaller && startsWithAny(after, "は", "しは") {
			return onlyPlans
		}
	}
	ofPlan := isPlanner || ContainsAny(plain, "計画", "割り当て", "割り振り", "案を", "表を", "エージェント名", "振り分け先")
	if ofPlan && ContainsAny(plain, "返す", "返し", "返却", "を出力", "出力して終", "だけ", "のみ") && !ContainsAny(plain, "委譲し", "委譲する") {
		return answersWithPlan
	}
	return noPlan
}
