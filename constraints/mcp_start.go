package constraints

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"hubspoke/constraints/hookscript"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

var (
	serverCannotStart = newRule("mcp/cannot-start", diag.Error,
		ServerStartsInProject, ServerHasNoShell, ServerFindsNoModule, EditorVariablesKept, ServerNeedsOption)
	serverScriptMissing = newRule("mcp/missing-script", diag.Warning, InstallCopiesFolder, InstalledUnderVersion, InstallRunsNoBuild)
)

const pluginRoot = "${CLAUDE_PLUGIN_ROOT}"

// imaginedRoots are what authors write for the plugin's folder, mostly after other programs.
var imaginedRoots = []string{
	"${CLAUDE_PLUGIN_DIR}", "${CLAUDE_PLUGIN_PATH}", "${PLUGIN_ROOT}", "${PLUGIN_DIR}", "${pluginDir}", "${pluginRoot}",
	"${__dirname}", "${extensionPath}",
}

// launch is how a server is started.
type launch struct {
	*pass
	server yamltree.Pair
	// words are the command and its arguments, and program is the one that names what runs, if any does.
	words   []*yamltree.Node
	program *yamltree.Node
	// runner is the command from its interpreter on.
	runner []string
}

func checkServerStart(p *pass, server yamltree.Pair) {
	words := append([]*yamltree.Node{server.Value.Get("command")}, claude.OneOrMany(server.Value.Get("args"))...)
	l := launch{pass: p, server: server, words: words}
	earlier := len(p.findings)
	l.checkCommand()
	if len(p.findings) == earlier && p.root.Kind == claude.Plugin {
		l.checkHomePaths()
	}
}

func (l launch) checkCommand() {
	argv := make([]string, len(l.words))
	for i, word := range l.words {
		argv[i] = word.Text
	}
	if hookscript.IsInline(argv) {
		l.checkInline(argv)
		return
	}
	l.runner = hookscript.WithoutFetcher(argv)
	program, _ := hookscript.Program(l.runner)
	if at := slices.Index(argv, program); at >= 0 {
		l.program = l.words[at]
	}
	if l.checkShellSyntax() || l.checkEditorVariables() || l.root.Kind == claude.Plugin && l.checkRelativePaths() {
		return
	}
	l.checkScript()
}

func (l launch) cannotStart(at *yamltree.Node, fact FactID, why, fix string) *Finding {
	return l.report(serverCannotStart, at.Range(), "the server %q cannot start: %s", l.server.Key.Text, why).
		fix(fix).on(l.Holds(fact)).about(l.server.Key.Text)
}

// checkShellSyntax finds what only a shell would understand.
func (l launch) checkShellSyntax() (reported bool) {
	if command := l.words[0]; isCommandLine(command.Text) {
		l.cannotStart(command, ServerHasNoShell, "its whole command is taken for the name of one program", `move the arguments to "args"`)
		return true
	}
	for _, word := range l.words {
		switch folder, _, _ := strings.Cut(word.Text, "/"); {
		case strings.HasPrefix(word.Text, "$CLAUDE_PLUGIN_ROOT"):
			l.cannotStart(word, ServerHasNoShell, "a variable is filled in only if it has braces", "write "+pluginRoot).
				replacing(word.Source, word.Position(), `"$CLAUDE_PLUGIN_ROOT`, `"`+pluginRoot)
		case strings.HasPrefix(word.Text, `"`+pluginRoot), strings.HasPrefix(word.Text, "'"+pluginRoot):
			l.cannotStart(word, ServerHasNoShell, "the inner quotes become part of the path", "remove them")
		case word != l.program:
			continue
		case strings.HasPrefix(word.Text, "~/"):
			l.cannotStart(word, ServerHasNoShell, "nothing expands ~", "write ${HOME}")
		case strings.HasPrefix(word.Text, "${CLAUDE_PLUGIN_ROOT:-") && l.root.Kind == claude.Plugin:
			l.cannotStart(word, ServerHasNoShell, "with a default, CLAUDE_PLUGIN_ROOT is never filled in", "write "+pluginRoot)
		case slices.Contains(imaginedRoots, folder) && l.root.Kind == claude.Plugin:
			l.cannotStart(word, ServerHasNoShell, "Claude Code never sets "+folder, "write "+pluginRoot)
		case strings.HasPrefix(word.Text, pluginRoot) && l.root.Kind == claude.Project:
			l.cannotStart(word, ServerHasNoShell, "only a plugin has "+pluginRoot, "give the path from the project's folder")
		default:
			continue
		}
		return true
	}
	return false
}

// checkEditorVariables finds the variables that come with a configuration copied from VS Code or Cursor.
func (l launch) checkEditorVariables() (reported bool) {
	for _, word := range l.words {
		for _, variable := range []string{"${workspaceFolder}", "${workspaceRoot}"} {
			if !strings.Contains(word.Text, variable) {
				continue
			}
			fix := `write "." for the user's project`
			if l.root.Kind == claude.Plugin {
				fix += ", or " + pluginRoot + " for the plugin"
			}
			finding := l.cannotStart(word, EditorVariablesKept, "Claude Code never sets "+variable, fix)
			if word != l.program {
				finding.as(diag.Warning).Message = fmt.Sprintf("the server %q gets %s as it stands, not a folder", l.server.Key.Text, variable)
			}
			return true
		}
	}
	return false
}

func (l launch) soughtInProject(what string) string {
	why := what + " is looked for in the user's project, not in the plugin"
	if l.server.Value.Get("cwd") != nil {
		why += `, whatever "cwd" says`
	}
	return why
}

// isCommandLine tells a program with arguments from a path that has a space.
func isCommandLine(command string) bool {
	first, rest, spaced := strings.Cut(strings.TrimSpace(command), " ")
	return spaced && (!strings.ContainsAny(first, `/\$`) || strings.HasPrefix(rest, "-") || strings.HasPrefix(rest, "$"))
}

// checkRelativePaths finds a path that works only when Claude Code is started in the plugin's own folder.
func (l launch) checkRelativePaths() (reported bool) {
	if l.isToldWhereToGo() {
		return false
	}
	for i, word := range l.words {
		if word.Text == "" || strings.ContainsAny(word.Text, "$:@") || path.IsAbs(word.Text) ||
			i > 0 && strings.HasPrefix(l.words[i-1].Text, "--env-file") {
			continue
		}
		name := l.place().Entry(path.Join(l.root.Dir, word.Text), l.runner)
		holds := func(later *yamltree.Node) bool {
			return path.Ext(later.Text) != "" && l.hasFile(path.Join(name, later.Text))
		}
		isFolder := l.isRunnersFolder(i) &&
			(l.Tree.Lists(name, "pyproject.toml") || l.Tree.Lists(name, "package.json") || slices.ContainsFunc(l.words[i+1:], holds))
		// A command without a slash is looked up on PATH.
		isScript := word == l.program && (i > 0 || strings.Contains(word.Text, "/")) && path.Ext(word.Text)+path.Dir(word.Text) != "."
		ships := isScript && l.Tree.Lists(path.Dir(name), path.Base(name))
		if !isFolder && !ships && (!isScript || !isBuilt(word.Text) || strings.Contains(word.Text, "bin/")) {
			continue
		}
		rooted := strings.TrimSuffix(pluginRoot+"/"+path.Clean(word.Text), "/.")
		finding := l.cannotStart(word, ServerStartsInProject, l.soughtInProject(word.Text), "write "+rooted).errorIf(isFolder || ships)
		if ships {
			finding.renaming(word, word.Text, rooted)
		}
		return true
	}
	return false
}

var folderOptions = []string{"--directory", "--project", "--cwd", "--prefix"}

// isRunnersFolder reports whether the word at i is the folder for a runner. After a script's name, the options are the script's.
func (l launch) isRunnersFolder(i int) bool {
	isOperand := func(word *yamltree.Node) bool { return !strings.HasPrefix(word.Text, "-") && word.Text != "run" }
	return i > 1 && slices.Contains(folderOptions, l.words[i-1].Text) && !slices.ContainsFunc(l.words[1:i], isOperand) &&
		l.words[0].Text != "uvx" && hookscript.IsRunner(l.words[0].Text)
}

// isToldWhereToGo reports whether the program is given a folder of the plugin to work in.
func (l launch) isToldWhereToGo() bool {
	for i := 1; i < len(l.words); i++ {
		option, value, joined := strings.Cut(l.words[i].Text, "=")
		if !joined {
			option, value = l.words[i-1].Text, option
		}
		if path.Clean(value) == pluginRoot || slices.Contains(folderOptions, option) && strings.HasPrefix(value, pluginRoot) {
			return true
		}
	}
	return l.server.Value.Get("env").Get("UV_WORKING_DIR") != nil
}

const addScript = "add the file, or correct its path: installing a plugin runs no build"

func (l launch) checkScript() {
	if l.program == nil {
		return
	}
	if name := l.program.Text; l.root.Kind == claude.Plugin && hookscript.IsPrivate(name) {
		l.lacks(name+", which other users do not have", "ship it, and start its path with "+pluginRoot)
		return
	}
	prefix := map[claude.RootKind]string{claude.Plugin: pluginRoot + "/", claude.Project: "./"}[l.root.Kind]
	inside, found := strings.CutPrefix(l.program.Text, prefix)
	if !found || prefix == "" || strings.Contains(inside, "$") {
		return
	}
	file := l.place().Entry(path.Join(l.root.Dir, inside), l.runner)
	switch {
	case l.isNeverBuilt(file, ""):
		l.lacks(inside+", "+notShipped, shipBuilt).on(l.Holds(InstallRunsNoBuild))
	case l.Tree.Ignored(file, false), l.root.Kind == claude.Project && isBuilt(inside):
	case l.Tree.Missing(file):
		l.lacks(inside+", which does not exist", addScript)
	case l.outsidePlugin(file):
		l.lacks(inside+", "+notInstalled, "move it into the plugin").on(l.Holds(InstallCopiesFolder))
	case l.checkImports(file, inside):
	case l.program == l.words[0] && lacksExecuteBit(l.Tree.FS, file):
		l.cannotStart(l.program, ServerHasNoShell, inside+" is not executable",
			"run chmod +x on it and commit that, or start it through its interpreter").as(diag.Warning)
	case l.words[0].Text == "node" && l.program == l.words[1]:
		if obstacle, blocked := l.place().NodeObstacle(file); blocked {
			l.report(serverCannotStart, l.program.Range(), "the server %q cannot run %s: %s", l.server.Key.Text, inside, obstacle.Problem).
				fix(obstacle.Fix).about(l.server.Key.Text)
		}
	}
}

func (l launch) checkImports(file, shown string) (reported bool) {
	if env := l.server.Value.Get("env"); env.Get("NODE_PATH") != nil || env.Get("NODE_OPTIONS") != nil {
		return false
	}
	script := hookscript.Script{Path: file, Direct: l.program == l.words[0], Runner: l.words[0].Text}
	if lost, found := l.findLostImport(script); found {
		l.seeScript(l.lacks(shown+", "+lost.problem, lost.fix).on(lost.versions), lost.at, "imported here")
		return true
	}
	// An option before the script may change how its imports are found.
	if !script.Direct && l.program != l.words[1] || l.server.Value.Get("env").Get("PYTHONPATH") != nil {
		return false
	}
	bad, found := l.place().BadImport(script)
	if found {
		l.seeScript(l.report(serverCannotStart, l.program.Range(), "the server %q cannot run %s: %s", l.server.Key.Text, shown, bad.Problem).
			fix(bad.Fix).about(l.server.Key.Text), bad.At, "imported here")
	}
	return found
}

func (l launch) lacks(what, fix string) *Finding {
	return l.report(serverScriptMissing, l.program.Range(), "the server %q runs %s", l.server.Key.Text, what).fix(fix).about(l.program.Text)
}

// isBuilt reports whether a path leads through a folder that a build or an install step fills.
func isBuilt(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool {
		return slices.Contains([]string{"dist", "build", "out", "target", "bin", "node_modules", ".venv", "venv"}, folder)
	})
}
