package hookscript

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"hubspoke/internal/claude"
)

// BadImport is an import of one of the author's own files that the interpreter cannot load as it is written.
type BadImport struct {
	Obstacle
	At Line
}

// BadImport returns the first import that keeps a script, or one of its modules, from loading.
func (p Place) BadImport(script Script) (bad BadImport, found bool) {
	file := p.Text(script.Path)
	if file == nil || script.Prepared || p.isLinked(script.Path) {
		return bad, false
	}
	runner := script.Runner
	if first := strings.Fields(file.Line(1)); script.Direct && strings.HasPrefix(file.Text, "#!") {
		runner = path.Base(first[len(first)-1])
	}
	switch {
	case runner == "node":
		return p.badNodeImport(script.Path)
	case (runner == "python" || runner == "python3") && languageOf(file.Source) == python:
		return p.badPythonImport(file)
	}
	return bad, false
}

func badImport(at Line, problem, fix string) (bad BadImport, found bool) {
	return BadImport{Obstacle{problem, fix, true}, at}, true
}

func (p Place) badNodeImport(script string) (bad BadImport, found bool) {
	queue := []string{script}
	for i := 0; i < len(queue) && i < maxScripts; i++ {
		for _, need := range p.Needs(Script{Path: queue[i], Runner: "import"}) {
			if p.Tree.Missing(need.Path) {
				continue // which has a finding of its own
			}
			if need.inexact != "" {
				exact := need.inexact + strings.TrimPrefix(need.Path, path.Join(path.Dir(queue[i]), need.inexact))
				return badImport(need.At, "it imports "+need.inexact+", and Node completes no path in an import", "write "+exact)
			}
			if need.lacksType {
				return badImport(need.At, "it imports "+path.Base(need.Path)+" without its type", `add with { type: "json" } after the path`)
			}
			if slices.Contains(queue, need.Path) {
				continue
			}
			if obstacle, blocked := p.NodeObstacle(need.Path); blocked {
				return badImport(need.At, "in its module "+path.Base(need.Path)+", "+obstacle.Problem, obstacle.Fix)
			}
			queue = append(queue, need.Path)
		}
	}
	return bad, false
}

// topImportPattern matches a Python import outside any block, with the module after from, the first member, or else the module.
var topImportPattern = newPattern(`(?m)^(?:from +([\w.]+) +import +\(?\s*(\w+|\*)|import +([\w.]+))`, "import ")

func (p Place) badPythonImport(file *claude.File) (bad BadImport, found bool) {
	if !strings.Contains(file.Text, "import ") || changesSearch(file.Text) {
		return bad, false
	}
	var c code
	for line := range strings.Lines(file.Text) {
		module := pythonModule(line)
		top, _, _ := strings.Cut(module, ".")
		if module == "" {
			continue
		}
		if top != "" && p.hasPythonModule(path.Dir(file.Name), top) {
			if neighbour := p.Text(path.Join(path.Dir(file.Name), top+".py")); neighbour == nil || changesSearch(neighbour.Text) {
				return bad, false
			}
			continue
		}
		dir := p.pythonFolderOf(file.Name, module)
		if top != "" && dir == "" {
			continue
		}
		if c.Source == nil {
			c = newCode(file.Source)
		}
		if bad, found = p.judgePythonImport(c, module, dir); found {
			return bad, true
		}
	}
	return bad, false
}

// pythonModule returns the module that a line imports outside any block, or "".
func pythonModule(line string) string {
	if !strings.HasPrefix(line, "from ") && !strings.HasPrefix(line, "import ") {
		return ""
	}
	if fields := strings.Fields(line); len(fields) > 1 {
		return strings.TrimSuffix(fields[1], ",")
	}
	return ""
}

// changesSearch reports whether Python code may change where its imports are looked for.
func changesSearch(code string) bool {
	return slices.ContainsFunc([]string{"sys.path", "import path", "addsitedir", "sys.modules", "__package__", "os.exec", "# /// script"},
		func(sign string) bool { return strings.Contains(code, sign) })
}

// pythonFolderOf returns the folder above a script, or the usual folder of libraries there, from which a module could be imported.
func (p Place) pythonFolderOf(script, module string) string {
	top, _, _ := strings.Cut(module, ".")
	limit := p.Root.Dir
	if p.Root.Kind != claude.Plugin {
		limit = path.Join(limit, ".claude")
	}
	for dir := path.Dir(script); top != "" && claude.Within(dir, limit); dir = path.Dir(dir) {
		// Users may be told to install it as a package.
		if p.Tree.Lists(dir, "pyproject.toml") || p.Tree.Lists(dir, "setup.py") {
			break
		}
		for _, folder := range []string{"", "lib", "src", "scripts", "shared", "common", "utils"} {
			if (folder == "" || p.Tree.Lists(dir, folder)) && p.hasPythonModule(path.Join(dir, folder), top) {
				return path.Join(dir, folder)
			}
		}
		if dir == limit {
			break
		}
	}
	return ""
}

// judgePythonImport makes sure that an import is code, and means the file in dir and no installed package of the same name.
func (p Place) judgePythonImport(c code, module, dir string) (bad BadImport, found bool) {
	for match := range topImportPattern.all(c.bare) {
		words := strings.Fields(strings.ReplaceAll(c.bare[match[0]:match[1]], "(", " "))
		if words[1] != module {
			continue
		}
		at := c.at(match[0], "")
		if strings.HasPrefix(module, ".") {
			return badImport(at, "a script that is started by its path can have no relative import", "import the module by its plain name")
		}
		member := words[len(words)-1]
		if words[0] == "import" {
			_, used, _ := strings.Cut(c.bare[match[1]:], module+".")
			member = namePrefixPattern.group(used)
		}
		if member != "" && p.defines(path.Join(dir, strings.ReplaceAll(module, ".", "/")), member) {
			return badImport(at, fmt.Sprintf("it imports %s, and Python looks for that only beside the script", module),
				"add the folder that holds it to sys.path first")
		}
	}
	return bad, false
}

var namePrefixPattern = newPattern(`^(\w+)`)

// defines reports whether the Python module at a path, given without its ending, has a member.
func (p Place) defines(module, member string) bool {
	// A folder of servers often has the name of the package that they are written with.
	if p.Tree.Lists(module, member+".py") {
		return path.Base(module) != "mcp"
	}
	return slices.ContainsFunc([]string{module + ".py", module + "/__init__.py"}, func(name string) bool {
		file := p.Text(name)
		return file != nil && slices.ContainsFunc([]string{"def %s(", "class %s(", "class %s:", "\n%s =", "\n%s:"}, func(form string) bool {
			return strings.Contains("\n"+file.Text, fmt.Sprintf(form, member))
		})
	})
}
