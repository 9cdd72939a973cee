package plan

import (
	"cmp"
	"regexp"
	"slices"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/ident"
)

// Route moves a run away from the models' own targets. The zero value moves nothing.
type Route struct {
	// Suffix or Schema puts the selected models aside, where they read each other. {schema} stands for a model's own.
	Suffix, Schema string
	Catalog        string // of that schema, if it is another
	// Lasting has a model that is not selected read aside too, if an earlier run built it there.
	Lasting bool
	// Promote runs the other way: it puts what was built aside in place of the models' own tables.
	Promote bool
	// Defer reads each model that is not selected in the schema that it declares, or else in DeferTo.
	Defer   bool
	DeferTo string
	// Moved has sources read in other places.
	Moved []Move
}

// Move says where a source is read.
type Move struct{ From, To ident.Table }

// Code implements [artifacts.Value].
func (r *Route) Code(c *artifacts.Codec) {
	for _, text := range []*string{&r.Suffix, &r.Schema, &r.Catalog, &r.DeferTo} {
		c.String(text)
	}
	for _, flag := range []*bool{&r.Lasting, &r.Promote, &r.Defer} {
		c.Bool(flag)
	}
	artifacts.Slice(c, &r.Moved, func(m *Move, c *artifacts.Codec) {
		m.From.Code(c)
		m.To.Code(c)
	})
}

// WritesAside reports whether no model's own table is written.
func (r *Route) WritesAside() bool { return r.Suffix+r.Schema != "" && !r.Promote }

// Aside returns the table that stands in for a target.
func (r *Route) Aside(target ident.Table, fold ident.Case) ident.Table {
	if r.Schema != "" {
		target.Schema = fold.Stored(ident.Of((&config.Placement{Schema: r.Schema}).Place(target.Schema)))
	}
	if target.Catalog = cmp.Or(r.Catalog, target.Catalog); r.Suffix != "" {
		target.Name += fold.Stored(ident.Of(r.Suffix))
	}
	return target
}

// route gives the planner its own copies of the models that move. Every later decision then sees only final targets.
func (p *planner) route() {
	if !p.Route.WritesAside() && !p.Route.Defer {
		return
	}
	home := p.Models
	p.Models = slices.Clone(home)
	for i, m := range home {
		moved, aside := *m, p.Route.Aside(m.Target, p.fold)
		switch {
		case p.Route.WritesAside() && (p.Selected[i] || p.Route.Lasting && p.existing[p.fold.TableKey(aside)].Kind != Nothing):
			moved.Target, moved.HomeSchema, moved.Hooks = aside, cmp.Or(m.HomeSchema, m.Target.Schema), ownTableOnly(m.Hooks)
		case p.Route.Defer && !p.Selected[i]:
			moved.Target.Schema = cmp.Or(p.fold.Stored(ident.Of(p.Route.DeferTo)), m.HomeSchema, m.Target.Schema)
		}
		p.Models[i] = &moved
	}
	if p.Route.WritesAside() {
		p.Hooks = config.Statements{}
		p.refuseClashes(home)
	}
}

// ownTableOnly keeps the statements that shape a model's rows. Any other could write to production.
func ownTableOnly(hooks *config.Statements) *config.Statements {
	if hooks == nil {
		return nil
	}
	writesThis := regexp.MustCompile(`(?is)^\s*(update|delete\s+from|insert\s+into|merge\s+into|alter\s+table)\s+` + config.This + `\b[^;]*;?\s*$`)
	keep := func(statements []string) []string {
		return slices.DeleteFunc(slices.Clone(statements), func(s string) bool { return !writesThis.MatchString(s) })
	}
	return &config.Statements{Before: keep(hooks.Before), After: keep(hooks.After)}
}

// refuseClashes keeps a table aside from being any model's own, a source, or that of two models.
func (p *planner) refuseClashes(home []*parse.Model) {
	taken := map[ident.Table]string{}
	for _, source := range p.Graph.Sources {
		taken[p.fold.TableKey(source.Relation.Name)] = "a source"
	}
	for _, m := range home {
		taken[p.fold.TableKey(m.Target)] = "the table of " + m.Name
	}
	for model := range p.Selected.All() {
		m := p.Models[model]
		if m.IsEphemeral() {
			continue
		}
		key := p.fold.TableKey(m.Target)
		if other := taken[key]; other != "" {
			p.refuse(m, diag.DuplicateTarget, "choose another suffix or schema, or select fewer models", "%q would be built aside as %s, which is %s", m.Name, m.Target, other)
		}
		taken[key] = "where " + m.Name + " goes too"
	}
}

// promote has a step copy the rows that were built aside, with the records of how they were built.
// A view is defined anew instead, so that it reads the promoted tables.
func (p *planner) promote(m *parse.Model, existing Existing, step *Step) {
	aside := p.existing[p.fold.TableKey(p.Route.Aside(m.Target, p.fold))]
	if step.Reason = "it is promoted from " + aside.Name.String(); step.Kind == View {
		return
	}
	step.Copy, step.Records, step.Hooks = aside.Name, aside.Records, config.Statements{}
	if existing.Records != nil {
		p.discard(m, existing, step)
		p.guardHistory(m, existing)
	}
}
