package dbt

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"rocky/parse/dialect"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// relativePath leads from a folder to a file, or is the file's own path where nothing does.
func relativePath(dir, file string) string {
	if dir, err := filepath.Abs(dir); err == nil {
		if relative, err := filepath.Rel(dir, file); err == nil {
			return filepath.ToSlash(relative)
		}
	}
	return file
}

// adapterType is that which rocky.toml gets for a target.
func adapterType(t *project.Target) string {
	if dialect.Named(t.Type) == nil {
		return "duckdb"
	}
	return t.Type
}

// writeSettings writes rocky.toml and the models' defaults. The unit holds the project's own hooks and warnings.
func (im *importer) writeSettings(whole *unit) {
	var d document
	d.WriteString("# Imported from the dbt project " + strings.Join(strings.Fields(im.Root().Name), " ") + ". See MIGRATION-NOTES.md.\n")
	adapters := map[*project.Target]string{im.Target: "default"}
	written := map[string]string{im.adapterOf(im.Target, whole): "default"}
	for _, target := range im.Targets {
		if settings := im.adapterOf(target, whole); written[settings] == "" {
			written[settings] = strings.Replace(target.Name, "default", "default_target", 1)
		}
		adapters[target] = written[im.adapterOf(target, whole)]
	}
	for _, settings := range slices.SortedFunc(maps.Keys(written), func(a, b string) int { return cmp.Compare(written[a], written[b]) }) {
		if d.table("adapter", written[settings]); len(written) == 1 {
			d.table("adapter")
		}
		d.open()
		d.WriteString(settings)
	}
	d.table("pipeline", "main")
	d.set("type", "transformation", "models", "models/**")
	d.table("pipeline", "main", "hooks")
	d.set("before", im.projectHooks(whole, "on-run-start"), "after", im.projectHooks(whole, "on-run-end"))

	d.table("vars")
	slices.SortFunc(im.variables, func(a, b variable) int { return cmp.Compare(a.Key, b.Key) })
	for _, v := range im.variables {
		d.put(v.Key, im.valueOf(v, im.Target))
	}
	for _, target := range im.Targets {
		if !im.HasProfile {
			break
		}
		d.table("env", target.Name)
		if d.open(); adapters[target] != "default" {
			d.set("adapter", adapters[target])
		}
		if target != im.Target {
			im.writeEnvironment(&d, target, whole)
		}
	}
	im.writeExposures(&d, im.writeSources(&d, whole))
	im.add("rocky.toml", d.String())
	d = document{}
	d.table("target")
	d.set("schema", im.defaultSchema())
	im.add("models/_defaults.toml", d.String())
}

func (im *importer) valueOf(v variable, target *project.Target) expanded {
	if v.Kind == project.TargetField {
		return settingText(cmp.Or(target.Fields.Get(v.Name), ""))
	}
	return expanded(v.value)
}

// writeEnvironment says what differs under another target: its variables, and the schemas that models are built in.
func (im *importer) writeEnvironment(d *document, target *project.Target, whole *unit) {
	if target.Type != im.Target.Type {
		whole.warn(Profile, "the models are written for %s, and the target %s is %s; import again with --target %[2]s for that", im.Target.Type, target.Name, target.Type)
	}
	models := slices.DeleteFunc(slices.Clone(im.units), func(u *unit) bool {
		return u.err != nil || u.isEphemeral() || u.Kind != project.Model && u.Kind != project.Snapshot
	})
	places := make([]project.Location, len(models))
	for i, u := range models {
		e := im.newEvaluation(u, false)
		e.Target, places[i] = target, u.at
		_ = e.Try(func() { places[i] = e.locate() }) // then it stays where it is
	}
	schemas := map[string]expanded{}
	var astray []string
	for i, u := range models {
		if _, set := schemas[u.table.Schema]; !set {
			schemas[u.table.Schema] = settingText(places[i].Schema)
		}
		there := tableOf(places[i])
		followsAdapter := strings.EqualFold(u.table.Catalog, im.Target.Database()) && strings.EqualFold(there.Catalog, target.Database())
		if schemas[u.table.Schema] != settingText(places[i].Schema) || there.Name != u.table.Name || there.Catalog != u.table.Catalog && !followsAdapter {
			astray = append(astray, u.name)
		}
	}
	if astray != nil {
		whole.warn(Profile, "under --env %s, these models are not built where dbt builds them: %s", target.Name, strings.Join(astray, ", "))
	}
	if own := im.Target.Database(); !strings.EqualFold(own, target.Database()) && slices.ContainsFunc(im.units, func(u *unit) bool {
		return u.Kind == project.Seed && strings.EqualFold(u.table.Catalog, own) && im.needsCatalog(u.table)
	}) {
		whole.warn(Profile, "under --env %s, no model finds the seeds in %s.%[2]s, whose schema has the name of this target's database; "+
			"give the file another name in the profile and import again, or import with --target %[1]s", target.Name, own)
	}
	d.table("env", target.Name, "schemas")
	for _, own := range slices.Sorted(maps.Keys(schemas)) {
		if string(schemas[own]) != own {
			d.put(own, schemas[own])
		}
	}
	d.table("env", target.Name, "vars")
	for _, v := range im.variables {
		if value := im.valueOf(v, target); value != im.valueOf(v, im.Target) {
			d.put(v.Key, value)
		}
	}
}

// projectHooks evaluates the on-run-start or on-run-end of every package.
func (im *importer) projectHooks(whole *unit, kind string) (statements []string) {
	for _, pkg := range slices.Concat(im.Packages[1:], im.Packages[:1]) {
		for _, hook := range pkg.Settings.Strings(kind) {
			u := standIn(kind, pkg)
			u.level = whole.level
			e, text, err := im.evaluate(u, false, func(e *evaluation) (text jinja.Text, err error) {
				err = e.Try(func() { text = e.evaluateHook(hook) })
				return text, err
			})
			e.keep()
			spelled := im.spellAll(u, im.statementsOf(append(e.statements, text)...), asStatement)
			if err = cmp.Or(err, u.err); err != nil {
				whole.dropHook(kind, hook, err)
				continue
			}
			for _, what := range u.frozen {
				whole.freeze(fmt.Sprintf("%s, in %s", what, kind))
			}
			statements = append(statements, spelled...)
		}
	}
	return statements
}
