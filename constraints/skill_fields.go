package constraints

import (
	"slices"
	"unicode/utf16"

	"hubspoke/internal/claude"
	"hubspoke/internal/claude/frontmatter"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

var (
	ignoredSkillField = newRule("skill/ignored-field", diag.Warning, SkillDisallowsTools, SkillKeysExact)
	longDescription   = newRule("skill/long-description", diag.Warning, SkillDescriptionCut)
	skillListBudget   = newRule("skill/list-budget", diag.Warning, SkillListBudget)
)

// exactSkillKeys are the fields that are lost when their key is spelt in any other way.
var exactSkillKeys = []string{"description", "when_to_use", "argument-hint", "disable-model-invocation", "user-invocable", "allowed-tools"}

// meantSkillKey returns the field that an unknown key stands for, or "".
func meantSkillKey(key string) string {
	if key == "name" || slices.Contains(exactSkillKeys, key) || frontmatter.Fold(key) == "disallowedtools" {
		return ""
	}
	switch folded := frontmatter.Fold(key); folded {
	case "tools", "allowtools":
		return "allowed-tools"
	case "hidefromslashcommandtool":
		return "disable-model-invocation"
	case "argshint", "arghint", "argumentshints":
		return "argument-hint"
	default:
		if at := slices.IndexFunc(exactSkillKeys, func(known string) bool { return frontmatter.Fold(known) == folded }); at >= 0 {
			return exactSkillKeys[at]
		}
	}
	// A longer key, such as description-en, is another field and no slip.
	if closest, found := diag.Closest(key, exactSkillKeys); found && len(key) <= len(closest)+1 && key != "arguments" {
		return closest
	}
	return ""
}

// adviceOnForeignKey says what to do about a key that an agent or another tool knows, or returns "".
func adviceOnForeignKey(key string) string {
	switch key {
	case "permissionMode":
		return "approve tools with allowed-tools"
	case "triggers", "trigger":
		return "put the phrases in description or when_to_use, by which the model chooses a skill"
	case "globs":
		return "write paths, which hides it from the model until such a file is touched"
	case "aliases", "alias":
		return "add a command for each further name"
	}
	return ""
}

func checkSkillFields(p *pass) {
	foreign := map[string]*Finding{}
	for skill := range p.skills() {
		const denyKey = "disallowed-tools"
		if len(frontmatter.Names(skill.Header.Get(denyKey))) > 0 {
			p.report(ignoredSkillField, atField(skill, denyKey), "some targeted versions ignore %s in a %s", denyKey, skill.Kind).
				fix("deny the tools in the settings too, or target only later versions").on(p.Fails(SkillDisallowsTools)).about(denyKey)
		}
		for _, pair := range claude.Pairs(skill.Header) {
			key := pair.Key.Text
			switch advice := adviceOnForeignKey(key); {
			case advice == "":
				checkSkillKey(p, skill, pair)
			case foreign[key] != nil:
				foreign[key].see(pair.Key.Range(), "also here")
			default:
				foreign[key] = p.report(ignoredSkillField, pair.Key.Range(), "%s is ignored in a %s", key, skill.Kind).
					fix(advice).on(p.Holds(SkillKeysExact)).about(key)
				// The plugin's own programs, or another client, often read such a list.
				if key != "permissionMode" {
					foreign[key].as(diag.Note)
				}
			}
		}
	}
}

func checkSkillKey(p *pass, skill *Node, pair yamltree.Pair) {
	key, meant := pair.Key.Text, meantSkillKey(pair.Key.Text)
	isDefault := meant == "user-invocable" && claude.IsTrue(pair.Value) ||
		meant == "disable-model-invocation" && claude.Text(pair.Value) == "false"
	if meant == "" || skill.Header.Get(meant) != nil || isDefault {
		return
	}
	fix := "rename it to " + meant
	if meant == "allowed-tools" {
		fix = "use allowed-tools to approve tools in advance; only an agent's tools field limits them"
	}
	p.report(ignoredSkillField, pair.Key.Range(), "%s is ignored in a %s", key, skill.Kind).fix(fix).on(p.Holds(SkillKeysExact)).about(key)
}

// The client counts both limits in UTF-16. The list's is that of a model with a context of 200,000 tokens.
const (
	maxListedDescription = 1536
	maxSkillList         = 8000
)

// checkSkillList reports descriptions that do not fit in the list of skills from which the model chooses.
func checkSkillList(p *pass) {
	var (
		longest                   *Node
		longestSize, total, count int
	)
	for skill := range p.skills() {
		text := claude.Description(skill.Header)
		if when := skill.Field("when_to_use"); when != "" {
			text += " - " + when
		}
		if text == "" || !p.manualOn(skill).Empty() {
			continue
		}
		size := utf16Length(text)
		if size > maxListedDescription && len(p.root.Settings("skillListingMaxDescChars")) == 0 {
			p.report(longDescription, atField(skill, "description"),
				"the model is shown only the first %d of this description's %d characters", maxListedDescription, size).
				fix("shorten description and when_to_use, and put first what tells when to use it").on(p.Holds(SkillDescriptionCut))
		}
		// A skill with paths is listed only once such a file is touched.
		if skill.Header.Get("paths") != nil {
			continue
		}
		total += len("- : \n") + utf16Length(skill.QualifiedName()) + min(size, maxListedDescription)
		count++
		if size > longestSize {
			longest, longestSize = skill, size
		}
	}
	if total > maxSkillList && p.root.Kind != claude.Loose && !setsSkillBudget(p.root) {
		p.report(skillListBudget, atField(longest, "description"),
			"the %d skills and commands here take %d characters of the model's list, which holds at most %d in a context of "+
				"200,000 tokens; the rest are listed by name alone", count, total, maxSkillList).
			fix("shorten the descriptions, of which this is the longest, or set disable-model-invocation: true where only users call").
			on(p.Holds(SkillListBudget))
	}
}

func utf16Length(text string) (length int) {
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	return length
}

func setsSkillBudget(root *claude.Root) bool {
	inEnv := func(env *yamltree.Node) bool { return env.Get("SLASH_COMMAND_TOOL_CHAR_BUDGET") != nil }
	return root.Kind == claude.Project && (len(root.Settings("skillListingBudgetFraction")) > 0 ||
		len(root.Settings("skillOverrides")) > 0 || slices.ContainsFunc(root.Settings("env"), inEnv))
}
