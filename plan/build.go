package plan

import (
	"fmt"
	"slices"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/resolve"
)

type planner struct {
	Inputs
	plan     Plan
	fold     ident.Case
	existing map[ident.Table]Existing
	schemas  map[ident.Table]bool
	// waits holds, for each model, the steps that stand between the start of the run and its rows.
	waits    [][]int32
	progress []progress
	// used is the selected models and those inlined in them, and stepped is those that get a step.
	used, stepped Selection
	// versions is nil unless the run skips what is unchanged.
	versions []version
	// postponed holds, by model, other models' tests that must wait for its rows.
	postponed map[int32][]postponedTest
	named     map[string]int32
	// partitioned is set once a model with partitions is planned.
	partitioned bool
	// reading is set where no run will load a source first.
	reading bool
}

type progress uint8

const (
	unplanned progress = iota
	planning
	planned
)

func newPlanner(in *Inputs) *planner {
	p := &planner{Inputs: *in, fold: in.Settings.Dialect.Case, existing: map[ident.Table]Existing{}, schemas: map[ident.Table]bool{}}
	// Not every warehouse has its default schema from the start.
	p.schemas[p.fold.TableKey(ident.Table{Catalog: in.Settings.Catalog, Schema: in.Settings.Schema})] = in.State == nil || in.State.Schemas == nil
	if in.State != nil {
		for _, relation := range in.State.Relations {
			p.existing[p.fold.TableKey(relation.Name)] = relation
		}
		for _, schema := range in.State.Schemas {
			p.schemas[p.fold.TableKey(schema)] = true
		}
	}
	return p
}

// Build plans the selected models.
func Build(in *Inputs) *Plan {
	p := newPlanner(in)
	p.waits, p.progress, p.postponed = make([][]int32, len(in.Models)), make([]progress, len(in.Models)), map[int32][]postponedTest{}
	p.route()
	if p.chooseSteps(); in.SkipUnchanged && in.State != nil {
		p.skipUnchanged()
	}
	for _, layer := range in.Graph.Layers {
		for _, model := range layer {
			p.visit(model)
		}
	}
	p.refuseIdleFlags()
	p.plan.Hooks = p.Hooks
	return &p.plan
}

// chooseSteps picks the selected models that are stored, and the ephemeral ones that are used and have checks.
func (p *planner) chooseSteps() {
	p.stepped = make(Selection, len(p.Models))
	p.used = p.WithInlined(p.Selected)
	for model := range p.used.All() {
		p.stepped[model] = !p.Models[model].IsEphemeral() || p.isChecked(model)
	}
}

// WithInlined returns some models with the ephemeral ones that they use.
func (p *Compiled) WithInlined(selected Selection) Selection {
	used := slices.Clone(selected)
	for _, layer := range slices.Backward(p.Graph.Layers) {
		for _, model := range layer {
			for _, parent := range p.Graph.Parents(model) {
				used[parent] = used[parent] || used[model] && p.Models[parent].IsEphemeral()
			}
		}
	}
	return used
}

// visit plans a model after all that it waits for.
func (p *planner) visit(model int32) {
	if p.progress[model] != unplanned {
		return
	}
	p.progress[model] = planning
	// A model that is not built still passes on its parents' order: it may be a view of them.
	for _, parent := range p.Graph.Parents(model) {
		p.waitFor(model, parent)
	}
	var tests []Test
	if p.stepped[model] {
		tests = p.tests(model)
	}
	slices.Sort(p.waits[model])
	if p.waits[model] = slices.Compact(p.waits[model]); p.stepped[model] {
		p.addStep(model, tests)
	}
	p.progress[model] = planned
}

func (p *planner) waitFor(model, other int32) {
	p.visit(other)
	p.waits[model] = append(p.waits[model], p.waits[other]...)
}

func (p *planner) refuse(m *parse.Model, code diag.Code, help, format string, args ...any) {
	p.plan.Refusals = append(p.plan.Refusals, about(m, code, help, format, args...))
}

func (p *planner) warn(m *parse.Model, code diag.Code, help, format string, args ...any) {
	p.plan.Warnings = append(p.plan.Warnings, about(m, code, help, format, args...))
}

func about(m *parse.Model, code diag.Code, help, format string, args ...any) diag.Diagnostic {
	finding := diag.New(code, diag.Location{File: m.Path}, format, args...).WithHelp(help)
	finding.Model = m.Name
	return finding
}

func (p *planner) addStep(model int32, tests []Test) {
	m := p.Models[model]
	step := Step{Strategy: m.Strategy, Reason: "its rows are checked, and not stored", After: p.waits[model], Work: Work{
		Query:  p.query(model, func(parent int32) bool { return p.Models[parent].IsEphemeral() }),
		Target: m.Target, Contract: p.Contracts[model], Tests: tests,
	}}
	if m.Hooks != nil {
		step.Hooks = *m.Hooks
	}
	if !m.IsEphemeral() {
		p.store(model, &step)
	}
	if p.Scratch {
		step.Claim, step.Records, step.Forget, step.Hooks = nil, nil, false, *ownTableOnly(&step.Hooks)
	}
	if p.State != nil {
		p.needParents(model)
		p.warnOfLeftovers(model)
	}
	p.waits[model] = []int32{int32(len(p.plan.Steps))}
	p.plan.Steps = append(p.plan.Steps, step)
}

// store decides what the step leaves at the target, and refuses to destroy what is not ours.
func (p *planner) store(model int32, step *Step) {
	m := p.Models[model]
	existing := p.existing[p.fold.TableKey(m.Target)]
	step.Kind, step.Existing = Table, existing.Kind
	if m.Strategy == config.View {
		step.Kind = View
	}
	switch {
	case existing.Kind == Nothing:
		step.Reason = "it does not exist yet"
	case existing.Kind != step.Kind:
		step.Reason = fmt.Sprintf("it is a %s, and must become a %s", existing.Kind, step.Kind)
	case p.versions != nil:
		step.Reason = p.versions[model].changed
	default:
		step.Reason = "it is rebuilt on every run"
	}
	switch {
	case p.Route.Promote:
		p.promote(m, existing, step)
	case config.IsIncremental(m.Strategy):
		p.accumulate(model, existing, step)
	case m.Strategy != config.FullRefresh && m.Strategy != config.View:
		p.refuse(m, diag.Unsupported, "use another strategy, or leave the model out with --exclude", "the %s strategy is not supported yet", m.Strategy)
	case existing.Records != nil:
		p.discard(m, existing, step)
	}
	if limit := p.Settings.Dialect.NameLimit; limit > 0 && max(len(m.Target.Schema), len(m.Target.Name)) > limit {
		p.refuse(m, diag.Unsupported, "give it a shorter name under [target]", "%q writes %s, and the warehouse would cut that name to %d bytes", m.Name, m.Target, limit)
	}
	p.claim(model, existing, step)
	p.reattach(model, existing, step)
	p.needSchema(m)
	if existing.Kind != Nothing && !existing.Owned && !p.Adopt {
		p.refuse(m, diag.ForeignTarget, "give the model another target, or pass --adopt once to replace it",
			"%q would replace the %s %s, which rocky did not build", m.Name, existing.Kind, existing.Name)
	}
}

// claim keeps the warehouse's record true. A build whose inputs are not known clears those of the last.
func (p *planner) claim(model int32, existing Existing, step *Step) {
	claim := Claim{Model: p.Models[model].Name, Environment: p.Environment}
	if p.versions != nil {
		claim.Inputs, claim.Version = p.versions[model].Inputs, p.versions[model].Version
	}
	if p.State != nil && (!existing.Owned || existing.Claim != claim) {
		step.Claim, step.Claimed = &claim, existing.Owned
	}
}

func (p *planner) needSchema(m *parse.Model) {
	schema := ident.Table{Catalog: m.Target.Catalog, Schema: m.Target.Schema}
	key := p.fold.TableKey(schema)
	if p.schemas[key] {
		return
	}
	p.schemas[key] = true
	switch {
	case p.State != nil && !slices.ContainsFunc(p.State.Schemas, func(s ident.Table) bool { return p.fold.Equal(s.Catalog, schema.Catalog) }):
		p.refuse(m, diag.UnknownCatalog, fmt.Sprintf("remove catalog from [target]: it then follows the database, which is %q", p.Settings.Catalog),
			"%q writes %s, but the warehouse has no catalog %q", m.Name, m.Target, schema.Catalog)
	case p.CreateSchemas:
		p.plan.Schemas = append(p.plan.Schemas, schema)
	case p.State != nil:
		p.refuse(m, diag.UnknownCatalog, "create it, or remove auto_create_schemas = false", "%q writes %s, but there is no schema %q", m.Name, m.Target, schema.Schema)
	}
}

// needParents refuses a step that would read what is not there.
func (p *planner) needParents(model int32) {
	m := p.Models[model]
	p.walkReads(model, func(parent int32) bool {
		read := p.Models[parent]
		if !read.IsEphemeral() && !p.Selected[parent] && !p.isBuilt(parent) {
			p.refuse(m, diag.UnknownRelation, fmt.Sprintf("build them together: --select +%s", m.Name), "%q reads %q, which is not selected and has not been built", m.Name, read.Name)
		}
		return read.IsEphemeral()
	}, p.needSources)
	p.needSources(model)
}

// warnOfLeftovers names the tables that a model reads as if they were models, and whose model is gone.
func (p *planner) warnOfLeftovers(model int32) {
	m := p.Models[model]
	for read, link := range p.Graph.Nodes[model].Links {
		if link.Kind != resolve.ToSource || len(m.Reads[read]) > 1 {
			continue
		}
		if table := p.Graph.Sources[link.Index].Relation.Name; p.existing[p.fold.TableKey(table)].isOfModel() {
			p.warn(m, diag.UnseenRelation, "if the model was renamed, use its new name; if the table is a source now, name it with its schema",
				"%q reads %s, which an earlier run built and no model builds now", m.Name, table)
		}
	}
}

func (p *planner) isBuilt(model int32) bool {
	return p.existing[p.fold.TableKey(p.Models[model].Target)].Kind != Nothing
}
