// Package templated is a dialect that is data: a template for each statement that warehouses spell differently.
// The warehouses with no transactions over their tables are values of it, and an adapter's manifest can override any template.
package templated

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/emit/standard"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Templates is by name. In one, {table} and the like stand for SQL, and a semicolon at a line's end parts statements.
type Templates map[string]string

// SessionMark starts each name of [Dialect.Aside]. A session puts its own tag, of the same length, in its place.
const SessionMark = "rocky_of_this_session_"

// Dialect implements [emit.Swapper].
type Dialect struct {
	standard.Statements[*spelling]
	*spelling
	// Refused lists the strategies that cannot be built.
	Refused []string
}

var _ emit.Swapper = Dialect{}

type spelling struct {
	syntax    *dialect.Dialect
	templates Templates
	// home is the default catalog and schema.
	home ident.Table
}

// New returns a base dialect, with some templates overridden, for a warehouse with a default catalog and schema.
func New(base string, overrides Templates, catalog, schema string) (Dialect, error) {
	syntax, own := baseNamed(base)
	templates := ansi()
	maps.Copy(templates, own)
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		if _, known := templates[name]; !known {
			return Dialect{}, fmt.Errorf("there is no template named %q; %s", name, diag.Choices(name, maps.Keys(templates)))
		}
		templates[name] = overrides[name]
	}
	s := &spelling{syntax: syntax, templates: templates}
	if templates["catalog"] == noCatalogs {
		catalog, schema = "", cmp.Or(schema, catalog)
	} else {
		catalog = cmp.Or(catalog, templates["catalog"])
	}
	s.home = ident.Table{Catalog: syntax.Case.Stored(ident.Of(catalog)), Schema: syntax.Case.Stored(ident.Of(cmp.Or(schema, syntax.DefaultSchema)))}
	return Dialect{standard.Statements[*spelling]{Source: s}, s, nil}, nil
}

// Syntax implements [emit.Dialect].
func (d Dialect) Syntax() *dialect.Dialect { return d.syntax }

func (s *spelling) Syntax() *dialect.Dialect { return s.syntax }

// Home returns the default catalog and schema.
func (s *spelling) Home() ident.Table { return s.home }

// Has reports whether a template is not empty.
func (s *spelling) Has(name string) bool { return s.templates[name] != "" }

// Fill takes the names of holes and their SQL in turn. What fills a hole is not searched for holes or semicolons.
func (s *spelling) Fill(name string, holes ...string) (statements []string) {
	if !s.Has(name) {
		return nil
	}
	pairs := slices.Clone(holes)
	for i := 0; i < len(pairs); i += 2 {
		pairs[i] = "{" + pairs[i] + "}"
	}
	filler := strings.NewReplacer(pairs...)
	for statement := range strings.SplitSeq(s.templates[name], ";\n") {
		statements = append(statements, filler.Replace(statement))
	}
	return statements
}

// One is [Dialect.Fill] for a template of one statement.
func (s *spelling) One(name string, holes ...string) string {
	return strings.Join(s.Fill(name, holes...), ";\n")
}

// Holes returns those that name a table or, if it has no Name, a schema.
func (s *spelling) Holes(t ident.Table, more ...string) []string {
	catalog := ""
	if t.Catalog != "" {
		catalog = s.syntax.Quote(t.Catalog) + "."
	}
	return append(more, "table", s.syntax.QuoteTable(t), "name", s.syntax.Quote(t.Name), "schema", catalog+s.syntax.Quote(t.Schema), "catalog", s.syntax.Quote(t.Catalog),
		"name_text", s.syntax.String(t.Name), "schema_text", s.syntax.String(t.Schema), "catalog_text", s.syntax.String(t.Catalog))
}

// Place implements [standard.Keeper]. Where no schema can be made, our tables stand beside the user's.
func (s *spelling) Place(own ident.Table) ident.Table {
	if !s.Has("create_schema") {
		own.Schema, own.Name = s.home.Schema, own.Schema+"_"+own.Name
	}
	return own
}

// Define implements [standard.Keeper].
func (s *spelling) Define(table ident.Table, columns []resolve.Column) string {
	items := make([]string, len(columns))
	for i, column := range columns {
		items[i] = s.syntax.Quote(column.Name) + " " + s.nullable(cmp.Or(s.templates["type_"+ident.Lower(column.Type)], column.Type))
	}
	return s.One("define_table", s.Holes(table, "columns", strings.Join(items, ", "))...)
}

// nullable makes a type hold NULL, where types do not by themselves.
func (s *spelling) nullable(typ string) string {
	if lower := ident.Lower(typ); slices.ContainsFunc([]string{"nullable(", "lowcardinality(", "array(", "map(", "tuple("}, func(start string) bool { return strings.HasPrefix(lower, start) }) {
		return typ
	}
	return s.One("nullable", "type", typ)
}

// Builds implements [emit.Swapper].
func (d Dialect) Builds(strategy string) bool { return !slices.Contains(d.Refused, strategy) }

// Identity implements [emit.Swapper].
func (d Dialect) Identity() string { return fmt.Sprintf("%q %q", d.home, d.templates) }

// Own returns the name of one of rocky's own relations.
func (d Dialect) Own(name string) ident.Table {
	own := standard.Ledger(d.home.Catalog)
	own.Name = name
	return d.Place(own)
}

// Aside implements [emit.Swapper].
func (d Dialect) Aside(purpose string) ident.Table { return d.Own(SessionMark + purpose) }

// CreateSchema implements [emit.Dialect].
func (d Dialect) CreateSchema(schema ident.Table) string {
	return cmp.Or(d.One("create_schema", d.Holes(schema)...), "CREATE SCHEMA "+d.syntax.Quote(schema.Schema))
}

// DropSchema implements [emit.Dialect].
func (d Dialect) DropSchema(schema ident.Table) string {
	return d.One("drop_schema", d.Holes(schema)...)
}

// CreateLedger implements [emit.Ledger].
func (d Dialect) CreateLedger(catalog string) []string {
	return append(d.Fill("create_schema", d.Holes(standard.Ledger(catalog))...), d.CreateLedgerTable(catalog))
}

// Create implements [emit.Swapper].
func (d Dialect) Create(name ident.Table, kind plan.Kind) string {
	return d.One("create_"+kind.String(), d.Holes(name)...)
}

// Overwrite implements [emit.Swapper].
func (d Dialect) Overwrite(target ident.Table, kind plan.Kind) (first []string, prefix string) {
	switch statements := d.Fill("replace_"+kind.String(), d.Holes(target)...); len(statements) {
	case 0:
		return []string{d.Discard(target, kind)}, d.Create(target, kind)
	case 1:
		return nil, statements[0]
	default:
		return statements[:len(statements)-1], statements[len(statements)-1]
	}
}

// Replace implements [emit.Dialect].
func (d Dialect) Replace(target ident.Table, kind plan.Kind) string {
	_, prefix := d.Overwrite(target, kind)
	return prefix
}

// Swap implements [emit.Swapper].
func (d Dialect) Swap(built, target ident.Table) []string {
	if d.Has("swap") {
		return d.Fill("swap", d.Holes(target, "built", d.syntax.QuoteTable(built))...)
	}
	first, prefix := d.Overwrite(target, plan.Table)
	return append(first, prefix+"\n"+emit.AllOf(built, d.syntax))
}

// Discard implements [emit.Swapper].
func (d Dialect) Discard(name ident.Table, kind plan.Kind) string {
	return d.One("drop_"+kind.String(), d.Holes(name)...)
}

// Drop implements [emit.Dialect].
func (d Dialect) Drop(name ident.Table, kind plan.Kind) string { return d.Discard(name, kind) }

func (d Dialect) stage(purpose string, kind plan.Kind) (string, ident.Table) {
	return d.Create(d.Aside(purpose), kind), d.Aside(purpose)
}

// Stage implements [emit.Dialect].
func (d Dialect) Stage(string) (string, ident.Table) { return d.stage("checked", plan.View) }

// StageBatch implements [emit.Dialect].
func (d Dialect) StageBatch(string) (string, ident.Table) { return d.stage("batch", plan.Table) }

// StageEmpty implements [emit.Dialect].
func (d Dialect) StageEmpty(label string, columns []resolve.Column) (string, ident.Table) {
	return d.Define(d.Aside("of_"+label), columns), d.Aside("of_" + label)
}

// AddColumn implements [emit.Dialect].
func (d Dialect) AddColumn(table ident.Table, column, typ string) string {
	return d.One("add_column", d.Holes(table, "column", d.syntax.Quote(column), "type", d.nullable(typ))...)
}

// Merges implements [emit.Swapper].
func (d Dialect) Merges() bool { return d.Has("merge") }

// Cast implements [emit.Swapper].
func (d Dialect) Cast(literal, typ string) string {
	if typ == "" && strings.Contains(d.templates["cast"], "{type}") {
		return literal
	}
	return d.One("cast", "value", literal, "type", d.nullable(typ))
}

// Same implements [emit.Dialect].
func (d Dialect) Same(a, b string) string { return d.One("same", "a", a, "b", b) }

// SameKey implements [emit.Swapper].
func (d Dialect) SameKey(a, b string) string {
	return cmp.Or(d.One("same_key", "a", a, "b", b), d.Same(a, b))
}

// Matches implements [emit.Dialect].
func (d Dialect) Matches(value, pattern string) string {
	return d.One("matches", "value", d.syntax.Text(value), "pattern", d.syntax.String(pattern))
}

// Before implements [emit.Dialect].
func (d Dialect) Before(time string, count int, unit string) string {
	return d.One("before", "time", time, "count", strconv.Itoa(count), "unit", strings.ToUpper(unit))
}

// DaysAgo implements [emit.Dialect].
func (d Dialect) DaysAgo(days int) string { return d.Before(d.One("now"), days, "day") }

// Age implements [emit.Dialect].
func (d Dialect) Age(time string) string { return d.One("age", "time", time) }

// Sample implements [emit.Dialect].
func (d Dialect) Sample(query string, limit int) string {
	return d.One("sample", "query", query, "limit", strconv.Itoa(limit))
}

// UseUTC implements [emit.Dialect]. Every session starts in UTC.
func (Dialect) UseUTC() (set, reset string) { return "", "" }
