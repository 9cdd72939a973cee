package driver

import (
	"maps"
	"slices"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
)

// Unsupported names each strategy that the adapter's manifest rules out, and each setting of a pipeline that the warehouse has no means for.
func (b *Build) Unsupported() (found diag.List) {
	refused := b.driver.Manifest.Refused()
	for _, m := range b.Models {
		if b.isGeneric() && b.InPipeline(m) && slices.Contains(refused, m.Strategy) {
			problem := diag.New(diag.Unsupported, diag.Location{File: m.Path}, "%q has the %s strategy, which the %s adapter does not support", m.Name, m.Strategy, b.Adapter.Type)
			found = append(found, problem.WithHelp("choose another strategy"))
		}
	}
	return append(found, b.Ungoverned()...)
}

// Ungoverned is the part of [Build.Unsupported] that needs no models.
func (p *Project) Ungoverned() (found diag.List) {
	if p.Workspace == nil || p.Config == nil {
		return nil
	}
	for _, name := range p.Config.PipelineNames() {
		if pipeline := p.Config.Pipelines[name]; p.Writes(pipeline) {
			_, problems := p.govern(pipeline, ident.Table{Catalog: p.Settings.Catalog, Schema: p.Settings.Schema})
			found = append(found, problems...)
		}
	}
	return found
}

// govern returns the statements that give a schema its pipeline's grants and tags.
func (p *Project) govern(pipeline *config.Pipeline, schema ident.Table) (statements []string, problems diag.List) {
	wanted := &pipeline.Target.Governance
	if wanted.SchemaGrants == nil && wanted.Tags == nil {
		return nil, nil
	}
	d, _ := p.Dialect() // one that there is not governs nothing
	governor, governs := d.(emit.Governor)
	add := func(key, what string, write func() []string) {
		if governs && write() != nil {
			statements = append(statements, write()...)
			return
		}
		at := p.Config.Locate("pipeline", pipeline.Name(), "target", "governance", key)
		problems = append(problems, diag.New(diag.Unsupported, at, "the %s adapter cannot %s", p.Adapter.Type, what).WithHelp("remove it, and write the statement in a hook"))
	}
	for _, grant := range wanted.SchemaGrants {
		principal, unset := p.Config.Principal(grant, p.Options.LookupEnv())
		problems = append(problems, unset...)
		for _, permission := range grant.Permissions {
			add("schema_grants", "grant "+permission, func() []string { return governor.Grant(schema, permission, principal) })
		}
	}
	for _, key := range slices.Sorted(maps.Keys(wanted.Tags)) {
		add("tags", "set the tag "+key, func() []string { return governor.Tag(schema, key, wanted.Tags[key]) })
	}
	return statements, problems
}

// Rules adds to the project's what each pipeline grants on the schemas of its own models. That follows the last step, as a hook does.
func (b *Build) Rules() plan.Rules {
	rules := b.Project.Rules()
	for _, pipeline := range b.Running() {
		var governed []ident.Table
		for i := 0; i < len(b.Models) && pipeline.IsGoverned(); i++ {
			m := b.Models[i]
			schema, owner := ident.Table{Catalog: m.Target.Catalog, Schema: m.Target.Schema}, b.Config.Pipelines[b.Expanded().Origins[m.Name].Pipeline]
			if owner == nil {
				owner = b.pipelineOf(m)
			}
			if m.IsEphemeral() || owner != pipeline || slices.Contains(governed, schema) {
				continue
			}
			statements, _ := b.govern(pipeline, schema) // a warehouse is not opened for writing while there are problems
			if d, err := b.Dialect(); err == nil && rules.CreateSchemas {
				statements = append([]string{d.CreateSchema(schema)}, statements...)
			}
			governed, rules.Hooks.After = append(governed, schema), append(rules.Hooks.After, statements...)
		}
	}
	return rules
}
