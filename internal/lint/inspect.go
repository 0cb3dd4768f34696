package lint

import (
	"cmp"
	"slices"

	"hubspoke/constraints"
	"hubspoke/internal/claude"
	"hubspoke/internal/claude/frontmatter"
	"hubspoke/internal/claude/versions"
)

// Inspection is what one version of Claude Code loads.
type Inspection struct {
	Version versions.Version `json:"claude_code"`
	Contents
	// Loose is what would load from the loose files, once they are in a plugin. It is nil if there are none.
	Loose     *Contents   `json:"loose,omitempty"`
	NotLoaded []NotLoaded `json:"not_loaded"`
}

// Contents is what some files give to Claude Code.
type Contents struct {
	Agents  []LoadedAgent  `json:"agents"`
	Skills  []LoadedSkill  `json:"skills"`
	Hooks   []LoadedHook   `json:"hooks"`
	Servers []LoadedServer `json:"mcp_servers"`
}

func noContents() Contents {
	return Contents{[]LoadedAgent{}, []LoadedSkill{}, []LoadedHook{}, []LoadedServer{}}
}

// contentsOf returns where a root's files are listed.
func (in *Inspection) contentsOf(root *claude.Root) *Contents {
	if root.Kind != claude.Loose {
		return &in.Contents
	}
	if in.Loose == nil {
		in.Loose = new(noContents())
	}
	return in.Loose
}

// Loaded is what agents and skills have in common.
type Loaded struct {
	File string `json:"file"`
	// Name has no plugin prefix, and QualifiedName is what a model must call.
	Name          string `json:"name"`
	QualifiedName string `json:"qualified_name"`
	// Description is nil where the client finds none.
	Description *string `json:"description"`
	// HeaderLost reports that the file has a header which this version does not read.
	HeaderLost bool `json:"header_lost"`
	// CanDispatch reports that it has the Agent tool, and Dispatches names the agents that its text tells it to start.
	CanDispatch bool     `json:"can_dispatch"`
	Dispatches  []string `json:"dispatches"`
}

// LoadedAgent is an agent as the client has it.
type LoadedAgent struct {
	Loaded
	// Tools is the list as the client parsed it, or nil where it parsed none.
	Tools           []string `json:"tools"`
	DisallowedTools []string `json:"disallowed_tools"`
	EffectiveTools  []string `json:"effective_tools"`
	Model           string   `json:"model,omitempty"`
	Skills          []string `json:"skills"`
	Background      bool     `json:"background"`
	MainThread      bool     `json:"main_thread"`
}

// LoadedSkill is a skill or a command as the client has it.
type LoadedSkill struct {
	Loaded
	Kind           claude.Kind `json:"kind"`
	ModelInvocable bool        `json:"model_invocable"`
	Fork           bool        `json:"fork"`
	Agent          string      `json:"agent,omitempty"`
}

// LoadedHook is one handler.
type LoadedHook struct {
	File    string `json:"file"`
	Event   string `json:"event"`
	Matcher string `json:"matcher,omitempty"`
	Type    string `json:"type"`
	Runs    string `json:"runs"`
}

// LoadedServer is an MCP server, with the start of its tools' names.
type LoadedServer struct {
	File       string `json:"file"`
	Name       string `json:"name"`
	ToolPrefix string `json:"tool_prefix"`
}

// NotLoaded is a file from which nothing loads.
type NotLoaded struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Inspect returns what a version loads from the paths. Version 0 is the newest that the table or a saved probe knows.
func Inspect(paths []string, version versions.Version, saved string) (*Inspection, error) {
	areas, err := locate(paths)
	if err != nil {
		return nil, err
	}
	if version == 0 {
		known, err := areas[0].facts(saved)
		if err != nil {
			return nil, err
		}
		version = known.Newest
	}
	result := &Inspection{Version: version, Contents: noContents(), NotLoaded: []NotLoaded{}}
	files := 0
	for _, a := range areas {
		c, root, err := a.open(Options{Versions: versions.Only(version), Probe: saved}.withDefaults())
		if err != nil {
			return nil, err
		}
		files += c.filesRead(a.scopes)
		in := inspector{Inspection: result, table: c.options.Table, client: c.options.Table.Client(version)}
		in.add(c.graph, func(name string) (string, bool) { return a.show(name), c.asked(name) })
		for _, b := range c.builds {
			in.add(b.graph, func(name string) (string, bool) { return a.show(b.origin(name)), c.asked(b.origin(name)) })
		}
		for _, finding := range c.findings {
			if finding.StopsBuild {
				result.NotLoaded = append(result.NotLoaded, NotLoaded{a.show(finding.File), finding.Message})
			}
		}
		_ = root.Close()
	}
	if files == 0 {
		return nil, nothingFound(paths)
	}
	return result, nil
}

type inspector struct {
	*Inspection
	table  constraints.Table
	client claude.Client
	graph  *constraints.Graph
}

// add inspects a graph. show names a file for the user, and says whether it was asked for.
func (in inspector) add(graph *constraints.Graph, show func(string) (string, bool)) {
	in.graph = graph
	dropped := map[string]bool{}
	notLoaded := func(file, reason string) {
		if shown, asked := show(file); asked && !dropped[file] {
			in.NotLoaded = append(in.NotLoaded, NotLoaded{shown, reason})
		}
		dropped[file] = true
	}
	for _, finding := range constraints.Check(graph, in.table, func(string) versions.Set { return versions.Only(in.Version) }) {
		if finding.Drops.Contains(in.Version) {
			notLoaded(finding.Dropped, finding.Message)
		}
	}
	visible := func(file string) (string, bool) {
		shown, asked := show(file)
		return shown, asked && !dropped[file]
	}
	for _, root := range graph.Roots {
		if root.Manifest != nil && dropped[root.Manifest.Name] {
			continue
		}
		for _, node := range graph.Nodes(root) {
			if node.Kind == claude.Agent && root.Kind == claude.Project && node.HeaderOn(in.client) == nil {
				notLoaded(node.Path(), "a project's agent needs a header")
			}
			if file, ok := visible(node.Path()); ok {
				in.addNode(file, node)
			}
		}
		for _, stray := range graph.Unloaded(root) {
			notLoaded(stray.Path(), strayReason(stray))
		}
		in.addConfigured(root, visible)
	}
}

func strayReason(stray *claude.Definition) string {
	if stray.Root.Kind == claude.Plugin && stray.Kind != claude.Skill {
		return "the manifest's list leaves it out"
	}
	return "Claude Code does not look for it under this path"
}

func (in inspector) addNode(file string, node *constraints.Node) {
	contents := in.contentsOf(node.Root)
	header := node.HeaderOn(in.client)
	name := node.WrittenIn(header)
	if in.table.Holds(constraints.SkillNameDashed).Contains(in.Version) {
		name = node.NameFrom(header)
	}
	loaded := Loaded{
		File: file, Name: name, QualifiedName: node.Root.Qualify(name),
		HeaderLost: header == nil && node.Header != nil, Dispatches: in.graph.Dispatches(node),
	}
	if description := claude.Description(header); description != "" {
		loaded.Description = &description
	}

	if node.Kind == claude.Agent {
		tools := claude.ToolsIn(header)
		mode := claude.RunMode{MainThread: node.MainThread, Background: claude.IsTrue(header.Get("background"))}
		client := in.client
		client.Nesting = in.nests(constraints.Nesting, node)
		effective := tools.Effective(client, mode)
		loaded.CanDispatch = slices.Contains(effective, "Agent")
		contents.Agents = append(contents.Agents, LoadedAgent{
			Loaded: loaded, Tools: tools.Listed, DisallowedTools: append([]string{}, tools.Denied...), EffectiveTools: effective,
			Model: claude.Text(header.Get("model")), Skills: append([]string{}, frontmatter.Names(header.Get("skills"))...),
			Background: mode.Background, MainThread: mode.MainThread,
		})
		return
	}
	flag := header.Get("disable-model-invocation")
	manual := claude.IsTrue(flag) || claude.IsLooselyTrue(flag) && in.client.LooseBooleans
	skill := LoadedSkill{Loaded: loaded, Kind: node.Kind, Fork: header != nil && node.Forks()}
	skill.ModelInvocable = !manual && (loaded.Description != nil || header.Get("when_to_use") != nil || node.Root.Kind == claude.Project)
	skill.CanDispatch = true
	if skill.Fork {
		skill.Agent = node.Field("agent")
		skill.CanDispatch = in.nests(constraints.ForkNesting, node) && in.graph.CanDispatch(node)
	}
	contents.Skills = append(contents.Skills, skill)
}

// nests reports whether the version is known to give the Agent tool to a subagent or a fork of the node's root.
func (in inspector) nests(nesting constraints.FactID, node *constraints.Node) bool {
	return !in.table.Withholds(nesting, node.Root).Or(in.table.Fact(nesting).Unsettled).Contains(in.Version)
}

func (in inspector) addConfigured(root *claude.Root, visible func(string) (string, bool)) {
	contents := in.contentsOf(root)
	for _, set := range root.HookSets() {
		file, ok := visible(set.Events.Source.Name)
		for _, hook := range constraints.LoadedHooks(set) {
			text := func(key string) string { return claude.Text(hook.Handler.Get(key)) }
			if ok {
				action := cmp.Or(text("command"), text("prompt"), text("url"), text("tool"))
				contents.Hooks = append(contents.Hooks, LoadedHook{file, hook.Event, claude.Text(hook.Matcher), text("type"), action})
			}
		}
	}
	for _, server := range constraints.LoadedServers(root) {
		name := server.Text
		if root.Kind == claude.Plugin {
			name = "plugin_" + root.Name + "_" + name
		}
		if file, ok := visible(server.Source.Name); ok {
			contents.Servers = append(contents.Servers, LoadedServer{file, server.Text, "mcp__" + claude.MCPName(name) + "__"})
		}
	}
}
