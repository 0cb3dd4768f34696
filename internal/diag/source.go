package diag

import (
	"strings"
	"sync"
)

// Source is the text of a file, under the name that messages give it.
type Source struct {
	Name  string
	Text  string
	lines func() []string
}

// NewSource wraps a file's text.
func NewSource(name, text string) *Source {
	return &Source{Name: name, Text: text, lines: sync.OnceValue(func() []string { return strings.Split(text, "\n") })}
}

// Line returns line n, counted from 1, or "" if there is none.
func (s *Source) Line(n int) string {
	if lines := s.lines(); n >= 1 && n <= len(lines) {
		return strings.TrimSuffix(lines[n-1], "\r")
	}
	return ""
}

// Mistake returns an error-level diagnostic that quotes the given line.
func (s *Source) Mistake(line, column int, message, fix string) Diagnostic {
	return Diagnostic{
		Severity:   Error,
		Position:   Position{File: s.Name, Line: line, Column: column},
		Message:    message,
		Fix:        fix,
		SourceLine: s.Line(line),
	}
}
