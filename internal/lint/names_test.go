package lint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSkillNamesThatGetDashes(t *testing.T) {
	const lead, polish, summary = "agents/lead.md", "skills/推敲/SKILL.md", "skills/要約/SKILL.md"
	plain := skill("", "")
	preloading := func(names string) string { return agent("lead", "tools: Read\nskills: "+names, "") }
	for name, test := range map[string]struct {
		files files
		want  []string
	}{
		"lost letters": {files{polish: plain}, []string{polish + ":1 warning skill/renamed"}},
		"a lost dot":   {files{"skills/v1.2/SKILL.md": plain, lead: preloading("demo:v1-2")}, nil},
		"a clash":      {files{polish: plain, summary: plain}, []string{polish + ":1 error skill/name-clash", summary + ":1 error skill/name-clash"}},
		"a clash of skills that are preloaded by name": {
			files{polish: skill("name: 推敲", ""), summary: skill("name: 要約", ""), lead: preloading("推敲, 要約")},
			[]string{polish + ":1 warning skill/name-clash", summary + ":1 warning skill/name-clash"},
		},
		"a full preload":              {files{"skills/v1.2/SKILL.md": plain, lead: preloading("demo:v1.2")}, []string{lead + ":5 error C2/missing-skill"}},
		"a bare preload":              {files{"skills/v1.2/SKILL.md": plain, lead: preloading("v1.2")}, []string{lead + ":5 warning C2/missing-skill"}},
		"a name field still preloads": {files{polish: skill("name: 推敲", ""), lead: preloading("推敲")}, nil},
		"commands keep their names":   {files{"commands/推敲.md": plain, "commands/要約/SKILL.md": plain, lead: preloading("demo:推敲, demo:要約")}, nil},
		"so do a project's skills":    {files{".claude/" + polish: plain, ".claude/" + summary: plain, ".claude/" + lead: preloading("推敲")}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, files{manifestPath: manifest})
			write(t, test.files)
			assert.Equal(t, test.want, brief(lint(t, Options{})))
		})
	}
}

func TestInspectShowsTheNameThatTheClientGives(t *testing.T) {
	inFolder(t, files{manifestPath: manifest, "skills/é_a.b😀c/SKILL.md": skill("", ""), "commands/推敲.md": skill("", "")})
	inspection, err := Inspect(nil, 0, "")
	require.NoError(t, err)
	var names []string
	for _, loaded := range inspection.Skills {
		names = append(names, loaded.QualifiedName)
	}
	assert.ElementsMatch(t, []string{"demo:-_a-b--c", "demo:推敲"}, names)
}

func TestALibraryWithJapaneseNamesIsClean(t *testing.T) {
	inFolder(t, files{
		"hubspoke.yaml":      "name: demo\n",
		"patterns/推敲.yaml":   "name: 推敲\ndescription: 見直す。\nphases: [{id: only, run: 校閲}]\n",
		"patterns/要約.yaml":   "name: 要約\ndescription: 短くする。\nphases: [{id: only, run: 校閲}]\n",
		"workers/校閲.md":      agent("校閲", "tools: Read\nskills: [用語]", "誤字を探す。"),
		"skills/用語/SKILL.md": skill("", "顧客"),
	})
	assert.Empty(t, lint(t, Options{}).Findings)
}
