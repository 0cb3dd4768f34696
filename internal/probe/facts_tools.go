package probe

import (
	"encoding/json"
	"errors"
	"strings"

	"hubspoke/constraints"
	"hubspoke/internal/probe/mockapi"
)

// withProjectServer returns the shared session with projectServer, and the control that the server is up.
func (t *trial) withProjectServer() *session {
	s := t.shared()
	s.files[".mcp.json"] = t.mcp.config(projectServer)
	t.control("the main thread can call the server", s.main.calls(projectServer))
	return s
}

// calls observes whether a thread gets an answer from a server's tool.
func (t *thread) calls(server string) observation {
	c := t.use(mockapi.Tool(toolOf(server), struct{}{}))
	return all(c.succeeds(), func() (bool, error) { return strings.Contains(c.result.Text, mcpAnswer), nil })
}

// listsServer observes whether the client's report of its start names a server, connected or not.
func (s *session) listsServer(server string) observation {
	return func() (bool, error) {
		for line := range strings.Lines(s.output) {
			var event struct {
				Servers json.RawMessage `json:"mcp_servers"`
			}
			if json.Unmarshal([]byte(line), &event) == nil && event.Servers != nil {
				return strings.Contains(string(event.Servers), server), nil
			}
		}
		return false, errors.New("the client listed no MCP servers")
	}
}

// C7
func mcpExperiments() experimentSet {
	return experimentSet{
		constraints.ProjectMCPInherited: func(t *trial) {
			s := t.withProjectServer()
			t.claim("inherited", s.subagent().calls(projectServer))
			t.claim("listed", s.subagent("tools: Read, "+toolOf(projectServer)).calls(projectServer))
		},
		constraints.PluginMCPPrefixed: func(t *trial) {
			s := t.shared()
			p, server := s.plugin(""), t.unique("server")
			p.put(".mcp.json", t.mcp.config(server))
			full := toolOf("plugin_" + p.name + "_" + server)
			short := s.main.dispatch(p.agent("tools: Read, " + toolOf(server)))
			t.control("the server is up", s.main.sees(server+"__"+mcpTool))
			t.claim("the full name grants the tool", s.main.dispatch(p.agent("tools: Read, "+full)).gets(full))
			t.claim("the short name does not", all(not(short.gets(full)), not(short.gets(toolOf(server)))))
		},
		constraints.MalformedServerDropped: func(t *trial) {
			s := t.shared()
			isKept := func(rewrite func(string) string) observation {
				server := t.unique("server")
				s.plugin("").put(".mcp.json", rewrite(t.mcp.config(server)))
				return s.listsServer(server)
			}
			t.control("a well-formed server is kept", isKept(unchanged))
			t.claim("no command", not(isKept(replacing(`"http"`, `"stdio"`))))
			t.claim("no type", not(isKept(replacing(`"type": "http", `, ""))))
			t.claim("a byte order mark", not(isKept(withBOM)))
		},
		constraints.PluginAgentServersIgnored: func(t *trial) {
			s := t.shared()
			name, inProject, inPlugin := t.unique("agent"), t.unique("server"), t.unique("server")
			field := func(server string) string { return "mcpServers: [" + t.mcp.entry(server) + "]" }
			t.control("a project's agent gets its server", s.projectAgent(name, definition(name, field(inProject))).gets(toolOf(inProject)))
			t.claim("a plugin's agent does not", not(s.subagent(field(inPlugin)).sees(inPlugin+"__"+mcpTool)))
		},
		constraints.DeniesWholeServer: func(t *trial) {
			s := t.withProjectServer()
			for _, entry := range []string{"mcp__" + projectServer, "mcp__" + projectServer + "__*"} {
				t.claim(entry, not(s.subagent("disallowedTools: "+entry).gets(toolOf(projectServer))))
			}
		},
		constraints.ServerWildcard: func(t *trial) {
			s := t.withProjectServer()
			for _, entry := range []string{"mcp__" + projectServer, "mcp__" + projectServer + "__*"} {
				t.claim(entry, s.subagent("tools: Read, "+entry).gets(toolOf(projectServer)))
			}
		},
	}
}

// C8
func toolExperiments() experimentSet {
	limited := func(t *trial) *session {
		s := t.shared()
		reader := s.subagent(readOnly)
		t.control("a list of tools limits an agent", all(reader.gets("Read"), not(reader.gets("Bash"))))
		return s
	}
	return experimentSet{
		constraints.InheritsTools: func(t *trial) {
			s := limited(t)
			t.claim("no list", s.subagent().getsEverything())
			t.claim("allowed-tools", s.subagent("allowed-tools: Read").getsEverything())
		},
		constraints.UnlistedToolWithheld: func(t *trial) {
			s := t.shared()
			t.control("listed tools are offered", s.subagent("tools: Read, Bash, Write").gets("Bash", "Write"))
			reader := s.subagent("tools: Read, Grep, Glob")
			t.claim("unlisted ones are not", all(not(reader.gets("Bash")), not(reader.gets("Write"))))
		},
		constraints.UnknownToolDropped: func(t *trial) {
			agent := limited(t).subagent("tools: Read, NoSuchTool")
			t.claim("the agent runs with the rest", all(agent.starts(), agent.gets("Read"), not(agent.gets("Bash")), not(agent.sees("NoSuchTool"))))
		},
		constraints.RefusesWithoutTools: func(t *trial) {
			t.claim("refused", not(limited(t).subagent("tools: NoSuchTool").starts()))
		},
		constraints.SubagentLosesTools: func(t *trial) {
			s := t.shared()
			tools := []string{"AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "ScheduleWakeup"}
			agent := s.subagent("tools: Read, " + strings.Join(tools, ", "))
			t.control("the main thread has them", s.main.gets(tools...))
			for _, tool := range tools {
				t.claim(tool, not(agent.gets(tool)))
			}
		},
		constraints.ToolPatternIgnored: func(t *trial) {
			s := limited(t)
			file := t.unique("file")
			allowed := s.subagent("tools: Bash(git *)")
			t.claim("in tools", all(allowed.use(mockapi.Bash("echo > "+file)).succeeds(), s.has(file)))
			t.claim("in disallowedTools", not(s.subagent("disallowedTools: Bash(git *)").gets("Bash")))
		},
	}
}
