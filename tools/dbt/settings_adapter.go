package dbt

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// adapterKeys gives, for each type, rocky's keys and the profile's. A secret one ends in "!".
func adapterKeys(kind string) string {
	switch kind {
	case "snowflake":
		return "account database warehouse role username=user password! private_key_path oauth_token!=token"
	case "bigquery":
		return "project_id=database location"
	case "databricks", "spark":
		return "host http_path database token! client_id client_secret!"
	}
	return "host port database username=user password! sslmode"
}

// adapterOf returns the keys of a target's [adapter]. A secret that the profile spells out becomes a variable.
func (im *importer) adapterOf(t *project.Target, whole *unit) string {
	var d document
	kind := adapterType(t)
	if d.set("type", kind); kind == "duckdb" {
		d.set("path", im.databasePath(t, whole))
		for _, key := range []string{"attach", "extensions", "settings", "secrets", "plugins", "filesystems"} {
			if t.Fields.Has(key) && t.Original == "duckdb" {
				whole.warn(Profile, "%s of the target %s is not translated", key, t.Name)
			}
		}
		return d.String()
	}
	fields, prefix := t.Fields.Copy(), strings.ToUpper(kind+"_")
	if fields.Has("pass") {
		fields.Set("password", fields.Get("pass"))
	}
	if t != im.Target {
		prefix += strings.ToUpper(variableName(t.Name)) + "_"
	}
	foreign := t.Original != t.Type || !im.HasProfile
	for pair := range strings.FieldsSeq(adapterKeys(kind)) {
		key, theirs, _ := strings.Cut(pair, "=")
		key, isSecret := strings.CutSuffix(key, "!")
		value := fields.Get(cmp.Or(theirs, key))
		placeholder := expanded("${" + prefix + strings.ToUpper(key) + "}")
		switch text := jinja.TextOf(cmp.Or(value, "")); {
		case foreign && (key == "database" || key == "project_id") && text.String != "":
			d.set(key, settingText(value))
		case foreign && slices.Contains([]string{"host", "account", "http_path", "project_id"}, key): // so that it compiles before they are known
			d.set(key, placeholder[:len(placeholder)-1]+":-}")
		case foreign && slices.Contains([]string{"username", "password", "token"}, key):
			d.set(key, placeholder)
		case foreign || text.String == "":
		case isSecret && fillInputs(text, verbatim, func(project.Input, string) string { return "" }) != "":
			d.set(key, placeholder)
		case isSecret:
			d.set(key, expanded(fillInputs(text, verbatim, func(in project.Input, _ string) string { return "${" + in.Name + "}" })))
		case jinja.TypeName(value) == "int" && len(text.Marks) == 0:
			d.set(key, value)
		default:
			d.set(key, settingText(value))
		}
	}
	return d.String()
}

// databasePath gives the rocky project a DuckDB file of its own, unless dbt's holds sources that no seed fills.
func (im *importer) databasePath(t *project.Target, whole *unit) expanded {
	path := t.Fields.Str("path")
	switch {
	case t.Type != "duckdb":
		whole.warn(Profile, "the %s warehouse of the target %s is not supported; a DuckDB adapter stands in for it", t.Type, t.Name)
		return expanded(variableName(cmp.Or(t.Database(), "warehouse")) + ".duckdb")
	case path == ":memory:":
		return ""
	case strings.Contains(path, "?") || strings.Contains(path, "://"): // it may hold a token
		whole.warn(Profile, "the target %s is not a local file; set DUCKDB_PATH", t.Name)
		return expanded("${DUCKDB_PATH:-" + variableName(t.Database()) + ".duckdb}")
	case filepath.IsAbs(path) || t.Original != "duckdb" || t != im.Target && !im.readsWarehouse():
	case im.readsWarehouse():
		whole.warn(Profile, "the adapter is dbt's own DuckDB file, which holds the sources; `rocky run --adopt` replaces the tables that dbt built there")
		return settingText(jinja.Concat(relativePath(im.options.OutputDir, im.Root().Dir), "/", t.Fields.Get("path")))
	case !filepath.IsLocal(path):
		return expanded(literalText(filepath.Base(path)))
	}
	return settingText(t.Fields.Get("path"))
}

func (im *importer) readsWarehouse() bool {
	return im.warehouse.hasFile() && slices.ContainsFunc(im.units, func(u *unit) bool { return u.Kind != project.Test && u.readsWarehouse })
}
