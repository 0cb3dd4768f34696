package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hubspoke/constraints"
	"hubspoke/internal/probe/mockapi"
)

const (
	// promptEvent fires in every session.
	promptEvent = "UserPromptSubmit"
	// stopCap is how many blocks in a row the client takes from a Stop hook.
	stopCap = 8
)

// stopHook gives a session a Stop hook that prints reply until the file that it returns exists.
func (s *session) stopHook(reply string) (release string, fired observation) {
	release, mark := s.unique("release"), s.unique("fired")
	s.kit.put(hooksPath, hooksFile(onEvent("Stop", commandHandler(fmt.Sprintf("echo > %s; test -e %s || echo '%s'", mark, release, reply)))))
	return release, s.has(mark)
}

// judge plays the model that a hook of type prompt asks. It refuses some times, and then agrees.
type judge struct {
	marker, reason  string
	refusals, asked int
}

func (j *judge) answer() mockapi.Reply {
	j.asked++
	return mockapi.Say(fmt.Sprintf(`{"ok": %t, "reason": %q}`, j.asked > j.refusals, j.reason))
}

// C9. The script of these sessions goes on past the point where the client may end them.
func stopExperiments() experimentSet {
	return experimentSet{
		constraints.StopBlockRepeats: func(t *trial) {
			s := t.ownSession()
			release, fired := s.stopHook(`{"decision": "block", "reason": "Go on."}`)
			s.main.mayEnd()
			for range stopCap + 2 {
				s.main.stop()
				s.main.use(mockapi.Tool("Read", map[string]string{"file_path": release}))
			}
			withTools := s.main.reaches()
			for range stopCap + 2 {
				s.main.stop()
			}
			withoutTools := s.main.reaches()
			s.main.stopAfter(release)
			t.control("the hook runs", fired)
			t.claim("with tool calls it passes the cap", withTools)
			t.claim("without them it is cut off", all(withTools, not(withoutTools)))
		},
		constraints.StopPromptRepeats: func(t *trial) {
			s, reason := t.ownSession(), t.unique("reason")
			s.judge = &judge{marker: t.unique("judge"), reason: reason, refusals: 2}
			s.kit.put(hooksPath, hooksFile(onEvent("Stop", `{"type": "prompt", "prompt": "`+s.judge.marker+`"}`)))
			s.main.mayEnd()
			s.main.stop()
			s.main.stop()
			t.control("the judge is asked", func() (bool, error) { return s.judge.asked > 0, nil })
			t.claim("the model is asked again after each refusal", all(s.main.reaches(), s.main.receives(reason)))
		},
		constraints.StopContextContinues: func(t *trial) {
			s := t.ownSession()
			context := t.unique("context")
			release, fired := s.stopHook(`{"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": "` + context + `"}}`)
			s.main.mayEnd()
			s.main.stop()
			s.main.stopAfter(release)
			t.control("the hook runs", fired)
			t.claim("the model is asked again", s.main.receives(context))
		},
	}
}

// hookFires adds a plugin whose hook file is made from the JSON member of one good hook, and observes that hook.
func (s *session) hookFires(file func(good string) string) observation {
	handler, fired := s.handler()
	s.plugin("").put(hooksPath, file(onEvent(promptEvent, handler)))
	return fired
}

// withWorkingHook returns the shared session, with the control that a well-formed hook file works.
func (t *trial) withWorkingHook() *session {
	s := t.shared()
	t.control("a well-formed hook fires", s.hookFires(func(good string) string { return hooksFile(good) }))
	return s
}

// matchers has the model write a file, and returns a way to observe whether a matcher catches that.
func (t *trial) matchers() func(matcher string) observation {
	s := t.shared()
	s.main.writeFile()
	matches := func(matcher string) observation {
		handler, fired := s.handler()
		s.plugin("").put(hooksPath, hooksFile(fmt.Sprintf(`"PreToolUse": [{"matcher": %q, "hooks": [%s]}]`, matcher, handler)))
		return fired
	}
	t.control("the tool's name matches", matches("Edit|Write"))
	t.control("another name does not", not(matches("NotebookEdit")))
	return matches
}

// knowsEvents claims that the client knows each event. Most cannot be made to fire, so its validator is asked, once
// for all experiments.
func knowsEvents(events ...string) experiment {
	const unknown = "NoSuchEvent"
	return func(t *trial) {
		if t.validator == nil {
			t.validator = t.newSession()
			t.validator.command = []string{"plugin", "validate", "."}
			t.validator.files[manifestPath] = `{"name": "events"}`
		}
		s := t.validator
		t.used, t.events = append(t.used, s), append(t.events, events...)
		var members []string
		// The unknown event comes last, so that the control fails if the validator stops at its first complaint.
		for _, event := range slices.Concat(t.events, []string{promptEvent, unknown}) {
			members = append(members, onEvent(event, commandHandler("true")))
		}
		s.files[hooksPath] = hooksFile(members...)

		known := func(event string) observation { return not(s.printed("hooks." + event + ":")) }
		t.control("the validator tells an unknown event from a known one", all(not(known(unknown)), known(promptEvent)))
		for _, event := range events {
			t.claim(event, known(event))
		}
	}
}

func hookExperiments() experimentSet {
	return experimentSet{
		constraints.HooksNeedWrapper: func(t *trial) {
			t.claim("the hook does not fire", not(t.withWorkingHook().hookFires(func(good string) string { return "{" + good + "}" })))
		},
		constraints.WrappedInlineHooks: func(t *trial) {
			s := t.shared()
			direct, directFired := s.handler()
			wrapped, wrappedFired := s.handler()
			s.plugin(`"hooks": {` + onEvent(promptEvent, direct) + `}`)
			s.plugin(`"hooks": ` + hooksFile(onEvent(promptEvent, wrapped)))
			t.control("events directly under hooks fire", directFired)
			t.claim("wrapped events do not", not(wrappedFired))
		},
		constraints.BadHookLosesFile: func(t *trial) {
			s := t.withWorkingHook()
			beside := func(bad string) observation {
				return not(s.hookFires(func(good string) string { return hooksFile(good, bad) }))
			}
			t.claim("an unknown event", beside(onEvent("NoSuchEvent", commandHandler("true"))))
			t.claim("an unknown type", beside(onEvent("SessionEnd", `{"type": "no-such-type"}`)))
			t.claim("no list of handlers", beside(`"SessionEnd": [`+commandHandler("true")+`]`))
		},
		constraints.BOMLosesHooks: func(t *trial) {
			withMark := func(good string) string { return byteOrderMark + hooksFile(good) }
			t.claim("the hook does not fire", not(t.withWorkingHook().hookFires(withMark)))
		},
		constraints.MessageDisplayEvent: knowsEvents("MessageDisplay"),
		constraints.DirectoryAddedEvent: knowsEvents("DirectoryAdded"),
		constraints.ModelSwitchEvents:   knowsEvents("PreModelSwitch", "PostModelSwitch"),
		constraints.SkillShellEvent:     knowsEvents("PreSkillShellCommand"),
		constraints.InterruptEvent:      knowsEvents("Interrupt"),
		constraints.MatcherSeesName: func(t *trial) {
			matches := t.matchers()
			t.claim("a permission rule", not(matches("Write(file-*)")))
			t.claim("lower case", not(matches("write")))
		},
		constraints.MatcherLists: func(t *trial) {
			matches := t.matchers()
			t.claim("commas", matches("Edit,Write"))
			t.claim("spaces", matches("Edit | Write"))
		},
		constraints.HooksTwiceIsError: func(t *trial) {
			s := t.ownSession()
			s.command = []string{"plugin", "list", "--json"}
			declaring := func(path string) observation {
				p := s.plugin(`"hooks": "./` + path + `"`)
				p.put(hooksPath, hooksFile(onEvent(promptEvent, commandHandler("true"))))
				return p.listedWithErrors()
			}
			t.control("a missing hook file is an error", declaring("missing.json"))
			t.control("a plain plugin has none", not(s.kit.listedWithErrors()))
			t.claim("the standard file is an error", declaring(hooksPath))
		},
	}
}

// listedWithErrors observes the plugin's entry in the output of `plugin list --json`.
func (p *plugin) listedWithErrors() observation {
	return func() (bool, error) {
		var entries []struct {
			ID     string            `json:"id"`
			Errors []json.RawMessage `json:"errors"`
		}
		// Anything that the client printed on stderr comes after the list.
		if err := json.NewDecoder(strings.NewReader(p.session.output)).Decode(&entries); err != nil {
			return false, fmt.Errorf("the client printed no list of plugins (%s)", p.session.ending)
		}
		for _, entry := range entries {
			if strings.HasPrefix(entry.ID, p.name+"@") {
				return len(entry.Errors) > 0, nil
			}
		}
		return false, errors.New("the plugin is not listed")
	}
}
