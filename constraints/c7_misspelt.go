package constraints

import (
	"slices"
	"strings"

	"hubspoke/internal/claude"
	"hubspoke/internal/claude/frontmatter"
)

// checkMisspeltServers reports each server's name that is nearly that of one of a project's, once for the whole root.
func checkMisspeltServers(p *pass) {
	if p.root.Kind != claude.Project || len(p.root.Servers) == 0 {
		return
	}
	likes := map[string]string{}
	for node := range p.all() {
		for at := range occurrences(node.Text, "mcp__") {
			end := at
			for end < len(node.Text) && isPathByte(node.Text[end]) && node.Text[end] != '.' && node.Text[end] != '/' {
				end++
			}
			server, tool, _ := claude.MCPServer(node.Text[at:end])
			meant, known := likes[server]
			if !known {
				meant = p.serverLike(server)
				likes[server] = meant
			}
			// A text that has both names allows for either.
			if meant == "" || tool == "" || strings.Contains(node.Text, "mcp__"+meant+"__") || node.Header.Get("mcpServers") != nil {
				continue
			}
			p.reportOnceInRoot(unknownServer, server, node.Range(at, end), "the project has no MCP server %q, so there is no such tool", server).
				fixf("write mcp__%s__%s", meant, tool)
		}
	}
}

// serverLike returns the root's server from which an unknown name differs only in case, separators or an ending such as _v2, or "".
func (p *pass) serverLike(name string) string {
	if p.ships(name) {
		return ""
	}
	stem := func(name string) string {
		words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' })
		return frontmatter.Fold(strings.Join(slices.DeleteFunc(words, func(word string) bool {
			return word == "mcp" || word == "server" || len(word) > 1 && strings.TrimRight(word, "0123456789") == "v"
		}), ""))
	}
	for _, key := range p.root.Servers {
		if known := claude.MCPName(key.Text); stem(known) == stem(name) && stem(name) != "" {
			return known
		}
	}
	return ""
}
