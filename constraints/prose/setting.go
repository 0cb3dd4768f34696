package prose

import (
	"slices"
	"strings"
	"unicode"
)

// setting is what the headings, tags and lead-in around a block say about it.
type setting uint8

const (
	// example is a sample dialogue or illustration.
	example setting = 1 << iota
	// forbidden is a list of what not to do.
	forbidden
	// usage tells others how to call the definition.
	usage
	// peers describes other agents.
	peers
	// report is the form of what the reader is to write.
	report
	// optional is a route that the reader may do without.
	optional
)

// rulesOut reports that nothing in the block is an order. A skill's usage section is addressed to its own reader.
func (s setting) rulesOut(inAgent bool) bool {
	return s&(example|forbidden|report) != 0 || inAgent && s&usage != 0
}

func (s setting) describesPeers() bool { return s&peers != 0 }

// settingOf reads a heading, a tag's name or the sentence that introduces a list.
func settingOf(text string) (s setting) {
	if ContainsAny(text, "❌", "🚫", "✗") {
		s = forbidden
	}
	if len(text) > longestLabel {
		return s
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
	if len(words) == 0 {
		return s
	}
	// The spaces around it let a phrase match whole words only.
	phrase, opening := " "+strings.Join(words, " ")+" ", words[:min(len(words), 3)]
	if hasWord(opening, "example", "examples", "sample", "samples", "commentary") || startsWithAny(phrase, " for instance ", " e g ") ||
		ContainsAny(phrase, "見本", "サンプル") ||
		strings.Contains(strings.ReplaceAll(phrase[:min(len(phrase), 30)], "例外", ""), "例") {
		s |= example
	}
	// "Never skip these:" insists on what follows.
	if hasWord(words, "skip", "forget", "omit") && hasWord(words, "not", "never", "don't") {
		return s
	}
	if forbids(words, phrase) {
		s |= forbidden
	}
	if givesReportForm(words, phrase) || namesAnswer(words) && !isStep(text) || introducesWriting(text, words) || namesProduct(words, phrase) {
		s |= report
	}
	if isOptional(text) || words[0] == "optional" {
		s |= optional
	}
	// "The caller then does this:" introduces someone else's steps.
	ofOthers := len(words) > 2 && words[0] == "the" && isThirdParty(words[1]) && words[1] != "user" && !hasWord(words, "you", "your") &&
		strings.HasSuffix(strings.TrimRight(text, "* "), ":")
	forCallers := ContainsAny(phrase, " for callers ", " to callers ", " for orchestrators ", " to orchestrators ", " for the caller ",
		" to main agent ", " for the main ", " for users ", " quick start ", " how users ", " for developers ", "ing this agent ",
		"使い方", "使用方法", "利用方法", "使われ方", "起動元", "起動タイミング", "され方", "呼ばれ方", "呼び出し元")
	// "How to start the agents" is about others, and "how to start" about the reader.
	ofAgents := strings.Contains(phrase, "エージェントの") && !ContainsAny(phrase, "この", "本エージェント")
	forCallers = forCallers || ContainsAny(phrase, "呼び出し方", "起動方法", "の仕方") && !ofAgents
	if ofOthers || forCallers || tellsHowToCall(words) {
		s |= usage
	}
	if ContainsAny(phrase, " integration with ", " collaboration with ", " works with ", " related ", " other agents ", " see also ",
		" next steps ", " not to use ", " recommended ", " suggested ", " follow up ", " next step ", " next action ",
		" escalat", "関連エージェント", "次のアクション", "エスカレーション") || ContainsAny(phrase, " handoff", " hand off") && !isStep(text) {
		s |= peers
	}
	return s
}

// givesReportForm tells the form of the reader's own answer from that of a prompt which it sends.
func givesReportForm(words []string, phrase string) bool {
	if ContainsAny(phrase, "prompt", "delegat", "dispatch", " call ", "プロンプト", "委譲") {
		return false
	}
	isAnswer := hasWord(words, "output", "response", "respond", "report", "summary", "return", "reply", "answer", "plan", "deliverable",
		"display", "timeline", "log", "status")
	return isAnswer && hasWord(words, "format", "template", "form", "shape", "shaped", "layout", "structure") ||
		isOneOf(strings.TrimSpace(phrase), "template", "skill template", "command template", "file template", "テンプレート", "雛形", "ひな形") ||
		ContainsAny(phrase, "出力", "報告", "レポート", "回答") && ContainsAny(phrase, "形式", "書式", "の形", "フォーマット", "テンプレート", "雛形", "ひな形")
}

// namesAnswer reports whether a label is no more than a name for the reader's answer, as "Final report" is.
func namesAnswer(words []string) bool {
	last := words[len(words)-1]
	isAnswer := isOneOf(strings.TrimSuffix(last, "s"), "output", "report", "response", "return", "deliverable",
		"出力", "報告", "完了報告", "最終報告", "完了メッセージ", "戻り値")
	isAnswer = isAnswer || strings.HasSuffix(last, "レポート")
	return isAnswer && (len(words) == 1 || len(words) <= 3 && isOneOf(words[0], "final", "expected", "your", "what", "completion", "required"))
}

// namesProduct reports whether a label is about a program or a prompt that the reader is to write, whose steps are not its own.
func namesProduct(words []string, phrase string) bool {
	isProduct := hasWord(words, "program", "script", "prompt", "file", "skill", "command", "workflow", "pipeline", "code", "app")
	isDuty := isOneOf(words[0], "the", "what", "a") && !hasWord(words, "you", "your") &&
		hasWord(words[max(len(words)-2, 0):], "should", "must")
	isMade := ContainsAny(phrase, " you write ", " you generate ", " you produce ", " you deliver ", " you maintain ")
	return isMade && !isCondition(words[0]) || isProduct && (isDuty || ContainsAny(phrase, " generated ", " under review ")) ||
		ContainsAny(phrase, "対象コード", "対象アプリ", "対象のコード", "対象システム") ||
		isFollowed(phrase, []string{"作成する", "生成する", "書く"}, 30, "プログラム", "スクリプト", "プロンプト", "コード", "コマンド")
}

// introducesWriting reports whether a lead-in introduces words that the reader is to print, or what a thing that it writes is to do.
func introducesWriting(text string, words []string) bool {
	if text = strings.TrimRight(text, "* \r"); !strings.HasSuffix(text, ":") && !strings.HasSuffix(text, "：") {
		return false
	}
	if hasKana(text) {
		return ContainsAny(text, "表示", "出力", "案内", "生成する", "返す", "書く") && !ContainsAny(text, "起動", "委譲", "呼び", "プロンプト")
	}
	dispatches := slices.ContainsFunc(words, func(word string) bool { f, _ := verbStrength(word); return f == strong })
	if dispatches || hasWord(words, "then", "prompt", "call", "task", "delegation") && !hasWord(words, "generated") {
		return false
	}
	prints := isOneOf(words[0], "print", "display", "show", "say", "tell", "output", "reply", "respond", "return", "end",
		"structure", "format")
	isProduct := hasWord(words, "generated", "script", "program", "write", "generate", "report", "body") &&
		hasWord(words, "should", "must", "will", "which", "like")
	return prints && !hasWord(words, "and") || isProduct || hasWord(words, "template")
}

// introducesSteps reports whether a caption is that of the reader's own steps.
func introducesSteps(caption string) bool {
	if ContainsAny(caption, "流れ", "フロー", "順", "進め", "実行", "工程", "段取り", "起動", "委譲", "呼び", "従") {
		return true
	}
	shows := ContainsAny(caption, "like so", "like this")
	return slices.ContainsFunc(tokens(caption), func(t token) bool {
		f, _ := verbStrength(t.word)
		return f == strong || !shows && isOneOf(t.word, "every", "step", "steps", "procedure", "process", "flow", "workflow",
			"pipeline", "sequence", "order", "loop", "routine", "run", "follow", "do", "carry", "perform", "work", "proceed", "execute",
			"tree", "route", "routing", "phases", "stages", "job", "task", "way")
	})
}

// forbids reports whether a label introduces what must not be done. phrase is its words, with spaces around each.
func forbids(words []string, phrase string) bool {
	opening, closing := words[:min(len(words), 3)], words[max(len(words)-3, 0):]
	switch {
	case hasWord(opening, "bad", "wrong", "incorrect", "forbidden", "prohibited", "avoid", "never", "don't", "don'ts"),
		hasWord(opening, "anti", "antipatterns", "ng", "decline", "refuse"),
		ContainsAny(phrase, " out of scope ", " not in scope ", " not your ", " mistakes ", " failure modes ", " red flags "),
		ContainsAny(phrase, "禁止", "しないこと", "やらない", "してはいけない", "対象外", "担当しない", "担当外", "範囲外", "スコープ外", "アンチパターン"),
		ContainsAny(phrase, "行わない ", "行わないこと", "できないこと", "避けること", "避けるべき", "使えない"):
		return true
	case isCondition(words[0]):
		return false
	case hasWord(closing, "not", "never", "cannot", "don't"):
		return true
	}
	denies := ContainsAny(phrase, " not allowed ", " not permitted ", " must not ", " may not ", " do not do ", " you cannot ",
		" you lack ", " not available ", " you do not have ")
	return denies && !hasWord(words, "instead", "but", "until", "without", "before", "yourself", "so")
}

func tellsHowToCall(words []string) bool {
	for i, word := range words {
		rest := words[i+1:]
		asksWhen := isOneOf(word, "when", "how") && len(rest) >= 2 && rest[0] == "to"
		if asksWhen && isOneOf(rest[1], "use", "invoke", "call", "run", "trigger") && (len(rest) == 2 || isOneOf(rest[2], "this", "me", "it")) {
			return true
		}
		isPassive := isOneOf(word, "invoked", "called", "spawned", "launched", "dispatched")
		if isPassive && len(rest) > 0 && isOneOf(rest[0], "by", "from", "via", "as") {
			return true
		}
	}
	return startsWithAny(words[0], "usage", "invocation", "trigger", "activation") || len(words) == 1 && words[0] == "invoking"
}

func hasWord(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}
