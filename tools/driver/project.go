// Package driver runs the stages. It gathers what they need from files, the environment and the
// warehouse, looks up their keys, and stores their results. Every interface to rocky goes through it.
package driver

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/emit/templated"
	"rocky/exec/adapter"
	"rocky/exec/state"
	"rocky/exec/warehouse/ducklake"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/dialect"
	"rocky/plan"
	"rocky/tools/workspace"
)

// Options says which project to work on, and how to read it.
type Options struct {
	workspace.Place
	Contracts   string // a folder
	Pipeline    string
	Environment string
	// Dialect is the one that the models are written in, if it is not the adapter's.
	Dialect string
	// TargetDialect is the one that lint P001 holds the models to, in place of the project's setting.
	TargetDialect string
	Vars          map[string]string
	// WithSeed takes the source schemas from data/seed.sql instead of the warehouse.
	WithSeed bool
	// CacheDir is the cache's folder, in place of .rocky/cache. With NoCache there is none.
	CacheDir string
	NoCache  bool
	// StatePath is the file of the run history, in place of .rocky/state/runs.db. StateNamespace keeps one history apart from others.
	StatePath, StateNamespace string
	// Env looks up environment variables. It is os.LookupEnv if nil.
	Env config.Lookup
	// Drivers are a program's own adapters, by the type that rocky.toml gives them.
	Drivers map[string]adapter.Driver
	// Progress, if set, is told how far long work has come. It is called from many goroutines.
	Progress func(activity string, done, total int)
}

// LookupEnv returns Env, or its default.
func (o Options) LookupEnv() config.Lookup {
	if o.Env == nil {
		return os.LookupEnv
	}
	return o.Env
}

// StateAt returns the run history of the project at root.
func (o Options) StateAt(root string) state.Store {
	file := cmp.Or(o.StatePath, filepath.Join(root, workspace.StoreFolder, "state", "runs.db"))
	if !filepath.IsAbs(file) {
		file = filepath.Join(o.Dir, file)
	}
	if o.StateNamespace != "" {
		file += "." + url.PathEscape(o.StateNamespace)
	}
	return o.share(state.Store{File: file}, o.configIfValid)
}

// State returns the project's run history.
func (p *Project) State() state.Store {
	store := p.Options.share(p.Options.StateAt(p.Root), func() *config.Project { return p.Config })
	if p.lake != nil {
		store.Snapshot = p.lake.Snapshot
	}
	return store
}

// Project is a workspace with its environment, warehouse and variables chosen.
type Project struct {
	*workspace.Workspace
	Options Options
	// Pipelines holds the transformation pipelines that are asked for.
	Pipelines []*config.Pipeline
	// Adapter is the warehouse's public identity.
	Adapter  *config.Adapter
	Settings *parse.Settings

	others    []*config.Pipeline // those of other types that a build holds too
	driver    adapter.Driver
	noDriver  error               // why models can be compiled and not built
	templated templated.Dialect   // of a generic warehouse
	lake      *ducklake.Warehouse // as it was last opened for a run
	willWrite bool
	held      adapter.Warehouse
	cache     Cache
	globs     []string // of every pipeline that shares the warehouse, since they can read each other's models
	vars      map[string]any
}

// Open reads rocky.toml and applies the options to it.
func Open(options Options) (*Project, error) {
	options.Env = options.LookupEnv()
	w, err := workspace.Open(options.Place, options.Env)
	if err != nil {
		return nil, err
	}
	p := &Project{Workspace: w, Options: options, cache: options.cacheAt(w.Root)}
	if err := p.configure(); err != nil {
		w.Close()
		return nil, err
	}
	return p, nil
}

func (p *Project) configure() error {
	env, err := p.Config.Environment(p.Options.Environment, p.Options.Env)
	if err != nil {
		return err
	}
	p.vars = env.Vars
	name, err := p.choosePipelines(env.Adapter)
	if err != nil {
		return err
	}
	if p.Config.Adapters[name] == nil {
		return fmt.Errorf("rocky.toml has several adapters and none is the default: set adapter under the pipeline's target, or choose an environment with --env")
	}
	var unset diag.List
	if p.Adapter, unset = p.Config.Identity(p.Config.Adapters[name], p.Options.Env); unset != nil {
		return unset
	}
	syntax, err := p.chooseDriver()
	if p.Options.Dialect != "" {
		syntax, p.noDriver, err = dialect.Named(p.Options.Dialect), cmp.Or(p.noDriver, err), nil
	}
	if err != nil {
		return err
	}
	if syntax == nil {
		return fmt.Errorf("unknown dialect %q; %s", p.Options.Dialect, diag.Choices(p.Options.Dialect, dialect.Names()))
	}
	p.Settings = &parse.Settings{Dialect: syntax, Catalog: p.defaultCatalog(), Schema: syntax.DefaultSchema, Placement: env.Placement}
	if p.isGeneric() && p.noDriver == nil && syntax == p.templated.Syntax() {
		p.Settings.Catalog, p.Settings.Schema = p.templated.Home().Catalog, p.templated.Home().Schema
	}
	return nil
}

// choosePipelines fills in Pipelines and globs, and returns the name of their adapter.
func (p *Project) choosePipelines(envAdapter string) (adapter string, err error) {
	var all, transformations []*config.Pipeline
	for _, name := range p.Config.PipelineNames() {
		pipeline := p.Config.Pipelines[name]
		if all = append(all, pipeline); pipeline.Type == config.Transformation {
			transformations = append(transformations, pipeline)
		}
	}
	first, chosen := slices.Concat(transformations, all)[0], transformations
	if p.Options.Pipeline != "" {
		if first, err = p.Config.Pipeline(p.Options.Pipeline); err != nil {
			return "", err
		}
		if chosen = nil; first.Type == config.Transformation {
			chosen = append(chosen, first)
		}
	}
	adapterOf := func(pipeline *config.Pipeline) string { return cmp.Or(envAdapter, pipeline.Target.Adapter) }
	adapter = adapterOf(first)
	if slices.ContainsFunc(chosen, func(other *config.Pipeline) bool { return adapterOf(other) != adapter }) {
		return "", errors.New("the pipelines write to different warehouses: choose one with --pipeline")
	}
	for _, pipeline := range transformations {
		if adapterOf(pipeline) == adapter {
			p.globs = append(p.globs, pipeline.Models)
		}
	}
	if p.Options.Models != "" {
		p.globs = []string{config.ModelGlob(p.FromFlag(p.Options.Dir, p.Options.Models))}
	} else if p.globs == nil {
		p.globs = []string{config.DefaultModels}
	}
	p.Pipelines = chosen
	return adapter, nil
}

// contractsFolder returns the project path of the folder that the user named, or "".
func (p *Project) contractsFolder() string {
	if p.Options.Contracts == "" {
		return ""
	}
	return p.FromFlag(p.Options.Dir, p.Options.Contracts)
}

// InPipeline reports whether a model belongs to the pipelines that are asked for.
func (p *Project) InPipeline(m *parse.Model) bool {
	if p.Options.Pipeline == "" || p.Options.Models != "" || p.Pipelines == nil || p.others != nil {
		return true
	}
	return workspace.Matches([]string{p.Pipelines[0].Models}, m.Path)
}

// Writes reports whether a pipeline's warehouse is the project's.
func (p *Project) Writes(pipeline *config.Pipeline) bool {
	return cmp.Or(p.Config.Envs[p.Options.Environment].Adapter, pipeline.Target.Adapter) == p.Adapter.Name()
}

// Running returns the pipelines that a run of the project covers.
func (p *Project) Running() []*config.Pipeline { return slices.Concat(p.others, p.Pipelines) }

// Rules gathers what the pipelines ask of a plan. Each of them can forbid new schemas.
func (p *Project) Rules() plan.Rules {
	rules := plan.Rules{Environment: p.Options.Environment, CreateSchemas: true}
	for _, pipeline := range p.Running() {
		rules.CreateSchemas = rules.CreateSchemas && pipeline.CreatesSchemas()
		rules.Hooks.Before, rules.Hooks.After = append(rules.Hooks.Before, pipeline.Hooks.Before...), append(rules.Hooks.After, pipeline.Hooks.After...)
	}
	return rules
}

// variable implements [parse.Variables].
func (p *Project) variable(kind parse.VariableKind, name string) (string, bool) {
	if kind == parse.EnvVariable {
		return p.Options.Env(name)
	}
	if value, set := p.Options.Vars[name]; set {
		return value, true
	}
	value, set := p.vars[name].(string)
	return value, set
}

// Destination says in words where a run writes.
func (p *Project) Destination() string {
	place := cmp.Or(p.catalogSubject(), p.Adapter.Host, p.Adapter.Account, p.Adapter.ProjectID, "in memory")
	return strings.TrimSpace(p.Adapter.Type + " " + place)
}

// Progress passes on how far long work has come. A total of 0 is not known.
func (p *Project) Progress(activity string, done, total int) {
	if p.Options.Progress != nil {
		p.Options.Progress(activity, done, total)
	}
}

// CheckOutputFolder refuses a folder in which generated SQL would replace models, or be taken for them.
func (p *Project) CheckOutputFolder(dir string) error {
	if workspace.Matches(p.globs, path.Join(p.FromFlag(p.Root, dir), "model.sql")) {
		return fmt.Errorf("%s holds the project's models; choose a folder outside it", dir)
	}
	return nil
}
