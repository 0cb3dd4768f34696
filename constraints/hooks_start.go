package constraints

import (
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"hubspoke/constraints/hookscript"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

var (
	missingScript   = newRule("hooks/missing-script", diag.Error, InstallCopiesFolder, InstalledUnderVersion, InstallRunsNoBuild)
	notExecutable   = newRule("hooks/not-executable", diag.Warning)
	hookCannotStart = newRule("hooks/cannot-start", diag.Error, HookCannotStart, ShellRefusesOptions, SyntaxErrorBlocks, HookShellIsSh)
	unquotedPath    = newRule("hooks/unquoted-path", diag.Warning, HookPathSplits)
	relativePath    = newRule("hooks/relative-path", diag.Error, HookRunsInWorkingFolder)
)

// program is a hook of type command.
type program struct {
	*pass
	claude.Hook
	set     claude.HookSet
	command *yamltree.Node
	// line is the command, with any args, as shell source.
	line string
}

func (p *pass) place() hookscript.Place {
	if p.hooksPlace.Root != p.root {
		p.hooksPlace = hookscript.NewPlace(p.Tree, p.root)
	}
	return p.hooksPlace
}

func (h program) cannotStart(why, fix string) *Finding {
	return h.reportOnce(hookCannotStart, why, h.command.Range(), "this hook cannot start: %s", why).fix(fix).on(h.Holds(HookCannotStart))
}

func (h program) checkStart() {
	hasArgs := h.Handler.Get("args") != nil
	switch {
	case h.root.Kind == claude.Project && h.set.Config != nil && strings.Contains(h.line, pluginRoot):
		h.cannotStart("only a plugin's hooks have "+pluginRoot, `start the path with "$CLAUDE_PROJECT_DIR"`)
	case hasArgs && isCommandLine(h.command.Text):
		h.cannotStart(`with "args", the whole command is taken for the name of one program`, `move the arguments to "args"`)
	case hasArgs && strings.Contains(h.line, `"$CLAUDE_PLUGIN_ROOT/`) && !strings.Contains(h.line, `"-c"`):
		h.cannotStart(`with "args", a variable is filled in only if it has braces`, "write "+pluginRoot)
	case !hasArgs && strings.Contains(h.line, "${user_config."):
		h.cannotStart("${user_config.…} is refused in a command that a shell reads",
			`read $CLAUDE_PLUGIN_OPTION_KEY, or pass the value in "args"`).on(h.Holds(ShellRefusesOptions))
	case h.undeclaredOption() != "":
		h.cannotStart("the manifest's userConfig has no "+h.undeclaredOption(), "declare the option, or correct its name")
	case claude.Text(h.Handler.Get("shell")) != "powershell":
		command := hookscript.Inspect(h.line)
		h.checkWords(command)
		h.checkScripts(command.Moves)
	}
}

// undeclaredOption returns the first option that a plugin's hook uses and its manifest lacks, or "".
func (h program) undeclaredOption() string {
	if h.root.Manifest == nil || h.root.Manifest.Value == nil {
		return ""
	}
	for _, rest := range strings.Split(h.line, "${user_config.")[1:] {
		if name, _, _ := strings.Cut(rest, "}"); h.root.Manifest.Get("userConfig").Get(name) == nil {
			return name
		}
	}
	return ""
}

func (h program) checkWords(command hookscript.Command) {
	if len(command.Unexpanded) > 0 {
		h.cannotStart("single quotes keep the variable in its path from being filled in", "use double quotes")
	}
	if command.NeedsBash != "" && h.Handler.Get("args") == nil {
		h.reportOnce(hookCannotStart, "bash", h.command.Range(),
			"this command is run by sh, which lacks %s on Debian and Ubuntu", command.NeedsBash).
			fix("move it to a script that bash runs").as(diag.Warning)
	}
	for _, word := range command.Unquoted {
		h.reportUnquoted(word)
	}
	for _, name := range command.Relative {
		h.checkRelative(name)
	}
	for _, name := range command.InProject {
		h.checkInProject(name)
	}
	if len(command.Private) > 0 && h.root.Kind == claude.Plugin {
		h.reportOnce(missingScript, command.Private[0], h.command.Range(),
			"this hook runs %s, which other users do not have", command.Private[0]).
			fix(`ship the script, and start its path with "` + pluginRoot + `"`).as(diag.Warning)
	}
}

func (h program) reportUnquoted(word string) {
	finding := h.reportOnce(unquotedPath, "unquoted", h.command.Range(), "this hook fails in a folder with a space in its path").
		on(h.Holds(HookPathSplits))
	if finding.Fix == "" {
		finding.fixf(`put double quotes around %s`, word)
	}
	// Only in JSON is it plain how to write a quote, and quotes would switch a wildcard off.
	if h.set.Config != nil && !strings.ContainsAny(word, "\"'\\*?[`") && strings.Count(h.command.Text, word) == 1 {
		before, _, _ := strings.Cut(h.command.Text, word)
		at := h.command.RangeOf(utf8.RuneCountInString(before), 1).Position
		finding.replacing(h.command.Source, at, word, `\"`+word+`\"`)
	}
}

func (h program) checkRelative(name string) {
	file := path.Join(h.root.Dir, name)
	if !h.Tree.Lists(path.Dir(file), path.Base(file)) || h.Tree.IsDir(file) || h.root.Kind == claude.Loose {
		return
	}
	if h.root.Kind == claude.Plugin {
		h.reportOnce(relativePath, "relative", h.command.Range(), "%s is looked for in the user's project, not in the plugin", name).
			fix(`start the path with "` + pluginRoot + `"`).on(h.Holds(HookRunsInWorkingFolder))
		return
	}
	h.reportOnce(relativePath, "relative", h.command.Range(), "%s is no longer found once the model has changed to another folder", name).
		fix(`start the path with "$CLAUDE_PROJECT_DIR"`).as(diag.Warning).on(h.Holds(HookRunsInWorkingFolder))
}

// checkInProject finds a plugin's own script that is looked for in the project.
func (h program) checkInProject(name string) {
	if h.root.Kind == claude.Plugin && h.place().Text(path.Join(h.root.Dir, name)) != nil {
		// Outside the folder of hooks, the project may be meant to have a script of the same name.
		h.reportOnce(relativePath, "project", h.command.Range(), "%s is looked for in the user's project, not in the plugin", name).
			fix(`start the path with "` + pluginRoot + `"`).errorIf(strings.HasPrefix(name, "hooks/"))
	}
}

func (h program) checkScripts(moves bool) {
	seen := map[string]bool{}
	for _, script := range h.place().Scripts(h.line) {
		if h.checkScript(script) != nil {
			continue
		}
		if obstacle, blocked := h.place().BareObstacle(script); blocked && h.Handler.Get("args") == nil {
			name := strings.TrimPrefix(script.Path, h.root.Dir+"/")
			h.reportOnce(hookCannotStart, name, h.command.Range(), "sh runs %s, as it has no #! line, and %s", name, obstacle.Problem).
				fix(obstacle.Fix).as(diag.Warning).on(h.Holds(HookShellIsSh))
		}
		h.checkNeeds(script, moves, seen)
	}
}

// checkNeeds checks the files that a script cannot do without, and theirs. moves reports that the working folder may have changed.
func (h program) checkNeeds(script hookscript.Script, moves bool, seen map[string]bool) {
	if seen[script.Path] {
		return
	}
	seen[script.Path] = true
	h.checkImports(script)
	for _, need := range h.place().Needs(script) {
		var finding *Finding
		switch {
		case need.At.Text == "":
			finding = h.checkScript(need.Script)
		case !moves && h.root.Kind == claude.Plugin:
			finding = h.reportOnce(relativePath, need.Path, h.command.Range(),
				"%s is looked for in the user's project, not in the plugin", need.At.Text).
				fix(`start the path with "` + pluginRoot + `"`).errorIf(need.Sourced()).on(h.Holds(HookRunsInWorkingFolder))
		}
		if finding == nil {
			h.checkNeeds(need.Script, true, seen)
		} else if len(finding.Related) == 0 {
			h.seeScript(finding, need.At, "named here")
		}
	}
}

func (h program) checkScript(script hookscript.Script) *Finding {
	name := strings.TrimPrefix(script.Path, h.root.Dir+"/")
	switch obstacle, blocked := h.place().Obstacle(script); {
	case h.Tree.Missing(script.Path) && !script.Optional && !script.Prepared && !h.Tree.Ignored(script.Path, false):
		return h.reportOnce(missingScript, name, h.command.Range(), "this hook runs %s, which does not exist", name).
			fix("add the script, or correct its path").errorIf(!isBuilt(name))
	case !script.Optional && !script.Prepared && h.isNeverBuilt(script.Path, h.line):
		return h.reportOnce(missingScript, "unbuilt", h.command.Range(), "this hook runs %s, %s", name, notShipped).
			fix(shipBuilt).as(diag.Warning).on(h.Holds(InstallRunsNoBuild))
	case !script.Optional && h.outsidePlugin(script.Path):
		return h.reportOnce(missingScript, "outside", h.command.Range(), "this hook runs %s, %s", name, notInstalled).
			fix("move it into the plugin").as(diag.Warning).on(h.Holds(InstallCopiesFolder))
	case blocked:
		return h.reportOnce(hookCannotStart, name, h.command.Range(), "this hook cannot run %s: %s", name, obstacle.Problem).
			fix(obstacle.Fix).errorIf(obstacle.Certain).on(h.Holds(HookCannotStart))
	case script.Direct && !script.Prepared && lacksExecuteBit(h.Tree.FS, script.Path):
		return h.reportOnce(notExecutable, name, h.command.Range(), "this hook runs %s, which is not executable", name).
			fix("run chmod +x on it and commit that, or start it through its interpreter")
	}
	return nil
}

func (h program) checkImports(script hookscript.Script) {
	name := strings.TrimPrefix(script.Path, h.root.Dir+"/")
	lost, found := h.findLostImport(script)
	if !found {
		if bad, found := h.place().BadImport(script); found && !h.place().Read(h.line).Mentions("PYTHONPATH", "NODE_OPTIONS") &&
			!h.setsVariable("PYTHONPATH") {
			finding := h.reportOnce(hookCannotStart, name, h.command.Range(), "this hook cannot run %s: %s", name, bad.Problem)
			h.seeScript(finding.fix(bad.Fix), bad.At, "imported here")
		}
		return
	}
	if h.place().Read(h.line).Mentions("NODE_PATH", "NODE_OPTIONS") {
		return
	}
	finding := h.reportOnce(missingScript, "import "+lost.at.Text, h.command.Range(), "this hook runs %s, %s", name, lost.problem)
	if finding.Fix == "" {
		h.seeScript(finding.fix(lost.fix).as(diag.Warning).on(lost.versions), lost.at, "imported here")
	}
}

// setsVariable reports whether a project's settings give every hook a variable.
func (p *pass) setsVariable(name string) bool {
	return slices.ContainsFunc(p.root.Settings("env"), func(env *yamltree.Node) bool { return env.Get(name) != nil })
}

const notInstalled = "which lies outside the plugin, so an installed copy does not have it"

func (p *pass) outsidePlugin(file string) bool {
	inside := strings.HasPrefix(file, p.root.Dir+"/") || p.root.Dir == "." && !strings.HasPrefix(file, "../")
	return p.root.Kind == claude.Plugin && !inside
}

func lacksExecuteBit(fsys fs.FS, name string) bool {
	info, err := fs.Stat(fsys, name)
	return err == nil && info.Mode()&0o111 == 0 && runtime.GOOS != "windows"
}
