package api

import (
	"maps"
	"slices"

	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/driver"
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
	list := &ExposureList{envelope("list_exposures"), []Exposure{}}
	for _, name := range slices.Sorted(maps.Keys(project.Exposures)) {
		list.Exposures = append(list.Exposures, Exposure{name, project.Exposures[name]})
	}
	return list, nil
}

// exposuresBelow names the exposures that a model or a column reaches, through any number of models.
func exposuresBelow(build *driver.Build, t tracer, start lineage.Column) []string {
	if len(build.Config.Exposures) == 0 {
		return nil
	}
	columns, reached := []lineage.Column{start}, make(plan.Selection, len(build.Models))
	if start.Name == "" {
		columns = t.Columns(start.Relation)
	}
	trace := t.Downstream(columns...)
	for _, edge := range slices.Concat(trace.Edges, trace.Conditions, []lineage.Edge{{To: start}}) {
		if !edge.To.Relation.IsSource {
			reached[edge.To.Relation.Index] = true
		}
	}
	return build.ExposuresOf(reached)
}
