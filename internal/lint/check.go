package lint

import (
	"cmp"
	"io/fs"
	"path"
	"slices"

	"hubspoke/constraints"
	"hubspoke/internal/claude/versions"
	"hubspoke/internal/text/diag"
)

// checked is the outcome of checking one tree. Its paths are from the top of the tree.
type checked struct {
	*discovery
	settings *settingsTree
	graph    *constraints.Graph
	builds   []*build
	options  Options
	scopes   []string
	// installers holds what installerAbove has found.
	installers map[string]string

	findings   []constraints.Finding
	suppressed int
}

// check judges some paths of any file system. top is where that is, or would be, on disk.
func check(fsys fs.FS, top string, scopes []string, options Options) *checked {
	c := &checked{discovery: discover(fsys, top, scopes), options: options, scopes: scopes, installers: map[string]string{}}
	c.settings, c.graph = &settingsTree{tree: c.Tree}, constraints.NewGraph(&c.Workspace)
	findings := constraints.Check(c.graph, options.Table, c.target)
	findings = slices.DeleteFunc(findings, func(f constraints.Finding) bool {
		return f.Rule == constraints.MissingSource.ID && c.isBuilt(f.Subject)
	})
	for _, scope := range scopes {
		findings = append(findings, constraints.CheckMarketplacePlace(c.graph, options.Table, c.target(scope), scope)...)
	}
	c.allowCopiedPaths(findings)
	for _, dir := range c.libraries {
		findings = append(findings, c.checkLibrary(dir)...)
	}
	findings, c.suppressed = c.suppress(findings)
	for _, mistake := range c.settings.mistakes() {
		findings = append(findings, c.libraryMistake(mistake))
	}
	c.findings = c.configured(findings)
	for i := range c.findings {
		c.findings[i].Edits = safeEdits(c.Tree, c.findings[i].Diagnostic)
	}
	c.keepBareNames(c.findings)
	return c
}

// asked reports whether a file is in what was asked for.
func (c *checked) asked(name string) bool { return inScope(name, c.scopes) }

// reloadNotes returns a note for each plugin, built or not, with a definition whose file has changed.
func (c *checked) reloadNotes(changed func(string) bool) []constraints.Finding {
	notes := constraints.ReloadNotes(c.graph, c.options.Table, c.target, changed)
	for _, b := range c.builds {
		notes = append(notes, b.atSource(constraints.ReloadNotes(b.graph, c.options.Table,
			func(string) versions.Set { return c.target(b.dir) },
			func(name string) bool { return c.sources[b.origin(name)] && changed(b.origin(name)) }))...)
	}
	return notes
}

// target returns the versions by which a file or folder is judged.
func (c *checked) target(name string) versions.Set {
	if !c.options.Versions.Empty() {
		return c.options.Versions
	}
	return c.settings.of(name).target
}

// configured applies the scopes and the settings, and puts the findings in order, each once.
func (c *checked) configured(findings []constraints.Finding) []constraints.Finding {
	var kept []constraints.Finding
	for _, finding := range findings {
		s := c.settings.of(path.Dir(finding.File))
		if c.options.Versions.Empty() && !s.namesTarget {
			finding.Severity = finding.SeverityByDefault()
		}
		finding.Severity = s.severity(&finding)
		if finding.Severity != off && c.asked(finding.File) {
			kept = append(kept, finding)
		}
	}
	slices.SortStableFunc(kept, func(a, b constraints.Finding) int {
		return cmp.Or(
			a.Compare(b.Position),
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Subject, b.Subject),
			cmp.Compare(rank(b.Severity), rank(a.Severity)),
		)
	})
	return slices.CompactFunc(kept, func(a, b constraints.Finding) bool {
		return a.Position == b.Position && a.Rule == b.Rule && a.Subject == b.Subject
	})
}

// rank orders severities from the mildest. Anything else, such as "never", ranks above all.
func rank(severity diag.Severity) int {
	switch severity {
	case diag.Note:
		return 0
	case diag.Warning:
		return 1
	case diag.Error:
		return 2
	}
	return 3
}
