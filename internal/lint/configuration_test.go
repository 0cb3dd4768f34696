package lint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestManifestKeys(t *testing.T) {
	const option = `"type": "string", "title": "A", "description": "A"`
	const monitor = `"name": "a", "command": "a", "description": "A"`
	for member, loads := range map[string]bool{
		`"userConfig": {"a": {` + option + `, "sensitive": true}}`:                   true,
		`"userConfig": {"a": {"description": "A"}, "b": {"type": "integer"}}`:        false,
		`"userConfig": {"api-key": {` + option + `}}`:                                false,
		`"userConfig": {"a": {` + option + `, "enum": []}}`:                          false,
		`"dependencies": ["other", {"name": "more", "version": "1"}]`:                true,
		`"dependencies": {"node": "20"}`:                                             false,
		`"commands": [{"name": "a"}]`:                                                false,
		`"commands": {"a": {"content": "A"}}`:                                        true,
		`"hooks": "./skills"`:                                                        false,
		`"mcpServers": {"a": {"command": "a", "note": 1}}`:                           true,
		`"mcpServers": {"a": {"url": "https://example.com"}}`:                        false,
		`"lspServers": {"a": {"command": "a", "extensionToLanguage": {"go": "go"}}}`: false,
		`"monitors": [{` + monitor + `, "when": "always"}]`:                          true,
		`"monitors": [{` + monitor + `, "every": 5}]`:                                false,
		`"monitors": [{` + monitor + `}, {` + monitor + `}]`:                         false,
		`"experimental": {"monitors": [{"name": "a"}]}`:                              false,
	} {
		t.Run(member, func(t *testing.T) {
			inFolder(t, files{manifestPath: `{"name": "demo", ` + member + `}`, "skills/check/SKILL.md": skill("", "")})
			assert.Equal(t, map[bool]string{false: "error manifest/invalid"}[loads], ruleList(lint(t, Options{})))
			inspection, err := Inspect(nil, 0, "")
			require.NoError(t, err)
			assert.Equal(t, loads, len(inspection.Skills) > 0)
		})
	}
}

func TestServersOfAPlugin(t *testing.T) {
	const start = "error mcp/cannot-start"
	for entry, want := range map[string]string{
		`"command": "node", "args": ["s/a.js"], "cwd": "${CLAUDE_PLUGIN_ROOT}"`: start,
		`"command": "./s/a.js"`:                                                                          start,
		`"command": "node", "args": ["./dist/index.js"]`:                                                 "warning mcp/cannot-start",
		`"command": "uv", "args": ["--directory", "s", "run", "a"]`:                                      start,
		`"command": "uv", "args": ["run", "--directory", "${CLAUDE_PLUGIN_ROOT}", "s/a.js"]`:             "",
		`"command": "npx", "args": ["-y", "pkg", "--cwd", "s"]`:                                          "",
		`"command": "uv", "args": ["--directory=${CLAUDE_PLUGIN_ROOT}", "run", "s/a.js"]`:                "",
		`"command": "uv", "args": ["run", "s/a.js"], "env": {"UV_WORKING_DIR": "${CLAUDE_PLUGIN_ROOT}"}`: "",
		`"command": "node", "args": ["--env-file", "s/a.js", "${CLAUDE_PLUGIN_ROOT}/s/a.js"]`:            "",
		`"command": "sh", "args": ["-c", "npm run build; node ${CLAUDE_PLUGIN_ROOT}/dist/a.js"]`:         "",
		`"command": "php", "args": ["artisan"]`:                                                          "",
		`"command": "npx", "args": ["-y", "files", "./s"]`:                                               "",
		`"command": "node", "args": ["${PLUGIN_ROOT}/s/a.js"]`:                                           start,
		`"command": "node", "args": ["/Users/ann/a.js"]`:                                                 "warning mcp/missing-script",
		`"command": "npx -y files"`:                                                                      start,
		`"command": "/opt/My Tools/server"`:                                                              "",
		`"command": "node", "args": ["$CLAUDE_PLUGIN_ROOT/s/a.js"]`:                                      start,
		`"command": "sh", "args": ["-c", "$CLAUDE_PLUGIN_ROOT/s/a.js"]`:                                  "",
		`"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/s/a"]`:                                       "",
		`"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/t/b"]`:                                       "warning mcp/missing-script",
		`"command": "npx", "args": ["tsx", "${CLAUDE_PLUGIN_ROOT}/t/b"]`:                                 "",
		`"command": "npx", "args": ["-y", "tsx@4", "t/b.ts"]`:                                            start,
		`"command": "yarn", "args": ["--silent", "tsx", "t/b.ts"]`:                                       start,
		`"command": "pnpm", "args": ["--dir=${CLAUDE_PLUGIN_ROOT}/s", "tsx", "t/b.ts"]`:                  "",
		`"command": "npx", "args": ["-y", "checker", "t/b.ts"]`:                                          "",
		`"command": "uv", "args": ["--directory", "t", "run", "c.py"]`:                                   start,
		`"command": "uv", "args": ["--directory", "t", "run", "theirs.py"]`:                              "",
		`"command": "python3", "args": ["-m", "t.c"]`:                                                    start,
		`"command": "python3", "args": ["-m", "t.c"], "env": {"PYTHONPATH": "${CLAUDE_PLUGIN_ROOT}"}`:    "",
		`"command": "python3", "args": ["-m", "installed"]`:                                              "",
		`"command": "python3", "args": ["-m"]`:                                                           "",
		`"command": "sh", "args": ["-c", "exec python3 t/c.py"]`:                                         start,
		`"command": "sh", "args": ["-c", "cd \"$TOOLS\" && python3 t/c.py"]`:                             "",
		`"command": "sh", "args": ["-c", "node ${CLAUDE_PLUGIN_ROOT}/s/a"]`:                              "",
		`"command": "sh", "args": ["-c", "node ${CLAUDE_PLUGIN_ROOT}/gone.js"]`:                          "warning mcp/missing-script",
		`"command": "node", "args": ["${workspaceFolder}/s/a.js"]`:                                       start,
		`"command": "npx", "args": ["files", "${workspaceFolder}"]`:                                      "warning mcp/cannot-start",
		`"command": "a", "env": {"PORT": 80}`:                                                            "error mcp/not-loaded",
		`"type": "streamableHttp", "url": "u"`:                                                           "error mcp/not-loaded",
		`"type": "streamable-http", "url": "u", "disabled": false`:                                       "",
	} {
		t.Run(entry, func(t *testing.T) {
			inFolder(t, files{manifestPath: manifest, ".mcp.json": `{"a": {` + entry + `}}`, "s/a.js": "", "s/pyproject.toml": ""})
			write(t, files{"t/b.ts": "", "t/c.py": ""})
			assert.Equal(t, want, ruleList(lint(t, Options{})))
		})
	}
}

func TestWhatAnInstalledCopyLacks(t *testing.T) {
	const script, lacks = `import { Server } from "@modelcontextprotocol/sdk/server/index.js"`, "warning mcp/missing-script"
	server := func(path string) string {
		return `{"a": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/` + path + `"]}}`
	}
	withOption := func(name string) string {
		return `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "a", "args": ["${user_config.` + name + `}"]}]}]}}`
	}
	for name, test := range map[string]struct {
		files files
		want  string
	}{
		"a server beside it": {files{"p/.mcp.json": server("../a.js"), "a.js": ""}, lacks},
		"a hook beside it": {
			files{"p/hooks/hooks.json": hook("Stop", "", `sh "$CLAUDE_PLUGIN_ROOT/../a.sh"`), "a.sh": ""}, "warning hooks/missing-script",
		},
		"packages":          {files{"p/.mcp.json": server("s/a.js"), "p/s/a.js": script}, lacks},
		"shipped packages":  {files{"p/.mcp.json": server("s/a.js"), "p/s/a.js": script, "p/node_modules/a": ""}, ""},
		"locked packages":   {files{"p/.mcp.json": server("s/a.js"), "p/s/a.js": script, "p/package-lock.json": "{}"}, ""},
		"a declared option": {files{"p/hooks/hooks.json": withOption("a")}, ""},
		"an unknown option": {files{"p/hooks/hooks.json": withOption("b")}, "error hooks/cannot-start"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, test.files)
			write(t, files{"p/" + manifestPath: `{"name": "demo", "userConfig": {"a": {"type": "string", "title": "A", "description": "A"}}}`})
			assert.Equal(t, test.want, ruleList(lint(t, Options{})))
		})
	}
}

func TestMisplacedConfiguration(t *testing.T) {
	const (
		settings, servers = ".claude/settings.json", `{"mcpServers": {"a": {"command": "a"}}}`
		key, file         = "warning settings/misplaced-key", "warning settings/unread-file"
	)
	for name, test := range map[string]struct {
		files files
		want  string
	}{
		"servers in settings":         {files{settings: servers}, key},
		"no servers in settings":      {files{settings: `{"mcpServers": {}}`}, ""},
		"hooks in a plugin's":         {files{manifestPath: manifest, "settings.json": hook("Stop", "", "true")}, key},
		"a misspelt part":             {files{manifestPath: `{"name": "demo", "mcp_servers": "./a.json"}`}, key},
		"servers inside .claude":      {files{settings: "{}", ".claude/mcp.json": servers}, file},
		"a copy of the servers":       {files{manifestPath: manifest, "mcp.json": servers, ".mcp.json": servers}, ""},
		"another tool's servers":      {files{manifestPath: manifest, "mcp.json": servers, ".cursor-plugin/plugin.json": "{}"}, ""},
		"a plugin's server in a list": {files{settings: `{"disabledMcpjsonServers": ["plugin:demo:a"]}`}, "warning mcp/not-disabled"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, test.files)
			assert.Equal(t, test.want, ruleList(lint(t, Options{})))
		})
	}
}

func TestInspectLeavesOutWhatDoesNotLoad(t *testing.T) {
	inFolder(t, files{
		".mcp.json": `{"mcpServers": {"good": {"command": "a"}, "bad": {"command": "a", "args": "b"}, "off": {"command": "a"}}}`,
		".claude/settings.json": `{"disabledMcpjsonServers": ["off"], "hooks": {"Stop": [{"hooks": [` +
			`{"type": "command", "command": "good"}, {"type": "command", "command": "bad", "async": "yes"}]}]}}`,
		".claude/settings.local.json": `{"env": [], ` + hook("Stop", "", "lost")[1:],
	})
	inspection, err := Inspect(nil, 0, "")
	require.NoError(t, err)
	require.Len(t, inspection.Servers, 1)
	assert.Equal(t, "good", inspection.Servers[0].Name)
	require.Len(t, inspection.Hooks, 1)
	assert.Equal(t, "good", inspection.Hooks[0].Runs)
}

func TestEveryDeclaredPathMustExist(t *testing.T) {
	for _, member := range []string{
		`"outputStyles": "./parts/"`, `"themes": ["./parts"]`, `"workflows": "./parts"`, `"monitors": "./parts/a.json"`,
		`"experimental": {"themes": "./parts"}`, `"experimental": {"monitors": "./parts/a.json"}`, `"commands": {"a": {"source": "./parts/a.md"}}`,
	} {
		inFolder(t, files{manifestPath: `{"name": "demo", ` + member + `}`})
		assert.Equal(t, "error manifest/missing-path", ruleList(lint(t, Options{})), member)
		write(t, files{"parts/a.json": "[]", "parts/a.md": "Bake."})
		assert.Empty(t, ruleList(lint(t, Options{})), member)
	}
}

func TestPluginsWithNoManifestInPlace(t *testing.T) {
	const named, misplaced = `{"name": "bakery"}`, "warning manifest/misplaced"
	const market = `{"name": "shop", "owner": {"name": "A"}, "plugins": [{"name": "bakery", "source": "./"}]}`
	server := func(script string) string {
		return `{"mcpServers": {"a": {"command": "node", "args": ["` + script + `"]}}}`
	}
	for name, test := range map[string]struct {
		files files
		want  string
	}{
		"a broken server":            {files{".mcp.json": `{"mcpServers": {"a": {"args": []}}}`}, "error mcp/not-loaded"},
		"a plugin's server":          {files{".mcp.json": server("${CLAUDE_PLUGIN_ROOT}/gone.js")}, "warning mcp/missing-script"},
		"what may be a project's":    {files{".mcp.json": server("./a.js"), "a.js": ""}, ""},
		"a sample of servers":        {files{"samples/.mcp.json": "{ … }"}, ""},
		"a manifest at the top":      {files{"plugin.json": named}, misplaced},
		"a copy of the manifest":     {files{"plugin.json": named, manifestPath: named}, ""},
		"another program's manifest": {files{"plugin.json": `{"$schema": "https://example.com/plugin", "name": "a"}`}, ""},
		"another program's folder":   {files{"copilot/plugin.json": named, "copilot/commands/a.md": skill("", "")}, ""},
		"an entry stands in for it":  {files{"plugin.json": named, ".claude-plugin/marketplace.json": market}, ""},
		"an entry lacks its servers": {
			files{"plugin.json": `{"name": "bakery", "mcpServers": {"a": {"command": "a"}}}`, ".claude-plugin/marketplace.json": market}, misplaced,
		},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, test.files)
			write(t, files{"agents/baker.md": agent("baker", "tools: Read", "Bake.")})
			assert.Equal(t, test.want, ruleList(lint(t, Options{})))
		})
	}
}

func TestInspectCountsOnlyTheSkillsThatCanBeCalled(t *testing.T) {
	inFolder(t, files{
		manifestPath:       `{"name": "demo", "commands": ["./commands/bake.md"]}`,
		"commands/bake.md": skill("", "Bake."), "commands/knead.md": "Knead.", "commands/README.md": "Commands.",
		"skills/bake/SKILL.md": skill("", "Bake well."), "drafts/slice/SKILL.md": skill("", "Slice."),
	})
	assert.Equal(t, "warning manifest/unlisted-command, warning skill/duplicate-name", ruleList(lint(t, Options{})))
	inspection, err := Inspect(nil, 0, "")
	require.NoError(t, err)
	require.Len(t, inspection.Skills, 1)
	assert.Equal(t, "commands/bake.md", inspection.Skills[0].File)
	require.Len(t, inspection.NotLoaded, 2)
	assert.Equal(t, "skills/bake/SKILL.md", inspection.NotLoaded[0].File)
	assert.Equal(t, "commands/knead.md", inspection.NotLoaded[1].File)
	require.Len(t, inspection.Loose.Skills, 1)
	assert.Equal(t, "drafts/slice/SKILL.md", inspection.Loose.Skills[0].File)
}
