package lint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNamesThatAreOnlySpokenOf(t *testing.T) {
	const full, bare, gone = "`subagent_type: \"demo:critic\"`", "`subagent_type: \"critic\"`", "`subagent_type: \"demo:judge\"`"
	critic := files{"agents/critic.md": agent("critic", "tools: Read", "")}
	for _, place := range []func(string) files{
		func(text string) files { return with(critic, checking("", text)) },
		func(text string) files {
			return with(critic, with(checking("", "Follow `notes.md`."), files{"skills/check/notes.md": text}))
		},
	} {
		lintEach(t, "error C3/bare-name", []string{
			"## Troubleshooting\n\nIf the build breaks, launch the Agent tool with " + bare + ".",
			"Call the Agent tool with " + full + ".\n\nAfter the edits, call it again with " + bare + ".",
			"If the file is not found, call the Agent tool with " + bare + ".",
			"Changed files: " + bare,
			"| Problem | Agent |\n|---|---|\n| Style | " + bare + " |",
		}, []string{
			"| Error | Cause |\n|---|---|\n| No such agent | " + bare + " lacks its prefix |",
			"Passing " + bare + " gives an error.", bare + " will not work.", "| Not found | " + bare + " without its prefix |",
			"- Plugin: " + full + "\n- Manual: " + bare, "Use " + full + ".\nOtherwise use " + bare + ".",
			"You probably wrote " + bare + ".",
			"## Known issues\n\n- " + bare + " finds nobody.",
			"Call the Agent tool with " + full + ". Should it be not found, call it with " + bare + ".",
			"Call the Agent tool with " + full + " (or " + bare + ").",
			"Call the Agent tool with " + full + ".\n\nAfter a manual install:\n\n```\nAgent(subagent_type=\"critic\")\n```",
		}, place)
		lintEach(t, "error C3/unknown-agent", []string{"## Changelog\n\nCall the Agent tool with " + gone + " to draft it."}, []string{
			"## [3.1.0]\n\n- Added " + gone, gone + " → " + full, gone + " is now " + full + ".",
			"- 3.1: dropped " + gone + ".", "## Release notes\n\n### 1.0\n\n- New: " + gone, gone + " was renamed in 3.1.",
		}, place)
	}
}

func TestAPassageWithBothSpellingsIsNotEdited(t *testing.T) {
	inFolder(t, with(checking("", `Use subagent_type: "demo:critic" here and subagent_type: "critic" at home.`),
		files{manifestPath: manifest, "agents/critic.md": agent("critic", "tools: Read", "")}))
	findings := lint(t, Options{}).Findings
	require.Len(t, findings, 1)
	assert.Empty(t, findings[0].Edits)
}

func TestStepsThatAreNotTheReaders(t *testing.T) {
	own := []string{
		"When invoked:\n\n1. ", "## Steps\n\n- ", "If the user asks for more:\n\n- ", "Make sure that you:\n- ", "Your job is to:\n- ",
		"Ask the user to wait, then:\n\n- ", "## What you do\n\n- ", "## What CI does\n\nLittle.\n\n## Your part\n\n",
		"- Flag jobs that:\n  - hang\n- ", "Flag jobs that:\n\n- hang\n\n", "# Sample checker\n\n## Steps\n\n",
	}
	others := []string{
		"Report any job that:\n\n- hangs\n- ", "Things to look for:\n- ", "1. Flag jobs that:\n   - hang\n   - ",
		"Tell the author to do this:\n\n1. ", "Have the user take these steps.\n\n1. ", "If it breaks, ask them to:\n- ",
		"## What the nightly job does\n\n1. ", "## For maintainers\n\n### Releases\n\n", "The installer will:\n- ",
		"A finished plan looks like this:\n\n1. ", "Contributors: ", "<!--\n", "## Steps for the user\n\n- ",
	}
	for rule, step := range map[string]string{
		"C8/no-shell": "Run `npm test`.", "C8/no-write": "Create `a.md`.", "skill/relative-path": "Read `guides/a.md`.",
	} {
		lintEach(t, "warning "+rule, own, others, func(leadIn string) files {
			return files{"agents/a.md": agent("a", "tools: Read", leadIn+step), "guides/a.md": ""}
		})
	}
	reader := func(text string) files {
		return files{"agents/a.md": agent("a", "tools: Read", text), "guides/a.md": ""}
	}
	lintEach(t, "warning C8/no-shell", nil, []string{"Format every tip as:\n\n- Run `npm test`."}, reader)
	lintEach(t, "warning C8/no-write", []string{"## Output\n\nCreate `a.md`."}, []string{"## Fixes\n\nCreate `a.md`."}, reader)
	lintEach(t, "warning skill/relative-path", []string{"## Report template\n\nRead `guides/a.md` to the user."}, nil, reader)
}

func TestPathsThatTheTextPlaces(t *testing.T) {
	lintEach(t, "warning skill/relative-path", []string{
		"Read [guides/a.md](guides/a.md).", "Read [the guide](guides/a.md).", "Read `guides/a.md`. Logs are one level up.",
	}, []string{
		"Read [`guides/a.md`](../guides/a.md).", "Read [guides/a.md][guide].", "Read `guides/a.md`, one level up from here.",
		"A hook will run `scripts/count.py` at the start.", "Fetch the sources and change into that folder.\n\nRun `scripts/count.py`.",
	}, func(text string) files {
		return files{"commands/go.md": skill("", text), "guides/a.md": "", "scripts/count.py": ""}
	})
}

func TestHiddenErrorsOfCommandsThatCannotFail(t *testing.T) {
	lintEach(t, "warning skill/shell-fails", []string{"ls -l plans", "date -d yesterday", "git status"},
		[]string{"pwd", "date -u +%Y", "ls -A", "ls .", "whoami", "uname -s"},
		func(command string) files { return checking("allowed-tools: Bash", "!`"+command+" 2>/dev/null`") })
}

func TestCommandsThatNeedNotExist(t *testing.T) {
	lintEach(t, "warning skill/unknown-command", []string{
		"`/demo:a` is gone; suggest `/demo:b`.", "Create a branch, and suggest `/demo:a`.", "Run `claude -p /demo:a`.",
	}, []string{
		"`/demo:a` has been retired.", "This replaces `/demo:a`.", "Write `skills/a/SKILL.md`.\n\nLater, people type `/demo:a`.",
		"This adds the command `/demo:a`.", "Run `podman run -v /demo:cached box`.",
	}, func(text string) files { return checking("", text) })
}
