package constraints

import (
	"fmt"
	"path"
	"strings"

	"hubspoke/internal/claudecode"
	"hubspoke/internal/diag"
	"hubspoke/internal/frontmatter"
)

const (
	skillNotLoaded    = "skill/not-loaded"
	skillUndescribed  = "skill/no-description"
	ignoredSkillField = "skill/ignored-field"
)

func checkSkills(p *pass) {
	for skill := range p.skills() {
		if skill.Kind == claudecode.Skill && p.root.Kind == claudecode.Plugin && skill.Reading.Damage == frontmatter.Intact &&
			claudecode.Description(skill.Header) == "" && skill.Field("when_to_use") == "" && p.manualOn(skill).Empty() {
			p.report(skillUndescribed, atField(skill.Definition, "description", fmt.Sprintf("skill %q has no description, so it is not offered to the model", skill.Name),
				"add a description as text")).as(diag.Warning).on(p.Holds(SkillNeedsDescription))
		}
		for _, pair := range claudecode.Pairs(skill.Header) {
			key := pair.Key.Text
			meant := map[string]string{
				"tools": "allowed-tools", "allowedtools": "allowed-tools", "disablemodelinvocation": "disable-model-invocation",
				"userinvocable": "user-invocable", "userinvokable": "user-invocable",
			}[frontmatter.Fold(key)]
			if meant != "" && skill.Header.Get(meant) == nil && (meant != "user-invocable" || !claudecode.IsTrue(pair.Value)) {
				p.report(ignoredSkillField, pair.Key.Mistake(fmt.Sprintf("%s is ignored in a %s", key, skill.Kind), suggestSkillField(meant))).as(diag.Warning).about(key)
			}
		}
	}
	checkStraySkills(p)
}

func suggestSkillField(meant string) string {
	if meant == "allowed-tools" {
		return "use allowed-tools to approve tools in advance; only an agent's tools field limits them"
	}
	return "rename it to " + meant
}

// checkStraySkills reports the skills that lie in the wrong place, once for each folder and reason.
func checkStraySkills(p *pass) {
	reported := map[string]*Finding{}
	for _, stray := range p.root.Strays {
		if stray.Kind != claudecode.Skill || p.loaded[stray.Path()] {
			continue
		}
		name, folder := path.Base(stray.Path()), path.Dir(stray.Path())
		message, fix := "this skill does not load: it needs a folder of its own", fmt.Sprintf("move it to %s/SKILL.md", strings.TrimSuffix(name, path.Ext(name)))
		switch {
		case path.Base(folder) == "skills":
		case name != "SKILL.md":
			message, fix = "this skill does not load on Linux, where the case of its file's name counts", "rename it to SKILL.md"
		default:
			folder = path.Dir(folder)
			message, fix = "this skill does not load: it lies more than one folder deep", "move its folder up into skills/; a plugin can also list the parent folder under skills in its manifest"
		}
		if first := reported[folder+message]; first != nil {
			first.see(diag.Position{File: stray.Path(), Line: 1, Column: 1}, "nor does this one")
			continue
		}
		// A plugin that lists its skills may leave some out on purpose.
		reported[folder+message] = p.report(skillNotLoaded, stray.Mistake(1, 1, message, fix)).
			errorIf(stray.Field("name") != "" && len(p.root.Declared("skills")) == 0).on(p.Holds(SkillNeedsFolder))
	}
}
