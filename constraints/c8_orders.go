package constraints

import (
	"iter"
	"path"
	"slices"
	"strings"

	"hubspoke/constraints/prose"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/lazy"
)

var (
	noShell = newRule("C8/no-shell", diag.Warning, UnlistedToolWithheld)
	noWrite = newRule("C8/no-write", diag.Warning, UnlistedToolWithheld)
)

var (
	// orderToRun matches a sentence, up to a command's backtick, that tells its reader to run the command.
	orderToRun = lazy.Regexp(`(?i)^((first|then|next|finally|always|by default|unless [^,]+),? )?(run|execute):? $`)
	// orderToLook matches one that sends its reader to the command's output.
	orderToLook = lazy.Regexp(`(?i)^((first|then|next|always|by default|unless [^,]+),? )?` +
		`(use|(review|look at|inspect|check|get|read|examine|find|identify) [^,;:()]*\b(from|with|via|using|by running)) $`)
)

// checkOrderedCommands reports an agent that is plainly told to run a command, and has no way to.
func checkOrderedCommands(p *pass, b *body) {
	if b.Tools.Grants("Bash") || mayRunOtherwise(b.Tools) {
		return
	}
	for span, command := range b.codeAfterSpace() {
		program, arguments, _ := strings.Cut(command, " ")
		if !slices.Contains(shellPrograms, program) {
			continue
		}
		before, _ := b.around(span)
		subcommand, _, _ := strings.Cut(arguments, " ")
		showsChanges := program == "git" && slices.Contains([]string{"diff", "log", "show", "status", "blame"}, subcommand)
		sentence := lastSentence(before)
		if !orderToRun().MatchString(sentence) && (!showsChanges || !orderToLook().MatchString(sentence)) {
			continue
		}
		if b.isFenced(span.Start) || b.isIllustration(span) || b.doubtAt(span.Start) != prose.NoDoubt {
			continue
		}
		if prose.ContainsAny(strings.ToLower(b.Body), "no bash", "not have bash", "no shell", "cannot run", "can't run", "cannot execute") {
			return
		}
		p.report(noShell, b.at(span), "agent %q is told to run %s, but has no Bash", b.Name, b.text(span)).
			fix("add Bash to its tools, or have its caller pass it the output").on(p.Holds(UnlistedToolWithheld))
		return
	}
}

// orderToWrite matches a sentence, up to a path's backtick, that tells its reader to make the file.
var orderToWrite = lazy.Regexp(`(?i)^((first|then|next|finally|always),? )?((create|write)( (a|the)( new)? file( at)?)?|` +
	`(write|save) [\w' -]{0,40}\b(to|in|into|as|at)):? $`)

// checkOrderedFiles reports an agent that is plainly told to write a file, and has no tool for that.
func checkOrderedFiles(p *pass, b *body) {
	if b.Tools.Grants("Write") || b.Tools.Grants("Edit") || mayRunOtherwise(b.Tools) {
		return
	}
	for span, file := range b.codeAfterSpace() {
		isDocument := slices.Contains([]string{".md", ".json", ".txt", ".yaml", ".html", ".csv"}, path.Ext(file))
		if !isDocument || strings.Contains(file, " ") {
			continue
		}
		before, rest := b.around(span)
		if !orderToWrite().MatchString(lastSentence(before)) || b.isFenced(span.Start) || b.isIllustration(span) ||
			offersOtherWriter(before+rest) || b.doubtAt(span.Start) >= prose.MayBeAdvice {
			continue
		}
		hasShell := b.Tools.Grants("Bash")
		if hasShell && prose.ContainsAny(strings.ToLower(b.Body), "cat >", "cat <<", "heredoc", "tee ", "redirect", "via bash", "with bash") {
			return
		}
		finding := p.report(noWrite, b.at(span), "agent %q is told to write %s, but has no Write", b.Name, b.text(span)).
			fix("add Write to its tools, or have it return the text to its caller").on(p.Holds(UnlistedToolWithheld))
		if hasShell {
			finding.as(diag.Note).Message += ", so it has to pass the text through the shell"
		}
		return
	}
}

// codeAfterSpace yields each piece of code that follows a space, with the span of it and its backticks.
func (b *body) codeAfterSpace() iter.Seq2[claude.Span, string] {
	return func(yield func(claude.Span, string) bool) {
		for at := range occurrences(b.Body, " `") {
			start := at + len(" `")
			code, _, closed := strings.Cut(b.Body[start:min(start+maxContext, len(b.Body))], "`")
			if closed && !yield(claude.Span{Start: at + 1, End: start + len(code) + 1}, code) {
				return
			}
		}
	}
}

var shellPrograms = []string{
	"git", "gh", "npm", "npx", "pnpm", "yarn", "bun", "node", "python", "python3", "pytest", "uv", "go", "cargo", "make", "mvn", "dotnet",
	"bash", "sh", "docker", "kubectl", "terraform", "curl", "ruff", "eslint", "tsc",
}

// mayRunOtherwise reports whether some tool may stand in for Bash. So may a misspelt one, which has a finding of its own.
func mayRunOtherwise(tools claude.Tools) bool {
	return tools.Inherits() || len(tools.Listed) == 0 || slices.ContainsFunc(tools.Listed, func(entry string) bool {
		tool := claude.ToolOf(entry)
		return slices.Contains([]string{"Agent", "PowerShell", "Monitor"}, tool) || !claude.IsBuiltInTool(tool) && claude.Successor(tool) == ""
	})
}

// lastSentence returns the end of a line from where its last sentence starts, past the marks of a list and any bold title.
func lastSentence(line string) string {
	line = strings.TrimLeft(strings.ReplaceAll(line, "**", ""), " \t-*0123456789.)")
	for _, end := range []string{". ", ": "} {
		if at := strings.LastIndex(strings.TrimSuffix(line, ": "), end); at >= 0 {
			line = line[at+len(end):]
		}
	}
	return line
}

// offersOtherWriter reports whether a line may say how its file is written without the Write tool.
func offersOtherWriter(line string) bool {
	return prose.ContainsAny(strings.ToLower(line), "bash", "caller", "user", "if you", "available")
}
