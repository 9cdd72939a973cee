package driver

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/exec/discovery"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/resolve"
	"rocky/tools/pipeline"
	"rocky/tools/workspace"
)

// Whole says what a build holds beside a project's own models.
type Whole struct {
	// Others are replication, snapshot and quality pipelines, each after those that it depends on.
	Others []*config.Pipeline
	Filter pipeline.Filter
	// Models is set if the models in files are part of the build too.
	Models bool
}

// CompileWhole compiles the models that other pipelines stand for, in one graph with the project's own.
// What they are depends on the warehouse, so the build keeps nothing in the cache, and needs no Close.
func (p *Project) CompileWhole(ctx context.Context, whole Whole) (*Build, error) {
	bundle := &Bundle{}
	if whole.Models {
		parsed, err := p.Compile(ctx, Request{Through: Parse})
		if err != nil {
			return nil, err
		}
		bundle, err = parsed.Freeze(ctx)
		if parsed.Close(); err != nil {
			return nil, err
		}
	}
	known, err := p.observe(ctx, true)
	if err != nil {
		return nil, err
	}
	p.others = whole.Others
	expanded, err := p.expand(ctx, whole, bundle, known)
	if err != nil {
		return nil, err
	}
	b := bundle.thawIn(p)
	b.ctx, b.sources, b.thawed.expanded = ctx, known, expanded
	b.resolve(ctx)
	b.checkLayers(ctx)
	b.lintAll(ctx)
	b.collect()
	b.Diagnostics = merge(bundle.Diagnostics, b.Diagnostics)
	for stage := range Plan {
		b.tallies[stage].needed.Store(int64(len(b.Models)))
	}
	return b, b.err(ctx)
}

// Expanded is what a build's other pipelines stand for.
type Expanded struct {
	// Origins is by model.
	Origins  map[string]pipeline.Origin
	Excluded []pipeline.Excluded
	Sources  int
}

// Expanded returns the zero value for a build of the project's own models alone.
func (b *Build) Expanded() Expanded {
	if b.thawed == nil {
		return Expanded{}
	}
	return b.thawed.expanded
}

// expand adds the other pipelines' models to a bundle.
func (p *Project) expand(ctx context.Context, whole Whole, bundle *Bundle, known sources) (Expanded, error) {
	expanded := Expanded{Origins: map[string]pipeline.Origin{}}
	d, err := p.Dialect()
	if err != nil {
		return expanded, err
	}
	relations, err := known.relations()
	if err != nil {
		return expanded, err
	}
	owners := make([]*config.Pipeline, len(bundle.Models))
	for i, m := range bundle.Models {
		if owners[i] = p.pipelineOf(m.Model); !m.IsEphemeral() {
			relations = withRelation(relations, m.Interface, nil)
		}
	}
	for _, other := range whole.Others {
		in := &pipeline.Inputs{Project: p.Config, Pipeline: other, Settings: p.Settings, Dialect: d, Relations: relations}
		if other.Type == config.Replication {
			if in.Sources, err = p.discover(ctx, other, relations); err != nil {
				return expanded, err
			}
			in.Filter, expanded.Sources = whole.Filter, expanded.Sources+len(in.Sources)
		}
		expansion := pipeline.Expand(in)
		for _, m := range expansion.Models {
			source := diag.File{Path: fmt.Sprintf("%s (%s)", p.Config.Locate().File, m.Config.Name), Text: m.SQL}
			model, body, notes := parse.Generated(source, &m.Config, m.Table.Name, p.Settings)
			bundle.Models = append(bundle.Models, Bundled{Model: model, Query: body, Described: notes, Added: m.Checks})
			if expanded.Origins[model.Name], owners = m.Origin, append(owners, other); !model.IsEphemeral() {
				relations = withRelation(relations, model.Interface, m.Table.Columns)
			}
		}
		bundle.Diagnostics, expanded.Excluded = append(bundle.Diagnostics, expansion.Diagnostics...), append(expanded.Excluded, expansion.Excluded...)
	}
	orderPipelines(bundle.Models, owners)
	return expanded, nil
}

// relations fails where a compile would only warn: a pipeline that sees no source would do nothing, and say that it was done.
func (s *sources) relations() ([]resolve.Relation, error) {
	if s.caveats != nil && (s.load == nil || s.age != "") {
		return nil, fmt.Errorf("the sources cannot be listed; %s", s.caveats[0].Message)
	}
	if s.load == nil {
		return nil, nil
	}
	return slices.Clone(s.load().Relations), nil
}

// withRelation adds the table of a model, under the name by which SQL reads it, unless the warehouse has that.
func withRelation(relations []resolve.Relation, m parse.Interface, columns []resolve.Column) []resolve.Relation {
	name := m.Target
	if name.Schema = cmp.Or(m.HomeSchema, name.Schema); slices.ContainsFunc(relations, func(r resolve.Relation) bool { return r.Name == name }) {
		return relations
	}
	return append(relations, resolve.Relation{Name: name, Columns: columns})
}

// orderPipelines has each model wait for those of the pipelines that its own depends on.
// Between two transformation pipelines, what their models read is order enough.
func orderPipelines(models []Bundled, owners []*config.Pipeline) {
	members := map[string][]string{}
	kinds := map[string]string{}
	for i, owner := range owners {
		if owner != nil {
			members[owner.Name()], kinds[owner.Name()] = append(members[owner.Name()], models[i].Name), owner.Type
		}
	}
	for i, owner := range owners {
		if owner == nil {
			continue
		}
		for _, before := range owner.DependsOn {
			if owner.Type != config.Transformation || kinds[before] != config.Transformation {
				models[i].DependsOn = slices.Concat(models[i].DependsOn, members[before])
			}
		}
	}
}

// Discover lists the sources of a replication pipeline, as the warehouse has them now.
func (p *Project) Discover(ctx context.Context, replication *config.Pipeline) ([]pipeline.Source, error) {
	known, err := p.observe(ctx, true)
	if err != nil {
		return nil, err
	}
	relations, err := known.relations()
	if err != nil {
		return nil, err
	}
	return p.discover(ctx, replication, relations)
}

func (p *Project) discover(ctx context.Context, replication *config.Pipeline, relations []resolve.Relation) (_ []pipeline.Source, err error) {
	name, catalog := replication.Finder(), cmp.Or(replication.Source.Catalog, p.Settings.Catalog)
	found := discovery.Among(relations, catalog, replication.Source.SchemaPattern.Prefix, p.Adapter.Type)
	if p.Config.Adapters[name] != nil && name != replication.Target.Adapter && name != p.Adapter.Name() {
		found, err = p.Ask(ctx, replication)
	}
	return pipeline.Sources(replication, found, relations, catalog), err
}

// Ask lists the sources that a pipeline's discovery adapter knows of, where that is not its warehouse.
func (p *Project) Ask(ctx context.Context, replication *config.Pipeline) ([]adapter.Discovered, error) {
	name := replication.Finder()
	finder, err := p.Options.DriverOf(ctx, p.Config, p.Config.Adapters[name])
	if err != nil {
		return nil, err
	}
	at := p.Config.Locate("pipeline", replication.Name(), "source")
	cannot := diag.List{diag.New(diag.Unsupported, at, "finding sources through %q, which is not the pipeline's warehouse, is not supported yet", name)}
	if finder.Open == nil || !finder.Manifest.Capabilities.Discovery {
		return nil, cannot
	}
	settings, err := p.secrets(name)
	if err != nil {
		return nil, err
	}
	var found []adapter.Discovered
	client, err := finder.Open(ctx, settings)
	if err == nil {
		defer client.Close() //nolint:errcheck // it was only asked
		discoverer, discovers := client.(adapter.Discoverer)
		if !discovers {
			return nil, cannot
		}
		found, err = discoverer.Discover(ctx, replication.Source.SchemaPattern.Prefix)
	}
	if err != nil {
		return nil, fmt.Errorf("finding sources through %q: %w", name, settings.Redact(err))
	}
	return found, nil
}

// pipelineOf returns the first of the transformation pipelines asked for that holds a model, or nil.
func (p *Project) pipelineOf(m *parse.Model) *config.Pipeline {
	for _, candidate := range p.Pipelines {
		if len(p.Pipelines) == 1 && p.InPipeline(m) || workspace.Matches([]string{candidate.Models}, m.Path) {
			return candidate
		}
	}
	return nil
}

// pipelineChecks returns, by model, the tests that the [checks] of its pipeline ask for.
func (b *Build) pipelineChecks() (added map[int32][]plan.Test, unmet diag.List) {
	added = map[int32][]plan.Test{}
	if b.thawed != nil {
		for i, m := range b.thawed.Models {
			if m.Added != nil {
				added[int32(i)] = m.Added
			}
		}
		return added, nil
	}
	for _, owner := range b.Pipelines {
		var models []int32
		var tables []pipeline.Table
		for i := 0; i < len(b.Models) && owner.Checks.IsOn(); i++ {
			if m := b.Models[i]; b.pipelineOf(m) == owner && !m.IsEphemeral() {
				table := pipeline.Table{Name: m.Target}
				if m.Freshness != nil {
					table.Timestamp = m.Freshness.TimeColumn
				}
				models, tables = append(models, int32(i)), append(tables, table)
			}
		}
		tests, missed := pipeline.Checks(b.Config, owner, tables)
		for i, model := range models {
			added[model] = tests[i]
		}
		unmet = append(unmet, missed...)
	}
	return added, unmet
}
