package lint

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
)

const (
	checkSkill = "skills/check/SKILL.md"
	// runScript is the one file of a verdict's plugin that is executable.
	runScript = "skills/check/scripts/run.sh"
)

// verdict lints a plugin, and returns its errors and warnings as "severity rule". Backticks are written as ´.
func verdict(t *testing.T, tree files, rewrite func(string) string) string {
	t.Helper()
	all := files{"skills/check/references/style.md": "Style.", runScript: "true", "scripts/top.sh": "true"}
	maps.Copy(all, tree)
	if _, isProject := tree[".claude/settings.json"]; isProject {
		all = maps.Clone(tree)
	} else {
		all[manifestPath] = manifest
	}
	for name, text := range all {
		all[name] = rewrite(strings.ReplaceAll(text, "´", "`"))
	}
	inFolder(t, all)
	if all[runScript] != "" {
		require.NoError(t, os.Chmod(runScript, 0o755))
	}
	var found []string
	for _, f := range lint(t, Options{}).Findings {
		if f.Severity != diag.Note {
			found = append(found, string(f.Severity)+" "+f.Rule)
		}
	}
	return strings.Join(found, ", ")
}

func assertVerdicts(t *testing.T, want string, trees ...files) {
	t.Helper()
	for _, tree := range trees {
		assert.Equal(t, want, verdict(t, tree, func(text string) string { return text }), "%q", tree)
		assert.Equal(t, want, verdict(t, tree, strings.NewReplacer("\n", "\r\n").Replace), "with CRLF: %q", tree)
	}
}

func checking(fields, body string) files { return files{checkSkill: skill(fields, body)} }

func inProject(settings, fields, body string) files {
	return files{".claude/settings.json": settings, ".claude/" + checkSkill: skill(fields, body), ".claude/skills/check/a.sh": "true"}
}

func TestInlineCommands(t *testing.T) {
	const approved = "allowed-tools: Bash(make *), Bash(cat:*)"
	assertVerdicts(t, "error skill/shell-refused",
		checking("", "A !´npm test´ and !´git push´"),
		checking("", "´´´!\ngit status\ngit fetch\n´´´"),
		checking("", "´´´markdown\n結果:　!´gh pr view´\n´´´"),
		checking(approved, "!´make && npm test´"),
		checking(approved, "!´makeself´"),
		checking(approved, "!´make $(pwd)´"),
		checking(approved, "!´make ${GOAL:-all}´"),
		checking(approved, "!´make > log´"),
		checking(approved, "!´cat ${CLAUDE_SKILL_DIR}/references/style.md´"),
		checking("allowed-tools: Bash(make)", "!´make all´"),
		files{"commands/go.md": skill("", "!´${CLAUDE_PLUGIN_ROOT}/scripts/top.sh´")},
		inProject("{}", "", "!´npm test´"),
	)
	assertVerdicts(t, "warning skill/shell-fails", checking("", "!´cat plan.md 2>/dev/null´"), checking("", "Wow !´it's´"))
	assertVerdicts(t, "error skill/shell-fails", checking("allowed-tools: Bash(bash *)", "!´bash scripts/run.sh´"))
	assertVerdicts(t, "",
		checking("", "!´git log --oneline | head -5´ !´node --version´ !´ls plans 2>/dev/null || echo none´ !´grep a b 2>/dev/null´"),
		checking("", "Use ´format!´ and ´if !´ or ´a´; \\!´npm test´ and x=!´npm test´ stay."),
		checking(approved, "!´make´ !´timeout 5 make $ARGUMENTS 2>&1 | tail -1´ !´echo \"in $(pwd)\"´"),
		checking("allowed-tools: Bash", "!´npm test $(pwd) > log´"),
		checking("allowed-tools: Bash(${CLAUDE_SKILL_DIR}/scripts/run.sh:*)", "!´\"${CLAUDE_SKILL_DIR}/scripts/run.sh\" a´"),
		checking("shell: powershell", "!´Get-Date´"),
		inProject(`{"permissions": {"allow": ["Bash(npm test:*)"]}}`, "", "!´npm test´ !´cat ${CLAUDE_SKILL_DIR}/a.sh´"),
	)
}

func TestInlineScriptsThatCannotStart(t *testing.T) {
	running := func(command string) files { return checking("allowed-tools: Bash", "!´"+command+"´") }
	assertVerdicts(t, "error skill/shell-fails",
		running("bash ${CLAUDE_PLUGIN_ROOT}/scripts/gone.sh"),
		running(`cd src && python3 "${CLAUDE_SKILL_DIR}/gone.py" $ARGUMENTS && echo done`),
		running("cat ${CLAUDE_SKILL_DIR}/references/gone.md"),
		inProject("{}", "allowed-tools: Bash", "!´sh .claude/gone.sh´"),
	)
	if runtime.GOOS != "windows" {
		assertVerdicts(t, "error skill/shell-fails", running("${CLAUDE_PLUGIN_ROOT}/scripts/top.sh"))
	}
	assertVerdicts(t, "warning skill/shell-fails", running("node ${CLAUDE_PLUGIN_ROOT}/dist/a.js"))
	assertVerdicts(t, "warning skill/missing-file", running("sh ${CLAUDE_PLUGIN_ROOT}/gone.sh | head -1"))
	bare := running("node ${CLAUDE_PLUGIN_ROOT}/scripts/a")
	bare["scripts/a.js"] = ""
	assertVerdicts(t, "", bare,
		running("sh ${CLAUDE_PLUGIN_ROOT}/scripts/top.sh"),
		running("${CLAUDE_PLUGIN_ROOT}/scripts/top.sh || true"),
		running("${CLAUDE_PLUGIN_ROOT}/scripts/top.sh; echo done"),
		running("chmod +x ${CLAUDE_PLUGIN_ROOT}/scripts/top.sh && ${CLAUDE_PLUGIN_ROOT}/scripts/top.sh"),
		running("sh ${CLAUDE_SKILL_DIR}/scripts/$0.sh"),
		inProject("{}", "allowed-tools: Bash", "!´cat .claude/plan.md´ !´cd app && sh .claude/theirs.sh´"),
	)
}

func TestPlaceholdersOfOtherPrograms(t *testing.T) {
	const hint = "argument-hint: <loaf> [oven-name]"
	assertVerdicts(t, "warning skill/never-filled",
		checking(hint, "Bake ${1} in ${2:-the big oven}."), checking(hint, "Bake ${ARGUMENTS:-all}."), checking(hint, "Run ´bake ${1}´."),
		checking(hint, "Bake $loaf in $oven_name."), checking("argument-hint: [loaf]", "Bake $loaf."), checking("arguments: loaf", "Bake ${loaf}."),
		checking(hint, "Bake $ARGUMENT."), files{"commands/go.md": skill("", "Bake {{ args }}.")},
		checking("", "Read {baseDir}/references/style.md."), checking("", "´´´sh\nsh \"$SKILL_DIR/scripts/run.sh\"\n´´´"),
	)
	assertVerdicts(t, "",
		checking(hint, "Bake $0.\n´´´sh\nsay() { echo \"${1} ${2:-x}\"; }\n´´´\nOr run ´sh -c 'echo ${1}' a b´."),
		checking(hint, "´´´sh\necho ${1:-a} $loaf $ARGS\n´´´\n´´´yaml\nrun: {{args}}\n´´´\n\n    echo ${1}"),
		checking(hint+"\narguments: [loaf]", "Bake $loaf."),
		checking(hint, "Split $ARGUMENTS into $loaf and $oven_name."),
		checking(hint, "Run ´loaf=$(ls)´, then bake $loaf at $heat."),
		checking("", "A snippet has ${1} and {{args}}."), checking(hint, "Write a snippet for $ARGUMENTS. Use ´${1}´ for a stop."),
		files{"commands/go.md": skill("", "The `$args` array needs a limit.")},
		checking("", "´´´sh\nSKILL_DIR=${CLAUDE_SKILL_DIR}\nsh $SKILL_DIR/scripts/run.sh\n´´´"),
		checking("", "{baseDir} is this skill's folder. Read {baseDir}/references/style.md."),
		checking("", "Read {baseDir}/src/main.go."),
	)
}

func TestNamesakes(t *testing.T) {
	beside := func(command, fields string) files {
		return files{"commands/check.md": skill("", command), checkSkill: skill(fields, "Check.")}
	}
	assertVerdicts(t, "warning skill/duplicate-name", beside("Use the check skill.", "name: check"))
	assertVerdicts(t, "", beside("Read ${CLAUDE_PLUGIN_ROOT}/skills/check/SKILL.md.", ""), beside("Check.", ""), beside("Go.", "name: other"),
		files{"commands/check.md": skill("disable-model-invocation: true", "Go."), checkSkill: skill("", "Check.")},
		files{"commands/git/check.md": skill("", "Go."), checkSkill: skill("", "Check.")})

	inFolder(t, files{".claude/commands/check.md": skill("", "Go."), ".claude/" + checkSkill: skill("", "Check.")})
	assert.Equal(t, []string{".claude/commands/check.md:1 warning skill/duplicate-name"}, brief(lint(t, Options{})))
}

func TestArgumentPlaceholders(t *testing.T) {
	const hint = "argument-hint: <file>"
	assertVerdicts(t, "warning skill/literal-dollar",
		checking("", "´´´sh\nawk '\n  { n += $2 }\n' a\n´´´"),
		checking("", "Count.\n\n## Example\n\n´´´sh\nawk '{ n += $2 }' a\n´´´"),
		checking("", "Count.\n\n## Steps\n\n´´´\nawk '{ n += $2 }' a\n´´´"),
		checking("", "´´´bash\nsay() {\n  echo \"$1\"\n}\n´´´"),
		checking(hint, "´´´sql\nselect a from b where c = $1\n´´´"),
		checking(hint, "Price $ARGUMENTS at $2 per loaf."),
		checking(hint, "Price $ARGUMENTS at $2.50."),
		checking(hint, "´´´bash\nfunction say() {\n  echo \"$1\"\n}\n´´´"),
	)
	assertVerdicts(t, "warning skill/argument-index",
		checking("argument-hint: <from> <to>", "Move $1 to $2."),
		checking(hint, "Read $ARGUMENTS[1]."),
		checking("", "Name the branch $1-$2."),
		files{"commands/go.md": skill("", "´´´sh\ngh pr view $1\n´´´")},
	)
	assertVerdicts(t, "",
		checking("argument-hint: <from> <to>", "Move $0 to $1, and run ´awk '{ n += \\$1 }'´."),
		checking("argument-hint: <from> <to>", "Move $ARGUMENTS. The target is $1."),
		checking("", "Flour is $1–$5/kg."),
		checking("", "Count.\n\n## Example\n\n´´´\nYou: I count them.\nawk '{ n += $2 }' a\n´´´"),
		checking("", "Prefer names to ´$1´.\n\n´´´perl\nmy $loaf = $1;\n´´´"),
		checking("", "´´´sql\nselect a from b where c = $1\n´´´\nIt costs $100."),
		files{"skills/write-command/SKILL.md": skill("", "A command reads its arguments from ´$1´ and ´$2´.")},
		files{"agents/a.md": agent("a", "tools: Bash", "Run ´awk '{ n += $1 }'´.")},
	)
}

func TestVariablesThatAreNeverFilled(t *testing.T) {
	inAgent := func(body string) files { return files{"agents/a.md": agent("a", "tools: Bash", body)} }
	assertVerdicts(t, "warning skill/never-filled",
		checking("", "Run ´sh \"$CLAUDE_PLUGIN_ROOT/scripts/top.sh\"´."),
		checking("", "Run ${CLAUDE_PLUGIN_DIR}/scripts/top.sh."),
		checking("", "Check ${ARGUMENTS}."),
		files{"commands/go.md": skill("", "Run ${CLAUDE_SKILL_DIR}/scripts/top.sh.")},
		inProject("{}", "", "Run ${CLAUDE_PLUGIN_ROOT}/skills/check/a.sh."),
		inAgent("Review $ARGUMENTS."), inAgent("The state: !´git status´"),
	)
	assertVerdicts(t, "error skill/never-filled", checking("allowed-tools: Bash(sh *)", "!´sh $CLAUDE_PLUGIN_ROOT/scripts/top.sh´"))
	assertVerdicts(t, "",
		checking("", "Run ${CLAUDE_PLUGIN_ROOT}/scripts/top.sh."),
		checking("", "´´´json\n{\"command\": \"$CLAUDE_PLUGIN_ROOT/scripts/top.sh\"}\n´´´\nHooks get $CLAUDE_PROJECT_DIR."),
		inAgent("Run ${CLAUDE_PLUGIN_ROOT}/scripts/top.sh. Write ´$ARGUMENTS´ in it."),
	)

	inFolder(t, files{manifestPath: manifest, "a.sh": "", checkSkill: claude.BOM + skill("", "実行 $CLAUDE_PLUGIN_ROOT/a.sh ${ARGUMENTS}")})
	lint(t, Options{Fix: true})
	assert.Contains(t, read(t)[checkSkill], "実行 ${CLAUDE_PLUGIN_ROOT}/a.sh $ARGUMENTS\n")
}

func TestBundledFiles(t *testing.T) {
	assertVerdicts(t, "warning skill/missing-file",
		checking("", "Read [a](references/Style.md#top) and [b](FORMS.md)."),
		checking("", "詳細は [手順](../other/手順.md) を参照。"),
		checking("", "See ´references/gone.md´."),
		checking("", "Start in the project root. See ´references/gone.md´ for the project's style."),
		files{checkSkill: skill("", "Read [a](../../docs/a.md)."), "skills/other/SKILL.md": skill("", "Read [a](../../docs/a.md).")},
		checking("", "´´´sh\npython \"${CLAUDE_SKILL_DIR}/scripts/gone.py\"\n´´´"),
		files{"agents/a.md": agent("a", "tools: Read", "Read ${CLAUDE_PLUGIN_ROOT}/rules.md.")},
	)
	spaced := checking("", "Read [a](my%20notes.md), [b](<my notes.md>) and \"${CLAUDE_SKILL_DIR}/my notes.md\".")
	spaced["skills/check/my notes.md"] = "Notes."
	assertVerdicts(t, "", spaced,
		checking("", "Judge the repo's own ´scripts/release.sh´. Call ´scripts/lint.sh´ at the project root."),
		checking("", "Open ´references/terms.md´ in the user's repository.\nプロジェクトの ´scripts/ci.sh´ を読む。"),
		checking("", "Read [a](./references/style.md#top), [b](https://example.com/a.md), [c](#d), [e](src/main.go) and ´scripts/top.sh´."),
		checking("", "´´´markdown\n´´´sh\nmake\n´´´\n[a](a.md)\n´´´\nLink as ´[a](a.md)´, e.g. [b](b.md). See [c](references/{topic}.md)."),
		checking("", "Save it to ${CLAUDE_SKILL_DIR}/state.json.\nRun ´assets/logo.png´ through it."),
		files{checkSkill: skill("", "Text."), "skills/other/SKILL.md": skill("", "See the check skill's ´references/style.md´.")},
	)
}

func TestCommandsInTexts(t *testing.T) {
	with := func(body, name, text string) files { return files{checkSkill: skill("", body), name: text} }
	assertVerdicts(t, "warning skill/unknown-command",
		with("Run /demo:gone.", "commands/go.md", skill("", "次に/demo:goneを実行。")),
		with("Run /demo:push.", "commands/git/push.md", skill("", "Push.")),
		with("Run /demo:critic.", "agents/critic.md", agent("critic", "tools: Read", "Judge.")),
		with("Run /demo:gone.", "workflows/batch.js", "export const meta = {name: 'all'}"),
		checking("", "Run ´/demos:check´."),
	)
	assertVerdicts(t, "",
		with("Run /demo:git:push, /other:check, /demo:*, /demo:check-* or /demo:<name>; see a/demo:b.", "commands/git/push.md", skill("", "Go.")),
		with("Run /demo:all.", "workflows/batch.js", "export const meta = {name: 'all'}"),
	)
}

func TestSkillKeys(t *testing.T) {
	assertVerdicts(t, "warning skill/ignored-field",
		checking("when-to-use: Always.", "Text."), checking("argument_hint: a", "Text."), checking("allowed-tool: Read", "Text."),
		checking("hide-from-slash-command-tool: true", "Text."), checking("permissionMode: plan", "Text."),
	)
	assertVerdicts(t, "", checking("description-en: Checks.\nversion: 1\narguments: [a]\ntriggers: [a]\nglobs: [a]\nuser_invocable: true", "Text."))
}

func TestSkillListBudget(t *testing.T) {
	loaves := func(count int, fields string) files {
		tree := files{}
		for i := range count {
			tree[fmt.Sprintf("skills/loaf-%d/SKILL.md", i)] = "---\ndescription: " + strings.Repeat("Bakes it. ", 100) + fields + "\n---\nBake."
		}
		return tree
	}
	assertVerdicts(t, "warning skill/list-budget", loaves(8, ""), loaves(60, ""))
	assertVerdicts(t, "", loaves(7, ""), loaves(8, "\ndisable-model-invocation: true"))
}
