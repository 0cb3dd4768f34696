package probe

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hubspoke/constraints"
	"hubspoke/internal/probe/mockapi"
	"hubspoke/internal/probe/sealed"
)

func TestEveryFactHasAnExperimentOrAReason(t *testing.T) {
	facts, unused := constraints.Facts().Facts, experiments()
	for i, trial := range (&lab{mcp: &mcpServers{}}).prepare(facts) {
		fact := facts[i]
		delete(unused, fact.ID)
		if fact.NeedsTerminal != "" {
			assert.Empty(t, trial.claims, "%s has both an experiment and NeedsTerminal", fact.ID)
		} else if assert.NotEmpty(t, trial.claims, "%s needs an experiment, or a reason in NeedsTerminal: see docs/probe.md", fact.ID) {
			assert.NotEmpty(t, trial.controls, "%s needs a control", fact.ID)
		}
	}
	assert.Empty(t, unused, "these experiments have no row in the table")
}

// Many facts say that something does not happen, and a client that loads nothing would bear them all out.
func TestControlsCatchAClientThatFindsNothing(t *testing.T) {
	facts, l := constraints.Facts().Facts, &lab{mcp: &mcpServers{}}
	trials := l.prepare(facts)
	box, err := sealed.New("no-client", "")
	require.NoError(t, err)
	defer box.Close()
	for _, s := range l.sessions {
		s.box = box
		for req := (mockapi.Request{Opening: s.main.marker}); len(s.main.steps) > 0 || s.main.current != nil; {
			calls := s.answer(req).Calls
			req.Results = nil
			for _, call := range calls {
				req.Results = append(req.Results, mockapi.ToolResult{Call: call, Text: "not found", IsError: true})
			}
		}
	}
	for i, trial := range trials {
		if facts[i].NeedsTerminal == "" {
			assert.ErrorContains(t, trial.conclude().err, "the control", facts[i].ID)
		}
	}
}

func TestAnUnrelatedFailureIsNotTakenForNotFound(t *testing.T) {
	c := &call{tool: mockapi.Agent("a", "b"), result: &mockapi.ToolResult{IsError: true, Text: "Too many agents are running."}}
	_, err := not(c.isFound())()
	assert.ErrorContains(t, err, "Too many agents")
}

func TestChoose(t *testing.T) {
	chosen, err := choose(constraints.Facts(), []string{"skips-bom", "c9", "stop-block-repeats"})
	require.NoError(t, err)
	var ids []constraints.FactID
	for _, fact := range chosen {
		ids = append(ids, fact.ID)
	}
	assert.Equal(t, []constraints.FactID{
		constraints.StopBlockRepeats, constraints.StopContextContinues, constraints.StopPromptRepeats, constraints.SkipsBOM,
	}, ids)

	_, err = choose(constraints.Facts(), []string{"nestng"})
	assert.ErrorContains(t, err, `did you mean "nesting"`)
}
