package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// verbInitials are the first characters of the verbs below.
const verbInitials = "起呼委デス立sd実使利活依任振割投走頼併渡行さ指も"

var (
	strongVerbs = []string{"起動", "呼び出", "呼出", "呼ぶ", "呼ん", "呼び", "振り分け", "委譲", "委任", "ディスパッチ", "スポーン", "立ち上げ", "立て", "spawn", "dispatch"}
	weakVerbs   = []string{"実行", "使用", "利用", "活用", "使っ", "使い", "使う", "依頼", "任せ", "割り当て", "割り振",
		"投げ", "走らせ", "頼む", "頼ん", "併用", "渡す", "渡し", "行う", "行い", "させ", "指示", "もら"}
	toolNames   = []string{"Taskツール", "Agentツール", "Tasktool", "Agenttool", "TaskTool", "AgentTool", "タスクツール", "Taskで"}
	otherActors = []string{"オーケストレーター", "オーケストレータ", "呼び出し元", "呼び出し側", "親", "親エージェント", "メイン", "メインエージェント",
		"メインAI", "メインスレッド", "メインセッション", "ユーザー", "ユーザ", "上位", "コマンド", "スキル"}
	otherAgents = []string{"監視エージェント", "ユーザーエージェント", "ビルドエージェント", "収集エージェント", "sshエージェント", "SSHエージェント"}
	// inKatakana spells the words for agent, which authors also write in English, in one way.
	inKatakana = strings.NewReplacer("Sub-agent", "サブエージェント", "sub-agent", "サブエージェント", "SubAgent", "サブエージェント",
		"Subagent", "サブエージェント", "subagent", "サブエージェント", "チームメイト", "サブエージェント", "agent", "エージェント", "Agentを", "エージェントを", "Agentに", "エージェントに")
	// asAgents spells those to whom a coordinator gives work as agents.
	asAgents      = strings.NewReplacer("担当に", "エージェントに", "担当へ", "エージェントへ", "Agent", "エージェント")
	plainJapanese = strings.NewReplacer("|", "", " ", "", "*", "", "`", "", "　", "")
)

func (r Reader) inJapanese(sentence string) (Order, bool) {
	order, found := r.dispatchInJapanese(sentence)
	if !found {
		return Order{}, false
	}
	plain := plainJapanese.Replace(sentence)
	// In "start it, and do not do the work yourself" the negation belongs to the last clause alone.
	if first, last, found := strings.Cut(plainJapanese.Replace(sentence[order.Offset:]), "、"); found && startsWithAny(last, "自分", "自身", "直接") {
		plain = plainJapanese.Replace(sentence[:order.Offset]) + first
	}
	ruledOut := ContainsAny(plain, "禁止", "不可", "❌", "てはいけ", "てはなら", "は避け", "を避け", "は控え", "例:", "例：", "例えば")
	return order, !ruledOut && !endsInNegation(plain) && !leavesToOthers(plain)
}

func (r Reader) dispatchInJapanese(sentence string) (Order, bool) {
	if calls := r.calls(sentence); len(calls) > 0 {
		calls[0].Names = r.typedNames(sentence)
		return calls[0], !ContainsAny(sentence, "されま", "される")
	}
	tried := 0
	for i, first := range sentence {
		if !strings.ContainsRune(verbInitials, first) {
			continue
		}
		verb, f := verbAt(sentence[i:])
		if f == noVerb {
			continue
		}
		tried++
		if tried > maxVerbs || !commandsInJapanese(plainJapanese.Replace(sentence[i+len(verb):])) || inQuotes(sentence[:i]) {
			continue
		}
		order := Order{Offset: i, Names: r.namesInJapanese(sentence)}
		before, after := plainJapanese.Replace(sentence[:i]), plainJapanese.Replace(sentence[i+len(verb):])
		order.Explicit = ContainsAny(before, toolNames...)
		if startsWithAny(verb, "割り") {
			order.form = assigned
		}
		named := len(order.Names) > 0 && order.Names[0].Offset < i
		if order.Explicit || startsInJapanese(inKatakana.Replace(before), verb, after, f, named) {
			kind, isAgent := strings.CutSuffix(before, "エージェントを")
			last, _ := utf8.DecodeLastRuneInString(kind)
			order.vague = isAgent && !named && (!isWordRune(last) || last == 'ら' || last == 'で')
			// Passing on and restarting are also done by those who start nobody.
			order.vague = order.vague || strings.HasPrefix(verb, "渡") || verb == "起動" && strings.HasSuffix(before, "再")
			return order, !r.describesOthers(sentence[:i]) && (len(order.Names) != 1 || !r.isSelf(order.Names[0]))
		}
	}
	return Order{}, false
}

// startsInJapanese reports whether a verb has an agent for its object. named is whether a known one stands before it.
func startsInJapanese(before, verb, after string, f strength, named bool) bool {
	object := strings.TrimRight(strings.TrimSuffix(trimManner(before), "として"), "をにへで")
	// A step may end in a noun: "the start of the critic", or "handing of work to the critic".
	for _, work := range []string{"へのタスク", "への作業", "への修正", "への実装"} {
		if owner, found := strings.CutSuffix(object, work); found {
			object = owner + "の"
		}
	}
	if owner, isNoun := strings.CutSuffix(object, "の"); isNoun {
		after = strings.TrimSpace(strings.TrimPrefix(after, "し"))
		isStep := after == "" || startsWithAny(after, "。", ":", "：", "（", "(", "→", "⇒", "を行") || goesOnToResult(after)
		owner = strings.TrimRight(owner, "へ")
		return isStep && (f == strong || isOneOf(verb, "依頼", "実行", "指示")) &&
			(named || strings.HasSuffix(owner, "エージェント") && ContainsAny(owner, "サブエージェント", "専門", "各", "担当"))
	}
	// These verbs take the agent with に, and the work as their object.
	asksOf := isOneOf(verb, "依頼", "させ", "任せ", "指示", "もら") &&
		(ContainsAny(before, "サブエージェントに", "サブエージェントへ") || named && ContainsAny(before, "エージェントに", "@"))
	endsInAgent := strings.HasSuffix(object, "エージェント")
	actsOnAgent := (endsInAgent || ContainsAny(before, "エージェントを", "エージェントに", "エージェントへ")) && !ContainsAny(before, otherAgents...)
	return strings.HasSuffix(object, "サブエージェント") || asksOf || f == strong && actsOnAgent ||
		named && (f == strong || endsInAgent || isOneOf(verb, "依頼", "走らせ") || verb == "投げ" && strings.Contains(before, "エージェント"))
}

// describesOthers reports whether the words before a verb tell users what will happen, or give another agent for its subject.
func (r Reader) describesOthers(before string) bool {
	if source, _, found := strings.Cut(before, "から"); found && r.IsAgent(lastName(source)) && !strings.Contains(before, "を") {
		return true
	}
	if topic, _, found := strings.Cut(before, "は"); found && strings.TrimSpace(topic) == "/"+lastName(topic) {
		return true
	}
	subject := ""
	for at := range indexes(before, "が") {
		if name := lastName(before[:at]); name != "" && r.IsAgent(name) && !ContainsAny(before[at:], "、", "場合", "たら", "後", "→") {
			subject = name
		}
	}
	isOutcome := strings.Contains(before, "と、") && (subject != "" || strings.Contains(before, "自動"))
	return isOutcome || subject != "" && !strings.EqualFold(subject, r.Self)
}

// lastName returns the ASCII name that a text ends with, or "".
func lastName(text string) string {
	text = strings.TrimRight(text, " `*")
	return text[len(strings.TrimRightFunc(text, func(r rune) bool { return r == '-' || r < 0x80 && isAlphanumeric(byte(r)) })):]
}

func verbAt(text string) (string, strength) {
	for f, verbs := range [][]string{weak: weakVerbs, strong: strongVerbs} {
		for _, verb := range verbs {
			if strings.HasPrefix(text, verb) {
				return verb, strength(f)
			}
		}
	}
	return "", noVerb
}

// trimManner drops a closing "in parallel" or the like, which stands between the object and its verb.
func trimManner(text string) string {
	for _, manner := range []string{"並列で", "並列に", "並列", "同時に", "順に", "順次", "必ず", "再", "同時", "直接"} {
		text = strings.TrimSuffix(text, manner)
	}
	return text
}

// withoutCount drops the "three of" that may follow a list of names.
func withoutCount(after string) string {
	counted := strings.TrimLeft(strings.TrimPrefix(after, "の"), " 23456二三四五六")
	for _, counter := range []string{"体", "つ", "人", "名"} {
		if rest, found := strings.CutPrefix(counted, counter); found {
			return rest
		}
	}
	return after
}

// leavesToOthers reports that someone else dispatches, or that this agent is the one dispatched.
func leavesToOthers(plain string) bool {
	for _, actor := range otherActors {
		if ContainsAny(plain, actor+"が", actor+"は", actor+"から", actor+"側", actor+"の責務", actor+"の役割", actor+"に依頼", actor+"に任せ") {
			// "If the user asks, …" is still an order.
			if _, after, _ := strings.Cut(plain, actor); !ContainsAny(after, "場合", "たら", "とき") {
				return true
			}
		}
	}
	return ContainsAny(plain, "本エージェントを", "本エージェント起動", "本エージェントの起動", "このエージェントを", "このサブエージェントを", "本エージェントに", "このエージェントに", "を提案", "を推奨",
		"よう依頼", "よう促", "よう伝え", "よう案内", "ようユーザー", "ように伝え", "ように依頼", "ように促", "依頼するよう", "起動するよう指示")
}

// commandsInJapanese judges a verb by what follows it: passives, negatives and nouns such as "起動時" are no orders.
func commandsInJapanese(after string) bool {
	after = strings.TrimSpace(after)
	if startsWithAny(after, "しなければな", "さなければな") {
		return true
	}
	if modifiesNoun(after) || startsWithAny(after, "すべきか", "するべきか", "しタイミング", "し条件", "し例", "し回数", "し履歴", "しエラー") ||
		startsWithAny(after, "しない", "しません", "しな", "した", "して良いか", "している", "していま", "する場合", "する際", "するとき", "する時",
			"する前", "するの", "するもの", "するか", "する必要はな", "することはな", "することはでき", "することができな", "す場合", "す際", "すの", "すことは", "し元", "し側", "し方", "し時",
			"しは", "しが", "しの", "し先", "し後", "し前") {
		return false
	}
	goesOn := startsWithAny(after, "し", "する", "す", "せよ", "させ", "り", "て", "で", "ます", "る", "こと", "い、", "う。", "って") ||
		strings.HasPrefix(after, "・") && ContainsAny(after, "する", "します")
	ends := after == "" || startsWithAny(after, "。", "、", ":", "：", "（", "(", "）", ")", "→", "⇒")
	return ends || strings.HasPrefix(after, "を出") || goesOnToResult(after) || goesOn && !startsWithAny(after, "でき")
}

// goesOnToResult reports whether the words after a noun run as "and the check of its result" does.
func goesOnToResult(after string) bool {
	return strings.HasPrefix(after, "と") && strings.Contains(after, "結果")
}

// modifiesNoun reports that a verb in its plain form goes on to a noun, as in "a skill that starts agents".
func modifiesNoun(after string) bool {
	for _, ending := range []string{"する", "す", "る", ""} {
		if rest, found := strings.CutPrefix(after, ending); found {
			next, _ := utf8.DecodeRuneInString(rest)
			return ending != "" && unicode.In(next, unicode.Han, unicode.Katakana) && !startsWithAny(rest, "必要があ", "事") ||
				startsWithAny(rest, "こと自体", "ことは", "かどうか")
		}
	}
	return false
}

func endsInNegation(plain string) bool {
	plain = strings.TrimRight(plain, "。.\r\n")
	if strings.HasSuffix(plain, "なければならない") || strings.HasSuffix(plain, "なければなりません") {
		return false
	}
	for _, ending := range []string{"ない", "ないこと", "ません", "ないでください", "不要"} {
		if strings.HasSuffix(plain, ending) {
			return true
		}
	}
	return false
}

func inQuotes(before string) bool { return strings.Count(before, "「") > strings.Count(before, "」") }

// namesInJapanese returns the agents that stand as an object or before the word for agent.
func (r Reader) namesInJapanese(sentence string) (names []Name) {
	for i := 0; i < len(sentence); i++ {
		length := nameLength(sentence[i:])
		if length == 0 {
			continue
		}
		name, after := sentence[i:i+length], strings.TrimLeft(sentence[i+length:], " `*」)")
		beforeNoun := startsWithAny(after, "サブエージェント", "エージェント", "agent", "subagent")
		_, f := verbAt(strings.TrimPrefix(strings.TrimPrefix(after, "の"), "並列"))
		isObject := startsWithAny(strings.TrimPrefix(withoutCount(after), "（サブエージェント）"), "を", "に", "へ")
		if isCommand := i > 0 && sentence[i-1] == '/'; !isCommand &&
			(beforeNoun && strings.Contains(name, ":") || (beforeNoun || f == strong || isObject) && r.IsAgent(name)) {
			names = append(names, Name{Text: name, Offset: i})
		}
		i += length
	}
	return names
}
