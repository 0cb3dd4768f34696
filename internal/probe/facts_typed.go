package probe

import (
	"strings"

	"hubspoke/constraints"
)

// typedReaches observes whether a slash command that the user types reaches a skill called status. PLUGIN in the command stands for
// the plugin's name.
func (t *trial) typedReaches(command string, inPlugin, named bool) observation {
	s, header := t.ownSession(), []string{"description: Tells the status."}
	if named {
		header = append(header, "name: status")
	}
	dir := ".claude/"
	if inPlugin {
		dir = s.kit.path("")
	}
	// Only the skill's text has the marker by which the script knows the conversation.
	s.files[dir+"skills/status/SKILL.md"] = withHeader("status", header...) + s.main.marker
	s.command = []string{"-p", strings.Replace(command, "PLUGIN", s.kit.name, 1)}
	return func() (bool, error) { return len(s.main.requests) > 0, nil }
}

func typedExperiments() experimentSet {
	const inPlugin, inProject, named, unnamed = true, false, true, false
	return experimentSet{
		constraints.ProjectSkillReplacesCommand: func(t *trial) {
			t.control("a plugin's skill answers to its full name", t.typedReaches("/PLUGIN:status", inPlugin, unnamed))
			t.claim("a project's skill", t.typedReaches("/status", inProject, unnamed))
			t.claim("not a plugin's without a name field", not(t.typedReaches("/status", inPlugin, unnamed)))
		},
		constraints.PluginSkillReplacesCommand: func(t *trial) {
			t.control("it answers to its full name", t.typedReaches("/PLUGIN:status", inPlugin, named))
			t.claim("and to the short one", t.typedReaches("/status", inPlugin, named))
		},
	}
}
