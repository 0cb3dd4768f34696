package hookscript

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/constraints/hookscript/ast"
	"hubspoke/constraints/hookscript/trace"
	"hubspoke/internal/text/diag"
)

// Run is where the values of a hook go: what it takes from its input, what it prints and how it ends.
type Run struct{ trace.Result }

// Trace follows a command through its scripts. It finds nothing in one that is too long to follow.
func (p Place) Trace(command string) Run {
	run, known := p.runs[command]
	if known {
		return run
	}
	run.Partial = true
	if file := parse(command); file != nil {
		run.Result = trace.Run(diag.NewSource("", command), file, scriptFiles{p})
	}
	p.runs[command] = run
	return run
}

// scriptFiles gives a trace the scripts of a place.
type scriptFiles struct{ Place }

func (scriptFiles) Shell(text string) *syntax.File { return parse(text) }

func (f scriptFiles) Named(from *diag.Source, call *syntax.CallExpr) (scripts []trace.Script) {
	argv := words(call)
	started, _ := startedBy(argv)
	for i, word := range argv {
		name, found := f.fileOf(from, word, word == started)
		if !found || word != started && slices.Contains(readingCommands, argv[0]) {
			continue
		}
		script := f.script(f.Entry(name, argv))
		// A file that is only an argument is most likely data, unless it is known to be code.
		if script.Word, script.Started = i, word == started; script.Started || script.Shell != nil || script.Code != nil {
			scripts = append(scripts, script)
		}
	}
	return scripts
}

func (f scriptFiles) Imported(from *diag.Source, name string) (module trace.Script, isOwn bool) {
	dir := path.Dir(from.Name)
	if languageOf(from) != python {
		if isOwn = strings.HasPrefix(name, "."); isOwn && from.Name != "" {
			module = f.script(f.module(path.Join(dir, name), true))
		}
		return module, isOwn && path.Ext(name) != ".json"
	}
	dirs, isOwn := []string{dir}, strings.HasPrefix(name, ".")
	if strings.Contains(from.Text, "sys.path") {
		dirs = append(dirs, path.Join(dir, "lib"), path.Dir(dir), path.Join(dir, "../lib"), f.Root.Dir)
	}
	name = strings.ReplaceAll(strings.TrimPrefix(name, "."), ".", "/")
	top, _, _ := strings.Cut(name, "/")
	for _, dir := range dirs {
		if from.Name != "" && f.hasPythonModule(dir, top) {
			return f.script(path.Join(dir, name+".py")), true
		}
	}
	return module, isOwn
}

// Including returns the behaviour with the code of the modules that a run imports, for Mentions.
func (b Behaviour) Including(run Run) Behaviour {
	b.code = slices.Clip(b.code)
	for _, module := range run.Modules {
		b.code = append(b.code, module.Text)
	}
	return b
}

// fileOf returns the file that a word of a command in a script stands for.
func (p Place) fileOf(from *diag.Source, word string, isProgram bool) (name string, found bool) {
	name, found = p.resolve(word)
	if !found && isProgram && from.Name != "" && strings.HasPrefix(word, "$") && strings.Contains(word, "/") {
		// Most likely "$(dirname "$0")/lib.sh".
		_, relative, _ := strings.Cut(word, "/")
		return path.Join(path.Dir(from.Name), relative), true
	}
	return name, found
}

var astLanguages = map[language]ast.Language{python: ast.Python, javaScript: ast.JavaScript}

func (f scriptFiles) script(name string) trace.Script {
	script, known := f.scripts[name]
	if file := f.Text(name); !known && file != nil {
		script.Source = file.Source
		if isShell(file) {
			script.Shell, _ = f.parseScript(file.Source)
		} else if language, parses := astLanguages[languageOf(file.Source)]; parses {
			script.Code = ast.Parse(file.Text, language)
		}
		f.scripts[name] = script
	}
	return script
}
