package refactor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/tools/driver"
	"rocky/tools/navigate"
	"rocky/typecheck"
	"rocky/typecheck/lineage"
)

// columnRename takes the new name as far downstream as the old one went. Where that would change what a query
// means, the query gets less of it: first it keeps its own columns' names, and then it reads the column under the old one.
type columnRename struct {
	*driver.Build
	*editor
	flow      *navigate.Flow
	old, name string
	reach     map[string]navigate.Reach
	// sparesMacros is set once a macro has been found to serve other tables too.
	sparesMacros, editsMacros bool
	restructured              map[string]bool
}

func renameColumn(ctx context.Context, b *driver.Build, target lineage.Column, name string) (*Change, error) {
	r := &columnRename{Build: b, old: target.Name, name: name, reach: map[string]navigate.Reach{}}
	if err := r.checkTarget(target); err != nil {
		return nil, err
	}
	for {
		var err error
		if r.flow, err = navigate.Follow(ctx, b, target, r.reach); err != nil {
			return nil, err
		}
		if r.shieldUnknownSyntax() {
			continue
		}
		r.editor, r.restructured, r.editsMacros = newEditor(), map[string]bool{}, false
		p := &proof{before: b, renamed: r.renamed, read: map[string]*navigate.Document{}, restructured: r.restructured}
		for _, reader := range r.flow.Readers {
			p.read[reader.File.Path] = reader.Document
			r.editQuery(reader)
		}
		if err := r.editConfigs(ctx); err != nil {
			return nil, err
		}
		change := r.change()
		failures, err := p.failures(ctx, change)
		if err != nil || failures == nil {
			return change, err
		}
		for _, f := range failures {
			switch d := p.read[f.file]; {
			case d == nil && r.editsMacros:
				r.sparesMacros = true
			case d == nil || d.Index == target.Index || r.reach[f.file] == navigate.NotAtAll:
				return nil, fmt.Errorf("cannot rename %s.%s to %q: %w", b.Models[target.Index].Name, r.old, name, f.why)
			case d.IsDSL():
				r.reach[f.file] = navigate.NotAtAll
			default:
				r.reach[f.file]++
			}
		}
	}
}

// shieldUnknownSyntax reports whether it has found more readers whose uses of the column cannot all be seen.
func (r *columnRename) shieldUnknownSyntax() (found bool) {
	for _, reader := range r.flow.Readers[1:] {
		if r.reach[reader.File.Path] != navigate.NotAtAll && mayHide(reader.Document, r.old) {
			r.reach[reader.File.Path], found = navigate.NotAtAll, true
		}
	}
	return found
}

func (r *columnRename) checkTarget(target lineage.Column) error {
	if err := checkName(r.name, r.old); err != nil {
		return err
	}
	fold, model := r.Project.Settings.Dialect.Case, r.Models[target.Index].Name
	has := func(name string) bool {
		return slices.ContainsFunc(r.Checked(target.Index).Schema.Columns, func(c typecheck.Column) bool { return fold.Equal(c.Name, name) })
	}
	if err := refuseUnparsed(r.Build, r.old); err != nil {
		return err
	}
	if !has(r.old) {
		return fmt.Errorf("%s is not known to have a column %q", model, r.old)
	}
	if has(r.stored()) && !fold.Equal(r.stored(), r.old) {
		return fmt.Errorf("%s has a column named %q already", model, r.name)
	}
	return nil
}

// stored is the new name as the warehouse keeps it.
func (r *columnRename) stored() string {
	return r.Project.Settings.Dialect.Case.Stored(ident.Of(r.name))
}

func (r *columnRename) renamed(of lineage.Relation, column string) string {
	if r.flow.Carriers[of] && r.Project.Settings.Dialect.Case.Equal(column, r.old) {
		return r.stored()
	}
	return column
}

func (r *columnRename) editConfigs(ctx context.Context) error {
	uses, err := r.flow.ConfigUses(ctx, r.Build)
	for i := range uses {
		r.editConfig(&uses[i].ConfigRef)
	}
	carries := func(model int32) bool { return r.flow.Carriers[lineage.Model(model)] }
	for _, reader := range r.flow.Readers {
		if reader.Index < 0 {
			continue
		}
		if carries(reader.Index) && r.inheritsFreshnessOfIt(reader) {
			return fmt.Errorf("cannot rename %q: the [freshness] that %s has from _defaults.toml names it", r.old, reader.Model.Name)
		}
		if r.editFilter(reader); carries(reader.Index) && config.IsIncremental(reader.Model.Strategy) {
			r.note("%s keeps its rows: rename the column in %s too before the next run, or run it with --full-refresh", reader.Model.Name, reader.Model.Target)
		}
	}
	noteLeftovers(r.editor, r.Build, r.old, carries)
	return err
}

// inheritsFreshnessOfIt finds what the proof cannot, as a compile does not check those keys.
func (r *columnRename) inheritsFreshnessOfIt(reader *navigate.Reader) bool {
	f := reader.Model.Freshness
	return f != nil && navigate.Mentions(f.TimeColumn+" "+f.Filter, r.old) &&
		!slices.ContainsFunc(navigate.Entries(reader.Notes.Config), func(e navigate.Entry) bool { return e.Is("freshness") })
}

func (r *columnRename) editConfig(ref *navigate.ConfigRef) {
	switch raw := ref.Span.In(ref.File.Text); {
	case ref.Role == navigate.OwnSQL || ref.Role == navigate.InputSQL:
		written := r.Project.Settings.Dialect.QuoteWritten(r.name)
		if raw[0] == '"' {
			written = strings.ReplaceAll(written, `"`, `\"`)
		}
		r.replace(ref.File, ref.At, written)
	case ref.Inner() == ref.At && !ident.IsPlain(r.name): // a bare key
		r.replace(ref.File, ref.At, `"`+r.name+`"`)
	default:
		r.replace(ref.File, ref.Inner(), r.name)
	}
}

// editFilter keeps @incremental_filter on the column that it compares. That is one which the query reads,
// and is the filter_column, or else has the name of the timestamp_column.
func (r *columnRename) editFilter(reader *navigate.Reader) {
	strategy := reader.Model.Options
	if strategy == nil || !strings.Contains(reader.Body.SQL, parse.IncrementalFilter) {
		return
	}
	isInput, inputRenamed, outputRenamed := false, false, r.flow.Carriers[lineage.Model(reader.Index)]
	for id, symbol := range reader.Info.Symbols {
		if symbol.Kind == typecheck.ReadColumn && reader.Same(symbol.Name, r.old) {
			isInput, inputRenamed = true, inputRenamed || reader.Marked[id]
		}
	}
	document := reader.Notes.Config
	if _, isFront := reader.FrontMatter(); isFront {
		document.File = reader.File
	}
	for _, ref := range navigate.ConfigRefs(document, false, r.Project.Settings.Dialect) {
		switch {
		case !ident.EqualFold(ref.Name, r.old):
		case ref.Role == navigate.InputSQL && inputRenamed:
			r.editConfig(&ref)
		case ref.Is("strategy.timestamp_column") && strategy.FilterColumn == "" && inputRenamed != outputRenamed && isInput:
			compared := r.old
			if inputRenamed {
				compared = r.name
			}
			before := ref.File.Text[:ref.Span.Start]
			key := before[strings.LastIndexAny(before, "\n{,")+1:]
			separator := "\n"
			if !strings.HasSuffix(strings.TrimSuffix(before, key), "\n") {
				separator = ","
			}
			r.insert(ref.File, ref.Span.End, fmt.Sprintf("%s%s%q", separator, strings.Replace(key, "timestamp_column", "filter_column", 1), compared))
		}
	}
}
