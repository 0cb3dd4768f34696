package constraints

import (
	"fmt"
	"slices"
	"strings"

	"hubspoke/constraints/hookscript"
	"hubspoke/constraints/hookscript/trace"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/lazy"
)

var (
	doesNotBlock = newRule("hooks/does-not-block", diag.Warning, OnlyTwoBlocks, FailureCanBlock, ContinueFalseEndsTurn)
	falseFailure = newRule("hooks/false-failure", diag.Warning, StatusOneIsError)
)

// guardEvents are the events whose action a hook can refuse.
var guardEvents = []string{"PreToolUse", "UserPromptSubmit", "Stop", "SubagentStop", "TaskCompleted", "TeammateIdle"}

func (r reading) onStop() bool { return r.Event == "Stop" || r.Event == "SubagentStop" }

func (r reading) inBackground() bool {
	return claude.IsTrue(r.Handler.Get("async")) && !claude.IsTrue(r.Handler.Get("asyncRewake"))
}

// blockings returns the places where the hook exits with 2, or prints a decision, to refuse something.
func (r reading) blockings() []hookscript.Line {
	if len(r.Blocks) > 0 {
		return r.Blocks
	}
	return r.Twos()
}

func (r reading) blocks() bool { return len(r.blockings()) > 0 }

func (r reading) reportStatus(line hookscript.Line, subject, message, fix string) (reported bool) {
	r.reportAt(doesNotBlock, line, subject, message, fix)
	return true
}

// checkStatus finds a hook that means to refuse something, and cannot.
func (r reading) checkStatus() (reported bool) {
	if r.checkEventBlocks() {
		return true
	}
	if r.inBackground() || r.Event != "PostToolUse" && !slices.Contains(guardEvents, r.Event) {
		return false
	}
	return r.checkLostStatus() || r.checkStatusOne() || r.checkContinue()
}

// checkEventBlocks finds a hook that blocks where nothing can.
func (r reading) checkEventBlocks() (reported bool) {
	switch {
	case r.servesOthers():
	case r.Event == "SessionStart" && r.blocks() && !r.Shared:
		return r.reportStatus(r.blockings()[0], "event",
			"a SessionStart hook cannot block: the session goes on, and the model is not told why it failed",
			"print the message and exit 0, or refuse from a UserPromptSubmit hook")
	case r.Event == "PostToolUse" && len(r.Preventions()) > 0:
		return r.reportStatus(r.Preventions()[0], "event", "this hook says that it blocks, but on PostToolUse the tool has already run",
			"refuse from a PreToolUse hook, or tell the model what to undo")
	case r.Event == "SubagentStart" && len(r.Denials()) > 0:
		return r.reportStatus(r.Denials()[0], "event", "a SubagentStart hook cannot block: the agent starts all the same",
			`refuse from a PreToolUse hook with the matcher "Agent"`)
	case r.Event == "PreToolUse" && r.inBackground():
		places := r.blockings()
		if i := slices.IndexFunc(r.Prints, trace.Object.Refuses); i >= 0 {
			places = append(slices.Clip(places), r.Prints[i].Line)
		}
		return len(places) > 0 &&
			r.reportStatus(places[0], "async", "this hook blocks, but the tool does not wait for an async hook", `remove "async"`)
	}
	return false
}

// losses gives the message and the fix for each way to lose a status of 2.
var losses = map[trace.Loss][2]string{
	trace.InProgram: {
		"this hook's script exits with 2 to block, and its command turns that into success", "remove what follows the script in the command",
	},
	trace.InSubshell: {
		"this hook exits with 2 in a pipe or a substitution, which ends only that subshell",
		"exit from the script itself, or add || exit $? after it",
	},
	trace.Caught: {
		"this hook exits with 2 inside a try that catches the exit too", `write "except Exception:", and do not exit from a finally`,
	},
	trace.Returned: {
		"this hook's function returns 2, but nothing makes that the exit status", "exit with what it returns, as in sys.exit(main())",
	},
	trace.Overridden: {"this hook exits with 2, and its EXIT trap then exits with 0", "remove the exit from the trap"},
	trace.Replaced:   {"this hook sets process.exitCode to 2, and then exits with 0", "call process.exit() without a status"},
}

var swallows = lazy.Regexp(`(\|\||;)\s*(true|:|exit 0)\s*$`)

// checkLostStatus finds a hook whose every status of 2 is lost.
func (r reading) checkLostStatus() (reported bool) {
	// A status for trouble of its own is no way to refuse.
	if r.Partial || r.Remapped || len(r.Twos()) > 0 || r.Mentions("permissionDecision") ||
		slices.ContainsFunc(r.Prints, trace.Object.Refuses) {
		return false
	}
	for _, status := range r.LostTwos() {
		isMeant := status.Loss == trace.InProgram && (r.Event != "PreToolUse" || status.File == "" || !swallows().MatchString(r.line))
		if !isMeant && (status.Loss != trace.Caught || !r.MayBlock()) {
			return r.reportStatus(status.Line, "status", losses[status.Loss][0], losses[status.Loss][1])
		}
	}
	return false
}

// refusals returns the places where the hook means to refuse with a status that does not.
func (r reading) refusals() []hookscript.Line {
	signs := hookscript.SaysDenied | hookscript.SaysNo
	switch {
	case r.Mentions("permissionDecision") && r.Partial:
		return nil
	// An author who blocks elsewhere may know what 1 does.
	case r.blocks() || r.Mentions("permissionDecision"):
		signs = hookscript.SaysDenied
	case r.meansToWarn():
	case r.onStop():
		signs |= r.signsOfMoreWork()
	// A check that fails after the tool may be for the user to see.
	case r.Event == "PostToolUse":
		signs |= hookscript.SaysWhatToDo
	default:
		signs |= hookscript.MatchesContent
	}
	return r.Refusals(signs)
}

// signsOfMoreWork returns what shows that a Stop hook wants the model to go on. Only such a hook needs to look at stop_hook_active.
func (r reading) signsOfMoreWork() hookscript.Sign {
	if r.Guarded {
		return hookscript.SaysUnfinished | hookscript.SaysWhatToDo
	}
	return hookscript.SaysUnfinished
}

var onlyWarns = lazy.Regexp(`(?i)non-?blocking|(without|not|n't|never) (block|stop)|only warn|warn(ing)?s?[- ]only|advisory|to the user`)

// meansToWarn reports whether a script that may exit with 1 says, in a comment or anywhere else, that it is not there to block.
func (r reading) meansToWarn() bool {
	files := map[string]bool{"": true}
	return slices.ContainsFunc(r.Endings, func(status *trace.Status) bool {
		if status.Code != 1 || files[status.File] {
			return false
		}
		files[status.File] = true
		return onlyWarns().MatchString(r.Tree.Source(status.File).Text)
	})
}

func (r reading) checkStatusOne() (reported bool) {
	refusals, message := r.refusals(), "this hook refuses with exit status 1, which blocks nothing"
	if len(refusals) == 0 {
		return false
	}
	if r.Event == "PostToolUse" {
		message = "this hook objects with exit status 1, so the model is not told"
	}
	if i := slices.IndexFunc(r.Endings, func(status *trace.Status) bool { return status.Line == refusals[0] }); r.Endings[i].Code != 1 {
		message = strings.Replace(message, "exit status 1", "an exit status other than 2", 1)
	}
	hasOption := slices.Contains([]string{"PreToolUse", "PostToolUse", "UserPromptSubmit"}, r.Event)
	if !hasOption || claude.Text(r.Handler.Get("onFailure")) != "block" {
		r.reportAt(doesNotBlock, refusals[0], "exit", message, "exit with 2")
		return true
	}
	finding := r.reportAt(doesNotBlock, refusals[0], "onFailure",
		`some targeted versions ignore "onFailure", so exit status 1 blocks nothing there`, "exit with 2, or target newer versions")
	return !finding.on(r.Fails(FailureCanBlock)).Versions.Empty()
}

// checkContinue finds a Stop hook that asks for more work with a key that cannot get it.
func (r reading) checkContinue() (reported bool) {
	if r.Event != "Stop" || r.blocks() || r.MayBlock() || r.Partial || r.Mentions("decision") {
		return false
	}
	for _, object := range r.Prints {
		asks := hookscript.SignsIn(object.Fields["stopReason"]+object.Fields["reason"])&r.signsOfMoreWork() != 0
		effect := map[string]string{"false": "ends the turn", "true": "is only the default"}[object.Fields["continue"]]
		if effect != "" && asks {
			message := fmt.Sprintf(`"continue": %s %s, and the model does not go on with the work`, object.Fields["continue"], effect)
			return r.reportStatus(object.Line, "continue", message, `print "decision": "block", with a "reason"`)
		}
	}
	return false
}

// checkEnding finds a hook that fails when nothing is wrong.
func (r reading) checkEnding() {
	// Nobody waits for an async hook, with onFailure the status may be meant, and a trap may replace it.
	if claude.IsTrue(r.Handler.Get("async")) || r.Handler.Get("onFailure") != nil || r.EndsInTrap || len(r.refusals()) > 0 {
		return
	}
	if len(r.Aborts) > 0 {
		r.reportAt(falseFailure, r.Aborts[0], "grep", "set -e ends this hook with an error whenever grep finds nothing",
			"add || true inside the substitution")
	}
	if odd := r.OddEndings(); len(odd) > 0 {
		r.reportAt(falseFailure, odd[0], "status", "this hook always ends with a status that counts as an error", "exit with 0")
	}
	if !r.Mentions("&&") {
		return
	}
	if at, found := r.place().FalseEnding(r.line); found {
		r.reportAt(falseFailure, at, "ending", "this hook ends with a test and &&, so it counts as failed whenever the test is false",
			"write the test as an if, or end with exit 0")
	}
}
