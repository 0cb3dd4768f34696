package trace

import (
	"bufio"
	"io"
	"strings"

	"hubspoke/internal/jsonvalue"
	"hubspoke/internal/runner"
)

// WriteJSON writes a run's report, with any exchanges. The output is streamed, since it may hold every result.
func WriteJSON(out io.Writer, report runner.Report, exchanges []Exchange) error {
	const key = "\n  \"output\": "
	output := report.Output
	report.Output = nil
	before, after, _ := strings.Cut(jsonvalue.Indent(struct {
		runner.Report
		Prompts []Exchange `json:"prompts,omitempty"`
	}{report, exchanges}), key+"null")
	w := bufio.NewWriterSize(out, bufferSize)
	_, _ = w.WriteString(before + key) // Flush reports any error.
	jsonvalue.Stream(w, output, "  ", "  ")
	_, _ = w.WriteString(after + "\n")
	return w.Flush()
}
