package conformance

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"rocky/emit"
	"rocky/emit/templated"
	"rocky/exec/adapter"
	"rocky/exec/discovery"
	"rocky/exec/intake"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

func needs(name string, has func(adapter.Capabilities) bool) func(*bench) string {
	return func(b *bench) string {
		if has(b.Manifest.Capabilities) {
			return ""
		}
		return name
	}
}

// values returns a query for some rows. Columns are "name TYPE" in DuckDB's types, and a row has | between its values.
func (b *bench) values(columns string, rows ...string) string {
	syntax := b.Dialect.Syntax()
	var selects []string
	for _, row := range rows {
		cells := strings.Split(row, "|")
		for i, column := range strings.Split(columns, ", ") {
			name, typ, _ := strings.Cut(column, " ")
			value := new(cells[i])
			if *value == "NULL" {
				value = nil
			}
			cells[i] = emit.Row([]*string{value}, []resolve.Column{{Type: intake.Respell(typ, syntax)}}, b.Dialect) + " AS " + syntax.QuoteWritten(name)
		}
		selects = append(selects, "SELECT "+strings.Join(cells, ", "))
	}
	return strings.Join(selects, " UNION ALL ")
}

func (b *bench) create(name, query string) ident.Table {
	b.exec(b.Dialect.Replace(b.table(name), plan.Table) + " " + query)
	return b.table(name)
}

const people = "id INTEGER, name VARCHAR"

func (b *bench) people(name string) ident.Table {
	return b.create(name, b.values(people, "1|Ann", "2|Bo"))
}

func (b *bench) all(table ident.Table) string { return "SELECT * FROM " + b.sql(table) }

func basicSpecs() []spec {
	return []spec{
		{"connection", "connect", nil, func(b *bench) { b.gives("SELECT 1 AS one", "1") }},
		{"ddl", "create_table", nil, func(b *bench) { b.gives(b.all(b.people("created")), "1|Ann", "2|Bo") }},
		{"ddl", "drop_table", nil, func(b *bench) {
			b.exec(b.Dialect.Drop(b.people("dropped"), plan.Table))
			b.expect(!b.exists(b.table("dropped")), "the table is still there")
		}},
		{"ddl", "create_catalog", needs("create_catalog", func(c adapter.Capabilities) bool { return c.CreateCatalog }), createCatalog},
		{"ddl", "create_schema", needs("create_schema", func(c adapter.Capabilities) bool { return c.CreateSchema }), func(b *bench) {
			b.exec(b.Dialect.CreateSchema(b.scratch))
			b.expect(slices.Contains(b.state().Schemas, b.scratch), "%s is not listed", b.scratch)
		}},
		{"dml", "insert_into", nil, func(b *bench) {
			b.exec(emit.Insert(b.people("inserted"), []string{"(3, 'Cy')", "(4, NULL)"}, b.Dialect))
			b.gives(b.all(b.table("inserted")), "1|Ann", "2|Bo", "3|Cy", "4|NULL")
		}},
		{"dml", "merge_into", lacksStrategy("merge"), mergeInto},
		{"query", "describe_table", nil, describeTable},
		{"query", "table_exists_true", nil, func(b *bench) { b.expect(b.exists(b.people("present")), "the table is not found") }},
		{"query", "table_exists_false", nil, func(b *bench) { b.expect(!b.exists(b.table("absent")), "a table that was never made is found") }},
		{"query", "execute_query", nil, func(b *bench) {
			b.gives("SELECT COUNT(*), MAX(name) FROM "+b.sql(b.people("queried")), "2|Bo")
			columns := b.query(b.all(b.table("queried")) + " WHERE 1 = 0").Columns
			b.expect(len(columns) == 2 && columns[1].Name == b.stored("name"), "a query with no rows has the columns %v", columns)
			_, err := b.session.Query(b.ctx, b.all(b.table("absent")))
			b.expect(err != nil, "a query of a table that is not there gave no error")
		}},
		{"dialect", "format_table_ref", nil, func(b *bench) { b.gives(b.all(b.people("order")), "1|Ann", "2|Bo") }},
		{"dialect", "watermark_where", nil, watermarkWhere},
		{"dialect", "row_hash", lacksMD5, func(b *bench) {
			b.gives("SELECT "+b.Dialect.Syntax().Hash([]string{"id", "name"}, "-", "~")+" FROM ("+b.values(people, "1|NULL")+") AS hashed", "d0fbea33ea6470502cec9f9839fd572b")
		}},
		{"dialect", "odd_identifiers", nil, oddIdentifiers},
		{"dialect", "odd_literals", nil, func(b *bench) {
			texts := []string{"it's", `back\slash\`, `\'`, "two\nlines\ttabbed", "größe 表 🙂", "${HOME} {table} ?", "-- /* ;", `"quoted" $$`, " "}
			b.gives(b.all(b.create("literals", b.values("v VARCHAR", texts...))), texts...)
		}},
	}
}

// lacksMD5 is for SQLite, which has no such function.
func lacksMD5(b *bench) string {
	if b.Manifest.Dialect == "sqlite" {
		return "an MD5 function"
	}
	return ""
}

func createCatalog(b *bench) {
	d, isTemplated := b.Dialect.(templated.Dialect)
	if b.expect(isTemplated && d.Has("create_catalog"), "the manifest has no create_catalog template"); b.err != nil {
		return
	}
	schema := ident.Table{Catalog: b.scratch.Schema + b.scratch.Name, Schema: b.stored("inside")}
	b.exec(d.One("create_catalog", d.Holes(schema)...), d.CreateSchema(schema), d.One("drop_catalog", d.Holes(schema)...))
}

func describeTable(b *bench) {
	table, wanted := b.people("described"), []string{b.stored("id"), b.stored("name")}
	catalog, err := b.Warehouse.Catalog(b.ctx)
	if b.expect(err == nil, "%v", err); b.err != nil {
		return
	}
	var names []string
	if i := slices.IndexFunc(catalog.Relations, func(r resolve.Relation) bool { return r.Name == table }); i >= 0 {
		for _, column := range catalog.Relations[i].Columns {
			names = append(names, column.Name)
		}
	}
	b.expect(slices.Equal(names, wanted), "the catalog has the columns %q", names)
	if describer, describes := b.Client.(adapter.Describer); describes {
		columns, _, err := describer.Describe(b.ctx, table)
		b.expect(err == nil && len(columns) == 2 && columns[0].Name == wanted[0] && columns[1].Name == wanted[1], "describe_table gives %v, %v", columns, err)
	}
}

func oddIdentifiers(b *bench) {
	names, items := []string{"select", "two words", "größe", "it's", `a"b`, "a`b"}, []string{}
	for i, name := range names {
		items = append(items, strconv.Itoa(i)+" AS "+b.Dialect.Syntax().Quote(name))
	}
	table := b.create("odd", "SELECT "+strings.Join(items, ", "))
	for i, column := range b.query(b.all(table)).Columns {
		b.expect(i < len(names) && column.Name == names[i], "column %d came back as %q", i+1, column.Name)
		b.gives("SELECT "+b.Dialect.Syntax().Quote(column.Name)+" FROM "+b.sql(table), strconv.Itoa(i))
	}
}

// typeSpecs each store a value, and read it back in one of the ways in which it may be printed.
func typeSpecs() (specs []spec) {
	for _, t := range [][]string{
		{"string", "VARCHAR", "007"}, {"integer", "BIGINT", "9007199254740993"}, {"float", "DOUBLE", "0.1"}, {"boolean", "BOOLEAN", "true"},
		{"date", "DATE", "2024-02-29"}, {"timestamp", "TIMESTAMP", "2024-02-29 23:59:59.123456"}, {"null", "VARCHAR", "NULL"},
	} {
		specs = append(specs, spec{"types", "type_" + t[0], nil, func(b *bench) { b.gives(b.all(b.create("of_"+t[0], b.values("v "+t[1], t[2]))), t[2]) }})
	}
	return specs
}

func lacksGovernance(what string, has func(emit.Governor, *bench) bool) func(*bench) string {
	return func(b *bench) string {
		if governor, governs := b.Dialect.(emit.Governor); !governs || !b.Manifest.Capabilities.Governance {
			return "governance"
		} else if !has(governor, b) {
			return what
		}
		return ""
	}
}

func optionalSpecs() []spec {
	batches := needs("batch_checks", func(c adapter.Capabilities) bool { return c.BatchChecks })
	return []spec{
		{"governance", "set_tags", lacksGovernance("tags", func(g emit.Governor, b *bench) bool { return g.Tag(b.scratch, "k", "v") != nil }), func(b *bench) {
			b.exec(b.Dialect.(emit.Governor).Tag(b.scratch, "managed_by", "rocky's test")...)
		}},
		{"governance", "get_grants", lacksGovernance("grants", func(g emit.Governor, b *bench) bool { return g.Grants(b.scratch) != "" }), func(b *bench) {
			g := b.Dialect.(emit.Governor)
			b.exec(g.Grant(b.scratch, "USE SCHEMA", b.Principal)...)
			b.gives(g.Grants(b.scratch), b.Principal+"|USE SCHEMA")
			b.exec(g.Revoke(b.scratch, "USE SCHEMA", b.Principal)...)
			b.gives(g.Grants(b.scratch))
		}},
		{"batch_checks", "batch_row_counts", batches, func(b *bench) {
			two := b.all(b.people("counted"))
			b.gives(emit.Together([]string{emit.CountOf(two), emit.CountOf(two + " WHERE id = 1")}), "0|2", "1|1")
		}},
		{"batch_checks", "batch_freshness", batches, func(b *bench) {
			table := b.create("aged", b.values("seen TIMESTAMP", "2001-09-09 01:46:40", "2001-09-09 01:45:00"))
			ages := emit.Together([]string{emit.Age(table, "seen", "", b.Dialect)})
			b.gives("SELECT COUNT(*) FROM ("+ages+") AS ages WHERE ABS(found - "+strconv.FormatInt(time.Now().Unix()-1e9, 10)+") < 600", "1")
		}},
		{"discovery", "discover", needs("discovery", func(c adapter.Capabilities) bool { return c.Discovery }), discover},
		{"transactions", "rollback", needs("transactions", func(c adapter.Capabilities) bool { return c.Transactions }), func(b *bench) {
			table, undo := b.people("undone"), errors.New("undo")
			err := b.session.Transact(b.ctx, func() error {
				_, err := b.session.Exec(b.ctx, b.Dialect.Drop(table, plan.Table))
				return cmp.Or(err, undo)
			})
			b.expect(errors.Is(err, undo), "%v", err)
			b.gives(b.all(table), "1|Ann", "2|Bo")
		}},
	}
}

// discover asks a warehouse for the scratch schema, and any other adapter for all that it knows.
func discover(b *bench) {
	if finder, finds := b.Client.(adapter.Discoverer); finds && b.Warehouse == nil {
		found, err := finder.Discover(b.ctx, "")
		b.expect(err == nil, "%v", err)
		b.expect(!slices.ContainsFunc(found, func(d adapter.Discovered) bool { return d.Schema == "" }), "a source has no schema")
		return
	}
	table := b.people("discovered")
	catalog, err := b.Warehouse.Catalog(b.ctx)
	if b.expect(err == nil, "%v", err); err == nil {
		found := discovery.Among(catalog.Relations, table.Catalog, table.Schema, "")
		b.expect(len(found) > 0 && slices.Contains(found[0].Tables, table.Name), "found %v", found)
	}
}
