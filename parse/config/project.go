package config

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"rocky/artifacts/diag"
)

// DefaultName names an [adapter] or [pipeline] that is written without a name.
const DefaultName = "default"

// Project is rocky.toml. The settings of its adapters still hold their ${VAR} references.
type Project struct {
	Adapters    map[string]*Adapter    `toml:"adapter"`
	Pipelines   map[string]*Pipeline   `toml:"pipeline"`
	Sources     map[string]*Source     `toml:"source"`
	Exposures   map[string]*Exposure   `toml:"exposure"`
	Vars        map[string]any         `toml:"vars"`
	Envs        map[string]Environment `toml:"env"`
	State       State                  `toml:"state"`
	Run         Run                    `toml:"run"`
	Resilience  Resilience             `toml:"resilience"`
	Portability Portability            `toml:"portability"`
	Lints       diag.Levels            `toml:"lints"`
	Hooks       map[string][]Hook      `toml:"hook"`
	Webhooks    map[string][]Webhook   `toml:"hook.webhooks"`
	Operations

	document Document
	unnamed  []string // the sections written without a name
}

// Portability turns on the P001 lint.
type Portability struct {
	TargetDialect string   `toml:"target_dialect"`
	Allow         []string `toml:"allow"`
}

// plannedProjectKeys are Rocky's settings for features that we do not have.
var plannedProjectKeys = strings.Fields(`
	ai branch budget cache classifications cost freshness fulfill gc imports mask retry reuse
	role run.lag_tolerance_seconds resilience.auto_apply_additive_drift schema_evolution state.*
	adapter.*.retry adapter.*.cache adapter.*.circuit_breaker adapter.*.ratelimit adapter.*.stampede
	pipeline.*.governance.grants pipeline.*.governance.schema_grants pipeline.*.governance.isolation
	pipeline.*.governance.tags pipeline.*.governance.tag_prefix`)

// ParseProject reads rocky.toml. An empty file is a project on an in-memory DuckDB.
func ParseProject(file diag.File, env Lookup) (*Project, diag.List) {
	p := &Project{document: Whole(file), Resilience: defaultResilience, State: State{Idempotency: defaultIdempotency}}
	if problems := p.decode(); problems != nil {
		return nil, problems
	}
	problems := p.document.Expand(&p.Pipelines, env)
	problems = append(problems, p.document.Expand(&p.State, env)...)
	problems = append(problems, p.document.Expand(&p.Sources, env)...)
	p.fillDefaults()
	if problems = append(problems, p.check()...); problems != nil {
		problems.Sort()
		return nil, problems
	}
	return p, nil
}

// decode first gives the unnamed sections their name, so that one struct fits both spellings.
func (p *Project) decode() diag.List {
	var tables map[string]any
	if problems := p.document.decode(&tables); problems != nil {
		return problems
	}
	for section, entry := range map[string]any{"adapter": Adapter{}, "pipeline": Pipeline{}} {
		if table, ok := tables[section].(map[string]any); ok && isEntry(table, reflect.TypeOf(entry)) {
			tables[section], p.unnamed = map[string]any{DefaultName: table}, append(p.unnamed, section)
		}
	}
	normalizeHooks(tables)
	text, err := toml.Marshal(tables)
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(p)
	}
	if err == nil {
		return nil
	}
	problems := p.document.explain(err, reflect.TypeOf(p), plannedProjectKeys, func(e *toml.DecodeError) diag.Location { return p.Locate(e.Key()...) })
	for _, section := range p.unnamed {
		for i := range problems {
			problems[i].Message = strings.Replace(problems[i].Message, section+"."+DefaultName+".", section+".", 1)
		}
	}
	problems.Sort()
	return problems
}

// isEntry tells one entry's settings from a table of named entries, which holds only tables that have no setting's name.
func isEntry(table map[string]any, entry reflect.Type) bool {
	for _, value := range table {
		if _, isTable := value.(map[string]any); !isTable {
			return true
		}
	}
	_, hasTarget := table["target"]
	return hasTarget && fields(entry)["target"] != nil
}

// Locate finds a key in rocky.toml.
func (p *Project) Locate(key ...string) diag.Location {
	if len(key) > 1 && slices.Contains(p.unnamed, key[0]) {
		key = slices.Delete(slices.Clone(key), 1, 2)
	}
	if len(key) > 0 && key[0] == webhooksKey {
		key = append([]string{"hook", "webhooks"}, key[1:]...)
	}
	return p.document.Locate(key...)
}

func (p *Project) problem(key []string, format string, args ...any) diag.Diagnostic {
	return diag.New(diag.BadConfig, p.Locate(key...), format, args...)
}

func (p *Project) fillDefaults() {
	if len(p.Adapters) == 0 {
		p.Adapters = map[string]*Adapter{DefaultName: {Type: "duckdb"}}
	}
	for name, adapter := range p.Adapters {
		adapter.name = name
	}
	if len(p.Pipelines) == 0 {
		p.Pipelines = map[string]*Pipeline{DefaultName: {Type: Transformation}}
	}
	defaultAdapter := DefaultName
	if len(p.Adapters) == 1 {
		defaultAdapter = p.AdapterNames()[0]
	}
	for name, pipeline := range p.Pipelines {
		pipeline.fillDefaults(name, defaultAdapter)
	}
}

// Text returns rocky.toml as written.
func (p *Project) Text() string { return p.document.Text() }

// AdapterNames returns the names in order.
func (p *Project) AdapterNames() []string { return slices.Sorted(maps.Keys(p.Adapters)) }

// PipelineNames returns the names in order.
func (p *Project) PipelineNames() []string { return slices.Sorted(maps.Keys(p.Pipelines)) }

func (p *Project) check() (problems diag.List) {
	for _, adapter := range p.Adapters {
		problems = append(problems, p.checkAdapter(adapter)...)
	}
	for _, pipeline := range p.Pipelines {
		problems = append(problems, p.checkPipeline(pipeline)...)
	}
	_, cycle := p.InOrder()
	problems = slices.Concat(problems, cycle, p.checkHooks(), p.checkRun(), p.checkState(), p.checkOperations(), p.checkSources(), p.checkVars(p.Vars, "vars"))
	for name, env := range p.Envs {
		problems = append(problems, p.checkVars(env.Vars, "env", name, "vars")...)
		problems = append(problems, p.checkAdapterName(env.Adapter, "env", name, "adapter")...)
	}
	for code, level := range p.Lints {
		problems = append(problems, p.checkLevel(code, level)...)
	}
	return append(problems, p.document.oneOf(p.Portability.TargetDialect, []string{"portability", "target_dialect"}, "databricks", "snowflake", "bigquery", "duckdb")...)
}

func (p *Project) checkLevel(code diag.Code, level diag.Level) diag.List {
	key := []string{"lints", string(code)}
	refuse := func(help, format string) diag.List { return diag.List{p.problem(key, format, code).WithHelp(help)} }
	switch _, known := diag.Explain(code); {
	case !known:
		return refuse("`rocky explain` lists the codes; write them in upper case", "there is no diagnostic code %q")
	case !code.Adjustable():
		return refuse("[lints] takes the P, W and I codes that `rocky compile` reports", "the severity of %s cannot be changed")
	case level == "":
		return refuse("choose from: "+strings.Join(diag.LevelNames(), ", "), "%s needs a level")
	}
	return p.document.oneOf(string(level), key, diag.LevelNames()...)
}

func (p *Project) checkAdapterName(name string, key ...string) diag.List {
	if name == "" || p.Adapters[name] != nil {
		return nil
	}
	return diag.List{p.problem(key, "there is no adapter named %q", name).WithHelp(diag.Choices(name, slices.Values(p.AdapterNames())))}
}

// Pipeline returns the pipeline of that name.
func (p *Project) Pipeline(name string) (*Pipeline, error) {
	if pipeline := p.Pipelines[name]; pipeline != nil {
		return pipeline, nil
	}
	return nil, fmt.Errorf("there is no pipeline named %q; %s", name, diag.Choices(name, slices.Values(p.PipelineNames())))
}
