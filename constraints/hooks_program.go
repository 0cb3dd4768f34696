package constraints

import (
	"strings"

	"hubspoke/constraints/hookscript"
	"hubspoke/internal/claude"
)

// reading is a hook with what its code shows.
type reading struct {
	program
	hookscript.Behaviour
	hookscript.Run
}

func (h program) checkBehaviour() {
	if claude.Text(h.Handler.Get("shell")) == "powershell" {
		return
	}
	run := h.place().Trace(h.line)
	r := reading{h, h.place().Read(h.line).Including(run), run}
	r.checkInput()
	if !r.checkObjects() && !r.checkStatus() {
		r.checkStreams()
	}
	r.checkEnding()
}

// reportAt reports at the hook, with a place in its script. Hooks of one file that share a cause share the finding.
func (r reading) reportAt(rule *Rule, line hookscript.Line, subject, message, fix string) *Finding {
	finding := r.reportOnce(rule, strings.TrimSpace(line.File+" "+subject), r.command.Range(), "%s", message)
	if finding.Fix == "" {
		r.seeScript(finding.fix(fix).on(r.Holds(rule.Facts[0])), line, "here")
	}
	return finding
}

// servesOthers reports whether the code may answer in another form, for another event or another program.
func (r reading) servesOthers() bool {
	return r.Mentions("hook_event_name", "CURSOR", "COPILOT", "GEMINI", "CODEX", "gemini", "copilot") || hookscript.PassesArguments(r.line)
}

// namesOtherClient reports whether the code knows of another program that runs hooks, under any spelling.
func (r reading) namesOtherClient() bool {
	return r.servesOthers() ||
		r.Mentions(`"cursor"`, "'cursor'", "cursor_version", "conversation_id", "codex", "Codex", "windsurf", "opencode")
}
