package constraints

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/lazy"
	"hubspoke/internal/text/yamltree"
)

var unknownCommand = newRule("skill/unknown-command", diag.Warning, CommandNeedsFullName)

// commandCheck reports each /plugin:name that calls nothing, once for the whole root.
type commandCheck struct {
	*pass
	reported map[string]*Finding
	// nested holds the root's commands in subfolders by the names of their files.
	nested func() map[string]*Node
}

func newCommandCheck(p *pass) *commandCheck {
	return &commandCheck{p, map[string]*Finding{}, sync.OnceValue(func() map[string]*Node {
		nested := map[string]*Node{}
		for skill := range p.skills() {
			if name, found := afterLast(skill.Name, ":"); found {
				nested[name] = skill
			}
		}
		return nested
	})}
}

func (c *commandCheck) check(b *body) {
	if c.root.Kind == claude.Loose {
		return
	}
	for slash := range occurrences(b.Body, "/") {
		name := commandAt(b.Body, slash)
		if name == "" {
			continue
		}
		span := claude.Span{Start: slash, End: slash + 1 + len(name)}
		if c.reported[name] == nil && !c.isDead(name) || b.isIllustration(span) || b.expectsNoCommand(span) {
			continue
		}
		// A wrong prefix is one cause, however many commands have it.
		cause := name
		if owner, _ := c.owner(c.root, name); owner == nil {
			cause, _, _ = strings.Cut(name, ":")
		}
		if earlier := c.reported[cause]; earlier != nil {
			earlier.see(b.at(span), "also here")
			continue
		}
		c.reported[cause] = c.report(unknownCommand, b.at(span), "there is no command /%s", name).
			fix(c.advice(name)).on(c.Holds(CommandNeedsFullName)).about(name)
	}
}

var (
	// goneBefore and goneAfter match the words on each side of a command that is no more.
	goneBefore = lazy.Regexp(`(?i)\b(removed|renamed|dropped|retired|deprecated|replace[sd]|supersedes|formerly|previously|former|old|` +
		`used to be|there is no)( (the|called|named|command|skill))*[\s:*\x60"]*$`)
	goneAfter = lazy.Regexp(`(?i)^[\s*\x60"(|:—-]*((command|skill|which|was|is|has|been|now) )*` +
		`((removed|renamed|dropped|retired|deprecated|replaced|merged|gone|no longer|does not exist)\b|は(廃止|削除))`)
	// madeBefore matches those before a command that is yet to be made, and makesFile a line that makes a file.
	madeBefore = lazy.Regexp(`(?i)\b(create|add|generate|scaffold)s?( (a|the|new|slash|command|skill|called|named))*[\s*\x60"]*$`)
	makesFile  = lazy.Regexp(`(?i)\b(create|add|generate|scaffold|write|save)s?\b|作成|生成`)
	// volumeOption matches the option before a container's volume.
	volumeOption = lazy.Regexp(`(\s-v|--volume|--tmpfs) +["']?$`)
)

// expectsNoCommand reports whether the text says that a command is gone or is yet to be made, or means a volume by it.
func (b *body) expectsNoCommand(span claude.Span) bool {
	before, after := b.around(span)
	const reach = 60
	before, after = before[max(len(before)-reach, 0):], after[:min(len(after), reach)]
	name, _ := afterLast(b.text(span), ":")
	return goneBefore().MatchString(before) || goneAfter().MatchString(after) || madeBefore().MatchString(before) ||
		volumeOption().MatchString(before) || name == "ro" || name == "rw" ||
		b.makes("commands/"+name+".md", span) || b.makes("skills/"+name+"/", span)
}

// makes reports whether a line near a span has the model make a file.
func (b *body) makes(file string, span claude.Span) bool {
	for line := range strings.Lines(near(b.Body, span.Start, maxContext)) {
		if strings.Contains(line, file) && makesFile().MatchString(line) {
			return true
		}
	}
	return false
}

// commandAt returns the name with a prefix that the slash at an offset starts, or "".
func commandAt(text string, slash int) string {
	if slash > 0 && text[slash-1] < 0x80 && !strings.ContainsRune(" \t\n`\"'(*|", rune(text[slash-1])) {
		return ""
	}
	rest := strings.TrimLeftFunc(text[slash+1:], func(r rune) bool {
		return r == '-' || r == '_' || r == ':' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	})
	word := text[slash+1 : len(text)-len(rest)]
	name := strings.TrimSuffix(word, ":")
	// The name goes on as a pattern, a path or a file's name.
	isPartial := strings.HasSuffix(name, "-") || strings.IndexAny(rest[:min(len(rest), 1)], "/<{[$") == 0 ||
		word != name && strings.HasPrefix(rest, "*") || strings.HasPrefix(rest, ".md")
	if isPartial || strings.Index(name, ":") <= 0 {
		return ""
	}
	return name
}

func (c *commandCheck) isDead(name string) bool {
	owner, rest := c.owner(c.root, name)
	if c.skill(c.root, name) != nil || c.renamedSkill(c.root, name) != nil {
		return false
	}
	if owner == nil {
		return c.mistakesPrefix(name) != nil
	}
	isPlaceholder := slices.Contains([]string{"name", "command", "skill", "x", "xxx", "foo", "command-name", "skill-name"}, rest)
	isStray := slices.ContainsFunc(owner.Strays, func(stray *claude.Definition) bool {
		return path.Base(path.Dir(stray.Path())) == rest || path.Base(stray.Path()) == rest+".md"
	})
	return !isPlaceholder && !isStray && !c.maySupply(owner, rest)
}

// mistakesPrefix returns the plugin's own command that a name means, if its prefix is the marketplace's name, a slip or a former name.
func (c *commandCheck) mistakesPrefix(name string) *Node {
	prefix, rest, _ := strings.Cut(name, ":")
	if c.root.Kind != claude.Plugin {
		return nil
	}
	skill := c.indexes[c.root].skills[rest]
	_, isSlip := diag.Closest(prefix, []string{c.root.Name})
	if isSlip || prefix == claude.Text(c.root.Market.Get("name")) || prefix == path.Base(c.root.Dir) ||
		skill != nil && c.isFormerName(prefix) {
		return skill
	}
	return nil
}

// isFormerName reports whether a prefix is a shorter or longer form of the plugin's name, and nothing shows it to be another's.
func (c *commandCheck) isFormerName(prefix string) bool {
	has := func(whole, part string) bool { return strings.Contains("-"+whole+"-", "-"+part+"-") }
	if !has(c.root.Name, prefix) && !has(prefix, c.root.Name) || len(c.root.Declared("dependencies")) > 0 {
		return false
	}
	isProjects := func(root *claude.Root) bool {
		return root.Kind == claude.Project && c.Tree.Lists(path.Join(root.Dir, ".claude/commands"), prefix)
	}
	isListed := func(market *claude.Config) bool {
		return slices.ContainsFunc(claude.OneOrMany(market.Get("plugins")), func(entry *yamltree.Node) bool {
			return claude.Text(entry.Get("name")) == prefix
		})
	}
	readme := c.textOf(path.Join(c.root.Dir, "README.md"))
	return !slices.ContainsFunc(c.Roots, isProjects) && !slices.ContainsFunc(c.Markets, isListed) && !strings.Contains(readme, " "+prefix+"@")
}

// maySupply reports whether a plugin may have the command from somewhere other than a Markdown file.
func (c *commandCheck) maySupply(plugin *claude.Root, name string) bool {
	isInline := func(value *yamltree.Node) bool { return len(claude.Pairs(value)) > 0 }
	hasModules := func(config *claude.Config) bool { return config.Get("modules") != nil }
	if len(plugin.Declared("workflows")) > 0 || slices.ContainsFunc(plugin.Declared("commands"), isInline) ||
		slices.ContainsFunc(plugin.Configs, hasModules) {
		return true
	}
	// A workflow is called by the name that its script gives.
	dir := path.Join(plugin.Dir, "workflows")
	for _, entry := range c.Tree.Entries(dir) {
		if extension := path.Ext(entry.Name()); slices.Contains([]string{".js", ".mjs", ".ts"}, extension) {
			script := c.Tree.Read(path.Join(dir, entry.Name()))
			if entry.Name() == name+extension || script != nil && strings.Contains(script.Text, name) {
				return true
			}
		}
	}
	return false
}

func (c *commandCheck) advice(name string) string {
	owner, rest := c.owner(c.root, name)
	if owner == nil {
		return fmt.Sprintf("write /%s: the prefix is the name in the plugin's manifest", c.mistakesPrefix(name).QualifiedName())
	}
	if c.ownAgent(owner, rest) != nil {
		return "that is an agent: ask for it by name, without the slash"
	}
	if nested := c.nested()[rest]; nested != nil && owner == c.root {
		return fmt.Sprintf("write /%s: its folder is a part of the name", nested.QualifiedName())
	}
	return c.suggest(name, false, "add the command, or name one that exists")
}
