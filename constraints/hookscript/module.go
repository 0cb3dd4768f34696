package hookscript

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"hubspoke/internal/claude"
	"hubspoke/internal/text/lazy"
)

// topLevelRequire matches a call of require that runs as soon as the script is loaded.
var topLevelRequire = lazy.Regexp(`(?m)^(const|let|var) [\w\s{},:$]+= *require\(["']`)

// isModuleCode matches what shows that a script is written as an ES module, and so has a require of its own, if any.
var isModuleCode = lazy.Regexp(`createRequire|(?m)^(import|export)\b|\b(const|let|var|function) require\b`)

// Entry returns the file that a command runs when it is given a path.
func (p Place) Entry(name string, argv []string) string {
	runs := func(runners ...string) bool {
		return slices.ContainsFunc(argv, func(word string) bool {
			name, _, _ := strings.Cut(path.Base(word), "@")
			return slices.Contains(runners, name)
		})
	}
	if typed := runs("bun", "tsx", "ts-node"); typed || runs("node") {
		return p.module(name, typed)
	}
	return name
}

// module returns the file that a path stands for in JavaScript, which may leave its ending out. It returns the path if there is none.
func (p Place) module(name string, typed bool) string {
	if !p.Tree.Missing(name) && !p.Tree.IsDir(name) {
		return name
	}
	endings := []string{".js", ".json", ".node"}
	if typed {
		endings = slices.Concat(javaScriptEndings, endings, []string{".d.ts"})
	}
	for _, stem := range []string{name, name + "/index"} {
		for _, ending := range endings {
			if p.Tree.Lists(path.Dir(stem), path.Base(stem)+ending) {
				return stem + ending
			}
		}
	}
	// TypeScript's runners take a.js for a.ts.
	if stem, found := strings.CutSuffix(name, "js"); found && typed && !p.Tree.Missing(stem+"ts") {
		return stem + "ts"
	}
	return name
}

// NodeObstacle returns what keeps Node from running a script, if anything does.
func (p Place) NodeObstacle(name string) (obstacle Obstacle, found bool) {
	kind, cause := map[string]string{".mjs": "module", ".cjs": "commonjs"}[path.Ext(name)], "its ending"
	if path.Ext(name) == ".js" {
		kind = p.packageType(path.Dir(name))
		cause = `"type": "` + kind + `" in package.json`
	} else if kind == "" {
		return obstacle, false
	}
	file := p.Text(name)
	if file == nil {
		return obstacle, false
	}
	requires := strings.Contains(file.Text, "require(") && topLevelRequire().MatchString(file.Text) && !isModuleCode().MatchString(file.Text)
	switch {
	case kind == "module" && requires:
		return Obstacle{"it calls require, but " + cause + " makes it an ES module", "rename it to end in .cjs, or use import", true}, true
	case kind == "module":
		if used := commonJSName(file); used != "" {
			return Obstacle{"it uses " + used + ", which an ES module lacks", commonJSNames[used], true}, true
		}
	case kind == "commonjs" && usesAtTop(file, moduleSyntaxPattern):
		return Obstacle{"it uses import or export, but " + cause + " makes it CommonJS", "rename it to end in .mjs, or use require", true}, true
	case (kind == "commonjs" || requires) && usesAtTop(file, topAwaitPattern):
		return Obstacle{"it has await outside a function, which CommonJS does not allow", "move it into an async function", true}, true
	}
	return obstacle, false
}

var (
	moduleSyntaxPattern = newPattern(`(?m)^(?:import (?:[\w{*]|["'])|export (?:default|const|function|async|class|\{))`, "import ", "export ")
	topAwaitPattern     = newPattern(`(?m)^(?:(?:const|let|var) [\w\s{},:$\[\]]+= *(?:[\w.]+\()*|for )?await [\w(]`, "await ")
	commonJSPattern     = newPattern(`(?m)^(?:(?:const|let|var) [^\n>]*?\b(__dirname|__filename|require)\b[^:]|`+
		`if \((require)\.main|(module\.exports)\b)`, "__dirname", "__filename", "require", "module.exports")
	// commonJSNames are what only CommonJS has, each with what to do instead.
	commonJSNames = map[string]string{
		"__dirname": "use import.meta.dirname", "__filename": "use import.meta.filename", "require": "use import", "module.exports": "use export",
	}
)

// usesAtTop reports whether a pattern matches code that stands outside every bracket.
func usesAtTop(file *claude.File, p pattern) bool { return matchAtTop(file, p) != "" }

// matchAtTop returns the first code outside every bracket that a pattern matches, or "".
func matchAtTop(file *claude.File, p pattern) string {
	if !p.occursIn(file.Text) {
		return ""
	}
	c := newCode(file.Source)
	for match := range p.all(c.bare) {
		above := c.bare[:match[0]]
		if strings.Count(above, "{") == strings.Count(above, "}") && strings.Count(above, "(") == strings.Count(above, ")") {
			return c.bare[match[0]:match[1]]
		}
	}
	return ""
}

// commonJSName returns a name of CommonJS that a script uses as it loads, and neither defines nor tests, or "".
func commonJSName(file *claude.File) string {
	used := matchAtTop(file, commonJSPattern)
	for _, name := range []string{"__dirname", "__filename", "module.exports", "require"} {
		base, _, _ := strings.Cut(name, ".")
		ownsIt := slices.ContainsFunc([]string{"const %s", "let %s", "var %s", "function %s", "typeof %s", "%s =", "%s }", "{ %s", ".%s"},
			func(form string) bool { return strings.Contains(file.Text, fmt.Sprintf(form, base)) })
		if strings.Contains(used, name) && !ownsIt && !strings.Contains(used, "function") {
			return name
		}
	}
	return ""
}

// packageType returns the type that the nearest package.json within the root declares.
func (p Place) packageType(dir string) string {
	for !p.Tree.Lists(dir, "package.json") {
		if dir == p.Root.Dir || dir == path.Dir(dir) {
			return ""
		}
		dir = path.Dir(dir)
	}
	var declared struct{ Type string }
	if file := p.Text(path.Join(dir, "package.json")); file == nil || json.Unmarshal([]byte(file.Text), &declared) != nil {
		return ""
	}
	return declared.Type
}
