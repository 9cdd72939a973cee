package config

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rocky/artifacts/diag"
)

// Pipeline types.
const (
	Transformation = "transformation"
	Replication    = "replication"
	Quality        = "quality"
)

// DefaultModels is the glob of a transformation pipeline that gives none.
const DefaultModels = "models/**"

// Pipeline is one [pipeline.NAME].
type Pipeline struct {
	Type      string          `toml:"type"`
	Models    string          `toml:"models"`
	DependsOn []string        `toml:"depends_on"`
	Target    PipelineTarget  `toml:"target"`
	Execution Execution       `toml:"execution"`
	Hooks     Statements      `toml:"hooks"`
	Checks    *Checks         `toml:"checks"`
	Source    *PipelineSource `toml:"source"`
	Copying
	Versioning
	Loading
	Scheduled
	// Tables are those that a quality pipeline checks. One with no table stands for all of its schema.
	Tables []Target `toml:"tables"`

	name string
}

// Versioning holds the settings of a snapshot pipeline.
type Versioning struct {
	UniqueKey             []string `toml:"unique_key"`
	UpdatedAt             string   `toml:"updated_at"`
	InvalidateHardDeletes bool     `toml:"invalidate_hard_deletes"`
}

// pipelineKeys gives each type's own keys, and then those of its target. Those that it needs end in "!".
var pipelineKeys = map[string][2]string{
	Transformation: {"models checks", ""},
	Replication:    {"source checks strategy timestamp_column merge_keys merge_keys_fallback metadata_columns prune_unchanged table_overrides", "catalog_template schema_template separator"},
	Snapshot:       {"source! checks unique_key! updated_at invalidate_hard_deletes", "catalog schema table!"},
	Quality:        {"tables! checks! timestamp_column", ""},
	Load:           {"source_dir format options contract checks", "catalog schema table"},
}

// PipelineSource is where a replication or snapshot pipeline reads.
type PipelineSource struct {
	Adapter   string `toml:"adapter"`
	Catalog   string `toml:"catalog"`
	Schema    string `toml:"schema"`
	Table     string `toml:"table"`
	Discovery struct {
		Adapter          string `toml:"adapter"`
		OnCollision      string `toml:"on_collision"`
		ReportNewSources bool   `toml:"report_new_sources"`
	} `toml:"discovery"`
	SchemaPattern SchemaPattern `toml:"schema_pattern"`
}

// PipelineTarget is where a pipeline writes.
type PipelineTarget struct {
	Adapter    string     `toml:"adapter"`
	Governance Governance `toml:"governance"`
	OtherTarget
}

// OtherTarget is the part of a target that a transformation pipeline leaves to its models.
type OtherTarget struct {
	CatalogTemplate string `toml:"catalog_template"`
	SchemaTemplate  string `toml:"schema_template"`
	Separator       string `toml:"separator"`
	Catalog         string `toml:"catalog"`
	Schema          string `toml:"schema"`
	Table           string `toml:"table"`
}

// Execution says how a pipeline's work is spread.
type Execution struct {
	Concurrency any  `toml:"concurrency"` // a number, or "adaptive"
	FailFast    bool `toml:"fail_fast"`
	// AbortPercent stops a run once more than this share of its models has failed.
	AbortPercent int `toml:"error_rate_abort_pct"`
	// TableRetries takes the place of transient_max_retries.
	TableRetries *int `toml:"table_retries"`
}

// Name is the pipeline's name in rocky.toml.
func (p *Pipeline) Name() string { return p.name }

// CreatesSchemas is true unless the project turned it off.
func (p *Pipeline) CreatesSchemas() bool {
	auto := p.Target.Governance.AutoCreateSchemas
	return auto == nil || *auto
}

// IsGoverned reports whether its schemas get grants or tags.
func (p *Pipeline) IsGoverned() bool {
	return len(p.Target.Governance.SchemaGrants)+len(p.Target.Governance.Tags) > 0
}

// Finder names the adapter that finds the sources of a pipeline which has a source.
func (p *Pipeline) Finder() string { return cmp.Or(p.Source.Discovery.Adapter, p.Source.Adapter) }

// ModelGlob turns a folder into the glob of all that is under it, and leaves a glob as it is.
func ModelGlob(models string) string {
	if extension := strings.ToLower(path.Ext(models)); strings.ContainsAny(models, "*?[{") || extension == ".sql" || extension == ".rocky" {
		return path.Clean(models)
	}
	return path.Join(models, "**")
}

func (p *Pipeline) fillDefaults(name, adapter string) {
	p.name = name
	if p.Type == "" {
		if p.Type = Transformation; p.Source != nil {
			p.Type = Replication
		}
	}
	if p.Type == Transformation {
		p.Models = ModelGlob(cmp.Or(p.Models, DefaultModels))
	}
	p.Target.Adapter = cmp.Or(p.Target.Adapter, adapter)
	if p.Source != nil {
		p.Source.Adapter = cmp.Or(p.Source.Adapter, adapter)
	}
}

func (p *Project) checkPipeline(pipeline *Pipeline) diag.List {
	key := func(parts ...string) []string { return append([]string{"pipeline", pipeline.name}, parts...) }
	problems := p.document.oneOf(pipeline.Type, key("type"), Transformation, Replication, Quality, Snapshot, Load)
	if len(p.Envs) == 0 || pipeline.Target.Adapter != DefaultName { // else each environment may name its own
		problems = append(problems, p.checkAdapterName(pipeline.Target.Adapter, key("target", "adapter")...)...)
	}
	if source := pipeline.Source; source != nil {
		problems = append(problems, p.checkAdapterName(source.Adapter, key("source", "adapter")...)...)
		problems = append(problems, p.checkAdapterName(source.Discovery.Adapter, key("source", "discovery", "adapter")...)...)
	}
	for _, name := range pipeline.DependsOn {
		if _, err := p.Pipeline(name); err != nil {
			problems = append(problems, p.problem(key("depends_on"), "%v", err))
		}
	}
	if n, isNumber := pipeline.Execution.Concurrency.(int64); n < 1 && (isNumber || !slices.Contains([]any{nil, "adaptive"}, pipeline.Execution.Concurrency)) {
		problems = append(problems, p.problem(key("execution", "concurrency"), `concurrency must be a number from 1, or "adaptive"`))
	}
	problems = append(problems, pipeline.Hooks.check(func(parts ...string) diag.Location { return p.Locate(key(parts...)...) })...)
	switch problems = slices.Concat(problems, p.checkPipelineKeys(pipeline), p.checkChecks(pipeline), p.checkGovernance(pipeline)); {
	case pipeline.Type == Transformation && !doublestar.ValidatePattern(pipeline.Models):
		problems = append(problems, p.problem(key("models"), "%q is not a valid glob", pipeline.Models))
	case pipeline.Type == Snapshot && pipeline.Source != nil && pipeline.Source.Table == "":
		problems = append(problems, p.problem(key("source"), `the source of a snapshot pipeline needs "table"`))
	case pipeline.Type == Replication:
		problems = append(problems, p.checkReplication(pipeline)...)
	}
	return problems
}

func (p *Project) checkPipelineKeys(pipeline *Pipeline) (problems diag.List) {
	keys, known := pipelineKeys[pipeline.Type]
	if !known {
		return nil
	}
	at := []string{"pipeline", pipeline.name}
	for i, settings := range []any{pipeline, pipeline.Target.OtherTarget} {
		stray, lacking := compareKeys(settings, keys[i]+" depends_on target execution hooks schedule")
		for _, name := range stray {
			problem := p.problem(append(at, name), "%q has no meaning in a %s pipeline", name, pipeline.Type)
			if pipeline.Type == Transformation && (i == 1 || name == "strategy") {
				problem.Help = "set it for the models, in models/_defaults.toml"
			}
			problems = append(problems, problem)
		}
		for _, name := range lacking {
			problems = append(problems, p.problem(at, "a %s pipeline needs %q", pipeline.Type, strings.Join(slices.Concat(at[2:], []string{name}), ".")))
		}
		at = append(at, "target")
	}
	return problems
}

// InOrder returns the pipelines by name, except that each comes after those that it depends on.
func (p *Project) InOrder() (ordered []*Pipeline, cycle diag.List) {
	var visit func(pipeline *Pipeline, path []string)
	visit = func(pipeline *Pipeline, path []string) {
		if slices.Contains(path, pipeline.name) {
			cycle = diag.List{diag.New(diag.Cycle, p.Locate("pipeline", pipeline.name, "depends_on"), "the pipelines depend on each other: %s", strings.Join(append(path, pipeline.name), " -> "))}
		}
		if cycle != nil || slices.Contains(ordered, pipeline) {
			return
		}
		for _, name := range pipeline.DependsOn {
			if before := p.Pipelines[name]; before != nil {
				visit(before, append(path, pipeline.name))
			}
		}
		ordered = append(ordered, pipeline)
	}
	for _, name := range p.PipelineNames() {
		visit(p.Pipelines[name], nil)
	}
	return ordered, cycle
}
