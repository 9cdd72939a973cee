package api

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"rocky/exec/schedule"
	"rocky/parse/config"
	"rocky/tools/driver"
	"rocky/tools/workspace"
)

// scheduler is a project's schedules, as rocky.toml has them now.
type scheduler struct {
	options Options
	root    string
	config  *config.Project
	store   schedule.Store
}

func openScheduler(options Options) (*scheduler, error) {
	project, err := readConfig(options)
	if err != nil {
		return nil, err
	}
	root, err := options.Root()
	return newScheduler(options, root, project), err
}

// newScheduler keeps each environment's state apart, so that a run in one is still owed in another.
func newScheduler(options Options, root string, project *config.Project) *scheduler {
	base, suffix := filepath.Join(root, workspace.StoreFolder), ""
	if options.Environment != "" {
		suffix = "." + url.PathEscape(options.Environment)
	}
	store := schedule.Store{Dir: filepath.Join(base, "state", "schedule"+suffix), LockFile: filepath.Join(base, "tick"+suffix+".lock"), IncidentDir: filepath.Join(base, "incidents"+suffix)}
	return &scheduler{options, root, project, store}
}

// pipelines returns all of them, each after those that it waits for.
func (s *scheduler) pipelines(ctx context.Context) []schedule.Pipeline {
	ordered, _ := s.config.ScheduleOrder() // a cycle fails the config
	return mapAll(ordered, func(declared *config.Pipeline) schedule.Pipeline {
		p := schedule.Pipeline{Name: declared.Name(), Declared: declared.Schedule, Cron: s.cronOf(declared)}
		if p.Declared != nil && p.Declared.Freshness {
			p.Budget, p.Mistake = s.budgetOf(ctx, declared)
		}
		return p
	})
}

func (s *scheduler) cronOf(p *config.Pipeline) *schedule.Cron {
	if p.Schedule == nil || p.Schedule.Cron == "" {
		return nil
	}
	cron, _ := schedule.NewCron(p.Schedule.Cron, cmp.Or(p.Schedule.Timezone, s.config.Scheduler.Zone())) // the config is checked
	return cron
}

// budgetOf returns the least age that one of a pipeline's models lets itself reach.
func (s *scheduler) budgetOf(ctx context.Context, p *config.Pipeline) (budget time.Duration, mistake string) {
	options := s.options
	if options.Pipeline = p.Name(); p.Type == config.Transformation {
		_, err := withBuild(ctx, options, graphAndSeeds, func(build *driver.Build) (*struct{}, error) {
			for _, m := range build.Models {
				if m.Freshness != nil && build.InPipeline(m) {
					lag := time.Duration(m.Freshness.MaxLagSeconds) * time.Second
					budget = min(cmp.Or(budget, lag), lag)
				}
			}
			return nil, nil
		})
		if err != nil {
			return 0, err.Error()
		}
	}
	if budget == 0 {
		mistake = "freshness = true needs a model in the pipeline that has a [freshness]"
	}
	return budget, mistake
}

// history returns the last success of each pipeline that was run by its name, and not by the scheduler.
func (s *scheduler) history(pipelines []schedule.Pipeline) map[string]schedule.Span {
	spans := map[string]schedule.Span{}
	if !slices.ContainsFunc(pipelines, func(p schedule.Pipeline) bool { return p.Budget > 0 || p.Declared != nil && p.Declared.After != nil }) {
		return spans
	}
	runs, _ := s.options.StateAt(s.root).Runs() // the next tick sees what this one cannot
	for _, run := range runs {
		if run.Status == Success && run.Environment == s.options.Environment && !isScheduled(run.Trigger) {
			spans[run.Pipeline] = schedule.Span{Started: run.Started, Finished: run.Finished}
		}
	}
	return spans
}

func isScheduled(trigger string) bool {
	return trigger == schedule.ScheduleTrigger || trigger == schedule.WebhookTrigger
}

// TickRequest says how to tick.
type TickRequest struct {
	DryRun bool
	// Now stands in for the clock, unless it is zero.
	Now    time.Time
	Launch schedule.Launcher
}

// TickResult is the document of `rocky tick`.
type TickResult struct {
	Envelope
	*schedule.Report
	DryRun bool `json:"dry_run"`
	// LockOverridden is never set: the lock is free once its holder is gone.
	LockOverridden bool  `json:"lock_overridden"`
	DurationMS     int64 `json:"duration_ms"`
	Counts         struct {
		Evaluated int `json:"evaluated"`
		Due       int `json:"due"`
		Executed  int `json:"executed"`
		Succeeded int `json:"succeeded"`
		Partial   int `json:"partial"`
		Failed    int `json:"failed"`
		Skipped   int `json:"skipped"`
	} `json:"counts"`
}

// Tick runs each pipeline that is due, unless another tick is under way.
func Tick(ctx context.Context, options Options, request TickRequest) (*TickResult, error) {
	started := time.Now()
	s, err := openScheduler(options)
	if err != nil {
		return nil, err
	}
	ticker := &schedule.Ticker{Store: s.store, Pipelines: s.pipelines(ctx), Launch: request.Launch, Clock: time.Now, DryRun: request.DryRun}
	if ticker.History = s.history(ticker.Pipelines); !request.Now.IsZero() {
		ticker.Clock = func() time.Time { return request.Now }
	}
	report, err := ticker.Tick(ctx)
	if err != nil {
		return nil, err
	}
	result := &TickResult{Envelope: envelope("tick"), Report: report, DryRun: request.DryRun, DurationMS: time.Since(started).Milliseconds()}
	c := &result.Counts
	c.Evaluated, c.Executed, c.Skipped = len(report.Evaluated), len(report.Executed), len(report.Skipped)
	c.Due = len(only(report.Evaluated, func(e schedule.Evaluated) bool { return e.Due }))
	for _, run := range report.Executed {
		*map[schedule.Outcome]*int{schedule.Success: &c.Succeeded, schedule.Partial: &c.Partial, schedule.Failure: &c.Failed}[run.Outcome]++
	}
	return result, nil
}

// PollInterval returns the time between the ticks of a resident scheduler.
func PollInterval(options Options) time.Duration {
	if project, err := readConfig(options); err == nil && project.Scheduler.PollSeconds != nil {
		return time.Duration(*project.Scheduler.PollSeconds) * time.Second
	}
	return 15 * time.Second
}

func schedulerOf(options Options, pipeline string) (*scheduler, error) {
	s, err := openScheduler(options)
	if err != nil {
		return nil, err
	}
	if _, err := s.config.Pipeline(pipeline); err != nil {
		return nil, NotFound{"pipeline", err}
	}
	return s, nil
}

// ScheduleHold is the document of `rocky state schedule pause` and `resume`.
type ScheduleHold struct {
	Envelope
	Pipeline string `json:"pipeline"`
	Paused   bool   `json:"paused"`
	Changed  bool   `json:"changed"`
	Path     string `json:"state_path"`
}

// HoldSchedule pauses a pipeline or resumes it. A run under way goes on, and what falls due meanwhile waits.
func HoldSchedule(options Options, pipeline string, paused bool) (*ScheduleHold, error) {
	s, err := schedulerOf(options, pipeline)
	if err != nil {
		return nil, err
	}
	changed, err := s.store.Hold(pipeline, paused, time.Now())
	command := map[bool]string{true: "state schedule pause", false: "state schedule resume"}[paused]
	return &ScheduleHold{envelope(command), pipeline, paused, changed, s.store.Dir}, err
}

// Triggered is the reply to a webhook.
type Triggered struct {
	// Demand is accepted or duplicate.
	Demand string `json:"demand"`
	ID     string `json:"demand_uid"`
}

// Trigger asks the next tick to run a pipeline. When it returns, the demand is on disk.
func Trigger(options Options, pipeline, delivery string, body []byte) (*Triggered, error) {
	s, err := schedulerOf(options, pipeline)
	if err != nil {
		return nil, err
	}
	demand, repeated, err := s.store.Accept(pipeline, delivery, body, time.Now())
	return &Triggered{map[bool]string{true: "duplicate", false: "accepted"}[repeated], demand.ID}, err
}
