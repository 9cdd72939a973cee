package config

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rocky/artifacts/diag"
)

// Pipeline types.
const (
	Transformation = "transformation"
	Replication    = "replication"
)

// DefaultModels is the glob of a transformation pipeline that gives none.
const DefaultModels = "models/**"

// Pipeline is one [pipeline.NAME].
type Pipeline struct {
	Type      string         `toml:"type"`
	Models    string         `toml:"models"`
	DependsOn []string       `toml:"depends_on"`
	Target    PipelineTarget `toml:"target"`
	Execution Execution      `toml:"execution"`
	Hooks     Statements     `toml:"hooks"`
	OtherPipeline

	name string
}

// OtherPipeline holds the settings of the pipeline types that can be listed and validated, but not run.
type OtherPipeline struct {
	Source                *PipelineSource `toml:"source"`
	Strategy              string          `toml:"strategy"`
	Checks                any             `toml:"checks"`
	TimestampColumn       any             `toml:"timestamp_column"`
	MetadataColumns       any             `toml:"metadata_columns"`
	MergeKeys             any             `toml:"merge_keys"`
	MergeKeysFallback     any             `toml:"merge_keys_fallback"`
	PruneUnchanged        any             `toml:"prune_unchanged"`
	TableOverrides        any             `toml:"table_overrides"`
	Tables                any             `toml:"tables"`
	UniqueKey             any             `toml:"unique_key"`
	UpdatedAt             any             `toml:"updated_at"`
	InvalidateHardDeletes any             `toml:"invalidate_hard_deletes"`
	SourceDir             any             `toml:"source_dir"`
	Format                any             `toml:"format"`
	Options               any             `toml:"options"`
	Contract              any             `toml:"contract"`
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
	SchemaPattern struct {
		Prefix     string   `toml:"prefix"`
		Separator  string   `toml:"separator"`
		Components []string `toml:"components"`
	} `toml:"schema_pattern"`
}

// PipelineTarget is where a pipeline writes.
type PipelineTarget struct {
	Adapter    string `toml:"adapter"`
	Governance struct {
		AutoCreateCatalogs *bool `toml:"auto_create_catalogs"`
		AutoCreateSchemas  *bool `toml:"auto_create_schemas"`
	} `toml:"governance"`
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
	OtherExecution
}

// OtherExecution applies to replication only.
type OtherExecution struct {
	ErrorRateAbortPercent any `toml:"error_rate_abort_pct"`
	TableRetries          any `toml:"table_retries"`
}

// Name is the pipeline's name in rocky.toml.
func (p *Pipeline) Name() string { return p.name }

// CreatesSchemas is true unless the project turned it off.
func (p *Pipeline) CreatesSchemas() bool {
	auto := p.Target.Governance.AutoCreateSchemas
	return auto == nil || *auto
}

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
	problems := p.document.oneOf(pipeline.Type, key("type"), Transformation, Replication, "quality", "snapshot", "load")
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
	if pipeline.Type != Transformation {
		return problems
	}
	if !doublestar.ValidatePattern(pipeline.Models) {
		problems = append(problems, p.problem(key("models"), "%q is not a valid glob", pipeline.Models))
	}
	for table, settings := range map[string]any{"": pipeline.OtherPipeline, "target": pipeline.Target.OtherTarget, "execution": pipeline.Execution.OtherExecution} {
		for _, name := range setKeys(settings) {
			at := p.Locate(key(strings.Fields(table + " " + name)...)...)
			problem := diag.New(diag.Unsupported, at, "%q is not supported in a transformation pipeline", name)
			if table == "target" || name == "strategy" {
				problem.Help = "set it for the models, in models/_defaults.toml"
			}
			problems = append(problems, problem)
		}
	}
	return problems
}

// setKeys returns the keys of a settings struct that have a value.
func setKeys(settings any) (keys []string) {
	v := reflect.Indirect(reflect.ValueOf(settings))
	for i := range v.NumField() {
		if !v.Field(i).IsZero() {
			keys = append(keys, v.Type().Field(i).Tag.Get("toml"))
		}
	}
	return keys
}
