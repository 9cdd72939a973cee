package api

import (
	"maps"
	"slices"

	"rocky/parse/config"
	"rocky/plan"
	"rocky/typecheck/lineage"
)

// ExposureList is the document of `rocky list exposures`.
type ExposureList struct {
	Envelope
	Exposures []Exposure `json:"exposures"`
}

// Exposure is something outside the project that reads its tables.
type Exposure struct {
	Name string `json:"name"`
	*config.Exposure
}

// ListExposures lists them by name.
func ListExposures(options Options) (*ExposureList, error) {
	project, err := readConfig(options)
	if err != nil {
		return nil, err
	}
	return &ExposureList{envelope("list_exposures"), exposuresOf(project)}, nil
}

func exposuresOf(project *config.Project) []Exposure {
	return mapAll(slices.Sorted(maps.Keys(project.Exposures)), func(name string) Exposure { return Exposure{name, project.Exposures[name]} })
}

// exposuresBelow names the exposures that a model or a column reaches, through any number of models.
func (t tracer) exposuresBelow(start lineage.Column) []string {
	build := t.build
	if len(build.Config.Exposures) == 0 {
		return nil
	}
	columns, reached := []lineage.Column{start}, make(plan.Selection, len(build.Models))
	if start.Name == "" {
		columns = t.Columns(start.Relation)
	}
	trace := t.Downstream(columns...)
	for _, edge := range slices.Concat(trace.Edges, trace.Conditions, []lineage.Edge{{To: start}}) {
		if !edge.To.IsSource {
			reached[edge.To.Index] = true
		}
	}
	return build.ExposuresOf(reached)
}
