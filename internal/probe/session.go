package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"hubspoke/internal/probe/mockapi"
	"hubspoke/internal/probe/sealed"
)

// session is one start of the client: what it is given, what the scripted model does, and what came of it.
type session struct {
	*lab
	// files are written before the start. Paths are those of sealed.Box.WriteFile.
	files      map[string]string
	pluginDirs []string
	// kit is the plugin for agents and skills that need none of their own.
	kit   *plugin
	flags []string
	// typed, if set, is a slash command that the user's prompt starts with.
	typed string
	// command, if set, is a subcommand to run in place of a conversation.
	command []string
	// setUp are subcommands to run first.
	setUp [][]string

	main *thread
	// threads are the subagents that the script expects.
	threads []*thread
	judge   *judge

	box *sealed.Box
	// output is all that the client printed, and ending tells how it ended.
	output, ending string
	// left names the files in the project at the end.
	left []string
	err  error
}

func (l *lab) newSession() *session {
	s := &session{lab: l, files: map[string]string{}}
	s.main = &thread{session: s, marker: l.unique("thread")}
	s.kit = s.plugin("")
	l.sessions = append(l.sessions, s)
	return s
}

func (s *session) run(ctx context.Context, claude string) error {
	api, err := mockapi.Start(s.answer)
	if err != nil {
		return err
	}
	defer api.Close()
	if s.box, err = sealed.New(claude, api.URL); err != nil {
		return err
	}
	defer s.box.Close()
	s.box.Env = append(s.box.Env, "CLAUDE_CODE_MAX_RETRIES=1",
		// A request must list every tool that its agent has: none is deferred, and no server is still starting.
		"ENABLE_TOOL_SEARCH=false", "MCP_CONNECTION_NONBLOCKING=0", "MCP_CONNECT_TIMEOUT_MS=30000")
	s.files["~/.claude/.claude.json"] = fmt.Sprintf(`{"projects": {%s: {"hasTrustDialogAccepted": true}}}`, quote(s.box.Dir))
	if err := s.write(s.files); err != nil {
		return err
	}
	for _, command := range s.setUp {
		if _, err := s.box.Run(ctx, "", command...); err != nil {
			return err
		}
	}

	prompt := `{"type": "user", "message": {"role": "user", "content": ` + quote(strings.TrimSpace(s.typed+" "+s.main.marker)) + "}}\n"
	result, err := s.box.Run(ctx, prompt, s.arguments()...)
	api.Close()
	requests := api.Requests() // This also waits for a script that is still running.
	if err != nil {
		return err
	}
	s.output = string(result.Stdout) + string(result.Stderr)
	s.ending = strings.TrimSuffix(result.Status+": "+shorten(cmp.Or(string(result.Stderr), string(result.Stdout))), ": ")
	switch {
	case s.err != nil:
		return s.err
	case result.ExitCode < 0, s.command == nil && result.ExitCode != 0:
		return fmt.Errorf("the client failed (%s)", s.ending)
	case s.command != nil:
		return nil
	case len(requests) == 0:
		return errors.New("the client never reached the scripted API")
	case !s.main.finished:
		return errors.New("the client ended before the script did")
	}
	entries, err := os.ReadDir(s.box.Dir)
	for _, entry := range entries {
		s.left = append(s.left, entry.Name())
	}
	return err
}

func (s *session) arguments() []string {
	var args []string
	for _, dir := range s.pluginDirs {
		args = append(args, "--plugin-dir="+s.box.Path(dir))
	}
	if s.command != nil {
		return append(args, s.command...)
	}
	// Streamed input is how an SDK host talks, and some versions put a background agent's questions to no other host.
	return slices.Concat(args, s.flags, strings.Fields(
		"-p --input-format stream-json --output-format stream-json --verbose --permission-mode default --allowedTools Agent,Skill"))
}

func (s *session) write(files map[string]string) error {
	for path, text := range files {
		if err := s.box.WriteFile(path, text); err != nil {
			return err
		}
	}
	return nil
}

// answer plays the model in every conversation of the session.
func (s *session) answer(req mockapi.Request) mockapi.Reply {
	// A judge is shown the conversation too, and a refusal repeats its prompt to the model, but only the model has tools.
	if s.judge != nil && strings.Contains(req.Body, s.judge.marker) && !req.Offers("Read") {
		return s.judge.answer()
	}
	if req.AgentID == "" && strings.Contains(req.Opening, s.main.marker) {
		return s.main.answer(req)
	}
	for _, t := range s.threads {
		if strings.Contains(req.Opening, t.marker) {
			return t.answer(req)
		}
	}
	return mockapi.Say(finalReply)
}

// printed observes whether the client's output has the text.
func (s *session) printed(text string) observation {
	return func() (bool, error) { return strings.Contains(s.output, text), nil }
}

// has observes whether a file was made in the project.
func (s *session) has(name string) observation {
	return func() (bool, error) { return slices.Contains(s.left, name), nil }
}
