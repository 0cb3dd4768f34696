package hookscript

import (
	"slices"
	"strings"

	"hubspoke/constraints/hookscript/trace"
)

// What the words before an exit say of it.
var (
	refusalPattern = newPattern(`(?i)\b(block(ed|ing|s)?|den(y|ied)|refus\w+|reject\w*|forbid\w*|prohibit\w*|disallowed|protected|` +
		`dangerous|not (allowed|permitted)|must not|do not|don't|never)\b|禁止|ブロック|拒否|許可されていません`)
	denialPattern = newPattern(`(?i)\b(blocked|denied|refus(ed|ing)|rejected|prevented|not (allowed|permitted)|forbidden)\b|ブロックし|拒否し`)
	// harmlessPattern matches the words of a refusal where they mean something else.
	harmlessPattern = newPattern(`(?i)(\b(non|not|cannot|never|without|nothing)|n't)[- ](be |is |was )?(block|den[iy]|refus|reject|forget)|` +
		`never happen|(permission|connection) (denied|refused)|unhandled ?reject`)
	// failurePattern matches a report that the hook cannot do its work.
	failurePattern = newPattern(`(?i)\busage\s*[:(]|not (installed|found|set|available|valid json)|\b(is|are) (required|missing|unset)\b|` +
		`\brequires \S+$|\bno such\b|(could|can)( ?not|n't) (read|parse|load|find|open|write|create|run|reach)|(failed|unable) to|` +
		`(invalid|malformed|bad|unexpected|empty|missing|no) (hook )?(json|input|event|payload|config)|\b(internal|hook) error|\bjq\b`)
	// noticePattern matches words that only warn, for which a status of 1 is the way to reach the user.
	noticePattern = newPattern(`(?i)\b(warn\w*|note|notice|tip|hint|fyi|heads[- ]up|remind\w*|advis\w+|caution|careful|consider|` +
		`skipp\w+|allow(ing|ed anyway)|anyway|continuing|proceeding)\b|⚠|警告|注意`)
	refusingNamePattern = newPattern(`(?:^| |(?i:exit_?))(?i:block(ed)?|den(y|ied)|refus(e|ed|al)|reject(ed)?|forbid(den)?|` +
		`keep_?(working|going))(?:$|[ _A-Z])|Violation`)
	noticeNamePattern = newPattern(`(?i)warn|notice|notify|non_?block|advis|soft`)
	preventedPattern  = newPattern(`(?i)\b(blocked|denied|refus(ed|ing)|prevented)\b|ブロックし|拒否し`)
	undoPattern       = newPattern(`(?i)\b(undo|revert|remove|delete|restore|replace|rewrite|fix|correct|roll back)\b|戻し|削除して|修正して`)
	chorePattern      = newPattern(`(?i)\b(resolve|commit|finish|address|clean up) (the|th[eo]se|them|it|this|your|all|or|and)\b|` +
		`(^|[.!:\n] ?)(fix|remove|resolve|delete) |\bstill (fail|open|ha[sv])|\bremains?\b|\w first\.`)
	unfinishedPattern = newPattern(`(?i)\bbefore (you )?(finish|stop|end)\w*|\bnot (yet )?(done|finished)\b|\bkeep (working|going)\b|` +
		`\b(do not|don't|cannot|can't) (stop|finish)\b`)
)

func says(status *trace.Status, words pattern) bool {
	return slices.ContainsFunc(status.Said, func(message trace.Message) bool { return words.matches(message.Text) })
}

// isTrouble reports whether a status is about the hook itself, and not about what it was asked.
func isTrouble(status *trace.Status) bool {
	return status.Failure || says(status, harmlessPattern) || says(status, failurePattern) && !says(status, preventedPattern)
}

func (r Run) endings(holds func(*trace.Status) bool) (places []Line) {
	for _, status := range r.Endings {
		if holds(status) {
			places = append(places, status.Line)
		}
	}
	return places
}

// Twos returns the places where it exits with 2, other than for trouble of its own.
func (r Run) Twos() []Line {
	return r.endings(func(status *trace.Status) bool { return status.Code == 2 && !isTrouble(status) })
}

// MayBlock reports whether it may exit with 2, or print a decision that refuses.
func (r Run) MayBlock() bool {
	return slices.ContainsFunc(r.Prints, trace.Object.Refuses) ||
		slices.ContainsFunc(r.Endings, func(status *trace.Status) bool { return status.Code == 2 || status.Code == trace.Computed })
}

// MayAnswerWithTwo reports whether it may exit with 2 once it has written an answer, which then need not be read.
func (r Run) MayAnswerWithTwo() bool {
	return len(r.endings(func(s *trace.Status) bool { return s.Answered && (s.Code == 2 || s.Code == trace.Computed) })) > 0
}

// Denials returns the places where it says that something is forbidden, and then exits with 2.
func (r Run) Denials() []Line {
	return r.endings(func(status *trace.Status) bool {
		return status.Code == 2 && !isTrouble(status) && says(status, denialPattern)
	})
}

// Preventions returns those denials that say it was stopped, and do not say what to undo.
func (r Run) Preventions() []Line {
	return r.endings(func(status *trace.Status) bool {
		return status.Code == 2 && !isTrouble(status) && says(status, preventedPattern) && !says(status, undoPattern)
	})
}

// Sign is a kind of evidence that a status is meant to refuse something.
type Sign int

// The signs of a refusal, which can be added up.
const (
	// SaysDenied is a message, such as "Blocked", that says so outright.
	SaysDenied Sign = 1 << iota
	// SaysNo is a weaker word, such as "do not", or the name of a constant, a function or an error.
	SaysNo
	// MatchesContent is any message, in a branch that is chosen by what the tool or the prompt says.
	MatchesContent
	// SaysUnfinished is a message that the work is not done.
	SaysUnfinished
	// SaysWhatToDo is a message that gives an order.
	SaysWhatToDo
)

// Refusals returns the places where it shows one of the signs, and then exits with a status that is neither 0 nor 2.
func (r Run) Refusals(signs Sign) []Line {
	return r.endings(func(status *trace.Status) bool {
		return status.Code > 0 && status.Code != 2 && !r.Remapped && !isTrouble(status) && r.signsOf(status)&signs != 0
	})
}

func (r Run) signsOf(status *trace.Status) (signs Sign) {
	add := func(sign Sign, shown bool) {
		if shown {
			signs |= sign
		}
	}
	if noticeNamePattern.matches(status.Text) || status.Answered {
		return 0
	}
	// Most errors are about a bug or a setting.
	if status.Thrown {
		add(SaysNo, (says(status, denialPattern) || refusingNamePattern.matches(status.Text)) && r.isInformed(status))
		return signs
	}
	add(SaysDenied, says(status, denialPattern) && !says(status, noticePattern) && !status.Tested && r.isInformed(status))
	add(SaysNo, says(status, denialPattern) || refusingNamePattern.matches(status.Text))
	if len(status.Said) > 0 && !says(status, noticePattern) {
		add(SaysNo, says(status, refusalPattern))
		add(MatchesContent, status.Matched)
		for _, message := range status.Said {
			signs |= SignsIn(message.Text)
		}
	}
	return signs
}

// isInformed reports whether a status may be about the event. One that comes before the input is read is for a run by hand, or a setting.
func (r Run) isInformed(status *trace.Status) bool { return status.Informed || !r.ReadsStdin }

// LostTwos returns the statuses of 2 that are meant to block, and do not become the hook's.
func (r Run) LostTwos() []*trace.Status {
	return slices.DeleteFunc(slices.Clone(r.Lost), func(status *trace.Status) bool {
		// A function's 2 is often a mere number.
		isNumber := status.Loss == trace.Returned && !strings.HasSuffix(status.Text, " main") &&
			!slices.ContainsFunc(status.Said, func(message trace.Message) bool { return message.Stderr })
		return isNumber || status.Loss == trace.InSubshell && status.Always && len(status.Said) == 0 ||
			isTrouble(status) || says(status, noticePattern) && !says(status, denialPattern)
	})
}

// OddEndings returns the places where a run that went well ends with a status above 2.
func (r Run) OddEndings() []Line {
	return r.endings(func(status *trace.Status) bool {
		return status.Code > 2 && status.Always && len(r.Endings) == 1 && !isTrouble(status) && !r.Remapped && !r.Partial
	})
}

// UnheardReasons returns the places where it exits with 2 after text on its standard output, and none on its standard error.
func (r Run) UnheardReasons() []Line {
	return r.endings(func(status *trace.Status) bool {
		return status.Code == 2 && len(status.Said) > 0 && !status.Complained && !status.Failure && r.isInformed(status) &&
			!slices.ContainsFunc(status.Said, func(message trace.Message) bool { return message.Stderr })
	})
}

// SignsIn returns SaysUnfinished and SaysWhatToDo, as far as a text shows them.
func SignsIn(text string) (signs Sign) {
	if unfinishedPattern.matches(text) {
		signs |= SaysUnfinished
	}
	if orderPattern.matches(text) || chorePattern.matches(text) {
		signs |= SaysWhatToDo
	}
	return signs
}
