package constraints

import (
	"fmt"
	"strings"

	"hubspoke/internal/claude/versions"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

// Finding is one cause of trouble.
type Finding struct {
	diag.Diagnostic
	// Versions are the targeted versions on which it bites.
	Versions versions.Set `json:"versions"`
	// Subject tells the finding from others of its rule in the same file, and stays the same when lines move.
	Subject string `json:"-"`
	// Drops are the versions that load nothing from the file Dropped because of it.
	Drops   versions.Set `json:"-"`
	Dropped string       `json:"-"`
	// StopsBuild reports that a library cannot be built because of it.
	StopsBuild bool `json:"-"`
	// repeated says that a later place has been added. The fix stays that of the first, which the finding shows.
	repeated bool
}

// fix says what the author should do.
func (f *Finding) fix(advice string) *Finding {
	if !f.repeated {
		f.Fix = advice
	}
	return f
}

func (f *Finding) fixf(format string, args ...any) *Finding {
	return f.fix(fmt.Sprintf(format, args...))
}

func (f *Finding) as(severity diag.Severity) *Finding {
	f.Severity = severity
	return f
}

// errorIf makes the finding an error if it is certain, and otherwise a warning.
func (f *Finding) errorIf(certain bool) *Finding {
	if certain {
		return f.as(diag.Error)
	}
	return f.as(diag.Warning)
}

// on narrows the finding to some versions. One that is left with none is not reported.
func (f *Finding) on(set versions.Set) *Finding {
	f.Versions = f.Versions.And(set)
	return f
}

func (f *Finding) about(subject string) *Finding {
	f.Subject = subject
	return f
}

func (f *Finding) dropping(set versions.Set) *Finding { return f.droppingFile(f.File, set) }

func (f *Finding) droppingFile(file string, set versions.Set) *Finding {
	f.Dropped, f.Drops = file, set
	return f
}

// see adds a related place, unless the finding starts there.
func (f *Finding) see(at diag.Range, message string) *Finding {
	if at.Position != f.Position {
		f.Related = append(f.Related, diag.Related{Range: at, Message: message})
	}
	return f
}

func (f *Finding) editing(edits ...diag.Edit) *Finding {
	f.Edits = append(f.Edits, edits...)
	return f
}

// replacing adds an edit, provided that old really stands at the position.
func (f *Finding) replacing(source *diag.Source, at diag.Position, old, replacement string) {
	if start := source.Offset(at); strings.HasPrefix(source.Text[start:], old) {
		f.editing(diag.Edit{Start: start, End: start + len(old), Text: replacement})
	}
}

// renaming adds an edit that replaces a name inside a value.
func (f *Finding) renaming(value *yamltree.Node, old, replacement string) {
	f.replacing(value.Source, atName(value, old).Position, old, replacement)
}

// list joins names for a message, and leaves out those past the first few.
func list(names []string) string {
	const maxListed = 6
	switch last := len(names) - 1; {
	case len(names) > maxListed:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed-1], ", "), len(names)-maxListed+1)
	case last > 0:
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
