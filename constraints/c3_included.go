package constraints

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"hubspoke/constraints/prose"
	"hubspoke/internal/claude"
	"hubspoke/internal/claude/frontmatter"
)

// inclusion is a Markdown file that a definition's text, or another such file, brings into the conversation.
type inclusion struct {
	file string
	// skillDir is the folder of the skill that leads to it, if one does.
	skillDir string
	// followed is false if its calls may be samples, as in a file of the skill's that is only named.
	followed bool
}

func (i inclusion) doubt() int {
	if i.followed {
		return 0
	}
	return 1
}

// checkIncluded checks the names in the files that the root's skills and commands include, or send the model to.
func checkIncluded(p *pass) {
	if p.root.Kind == claude.Loose {
		return
	}
	var queue []inclusion
	for node := range p.skills() {
		from := inclusion{file: node.Path(), followed: true}
		if node.Kind == claude.Skill {
			from.skillDir = path.Dir(node.Path())
		}
		for _, included := range p.inclusions(node, from) {
			included.followed = included.followed && !teachesPlugins(node)
			queue = append(queue, included)
		}
	}
	// A file that one text only names may be followed by another.
	slices.SortStableFunc(queue, func(a, b inclusion) int { return cmp.Compare(a.doubt(), b.doubt()) })
	seen := map[string]bool{}
	for i := 0; i < len(queue); i++ {
		included := queue[i]
		if seen[included.file] {
			continue
		}
		seen[included.file] = true
		if p.Tree.Ignored(included.file, false) {
			continue
		}
		file := p.place().Text(included.file)
		if file == nil {
			continue
		}
		node := &Node{Definition: &claude.Definition{
			File: file, Kind: claude.Command, Root: p.root, Document: frontmatter.Document{Body: file.Text, BodyLine: 1},
		}}
		if prose.SpellsOut(node.Body, p.root.Name) {
			checkNames(p, node, p.reader(node).Orders(node.Body), included.followed)
		}
		queue = append(queue, p.inclusions(node, included)...)
	}
}

// sendsToFile reports whether a line has the model take in the file that it names.
func sendsToFile(line string) bool {
	verbs := []string{"read", "load", "follow", "execute", "run", "use", "apply", "perform", "continue", "proceed"}
	for word := range strings.FieldsSeq(strings.ToLower(line)) {
		if slices.Contains(verbs, strings.Trim(word, "*:,(")) {
			return true
		}
	}
	return prose.ContainsAny(line, "従", "を読", "を実行")
}

// inclusions returns the files that a text names, and that are no definitions themselves.
func (p *pass) inclusions(node *Node, from inclusion) (found []inclusion) {
	b := body{Node: node}
	for at := range occurrences(node.Body, ".md") {
		span := claude.Span{Start: at, End: at + len(".md")}
		for span.Start > 0 && isPathByte(node.Body[span.Start-1]) {
			span.Start--
		}
		before, after := b.around(span)
		file := p.includedFile(before, b.text(span), from)
		if file == "" || p.loaded[file] {
			continue
		}
		lead := strings.TrimSuffix(strings.TrimSuffix(before, pluginRoot), "${"+claude.SkillDirVariable+"}")
		followed := strings.HasSuffix(lead, "@") || sendsToFile(before+" "+after) ||
			strings.Trim(lead, listMarks+"`") == "" && sendsToFile(b.leadIn(span.Start))
		if followed || from.skillDir != "" && claude.Within(file, from.skillDir) {
			found = append(found, inclusion{file, from.skillDir, followed && from.followed && !b.isIllustration(span)})
		}
	}
	return found
}

// includedFile returns the root's file that a path stands for after the given start of its line, or "".
func (p *pass) includedFile(before, written string, from inclusion) string {
	var dirs []string
	switch name := strings.ToUpper(path.Base(written)); {
	case name == "README.MD", name == "CHANGELOG.MD":
	case strings.HasSuffix(before, pluginRoot) && p.root.Kind == claude.Plugin,
		strings.HasSuffix(before, "${"+claude.ProjectDirVariable+"}") && p.root.Kind == claude.Project:
		dirs = []string{p.root.Dir}
	case strings.HasSuffix(before, "${"+claude.SkillDirVariable+"}"):
		dirs = []string{from.skillDir}
	case path.IsAbs(written):
	default:
		dirs = []string{from.skillDir, path.Dir(from.file), p.root.Dir}
	}
	for _, dir := range dirs {
		if file := path.Join(dir, written); dir != "" && !p.outsidePlugin(file) && p.hasFile(file) {
			return file
		}
	}
	return ""
}
