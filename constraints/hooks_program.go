package constraints

import (
	"fmt"
	"slices"
	"strings"

	"hubspoke/constraints/hookscript"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/lazy"
	"hubspoke/internal/text/yamltree"
)

var (
	wrongInput   = newRule("hooks/wrong-input", diag.Error, HookInputOnStdin, HookInputReadOnce, ToolInputAsCalled)
	doesNotBlock = newRule("hooks/does-not-block", diag.Warning, OnlyTwoBlocks, FailureCanBlock)
	badOutput    = newRule("hooks/bad-output", diag.Error, HookOutputShape, HookDecisionPlace, HookOutputIsJSON)
	unseenOutput = newRule("hooks/unseen-output", diag.Warning, HookOutputUnseen, StopReasonUnseen)
	falseFailure = newRule("hooks/false-failure", diag.Warning, StatusOneIsError)
)

// reading is a hook with what its code shows.
type reading struct {
	program
	hookscript.Behaviour
}

func (h program) checkBehaviour() {
	if claude.Text(h.Handler.Get("shell")) == "powershell" {
		return
	}
	r := reading{h, h.place().Read(h.line)}
	r.checkInput()
	if !r.checkObjects() && !r.checkStatus() {
		r.checkStreams()
	}
	r.checkEnding()
}

// checkEnding finds a hook that fails whenever it has nothing to do.
func (r reading) checkEnding() {
	// Nobody waits for an async hook, and with onFailure the status may be meant.
	if !r.Mentions("&&") || claude.IsTrue(r.Handler.Get("async")) || r.Handler.Get("onFailure") != nil || len(r.Refusals) > 0 {
		return
	}
	if at, found := r.place().FalseEnding(r.line); found {
		r.reportAt(falseFailure, at, "ending", "this hook ends with a test and &&, so it counts as failed whenever the test is false",
			"write the test as an if, or end with exit 0")
	}
}

// reportAt reports at the hook, with a place in its script. Hooks of one file that share a cause share the finding.
func (r reading) reportAt(rule *Rule, line hookscript.Line, subject, message, fix string) *Finding {
	finding := r.reportOnce(rule, strings.TrimSpace(line.File+" "+subject), r.command.Range(), "%s", message)
	if finding.Fix == "" {
		r.seeScript(finding.fix(fix).on(r.Holds(rule.Facts[0])), line, "here")
	}
	return finding
}

// realFields gives, for each field that authors expect at the top of the input, the one that is there.
var realFields = map[string]string{
	"user_prompt": "prompt", "userPrompt": "prompt", "user_message": "prompt",
	"tool": "tool_name", "toolName": "tool_name",
	"toolInput": "tool_input", "input": "tool_input", "parameters": "tool_input", "params": "tool_input", "arguments": "tool_input",
	"command": "tool_input.command", "file_path": "tool_input.file_path", "filePath": "tool_input.file_path",
	"tool_result": "tool_response", "tool_output": "tool_response", "toolResult": "tool_response", "toolOutput": "tool_response",
	"sessionId": "session_id", "transcriptPath": "transcript_path", "stopHookActive": "stop_hook_active",
}

// toolFields has the fields of tool_input that authors get wrong.
var toolFields = []struct {
	name            string
	tools, mistakes []string
}{
	{"command", []string{"Bash"}, []string{"cmd", "script", "commandLine", "command_line", "bash_command"}},
	{"file_path", []string{"Read", "Write", "Edit", "MultiEdit"}, []string{"path", "file", "filePath", "filepath", "filename", "file_name"}},
}

func (r reading) checkInput() {
	const fromStdin = "read the JSON on standard input, as in `jq -r .tool_input.file_path`"
	// A script that also reads its input, or whose code is partly unknown, may use a variable only as a fallback.
	deaf := !r.ReadsStdin && !r.Unread
	for _, variable := range r.Variables {
		if variable.File != "" && !deaf || r.setsVariable(variable.Text) {
			continue
		}
		subject, fix := "variables", fromStdin
		if strings.HasPrefix(variable.Text, "CLAUDE_PLUGIN_") || strings.HasPrefix(variable.Text, "CLAUDE_PROJECT_") {
			subject, fix = "folders", "the folders are in CLAUDE_PLUGIN_ROOT and CLAUDE_PROJECT_DIR"
		}
		r.reportAt(wrongInput, variable, subject, "this hook reads $"+variable.Text+", which Claude Code never sets", fix)
		return
	}
	if len(r.Arguments) > 0 && deaf && !hookscript.PassesArguments(r.line) {
		r.reportAt(wrongInput, r.Arguments[0], "arguments",
			"this hook's script reads "+r.Arguments[0].Text+", and is given no arguments", fromStdin)
		return
	}
	if len(r.Rereads) > 0 {
		r.reportAt(wrongInput, r.Rereads[0], "twice", "this hook reads its standard input a second time, when nothing is left of it",
			"read it once into a variable, and take each field from that")
	}
	for _, field := range r.Fields {
		if meant := r.meantField(field.Text); meant != "" {
			r.reportAt(wrongInput, field, field.Text, fmt.Sprintf("this hook reads %q, which its input does not have", field.Text),
				fmt.Sprintf("read %q", meant))
		}
	}
}

// meantField returns the field that a hook should read in place of one that its input lacks. It returns "" if the hook reads both.
func (r reading) meantField(field string) string {
	name, ofTool := strings.CutPrefix(field, "tool_input.")
	if !ofTool {
		top, _, _ := strings.Cut(realFields[field], ".")
		if top == "" || !r.eventHas(top) || r.readsField(top) {
			return ""
		}
		return realFields[field]
	}
	for _, known := range toolFields {
		isOther := func(tool string) bool { return !slices.Contains(known.tools, tool) }
		if slices.Contains(known.mistakes, name) && r.eventHas("tool_input") && !r.readsField(known.name) &&
			!slices.ContainsFunc(strings.Split(claude.Text(r.Matcher), "|"), isOther) {
			return "tool_input." + known.name
		}
	}
	return ""
}

func (r reading) readsField(name string) bool {
	return r.Mentions("."+name, `"`+name+`"`, "'"+name+"'") ||
		slices.ContainsFunc(r.Fields, func(field hookscript.Line) bool { return strings.TrimPrefix(field.Text, "tool_input.") == name })
}

func (r reading) eventHas(field string) bool {
	switch field {
	case "prompt":
		return r.Event == "UserPromptSubmit"
	case "tool_name", "tool_input":
		return slices.Contains(claude.ToolEvents, r.Event)
	case "tool_response":
		return r.Event == "PostToolUse"
	}
	return true
}

func (r reading) setsVariable(name string) bool {
	return slices.ContainsFunc(r.root.Settings("env"), func(env *yamltree.Node) bool { return env.Get(name) != nil })
}

// servesOthers reports whether the code may answer in another form, for another event or another program.
func (r reading) servesOthers() bool {
	return r.Mentions("hook_event_name", "CURSOR", "COPILOT", "GEMINI", "CODEX", "gemini", "copilot") || hookscript.PassesArguments(r.line)
}

func (r reading) checkObjects() (reported bool) {
	for _, object := range r.Prints {
		if problem, fix := r.objectProblem(object); problem != "" {
			r.reportAt(badOutput, object.Line, problem, "Claude Code ignores what this hook prints: "+problem, fix)
			return true
		}
	}
	answers := slices.ContainsFunc(r.Prints, hookscript.Object.Answers)
	switch {
	case r.MayExitWithTwo || r.Unread:
		return false
	case answers && len(r.Preamble) > 0:
		r.reportAt(badOutput, r.Preamble[0], "preamble", "this hook prints text before its JSON, which is then taken for text too",
			"write the text to standard error")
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

const envelope = "hookSpecificOutput"

func (r reading) objectProblem(object hookscript.Object) (problem, fix string) {
	const nameKey = envelope + ".hookEventName"
	named, decision, permission := object.Fields[nameKey], object.Fields["decision"], object.Fields[envelope+".permissionDecision"]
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
	case r.servesOthers():
		return "", ""
	case named != "" && !r.Mentions(`"`+r.Event, "'"+r.Event):
		return fmt.Sprintf("it names the event %s, and runs on %s", named, r.Event), fmt.Sprintf(`write "hookEventName": %q`, r.Event)
	case decision != "" && decision != "approve" && decision != "block":
		return fmt.Sprintf("decision cannot be %q", decision), `write "block" to refuse, and leave the key out otherwise`
	}
	return r.keyProblem(object)
}

// mayAddEventName reports whether other code may put hookEventName into an object before it is printed.
func (r reading) mayAddEventName(object hookscript.Object) bool {
	const key = "hookEventName"
	spellsOut := func(printed hookscript.Object) bool { return printed.Has(key) || printed.Has(envelope+"."+key) }
	return r.Unread && !object.Has(envelope) || r.Mentions("."+key, `["`+key, "['"+key, `("`+key, "('"+key) ||
		r.Mentions(key) && (r.servesOthers() || !slices.ContainsFunc(r.Prints, spellsOut))
}

// refusalForms gives the JSON by which a hook refuses, on the events where authors mix the forms up.
var refusalForms = map[string]string{
	"PreToolUse":        `"permissionDecision": "deny" inside hookSpecificOutput`,
	"PermissionRequest": `"decision": {"behavior": "deny"} inside hookSpecificOutput`,
	"PostToolUse":       topDecision, "UserPromptSubmit": topDecision, "Stop": topDecision, "SubagentStop": topDecision,
}

const topDecision = `"decision": "block" at the top`

// keyProblem finds a key in the wrong place, or one that the author has made up.
func (r reading) keyProblem(object hookscript.Object) (problem, fix string) {
	wrapped := fmt.Sprintf(`print {"hookSpecificOutput": {"hookEventName": %q, …}}`, r.Event)
	form := refusalForms[r.Event]
	refuse := "to refuse, print " + form
	permits, decides := object.Has(envelope+".permissionDecision"), object.Has(envelope+".decision")
	// An object that is read from its envelope alone may have a decision beside it.
	alone := form != "" && object.Has(envelope) && !object.Has("decision") && !r.Mentions("exit 2", "exit(2)")
	switch {
	case alone && permits && !decides && r.Event != "PreToolUse":
		return r.Event + " takes no permissionDecision", refuse
	case alone && decides && !permits && r.Event != "PermissionRequest":
		return r.Event + " takes no decision inside hookSpecificOutput", refuse
	case r.Mentions(envelope) || object.Fields["decision"] != "":
		return "", ""
	}
	for _, key := range []string{"additionalContext", "permissionDecision", "updatedInput"} {
		if object.Has(key) {
			return key + " counts only inside hookSpecificOutput", wrapped
		}
	}
	if len(r.Blocks) > 0 || r.Unread {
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

// guardEvents are the events whose action a hook can refuse.
var guardEvents = []string{"PreToolUse", "UserPromptSubmit", "Stop", "SubagentStop", "TaskCompleted", "TeammateIdle"}

// checkStatus finds a hook that means to refuse something, and cannot.
func (r reading) checkStatus() (reported bool) {
	report := func(line hookscript.Line, subject, message, fix string) bool {
		r.reportAt(doesNotBlock, line, subject, message, fix)
		return true
	}
	decides := r.Mentions("permissionDecision")
	blocks := len(r.Blocks) > 0 || decides
	inBackground := claude.IsTrue(r.Handler.Get("async")) && !claude.IsTrue(r.Handler.Get("asyncRewake"))
	switch {
	case r.Event == "SessionStart" && len(r.Blocks) > 0 && !r.Shared && !r.servesOthers():
		return report(r.Blocks[0], "event", "a SessionStart hook cannot block: the session goes on, and the model is not told why it failed",
			"print the message and exit 0, or refuse from a UserPromptSubmit hook")
	case r.Event == "PostToolUse" && len(r.Preventions) > 0 && !r.servesOthers():
		return report(r.Preventions[0], "event", "this hook says that it blocks, but on PostToolUse the tool has already run",
			"refuse from a PreToolUse hook, or tell the model what to undo")
	case r.Event == "SubagentStart" && len(r.Denials) > 0 && !r.servesOthers():
		return report(r.Denials[0], "event", "a SubagentStart hook cannot block: the agent starts all the same",
			`refuse from a PreToolUse hook with the matcher "Agent"`)
	case r.Event == "PostToolUse" && len(r.Refusals) > 0 && !blocks && !inBackground && !r.Mentions("$?", "returncode", ".status"):
		return r.reportStatusOne("this hook objects with exit status 1, so the model is not told")
	case !slices.Contains(guardEvents, r.Event):
	case inBackground && r.Event == "PreToolUse" && len(r.Blocks) > 0 && !r.servesOthers():
		return report(r.Blocks[0], "async", "this hook blocks, but the tool does not wait for an async hook", `remove "async"`)
	case blocks || inBackground:
	case len(r.Swallowed) > 0 && r.Event == "PreToolUse" && r.Swallowed[0].File != "" && swallows().MatchString(r.line):
		return report(r.Swallowed[0], "status", "this hook's script exits with 2 to block, and its command turns that into success",
			"remove what follows the script in the command")
	case len(r.Refusals) > 0 && !r.Mentions("$?", "returncode", ".status"):
		return r.reportStatusOne("this hook refuses with exit status 1, which blocks nothing")
	case len(r.Dropped) > 0:
		return report(r.Dropped[0], "return", "this hook's main returns 2, but nothing makes that the exit status",
			"exit with what it returns, as in sys.exit(main())")
	}
	return false
}

func (r reading) reportStatusOne(message string) (reported bool) {
	hasOption := slices.Contains([]string{"PreToolUse", "PostToolUse", "UserPromptSubmit"}, r.Event)
	if !hasOption || claude.Text(r.Handler.Get("onFailure")) != "block" {
		r.reportAt(doesNotBlock, r.Refusals[0], "exit", message, "exit with 2")
		return true
	}
	finding := r.reportAt(doesNotBlock, r.Refusals[0], "onFailure",
		`some targeted versions ignore "onFailure", so exit status 1 blocks nothing there`, "exit with 2, or target newer versions")
	return !finding.on(r.Fails(FailureCanBlock)).Versions.Empty()
}

var swallows = lazy.Regexp(`(\|\||;)\s*(true|:|exit 0)\s*$`)

// checkStreams finds words for the model on a stream that it is not shown.
func (r reading) checkStreams() {
	onTool, onStop := r.Event == "PreToolUse" || r.Event == "PostToolUse", r.Event == "Stop" || r.Event == "SubagentStop"
	if !onTool && !onStop || r.Unread || len(r.Prints) > 0 || r.Mentions("decision", "Decision", "hookSpecificOutput") {
		return
	}
	usesErrors := r.Mentions(">&2", "stderr", "STDERR", "console.error", "console.warn", "logging")
	at := slices.IndexFunc(r.Blocks, r.followsText)
	// A Stop hook often runs a program that gives the reason itself, so there only text next to the exit is taken for one.
	if !usesErrors && (at >= 0 || onTool && len(r.Blocks) > 0 && (len(r.PlainText) > 0 || r.Mentions("print(", "console.log("))) {
		r.reportAt(unseenOutput, r.Blocks[max(at, 0)], "reason",
			"this hook exits with 2, but gives its reason on standard output, so the model is not told why", "write the reason to standard error")
		return
	}
	// The text may be for an event on which it is shown, or may only repeat a reason that goes to standard error.
	if !onTool || r.Mentions("SessionStart", "UserPromptSubmit") || usesErrors && r.MayExitWithTwo {
		return
	}
	if advice, found := r.Advice(); found && (!r.Mentions("case ", "argv") || !hookscript.PassesArguments(r.line)) {
		r.reportAt(unseenOutput, advice, "text", "the model never sees plain text that a "+r.Event+" hook prints",
			fmt.Sprintf(`print {"hookSpecificOutput": {"hookEventName": %q, "additionalContext": "…"}}`, r.Event))
	}
}

// followsText reports whether text is printed on the line of an exit, or on the line above one that stands alone.
func (r reading) followsText(exit hookscript.Line) bool {
	return slices.ContainsFunc(r.PlainText, func(text hookscript.Line) bool {
		if text.File != exit.File || text.Line != exit.Line-1 || exit.File == "" {
			return text.File == exit.File && text.Line == exit.Line
		}
		return !strings.ContainsAny(r.Tree.Source(exit.File).Line(exit.Line), "|&")
	})
}
