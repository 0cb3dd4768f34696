package constraints

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hubspoke/constraints/shape"
	"hubspoke/internal/claude"
	"hubspoke/internal/claude/frontmatter"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

var (
	serverNotLoaded = newRule("mcp/not-loaded", diag.Error, MalformedServerDropped, MistypedServerDropped)
	serverStaysOn   = newRule("mcp/not-disabled", diag.Warning, ServerStaysOn, DisablingNeedsExactName)
)

func checkServers(p *pass) {
	for _, config := range p.root.Configs {
		if config.Role == claude.ServersRole && config.Value != nil && (p.root.Kind != claude.Project || !p.isPluginToo()) {
			checkServerFile(p, config)
		}
	}
	// A malformed server in a manifest loses the plugin, which is the manifest's finding.
	for _, server := range inlineServers(p.root) {
		if len(serverShape(server.Key.Text, server.Value)) == 0 {
			checkServerEntry(p, server)
		}
	}
	checkDisabledServers(p)
}

func serversIn(config *claude.Config) []yamltree.Pair {
	return claude.Pairs(cmp.Or(config.Get("mcpServers"), config.Value))
}

func inlineServers(root *claude.Root) (servers []yamltree.Pair) {
	for _, value := range root.Declared("mcpServers") {
		servers = append(servers, value.Pairs...)
	}
	return servers
}

func checkServerFile(p *pass, config *claude.Config) {
	if config.Encoding == claude.UTF8WithBOM && p.root.Kind == claude.Plugin {
		p.reportEncoding(config.File, "this file starts with a byte order mark, so none of its servers loads").
			on(p.Holds(MalformedServerDropped)).dropping(p.Holds(MalformedServerDropped))
	}
	for _, server := range serversIn(config) {
		if server.Value.Kind != yamltree.Map {
			continue // most likely a comment
		}
		name := server.Key.Text
		switch misfits := serverShape("", server.Value); {
		case len(misfits) > 0:
			problem, fix := misfits[0].Problem, misfits[0].Fix
			if name == "servers" && misfits[0].At == server.Value {
				problem, fix = "Claude Code does not know this key", `rename it to "mcpServers"`
			}
			p.report(serverNotLoaded, server.Key.Range(), "%q does not load as an MCP server: %s", name, problem).
				fix(fix).on(p.Holds(MalformedServerDropped).And(p.Holds(MistypedServerDropped))).about(name).seeMisfits(misfits[1:])
		case config.Get("mcpServers") == nil && p.root.Kind == claude.Project:
			p.report(serverNotLoaded, server.Key.Range(), `a project's servers load only from inside an "mcpServers" object`).
				fix(`wrap them in {"mcpServers": …}`).dropping(p.target)
			return
		default:
			checkServerEntry(p, server)
		}
	}
}

var (
	textValues  = shape.MapOf(shape.Any, shape.Text)
	localServer = shape.Object(shape.Fields{"command": shape.Filled, "args": shape.Texts, "env": textValues, "timeout": shape.Number})
	webServer   = shape.Object(shape.Fields{"url": shape.Text, "headers": textValues, "timeout": shape.Number})
	// internalTransports are the types that the client writes for itself.
	internalTransports = []string{"sdk", "sse-ide", "ws-ide", "claudeai-proxy"}
)

func serverShape(name string, server *yamltree.Node) []shape.Misfit {
	misfit := func(problem, fix string) []shape.Misfit {
		return []shape.Misfit{{At: server, Problem: cmp.Or(name, "it") + problem, Fix: fix}}
	}
	switch transport := cmp.Or(claude.Text(server.Get("type")), "stdio"); {
	case server.Kind != yamltree.Map:
		return shape.OfKind(yamltree.Map)(name, server)
	case slices.Contains(internalTransports, transport):
		return nil
	case slices.Contains([]string{"http", "streamable-http", "sse", "ws"}, transport):
		if server.Get("url") == nil {
			return misfit(" has no url", `add "url"`)
		}
		return webServer(name, server)
	case transport != "stdio":
		return misfit(fmt.Sprintf(" has the unknown type %q", transport), `write "stdio" for a command, or "http" for a url`)
	case server.Get("command") != nil:
		return localServer(name, server)
	case server.Get("url") != nil:
		return misfit(" has a url but no type", `add "type": "http", or "sse"`)
	case server.Get("mcpServers") != nil, name == "mcpServers.mcpServers":
		return misfit(" is no server", `remove the inner "mcpServers"`)
	}
	return misfit(" has neither a command nor a type and a url", "add them")
}

// LoadedServers returns the names of a root's servers that are well formed and not switched off.
func LoadedServers(root *claude.Root) []*yamltree.Node {
	servers, off := inlineServers(root), map[string]bool{}
	for _, config := range root.Configs {
		if config.Role == claude.ServersRole {
			servers = append(servers, serversIn(config)...)
		}
	}
	for _, names := range root.Settings("disabledMcpjsonServers") {
		for _, name := range names.Items {
			off[name.Text] = root.Kind == claude.Project
		}
	}
	var names []*yamltree.Node
	for _, server := range servers {
		if len(serverShape("", server.Value)) == 0 && !off[server.Key.Text] {
			names = append(names, server.Key)
		}
	}
	return names
}

func checkServerEntry(p *pass, server yamltree.Pair) {
	for key, off := range map[string]string{"disabled": "true", "enabled": "false"} {
		if claude.Text(server.Value.Get(key)) != off {
			continue
		}
		fix := "remove the server"
		if p.root.Kind == claude.Project {
			fix += `, or list it under "disabledMcpjsonServers" in .claude/settings.json`
		}
		p.reportOnce(serverStaysOn, key, claude.Key(server.Value, key).Range(),
			"Claude Code does not know %q, so the server %q still starts", key, server.Key.Text).fix(fix).on(p.Holds(ServerStaysOn))
	}
	if !checkServerOptions(p, server) && server.Value.Get("command") != nil {
		checkServerStart(p, server)
	}
}

// checkServerOptions reports the first option that a plugin's server uses and the plugin does not declare.
func checkServerOptions(p *pass, server yamltree.Pair) (reported bool) {
	if p.root.Kind != claude.Plugin || p.root.Manifest != nil && p.root.Manifest.Value == nil {
		return false
	}
	entry := server.Value
	values := slices.Concat(claude.OneOrMany(entry.Get("command")), claude.OneOrMany(entry.Get("url")), claude.OneOrMany(entry.Get("args")))
	for _, pair := range slices.Concat(claude.Pairs(entry.Get("env")), claude.Pairs(entry.Get("headers"))) {
		values = append(values, pair.Value)
	}
	for _, value := range values {
		for _, use := range optionUses(value.Text) {
			key := value.Text[use.Start+len(optionStart) : use.End-1]
			if declaredOption(p.root, key) != nil || strings.Contains(key, ":") {
				continue
			}
			var declared []string
			for _, option := range claude.Pairs(p.root.Manifest.Get("userConfig")) {
				declared = append(declared, option.Key.Text)
			}
			fix, outcome := "declare the option, or correct its name", "cannot start"
			if closest, found := diag.Closest(key, declared); found {
				fix = fmt.Sprintf("did you mean %q?", closest)
			}
			if len(p.root.Declared("userConfig")) == 0 {
				outcome = "gets the placeholder as it stands"
			}
			p.report(serverCannotStart, value.Range(), "the server %q %s: the manifest's userConfig has no %s", server.Key.Text, outcome, key).
				fix(fix).on(p.Holds(ServerNeedsOption)).about(server.Key.Text)
			return true
		}
	}
	return false
}

// checkDisabledServers finds the names in disabledMcpjsonServers that switch nothing off.
func checkDisabledServers(p *pass) {
	if p.root.Kind != claude.Project {
		return
	}
	for _, names := range p.root.Settings("disabledMcpjsonServers") {
		for _, name := range names.Items {
			if strings.HasPrefix(name.Text, "plugin:") || !p.ships(claude.MCPName(name.Text)) && p.pluginShips(name.Text) {
				p.reportOnce(serverStaysOn, "disabledMcpjsonServers", name.Range(),
					"this setting is only for the project's .mcp.json, so the plugin's server %q still starts", name.Text).
					fix(`switch it off in /mcp, or the whole plugin under "enabledPlugins"`).on(p.Holds(ServerStaysOn))
			} else if meant := p.serverMeantBy(name.Text, names); meant != "" {
				p.report(serverStaysOn, name.Range(), "this setting takes a server's exact name, so %q still starts", meant).
					fixf("write %q", meant).on(p.Holds(DisablingNeedsExactName)).about(name.Text).renaming(name, name.Text, meant)
			}
		}
	}
}

// serverMeantBy returns the project's server that a name in a list misspells, or gives as its tools' prefix, unless it is listed too.
func (p *pass) serverMeantBy(name string, list *yamltree.Node) string {
	isNamed := func(name string) func(*yamltree.Node) bool {
		return func(n *yamltree.Node) bool { return n.Text == name }
	}
	if slices.ContainsFunc(p.root.Servers, isNamed(name)) {
		return ""
	}
	if server, tool, isTool := claude.MCPServer(name); isTool && tool == "" {
		name = server
	}
	for _, key := range p.root.Servers {
		if frontmatter.Fold(key.Text) == frontmatter.Fold(name) && !slices.ContainsFunc(list.Items, isNamed(key.Text)) {
			return key.Text
		}
	}
	return ""
}

func (p *pass) pluginShips(server string) bool {
	return slices.ContainsFunc(p.Roots, func(root *claude.Root) bool {
		return root.Kind == claude.Plugin && slices.ContainsFunc(root.Servers, func(key *yamltree.Node) bool { return key.Text == server })
	})
}

// isPluginToo reports whether a project's folder is also a plugin's, whose .mcp.json it then shares.
func (p *pass) isPluginToo() bool {
	return slices.ContainsFunc(p.Roots, func(root *claude.Root) bool { return root.Kind == claude.Plugin && root.Dir == p.root.Dir })
}
