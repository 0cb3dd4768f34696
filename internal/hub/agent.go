package hub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"hubspoke/internal/frontmatter"
	"hubspoke/internal/jsonvalue"
	"hubspoke/internal/prompt"
	"hubspoke/internal/workers"
	"hubspoke/patterns"
	"hubspoke/phases"
)

const (
	// mostEchoed is the size of a result above which the Queen is not shown it.
	mostEchoed    = 1000
	recorded      = "The hub has recorded this result."
	apiError      = "API Error"
	tooManyAgents = "Concurrent subagent limit"
	noResult      = "the agent ended without a result, as it does at its turn limit"
)

func (c *conductor) agentType(worker *patterns.Worker) string { return c.Name + ":" + worker.Agent }

func (c *conductor) isWanted(worker *patterns.Worker) bool {
	return worker.Kind == patterns.PromptWorker && frontmatter.Fold(c.agentType(worker)) == frontmatter.Fold(c.Input.AgentType)
}

// dispatch matches an Agent call to a due call by its type alone, and replaces all else that the Queen wrote.
func (c *conductor) dispatch() reply {
	due := c.dueCalls()
	i := slices.IndexFunc(due, func(try phases.Try) bool { return c.isWanted(cast(try)) })
	switch {
	case c.State.Status().Finished() && !c.isInPlan():
		return reply{}
	case c.AgentID != "":
		return tell(beforeTool, voice+"While a run is open, only the main thread dispatches this plugin's agents.")
	case i < 0:
		return c.refuse(fmt.Sprintf("The agent %s is not due.", quoted(c.Input.AgentType)))
	}
	try := due[i]
	c.claim(try.ID)
	input := toolInput{
		AgentType: c.agentType(cast(try)), Description: try.ID, Prompt: prompt.Dispatch(try),
		// Only in the foreground can a result be kept from the Queen.
		InBackground: cmp.Or(c.Input.InBackground, new(false)),
	}
	// A Lead may choose the model for a role. The tool takes only these names; any other is in the agent's file.
	if slices.Contains([]string{"haiku", "sonnet", "opus"}, try.Worker.Model) {
		input.Model = try.Worker.Model
	}
	return rewrite(input)
}

func (c *conductor) isInPlan() bool {
	for _, pattern := range c.State.Plan().Patterns() {
		for _, worker := range pattern.Workers {
			if c.isWanted(worker) {
				return true
			}
		}
	}
	return false
}

// agentStopping takes a worker's last message as its result, and keeps the worker going if that needs repair.
func (c *conductor) agentStopping() reply {
	held, found := c.claimOfAgent(c.AgentID)
	if !found {
		held, found = c.claimOfTool(agentTool, toolUseOf(c.Transcript))
	}
	if !found {
		return reply{}
	}
	c.settle(held, func(try phases.Try) phases.Event { return workers.Said(try, unwrap(c.LastMessage)) })
	again, retried := c.try(held.Step)
	if !retried {
		return reply{}
	}
	c.Claims = append(c.Claims, held)
	return tell(agentStopping, prompt.Repair(again.Repair))
}

// toolUseOf returns the tool call that started an agent, from a file that the client keeps beside its transcript.
// No payload has both ids before a foreground agent has ended. Without the file, its result is taken then.
func toolUseOf(transcript string) string {
	var meta struct{ ToolUseID string }
	if data, err := os.ReadFile(strings.TrimSuffix(transcript, ".jsonl") + ".meta.json"); err == nil {
		_ = json.Unmarshal(data, &meta)
	}
	return meta.ToolUseID
}

// unwrap returns the JSON in a message: all of it, or else its only code fence that holds an object.
func unwrap(message string) string {
	message = strings.TrimSpace(message)
	if json.Valid([]byte(message)) {
		return message
	}
	var (
		objects []string
		block   *strings.Builder
	)
	for line := range strings.Lines(message) {
		switch isFence := strings.HasPrefix(strings.TrimSpace(line), "```"); {
		case isFence && block == nil:
			block = &strings.Builder{}
		case isFence:
			if text := strings.TrimSpace(block.String()); strings.HasPrefix(text, "{") {
				objects = append(objects, text)
			}
			block = nil
		case block != nil:
			block.WriteString(line)
		}
	}
	if len(objects) == 1 {
		return objects[0]
	}
	return message
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// agentReturned handles the end of an Agent call: a launch in the background, a result, or a worker's death.
func (c *conductor) agentReturned() reply {
	returned := response[struct {
		Status, AgentID string
		Content         []textBlock
	}](c.payload)
	var blocks []string
	for _, block := range returned.Content {
		blocks = append(blocks, block.Text)
	}
	text := strings.Join(blocks, "\n")
	switch held, open := c.claimOfTool(c.Tool, c.ToolUse); {
	case !open:
	case returned.Status == "async_launched":
		c.Claims[slices.Index(c.Claims, held)].Agent = returned.AgentID
	case strings.Contains(c.Error, tooManyAgents):
		c.drop(held)
	case c.Event == toolFailed && !strings.Contains(c.Error, apiError):
		// It never started, or the user stopped it. That costs no try: the end of the batch makes it due again.
	default:
		c.settle(held, func(try phases.Try) phases.Event { return lastWords(try, cmp.Or(c.Error, text)) })
	}
	if len(text) <= mostEchoed || c.AgentID != "" || c.State.Status().Finished() && !c.isInPlan() {
		return reply{}
	}
	// The client checks the shape of the new output, so the other fields stay.
	output := response[map[string]json.RawMessage](c.payload)
	output["content"] = jsonvalue.Encode([]textBlock{{"text", recorded}})
	return reply{Specific: specific{Event: afterTool, Output: jsonvalue.Encode(output)}}
}

// agentGone ends the try of a background worker that has stopped without SubagentStop.
func (c *conductor) agentGone(id, said string) {
	if held, open := c.claimOfAgent(id); open {
		c.settle(held, func(try phases.Try) phases.Event { return lastWords(try, said) })
	}
}

// lastWords returns the event for all that is left of a worker whose result SubagentStop did not bring.
func lastWords(try phases.Try, said string) phases.Event {
	if result := unwrap(said); strings.HasPrefix(result, "{") {
		return workers.Said(try, result)
	}
	_, detail, isAPIError := strings.Cut(said, apiError)
	if !isAPIError {
		return failure(try, phases.Transient, noResult)
	}
	var status int
	_, _ = fmt.Sscanf(detail, ": %d", &status) // An error of the connection has none.
	return workers.Died(try, status, clip(apiError+detail, mostEchoed))
}
