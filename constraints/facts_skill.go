package constraints

import "hubspoke/internal/claude/versions"

// The facts about what the client does with the text of a skill or a command.
const (
	InlineShellRuns        FactID = "inline-shell-runs"
	InlineShellNeedsRule   FactID = "inline-shell-needs-rule"
	InlineShellNeedsBash   FactID = "inline-shell-needs-bash"
	InlineShellFailureEnds FactID = "inline-shell-failure-ends"
	ArgumentsFromZero      FactID = "arguments-from-zero"
	MissingArgumentKept    FactID = "missing-argument-kept"
	DollarEscape           FactID = "dollar-escape"
	AwkPrintKept           FactID = "awk-print-kept"
	BodyVariables          FactID = "body-variables"
	ProjectDirInSkills     FactID = "project-dir-in-skills"
	AgentBodyIsPlain       FactID = "agent-body-is-plain"
	CommandNeedsFullName   FactID = "command-needs-full-name"
	SkillKeysExact         FactID = "skill-keys-exact"
	SkillDescriptionCut    FactID = "skill-description-cut"
	SkillListBudget        FactID = "skill-list-budget"
	InlineScriptMustStart  FactID = "inline-script-must-start"
	OtherPlaceholdersKept  FactID = "other-placeholders-kept"
	NamesakeHidden         FactID = "namesake-hidden"
	ModelWorksInProject    FactID = "model-works-in-project"
	InstalledUnderVersion  FactID = "installed-under-version"
	InlineShellIsVerbatim  FactID = "inline-shell-is-verbatim"
	UnsetOptionKept        FactID = "unset-option-kept"
	RuleSeesQuotes         FactID = "rule-sees-quotes"
	ScriptsLackFolders     FactID = "scripts-lack-folders"
	TopSkillHidesOthers    FactID = "top-skill-hides-others"

	ProjectSkillReplacesCommand FactID = "project-skill-replaces-command"
	PluginSkillReplacesCommand  FactID = "plugin-skill-replaces-command"
)

func skillBodyFacts() []Fact {
	measured := releases(150, 162, 163, 195, 196, 209, 210, 217, 358)
	always := func(id FactID, statement string) Fact {
		return Fact{ID: id, Topic: "skill", Holds: versions.All(), Measured: measured, Statement: statement}
	}
	since := func(patch int, id FactID, statement string) Fact {
		return Fact{ID: id, Topic: "skill", Holds: from(patch), Measured: measured, Changelog: releases(patch), Statement: statement}
	}
	pinned := func(id FactID, statement string) Fact {
		return Fact{ID: id, Topic: "skill", Holds: versions.All(), Measured: releases(150, 217, 358), Statement: statement}
	}
	return []Fact{
		pinned(NamesakeHidden, "Of two with one name, a plugin's command hides its skill, and a skill in `skills` hides one in a listed "+
			"folder. In a project, the skill hides the command. A command with `disable-model-invocation` hides nothing from the model."),
		pinned(ProjectSkillReplacesCommand, "A project's skill called `status` takes the place of the built-in `/status`. "+
			"A plugin's skill without a `name` does not."),
		{
			ID: PluginSkillReplacesCommand, Topic: "skill", Holds: span(150, 215),
			Measured:  releases(150, 183, 202, 209, 213, 215, 216, 217, 358),
			Statement: "A plugin's skill with `name: status` takes the place of the built-in `/status`.",
		},
		pinned(InlineShellIsVerbatim, "Arguments are put into an inline command without quoting, so a quote in them ends the skill, "+
			"unless they stand in a quoted here-document. Nothing fills in a blank such as `[files]`."),
		pinned(UnsetOptionKept, "`${user_config.KEY}` stays as it is in a skill or an agent if the option has no value or is not declared. "+
			"A sensitive option is replaced by a notice."),
		pinned(RuleSeesQuotes, "A rule approves an inline command only if both have their quotes in the same places. "+
			"Only the program's own name may be quoted in the command and bare in the rule."),
		pinned(ScriptsLackFolders, "A script that the model or an inline command starts has none of `CLAUDE_PLUGIN_ROOT`, "+
			"`CLAUDE_PLUGIN_DATA`, `CLAUDE_SKILL_DIR` and `CLAUDE_PROJECT_DIR` in its environment."),
		pinned(TopSkillHidesOthers, "If a plugin has `skills/SKILL.md`, a skill in a folder beside it loads only if the manifest lists it."),
		always(InlineShellRuns, "A skill's inline command, which is `!` and backticks after a space or a fence opened with `!`, "+
			"runs as the skill loads, even inside another fence."),
		always(InlineShellNeedsRule, "An inline command that does more than read, and that no rule approves, ends the skill. Nobody is asked."),
		always(InlineShellNeedsBash, "Short of a rule for all of Bash, an inline command is refused if it has `$(…)` or an unknown variable "+
			"for an argument, uses `case`, writes to a file or reads outside the project."),
		always(InlineShellFailureEnds, "An inline command runs in the project's folder, and if it fails the skill does not load."),
		pinned(InlineScriptMustStart, "A skill does not load if its inline command ends with a script that is missing or not executable. "+
			"It does load if another command follows the script after `;` or `|`."),
		pinned(ModelWorksInProject, "After a plugin's skill has loaded, Read and Bash still take a relative path from the user's project."),
		pinned(InstalledUnderVersion, "Installing copies a plugin to `~/.claude/plugins/cache/MARKETPLACE/NAME/VERSION`. "+
			"Nothing goes to `~/.claude/plugins/NAME`, or to the `skills`, `agents` or `commands` of a `.claude` folder."),
		always(ArgumentsFromZero, "`$0` in a skill becomes its first argument and `$1` its second, even inside a fence."),
		since(210, MissingArgumentKept, "`$5` in a skill stays as it is when there is no such argument, and is not deleted."),
		since(163, DollarEscape, "`\\$1` in a skill reaches the model as `$1`."),
		{
			ID: AwkPrintKept, Topic: "skill", Holds: from(340), Unsettled: span(337, 339),
			Measured:  releases(150, 162, 163, 195, 196, 209, 210, 217, 278, 323, 333, 336, 340, 358),
			Statement: "In `awk '{print $1}'` the `$1` is not taken for an argument.",
		},
		always(BodyVariables, "`${CLAUDE_PLUGIN_ROOT}` is filled in only in a plugin and `${CLAUDE_SKILL_DIR}` only in a skill, "+
			"both only with braces and no fallback, and `$ARGUMENTS` only without. The model's shell has neither folder's variable."),
		pinned(OtherPlaceholdersKept, "`${1}`, `${2:-main}`, `$ARGUMENT`, `{{args}}`, `{baseDir}` and `${SKILL_DIR}` are not filled in. "+
			"`$name` is, without braces, if `arguments` lists the name: `argument-hint` is not enough."),
		since(196, ProjectDirInSkills, "`${CLAUDE_PROJECT_DIR}` is filled in in a project's skill."),
		always(AgentBodyIsPlain, "In an agent, `$ARGUMENTS` is not filled in and an inline command is not run."),
		always(CommandNeedsFullName, "A plugin's command in a subfolder is `plugin:folder:name`. "+
			"Neither `plugin:name`, nor another prefix, nor an agent's name calls a command."),
		always(SkillKeysExact, "Keys such as `when-to-use`, `allowedTools` and `disable_model_invocation` do nothing in a skill, "+
			"nor do `triggers`, `aliases` and `permissionMode`."),
		always(SkillDescriptionCut, "The model is shown the first 1,536 characters of a skill's `description` and `when_to_use`."),
		always(SkillListBudget, "In a context of 200,000 tokens the model's list of skills holds at most 8,000 characters. "+
			"Further skills are listed by name alone."),
	}
}
