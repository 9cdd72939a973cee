package dbt

import (
	"cmp"
	"slices"

	"rocky/tools/dbt/jinja"
)

// ephemeralPrefix starts the name under which dbt inlines an ephemeral model.
const ephemeralPrefix = "__dbt__cte__"

// relation is dbt's Relation. It prints as dbt's would, and the speller finds it by that text.
type relation struct {
	parts         [3]any // database, schema and identifier
	quoted, shown [3]bool
	quoteMark     string
	kind          any // table, view, cte or None
	// text, if set, is printed in place of the name. filter narrows the rows.
	text, filter string
}

func partNames() []string { return []string{"database", "schema", "identifier"} }

func (e *evaluation) newRelation(database, schema, identifier any) relation {
	quotes := e.Target.Type != "snowflake" && e.Target.Type != "spark"
	r := relation{parts: [3]any{database, schema, identifier}, quoted: [3]bool{quotes, quotes, quotes}, quoteMark: e.Target.QuoteMark()}
	return r.with(r.policy(jinja.Args{Named: e.im.Root().Settings.Dict("quoting")}, r.quoted), [3]bool{e.Target.Type != "spark", true, true})
}

func (e *evaluation) relationOf(u *unit) relation {
	at := tableOf(u.at)
	if u.isEphemeral() && u != e.unit {
		return relation{parts: [3]any{nil, nil, ephemeralPrefix + u.name}, shown: [3]bool{2: true}, kind: "cte"}
	}
	return e.newRelation(jinja.Peek(u.at.Database), at.Schema, at.Name)
}

func (r relation) with(quoted, shown [3]bool) relation {
	r.quoted, r.shown = quoted, shown
	return r
}

func (r relation) policy(a jinja.Args, flags [3]bool) [3]bool {
	for i, name := range partNames() {
		if v, isFlag := jinja.Plain(a.Get(i, name, nil)).(bool); isFlag {
			flags[i] = v
		}
	}
	return flags
}

// table pins the relation's parts, for a question about it.
func (r relation) table() Table {
	return Table{textOf(jinja.Plain(r.parts[0])), textOf(jinja.Plain(r.parts[1])), textOf(jinja.Plain(r.parts[2]))}
}

func (r relation) Print(b *jinja.Builder) {
	if r.filter != "" {
		b.Write("(select * from ")
		defer b.Write(" where ", r.filter, ")")
	}
	if r.text != "" {
		b.Write(r.text)
		return
	}
	separator := ""
	for i, part := range r.parts {
		if mark := map[bool]string{true: r.quoteMark}[r.quoted[i]]; r.shown[i] && textOf(part) != "" {
			b.Write(separator, mark, part, mark)
			separator = "."
		}
	}
}

func (relation) IsMapping()                     {}
func (r relation) Item(name string) (any, bool) { return r.Attr(name) }

func (r relation) Attr(name string) (any, bool) {
	name = cmp.Or(map[string]string{"name": "identifier", "table": "identifier", "project": "database", "dataset": "schema"}[name], name)
	if i := slices.Index(partNames(), name); i >= 0 {
		return r.parts[i], true
	}
	switch name {
	case "type":
		return r.kind, true
	case "is_table", "is_view", "is_cte", "is_materialized_view":
		return r.kind == name[len("is_"):], true
	case "metadata":
		return jinja.DictOf("type", "Relation"), true
	case "path":
		return jinja.DictOf("database", r.parts[0], "schema", r.parts[1], "identifier", r.parts[2]), true
	}
	method := r.method(name)
	return method, method != nil
}

func (r relation) method(name string) jinja.Fn {
	switch name {
	case "render":
		return func(jinja.Args) any { return jinja.Concat(r) }
	case "quote":
		return func(a jinja.Args) any { return r.with(r.policy(a, r.quoted), r.shown) }
	case "include":
		return func(a jinja.Args) any { return r.with(r.quoted, r.policy(a, r.shown)) }
	case "without_identifier":
		return func(jinja.Args) any { return r.with(r.quoted, [3]bool{r.shown[0], r.shown[1]}) }
	case "information_schema":
		return func(a jinja.Args) any {
			r.parts[1], r.parts[2] = "INFORMATION_SCHEMA", a.Get(0, "view_name", nil)
			return r.with([3]bool{r.quoted[0]}, r.shown)
		}
	case "incorporate", "replace_path", "replace":
		return func(a jinja.Args) any {
			changes := jinja.Args{Named: a.Named.Copy().Merge(a.Named.Dict("path"))}
			for i, name := range partNames() {
				r.parts[i] = changes.Get(0, name, r.parts[i])
			}
			r.kind = changes.Get(0, "type", r.kind)
			return r
		}
	case "get":
		return func(a jinja.Args) any {
			if v, found := r.Attr(a.Str(0, "key")); found {
				return v
			}
			return a.Get(1, "default", nil)
		}
	}
	return nil
}
