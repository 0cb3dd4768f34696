package prose

import (
	"slices"
	"strings"
)

// strength is how surely a verb means dispatching.
type strength uint8

const (
	noVerb strength = iota
	// weak verbs, such as "use", dispatch only with the tool, a subagent, or a named agent for their object.
	weak
	// strong verbs dispatch any agent.
	strong
)

func verbStrength(word string) (f strength, gerund bool) {
	switch strings.TrimPrefix(word, "re-") {
	case "spawn", "dispatch", "launch", "invoke", "delegate", "summon", "spin", "kick", "fan", "fire":
		return strong, false
	case "spawning", "dispatching", "launching", "invoking", "delegating", "spinning", "kicking":
		return strong, true
	case "use", "call", "run", "start", "ask", "consult", "send", "create", "execute", "make", "issue", "hand", "pass", "assign", "offload",
		"trigger", "engage", "activate", "deploy", "leverage", "employ", "route", "forward", "give", "split", "divide", "distribute",
		"have", "let", "tell", "instruct", "get", "farm", "orchestrate":
		return weak, false
	case "using", "calling", "running":
		return weak, true
	}
	return noVerb, false
}

func (r Reader) inEnglish(sentence string, words []token) (Order, bool) {
	calls := r.calls(sentence)
	for _, call := range calls[:min(len(calls), maxVerbs)] {
		at := slices.IndexFunc(words, func(t token) bool { return t.offset >= call.Offset })
		if at >= 0 && introducesCall(words[:at]) && !reportsFailure(words[at:]) && !retracts(words[at:]) {
			call.Names = r.typedNames(sentence)
			// An agent may start a copy of itself, but "run the critic agent" in the critic's own text is for its caller.
			return call, !slices.ContainsFunc(call.Names, r.isSelf) || !strings.Contains(sentence, "the "+r.Self+" agent")
		}
	}
	return r.byVerb(sentence, words)
}

// byVerb finds a verb that is addressed to the reader, and has an agent or the tool for its object.
func (r Reader) byVerb(sentence string, words []token) (Order, bool) {
	tool, tried := r.toolMention(sentence, words), 0
	for i, word := range words {
		f, gerund := verbStrength(word.word)
		passive := word.word == "delegated" && mustBe(words[:i])
		if passive {
			f = strong
		}
		if f == noVerb || word.quoted || word.code {
			continue
		}
		tried++
		if tried > maxVerbs || !passive && !commands(words, i, gerund) || retracts(words[i:]) {
			continue
		}
		names, isDispatch := r.object(sentence, words[i:], f)
		explicit := tool >= 0 && !isRuledOut(mainClause(words[:tool]))
		if isDispatch || explicit && (f == strong || worksThroughTool(words, i, tool)) {
			if len(names) == 0 {
				names = r.namesAfter(sentence, words[i:])
			}
			order := Order{Offset: word.offset, Names: names, Explicit: explicit}
			order.vague = !explicit && r.startsAnyAgent(words[i:])
			if word.word == "assign" {
				order.form = assigned
			}
			return order, (explicit || !redirects(words)) && !r.refersToSelf(words[i:], names)
		}
	}
	return Order{}, false
}

// redirects reports whether a sentence sends the user elsewhere, as "use the critic agent instead" does.
func redirects(words []token) bool {
	return hasToken(words, "use") && endsWith(words[:len(words)-1], "instead")
}

// startsAnyAgent reports whether the verb that opens some words starts an agent of no stated kind, for no stated work.
func (r Reader) startsAnyAgent(words []token) bool {
	object := words[1:]
	if len(object) > 0 && (object[0].word == "the" || !isLetter(object[0].word[0])) {
		object = object[1:]
	}
	return len(object) > 0 && isOneOf(object[0].word, "agent", "agents") &&
		!hasToken(words, "to", "for", "per", "each", "parallel", "concurrently", "simultaneously", "prompt") &&
		!slices.ContainsFunc(words, func(t token) bool { return r.IsAgent(t.word) })
}

// worksThroughTool reports whether a verb has the Agent tool for its object or its means. verb and tool are indexes of words.
func worksThroughTool(words []token, verb, tool int) bool {
	between := words[verb:max(verb, tool)]
	negated := slices.ContainsFunc(between, func(t token) bool { return isNegation(t.word) })
	isObject := tool > verb && len(between) <= 4 && takesTool(words[verb].word) && !negated
	isLabel := verb > 0 && words[verb-1].word == ":" && endsWithTool(words[:verb-1]) && takesTool(words[verb].word)
	return isObject || isLabel || (isInstrument(words[:tool]) || createsAgent(between)) && !namesOthers(between)
}

// takesTool reports whether a verb, with the Agent tool for its object, means calling it.
func takesTool(verb string) bool {
	return isOneOf(strings.TrimPrefix(verb, "re-"),
		"use", "using", "call", "calling", "run", "running", "start", "send", "execute", "make", "issue", "leverage", "employ")
}

// toolMention returns the index of the words "Agent tool", "Task tool", "Task call" or "use Task to", or -1.
func (r Reader) toolMention(sentence string, words []token) int {
	for i, word := range words {
		if word.word != "agent" && word.word != "task" || word.quoted || i+1 == len(words) {
			continue
		}
		next := words[i+1].word
		// Other things are called Task too, as in C#.
		isCall := word.word == "task" && (next == "call" || next == "calls") && ContainsAny(sentence, "message", "agent", " per ", " for each ")
		afterUse := i > 0 && words[i-1].word == "use" && next == "to" && i+2 < len(words) && r.startsAgent(sentence, words[i+2:])
		if capital := sentence[word.offset] < 'a'; capital && (next == "tool" || afterUse || isCall) {
			return i
		}
	}
	return -1
}

// startsAgent reports whether some words open with a verb that dispatches its object.
func (r Reader) startsAgent(sentence string, words []token) bool {
	f, _ := verbStrength(words[0].word)
	_, isDispatch := r.object(sentence, words, f)
	return f != noVerb && isDispatch
}

// createsAgent reports whether some words run as "create a subagent for it with the" does.
func createsAgent(words []token) bool {
	return len(words) > 3 && words[0].word == "create" && hasToken(words[len(words)-2:], "with") &&
		hasToken(words[:min(len(words), 4)], "subagent", "subagents", "sub-agent")
}

func isOneOf(word string, wanted ...string) bool { return slices.Contains(wanted, word) }

func hasToken(words []token, wanted ...string) bool {
	return slices.ContainsFunc(words, func(t token) bool { return slices.Contains(wanted, t.word) })
}

// isInstrument reports whether some words end as "via the" does.
func isInstrument(before []token) bool {
	return hasToken(before[max(len(before)-2, 0):], "via", "using", "through") ||
		endsWith(before, "the") && endsWith(before[:len(before)-1], "with") && hasToken(before, "teammates", "subagents")
}

func handsOver(verb string) bool {
	return isOneOf(verb, "hand", "pass", "assign", "offload", "route", "forward", "give", "split", "divide", "distribute", "farm")
}

// object reads what the verb at the start of words acts on.
func (r Reader) object(sentence string, words []token, f strength) (names []Name, isDispatch bool) {
	verb := words[0].word
	words = words[1:]
	passesOn := handsOver(verb)
	if passesOn || strings.HasPrefix(verb, "delegat") || isOneOf(verb, "send", "dispatch", "fan") {
		to := slices.IndexFunc(words, func(t token) bool { return isOneOf(t.word, "to", "among", "across", "between", "→") })
		if to >= 0 && to < 12 && !hasToken(words[:to], "back", "control") {
			if names, isDispatch = r.nounPhrase(sentence, words[to+1:], verb, f); isDispatch {
				return names, true
			}
		}
	}
	if passesOn || isOneOf(verb, "create", "make", "issue") {
		return nil, false
	}
	return r.nounPhrase(sentence, words, verb, f)
}

func (r Reader) nounPhrase(sentence string, words []token, verb string, f strength) (names []Name, isDispatch bool) {
	const longest = 8
	// Shorthand has a mark between the verb and its object.
	if len(words) > 1 && isOneOf(words[0].word, ":", "→") && f == strong {
		words = words[1:]
	}
	for i, t := range words[:min(len(words), longest)] {
		previous, next := "", "."
		if i > 0 {
			previous = words[i-1].word
		}
		if i+1 < len(words) {
			next = words[i+1].word
		}
		endsPhrase := endsObject(verb, next) || f == strong && t.bold && i+1 < len(words) && !words[i+1].bold
		word := strings.TrimSuffix(t.word, "s")
		isWorker := endsPhrase && f == strong && (word == "specialist" || word == "worker" && previous == "specialized")
		title, titleLength := r.agentAt(sentence, words[i:])
		switch {
		case word == "subagent" || word == "sub-agent":
			return names, endsPhrase && !isThirdParty(previous)
		case word == "agent" || word == "teammate" || isWorker:
			ours := !isOtherKindOfAgent(previous) && !isThirdParty(previous) || len(names) > 0
			return names, endsPhrase && ours && (f == strong || weaklyStarts(verb, t.word, next, len(names) > 0))
		case isNegation(t.word), next == "skill", next == "command", t.word == "/",
			f == weak && isThirdParty(t.word) && !r.IsAgent(t.written(sentence)):
			return nil, false
		case titleLength > 1 && f == strong:
			return append(names, title), true
		case t.isWord() && r.names(t, sentence):
			names = append(names, Name{Text: t.written(sentence), Offset: t.offset})
			if endsPhrase && titleLength > 0 && startsNamed(verb, f, t, sentence, next) {
				return names, true
			}
		case f == strong && endsPhrase && (namesRole(t) || r.isPlural(t) || r.startsRole(verb, previous, word)):
			return names, true
		case interrupts(t, previous):
			return nil, false
		}
	}
	return nil, false
}

// interrupts reports whether a word or mark ends the search for a verb's object. previous is "" for the first word.
func interrupts(t token, previous string) bool {
	if !t.isWord() {
		return !isOneOf(t.word, "+", "-", "×")
	}
	goesOn := isOneOf(t.word, "one", "each", "of", "and", "or") || t.word == "that" && previous == "" || isOneOf(previous, "up", "off", "the")
	return isFunctionWord(t.word) && !goesOn
}

// startsNamed reports whether a verb starts the known agent that is its object. "Launch the debugger" need not.
func startsNamed(verb string, f strength, name token, sentence, next string) bool {
	switch {
	case name.isMention(sentence):
		return verb != "use" || next == "to"
	case f == strong:
		return name.looksLikeName() || name.bold || sentence[name.offset] < 'a' || startsWithAny(verb, "spawn", "delegat", "dispatch")
	}
	return verb == "call" && name.looksLikeName()
}

// namesRole reports whether a word that is no known agent is named as only agents are, such as api-reviewer.
func namesRole(t token) bool {
	last := strings.LastIndexByte(t.word, '-')
	return last > 0 && !isOtherKindOfAgent(t.word[:last]) && (t.code || t.bold) && isRole(t.word[last+1:])
}

func isRole(word string) bool {
	return isOneOf(word, "agent", "expert", "specialist",
		"reviewer", "engineer", "architect", "analyst", "developer", "tester", "auditor", "researcher", "designer", "planner")
}

// startsRole reads a role in plain words. It may be a person, unless it is spawned or its two words spell an agent's name.
func (r Reader) startsRole(verb, previous, noun string) bool {
	name := Name{Text: previous + "-" + noun}
	return verb == "spawn" && isRole(noun) || verb != "launch" && previous != "" && r.IsAgent(name.Text) && !r.isSelf(name)
}

// isPlural reports whether a word means several of one known agent. Most workers are threads.
func (r Reader) isPlural(t token) bool {
	one, isPlural := strings.CutSuffix(t.word, "s")
	return isPlural && one != "worker" && r.IsAgent(one)
}

// endsObject reports whether the word after a noun shows that noun to be the whole of a verb's object.
func endsObject(verb, next string) bool {
	ends := !isAlphanumeric(next[0]) && next != "/" || isFunctionWord(next) || isAdverb(next) || strings.HasSuffix(next, "ed")
	switch verb {
	case "have", "let":
		// In "have the critic agent check it" a verb follows, and in "let it know" nobody is started.
		return !ends && next != "know"
	case "tell", "instruct", "get":
		return next == "to"
	}
	return ends
}

// weaklyStarts reports whether a weak verb starts the agent that is its object.
func weaklyStarts(verb, noun, next string, named bool) bool {
	if verb == "use" {
		// "Use the X agent for …" is more often advice on whom to choose than an order.
		return next == "to" && noun == "agent"
	}
	return named && isOneOf(strings.TrimPrefix(verb, "re-"),
		"run", "call", "start", "ask", "consult", "trigger", "engage", "activate", "have", "let", "tell", "instruct", "get")
}

// names reports whether a word is a known agent, or has the form plugin:name.
func (r Reader) names(t token, sentence string) bool {
	return strings.Contains(t.word, ":") || !isDeterminer(t.word) && r.IsAgent(t.written(sentence))
}

// looksLikeName reports whether a word is written as code, or has a mark that ordinary words lack.
func (t token) looksLikeName() bool { return t.code || strings.ContainsAny(t.word, "-:") }

// namesAfter returns the agents that the rest of a sentence surely names.
func (r Reader) namesAfter(sentence string, words []token) (names []Name) {
	for i, t := range words {
		beforeNoun := i+1 < len(words) && (words[i+1].word == "agent" || words[i+1].word == "subagent")
		if t.isWord() && r.names(t, sentence) && (beforeNoun || t.looksLikeName() && r.IsAgent(t.written(sentence))) {
			names = append(names, Name{Text: t.written(sentence), Offset: t.offset})
		}
	}
	return names
}

func isOtherKindOfAgent(word string) bool {
	return isOneOf(word, "user", "ssh", "gpg", "monitoring", "logging", "ci", "jenkins", "datadog", "vault", "consul",
		"cloudwatch", "otel", "opentelemetry", "build", "fluentd", "zabbix", "puppet", "ssm", "apm", "bedrock", "langchain",
		"voice", "rl", "java", "node", "host", "sensor", "backup", "travel")
}

// refersToSelf reports that the object is this very agent, so the sentence is meant for whoever calls it.
func (r Reader) refersToSelf(words []token, names []Name) bool {
	for i, t := range words[:min(len(words), 9)] {
		if t.word == "me" || t.word == "this" && i+1 < len(words) && strings.HasSuffix(words[i+1].word, "agent") {
			return true
		}
	}
	noObject := words[0].word == "invoke" && len(words) > 1 && (words[1].word == "with" || words[1].word == "via")
	return r.Self != "" && noObject || len(names) == 1 && r.isSelf(names[0])
}
