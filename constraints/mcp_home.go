package constraints

import (
	"path"
	"slices"
	"strings"

	"hubspoke/constraints/hookscript"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/yamltree"
)

// checkHomePaths finds a path in the author's home folder among all that a plugin's server is given.
func (l launch) checkHomePaths() {
	for _, value := range l.valuesOnHost() {
		for word := range strings.FieldsFuncSeq(value.Text, func(r rune) bool { return strings.ContainsRune(` ="',;`, r) }) {
			// A file's address is its path after a scheme, as in sqlite:///.
			if _, file, found := strings.Cut(word, ":///"); found {
				word = "/" + strings.TrimPrefix(file, "/")
			}
			// Without more after it, /home/feed is as likely to be a page of a site.
			if hookscript.IsPrivate(word) && (!strings.HasPrefix(word, "/home/") || strings.Count(word, "/") > 2) {
				l.report(serverScriptMissing, value.Range(), "the server %q is given %s, which other users do not have", l.server.Key.Text, word).
					fix("start the path with " + pluginRoot + ", ${CLAUDE_PLUGIN_DATA} or ${HOME}, or ask for it in userConfig").about(word)
				return
			}
		}
	}
}

// valuesOnHost returns the words and variables whose paths are on the user's machine, and not in a container or on another host.
func (l launch) valuesOnHost() []*yamltree.Node {
	isElsewhere := func(word *yamltree.Node) bool {
		first, _, _ := strings.Cut(word.Text, " ")
		return slices.Contains([]string{"docker", "podman", "nerdctl", "kubectl", "ssh"}, path.Base(first))
	}
	if slices.ContainsFunc(l.words, isElsewhere) {
		values := []*yamltree.Node{l.words[0]}
		for i, word := range l.words[1:] {
			if slices.Contains([]string{"-v", "--volume", "--env-file", "-i"}, l.words[i].Text) {
				values = append(values, word)
			}
		}
		return values
	}
	values := slices.Clone(l.words)
	for _, pair := range claude.Pairs(l.server.Value.Get("env")) {
		// A folder that is missing from PATH does no harm.
		if name := pair.Key.Text; name != "PATH" && !strings.Contains(name, "REMOTE") {
			values = append(values, pair.Value)
		}
	}
	return values
}
