package dbt

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
	"rocky/typecheck"
	"rocky/typecheck/types"
)

// contract is what an enforced one becomes.
type contract struct {
	text  string
	tests []*assertion
	// projection gives the columns the order and the types of the contract, as dbt's table has them.
	projection string
}

func (u *unit) hasContract() bool {
	return project.Config{Dict: u.config.Dict.Dict("contract")}.Is("enforced", false) && u.Properties.Dicts("columns") != nil
}

func (im *importer) contractOf(u *unit) (c contract) {
	if !u.hasContract() {
		return c
	}
	var d document
	var required, items, dropped []string
	columns, schema, e := u.Properties.Dicts("columns"), u.schema(), im.newEvaluation(u, true)
	evaluated := func(of *jinja.Dict, key string) *jinja.Dict {
		setting := jinja.DictOf(key, of.Get(key))
		u.fail(e.Try(func() { setting = jinja.Clone(e.Evaluate(setting)).(*jinja.Dict) }))
		return setting
	}
	defer e.keep()
	same := !schema.Open && len(schema.Columns) == len(columns)
	for i, column := range columns {
		name, declared := column.Str("name"), e.translateType(evaluated(column, "data_type").Str("data_type"))
		wanted := typecheck.ParseType(declared, im.syntax)
		isThat := func(held typecheck.Column) bool {
			return ident.EqualFold(held.Name, name) && types.Equal(held.Type, wanted)
		}
		item := im.syntax.QuoteWritten(name)
		if declared != "" && !slices.ContainsFunc(schema.Columns, isThat) {
			item = "cast(" + item + " as " + declared + ") as " + item
		}
		same, required, items = same && isThat(schema.Columns[i]), append(required, name), append(items, "\n    "+item)
		d.item("columns")
		if d.set("name", name); wanted.Known() {
			d.set("type", strings.ToUpper(declared))
		} else {
			dropped = append(dropped, fmt.Sprintf("the type %q of %s", declared, name))
		}
		dropped = append(dropped, im.constrain(&c, u, evaluated(column, "constraints").Dicts("constraints"), name)...)
	}
	dropped = append(dropped, im.constrain(&c, u, evaluated(u.Properties, "constraints").Dicts("constraints"), "")...)
	d.table("rules")
	d.set("required", required)
	if c.text = d.String(); !same {
		c.projection = strings.Join(items, ",")
	}
	if dropped != nil {
		u.warn(DroppedContract, "its contract does not check %s", strings.Join(dropped, ", ")).Details = map[string]any{
			"kind": "dropped_contract", "model": u.name, "typed_columns": len(columns), "constraints": len(dropped), "contract_path": path.Join(im.folderOf(u, "models"), u.name+config.ContractSuffix),
		}
	}
	return c
}

// constrain turns constraints into tests, which also hold before the model is published. It returns the others.
func (im *importer) constrain(c *contract, u *unit, constraints []*jinja.Dict, column string) (dropped []string) {
	for _, constraint := range constraints {
		kind, columns := constraint.Str("type"), constraint.Strings("columns")
		if column != "" {
			columns = []string{column}
		}
		before := len(c.tests)
		if kind == "not_null" || kind == "primary_key" {
			for _, name := range columns {
				c.tests = append(c.tests, &assertion{kind: "not_null", column: name})
			}
		}
		switch isKey := kind == "unique" || kind == "primary_key"; {
		case isKey && len(columns) == 1:
			c.tests = append(c.tests, &assertion{kind: "unique", column: columns[0]})
		case isKey && len(columns) > 1:
			c.tests = append(c.tests, &assertion{kind: "composite", keys: []any{"kind", "unique", "columns", columns}})
		case kind == "check" && constraint.Str("expression") != "":
			c.tests = append(c.tests, &assertion{kind: "expression", keys: []any{"expression", constraint.Str("expression")}})
		case kind == "foreign_key" && len(columns) == 1 && len(constraint.Strings("to_columns")) == 1:
			if to := im.evaluateName(u, constraint.Str("to")); to != "" {
				c.tests = append(c.tests, &assertion{kind: "relationships", column: columns[0], keys: []any{"to_table", to, "to_column", constraint.Strings("to_columns")[0]}})
			}
		}
		if len(c.tests) == before {
			dropped = append(dropped, "a "+kind+" constraint")
		}
	}
	return dropped
}
