package compile

import (
	"errors"
	"io/fs"
	"strings"

	"hubspoke/internal/claudecode"
	"hubspoke/internal/diag"
	"hubspoke/internal/jsonvalue"
	"hubspoke/internal/textfile"
	"hubspoke/patterns"
)

const mcpFile = ".mcp.json"

// addServers ships the library's MCP servers. An installed plugin is not the working directory, so its scripts get their full path.
func (c *compiler) addServers(files fs.FS) {
	text, err := textfile.ReadFS(files, mcpFile)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	var value any
	if err == nil {
		value, err = jsonvalue.Decode([]byte(text))
	}
	servers, isObject := value.(jsonvalue.Object)
	if err == nil && !isObject {
		err = errors.New("it is not a JSON object")
	}
	if err != nil {
		c.Note(c.sourcePath(mcpFile), err)
		return
	}
	if wrapped, ok := servers["mcpServers"].(jsonvalue.Object); ok { // A plugin's file may leave the wrapper out.
		servers = wrapped
	}
	for name := range servers {
		c.servers = append(c.servers, claudecode.MCPName(name))
	}
	text = strings.ReplaceAll(text, `"`+patterns.ScriptsPrefix, `"${CLAUDE_PLUGIN_ROOT}/scripts/`)
	c.add(File{Path: mcpFile, Data: []byte(text), From: diag.Position{File: c.sourcePath(mcpFile), Line: 1, Column: 1}, copied: true})
}

// pluginTool returns the name that a tool has in the plugin, which differs for those of its own servers (C7).
func (c *compiler) pluginTool(tool string) string {
	for _, server := range c.servers {
		if tool == "mcp__"+server || strings.HasPrefix(tool, "mcp__"+server+"__") {
			return "mcp__plugin_" + claudecode.MCPName(c.Name) + "_" + strings.TrimPrefix(tool, "mcp__")
		}
	}
	return tool
}
