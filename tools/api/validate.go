package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/tools/driver"
)

// Validation is the document of `rocky validate`.
type Validation struct {
	Envelope
	Valid     bool             `json:"valid"`
	Adapters  []AdapterStatus  `json:"adapters"`
	Pipelines []PipelineStatus `json:"pipelines"`
	Models    ModelsStatus     `json:"models"`
	Messages  []Message        `json:"messages"`
	// Diagnostics repeats the errors among the messages, with their places.
	Diagnostics []Diagnostic `json:"diagnostics"`

	found diag.List
}

// AdapterStatus is the verdict on one adapter.
type AdapterStatus struct {
	Name string `json:"name"`
	Type string `json:"adapter_type"`
	OK   bool   `json:"ok"`
}

// PipelineStatus is the verdict on one pipeline.
type PipelineStatus struct {
	Name            string `json:"name"`
	Type            string `json:"pipeline_type"`
	Strategy        string `json:"strategy"`
	CatalogTemplate string `json:"catalog_template"`
	SchemaTemplate  string `json:"schema_template"`
	OK              bool   `json:"ok"`
}

// ModelsStatus is the verdict on the models.
type ModelsStatus struct {
	Found    bool `json:"found"`
	Count    int  `json:"count"`
	DAGValid bool `json:"dag_valid"`
}

// Message is one check's outcome. Its severity is ok, warn or error.
type Message struct {
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Message  string `json:"message"`
	File     string `json:"file,omitempty"`
}

// Validate checks rocky.toml, the models' config and syntax, and the graph. It connects to nothing.
func Validate(ctx context.Context, options Options) (*Validation, error) {
	v := &Validation{Envelope: envelope("validate"), Adapters: []AdapterStatus{}, Pipelines: []PipelineStatus{}}
	project, err := readConfig(options)
	if found, ok := errors.AsType[diag.List](err); ok {
		v.add(found)
	} else if err != nil {
		return nil, err
	} else {
		v.note("ok", "V001", "Config syntax valid")
		v.checkAdapters(ctx, project, options)
		v.checkPipelines(ctx, project, options)
	}
	v.Valid = !slices.ContainsFunc(v.Messages, func(m Message) bool { return m.Severity == "error" })
	v.Diagnostics = diagnostics(v.found)
	return v, ctx.Err()
}

func (v *Validation) note(severity, code, format string, args ...any) {
	v.Messages = append(v.Messages, Message{Severity: severity, Code: code, Message: fmt.Sprintf(format, args...)})
}

func (v *Validation) add(found diag.List) {
	for _, d := range found {
		if d.Severity == diag.Error && !slices.Contains(v.found, d) {
			v.found = append(v.found, d)
			v.Messages = append(v.Messages, Message{"error", string(d.Code), strings.TrimSuffix(d.Message+"; "+d.Help, "; "), d.At.File})
		}
	}
}

// checkAdapters only warns of an unset variable: the adapter may be that of another environment.
func (v *Validation) checkAdapters(ctx context.Context, project *config.Project, options Options) {
	for _, name := range project.AdapterNames() {
		adapter := project.Adapters[name]
		unset := project.Unset(adapter, options.LookupEnv())
		for _, d := range unset {
			v.note("warn", "V011", "adapter.%s: %s", name, d.Message)
		}
		_, unknown := options.DriverOf(ctx, project, adapter)
		if found, _ := errors.AsType[diag.List](unknown); found != nil && found[0].Code == diag.Unsupported {
			v.note("warn", "V011", "adapter.%s: %s", name, found[0].Message)
		} else {
			v.add(found)
		}
		ok := unset == nil && unknown == nil
		if v.Adapters = append(v.Adapters, AdapterStatus{name, adapter.Type, ok}); ok {
			v.note("ok", "V010", "adapter.%s: %s", name, adapter.Type)
		}
	}
}

func (v *Validation) checkPipelines(ctx context.Context, project *config.Project, options Options) {
	v.Models.DAGValid = true
	for _, name := range project.PipelineNames() {
		p, ok := project.Pipelines[name], true
		if p.Type == config.Transformation {
			options.Pipeline = name
			ok = v.checkModels(ctx, options, p)
		} else {
			v.note("ok", "V020", "pipeline.%s: %s", name, p.Type)
		}
		v.Pipelines = append(v.Pipelines, PipelineStatus{name, p.Type, p.Strategy, p.Target.CatalogTemplate, p.Target.SchemaTemplate, ok})
	}
	if v.Models.Found && v.Models.DAGValid {
		v.note("ok", "V031", "DAG valid (%d models, no cycles)", v.Models.Count)
	}
}

func (v *Validation) checkModels(ctx context.Context, options Options, pipeline *config.Pipeline) bool {
	errs, err := withBuild(ctx, options, graphOnly, func(build *driver.Build) (*diag.List, error) {
		var errs diag.List
		for _, d := range graphErrors(build).Diagnostics {
			errs = append(errs, d.Source)
		}
		errs = append(errs, build.Unsupported()...)
		count := 0
		for _, m := range build.Models {
			if build.InPipeline(m) {
				count++
			}
		}
		v.Models.Count, v.Models.Found = v.Models.Count+count, v.Models.Found || count > 0
		if count == 0 {
			v.note("warn", "V030", "pipeline.%s: no models in %s", pipeline.Name(), pipeline.Models)
		} else {
			v.note("ok", "V030", "pipeline.%s: %d models in %s", pipeline.Name(), count, pipeline.Models)
		}
		return &errs, nil
	})
	if found, ok := errors.AsType[diag.List](err); ok {
		errs = &found
	} else if err != nil {
		v.note("error", "V025", "pipeline.%s: %v", pipeline.Name(), err)
		return false
	}
	v.add(*errs)
	v.Models.DAGValid = v.Models.DAGValid && len(*errs) == 0
	return len(*errs) == 0
}
