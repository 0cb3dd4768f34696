package headless

import (
	"fmt"
	"strings"
)

// Kind says what the caller should do about a failure.
type Kind string

// The kinds of failure.
const (
	// Login is a missing, expired or refused login. No call will work until the user acts.
	Login Kind = "login"
	// Quota is a usage limit, an empty credit balance or a rate limit that persists. No call will work for now.
	Quota Kind = "quota"
	// Budget means that the call reached Request.MaxUSD.
	Budget Kind = "budget"
	// InvalidResult means that the worker gave no result that fits the schema. It may do better when told why.
	InvalidResult Kind = "invalid_result"
	// Permanent means that the same request would fail again.
	Permanent Kind = "permanent"
	// Transient is any other failure, and worth a retry.
	Transient Kind = "transient"
)

// Error is a failed call. Message is one line, and may quote the client or the model.
type Error struct {
	Kind    Kind
	Message string
}

func (e *Error) Error() string { return e.Message }

func failure(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// excerpt fits the client's own words into one of our sentences.
func excerpt(text string) string {
	const limit = 400
	line := []rune(strings.TrimSuffix(strings.Join(strings.Fields(text), " "), "."))
	switch {
	case len(line) == 0:
		return "no reason given"
	case len(line) > limit:
		return string(line[:limit]) + "…"
	default:
		return string(line)
	}
}
