// Package refactor works out changes to a project's files: renames, and fixes for findings. It writes nothing.
//
// A rename is proved before it is returned: the project is compiled as it would be afterwards, and must have
// the same graph, schemas and column lineage but for the name, and no new finding. Otherwise it is refused.
package refactor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rocky/artifacts/diag"
	"rocky/tools/navigate"
	"rocky/tools/workspace"
)

// Change is what to do to a project's files.
type Change struct {
	Files []*FileChange // by path
	// Notes say what is left to the user, and where the change is more than a new name.
	Notes []string
}

// FileChange is the edits of one file, which may then move.
type FileChange struct {
	diag.File // as it is now
	// Edits are in order, and do not overlap.
	Edits  []Edit
	MoveTo string
	IsNew  bool
}

// Edit replaces a span of a file.
type Edit struct {
	Span diag.Span
	Text string
}

// Edited returns the file's text after its edits.
func (f *FileChange) Edited() string {
	var out strings.Builder
	at := uint32(0)
	for _, edit := range f.Edits {
		out.WriteString(f.Text[at:edit.Span.Start])
		out.WriteString(edit.Text)
		at = edit.Span.End
	}
	return out.String() + f.Text[at:]
}

// editor gathers a change.
type editor struct {
	files map[string]*FileChange
	notes []string
}

func newEditor() *editor { return &editor{files: map[string]*FileChange{}} }

func (e *editor) file(file diag.File) *FileChange {
	if e.files[file.Path] == nil {
		e.files[file.Path] = &FileChange{File: file}
	}
	return e.files[file.Path]
}

func (e *editor) replace(file diag.File, span diag.Span, text string) {
	if span.In(file.Text) != text {
		f := e.file(file)
		f.Edits = append(f.Edits, Edit{span, text})
	}
}

func (e *editor) insert(file diag.File, at uint32, text string) {
	e.replace(file, diag.Span{Start: at, End: at}, text)
}

func (e *editor) note(format string, args ...any) {
	e.notes = append(e.notes, fmt.Sprintf(format, args...))
}

// change drops an edit that repeats another, or lies inside one.
func (e *editor) change() *Change {
	c := &Change{Notes: slices.Compact(e.notes)}
	for _, path := range slices.Sorted(maps.Keys(e.files)) {
		f := e.files[path]
		slices.SortStableFunc(f.Edits, func(a, b Edit) int {
			return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(min(1, a.Span.End-a.Span.Start), min(1, b.Span.End-b.Span.Start)), cmp.Compare(b.Span.End, a.Span.End))
		})
		var kept []Edit
		for _, edit := range f.Edits {
			if n := len(kept); n == 0 || kept[n-1].Span.End <= edit.Span.Start && kept[n-1] != edit {
				kept = append(kept, edit)
			}
		}
		f.Edits, c.Files = kept, append(c.Files, f)
	}
	return c
}

// over returns an overlay with the change made on top of another.
func (c *Change) over(base workspace.Overlay) workspace.Overlay {
	overlay := workspace.Overlay{}
	maps.Copy(overlay, base)
	for _, f := range c.Files {
		overlay[f.Path] = nil
		overlay[cmp.Or(f.MoveTo, f.Path)] = workspace.NewBuffer(f.Edited())
	}
	return overlay
}

// maxName is more than any warehouse takes, and leaves room in a file's name for .contract.toml.
const maxName = 200

// checkName allows only what needs no escape in SQL, TOML, the DSL or a file's name.
func checkName(name, old string) error {
	first, _ := utf8.DecodeRuneInString(name)
	switch {
	case name == "" || unicode.IsDigit(first) || strings.ContainsFunc(name, func(r rune) bool { return !navigate.InName(r) }):
		return fmt.Errorf("%q cannot be the new name: use letters, digits and _, and start with no digit", name)
	case len(name) > maxName:
		return fmt.Errorf("the new name is longer than %d bytes", maxName)
	case name == old:
		return fmt.Errorf("it is named %q already", name)
	}
	return nil
}
