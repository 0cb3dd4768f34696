package probe

import (
	"strings"

	"hubspoke/constraints"
	"hubspoke/internal/probe/mockapi"
)

// languageServer puts a text in a file of a plugin, and has the model ask about a source file of the server that SERVER stands for in it.
// The server's program does not exist: older clients wait for ever for one that starts and does not answer.
func (p *plugin) languageServer(file, text string) (tried, unknown observation) {
	s := p.session
	program, extension := s.unique("program"), "."+s.unique("type")
	p.put(file, strings.ReplaceAll(text, "SERVER", `"command": "`+program+`", "extensionToLanguage": {"`+extension+`": "a"}`))
	s.files["source"+extension] = "text\n"
	s.main.nextTurn()
	s.main.use(mockapi.Tool("LSP", map[string]any{"operation": "documentSymbol", "filePath": "source" + extension, "line": 1, "character": 1}))
	s.main.nextTurn()
	return s.main.receives(program), s.main.receives("No LSP server available for file type: " + extension)
}

func languageServerExperiments() experimentSet {
	return experimentSet{
		constraints.LanguageServerFileIsFixed: func(t *trial) {
			s := t.ownSession()
			for _, file := range []string{"lsp.json", ".claude-plugin/lsp.json", ".claude-plugin/.lsp.json"} {
				_, unknown := s.plugin("").languageServer(file, `{"a": {SERVER}}`)
				t.claim(file, unknown)
			}
			tried, _ := s.plugin("").languageServer(".lsp.json", `{"a": {SERVER}}`)
			t.control("a server in .lsp.json is started", tried)
		},
		constraints.BadLanguageServerLosesFile: func(t *trial) {
			s := t.ownSession()
			for _, text := range []string{
				`{"lspServers": {"a": {SERVER}}}`, `{SERVER}`, `{"$schema": "a", "a": {SERVER}}`, `{"a": {SERVER},}`,
				`{"a": {SERVER, "languages": ["a"]}}`, `{"a": {SERVER}, "b": {"command": "b"}}`,
				`{"a": {SERVER}, "b": {"command": "b --stdio", "extensionToLanguage": {".b": "b"}}}`,
			} {
				_, unknown := s.plugin("").languageServer(".lsp.json", text)
				t.claim(text, unknown)
			}
			_, unknown := s.plugin(`"lspServers": "./servers.json"`).languageServer("servers.json", `{"a": {SERVER}, "b": {"command": "b"}}`)
			t.claim("a file that the manifest names", unknown)
			// These come last, since older clients withdraw the tool once every server has failed.
			tried, _ := s.plugin("").languageServer(".lsp.json", `{"a": {SERVER}}`)
			t.control("a well-formed server is started", tried)
			tried, _ = s.plugin(`"lspServers": "./servers.json"`).languageServer("servers.json", `{"a": {SERVER}}`)
			t.control("so is one in a file that the manifest names", tried)
		},
	}
}
