package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rocky/exec/adapter"
	"rocky/exec/compare"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/tools/driver"
	"rocky/typecheck/change"
)

// Comparing says how rows are compared.
type Comparing struct {
	// Key says which row is which, in place of each model's declared key.
	Key []string
	// Samples is the most rows to show of each kind of difference.
	Samples int
}

// keys returns the candidates for a model's key.
func (c Comparing) keys(build *driver.Build, model int32) [][]string {
	if c.Key != nil {
		return [][]string{c.Key}
	}
	m := build.Models[model]
	if m.Strategy == config.Snapshot { // only its open versions are compared
		return [][]string{m.Options.UniqueKey}
	}
	return m.Keys
}

func (c Comparing) compare(ctx context.Context, build *driver.Build, session adapter.Session, model int32, request compare.Request) (*compare.Difference, error) {
	d, _ := build.Dialect() // the warehouse is open
	m := build.Models[model]
	if request.Keys, request.Samples = c.keys(build, model), c.Samples; m.Strategy == config.Snapshot { // they hold the times of runs
		request.Ignored = m.Options.VersionColumns().Names()
	}
	build.Progress("comparing "+m.Name, 0, 0)
	difference, err := compare.Run(ctx, session, d, request)
	if err != nil {
		return nil, fmt.Errorf("comparing the rows of %s: %w", m.Name, err)
	}
	if c.Key != nil && len(difference.Key) == 0 && difference.Added+difference.Removed > 0 {
		return nil, fmt.Errorf("--key is no key of %s: a column of it is missing, or its values repeat", m.Name)
	}
	return difference, nil
}

// DataDiffRequest says what to compare the working tree with.
type DataDiffRequest struct {
	// Ref is a git ref. With none it is the main branch.
	Ref string
	// Selection narrows the models that the change affects.
	Selection
	Partitions plan.Partitions
	Comparing
}

// DataDiff is the document of `rocky diff`.
type DataDiff struct {
	Envelope
	Base   string      `json:"base_commit"`
	Models []ModelData `json:"models"`
	// Exposures read a model whose rows or columns differ.
	Exposures []string `json:"exposures"`
	Markdown  string   `json:"markdown"`
}

// ModelData is what a change does to one model's rows.
type ModelData struct {
	Model string `json:"model"`
	// Status is added, removed, changed or same. Only the last two have a difference.
	Status string `json:"status"`
	*compare.Difference
}

// DiffData builds the models that a change affects twice, from the same sources: as they were where HEAD left a ref,
// and as they are now. It writes no table that outlasts it.
func DiffData(ctx context.Context, options Options, request DataDiffRequest) (*DataDiff, error) {
	return withBuild(ctx, options, driver.Request{Through: driver.Lint, Refresh: true}, func(head *driver.Build) (*DataDiff, error) {
		selected, err := request.apply(head)
		if err != nil {
			return nil, err
		}
		result := &DataDiff{Envelope: envelope("diff"), Models: []ModelData{}, Exposures: []string{}}
		err = head.WithStates(request.Ref, func(base *driver.Build, commit string, states []change.State) error {
			result.Base = commit
			d := &differ{DataDiffRequest: request, DataDiff: result, base: base, head: head, shown: selected, affected: make(plan.Selection, len(selected))}
			return d.run(ctx, states)
		})
		result.Markdown = result.markdown()
		return result, err
	})
}

type differ struct {
	DataDiffRequest
	*DataDiff
	base, head *driver.Build
	// affected is what is built: those of shown that the change reaches, and the models on its way to them.
	shown, affected plan.Selection
}

func (d *differ) run(ctx context.Context, states []change.State) error {
	needed := slices.Clone(d.shown)
	for _, layer := range slices.Backward(d.head.Graph.Layers) {
		for _, model := range layer {
			d.affected[model] = needed[model] && states[model] >= change.Affected
			for _, parent := range d.head.Graph.Parents(model) {
				needed[parent] = needed[parent] || d.affected[model]
			}
		}
	}
	var was plan.Selection
	if d.base != nil {
		was = make(plan.Selection, len(d.base.Models))
		for i, m := range d.base.Models {
			if model, err := d.head.Find(m.Name); err == nil {
				was[i] = d.affected[model]
			} else if !m.IsEphemeral() && !slices.Contains(d.shown, false) {
				d.Models = append(d.Models, ModelData{Model: m.Name, Status: "removed"})
			}
		}
	}
	if !slices.Contains(d.affected, true) {
		return nil
	}
	return d.head.WithWorkshop(ctx, func(workshop *driver.Workshop) (err error) {
		options := plan.Options{Now: time.Now(), Partitions: d.Partitions}
		if d.base != nil {
			workshop.Afresh = d.head.SourcesReadOtherwise(d.base.Project)
		}
		var before, after map[string]ident.Table
		if after, err = workshop.Build(ctx, d.head, "new", d.affected, options); err != nil {
			return err
		}
		if slices.Contains(was, true) {
			if before, err = workshop.Build(ctx, d.base, "old", was, options); err != nil {
				return fmt.Errorf("the models cannot be built as they were at %.12s: %v", d.Base, err) //nolint:errorlint // its diagnostics point into files that the user does not have
			}
		}
		return driver.WithSession(ctx, workshop, func(session adapter.Session) error { return d.compareAll(ctx, session, before, after) })
	})
}

func (d *differ) compareAll(ctx context.Context, session adapter.Session, before, after map[string]ident.Table) (err error) {
	quote, differing := d.head.Project.Settings.Dialect.QuoteTable, make(plan.Selection, len(d.affected))
	for _, model := range slices.Concat(d.head.Graph.Layers...) {
		m := d.head.Models[model]
		if !d.affected[model] || !d.shown[model] || m.IsEphemeral() {
			continue
		}
		data := ModelData{Model: m.Name, Status: "added"}
		if old, existed := before[m.Name]; existed {
			if data.Difference, err = d.compare(ctx, d.head, session, model, compare.Request{Before: quote(old), After: quote(after[m.Name])}); err != nil {
				return err
			}
			if data.Status = "changed"; data.Same() {
				data.Status = "same"
			}
		}
		d.Models, differing[model] = append(d.Models, data), data.Status != "same"
	}
	d.Exposures = append(d.Exposures, d.head.ExposuresOf(differing)...)
	return nil
}

// Comparison is the document of `rocky compare` and `rocky branch compare`.
type Comparison struct {
	Envelope
	Filter   string          `json:"filter"`
	Compared int             `json:"tables_compared"`
	Passed   int             `json:"tables_passed"`
	Warned   int             `json:"tables_warned"`
	Failed   int             `json:"tables_failed"`
	Verdict  string          `json:"overall_verdict"`
	Results  []ComparedTable `json:"results"`
}

// ComparedTable is one table that was built aside, against the model's own. It passes only if they are the same.
type ComparedTable struct {
	Model           string   `json:"model"`
	Production      string   `json:"production_table"`
	Shadow          string   `json:"shadow_table"`
	Verdict         string   `json:"verdict"`
	CountsMatch     bool     `json:"row_count_match"`
	ProductionCount int64    `json:"production_count"`
	ShadowCount     int64    `json:"shadow_count"`
	CountPercent    float64  `json:"row_count_diff_pct"`
	SchemasMatch    bool     `json:"schema_match"`
	SchemaChanges   []string `json:"schema_diffs"`
	// Difference is nil where the model has no table of its own yet.
	Difference *compare.Difference `json:"difference"`
}

// CompareAside compares each selected model's table with the one that a shadow run or a branch has built.
func CompareAside(ctx context.Context, options Options, request RunRequest, how Comparing) (*Comparison, error) {
	request.Shadow = request.Branch == ""
	return withPlanning(ctx, options, &request, func(p *planning, warehouse adapter.Warehouse) (*Comparison, error) {
		state, err := warehouse.State(ctx)
		if err != nil {
			return nil, err
		}
		result := &Comparison{Envelope: envelope("compare"), Filter: request.Filter, Verdict: "pass"}
		existing, syntax := p.build.ExistingAt(state), p.build.Project.Settings.Dialect
		err = driver.WithSession(ctx, warehouse, func(session adapter.Session) (err error) {
			for model := range p.selected.All() {
				m := p.build.Models[model]
				aside := p.options.Route.Aside(m.Target, syntax.Case)
				if m.IsEphemeral() || existing(aside).Kind == plan.Nothing {
					continue
				}
				table := ComparedTable{Model: m.Name, Production: m.Target.String(), Shadow: aside.String(), SchemaChanges: []string{"the table is new"}}
				if existing(m.Target).Kind != plan.Nothing {
					table.Difference, err = how.compare(ctx, p.build, session, model, compare.Request{Before: syntax.QuoteTable(m.Target), After: syntax.QuoteTable(aside)})
				}
				if err != nil {
					return err
				}
				result.add(table)
			}
			return nil
		})
		if result.Compared == 0 {
			err = cmp.Or(err, errors.New("no selected model has been built aside there; run `rocky run` with --shadow or --branch first"))
		}
		return result, err
	})
}

func (c *Comparison) add(table ComparedTable) {
	d := table.Difference
	if d != nil {
		table.ProductionCount, table.ShadowCount, table.CountsMatch = d.RowsBefore, d.RowsAfter, d.RowsBefore == d.RowsAfter
		table.CountPercent, table.SchemasMatch, table.SchemaChanges = 100*float64(d.RowsAfter-d.RowsBefore)/float64(max(1, d.RowsBefore)), len(d.Schema) == 0, d.Schema
	}
	switch {
	case d == nil:
		table.Verdict, c.Warned = "warn", c.Warned+1
	case d.Same():
		table.Verdict, c.Passed = "pass", c.Passed+1
	default:
		table.Verdict, c.Failed = "fail", c.Failed+1
	}
	if c.Verdict != "fail" && table.Verdict != "pass" {
		c.Verdict = table.Verdict
	}
	c.Compared, c.Results = c.Compared+1, append(c.Results, table)
}
