package lint

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hubspoke/constraints"
	"hubspoke/internal/claude/versions"
)

func hook(event, matcher, command string) string {
	quoted, _ := json.Marshal(command)
	return fmt.Sprintf(`{"hooks": {%q: [{"matcher": %q, "hooks": [{"type": "command", "command": %s}]}]}}`, event, matcher, quoted)
}

func stopScript(name, text string) files {
	return files{"hooks/hooks.json": hook("Stop", "", `env "${CLAUDE_PLUGIN_ROOT}/`+name+`"`), name: text}
}

func TestRuleEdges(t *testing.T) {
	const (
		lead, check, hooks = "agents/lead.md", "skills/check/SKILL.md", "hooks/hooks.json"
		block              = `echo '{"decision":"block","reason":"Not yet."}'` + "\n"
		endless            = "hooks/hooks.json:1 error C9/endless-block"
	)
	for name, test := range map[string]struct {
		files files
		want  []string
	}{
		"a main thread may dispatch": {files{lead: agent("lead", "tools: Agent", dispatch("demo:critic")), "settings.json": `{"agent": "lead"}`}, nil},
		"a main thread's list needs prefixes": {
			files{lead: agent("lead", "tools: Agent(critic)", ""), "settings.json": `{"agent": "demo:lead"}`}, []string{lead + ":4 error C3/bare-name"},
		},
		"a main thread's list binds it": {
			files{lead: agent("lead", "tools: Agent(Explore)", dispatch("demo:critic")+"\n"+dispatch("explore")), "settings.json": `{"agent": "lead"}`},
			[]string{lead + ":6 error C1/no-agent-tool"},
		},
		"a short name denies nothing": {
			files{lead: agent("lead", "disallowedTools: mcp__db__drop", ""), ".mcp.json": `{"db": {"command": "db"}}`}, []string{lead + ":4 error C7/short-name"},
		},
		"many orders are one cause": {
			files{lead: agent("lead", "tools: Read", "Spawn a subagent.\n\n"+dispatch("demo:critic"))}, []string{lead + ":8 error C1/no-agent-tool"},
		},
		"loose prose is a warning":    {files{lead: agent("lead", "", "Spawn a subagent.")}, []string{lead + ":6 warning C1/nested-dispatch"}},
		"a denied tool is not listed": {files{lead: agent("lead", "tools: Read, Agent\ndisallowedTools: Task", "")}, nil},
		"a preloaded order counts": {
			files{lead: agent("lead", "tools: Read\nskills: [check]", ""), check: skill("", "Use the Task tool.")}, []string{lead + ":5 warning C1/no-agent-tool"},
		},
		"another plugin may supply a name": {
			files{lead: agent("lead", "tools: Read\nskills: style, other:style", ""), check: skill("", dispatch("helper")+"\n"+dispatch("other:helper"))},
			[]string{lead + ":5 warning C2/missing-skill", check + ":5 warning C3/unknown-agent"},
		},
		"names are folded and built-ins known": {files{check: skill("", dispatch("DEMO:Critic")+"\n"+dispatch("explore"))}, nil},
		"a subfolder is part of the name": {
			files{"agents/sub/x1.md": agent("deep", "tools: Read", ""), check: skill("", dispatch("demo:sub:deep")+"\n"+dispatch("demo:deep"))},
			[]string{check + ":6 error C3/unknown-agent"},
		},
		"a background dispatch needs approval": {
			files{lead: agent("lead", "tools: Write", ""), check: skill("", `Task(subagent_type="demo:lead", run_in_background=true)`)},
			[]string{check + ":5 warning C4/needs-approval"},
		},
		"a project can approve in advance": {
			files{".claude/agents/a.md": agent("a", "tools: WebSearch\nbackground: true", ""), ".claude/settings.json": `{"permissions": {"allow": ["WebSearch"]}}`}, nil,
		},
		"a lost header is still checked": {
			files{lead: "---\nname: lead\ndescription: One\ntwo\ntools: Read\nmcpServers: [a]\n---\n" + dispatch("demo:critic")},
			[]string{lead + ":4 error header/lost", lead + ":6 error C7/ignored-servers", lead + ":8 error C1/no-agent-tool"},
		},
		"an unindented quoted line loses the header": {files{lead: "---\ndescription: \"One\ntwo\"\ntools: Read\n---\n"}, []string{lead + ":3 error header/lost"}},
		"a pattern denies the whole tool":            {files{lead: agent("lead", "disallowedTools: Bash(rm *)", "")}, []string{lead + ":4 error C8/tool-pattern"}},
		"a server without a command":                 {files{".mcp.json": `{"a": {"args": []}, "b": {"type": "http", "url": "u"}}`}, []string{".mcp.json:1 error mcp/not-loaded"}},
		"a background agent cannot ask":              {files{lead: agent("lead", "tools: AskUserQuestion\nbackground: true", "")}, []string{lead + ":4 error C4/foreground-tool"}},
		"a late event costs the file":                {files{hooks: hook("DirectoryAdded", "", "true")}, []string{hooks + ":1 warning hooks/unknown-event"}},
		"regular expressions that match":             {files{hooks: hook("PreToolUse", "Bash(.*)|Notebook(Edit|Read)|mcp__.*", "true")}, nil},
		"a matcher on another event":                 {files{hooks: hook("Notification", "read", "true")}, nil},
		"an optional script":                         {files{hooks: hook("Setup", "", `"$CLAUDE_PLUGIN_ROOT/x.sh" || true`)}, nil},

		"exit 2":               {stopScript("s.sh", "npm test >&2 || exit 2\n"), []string{hooks + ":1 warning C9/endless-block"}},
		"a guard in a comment": {stopScript("s.sh", "# stop_hook_active\n"+block), []string{endless}},
		"a block in a comment": {stopScript("s.sh", "# "+block+"# exit 2\n"), nil},
		"a here-document":      {stopScript("s.sh", "cat <<EOF\n{\"decision\": \"block\"}\nEOF\n"), []string{endless}},
		"a counter of its own": {stopScript("s.sh", "[ -f done ] && exit 0\ntouch done\n"+block), nil},
		"a guard in a library": {
			files{hooks: hook("Stop", "", `sh "$CLAUDE_PLUGIN_ROOT/s.sh"`), "s.sh": ". \"$(dirname \"$0\")/lib.sh\"\n" + block, "lib.sh": "grep -q stop_hook_active && exit\n"}, nil,
		},
		"Python that blocks":     {stopScript("s.py", "import json\nprint(json.dumps({'decision': 'block'}))\n"), []string{endless}},
		"Python with a guard":    {stopScript("s.py", "if not data['stop_hook_active']:\n    sys.exit(2)\n"), nil},
		"a reminder in Japanese": {stopScript("s.sh", "echo 'wrap-up を実行してください'\n"), []string{hooks + ":1 warning C9/reminder"}},
		"a notification":         {stopScript("s.sh", "echo 'The review is finished.'\n"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, files{manifestPath: manifest, "agents/critic.md": agent("critic", "tools: Read", "")})
			write(t, test.files)
			assert.Equal(t, test.want, brief(lint(t, Options{})))
		})
	}
}

func TestFindingsNameTheVersionsOfTheTableGiven(t *testing.T) {
	inFolder(t, files{manifestPath: manifest, "agents/lead.md": agent("lead", "tools: Agent", "")})
	assert.Equal(t, "2.1.150 - 2.1.171 || 2.1.217 - 2.1.218", lint(t, Options{}).Findings[0].Versions.String())

	future, table := versions.From(versions.New(2, 2, 0)), constraints.Facts()
	assert.Equal(t, []string{"agents/lead.md:4 warning C1/nested-dispatch"}, brief(lint(t, Options{Versions: future})))
	require.Equal(t, constraints.Nesting, table.Facts[0].ID)
	table.Facts[0].Holds = table.Facts[0].Holds.Without(future)
	report := lint(t, Options{Versions: future, Table: table})
	assert.Equal(t, []string{"agents/lead.md:4 error C1/nested-dispatch"}, brief(report))
	assert.Len(t, report.Remarks, 1)
}

func TestProjectSetsTheDepth(t *testing.T) {
	for depth, want := range map[string]string{"0": "2.1.150 - 2.1.171 || 2.1.217 - 2.1.218", "1": "2.1.150 - 2.1.171 || >=2.1.217", "5": "2.1.150 - 2.1.171"} {
		inFolder(t, files{
			".claude/agents/lead.md": agent("lead", "tools: Agent", ""),
			".claude/settings.json":  `{"env": {"CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH": "` + depth + `"}}`,
		})
		assert.Equal(t, want, lint(t, Options{}).Findings[0].Versions.String(), depth)
		inspection, err := Inspect(nil, 0, "")
		require.NoError(t, err)
		assert.Equal(t, depth != "1", inspection.Agents[0].CanDispatch, depth)
	}
}

func TestLateFieldsAreReportedForOldVersionsOnly(t *testing.T) {
	inFolder(t, files{manifestPath: manifest, "agents/lead.md": agent("lead", "tools: Read\nmodel: fable", ""), "skills/check/SKILL.md": skill("disallowed-tools: Write", "")})
	report := lint(t, Options{})
	require.Equal(t, []string{"agents/lead.md:5 warning agent/unknown-model", "skills/check/SKILL.md:3 warning skill/ignored-field"}, brief(report))
	assert.Equal(t, "2.1.150 - 2.1.169", report.Findings[0].Versions.String())
	assert.Equal(t, "2.1.150 - 2.1.151", report.Findings[1].Versions.String())
	assert.Empty(t, lint(t, Options{Versions: versions.From(versions.New(2, 1, 170))}).Findings)
}

func TestALinkToItsOwnFolderRepeatsNothing(t *testing.T) {
	inFolder(t, files{manifestPath: manifest, "agents/lead.md": agent("lead", "tools: Agent", ""), "skills/check/SKILL.md": skill("", "")})
	require.NoError(t, os.Symlink(".", "agents/again"))
	require.NoError(t, os.Symlink(".", "skills/again"))
	assert.Equal(t, []string{"agents/lead.md:4 error C1/nested-dispatch"}, brief(lint(t, Options{})))
}

func TestFindingsThatAreOnlyNotes(t *testing.T) {
	original := agent("a", "tools: Read", "Look.")
	assertVerdicts(t, "", files{"agents/a.md": original, "agents/b.md": original})
	assertVerdicts(t, "warning agent/duplicate-name", files{"agents/a.md": original, "agents/b.md": original + " Closely."})

	assertVerdicts(t, "", checking("", "Check.\n\n## See also\n\n- [Style](../style/SKILL.md)"))
	assertVerdicts(t, "warning skill/missing-file",
		checking("", "Check.\n\n## Steps\n\n- [Style](../style/SKILL.md)"), checking("", "Check.\n\n## See also\n\n- [Tone](references/tone.md)"))

	inheriting := func(body string) files { return files{"agents/a.md": agent("a", "model: haiku", body)} }
	const bullet = "- Spawn subagents when needed"
	assertVerdicts(t, "", inheriting(bullet))
	assertVerdicts(t, "warning C1/nested-dispatch",
		inheriting("1. Spawn subagents"), inheriting("Spawn subagents."), inheriting(bullet+"\n- Never do it yourself"))
	assertVerdicts(t, "warning C1/no-agent-tool", files{"agents/a.md": agent("a", "tools: Read", bullet)})
}
