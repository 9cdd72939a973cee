package dbt

import (
	"cmp"
	"slices"
	"strings"

	"rocky/parse/config"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

func sourceName(s *project.Source) string { return s.Group + "." + s.Name }

func (im *importer) drop(construct, name, detail string) {
	im.result.Warnings = append(im.result.Warnings, Warning{name, DroppedConstruct, "the " + construct + " " + detail,
		map[string]any{"kind": "dropped_construct", "construct": construct, "name": name, "detail": detail}})
}

// standIn is a unit for evaluating the settings of something that is no node.
func standIn(name string, pkg *project.Package) *unit {
	return &unit{Node: &project.Node{Kind: "operation", Name: name, Package: pkg}, name: name}
}

// writeSources declares the sources that are tables and the seeds that have descriptions, and returns their names.
func (im *importer) writeSources(d *document, whole *unit) (declared map[string]bool) {
	declared = map[string]bool{}
	for _, s := range im.Sources {
		at, name := tableOf(s.Location), sourceName(s)
		if builder := im.byTable[im.key(at)]; !s.Enabled || s.Err != nil || s.External != "" || declared[name] || builder != nil && builder.Kind != project.Seed {
			continue
		}
		u := standIn(name, s.Package)
		if d.table("source", name); !strings.EqualFold(at.Catalog, im.Target.Database()) {
			d.set("catalog", settingText(cmp.Or(s.Database, "")))
		}
		d.set("schema", settingText(s.Schema), "table", settingText(s.Identifier), "description", im.description(u, s.Properties))
		d.set("freshness", im.freshnessOf(u, s.Properties))
		declared[name], whole.warnings = true, append(whole.warnings, u.warnings...)
	}
	for _, u := range im.units {
		if u.Kind != project.Seed || u.err != nil {
			continue
		}
		if description := im.description(u, u.Properties); description != "" && !declared[u.name] {
			if d.table("source", u.name); im.needsCatalog(u.table) {
				d.set("catalog", settingText(u.at.Database))
			}
			d.set("schema", settingText(u.at.Schema), "table", settingText(u.at.Identifier), "description", description)
		}
	}
	return declared
}

// freshnessOf returns a source's as rocky.toml has it, or nil.
func (im *importer) freshnessOf(u *unit, properties *jinja.Dict) any {
	written, freshness := properties.Dict("freshness"), new(jinja.Dict)
	for _, limit := range []string{"warn_after", "error_after"} {
		if age := written.Dict(limit); age.Str("count") != "" {
			freshness.Set(limit, age.Str("count")+" "+age.Str("period")+"s")
		}
	}
	limits := config.Freshness{WarnAfter: config.Lookback(freshness.Str("warn_after")), ErrorAfter: config.Lookback(freshness.Str("error_after"))}
	switch warn, fail := limits.Limits(); {
	case freshness.Len() == 0:
		return nil
	case properties.Str("loaded_at_field") == "" || max(warn, fail) <= 0:
		im.drop("source freshness", u.name, "needs a loaded_at_field and an age above 0")
		return nil
	case warn <= 0 || fail > 0 && warn > fail:
		freshness.Delete("warn_after")
	case fail <= 0:
		freshness.Delete("error_after")
	}
	if freshness.Set("time_column", properties.Str("loaded_at_field")); written.Str("filter") != "" {
		freshness.Set("filter", written.Str("filter"))
	}
	return freshness
}

func (im *importer) writeExposures(d *document, sources map[string]bool) {
	for _, other := range im.Others {
		if other.Kind != "exposure" {
			im.drop(other.Kind, other.Name, "has no counterpart")
			continue
		}
		p, u := other.Properties, standIn(other.Name, im.Root())
		e := im.newEvaluation(u, false)
		if u.wanted = manifestReferences(p.Dict("depends_on").Strings("nodes")); u.wanted == nil {
			_ = e.Try(func() { e.argument(p.Get("depends_on")) }) // a metric among them is reported by itself
		}
		var parents []string
		for _, wanted := range u.wanted {
			if s, _ := im.findSource(u.Package, wanted); s != nil && sources[sourceName(s)] {
				parents = append(parents, sourceName(s))
			} else if parent, _ := im.findModel(u.Package, wanted); wanted.group == "" && parent != nil && parent.err == nil && parent.Kind != project.Seed {
				parents = append(parents, parent.name)
			}
		}
		if parents == nil || strings.Contains(d.String(), "["+dottedKey([]string{"exposure", other.Name})+"]") {
			im.drop(other.Kind, other.Name, "reads nothing that was imported, or has the name of another")
			continue
		}
		owner := p.Dict("owner")
		d.table("exposure", other.Name)
		d.set("type", p.Str("type"), "label", p.Str("label"), "url", p.Str("url"), "owner", cmp.Or(owner.Str("name"), strings.Join(owner.Strings("email"), ", ")),
			"description", im.description(u, p), "depends_on", slices.Compact(slices.Sorted(slices.Values(parents))))
	}
}
