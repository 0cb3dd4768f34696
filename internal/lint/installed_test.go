package lint

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

// treeCase is some files to put over those of a test's plugin.
type treeCase struct {
	files files
	want  string
}

func lintTrees(t *testing.T, plugin files, tests map[string]treeCase) {
	t.Helper()
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			inFolder(t, files{manifestPath: manifest})
			write(t, plugin)
			write(t, test.files)
			assert.Equal(t, test.want, ruleList(lint(t, Options{})))
		})
	}
}

func TestAMarketplaceAtTheTop(t *testing.T) {
	const top, misplaced = "marketplace.json", "error marketplace/misplaced"
	market := func(source string) string {
		return `{"name": "team", "owner": {"name": "Team"}, "plugins": [{"name": "demo", "source": ` + source + `}]}`
	}
	local, remote := market(`"./"`), market(`{"source": "github", "repo": "team/demo"}`)
	lintTrees(t, nil, map[string]treeCase{
		"of a local plugin":    {files{top: local}, misplaced},
		"added as a folder":    {files{top: remote, "README.md": "claude plugin marketplace add team/all"}, misplaced},
		"added as a file":      {files{top: local, "README.md": "In Claude Code: /plugin marketplace add ./marketplace.json"}, ""},
		"perhaps served":       {files{top: remote}, ""},
		"a copy":               {files{top: local, ".claude-plugin/marketplace.json": local}, ""},
		"another program's":    {files{top: remote, "README.md": "copilot plugin marketplace add team/all"}, ""},
		"another kind of file": {files{top: `{"plugins": ["a"]}`}, ""},
		"no JSON":              {files{top: "{"}, ""},
		"a site's":             {files{"site/" + top: market(`"../"`)}, ""},
	})
}

func TestPathsToAPluginsOwnFiles(t *testing.T) {
	const relative, copied = "warning skill/relative-path", "warning skill/copied-path"
	plugin := files{
		manifestPath: `{"name": "demo", "version": "2.0.0"}`, "guides/a.md": "", "scripts/count.py": "", "scripts/build.sh": "", "docs/a.md": "",
		"skills/style/SKILL.md": skill("", ""), "skills/style/notes.md": "", "skills/style/config.json": "",
	}
	tests := map[string]treeCase{}
	for body, want := range map[string]string{
		"Read `guides/a.md`.":                                       relative,
		"Follow the steps in ./guides/a.md.":                        relative,
		"First read:\n\n- `docs/a.md`\n- `guides/a.md`":             relative,
		"```bash\npython3 -u scripts/count.py a\n```":               relative,
		"```sh\n./scripts/count.py\n```":                            relative,
		"`guides/a.md` を読む。":                                        relative,
		"Read `${CLAUDE_PLUGIN_ROOT}/guides/a.md`.":                 "",
		"Read `docs/a.md`, and run `scripts/build.sh`.":             "",
		"Example of a call:\n\n```sh\npython scripts/count.py\n```": "",
		"Read `guides/b.md`.":                                       "",
		"The list is kept in `guides/a.md`.":                        "",
		"Read the plugin's `guides/a.md`.":                          "",
		"Read the project's `guides/a.md`.":                         "",
		"Read `guides/a.md` if it exists.":                          "",
		"Read https://example.com/guides/a.md":                      "",
		"Read `<root>/guides/a.md`.":                                "",
		"Paths are relative to $ROOT.\n\nRead guides/a.md.":         "",
		"```sh\ncd \"$ROOT\"\npython scripts/count.py\n```":         "",
		"```yaml\nrun: python scripts/count.py\n```":                "",
		"Copy it to `scripts/`.\n\nRun `scripts/count.py`.":         "",

		"Read `~/.claude/skills/style/notes.md`.":                              copied,
		"Read `.claude/skills/style/notes.md`.":                                copied,
		"@~/.claude/skills/style/notes.md":                                     copied,
		"Run `python \"$HOME/.claude/plugins/demo/scripts/count.py\"`.":        copied,
		"Run `python ${HOME}/.claude/skills/demo/scripts/count.py`.":           copied,
		"Read /Users/ann/.claude/plugins/cache/team/demo/1.0.0/guides/a.md":    copied,
		"Read ~/.claude/plugins/cache/team/demo/guides/a.md":                   copied,
		"Read ~/.claude/plugins/cache/team/demo/*/guides/a.md":                 "",
		"Read ~/.claude/plugins/marketplaces/team/guides/a.md":                 "",
		"Read ~/.claude/plugins/other/guides/a.md":                             "",
		"Read ~/.claude/skills/style/config.json":                              "",
		"Delete ~/.claude/skills/style/notes.md":                               "",
		"Run `cp a ~/.claude/scripts/`.\n\nRun `~/.claude/scripts/count.py`.":  "",
		"Read ~/.claude/skills/style/notes.md, or else ask where it has gone.": "",
	} {
		tests[body] = treeCase{files{"commands/go.md": skill("", body)}, want}
	}
	const fromTop, fromHome = "Read `guides/a.md`.", "Read `~/.claude/skills/style/notes.md`."
	tests["an agent"] = treeCase{files{"agents/a.md": agent("a", "tools: Read", fromTop)}, relative}
	tests["the skill's own"] = treeCase{files{"skills/a/SKILL.md": skill("", fromTop), "skills/a/guides/a.md": ""}, ""}
	tests["for maintainers"] = treeCase{files{"commands/go.md": skill("", fromTop), "CLAUDE.md": "See guides/a.md."}, ""}
	tests["a project's"] = treeCase{files{".claude/commands/go.md": skill("", fromTop+fromHome)}, ""}
	tests["a lesson"] = treeCase{files{"commands/new-skill.md": skill("", fromTop+"\n"+fromHome)}, ""}
	tests["also copied"] = treeCase{files{"commands/go.md": skill("", fromHome), "install.sh": "cp -r skills ~/.claude/"}, ""}
	tests["copied by a hook"] = treeCase{files{
		"commands/go.md": skill("", fromHome), "hooks/hooks.json": hook("SessionStart", "", `cp -r "$CLAUDE_PLUGIN_ROOT/skills" ~/.claude`),
	}, ""}
	lintTrees(t, plugin, tests)
}

func TestAnAuthorsHomeInAServer(t *testing.T) {
	const private = "warning mcp/missing-script"
	tests := map[string]treeCase{
		"a project's": {files{"p/.claude/settings.json": "{}", "p/.mcp.json": `{"mcpServers": {"a": {"command": "a", "args": ["/Users/ann"]}}}`}, ""},
	}
	for entry, want := range map[string]string{
		`"command": "uvx", "args": ["a", "--data=/Users/ann/data"]`:           private,
		`"command": "a", "env": {"DB": "sqlite:////home/ann/a.db"}`:           private,
		`"command": "a", "args": [` + strconv.Quote(`C:\Users\ann\a`) + `]`:   private,
		`"command": "/Users/ann/.nvm/bin/node", "args": ["-e", "serve()"]`:    private,
		`"command": "sh", "args": ["-c", "cd /home/ann/a && make serve"]`:     private,
		`"command": "docker", "args": ["run", "-v", "/Users/ann/a:/a", "a"]`:  private,
		`"command": "docker", "args": ["run", "-v", "a:/home/app/a", "a"]`:    "",
		`"command": "ssh", "args": ["host", "/home/ann/serve"]`:               "",
		`"command": "a", "args": ["/Users/${USER}/a", "/Users/Shared/a"]`:     "",
		`"command": "a", "args": ["https://example.com/home/a/b", "/home/a"]`: "",
		`"command": "a", "env": {"PATH": "/Users/ann/bin:/usr/bin"}`:          "",
	} {
		tests[entry] = treeCase{files{".mcp.json": `{"a": {` + entry + `}}`}, want}
	}
	lintTrees(t, nil, tests)
}

func TestAHookThatEndsOnATest(t *testing.T) {
	const ends, fails = `[ -n "$a" ] && echo "$a"`, "warning hooks/false-failure"
	scripts := map[string]scriptCase{}
	for text, want := range map[string]string{
		ends:                                                    fails,
		ends + "\nexit $?":                                      fails,
		"if a; then b; else " + ends + "; fi":                   fails,
		"case $a in a) " + ends + ";; esac":                     fails,
		"main() { " + ends + "; }\nmain":                        fails,
		"cat | grep -q a && echo b":                             fails,
		"cd a && (( n > 0 )) && echo b":                         fails,
		ends + "\nexit 0":                                       "",
		ends + " || true":                                       "",
		ends + "\necho done":                                    "",
		"exit 0\n" + ends:                                       "",
		"f() { " + ends + "; }":                                 "",
		"trap quit EXIT\n" + ends:                               "",
		"f() { if a; then f; else f; fi; }\nf":                  "",
		"make && echo made":                                     "",
		"[ -f a ] && exit 0":                                    "",
		`[[ ${BASH_SOURCE[0]} == "$0" ]] && run`:                "",
		"d=$(dirname \"$0\")\n[ -f \"$d/lib/here.sh\" ] && run": "",
	} {
		scripts[text] = scriptCase{"s.sh", text, want}
	}
	lintScripts(t, "PostToolUse", scripts)
	starting := func(command string) files { return files{"hooks/hooks.json": hook("SessionStart", "", command)} }
	lintTrees(t, files{"s.sh": ends}, map[string]treeCase{
		"in the command":     {starting(ends), fails},
		"given to a shell":   {starting("bash -c '" + ends + "'"), fails},
		"its status dropped": {starting(`sh "$CLAUDE_PLUGIN_ROOT/s.sh" || true`), ""},
	})
}

func TestImportsThatFailOnceInstalled(t *testing.T) {
	const zod, own = "import { z } from 'zod'", "from demo.core import rules"
	for name, test := range map[string]struct {
		runner, script string
		files          files
		lost           bool
	}{
		"a package":         {"node", "a.mjs", files{"a.mjs": zod}, true},
		"through a module":  {"node", "a.js", files{"a.js": "require('./b')", "b.js": "const {\n  a,\n} = require('@team/a/b')"}, true},
		"declared only":     {"node", "a.mjs", files{"a.mjs": zod, "package.json": `{"dependencies": {"zod": "4"}}`}, true},
		"Node's own":        {"node", "a.mjs", files{"a.mjs": "import a from 'fs/promises'\nimport b from 'node:sqlite'\nimport c from '#c'"}, false},
		"tried":             {"node", "a.js", files{"a.js": "try {\nconst a = require('a')\n} catch {}"}, false},
		"in a text":         {"node", "a.mjs", files{"a.mjs": "const sample = `\n" + zod + "\n`"}, false},
		"itself":            {"node", "a.mjs", files{"a.mjs": zod, "package.json": `{"name": "zod"}`}, false},
		"shipped":           {"node", "a.mjs", files{"a.mjs": zod, "node_modules/zod/index.js": ""}, false},
		"locked":            {"node", "a.mjs", files{"a.mjs": zod, "package-lock.json": "{}"}, false},
		"fetched by Bun":    {"bun", "a.mjs", files{"a.mjs": zod}, false},
		"installed by hook": {"node", "a.mjs", files{"a.mjs": zod, manifestPath: `{"name": "demo", ` + hook("SessionStart", "", "npm ci")[1:]}, false},
		"another hook":      {"node", "a.mjs", files{"a.mjs": zod, manifestPath: `{"name": "demo", ` + hook("SessionStart", "", "date")[1:]}, true},

		"the folder's name": {"python3", "a.py", files{"a.py": "try:\n  " + own + "\nexcept ImportError:\n  pass", "core/rules.py": ""}, true},
		"a module of it":    {"python3", "a.py", files{"a.py": "from demo import core", "core.py": ""}, true},
		"an inner package":  {"python3", "a.py", files{"a.py": own, "core/rules.py": "", "src/demo/core.py": ""}, false},
		"a namesake":        {"python3", "a.py", files{"a.py": own}, false},
		"with a fallback":   {"python3", "a.py", files{"a.py": "try:\n  " + own + "\nexcept:\n  from core import rules", "core/a.py": ""}, false},
		"an alias":          {"python3", "a.py", files{"a.py": "sys.modules['demo'] = top\n" + own, "core/rules.py": ""}, false},
	} {
		script := "${CLAUDE_PLUGIN_ROOT}/" + test.script
		want := func(topic string) string {
			return map[bool]string{true: "warning " + topic + "/missing-script"}[test.lost]
		}
		lintTrees(t, test.files, map[string]treeCase{
			name + " in a hook":   {files{"hooks/hooks.json": hook("PreToolUse", "", test.runner+` "`+script+`"`)}, want("hooks")},
			name + " in a server": {files{".mcp.json": `{"a": {"command": "` + test.runner + `", "args": ["` + script + `"]}}`}, want("mcp")},
		})
	}
}
