package probe

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hubspoke/constraints"
)

// experiment sets up one fact's trial: it writes files, scripts calls, and says what to look for afterwards.
type experiment func(t *trial)

type experimentSet = map[constraints.FactID]experiment

func experiments() experimentSet {
	all := experimentSet{}
	for _, set := range []experimentSet{
		nestingExperiments(), preloadExperiments(), lookupExperiments(), backgroundExperiments(), forkExperiments(),
		marketplaceExperiments(), reloadExperiments(), mcpExperiments(), toolExperiments(), stopExperiments(),
		headerExperiments(), definitionExperiments(), hookExperiments(), manifestExperiments(),
		inlineShellExperiments(), placeholderExperiments(), skillListExperiments(),
		programExperiments(), startExperiments(), manifestKeyExperiments(), serverExperiments(), settingsExperiments(),
		languageServerExperiments(), permissionExperiments(), typedExperiments(), optionExperiments(),
	} {
		maps.Copy(all, set)
	}
	return all
}

// observation is a question about a session that has ended. Its error means that there is no telling.
type observation func() (bool, error)

func not(o observation) observation {
	return func() (bool, error) {
		seen, err := o()
		return !seen, err
	}
}

// all stops at the first observation that is false, so a later one may rely on those before it.
func all(observations ...observation) observation {
	return func() (bool, error) {
		for _, o := range observations {
			if seen, err := o(); err != nil || !seen {
				return false, err
			}
		}
		return true, nil
	}
}

// lab holds the sessions of one probe.
type lab struct {
	mcp      *mcpServers
	sessions []*session
	serial   int
	// common is the session that most experiments share, and validator the one that checks all of events.
	common, validator *session
	events            []string
	// guards, project, broken and installed are the sessions of guarded, configured, losesSettings and installs.
	guards, project, broken, installed *session
	workingGuard, ownFileCopied        observation
	settingsFiles                      int
}

// prepare returns a trial for each fact.
func (l *lab) prepare(facts []constraints.Fact) []*trial {
	known := experiments()
	trials := make([]*trial, len(facts))
	for i, fact := range facts {
		trials[i] = &trial{lab: l}
		if setUp, found := known[fact.ID]; found {
			setUp(trials[i])
		}
	}
	return trials
}

// unique returns a name that is no part of any other.
func (l *lab) unique(kind string) string {
	l.serial++
	return fmt.Sprintf("%s-%04d", kind, l.serial)
}

// trial is one fact being measured.
type trial struct {
	*lab
	used             []*session
	controls, claims []check
}

type check struct {
	what string
	seen observation
}

// shared returns the session of all experiments that do not disturb each other. It has a host that approves requests.
func (t *trial) shared() *session {
	if t.common == nil {
		t.common = t.newSession()
		t.common.addHost()
	}
	t.used = append(t.used, t.common)
	return t.common
}

// ownSession returns a session for this experiment only, at the cost of one more start of the client.
func (t *trial) ownSession() *session {
	s := t.newSession()
	t.used = append(t.used, s)
	return s
}

// control adds something that must be seen whether or not the fact holds, or else the claims show nothing.
func (t *trial) control(what string, seen observation) {
	t.controls = append(t.controls, check{what, seen})
}

// claim adds one part of the fact's statement.
func (t *trial) claim(what string, seen observation) {
	t.claims = append(t.claims, check{what, seen})
}

// conclusion sorts a trial's claims by what was seen, unless err says why none counts.
type conclusion struct {
	held, failed []string
	err          error
}

func (t *trial) conclude() conclusion {
	if len(t.claims) == 0 {
		return conclusion{err: errors.New("it has no experiment")}
	}
	if i := slices.IndexFunc(t.used, func(s *session) bool { return s.err != nil }); i >= 0 {
		return conclusion{err: t.used[i].err}
	}
	for _, control := range t.controls {
		if seen, err := control.seen(); err != nil {
			return conclusion{err: fmt.Errorf("the control %q failed: %w", control.what, err)}
		} else if !seen {
			return conclusion{err: fmt.Errorf("the control %q failed", control.what)}
		}
	}
	var c conclusion
	for _, claim := range t.claims {
		switch seen, err := claim.seen(); {
		case err != nil:
			return conclusion{err: fmt.Errorf("%s: %w", claim.what, err)}
		case seen:
			c.held = append(c.held, claim.what)
		default:
			c.failed = append(c.failed, claim.what)
		}
	}
	return c
}

// shorten shortens the client's words to fit in a reason.
func shorten(text string) string {
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(text), " "))
}
