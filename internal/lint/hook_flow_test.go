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
