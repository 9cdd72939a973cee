package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"rocky/exec/adapter"
	"rocky/parse/config"
	"rocky/tools/driver"
	"rocky/tools/pipeline"
)

// pipelineOfType returns the one that the options name, or else the project's only one of a type.
func pipelineOfType(options Options, kind string) (string, error) {
	project, err := readConfig(options)
	if err != nil {
		return "", err
	}
	names := slices.DeleteFunc(project.PipelineNames(), func(name string) bool { return project.Pipelines[name].Type != kind })
	switch {
	case len(names) == 0:
		return "", fmt.Errorf("rocky.toml has no pipeline with type = %q", kind)
	case slices.Contains(names, options.Pipeline), options.Pipeline == "" && len(names) == 1:
		return cmp.Or(options.Pipeline, names[0]), nil
	}
	return "", fmt.Errorf("choose a %s pipeline with --pipeline: %s", kind, strings.Join(names, ", "))
}

// Snapshot runs a snapshot pipeline: the one that the options name, or else the project's only one.
func Snapshot(ctx context.Context, options Options, request RunRequest) (result *RunResult, err error) {
	if options.Pipeline, err = pipelineOfType(options, config.Snapshot); err != nil {
		return nil, err
	}
	return Run(ctx, options, request)
}

// PlanSnapshot is [Plan] for the pipeline that [Snapshot] would run.
func PlanSnapshot(ctx context.Context, options Options, request RunRequest) (result *PlanResult, err error) {
	if options.Pipeline, err = pipelineOfType(options, config.Snapshot); err != nil {
		return nil, err
	}
	return Plan(ctx, options, request)
}

// Discovery is the document of `rocky discover`.
type Discovery struct {
	Envelope
	Sources []DiscoveredSource `json:"sources"`
	Failed  []FailedSource     `json:"failed_sources,omitempty"`
	New     []string           `json:"new_sources,omitempty"`
}

// DiscoveredSource is a schema that fits the pipeline's pattern.
type DiscoveredSource struct {
	ID   string `json:"id"`
	Type string `json:"source_type"`
	// Components holds a string for each, or a list for one that takes several segments.
	Components map[string]any    `json:"components"`
	Tables     []DiscoveredTable `json:"tables"`
}

// DiscoveredTable is one of a source's.
type DiscoveredTable struct {
	Name string `json:"name"`
}

// FailedSource is a schema that has the pattern's prefix, and does not fit the rest of it.
type FailedSource struct {
	ID      string `json:"id"`
	Schema  string `json:"schema"`
	Type    string `json:"source_type"`
	Class   string `json:"error_class"`
	Message string `json:"message"`
}

// Discover lists the sources of a replication pipeline. It reads no rows.
func Discover(ctx context.Context, options Options) (result *Discovery, err error) {
	if options.Pipeline, err = pipelineOfType(options, config.Replication); err != nil {
		return nil, err
	}
	return withSettings(options, func(project *driver.Project) (*Discovery, error) {
		settings := project.Config.Pipelines[options.Pipeline]
		sources, err := project.Discover(ctx, settings)
		if err != nil {
			return nil, err
		}
		result = &Discovery{Envelope: envelope("discover"), Sources: []DiscoveredSource{}}
		for _, source := range sources {
			result.add(source)
		}
		if settings.Source.Discovery.ReportNewSources {
			result.New, err = project.State().NewSources(options.Pipeline, mapAll(sources, func(s pipeline.Source) string { return s.Schema }))
		}
		return result, err
	})
}

func (d *Discovery) add(source pipeline.Source) {
	if source.Err != nil {
		d.Failed = append(d.Failed, FailedSource{source.ID, source.Schema, source.Type, "unknown", source.Err.Error()})
		return
	}
	found := DiscoveredSource{source.ID, source.Type, map[string]any{}, []DiscoveredTable{}}
	for _, component := range source.Components {
		if found.Components[component.Name] = component.Values; !component.Variadic {
			found.Components[component.Name] = component.Values[0]
		}
	}
	for _, table := range source.Tables {
		found.Tables = append(found.Tables, DiscoveredTable{table.Name.Name})
	}
	d.Sources = append(d.Sources, found)
}

// DriftReport is the document of `rocky drift`. Its actions are those that a run would take.
type DriftReport struct {
	Envelope
	Drift Drift `json:"drift"`
}

// FindDrift compares each table that has been built with the columns that its source or its model has now.
func FindDrift(ctx context.Context, options Options, request RunRequest) (*DriftReport, error) {
	return withPlanning(ctx, options, &request, func(p *planning, warehouse adapter.Warehouse) (*DriftReport, error) {
		steps, err := p.build.CompareColumns(ctx, warehouse, p.selected)
		report := &DriftReport{envelope("drift"), Drift{Checked: len(steps), Actions: []DriftAction{}}}
		for i := range steps {
			if actions, _ := driftOf(&steps[i]); actions != nil {
				report.Drift.Drifted, report.Drift.Actions = report.Drift.Drifted+1, append(report.Drift.Actions, actions...)
			}
		}
		return report, err
	})
}
