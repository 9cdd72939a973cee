package api

import (
	"context"
	"slices"
	"time"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/driver"
)

// CompileResult is the document of `rocky compile`.
type CompileResult struct {
	Envelope
	Models          int           `json:"models"`
	ExecutionLayers int           `json:"execution_layers"`
	HasErrors       bool          `json:"has_errors"`
	Diagnostics     []Diagnostic  `json:"diagnostics"`
	Stages          Stages        `json:"stages"`
	Timings         Timings       `json:"compile_timings"`
	Details         []ModelDetail `json:"models_detail"`
}

// Timings is wall-clock time, under the names that Rocky's clients read.
type Timings struct {
	ProjectLoad   int64 `json:"project_load_ms"`
	SemanticGraph int64 `json:"semantic_graph_ms"`
	Typecheck     int64 `json:"typecheck_ms"`
	// JoinKeys and Contracts are part of Typecheck, and not measured apart.
	JoinKeys  int64 `json:"typecheck_join_keys_ms"`
	Contracts int64 `json:"contracts_ms"`
	Total     int64 `json:"total_ms"`
}

// ModelDetail is what a model declares.
type ModelDetail struct {
	Name           string            `json:"name"`
	Strategy       *config.Strategy  `json:"strategy"`
	Target         Target            `json:"target"`
	DependsOn      []string          `json:"depends_on,omitempty"`
	Tags           map[string]string `json:"tags,omitempty"`
	Freshness      *config.Freshness `json:"freshness,omitempty"`
	ContractSource string            `json:"contract_source,omitempty"`
}

// Target is a table's full name.
type Target struct {
	Catalog string `json:"catalog"`
	Schema  string `json:"schema"`
	Name    string `json:"table"`
}

// Compile checks the whole project, and reports on the selected models.
func Compile(ctx context.Context, options Options, selection Selection) (*CompileResult, error) {
	start := time.Now()
	return withBuild(ctx, options, fullCompile, func(build *driver.Build) (*CompileResult, error) {
		return compileResult(build, selection, start)
	})
}

func compileResult(build *driver.Build, selection Selection, start time.Time) (*CompileResult, error) {
	selected, err := selection.apply(build)
	if err != nil {
		return nil, err
	}
	found := relevant(build, selected)
	result := &CompileResult{
		Envelope: envelope("compile"), HasErrors: found.HasErrors(), Diagnostics: diagnostics(found),
		Stages: stages(build, driver.Lint), Details: make([]ModelDetail, 0, len(selected)),
	}
	plain := map[string]*config.Strategy{}
	for _, layer := range build.Graph.Layers {
		before := len(result.Details)
		for _, model := range layer {
			if selected[model] {
				result.Details = append(result.Details, modelDetail(build, model, plain))
			}
		}
		if len(result.Details) > before {
			result.ExecutionLayers++
		}
	}
	result.Models = len(result.Details)
	result.Timings = Timings{
		ProjectLoad:   build.Tally(driver.Parse).Time.Milliseconds(),
		SemanticGraph: build.Tally(driver.Resolve).Time.Milliseconds(),
		Typecheck:     build.Tally(driver.Typecheck).Time.Milliseconds(),
		Total:         time.Since(start).Milliseconds(),
	}
	return result, nil
}

// relevant returns the diagnostics of the selected models, and the errors that keep them from being built.
func relevant(build *driver.Build, selected plan.Selection) diag.List {
	if !slices.Contains(selected, false) {
		return build.Diagnostics
	}
	names := map[string]bool{"": true}
	for model := range selected.All() {
		names[build.Models[model].Name] = true
	}
	found := build.Blockers(selected)
	for _, d := range build.Diagnostics {
		if d.Severity != diag.Error && names[d.Model] {
			found = append(found, d)
		}
	}
	found.Sort()
	return found
}

// modelDetail shares one value, kept in plain, among the models whose strategy is only a name.
func modelDetail(build *driver.Build, model int32, plain map[string]*config.Strategy) ModelDetail {
	m := build.Models[model]
	detail := ModelDetail{Name: m.Name, Strategy: m.Options, Target: Target(m.Target), Freshness: m.Freshness, DependsOn: modelNames(build, build.Graph.Parents(model))}
	if detail.Strategy == nil {
		if plain[m.Strategy] == nil {
			plain[m.Strategy] = &config.Strategy{Type: m.Strategy}
		}
		detail.Strategy = plain[m.Strategy]
	}
	if len(m.Tags) > 0 {
		detail.Tags = make(map[string]string, len(m.Tags))
		for _, tag := range m.Tags {
			detail.Tags[tag.Key] = tag.Value
		}
	}
	if contract := build.Contract(model); contract != nil && contract.Explicit {
		detail.ContractSource = "explicit"
	} else if contract != nil {
		detail.ContractSource = "auto"
	}
	return detail
}
