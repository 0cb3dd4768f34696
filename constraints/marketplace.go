package constraints

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

var (
	invalidMarketplace = newRule("marketplace/invalid", diag.Error)
	badEntry           = newRule("marketplace/bad-entry", diag.Error, BadEntrySparesMarketplace, SourceNeedsKind, EntryTypedAsManifest)
	// MissingSource is the rule for an entry whose folder does not exist, as that of a library does until it is built.
	MissingSource = newRule("marketplace/missing-source", diag.Error)
)

func checkMarketplace(p *pass, market *claude.Config) {
	checkConfig(p, market)
	if market.Value == nil {
		return
	}
	var problems, fixes []string
	lacks := func(problem, fix string) { problems, fixes = append(problems, problem), append(fixes, fix) }
	if claude.Text(market.Get("name")) == "" {
		lacks("no name", `"name"`)
	}
	if claude.Text(market.Get("owner").Get("name")) == "" {
		lacks("no owner with a name", `"owner": {"name": "…"}`)
	}
	if plugins := market.Get("plugins"); plugins == nil || plugins.Kind != yamltree.List {
		lacks("no list of plugins", `"plugins": [{"name": "…", "source": "./…"}]`)
	} else {
		checkEntries(p, market, plugins.Items)
	}
	if len(problems) == 0 {
		return
	}
	fix := "add " + list(fixes)
	if market.Get("plugins") == nil && slices.ContainsFunc(p.Roots, func(root *claude.Root) bool {
		return root.Manifest.Get("plugins") != nil && path.Dir(root.Manifest.Name) == path.Dir(market.Name)
	}) {
		fix = "plugin.json has the list of plugins: swap what the two files hold"
	}
	p.report(invalidMarketplace, market.Value.Range(), "the marketplace is invalid: it has %s", list(problems)).
		fix(fix).about("it has " + problems[0])
}

// The subjects of a bad entry's findings start with these.
const (
	incompleteEntry = "an entry lacks its name or source"
	badSource       = "the source "
)

func isAboutEntry(subject string) bool {
	return subject == incompleteEntry || strings.HasPrefix(subject, badSource)
}

func checkEntries(p *pass, market *claude.Config, entries []*yamltree.Node) {
	hasPluginRoot := market.Get("metadata").Get("pluginRoot") != nil
	var missing []*Finding
	for _, entry := range entries {
		name, source := claude.Text(entry.Get("name")), entry.Get("source")
		dir, local := claude.EntryDir(market, entry)
		switch {
		case source == nil || name == "":
			p.report(badEntry, entry.Range(), "this entry lacks its name or source, so it cannot be installed").
				fix(`give it both "name" and "source"`).about(incompleteEntry)
		case source.Kind != yamltree.String:
			checkSourceObject(p, name, source)
		case !strings.HasPrefix(source.Text, "./") && source.Text != "." && !hasPluginRoot:
			problem := fmt.Sprintf(badSource+`%q does not start with "./"`, source.Text)
			finding := p.report(badEntry, source.Range(), "%s, so plugin %q cannot be installed", problem, name).
				fix(`start a folder with "./"; anything else is an object with a "source" of its own`).about(problem)
			if local && p.Tree.IsDir(dir) {
				finding.renaming(source, source.Text, "./"+source.Text)
			}
		case local && p.Tree.Missing(dir) && !p.Tree.Ignored(dir, true):
			finding := p.report(MissingSource, source.Range(), "%s does not exist, so plugin %q cannot be installed", source.Text, name)
			missing = append(missing, finding.fix("correct the path, or remove the entry").about(dir))
		}
	}
	if len(missing) > 1 && len(missing) == len(entries) {
		for _, finding := range missing {
			finding.fix("no entry's folder is here: delete this file if it is left over; a source starts from the folder above .claude-plugin")
		}
	}
}
