package api

import (
	"context"
	"slices"
	"sync"
	"time"

	"rocky/artifacts/diag"
	"rocky/tools/driver"
	"rocky/typecheck/lineage"
)

// View answers reads about one compile of the whole project, for any number of goroutines.
// A method that has the name of an operation gives that operation's document.
type View struct {
	build    *driver.Build
	lineage  func() *lineage.Graph
	findings func() map[string]diag.List // by model
}

// NewView reads a build that does not change, such as a [driver.Session] gives.
func NewView(build *driver.Build) *View {
	return &View{
		build:   build,
		lineage: sync.OnceValue(func() *lineage.Graph { return build.Lineage().Fork() }),
		findings: sync.OnceValue(func() map[string]diag.List {
			byModel := map[string]diag.List{}
			for _, d := range build.Diagnostics {
				byModel[d.Model] = append(byModel[d.Model], d)
			}
			return byModel
		}),
	}
}

// WithView compiles a project, and lends it to use.
func WithView[T any](ctx context.Context, options Options, use func(*View) (*T, error)) (*T, error) {
	return withBuild(ctx, options, fullCompile, func(build *driver.Build) (*T, error) { return use(NewView(build)) })
}

func (v *View) tracer() tracer { return tracer{v.lineage().Fork(), v.build} }

// Count returns the number of models.
func (v *View) Count() int { return len(v.build.Models) }

// Compile is [Compile] of every model.
func (v *View) Compile() (*CompileResult, error) {
	return compileResult(v.build, Selection{}, time.Now())
}

// Graph is [Graph] of every model.
func (v *View) Graph() (*DAG, error) { return graph(v.build, Selection{}, false) }

// Lineage is [Lineage].
func (v *View) Lineage(request LineageRequest) (*LineageResult, error) {
	return v.tracer().trace(request)
}

// ColumnLineage returns that of every model.
func (v *View) ColumnLineage() *DAGLineage {
	return v.tracer().dagLineage(slices.Concat(v.build.Graph.Layers...))
}

// Select returns the names of the models that some selectors choose, parents first.
func (v *View) Select(selection Selection) ([]string, error) {
	selected, err := selection.apply(v.build)
	if err != nil {
		return nil, err
	}
	names := []string{}
	for _, layer := range v.build.Graph.Layers {
		for _, model := range layer {
			if selected[model] {
				names = append(names, v.build.Models[model].Name)
			}
		}
	}
	return names, nil
}

// Diagnostics returns every finding, sorted by place.
func (v *View) Diagnostics() []Diagnostic { return diagnostics(v.build.Diagnostics) }

// Layers holds the models' names. Each comes in a later layer than its parents.
type Layers struct {
	Layers [][]string `json:"layers"`
	Total  int        `json:"total_models"`
}

// Layers returns them.
func (v *View) Layers() (*Layers, error) {
	return &Layers{mapAll(v.build.Graph.Layers, func(layer []int32) []string { return modelNames(v.build, layer) }), v.Count()}, nil
}

// ModelIndex lists the models, in the order of their files.
type ModelIndex struct {
	Count  int            `json:"count"`
	Models []IndexedModel `json:"models"`
}

// IndexedModel is one of them.
type IndexedModel struct {
	Name        string   `json:"name"`
	Columns     int      `json:"columns"`
	ColumnNames []string `json:"column_names"`
	HasStar     bool     `json:"has_star"`
	Upstream    []string `json:"upstream"`
	Downstream  []string `json:"downstream"`
}

// Models returns the index.
func (v *View) Models() (*ModelIndex, error) {
	b, index := v.build, &ModelIndex{v.Count(), make([]IndexedModel, v.Count())}
	for model := range int32(v.Count()) {
		checked := b.Checked(model)
		names := make([]string, len(checked.Schema.Columns))
		for i, column := range checked.Schema.Columns {
			names[i] = column.Name
		}
		index.Models[model] = IndexedModel{b.Models[model].Name, len(names), names, checked.HasStar, modelNames(b, b.Graph.Parents(model)), modelNames(b, b.Graph.Children(model))}
	}
	return index, nil
}
