package constraints

import (
	"slices"
	"strconv"
	"strings"

	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

var (
	conflictingEntry = newRule("marketplace/conflicting-entry", diag.Error, LooseEntryConflicts)
	ignoredVersion   = newRule("marketplace/ignored-version", diag.Warning, ManifestVersionWins)
)

// checkEntry holds a plugin's entry in its marketplace against its manifest.
func checkEntry(p *pass) {
	entry, manifest := p.root.Entry, p.root.Manifest
	if entry == nil || manifest == nil || manifest.Value == nil {
		return
	}
	name := claude.Text(entry.Get("name"))
	parts := slices.DeleteFunc([]string{"skills", "commands", "agents", "hooks", "outputStyles"}, func(key string) bool {
		return entry.Get(key) == nil
	})
	if strict := entry.Get("strict"); len(parts) > 0 && strict != nil && strict.Kind == yamltree.Bool && !claude.IsTrue(strict) {
		p.report(conflictingEntry, strict.Range(),
			`plugin %q does not load once installed: it has a plugin.json, and its entry lists %s with "strict": false`, name, list(parts)).
			fix(`remove "strict"`).on(p.Holds(LooseEntryConflicts)).droppingFile(manifest.Name, p.Holds(LooseEntryConflicts)).about(name)
	}
	listed, own := entry.Get("version"), manifest.Get("version")
	if claude.Text(listed) == "" || claude.Text(own) == "" || listed.Text == own.Text {
		return
	}
	finding := p.report(ignoredVersion, listed.Range(), "plugin %q is installed as version %s from its plugin.json, not as %s",
		name, own.Text, listed.Text).on(p.Holds(ManifestVersionWins)).about(name).see(own.Range(), "this version counts")
	if slices.Compare(releaseNumbers(listed.Text), releaseNumbers(own.Text)) > 0 {
		finding.fix("raise the version in plugin.json, or users are not offered the update")
	} else {
		finding.fix("remove the version from the entry").as(diag.Note)
	}
}

// releaseNumbers returns the numbers with which a version such as v1.2.0-beta starts.
func releaseNumbers(version string) (numbers []int) {
	release, _, _ := strings.Cut(strings.TrimPrefix(version, "v"), "-")
	for part := range strings.SplitSeq(release, ".") {
		number, _ := strconv.Atoi(part) // A word counts as zero.
		numbers = append(numbers, number)
	}
	return numbers
}
