// Package schedule decides which pipelines are due, and sees each due run through exactly once.
//
// A run is claimed on disk before it starts, with an idempotency key, and the claim stays until its outcome is stored.
// Whoever finds a claim runs it again with the same key, which writes only the tables that are left.
package schedule

import (
	"time"

	"rocky/parse/config"
)

// Pipeline is what makes one due. With no schedule, only a webhook does.
type Pipeline struct {
	Name string
	// Declared is nil if it has no schedule.
	Declared *config.Schedule
	Cron     *Cron
	// Budget is how old its last success may be, or 0.
	Budget time.Duration
	// Mistake says why the schedule cannot be followed.
	Mistake string
}

// Enabled is false if the config switches it off.
func (p *Pipeline) Enabled() bool { return p.settings().Enabled == nil || *p.settings().Enabled }

func (p *Pipeline) settings() *config.Schedule {
	if p.Declared == nil {
		return &config.Schedule{}
	}
	return p.Declared
}

// Source is what asks for a run.
type Source string

// The sources. Where several ask at once, the first of them gets the run, which serves them all.
const (
	ByCron      Source = "cron"
	ByAfter     Source = "after"
	ByFreshness Source = "freshness"
	ByWebhook   Source = "webhook"
)

// The triggers that the history gives the scheduler's runs.
const (
	ScheduleTrigger = "Schedule"
	WebhookTrigger  = "Webhook"
)

// Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	Success Outcome = "success"
	Partial Outcome = "partial"
	Failure Outcome = "failure"
)

// Span is when a run started and finished.
type Span struct {
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished"`
}

// Cursor is what the scheduler remembers of one pipeline.
type Cursor struct {
	// Anchor is the time up to which the occurrences of Cron are dealt with.
	Anchor    time.Time `json:"anchor,omitzero"`
	Cron      string    `json:"cron,omitempty"`
	Fired     time.Time `json:"fired,omitzero"`
	Evaluated time.Time `json:"evaluated,omitzero"`
	Attempted time.Time `json:"attempted,omitzero"`
	Outcome   Outcome   `json:"outcome,omitempty"`
	// Failures counts those in a row.
	Failures int    `json:"failures,omitempty"`
	Success  Span   `json:"success,omitzero"`
	Claim    *Claim `json:"claim,omitempty"`
}

// Claim is a run that is owed until its outcome is stored.
type Claim struct {
	Source  Source    `json:"source"`
	Logical time.Time `json:"logical"`
	Key     string    `json:"key"`
	Made    time.Time `json:"made"`
	// Demands are the IDs of the webhooks that it serves.
	Demands  []string `json:"demands,omitempty"`
	Attempts int      `json:"attempts"`
	// Submission names the attempt under way. One that is still set when a tick begins outlived its scheduler, and counts in Crashes.
	Submission string `json:"submission,omitempty"`
	Crashes    int    `json:"crashes,omitempty"`
}

// The wait after a failure doubles from the first of these to the second.
const (
	firstBackoff = 5 * time.Minute
	lastBackoff  = time.Hour
)

// Backoff returns why after and freshness have to wait at a time, if they do, and until when.
func (c *Cursor) Backoff(now time.Time) (reason string, until time.Time) {
	if c.Failures == 0 {
		return "", until
	}
	if until = c.Attempted.Add(min(firstBackoff<<min(c.Failures-1, 8), lastBackoff)); !now.Before(until) {
		return "", time.Time{}
	}
	return string(c.Outcome) + "_backoff", until
}

// Anchored reports whether the cursor has followed this very expression and zone.
func (c *Cursor) Anchored(cron *Cron) bool { return c.Cron == cron.String() }
