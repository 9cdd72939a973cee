package schedule

import (
	"time"

	"rocky/parse/config"
)

// The reasons that a source or a pipeline gives, beside those of [Cursor.Backoff].
const (
	Due            = "due"
	NotDue         = "not_due"
	Superseded     = "superseded"
	CatchupSkipped = "catchup_skipped"
	Disabled       = "disabled"
	Paused         = "paused"
	Misconfigured  = "config_error"
	InFlight       = "in_flight"
	TickInProgress = "tick_in_progress"
)

// Finding is what one source says of a pipeline.
type Finding struct {
	Source Source `json:"source,omitempty"`
	Reason string `json:"reason"`
	// Missed counts the occurrences that get no run of their own.
	Missed   int       `json:"missed,omitempty"`
	ResumeAt time.Time `json:"resume_at,omitzero"`

	// logical is the time that a due run stands for.
	logical time.Time
}

// evaluate asks each source that a pipeline has, and moves the cursor's anchor past what it finds.
// succeeded gives the last success of any pipeline.
func evaluate(p *Pipeline, cursor *Cursor, succeeded func(pipeline string) Span, demands []Demand, now time.Time) (findings []Finding) {
	own := succeeded(p.Name)
	standing := func(source Source, due bool, logical time.Time) {
		finding := Finding{Source: source, Reason: NotDue, logical: logical}
		if reason, until := cursor.Backoff(now); due && reason != "" && !own.Started.After(cursor.Attempted) {
			finding.Reason, finding.ResumeAt = reason, until
		} else if due {
			finding.Reason = Due
		}
		findings = append(findings, finding)
	}
	if p.Cron != nil {
		findings = append(findings, cursor.advance(p, now))
	}
	if after := p.settings().After; len(after) > 0 {
		all, latest := true, time.Time{}
		for _, upstream := range after {
			finished := succeeded(upstream).Finished
			if all = all && finished.After(own.Started); finished.After(latest) {
				latest = finished
			}
		}
		standing(ByAfter, all, latest)
	}
	if p.Budget > 0 {
		standing(ByFreshness, now.Sub(own.Finished) > p.Budget, now)
	}
	if len(demands) > 0 {
		findings = append(findings, Finding{Source: ByWebhook, Reason: Due, logical: demands[len(demands)-1].Received})
	}
	return findings
}

// advance starts from now for an expression that is new, so that writing one does not fire it.
func (c *Cursor) advance(p *Pipeline, now time.Time) Finding {
	if !c.Anchored(p.Cron) {
		c.Anchor, c.Cron = now, p.Cron.String()
	}
	last, count := p.Cron.Between(c.Anchor, now)
	if count == 0 {
		return Finding{Source: ByCron, Reason: NotDue, ResumeAt: p.Cron.Next(c.Anchor)}
	}
	if c.Anchor = last; count > 1 && p.settings().Catchup == config.CatchupSkip {
		return Finding{Source: ByCron, Reason: CatchupSkipped, Missed: count}
	}
	c.Fired = last
	return Finding{Source: ByCron, Reason: Due, Missed: count - 1, logical: last}
}
