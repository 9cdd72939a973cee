// Package pipeline turns replication, snapshot and quality pipelines into ordinary models, so that they are
// checked, planned, tested and published as any other. It is pure: the catalog is an input.
package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Inputs holds everything that [Expand] may read.
type Inputs struct {
	Project  *config.Project
	Pipeline *config.Pipeline
	Settings *parse.Settings
	Dialect  emit.Dialect
	// Relations are those of the warehouse, and those that the pipelines before this one will build.
	Relations []resolve.Relation
	// Sources is what was discovered for a replication pipeline, and Filter narrows it.
	Sources []Source
	Filter  Filter
}

// Role is what a model does for its pipeline. Stored plans hold it.
type Role string

// The roles.
const (
	Copy        Role = "copy"
	Watch       Role = "watch"   // it only carries the checks of a table
	Overlap     Role = "overlap" // its rows are the keys that several sources have
	Valid       Role = "valid"   // it holds the rows that quarantine lets through
	Quarantined Role = "quarantined"
)

// Origin is what a run reports of a model that a pipeline stands for.
type Origin struct {
	Pipeline string
	Role     Role
	// AssetKey names it to orchestrators.
	AssetKey []string
	// Siblings are the tables in which an overlap is looked for.
	Siblings []string
}

// Model is one that a pipeline stands for.
type Model struct {
	Origin
	SQL    string
	Config config.Model
	Checks []plan.Test
	// Table is the one that it writes or watches.
	Table Table
}

// Table is one of a pipeline's.
type Table struct {
	Name    ident.Table
	Columns []resolve.Column // none if they are not known
	// Source is what it is a copy of, if anything, and Timestamp is the column that says how fresh it is.
	Source    ident.Table
	Timestamp string
}

// Excluded is a source table that an override leaves out.
type Excluded struct {
	AssetKey []string `json:"asset_key"`
	Schema   string   `json:"source_schema"`
	Table    string   `json:"table_name"`
	Reason   string   `json:"reason"`
}

// Expansion is all that a pipeline stands for.
type Expansion struct {
	Models      []*Model
	Excluded    []Excluded
	Diagnostics diag.List
}

type expander struct {
	*Inputs
	Expansion
	fold ident.Case
}

// Expand takes a replication, snapshot or quality pipeline.
func Expand(in *Inputs) *Expansion {
	e := &expander{Inputs: in, fold: in.Settings.Dialect.Case}
	switch in.Pipeline.Type {
	case config.Replication:
		e.replicate()
	case config.Snapshot:
		e.snapshot()
	case config.Quality:
		e.watch()
	}
	tables := make([]Table, len(e.Models))
	for i, m := range e.Models {
		tables[i] = m.Table
	}
	checks, unmet := Checks(in.Project, in.Pipeline, tables)
	for i, m := range slices.Clone(e.Models) {
		m.Checks = checks[i]
		e.quarantine(m)
	}
	if e.findOverlaps(); in.Filter.Key == "" {
		e.Diagnostics = append(e.Diagnostics, unmet...)
	}
	return &e.Expansion
}

func (e *expander) locate(key ...string) diag.Location {
	return e.Project.Locate(append([]string{"pipeline", e.Pipeline.Name()}, key...)...)
}

func (e *expander) report(code diag.Code, at diag.Location, format string, args ...any) {
	e.Diagnostics = append(e.Diagnostics, diag.New(code, at, format, args...))
}

// table fills in what a name from rocky.toml leaves out.
func (e *expander) table(catalog, schema, name string) ident.Table {
	stored := func(name string) string { return e.fold.Stored(ident.Of(name)) }
	return ident.Table{Catalog: cmp.Or(stored(catalog), e.Settings.Catalog), Schema: cmp.Or(stored(schema), e.Settings.Schema), Name: stored(name)}
}

func (e *expander) allOf(table ident.Table) string { return emit.AllOf(table, e.Settings.Dialect) }

// add names a model after its table. The dot keeps that name apart from every name that SQL can read bare.
func (e *expander) add(role Role, table Table, strategy config.Strategy, sql string) *Model {
	name := table.Name.Schema + "." + table.Name.Name
	if !e.fold.Equal(table.Name.Catalog, e.Settings.Catalog) {
		name = table.Name.String()
	}
	if strategy.Type == config.Ephemeral {
		name = fmt.Sprintf("%s (%s)", name, e.Pipeline.Name())
	}
	m := &Model{SQL: sql, Table: table, Config: config.Model{Name: name, Strategy: &strategy}}
	m.Origin = Origin{Pipeline: e.Pipeline.Name(), Role: role, AssetKey: []string{table.Name.Catalog, table.Name.Schema, table.Name.Name}}
	e.Models = append(e.Models, m)
	return m
}

func (e *expander) snapshot() {
	p := e.Pipeline
	table := Table{Name: e.table(p.Target.Catalog, p.Target.Schema, p.Target.Table), Timestamp: p.UpdatedAt}
	strategy := config.Strategy{
		Type: config.Snapshot, UniqueKey: p.UniqueKey, UpdatedAt: p.UpdatedAt, InvalidateHardDeletes: p.InvalidateHardDeletes, OnSchemaChange: config.AppendNewColumns,
	}
	e.add(Copy, table, strategy, e.allOf(e.table(p.Source.Catalog, p.Source.Schema, p.Source.Table)))
}

// watch gives each table of a quality pipeline a model that stores nothing.
func (e *expander) watch() {
	seen := map[ident.Table]bool{}
	for _, ref := range e.Pipeline.Tables {
		wanted, found := e.fold.TableKey(e.table(ref.Catalog, ref.Schema, ref.Table)), false
		for _, relation := range e.Relations {
			key := e.fold.TableKey(relation.Name)
			if key.Catalog != wanted.Catalog || key.Schema != wanted.Schema || key.Name != cmp.Or(wanted.Name, key.Name) || ref.Table == "" && e.isSorted(relation.Name) {
				continue
			}
			if found = true; !seen[key] {
				seen[key] = true
				e.add(Watch, Table{Name: relation.Name, Columns: relation.Columns, Timestamp: e.Pipeline.TimestampColumn}, config.Strategy{Type: config.Ephemeral}, e.allOf(relation.Name))
			}
		}
		if !found {
			e.report(diag.UnknownRelation, e.locate("tables"), "the warehouse has no table at %s.%s.%s", wanted.Catalog, wanted.Schema, cmp.Or(wanted.Name, "*"))
		}
	}
}
