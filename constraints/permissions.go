package constraints

import (
	"slices"
	"strings"

	"hubspoke/internal/claude"
	"hubspoke/internal/claude/frontmatter"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

var deadPermission = newRule("settings/dead-rule", diag.Warning, RuleNeverMatches, FetchRuleNeedsDomain, PathRuleWarns, InvalidRuleWarns)

// ruleList is a place for permission rules.
type ruleList struct {
	key, verb string
	// approves is false for the guards, which may have wildcards and parameters that the others may not.
	approves bool
}

var (
	settingsLists = []ruleList{{"allow", "approves", true}, {"ask", "asks about", false}, {"deny", "denies", false}}
	skillList     = ruleList{"allowed-tools", "approves", true}
)

// deadRule is why a permission rule never matches.
type deadRule struct {
	cause string
	// meant are the rules to write instead, if that can be told.
	meant []string
	// warning is the fact by which the client complains of the rule at each start, if it does.
	warning FactID
}

func (d deadRule) fix() string {
	if len(d.meant) == 0 {
		return `name each server, as in "mcp__server__*"`
	}
	return `write "` + strings.Join(d.meant, `", "`) + `"`
}

// isCovered reports whether a list also has rules that do what the dead one was meant to.
func (d deadRule) isCovered(dead string, written map[string]bool) bool {
	if tool := claude.ToolOf(dead); tool != dead && claude.IsBuiltInTool(tool) && written[tool] {
		return true
	}
	return len(d.meant) > 0 && !slices.ContainsFunc(d.meant, func(rule string) bool {
		tool := claude.ToolOf(rule)
		return !written[rule] && !written[tool] && !written[tool+"(*)"] && !written[strings.TrimSuffix(rule, "__*")]
	})
}

func checkPermissionRules(p *pass, settings *claude.Config) {
	for _, list := range settingsLists {
		rules := claude.OneOrMany(settings.Get("permissions").Get(list.key))
		written := map[string]bool{}
		for _, rule := range rules {
			written[rule.Text] = true
		}
		for _, rule := range rules {
			switch dead := list.judge(rule.Text); {
			case rule.Kind != yamltree.String || dead.cause == "":
			case !dead.isCovered(rule.Text, written):
				p.reportOnce(deadPermission, list.key+" "+dead.cause, rule.Range(), "%q %s nothing: %s", rule.Text, list.verb, dead.cause).
					fix(dead.fix()).on(p.Holds(RuleNeverMatches))
			case dead.warning != "":
				p.reportOnce(deadPermission, string(dead.warning), rule.Range(),
					"%q never matches, and Claude Code warns of it at each start", rule.Text).
					fix("remove it: another rule in the list does its job").on(p.Holds(dead.warning))
			}
		}
	}
}

// checkAllowedTools reports the dead rules of skills and commands, once for each cause in the whole root.
func checkAllowedTools(p *pass) {
	for skill := range p.skills() {
		value := skill.Header.Get(skillList.key)
		rules := frontmatter.Names(value)
		for _, rule := range rules {
			// A bare word may be another client's name for a tool.
			if !strings.ContainsAny(rule, "(*") {
				continue
			}
			dead := skillList.judge(rule)
			// These only read, which needs no approval in the project.
			if dead.cause == "" || slices.Contains([]string{"Read", "Glob", "Grep"}, sameButForCase(claude.ToolOf(rule))) {
				continue
			}
			written := map[string]bool{}
			for _, other := range rules {
				written[other] = true
			}
			if !dead.isCovered(rule, written) {
				p.reportOnceInRoot(deadPermission, dead.cause, atName(value, rule), "%q approves nothing: %s", rule, dead.cause).
					fix(dead.fix()).on(p.Holds(RuleNeverMatches))
			}
		}
	}
}

// judge returns why a rule never matches in the list. The cause is "" if it may.
func (l ruleList) judge(rule string) deadRule {
	tool, rest, hasPattern := strings.Cut(rule, "(")
	pattern, closed := strings.CutSuffix(strings.TrimSpace(rest), ")")
	if strings.HasPrefix(tool, "mcp__") {
		return l.judgeServerRule(tool, pattern, closed)
	}
	exact := tool
	if !claude.IsBuiltInTool(tool) {
		exact = sameButForCase(strings.TrimSpace(tool))
	}
	switch {
	case exact == "":
	case exact != tool:
		dead := deadRule{cause: "a tool's name must be exact, in case and spaces", meant: []string{exact + rule[len(tool):]}}
		if tool[0] != exact[0] {
			dead.warning = InvalidRuleWarns
		}
		return dead
	case hasPattern && !strings.Contains(rest, ")") && l != skillList:
		return deadRule{"its bracket is not closed", []string{rule + ")"}, InvalidRuleWarns}
	case !closed || pattern == "" || pattern == "*":
	case tool == "Bash":
		return l.judgeCommand(pattern)
	case tool == "Write", tool == "NotebookEdit":
		dead := deadRule{cause: "paths are checked against Edit rules, which cover " + tool + " too", meant: []string{"Edit(" + pattern + ")"}}
		if !l.approves {
			dead.warning = PathRuleWarns
		}
		return dead
	case tool == "WebFetch" && !strings.HasPrefix(pattern, "domain:") && l != skillList:
		host, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(pattern, "https://"), "http://"), "/")
		if !strings.Contains(host, ":") { // or it may be about another parameter
			return deadRule{`a site is given as "domain:" and its host`, []string{"WebFetch(domain:" + host + ")"}, InvalidRuleWarns}
		}
	}
	return deadRule{}
}

func (l ruleList) judgeCommand(pattern string) deadRule {
	if strings.Contains(pattern, ":*,") {
		dead := deadRule{cause: "one rule holds only one command"}
		for command := range strings.SplitSeq(pattern, ",") {
			dead.meant = append(dead.meant, "Bash("+strings.TrimSpace(command)+")")
		}
		return dead
	}
	// After a wildcard or a path, the colon may be part of an address.
	if before, _, goesOn := strings.Cut(pattern, ":* "); goesOn && !strings.ContainsAny(before, "*/@") {
		meant := "Bash(" + strings.Replace(pattern, ":* ", " *", 1) + ")"
		return deadRule{cause: `":*" stands for further arguments only at the end`, meant: []string{meant}}
	}
	prefix, isPrefix := strings.CutSuffix(pattern, ":*")
	before, _, hasStar := strings.Cut(prefix, "*")
	// An argument may have a star of its own, as in rm -rf /* and ls *.md.
	inPath := strings.Contains(before, " ") && strings.ContainsAny(before[len(before)-1:], " /.\"'")
	if standsForWords := l.approves && strings.Contains(prefix, " * "); isPrefix && hasStar && (!inPath || standsForWords) {
		meant := "Bash(" + strings.TrimSuffix(prefix, "*") + "*)"
		return deadRule{cause: `before ":*", a star is no wildcard`, meant: []string{meant}}
	}
	return deadRule{}
}

func (l ruleList) judgeServerRule(name, pattern string, hasPattern bool) deadRule {
	plain, hasColon := strings.CutSuffix(name, ":*")
	server, tool, _ := claude.MCPServer(plain)
	if tool == "" {
		plain = "mcp__" + server + "__*"
	}
	switch {
	case l.approves && strings.Contains(server, "*"):
		return deadRule{cause: "a rule that approves must name its server in full", warning: InvalidRuleWarns}
	case hasColon:
		return deadRule{cause: `":*" is for Bash, and matches no MCP tool`, meant: []string{plain}}
	case !hasPattern:
	// A guard may be about one of a tool's parameters, and a skill's (*) is dropped.
	case pattern == "*" && l != skillList, pattern != "*" && pattern != "" && l.approves:
		return deadRule{"an MCP rule takes no such pattern", []string{plain}, InvalidRuleWarns}
	}
	return deadRule{}
}
