package probe

import (
	"cmp"
	"strings"

	"hubspoke/constraints"
)

const (
	goodOption   = `"type": "string", "title": "A", "description": "A"`
	settingsPath = ".claude/settings.json"
)

// configured returns the session whose project has the settings and servers that experiments give it.
func (t *trial) configured() *session {
	if t.project == nil {
		t.project = t.newSession()
		t.project.addHost()
	}
	t.used = append(t.used, t.project)
	return t.project
}

// setting adds a JSON member to the project's settings.
func (s *session) setting(member string) {
	s.files[settingsPath] = withMembers(cmp.Or(s.files[settingsPath], `{"cleanupPeriodDays": 30}`), member)
}

// disable adds names to the project's disabledMcpjsonServers.
func (s *session) disable(names ...string) {
	const start = `"disabledMcpjsonServers": [`
	listed := `"` + strings.Join(names, `", "`) + `"`
	if strings.Contains(s.files[settingsPath], start) {
		s.files[settingsPath] = strings.Replace(s.files[settingsPath], start, start+listed+", ", 1)
	} else {
		s.setting(start + listed + "]")
	}
}

// server adds a server to the project's .mcp.json, and observes whether the model gets its tool.
func (s *session) server(name string, rewrite func(string) string) observation {
	entry := rewrite(s.mcp.entry(name))
	if file := s.files[".mcp.json"]; file != "" {
		entry = withMembers(strings.TrimSuffix(strings.TrimPrefix(file, `{"mcpServers": `), "}"), entry[1:len(entry)-1])
	}
	s.files[".mcp.json"] = `{"mcpServers": ` + entry + "}"
	return s.main.gets(toolOf(name))
}

// losesSettings observes whether a hook is lost from a settings file that has the further members, at its top and among its events.
// A session has three such files.
func (t *trial) losesSettings(top, events string) observation {
	files := []string{settingsPath, ".claude/settings.local.json", "~/.claude/settings.json"}
	if t.settingsFiles%len(files) == 0 {
		t.broken = t.newSession()
	}
	s, file := t.broken, files[t.settingsFiles%len(files)]
	t.settingsFiles++
	t.used = append(t.used, s)
	handler, fired := s.handler()
	s.files[file] = `{` + top + `"hooks": {` + onEvent(promptEvent, handler) + events + `}}`
	t.control("a plugin's hook fires", s.hookFires(func(good string) string { return hooksFile(good) }))
	return not(fired)
}

func manifestKeyExperiments() experimentSet {
	withGoodKeys := func(t *trial) *session {
		s := t.shared()
		t.control("a well-formed plugin loads", s.plugin(`"userConfig": {"a": {`+goodOption+`}}, "commands": {"a": {"content": "A"}}, `+
			`"dependencies": [], "lspServers": {"a": {"command": "a", "extensionToLanguage": {".a": "a"}}}, "unknown": 1`).loads())
		return s
	}
	return experimentSet{
		constraints.ManifestKeysTyped: func(t *trial) {
			s := withGoodKeys(t)
			for _, member := range []string{
				`"userConfig": {"a": {"description": "A"}}`, `"userConfig": {"a-b": {` + goodOption + `}}`,
				`"userConfig": {"a": {` + goodOption + `, "enum": ["a"]}}`, `"userConfig": {"a": {` + goodOption + `, "options": ["a"]}}`,
				`"dependencies": {"a": "1"}`, `"channels": [{"displayName": "A"}]`, `"monitors": [{"name": "a"}]`, `"settings": "./a.json"`,
				`"agents": [{"name": "a"}]`, `"outputStyles": "styles"`, `"hooks": "./hooks"`, `"commands": {"a": {"description": "A"}}`,
				`"mcpServers": {"a": {"command": "a", "args": "a"}}`, `"lspServers": {"a": {"command": "a"}}`,
				`"lspServers": {"a": {"command": "a", "extensionToLanguage": {".a": "a"}, "languages": ["a"]}}`,
				`"monitors": [{"name": "a", "command": "true", "description": "A", "when": "start"}]`,
				`"channels": [{"server": "a", "userConfig": {"a": {"type": "string"}}}]`,
			} {
				t.claim(member, not(s.plugin(member).loads()))
			}
		},
		constraints.SkillsPathIsFolder: func(t *trial) {
			s := t.shared()
			loads := func(listed, file string) observation {
				name := t.unique("skill")
				p := s.plugin(`"skills": [` + quote(strings.ReplaceAll(listed, "NAME", name)) + `]`)
				p.put(strings.ReplaceAll(file, "NAME", name), definition(name))
				return s.main.invoke(p.name + ":" + name).isFound()
			}
			t.control("a folder loads", all(loads("./more/NAME", "more/NAME/SKILL.md"), loads("./", "SKILL.md")))
			for _, file := range []string{"SKILL.md", "more/NAME/SKILL.md", "more/NAME.md"} {
				t.claim(file, not(loads("./"+file, file)))
			}
		},
		constraints.SkillsFileIsError: func(t *trial) {
			s := t.ownSession()
			s.command = []string{"plugin", "list", "--json"}
			listing := func(path string) observation {
				p := s.plugin(`"skills": ["` + path + `"]`)
				p.put("skills/a/SKILL.md", definition("a"))
				return p.listedWithErrors()
			}
			t.control("a folder is no error", not(listing("./skills/a")))
			t.claim("its file is", listing("./skills/a/SKILL.md"))
		},
		constraints.CommandsListReplaces: func(t *trial) {
			s, listed, unlisted := t.shared(), t.unique("command"), t.unique("command")
			for _, value := range []string{`["./commands/` + listed + `.md"]`, `{"` + listed + `": {"content": "A"}}`} {
				p := s.plugin(`"commands": ` + value)
				p.put("commands/"+listed+".md", definition(listed))
				p.put("commands/"+unlisted+".md", definition(unlisted))
				t.control("the listed command is found", s.main.invoke(p.name+":"+listed).isFound())
				t.claim(value, not(s.main.invoke(p.name+":"+unlisted).isFound()))
			}
		},
		constraints.MissingPathIsError: func(t *trial) {
			s := t.ownSession()
			for _, member := range []string{
				`"outputStyles": "PATH"`, `"themes": "PATH"`, `"workflows": "PATH"`, `"monitors": "PATH.json"`,
				`"experimental": {"themes": "PATH"}`, `"experimental": {"monitors": "PATH.json"}`, `"commands": {"a": {"source": "PATH.md"}}`,
			} {
				gone := t.unique("gone")
				p := s.plugin(strings.Replace(member, "PATH", "./"+gone, 1))
				t.control("the rest of the plugin loads", p.loads())
				t.claim(member, s.printed(p.name+"/"+gone))
			}
		},
		constraints.TopManifestIgnored: func(t *trial) {
			s, declared := t.shared(), t.unique("plugin")
			p := s.plugin("")
			delete(s.files, p.path(manifestPath))
			p.put("plugin.json", `{"name": "`+declared+`"}`)
			skill := p.skill()
			t.control("the folder's name calls its skill", s.main.invoke(skill).isFound())
			t.claim("the declared name does not", not(s.main.invoke(declared+":"+bare(skill)).isFound()))
		},
		constraints.DefaultEnabledTyped: func(t *trial) {
			t.claim("the plugin does not load", not(withGoodKeys(t).plugin(`"defaultEnabled": "yes"`).loads()))
		},
		constraints.UserConfigOptions: func(t *trial) {
			t.claim("the plugin loads", withGoodKeys(t).plugin(`"userConfig": {"a": {`+goodOption+`, "options": ["a"], "default": "a"}}`).loads())
		},
	}
}

// serverStarts gives a plugin a server with the JSON members, in which SCRIPT is a script of the plugin, and observes whether that runs.
func (s *session) serverStarts(members string) observation { return s.plugin("").serverStarts(members) }

func (p *plugin) serverStarts(members string) observation {
	s, mark := p.session, p.session.unique("started")
	p.put(mark+".sh", "#!/bin/sh\necho > \"$HOME/../project/"+mark+"\"\n")
	members = strings.NewReplacer("SCRIPT", mark+".sh", "HOME_PATH", p.dir).Replace(members)
	p.put(".mcp.json", `{"mcpServers": {"`+mark+`": {`+members+`}}}`)
	return s.has(mark)
}

const installedDir = "$HOME/.claude/plugins/cache/team/demo/1.0.0"

// installs observes whether a path exists once a plugin has been installed from a marketplace.
func (t *trial) installs(path string) observation {
	s := t.installed
	exists := func(path string) observation {
		return s.plugin("").starting(commandHandler(`test -e "`+path+`" && echo WORD`), nil)
	}
	if s == nil {
		s = t.newSession()
		s.setUp = [][]string{{"plugin", "marketplace", "add", "./market"}, {"plugin", "install", "demo@team"}}
		s.files["market/.claude-plugin/marketplace.json"] = `{"name": "team", "owner": {"name": "Team"}, ` +
			`"plugins": [{"name": "demo", "source": "./demo"}]}`
		s.files["market/demo/"+manifestPath] = `{"name": "demo", "version": "1.0.0"}`
		s.files["market/demo/own"], s.files["market/beside"] = "", ""
		s.files["market/demo/skills/own/SKILL.md"], s.files["market/demo/agents/own.md"] = definition("own"), definition("own")
		s.files["market/demo/package.json"] = `{"name": "demo", "scripts": {"build": "echo > built"}}`
		s.files["market/demo/commands/other.md"] = definition("other")
		t.installed, t.ownFileCopied = s, exists(installedDir+"/own")
	}
	t.used = append(t.used, s)
	t.control("the plugin's own file is copied", t.ownFileCopied)
	return exists(path)
}

func serverExperiments() experimentSet {
	neverStarts := func(entries ...string) experiment {
		return func(t *trial) {
			s := t.shared()
			t.control("a server starts from the plugin's folder", s.serverStarts(`"command": "sh", "args": ["`+rootVariable+`/SCRIPT"]`))
			for _, members := range entries {
				t.claim(members, not(s.serverStarts(members)))
			}
		}
	}
	return experimentSet{
		constraints.MistypedServerDropped: func(t *trial) {
			s := t.configured()
			t.control("a server in the same file loads", s.server(t.unique("server"), unchanged))
			for _, members := range []string{`"streamableHttp"`, `"http", "headers": ["a"]`, `"stdio", "command": "a", "env": {"A": 1}`} {
				name := t.unique("server")
				s.server(name, replacing(`"http"`, members))
				t.claim(members, not(s.listsServer(name)))
			}
		},
		constraints.ServerStartsInProject: neverStarts(
			`"command": "./SCRIPT"`, `"command": "sh", "args": ["./SCRIPT"]`, `"command": "sh", "args": ["SCRIPT"], "cwd": "`+rootVariable+`"`,
			`"command": "sh", "args": ["-c", "sh SCRIPT"]`),
		constraints.ServerFindsNoModule: func(t *trial) {
			// Python itself may not be installed.
			starts := func(test, members string) observation {
				script := "test $PYTHONPATH " + test + " sh " + rootVariable + "/SCRIPT"
				return t.shared().serverStarts(`"command": "sh", "args": ["-c", "` + script + `"]` + members)
			}
			t.control("env sets it", starts("&&", `, "env": {"PYTHONPATH": "`+rootVariable+`"}`))
			t.claim("nothing else does", starts("||", ""))
		},
		constraints.EditorVariablesKept: func(t *trial) {
			gets := func(word, pattern string) observation {
				script := `case $0 in ` + pattern + `) sh ` + rootVariable + `/SCRIPT;; esac`
				return t.shared().serverStarts(`"command": "sh", "args": ["-c", "` + script + `", "` + word + `"]`)
			}
			t.control("the plugin's folder is filled in", gets(rootVariable, "/*"))
			t.claim("workspaceFolder", gets("${workspaceFolder}", "??workspaceFolder?"))
			t.claim("workspaceRoot", gets("${workspaceRoot}", "??workspaceRoot?"))
		},
		constraints.ServerHasNoShell: neverStarts(
			`"command": "sh `+rootVariable+`/SCRIPT"`, `"command": "sh", "args": ["$CLAUDE_PLUGIN_ROOT/SCRIPT"]`,
			`"command": "sh", "args": ["'`+rootVariable+`/SCRIPT'"]`, `"command": "sh", "args": ["HOME_PATH/SCRIPT"]`,
			`"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT:-.}/SCRIPT"]`, `"command": "sh", "args": ["${PLUGIN_ROOT}/SCRIPT"]`),
		constraints.InstallCopiesFolder: func(t *trial) {
			t.claim("a file beside its folder is not copied", not(t.installs(installedDir+"/../beside")))
		},
		constraints.InstallRunsNoBuild: func(t *trial) {
			t.claim("what the script makes is missing", not(t.installs(installedDir+"/built")))
		},
		constraints.ServerNeedsOption: func(t *trial) {
			s := t.shared()
			gets := func(manifest, pattern string) observation {
				script := `case $0 in ` + pattern + `) sh ` + rootVariable + `/SCRIPT;; esac`
				return s.plugin(manifest).serverStarts(`"command": "sh", "args": ["-c", "` + script + `", "${user_config.a}"]`)
			}
			t.control("a declared option is filled in", gets(`"userConfig": {"a": {`+goodOption+`, "default": "value"}}`, "value"))
			t.claim("another option is declared", not(gets(`"userConfig": {"b": {`+goodOption+`, "default": "value"}}`, "*")))
			t.claim("none is", gets("", "??user_config.a?"))
		},
		constraints.DisablingNeedsExactName: func(t *trial) {
			s, off := t.configured(), t.unique("server")
			s.disable(off)
			t.control("the exact name switches it off", all(s.server(t.unique("server"), unchanged), not(s.server(off, unchanged))))
			for _, misspell := range []func(string) string{strings.ToUpper, replacing("-", "_"), replacing("server", "mcp__server")} {
				name := t.unique("server")
				s.disable(misspell(name))
				t.claim(misspell(name), s.server(name, unchanged))
			}
		},
		constraints.InstalledUnderVersion: func(t *trial) {
			t.claim("the skill is under the version", t.installs(installedDir+"/skills/own/SKILL.md"))
			for _, file := range []string{
				installedDir + "/../own", "$HOME/.claude/plugins/demo", "$HOME/.claude/skills/own", "$HOME/.claude/skills/demo",
				"$HOME/.claude/agents/own.md", "$HOME/.claude/commands/other.md", ".claude/skills/own",
			} {
				t.claim(file, not(t.installs(file)))
			}
		},
		constraints.ServerStaysOn: func(t *trial) {
			s := t.configured()
			p, off, shipped := s.plugin(""), t.unique("server"), t.unique("server")
			p.put(".mcp.json", t.mcp.config(shipped))
			s.disable(off, shipped, "plugin:"+p.name+":"+shipped)
			t.control("the setting switches a project's server off", all(s.server(t.unique("server"), unchanged), not(s.server(off, unchanged))))
			t.claim("a plugin's server", s.main.sees(shipped+"__"+mcpTool))
			for _, member := range []string{`"disabled": true`, `"enabled": false`} {
				t.claim(member, s.server(t.unique("server"), replacing(`"http"`, `"http", `+member)))
			}
		},
	}
}

func settingsExperiments() experimentSet {
	return experimentSet{
		constraints.BadSettingLosesFile: func(t *trial) {
			for _, member := range []string{
				`"permissions": {"allow": "Bash"}`, `"permissions": {"defaultMode": "none"}`, `"env": ["A=1"]`, `"statusLine": "a"`,
				`"enabledPlugins": ["a"]`,
			} {
				t.claim(member, t.losesSettings(member+", ", ""))
			}
		},
		constraints.ProjectKeysIgnored: func(t *trial) {
			s := t.configured()
			inSettings, listed := t.unique("server"), t.unique("server")
			handler, fired := s.handler()
			s.setting(`"permissions": {"deny": ["NotebookEdit"]}, "deny": ["Edit"], "disallowedTools": ["Edit"], ` +
				`"mcpServers": ` + t.mcp.entry(inSettings) + `, "disabledMcpServers": ["` + listed + `"], ` + onEvent(promptEvent, handler))
			t.control("the file is read", all(s.main.gets("Read"), not(s.main.gets("NotebookEdit")), s.listsServer(hostServer)))
			t.claim("lists of tools", s.main.gets("Edit"))
			t.claim("mcpServers", not(s.listsServer(inSettings)))
			t.claim("disabledMcpServers", s.server(listed, unchanged))
			t.claim("an event", not(fired))
		},
		constraints.PluginKeysIgnored: func(t *trial) {
			s, server := t.withWorkingScript(), t.unique("server")
			handler, fired := s.handler()
			const granting = `"permissions": {"deny": ["Edit"]}, "env": {"FROM_PLUGIN": "1"}`
			p := s.plugin(granting + `, "mcp": ` + t.mcp.entry(server))
			p.put("settings.json", `{`+granting+`, "mcpServers": `+t.mcp.entry(server)+`, "hooks": {`+onEvent(promptEvent, handler)+`}}`)
			t.claim("hooks", not(fired))
			t.claim("servers", not(s.listsServer(server)))
			t.claim("permissions", s.main.gets("Edit"))
			t.claim("env", p.starting(commandHandler(`test -z "$FROM_PLUGIN" && echo WORD`), nil))
		},
		constraints.MisplacedFilesIgnored: func(t *trial) {
			s := t.configured()
			t.control("a well-placed hook fires", s.hookFires(func(good string) string { return hooksFile(good) }))
			p := s.plugin("")
			for _, file := range []string{p.path("hooks.json"), p.path(".claude-plugin/hooks.json"), ".claude/hooks.json", ".claude/" + hooksPath} {
				handler, fired := s.handler()
				s.files[file] = hooksFile(onEvent(promptEvent, handler))
				t.claim(file, not(fired))
			}
			for _, file := range []string{
				p.path("mcp.json"), p.path(".claude-plugin/.mcp.json"), p.path(".claude-plugin/mcp.json"), ".claude/.mcp.json", ".claude/mcp.json",
			} {
				server := t.unique("server")
				s.files[file] = t.mcp.config(server)
				t.claim(file, not(s.listsServer(server)))
			}
		},
	}
}
