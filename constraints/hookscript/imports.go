package hookscript

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"hubspoke/internal/claude"
)

// nodeModules are the modules that Node has under a name without the node: prefix.
const nodeModules = " assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain " +
	"events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream " +
	"string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib "

var packagePattern = newPattern(importStart+`["']((?:@[\w.-]+/)?[a-z\d][\w.-]*)[/"']`, "require(", "import ", "} from ")

// UnshippedPackage returns the first package that Node needs to load a script or its modules, and does not find in the root.
func (p Place) UnshippedPackage(script Script) (at Line, found bool) {
	// Bun and Deno fetch packages themselves.
	file := p.Text(script.Path)
	if file == nil || script.Runner != "node" && (!script.Direct || !strings.HasSuffix(file.Line(1), "node")) {
		return at, false
	}
	queue := []string{script.Path}
	for i := 0; i < min(len(queue), maxScripts) && !found; i++ {
		if _, known := p.packages[queue[i]]; !known {
			p.packages[queue[i]] = p.packageOf(queue[i])
		}
		at = p.packages[queue[i]]
		found = at.Text != ""
		for _, need := range p.Needs(Script{Path: queue[i], Runner: "import"}) {
			if !slices.Contains(queue, need.Path) {
				queue = append(queue, need.Path)
			}
		}
	}
	return at, found
}

// packageOf returns the first import of a package that one file lacks, or a line without text.
func (p Place) packageOf(name string) Line {
	file := p.Text(name)
	// TypeScript may drop an import of which only types are used.
	if file == nil || languageOf(file.Source) != javaScript || strings.Contains(path.Ext(name), "ts") || p.isLinked(name) {
		return Line{}
	}
	isPackage := func(name string) bool { return !strings.Contains(nodeModules, " "+name+" ") }
	mayImport := false
	for match := range packagePattern.all(file.Text) {
		mayImport = mayImport || isPackage(file.Text[match[2]:match[3]])
	}
	if !mayImport || strings.Contains(file.Text, "module.paths") || strings.Contains(file.Text, "NODE_PATH") {
		return Line{}
	}
	c := newCode(file.Source)
	for match := range packagePattern.all(c.Text) {
		imported, above := c.Text[match[2]:match[3]], c.bare[:match[1]]
		// A require of the script's own making may look anywhere.
		if !isPackage(imported) || c.inString(match[0]) ||
			strings.Contains(c.Text[match[0]:match[1]], "require(") && strings.Contains(c.Text, "createRequire") {
			continue
		}
		if inBlock := strings.Count(above, "{") != strings.Count(above, "}"); inBlock || p.supplies(name, imported) {
			return Line{}
		}
		return c.at(match[0], imported)
	}
	return Line{}
}

// supplies reports whether the folders above a script ship packages, or are the imported package themselves.
func (p Place) supplies(script, imported string) bool {
	for dir := script; dir != p.Root.Dir && dir != path.Dir(dir); {
		dir = path.Dir(dir)
		if p.Tree.Lists(dir, "node_modules") && !p.Tree.Ignored(path.Join(dir, "node_modules"), true) {
			return true
		}
		var declared struct{ Name string }
		if file := p.Text(path.Join(dir, "package.json")); file != nil && json.Unmarshal([]byte(file.Text), &declared) == nil &&
			declared.Name == imported {
			return true
		}
	}
	return false
}

// packageMemberPattern matches an import from a Python package, with the package's name and its member's.
var packageMemberPattern = newPattern(`(?m)^[ \t]*(?:from|import) +(\w+)(?:\.| +import +\(?\s*)(\w+)`, "import")

// ImportByFolderName returns the place where a Python script takes the plugin's own folder for a package.
func (p Place) ImportByFolderName(script Script) (at Line, found bool) {
	file := p.Text(script.Path)
	if file == nil || languageOf(file.Source) != python || p.isLinked(script.Path) {
		return at, false
	}
	names := []string{p.Root.Name, path.Base(p.Root.Dir)}
	isImported := func(name string) bool {
		return strings.Contains(file.Text, "from "+name) || strings.Contains(file.Text, "import "+name)
	}
	if !slices.ContainsFunc(names, isImported) {
		return at, false
	}
	c := newCode(file.Source)
	for match := range packageMemberPattern.all(c.bare) {
		name, member := c.bare[match[2]:match[3]], c.bare[match[4]:match[5]]
		if slices.Contains(names, name) && p.hasPythonModule(p.Root.Dir, member) && !p.mayFindPackage(file, name, member) {
			return c.at(match[0], name), true
		}
	}
	return at, false
}

func (p Place) hasPythonModule(dir, name string) bool {
	return p.Tree.Lists(dir, name+".py") || p.Tree.Lists(dir, name) && p.Tree.IsDir(path.Join(dir, name))
}

// mayFindPackage reports whether a script may get a package of the name from elsewhere, or falls back on its member.
func (p Place) mayFindPackage(file *claude.File, name, member string) bool {
	for _, sign := range []string{"sys.modules", "symlink", "# /// script", "from " + member, "import " + member + "."} {
		if strings.Contains(file.Text, sign) {
			return true
		}
	}
	dirs := []string{p.Root.Dir, path.Dir(file.Name)}
	for _, entry := range p.Tree.Entries(p.Root.Dir) {
		// A skill's folder often has the plugin's name.
		if entry.IsDir() && entry.Name() != "skills" {
			dirs = append(dirs, path.Join(p.Root.Dir, entry.Name()))
		}
	}
	return p.Tree.Lists(p.Root.Dir, "pyproject.toml") || p.Tree.Lists(p.Root.Dir, "setup.py") ||
		slices.ContainsFunc(dirs, func(dir string) bool { return p.hasPythonModule(dir, name) })
}
