package hookscript

import (
	"slices"

	"hubspoke/constraints/hookscript/trace"
)

var (
	imaginedPattern = newPattern(`^(CLAUDE_)?TOOL_(INPUT|NAME|OUTPUT|RESULT|RESPONSE|PARAM|ARG|SUCCESS|EXIT_CODE|USE)|`+
		`^CLAUDE_(FILE|USER_PROMPT|PROMPT$|HOOK_(INPUT|EVENT|DATA|PAYLOAD)|EVENT_TYPE|NOTIFICATION$|COMMAND$|BASH_COMMAND|TRANSCRIPT)|`+
		`^(USER_PROMPT|HOOK_INPUT|(CLAUDE_)?STOP_HOOK_ACTIVE)$`, "TOOL_", "CLAUDE_", "USER_PROMPT", "HOOK_")
	imaginedFolderPattern = newPattern(`^CLAUDE_(PLUGIN_(DIR|PATH|HOME)|PROJECT_(ROOT|PATH))$`, "CLAUDE_P")
	// A script may get these from whatever started it, but a hook's own command cannot.
	imaginedInlinePattern = newPattern(`^(PROMPT|FILE|FILE_?PATHS?|COMMAND|ARGUMENTS|(CLAUDE_)?SESSION_ID|TRANSCRIPT_PATH)$`,
		"PROMPT", "FILE", "COMMAND", "ARGUMENTS", "SESSION", "TRANSCRIPT")
	// environmentPattern matches a read without a default, in a language that is not followed.
	environmentPattern = newPattern(`(?m)\bENV[\[{]["']?(\w+)["']?[\]}]\s*(?:$|=[=~]|[^=|\s])`, "ENV[", "ENV{")
)

// UnsetInput returns the variables that authors take to hold the input, among those that the hook reads and never sets.
func (r Run) UnsetInput() []Line {
	return r.unset(func(variable *trace.Variable) bool {
		return imaginedPattern.matches(variable.Text) ||
			variable.File == "" && !variable.Optional && imaginedInlinePattern.matches(variable.Text)
	})
}

// UnsetFolders is UnsetInput for the variables that they take to name the plugin's folder, or the project's.
func (r Run) UnsetFolders() []Line {
	return r.unset(func(variable *trace.Variable) bool {
		inCommand := variable.File == ""
		isImagined := imaginedFolderPattern.matches(variable.Text) ||
			inCommand && variable.Folder && slices.Contains([]string{"PLUGIN_ROOT", "PLUGIN_DIR"}, variable.Text)
		return isImagined && !variable.Tested && (inCommand || variable.Folder)
	})
}

func (r Run) unset(isImagined func(*trace.Variable) bool) (unset []Line) {
	for _, variable := range r.Variables {
		if !variable.Supplied && isImagined(variable) {
			unset = append(unset, variable.Line)
		}
	}
	return unset
}

// foreignVariables is UnsetInput for a script in a language that is not followed, such as Ruby.
func (c code) foreignVariables() (unset []Line) {
	for match := range environmentPattern.all(c.Text) {
		if name := c.Text[match[2]:match[3]]; c.language == unknownLanguage && imaginedPattern.matches(name) {
			unset = append(unset, c.at(match[0], name))
		}
	}
	return unset
}
