package dbt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	duckdbsql "rocky/emit/duckdb"
	"rocky/exec/adapter"
	"rocky/exec/warehouse/duckdb"
	"rocky/parse"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/resolve"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// sandbox is a DuckDB database in memory that answers a template's queries. It builds the seeds and models that a
// query reads, and shows a DuckDB target's tables read-only. It can read no file outside the project's folder.
type sandbox struct {
	database *duckdb.Warehouse
	session  adapter.Session
	built    map[*unit]error
}

// ask runs one query for an evaluation.
func (im *importer) ask(e *evaluation, query string) (*adapter.Rows, error) {
	model, _ := im.parseQuery(query)
	if problems := model.Diagnostics.Errors(); len(problems) > 0 { // so that nothing but one query ever runs
		return nil, errors.New(problems[0].Message)
	}
	im.outside.usesDate()
	if im.Target.Type == "postgres" && !slices.ContainsFunc(model.Reads, func(name ident.Path) bool {
		found, _ := im.findTable(im.tableAt(name))
		return found == nil && !isSystemTable(name)
	}) {
		if rows, err := im.warehouse.askServer(query); im.warehouse.err == nil {
			return rows, err
		}
	}
	w := im.warehouse
	w.mu.Lock()
	defer w.mu.Unlock()
	ctx, cancel := context.WithTimeout(im.ctx, queryTimeout)
	defer cancel()
	if w.sandbox == nil {
		if err := im.openSandbox(ctx); err != nil {
			return nil, err
		}
	}
	if err := im.provide(ctx, e, model); err != nil {
		return nil, err
	}
	return w.sandbox.session.Query(ctx, im.inProject(query))
}

func isSystemTable(name ident.Path) bool {
	written := strings.ToLower(name.String())
	return strings.Contains(written, "information_schema") || strings.Contains(written, "pg_catalog")
}

func (im *importer) openSandbox(ctx context.Context) error {
	syntax, folder := dialect.DuckDB, im.Root().Dir
	database, err := duckdb.Open(ctx, duckdb.Options{Catalog: cmp.Or(im.Target.Database(), "memory"), Root: folder, Isolated: true})
	if err != nil {
		return err
	}
	session, err := database.Session(ctx)
	if err != nil {
		return errors.Join(err, database.Close())
	}
	s := &sandbox{database, session, map[*unit]error{}}
	var mirrored map[Table]*resolve.Relation
	setUp := []string{
		"SET VARIABLE threads = current_setting('threads')",
		"SET allowed_directories = [" + syntax.String(folder+string(filepath.Separator)) + "]", "SET enable_external_access = false",
		// One thread does all the work, planned as for all of them: rows that tie then come in the order that dbt most often sees, every time.
		"SET external_threads = getvariable('threads')",
	}
	if im.warehouse.hasFile() {
		mirrored, _ = im.warehouse.catalog()
		setUp = slices.Insert(setUp, 0, "ATTACH "+syntax.String(DatabaseFile(im.Project))+" AS _warehouse (READ_ONLY, HIDDEN true)")
	}
	if err := s.run(ctx, setUp...); err != nil {
		return errors.Join(err, session.Close(), database.Close())
	}
	im.warehouse.sandbox = s
	// A view binds only after those that it reads. One that never does fails the query that needs it.
	for left, before := slices.Collect(maps.Values(mirrored)), -1; len(left) != before; {
		before = len(left)
		left = slices.DeleteFunc(left, func(r *resolve.Relation) bool {
			return s.create(ctx, Table(r.Name), "VIEW", "FROM "+syntax.QuoteTable(ident.Table{Catalog: "_warehouse", Schema: r.Name.Schema, Name: r.Name.Name})) == nil
		})
	}
	return nil
}

func (s *sandbox) run(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.session.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (s *sandbox) create(ctx context.Context, t Table, kind, query string) error {
	quote := dialect.DuckDB.Quote
	name, before := "temp."+quote(t.Name), []string(nil)
	if t.Schema != "" {
		catalog := quote(cmp.Or(t.Catalog, "memory"))
		name = catalog + "." + quote(t.Schema) + "." + quote(t.Name)
		before = []string{"ATTACH IF NOT EXISTS ':memory:' AS " + catalog, "CREATE SCHEMA IF NOT EXISTS " + catalog + "." + quote(t.Schema), "DROP VIEW IF EXISTS " + name}
	} else {
		kind = "TEMP " + kind
	}
	return s.run(ctx, append(before, "CREATE "+kind+" "+name+" AS "+query)...)
}

// provide builds what a query reads. A query of the catalog gets every seed, and all that the unit refers to.
func (im *importer) provide(ctx context.Context, e *evaluation, query *parse.Model) error {
	if len(query.Scans) > 0 {
		im.outside.record(askScan, "", im.Now)
	}
	for read, name := range query.Reads {
		u := im.unitAt(name)
		switch {
		case query.ScanOf(int32(read)) != nil:
		case isSystemTable(name) && im.Target.Type != "duckdb":
			return fmt.Errorf("it reads the catalog of the %s warehouse", im.Target.Type)
		case isSystemTable(name):
			seeds := slices.DeleteFunc(slices.Clone(im.units), func(u *unit) bool { return u.Kind != project.Seed })
			if _, err := im.warehouse.catalog(); err != nil && len(seeds) == 0 {
				return err
			}
			for _, u := range slices.Concat(seeds, e.unit.parents) {
				_ = im.build(ctx, e, u) // dbt would not have the table either
			}
		case u == nil:
			if _, err := im.findTable(im.tableAt(name)); err != nil && len(name) > 1 {
				return fmt.Errorf("it reads %s, which is neither a model nor a seed, and %w", im.tableAt(name), err)
			}
		case u.level < e.unit.level || u == e.unit && u.first != nil:
			if found, _ := im.findTable(u.table); u.err == nil || found == nil {
				if err := im.build(ctx, e, u); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (im *importer) build(ctx context.Context, e *evaluation, u *unit) (err error) {
	s := im.warehouse.sandbox
	if err, done := s.built[u]; done {
		return err
	}
	s.built[u] = nil
	defer func() { s.built[u] = err }()
	switch {
	case u.err != nil:
		return fmt.Errorf("it reads %s, which was not imported", u.name)
	case u.Kind == project.Seed:
		return s.create(ctx, u.table, "TABLE", duckdbsql.FromValues(u.seed.rows, u.seed.columns).Select(u.seed.columns))
	case u.before != nil || u.after != nil || u.Kind == project.Snapshot:
		if found, _ := im.findTable(u.table); found != nil {
			return nil // the warehouse has what the hooks and the history make of it
		} else if u.Kind == project.Snapshot || slices.ContainsFunc(slices.Concat(u.before, u.after), changesRows) {
			return fmt.Errorf("it reads %s, whose rows only a run can make", u.name)
		}
	}
	model, _ := im.parseQuery(u.first.String)
	if err := im.provide(ctx, e, model); err != nil {
		return err
	}
	t, kind := u.table, "TABLE"
	if u.isEphemeral() {
		t = Table{Name: ephemeralPrefix + u.name}
	}
	if u.isEphemeral() || u.materialized() == "view" {
		kind = "VIEW"
	}
	if err := s.create(ctx, t, kind, "("+im.inProject(withoutEnd(*u.first, im.syntax).String)+"\n)"); err != nil {
		return fmt.Errorf("building %s: %w", u.name, err)
	}
	return nil
}

func changesRows(statement jinja.Text) bool {
	first, _, _ := strings.Cut(strings.Join(strings.Fields(strings.ToLower(statement.String)), " "), " ")
	return !slices.Contains([]string{"grant", "revoke", "analyze", "vacuum", "comment", "create"}, first)
}
