package refactor

import (
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/dialect"
	"rocky/tools/navigate"
	"rocky/typecheck"
	"rocky/typecheck/lineage"
)

// This file makes a column's rename in one query. An edit that cannot be made is left out, for the proof to find.

func (r *columnRename) editQuery(d *navigate.Reader) {
	if d.Info == nil {
		return
	}
	if r.reach[d.File.Path] == navigate.NotAtAll {
		r.shield(d)
		return
	}
	if d.IsDSL() && d.Index == r.flow.Origin.Index && !r.definesByAlias(d) {
		r.appendSteps(d)
		return
	}
	places := d.Places()
	if r.sparesMacros {
		places = slices.DeleteFunc(places, func(p navigate.Place) bool { return p.File.Path != d.File.Path })
	}
	r.editsMacros = r.editsMacros || slices.ContainsFunc(places, func(p navigate.Place) bool { return p.File.Path != d.File.Path })
	if d.IsDSL() {
		r.respell(r.Build, places, r.name)
		return
	}
	r.splitKeys(d)
	r.respell(r.Build, places, r.name)
	r.aliasItems(d)
	for _, output := range slices.Concat(d.Info.Outputs...) {
		if d.Index == r.flow.Origin.Index && d.Same(output.Name, r.old) && !d.Marked[output.Symbol] {
			r.renameInStar(d, output)
		}
	}
}

func (r *columnRename) definesByAlias(d *navigate.Reader) bool {
	output, _ := d.Output(r.old)
	return d.Info.Symbols[d.Info.Root(output.Symbol)].Kind == typecheck.AliasColumn
}

func (r *columnRename) quote(name string) string { return r.Project.Settings.Dialect.Quote(name) }
func (r *columnRename) written() string          { return r.Project.Settings.Dialect.QuoteWritten(r.name) }

// aliasItems gives an alias to each item whose name is to differ from that of the column that it passes on.
func (r *columnRename) aliasItems(d *navigate.Reader) {
	for id, symbol := range d.Info.Symbols {
		if symbol.Kind != typecheck.ItemColumn || d.Marked[id] == d.Marked[symbol.Follows] {
			continue
		}
		alias := r.written()
		if !d.Marked[id] {
			alias = symbol.At.Text()
			r.note("%s keeps the name %q for its own column", d.File.Path, r.old)
		}
		if _, at, verbatim := d.Written(symbol.Node); verbatim && symbol.Node.Kind() != ast.Aliased {
			r.insert(d.File, at.End, keyword(d.Document, " as ")+alias)
		}
	}
}

// splitKeys writes USING as ON where only one side of a key gets the new name.
func (r *columnRename) splitKeys(d *navigate.Reader) {
	for _, key := range d.Info.Keys {
		if d.Marked[key.Left.Symbol] == d.Marked[key.Right.Symbol] {
			continue
		}
		var conditions []string
		for _, other := range d.Info.Keys {
			if other.Join == key.Join {
				conditions = append(conditions, r.qualified(d, other.Left)+" = "+r.qualified(d, other.Right))
			}
		}
		_, join, verbatim := d.Written(key.Join)
		_, names, _ := d.Written(key.Join.Child(ast.Names))
		if using := strings.LastIndex(strings.ToUpper(d.File.Text[:names.Start]), "USING"); verbatim && using > int(join.Start) {
			r.replace(d.File, diag.Span{Start: uint32(using), End: join.End}, keyword(d.Document, "on ")+strings.Join(conditions, keyword(d.Document, " and ")))
			r.restructured[d.File.Path] = true
		}
	}
}

func (r *columnRename) qualified(d *navigate.Reader, column typecheck.Visible) string {
	if d.Marked[column.Symbol] {
		return r.quote(column.Table) + "." + r.written()
	}
	return r.quote(column.Table) + "." + r.quote(column.Name)
}

func (r *columnRename) hasStarRename() bool {
	return r.Project.Settings.Dialect == dialect.DuckDB || r.Project.Settings.Dialect == dialect.Snowflake
}

// renameInStar is for a column of the model that no select list names.
func (r *columnRename) renameInStar(d *navigate.Reader, output typecheck.Visible) {
	for _, star := range d.Info.Stars {
		if star.Node.Span() != output.At {
			continue
		}
		r.restructured[d.File.Path] = true
		if text, at, verbatim := d.Written(star.Node); verbatim && strings.HasSuffix(text, "*") && r.hasStarRename() && d.Info.Symbols[output.Symbol].Kind != typecheck.KeyColumn {
			r.insert(d.File, at.End, fmt.Sprintf(keyword(d.Document, " rename (")+"%s"+keyword(d.Document, " as ")+"%s)", r.quote(r.old), r.written()))
		} else if edit, ok := expandStar(d.Document, star, map[string]string{output.Name: r.written()}); ok {
			r.replace(d.File, edit.Span, edit.Text)
		}
	}
}

// shield has a query read each carrier with the column under its old name, so that nothing else in it changes.
func (r *columnRename) shield(d *navigate.Reader) {
	r.restructured[d.File.Path] = true
	r.note("%s reads the column under its old name, as the new one would change what it means", d.File.Path)
	for _, ref := range d.Refs {
		if ref.Kind != navigate.Relation || ref.Symbol != 0 || isArgument(d.Document, ref) {
			continue
		}
		if relation, known := d.RelationOf(ref.Read); !known || !r.flow.Carriers[relation] || relation == lineage.Model(d.Index) {
			continue
		}
		table, at, _ := d.Written(ref.Node.Child(ast.Path))
		schema, last, alias := d.Reads[ref.Read].Schema, ref.Span.In(d.File.Text), ""
		if !ref.Node.Child(ast.Alias).Exists() {
			alias = keyword(d.Document, " as ") + last
		}
		if d.IsDSL() {
			view, start := last+"_with_"+r.old, d.Query().End-uint32(len(strings.TrimLeft(d.Query().In(d.File.Text), "\n")))
			r.insert(d.File, start, fmt.Sprintf("let %s = from %s derive { %s: %s } select { %s }\n\n", view, table, r.old, r.name, listColumns(schema, strings.Clone, "", "")))
			r.replace(d.File, at, view+alias)
			continue
		}
		restored := r.written() + keyword(d.Document, " as ") + r.quote(r.old)
		columns := listColumns(schema, r.quote, r.old, restored)
		if r.hasStarRename() {
			columns = keyword(d.Document, "* rename (") + restored + ")"
		}
		r.replace(d.File, at, keyword(d.Document, "(select ")+columns+keyword(d.Document, " from ")+table+")"+alias)
	}
}

// appendSteps renames a column that a pipeline only passes on.
func (r *columnRename) appendSteps(d *navigate.Reader) {
	r.restructured[d.File.Path] = true
	columns := listColumns(&d.Checked.Schema, strings.Clone, r.old, r.name)
	r.insert(d.File, uint32(len(strings.TrimRight(d.File.Text, " \t\n"))), fmt.Sprintf("\nderive { %s: %s }\nselect { %s }", r.name, r.old, columns))
}

// listColumns writes a schema's names, with an item in place of one of them.
func listColumns(schema *typecheck.Schema, spell func(string) string, replaced, item string) string {
	items := make([]string, len(schema.Columns))
	for i, column := range schema.Columns {
		if items[i] = spell(column.Name); strings.EqualFold(column.Name, replaced) {
			items[i] = item
		}
	}
	return strings.Join(items, ", ")
}
