package constraints

import (
	"fmt"
	"slices"

	"hubspoke/internal/claude"
	"hubspoke/internal/text/yamltree"
)

// sourceKeys gives the keys that each long-standing kind of source needs. Newer versions know further kinds.
var sourceKeys = map[string][]string{"github": {"repo"}, "url": {"url"}, "git-subdir": {"url", "path"}, "npm": {"package"}}

// mistakenKinds are kinds of source that only a marketplace can have, or nothing at all, each with what to write instead.
var mistakenKinds = map[string]string{
	"git": `write "url"`, "gitlab": `write "url", and give the repository's address under "url"`,
	"local": toFolder, "directory": toFolder, "path": toFolder, "file": toFolder,
}

const toFolder = `write the folder itself, as in "source": "./plugin"`

// checkSourceObject checks a source that is not a folder's path.
func checkSourceObject(p *pass, name string, source *yamltree.Node) {
	report := func(problem, fix string) *Finding {
		return p.report(badEntry, source.Range(), "%s%s, so plugin %q cannot be installed", badSource, problem, name).
			fix(fix).on(p.Holds(SourceNeedsKind)).about(badSource + problem + " in " + name)
	}
	kind := claude.Text(source.Get("source"))
	lacking := slices.IndexFunc(sourceKeys[kind], func(key string) bool { return claude.Text(source.Get(key)) == "" })
	switch misnamed := claude.Key(source, "type"); {
	case kind == "" && misnamed != nil && sourceKeys[claude.Text(source.Get("type"))] != nil:
		report(`names its kind under "type"`, `rename the key to "source"`).replacing(source.Source, misnamed.Position(), `"type"`, `"source"`)
	case kind == "":
		report("does not name its kind", `write an object such as {"source": "github", "repo": "owner/name"}`)
	case mistakenKinds[kind] != "":
		report(fmt.Sprintf("has the unknown kind %q", kind), mistakenKinds[kind])
	case lacking >= 0:
		report(fmt.Sprintf("lacks %q", sourceKeys[kind][lacking]), fmt.Sprintf("add it: a source of kind %q needs it", kind))
	}
}
