package constraints

import (
	"path"
	"slices"
	"strings"

	"hubspoke/internal/claude"
	"hubspoke/internal/claude/versions"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

var unreadMarketplace = newRule("marketplace/misplaced", diag.Error, TopMarketplaceIgnored)

// CheckMarketplacePlace reports a marketplace.json at the top of a folder that is meant to be a marketplace, and has no other.
func CheckMarketplacePlace(graph *Graph, table Table, target versions.Set, dir string) []Finding {
	const name = "marketplace.json"
	covers := func(market *claude.Config) bool { return claude.Within(dir, path.Dir(path.Dir(market.Name))) }
	tree, file := graph.Tree, path.Join(dir, name)
	if !tree.Lists(dir, name) || tree.Ignored(file, false) || slices.ContainsFunc(graph.Markets, covers) {
		return nil
	}
	p := &pass{Table: table, Graph: graph, target: target}
	// The tree would count another program's file as checked.
	if market := claude.NewTree(tree.FS).ReadConfig(file, claude.MarketplaceRole); p.isAddedByFolder(market) {
		p.report(unreadMarketplace, market.Value.Range(), "this marketplace cannot be added: Claude Code does not look for it at the top").
			fix("move it to " + claude.MarketplacePath).on(p.Holds(TopMarketplaceIgnored))
	}
	return p.results()
}

// isAddedByFolder reports whether a file is a marketplace for Claude Code, which users do not add by the file's own path or address.
func (p *pass) isAddedByFolder(market *claude.Config) bool {
	entries, schema := claude.OneOrMany(market.Get("plugins")), claude.Text(market.Get("$schema"))
	if len(entries) == 0 || entries[0].Get("source") == nil || schema != "" && !strings.Contains(schema, "claude") {
		return false
	}
	dir := path.Dir(market.Name)
	readme := p.textOf(path.Join(dir, "README.md"))
	documented := false
	for line := range strings.Lines(readme) {
		if before, source, found := strings.Cut(line, "plugin marketplace add "); found {
			if strings.Contains(source, ".json") {
				return false
			}
			// Other programs have a command of the same words.
			documented = documented || strings.HasSuffix(before, "claude ") || strings.HasSuffix(before, "/") && strings.Contains(readme, "Claude")
		}
	}
	return documented || slices.ContainsFunc(entries, func(entry *yamltree.Node) bool {
		source := claude.Text(entry.Get("source"))
		return source != "" && p.hasFile(path.Join(dir, source, claude.ManifestPath))
	})
}
