package lint

import (
	"path"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// lintArchive lints each script of an archive as a hook. A script is named "EVENT[:MATCHER] FILE [RULE]", with the rule that it breaks.
func lintArchive(t *testing.T, name string) {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	require.NoError(t, err)
	for _, script := range archive.Files {
		words := append(strings.Fields(script.Name), "")
		event, matcher, _ := strings.Cut(words[0], ":")
		runner := map[string]string{".sh": "bash", ".py": "python3", ".js": "node", ".mjs": "node", ".ts": "bun"}[path.Ext(words[1])]
		t.Run(words[1], func(t *testing.T) {
			inFolder(t, files{
				manifestPath: manifest, "hooks/hooks.json": hook(event, matcher, runner+` "$CLAUDE_PLUGIN_ROOT/`+words[1]+`"`),
				words[1]: string(script.Data),
				"helpers.py": "import json, sys\nBLOCK = 1\ndef event():\n  return json.load(sys.stdin)\n" +
					"def answer(**fields):\n  print(json.dumps({'hookSpecificOutput': {'hookEventName': 'PreToolUse', **fields}}))\n" +
					"if __name__ == '__main__':\n  print('A library')\n",
				"io.js": "const log = (text) => console.log(`[hook] ${text}`)\nconst read = () => JSON.parse(require('fs').readFileSync(0))\n" +
					"module.exports = { log, read }\nif (require.main === module) log('A library')\n",
				"lib.sh": "die() { echo \"$1\" >&2; exit \"${2:-1}\"; }\nfield() { jq -r \"$1 // empty\" <<<\"$INPUT\"; }\n",
			})
			_, rule, _ := strings.Cut(ruleList(lint(t, Options{})), " hooks/")
			if words[2] == "" {
				rule = ruleList(lint(t, Options{}))
			}
			assert.Equal(t, words[2], rule)
		})
	}
}

func TestCorrectHooksGetNoFinding(t *testing.T) { lintArchive(t, "testdata/correct_hooks.txtar") }

func TestFaultsAreFollowedThroughTheCode(t *testing.T) { lintArchive(t, "testdata/faulty_hooks.txtar") }

func TestAFolderVariableOfAnotherProgram(t *testing.T) {
	for command, want := range map[string]string{
		`node "${PLUGIN_ROOT}/s.js"`:                                "error hooks/wrong-input",
		`node "${PLUGIN_ROOT:-$CLAUDE_PLUGIN_ROOT}/s.js"`:           "",
		`node "${CLAUDE_PLUGIN_ROOT:-$PLUGIN_ROOT}/s.js"`:           "",
		`PLUGIN_ROOT=$CLAUDE_PLUGIN_ROOT; node "$PLUGIN_ROOT/s.js"`: "",
	} {
		inFolder(t, files{manifestPath: manifest, "hooks/hooks.json": hook("SessionStart", "", command), "s.js": ""})
		assert.Equal(t, want, ruleList(lint(t, Options{})), command)
	}
}

func TestBlanksInACommand(t *testing.T) {
	for command, want := range map[string]string{
		`gofmt -w "{{tool_input.file_path}}"`: "error hooks/wrong-input",
		`gofmt -w {{ file_path }}`:            "error hooks/wrong-input",
		`docker ps --format "{{.Names}}"`:     "",
	} {
		inFolder(t, files{manifestPath: manifest, "hooks/hooks.json": hook("PostToolUse", "Write", command)})
		assert.Equal(t, want, ruleList(lint(t, Options{})), command)
	}
}

func TestAWrapperMayReplaceTheStatus(t *testing.T) {
	for wrapper, want := range map[string]string{
		`sh "$@" || exit 2`: "",
		`sh "$1"; code=$?; [ $code = 0 ] || code=2; exit $code`: "",
		`exec sh "$@"`: "warning hooks/does-not-block",
	} {
		inFolder(t, files{
			manifestPath: manifest, "wrap.sh": wrapper, "guard.sh": "if grep -q halt; then echo 'Blocked: halt' >&2; exit 1; fi",
			"hooks/hooks.json": hook("PreToolUse", "Bash", `sh "$CLAUDE_PLUGIN_ROOT/wrap.sh" "$CLAUDE_PLUGIN_ROOT/guard.sh"`),
		})
		assert.Equal(t, want, ruleList(lint(t, Options{})), wrapper)
	}
}

func TestAReminderInAScriptForSeveralEvents(t *testing.T) {
	const (
		head  = "import json, sys\ndef greet(): print('Remember to write a recap.')\n"
		event = "event = json.load(sys.stdin)\n"
		run   = `python3 "$CLAUDE_PLUGIN_ROOT/s.py"`
	)
	for name, c := range map[string]struct{ script, onStart, onStop, want string }{
		"a table":      {event + "{'SessionStart': greet}.get(event['hook_event_name'], int)()", run, run, ""},
		"a decorator":  {event + "def on(f): event['hook_event_name'] == 'Stop' or f()\n@on\ndef f(): greet()", run, run, ""},
		"a return":     {event + "def main():\n  if event['hook_event_name'] == 'Stop': return\n  greet()\nmain()", run, run, ""},
		"a field":      {event + "if 'stop_hook_active' not in event: greet()", run, run, ""},
		"a subcommand": {"{'begin': greet, 'end': int}[sys.argv[1]]()", run + " begin", run + " end", ""},
		"every event":  {"greet()", run, run, "warning C9/reminder"},
		"only a stop":  {event + "if event['hook_event_name'] == 'Stop': greet()", "true", run, "warning C9/reminder"},
	} {
		start, stop := hook("SessionStart", "", c.onStart), hook("Stop", "", c.onStop)
		both := strings.TrimSuffix(start, "}}") + "," + strings.TrimPrefix(stop, `{"hooks": {`)
		inFolder(t, files{manifestPath: manifest, "hooks/hooks.json": both, "s.py": head + c.script})
		assert.Equal(t, c.want, ruleList(lint(t, Options{})), name)
	}
}
