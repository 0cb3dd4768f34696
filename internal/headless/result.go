package headless

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"hubspoke/internal/process"
)

// message is what we use of the client's "result" message and of its opening "system" one.
type message struct {
	Type             string                          `json:"type"`
	Subtype          string                          `json:"subtype"`
	IsError          bool                            `json:"is_error"`
	APIErrorStatus   int                             `json:"api_error_status"`
	Result           string                          `json:"result"`
	Errors           []string                        `json:"errors"`
	StructuredOutput json.RawMessage                 `json:"structured_output"`
	Turns            *int                            `json:"num_turns"`
	USD              float64                         `json:"total_cost_usd"`
	Servers          []struct{ Name, Status string } `json:"mcp_servers"`
}

// interpret decides whether a call worked, which neither the exit code nor the subtype says alone.
func interpret(ended process.Result, req Request) (Response, error) {
	messages := parseMessages(ended.Stdout)
	i := slices.IndexFunc(messages, func(m message) bool { return m.Type == "result" })
	if i < 0 {
		return Response{}, withoutResult(ended)
	}
	result := messages[i]
	response := Response{USD: result.USD}
	if err := cmp.Or(result.failure(req), serverFailure(messages)); err != nil {
		return response, err
	}
	if ended.ExitCode != 0 {
		return response, failure(Transient, "Claude Code failed after it answered (%s): %s", ended.Status, excerpt(string(ended.Stderr)))
	}
	response.Output = result.StructuredOutput
	if len(req.Schema) == 0 {
		response.Output = encode(result.Result)
	}
	return response, nil
}

// parseMessages reads one message, or the list of all that a verbose client prints. It passes over other lines,
// which a wrapper script may print.
func parseMessages(stdout []byte) []message {
	if json.Valid(stdout) {
		return messagesIn(stdout)
	}
	var messages []message
	for line := range bytes.Lines(stdout) {
		messages = append(messages, messagesIn(line)...)
	}
	return messages
}

func messagesIn(data []byte) []message {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		return decode[[]message](data)
	}
	if m := decode[message](data); m.Type != "" {
		return []message{m}
	}
	return nil
}

func (m message) failure(req Request) error {
	said := cmp.Or(strings.Join(m.Errors, "; "), m.Result)
	switch {
	case m.Subtype == "error_max_budget_usd":
		return failure(Budget, "the call reached its cap of $%.4g before the worker finished", req.MaxUSD)
	case m.Subtype == "error_max_turns":
		return failure(InvalidResult, "the worker gave no result within its limit of %d turns", req.maxTurns())
	case m.Subtype == "error_max_structured_output_retries":
		return failure(InvalidResult, "the worker's result did not fit its schema: %s", excerpt(said))
	case m.IsError || strings.HasPrefix(m.Subtype, "error"):
		return explain(Classify(m.APIErrorStatus, said), said)
	case m.Turns != nil && *m.Turns == 0:
		return failure(Permanent, "Claude Code ended without asking the model: %s", excerpt(said))
	case len(req.Schema) > 0 && (len(m.StructuredOutput) == 0 || string(m.StructuredOutput) == "null"):
		return failure(InvalidResult, "the worker answered in prose, without the structured result: %s", excerpt(said))
	}
	return nil
}

// serverFailure refuses an answer given without the worker's MCP tools, which the client counts as a success.
func serverFailure(messages []message) error {
	for _, m := range messages {
		for _, server := range m.Servers {
			switch server.Status {
			case "pending":
				return failure(Transient, "the worker ran without its tools, because the MCP server %q was too slow to start", server.Name)
			case "failed", "needs-auth":
				return failure(Permanent, "the worker ran without its tools, because the MCP server %q did not start (%s)", server.Name, server.Status)
			}
		}
	}
	return nil
}

func withoutResult(ended process.Result) error {
	said := cmp.Or(strings.TrimSpace(string(ended.Stderr)), string(ended.Stdout))
	if kind := Classify(0, said); kind != Transient {
		return explain(kind, said)
	}
	return failure(Transient, "Claude Code ended without a result (%s): %s", ended.Status, excerpt(said))
}

// phrases tell failures apart where the HTTP status is missing or misleads: an empty balance, for one, is a 400.
var phrases = []struct {
	kind  Kind
	words []string
}{
	{Quota, []string{"credit balance", "usage limit", "spend limit", "hit your", "out of extra usage"}},
	{Login, []string{
		"/login", "not logged in", "invalid api key", "oauth token", "failed to authenticate",
		"disabled organization", "organization has been disabled", "could not load credentials", "credentials expired",
	}},
	{Permanent, []string{
		"prompt is too long", "request too large", "context window", "usage policy", "selected model",
		"unknown option", "error: option", "--json-schema", "invalid mcp config",
	}},
}

// Classify tells the kind of a failure from its HTTP status, or 0, and what Claude Code said of it.
func Classify(status int, said string) Kind {
	said = strings.ToLower(said)
	for _, p := range phrases {
		if slices.ContainsFunc(p.words, func(phrase string) bool { return strings.Contains(said, phrase) }) {
			return p.kind
		}
	}
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return Login
	case http.StatusPaymentRequired, http.StatusTooManyRequests:
		return Quota
	case http.StatusBadRequest, http.StatusNotFound, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return Permanent
	}
	return Transient
}

func explain(kind Kind, said string) error {
	switch kind {
	case Login:
		return failure(kind, "Claude Code has no working login (%s): run `claude auth login`, or set a valid ANTHROPIC_API_KEY", excerpt(said))
	case Quota:
		return failure(kind, "the Claude account has reached a limit: %s", excerpt(said))
	case Permanent:
		return failure(kind, "Claude Code refused the call: %s", excerpt(said))
	default:
		return failure(kind, "the call to Claude failed: %s", excerpt(said))
	}
}
