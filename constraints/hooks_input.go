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

var wrongInput = newRule("hooks/wrong-input", diag.Error, HookInputOnStdin, HookInputReadOnce, ToolInputAsCalled)

// realFields gives, for each field that authors expect at the top of the input, the one that is there.
var realFields = map[string]string{
	"user_prompt": "prompt", "userPrompt": "prompt", "user_message": "prompt",
	"tool": "tool_name", "toolName": "tool_name",
	"toolInput": "tool_input", "input": "tool_input", "parameters": "tool_input", "params": "tool_input", "arguments": "tool_input",
	"command": "tool_input.command", "file_path": "tool_input.file_path", "filePath": "tool_input.file_path",
	"tool_result": "tool_response", "tool_output": "tool_response", "toolResult": "tool_response", "toolOutput": "tool_response",
	"sessionId": "session_id", "transcriptPath": "transcript_path", "stopHookActive": "stop_hook_active",
	"userMessage": "prompt", "user_input": "prompt", "prompt_text": "prompt",
	"tool_args": "tool_input", "toolArgs": "tool_input", "tool_params": "tool_input", "tool_parameters": "tool_input",
	"new_string": "tool_input.new_string", "toolResponse": "tool_response",
}

// sharedFields is realFields for the names that another event has, or may have.
var sharedFields = map[string]string{
	"message": "prompt", "args": "tool_input", "content": "tool_input.content", "url": "tool_input.url",
	"result": "tool_response", "output": "tool_response", "response": "tool_response",
}

// toolFields has the fields of tool_input that authors get wrong.
var toolFields = []struct {
	name            string
	tools, mistakes []string
}{
	{"command", []string{"Bash"}, []string{"cmd", "script", "commandLine", "command_line", "bash_command"}},
	{"file_path", []string{"Read", "Write", "Edit", "MultiEdit"}, []string{"path", "file", "filePath", "filepath", "filename", "file_name"}},
	{"content", []string{"Write"}, []string{"contents", "text", "file_text", "file_content", "new_content", "new_string"}},
	{"new_string", []string{"Edit"}, []string{"content", "new_content", "new_text", "new_str", "newString"}},
}

func (r reading) checkInput() {
	if r.checkSource() {
		return
	}
	if len(r.Rereads) > 0 {
		r.reportAt(wrongInput, r.Rereads[0], "twice", "this hook reads its standard input a second time, when nothing is left of it",
			"read it once into a variable, and take each field from that")
	}
	if len(r.Displaced) > 0 {
		r.reportAt(wrongInput, r.Displaced[0], "displaced", "this hook gives a program its code on standard input, so it finds no JSON there",
			"pass the code in an argument or a file")
	}
	for _, field := range r.Fields {
		if meant := r.meantField(field.Text); meant != "" {
			r.reportAt(wrongInput, field, field.Text, fmt.Sprintf("this hook reads %q, which its input does not have", field.Text),
				fmt.Sprintf("read %q", meant))
		}
	}
}

// inputBlank matches a field of the event as a template would have it.
var inputBlank = lazy.Regexp(`\{\{ ?(tool_(input|name|response)|tool\.|file_?[pP]ath|prompt\b)[\w.]* ?\}\}`)

func blankIn(command string) string {
	if !strings.Contains(command, "{{") {
		return ""
	}
	return inputBlank().FindString(command)
}

// checkSource finds a hook that relies on a variable or an argument which it is not given.
func (r reading) checkSource() (reported bool) {
	const fromStdin = "read the JSON on standard input, as in `jq -r .tool_input.file_path`"
	report := func(line hookscript.Line, subject, message, fix string) bool {
		r.reportAt(wrongInput, line, subject, message, fix)
		return true
	}
	if blank := blankIn(r.line); blank != "" {
		return report(hookscript.Line{}, "blank", "nothing fills in "+blank+" in this hook's command", fromStdin)
	}
	// A script that also reads its input, or whose code is partly unknown, may use a variable only as a fallback.
	mayRead := r.ReadsStdin || r.Mentions("stdin", "Stdin", "STDIN", "readFileSync(0", "fileinput", "/dev/fd/0", "open(0")
	deaf := !mayRead && (!r.Partial || len(r.ForeignVariables) > 0 && !r.Unread)
	for _, variable := range slices.Concat(r.UnsetInput(), r.ForeignVariables) {
		if (variable.File == "" || deaf) && !r.setsVariable(variable.Text) {
			return report(variable, "variables", "this hook reads $"+variable.Text+", which Claude Code never sets", fromStdin)
		}
	}
	for _, variable := range r.UnsetFolders() {
		if (variable.File == "" || !r.Partial) && !r.setsVariable(variable.Text) {
			return report(variable, "folders", "this hook reads $"+variable.Text+", which Claude Code never sets",
				"the folders are in CLAUDE_PLUGIN_ROOT and CLAUDE_PROJECT_DIR")
		}
	}
	switch {
	case len(r.Unexpanded) > 0 && r.Unexpanded[0].File != "":
		return report(r.Unexpanded[0], "unexpanded", "this hook's script has $"+r.Unexpanded[0].Text+" in a path, where nothing fills it in",
			"read the variable from the environment")
	case len(r.Arguments) > 0 && deaf && !hookscript.PassesArguments(r.line):
		return report(r.Arguments[0], "arguments", "this hook's script reads "+r.Arguments[0].Text+", and is given no arguments", fromStdin)
	}
	return false
}

// meantField returns the field that a hook should read in place of one that its input lacks. It returns "" if the hook reads both.
func (r reading) meantField(field string) string {
	name, ofTool := strings.CutPrefix(field, "tool_input.")
	if !ofTool {
		meant := realFields[field]
		if meant == "" && !r.namesOtherClient() {
			meant = sharedFields[field]
		}
		if top, _, _ := strings.Cut(meant, "."); top == "" || !r.eventHas(top) || r.readsField(top) {
			return ""
		}
		return meant
	}
	for _, known := range toolFields {
		isOther := func(tool string) bool { return !slices.Contains(known.tools, tool) }
		if slices.Contains(known.mistakes, name) && r.eventHas("tool_input") && !r.readsField("tool_input."+known.name) &&
			!slices.ContainsFunc(strings.Split(claude.Text(r.Matcher), "|"), isOther) && !r.namesOtherTool(known.tools) {
			return "tool_input." + known.name
		}
	}
	return ""
}

// namesOtherTool reports whether the code picks a tool that is not one of these, whose field it may be reading.
func (r reading) namesOtherTool(tools []string) bool {
	return r.readsField("tool_name") && slices.ContainsFunc([]string{"Write", "Edit", "Glob", "Grep", "mcp__"}, func(tool string) bool {
		return !slices.Contains(tools, tool) && !slices.ContainsFunc(tools, func(own string) bool { return r.Mentions(own) }) && r.Mentions(tool)
	})
}

func (r reading) readsField(field string) bool {
	name := strings.TrimPrefix(field, "tool_input.")
	return slices.ContainsFunc(r.Fields, func(read hookscript.Line) bool { return read.Text == field }) ||
		(r.MoreFields || r.Partial) && r.Mentions("."+name, `"`+name+`"`, "'"+name+"'", name+" }", name+",")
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
