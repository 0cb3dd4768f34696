package swarm_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hubspoke/phases"
	"hubspoke/phases/swarm"
)

func TestQueuedTurnsDoNotStartPastALimit(t *testing.T) {
	for limit, keys := range map[string]string{"usd": ", limits: {usd: 1}", "time": ", limits: {time: 1m}"} {
		t.Run(limit, func(t *testing.T) {
			tb := start(t, keys, phases.Limits{Jobs: 1})
			tb.lead(spawn("a") + spawn("b") + spawn("c"))
			tb.now = tb.now.Add(time.Minute)
			tb.pay("a", "action: "+idle, 1)
			assert.Equal(t, []any{"agent_idle", "closing"}, tb.sees("lead", "events", "type"))
			tb.lead(goodReply)
			report := tb.state.Report()
			assert.Equal(t, limit, report.Output["closed_by"])
			assert.Len(t, report.Calls, 3)
			assert.Equal(t, swarm.Failed, tb.statuses()["b-task"])
		})
	}
}

func TestQueuedTurnsOfDismissedAgentsAreNotPaidFor(t *testing.T) {
	tb := start(t, "", phases.Limits{Jobs: 1})
	tb.lead(spawn("a") + spawn("b") + spawn("c"))
	tb.say("Only a matters.")
	tb.lead("{type: shutdown_agent, agent_id: b}, {type: revise_plan, cancel: [c-task]}")
	tb.act("a", idle)
	for tb.due("lead") {
		tb.lead(goodReply)
	}
	assert.Empty(t, tb.open)
	assert.Equal(t, phases.Done, tb.state.Status())
}

func TestAPersonDoesNotWaitBehindAQueuedLead(t *testing.T) {
	tb := start(t, "", phases.Limits{Jobs: 1})
	tb.lead(spawn("a") + spawn("b"))
	tb.act("a", idle)
	assert.False(t, tb.due("lead"), "b has the only job")
	tb.say("Look at pricing.")
	tb.lead("")
	assert.Equal(t, []any{"Look at pricing."}, tb.sees("lead", "events", "content"))
	tb.lead("")
	tb.act("b", idle)
	assert.Len(t, tb.open, 1, "the promoted call does not start a second time")
}

func TestAMessageThatCannotBeReadIsRefused(t *testing.T) {
	tb := start(t, ", limits: {calls: 4}", phases.Limits{})
	tb.lead(spawn("a"))
	tb.act("a", idle)
	assert.NoError(t, tb.state.CanHear("One call is left."))
	tb.lead("{type: reply, content: Short.}")
	assert.ErrorContains(t, tb.state.CanHear("None is left."), "no call left")
}

func TestAnIdleAgentSeesWhatCameOfItsAction(t *testing.T) {
	tb := start(t, "", phases.Limits{})
	tb.lead(spawn("a") + spawn("b"))
	tb.answer("a", "{files: [{path: a.md, content: Nine.}], action: "+idle+"}")
	tb.act("b", "{type: send_message, to: a, payload: How many}")
	tb.act("a", "{type: tool_call, tool: file_read, tool_params: {path: a.md}}")
	assert.Equal(t, []any{"Nine."}, tb.sees("a", "files_read", "content"))
	tb.act("a", "{type: send_message, to: bb, payload: Nine.}")
	tb.act("a", "{type: send_message, to: b, payload: Nine.}")
	assert.False(t, tb.due("a"))
}

func TestALostTaskStaysLostUntilItIsFinished(t *testing.T) {
	tb := start(t, ", limits: {iterations: 1}", phases.Limits{})
	tb.lead(spawn("a"))
	tb.fail("a")
	tb.lead("{type: assign_task, agent_id: a, task_id: a-task}")
	tb.act("a", "{type: publish_data, topic: t, data: 1}")
	for tb.due("lead") {
		tb.lead(goodReply)
	}
	assert.Equal(t, phases.Partial, tb.state.Status())
}
