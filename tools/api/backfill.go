package api

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/exec/state"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/driver"
)

// BackfillRequest says what to build again.
type BackfillRequest struct {
	Models []string
	// FromLastRun takes the models that the last run failed on.
	FromLastRun  bool
	NoDownstream bool
	// FullRefresh discards the rows of the incremental models among them. Snapshots further down are then left out.
	FullRefresh bool
	Partitions  plan.Partitions
}

// Backfill is the document of `rocky backfill`.
type Backfill struct {
	*PlanResult
	Trigger        string          `json:"trigger"`
	Seeds          []string        `json:"seed_models"`
	Layers         [][]string      `json:"execution_layers"`
	PartitionScope *PartitionScope `json:"partition_scope,omitempty"`
	Cost           struct {
		Basis      string      `json:"basis"`
		IsEstimate bool        `json:"is_estimate"`
		Models     []ModelCost `json:"per_model"`
	} `json:"cost_estimate"`
	RequiresReview bool     `json:"requires_review"`
	ReviewCommand  string   `json:"review_command"`
	ApplyCommand   string   `json:"apply_command"`
	Message        string   `json:"message"`
	Warnings       []string `json:"warnings,omitempty"`
}

// PartitionScope is the range that a backfill covers, and the models that have partitions.
type PartitionScope struct {
	From   string   `json:"from,omitempty"`
	To     string   `json:"to,omitempty"`
	Models []string `json:"models"`
}

// ModelCost is how long a model took when the last run built it.
type ModelCost struct {
	Model      string `json:"model_name"`
	DurationMS int64  `json:"duration_ms,omitempty"`
	RunID      string `json:"source_run_id,omitempty"`
}

// PlanBackfill stores a plan that builds some models again, with all that reads them.
func PlanBackfill(ctx context.Context, options Options, request BackfillRequest) (*Backfill, error) {
	result := &Backfill{Trigger: "manual", Seeds: request.Models}
	last, err := findRun(options, driver.Latest)
	switch {
	case request.FromLastRun == (len(request.Models) > 0):
		return nil, errors.New("name the models to backfill, or else pass --from-last-run")
	case request.FromLastRun && err != nil:
		return nil, err
	case request.FromLastRun:
		for _, m := range last.Models {
			if m.Status == exec.Failed.String() {
				result.Trigger, result.Seeds = "last_run_failure", append(result.Seeds, m.Name)
			}
		}
		if result.Seeds == nil {
			return nil, fmt.Errorf("no model failed in %s", last.ID)
		}
	}
	run := &RunRequest{Partitions: request.Partitions, FullRefresh: request.FullRefresh}
	for _, name := range result.Seeds {
		if run.Select = append(run.Select, name); !request.NoDownstream {
			run.Select = append(run.Select, name+"+")
		}
	}
	result.PlanResult, err = storePlan(ctx, options, run, driver.BackfillPlan, func(p *planning, warehouse adapter.Warehouse) (*driver.Emitted, error) {
		result.scope(p, request.Partitions)
		return p.emit(ctx, warehouse)
	})
	if err != nil {
		return nil, err
	}
	result.estimate(last)
	result.Envelope, result.ApplyCommand, result.ReviewCommand = envelope("backfill"), "rocky apply "+result.PlanID, "rocky review "+result.PlanID+" --approve"
	result.RequiresReview = result.Policy != nil && result.Policy.Effect == config.RequireReview
	result.Message = fmt.Sprintf("the plan builds %d models again", len(result.Models))
	return result, nil
}

// scope leaves out the models further down that would get their rows a second time.
func (b *Backfill) scope(p *planning, partitions plan.Partitions) {
	for _, layer := range p.build.Graph.Layers {
		var names []string
		for _, model := range layer {
			switch m := p.build.Models[model]; {
			case !p.selected[model] || m.IsEphemeral():
			case m.Strategy == config.Snapshot && p.options.FullRefresh && !slices.Contains(b.Seeds, m.Name):
				p.selected[model], b.Warnings = false, append(b.Warnings, m.Name+" is left out, as it would lose its history")
			case m.Strategy == config.Append && !slices.Contains(b.Seeds, m.Name):
				p.selected[model], b.Warnings = false, append(b.Warnings, m.Name+" is left out, as it would add its rows again")
			case m.Options != nil && m.Options.IsPartitioned():
				if b.PartitionScope == nil {
					b.PartitionScope = &PartitionScope{From: partitions.From, To: partitions.To}
				}
				b.PartitionScope.Models = append(b.PartitionScope.Models, m.Name)
				fallthrough
			default:
				names = append(names, m.Name)
			}
		}
		if names != nil {
			b.Layers = append(b.Layers, names)
		}
	}
}

func (b *Backfill) estimate(last *state.Run) {
	b.Cost.Basis, b.Cost.IsEstimate = "the time that each model took in the last run", true
	for _, name := range b.Models {
		cost := ModelCost{Model: name}
		for i := 0; last != nil && i < len(last.Models); i++ {
			if m := &last.Models[i]; m.Name == name && m.Status == exec.Built.String() {
				cost.DurationMS, cost.RunID = m.DurationMS, last.ID
			}
		}
		b.Cost.Models = append(b.Cost.Models, cost)
	}
}
