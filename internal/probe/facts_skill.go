package probe

import (
	"strings"

	"hubspoke/constraints"
	"hubspoke/internal/probe/mockapi"
)

// withBody returns a well-formed definition with another body.
func withBody(name, body string, fields ...string) string {
	return strings.Replace(definition(name, fields...), bodyOf(name), body, 1)
}

// callFile adds a skill or a command to the session's plugin, and has the model call it. NAME in its path stands for its name.
func (s *session) callFile(path, body, arguments string, fields ...string) *call {
	name := s.unique("skill")
	s.kit.put(strings.Replace(path, "NAME", name, 1), withBody(name, body, fields...))
	return s.main.use(mockapi.Tool("Skill", map[string]string{"skill": s.kit.name + ":" + name, "args": arguments}))
}

const skillPath = "skills/NAME/SKILL.md"

// renders observes whether a skill's text reaches the model as wanted, when it is called with the arguments "one two".
func (s *session) renders(text, want string) observation {
	mark := s.unique("text")
	return all(s.callFile(skillPath, mark+" "+text+" end", "one two").succeeds(), s.main.receives(mark+" "+want+" end"))
}

// loadsWith observes whether a skill with one inline command loads.
func (s *session) loadsWith(command string, fields ...string) observation {
	return s.callFile(skillPath, "It says: !`"+command+"`", "", fields...).succeeds()
}

// script adds a script to the project, and returns the command that runs it with the field that approves just that.
func (s *session) script() (command, approval string) {
	name := s.unique("script")
	s.files[name] = "echo ran\n"
	return "sh " + name, "allowed-tools: Bash(sh " + name + " *)"
}

func inlineShellExperiments() experimentSet {
	return experimentSet{
		constraints.InlineShellRuns: func(t *trial) {
			s := t.shared()
			runs := func(before, after string) observation {
				mark := t.unique("output")
				return all(s.callFile(skillPath, before+"echo "+mark+`"-"ran`+after, "").succeeds(), s.main.receives(mark+"-ran"))
			}
			t.control("a plain skill loads", s.renders("text", "text"))
			t.claim("after a space", runs("It says !`", "`"))
			t.claim("as a fence", runs("```!\n", "\n```"))
			t.claim("inside a fence", runs("```markdown\n!`", "`\n```"))
			t.claim("not after a backslash", not(runs("It says \\!`", "`")))
			t.claim("not at the end of inline code", not(runs("`if !`", "`")))
		},
		constraints.InlineShellNeedsRule: func(t *trial) {
			s := t.shared()
			t.control("an approved command and one that reads load", all(s.loadsWith(s.script()), s.loadsWith("ls")))
			unapproved, _ := s.script()
			t.claim("no rule", not(s.loadsWith(unapproved)))
			approved, approval := s.script()
			t.claim("a rule for one part", not(s.loadsWith(approved+" && "+unapproved, approval)))
			t.claim("xargs", not(s.loadsWith("echo a | xargs basename")))
			t.claim("find -exec", not(s.loadsWith(`find . -name none -exec cat {} \;`)))
		},
		constraints.RuleSeesQuotes: func(t *trial) {
			s := t.shared()
			loads := func(rule, command string) observation {
				name := t.unique("script")
				s.kit.put(name, "#!/bin/sh\necho ran\n")
				fill := strings.NewReplacer("ROOT", rootVariable, "NAME", name).Replace
				return s.loadsWith(fill(command)+" a", "allowed-tools: Bash("+fill(rule)+":*)")
			}
			t.control("quoted alike", loads(`sh "ROOT/NAME"`, `sh "ROOT/NAME"`))
			t.claim("quotes in other places", not(loads(`"ROOT"/NAME`, `"ROOT/NAME"`)))
			t.claim("only in the rule", not(loads(`"ROOT/NAME"`, `ROOT/NAME`)))
			t.claim("only in the command", not(loads(`sh ROOT/NAME`, `sh "ROOT/NAME"`)))
			t.claim("but for the program's name", loads(`ROOT/NAME`, `"ROOT/NAME"`))
		},
		constraints.InlineShellNeedsBash: func(t *trial) {
			// A rule for all of Bash lasts for the rest of the turn.
			s := t.ownSession()
			command, approval := s.script()
			t.control("the plain command loads", s.loadsWith(command, approval))
			refused := []string{
				command + " $(pwd)", command + " $UNKNOWN", "case a in a) " + command + ";; esac", command + " > written",
				"ls ${CLAUDE_SKILL_DIR}",
			}
			for _, text := range refused {
				t.claim(text, not(s.loadsWith(text, approval+", Bash(ls *)")))
			}
			s.main.nextTurn()
			t.claim("all of them run under Bash", s.loadsWith(strings.Join(refused, "; "), "allowed-tools: Bash"))
		},
		constraints.InlineScriptMustStart: func(t *trial) {
			// A rule for all of Bash lasts for the rest of the turn.
			s := t.ownSession()
			s.kit.put("good.sh", "echo ran\n")
			s.kit.put("plain.sh", "echo ran\n")
			loads := func(command string) observation {
				return s.loadsWith(strings.ReplaceAll(command, "ROOT", rootVariable), "allowed-tools: Bash")
			}
			t.control("a script that can start loads", loads("ROOT/good.sh"))
			t.claim("a missing script", not(loads("sh ROOT/gone.sh")))
			t.claim("a missing file", not(loads("cd . && cat ROOT/gone.md && echo more")))
			t.claim("no execute bit", not(loads("chmod -x ROOT/plain.sh && ROOT/plain.sh")))
			t.claim("not before another command", all(loads("sh ROOT/gone.sh; echo more"), loads("sh ROOT/gone.sh | head -1")))
		},
		constraints.InlineShellIsVerbatim: func(t *trial) {
			s := t.shared()
			loads := func(body, arguments string) observation { return s.callFile(skillPath, body, arguments).succeeds() }
			const bare, quoted = "!`echo $ARGUMENTS`", "!`echo \"$ARGUMENTS\"`"
			t.control("plain words pass", all(loads(bare, "a b"), loads(quoted, "a b")))
			t.claim("an apostrophe", not(loads(bare, "it's")))
			t.claim("a quote between quotes", not(loads(quoted, `a 5" nail`)))
			t.claim("a here-document takes both", loads("```!\ncat <<'END'\n$ARGUMENTS\nEND\n```", `it's a 5" nail`))
			t.claim("nothing fills in a blank", s.renders("!`echo [some-files]`", "[some-files]"))
		},
		constraints.InlineShellFailureEnds: func(t *trial) {
			s := t.shared()
			t.control("a failure that is caught loads", s.loadsWith("ls no-such-file 2>/dev/null || true"))
			t.claim("a hidden failure", not(s.loadsWith("ls no-such-file 2>/dev/null")))
			t.claim("a file beside the skill", not(s.loadsWith("ls SKILL.md")))
		},
	}
}

func placeholderExperiments() experimentSet {
	rendering := func(text, want string) experiment {
		return func(t *trial) {
			s := t.shared()
			t.control("$ARGUMENTS is filled in", s.renders("$ARGUMENTS", "one two"))
			t.claim(text, s.renders(text, want))
		}
	}
	// keptInProject observes whether a variable in a project's skill reaches the model as it is.
	keptInProject := func(t *trial, variable string) observation {
		s, name := t.shared(), t.unique("skill")
		s.files[".claude/skills/"+name+"/SKILL.md"] = withBody(name, name+" has "+variable)
		t.control("the project's skill loads", all(s.main.invoke(name).succeeds(), s.main.receives(name+" has ")))
		return s.main.receives(name + " has " + variable)
	}
	return experimentSet{
		constraints.ArgumentsFromZero:   rendering("$0 ```awk '{ n += $1 }'```", "one ```awk '{ n += two }'```"),
		constraints.AwkPrintKept:        rendering("awk '{print $1}'", "awk '{print $1}'"),
		constraints.MissingArgumentKept: rendering("$5 $100", "$5 $100"),
		constraints.DollarEscape:        rendering(`\$1`, "$1"),
		constraints.OtherPlaceholdersKept: func(t *trial) {
			const kept = "${1} ${2:-main} ${ARGUMENTS:-all} $ARGUMENT $ARGS {{args}} {baseDir} ${SKILL_DIR} ${PLUGIN_ROOT}"
			rendering(kept, kept)(t)
			s, mark := t.shared(), t.unique("text")
			named := s.callFile(skillPath, mark+" $issue ${issue} $branch end", "one two", "arguments: [issue]", "argument-hint: <issue> <branch>")
			t.claim("only a declared name", all(named.succeeds(), s.main.receives(mark+" one ${issue} $branch end")))
		},
		constraints.BodyVariables: func(t *trial) {
			s := t.shared()
			const braced, kept = "${CLAUDE_PLUGIN_ROOT}", "$CLAUDE_PLUGIN_ROOT $CLAUDE_SKILL_DIR ${ARGUMENTS} ${CLAUDE_PLUGIN_DIR}"
			t.claim("filled in with braces", all(not(s.renders(braced, braced)), not(s.renders("${CLAUDE_SKILL_DIR}", "${CLAUDE_SKILL_DIR}"))))
			t.claim("other forms stay", s.renders(kept, kept))
			const modified = "${CLAUDE_PLUGIN_ROOT:-a} ${CLAUDE_PLUGIN_ROOT:+a} ${CLAUDE_PLUGIN_ROOT:?} ${CLAUDE_SKILL_DIR:-a}"
			t.claim("so do those with a fallback", s.renders(modified, modified))
			t.claim("no plugin's folder in a project", keptInProject(t, braced))
			inCommand := t.unique("text") + " ${CLAUDE_SKILL_DIR}"
			t.claim("no skill's folder in a command", all(s.callFile("commands/NAME.md", inCommand, "").succeeds(), s.main.receives(inCommand)))
			mark := t.unique("output")
			echo := s.main.use(mockapi.Tool("Bash", map[string]string{"command": "echo " + mark + "=$CLAUDE_PLUGIN_ROOT$CLAUDE_SKILL_DIR="}))
			t.claim("the shell has neither", all(echo.succeeds(), s.main.receives(mark+"==")))
		},
		constraints.ScriptsLackFolders: func(t *trial) {
			s, script, inline, called := t.shared(), t.unique("script"), t.unique("output"), t.unique("output")
			s.files[script] = `echo "$1=$CLAUDE_PLUGIN_ROOT$CLAUDE_PLUGIN_DATA$CLAUDE_SKILL_DIR$CLAUDE_PROJECT_DIR="`
			t.control("the skill loads", s.loadsWith("sh "+script+" "+inline, "allowed-tools: Bash(sh "+script+" *)"))
			s.main.nextTurn()
			t.control("the command runs", s.main.use(mockapi.Tool("Bash", map[string]string{"command": "sh " + script + " " + called})).succeeds())
			s.main.nextTurn()
			t.claim("an inline command", s.main.receives(inline+"=="))
			t.claim("the model's command", s.main.receives(called+"=="))
		},
		constraints.ModelWorksInProject: func(t *trial) {
			s, own, shipped := t.shared(), t.unique("file"), t.unique("file")
			s.files[own] = "text"
			s.kit.put(shipped, "text")
			t.control("the skill loads", s.renders("text", "text"))
			s.main.nextTurn()
			reads := func(file string) observation {
				return s.main.use(mockapi.Tool("Read", map[string]string{"file_path": file})).succeeds()
			}
			lists := func(file string) observation {
				defer s.main.nextTurn() // A command that fails cancels the calls beside it.
				return s.main.use(mockapi.Tool("Bash", map[string]string{"command": "ls " + file})).succeeds()
			}
			t.control("the project's file is found", all(reads(own), lists(own)))
			t.claim("Bash", not(lists(shipped)))
			t.claim("Read", not(reads(shipped)))
			s.main.nextTurn()
		},
		constraints.ProjectDirInSkills: func(t *trial) { t.claim("it is filled in", not(keptInProject(t, "${CLAUDE_PROJECT_DIR}"))) },
		constraints.AgentBodyIsPlain: func(t *trial) {
			const text = "Take $ARGUMENTS and !`echo more`"
			s := t.shared()
			agent := s.main.dispatch(s.kit.agentFile(func(name string) string { return withBody(name, text, readOnly) }))
			t.control("the agent starts", agent.starts())
			t.claim("its text is unchanged", agent.sees(text))
		},
	}
}

func skillListExperiments() experimentSet {
	return experimentSet{
		constraints.NamesakeHidden: hiddenNamesakes,
		constraints.TopSkillHidesOthers: func(t *trial) {
			s, listed := t.shared(), t.unique("skill")
			p := s.plugin(`"skills": ["./skills/` + listed + `"]`)
			p.put("skills/SKILL.md", definition(t.unique("skill")))
			p.put("skills/"+listed+"/SKILL.md", definition(listed))
			t.control("a listed skill loads", s.main.invoke(p.name+":"+listed).isFound())
			t.claim("another does not", not(p.loads()))
		},
		constraints.CommandNeedsFullName: func(t *trial) {
			s, name := t.shared(), t.unique("command")
			s.kit.put("commands/folder/"+name+".md", withHeader(name, "description: "+descriptionOf(name)))
			found := func(name string) observation { return s.main.invoke(name).isFound() }
			t.control("the full name is found", found(s.kit.name+":folder:"+name))
			t.claim("without the folder", not(found(s.kit.name+":"+name)))
			t.claim("another prefix", not(found("other:folder:"+name)))
			t.claim("an agent", not(found(s.kit.agent(readOnly))))
		},
		constraints.SkillKeysExact: func(t *trial) {
			s, shown, unshown, alias := t.shared(), t.unique("text"), t.unique("text"), t.unique("alias")
			command, approval := s.script()
			t.control("when_to_use is listed", all(s.main.invoke(s.kit.skill("when_to_use: "+shown)).succeeds(), s.main.sees(shown)))
			misspelt := s.kit.skill("when-to-use: "+unshown, "whenToUse: "+unshown, "triggers: ["+unshown+"]", "aliases: ["+alias+"]",
				"disable_model_invocation: true", "disableModelInvocation: true", "hide-from-slash-command-tool: true")
			t.claim("it is not hidden", s.main.invoke(misspelt).succeeds())
			t.claim("the phrases are not listed", not(s.main.sees(unshown)))
			t.claim("the alias calls nothing", not(s.main.invoke(alias).isFound()))
			t.claim("nothing is approved", not(s.loadsWith(command, strings.Replace(approval, "-tools", "Tools", 1),
				strings.TrimPrefix(approval, "allowed-"), "permissionMode: bypassPermissions")))
		},
		constraints.SkillDescriptionCut: func(t *trial) {
			s, early, late := t.ownSession(), t.unique("text"), t.unique("text")
			s.kit.skill("when_to_use: " + strings.Repeat("x", 1480) + early + strings.Repeat("x", 30) + late)
			t.control("what is before the limit is shown", s.main.sees(early))
			t.claim("what is after it is not", not(s.main.sees(late)))
		},
		constraints.SkillListBudget: func(t *trial) {
			s := t.ownSession()
			s.flags = append(s.flags, "--model=claude-haiku-4-5")
			var named, described []observation
			for range 16 {
				mark := t.unique("text")
				named = append(named, s.main.sees(s.kit.skill("when_to_use: "+strings.Repeat("x", 450)+mark)))
				described = append(described, s.main.sees(mark))
			}
			t.control("every name is listed", all(named...))
			t.claim("some description is not", not(all(described...)))
		},
	}
}

func hiddenNamesakes(t *trial) {
	s := t.shared()
	// hides observes whether a name reaches the first of two files, in whose paths NAME stands for it, and not the second.
	hides := func(prefix, dir, first, second string) observation {
		name, shown, hidden := t.unique("skill"), t.unique("text"), t.unique("text")
		s.files[dir+strings.Replace(first, "NAME", name, 1)] = withBody(name, shown)
		s.files[dir+strings.Replace(second, "NAME", name, 1)] = withBody(name, hidden)
		return all(s.main.invoke(prefix+name).succeeds(), s.main.receives(shown), not(s.main.receives(hidden)))
	}
	const commandPath = "commands/NAME.md"
	t.control("a skill alone loads", s.renders("text", "text"))
	plain, listing := s.plugin(""), s.plugin(`"skills": ["./more", "./skills"], "commands": "./commands"`)
	t.claim("a plugin's command", hides(plain.name+":", plain.path(""), commandPath, skillPath))
	t.claim("a listed command", hides(listing.name+":", listing.path(""), commandPath, skillPath))
	adding := s.plugin(`"skills": "./more"`)
	t.claim("the usual folder", hides(adding.name+":", adding.path(""), skillPath, "more/NAME/SKILL.md"))
	t.claim("the usual folder, listed last", hides(listing.name+":", listing.path(""), skillPath, "more/NAME/SKILL.md"))
	t.claim("a project's skill", hides("", ".claude/", skillPath, commandPath))
	name, mark := t.unique("skill"), t.unique("text")
	plain.put("commands/"+name+".md", definition(name, "disable-model-invocation: true"))
	plain.put("skills/"+name+"/SKILL.md", withBody(name, mark))
	t.claim("not a command that is only for the user", all(s.main.invoke(plain.name+":"+name).succeeds(), s.main.receives(mark)))
}
