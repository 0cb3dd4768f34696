package probe

import (
	"strings"

	"hubspoke/constraints"
	"hubspoke/internal/probe/mockapi"
)

// headerIsRead dispatches a read-only agent whose file has been rewritten, and observes whether its tools still count.
func (s *session) headerIsRead(rewrite func(string) string, fields ...string) observation {
	agent := s.main.dispatch(s.kit.agentFile(func(name string) string { return rewrite(definition(name, fields...)) }))
	return all(agent.gets("Read"), not(agent.gets("Bash")))
}

func unchanged(text string) string { return text }
func withBOM(text string) string   { return byteOrderMark + text }

func replacing(old, replacement string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, old, replacement) }
}

func headerExperiments() experimentSet {
	// rewriting claims that a header is still read after a change. The control is the same header without it.
	rewriting := func(rewrite func(string) string, fields ...string) experiment {
		return func(t *trial) {
			s := t.shared()
			t.control("the plain header is read", s.headerIsRead(unchanged, fields...))
			t.claim("the changed header is read", s.headerIsRead(rewrite, fields...))
		}
	}
	return experimentSet{
		constraints.SkipsBOM:    rewriting(withBOM, readOnly),
		constraints.RetriesCRLF: rewriting(replacing("\n", "\r\n"), "when_to_use: For example: always", readOnly),
		constraints.ExpandsTabs: rewriting(replacing("\n  - ", "\n\t- "), "tools:", "  - Read"),
		constraints.LostHeaderGrantsAll: func(t *trial) {
			const unreadable = `when_to_use: "a "b" c"`
			s := t.shared()
			good, bad := t.unique("agent"), t.unique("agent")
			t.control("readable headers work", all(s.headerIsRead(unchanged, readOnly), s.projectAgent(good, definition(good, readOnly)).starts()))
			inPlugin := s.subagent(unreadable, readOnly)
			t.claim("a plugin's agent", all(inPlugin.isFound(), inPlugin.getsEverything()))
			t.claim("a project's agent", not(s.projectAgent(bad, definition(bad, unreadable, readOnly)).isFound()))
		},
		constraints.HeaderEndsAtDashes: func(t *trial) {
			s := t.shared()
			const dashes = "when_to_use: now --- or later"
			t.control("tools before the dashes count", s.headerIsRead(unchanged, readOnly, dashes))
			t.claim("tools after them do not", not(s.headerIsRead(unchanged, dashes, readOnly)))
		},
		constraints.LooseBooleans: func(t *trial) {
			s := t.shared()
			manual := func(value string) observation {
				return not(s.main.invoke(s.kit.skill("disable-model-invocation: " + value)).succeeds())
			}
			t.control("true and false work", all(manual("true"), not(manual("false"))))
			for _, value := range []string{"yes", "on", "1"} {
				t.claim(value, manual(value))
			}
		},
	}
}

func definitionExperiments() experimentSet {
	withProjectAgent := func(t *trial) *session {
		s, name := t.shared(), t.unique("agent")
		t.control("a well-formed project agent runs", s.projectAgent(name, definition(name, readOnly)).starts())
		return s
	}
	return experimentSet{
		constraints.ProjectAgentNeedsFields: func(t *trial) {
			s := withProjectAgent(t)
			nameless, undescribed := t.unique("agent"), t.unique("agent")
			s.files[".claude/agents/"+nameless+".md"] = withHeader(nameless, "description: "+descriptionOf(nameless))
			t.claim("no name", not(s.main.dispatch(nameless).isFound()))
			t.claim("no description", not(s.projectAgent(undescribed, withHeader(undescribed, "name: "+undescribed)).isFound()))
		},
		constraints.ProjectAgentColon: func(t *trial) {
			name := "team:" + t.unique("agent")
			t.claim("it is not found", not(withProjectAgent(t).projectAgent(name, definition(name, readOnly)).isFound()))
		},
		constraints.PluginAgentFieldsIgnored: func(t *trial) {
			s := t.shared()
			try := func(dispatch func(fields ...string) *call) (hookFires, modeCounts observation) {
				handler, fired := s.handler()
				file, write := dispatch("tools: Write", "permissionMode: acceptEdits", "hooks: {"+onEvent("PreToolUse", handler)+"}").writeFile()
				t.control("the agent writes its file", write.succeeds())
				return fired, not(t.mcp.asksAbout(file))
			}
			name := t.unique("agent")
			inProject := func(fields ...string) *call { return s.projectAgent(name, definition(name, fields...)) }
			t.control("both work in a project's agent", all(try(inProject)))
			hookFires, modeCounts := try(s.subagent)
			t.claim("hooks", not(hookFires))
			t.claim("permissionMode", not(modeCounts))
		},
		constraints.UnknownModelSent: func(t *trial) {
			s := t.shared()
			sent := func(model string) observation {
				return s.subagent(readOnly, "model: "+model).first(func(req mockapi.Request) bool { return req.Model == model })
			}
			t.control("an alias is replaced", not(sent("haiku")))
			t.claim("another name is not", all(sent("no-such-model"), sent("Claude Sonnet 4.5"), sent("claude-sonnet-4.5")))
			typed := t.ownSession()
			typed.typed = "/" + typed.kit.skill("model: Claude Sonnet 4.5")
			t.claim("nor is a skill's", typed.main.first(func(req mockapi.Request) bool { return req.Model == "Claude Sonnet 4.5" }))
		},
		constraints.FableAlias: func(t *trial) {
			s := t.shared()
			replaced := func(alias string) observation {
				usesModel := func(req mockapi.Request) bool { return strings.Contains(req.Model, "claude-"+alias) }
				return s.subagent(readOnly, "model: "+alias).first(usesModel)
			}
			t.control("haiku is replaced", replaced("haiku"))
			t.claim("so is fable", replaced("fable"))
		},
		constraints.SkillDisallowsTools: func(t *trial) {
			s := t.ownSession()
			s.addHost()
			writesAfter := func(fields ...string) observation {
				t.control("the skill loads", s.main.invoke(s.kit.skill(fields...)).succeeds())
				s.main.nextTurn()
				_, write := s.main.writeFile()
				s.main.nextTurn()
				return write.succeeds()
			}
			t.control("the tool works after a plain skill", writesAfter())
			t.claim("it is denied after the other", not(writesAfter("disallowed-tools: Write")))
		},
		constraints.SkillNeedsFolder: func(t *trial) {
			s := t.shared()
			p, loose, deep := s.plugin(""), t.unique("skill"), t.unique("skill")
			p.put("skills/"+loose+".md", definition(loose))
			p.put("skills/group/"+deep+"/SKILL.md", definition(deep))
			missing := func(name string) observation { return not(s.main.invoke(p.name + ":" + name).isFound()) }
			t.control("a skill in its own folder loads", p.loads())
			t.claim("a loose file", missing(loose))
			t.claim("a deeper folder", all(missing(deep), missing("group:"+deep)))
		},
		constraints.SkillNameDashed: dashedSkillNames,
		constraints.SkillNeedsDescription: func(t *trial) {
			s := t.shared()
			name := t.unique("skill")
			s.kit.put("skills/"+name+"/SKILL.md", withHeader(name, "name: "+name))
			t.control("a described skill is listed", s.main.sees(s.kit.skill()))
			t.control("the other skill loads", s.main.invoke(s.kit.name+":"+name).isFound())
			t.claim("it is not listed", not(s.main.sees(name)))
		},
	}
}

func dashedSkillNames(t *trial) {
	s := t.shared()
	// A name field would be a second way to reach the skill.
	nameless := func(name string) string { return withHeader(name, "description: "+descriptionOf(name)) }
	skill := func(name string) string {
		s.kit.put("skills/"+name+"/SKILL.md", nameless(name))
		return s.kit.name + ":" + name
	}
	found := func(name string) observation { return s.main.invoke(name).isFound() }
	preloading := func(name string) *call { return s.subagent(readOnly, "skills: ["+quote(name)+"]") }

	plain := skill(t.unique("skill"))
	t.control("a name in ASCII is called and preloaded", all(found(plain), preloading(plain).sees(bodyOf(plain))))
	command, inProject := t.unique("命令"), t.unique("技能")
	s.kit.put("commands/"+command+".md", nameless(command))
	s.files[".claude/skills/"+inProject+"/SKILL.md"] = nameless(inProject)
	t.control("a command and a project's skill keep their names", all(found(s.kit.name+":"+command), found(inProject)))

	stem := t.unique("skill")
	lone := skill(stem + "é_a.b😀c")
	t.claim("it answers to the name with dashes", found(s.kit.name+":"+stem+"-_a-b--c"))
	t.claim("its folder's name calls nothing", not(found(lone)))
	t.claim("its folder's name preloads nothing", not(preloading(lone).sees(bodyOf(lone))))

	one, other, shared := skill(stem+"推敲"), skill(stem+"要約"), preloading(s.kit.name+":"+stem+"--")
	t.claim("a shared name reaches one skill", func() (bool, error) {
		first, err := shared.sees(bodyOf(one))()
		if err != nil {
			return false, err
		}
		second, err := shared.sees(bodyOf(other))()
		return first != second, err
	})
}

func manifestExperiments() experimentSet {
	withGoodPlugin := func(t *trial) *session {
		s := t.shared()
		good := s.plugin(`"author": {"name": "A"}, "homepage": "https://example.com", "repository": "https://example.com", ` +
			`"keywords": ["a"], "skills": "./skills"`)
		t.control("a well-formed plugin loads", good.loads())
		return s
	}
	losesPlugin := func(members ...string) experiment {
		return func(t *trial) {
			s := withGoodPlugin(t)
			for _, member := range members {
				t.claim(member, not(s.plugin(member).loads()))
			}
		}
	}
	return experimentSet{
		constraints.BadManifestLosesPlugin: func(t *trial) {
			s := withGoodPlugin(t)
			spaced, folder := s.plugin(""), s.plugin(`"agents": "./agents"`)
			spaced.edit(manifestPath, replacing("-", " "))
			folder.agent()
			t.claim("a space in the name", not(s.main.invoke(bare(spaced.skill())).isFound()))
			t.control("a skill is found by its bare name", s.main.invoke(bare(s.kit.skill())).isFound())
			t.claim("a path without ./", not(s.plugin(`"skills": "skills"`).loads()))
			t.claim("a folder in agents", not(folder.loads()))
		},
		constraints.StrictManifest: losesPlugin(
			`"author": "A"`, `"homepage": "home"`, `"repository": {"url": "https://example.com"}`, `"keywords": "a"`,
			`"description": ["A"]`, `"license": {"type": "MIT"}`,
		),
		constraints.InlineHooksLosePlugin: losesPlugin(`"hooks": ` + hooksFile(onEvent("SessionEnd", commandHandler("true")))),
		constraints.DotPathLosesPlugin:    losesPlugin(`"skills": "."`),
		constraints.BOMLosesManifest: func(t *trial) {
			p := withGoodPlugin(t).plugin("")
			p.edit(manifestPath, withBOM)
			t.claim("the plugin does not load", not(p.loads()))
		},
		constraints.ManifestFolderIgnored: func(t *trial) {
			s := t.shared()
			contents := func(folder string) (agent, skill, hook observation) {
				p, name := s.plugin(""), t.unique("part")
				handler, fired := s.handler()
				p.put(folder+"agents/"+name+".md", definition(name, readOnly))
				p.put(folder+"skills/"+name+"/SKILL.md", definition(name))
				p.put(folder+hooksPath, hooksFile(onEvent(promptEvent, handler)))
				return s.main.dispatch(p.name + ":" + name).isFound(), s.main.invoke(p.name + ":" + name).isFound(), fired
			}
			t.control("at the plugin's top they are found", all(contents("")))
			agent, skill, hook := contents(".claude-plugin/")
			t.claim("agents", not(agent))
			t.claim("skills", not(skill))
			t.claim("hooks", not(hook))
		},
		constraints.AgentsListReplaces: func(t *trial) {
			s := t.shared()
			listed := t.unique("agent")
			p := s.plugin(`"agents": ["./` + listed + `.md"]`)
			p.put(listed+".md", definition(listed, readOnly))
			t.control("the listed agent runs", s.main.dispatch(p.name+":"+listed).starts())
			t.claim("one in the folder is not found", not(s.main.dispatch(p.agent(readOnly)).isFound()))
		},
	}
}
