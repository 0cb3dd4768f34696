package headless

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hubspoke/internal/frontmatter"
	"hubspoke/internal/textfile"
)

// keptKeys are the settings, besides env, that say how to log in, which model answers and how it signs commits.
var keptKeys = []string{
	"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "proxyAuthHelper", "customHeadersHelper",
	"otelHeadersHelper", "forceLoginMethod", "forceLoginOrgUUID", "model", "modelOverrides", "effortLevel",
	"attribution", "includeCoAuthoredBy",
}

type object = map[string]json.RawMessage

// settings gathers what a worker keeps of the user's settings files.
type settings struct {
	kept, env, sandbox object
	deny               []string
}

// workerSettings stands in for the user's settings files. The client cannot be left to load them, because their allow
// rules and extra directories would widen the worker's tools. So this carries over the way to the API and whatever
// restricts, and nothing else. Managed settings apply regardless.
//
// The settings' own variables are returned apart: they may hold a gateway's token, and a file can outlive a killed run.
func workerSettings(dir, private string, env environment) (content []byte, variables []string) {
	home := env.get("HOME")
	if runtime.GOOS == "windows" {
		home = env.get("USERPROFILE")
	}
	configDir := cmp.Or(env.get("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	// A project's env and helpers can run programs and redirect the user's key, and -p never asks whether to trust them.
	trusted := isTrusted(dir, filepath.Join(cmp.Or(env.get("CLAUDE_CONFIG_DIR"), home), ".claude.json"))

	s := settings{kept: object{}, env: object{}, sandbox: object{}}
	// The call's files and the journals may lie inside the working directory, and a worker sees only what it is handed.
	// Nor may it write to a run's folder, where it could answer a gate.
	s.deny = []string{
		anchored("Read(/**)", private), anchored("Edit(/**)", private),
		anchored("Read(/**/.hubspoke/runs/*/journal.jsonl)", dir), anchored("Read(/**/.hubspoke/runs/*/calls/**)", dir),
		anchored("Edit(/**/.hubspoke/**)", dir),
	}
	s.take(filepath.Join(configDir, "settings.json"), configDir, true)
	s.take(filepath.Join(dir, ".claude", "settings.json"), dir, trusted)
	s.take(filepath.Join(dir, ".claude", "settings.local.json"), dir, trusted)

	for _, name := range slices.Sorted(maps.Keys(s.env)) {
		value := string(s.env[name]) // A number or a boolean stands as it was written.
		if strings.HasPrefix(value, `"`) {
			value = decode[string](s.env[name])
		}
		variables = append(variables, name+"="+value)
	}
	file := s.kept
	file["env"], file["disableAllHooks"] = encode(env.fixed), encode(true)
	file["permissions"] = encode(map[string][]string{"deny": s.deny})
	if len(s.sandbox) > 0 {
		s.sandbox["autoAllowBashIfSandboxed"] = encode(false) // It would approve every command.
		file["sandbox"] = encode(s.sandbox)
	}
	return encode(file), variables
}

// take adds one file, whose rules name paths from root. Later files win.
func (s *settings) take(path, root string, trusted bool) {
	file := decode[object](readIfThere(path))
	rules := decode[struct{ Deny, Ask []string }](file["permissions"])
	// Listing a tool answers a general "ask" for it. Nobody is there to answer one about a particular command or path.
	rules.Ask = slices.DeleteFunc(rules.Ask, func(rule string) bool { return !strings.Contains(rule, "(") })
	for _, rule := range slices.Concat(rules.Deny, rules.Ask) {
		s.deny = append(s.deny, anchored(rule, root))
	}
	if !trusted {
		return
	}
	for _, key := range keptKeys {
		if value, ok := file[key]; ok {
			s.kept[key] = value
		}
	}
	maps.Copy(s.env, decode[object](file["env"]))
	maps.Copy(s.sandbox, decode[object](file["sandbox"]))
}

// anchored keeps the meaning of a rule such as Read(/secrets/**), whose path starts where its own file is.
func anchored(rule, root string) string {
	tool, path, ok := strings.Cut(rule, "(/")
	if !ok || strings.HasPrefix(path, "/") || !frontmatter.ReadsFiles(tool) && !frontmatter.WritesFiles(tool) {
		return rule
	}
	// An absolute rule starts with "//", and writes C:\a as //c/a.
	drive := filepath.VolumeName(root)
	root = strings.ToLower(strings.TrimSuffix(drive, ":")) + filepath.ToSlash(root[len(drive):])
	literal := strings.NewReplacer("[", `\[`, "]", `\]`, "*", `\*`).Replace(strings.Trim(root, "/"))
	return tool + "(//" + literal + "/" + path
}

// isTrusted reports whether the user has told Claude Code to trust dir or a folder above it.
func isTrusted(dir, stateFile string) bool {
	if _, err := os.Stat(filepath.Join(dir, ".claude")); err != nil {
		return false // Nothing to trust, and the state file can run to megabytes.
	}
	state := decode[struct {
		Projects map[string]struct{ HasTrustDialogAccepted bool }
	}](readIfThere(stateFile))
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for !state.Projects[filepath.ToSlash(dir)].HasTrustDialogAccepted {
		if dir == filepath.Dir(dir) {
			return false
		}
		dir = filepath.Dir(dir)
	}
	return true
}

// readIfThere and decode pass over a file or a value that cannot be read, as the client does under -p.
func readIfThere(path string) []byte {
	text, _ := textfile.Read(path)
	return []byte(text)
}

func decode[T any](data []byte) T {
	var value T
	_ = json.Unmarshal(data, &value)
	return value
}
