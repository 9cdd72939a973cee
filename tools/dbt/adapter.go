package dbt

import (
	"fmt"
	"slices"
	"strings"

	"rocky/resolve"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
	"rocky/typecheck"
)

// adapter returns a method of dbt's adapter. One that would change the warehouse fails the unit.
func (e *evaluation) adapter(name string) any {
	var method jinja.Fn
	switch name {
	case "dispatch":
		return jinja.Fn(e.dispatch)
	case "type":
		return jinja.Fn(func(jinja.Args) any { return e.Target.Type })
	case "quote", "quote_as_configured":
		return jinja.Fn(func(a jinja.Args) any {
			name, mark := a.Need(0, "identifier"), e.Target.QuoteMark()
			if strings.Contains(textOf(name), mark) {
				return e.Target.Quote(name)
			}
			return jinja.Concat(mark, name, mark)
		})
	case "Relation", "Column":
		return e.api(name)
	case "get_relation":
		method = func(a jinja.Args) any {
			return e.getRelation(e.newRelation(a.Get(0, "database", nil), a.Need(1, "schema"), a.Need(2, "identifier")))
		}
	case "get_columns_in_relation":
		method = func(a jinja.Args) any { return e.columnList(e.columnsOf(e.asRelation(a.Need(0, "relation")))) }
	case "get_missing_columns":
		method = e.missingColumns
	case "get_column_schema_from_query":
		method = func(a jinja.Args) any {
			return e.columnList(e.columnsOfQuery(jinja.TextOf(jinja.Plain(a.Need(0, "sql")))))
		}
	case "check_schema_exists":
		method = func(a jinja.Args) any {
			return jinja.Truth(e.query("select schema_name from information_schema.schemata where lower(schema_name) = lower(" + e.im.syntax.String(a.Str(1, "schema")) + ")"))
		}
	case "execute":
		method = func(a jinja.Args) any { return jinja.Tuple{"OK", e.query(a.Need(0, "sql"))} }
	case "commit":
		method = func(jinja.Args) any { return nil }
	default:
		method = func(jinja.Args) any {
			jinja.Fail("adapter.%s is not available: an import only reads", name)
			return nil
		}
	}
	if !e.execute {
		return jinja.Fn(func(jinja.Args) any {
			if strings.Contains(name, "column") {
				return new(jinja.List)
			}
			return nil
		})
	}
	return method
}

func (e *evaluation) asRelation(v any) relation {
	r, ok := v.(relation)
	if parts := strings.Split(strings.ReplaceAll(textOf(v), e.Target.QuoteMark(), ""), "."); !ok && len(parts) == 3 {
		return e.newRelation(parts[0], parts[1], parts[2])
	} else if !ok {
		jinja.Fail("%s is not a relation", jinja.Repr(v))
	}
	return r
}

// builtBefore returns the unit that builds a table, if the evaluation may look at it.
func (e *evaluation) builtBefore(t Table) *unit {
	u := e.im.byTable[e.im.key(t)]
	if u == nil || u.level >= e.unit.level && (u != e.unit || u.first == nil) {
		return nil
	}
	return u
}

// getRelation returns the relation if it is there when the unit runs, or None.
func (e *evaluation) getRelation(r relation) any {
	t := r.table()
	r.kind = "table"
	switch u := e.im.byTable[e.im.key(t)]; {
	case u == e.unit && (e.later || u.materialized() == "incremental"):
		return map[bool]any{true: r}[e.later]
	case u == e.unit:
		e.looked = append(e.looked, "its own table, as not there yet")
		return nil
	case u != nil && (u.Kind != project.Seed || u.err == nil):
		if u.materialized() == "view" {
			r.kind = "view"
		}
		e.looked = append(e.looked, "that "+t.String()+" exists")
		return r
	}
	found := e.inWarehouse(t)
	if found == nil {
		return nil
	}
	if e.looked = append(e.looked, "that "+t.String()+" exists"); found.IsView {
		r.kind = "view"
	}
	return r
}

// inWarehouse returns a table that no unit builds, or nil if it is known to be missing.
func (e *evaluation) inWarehouse(t Table) *resolve.Relation {
	found, err := e.im.describeTable(t)
	if err != nil && !e.im.onlySeedsFill(t.Schema) {
		jinja.Fail("it asks about %s, which is neither a model nor a seed, and %v; --catalog can describe it", t, err)
	}
	if found == nil {
		e.looked = append(e.looked, "that "+t.String()+" does not exist")
		e.warnings = append(e.warnings, fmt.Sprintf("its SQL is that for a warehouse without %s; import again once the table is there", t))
	}
	return found
}

// onlySeedsFill reports whether a schema is one of seeds, in a DuckDB file that does not exist yet.
func (im *importer) onlySeedsFill(schema string) bool {
	return im.Target.Type == "duckdb" && !im.warehouse.hasFile() && !im.options.NoWarehouse &&
		slices.ContainsFunc(im.units, func(u *unit) bool { return u.Kind == project.Seed && strings.EqualFold(u.table.Schema, schema) })
}

// describeTable goes by the catalog.json, and for a table that it lacks, by the warehouse.
func (im *importer) describeTable(t Table) (*resolve.Relation, error) {
	if described := im.described[im.key(t)]; described != nil {
		return described, nil
	}
	return im.findTable(t)
}

func (im *importer) findTable(t Table) (*resolve.Relation, error) {
	tables, err := im.warehouse.catalog()
	key := im.key(t)
	if err == nil && key.Catalog != strings.ToLower(im.Target.Database()) {
		err = fmt.Errorf("the database %s is not the target's", t.Catalog)
	}
	return tables[key], err
}

func (e *evaluation) columnsOf(r relation) []resolve.Column {
	t := r.table()
	u := e.builtBefore(t)
	switch {
	case r.kind == "cte", u == nil && e.im.byTable[e.im.key(t)] == e.unit:
		return nil // there is no such table, for dbt either
	case r.text != "":
		return e.columnsOfQuery(jinja.TextOf("select * from ", r.text))
	}
	e.looked = append(e.looked, "the columns of "+t.String())
	if u != nil && u.err == nil {
		return e.known(u.schema(), jinja.TextOf("select * from ", e.relationOf(u)), "the columns of "+u.name)
	}
	if other := e.im.byTable[e.im.key(t)]; other != nil {
		if found, _ := e.im.describeTable(t); found != nil {
			return found.Columns
		} else if u != nil {
			jinja.Fail("it needs the columns of %s, which was not imported", other.name)
		}
		jinja.Fail("it needs the columns of %s, which it does not refer to", other.name)
	}
	if found := e.inWarehouse(t); found != nil {
		return found.Columns
	}
	return nil
}

func (e *evaluation) columnsOfQuery(query jinja.Text) []resolve.Column {
	e.looked = append(e.looked, "the columns of a query")
	schema, _ := e.im.check(query.String, e.unit, true)
	return e.known(schema, query, "the columns of a query")
}

// known returns the columns that the type checker proves, or else those that running the query shows.
func (e *evaluation) known(schema *typecheck.Schema, query jinja.Text, what string) []resolve.Column {
	columns := ColumnsOf(schema, e.im.syntax)
	if !schema.Open && (e.Target.Type != "duckdb" || !slices.ContainsFunc(columns, func(c resolve.Column) bool { return c.Type == "" })) {
		return columns
	}
	rows, err := e.im.ask(e, "select * from (\n"+query.String+"\n) as described limit 0")
	if err == nil {
		return rows.Columns
	} else if schema.Open {
		jinja.Fail("it needs %s, which are not known: %v", what, err)
	}
	return columns
}

func (e *evaluation) columnList(columns []resolve.Column) *jinja.List {
	list := new(jinja.List)
	for _, c := range columns {
		list.Items = append(list.Items, column{c.Name, c.Type, e.Target})
	}
	return list
}

func (e *evaluation) missingColumns(a jinja.Args) any {
	present := e.columnsOf(e.asRelation(a.Need(1, "to_relation")))
	return e.columnList(slices.DeleteFunc(slices.Clone(e.columnsOf(e.asRelation(a.Need(0, "from_relation")))), func(c resolve.Column) bool {
		return slices.ContainsFunc(present, func(other resolve.Column) bool { return other.Name == c.Name })
	}))
}
