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

func safeFolder(folder string) string {
	return path.Join(slices.DeleteFunc(strings.Split(folder, "/"), func(name string) bool { return !isFileName(name) || name == config.GroupsFolder })...)
}

// folderOf returns where a unit's files go, under the folder of their kind.
func (im *importer) folderOf(u *unit, kind string) string {
	switch {
	case im.options.Vendor != nil:
		return path.Join(kind, "packages", im.options.Vendor.Package)
	case !im.options.KeepFolders:
		return kind
	case u.Package != im.Root():
		return path.Join(kind, safeFolder(u.Package.Name), safeFolder(u.Folder))
	}
	return path.Join(kind, safeFolder(u.Folder))
}

func (im *importer) spellAll(u *unit, texts []jinja.Text, as use) (spelled []string) {
	for _, text := range texts {
		spelled = append(spelled, im.spell(u, text, as))
	}
	return spelled
}

func (im *importer) writeModel(u *unit, strategy *config.Strategy) {
	contract := im.contractOf(u)
	var queries []string
	for _, text := range []*jinja.Text{u.first, u.later} {
		if text == nil {
			continue
		}
		if column := strategy.TimeColumn; column != "" && !strings.Contains(text.String, "@start_date") {
			text = im.wrap(*text, "*", " where "+column+" >= @start_date and "+column+" < @end_date")
		}
		if contract.projection != "" {
			text = im.wrap(*text, contract.projection, "")
		}
		queries = append(queries, im.spell(u, *text, asQuery)+"\n")
	}
	stem := path.Join(im.folderOf(u, "models"), u.name)
	u.files = []File{{stem + ".sql", strings.Join(queries, "\n@later_runs\n\n")}}

	var d document
	description := im.description(u, u.Properties)
	summary, rest, _ := strings.Cut(description, "\n\n")
	if d.set("intent", strings.Join(strings.Fields(summary), " ")); rest != "" {
		d.set("description", description)
	}
	d.set("depends_on", im.unreadParents(u))
	writeStrategy(&d, strategy)
	im.writeTarget(&d, u, im.defaultSchema())
	d.table("tags")
	for _, tag := range slices.Compact(slices.Sorted(slices.Values(u.config.Strings("tags")))) {
		d.put(tag, "")
	}
	d.table("hooks")
	d.set("before", im.spellAll(u, u.before, asHook), "after", im.spellAll(u, u.after, asHook))
	im.writeColumns(&d, u)
	for _, test := range slices.Concat(contract.tests, u.tests) {
		test.write(&d)
	}
	im.writeUnitTests(&d, u)
	if u.files = append(u.files, File{stem + ".toml", d.String()}); contract.text != "" {
		u.files = append(u.files, File{stem + config.ContractSuffix, contract.text})
	}
}

func (im *importer) wrap(query jinja.Text, items, rest string) *jinja.Text {
	return new(jinja.TextOf("select ", items, "\nfrom (\n\n", withoutEnd(query, im.syntax).Value(), "\n\n) as model", rest))
}

// reads returns the units that a unit's queries name.
func (im *importer) reads(u *unit) (read []*unit) {
	for _, text := range []*jinja.Text{u.first, u.later} {
		if text == nil {
			continue
		}
		for _, name := range dottedNames(text.String, tokensOf(text.String, im.syntax, false)) {
			if other := im.unitAt(name.parts[:min(3, len(name.parts))]); other != nil && other != u && !slices.Contains(read, other) {
				read = append(read, other)
			}
		}
	}
	return read
}

// unreadParents returns the models that dbt builds first although the SQL does not name them.
func (im *importer) unreadParents(u *unit) (list []string) {
	for _, parent := range u.parents {
		if parent.err == nil && parent.Kind != project.Seed && !parent.isEphemeral() && !slices.Contains(u.read, parent) {
			list = append(list, parent.name)
		}
	}
	return list
}

// defaultSchema is that of models/_defaults.toml, which a vendored model does not have.
func (im *importer) defaultSchema() expanded {
	if im.options.Vendor != nil {
		return ""
	}
	return settingText(im.Target.Fields.Get("schema"))
}

func (im *importer) writeTarget(d *document, u *unit, inherited expanded) {
	setting := func(part any) expanded {
		for _, mark := range jinja.TextOf(part).Marks {
			if in, ok := mark.Origin.Data.(project.Input); ok && in.Kind == project.Variable {
				im.freezeInput(u, in)
			}
		}
		return settingText(part)
	}
	if folded := im.syntax.Case.Stored(ident.Of(u.table.Name)); folded != u.table.Name && im.newEvaluation(u, true).relationOf(u).quoted[2] && !u.isEphemeral() {
		u.warn(UnsupportedSetting, "its table is %s, where dbt's is %q", folded, u.table.Name)
	}
	d.table("target")
	if u.table.Catalog != "" && !ident.EqualFold(u.table.Catalog, im.Target.Database()) {
		d.set("catalog", setting(u.at.Database))
	}
	if schema := setting(u.at.Schema); schema != inherited {
		d.set("schema", schema)
	}
	if u.table.Name != u.name {
		d.set("table", setting(u.at.Identifier))
	}
}

// description evaluates that of a node or a column.
func (im *importer) description(u *unit, of *jinja.Dict) (text string) {
	text = of.Str("description")
	if scope := im.NewScope(u.Package); im.Manifest == "" && jinja.IsTemplate(text) {
		if err := scope.Try(func() { text = withoutEnvironment(scope.Evaluate(text)) }); err != nil {
			u.warn(Unreadable, "a description is kept as it is written: %v", err)
		}
	}
	return strings.TrimSpace(text)
}

// withoutEnvironment names each variable of the environment in place of its value.
func withoutEnvironment(v any) string {
	return fillInputs(jinja.TextOf(v), verbatim, func(in project.Input, _ string) string { return "$" + in.Name })
}

// writeColumns leaves out the description of a column that the model is known not to have.
func (im *importer) writeColumns(d *document, u *unit) {
	schema, seen := u.schema(), map[string]bool{}
	var missing []string
	for _, column := range u.Properties.Dicts("columns") {
		name, text := strings.Trim(column.Str("name"), "\"`"), im.description(u, column)
		switch {
		case text == "" || seen[ident.Lower(name)]:
		case !schema.Open && !slices.ContainsFunc(schema.Columns, func(c typecheck.Column) bool { return ident.EqualFold(c.Name, name) }):
			missing = append(missing, name)
		default:
			d.table("columns", name)
			d.set("description", text)
		}
		seen[ident.Lower(name)] = seen[ident.Lower(name)] || text != ""
	}
	if missing != nil {
		u.warn(UnsupportedSetting, "it has none of these columns, whose descriptions are left out: %s", strings.Join(missing, ", "))
	}
}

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

// reportSettings names those that have no counterpart.
func (im *importer) reportSettings(u *unit) {
	const translated = "enabled materialized alias schema database target_schema target_database tags pre_hook post_hook sql_header contract " +
		"unique_key incremental_strategy on_schema_change merge_update_columns merge_exclude_columns event_time begin batch_size lookback " +
		"strategy updated_at check_cols invalidate_hard_deletes hard_deletes snapshot_meta_column_names column_types quote_columns delimiter docs"
	var others []string
	for key, value := range u.config.All() {
		name, v := jinja.Str(key), copyOf(value)
		isDefault := !jinja.Truth(v) && (name != "full_refresh" || v == nil) || name == "access" && v == "protected" || name == "on_configuration_change" && v == "apply"
		if !isDefault && !slices.Contains(strings.Fields(translated), name) && (name != "partition_by" || u.config.Str("incremental_strategy") != "insert_overwrite") {
			others = append(others, name)
		}
	}
	for _, column := range u.Properties.Dicts("columns") {
		for _, key := range []string{"meta", "tags", "policy_tags"} {
			if jinja.Truth(column.Get(key)) || jinja.Truth(column.Dict("config").Get(key)) {
				others = append(others, "a column's "+key)
			}
		}
		if u.Kind == project.Seed && column.Str("description") != "" {
			others = append(others, "a column's description")
		}
	}
	if others = slices.Compact(slices.Sorted(slices.Values(others))); others != nil {
		u.warn(UnsupportedSetting, "these settings are not translated: %s", strings.Join(others, ", "))
	}
	if tags := u.config.Dict.Dict("databricks_tags"); tags.Len() > 0 {
		written := map[string]string{}
		for key := range tags.All() {
			written[jinja.Str(key)] = tags.Str(jinja.Str(key))
		}
		u.warn(UnsupportedSetting, "its Databricks tags are not set").Details = map[string]any{"kind": "dropped_databricks_tags", "model": u.name, "tags": written}
	}
}
