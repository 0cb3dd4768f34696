package lint

import (
	"maps"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func with(tree files, more ...files) files {
	tree = maps.Clone(tree)
	for _, other := range more {
		maps.Copy(tree, other)
	}
	return tree
}

func startedBy(runner, script string) files {
	return files{"hooks/hooks.json": hookOn("SessionEnd", runner+` "${CLAUDE_PLUGIN_ROOT}/`+script+`"`)}
}

func TestScriptsThatCannotLoad(t *testing.T) {
	const cannotStart = "error hooks/cannot-start"
	modules := files{
		"hooks/lib/io.js": "", "hooks/lib/index.js": "", "hooks/data.json": "{}", "hooks/deep.mjs": "import './lib/io';",
		"core/rules.py": "def judge():\n  pass\n", "lib/helpers.py": "LIMIT = 1\n", "mcp/server.py": "", "types.py": "",
		"hooks/near.py": "", "hooks/boot.py": "sys.path.append('..')",
	}
	as := func(runner, script string) func(string) files {
		return func(text string) files { return with(modules, startedBy(runner, script), files{script: text}) }
	}
	lintEach(t, cannotStart, []string{
		"import { a } from './lib/io';", "import lib from './lib';", "import './deep.mjs';", "import data from './data.json';",
		"await import('./lib/io');", "const dir = join(__dirname, '..');", "module.exports = {};",
		"import fs from 'fs';\nconst os = require('os');",
	}, []string{
		"import { a } from './lib/io.js';", "import data from './data.json' with { type: 'json' };", "// import './lib/io';",
		"const __dirname = dirname(a);\nconst dir = join(__dirname, '..');", "const text = `\nmodule.exports = {};\n`;", "await main();",
		"const require = createRequire(import.meta.url);\nconst io = require('./lib/io');",
	}, as("node", "hooks/a.mjs"))
	lintEach(t, cannotStart, []string{"await main();", "const a = JSON.parse(await read());", "import fs from 'fs';"}, []string{
		"const io = require('./lib/io');", "async function main() {\nawait read();\n}", "const run = async () => await read();",
	}, as("node", "hooks/a.cjs"))
	lintEach(t, cannotStart, []string{"const fs = require('fs');\nawait main();"}, []string{"await main();"}, as("node", "hooks/a.js"))
	lintEach(t, cannotStart, nil, []string{"import './lib/io';"}, as("bun", "hooks/a.mjs"))
	lintEach(t, cannotStart, nil, []string{"import './lib/io';"}, as("node --import=tsx", "hooks/a.mjs"))

	lintEach(t, cannotStart, []string{
		"from core.rules import judge", "from core import rules", "import helpers\nhelpers.LIMIT", "from .near import a",
	}, []string{
		"import near", "sys.path.insert(0, root)\nfrom core.rules import judge", "import boot\nfrom core.rules import judge",
		"from mcp.server import Server", "from types import SimpleNamespace", "try:\n  from core.rules import judge\nexcept ImportError:\n  pass",
		"'''\nfrom core.rules import judge\n'''",
	}, as("python3", "hooks/a.py"))
	lintEach(t, cannotStart, nil, []string{"from core.rules import judge"}, as(`PYTHONPATH="$CLAUDE_PLUGIN_ROOT" python3`, "hooks/a.py"))

	lintEach(t, cannotStart, []string{"cat <<EOF\na\n  EOF\n", "cat <<-'END'\na\n  END\n", "cat <<EOF\na\nEOF \n"},
		[]string{"cat <<-EOF\na\n\tEOF\n", "cat <<EOF\na\n"}, as("bash", "hooks/a.sh"))
	lintTrees(t, modules, map[string]treeCase{
		"a server": {files{".mcp.json": serverOf(`"node", "args": ["${CLAUDE_PLUGIN_ROOT}/hooks/deep.mjs"]`)}, "error mcp/cannot-start"},
	})
}

func serverOf(members string) string { return `{"mcpServers": {"db": {"command": ` + members + `}}}` }

func TestBuildOutputThatIsNotShipped(t *testing.T) {
	const unbuilt = "warning mcp/missing-script"
	server := files{".mcp.json": serverOf(`"node", "args": ["${CLAUDE_PLUGIN_ROOT}/dist/a.js"]`)}
	importing := func(handler string) files {
		return with(startedBy("node", "a.mjs"), files{"a.mjs": "try {\n  await import('./dist/a.js');\n} catch (e) {" + handler + "}"})
	}
	lintTrees(t, files{".gitignore": "dist/\n"}, map[string]treeCase{
		"a server":           {server, unbuilt},
		"built here":         {with(server, files{"dist/a.js": ""}), ""},
		"built by a hook":    {with(server, files{"hooks/hooks.json": hookOn("SessionStart", "npm run build")}), ""},
		"published":          {with(server, files{"package.json": `{"files": ["dist"]}`}), ""},
		"released":           {with(server, files{".github/workflows/a.yml": "name: release"}), ""},
		"a hook":             {startedBy("node", "dist/a.js"), "warning hooks/missing-script"},
		"a hook's import":    {importing("console.error(e)"), "warning hooks/missing-script"},
		"an optional import": {importing(""), ""},
	})
}

func TestStopHooksThatNeverLetGo(t *testing.T) {
	const endless = "warning C9/endless-block"
	lintEach(t, endless, []string{
		`Always respond with {"ok": false, "reason": "Test it before you stop."}`, "Review the work. Never allow the agent to stop.",
		`Return {"ok": false} with a fault. There is always something to improve.`,
	}, []string{
		`If tests fail, respond with {"ok": false}.`, `Always respond with {"ok": false} if a test fails.`,
		`Always respond with JSON: {"ok": true} or {"ok": false}.`, "Never approve work that lacks tests.", "Always block unfinished work.",
		`Always return {"ok": false}. If stop_hook_active is set, agree.`, "Never approve untested code.",
		`If it is broken, return {"ok": false} and name at least one failing test.`,
	}, func(prompt string) files {
		return files{"hooks/hooks.json": `{"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": ` + strconv.Quote(prompt) + `}]}]}}`}
	})
	const context = `print(json.dumps({"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": "A tip."}}))`
	lintEach(t, endless, []string{context}, []string{"if not event['stop_hook_active']:\n  " + context}, func(text string) files {
		return files{"hooks/hooks.json": hookOn("Stop", `python3 "${CLAUDE_PLUGIN_ROOT}/a.py"`), "a.py": text}
	})
}

func TestNamesInIncludedFiles(t *testing.T) {
	const bare = "error C3/bare-name"
	plugin := files{
		"agents/planner.md": agent("planner", "tools: Read", ""), "flows/plan.md": dispatch("planner"),
		"flows/first.md": "Then follow [the plan](plan.md).", "flows/loop.md": "Read loop.md.", "flows/gone.md": dispatch("demo:nobody"),
		"skills/a/steps.md": dispatch("planner"), "skills/a/samples.md": dispatch("my-agent"),
	}
	saying := func(text string) files { return with(plugin, files{"skills/a/SKILL.md": skill("", text)}) }
	lintEach(t, bare, []string{
		"@${CLAUDE_PLUGIN_ROOT}/flows/plan.md", "Follow `${CLAUDE_PLUGIN_ROOT}/flows/first.md`.", "The steps are in [a file](steps.md).",
		"Read these:\n\n- `${CLAUDE_PLUGIN_ROOT}/flows/plan.md`", "@${CLAUDE_SKILL_DIR}/steps.md",
	}, []string{"Nothing.", "@${CLAUDE_PLUGIN_ROOT}/flows/loop.md", "There are more in samples.md."}, saying)
	lintEach(t, "error C3/unknown-agent", []string{"@${CLAUDE_PLUGIN_ROOT}/flows/gone.md"}, nil, saying)

	inFolder(t, with(saying("@${CLAUDE_PLUGIN_ROOT}/flows/plan.md"), files{manifestPath: manifest}))
	lint(t, Options{Fix: true})
	assert.Equal(t, dispatch("demo:planner"), read(t)["flows/plan.md"])
}

func TestBodiesThatFailInUse(t *testing.T) {
	command := func(fields string) func(string) files {
		return func(text string) files {
			return files{"commands/a.md": skill(fields, text), "commands/plan.md": skill("", "")}
		}
	}
	lintEach(t, "warning skill/shell-fails", []string{
		"!`cat LOG.md`\nIf `LOG.md` does not exist, make it.", "!`tail -5 a/log`\nCreate a/log if needed.",
	}, []string{
		"!`cat LOG.md`\nIf there are no items in LOG.md, stop.", "!`cat LOG.md || true`\nIf LOG.md exists, go on.",
	}, command(""))
	lintEach(t, "warning skill/raw-arguments", []string{"<question in plain words>", "<what to look for>"}, []string{"<path to the text>"},
		func(hint string) files { return command("argument-hint: " + hint)("!`git log --grep='$ARGUMENTS'`") })
	lintEach(t, "error skill/shell-refused", []string{`sh a/b`, `sh "a"/b`}, []string{`sh "a/b"`, "sh"},
		func(rule string) files { return command("allowed-tools: Bash(" + rule + ":*)")("!`sh \"a/b\" c`") })
	lintEach(t, "warning skill/unknown-command", []string{"Run /demo-kit:plan, and /demo-kit:a."},
		[]string{"Run /other:plan.", "Run /demo-kit:build."}, command(""))
	lintEach(t, "warning skill/copied-path", []string{"@~/.claude/kit/workflows/a.md\n@$HOME/.claude/kit/workflows/b.md"},
		[]string{"@~/.claude/CLAUDE.md", "@~/.claude/kit/profile.md"}, command(""))

	running := func(script string) func(string) files {
		return func(text string) files {
			return with(command("")("Run `${CLAUDE_PLUGIN_ROOT}/"+script+"`."), files{script: text})
		}
	}
	const unset = "warning skill/never-filled"
	lintEach(t, unset, []string{`root = os.environ["CLAUDE_PLUGIN_ROOT"]`}, []string{
		`root = os.environ.get("CLAUDE_PLUGIN_ROOT", here)`, `os.environ["CLAUDE_PLUGIN_ROOT"] = here`, `# os.environ["CLAUDE_PLUGIN_ROOT"]`,
	}, running("a.py"))
	lintEach(t, unset, []string{"join(process.env.CLAUDE_PLUGIN_DATA, 'a')"}, []string{"process.env.CLAUDE_PLUGIN_DATA || home"}, running("a.js"))
	lintEach(t, unset, []string{`cat "$CLAUDE_PLUGIN_ROOT/a"`}, []string{
		`cat "${CLAUDE_PLUGIN_ROOT:-.}/a"`, `[ -f "$CLAUDE_PLUGIN_ROOT/a" ] && cat "$CLAUDE_PLUGIN_ROOT/a"`,
	}, running("a.sh"))

	writer := func(tools string) func(string) files {
		return func(text string) files { return files{"agents/a.md": agent("a", "tools: "+tools, text)} }
	}
	lintEach(t, "warning C8/no-write", []string{"Create `out/report.md`.", "2. Save your findings to `a.json`."},
		[]string{"Do not create `a.md`.", "Read `a.md`."}, writer("Read"))
	lintEach(t, "", nil, []string{"Create `out/report.md`."}, writer("Read, Bash"))
	lintEach(t, "", nil, []string{"Create `out/report.md`."}, writer("Read, Write"))
}

func TestConfigurationThatDoesNothing(t *testing.T) {
	const badEntry = "error marketplace/bad-entry"
	market := func(members string) files {
		return files{
			".claude-plugin/marketplace.json": `{"name": "team", "owner": {"name": "Team"}, "plugins": [{"name": "demo", ` + members + `}]}`,
			"skills/a/SKILL.md":               skill("", ""), "agents/a.md": agent("a", "tools: Read", ""),
		}
	}
	lintEach(t, badEntry, []string{
		`"source": {"type": "github", "repo": "a/b"}`, `"source": {"source": "github", "url": "a"}`, `"source": {"source": "git", "url": "a"}`,
		`"source": "./", "agents": "./agents"`, `"source": "./", "skills": ["skills/a"]`, `"source": "./", "outputStyles": "styles"`,
	}, []string{
		`"source": {"source": "github", "repo": "a/b"}`, `"source": {"source": "newer"}`, `"source": "./", "skills": ["./skills/a"]`,
	}, market)

	option := files{manifestPath: `{"name": "demo", "userConfig": {"team": {"type": "string", "title": "A", "description": "A"}}}`}
	project := files{".mcp.json": `{"mcpServers": {"my-db": {"type": "http", "url": "https://a.example"}}}`}
	disabling := func(names string) files {
		return with(project, files{".claude/settings.json": `{"disabledMcpjsonServers": [` + names + `]}`})
	}
	calling := func(text string) files { return with(project, files{".claude/commands/a.md": skill("", text)}) }
	lintTrees(t, nil, map[string]treeCase{
		"a skill's file in an entry": {market(`"source": "./", "skills": ["./skills/a/SKILL.md"]`), "warning manifest/missing-path"},
		"swapped files": {
			files{manifestPath: `{"name": "demo", "plugins": []}`, ".claude-plugin/marketplace.json": manifest}, "error marketplace/invalid",
		},
		"a skill at the top": {
			files{"skills/SKILL.md": skill("name: top", ""), "skills/a/SKILL.md": skill("name: a", ""), "skills/b/SKILL.md": skill("name: b", "")},
			"error skill/not-loaded",
		},
		"a skill with parts":   {files{"skills/SKILL.md": skill("name: top", "Read a/SKILL.md."), "skills/a/SKILL.md": skill("name: a", "")}, ""},
		"lsp.json":             {files{"lsp.json": `{"lspServers": {}}`}, "warning settings/unread-file"},
		"another's lsp.json":   {files{"lsp.json": `{"lspServers": {}}`, "plugin.json": manifest}, ""},
		"a declared option":    {with(option, files{".mcp.json": serverOf(`"a", "env": {"A": "${user_config.team}"}`)}), ""},
		"an undeclared option": {with(option, files{".mcp.json": serverOf(`"a", "env": {"A": "${user_config.Team}"}`)}), "error mcp/cannot-start"},
		"a prefix disabled":    {disabling(`"mcp__my-db"`), "warning mcp/not-disabled"},
		"both disabled":        {disabling(`"mcp__my-db", "my-db", "gone"`), ""},
		"a misspelt server":    {calling("Call mcp__my_db__get, then mcp__my_db__put."), "warning C7/unknown-server"},
		"the user's server":    {calling("Call mcp__my-db__get, then mcp__other__put."), ""},
	})
}
