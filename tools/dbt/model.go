package dbt

import (
	"path"
	"slices"
	"strings"

	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
	"rocky/typecheck"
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

// reportSettings names those that have no counterpart.
func (im *importer) reportSettings(u *unit) {
	const translated = "enabled materialized alias schema database target_schema target_database tags pre_hook post_hook sql_header contract " +
		"unique_key incremental_strategy on_schema_change merge_update_columns merge_exclude_columns event_time begin batch_size lookback " +
		"strategy updated_at check_cols invalidate_hard_deletes hard_deletes snapshot_meta_column_names column_types quote_columns delimiter docs"
	var others []string
	for key, value := range u.config.All() {
		name, v := jinja.Str(key), copyOf(value)
		isDefault := !jinja.Truth(v) && (name != "full_refresh" || v == nil) || name == "full_refresh" && v == true || name == "access" && v == "protected" || name == "on_configuration_change" && v == "apply"
		if isDefault = isDefault || name == "grants" && im.takesGrants(); !isDefault && !slices.Contains(strings.Fields(translated), name) && (name != "partition_by" || u.config.Str("incremental_strategy") != "insert_overwrite") {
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
