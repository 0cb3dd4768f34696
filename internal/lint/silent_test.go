package lint

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// lintEach lints the files that filesFor returns for each text, and expects a finding of the rule for just the faulty texts.
func lintEach(t *testing.T, rule string, faulty, sound []string, filesFor func(text string) files) {
	t.Helper()
	tests := map[string]treeCase{}
	for _, text := range faulty {
		tests[text] = treeCase{filesFor(text), rule}
	}
	for _, text := range sound {
		tests[text] = treeCase{filesFor(text), ""}
	}
	lintTrees(t, nil, tests)
}

func hookOn(event, command string) string {
	return `{"hooks": {"` + event + `": [{"hooks": [{"type": "command", "command": ` + strconv.Quote(command) + `}]}]}}`
}

func TestDeadPermissionRules(t *testing.T) {
	const dead = "warning settings/dead-rule"
	inSettings := func(key string) func(string) files {
		return func(rules string) files {
			return files{".claude/settings.json": `{"permissions": {"` + key + `": ["` + strings.ReplaceAll(rules, " & ", `", "`) + `"]}}`}
		}
	}
	everywhere := []string{"mcp__a__:*", "mcp__a:*", "mcp__a__b:*", "Write(a/**)", "Bash(git add:*, git commit:*)", "Bash(git push*:*)", "Bash(*:*)"}
	sound := []string{
		"mcp__a__*", "mcp__a__get*", "Bash(rm -rf /*:*)", "Bash(ls *.md:*)", "Bash(npm run test:*)", "WebFetch(domain:a.example)",
		"WebFetch(*)", "mcp__a__:* & mcp__a", "Bash(a:*, b:*) & Bash",
	}
	approving := []string{"mcp__*", "mcp__a*", "mcp__a__b(c:*)", "Bash(git -C * status:*)"}
	for _, key := range []string{"ask", "deny"} {
		lintEach(t, dead, everywhere, sound, inSettings(key))
		lintEach(t, dead, []string{"mcp__a(*)", "WebFetch(https://a.example/*)", "Write(a) & Edit(a)"}, approving, inSettings(key))
	}
	lintEach(t, dead, everywhere, sound, inSettings("allow"))
	lintEach(t, dead, approving, []string{"Write(a) & Edit(a)"}, inSettings("allow"))

	inSkills := func(rules string) files {
		text := skill("allowed-tools: "+strings.ReplaceAll(rules, " & ", ", "), "")
		return files{"commands/a.md": text, "commands/b.md": text}
	}
	lintEach(t, dead, everywhere, sound, inSkills)
	lintEach(t, dead, approving, []string{"mcp__a__b(*)", "bash", "read(*)", "Write & Write(a)"}, inSkills)
}

func TestBashSyntaxUnderSh(t *testing.T) {
	const script = "hooks/start.cmd"
	for text, want := range map[string]string{
		": <<'END'\n@echo off\nEND\necho \"${BASH_SOURCE[0]}\"": "warning hooks/cannot-start",
		"#!/usr/bin/env sh\nset -euo pipefail":                  "warning hooks/cannot-start",
		"#!/bin/sh -e\necho \"${PWD//a/b}\"":                    "warning hooks/cannot-start",
		"#!/bin/sh\n[ a == b ] || true":                         "warning hooks/cannot-start",
		"#!/bin/sh\nset -o pipefail 2>/dev/null || true":        "",
		"#!/bin/sh\n[ -z \"$BASH_VERSION\" ] || source a":       "",
		"#!/bin/bash\necho \"${BASH_SOURCE[0]}\"":               "",
		":\necho \"${BASH_SOURCE:-$0}\" \"${PWD%/*}\" $((1))":   "",
		"@echo off\nsource a":                                   "",
	} {
		t.Run(text, func(t *testing.T) {
			inFolder(t, files{manifestPath: manifest, script: text, "hooks/hooks.json": hookOn("SessionEnd", `"${CLAUDE_PLUGIN_ROOT}/`+script+`"`)})
			assert.NoError(t, os.Chmod(script, 0o700))
			assert.Equal(t, want, ruleList(lint(t, Options{})))
		})
	}
}

func TestAdviceThatTheModelIsNotShown(t *testing.T) {
	const unseen = "warning hooks/unseen-output"
	run := func(runner, name string) func(string) files {
		return func(code string) files {
			return files{name: code + "\n", "hooks/hooks.json": hookOn("PostToolUse", runner+` "${CLAUDE_PLUGIN_ROOT}/`+name+`"`)}
		}
	}
	lintEach(t, unseen, []string{
		"note = f'You changed {1}. Run `make` now.'\nprint(note)", "note = (\n  'A schema changed. '\n  'Update the docs.'\n)\nprint(note)",
		"import sys\nprint('oops', file=sys.stderr)\nprint('Consider a test.')",
	}, []string{
		"print('Formatted 3 files')", "print('Run finished. Update complete.')", "print('ruff not found. Please add it.')",
		"import sys\nnote = 'Use the helper.'\nprint(note, file=sys.stderr)", "import json\nnote = 'Use the helper.'\nprint(json.dumps(note))",
	}, run("python3", "hooks/a.py"))
	lintEach(t, unseen, []string{"const tip = `Tip: Prefer small files.`;\nconsole.log(tip);"}, []string{"console.log('Checked the file');"},
		run("node", "hooks/a.js"))
	lintEach(t, unseen, []string{"note='Do not edit this by hand.'\necho \"$note\"", "echo 'Remember to run npm install.'"},
		[]string{"note='Do not edit this.'\necho \"$note\" >> log", "note='{\"systemMessage\": \"Hm. Use the helper.\"}'\necho \"$note\""},
		run("bash", "hooks/a.sh"))
}

func TestWhatABodyExpectsInVain(t *testing.T) {
	const options = `{"name": "demo", "userConfig": {"asked": {OPTION}, "given": {OPTION, "default": "a"}, ` +
		`"loose": {"type": "string", "title": "A", "description": "Optional"}, ` +
		`"needed": {OPTION, "required": true}, "secret": {OPTION, "sensitive": true}}}`
	lintEach(t, "warning skill/never-filled", []string{
		"!`git log -- [suspect-files]`", "!`git log <branch> --oneline`",
		"```sh\ncd \"${CLAUDE_PLUGIN_ROOT:-$HOME/.claude/plugins/demo}\"\n```", "Run `sh ${CLAUDE_SKILL_DIR:-.}/a.sh`.",
		"```\nA=${CLAUDE_PLUGIN_ROOT:+$CLAUDE_PLUGIN_ROOT/a}\n```",
		"Follow ${user_config.loose}.", "Follow ${user_config.lose}.", "Send ${user_config.secret}.",
	}, []string{
		"!`ls | tr -d [aeiou]`", "!`ls [a-z]*`", "!`git log -- app/[slug]`", "!`git log --grep '[skip]'`", "!`echo ${user_config.given}`",
		"```sh\ncd \"${CLAUDE_PLUGIN_ROOT:-$(find ~ -name demo)}\"\n```", "```sh\n#!/bin/sh\ncd ${CLAUDE_PLUGIN_ROOT:-.}\n```",
		"```sh\ntest -n \"${CLAUDE_PLUGIN_ROOT:-}\"\n```", "```sh\ncd \"${CLAUDE_PLUGIN_ROOT:-.}\" || cd \"${CLAUDE_PLUGIN_ROOT}\"\n```",
		"Beware of `${CLAUDE_PLUGIN_ROOT:-.}`.", "Follow ${user_config.given} and ${user_config.needed}.",
		"Follow ${user_config.asked}.",
		"Follow ${user_config.loose}. If it is unset, ask.", "```json\n{\"A\": \"${user_config.other}\"}\n```",
	}, func(body string) files {
		return files{
			manifestPath:        strings.ReplaceAll(options, "OPTION", `"type": "string", "title": "A", "description": "A"`),
			"skills/a/SKILL.md": skill("allowed-tools: Bash", body),
		}
	})
}

func TestFreeTextInAnInlineCommand(t *testing.T) {
	lintEach(t, "warning skill/raw-arguments", []string{"<commit message>", "[question]", "PROMPT [--max N]"},
		[]string{"<message-id>", "[branch]", "--message <text>", `"<text>"`}, func(hint string) files {
			return files{"commands/a.md": skill("argument-hint: '"+hint+"'", "!`echo $ARGUMENTS`")}
		})
}

func TestNamesOfBuiltInCommands(t *testing.T) {
	const hides = "warning skill/hides-built-in"
	lintTrees(t, nil, map[string]treeCase{
		"a project's":      {files{".claude/commands/help.md": "A", ".claude/commands/status.md": "B"}, hides},
		"in a subfolder":   {files{".claude/commands/team/help.md": "A"}, ""},
		"a built-in skill": {files{".claude/commands/review.md": "A"}, ""},
		"a plugin's name":  {files{"commands/help.md": skill("name: help", "")}, ""},
		"with a prefix":    {files{"commands/help.md": skill("", "")}, ""},
	})
}

func TestDisplayNamesOfModels(t *testing.T) {
	lintEach(t, "warning agent/unknown-model", []string{"Claude Sonnet 4.5", "claude-sonnet-4.5", "claude"},
		[]string{"claude-sonnet-4-5[1m]", "us.anthropic.claude-sonnet-4-5", "anthropic/claude-sonnet-4.5", "Sonnet"},
		func(model string) files { return files{"commands/a.md": skill("model: "+model, "")} })
}

func TestOrdersToRunWithoutBash(t *testing.T) {
	const order = "Run `npm test`."
	lintEach(t, "warning C8/no-shell", []string{
		order, "1. **Look:** run `git log -3` first.", "By default, review the changes from `git diff`. The user may name others.",
	}, []string{
		"Never run `git push`.", "Tell the author to run `npm test`.", "Run `npm test` if you have a shell.", "```\n" + order + "\n```",
		"## Output format\n\n" + order, "You get the output of `git diff`.", "Use `pnpm` in the advice.", "Run `checkAll` in your head.",
	}, func(body string) files { return files{"agents/a.md": agent("a", "tools: Read", body)} })
	lintEach(t, "", nil, []string{"Bash", "PowerShell"}, func(tool string) files {
		return files{"agents/a.md": agent("a", "tools: Read, "+tool, order)}
	})
}

func TestEntriesBesideAManifest(t *testing.T) {
	market := func(members string) files {
		return files{
			manifestPath: `{"name": "demo", "version": "1.9.0"}`, "commands/a.md": "A",
			".claude-plugin/marketplace.json": `{"name": "team", "owner": {"name": "Team"}, "plugins": [{"name": "demo", "source": "./", ` +
				members + `}]}`,
		}
	}
	lintEach(t, "error marketplace/conflicting-entry", []string{`"strict": false, "commands": "./commands"`},
		[]string{`"strict": false`, `"strict": true, "commands": "./commands"`}, market)
	lintEach(t, "warning marketplace/ignored-version", []string{`"version": "1.10.0"`}, []string{`"version": "1.9.0"`}, market)

	inFolder(t, market(`"strict": false, "commands": "./commands"`))
	inspection, err := Inspect(nil, 0, "")
	require.NoError(t, err)
	assert.Empty(t, inspection.Skills)
	require.Len(t, inspection.NotLoaded, 1)
	assert.Equal(t, manifestPath, inspection.NotLoaded[0].File)
}

func TestAWholeServerInDisallowedTools(t *testing.T) {
	lintEach(t, "warning C7/whole-server", []string{"mcp__a", "mcp__a__*"}, []string{"mcp__a__b"}, func(entry string) files {
		return files{"agents/a.md": agent("a", "disallowedTools: "+entry, "")}
	})
}
