package constraints

import (
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"hubspoke/constraints/prose"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/lazy"
)

var missingBundledFile = newRule("skill/missing-file", diag.Warning)

// bundledFolders hold, by custom, what a skill brings with it. The others in a text are as likely to be the user's.
var bundledFolders = []string{"references", "reference", "resources", "assets", "templates", "examples", "scripts"}

// fileMention is a path in a body, and where it leads in the tree.
type fileMention struct {
	claude.Span
	written, target string
}

// checkBundledFiles reports, once for each definition, the files that it sends the model to and does not have.
// reported holds the finding for each file that the root is already known to lack.
func checkBundledFiles(p *pass, b *body, reported map[string]*Finding) {
	mentions := b.variablePaths()
	if b.Kind == claude.Skill {
		mentions = slices.Concat(mentions, b.links(p), b.quotedPaths(p))
	}
	mentions = slices.DeleteFunc(mentions, func(m fileMention) bool { return !b.lacks(p, m) })
	for _, mention := range mentions {
		if earlier := reported[mention.target]; earlier != nil {
			earlier.see(b.at(mention.Span), "also here")
		}
	}
	mentions = slices.DeleteFunc(mentions, func(m fileMention) bool { return reported[m.target] != nil })
	if len(mentions) == 0 {
		return
	}
	slices.SortFunc(mentions, func(a, b fileMention) int { return a.Start - b.Start })
	var names []string
	seen := map[string]bool{}
	for _, mention := range mentions {
		if !seen[mention.target] {
			seen[mention.target] = true
			names = append(names, mention.written)
		}
	}
	owner := "skill"
	if b.Kind != claude.Skill || !claude.Within(mentions[0].target, b.dir()) && b.Root.Kind == claude.Plugin {
		owner = "plugin"
	}
	finding := p.report(missingBundledFile, b.at(mentions[0].Span), "the model is sent to %s, which the %s lacks", list(names), owner).
		fix(p.suggestFile(mentions[0].target))
	for _, mention := range mentions {
		reported[mention.target] = finding.see(b.at(mention.Span), "also here")
	}
	if !slices.ContainsFunc(mentions, func(m fileMention) bool { return !b.isFurtherReading(m) }) {
		finding.as(diag.Note)
	}
}

// isFurtherReading reports whether a link leads out of the skill, from a list of things that no step needs.
func (b *body) isFurtherReading(mention fileMention) bool {
	heading := strings.ToLower(b.headingAbove(mention.Start))
	return strings.HasPrefix(mention.written, "../") && prose.ContainsAny(heading, "related", "see also", "further", "関連", "参考")
}

func (p *pass) hasFile(name string) bool {
	return fs.ValidPath(name) && p.Tree.Lists(path.Dir(name), path.Base(name))
}

func (b *body) lacks(p *pass, mention fileMention) bool {
	if p.hasFile(mention.target) || !p.Tree.Missing(mention.target) || p.Tree.Ignored(mention.target, false) {
		return false
	}
	if slices.ContainsFunc(b.failing, func(command claude.Span) bool { return command.Contains(mention.Start) }) {
		return false
	}
	before, after := b.around(mention.Span)
	line := strings.ToLower(before + after)
	isMadeLater := prose.ContainsAny(strings.ToLower(before), "create", "write ", "save", "generate", "output",
		"add ", "move ", "put ", "> ") ||
		prose.ContainsAny(line, "if it exists", "if present", "if exists", "if there is one", "optional", "作成", "生成", "保存", "あれば")
	isBuilt := prose.ContainsAny("/"+mention.written, "/node_modules/", "/dist/", "/build/", "/.venv/", "/venv/", "/.env")
	return !isMadeLater && !isBuilt && !b.isIllustration(mention.Span)
}

func (p *pass) suggestFile(target string) string {
	const maxCompared = 200
	entries := p.Tree.Entries(path.Dir(target))
	var names []string
	for _, entry := range entries[:min(len(entries), maxCompared)] {
		names = append(names, entry.Name())
	}
	if closest, found := diag.Closest(path.Base(target), names); found {
		return "did you mean " + closest + "?"
	}
	return "add the file, correct the path, or remove the mention"
}

// variablePaths returns the files that the body names under the folder of the skill or the plugin.
func (b *body) variablePaths() (mentions []fileMention) {
	for _, dollar := range b.dollars {
		dir := b.dir()
		if dollar.Name == claude.PluginRootVariable && b.Root.Kind == claude.Plugin {
			dir = b.Root.Dir
		} else if dollar.Name != claude.SkillDirVariable {
			continue
		}
		file, whole := b.pathAfter(dollar)
		if !b.Fills(dollar) || !whole || !isFileName(file) || b.teachesPlugins() && b.isFenced(dollar.Start) {
			continue
		}
		if fence, fenced := b.fenceAt(dollar.Start); !fenced || isShell(fence) || fence.Language == "" {
			span := claude.Span{Start: dollar.Start, End: dollar.End + len("/") + len(file)}
			mentions = append(mentions, fileMention{span, file, path.Join(dir, file)})
		}
	}
	return mentions
}

func teachesPlugins(n *Node) bool {
	return prose.ContainsAny(n.Name, "skill", "plugin", "command") ||
		prose.ContainsAny(strings.ToLower(claude.Description(n.Header)),
			"a skill", "new skill", "plugin", "slash command", "a hook", "スキルを作")
}

func isFileName(file string) bool {
	extension := path.Ext(file)
	return len(extension) > 1 && len(extension) <= 6 && !strings.ContainsAny(file, "<>{}[]$*|\n") && !strings.Contains(file, "...") &&
		!prose.ContainsAny(strings.ToLower(file), "path/to", "xxx", "your-", "yyyy", "nnn")
}

// links returns the relative Markdown links outside code.
func (b *body) links(p *pass) (mentions []fileMention) {
	for at := range occurrences(b.Body, "](") {
		start := at + len("](")
		_, after := b.around(claude.Span{Start: start, End: start})
		written, _, closed := strings.Cut(after, ")")
		written, _, _ = strings.Cut(written, ` "`)
		file, _, _ := strings.Cut(strings.Trim(written, "<>"), "#")
		if decoded, err := url.PathUnescape(file); err == nil {
			file = decoded
		}
		span := claude.Span{Start: start, End: start + len(written)}
		if !closed || !isFileName(file) || strings.ContainsAny(file, ":~") || path.IsAbs(file) || p.hasFile(path.Join(b.dir(), file)) {
			continue
		}
		folder, _, nested := strings.Cut(path.Clean(file), "/")
		isBundled := !nested || folder == ".." && b.Root.Kind != claude.Loose || slices.Contains(bundledFolders, folder) ||
			p.hasFile(path.Join(b.dir(), folder))
		if isBundled && !b.isFenced(at) && !b.isInCode(span) && !p.hasFile(path.Join(b.Root.Dir, file)) {
			mentions = append(mentions, fileMention{span, file, path.Join(b.dir(), file)})
		}
	}
	return mentions
}

// hasNearby reports whether a file is the skill's, its root's, or that of a skill that is named just before an offset.
func (b *body) hasNearby(p *pass, offset int, file string) bool {
	const reach = 200
	skills := path.Dir(b.dir())
	inSibling := func(word string) bool { return p.Tree.Lists(skills, word) && p.hasFile(path.Join(skills, word, file)) }
	isSeparator := func(r rune) bool { return r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return p.hasFile(path.Join(b.dir(), file)) || p.hasFile(path.Join(b.Root.Dir, file)) ||
		slices.ContainsFunc(strings.FieldsFunc(b.Body[max(offset-reach, 0):offset], isSeparator), inSibling)
}

// quotedPaths returns the paths between backticks that lead into one of the skill's own folders.
func (b *body) quotedPaths(p *pass) (mentions []fileMention) {
	worksInClone := sync.OnceValue(func() bool { return prose.ContainsAny(b.Body, "local clone", "that clone", "the clone") })
	for at := range occurrences(b.Body, "`") {
		file, _, closed := strings.Cut(b.Body[at+1:], "`")
		folder, _, nested := strings.Cut(strings.TrimPrefix(file, "./"), "/")
		if !closed || !nested || !slices.Contains(bundledFolders, folder) || !isFileName(file) || strings.ContainsAny(file, " #:") {
			continue
		}
		// Users' projects have folders called scripts or assets too, and a repository that the skill works in may have any.
		isBundled := folder == "references" && !worksInClone() || p.hasFile(path.Join(b.dir(), folder))
		span := claude.Span{Start: at + 1, End: at + 1 + len(file)}
		if isBundled && !b.hasNearby(p, at, file) && !b.isFenced(at) && !b.teachesPlugins() && !b.placesInProject(span) {
			mentions = append(mentions, fileMention{span, file, path.Join(b.dir(), file)})
		}
	}
	return mentions
}

const projectNoun = `(project|repo|repository|codebase|workspace|working (directory|tree))`

var (
	// ownedByUser matches the words just before a path, and inUsersProject those anywhere in its sentence.
	ownedByUser    = lazy.Regexp(`(?i)(\b((user|` + projectNoun + `)['’]s|your|their)( \w+)? |(プロジェクト|リポジトリ)内?の ?).$`)
	inUsersProject = lazy.Regexp(`(?i)\b(in|inside|from|at|under|relative to) (the|your|their)( \S+)? ` + projectNoun + `\b|` +
		`\b` + projectNoun + `(['’]s)? (root|has|contains)\b|(プロジェクト|リポジトリ)の?(ルート|直下)`)
)

// placesInProject reports whether the sentence around a path between backticks says that the file is the user's.
func (b *body) placesInProject(span claude.Span) bool {
	before, after := b.around(span)
	for _, stop := range []string{". ", "。"} {
		if rest, found := afterLast(before, stop); found {
			before = rest
		}
		after, _, _ = strings.Cut(after, stop)
	}
	return ownedByUser().MatchString(before) || inUsersProject().MatchString(before+after)
}
