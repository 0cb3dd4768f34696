package constraints

import (
	"slices"

	"hubspoke/internal/claude/versions"
)

// The rows of the table.
const (
	Nesting                   FactID = "nesting"
	UnlistedAgentTool         FactID = "unlisted-agent-tool"
	MainThreadDispatches      FactID = "main-thread-dispatches"
	MainThreadListBinds       FactID = "main-thread-list-binds"
	DepthSetting              FactID = "depth-setting"
	SkillsPreload             FactID = "skills-preload"
	MissingSkillDropped       FactID = "missing-skill-dropped"
	ManualSkillDropped        FactID = "manual-skill-dropped"
	PrefixRequired            FactID = "prefix-required"
	NamesFolded               FactID = "names-folded"
	ForkAgentType             FactID = "fork-agent-type"
	BackgroundDenies          FactID = "background-denies"
	BackgroundLosesTools      FactID = "background-loses-tools"
	ForkNesting               FactID = "fork-nesting"
	ForkAgentFallsBack        FactID = "fork-agent-falls-back"
	AgentNeedsFork            FactID = "agent-needs-fork"
	ThreeLevels               FactID = "three-levels"
	PluginNeedsReload         FactID = "plugin-needs-reload"
	NewAgentNotFound          FactID = "new-agent-not-found"
	NewSkillFolderNeedsReload FactID = "new-skill-folder-needs-reload"
	ProjectMCPInherited       FactID = "project-mcp-inherited"
	PluginMCPPrefixed         FactID = "plugin-mcp-prefixed"
	PluginAgentServersIgnored FactID = "plugin-agent-servers-ignored"
	ServerWildcard            FactID = "server-wildcard"
	DeniesWholeServer         FactID = "denies-whole-server"
	InheritsTools             FactID = "inherits-tools"
	UnlistedToolWithheld      FactID = "unlisted-tool-withheld"
	UnknownToolDropped        FactID = "unknown-tool-dropped"
	RefusesWithoutTools       FactID = "refuses-without-tools"
	SubagentLosesTools        FactID = "subagent-loses-tools"
	ToolPatternIgnored        FactID = "tool-pattern-ignored"
	StopBlockRepeats          FactID = "stop-block-repeats"
	StopContextContinues      FactID = "stop-context-continues"
	StopPromptRepeats         FactID = "stop-prompt-repeats"
	LostHeaderGrantsAll       FactID = "lost-header-grants-all"
	HeaderEndsAtDashes        FactID = "header-ends-at-dashes"
	SkipsBOM                  FactID = "skips-bom"
	RetriesCRLF               FactID = "retries-crlf"
	ExpandsTabs               FactID = "expands-tabs"
	LooseBooleans             FactID = "loose-booleans"
	ProjectAgentNeedsFields   FactID = "project-agent-needs-fields"
	ProjectAgentColon         FactID = "project-agent-colon"
	PluginAgentFieldsIgnored  FactID = "plugin-agent-fields-ignored"
	UnknownModelSent          FactID = "unknown-model-sent"
	FableAlias                FactID = "fable-alias"
	SkillDisallowsTools       FactID = "skill-disallows-tools"
	SkillNeedsFolder          FactID = "skill-needs-folder"
	SkillNeedsDescription     FactID = "skill-needs-description"
	SkillNameDashed           FactID = "skill-name-dashed"
	HooksNeedWrapper          FactID = "hooks-need-wrapper"
	WrappedInlineHooks        FactID = "wrapped-inline-hooks"
	BadHookLosesFile          FactID = "bad-hook-loses-file"
	MessageDisplayEvent       FactID = "message-display-event"
	DirectoryAddedEvent       FactID = "directory-added-event"
	ModelSwitchEvents         FactID = "model-switch-events"
	SkillShellEvent           FactID = "skill-shell-event"
	InterruptEvent            FactID = "interrupt-event"
	MatcherSeesName           FactID = "matcher-sees-name"
	MatcherLists              FactID = "matcher-lists"
	HooksTwiceIsError         FactID = "hooks-twice-is-error"
	BadManifestLosesPlugin    FactID = "bad-manifest-loses-plugin"
	StrictManifest            FactID = "strict-manifest"
	InlineHooksLosePlugin     FactID = "inline-hooks-lose-plugin"
	DotPathLosesPlugin        FactID = "dot-path-loses-plugin"
	AgentsListReplaces        FactID = "agents-list-replaces"
	BOMLosesManifest          FactID = "bom-loses-manifest"
	BOMLosesHooks             FactID = "bom-loses-hooks"
	MalformedServerDropped    FactID = "malformed-server-dropped"
	ManifestFolderIgnored     FactID = "manifest-folder-ignored"
	BadEntrySparesMarketplace FactID = "bad-entry-spares-marketplace"
	TopMarketplaceIgnored     FactID = "top-marketplace-ignored"
)

// Facts returns the built-in table. Each call returns a new copy.
func Facts() Table {
	always, sampled := versions.All(), releases(150, 172, 200, 217, 240, 265, 290, 315, 340, 358)
	spotChecked := releases(150, 216, 217, 218, 219, 257, 358)
	// Every other fact that changes was tried on these, which include the releases on both sides of each change.
	bisected := releases(
		150, 152, 153, 154, 157, 162, 163, 170, 172, 185, 186, 190, 191, 195, 199, 200, 207, 208, 216, 217, 218, 219,
		220, 221, 222, 224, 228, 238, 239, 240, 243, 245, 246, 247, 250, 251, 252, 257, 258, 265, 273, 277, 278, 280,
		281, 287, 290, 301, 302, 303, 305, 308, 315, 323, 325, 326, 329, 331, 332, 333, 334, 335, 336, 340, 346, 358,
	)
	return Table{Newest: release(358), Facts: slices.Concat([]Fact{
		{
			ID: Nesting, Topic: "C1", Holds: span(172, 216).Or(from(219)), Measured: bisected, Changelog: releases(172, 217, 219),
			Statement: "A subagent that lists or inherits the Agent tool gets it.",
		},
		{
			ID: UnlistedAgentTool, Topic: "C1", Holds: always, Measured: sampled,
			Statement: "An agent whose `tools` leave out Agent, or whose `disallowedTools` name it, cannot dispatch.",
		},
		{
			ID: MainThreadDispatches, Topic: "C1", Holds: always, Measured: sampled,
			Statement: "An agent that the `agent` setting makes the main thread can dispatch.",
		},
		{
			ID: MainThreadListBinds, Topic: "C1", Holds: always, Measured: spotChecked,
			Statement: "A main thread whose `tools` say `Agent(a, b)` can dispatch only those agents.",
		},
		{
			ID: DepthSetting, Topic: "C1", Holds: from(217), Measured: spotChecked,
			Statement: "`CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH` under `env` in a project's settings decides how deep subagents nest.",
		},
		{
			ID: SkillsPreload, Topic: "C2", Holds: always, Measured: sampled,
			Statement: "The body of each skill in an agent's `skills` is put into its context.",
		},
		{
			ID: MissingSkillDropped, Topic: "C2", Holds: always, Measured: sampled,
			Statement: "An entry of `skills` that names no skill is dropped silently.",
		},
		{
			ID: ManualSkillDropped, Topic: "C2", Holds: always, Measured: sampled,
			Statement: "A skill with `disable-model-invocation: true` is not preloaded.",
		},
		{
			ID: PrefixRequired, Topic: "C3", Holds: always, Measured: sampled,
			Statement: "A plugin's agent is found only as `plugin:name`; the bare name is a tool error.",
		},
		{
			ID: NamesFolded, Topic: "C3", Holds: always, Measured: sampled,
			Statement: "Case, `_`, `-` and spaces in an agent's name are ignored when it is looked up.",
		},
		{
			ID: ForkAgentType, Topic: "C3", Holds: from(302), Measured: bisected,
			Statement: "`fork` is a built-in agent type.",
		},
		{
			ID: BackgroundDenies, Topic: "C4", Holds: span(150, 185), Measured: bisected, Changelog: releases(186),
			Statement: "A background subagent is denied, without a question, any tool that needs approval.",
		},
		{
			ID: BackgroundLosesTools, Topic: "C4", Holds: always, Measured: sampled,
			Statement: "A background subagent never gets CronCreate, CronDelete or CronList.",
		},
		{
			ID: ForkNesting, Topic: "C5", Holds: span(172, 216).Or(from(219)), Measured: bisected, Changelog: releases(172, 217, 219),
			Statement: "A skill with `context: fork` gets the Agent tool.",
		},
		{
			ID: ForkAgentFallsBack, Topic: "C5", Holds: always, Measured: sampled,
			Statement: "A forked skill whose `agent` is bare or unknown runs as a general agent with every tool.",
		},
		{
			ID: AgentNeedsFork, Topic: "C5", Holds: always, Measured: sampled,
			Statement: "A skill's `agent` does nothing without `context: fork`.",
		},
		{
			ID: ThreeLevels, Topic: "C5", Holds: from(219), Measured: bisected, Changelog: releases(219),
			Statement: "Subagents nest three levels deep; the third gets no Agent tool.",
		},
		{
			ID: PluginNeedsReload, Topic: "C6", Holds: always, Measured: sampled,
			Statement: "A plugin's new or edited agents and skills load only after `/reload-plugins` or a restart.",
		},
		{
			ID: NewAgentNotFound, Topic: "C6", Holds: always, Measured: sampled,
			Statement: "A project agent written during a headless turn is not found in that turn.",
		},
		{
			ID: NewSkillFolderNeedsReload, Topic: "C6", Holds: always, Measured: sampled,
			Statement: "A skill written into a project that had no `.claude` folder at the start is not found in that turn.",
		},
		{
			ID: ProjectMCPInherited, Topic: "C7", Holds: always, Measured: sampled,
			Statement: "A subagent can call the tools of a server in the project's `.mcp.json`.",
		},
		{
			ID: PluginMCPPrefixed, Topic: "C7", Holds: always, Measured: sampled,
			Statement: "A plugin server's tools are named `mcp__plugin_PLUGIN_SERVER__TOOL`; the short name grants nothing.",
		},
		{
			ID: PluginAgentServersIgnored, Topic: "C7", Holds: always, Measured: sampled,
			Statement: "`mcpServers` in a plugin's agent is ignored.",
		},
		{
			ID: ServerWildcard, Topic: "C7", Holds: from(163), Measured: bisected,
			Statement: "`mcp__SERVER` or `mcp__SERVER__*` in `tools` grants all of that server's tools.",
		},
		{
			ID: DeniesWholeServer, Topic: "C7", Holds: from(178), Measured: releases(150, 177, 178, 217, 358), Changelog: releases(178),
			Statement: "`mcp__SERVER` or `mcp__SERVER__*` in `disallowedTools` removes all of that server's tools.",
		},
		{
			ID: InheritsTools, Topic: "C8", Holds: always, Measured: sampled,
			Statement: "An agent without `tools` inherits every tool, whatever `allowed-tools` says.",
		},
		{
			ID: UnlistedToolWithheld, Topic: "C8", Holds: always, Measured: releases(150, 217, 358),
			Statement: "An agent whose `tools` leave out Bash or Write does not get that tool.",
		},
		{
			ID: UnknownToolDropped, Topic: "C8", Holds: always, Measured: sampled,
			Statement: "A name in `tools` that is no tool is dropped silently.",
		},
		{
			ID: RefusesWithoutTools, Topic: "C8", Holds: from(208), Measured: bisected, Changelog: releases(208),
			Statement: "An agent none of whose `tools` resolves is refused, instead of running with no tools.",
		},
		{
			ID: SubagentLosesTools, Topic: "C8", Holds: always, Measured: sampled,
			Statement: "A subagent never gets AskUserQuestion, EnterPlanMode, ExitPlanMode or ScheduleWakeup.",
		},
		{
			ID: ToolPatternIgnored, Topic: "C8", Holds: always, Measured: sampled,
			Statement: "A pattern such as `Bash(git *)` stands for the whole tool, in `tools` and in `disallowedTools`.",
		},
		{
			ID: StopBlockRepeats, Topic: "C9", Holds: always, Measured: sampled, Changelog: releases(143),
			Statement: "A Stop hook that blocks is run again at the next stop; a tool call resets the cap of 8 rounds.",
		},
		{
			ID: StopContextContinues, Topic: "C9", Holds: from(163), Measured: bisected, Changelog: releases(163),
			Statement: "A Stop hook's `hookSpecificOutput.additionalContext` continues the turn as a block does.",
		},
		{
			ID: StopPromptRepeats, Topic: "C9", Holds: always, Measured: releases(150, 217, 358),
			Statement: "A Stop hook of type `prompt` continues the turn each time that its judge answers `\"ok\": false`.",
		},
		{
			ID: LostHeaderGrantsAll, Topic: "header", Holds: always, Measured: sampled,
			Statement: "With an unreadable header, a plugin's agent loads with every tool, and a project's agent does not load.",
		},
		{
			ID: HeaderEndsAtDashes, Topic: "header", Holds: always, Measured: sampled,
			Statement: "A header ends at the first `---`, even in the middle of a line.",
		},
		{
			ID: SkipsBOM, Topic: "file", Holds: from(239), Measured: bisected,
			Statement: "A header after a UTF-8 byte order mark is read.",
		},
		{
			ID: RetriesCRLF, Topic: "header", Holds: from(333), Measured: bisected,
			Statement: "A header that is not strict YAML is also mended when its lines end in CRLF.",
		},
		{
			ID: ExpandsTabs, Topic: "header", Holds: from(163), Measured: bisected,
			Statement: "A header may be indented with tabs.",
		},
		{
			ID: LooseBooleans, Topic: "header", Holds: from(218), Measured: bisected, Changelog: releases(218),
			Statement: "`yes`, `on` and `1` are true in a skill's `disable-model-invocation`.",
		},
		{
			ID: ProjectAgentNeedsFields, Topic: "agent", Holds: always, Measured: sampled,
			Statement: "A project's agent loads only with both `name` and `description`.",
		},
		{
			ID: ProjectAgentColon, Topic: "agent", Holds: from(218), Measured: bisected,
			Statement: "A project's agent with `:` in its name does not load.",
		},
		{
			ID: PluginAgentFieldsIgnored, Topic: "agent", Holds: always, Measured: sampled,
			Statement: "`hooks` and `permissionMode` in a plugin's agent are ignored.",
		},
		{
			ID: UnknownModelSent, Topic: "agent", Holds: always, Measured: sampled,
			Statement: "A `model` that is no alias goes to the API unchanged.",
		},
		{
			ID: FableAlias, Topic: "agent", Holds: from(170), Measured: releases(150, 152, 169, 170, 217, 358),
			Statement: "`fable` is an alias for a model.",
		},
		{
			ID: SkillDisallowsTools, Topic: "skill", Holds: from(152), Measured: releases(150, 152, 169, 170, 217, 358), Changelog: releases(152),
			Statement: "Once a skill is called, a tool in its `disallowed-tools` is denied.",
		},
		{
			ID: SkillNeedsFolder, Topic: "skill", Holds: always, Measured: sampled,
			Statement: "A skill loads only from `skills/NAME/SKILL.md`.",
		},
		{
			ID: SkillNeedsDescription, Topic: "skill", Holds: always, Measured: sampled,
			Statement: "A plugin's skill without a description is left out of the model's list.",
		},
		{
			ID: SkillNameDashed, Topic: "skill", Holds: always, Measured: releases(150, 152, 169, 170, 217, 358),
			Statement: "In the name of a plugin's skill, each character but A-Z, a-z, 0-9 and `_` becomes `-`. " +
				"The folder's own name then calls and preloads nothing, and a name that two skills get reaches only one. " +
				"Commands and a project's skills keep their names.",
		},
		{
			ID: HooksNeedWrapper, Topic: "hooks", Holds: always, Measured: sampled,
			Statement: "A hook file without a top-level `hooks` key loads no hook.",
		},
		{
			ID: WrappedInlineHooks, Topic: "hooks", Holds: always, Measured: spotChecked,
			Statement: "Hooks in a manifest do not fire if a second `hooks` key wraps their events.",
		},
		{
			ID: BadHookLosesFile, Topic: "hooks", Holds: span(150, 256), Measured: bisected,
			Statement: "One unknown event or malformed hook loses every hook in a plugin's hook file.",
		},
		{
			ID: MessageDisplayEvent, Topic: "hooks", Holds: from(152), Measured: bisected,
			Statement: "MessageDisplay is a hook event.",
		},
		{
			ID: DirectoryAddedEvent, Topic: "hooks", Holds: from(219), Measured: bisected,
			Statement: "DirectoryAdded is a hook event.",
		},
		{
			ID: ModelSwitchEvents, Topic: "hooks", Holds: from(251), Measured: bisected,
			Statement: "PreModelSwitch and PostModelSwitch are hook events.",
		},
		{
			ID: SkillShellEvent, Topic: "hooks", Holds: from(332), Measured: bisected,
			Statement: "PreSkillShellCommand is a hook event.",
		},
		{
			ID: InterruptEvent, Topic: "hooks", Holds: from(335), Measured: bisected,
			Statement: "Interrupt is a hook event.",
		},
		{
			ID: MatcherSeesName, Topic: "hooks", Holds: always, Measured: sampled,
			Statement: "A matcher is compared with the tool's name alone, and case counts.",
		},
		{
			ID: MatcherLists, Topic: "hooks", Holds: from(191), Measured: bisected,
			Statement: "A matcher may separate tools with commas, or put spaces around `|`.",
		},
		{
			ID: HooksTwiceIsError, Topic: "hooks", Holds: span(150, 279), Measured: bisected,
			Statement: "A manifest that names `hooks/hooks.json` makes the plugin load with errors.",
		},
		{
			ID: BadManifestLosesPlugin, Topic: "manifest", Holds: always, Measured: sampled,
			Statement: "A name with a space, a path without `./` or a folder in `agents` keeps the plugin from loading.",
		},
		{
			ID: StrictManifest, Topic: "manifest", Holds: span(150, 325), Measured: bisected,
			Statement: "A malformed `author`, `description`, `homepage`, `license`, `repository` or `keywords` keeps the plugin from loading.",
		},
		{
			ID: InlineHooksLosePlugin, Topic: "manifest", Holds: span(150, 256), Measured: bisected,
			Statement: "Malformed `hooks` in a manifest keep the plugin from loading.",
		},
		{
			ID: DotPathLosesPlugin, Topic: "manifest", Holds: span(150, 220), Measured: bisected,
			Statement: "The path `.` in a manifest keeps the plugin from loading.",
		},
		{
			ID: AgentsListReplaces, Topic: "manifest", Holds: always, Measured: sampled,
			Statement: "A manifest's `agents` replaces the `agents` folder.",
		},
		{
			ID: BadEntrySparesMarketplace, Topic: "marketplace", Holds: always, Measured: releases(150, 217, 358),
			Statement: "A marketplace can be added even if some entries lack a name or a valid source.",
		},
		{
			ID: TopMarketplaceIgnored, Topic: "marketplace", Holds: always, Measured: releases(150, 217, 358),
			Statement: "A folder with its `marketplace.json` at the top cannot be added as a marketplace. The file can, by its own path.",
		},
		{
			ID: BOMLosesManifest, Topic: "file", Holds: span(150, 245), Measured: bisected,
			Statement: "A byte order mark in `plugin.json` keeps the plugin from loading.",
		},
		{
			ID: BOMLosesHooks, Topic: "file", Holds: always, Measured: sampled,
			Statement: "A byte order mark in a plugin's hook file loses all its hooks.",
		},
		{
			ID: MalformedServerDropped, Topic: "mcp", Holds: always, Measured: sampled,
			Statement: "An MCP server with no `command`, or with a `url` but no `type`, is dropped, " +
				"as is a plugin's `.mcp.json` with a byte order mark.",
		},
		{
			ID: ManifestFolderIgnored, Topic: "manifest", Holds: always, Measured: sampled,
			Statement: "Agents, skills and hooks inside `.claude-plugin` are not found.",
		},
	}, skillBodyFacts(), hookFacts(), configFacts())}
}

func release(patch int) versions.Version { return versions.New(2, 1, patch) }
func from(patch int) versions.Set        { return versions.From(release(patch)) }
func span(first, last int) versions.Set  { return versions.Between(release(first), release(last)) }

func releases(patches ...int) []versions.Version {
	list := make([]versions.Version, len(patches))
	for i, patch := range patches {
		list[i] = release(patch)
	}
	return list
}
