package probe

import (
	"strings"

	"hubspoke/constraints"
	"hubspoke/internal/probe/mockapi"
)

// The rules that match nothing in any list. NAME stands for a file or a server.
var (
	deadBashRules = []string{
		"bash(touch NAME *)", "Bash(touch NAME:* last)", "Bash(touch NAME:*, rm:*)", "Bash(touch NAME*:*)", "Bash(tou* NAME:*)",
	}
	deadServerRules = []string{"mcp__NAME__:*", "mcp__NAME:*", "mcp__NAME__" + mcpTool + ":*"}
)

// ruleList is one list of permission rules, each of which is about a call of its own.
type ruleList struct {
	*session
	// decides observes whether a call went as the list's rules want.
	decides func(c *call) observation
	add     func(rule string)
}

// works adds a rule, and observes whether it decides the call that it is meant for.
func (l ruleList) works(rule string) observation {
	name := l.unique("target")
	l.add(strings.ReplaceAll(rule, "NAME", name))
	tool := mockapi.Tool("Write", map[string]string{"file_path": name, "content": "text"})
	switch {
	case strings.HasPrefix(rule, "mcp__"):
		l.files[name+".json"] = l.mcp.config(name)
		l.flags = append(l.flags, "--mcp-config="+name+".json")
		tool = mockapi.Tool(toolOf(name), map[string]string{})
	case strings.Contains(rule, "(tou"):
		tool = mockapi.Tool("Bash", map[string]string{"command": "touch " + name + " last"})
	}
	defer l.main.nextTurn() // A call that fails cancels those beside it.
	return l.decides(l.main.use(tool))
}

// settingsList returns a list in the settings of a session that has nobody to ask.
func (t *trial) settingsList(key string) ruleList {
	s := t.ownSession()
	var rules, allowed []string
	list := ruleList{session: s, decides: (*call).succeeds}
	if key != "allow" {
		list.decides, allowed = func(c *call) observation { return not(c.succeeds()) }, []string{`"Bash"`, `"Write"`}
	}
	list.add = func(rule string) {
		rules = append(rules, quote(rule))
		if strings.HasPrefix(rule, "mcp__target") && key != "allow" {
			allowed = append(allowed, quote(rule[:len("mcp__target-0000")]))
		}
		s.files[settingsPath] = `{"permissions": {"` + key + `": [` + strings.Join(rules, ", ") + `]}}`
		s.files[".claude/settings.local.json"] = `{"permissions": {"allow": [` + strings.Join(allowed, ", ") + `]}}`
	}
	return list
}

// skillList returns the allowed-tools of a skill that the user calls.
func (t *trial) skillList() ruleList {
	s, name := t.ownSession(), t.unique("skill")
	s.typed = "/" + s.kit.name + ":" + name
	var rules []string
	return ruleList{s, (*call).succeeds, func(rule string) {
		rules = append(rules, quote(rule))
		s.kit.put("skills/"+name+"/SKILL.md", definition(name, "allowed-tools: ["+strings.Join(rules, ", ")+"]"))
	}}
}

func (t *trial) claimDead(place string, list ruleList, groups ...[]string) {
	t.control("well-formed rules work in "+place,
		all(list.works("Bash(touch NAME:*)"), list.works("Bash(touch NAME *last)"), list.works("Edit(NAME)"), list.works("mcp__NAME__*")))
	for _, group := range groups {
		for _, rule := range group {
			t.claim(place+": "+rule, not(list.works(rule)))
		}
	}
}

func permissionExperiments() experimentSet {
	warns := func(rule, twin, warning string) experiment {
		return func(t *trial) {
			s := t.ownSession()
			s.command = []string{"-p", s.main.marker}
			s.files[settingsPath] = `{"permissions": {"deny": [` + quote(rule) + ", " + quote(twin) + `]}}`
			t.control("the model is asked", s.main.sees(s.main.marker))
			t.claim(rule, all(s.printed(rule), s.printed(warning)))
		}
	}
	return experimentSet{
		constraints.RuleNeverMatches: func(t *trial) {
			paths := []string{"Write(NAME)"}
			inSettings := []string{"Bash (touch NAME *)", "Bash(touch NAME *", "mcp__NAME(*)", "mcp__NAME__" + mcpTool + "(*)"}
			approving := []string{"mcp__NAME*", "mcp__NAME__" + mcpTool + "(a:*)"}
			t.claimDead("deny", t.settingsList("deny"), deadBashRules, deadServerRules, paths, inSettings)
			t.claimDead("ask", t.settingsList("ask"), deadBashRules, deadServerRules, paths, inSettings)
			allow, skill := t.settingsList("allow"), t.skillList()
			t.claimDead("allow", allow, deadBashRules, deadServerRules, paths, approving, inSettings)
			t.claimDead("allowed-tools", skill, deadBashRules, deadServerRules, paths, approving)
			// If this rule worked, the claims about servers would fail.
			allow.add("mcp__*")
			skill.add("mcp__*")
		},
		constraints.FetchRuleNeedsDomain: func(t *trial) {
			// Nobody approves a call, so nothing is fetched.
			list := t.settingsList("deny")
			denies := func(pattern string) observation {
				host := t.unique("host") + ".invalid"
				list.add("WebFetch(" + strings.Replace(pattern, "HOST", host, 1) + ")")
				defer list.main.nextTurn()
				c := list.main.use(mockapi.Tool("WebFetch", map[string]string{"url": "https://" + host + "/", "prompt": "Read it."}))
				return all(not(c.succeeds()), func() (bool, error) { return strings.Contains(c.result.Text, "denied"), nil })
			}
			t.control("a rule with domain: denies", denies("domain:HOST"))
			t.claim("a host", not(denies("HOST")))
			t.claim("an address", not(denies("https://HOST/*")))
		},
		constraints.PathRuleWarns:    warns("Write(a/**)", "Edit(a/**)", "Edit(a/**)"),
		constraints.InvalidRuleWarns: warns("bash(rm *)", "Bash(rm *)", "skipped"),
	}
}
