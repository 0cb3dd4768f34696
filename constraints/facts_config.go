package constraints

import "hubspoke/internal/claude/versions"

// The rows on manifests, settings and MCP servers.
const (
	ManifestKeysTyped     FactID = "manifest-keys-typed"
	DefaultEnabledTyped   FactID = "default-enabled-typed"
	UserConfigOptions     FactID = "user-config-options"
	MistypedServerDropped FactID = "mistyped-server-dropped"
	ServerStartsInProject FactID = "server-starts-in-project"
	ServerHasNoShell      FactID = "server-has-no-shell"
	ServerStaysOn         FactID = "server-stays-on"
	InstallCopiesFolder   FactID = "install-copies-folder"
	BadSettingLosesFile   FactID = "bad-setting-loses-file"
	ProjectKeysIgnored    FactID = "project-keys-ignored"
	PluginKeysIgnored     FactID = "plugin-keys-ignored"
	MisplacedFilesIgnored FactID = "misplaced-files-ignored"

	SkillsPathIsFolder         FactID = "skills-path-is-folder"
	SkillsFileIsError          FactID = "skills-file-is-error"
	BadLanguageServerLosesFile FactID = "bad-language-server-loses-file"
	RuleNeverMatches           FactID = "rule-never-matches"
	FetchRuleNeedsDomain       FactID = "fetch-rule-needs-domain"
	PathRuleWarns              FactID = "path-rule-warns"
	InvalidRuleWarns           FactID = "invalid-rule-warns"
	LooseEntryConflicts        FactID = "loose-entry-conflicts"
	ManifestVersionWins        FactID = "manifest-version-wins"
	CommandsListReplaces       FactID = "commands-list-replaces"
	MissingPathIsError         FactID = "missing-path-is-error"
	TopManifestIgnored         FactID = "top-manifest-ignored"
	ServerFindsNoModule        FactID = "server-finds-no-module"
	EditorVariablesKept        FactID = "editor-variables-kept"
	ServerNeedsOption          FactID = "server-needs-option"
	DisablingNeedsExactName    FactID = "disabling-needs-exact-name"
	InstallRunsNoBuild         FactID = "install-runs-no-build"
	LanguageServerFileIsFixed  FactID = "language-server-file-is-fixed"
	SourceNeedsKind            FactID = "source-needs-kind"
	EntryTypedAsManifest       FactID = "entry-typed-as-manifest"
)

func configFacts() []Fact {
	always, tried := versions.All(), configReleases()
	pinned := releases(150, 217, 358)
	return []Fact{
		{
			ID: ManifestKeysTyped, Topic: "manifest", Holds: always, Measured: tried,
			Statement: "A malformed `userConfig`, `dependencies`, `channels`, `monitors`, `settings`, list of paths, " +
				"or inline command or server keeps the plugin from loading.",
		},
		{
			ID: DefaultEnabledTyped, Topic: "manifest", Holds: from(154), Measured: tried,
			Statement: "A `defaultEnabled` that is not true or false keeps the plugin from loading.",
		},
		{
			ID: UserConfigOptions, Topic: "manifest", Holds: from(271), Measured: tried,
			Statement: "An entry of `userConfig` may have `options`.",
		},
		{
			ID: SkillsPathIsFolder, Topic: "manifest", Holds: always, Measured: pinned,
			Statement: "A path under `skills` that names a file loads no skill, even if it is the `SKILL.md` at the plugin's top.",
		},
		{
			ID: SkillsFileIsError, Topic: "manifest", Holds: always, Measured: pinned,
			Statement: "A path under `skills` that names a `SKILL.md` in the `skills` folder marks the plugin as loaded with errors.",
		},
		{
			ID: BadLanguageServerLosesFile, Topic: "manifest", Holds: always, Measured: pinned,
			Statement: "One malformed entry in `.lsp.json`, or in a file named under `lspServers`, loses every language server in that file.",
		},
		{
			ID: CommandsListReplaces, Topic: "manifest", Holds: always, Measured: pinned,
			Statement: "A manifest's `commands` replaces the `commands` folder.",
		},
		{
			ID: MissingPathIsError, Topic: "manifest", Holds: always, Measured: pinned,
			Statement: "A missing path under `outputStyles`, `themes`, `workflows`, `monitors` or a command's `source` " +
				"marks the plugin as loaded with errors.",
		},
		{
			ID: TopManifestIgnored, Topic: "manifest", Holds: always, Measured: pinned,
			Statement: "A `plugin.json` at the plugin's top is not read, and the plugin is named after its folder.",
		},
		{
			ID: ServerFindsNoModule, Topic: "mcp", Holds: always, Measured: pinned,
			Statement: "A plugin's server gets no `PYTHONPATH`, so `python -m` does not find the plugin's modules.",
		},
		{
			ID: EditorVariablesKept, Topic: "mcp", Holds: always, Measured: pinned,
			Statement: "`${workspaceFolder}` and `${workspaceRoot}` in a server's command are not filled in.",
		},
		{
			ID: MistypedServerDropped, Topic: "mcp", Holds: always, Measured: tried,
			Statement: "A server with an unknown `type`, or a value of the wrong kind, is dropped. The others in its file load.",
		},
		{
			ID: ServerStartsInProject, Topic: "mcp", Holds: always, Measured: tried,
			Statement: "A plugin's server starts in the user's project, whatever its `cwd` says.",
		},
		{
			ID: ServerHasNoShell, Topic: "mcp", Holds: always, Measured: tried,
			Statement: "No shell reads a server's command: spaces, quotes, `~` and `$NAME` stay as they are. " +
				"`${CLAUDE_PLUGIN_ROOT}` is filled in only in a plugin, and only without a default.",
		},
		{
			ID: ServerStaysOn, Topic: "mcp", Holds: always, Measured: tried,
			Statement: "`disabled` and `enabled` in a server's entry do nothing, and `disabledMcpjsonServers` does not reach a plugin's server.",
		},
		{
			ID: InstallCopiesFolder, Topic: "mcp", Holds: always, Measured: tried,
			Statement: "Installing a plugin copies its own folder, and nothing that lies beside it.",
		},
		{
			ID: InstallRunsNoBuild, Topic: "mcp", Holds: always, Measured: pinned,
			Statement: "Installing a plugin does not run the `build` script of its `package.json`.",
		},
		{
			ID: ServerNeedsOption, Topic: "mcp", Holds: always, Measured: pinned,
			Statement: "A plugin's server does not start if it uses an option that `userConfig` lacks. " +
				"With no `userConfig` at all, it gets the placeholder as it stands.",
		},
		{
			ID: DisablingNeedsExactName, Topic: "mcp", Holds: always, Measured: pinned,
			Statement: "A name in `disabledMcpjsonServers` does nothing in another case, with `_` for `-`, or after `mcp__`.",
		},
		{
			ID: LanguageServerFileIsFixed, Topic: "settings", Holds: always, Measured: pinned,
			Statement: "Language servers are not read from `lsp.json`, or from a file in `.claude-plugin`.",
		},
		{
			ID: SourceNeedsKind, Topic: "marketplace", Holds: always, Measured: pinned,
			Statement: "A plugin cannot be installed if its source is an object without `source`, is of a kind such as `git` or `local`, " +
				"or lacks the `repo`, `url`, `path` or `package` that its kind needs.",
		},
		{
			ID: EntryTypedAsManifest, Topic: "marketplace", Holds: always, Measured: pinned,
			Statement: "A path or a part that would lose a manifest's plugin does the same in a marketplace's entry.",
		},
		{
			ID: BadSettingLosesFile, Topic: "settings", Holds: always, Measured: tried,
			Statement: "A malformed `permissions`, `env`, `statusLine` or `enabledPlugins` loses the whole settings file.",
		},
		{
			ID: RuleNeverMatches, Topic: "settings", Holds: always, Measured: pinned,
			Statement: "A permission rule does nothing if the tool's name is inexact, its bracket is open, it gives `Write` a path, " +
				"or it has words after `:*` or a wildcard before. Nor does an MCP rule with `:*`, with `(*)` in settings, " +
				"or, where it approves, with a wildcard in the server's name.",
		},
		{
			ID: FetchRuleNeedsDomain, Topic: "settings", Holds: always, Measured: pinned,
			Statement: "A `WebFetch` rule with a host or an address does nothing without `domain:`.",
		},
		{
			ID: PathRuleWarns, Topic: "settings", Holds: from(217), Unsettled: span(151, 216), Measured: pinned,
			Statement: "A `Write(path)` rule under `deny` gets a warning at each start, even beside `Edit(path)`.",
		},
		{
			ID: InvalidRuleWarns, Topic: "settings", Holds: from(358), Unsettled: span(218, 357), Measured: pinned,
			Statement: "A rule in settings that is skipped as invalid gets a warning at each start, even with `-p`.",
		},
		{
			ID: LooseEntryConflicts, Topic: "marketplace", Holds: always, Measured: pinned,
			Statement: "A plugin with a manifest does not load if its entry has `\"strict\": false` and lists `skills`, `commands`, `agents`, " +
				"`hooks` or `outputStyles`, whatever the manifest lists.",
		},
		{
			ID: ManifestVersionWins, Topic: "marketplace", Holds: always, Measured: pinned,
			Statement: "A plugin is installed under the `version` in its manifest, whatever its entry says.",
		},
		{
			ID: ProjectKeysIgnored, Topic: "settings", Holds: always, Measured: tried,
			Statement: "`mcpServers`, `disabledMcpServers`, lists of tools and hook events do nothing at the top of a project's settings.",
		},
		{
			ID: PluginKeysIgnored, Topic: "settings", Holds: always, Measured: tried,
			Statement: "A plugin's settings cannot hold `hooks`, `mcpServers`, `permissions` or `env`, and its manifest ignores unknown keys.",
		},
		{
			ID: MisplacedFilesIgnored, Topic: "settings", Holds: always, Measured: tried,
			Statement: "`hooks.json` is read only in a plugin's `hooks` folder, and `.mcp.json` only at the top of a plugin or project.",
		},
	}
}
