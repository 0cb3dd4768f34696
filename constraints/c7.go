package constraints

import (
	"path"
	"slices"
	"strings"

	"hubspoke/internal/claude"
	"hubspoke/internal/claude/frontmatter"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

var (
	unknownServer  = newRule("C7/unknown-server", diag.Warning, PluginMCPPrefixed)
	shortToolName  = newRule("C7/short-name", diag.Error, PluginMCPPrefixed)
	ignoredServers = newRule("C7/ignored-servers", diag.Error, PluginAgentServersIgnored)
	wholeServer    = newRule("C7/whole-server", diag.Error, ServerWildcard, DeniesWholeServer)
	projectServer  = newRule("C7/project-server", diag.Note, ProjectMCPInherited)
)

func checkC7(p *pass) {
	checkMisspeltServers(p)
	for agent := range p.agents() {
		if agent.Header.Get("mcpServers") != nil && p.root.Kind == claude.Plugin {
			p.report(ignoredServers, atField(agent, "mcpServers"), "mcpServers is ignored in a plugin's agent").
				fix("declare the server in the plugin's .mcp.json, and list its tools under tools").on(p.Holds(PluginAgentServersIgnored))
		}
		for _, entries := range byServer(agent.Tools.Listed) {
			checkServer(p, agent, entries)
		}
		checkDeniedServers(p, agent)
	}
	for skill := range p.skills() {
		value := skill.Header.Get("allowed-tools")
		for _, entries := range byServer(frontmatter.Names(value)) {
			if server, _, _ := claude.MCPServer(entries[0]); p.root.Kind == claude.Plugin && p.ships(server) {
				reportShortNames(p, value, entries, "approves").as(diag.Warning)
			}
		}
	}
}

// checkDeniedServers reports names in disallowedTools that leave an agent with the tools that they mean.
func checkDeniedServers(p *pass, agent *Node) {
	for _, entries := range byServer(agent.Tools.Denied) {
		server, _, _ := claude.MCPServer(entries[0])
		hasThem := agent.Tools.Inherits() || p.namesInFull(agent.Tools.Listed, server)
		if p.root.Kind == claude.Plugin && p.ships(server) && hasThem && !p.namesInFull(agent.Tools.Denied, server) {
			reportShortNames(p, agent.Header.Get("disallowedTools"), entries, "denies")
			continue
		}
		for _, entry := range entries {
			if _, tool, _ := claude.MCPServer(entry); tool == "" && server != "*" && agent.Tools.Inherits() {
				p.reportOnce(wholeServer, "disallowedTools", atName(agent.Header.Get("disallowedTools"), entry),
					"%s denies no tool on some targeted versions", entry).
					fix("name each of the server's tools in full, or list what the agent needs under tools").on(p.Fails(DeniesWholeServer))
			}
		}
	}
}

// byServer groups the MCP entries of a list of tools.
func byServer(tools []string) [][]string {
	var groups [][]string
	at := map[string]int{}
	for _, entry := range tools {
		if server, _, isMCP := claude.MCPServer(entry); isMCP {
			if _, seen := at[server]; !seen {
				at[server] = len(groups)
				groups = append(groups, nil)
			}
			groups[at[server]] = append(groups[at[server]], entry)
		}
	}
	return groups
}

// ships reports whether the root declares a server, named as in a tool's name.
func (p *pass) ships(server string) bool {
	return slices.ContainsFunc(p.root.Servers, func(key *yamltree.Node) bool { return claude.MCPName(key.Text) == server })
}

func (p *pass) serverPrefix() string { return "plugin_" + claude.MCPName(p.root.Name) + "_" }

// fullName returns the name that a tool of the plugin's own server really has.
func (p *pass) fullName(tool string) string {
	return "mcp__" + p.serverPrefix() + strings.TrimPrefix(tool, "mcp__")
}

// namesInFull reports whether a list of tools has one of the plugin's own server under its full name.
func (p *pass) namesInFull(tools []string, server string) bool {
	return slices.ContainsFunc(tools, func(entry string) bool { return strings.HasPrefix(entry, p.fullName("mcp__"+server)) })
}

// asksForServer reports whether a text for the plugin's users speaks of a server by its name.
func asksForServer(text, server string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "mcp") && strings.Contains(text, strings.ToLower(server))
}

func checkServer(p *pass, agent *Node, entries []string) {
	tools := agent.Header.Get("tools")
	server, _, _ := claude.MCPServer(entries[0])
	own, prefixed := strings.CutPrefix(server, p.serverPrefix())

	switch isPlugin := p.root.Kind == claude.Plugin; {
	case server == "*":
		p.report(wholeServer, atName(tools, entries[0]), "%s grants no tool", entries[0]).fix("name each MCP tool in full").about(server)
		return
	case isPlugin && p.ships(server):
		// Listing both names serves users who have the same server in their own settings.
		if !p.namesInFull(agent.Tools.Listed, server) {
			reportShortNames(p, tools, entries, "grants")
		}
		return
	case isPlugin && (!prefixed || !p.ships(own)) && !p.root.OpaqueServers && agent.Header.Get("mcpServers") == nil:
		finding := p.report(unknownServer, atName(tools, entries[0]),
			"this plugin does not ship the MCP server %q, so only users who have it get these tools", server).
			fix("ship the server in .mcp.json and use its full tool names, or name it in README.md for users to install").about(server)
		readme := p.place().Text(path.Join(p.root.Dir, "README.md"))
		described := claude.Text(p.root.Manifest.Get("description")) + "\n" + claude.Description(agent.Header)
		if readme != nil && asksForServer(readme.Text, server) || asksForServer(described, server) {
			finding.as(diag.Note)
		}
	case p.root.Kind == claude.Project && p.ships(server):
		p.report(projectServer, atName(tools, entries[0]),
			"%q is a project server; subagents were once reported not to inherit those, but it works wherever it was measured", server).
			fix("nothing, unless you see it fail; then move the server to user scope").on(p.Holds(ProjectMCPInherited)).about(server)
	}
	for _, entry := range entries {
		if _, tool, _ := claude.MCPServer(entry); tool == "" {
			p.report(wholeServer, atName(tools, entry), "%s grants no tool on some targeted versions", entry).
				fix("name each of the server's tools in full").on(p.Fails(ServerWildcard)).about(server)
			break
		}
	}
}

func reportShortNames(p *pass, value *yamltree.Node, entries []string, verb string) *Finding {
	server, _, _ := claude.MCPServer(entries[0])
	finding := p.report(shortToolName, atName(value, entries[0]),
		"%s %s nothing: the tools of a plugin's own server carry the plugin's name", entries[0], verb).
		fix("write " + p.fullName(entries[0])).on(p.Holds(PluginMCPPrefixed)).about(server)
	for _, entry := range entries {
		finding.renaming(value, entry, p.fullName(entry))
	}
	return finding
}
