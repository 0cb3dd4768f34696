package probe

import (
	"strings"

	"hubspoke/constraints"
)

func optionExperiments() experimentSet {
	return experimentSet{
		constraints.UnsetOptionKept: func(t *trial) {
			s := t.ownSession()
			p := s.plugin(`"userConfig": {"set": {` + goodOption + `}, "unset": {` + goodOption + `}, ` +
				`"secret": {` + goodOption + `, "sensitive": true, "default": "hidden"}}`)
			s.files["~/.claude/settings.json"] = `{"pluginConfigs": {"` + p.name + `@inline": {"options": {"set": "value"}}}}`
			var body strings.Builder
			for _, key := range []string{"set", "unset", "secret", "undeclared"} {
				body.WriteString("<" + key + " ${user_config." + key + "}>")
			}
			p.put("skills/options/SKILL.md", withBody("options", body.String()))
			s.main.invoke(p.name + ":options")
			agent := s.main.dispatch(p.agentFile(func(name string) string { return withBody(name, body.String(), readOnly) }))
			both := func(text string) observation { return all(s.main.receives(text), agent.sees(text)) }
			t.control("a value that is set is filled in", both("<set value>"))
			t.claim("one that is not set", both("<unset ${user_config.unset}>"))
			t.claim("one that is not declared", both("<undeclared ${user_config.undeclared}>"))
			t.claim("a sensitive one", both("<secret [sensitive option"))
		},
	}
}
