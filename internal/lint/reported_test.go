package lint

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRequireInAnESModule(t *testing.T) {
	const old, module, fails = "const { join } = require('path')\n", `{"type": "module"}`, "error hooks/cannot-start"
	for name, test := range map[string]struct {
		runner, script string
		files          files
		want           string
	}{
		"by its package":       {"node", "a.js", files{"package.json": module, "s/a.js": old}, fails},
		"by its ending":        {"node", "a.mjs", files{"s/a.mjs": old}, fails},
		"no package":           {"node", "a.js", files{"s/a.js": old}, ""},
		"a nearer package":     {"node", "a.js", files{"package.json": module, "s/package.json": "{}", "s/a.js": old}, ""},
		"cjs":                  {"node", "a.cjs", files{"package.json": module, "s/a.cjs": old}, ""},
		"bun allows it":        {"bun", "a.js", files{"package.json": module, "s/a.js": old}, ""},
		"a require of its own": {"node", "a.mjs", files{"s/a.mjs": "const require = createRequire(import.meta.url)\n" + old}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			script := "${CLAUDE_PLUGIN_ROOT}/s/" + test.script
			inFolder(t, test.files)
			write(t, files{manifestPath: manifest, "hooks/hooks.json": hook("SessionStart", "", test.runner+` "`+script+`"`)})
			assert.Equal(t, test.want, ruleList(lint(t, Options{})))

			write(t, files{"hooks/hooks.json": `{"hooks": {}}`, ".mcp.json": `{"a": {"command": "` + test.runner + `", "args": ["` + script + `"]}}`})
			assert.Equal(t, strings.Replace(test.want, "hooks", "mcp", 1), ruleList(lint(t, Options{})))
		})
	}
}

func TestAFileAmongAManifestsSkills(t *testing.T) {
	const lost = "error manifest/missing-path"
	for file, want := range map[string][2]string{
		"SKILL.md": {lost, ""}, "more/a/SKILL.md": {lost, ""}, "more/a.md": {lost, lost},
		"skills/a/SKILL.md": {"warning manifest/missing-path", ""},
	} {
		t.Run(file, func(t *testing.T) {
			inFolder(t, files{manifestPath: `{"name": "demo", "skills": ["./` + file + `"]}`, file: skill("", "")})
			assert.Equal(t, want[0], ruleList(lint(t, Options{})))
			assert.Equal(t, want[1], ruleList(lint(t, Options{Fix: true})))
		})
	}
}

func TestLanguageServerFiles(t *testing.T) {
	const server, lost = `{"command": "a", "extensionToLanguage": {".a": "a"}}`, "error manifest/language-servers"
	for text, want := range map[string]string{
		`{"a": ` + server + `}`:                         "",
		`{"lspServers": {"a": ` + server + `}}`:         lost,
		server:                                          lost,
		`{"$schema": "a", "a": ` + server + `}`:         lost,
		`{"a": {"command": "a"}, "b": {"args": ["b"]}}`: lost,
		`{"a": ` + server + `,}`:                        "error file/invalid-json",
	} {
		t.Run(text, func(t *testing.T) {
			for member, file := range map[string]string{
				"": ".lsp.json", `, "lspServers": "./.lsp.json"`: ".lsp.json", `, "lspServers": ["./s/a.json"]`: "s/a.json",
			} {
				inFolder(t, files{manifestPath: `{"name": "demo"` + member + `}`, file: text})
				assert.Equal(t, want, ruleList(lint(t, Options{})), member)
			}
		})
	}
	inFolder(t, files{manifestPath: `{"name": "demo", "lspServers": "./none.json"}`})
	assert.Equal(t, "error manifest/missing-path", ruleList(lint(t, Options{})))
}

func TestDenyRules(t *testing.T) {
	for rule, meant := range map[string]string{
		"Bash(git reset:* --hard)": "Bash(git reset *--hard)", "bash(rm *)": "Bash(rm *)", "Bash (rm *)": "Bash(rm *)", "webfetch": "WebFetch",
		"Bash(rm *": "Bash(rm *)", "Write(.env)": "Edit(.env)",
		"Bash(rm:*)": "", "Bash(scp *:* .)": "", "Write": "", "Write(*)": "", "Read(a:* b)": "", "mcp__a__b": "", "Task(Explore)": "", "": "",
	} {
		t.Run(rule, func(t *testing.T) {
			inFolder(t, files{".claude/settings.json": `{"permissions": {"deny": [` + strconv.Quote(rule) + `]}}`})
			findings := lint(t, Options{}).Findings
			if meant == "" {
				assert.Empty(t, findings)
				return
			}
			require.Len(t, findings, 1)
			assert.Equal(t, "write "+strconv.Quote(meant), findings[0].Fix)
			write(t, files{".claude/settings.json": `{"permissions": {"deny": [` + strconv.Quote(rule) + ", " + strconv.Quote(meant) + `]}}`})
			findings = lint(t, Options{}).Findings
			if strings.HasPrefix(rule, "Bash(git") || strings.HasPrefix(rule, "Bash ") {
				assert.Empty(t, findings)
				return
			}
			require.Len(t, findings, 1)
			assert.Contains(t, findings[0].Message, "warns of it at each start")
		})
	}
}

func TestReadersThatRunOtherPrograms(t *testing.T) {
	const refused = "error skill/shell-refused"
	for _, test := range []struct{ command, rule, want string }{
		{"ls | xargs -I {} basename {}", "Bash(ls *)", refused},
		{"ls | xargs -I {} basename {}", "Bash(xargs *)", ""},
		{"ls | xargs basename", "Bash(basename *)", ""},
		{"ls | xargs head -1", "Read", ""},
		{`find . -exec cat {} \;`, "Read", refused},
		{"find . -name a", "Read", ""},
	} {
		inFolder(t, files{manifestPath: manifest, "skills/a/SKILL.md": skill("allowed-tools: "+test.rule, "See !`"+test.command+"`")})
		assert.Equal(t, test.want, ruleList(lint(t, Options{})), test)
	}
}

func TestASetupMatcherOnSessionStart(t *testing.T) {
	inFolder(t, files{manifestPath: manifest, "hooks/hooks.json": hook("SessionStart", "init", "true")})
	findings := lint(t, Options{}).Findings
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0].Fix, "the event Setup")
}

func TestAServerThatTheReadmeAsksFor(t *testing.T) {
	inFolder(t, files{manifestPath: manifest, "agents/a.md": agent("a", "tools: mcp__atlas__find", "Look."), "README.md": "A plugin."})
	assert.Equal(t, []string{"agents/a.md:4 warning C7/unknown-server"}, brief(lint(t, Options{})))
	write(t, files{"README.md": "First install the Atlas MCP server."})
	assert.Empty(t, brief(lint(t, Options{})))
}

func TestCommandsThatShowHowAnAgentIsStarted(t *testing.T) {
	const own, variant = "```sh\nclaude -p \"You are picker. Pick.\"\n```\n\n", "```sh\nclaude -p \"Pick\" --model haiku\n```"
	for body, want := range map[string]string{own + variant: "", variant: "warning C1/headless-claude"} {
		inFolder(t, files{manifestPath: manifest, "agents/picker.md": agent("picker", "tools: Bash", body)})
		assert.Equal(t, want, ruleList(lint(t, Options{})))
	}
}

func TestAnAgentThatIsThereToRunHeadlessOnes(t *testing.T) {
	for description, want := range map[string]string{"Picks.": "warning C1/headless-claude", "Runs headless pickers.": ""} {
		text := "---\nname: picker\ndescription: " + description + "\ntools: Bash\n---\nRun ´claude -p Pick´."
		assertVerdicts(t, want, files{"agents/picker.md": text})
	}
}
