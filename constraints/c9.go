package constraints

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"hubspoke/constraints/hookscript"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/lazy"
	"hubspoke/internal/text/yamltree"
)

var (
	stopReminder = newRule("C9/reminder", diag.Warning)
	endlessBlock = newRule("C9/endless-block", diag.Error, StopBlockRepeats, StopContextContinues, StopPromptRepeats)
)

// reminder matches a request for a wrap-up or a review, and not a report that one is done.
var reminder = sync.OnceValue(func() *regexp.Regexp {
	const chore = `(wrap[- _]?up|review|retro(spective)?|summar(y|i[sz]e)|recap|debrief|hand-?off|reflect|lessons|learnings)`
	return regexp.MustCompile(`(?i)\b(don'?t forget|do not forget|remember to|reminder:|before (you )?(leav|go|end|stop|finish|clos)\w*,)|` +
		`\b(run|please|consider|time (to|for)|remind|suggest|should|ask the user to|write)\b[^.\n]{0,60}\b` + chore + `\b|` +
		`(wrap[- _]?up|review|レビュー|振り返|まとめ|ラップアップ|引き継ぎ)[^。\n]{0,30}(ください|下さい|ましょう|忘れ|推奨|おすすめ|促)`)
})

// naggingPrompt matches a prompt that asks for loose ends or a wrap-up. One that only judges whether the task is done is a gate.
var naggingPrompt = lazy.Regexp(`(?i)\b(remind\w*|nudge|wrap[- _]?up|retrospective|recap|debrief|hand-?off|lessons learned|learnings|` +
	`uncommitted|unpushed|not (yet )?(been )?(committed|pushed)|loose ends|next steps|summari[sz]e (the |this |what)|` +
	`(say|list|report|mention|tell the user) (what|anything)( that)? (is left|remains)|` +
	`(suggest|recommend|ask the user) (to|that|running))\b|` +
	`促|リマインド|振り返|未コミット|やり残|引き継ぎ|ラップアップ|提案して`)

func checkC9(p *pass) {
	for _, set := range p.root.HookSets() {
		for _, hook := range set.Hooks() {
			if hook.Event != "Stop" && hook.Event != "SubagentStop" || claude.IsTrue(hook.Handler.Get("once")) {
				continue
			}
			at, behaviour := hook.Handler.Get("prompt"), hookscript.Behaviour{}
			if command := hook.Handler.Get("command"); command != nil {
				at, behaviour = command, p.place().Read(commandLine(hook.Handler))
			}
			endless := !claude.IsTrue(hook.Handler.Get("async")) && checkBlocking(p, hook, at, behaviour) ||
				at != nil && at == hook.Handler.Get("prompt") && checkEndlessPrompt(p, at)
			if !endless && hook.Event == "Stop" && (set.Owner == nil || set.Owner.Kind != claude.Agent) {
				checkReminder(p, hook.Handler, behaviour)
			}
		}
	}
}

// commandLine returns a handler's command, with any args, as shell source.
func commandLine(handler *yamltree.Node) string {
	command, args := claude.Text(handler.Get("command")), handler.Get("args")
	if args == nil {
		return command
	}
	quoted := func(word string) string { return `"` + strings.ReplaceAll(word, `"`, `\"`) + `"` }
	words := []string{quoted(command)}
	for _, arg := range args.Items {
		words = append(words, quoted(arg.Text))
	}
	return strings.Join(words, " ")
}

func checkBlocking(p *pass, hook claude.Hook, at *yamltree.Node, behaviour hookscript.Behaviour) (reported bool) {
	report := func(fact FactID, message string, places []hookscript.Line) *Finding {
		finding := p.report(endlessBlock, at.Range(), "%s", message).
			fix("read the hook's input, and exit 0 when stop_hook_active is true").on(p.Holds(fact)).about(at.Text)
		for _, line := range places {
			p.seeScript(finding, line, "it blocks here")
		}
		return finding
	}
	var contexts []hookscript.Line
	for _, object := range p.place().Trace(commandLine(hook.Handler)).Prints {
		if object.Has("hookSpecificOutput.additionalContext") && object.Fields["hookSpecificOutput.hookEventName"] == hook.Event {
			contexts = append(contexts, object.Line)
		}
	}
	var finding *Finding
	switch understood := !behaviour.Stateful && !behaviour.Shared; {
	case behaviour.Guarded:
		return false
	case behaviour.Always:
		finding = report(StopBlockRepeats,
			"this hook blocks every stop and never looks at stop_hook_active, so the turn cannot end by itself", behaviour.Blocks)
	case len(behaviour.Blocks) > 0 && understood:
		finding = report(StopBlockRepeats,
			"this hook never looks at stop_hook_active, so it blocks again and again while its condition lasts", behaviour.Blocks).
			as(diag.Warning)
	case behaviour.AddsContext:
		finding = report(StopContextContinues,
			"this hook continues the turn with additionalContext at every stop, and never looks at stop_hook_active", behaviour.Blocks)
	case len(contexts) > 0 && understood:
		finding = report(StopContextContinues,
			"this hook continues the turn each time that it gives additionalContext, and never looks at stop_hook_active", contexts).
			as(diag.Warning)
	case len(behaviour.Failures) > 0 && understood:
		finding = report(StopBlockRepeats,
			"this hook blocks when it cannot do its work, and never looks at stop_hook_active, so it would then block every stop",
			behaviour.Failures).as(diag.Warning)
	default:
		return false
	}
	return !finding.Versions.Empty()
}

func checkReminder(p *pass, handler *yamltree.Node, behaviour hookscript.Behaviour) {
	report := func(at *yamltree.Node) *Finding {
		return p.report(stopReminder, at.Range(), "this hook asks for a wrap-up or a review, and it runs at the end of every turn").
			fix("remove the hook, and let the user call the skill when the work is done").about(at.Text)
	}
	if prompt := handler.Get("prompt"); prompt != nil && naggingPrompt().MatchString(prompt.Text) {
		report(prompt)
		return
	}
	for _, line := range behaviour.Says {
		if reminder().MatchString(line.Text) && !mayBeForAnotherEvent(p, commandLine(handler), behaviour, line) {
			p.seeScript(report(handler.Get("command")), line, "it asks here")
			return
		}
	}
}

// mayBeForAnotherEvent reports whether a line of a Stop hook stands in code that serves other events too, and can tell them apart.
func mayBeForAnotherEvent(p *pass, command string, behaviour hookscript.Behaviour, line hookscript.Line) bool {
	isTold := behaviour.Mentions("hook_event_name") || hookscript.PassesArguments(command)
	if isTold && behaviour.Mentions("SessionStart", "SessionEnd", "UserPrompt", "ToolUse", "Compact", "Subagent", "Notification") {
		return true
	}
	// A field that only some events have tells them apart too.
	canTell := isTold || behaviour.Shared || behaviour.Guarded
	for _, set := range p.root.HookSets() {
		for _, hook := range set.Hooks() {
			if hook.Event == "Stop" || hook.Handler.Get("command") == nil {
				continue
			}
			other := commandLine(hook.Handler)
			if (canTell || other != command) && line.File != "" && slices.Contains(p.place().Read(other).Says, line) {
				return true
			}
		}
	}
	return false
}

// seeScript adds a line to a finding's places, unless it is in the hook's own command.
func (p *pass) seeScript(finding *Finding, line hookscript.Line, message string) {
	if line.File != "" {
		finding.see(p.Tree.Source(line.File).RestOfLine(line.Line, line.Column), message)
	}
}
