package hookscript

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hubspoke/internal/claude"
)

// Need is a file that a script starts, sources or imports, and does not first look for.
type Need struct {
	Script
	// At is the place that names it. Its Text is the path if that starts from the working folder, and so misses the file.
	At Line
	// inexact is the path in an import statement, if only require or a compiler would complete it.
	inexact string
	// lacksType reports an import statement that names a JSON file and does not say that it is one.
	lacksType bool
}

var (
	importPattern = newPattern(importStart+`["'](\.\.?/[^"'?#]*)["']`, `"./`, `'./`, `"../`, `'../`)
	// dirnamePattern matches how a shell script spells the folder that it is in.
	dirnamePattern  = newPattern(`^(?:\$\(dirname (?:-- )?` + ownName + `\)|\$\{(?:0|BASH_SOURCE(?:\[0\])?)%/\*\})`)
	enteredPattern  = newPattern(`^\$\(cd (?:-- )?(.+?)(?: [&12]?> ?\S+)* ?(?:&&|;) ?pwd\)`)
	variablePattern = newPattern(`^\$(?:\{(\w+)\}|(\w+))`)
)

// importStart matches JavaScript that loads a module as soon as the script is loaded, up to the module's name.
const importStart = `(?m)^(?:(?:(?:const|let|var) [\w\s{},:$]+= *|\} *= *)?require\(|import (?:[\w\s{},*$]+ from )?|\} from )`

const ownName = `(?:\$0|\$\{0\}|\$BASH_SOURCE|\$\{BASH_SOURCE(?:\[0\])?(?::-\$0)?\})`

// Needs returns the files of the tree without which a script fails.
func (p Place) Needs(script Script) []Need {
	needs, known := p.needs[script]
	if known {
		return needs
	}
	switch file := p.Text(script.Path); {
	case file == nil || p.isLinked(script.Path):
	case isShell(file):
		needs = p.shellNeeds(file, script.Sourced())
	case languageOf(file.Source) == javaScript:
		needs = p.imports(file)
	}
	for i := range needs {
		needs[i].Prepared = needs[i].Prepared || script.Prepared
	}
	p.needs[script] = needs
	return needs
}

// isLinked reports whether a path has a symbolic link in it, so that the file's neighbours may be elsewhere.
func (p Place) isLinked(name string) bool {
	for ; name != p.Root.Dir && name != path.Dir(name); name = path.Dir(name) {
		if info, err := fs.Lstat(p.Tree.FS, name); err != nil || info.Mode()&fs.ModeSymlink != 0 {
			return true
		}
	}
	return false
}

// imports returns the modules that a script loads by a relative path as soon as it is loaded itself.
func (p Place) imports(file *claude.File) (needs []Need) {
	if !importPattern.occursIn(file.Text) && !awaitedImportPattern.occursIn(file.Text) {
		return nil
	}
	c := newCode(file.Source)
	for match := range importPattern.all(c.Text) {
		if !c.inString(match[0]) && !strings.HasPrefix(c.Text[match[0]:], "import type ") {
			needs = append(needs, p.imported(c, match, !strings.Contains(c.Text[match[0]:match[2]], "require(")))
		}
	}
	for match := range awaitedImportPattern.all(c.Text) {
		if !c.inString(match[0]) && c.needsImport(match[0], path.Base(c.Text[match[2]:match[3]])) {
			needs = append(needs, p.imported(c, match, true))
		}
	}
	return needs
}

// imported returns the module whose path is a match's first group. exact reports that Node takes the path as it stands.
func (p Place) imported(c code, match []int, exact bool) Need {
	written := c.Text[match[2]:match[3]]
	name := path.Join(path.Dir(c.Name), written)
	need := Need{Script: Script{Path: p.module(name, true), Runner: "import"}, At: c.at(match[0], "")}
	// Which imports of TypeScript are left to run depends on its compiler.
	if !exact || strings.Contains(path.Ext(c.Name), "ts") {
		return need
	}
	if strings.HasPrefix(need.Path, name) && need.Path != name {
		need.inexact = strings.TrimSuffix(written, "/")
	}
	after := c.Text[match[1]:min(match[1]+len(" with { type"), len(c.Text))]
	need.lacksType = path.Ext(name) == ".json" && !strings.ContainsAny(after, "{,")
	return need
}

var (
	awaitedImportPattern = newPattern(`await import\(\s*["'](\.\.?/[^"'?#]*)["']`, "await import(")
	complainsPattern     = newPattern(`console\.error|stderr|\bthrow\b`, "console.error", "stderr", "throw")
)

// needsImport reports whether an import() is reached outside any branch, and its failure is an error and not a cue to do without.
func (c code) needsImport(offset int, name string) bool {
	start := c.lineStart(offset)
	if strings.Count(c.Text, name) > 1 || branchPattern.matches(c.restOfLine(start)) || strings.Contains(c.Text, "existsSync") {
		return false
	}
	above := c.bare[:offset]
	switch strings.Count(above, "{") - strings.Count(above, "}") {
	case 0:
		return true
	case 1:
		try := strings.LastIndex("\n"+above, "\ntry {")
		if try < 0 {
			return false
		}
		end := c.closing(try + len("try "))
		handler := strings.IndexByte(c.bare[max(end, 0):], '{')
		if end < offset || handler < 0 {
			return false
		}
		caught := c.bare[end:max(c.closing(end+handler), end)]
		return complainsPattern.matches(caught) && !strings.Contains(caught, "import(") && !strings.Contains(caught, " = ")
	}
	return false
}

func (p Place) shellNeeds(file *claude.File, sourced bool) (needs []Need) {
	parsed, _ := p.parseScript(file.Source)
	if parsed == nil {
		return nil
	}
	paths := newShellPaths(p, file, parsed, sourced)
	// Whatever may fail, or is looked for first, is not needed.
	mayFail := false
	var done effects
	for _, statement := range parsed.Stmts {
		text := written(file.Source, statement)
		done.moved = done.moved || changesFolderPattern.matches(text)
		before := done
		paths.addEffects(&done, statement, true)
		mayFail = mayFail || paths.looksForFile(statement)
		if mayFail || strings.Contains(text, "||") || strings.Contains(text, "/dev/null") {
			continue
		}
		walk(&syntax.File{Stmts: []*syntax.Stmt{statement}}, func(call *syntax.CallExpr, _ *syntax.Stmt, conditional bool) {
			// A name that comes up twice may be that of a file which the script makes.
			if need, found := paths.need(call, before.moved); found && !conditional && strings.Count(paths.code, path.Base(need.Path)) <= 1 {
				need.Prepared = before.changedFiles
				needs = append(needs, need)
			}
			before.changedFiles = before.changedFiles || mayChangeFiles(words(call))
		})
	}
	return needs
}

// shellPaths works out which files the words of a shell script name.
type shellPaths struct {
	Place
	file    *claude.File
	code    string
	sourced bool
	// values has what each variable is set to, or "" if it is set in several places.
	values map[string]string
}

func newShellPaths(p Place, file *claude.File, parsed *syntax.File, sourced bool) shellPaths {
	values := map[string]string{}
	syntax.Walk(parsed, func(node syntax.Node) bool {
		if assign, ok := node.(*syntax.Assign); ok && assign.Name != nil && assign.Value != nil {
			_, again := values[assign.Name.Value]
			values[assign.Name.Value] = ""
			if !again {
				values[assign.Name.Value] = written(file.Source, assign.Value)
			}
		}
		return true
	})
	return shellPaths{p, file, withoutShellComments(file.Text), sourced, values}
}

// locate returns the path in the tree that a word stands for, as it is written.
func (s shellPaths) locate(word string, depth int) (name string, found bool) {
	const maxDepth = 5
	word = strings.ReplaceAll(word, `"`, "")
	var start string
	entered, variable := enteredPattern.compiled().FindStringSubmatch(word), variablePattern.compiled().FindStringSubmatch(word)
	switch own := dirnamePattern.compiled().FindString(word); {
	case depth > maxDepth:
	case own != "":
		// In a sourced script, $0 is the script that sourced it.
		start, name, found = own, path.Dir(s.file.Name), !s.sourced || strings.Contains(own, "BASH_SOURCE")
	case entered != nil:
		start = entered[0]
		name, found = s.locate(entered[1], depth+1)
	case variable != nil:
		start = variable[0]
		if value, set := s.values[variable[1]+variable[2]]; set {
			name, found = s.locate(value, depth+1)
		} else if s.Root.Kind == claude.Plugin {
			name, found = s.resolve("$" + variable[1] + variable[2] + "/")
		}
	}
	rest := word[len(start):]
	return path.Join(name, rest), found && (rest == "" || rest[0] == '/') && !strings.ContainsAny(rest, "$*?[{`'\\")
}

// looksForFile reports whether a statement tests a path of the tree, and may end the script.
func (s shellPaths) looksForFile(statement *syntax.Stmt) bool {
	text := written(s.file.Source, statement)
	if !strings.Contains(text, "exit") && !strings.Contains(text, "return") {
		return false
	}
	for match := range fileTestPattern.all(text) {
		if _, found := s.locate(text[match[2]:match[3]], 0); found {
			return true
		}
	}
	return false
}

var fileTestPattern = newPattern(`\s-[defrsx] +("?\$\([^)]*\)[^\s;]*|[^\s;]+)`)

func (s shellPaths) need(call *syntax.CallExpr, moved bool) (need Need, found bool) {
	argv := words(call)
	word, script := startedBy(argv)
	if word == "" || IsInline(argv) {
		return need, false
	}
	need = Need{Script: script, At: lineOf(s.file.Source, call, "")}
	if name, located := s.locate(written(s.file.Source, call.Args[slices.Index(argv, word)]), 0); located {
		need.Path = s.Entry(name, argv)
		return need, true
	}
	if moved || path.Ext(word) == "" || path.Ext(word) == path.Base(word) || !isRelative(word, script.Direct) {
		return need, false
	}
	for _, folder := range []string{path.Dir(s.file.Name), s.Root.Dir} {
		if name := path.Join(folder, word); s.Text(name) != nil {
			need.Path, need.At.Text = name, word
			return need, true
		}
	}
	return need, false
}
