package constraints

import (
	"fmt"
	"slices"

	"hubspoke/constraints/hookscript"
	"hubspoke/constraints/hookscript/trace"
	"hubspoke/internal/text/diag"
)

var (
	badOutput    = newRule("hooks/bad-output", diag.Error, HookOutputShape, HookDecisionPlace, HookOutputIsJSON)
	unseenOutput = newRule("hooks/unseen-output", diag.Warning, HookOutputUnseen, StopReasonUnseen)
)

func (r reading) checkObjects() (reported bool) {
	for _, object := range r.Prints {
		if problem, fix := r.objectProblem(object); problem != "" {
			r.reportAt(badOutput, object.Line, problem, "Claude Code ignores what this hook prints: "+problem, fix)
			return true
		}
	}
	switch {
	case r.MayAnswerWithTwo() || r.Partial:
		return false
	case len(r.Malformed) > 0:
		r.reportAt(badOutput, r.Malformed[0], "syntax", "what this hook prints is no JSON object: "+r.Malformed[0].Text,
			"have jq, json.dumps or JSON.stringify write it, which also escapes quotes and line breaks")
	case len(r.Strays) > 0:
		r.reportAt(badOutput, r.Strays[0], "stray", "this hook prints something more beside its JSON, which is then taken for text too",
			"print one object, and write the rest to standard error")
	case r.MayAnswer:
		return false
	case len(r.Unserialised) > 0:
		r.reportAt(badOutput, r.Unserialised[0], "object", "this hook prints an object as its language shows it, which is not JSON",
			"pass it through json.dumps or JSON.stringify")
	case len(r.Misdirected) > 0:
		r.reportAt(badOutput, r.Misdirected[0], "stream", "this hook writes its decision to standard error, where it does not count",
			"print it to standard output")
	default:
		return false
	}
	return true
}

const envelope = trace.Envelope

func (r reading) objectProblem(object trace.Object) (problem, fix string) {
	const nameKey = envelope + ".hookEventName"
	named, decision, permission := object.Word(nameKey), object.Word("decision"), object.Word(envelope+".permissionDecision")
	filled := slices.ContainsFunc([]string{"additionalContext", "permissionDecision", "updatedInput", "decision"}, func(key string) bool {
		return object.Has(envelope + "." + key)
	})
	switch {
	case filled && !object.Has(nameKey) && !r.mayAddEventName(object):
		return "hookSpecificOutput lacks hookEventName", fmt.Sprintf(`add "hookEventName": %q inside it`, r.Event)
	case slices.Contains([]string{"PreCompact", "PostCompact", "SessionEnd"}, r.Event) && (named == r.Event || filled && !r.servesOthers()):
		return r.Event + " takes no hookSpecificOutput", `print "systemMessage" for the user; give the model context from a SessionStart hook`
	case permission != "" && !slices.Contains([]string{"allow", "deny", "ask", "defer"}, permission):
		return fmt.Sprintf("permissionDecision cannot be %q", permission), `write "allow", "deny" or "ask"`
	case r.servesOthers(), r.namesOtherClient() && (r.Mentions(envelope) || r.blocks() || len(r.PlainText) > 0):
		return "", ""
	case named != "" && named != r.Event && !r.Mentions(`"`+r.Event, "'"+r.Event):
		return fmt.Sprintf("it names the event %s, and runs on %s", named, r.Event), fmt.Sprintf(`write "hookEventName": %q`, r.Event)
	case decision != "" && decision != "approve" && decision != "block":
		return fmt.Sprintf("decision cannot be %q", decision), `write "block" to refuse, and leave the key out otherwise`
	}
	return r.keyProblem(object)
}

// mayAddEventName reports whether other code may put hookEventName into an object before it is printed.
func (r reading) mayAddEventName(object trace.Object) bool {
	const key = "hookEventName"
	// A whole object was followed until it was printed, and one that is read from its envelope alone was not.
	return !object.Has(envelope) && (r.Partial || r.Mentions("."+key, `["`+key, "['"+key, `("`+key, "('"+key)) ||
		r.Mentions(key) && r.servesOthers()
}

// refusalForms gives the JSON by which a hook refuses, on the events where authors mix the forms up.
var refusalForms = map[string]string{
	"PreToolUse":        `"permissionDecision": "deny" inside hookSpecificOutput`,
	"PermissionRequest": `"decision": {"behavior": "deny"} inside hookSpecificOutput`,
	"PostToolUse":       topDecision, "UserPromptSubmit": topDecision, "Stop": topDecision, "SubagentStop": topDecision,
}

const topDecision = `"decision": "block" at the top`

// keyProblem finds a key in the wrong place, or one that the author has made up.
func (r reading) keyProblem(object trace.Object) (problem, fix string) {
	wrapped := fmt.Sprintf(`print {"hookSpecificOutput": {"hookEventName": %q, …}}`, r.Event)
	form := refusalForms[r.Event]
	refuse := "to refuse, print " + form
	permits, decides := object.Has(envelope+".permissionDecision"), object.Has(envelope+".decision")
	// An object that is read from its envelope alone may have a decision beside it.
	alone := form != "" && object.Has(envelope) && !object.Has("decision") && len(r.Twos()) == 0
	switch {
	case alone && permits && !decides && r.Event != "PreToolUse":
		return r.Event + " takes no permissionDecision", refuse
	case alone && r.Event == "PermissionRequest" && object.Word(envelope+".decision") != "":
		return "its decision is a word, and not an object", `write "decision": {"behavior": "allow"}, or "deny"`
	case alone && decides && !permits && r.Event != "PermissionRequest":
		return r.Event + " takes no decision inside hookSpecificOutput", refuse
	case object.Has(envelope+".hookEventName") && r.Event == "PreToolUse" && object.Has("permissionDecision") && !permits && alone:
		return "permissionDecision counts only inside hookSpecificOutput", "move it there"
	case object.Has(envelope+".hookEventName") && object.Has("additionalContext") && !object.Has(envelope+".additionalContext"):
		return "additionalContext counts only inside hookSpecificOutput", "move it there"
	case r.Mentions(envelope) || object.Word("decision") != "":
		return "", ""
	}
	for _, key := range []string{"additionalContext", "permissionDecision", "updatedInput"} {
		if object.Has(key) {
			return key + " counts only inside hookSpecificOutput", wrapped
		}
	}
	if r.blocks() || r.Partial {
		return "", ""
	}
	for _, key := range []string{"block", "deny", "allow"} {
		if object.Has(key) && form != "" {
			return fmt.Sprintf("%q is no key that it knows", key), refuse
		}
	}
	for _, key := range []string{"context", "additional_context"} {
		if object.Has(key) && (r.Event == "SessionStart" || r.Event == "UserPromptSubmit") {
			return fmt.Sprintf("%q is no key that it knows", key), "print the text itself"
		}
	}
	return "", ""
}

// checkStreams finds words for the model on a stream that it is not shown.
func (r reading) checkStreams() {
	onTool := r.Event == "PreToolUse" || r.Event == "PostToolUse"
	if !onTool && !r.onStop() || r.Partial || len(r.Prints) > 0 || r.Mentions("decision", "Decision", "hookSpecificOutput") {
		return
	}
	unheard := r.UnheardReasons()
	usesErrors := r.Mentions(">&2", "stderr", "STDERR", "console.error", "console.warn", "logging")
	// A Stop hook often runs a program that gives the reason itself, so there only text in the exit's own branch is taken for one.
	if len(unheard) == 0 && onTool && !usesErrors && len(r.PlainText) > 0 {
		unheard = r.Twos()
	}
	if len(unheard) > 0 {
		r.reportAt(unseenOutput, unheard[0], "reason",
			"this hook exits with 2, but gives its reason on standard output, so the model is not told why", "write the reason to standard error")
		return
	}
	// The text may be for an event on which it is shown, or may only repeat a reason that goes to standard error.
	if !onTool || r.Mentions("SessionStart", "UserPromptSubmit") || usesErrors && r.MayBlock() {
		return
	}
	if advice, found := r.Advice(); found && (!r.Mentions("case ", "argv") || !hookscript.PassesArguments(r.line)) {
		r.reportAt(unseenOutput, advice, "text", "the model never sees plain text that a "+r.Event+" hook prints",
			fmt.Sprintf(`print {"hookSpecificOutput": {"hookEventName": %q, "additionalContext": "…"}}`, r.Event))
	}
}
