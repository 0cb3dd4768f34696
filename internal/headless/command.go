package headless

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"hubspoke/internal/process"
)

// DefaultMaxTurns bounds a call that names no limit, which the client would let run for ever.
const DefaultMaxTurns = 100

// prepare turns a request into a command. What is private or large goes into files in the private folder.
func prepare(claudePath string, req Request, private string) (process.Command, error) {
	dir, err := filepath.Abs(req.Dir)
	if err != nil {
		return process.Command{}, failure(Permanent, "cannot find the working directory: %v", err)
	}
	req.Dir = dir
	tools, err := grantTools(req.Tools)
	if err != nil {
		return process.Command{}, err
	}
	argv, err := arguments(req, tools)
	if err != nil {
		return process.Command{}, err
	}

	env := newEnvironment(req)
	settings, variables := workerSettings(dir, private, env)
	env.user = append(env.user, variables...) // As in the client, those of the settings outrank the shell's.
	files := []flagFile{
		{"--system-prompt-file", "system.md", []byte(req.System)},
		{"--settings", "settings.json", settings},
	}
	if len(tools.servers) > 0 {
		config, err := selectServers(req.MCPConfig, tools.servers)
		if err != nil {
			return process.Command{}, err
		}
		files = append(files, flagFile{"--mcp-config", "mcp.json", config})
	}
	for _, file := range files {
		path := filepath.Join(private, file.name)
		if err := os.WriteFile(path, file.content, 0o600); err != nil {
			return process.Command{}, failure(Transient, "cannot write the call's files: %v", err)
		}
		argv = append(argv, file.flag, path)
	}
	return process.Command{
		Argv:  append([]string{claudePath}, argv...),
		Dir:   dir,
		Env:   env.list(),
		Stdin: strings.NewReader(promptHeading + req.Prompt),
	}, nil
}

// flagFile is a file, and the flag that hands it to the client.
type flagFile struct {
	flag, name string
	content    []byte
}

func arguments(req Request, tools grant) ([]string, error) {
	argv := []string{
		"-p", "--output-format", "json",
		"--permission-mode", "dontAsk",
		"--tools", strings.Join(tools.builtIn, ","),
		"--max-turns", strconv.Itoa(req.maxTurns()),
		"--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
	}
	optional := func(flag, value string) {
		if value != "" {
			argv = append(argv, flag, value)
		}
	}
	optional("--allowedTools", strings.Join(tools.approved, ","))
	optional("--model", req.Model)
	optional("--effort", req.Effort)
	if req.MaxUSD > 0 {
		argv = append(argv, "--max-budget-usd", strconv.FormatFloat(req.MaxUSD, 'f', -1, 64))
	}
	if len(tools.servers) > 0 {
		argv = append(argv, "--verbose") // Only then does the client report a server that did not start.
	}
	schema, err := schemaArgument(req.Schema)
	optional("--json-schema", schema)
	return argv, err
}

// maxTurns is at least two, because older clients take one more turn after the result and drop it if they cannot.
func (r Request) maxTurns() int { return max(cmp.Or(r.MaxTurns, DefaultMaxTurns), 2) }

// encode is for values made of strings and of JSON that has already been parsed, which always marshal.
func encode[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}
