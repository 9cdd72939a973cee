package dbt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// column is dbt's Column.
type column struct {
	name, dtype string
	target      *project.Target
}

// kind is dbt's dtype. Only on DuckDB does it have the type's sizes.
func (c column) kind() string {
	if base, _, sized := strings.Cut(c.dtype, "("); sized && c.size(0) != nil && c.target.Type != "duckdb" {
		return base
	}
	return c.dtype
}

func (c column) String() string { return "<Column " + c.name + " (" + c.dtype + ")>" }

// size returns one of the numbers in the type's brackets, or nil.
func (c column) size(i int) any {
	_, inner, _ := strings.Cut(strings.TrimSuffix(c.dtype, ")"), "(")
	if n, err := strconv.Atoi(strings.TrimSpace(append(strings.Split(inner, ","), "")[i])); err == nil {
		return n
	}
	return nil
}

func (c column) isOf(names string) bool {
	return slices.Contains(strings.Split(names, ","), strings.ToLower(c.kind()))
}

func (c column) Attr(name string) (any, bool) {
	switch name {
	case "name", "column":
		return c.name, true
	case "quoted":
		return c.target.Quote(c.name), true
	}
	if c.dtype == "" {
		jinja.Fail("the type of the column %s is not known", c.name)
	}
	const (
		texts    = "text,character varying,character,varchar,string"
		integers = "tinyint,smallint,integer,bigint,hugeint,utinyint,usmallint,uinteger,ubigint,int,int64"
		floats   = "real,float,double,double precision,float64"
		exact    = "numeric,decimal,number"
	)
	size := cmp.Or(c.size(0), 256)
	switch name {
	case "dtype":
		return c.kind(), true
	case "data_type":
		if c.isOf("varchar") && c.target.Type == "duckdb" {
			return "character varying(" + jinja.Str(size) + ")", true
		}
		return c.dtype, true
	case "char_size", "numeric_precision":
		return c.size(0), true
	case "numeric_scale":
		return c.size(1), true
	case "string_size":
		return jinja.Fn(func(jinja.Args) any { return size }), true
	case "literal":
		return jinja.Fn(func(a jinja.Args) any { return jinja.Concat(a.Need(0, "value"), "::", c.dtype) }), true
	}
	family, found := map[string]string{"is_string": texts, "is_integer": integers, "is_float": floats, "is_numeric": exact, "is_number": integers + "," + floats + "," + exact}[name]
	return jinja.Fn(func(jinja.Args) any { return c.isOf(family) }), found
}

// api is dbt's api.Relation and api.Column.
func (e *evaluation) api(class string) any {
	newColumn := jinja.Fn(func(a jinja.Args) any {
		return column{jinja.Str(a.Get(0, "column", a.Named.Get("name"))), e.translateType(jinja.Str(a.Get(1, "dtype", a.Named.Get("label_or_dtype")))), e.Target}
	})
	functions := map[string]any{
		"Relation.create": jinja.Fn(func(a jinja.Args) any {
			r := e.newRelation(a.Get(0, "database", nil), a.Get(1, "schema", nil), a.Get(2, "identifier", nil))
			r.kind = jinja.Plain(a.Get(3, "type", nil))
			return r.with(r.policy(jinja.Args{Named: a.Named.Dict("quote_policy")}, r.quoted), r.shown)
		}),
		"Relation.add_ephemeral_prefix": jinja.Fn(func(a jinja.Args) any { return ephemeralPrefix + a.Str(0, "name") }),
		"Column.create":                 newColumn,
		"Column.from_description":       newColumn,
		"Column.translate_type":         jinja.Fn(func(a jinja.Args) any { return e.translateType(a.Str(0, "dtype")) }),
		"Column.string_type":            jinja.Fn(func(a jinja.Args) any { return "character varying(" + a.Str(0, "size") + ")" }),
		"Column.numeric_type": jinja.Fn(func(a jinja.Args) any {
			return a.Str(0, "dtype") + "(" + a.Str(1, "precision") + "," + a.Str(2, "scale") + ")"
		}),
	}
	return struct {
		jinja.Fn
		jinja.Module
	}{newColumn, jinja.Module{Name: "api." + class, Get: func(name string) any { return functions[class+"."+name] }}}
}

func (e *evaluation) translateType(name string) string {
	labels := map[string]string{"STRING": "TEXT"}
	switch e.Target.Type {
	case "bigquery":
		labels = map[string]string{"TEXT": "STRING", "FLOAT": "FLOAT64", "INTEGER": "INT64"}
	case "duckdb":
		if jinja.Truth(e.im.Root().Settings.Dict("flags").Get("duckdb_float_as_double")) {
			labels["FLOAT"] = "DOUBLE"
		}
	case "trino":
		labels = map[string]string{"STRING": "VARCHAR", "FLOAT": "DOUBLE"}
	case "spark", "databricks":
		labels = map[string]string{"LONG": "BIGINT"}
	}
	return cmp.Or(labels[strings.ToUpper(name)], name)
}
