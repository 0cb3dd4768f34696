package constraints

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hubspoke/constraints/shape"
	"hubspoke/internal/claude"
	"hubspoke/internal/claude/versions"
	"hubspoke/internal/text/yamltree"
)

// manifestShape is what every version demands of a manifest. The text of the commonest paths is left to checkPath.
var manifestShape = sync.OnceValue(func() shape.Shape {
	relative := shape.TextThat(func(text string) bool { return strings.HasPrefix(text, "./") },
		`does not start with "./"`, `give a path inside the plugin that starts with "./"`)
	jsonFile := relative.And(shape.TextThat(func(text string) bool { return strings.HasSuffix(text, ".json") },
		"is no JSON file", "name the file itself"))
	paths := oneOrList(shape.Kinds{yamltree.String: relative})
	checkedPaths := oneOrList(shape.Kinds{yamltree.String: shape.Any})
	monitors := shape.Either(shape.Kinds{yamltree.String: jsonFile, yamltree.List: shape.ListOf(monitor()).And(distinctNames)})
	return shape.Object(shape.Fields{
		"agents": checkedPaths, "skills": checkedPaths, "outputStyles": paths, "themes": paths, "workflows": paths,
		"commands": shape.Either(shape.Kinds{
			yamltree.String: shape.Any, yamltree.List: shape.Texts, yamltree.Map: shape.MapOf(shape.Any, inlineCommand(relative)),
		}),
		"hooks":        oneOrList(shape.Kinds{yamltree.String: shape.Any, yamltree.Map: shape.Any}),
		"mcpServers":   oneOrList(shape.Kinds{yamltree.String: shape.Any, yamltree.Map: shape.MapOf(shape.Any, serverShape)}),
		"lspServers":   oneOrList(shape.Kinds{yamltree.String: jsonFile, yamltree.Map: shape.MapOf(shape.Any, languageServer())}),
		"monitors":     monitors,
		"settings":     shape.OfKind(yamltree.Map),
		"userConfig":   userConfigShape(),
		"dependencies": shape.ListOf(dependency()),
		"channels": shape.ListOf(shape.Closed(
			shape.Fields{"server": shape.Filled, "displayName": shape.Text, "userConfig": userConfigShape()}, "server")),
		"experimental": ifKind(yamltree.Map, shape.Object(shape.Fields{"themes": paths, "monitors": monitors, "evals": checkedPaths})),
	})
})

// metadataShape is what only the older versions demand, beside that which checkMetadata words for itself.
var metadataShape = shape.Object(shape.Fields{
	"$schema": shape.Text, "displayName": shape.Text, "description": shape.Text, "license": shape.Text,
	"keywords": ifKind(yamltree.List, shape.Texts),
	"author":   ifKind(yamltree.Map, shape.Object(shape.Fields{"email": shape.Text, "url": shape.Text})),
})

func ifKind(kind yamltree.Kind, check shape.Shape) shape.Shape {
	return func(name string, value *yamltree.Node) []shape.Misfit {
		if value.Kind != kind {
			return nil
		}
		return check(name, value)
	}
}

func oneOrList(kinds shape.Kinds) shape.Shape {
	withList := shape.Kinds{yamltree.List: shape.ListOf(shape.Either(kinds))}
	maps.Copy(withList, kinds)
	return shape.Either(withList)
}

func inlineCommand(path shape.Shape) shape.Shape {
	fields := shape.Fields{
		"source": path, "content": shape.Text, "description": shape.Text, "argumentHint": shape.Text, "model": shape.Text,
		"allowedTools": shape.Texts,
	}
	return shape.Object(fields).And(func(name string, command *yamltree.Node) []shape.Misfit {
		if (command.Get("source") == nil) != (command.Get("content") == nil) {
			return nil
		}
		return []shape.Misfit{{At: command, Problem: name + ` needs exactly one of "source" and "content"`, Fix: `write {"source": "./…"}`}}
	})
}

func userConfigShape() shape.Shape {
	key := shape.TextThat(regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString, "is no identifier", "use only letters, digits and _")
	return shape.MapOf(key, shape.Closed(shape.Fields{
		"type": shape.OneOf("string", "number", "boolean", "directory", "file"), "title": shape.Text, "description": shape.Text,
		"required": shape.Bool, "multiple": shape.Bool, "sensitive": shape.Bool, "min": shape.Number, "max": shape.Number,
		"options": shape.Texts,
		"default": shape.Either(shape.Kinds{
			yamltree.String: shape.Any, yamltree.Number: shape.Any, yamltree.Bool: shape.Any, yamltree.List: shape.Texts,
		}),
	}, "type", "title", "description").And(func(name string, option *yamltree.Node) []shape.Misfit {
		if option.Get("options") == nil || option.Get("default") != nil || claude.IsTrue(option.Get("required")) {
			return nil
		}
		return []shape.Misfit{{At: option, Problem: name + " has options but no default", Fix: `add "default", or "required": true`}}
	}))
}

func languageServer() shape.Shape {
	program := shape.TextThat(func(text string) bool { return !strings.Contains(text, " ") || strings.HasPrefix(text, "/") },
		"has a space", `move the arguments to "args"`)
	extension := shape.TextThat(func(text string) bool { return strings.HasPrefix(text, ".") }, "lacks its dot", `write it like ".go"`)
	return shape.Closed(shape.Fields{
		"command": program, "args": shape.Texts, "env": textValues, "transport": shape.OneOf("stdio", "socket"),
		"extensionToLanguage":   shape.MapOf(extension, shape.Filled),
		"initializationOptions": shape.Any, "settings": shape.Any, "workspaceFolder": shape.Text,
		"startupTimeout": shape.Positive, "shutdownTimeout": shape.Positive, "requestTimeout": shape.Number,
		"restartOnCrash": shape.Bool, "maxRestarts": shape.Number, "diagnostics": shape.Bool,
	}, "command", "extensionToLanguage")
}

func monitor() shape.Shape {
	when := shape.TextThat(func(text string) bool { return text == "always" || strings.HasPrefix(text, "on-skill-invoke:") },
		"is no known trigger", `write "always" or "on-skill-invoke:SKILL"`)
	return shape.Closed(shape.Fields{"name": shape.Filled, "command": shape.Filled, "description": shape.Filled, "when": when},
		"name", "command", "description")
}

func distinctNames(name string, list *yamltree.Node) (misfits []shape.Misfit) {
	seen := map[string]bool{}
	for _, item := range list.Items {
		own := item.Get("name")
		if seen[own.Text] {
			misfits = append(misfits, shape.Misfit{At: own, Problem: name + " has a name twice", Fix: "rename one of them"})
		}
		seen[own.Text] = true
	}
	return misfits
}

func dependency() shape.Shape {
	name := shape.TextThat(func(text string) bool { return !strings.ContainsAny(text, "/ ") }, "is no plugin's name",
		"list only other plugins here, and packages in package.json")
	return shape.Either(shape.Kinds{yamltree.String: name, yamltree.Map: shape.Object(shape.Fields{"name": name}, "name")})
}

func checkManifestKeys(p *pass, manifest *claude.Config) {
	checkPartKeys(p, manifest.Value)
	p.invalidIf(metadataShape("", manifest.Value), p.Holds(StrictManifest))
	if value := manifest.Get("defaultEnabled"); value != nil {
		p.invalidIf(shape.Bool("defaultEnabled", value), p.Holds(DefaultEnabledTyped))
	}
	var choices []shape.Misfit
	for _, option := range claude.Pairs(manifest.Get("userConfig")) {
		if key := claude.Key(option.Value, "options"); key != nil {
			choices = append(choices, shape.Misfit{
				At: key, Problem: `some targeted versions do not know "options"`, Fix: "list the choices in the description, or target newer versions",
			})
		}
	}
	p.invalidIf(choices, p.Fails(UserConfigOptions))
}

// checkPartKeys checks the keys that a manifest and a marketplace's entry have in common.
func checkPartKeys(p *pass, object *yamltree.Node) {
	p.invalidIf(manifestShape()("", object), p.Holds(ManifestKeysTyped))
	for key, endings := range map[string][]string{"hooks": {".json"}, "mcpServers": {".json", ".mcpb", ".dxt"}} {
		for _, value := range claude.OneOrMany(object.Get(key)) {
			fits := slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(value.Text, ending) })
			if strings.HasPrefix(value.Text, "./") && !fits {
				p.invalid(value, p.Holds(ManifestKeysTyped), key+" takes a JSON file, and "+value.Text+" is none", "name the file itself")
			}
		}
	}
}

// invalidIf reports the first misfit, with the others as its places: the plugin is lost only once.
func (p *pass) invalidIf(misfits []shape.Misfit, set versions.Set) {
	if len(misfits) > 0 {
		p.invalid(misfits[0].At, set, misfits[0].Problem, misfits[0].Fix).seeMisfits(misfits[1:])
	}
}

func (f *Finding) seeMisfits(misfits []shape.Misfit) {
	for _, misfit := range misfits {
		f.see(misfit.At.Range(), misfit.Problem+": "+misfit.Fix)
	}
}
