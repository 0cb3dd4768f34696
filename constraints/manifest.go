package constraints

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"hubspoke/internal/claude"
	"hubspoke/internal/claude/versions"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

var (
	invalidManifest = newRule("manifest/invalid", diag.Error,
		BadManifestLosesPlugin, StrictManifest, InlineHooksLosePlugin, DotPathLosesPlugin,
		ManifestKeysTyped, DefaultEnabledTyped, UserConfigOptions)
	missingPath     = newRule("manifest/missing-path", diag.Error, SkillsPathIsFolder, SkillsFileIsError, MissingPathIsError)
	unlistedAgent   = newRule("manifest/unlisted-agent", diag.Warning, AgentsListReplaces)
	unlistedCommand = newRule("manifest/unlisted-command", diag.Warning, CommandsListReplaces)
	unreadManifest  = newRule("manifest/misplaced", diag.Warning, TopManifestIgnored)
	misplacedFolder = newRule("manifest/misplaced-folder", diag.Error, ManifestFolderIgnored)
)

func checkManifest(p *pass) {
	for _, key := range []string{"agents", "commands", "skills", "hooks", "mcpServers", "lspServers"} {
		for _, value := range p.root.Declared(key) {
			if value.Kind == yamltree.String && !strings.Contains(value.Text, "://") {
				checkPath(p, key, value)
			}
		}
	}
	for _, value := range otherPaths(p.root) {
		// manifestShape reports a path that starts otherwise.
		if strings.HasPrefix(claude.Text(value), "./") && p.isAbsent(path.Join(p.root.Dir, value.Text)) {
			reportMissingPath(p, value).on(p.Holds(MissingPathIsError))
		}
	}
	checkManifestPlace(p)
	if p.root.Entry != nil {
		checkPartKeys(p, p.root.Entry)
	}
	manifest := p.root.Manifest
	if manifest == nil || manifest.Value == nil {
		return
	}
	switch name := manifest.Get("name"); {
	case claude.Text(name) == "":
		p.invalid(manifest.Value, versions.All(), "it has no name", `add "name"`)
	case strings.Contains(name.Text, " "):
		dashed := strings.ReplaceAll(name.Text, " ", "-")
		p.invalid(name, p.Holds(BadManifestLosesPlugin), "its name has a space", fmt.Sprintf("write %q", dashed))
	}
	if version := manifest.Get("version"); version != nil && version.Kind != yamltree.String {
		p.invalid(version, versions.All(), "version is not text", `write it as "1.0.0"`)
	}
	checkMetadata(p, manifest)
	checkManifestKeys(p, manifest)
	checkUnlisted(p, unlistedAgent, claude.Agent, AgentsListReplaces)
	checkUnlisted(p, unlistedCommand, claude.Command, CommandsListReplaces)
	checkMisplacedFolders(p, manifest)
}

// otherPaths returns the values that may be paths, and of which nothing is demanded here but that they exist.
func otherPaths(root *claude.Root) []*yamltree.Node {
	values := slices.Concat(root.Declared("outputStyles"), root.Declared("themes"), root.Declared("workflows"), root.Declared("monitors"))
	for _, experimental := range root.Declared("experimental") {
		values = slices.Concat(values, claude.OneOrMany(experimental.Get("themes")), claude.OneOrMany(experimental.Get("monitors")))
	}
	for _, commands := range root.Declared("commands") {
		for _, command := range commands.Pairs {
			values = append(values, command.Value.Get("source"))
		}
	}
	return values
}

// isAbsent reports whether a path is missing, and is not one that git leaves to a build.
func (p *pass) isAbsent(name string) bool {
	return p.Tree.Missing(name) && !p.Tree.Ignored(name, false) && !p.Tree.Ignored(name, true)
}

func reportMissingPath(p *pass, value *yamltree.Node) *Finding {
	return p.report(missingPath, value.Range(), "%s does not exist, so nothing loads from it", value.Text).
		fix("correct the path, or remove it").about(value.Text)
}

func checkManifestPlace(p *pass) {
	if p.root.Kind != claude.Plugin {
		return
	}
	misplaced := p.Tree.MisplacedManifest(p.root.Dir)
	isLost := func(part string) bool {
		return misplaced.Get(part) != nil && p.root.Entry.Get(part) == nil && !p.hasUsual(part)
	}
	// A marketplace's entry gives the plugin its name, which may be all that it needs.
	if misplaced != nil && (p.root.Entry == nil || slices.ContainsFunc(manifestParts, isLost)) {
		p.report(unreadManifest, misplaced.Value.Range(), "Claude Code does not read a plugin.json at the plugin's top").
			fix("move it to " + claude.ManifestPath).on(p.Holds(TopManifestIgnored))
	}
}

func checkMisplacedFolders(p *pass, manifest *claude.Config) {
	inner := path.Dir(manifest.Name)
	for _, folder := range []string{"agents", "commands", "skills", "hooks"} {
		misplaced := p.Tree.Lists(inner, folder) && (folder != "hooks" || p.Tree.Lists(path.Join(inner, folder), "hooks.json"))
		if misplaced && len(p.root.Declared(folder)) == 0 {
			p.report(misplacedFolder, manifest.Value.Range(), "nothing loads from .claude-plugin/%s", folder).
				fix("move the folder up, beside .claude-plugin").
				errorIf(!p.Tree.Lists(p.root.Dir, folder)).on(p.Holds(ManifestFolderIgnored)).about(folder)
		}
	}
}

// invalid reports a mistake in the manifest or the marketplace's entry for which the given versions refuse the whole plugin.
func (p *pass) invalid(at *yamltree.Node, set versions.Set, problem, fix string) *Finding {
	if p.root.Entry != nil && at.Source == p.root.Entry.Source {
		finding := p.report(badEntry, at.Range(), "plugin %q cannot be installed: %s", claude.Text(p.root.Entry.Get("name")), problem)
		set = set.And(p.Holds(EntryTypedAsManifest))
		if p.root.Manifest != nil {
			finding.droppingFile(p.root.Manifest.Name, set)
		}
		return finding.fix(fix).on(set).about(problem)
	}
	return p.report(invalidManifest, at.Range(), "the plugin does not load: %s", problem).fix(fix).on(set).dropping(set).about(problem)
}

func checkMetadata(p *pass, manifest *claude.Config) {
	strict := p.Holds(StrictManifest)
	if author := manifest.Get("author"); author != nil && claude.Text(author.Get("name")) == "" {
		finding := p.invalid(author, strict, "author is not an object with a name", `write "author": {"name": "…"}`)
		if author.Kind == yamltree.String && author.Text != "" {
			written := `"` + author.Text + `"`
			finding.replacing(manifest.Source, author.Position(), written, `{"name": `+written+"}")
		}
	}
	if value := manifest.Get("repository"); value != nil && value.Kind != yamltree.String {
		p.invalid(value, strict, "repository is not text", "give just the address")
	}
	if value := manifest.Get("keywords"); value != nil && value.Kind != yamltree.List {
		p.invalid(value, strict, "keywords is not a list", "put them in [ ]")
	}
	if value := manifest.Get("homepage"); value != nil && !strings.Contains(value.Text, ":") {
		p.invalid(value, strict, "homepage is not a URL", "give a full address, or remove the key")
	}
	if wrapped := claude.Key(manifest.Get("hooks"), "hooks"); wrapped != nil {
		p.report(malformedHook, wrapped.Range(), `these hooks do not fire: in a manifest, events stand directly under "hooks"`).
			fix(`remove the inner "hooks"`).on(p.Holds(WrappedInlineHooks)).dropping(p.Holds(InlineHooksLosePlugin))
	}
}

func checkPath(p *pass, key string, value *yamltree.Node) {
	written, file := value.Text, path.Join(p.root.Dir, value.Text)
	inManifest := p.root.Manifest != nil && value.Source == p.root.Manifest.Source
	switch {
	case key == "lspServers" && (!strings.HasPrefix(written, "./") || path.Ext(written) != ".json"):
		// manifestShape reports it.
	case written == ".":
		p.invalid(value, p.Holds(DotPathLosesPlugin), `the path "." does not start with "./"`, `write "./"`).renaming(value, written, "./")
	case !strings.HasPrefix(written, "./"):
		finding := p.invalid(value, p.Holds(BadManifestLosesPlugin), fmt.Sprintf(`the path %q does not start with "./"`, written),
			`give a path inside the plugin that starts with "./"`)
		if !p.Tree.Missing(file) && !path.IsAbs(written) && !strings.HasPrefix(written, "..") {
			finding.renaming(value, written, "./"+written)
		}
	case key == "agents" && path.Ext(written) != ".md":
		p.invalid(value, p.Holds(BadManifestLosesPlugin), fmt.Sprintf("agents takes Markdown files, and %q is none", written),
			"list each file, or remove the key so that agents/ is read").editing(p.mendAgentFolder(value)...)
	case p.isAbsent(file):
		reportMissingPath(p, value)
	case key == "skills" && path.Ext(written) == ".md" && !p.Tree.IsDir(file):
		checkSkillFile(p, value, file)
	case inManifest && key == "hooks" && path.Clean(written) == claude.HooksPath:
		p.report(hooksDeclaredTwice, value.Range(),
			"hooks/hooks.json loads by itself, and naming it too marks the plugin as loaded with errors").
			fix("remove it from the manifest").on(p.Holds(HooksTwiceIsError)).editing(removal(p.root.Manifest.Value, value)...)
	}
}

// checkSkillFile reports a file among a manifest's skills. One that lies in skills/ loads anyway.
func checkSkillFile(p *pass, value *yamltree.Node, file string) {
	written := value.Text
	outcome, fact := "nothing loads from "+written, SkillsPathIsFolder
	if p.loaded[file] && strings.HasPrefix(path.Clean(written), "skills/") {
		outcome, fact = written+" marks the plugin as loaded with errors", SkillsFileIsError
	}
	finding := p.report(missingPath, value.Range(), "skills takes folders, so %s", outcome).
		errorIf(fact == SkillsPathIsFolder).on(p.Holds(fact)).about(written)
	if path.Base(written) != "SKILL.md" {
		finding.fix("move the file to NAME/SKILL.md, and list that folder")
		return
	}
	folder := strings.TrimSuffix("./"+path.Dir(path.Clean(written)), ".")
	finding.fix(`leave out "SKILL.md"`).renaming(value, written, folder)
}

// removal returns the edit that deletes an object's member whose value is the given text, alone or in a list of one.
func removal(object, value *yamltree.Node) []diag.Edit {
	at := slices.IndexFunc(object.Pairs, func(pair yamltree.Pair) bool {
		return slices.Equal(claude.OneOrMany(pair.Value), []*yamltree.Node{value})
	})
	if at < 0 || len(object.Pairs) == 1 {
		return nil
	}
	text, start := object.Source.Text, object.Source.Offset(object.Pairs[at].Key.Position())
	if at+1 < len(object.Pairs) {
		return []diag.Edit{{Start: start, End: object.Source.Offset(object.Pairs[at+1].Key.Position())}}
	}
	end := len(strings.TrimRight(text[:strings.LastIndexByte(text, '}')], " \t\r\n"))
	return []diag.Edit{{Start: strings.LastIndexByte(text[:start], ','), End: end}}
}

// Unloaded returns the strays of a root that no other root loads.
func (g *Graph) Unloaded(root *claude.Root) []*claude.Definition {
	return slices.DeleteFunc(slices.Clone(root.Strays), func(stray *claude.Definition) bool { return g.loaded[stray.Path()] })
}

// checkUnlisted reports the files of a usual folder that the manifest's list of the same name leaves out.
func checkUnlisted(p *pass, rule *Rule, kind claude.Kind, fact FactID) {
	key := string(kind) + "s"
	var unlisted []string
	for _, stray := range p.Unloaded(p.root) {
		if stray.Kind == kind {
			unlisted = append(unlisted, strings.TrimPrefix(stray.Path(), p.root.Dir+"/"))
		}
	}
	if len(unlisted) > 0 {
		p.report(rule, claude.Key(p.root.Manifest.Value, key).Range(),
			"this list replaces the %s folder, and leaves out %s", key, list(unlisted)).
			fixf("add each file, or remove the key so that %s/ is read", key).on(p.Holds(fact)).about(strings.Join(unlisted, ","))
	}
}
