package claude

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"hubspoke/internal/text/yamltree"
)

// Place says where a root is.
type Place struct {
	Kind RootKind
	Dir  string
	// Name is the folder's own name, which Dir lacks at the top of the tree.
	Name   string
	Market *Config
	Entry  *yamltree.Node
	// Files are the files of a loose root. Unless Certain, those that do not look like definitions are passed over.
	Files   []string
	Certain bool
}

// manyFiles is where huge pages start to save more than they cost.
const manyFiles = 500

// Load reads the roots at the given places.
func (t *Tree) Load(places ...Place) []*Root {
	loaders := make([]*loader, len(places))
	ForEach(places, func(i int, place Place) {
		l := &loader{Tree: t, Root: &Root{Kind: place.Kind, Dir: place.Dir, Market: place.Market, Entry: place.Entry}, seen: map[string]bool{}}
		switch place.Kind {
		case Plugin:
			l.plugin(place.Name)
		case Project:
			l.project()
		case Loose:
			l.loose(place)
		}
		loaders[i] = l
	})
	var files []pending
	for _, l := range loaders {
		files = append(files, l.pending...)
	}
	if len(files) >= manyFiles {
		useHugePages()
	}
	ForEach(files, func(_ int, p pending) { p.parse(t.read(p.path)) })
	roots := make([]*Root, len(loaders))
	for i, l := range loaders {
		roots[i] = l.Root
		commandFolders := l.looseCommandFolders()
		for _, p := range l.pending {
			switch {
			case p.Err != nil, p.doubtful && !p.looksDefined() && !p.isBareCommandIn(commandFolders):
			case p.stray:
				l.Strays = append(l.Strays, p.Definition)
			default:
				l.Definitions = append(l.Definitions, p.Definition)
			}
		}
	}
	return roots
}

// pending is a definition that is listed but not yet read.
type pending struct {
	*Definition
	path            string
	stray, doubtful bool
}

func (p pending) looksDefined() bool {
	header := p.Header
	if p.Kind == Agent {
		return header.Get("name") != nil && header.Get("description") != nil || header.Get("tools") != nil
	}
	// The pages of a documentation site have a description too, under a title.
	isPage := p.Root.Kind == Loose && header.Get("title") != nil && header.Get("argument-hint") == nil
	return header.Get("description") != nil && !isPage || header.Get("allowed-tools") != nil
}

// looseCommandFolders returns the folders in which some header shows that the files are commands.
func (l *loader) looseCommandFolders() map[string]bool {
	folders := map[string]bool{}
	for _, p := range l.pending {
		if l.Kind == Loose && p.Kind == Command && p.looksDefined() {
			folders[path.Dir(p.path)] = true
		}
	}
	return folders
}

// isBareCommandIn reports whether the file lies among commands and has no header, which a command does not need.
func (p pending) isBareCommandIn(folders map[string]bool) bool {
	return p.Header == nil && folders[path.Dir(p.path)] && !isInactive(path.Base(p.path))
}

type loader struct {
	*Tree
	*Root
	pending []pending
	seen    map[string]bool
}

func (l *loader) add(kind Kind, file, namespace string) {
	l.queue(pending{Definition: &Definition{Kind: kind, Root: l.Root, namespace: namespace}, path: file})
}

// addSkill adds a skill that does not lie among commands, where it would keep its name.
func (l *loader) addSkill(file string) {
	l.queue(pending{Definition: &Definition{Kind: Skill, Root: l.Root, dashed: l.Kind == Plugin}, path: file})
}

func (l *loader) addStray(kind Kind, file string) {
	l.queue(pending{Definition: &Definition{Kind: kind, Root: l.Root}, path: file, stray: true, doubtful: true})
}

func (l *loader) queue(p pending) {
	if !l.seen[p.path] {
		l.seen[p.path] = true
		l.pending = append(l.pending, p)
	}
}

func (l *loader) config(name string, role Role) *Config {
	if l.seen[name] {
		return nil
	}
	l.seen[name] = true
	config := l.ReadConfig(name, role)
	if config != nil {
		l.Configs = append(l.Configs, config)
	}
	return config
}

func (l *loader) at(name string) string { return path.Join(l.Dir, name) }

// paths returns the paths that the plugin declares under a key.
func (l *loader) paths(key string) []string {
	var paths []string
	for _, value := range l.Declared(key) {
		sources := []*yamltree.Node{value}
		for _, command := range value.Pairs {
			sources = append(sources, command.Value.Get("source"))
		}
		for _, source := range sources {
			if name := l.at(Text(source)); Text(source) != "" && Within(name, l.Dir) && !strings.HasPrefix(name, "..") {
				paths = append(paths, name)
			}
		}
	}
	return paths
}

func (l *loader) plugin(folderName string) {
	l.Manifest = l.config(l.at(ManifestPath), ManifestRole)
	l.Name = cmp.Or(Text(l.Manifest.Get("name")), Text(l.Entry.Get("name")), folderName)

	// A manifest's agents and commands replace the usual folder, while its skills add to it.
	for _, name := range l.paths("agents") {
		l.agents(name)
	}
	if l.Manifest.Get("agents") == nil && l.Entry.Get("agents") == nil {
		l.agents(l.at("agents"))
	} else if l.Manifest.Get("agents") != nil {
		for _, file := range l.Markdown(l.at("agents")) {
			l.addStray(Agent, file)
		}
	}
	for _, name := range l.paths("commands") {
		l.commands(name)
	}
	if l.Manifest.Get("commands") == nil && l.Entry.Get("commands") == nil {
		l.commands(l.at("commands"))
	} else if l.Manifest.Get("commands") != nil {
		l.strayCommands(l.at("commands"))
	}
	for _, name := range l.paths("skills") {
		if l.IsDir(name) {
			l.skills(name, false)
		}
	}
	l.skills(l.at("skills"), true)
	if file := l.at("SKILL.md"); !l.IsDir(l.at("skills")) && l.Read(file) != nil {
		l.addSkill(file)
	}

	for _, name := range append([]string{l.at(HooksPath)}, l.paths("hooks")...) {
		l.hooks(l.config(name, HooksRole))
	}
	for _, holder := range []HookSet{{Config: l.Manifest, Events: l.Manifest.Get("hooks")}, {Config: l.Market, Events: l.Entry.Get("hooks")}} {
		for _, inline := range OneOrMany(holder.Events) {
			if inline.Kind == yamltree.Map {
				l.hookSets = append(l.hookSets, HookSet{Config: holder.Config, Events: cmp.Or(inline.Get("hooks"), inline)})
			}
		}
	}
	l.pluginServers()
	l.config(l.at("settings.json"), SettingsRole)
}

// MisplacedManifest returns the plugin.json at the top of a folder that has none in its place, unless it seems to be another program's.
func (t *Tree) MisplacedManifest(dir string) *Config {
	has := func(name string) bool { return t.Lists(dir, name) }
	if !has("plugin.json") || !t.Missing(path.Join(dir, ManifestPath)) || has(".cursor-plugin") || has(".codex-plugin") {
		return nil
	}
	files := slices.Concat(t.Markdown(path.Join(dir, "agents")), t.Markdown(path.Join(dir, "commands")), t.Markdown(path.Join(dir, "skills")))
	isForCopilot := func(file string) bool { return strings.HasSuffix(file, ".agent.md") }
	if len(files) == 0 || slices.ContainsFunc(files, isForCopilot) {
		return nil
	}
	config := t.ReadConfig(path.Join(dir, "plugin.json"), ManifestRole)
	if schema := Text(config.Get("$schema")); config.Get("name") == nil || schema != "" && !strings.Contains(schema, "claude") {
		return nil
	}
	return config
}

func (l *loader) project() {
	l.agents(l.at(".claude/agents"))
	l.commands(l.at(".claude/commands"))
	l.skills(l.at(".claude/skills"), true)
	l.hooks(l.config(l.at(".claude/settings.json"), SettingsRole))
	l.hooks(l.config(l.at(".claude/settings.local.json"), SettingsRole))
	l.servers(l.config(l.at(".mcp.json"), ServersRole))
}

// LooseKind returns what a folder such as agents, subagents or commands-ja is named for, or "".
func LooseKind(folder string) Kind {
	switch word, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(folder), "sub-"), "slash-"), "-"); word {
	case "agents", "subagents":
		return Agent
	case "commands":
		return Command
	}
	return ""
}

func (l *loader) loose(place Place) {
	for _, file := range place.Files {
		if path.Ext(file) == ".json" {
			l.looseConfig(file)
		} else if kind := looseKindOf(place, file); kind != "" {
			l.queue(pending{Definition: &Definition{Kind: kind, Root: l.Root}, path: file, doubtful: !place.Certain && kind != Skill})
		}
	}
}

// looseKindOf goes by the folders from the place down. It returns "" for the other files among skills.
func looseKindOf(place Place, file string) Kind {
	if path.Base(file) == "SKILL.md" {
		return Skill
	}
	kind := Agent
	for folder := range strings.SplitSeq(path.Dir(place.Name+"/"+strings.TrimPrefix(file, place.Dir+"/")), "/") {
		switch {
		case strings.HasPrefix(folder, "commands") || LooseKind(folder) == Command:
			return Command
		case LooseKind(folder) == Agent:
			kind = Agent
		case folder == "skills" && !place.Certain:
			kind = ""
		}
	}
	return kind
}

func (l *loader) looseConfig(file string) {
	switch name := path.Base(file); {
	case strings.Contains(name, "hooks"):
		l.hooks(l.config(file, HooksRole))
	case strings.HasPrefix(name, "settings"):
		l.hooks(l.config(file, SettingsRole))
	case strings.Contains(name, "mcp"):
		l.servers(l.config(file, ServersRole))
	}
}

// filesAt returns the Markdown files in a folder, or the one file that a manifest names.
func (l *loader) filesAt(name string) []string {
	if isMarkdown(name) && !l.IsDir(name) {
		if l.Ignored(name, false) || l.Read(name) == nil {
			return nil
		}
		return []string{name}
	}
	return l.Markdown(name)
}

// namespace returns the subfolders between a folder and a file in it, as a prefix for a name.
func namespace(dir, file string) string {
	if dir == file || path.Dir(file) == dir {
		return ""
	}
	return strings.ReplaceAll(strings.TrimPrefix(path.Dir(file), dir+"/"), "/", ":") + ":"
}

func (l *loader) agents(dir string) {
	for _, file := range l.filesAt(dir) {
		switch {
		case l.Kind == Plugin:
			l.add(Agent, file, namespace(dir, file))
		case path.Ext(file) == ".md":
			l.add(Agent, file, "")
		default:
			l.addStray(Agent, file)
		}
	}
}

func (l *loader) commands(dir string) {
	files := l.filesAt(dir)
	skillFolders := map[string]bool{}
	for _, file := range files {
		if path.Base(file) == "SKILL.md" {
			skillFolders[path.Dir(file)] = true
		}
	}
	for _, file := range files {
		if path.Base(file) == "SKILL.md" {
			l.add(Skill, file, "")
		} else if !skillFolders[path.Dir(file)] {
			l.add(Command, file, namespace(dir, file))
		}
	}
}

// strayCommands adds the commands that a manifest's list leaves out. In a subfolder, a file with no header may be only a part of one.
func (l *loader) strayCommands(dir string) {
	for _, file := range l.Markdown(dir) {
		if !isInactive(path.Base(file)) {
			l.queue(pending{Definition: &Definition{Kind: Command, Root: l.Root}, path: file, stray: true, doubtful: path.Dir(file) != dir})
		}
	}
}

// skills adds the skills in a folder, which in a plugin may itself be one skill.
func (l *loader) skills(dir string, usual bool) {
	entries := l.list(dir)
	isSkill := func(e entry) bool { return !e.isDir && path.Base(e.path) == "SKILL.md" }
	if at := slices.IndexFunc(entries, isSkill); at >= 0 && l.Kind == Plugin {
		l.addSkill(entries[at].path)
		for _, e := range entries {
			if usual && e.isDir {
				l.straySkills(e)
			}
		}
		return
	}
	listings := make([][]entry, len(entries))
	ForEach(entries, func(i int, e entry) {
		if e.isDir {
			listings[i] = l.list(e.path)
		}
	})
	for i, e := range entries {
		if at := slices.IndexFunc(listings[i], isSkill); at >= 0 {
			l.addSkill(listings[i][at].path)
		} else if usual {
			l.straySkills(e)
		}
	}
}

// isInactive reports whether a name says that the file or folder is not meant to load.
func isInactive(name string) bool {
	name = strings.ToLower(name)
	return name[0] == '_' || name[0] == '.' || name == "readme.md" || strings.Contains(name, "template") || strings.HasPrefix(name, "archive")
}

func (l *loader) straySkills(e entry) {
	if isInactive(path.Base(e.path)) {
		return
	}
	if !e.isDir && isMarkdown(e.path) {
		l.addStray(Skill, e.path)
	} else if e.isDir {
		for _, file := range l.Markdown(e.path) {
			if strings.EqualFold(path.Base(file), "SKILL.md") {
				l.addStray(Skill, file)
			}
		}
	}
}

func (l *loader) hooks(config *Config) {
	if events := config.Get("hooks"); events != nil {
		l.hookSets = append(l.hookSets, HookSet{Config: config, Events: events})
	}
}

func (l *loader) pluginServers() {
	l.servers(l.config(l.at(".mcp.json"), ServersRole))
	for _, value := range l.Declared("mcpServers") {
		switch {
		case value.Kind == yamltree.Map:
			l.addServers(value)
		case path.Ext(value.Text) == ".json":
			l.servers(l.config(l.at(value.Text), ServersRole))
		default:
			l.OpaqueServers = true // a bundle
		}
	}
}

func (l *loader) servers(config *Config) {
	if config != nil {
		l.OpaqueServers = l.OpaqueServers || config.Value == nil
		l.addServers(config.Value)
	}
}

func (l *loader) addServers(n *yamltree.Node) {
	for _, server := range Pairs(cmp.Or(n.Get("mcpServers"), n)) {
		if server.Value.Kind == yamltree.Map {
			l.Servers = append(l.Servers, server.Key)
		}
	}
}
