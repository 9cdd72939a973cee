package refactor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/ast"
	"rocky/tools/driver"
	"rocky/tools/navigate"
	"rocky/typecheck"
	"rocky/typecheck/lineage"
)

// Rename gives a model, or one of its columns, another name. The build must be a snapshot.
func Rename(ctx context.Context, b *driver.Build, target lineage.Column, name string) (*Change, error) {
	switch {
	case target.IsSource:
		return nil, fmt.Errorf("%s is a source, which the project does not name", b.Graph.Sources[target.Index].Written)
	case target.Name == "":
		return renameModel(ctx, b, target.Index, name)
	}
	return renameColumn(ctx, b, target, name)
}

// Renamable returns what a rename at a name is of: a model, or the column of the model that introduces it.
// It reports false for a name that only its own query knows, and returns an error for one that cannot be renamed.
func Renamable(b *driver.Build, s navigate.Subject) (target lineage.Column, global bool, err error) {
	switch d := s.Doc; {
	case s.IsGlobal && !s.Global.IsSource:
		return navigate.Introduction(b, s.Global), true, nil
	case s.IsGlobal && s.Kind == navigate.Column && d != nil && d.Index >= 0 && d.PassesOn(d.Info.Root(s.Symbol)):
		return lineage.Column{Relation: lineage.Model(d.Index), Name: s.Global.Name}, true, nil
	case s.IsGlobal || s.Kind == navigate.Relation:
		return target, false, errors.New("the warehouse gives this name, not the project")
	case s.Kind == navigate.CTE || s.Kind == navigate.Table && d.Info.Symbols[s.Symbol].Node.Child(ast.Alias).Exists():
		return target, false, nil
	case s.Kind == navigate.Column && d.Info.Symbols[d.Info.Root(s.Symbol)].Kind == typecheck.AliasColumn:
		return target, false, nil
	}
	return target, false, errors.New("only a model, a column, a CTE or an alias can be renamed")
}

// RenameAt renames what a name in a file stands for.
func RenameAt(ctx context.Context, b *driver.Build, s navigate.Subject, name string) (*Change, error) {
	target, global, err := Renamable(b, s)
	if err != nil {
		return nil, err
	}
	if global {
		return Rename(ctx, b, target, name)
	}
	d, e := s.Doc, newEditor()
	if err := checkName(name, s.Name.Ident().Text); err != nil {
		return nil, err
	}
	if d.Body.Broken {
		return nil, fmt.Errorf("%s has a mistake to fix first", d.File.Path)
	}
	e.respell(b, d.Occurrences(s.Ref), name)
	change := e.change()
	if len(change.Files) != 1 || change.Files[0].Path != d.File.Path {
		return nil, errors.New("a macro uses this name too")
	}
	before, after := b.Draft(d.File), b.Draft(diag.File{Path: d.File.Path, Text: change.Files[0].Edited()})
	if !slices.EqualFunc(before.Checked.Schema.Columns, after.Checked.Schema.Columns, func(a, b typecheck.Column) bool { return a.Name == b.Name }) && !after.Body.Broken {
		return nil, fmt.Errorf("cannot rename it to %q: the model would have other columns", name)
	}
	if err := compareDrafts(before, after, false); err != nil {
		return nil, fmt.Errorf("cannot rename it to %q: %w", name, err)
	}
	return change, nil
}

// respell writes a name at some places in queries and macros.
func (e *editor) respell(b *driver.Build, places []navigate.Place, name string) {
	for _, place := range places {
		e.replace(place.File, place.Span, spell(b, place, name))
	}
}

// spell returns a name as it must be written in place of another.
func spell(b *driver.Build, in navigate.Place, name string) string {
	before, after := in.File.Text[:in.Span.Start], in.File.Text[in.Span.End:]
	switch old := in.Span.In(in.File.Text); {
	case strings.HasPrefix(old, "'"): // a table that is passed to a function as text
		return "'" + name + "'"
	case parse.IsDSL(in.File.Path), strings.HasSuffix(before, "`"), strings.HasPrefix(after, "`"): // BigQuery may quote a whole path at once
		return name
	}
	return b.Project.Settings.Dialect.QuoteWritten(name)
}
