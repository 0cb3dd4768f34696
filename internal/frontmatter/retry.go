package frontmatter

import (
	"strings"

	"hubspoke/internal/diag"
	"hubspoke/internal/yamltree"
)

// parseLeniently parses a header, with the client's second try. strict reports that the first try settled it.
func parseLeniently(source *diag.Source, text string, firstLine int, dialect Dialect) (header *yamltree.Node, strict bool, err error) {
	header, err = yamltree.ParsePart(source, text, firstLine)
	if strict = err == nil; !strict {
		mended, quoted := requote(text, firstLine, dialect)
		retried, retryErr := yamltree.ParsePart(source, mended, firstLine)
		if retryErr != nil {
			return nil, false, retryErr
		}
		header = retried
		for _, pair := range header.Pairs {
			// The quotes are not in the file, so they must not shift a caret.
			pair.Value.Quoted = pair.Value.Quoted && !quoted[pair.Value.Line]
		}
	}
	switch header.Kind {
	case yamltree.Map:
		return header, strict, nil
	case yamltree.Null:
		header.Kind = yamltree.Map
		return header, strict, nil
	}
	return nil, strict, diag.List{header.Mistake("the header is "+header.Kind.String()+", not a map of fields",
		"write each field as key: value, with a space after the colon")}
}

// requote quotes each suspicious one-line value, and returns the lines on which it did.
func requote(text string, firstLine int, dialect Dialect) (mended string, quoted map[int]bool) {
	var b strings.Builder
	quoted = map[int]bool{}
	for i, line := range strings.Split(text, "\n") {
		if i > 0 {
			b.WriteByte('\n')
		}
		if dialect.RetriesCRLF {
			line = strings.TrimSuffix(line, "\r")
		}
		if dialect.ExpandsTabs {
			line = expandTabs(line)
		}
		if _, value, found := splitField(line); found && suspicious(value) {
			line, quoted[firstLine+i] = line[:len(line)-len(value)]+doubleQuote(value), true
		}
		b.WriteString(line)
	}
	return b.String(), quoted
}

func expandTabs(line string) string {
	rest := strings.TrimLeft(line, "\t")
	return strings.Repeat("  ", len(line)-len(rest)) + rest
}

// splitField splits a line that starts with a key of letters, "_" and "-".
func splitField(line string) (key, value string, found bool) {
	key, rest, found := strings.Cut(line, ":")
	value = strings.TrimLeft(rest, " \t")
	if !found || key == "" || len(value) == len(rest) && strings.TrimSpace(rest) != "" {
		return "", "", false
	}
	for _, c := range []byte(key) {
		if !isLetter(c) && c != '_' && c != '-' {
			return "", "", false
		}
	}
	return key, value, true
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func suspicious(value string) bool {
	switch {
	case strings.ContainsAny(value, "\r\u2028\u2029"), enclosed(value, '"', '"'), enclosed(value, '\'', '\''):
		return false
	case enclosed(value, '[', ']'):
		list, err := yamltree.Parse(diag.NewSource("", value))
		return err != nil || list.Kind != yamltree.List
	}
	return strings.ContainsAny(value, "{}[]*&#!|>%@`") || strings.Contains(value, ": ")
}

func enclosed(value string, first, last byte) bool {
	return value != "" && value[0] == first && value[len(value)-1] == last
}

func doubleQuote(value string) string {
	return `"` + strings.ReplaceAll(strings.ReplaceAll(value, `\`, `\\`), `"`, `\"`) + `"`
}

// isFieldName reports whether agents, skills or commands have a field of this name, or authors often think so.
func isFieldName(key string) bool {
	switch key {
	case "name", "description", "tools", "disallowedTools", "model", "permissionMode", "maxTurns", "skills", "mcpServers",
		"hooks", "memory", "background", "effort", "isolation", "color", "initialPrompt", "when_to_use", "argument-hint",
		"arguments", "disable-model-invocation", "user-invocable", "allowed-tools", "disallowed-tools", "allowedTools",
		"context", "agent", "paths", "shell", "metadata", "license", "compatibility", "version", "author", "tags", "category",
		"type", "output":
		return true
	}
	return false
}
