package cli

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"rocky/exec/schedule"
	"rocky/tools/api"
	"rocky/tools/jobs"
)

func (a *app) tickCommand() *cobra.Command {
	var request api.TickRequest
	cmd := &cobra.Command{
		Use: "tick", Short: "Run the pipelines whose schedule is due", GroupID: more, Args: cobra.NoArgs,
		Example: "  rocky tick\n  rocky tick --dry-run --now 2025-01-31T03:00:00Z",
		RunE:    showing(a, func(cmd *cobra.Command, _ []string) (*api.TickResult, error) { return a.tick(cmd, request) }, a.printTick),
	}
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "say what is due, and neither run nor store anything")
	cmd.Flags().TimeVar(&request.Now, "now", time.Time{}, []string{time.RFC3339}, "take this `time` for the clock's, as in 2025-01-31T03:00:00Z")
	a.varFlag(cmd)
	return cmd
}

func (a *app) tick(cmd *cobra.Command, request api.TickRequest) (*api.TickResult, error) {
	command, err := jobCommand(cmd)
	if err != nil {
		return nil, err
	}
	runner := &jobs.Runner{Folder: jobs.FolderOf(a.options), Command: command, Env: os.Environ(), Changed: func(jobs.Job) {}}
	defer context.AfterFunc(cmd.Context(), func() { runner.Drain(0) })()
	request.Launch = runner.Launch
	result, err := api.Tick(cmd.Context(), a.options, request)
	switch {
	case err != nil:
	case cmd.Context().Err() != nil:
		a.exit = exitInterrupted
	case result.Counts.Succeeded < result.Counts.Executed, slices.ContainsFunc(result.Skipped, func(s schedule.Skipped) bool { return s.Reason == schedule.Misconfigured }):
		a.exit = exitPartial
	}
	return result, err
}

func (a *app) printTick(result *api.TickResult) {
	for _, note := range result.Notes {
		a.printf("note: %s\n", printable(note))
	}
	var rows [][]string
	for _, e := range result.Evaluated {
		if e.Due && result.DryRun {
			rows = append(rows, []string{e.Pipeline, string(e.Source), "would run", "for " + timeOrDash(e.Logical)})
		}
	}
	for _, run := range result.Executed {
		rows = append(rows, []string{run.Pipeline, string(run.Source), string(run.Outcome), cmp.Or(run.Error, "for "+timeOrDash(run.Logical))})
	}
	for _, s := range result.Skipped {
		if !s.ResumeAt.IsZero() {
			s.Detail = "until " + timeOrDash(s.ResumeAt)
		}
		rows = append(rows, []string{orDash(s.Pipeline), orDash(string(s.Source)), s.Reason, s.Detail})
	}
	tableOf(a, rows, "No pipeline has a schedule that could be due.", "PIPELINE|SOURCE|OUTCOME|DETAIL (UTC)", slices.Clip)
}

func timeOrDash(at time.Time) string {
	if at.IsZero() {
		return "-"
	}
	return at.UTC().Format(time.DateTime)
}

func (a *app) scheduleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "schedule", Short: "Show each pipeline's schedule, or pause one", Args: cobra.NoArgs,
		RunE: showing(a, func(cmd *cobra.Command, _ []string) (*api.ScheduleStatus, error) {
			return api.ShowSchedule(cmd.Context(), a.options)
		}, a.printSchedule),
	}
	hold := func(verb, short string, paused bool) *cobra.Command {
		return &cobra.Command{
			Use: verb + " PIPELINE", Short: short, Args: cobra.ExactArgs(1),
			RunE: showing(a, func(_ *cobra.Command, args []string) (*api.ScheduleHold, error) {
				return api.HoldSchedule(a.options, args[0], paused)
			},
				func(hold *api.ScheduleHold) { a.printf("%s is %sd\n", printable(hold.Pipeline), verb) }),
		}
	}
	cmd.AddCommand(hold("pause", "Keep the scheduler from starting a pipeline", true), hold("resume", "Let it start the pipeline again", false))
	return cmd
}

func (a *app) printSchedule(status *api.ScheduleStatus) {
	tableOf(a, status.Pipelines, "No pipeline has a schedule.", "PIPELINE|CRON|AFTER|NEXT (UTC)|LAST RUN|OUTCOME|STATE", func(p api.PipelineSchedule) []string {
		state := "ready"
		switch {
		case p.Mistake != "":
			state = p.Mistake
		case !p.Enabled:
			state = schedule.Disabled
		case p.Paused:
			state = schedule.Paused
		case p.Claims != nil:
			state = schedule.InFlight
		case p.Throttle != nil:
			state = p.Throttle.Kind + " until " + timeOrDash(p.Throttle.ResumeAt)
		}
		return []string{p.Pipeline, orDash(p.Cron), orDash(p.After...), timeOrDash(p.Next), timeOrDash(p.Attempted), orDash(string(p.Outcome)), state}
	})
}
