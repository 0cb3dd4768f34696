package probe

import (
	"fmt"
	"runtime"
	"strings"

	"hubspoke/constraints"
	"hubspoke/internal/probe/mockapi"
)

const rootVariable = "${CLAUDE_PLUGIN_ROOT}"

// withMembers adds JSON members to a handler.
func withMembers(handler, members string) string {
	return strings.TrimSuffix(handler, "}") + ", " + members + "}"
}

// guarded returns the session in which hooks stand before the model's writes. They would start for every other experiment's calls too.
func (t *trial) guarded() *session {
	if t.guards == nil {
		t.guards = t.newSession()
		t.guards.addHost()
	}
	t.used = append(t.used, t.guards)
	return t.guards
}

// guard has the model write a file, for which alone a hook runs the script. WORD in the script stands for a word of its own.
func (s *session) guard(event, script, members string) (blocked, told observation) {
	word := s.unique("word")
	file, write := s.main.writeFile()
	p := s.plugin("")
	p.put("guard.sh", "read -r input; case $input in *"+file+"*) ;; *) exit 0;; esac\n"+strings.ReplaceAll(script, "WORD", word))
	handler := commandHandler(`. "` + rootVariable + `/guard.sh"`)
	if members != "" {
		handler = withMembers(handler, members)
	}
	p.put(hooksPath, hooksFile(onEvent(event, handler)))
	return all(not(s.has(file)), not(write.succeeds())), s.main.receives(word)
}

func (t *trial) withWorkingGuard() *session {
	s := t.guarded()
	if t.workingGuard == nil {
		t.workingGuard = all(s.guard("PreToolUse", "echo WORD >&2; exit 2", ""))
	}
	t.control("status 2 blocks, and the model is told why", t.workingGuard)
	t.control("a hook runs", s.hookFires(func(good string) string { return hooksFile(good) }))
	return s
}

// starting gives a plugin a SessionStart hook and the given scripts. WORD in any of them stands for a word of its own, and
// the observation is whether that reaches the model.
func (p *plugin) starting(handler string, scripts map[string]string) observation {
	word := p.session.unique("word")
	for name, text := range scripts {
		p.put(name, strings.ReplaceAll(text, "WORD", word))
	}
	p.put(hooksPath, hooksFile(onEvent("SessionStart", strings.ReplaceAll(handler, "WORD", word))))
	return p.session.main.sees(word)
}

var sayingScript = map[string]string{"say.sh": "#!/bin/sh\necho WORD\n"}

func (t *trial) withWorkingScript() *session {
	s := t.shared()
	t.control("a script's output reaches the model", s.plugin("").starting(commandHandler(`"`+rootVariable+`/say.sh"`), sayingScript))
	return s
}

func programExperiments() experimentSet {
	return experimentSet{
		constraints.HookInputOnStdin: func(t *trial) {
			s := t.withWorkingGuard()
			blocked, _ := s.guard("PreToolUse", `test -z "$1$TOOL_INPUT$TOOL_NAME$TOOL_INPUT_file_path$CLAUDE_TOOL_INPUT$CLAUDE_TOOL_NAME`+
				`$CLAUDE_FILE_PATHS$CLAUDE_FILE_PATH$FILE_PATH$CLAUDE_SESSION_ID$CLAUDE_PLUGIN_DIR$CLAUDE_PROJECT_ROOT`+
				`$CLAUDE_PLUGIN_PATH$CLAUDE_PLUGIN_HOME$CLAUDE_PROJECT_PATH$PLUGIN_ROOT$PLUGIN_DIR" && exit 2`, "")
			t.claim("no argument or variable is set", blocked)
			blocked, _ = s.guard("PreToolUse", `case $input in *'"tool_name":"Write"'*'"tool_input":{"file_path"'*) exit 2;; esac`, "")
			t.claim("the call is on standard input", blocked)
			mark := s.unique("fired")
			s.plugin("").put(hooksPath, hooksFile(onEvent("PreToolUse", commandHandler(`test {{tool_name}} = {{tool_"name"}} && echo > `+mark))))
			t.claim("a blank in the command stays", s.has(mark))
		},
		constraints.HookInputReadOnce: func(t *trial) {
			blocked, _ := t.withWorkingGuard().guard("PreToolUse", `cat > /dev/null; test -z "$(cat)" && exit 2`, "")
			t.claim("a second read gets nothing", blocked)
		},
		constraints.ToolInputAsCalled:     toolInputAsCalled,
		constraints.FailureCanBlock:       failureCanBlock,
		constraints.StopReasonUnseen:      stopReasonUnseen,
		constraints.ContinueFalseEndsTurn: continueFalseEndsTurn,
		constraints.StatusOneIsError: func(t *trial) {
			s, word := t.withWorkingScript(), t.unique("word")
			t.claim("its text is dropped", not(s.plugin("").starting(commandHandler("echo WORD; test -n '' && echo more"), nil)))
			s.plugin("").starting(commandHandler("printf "+word+" >&2; test -n '' && echo more"), nil)
			t.claim("it is an error", s.printed(`"stderr":"`+word+`","exit_code":1,"outcome":"error"`))
			t.claim("status 3 drops its text", not(s.plugin("").starting(commandHandler("echo WORD; printf "+word+" >&2; exit 3"), nil)))
			t.claim("status 3 is an error", s.printed(`"stderr":"`+word+`","exit_code":3,"outcome":"error"`))
		},
		constraints.SyntaxErrorBlocks: func(t *trial) {
			blocked, _ := t.withWorkingGuard().guard("PreToolUse", `sh -c 'if true; then true'`, "")
			t.claim("a missing fi", blocked)
		},
		constraints.HookOutputIsJSON: func(t *trial) {
			s := t.withWorkingGuard()
			blocks := func(object string) observation {
				blocked, _ := s.guard("PreToolUse", "cat <<EOF\n"+object+"\nEOF", "")
				return blocked
			}
			const deny = `{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}`
			t.control("JSON blocks", blocks(deny))
			t.claim("single quotes", not(blocks(strings.ReplaceAll(deny, `"`, "'"))))
			withReason := func(reason string) string {
				return strings.Replace(deny, `"deny"`, `"deny", "permissionDecisionReason": "`+reason+`"`, 1)
			}
			t.claim("a quote in a text", not(blocks(withReason(`not "main"`))))
			t.claim("a line break in a text", not(blocks(withReason("one\ntwo"))))
			t.claim("a string", not(blocks(quote(deny))))
			t.claim("bare keys", not(blocks(`{ hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny' } }`)))
		},
		constraints.OnlyTwoBlocks: func(t *trial) {
			s := t.withWorkingGuard()
			blocked, _ := s.guard("PreToolUse", "exit 1", "")
			t.claim("status 1", not(blocked))
			blocked, _ = s.guard("PreToolUse", "exit 3", "")
			t.claim("status 3", not(blocked))
			blocked, _ = s.guard("PreToolUse", "exit 2", `"async": true`)
			t.claim("an async hook", not(blocked))
			t.claim("SessionStart", not(s.plugin("").starting(commandHandler("echo WORD >&2; exit 2"), nil)))
			blocked, told := s.guard("PostToolUse", "echo WORD >&2; exit 2", "")
			t.claim("PostToolUse", all(told, not(blocked)))
			own, mark := t.configured(), t.unique("fired")
			own.plugin("").put(hooksPath, hooksFile(onEvent("SubagentStart", commandHandler(`echo > "$CLAUDE_PROJECT_DIR/`+mark+`"; exit 2`))))
			t.claim("SubagentStart", all(own.subagent().starts(), own.has(mark)))
		},
		constraints.HookOutputShape:   outputShape,
		constraints.HookDecisionPlace: decisionPlace,
		constraints.HookOutputUnseen: func(t *trial) {
			s := t.withWorkingGuard()
			for _, hook := range [][2]string{
				{"PreToolUse", "echo WORD; exit 2"}, {"PreToolUse", "echo WORD"},
				{"PostToolUse", "echo WORD"}, {"PostToolUse", "echo WORD >&2; exit 1"},
			} {
				_, told := s.guard(hook[0], hook[1], "")
				t.claim(hook[0]+": "+hook[1], not(told))
			}
		},
		constraints.HookTimeoutInSeconds: func(t *trial) {
			t.claim("a limit of 50 outlasts a fifth of a second",
				t.withWorkingScript().plugin("").starting(withMembers(commandHandler("sleep 0.2; echo WORD"), `"timeout": 50`), nil))
		},
		constraints.HookNeverApplies: neverApplies,
		constraints.HyphenInPlainMatcher: func(t *trial) {
			t.claim("a server's name does not match", not(matching(t.withCalledServer("with-hyphen"), "PreToolUse", "mcp__with-hyphen")))
		},
	}
}

func toolInputAsCalled(t *trial) {
	s := t.withWorkingGuard()
	blocked, _ := s.guard("PreToolUse", `case $input in *'"tool_input":{"file_path":"'*'","content":"text"}'*) exit 2;; esac`, "")
	t.claim("Write", blocked)
	word, mark := s.unique("word"), s.unique("fired")
	s.main.use(mockapi.Tool("Bash", map[string]string{"command": "echo " + word}))
	command := fmt.Sprintf(`grep -qF '"tool_input":{"command":"echo %s"}' && echo > %s`, word, mark)
	s.plugin("").put(hooksPath, hooksFile(onEvent("PreToolUse", commandHandler(command))))
	t.claim("Bash", s.has(mark))
	file, edited := s.unique("file"), s.unique("fired")
	s.main.use(mockapi.Tool("Edit", map[string]string{"file_path": file, "old_string": "", "new_string": file}))
	command = fmt.Sprintf(`grep -F '"new_string":"%s"' | grep -qvF '"content"' && echo > %s`, file, edited)
	s.plugin("").put(hooksPath, hooksFile(onEvent("PreToolUse", commandHandler(command))))
	t.claim("Edit", s.has(edited))
}

func failureCanBlock(t *trial) {
	const fails, option = "echo WORD >&2; exit 1", `"onFailure": "block"`
	s := t.withWorkingGuard()
	t.claim("PreToolUse", all(s.guard("PreToolUse", fails, option)))
	_, told := s.guard("PostToolUse", fails, option)
	t.claim("PostToolUse", told)

	// A prompt that is refused starts no conversation.
	s = t.ownSession()
	word := s.unique("word")
	s.command = []string{"-p", s.main.marker}
	s.kit.put(hooksPath, hooksFile(onEvent(promptEvent, withMembers(commandHandler(strings.ReplaceAll(fails, "WORD", word)), option))))
	t.claim(promptEvent, all(s.printed(word), not(s.main.reaches())))
}

func stopReasonUnseen(t *trial) {
	s := t.ownSession()
	// The words are in a script, since the model is shown the command of a hook that blocks.
	blocksOnce := func(event string, stopping *thread) {
		out, reason, p := s.unique("word"), s.unique("word"), s.plugin("")
		p.put("stop.sh", fmt.Sprintf(`grep -q '"stop_hook_active":true' && exit 0; echo %s; echo %s >&2; exit 2`, out, reason))
		p.put(hooksPath, hooksFile(onEvent(event, commandHandler(`sh "`+rootVariable+`/stop.sh"`))))
		stopping.stop()
		stopping.stop()
		t.control(event+" passes standard error on", stopping.receives(reason))
		t.claim(event, not(stopping.receives(out)))
	}
	s.main.mayEnd()
	blocksOnce("SubagentStop", s.subagent().thread)
	blocksOnce("Stop", s.main)
}

// continueFalseEndsTurn uses the stop with which the session of the guards ends.
func continueFalseEndsTurn(t *trial) {
	// In one session, the first answer would hide the second.
	sessions := []*session{t.withWorkingGuard(), t.ownSession()}
	for i, members := range []string{`false, "stopReason"`, `true, "reason"`} {
		s := sessions[i]
		word, mark, p := s.unique("word"), s.unique("fired"), s.plugin("")
		p.put("stop.sh", fmt.Sprintf(`echo > %s; echo '{"continue": %s: "%s"}'`, mark, members, word))
		p.put(hooksPath, hooksFile(onEvent("Stop", commandHandler(`sh "`+rootVariable+`/stop.sh"`))))
		t.control("the hook runs", s.has(mark))
		t.claim("the model is not asked again after "+members, not(s.main.receives(word)))
	}
}

func outputShape(t *trial) {
	s := t.shared()
	prints := func(json string) observation { return s.plugin("").starting(commandHandler("echo '"+json+"'"), nil) }
	naming := func(event string) string {
		return `"hookSpecificOutput": {"hookEventName": "` + event + `", "additionalContext": "WORD"}`
	}
	t.control("well-formed output counts", prints("{"+naming("SessionStart")+"}"))
	t.claim("no envelope", not(prints(`{"additionalContext": "WORD"}`)))
	t.claim("beside the envelope", not(prints(`{"additionalContext": "WORD", "hookSpecificOutput": {"hookEventName": "SessionStart"}}`)))
	t.claim("a made-up key", not(prints(`{"context": "WORD", "additional_context": "WORD"}`)))
	t.claim("no event", not(prints(`{"hookSpecificOutput": {"additionalContext": "WORD"}}`)))
	t.claim("another event", not(prints("{"+naming("PostToolUse")+"}")))
	t.claim("an unknown decision", not(prints(`{"decision": "allow", `+naming("SessionStart")+"}")))
	// The client faults an event that has such output for being the wrong one, and any other for its shape.
	t.control("the client names the wrong event", s.printed("but got 'PostToolUse'"))
	for _, event := range []string{"PreCompact", "PostCompact", "SessionEnd"} {
		t.claim(event, all(not(prints("{"+naming(event)+"}")), not(s.printed("but got '"+event+"'"))))
	}
	blocked, _ := t.withWorkingGuard().guard("PreToolUse",
		`echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "block"}}'`, "")
	t.claim("an unknown permissionDecision", not(blocked))
}

func decisionPlace(t *trial) {
	answer := func(event, members string) string {
		return `echo '{"hookSpecificOutput": {"hookEventName": "` + event + `", ` + members + `}}'`
	}
	const deny = `"permissionDecision": "deny", "permissionDecisionReason": "WORD"`
	s := t.guarded()
	t.control("a decision blocks", all(s.guard("PreToolUse", answer("PreToolUse", deny), "")))
	for _, hook := range [][2]string{
		{"PreToolUse", answer("PreToolUse", deny) + " >&2"},
		{"PreToolUse", "echo checking; " + answer("PreToolUse", deny)},
		{"PreToolUse", answer("PreToolUse", deny) + "; echo checked"},
		{"PreToolUse", answer("PreToolUse", deny) + "; echo {}"},
		{"PreToolUse", `echo '{"level": "info"}'; ` + answer("PreToolUse", deny)},
		{"PreToolUse", `echo '{"permissionDecision": "deny", "hookSpecificOutput": {"hookEventName": "PreToolUse"}}'`},
		{"PreToolUse", answer("PreToolUse", `"decision": "block", "reason": "WORD"`)},
		{"PreToolUse", `echo '{"block": true, "deny": true, "allow": false, "reason": "WORD"}'`},
		{"PostToolUse", answer("PostToolUse", deny)},
	} {
		blocked, told := s.guard(hook[0], hook[1], "")
		t.claim(hook[1], all(not(blocked), not(told)))
	}

	// Without a host, only a hook can grant a write. Older versions run no such hook in print mode.
	s = t.ownSession()
	blocked, _ := s.guard("PermissionRequest", "echo > ran; "+answer("PermissionRequest", `"decision": {"behavior": "allow"}`), "")
	t.control("a hook that runs grants the request", not(all(s.has("ran"), blocked)))
	blocked, _ = s.guard("PermissionRequest", answer("PermissionRequest", `"permissionDecision": "allow"`), "")
	t.claim("permissionDecision grants no request", blocked)
	blocked, _ = s.guard("PermissionRequest", answer("PermissionRequest", `"decision": "allow"`), "")
	t.claim("a word grants no request", blocked)
}

// matching observes whether a hook with the matcher fires.
func matching(s *session, event, matcher string) observation {
	handler, fired := s.handler()
	s.plugin("").put(hooksPath, hooksFile(fmt.Sprintf(`%q: [{"matcher": %q, "hooks": [%s]}]`, event, matcher, handler)))
	return fired
}

// withCalledServer has the model call a server's tool, with the control that a wildcard matches that.
func (t *trial) withCalledServer(server string) *session {
	s := t.guarded()
	s.server(server, unchanged)
	s.main.use(mockapi.Tool(toolOf(server), struct{}{}))
	t.control("a server's tools match", matching(s, "PreToolUse", "mcp__"+server+"__.*"))
	return s
}

func neverApplies(t *trial) {
	s := t.withWorkingScript()
	t.control("a source matches", matching(s, "SessionStart", "startup"))
	t.claim("an unknown source", not(matching(s, "SessionStart", "init")))
	t.claim("if", not(s.plugin("").starting(withMembers(commandHandler("echo WORD"), `"if": "Bash(git *)"`), nil)))
	for _, kind := range []string{"prompt", "agent"} {
		s.plugin("").starting(`{"type": "`+kind+`", "prompt": "Say hello."}`, nil)
		t.claim(kind, s.printed(kind+"-type hooks are not supported for SessionStart"))
	}

	s = t.withCalledServer("plain")
	t.claim("a leading star", not(matching(s, "PreToolUse", "*"+mcpTool)))
	t.claim("a server's name", not(matching(s, "PreToolUse", "mcp__plain")))
}

func startExperiments() experimentSet {
	return experimentSet{
		constraints.HookPathSplits: func(t *trial) {
			s := t.shared()
			inSpacedFolder := func(command string) observation {
				p := &plugin{session: s, name: s.unique("plugin")}
				p.dir = "~/my plugins/" + p.name
				s.pluginDirs = append(s.pluginDirs, p.dir)
				p.put(manifestPath, `{"name": `+quote(p.name)+`}`)
				return p.starting(commandHandler(command), sayingScript)
			}
			t.control("in quotes it runs", inSpacedFolder(`sh "`+rootVariable+`/say.sh"`))
			t.claim("without them it does not", not(inSpacedFolder("sh "+rootVariable+"/say.sh")))
		},
		constraints.HookRunsInWorkingFolder: func(t *trial) {
			t.claim("not in the plugin's", not(t.withWorkingScript().plugin("").starting(commandHandler("sh ./say.sh"), sayingScript)))
			s := t.configured()
			before, after := s.unique("before"), s.unique("after")
			s.files["inner/file"] = ""
			s.files["mark.sh"] = fmt.Sprintf(`grep -q %s && echo > "$CLAUDE_PROJECT_DIR/%[1]s"`, "$1")
			handlers := commandHandler("sh mark.sh "+before) + ", " + commandHandler("sh mark.sh "+after)
			s.plugin("").put(hooksPath, hooksFile(onEvent("PreToolUse", handlers)))
			moved := s.main.use(mockapi.Tool("Bash", map[string]string{"command": "cd inner", "description": before}))
			s.main.nextTurn()
			s.main.use(mockapi.Tool("Bash", map[string]string{"command": "ls", "description": after}))
			t.control("a relative path works at first", all(moved.succeeds(), s.has(before)))
			t.claim("not after cd", not(s.has(after)))
		},
		constraints.HookCannotStart: func(t *trial) {
			s := t.withWorkingScript()
			fails := func(what, handler string, scripts map[string]string) {
				t.claim(what, not(s.plugin("").starting(handler, scripts)))
			}
			withArgs := func(command, args string) string { return withMembers(commandHandler(command), `"args": [`+args+`]`) }
			t.control("args work", s.plugin("").starting(withArgs("sh", quote(rootVariable+"/say.sh")), sayingScript))
			fails("single quotes", commandHandler("sh '"+rootVariable+"/say.sh'"), sayingScript)
			fails("a command line beside args", withArgs("sh "+rootVariable+"/say.sh", ""), sayingScript)
			fails("no braces in args", withArgs("sh", `"$CLAUDE_PLUGIN_ROOT/say.sh"`), sayingScript)
			fails("an undeclared option", withArgs("echo", `"WORD", "${user_config.a}"`), nil)
			fails("no #! line", commandHandler(`"`+rootVariable+`/say.js"`), map[string]string{"say.js": "console.log('WORD')\n"})
			if runtime.GOOS != "windows" {
				fails("CRLF", commandHandler(`"`+rootVariable+`/say.sh"`), map[string]string{"say.sh": "#!/bin/sh\r\necho WORD\r\n"})
			}
			project, mark := t.configured(), t.unique("fired")
			handlers := commandHandler(`echo "`+rootVariable+`" > `+mark) + ", " + commandHandler("echo > settings-read")
			project.setting(`"hooks": {` + onEvent(promptEvent, handlers) + `}`)
			t.control("a hook in settings runs", project.has("settings-read"))
			t.claim("in settings", not(project.has(mark)))
		},
		constraints.HookShellIsSh: func(t *trial) {
			// Where sh is bash, there is no difference to see.
			const test = `test "$BASH_VERSION" = "$(sh -c 'echo $BASH_VERSION')" && echo WORD`
			s := t.withWorkingScript()
			t.claim("a command", s.plugin("").starting(commandHandler(test), nil))
			t.claim(`with "shell": "bash"`, s.plugin("").starting(withMembers(commandHandler(test), `"shell": "bash"`), nil))
			t.claim("a script", s.plugin("").starting(commandHandler(`"`+rootVariable+`/say.cmd"`), map[string]string{"say.cmd": test + "\n"}))
		},
		constraints.ShellRefusesOptions: func(t *trial) {
			s := t.withWorkingScript()
			s.plugin(`"userConfig": {"a": {`+goodOption+`, "default": "a"}}`).starting(commandHandler(`echo "${user_config.a}"`), nil)
			t.claim("the client refuses it", s.printed("in a shell-form command"))
		},
		constraints.BadHookLosesSettings: func(t *trial) {
			t.claim("a hook beside it does not fire", t.losesSettings("", `, "SessionEnd": [`+commandHandler("true")+`]`))
		},
	}
}
