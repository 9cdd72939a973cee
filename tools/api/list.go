package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/tools/driver"
	"rocky/tools/workspace"
)

// Findings is the errors that make a listing incomplete.
type Findings struct {
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
}

var graphOnly = driver.Request{Through: driver.Resolve}

// graphErrors leaves out type errors, and the variables that only a run needs.
func graphErrors(build *driver.Build) Findings {
	return Findings{diagnostics(slices.DeleteFunc(build.GraphDiagnostics(), func(d diag.Diagnostic) bool {
		return d.Severity != diag.Error || isRunVariable(build, d)
	}))}
}

func isRunVariable(build *driver.Build, d diag.Diagnostic) bool {
	if d.Code != diag.MissingVariable || d.Model == "" {
		return false
	}
	model, err := build.Find(d.Model)
	return err == nil && !build.Models[model].Misconfigured
}

// ModelList is the document of `rocky list models`.
type ModelList struct {
	Envelope
	Models []ModelEntry `json:"models"`
	Findings
}

// ModelEntry is one model.
type ModelEntry struct {
	Name        string   `json:"name"`
	Target      string   `json:"target"`
	Strategy    string   `json:"strategy"`
	DependsOn   []string `json:"depends_on"`
	HasContract bool     `json:"has_contract"`
	Path        string   `json:"path"`
}

// ListModels lists the selected models by name.
func ListModels(ctx context.Context, options Options, selection Selection) (*ModelList, error) {
	return withBuild(ctx, options, graphOnly, func(build *driver.Build) (*ModelList, error) {
		selected, err := selection.apply(build)
		if err != nil {
			return nil, err
		}
		list := &ModelList{Envelope: envelope("list_models"), Models: make([]ModelEntry, 0, len(selected)), Findings: graphErrors(build)}
		for model := range selected.All() {
			m := build.Models[model]
			list.Models = append(list.Models, ModelEntry{
				m.Name, m.Target.String(), m.Strategy, modelNames(build, build.Graph.Parents(model)), build.Contract(model) != nil, m.Path,
			})
		}
		slices.SortFunc(list.Models, func(a, b ModelEntry) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path)) })
		return list, nil
	})
}

// DependencyList is the document of `rocky list deps`.
type DependencyList struct {
	Envelope
	Model     string   `json:"model"`
	DependsOn []string `json:"depends_on"`
	// Sources holds the relations that it reads and no model builds.
	Sources []string `json:"sources"`
	Findings
}

// ListDependencies lists what a model reads.
func ListDependencies(ctx context.Context, options Options, name string) (*DependencyList, error) {
	return withBuild(ctx, options, graphOnly, func(build *driver.Build) (*DependencyList, error) {
		model, err := build.Find(name)
		if err != nil {
			return nil, err
		}
		list := &DependencyList{envelope("list_deps"), build.Models[model].Name, modelNames(build, build.Graph.Parents(model)), []string{}, graphErrors(build)}
		for source := range build.Graph.SourcesOf(model) {
			list.Sources = append(list.Sources, source.Written)
		}
		slices.Sort(list.DependsOn)
		slices.Sort(list.Sources)
		list.Sources = slices.Compact(list.Sources)
		return list, nil
	})
}

// ConsumerList is the document of `rocky list consumers`.
type ConsumerList struct {
	Envelope
	Model     string   `json:"model"`
	Consumers []string `json:"consumers"`
	Findings
}

// ListConsumers lists the models that read a model or a source.
func ListConsumers(ctx context.Context, options Options, name string) (*ConsumerList, error) {
	return withBuild(ctx, options, graphOnly, func(build *driver.Build) (*ConsumerList, error) {
		model, err := build.Find(name)
		if err != nil {
			if readers := readersOf(build, name); readers != nil {
				return &ConsumerList{envelope("list_consumers"), name, readers, graphErrors(build)}, nil
			}
			return nil, err
		}
		consumers := modelNames(build, build.Graph.Children(model))
		slices.Sort(consumers)
		return &ConsumerList{envelope("list_consumers"), build.Models[model].Name, consumers, graphErrors(build)}, nil
	})
}

// readersOf returns, sorted, the models that read a source by that name.
func readersOf(build *driver.Build, name string) (readers []string) {
	for i, m := range build.Models {
		for source := range build.Graph.SourcesOf(int32(i)) {
			if strings.EqualFold(source.Written, name) {
				readers = append(readers, m.Name)
				break
			}
		}
	}
	slices.Sort(readers)
	return readers
}

// readConfig reads rocky.toml alone, for what needs no pipeline chosen.
func readConfig(options Options) (*config.Project, error) {
	w, err := workspace.Open(options.Place, options.LookupEnv())
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if !w.HasConfig {
		return nil, workspace.ErrNoProject
	}
	_, err = w.Config.Environment(options.Environment, options.LookupEnv())
	return w.Config, err
}

// PipelineList is the document of `rocky list pipelines`.
type PipelineList struct {
	Envelope
	Pipelines []PipelineEntry `json:"pipelines"`
}

// PipelineEntry is one pipeline.
type PipelineEntry struct {
	Name          string   `json:"name"`
	Type          string   `json:"pipeline_type"`
	TargetAdapter string   `json:"target_adapter"`
	SourceAdapter string   `json:"source_adapter,omitempty"`
	DependsOn     []string `json:"depends_on"`
	Concurrency   string   `json:"concurrency"`
}

// ListPipelines lists the pipelines by name.
func ListPipelines(options Options) (*PipelineList, error) {
	project, err := readConfig(options)
	if err != nil {
		return nil, err
	}
	list := &PipelineList{Envelope: envelope("list_pipelines")}
	for _, name := range project.PipelineNames() {
		p := project.Pipelines[name]
		entry := PipelineEntry{
			Name: name, Type: p.Type, TargetAdapter: cmp.Or(project.Envs[options.Environment].Adapter, p.Target.Adapter),
			DependsOn: append([]string{}, p.DependsOn...), Concurrency: fmt.Sprint(cmp.Or(p.Execution.Concurrency, "adaptive")),
		}
		if p.Source != nil {
			entry.SourceAdapter = p.Source.Adapter
		}
		list.Pipelines = append(list.Pipelines, entry)
	}
	return list, nil
}

// AdapterList is the document of `rocky list adapters`.
type AdapterList struct {
	Envelope
	Adapters []AdapterEntry `json:"adapters"`
}

// AdapterEntry is one adapter. Its settings are as written, with no variable expanded.
type AdapterEntry struct {
	Name string `json:"name"`
	Type string `json:"adapter_type"`
	Host string `json:"host,omitempty"`
	Path string `json:"path,omitempty"`
}

// ListAdapters lists the adapters by name.
func ListAdapters(options Options) (*AdapterList, error) {
	project, err := readConfig(options)
	if err != nil {
		return nil, err
	}
	list := &AdapterList{Envelope: envelope("list_adapters")}
	for _, name := range project.AdapterNames() {
		a := project.Adapters[name]
		list.Adapters = append(list.Adapters, AdapterEntry{name, a.Type, a.Host, a.Path})
	}
	return list, nil
}

// SourceList is the document of `rocky list sources`.
type SourceList struct {
	Envelope
	Sources []SourceEntry `json:"sources"`
}

// SourceEntry is the source of one replication pipeline.
type SourceEntry struct {
	Pipeline         string   `json:"pipeline"`
	Adapter          string   `json:"adapter"`
	Catalog          string   `json:"catalog,omitempty"`
	SchemaPrefix     string   `json:"schema_prefix,omitempty"`
	DiscoveryAdapter string   `json:"discovery_adapter,omitempty"`
	Components       []string `json:"components"`
}

// ListSources lists where the replication pipelines read.
func ListSources(options Options) (*SourceList, error) {
	project, err := readConfig(options)
	if err != nil {
		return nil, err
	}
	list := &SourceList{Envelope: envelope("list_sources"), Sources: []SourceEntry{}}
	for _, name := range project.PipelineNames() {
		if p := project.Pipelines[name]; p.Type == config.Replication && p.Source != nil {
			s := p.Source
			list.Sources = append(list.Sources, SourceEntry{name, s.Adapter, s.Catalog, s.SchemaPattern.Prefix, s.Discovery.Adapter, append([]string{}, s.SchemaPattern.Components...)})
		}
	}
	return list, nil
}
