package probe

import (
	"fmt"
	"strings"

	"hubspoke/constraints"
)

// installsAll returns a session that installs a plugin with a skill for each pair of further JSON members, those of its entry and
// those of its manifest. "none" leaves the manifest out. The observations are whether each plugin loads.
func (t *trial) installsAll(plugins ...[2]string) (s *session, loads []observation) {
	s = t.ownSession()
	s.setUp = [][]string{{"plugin", "marketplace", "add", "./market"}}
	var entries []string
	for _, members := range plugins {
		name, skill := t.unique("plugin"), t.unique("skill")
		entries = append(entries, `{"name": "`+name+`", "source": "./`+name+`"`+members[0]+`}`)
		if members[1] != "none" {
			s.files["market/"+name+"/"+manifestPath] = `{"name": "` + name + `"` + members[1] + `}`
		}
		s.files["market/"+name+"/skills/"+skill+"/SKILL.md"], s.files["market/"+name+"/more/a.md"] = definition(skill), definition("a")
		s.setUp = append(s.setUp, []string{"plugin", "install", name + "@team"})
		loads = append(loads, s.main.invoke(name+":"+skill).isFound())
	}
	s.files["market/.claude-plugin/marketplace.json"] = `{"name": "team", "owner": {"name": "Team"}, ` +
		`"plugins": [` + strings.Join(entries, ", ") + `]}`
	return s, loads
}

func looseEntryConflicts(t *trial) {
	const loose, skills = `, "strict": false`, `, "skills": "./skills"`
	plugins := [][2]string{{skills, skills}, {loose + skills, "none"}, {loose + `, "mcpServers": {}`, skills}}
	sound := len(plugins)
	for _, part := range []string{
		skills, `, "commands": "./more"`, `, "agents": "./more/a.md"`, `, "hooks": {"Stop": []}`, `, "outputStyles": "./more"`,
	} {
		plugins = append(plugins, [2]string{loose + part, ""})
	}
	_, loads := t.installsAll(plugins...)
	t.control("it loads if it is strict, has no manifest or lists no such part", all(loads[:sound]...))
	for i := sound; i < len(plugins); i++ {
		t.claim(strings.TrimPrefix(plugins[i][0], loose+", "), not(loads[i]))
	}
}

func marketplaceExperiments() experimentSet {
	return experimentSet{
		constraints.LooseEntryConflicts: looseEntryConflicts,
		constraints.EntryTypedAsManifest: func(t *trial) {
			plugins := [][2]string{{`, "agents": "./more/a.md"`, ""}}
			for _, part := range []string{`"agents": "./more"`, `"skills": ["skills"]`, `"userConfig": {"a": {"description": "A"}}`} {
				plugins = append(plugins, [2]string{", " + part, ""})
			}
			_, loads := t.installsAll(plugins...)
			t.control("a sound entry loads", loads[0])
			for i := 1; i < len(plugins); i++ {
				t.claim(plugins[i][0][len(", "):], not(loads[i]))
			}
		},
		constraints.SourceNeedsKind: func(t *trial) {
			// One start of the client judges them all, where installing would take one for each, and a network.
			s := t.ownSession()
			s.command = []string{"plugin", "validate", "./market"}
			sources := []string{
				`"source": "github", "repo": "a/b"`, `"type": "github", "repo": "a/b"`, `"source": "github"`, `"source": "url"`, `"source": "npm"`,
				`"source": "git-subdir", "url": "file:///a"`,
			}
			for _, kind := range []string{"git", "gitlab", "local", "directory", "path", "file"} {
				sources = append(sources, `"source": "`+kind+`", "url": "file:///a", "path": "./a"`)
			}
			var entries []string
			refused := func(i int) observation {
				return func() (bool, error) {
					return strings.Contains(strings.NewReplacer("[", ".", "]", "").Replace(s.output), fmt.Sprintf("plugins.%d.source", i)), nil
				}
			}
			for i, source := range sources {
				entries = append(entries, `{"name": "`+t.unique("plugin")+`", "source": {`+source+`}}`)
				if i > 0 {
					t.claim(source, refused(i))
				}
			}
			s.files["market/.claude-plugin/marketplace.json"] = `{"name": "team", "owner": {"name": "Team"}, ` +
				`"plugins": [` + strings.Join(entries, ", ") + `]}`
			t.control("a sound source passes", all(s.printed("Validating"), not(refused(0))))
		},
		constraints.ManifestVersionWins: func(t *trial) {
			s, loads := t.installsAll([2]string{`, "version": "2.0.0"`, `, "version": "1.0.0"`})
			installed := func(version string) observation {
				return s.plugin("").starting(commandHandler(`ls -d "$HOME"/.claude/plugins/cache/team/*/`+version+` && echo WORD`), nil)
			}
			t.control("the plugin loads", loads[0])
			t.claim("it is installed under the manifest's version", all(installed("1.0.0"), not(installed("2.0.0"))))
		},
		constraints.TopMarketplaceIgnored: func(t *trial) {
			adds := func(source string) *session {
				s := t.ownSession()
				s.command = []string{"plugin", "marketplace", "add", source}
				s.files["market/marketplace.json"] = `{"name": "team", "owner": {"name": "Team"}, "plugins": [{"name": "a", "source": "./"}]}`
				return s
			}
			t.control("the file is added by its path", adds("./market/marketplace.json").printed("Successfully added"))
			t.claim("its folder is not", adds("./market").printed("not found"))
		},
		constraints.BadEntrySparesMarketplace: func(t *trial) {
			adds := func(entries string) observation {
				s := t.ownSession()
				s.command = []string{"plugin", "marketplace", "add", "./market"}
				s.files["market/.claude-plugin/marketplace.json"] = `{"name": "team", "owner": {"name": "Team"}, "plugins": [` + entries + `]}`
				return s.printed("Successfully added")
			}
			const good = `{"name": "good", "source": "./"}`
			t.control("a sound marketplace is added", adds(good))
			t.claim("one with bad entries is added", adds(good+`, {"name": "a", "source": "a"}, {"name": "b"}, {"source": "./"}`))
		},
	}
}
