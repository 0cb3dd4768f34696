package constraints

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

// mendAgentFolder returns the edits for a folder under agents. The usual folder loads once the manifest's key is gone, and
// any other gives way to its files.
func (p *pass) mendAgentFolder(value *yamltree.Node) []diag.Edit {
	dir, declared := path.Join(p.root.Dir, value.Text), p.root.Declared("agents")
	inManifest := p.root.Manifest != nil && value.Source == p.root.Manifest.Source
	if inManifest && dir == path.Join(p.root.Dir, "agents") && len(declared) == 1 {
		return removal(p.root.Manifest.Value, value)
	}
	// Each folder costs a look at every agent, and no real manifest has more.
	const maxDeclared = 200
	if len(declared) > maxDeclared {
		return nil
	}
	var files []string
	for agent := range p.agents() {
		file := "./" + strings.TrimPrefix(agent.Path(), p.root.Dir+"/")
		listed := func(other *yamltree.Node) bool { return other.Text == file }
		if claude.Within(agent.Path(), dir) && !slices.ContainsFunc(declared, listed) {
			quoted, _ := json.Marshal(file) // Every string has a JSON form.
			files = append(files, string(quoted))
		}
	}
	if len(files) == 0 {
		return nil
	}
	at, text := value.Range(), strings.Join(files, ", ")
	if p.root.Manifest.Get("agents") == value || p.root.Entry.Get("agents") == value {
		text = "[" + text + "]"
	}
	return []diag.Edit{{Start: value.Source.Offset(at.Position), End: value.Source.Offset(at.End()), Text: text}}
}
