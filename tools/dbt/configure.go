package dbt

import (
	"cmp"
	"strings"

	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// configure is dbt's first pass over a node: it finds its settings, its table and what it refers to.
func (im *importer) configure(u *unit) {
	e := im.newEvaluation(u, false)
	u.config = project.Config{Dict: new(jinja.Dict)}
	u.at = project.Location{Database: im.Target.Fields.Get("database"), Schema: im.Target.Fields.Str("schema"), Identifier: u.FullName()}
	gather := func(c project.Config) {
		if u.config = c; u.Kind == project.Seed || u.IsPython() {
			return
		}
		e.Lenient = true
		_, _ = e.body() // the second pass meets every mistake that matters
		e.Lenient = false
	}
	u.fail(e.Try(func() {
		if u.Resolved != nil {
			gather(project.Config{Dict: u.Resolved.Config.Copy()})
			u.config, u.at = u.Resolved.Config, u.Resolved.Location
			u.at.Schema = cmp.Or(textOf(u.at.Schema), im.Target.Fields.Str("schema"))
			return
		}
		if u.config = e.Configure(u.Node, gather); u.Kind != project.Test && u.config.Is("enabled", true) {
			u.at = e.locate()
		}
	}))
	e.Lenient = true
	for _, hook := range append(u.config.List("pre_hook"), u.config.List("post_hook")...) {
		_ = e.Try(func() { e.Evaluate(hook) }) // for what it refers to
	}
	if u.Resolved != nil {
		u.wanted = append(u.wanted, manifestReferences(u.Resolved.Parents)...)
	}
	u.table, u.enabled = tableOf(u.at), u.config.Is("enabled", true)
	if im.options.Vendor != nil && u.Package == im.Root() && u.Kind != project.Test {
		u.enabled = false
	}
	if u.Resolved == nil {
		e.noteInputs(e.settled)
	}
}

// manifestReferences reads unique ids such as model.shop.orders.v2 and source.shop.raw.orders.
func manifestReferences(ids []string) (wanted []reference) {
	for _, id := range ids {
		switch parts := append(strings.SplitN(id, ".", 4), "", "", ""); parts[0] {
		case "source":
			wanted = append(wanted, reference{group: parts[2], name: parts[3]})
		default:
			wanted = append(wanted, reference{pkg: parts[1], name: parts[2], version: strings.TrimPrefix(parts[3], "v")})
		}
	}
	return wanted
}

// locate asks the project's generate_*_name macros where the unit is built under the evaluation's target.
func (e *evaluation) locate() project.Location {
	u := e.unit
	e.settled = len(e.Inputs(false))
	name := func(part string) any {
		if fixed := u.config.Get("target_" + part); u.Kind == project.Snapshot && jinja.Peek(fixed) != nil {
			return fixed
		}
		macro := e.find("generate_"+part+"_name", u.Package, e.im.Root(), e.im.builtins)
		custom := u.config.Get(part)
		if custom == any(jinja.Undefined{}) {
			custom = nil
		}
		v := e.Call(macro, jinja.With(custom, e.im.describe(u)))
		if jinja.Peek(v) == nil {
			return nil
		}
		return jinja.TextOf(v).Trim().Value()
	}
	at := project.Location{Database: name("database"), Schema: name("schema"), Identifier: name("alias")}
	if textOf(at.Database) == "None" || textOf(at.Database) == "" {
		at.Database = nil
	}
	return at
}
