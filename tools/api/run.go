package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rocky/exec/adapter"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/driver"
	"rocky/tools/pipeline"
	"rocky/tools/workspace"
)

// RunRequest says what to build, and how.
type RunRequest struct {
	Selection
	// All builds the models folder too, in a project whose pipelines do not name it.
	All bool
	// Filter narrows a replication pipeline's sources, as key=value.
	Filter string

	Adopt, SkipTests bool
	// FullRefresh discards the rows that incremental models have gathered, and builds them again.
	FullRefresh bool
	// SkipUnchanged leaves alone the models that would get the same rows, unless ForceRebuild is set.
	SkipUnchanged, ForceRebuild bool
	Partitions                  plan.Partitions
	Aside
	// Defer reads the models that are not selected in the schemas that they declare, or else in DeferTo.
	Defer   bool
	DeferTo string
	// Now is the time that snapshots and partitions go by. [Run] reads the clock if it is zero.
	Now time.Time

	Execution
}

// Execution says how to carry out a plan.
type Execution struct {
	// Parallel is the most models to build at once. At 0 the pipeline decides.
	Parallel int
	driver.Again
	// Trigger says in the history what started the run, if a person did not.
	Trigger string
	// ExpectSpecDigest, if set, lets a stored plan run only if it was made for the product spec with that digest.
	ExpectSpecDigest *string
	// Started is called once the plan is accepted, before the first write.
	Started func(result *RunResult, models int)
	// Done is called for each model that was built or failed, as it ends.
	Done func(ModelOutcome)
}

// ModelOutcome is how one model's step ended. One of the two is set.
type ModelOutcome struct {
	Built  *Materialization
	Failed *TableError
}

// Run compiles the project and builds what is asked for. If any of it has an error, it writes nothing.
// Load pipelines go first, since what they load decides what compiles.
func Run(ctx context.Context, options Options, request RunRequest) (*RunResult, error) {
	started := time.Now()
	project, scope, err := request.open(options)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	result := newRunResult(project, &request, started)
	if err := result.load(ctx, project, scope.loads, &request); err != nil {
		return nil, err
	}
	if len(result.Errors) > 0 || !scope.Models && scope.Others == nil {
		result.conclude(started)
		return result, nil
	}
	g, err := newGate(project)
	if err != nil {
		return nil, err
	}
	if len(project.Config.Hooks) == 0 && g.isIdle() { // a command may open the database itself, and so does the gate
		project.WillWrite()
		defer project.Release()
	}
	return withScope(ctx, project, scope, &request, func(build *driver.Build, selected plan.Selection, options plan.Options) (*RunResult, error) {
		planned := func(ctx context.Context, warehouse adapter.Warehouse) (*driver.Emitted, error) {
			// The warehouse is ours by now, so no run before this one has a later time.
			options.Now = cmp.Or(options.Now, time.Now())
			return (&planning{build, selected, options}).emit(ctx, warehouse)
		}
		r := newRun(build, request.Execution, result, planned)
		r.around = build.Around(selected, options)
		found := relevant(build, selected)
		if !found.HasErrors() {
			if err := r.admitRun(ctx, selected); err != nil {
				return nil, err
			}
		}
		return r.perform(ctx, found, started)
	})
}

// scope is the pipelines that a request covers.
type scope struct {
	driver.Whole
	loads []*config.Pipeline
}

// open takes every pipeline unless the request names one, or names models.
func (r *RunRequest) open(options Options) (_ *driver.Project, s scope, err error) {
	if s.Filter, err = pipeline.ParseFilter(r.Filter); err != nil {
		return nil, s, err
	}
	project, err := driver.Open(options)
	if err != nil {
		return nil, s, err
	}
	if err = r.choose(project, &s); err != nil {
		project.Close()
	}
	return project, s, err
}

func (r *RunRequest) choose(project *driver.Project, s *scope) error {
	if !project.HasConfig {
		return workspace.ErrNoProject
	}
	options, narrowed := project.Options, r.Model != "" || len(r.Select)+len(r.Exclude) > 0
	s.Models = narrowed || r.All || options.Models != "" || project.Pipelines != nil
	ordered, _ := project.Config.InOrder() // a cycle fails the config
	for _, p := range ordered {
		switch {
		case p.Type == config.Transformation, narrowed:
		case options.Pipeline != "" && options.Pipeline != p.Name(), options.Models != "" && project.Pipelines != nil && !r.All:
		case p.Type == config.Load:
			s.loads = append(s.loads, p)
		case !project.Writes(p):
			return errors.New("the pipelines write to different warehouses: choose one with --pipeline, or run each in turn with --dag")
		default:
			s.Others = append(s.Others, p)
		}
	}
	if r.Filter != "" && !slices.ContainsFunc(s.Others, func(p *config.Pipeline) bool { return p.Type == config.Replication }) {
		return fmt.Errorf("--filter %s chooses among the sources of a replication pipeline, and none is to run; choose models with --select", r.Filter)
	}
	_, err := project.Dialect()
	return err
}

// withScope compiles what a request covers, and lends it to use with the options for its plan.
func withScope[T any](ctx context.Context, project *driver.Project, s scope, r *RunRequest, use func(*driver.Build, plan.Selection, plan.Options) (*T, error)) (*T, error) {
	compiled := func(build *driver.Build) (*T, error) {
		selected, err := r.apply(build)
		if err != nil {
			return nil, err
		}
		options := r.planOptions(build.Rules())
		prunes := !s.Models && !slices.ContainsFunc(s.Others, func(p *config.Pipeline) bool { return !p.PruneUnchanged })
		options.SkipUnchanged = (r.SkipUnchanged || build.Config.Run.SkipUnchanged || prunes) && !r.ForceRebuild
		if options.Route, err = r.route(build.Project, selected); err != nil {
			return nil, err
		}
		return use(build, selected, options)
	}
	if s.Others == nil {
		return withProject(ctx, project, driver.Request{Through: driver.Lint, Refresh: true}, compiled)
	}
	build, err := project.CompileWhole(ctx, s.Whole)
	if err != nil {
		return nil, err
	}
	if len(build.Models) == 0 && !build.Diagnostics.HasErrors() && build.Expanded().Excluded == nil {
		return nil, fmt.Errorf("%s has no table in a schema that starts with %q", project.Destination(), s.Others[0].Source.SchemaPattern.Prefix)
	}
	return compiled(build)
}

func (r *RunRequest) planOptions(rules plan.Rules) plan.Options {
	return plan.Options{Rules: rules, Adopt: r.Adopt, SkipTests: r.SkipTests, FullRefresh: r.FullRefresh, Partitions: r.Partitions, Now: r.Now}
}

func (r *RunRequest) route(project *driver.Project, selected plan.Selection) (route plan.Route, err error) {
	switch {
	case r.DeferTo != "" && !r.Defer:
		return route, errors.New("--defer-to needs --defer")
	case r.Defer && !slices.Contains(selected, false):
		return route, errors.New("--defer is for the models that are not selected, and all are; choose some with --select")
	}
	route, err = r.Route(project)
	route.Defer, route.DeferTo = r.Defer, r.DeferTo
	return route, err
}

// load runs the load pipelines.
func (r *RunResult) load(ctx context.Context, project *driver.Project, pipelines []*config.Pipeline, request *RunRequest) error {
	if pipelines != nil && request.Aside != (Aside{}) {
		return fmt.Errorf("the load pipeline %q cannot write aside; choose another with --pipeline", pipelines[0].Name())
	}
	for _, p := range pipelines {
		options := project.Options
		options.Pipeline = p.Name()
		loaded, err := Load(ctx, options, LoadRequest{Adopt: request.Adopt})
		if err != nil {
			return err
		}
		r.addLoaded(loaded.tables, config.Load, request.Done)
	}
	return nil
}

// addLoaded counts each table that got rows from files as one that was built.
func (r *RunResult) addLoaded(tables []driver.LoadedTable, strategy string, done func(ModelOutcome)) {
	for i := range tables {
		table := &tables[i]
		for _, problem := range table.Problems {
			r.fail(problem, "query-rejected")
		}
		if table.Problems != nil || !slices.ContainsFunc(table.Files, func(file driver.LoadedFile) bool { return !file.Held }) {
			continue
		}
		target := table.Target
		built := Materialization{Model: table.Name, AssetKey: []string{target.Catalog, target.Schema, target.Name}, Rows: new(table.Rows()), StartedAt: table.Started.UTC()}
		built.DurationMS, built.Metadata = table.Duration.Milliseconds(), MaterializationMetadata{Strategy: strategy, Target: target.String()}
		if r.Materializations = append(r.Materializations, built); done != nil {
			done(ModelOutcome{Built: &built})
		}
	}
}
