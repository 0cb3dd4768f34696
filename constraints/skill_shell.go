package constraints

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"hubspoke/constraints/hookscript"
	"hubspoke/constraints/prose"
	"hubspoke/internal/claude"
	"hubspoke/internal/claude/approval"
	"hubspoke/internal/claude/frontmatter"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/lazy"
)

var (
	shellRefused = newRule("skill/shell-refused", diag.Error, InlineShellRuns, InlineShellNeedsRule, InlineShellNeedsBash, RuleSeesQuotes)
	shellFails   = newRule("skill/shell-fails", diag.Warning, InlineShellFailureEnds, InlineScriptMustStart)
	rawArguments = newRule("skill/raw-arguments", diag.Warning, InlineShellIsVerbatim)
)

// maxInlineCommand bounds the parser's work. No command that people write comes near it.
const maxInlineCommand = 10_000

func checkInlineCommands(p *pass, b *body) {
	if len(b.inline) == 0 || b.Field("shell") == "powershell" {
		return
	}
	rules := b.permissionRules()
	for _, inline := range b.inline {
		if len(inline.Text) > maxInlineCommand {
			continue
		}
		command, err := approval.Parse(b.filled(inline.Text))
		if err != nil {
			p.reportOnce(shellFails, "", b.at(inline.Span),
				"the client runs this as a shell command, which it is not, so the %s does not load", b.Kind).
				fix(escapeInline).on(p.Holds(InlineShellFailureEnds))
			continue
		}
		if obstacle, refused := command.Obstacle(rules); refused {
			reportRefused(p, b, inline, obstacle)
		} else if checkInlineFiles(p, b, inline, command) {
			b.failing = append(b.failing, inline.Span)
		} else if blank := command.Blank(); blank != "" {
			p.reportOnce(neverFilled, "blank", b.at(inline.Span),
				"nothing fills in %s: the command runs as it stands, when the %s loads", blank, b.Kind).
				fix("remove the !, and tell the model to run the command").on(p.Holds(InlineShellIsVerbatim))
		} else {
			checkFailure(p, b, inline, command)
			checkRawArguments(p, b, inline)
		}
	}
}

// checkRawArguments reports an inline command that reads the user's own words as shell code.
func checkRawArguments(p *pass, b *body, inline claude.InlineCommand) {
	before, after, found := strings.Cut(b.text(inline.Span), "$ARGUMENTS")
	if !found || strings.HasSuffix(before, `\`) || strings.HasPrefix(after, "[") || !takesFreeText(b) ||
		prose.ContainsAny(strings.NewReplacer("<<-", "<<", "<< ", "<<").Replace(before), "<<'", `<<"`, `<<\`) {
		return
	}
	start := inline.Start + len(before)
	p.reportOnce(rawArguments, "", b.at(claude.Span{Start: start, End: start + len("$ARGUMENTS")}),
		"the user's text goes into this command unescaped, so a quote in it can keep the %s from loading, and $(…) in it can run", b.Kind).
		fix("pass it on standard input, in a here-document that starts with <<'END'").on(p.Holds(InlineShellIsVerbatim))
}

// takesFreeText reports whether the argument-hint asks for sentences, and not only for names, numbers and options.
func takesFreeText(b *body) bool {
	free := []string{
		"description", "message", "text", "question", "prompt", "query", "request", "idea", "feedback", "instructions", "reason",
		"sentence", "phrase", "comment", "note", "summary",
	}
	for _, hint := range claude.OneOrMany(b.Header.Get("argument-hint")) {
		for blank := range strings.FieldsFuncSeq(strings.ToLower(hint.Text), func(r rune) bool { return strings.ContainsRune(`[]<>|"`, r) }) {
			// The last word says what it is, as in "message id". One that is an option's value is quoted by the user.
			words := strings.FieldsFunc(blank, func(r rune) bool { return strings.ContainsRune(" -_.", r) })
			if strings.HasPrefix(strings.TrimSpace(blank), "-") {
				return false
			}
			// What follows a preposition only qualifies it, as in "question about the code".
			if at := slices.IndexFunc(words, isPreposition); at > 0 {
				words = words[:at]
			}
			if len(words) > 0 && (slices.Contains(free, words[len(words)-1]) || slices.Contains([]string{"what", "why", "describe"}, words[0])) {
				return !strings.Contains(hint.Text, `"`)
			}
		}
	}
	return false
}

func isPreposition(word string) bool {
	return slices.Contains([]string{"in", "of", "to", "for", "about", "on"}, word)
}

const escapeInline = `if it is only an example, write \! for its !`

// permissionRules returns the rules that are in force while a skill loads, as far as its author can know them.
func (b *body) permissionRules() []string {
	rules := frontmatter.Names(b.Header.Get("allowed-tools"))
	if b.Root.Kind == claude.Project {
		for _, permissions := range b.Root.Settings("permissions") {
			for _, rule := range claude.OneOrMany(permissions.Get("allow")) {
				rules = append(rules, rule.Text)
			}
		}
	}
	for i, rule := range rules {
		rules[i] = b.filled(rule)
	}
	return rules
}

// filled returns a text with a plain word for each placeholder that the client fills in. unfilled is its reverse.
func (b *body) filled(text string) string {
	if b.Root.Kind != claude.Project {
		for _, use := range slices.Backward(optionUses(text)) {
			text = text[:use.Start] + "%%" + text[use.Start+len("${"):use.End-1] + "@@" + text[use.End:]
		}
	}
	var filled strings.Builder
	end := 0
	for _, dollar := range claude.Dollars(text) {
		if !b.Fills(dollar) {
			continue
		}
		filled.WriteString(text[end:dollar.Start])
		if b.Root.Kind == claude.Plugin && (dollar.Name == claude.PluginRootVariable || dollar.Name == claude.SkillDirVariable) {
			filled.WriteString(approval.Outside)
		}
		filled.WriteString("%%" + dollar.Name + "@@")
		end = dollar.End
	}
	return filled.String() + text[end:]
}

var unfilled = strings.NewReplacer(approval.Outside, "", "%%", "${", "@@", "}")

func reportRefused(p *pass, b *body, inline claude.InlineCommand, obstacle approval.Obstacle) {
	part, fact := unfilled.Replace(obstacle.Part), InlineShellNeedsBash
	const useScript = "move the command into a script, and approve that in allowed-tools"
	var cause, fix string
	switch obstacle.Cause {
	case approval.NoRule:
		cause, fact = "allowed-tools does not approve "+part, InlineShellNeedsRule
		fix = fmt.Sprintf("add Bash(%s *) to allowed-tools", part)
	case approval.OtherQuotes:
		cause, fact = "the rule in allowed-tools has its quotes elsewhere than "+part, RuleSeesQuotes
		fix = "quote the rule exactly as the command is quoted"
	case approval.Unchecked:
		if strings.HasPrefix(part, "$CLAUDE_") || strings.HasPrefix(part, "${CLAUDE_") && !strings.Contains(part, ":") {
			return // A variable that is not filled in has a finding of its own.
		}
		cause, fix = "the client cannot check "+part+" before it runs", useScript
	case approval.ReadsOutside:
		cause, fix = part+" may read only inside the project", useScript+", or tell the model to read the file"
	case approval.WritesFile:
		cause, fix = "nothing approves writing to "+part, useScript
	}
	if fence, fenced := b.fenceAt(inline.Start); fenced && fence.Language != "!" {
		fix = "a fence does not keep it from running: " + escapeInline
	}
	finding := p.reportOnce(shellRefused, "", b.at(inline.Span), "the %s does not load, as an inline command is refused: %s", b.Kind, cause)
	if finding.Fix == "" {
		// A loose file may end up in a project whose settings approve the command.
		finding.fix(fix).errorIf(b.Root.Kind != claude.Loose).on(p.Holds(InlineShellRuns).And(p.Holds(fact)))
	}
}

// checkInlineFiles reports a file of the author's own that keeps an inline command from succeeding.
func checkInlineFiles(p *pass, b *body, inline claude.InlineCommand, command *approval.Command) (reported bool) {
	argv, moved := command.Decisive()
	if len(argv) == 0 || hookscript.IsInline(argv) {
		return false
	}
	word, direct := hookscript.Program(argv)
	switch {
	case argv[0] == "cat" && len(argv) > 1:
		if strings.Contains(argv[1], claude.ProjectDirVariable) {
			return false // an earlier step may have written it
		}
		word, direct = argv[1], false
	case b.Root.Kind == claude.Project && !moved && strings.HasPrefix(path.Clean(word), ".claude/"):
		word = "${" + claude.ProjectDirVariable + "}/" + word
	}
	file, found := b.ownFile(unfilled.Replace(word))
	if !found {
		return false
	}
	file = p.place().Entry(file, argv)
	fails := func(problem, fix string) *Finding {
		name := strings.TrimPrefix(file, b.Root.Dir+"/")
		return p.reportOnce(shellFails, name, b.at(inline.Span), "the %s does not load: its inline command needs %s, %s", b.Kind, name, problem).
			fix(fix).as(diag.Error).on(p.Holds(InlineScriptMustStart))
	}
	script := hookscript.Script{Path: file, Direct: direct}
	if len(argv) > 1 && argv[1] == word && argv[0] != "cat" {
		script.Runner = argv[0]
	}
	switch obstacle, blocked := p.place().Obstacle(script); {
	case p.isAbsent(file):
		fails("which does not exist", p.suggestFile(file)).errorIf(!isBuilt(strings.TrimPrefix(file, b.Root.Dir+"/")))
	case argv[0] == "cat":
		return false
	case direct && lacksExecuteBit(p.Tree.FS, file):
		fails("which is not executable", "run chmod +x on it and commit that, or start it through its interpreter")
	case blocked && obstacle.Certain:
		fails("but "+obstacle.Problem, obstacle.Fix)
	default:
		return false
	}
	return true
}

// ownFile returns the file in the tree that a word such as ${CLAUDE_SKILL_DIR}/a.sh names.
func (b *body) ownFile(word string) (file string, found bool) {
	variable, rest, _ := strings.Cut(word, "/")
	dir := b.Root.Dir
	switch {
	case rest == "" || strings.ContainsAny(rest, "$*?[{<`"):
		return "", false
	case variable == "${"+claude.SkillDirVariable+"}" && b.Kind == claude.Skill:
		dir = b.dir()
	case variable == pluginRoot && b.Root.Kind == claude.Plugin:
	case variable == "${"+claude.ProjectDirVariable+"}" && b.Root.Kind == claude.Project && strings.HasPrefix(path.Clean(rest), ".claude/"):
	default:
		return "", false
	}
	file = path.Join(dir, rest)
	// Nobody knows what will lie beside a loose skill.
	return file, b.Root.Kind != claude.Loose || claude.Within(file, dir)
}

func checkFailure(p *pass, b *body, inline claude.InlineCommand, command *approval.Command) {
	for _, program := range command.Programs() {
		isRelative := strings.ContainsAny(program, "/.") && !path.IsAbs(program) && !strings.ContainsAny(program, "$%~")
		if !isRelative || b.Kind != claude.Skill || !p.hasFile(path.Join(b.dir(), program)) ||
			b.Root.Kind == claude.Project && p.hasFile(path.Join(b.Root.Dir, program)) {
			continue
		}
		p.reportOnce(shellFails, program, b.at(inline.Span),
			"the skill does not load: its inline command looks for %s in the project", program).
			fixf("write ${CLAUDE_SKILL_DIR}/%s", path.Clean(program)).as(diag.Error).on(p.Holds(InlineShellFailureEnds))
		return
	}
	if command.ExpectsFailure() {
		p.reportOnce(shellFails, "hidden", b.at(inline.Span),
			"whenever this command fails the %s does not load, although its errors are hidden", b.Kind).
			fix("add || true").on(p.Holds(InlineShellFailureEnds))
		return
	}
	argv, _ := command.Decisive()
	if len(argv) > 1 && slices.Contains([]string{"cat", "head", "tail", "ls", "wc"}, argv[0]) {
		if file := argv[len(argv)-1]; b.allowsForMissing(file) {
			p.reportOnce(shellFails, file, b.at(inline.Span),
				"the text allows for a missing %s, but without it this command fails and the %s does not load", file, b.Kind).
				fix("add 2>/dev/null || true").on(p.Holds(InlineShellFailureEnds))
		}
	}
}

// mayBeMissing matches a line by which FILE need not exist.
var mayBeMissing = lazy.Regexp(`(?i)\b(if|when|unless) (the |a )?FILE (file |folder |directory )?` +
	`(exists|is present|(does not|doesn't|does not yet) exist|is (missing|absent|not there|not found))|\bno FILE|` +
	`\bif (there is no \w+( \w+)?|(it|the \w+) (does not|doesn't) exist|(it is |the \w+ is )?missing)( yet)?, create (a |an |the )?FILE|` +
	`\bcreate (a |an |the )?FILE[^.]{0,30}\bif (missing|needed|absent|it (does not|doesn't) exist|it is missing)|FILE ?が(なけれ|存在しな)`)

// allowsForMissing reports whether the text says what to do if a file does not exist.
func (b *body) allowsForMissing(file string) bool {
	if file = strings.TrimPrefix(file, "./"); !strings.ContainsAny(file, "./") || strings.Count(b.Body, file) < 2 {
		return false
	}
	plain := strings.NewReplacer(file, "FILE", "`", "", "**", "")
	for line := range strings.Lines(b.Body) {
		if strings.Contains(line, file) && mayBeMissing().MatchString(plain.Replace(line)) {
			return true
		}
	}
	return false
}
