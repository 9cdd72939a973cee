package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"rocky/exec/schedule"
	"rocky/parse/config"
)

// ScheduleStatus is the document of `rocky state schedule`.
type ScheduleStatus struct {
	Now      time.Time           `json:"now"`
	Timezone string              `json:"timezone"`
	Lock     schedule.LockStatus `json:"tick_lock"`
	Counts   struct {
		Scheduled    int `json:"scheduled"`
		Enabled      int `json:"enabled"`
		Overdue      int `json:"overdue"`
		Throttled    int `json:"throttled"`
		InFlight     int `json:"in_flight"`
		ConfigErrors int `json:"config_errors"`
	} `json:"counts"`
	Pipelines []PipelineSchedule `json:"pipelines"`
}

// PipelineSchedule is one that has a schedule, a hold, or a run that it is owed.
type PipelineSchedule struct {
	Pipeline string   `json:"pipeline"`
	Enabled  bool     `json:"enabled"`
	Paused   bool     `json:"paused"`
	Cron     string   `json:"cron,omitempty"`
	Timezone string   `json:"timezone,omitempty"`
	After    []string `json:"after,omitempty"`
	Budget   int64    `json:"freshness_budget_seconds,omitempty"`
	Catchup  string   `json:"catchup"`
	Mistake  string   `json:"config_error,omitempty"`
	// Unanchored is set until a tick has seen the cron.
	Unanchored bool `json:"awaiting_first_anchor"`
	// Next follows the last occurrence that a tick has dealt with, so it is in the past if ticks have stopped.
	Next      time.Time        `json:"next_fire_at,omitzero"`
	Fired     time.Time        `json:"last_fire_logical_ts,omitzero"`
	Evaluated time.Time        `json:"last_evaluated_at,omitzero"`
	Attempted time.Time        `json:"last_attempt_at,omitzero"`
	Outcome   schedule.Outcome `json:"last_attempt_outcome,omitempty"`
	Failures  int              `json:"consecutive_failures"`
	Webhooks  int              `json:"pending_webhooks"`
	Throttle  *Throttle        `json:"throttle,omitempty"`
	Claims    []ScheduleClaim  `json:"claims,omitempty"`
}

// Throttle is the wait after a run that failed.
type Throttle struct {
	Kind     string    `json:"kind"`
	ResumeAt time.Time `json:"resume_at"`
}

// ScheduleClaim is a run that is under way, and so submitted, or else released until a later tick.
type ScheduleClaim struct {
	Source     schedule.Source `json:"source"`
	State      string          `json:"state"`
	Logical    time.Time       `json:"logical_ts"`
	Submission string          `json:"submission_id"`
	Attempts   int             `json:"attempts"`
}

// ShowSchedule reads what the ticks have stored. It evaluates nothing.
func ShowSchedule(ctx context.Context, options Options) (*ScheduleStatus, error) {
	s, err := openScheduler(options)
	if err != nil {
		return nil, err
	}
	return s.status(ctx)
}

func (s *scheduler) status(ctx context.Context) (*ScheduleStatus, error) {
	now := time.Now().UTC().Truncate(time.Second)
	cursors, unread := s.store.Cursors()
	demands, _, unlisted := s.store.Pending()
	lock, err := s.store.LockStatus(now)
	if err := errors.Join(unread, unlisted, err); err != nil {
		return nil, err
	}
	status := &ScheduleStatus{Now: now, Timezone: s.config.Scheduler.Zone(), Lock: lock, Pipelines: []PipelineSchedule{}}
	for _, p := range s.pipelines(ctx) {
		one := s.describe(&p, cursors.Of(p.Name), now)
		one.Webhooks = len(only(demands, func(d schedule.Demand) bool { return d.Pipeline == p.Name }))
		if p.Declared != nil || one.Paused || one.Webhooks+one.Failures > 0 || one.Claims != nil {
			status.Pipelines = append(status.Pipelines, one)
		}
	}
	count := func(holds func(PipelineSchedule) bool) int { return len(only(status.Pipelines, holds)) }
	c := &status.Counts
	c.Scheduled, c.Enabled = len(status.Pipelines), count(func(p PipelineSchedule) bool { return p.Enabled })
	c.Overdue = count(func(p PipelineSchedule) bool { return p.Enabled && !p.Paused && !p.Next.IsZero() && p.Next.Before(now) })
	c.Throttled, c.InFlight = count(func(p PipelineSchedule) bool { return p.Throttle != nil }), count(func(p PipelineSchedule) bool { return p.Claims != nil })
	c.ConfigErrors = count(func(p PipelineSchedule) bool { return p.Mistake != "" })
	return status, nil
}

func (s *scheduler) describe(p *schedule.Pipeline, cursor *schedule.Cursor, now time.Time) PipelineSchedule {
	declared := cmp.Or(p.Declared, &config.Schedule{})
	one := PipelineSchedule{
		Pipeline: p.Name, Enabled: p.Enabled(), Paused: s.store.Paused(p.Name), Cron: declared.Cron, Timezone: declared.Timezone, After: declared.After,
		Budget: int64(p.Budget.Seconds()), Catchup: cmp.Or(declared.Catchup, config.CatchupLatest), Mistake: p.Mistake,
		Fired: cursor.Fired, Evaluated: cursor.Evaluated, Attempted: cursor.Attempted, Outcome: cursor.Outcome, Failures: cursor.Failures,
	}
	if p.Cron != nil && cursor.Anchored(p.Cron) {
		one.Next = p.Cron.Next(cursor.Anchor)
	} else if p.Cron != nil {
		one.Unanchored, one.Next = true, p.Cron.Next(now)
	}
	if kind, until := cursor.Backoff(now); kind != "" && (p.Budget > 0 || one.After != nil) {
		one.Throttle = &Throttle{kind, until}
	}
	if claim := cursor.Claim; claim != nil {
		state := map[bool]string{true: "released", false: "submitted"}[claim.Submission == ""]
		one.Claims = []ScheduleClaim{{claim.Source, state, claim.Logical, claim.Submission, claim.Attempts}}
	}
	return one
}

func examineScheduler(ctx context.Context, p *patient) []HealthCheck {
	s := newScheduler(p.options, p.root, p.config)
	status, err := s.status(ctx)
	if err != nil {
		return []HealthCheck{{Status: Warning, Message: err.Error(), suggestion: "Make " + s.store.Dir + " readable. The next tick sets damaged cursors aside."}}
	}
	var last time.Time
	var shortest time.Duration
	for _, one := range status.Pipelines {
		if one.Mistake != "" && status.Lock.State != schedule.Wedged {
			return []HealthCheck{{Status: Warning, Message: fmt.Sprintf("%s never runs: %s", one.Pipeline, one.Mistake)}}
		}
		if one.Evaluated.After(last) {
			last = one.Evaluated
		}
		if cron := s.cronOf(p.config.Pipelines[one.Pipeline]); cron != nil && one.Enabled {
			shortest = min(cmp.Or(shortest, cron.Gap(status.Now)), cron.Gap(status.Now))
		}
	}
	const start = "Run `rocky tick` from a timer, or start `rocky serve --scheduler`."
	switch idle := status.Now.Sub(last).Truncate(time.Second); {
	case len(status.Pipelines) == 0:
		return nil
	case status.Lock.State == schedule.Wedged:
		return []HealthCheck{{Status: Critical, Message: fmt.Sprintf("a tick holds %s, and has given no sign for %d s", s.store.LockFile, *status.Lock.HeartbeatAge), suggestion: "Restart the scheduler."}}
	case status.Lock.State == schedule.Held:
		return []HealthCheck{{Status: Healthy, Message: "a tick is under way"}}
	case last.IsZero():
		return []HealthCheck{{Status: Warning, Message: "no tick has run yet", suggestion: start}}
	case shortest > 0 && idle > 2*shortest:
		return []HealthCheck{{Status: Warning, Message: fmt.Sprintf("no tick has run for %s, and a cron comes every %s", idle, shortest), suggestion: start}}
	}
	return []HealthCheck{{Status: Healthy, Message: "the last tick was at " + last.Format(time.RFC3339), Details: [][2]string{{"path", s.store.Dir}}}}
}

func examineSpool(_ context.Context, p *patient) []HealthCheck {
	store := newScheduler(p.options, p.root, p.config).store
	if _, err := os.Stat(store.SpoolDir()); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	pending, damaged, unlisted := store.Pending()
	quarantined, err := store.Quarantined()
	if err := errors.Join(unlisted, err); err != nil {
		return []HealthCheck{{Status: Warning, Message: "the spool cannot be read: " + err.Error()}}
	}
	if lost := len(damaged) + len(quarantined); lost > 0 {
		advice := "Send them again, and remove the files under " + store.SpoolDir() + "/quarantined."
		return []HealthCheck{{Status: Warning, Message: fmt.Sprintf("webhooks that could not be read, and did not run: %d", lost), suggestion: advice}}
	}
	return []HealthCheck{{Status: Healthy, Message: fmt.Sprintf("webhooks that wait: %d", len(pending)), Details: [][2]string{{"path", store.SpoolDir()}}}}
}
