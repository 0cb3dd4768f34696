package phases_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hubspoke/phases"
)

func TestAMessageIsTakenOnlyIfASwarmCanStillHearIt(t *testing.T) {
	const (
		team = "{id: team, swarm: a, roles: [b]}"
		ask  = "{id: ask, gate: human, ask: Go on, choices: [go, stay]}"
	)
	for name, c := range map[string]struct {
		steps, sub string
		taken      bool
	}{
		"later":                  {ask + ", " + team, ask, true},
		"over":                   {team + ", " + ask, ask, false},
		"over, beside the gate":  {"{id: both, parallel: [" + team + ", " + ask + "]}", ask, false},
		"in the next round":      {"{id: loop, cycle: [" + team + ", " + ask + "], stop: {max_rounds: 2}}", ask, true},
		"in the last round":      {"{id: loop, cycle: [" + team + ", " + ask + "], stop: {max_rounds: 1}}", ask, false},
		"later in the round":     {"{id: loop, cycle: [" + ask + ", " + team + "], stop: {max_rounds: 1}}", ask, true},
		"over, in a sub-pattern": {"{id: inner, pattern: sub}", team + ", " + ask, false},
		"later, for each item":   {"{id: inner, pattern: sub, each: input.items}", ask + ", " + team, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, phases.Limits{}, "  ["+c.steps+"]", "  ["+c.sub+"]")
			for len(r.UnderWay()) > 0 {
				r.apply(phases.Event{Answered: &phases.Answered{Call: r.UnderWay()[0].ID, Result: []byte(`{"actions": [{"type": "reply", "content": "Short."}]}`)}})
			}
			assert.Equal(t, phases.Waiting, r.Status())
			assert.Equal(t, c.taken, r.CanHear("Hello.") == nil)
		})
	}
}
