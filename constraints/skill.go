package constraints

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"hubspoke/internal/claude"
	"hubspoke/internal/claude/frontmatter"
	"hubspoke/internal/text/diag"
)

var (
	skillNotLoaded   = newRule("skill/not-loaded", diag.Error, SkillNeedsFolder, TopSkillHidesOthers)
	skillUndescribed = newRule("skill/no-description", diag.Warning, SkillNeedsDescription)
	skillRenamed     = newRule("skill/renamed", diag.Warning, SkillNameDashed)
	skillNameClash   = newRule("skill/name-clash", diag.Error, SkillNameDashed)
	duplicateSkill   = newRule("skill/duplicate-name", diag.Warning, NamesakeHidden)
	hidesBuiltIn     = newRule("skill/hides-built-in", diag.Warning, ProjectSkillReplacesCommand, PluginSkillReplacesCommand)
)

const keptCharacters = "only A-Z, a-z, 0-9, _ and -"

func checkSkills(p *pass) {
	for skill := range p.skills() {
		if skill.Kind == claude.Skill && p.root.Kind == claude.Plugin && skill.Reading.Damage == frontmatter.Intact &&
			claude.Description(skill.Header) == "" && skill.Field("when_to_use") == "" && p.manualOn(skill).Empty() {
			p.report(skillUndescribed, atField(skill, "description"),
				"skill %q has no description, so it is not offered to the model", skill.Name).
				fix("add a description as text").on(p.Holds(SkillNeedsDescription))
		}
	}
	checkSkillFields(p)
	checkSkillList(p)
	checkSkillNames(p)
	checkNamesakes(p)
	checkBuiltInNames(p)
	checkStraySkills(p)
}

// checkBuiltInNames reports the skills and commands that take over one of the client's own commands, once for the whole root.
func checkBuiltInNames(p *pass) {
	first := map[diag.Severity]*Finding{}
	for skill := range p.skills() {
		name, fact, fix := skill.Name, ProjectSkillReplacesCommand, "rename it"
		if p.root.Kind == claude.Plugin {
			name, fact, fix = skill.Field("name"), PluginSkillReplacesCommand, "remove its name field, or rename it"
		}
		if p.root.Kind == claude.Loose || !claude.IsClientCommand(name) || skill.Field("user-invocable") == "false" {
			continue
		}
		severity := diag.Note
		if claude.IsCoreCommand(name) && p.root.Kind == claude.Project {
			severity = diag.Warning
		}
		if first[severity] != nil {
			first[severity].see(atField(skill, "name"), "and this one that of /"+name)
			continue
		}
		first[severity] = p.report(hidesBuiltIn, atField(skill, "name"), "this %s takes the place of Claude Code's own /%s", skill.Kind, name).
			fix(fix).as(severity).on(p.Holds(fact))
	}
}

// checkSkillNames reports the skills in whose names the client puts dashes.
func checkSkillNames(p *pass) {
	namesakes := map[string][]*Node{}
	for skill := range p.skills() {
		if skill.Kind == claude.Skill {
			namesakes[skill.Name] = append(namesakes[skill.Name], skill)
		}
	}
	for skill := range p.skills() {
		if skill.Name == skill.Written {
			continue
		}
		const fix = "rename it, with " + keptCharacters
		renamed := fmt.Sprintf("the client renames skill %q to %q", skill.Written, skill.QualifiedName())
		if at := slices.IndexFunc(namesakes[skill.Name], func(n *Node) bool { return n.Written != skill.Written }); at >= 0 {
			other := namesakes[skill.Name][at]
			// A preload by the name field still finds each of them, and that may be all that they are for.
			preloadedApart := skill.preloaded && other.preloaded && skill.Field("name") != "" && other.Field("name") != ""
			p.report(skillNameClash, atTop(skill.File), "%s, a name that %q gets too and that reaches only one of them", renamed, other.Written).
				fix(fix).errorIf(!preloadedApart).on(p.Holds(SkillNameDashed)).see(atTop(other.File), "the other is here")
			continue
		}
		finding := p.report(skillRenamed, atTop(skill.File), "%s", renamed).fix(fix).on(p.Holds(SkillNameDashed))
		losesLetters := strings.ContainsFunc(skill.Written, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
		if !losesLetters || skill.Field("name") != "" {
			finding.as(diag.Note)
		}
	}
}

// checkNamesakes reports the skills and commands that another of the same name hides.
func checkNamesakes(p *pass) {
	nodes := slices.Collect(p.skills())
	slices.SortStableFunc(nodes, func(a, b *Node) int { return precedence(a) - precedence(b) })
	seen := map[[2]string]*Node{}
	for _, node := range nodes {
		// A skill with a name of its own may still answer to that, and a loose one may be copied under it.
		if name := node.Field("name"); node.Kind == claude.Skill && name != "" && name != node.Written {
			continue
		}
		key := [2]string{"", node.Written}
		if p.root.Kind == claude.Loose {
			if node.Kind != claude.Skill || p.isBundledSkill(node) {
				continue
			}
			key[0] = collectionOf(node.Path())
		}
		if first := seen[key]; first != nil {
			reportNamesake(p, node, first)
		} else {
			seen[key] = node
		}
	}
}

// isBundledSkill reports whether a skill lies in another's folder, and is copied with that.
func (p *pass) isBundledSkill(n *Node) bool {
	for dir := path.Dir(n.Path()); dir != "."; {
		if dir = path.Dir(dir); p.Tree.Lists(dir, "SKILL.md") {
			return true
		}
	}
	return false
}

// precedence is lower for the one that a shared name reaches.
func precedence(n *Node) int {
	switch {
	case (n.Kind == claude.Command) == (n.Root.Kind == claude.Plugin):
		return 0
	case claude.Within(n.Path(), path.Join(n.Root.Dir, "skills")):
		return 1
	}
	return 2
}

func reportNamesake(p *pass, hidden, first *Node) {
	// One may be for the user and the other for the model.
	isManual := func(n *Node) bool { return !p.manualOn(n).Empty() }
	isUnlisted := func(n *Node) bool { return n.Field("user-invocable") == "false" }
	if p.root.Kind != claude.Loose && (isManual(first) && !isManual(hidden) || isUnlisted(first) && !isUnlisted(hidden)) {
		return
	}
	other, set := strings.TrimPrefix(first.Path(), p.root.Dir+"/"), p.Holds(NamesakeHidden)
	var finding *Finding
	switch {
	case p.root.Kind == claude.Loose:
		finding = p.report(duplicateSkill, atTop(hidden.File),
			"%s is also skill %q, so a user who copies both into .claude/skills gets only one", other, hidden.Name)
	case precedence(hidden) == precedence(first):
		finding = p.report(duplicateSkill, atTop(hidden.File),
			"%s is also called %q, and the name reaches only one", other, hidden.QualifiedName())
	default:
		finding = p.report(duplicateSkill, atTop(hidden.File), "this %s is hidden by %s, which is also called %q",
			hidden.Kind, other, hidden.QualifiedName()).on(set).dropping(set)
	}
	finding.fix("rename or delete one").see(atTop(first.File), "the other is here")
	// Nothing is lost if it is a copy, or if the other is only there to have the model read a skill's file.
	if hidden.Body == first.Body || hidden.Kind == claude.Skill && strings.Contains(first.Body, "/SKILL.md") {
		finding.as(diag.Note)
	}
}

// checkStraySkills reports the skills that lie in the wrong place, once for each folder and reason.
func checkStraySkills(p *pass) {
	reported := map[string]*Finding{}
	for _, stray := range p.root.Strays {
		if stray.Kind != claude.Skill || p.loaded[stray.Path()] {
			continue
		}
		name, folder := path.Base(stray.Path()), path.Dir(stray.Path())
		var message, fix string
		fact := SkillNeedsFolder
		switch skills := path.Join(p.root.Dir, "skills"); {
		case p.root.Kind == claude.Plugin && p.loaded[path.Join(skills, "SKILL.md")]:
			// The one skill may have the model read the others as its parts.
			if strings.Contains(p.Tree.Source(path.Join(skills, "SKILL.md")).Text, strings.TrimPrefix(stray.Path(), skills+"/")) {
				continue
			}
			folder, fact = skills, TopSkillHidesOthers
			message = "this skill does not load: skills/SKILL.md makes the whole folder one skill"
			fix = "move skills/SKILL.md into a folder of its own"
		case path.Base(folder) == "skills":
			message = "this skill does not load: it needs a folder of its own"
			fix = fmt.Sprintf("move it to %s/SKILL.md", strings.TrimSuffix(name, path.Ext(name)))
		case name != "SKILL.md":
			message, fix = "this skill does not load on Linux, where the case of its file's name counts", "rename it to SKILL.md"
		default:
			folder = path.Dir(folder)
			message = "this skill does not load: it lies more than one folder deep"
			fix = "move its folder up into skills/; a plugin can also list the parent folder under skills in its manifest"
		}
		if first := reported[folder+message]; first != nil {
			first.see(atTop(stray.File), "nor does this one")
			continue
		}
		// A plugin that lists its skills may leave some out on purpose.
		reported[folder+message] = p.report(skillNotLoaded, atTop(stray.File), "%s", message).fix(fix).
			errorIf(stray.Field("name") != "" && len(p.root.Declared("skills")) == 0).on(p.Holds(fact))
	}
}
