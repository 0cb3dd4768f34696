package plugin

import (
	"fmt"

	"hubspoke/internal/claude"
)

// checkClientName reports a project's skill or command that would take over one of Claude Code's. A plugin's has a prefix.
func (c *compiler) checkClientName(file File, kind, name string) {
	if !c.InProject || kind != "skill" && kind != "command" {
		return
	}
	message := fmt.Sprintf("the %s %q would take the place of Claude Code's own /%[2]s", kind, name)
	switch {
	case claude.IsClientCommand(name):
		c.mistakeAt(file.From, message, "rename it")
	case claude.IsClientSkill(name) && c.inLibrary(file):
		c.warn(c.diagnosticAt(file.From, message, "rename it, unless that is what you want"))
	}
}
