package constraints

import "hubspoke/internal/claude/versions"

// The rows on hooks as programs.
const (
	HookInputOnStdin        FactID = "hook-input-on-stdin"
	OnlyTwoBlocks           FactID = "only-two-blocks"
	HookOutputShape         FactID = "hook-output-shape"
	HookDecisionPlace       FactID = "hook-decision-place"
	HookOutputUnseen        FactID = "hook-output-unseen"
	HookPathSplits          FactID = "hook-path-splits"
	HookRunsInWorkingFolder FactID = "hook-runs-in-working-folder"
	HookCannotStart         FactID = "hook-cannot-start"
	ShellRefusesOptions     FactID = "shell-refuses-options"
	HookNeverApplies        FactID = "hook-never-applies"
	HyphenInPlainMatcher    FactID = "hyphen-in-plain-matcher"
	HookTimeoutInSeconds    FactID = "hook-timeout-in-seconds"
	BadHookLosesSettings    FactID = "bad-hook-loses-settings"
	HookInputReadOnce       FactID = "hook-input-read-once"
	ToolInputAsCalled       FactID = "tool-input-as-called"
	FailureCanBlock         FactID = "failure-can-block"
	SyntaxErrorBlocks       FactID = "syntax-error-blocks"
	HookOutputIsJSON        FactID = "hook-output-is-json"
	StopReasonUnseen        FactID = "stop-reason-unseen"
	StatusOneIsError        FactID = "status-one-is-error"
	ContinueFalseEndsTurn   FactID = "continue-false-ends-turn"
	HookShellIsSh           FactID = "hook-shell-is-sh"
)

// configReleases are the releases on which the facts about hooks as programs and about configuration were tried.
func configReleases() []versions.Version {
	return releases(150, 153, 154, 193, 195, 217, 270, 271, 358)
}

func hookFacts() []Fact {
	always, tried, pinned := versions.All(), configReleases(), releases(150, 217, 358)
	return []Fact{
		{
			ID: HookInputOnStdin, Topic: "hooks", Holds: always, Measured: tried,
			Statement: "A hook gets its input as JSON on standard input, and not in arguments, variables such as `$TOOL_INPUT`, " +
				"or blanks such as `{{tool_name}}`.",
		},
		{
			ID: HookInputReadOnce, Topic: "hooks", Holds: always, Measured: pinned,
			Statement: "A hook's standard input is empty once it has been read.",
		},
		{
			ID: ToolInputAsCalled, Topic: "hooks", Holds: always, Measured: pinned,
			Statement: "`tool_input` has the tool's own fields, such as `command` for Bash, `content` for Write and `new_string` for Edit, " +
				"under no other name.",
		},
		{
			ID: OnlyTwoBlocks, Topic: "hooks", Holds: always, Measured: tried,
			Statement: "Exit statuses 1 and 3 block nothing. Status 2 blocks, except on SessionStart, SubagentStart and PostToolUse, " +
				"and from an `async` hook.",
		},
		{
			ID: StatusOneIsError, Topic: "hooks", Holds: always, Measured: pinned,
			Statement: "A hook that exits with 1 or 3 is reported as an error, and the model does not get the text that it printed on " +
				"SessionStart.",
		},
		{
			ID: FailureCanBlock, Topic: "hooks", Holds: from(295), Measured: releases(150, 217, 294, 295, 358),
			Statement: "With `\"onFailure\": \"block\"`, exit status 1 counts as 2 on PreToolUse, PostToolUse and UserPromptSubmit.",
		},
		{
			ID: SyntaxErrorBlocks, Topic: "hooks", Holds: always, Measured: pinned,
			Statement: "A PreToolUse hook whose shell meets a syntax error blocks the call.",
		},
		{
			ID: HookOutputIsJSON, Topic: "hooks", Holds: always, Measured: pinned,
			Statement: "A decision does not count if its keys are bare or in single quotes, as JavaScript and Python print an object, " +
				"if a text in it has a quote or a line break that is not escaped, or if it is itself a JSON string.",
		},
		{
			ID: HookOutputShape, Topic: "hooks", Holds: always, Measured: tried,
			Statement: "A hook's JSON is ignored if `hookSpecificOutput` is left out or does not name the event, or a decision is unknown. " +
				"PreCompact, PostCompact and SessionEnd take no `hookSpecificOutput`.",
		},
		{
			ID: HookDecisionPlace, Topic: "hooks", Holds: always, Measured: tried,
			Statement: "A decision does not count on standard error, beside other text or another object, or under another event's key: " +
				"`permissionDecision` is for PreToolUse, and a `decision` object inside `hookSpecificOutput` for PermissionRequest.",
		},
		{
			ID: HookOutputUnseen, Topic: "hooks", Holds: always, Measured: tried,
			Statement: "The model is not shown plain text on the standard output of a PreToolUse or PostToolUse hook, even one that blocks, " +
				"nor the errors of one that exits with 1.",
		},
		{
			ID: StopReasonUnseen, Topic: "hooks", Holds: always, Measured: pinned,
			Statement: "The model is not shown the standard output of a Stop or SubagentStop hook that exits with 2.",
		},
		{
			ID: ContinueFalseEndsTurn, Topic: "hooks", Holds: always, Measured: pinned,
			Statement: "A Stop hook that prints `\"continue\": false` ends the turn: the model is not asked again, whatever `stopReason` says. " +
				"Nor is it after `\"continue\": true`.",
		},
		{
			ID: HookPathSplits, Topic: "hooks", Holds: always, Measured: tried,
			Statement: "Outside quotes, `${CLAUDE_PLUGIN_ROOT}` splits at a space in the path.",
		},
		{
			ID: HookRunsInWorkingFolder, Topic: "hooks", Holds: always, Measured: tried,
			Statement: "A hook runs in the folder that the model last changed to, not in the plugin's.",
		},
		{
			ID: HookCannotStart, Topic: "hooks", Holds: always, Measured: tried,
			Statement: "A hook does not run with `${CLAUDE_PLUGIN_ROOT}` in single quotes or in settings, with shell syntax beside `args`, " +
				"with an option that is not declared, or from a script whose `#!` line is missing or ends in CRLF.",
		},
		{
			ID: HookShellIsSh, Topic: "hooks", Holds: always, Measured: pinned,
			Statement: "`sh` runs a hook's command, even with `\"shell\": \"bash\"`, and any script without a `#!` line that the command starts.",
		},
		{
			ID: ShellRefusesOptions, Topic: "hooks", Holds: from(207), Measured: releases(150, 195, 206, 207, 217, 358),
			Statement: "A hook without `args` is refused if its command has `${user_config.KEY}`.",
		},
		{
			ID: HookNeverApplies, Topic: "hooks", Holds: always, Measured: tried,
			Statement: "A SessionStart hook does not fire with an `if`, with an unknown source as its matcher, or as a prompt or an agent. " +
				"A matcher that is an MCP server's name alone, or starts with `*` and goes on, matches no tool.",
		},
		{
			ID: HyphenInPlainMatcher, Topic: "hooks", Holds: from(195), Measured: tried,
			Statement: "A matcher with a hyphen and no wildcard must be a tool's whole name too.",
		},
		{
			ID: HookTimeoutInSeconds, Topic: "hooks", Holds: always, Measured: tried,
			Statement: "A hook's `timeout` is in seconds.",
		},
		{
			ID: BadHookLosesSettings, Topic: "hooks", Holds: span(150, 256), Measured: releases(150, 217, 252, 257, 270, 358),
			Statement: "One malformed hook loses the whole settings file, with its permissions.",
		},
	}
}
