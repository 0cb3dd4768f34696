package lint

import (
	"strings"
	"testing"

	"hubspoke/patterns"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const reviewPattern = `name: review
description: Reviews a change.
workers:
  second:
    prompt: |
      Read the change.
      Then use the Task tool.
phases:
  - {id: one, run: critic}
  - {id: two, run: second}
`

func library() files {
	return files{
		"lib/" + patterns.SettingsFile:        "name: demo\n",
		"lib/.claude-plugin/marketplace.json": `{"name": "m", "owner": {"name": "o"}, "plugins": [{"name": "demo", "source": "./plugin"}]}`,
		"lib/patterns/review.yaml":            reviewPattern,
		"lib/workers/critic.md":               agent("critic", "tools: Read, WebSearch\nbackground: true", "Find faults."),
		"lib/skills/extra/SKILL.md":           skill("", dispatch("critic")),
	}
}

func TestALibraryIsJudgedAtItsSourceLines(t *testing.T) {
	want := []string{
		"lib/patterns/review.yaml:7 error C1/no-agent-tool", "lib/skills/extra/SKILL.md:5 error C3/bare-name", "lib/workers/critic.md:5 error C4/needs-approval",
	}
	inFolder(t, library())
	report := lint(t, Options{})
	require.Equal(t, want, brief(report))
	assert.Equal(t, 12, report.Findings[0].Column)
	assert.Equal(t, want[2:], brief(lint(t, Options{Paths: []string{"lib/workers/critic.md"}})))

	write(t, files{"lib/plugin/" + manifestPath: manifest, "lib/plugin/agents/stale.md": nesting})
	assert.Equal(t, want, brief(lint(t, Options{})), "what was built before is not reported too")
	assert.Equal(t, []string{"lib/plugin/agents/stale.md"}, filesOf(lint(t, Options{Paths: []string{"lib/plugin"}})))

	commitAll(t)
	write(t, files{"lib/workers/other.md": agent("other", "", "Use the Agent tool.")})
	assert.Equal(t, []string{"lib/workers/other.md:6 error C1/no-agent-tool"}, brief(lint(t, Options{Since: "HEAD"})))

	write(t, files{"lib/workers/other.md": agent("other", "# hubspoke-ignore-file C1: a trial", "Use the Agent tool.")})
	assert.Equal(t, []string{want[0], want[2]}, brief(lint(t, Options{Fix: true})))
	assert.Equal(t, skill("", dispatch("demo:critic")), read(t)["lib/skills/extra/SKILL.md"])
}

func TestAPatternMistakeDoesNotHideTheWorkers(t *testing.T) {
	inFolder(t, library())
	write(t, files{"lib/patterns/review.yaml": strings.Replace(reviewPattern, "run: critic", "run: critc", 1)})
	assert.Equal(t, []string{"lib/patterns/review.yaml:9 error library/invalid", "lib/workers/critic.md:5 error C4/needs-approval"}, brief(lint(t, Options{})))
}

func TestALoaderMistakeIsReportedOnceUnderItsConstraint(t *testing.T) {
	for fields, rule := range map[string]string{
		"tools: Read, Agent":  "C1/nested-dispatch",
		"tools: [Task]":       "C1/nested-dispatch",
		"skills: [absent]":    "C2/missing-skill",
		"allowed-tools: Read": "C8/wrong-key",
		`"Tools": Read`:       "C8/wrong-key",
		`tools: "*"`:          "C8/every-tool",
		"tools: Read, *":      "C8/every-tool",
	} {
		t.Run(fields, func(t *testing.T) {
			inFolder(t, files{
				patterns.SettingsFile:  "name: demo\n",
				"patterns/review.yaml": "name: review\ndescription: Reviews.\nphases: [{id: one, run: critic}]\n",
				"workers/critic.md":    agent("critic", fields, "Find faults."),
			})
			assert.Equal(t, []string{"workers/critic.md:4 error " + rule}, brief(lint(t, Options{})))
			inspection, err := Inspect(nil, 0, "")
			require.NoError(t, err)
			assert.Len(t, inspection.NotLoaded, 1)
		})
	}
}
