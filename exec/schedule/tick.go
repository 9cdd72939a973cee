package schedule

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
)

// Ticker looks at every pipeline once, and runs those that are due, one at a time.
type Ticker struct {
	Store Store
	// Pipelines come after those that they wait for, so that one tick runs a whole chain.
	Pipelines []Pipeline
	// History holds each pipeline's last success among the runs that the scheduler did not start.
	History map[string]Span
	Launch  Launcher
	Clock   func() time.Time
	// DryRun writes nothing, and takes each run that is due to succeed.
	DryRun bool
}

// Report is what a tick found and did.
type Report struct {
	Now        time.Time   `json:"now"`
	InProgress bool        `json:"tick_in_progress"`
	Evaluated  []Evaluated `json:"evaluated"`
	Executed   []Executed  `json:"executed"`
	Skipped    []Skipped   `json:"skipped"`
	// Notes tell of files that were set aside, and of demands that were dropped.
	Notes []string `json:"notes,omitempty"`
}

// Evaluated is what a pipeline's sources said.
type Evaluated struct {
	Pipeline string    `json:"pipeline"`
	Due      bool      `json:"due"`
	Source   Source    `json:"due_source,omitempty"`
	Logical  time.Time `json:"logical_ts,omitzero"`
	Sources  []Finding `json:"sources"`
}

// Skipped is a source that got no run, or a pipeline that was held back as a whole.
type Skipped struct {
	Pipeline string `json:"pipeline,omitempty"`
	Finding
	Detail string `json:"detail,omitempty"`
}

type tick struct {
	*Ticker
	Report
	cursors Cursors
}

// Tick starts no more runs once ctx ends. After an error, every run that was claimed is still owed.
func (t *Ticker) Tick(ctx context.Context) (*Report, error) {
	k := &tick{Ticker: t, Report: Report{Now: t.Clock().UTC(), Evaluated: []Evaluated{}, Executed: []Executed{}, Skipped: []Skipped{}}}
	if !t.DryRun {
		unlock, err := t.Store.lock()
		if unlock == nil {
			k.InProgress, k.Skipped = true, []Skipped{{Finding: Finding{Reason: TickInProgress}}}
			return &k.Report, err
		}
		defer unlock()
	}
	if err := k.load(); err != nil {
		return nil, err
	}
	for i := 0; i < len(t.Pipelines) && ctx.Err() == nil; i++ {
		if err := k.reconcile(ctx, &t.Pipelines[i]); err != nil {
			return nil, err
		}
	}
	return &k.Report, k.save()
}

func (k *tick) note(format string, args ...any) {
	k.Notes = append(k.Notes, fmt.Sprintf(format, args...))
}

// load reads the cursors, and clears the spool of what can never run.
func (k *tick) load() (err error) {
	if k.cursors, err = k.Store.Cursors(); errors.Is(err, ErrDamaged) {
		if k.note("%v, so every cron starts again from now", err); k.DryRun {
			return nil
		}
		err = os.Rename(k.Store.cursorsFile(), fmt.Sprintf("%s.damaged-%d", k.Store.cursorsFile(), k.Now.UnixMilli()))
	}
	if err != nil || k.DryRun {
		return err
	}
	demands, damaged, err := k.Store.Pending()
	for _, file := range damaged {
		k.note("the webhook in %s cannot be read, and is set aside", file)
		err = errors.Join(err, k.Store.quarantine(file))
	}
	var spent []Demand
	for _, demand := range demands {
		if !slices.ContainsFunc(k.Pipelines, func(p Pipeline) bool { return p.Name == demand.Pipeline }) {
			k.note("a webhook for %q is dropped, as the pipeline is gone", demand.Pipeline)
			spent = append(spent, demand)
		} else if claim := k.cursors.Of(demand.Pipeline).Claim; claim != nil && slices.Contains(claim.Demands, demand.ID) {
			spent = append(spent, demand) // the tick that claimed it died just then
		}
	}
	return errors.Join(err, k.Store.retire(spent, k.Now))
}

func (k *tick) save() error {
	if k.DryRun || len(k.cursors) == 0 {
		return nil
	}
	return writeFile(k.Store.cursorsFile(), k.cursors)
}

func (k *tick) succeeded(pipeline string) Span {
	if cursor := k.cursors[pipeline]; cursor != nil && cursor.Success.Started.After(k.History[pipeline].Started) {
		return cursor.Success
	}
	return k.History[pipeline]
}

func (k *tick) reconcile(ctx context.Context, p *Pipeline) error {
	demands, _, err := k.Store.Pending()
	demands = slices.DeleteFunc(demands, func(d Demand) bool { return d.Pipeline != p.Name })
	if cursor := k.cursors[p.Name]; err != nil || p.Declared == nil && len(demands) == 0 && (cursor == nil || cursor.Claim == nil) {
		return err
	}
	cursor := k.cursors.Of(p.Name)
	if cursor.Evaluated = k.Now; p.Cron == nil {
		cursor.Cron = ""
	}
	evaluated := Evaluated{Pipeline: p.Name, Sources: []Finding{}}
	if reason := k.heldBack(p); reason != "" {
		k.Evaluated, k.Skipped = append(k.Evaluated, evaluated), append(k.Skipped, Skipped{p.Name, Finding{Reason: reason}, p.Mistake})
		return nil
	}
	if claim := cursor.Claim; claim != nil { // what has become due since waits for the next tick
		evaluated.Sources, demands = []Finding{{Source: claim.Source, Reason: Due}}, nil
	} else {
		evaluated.Sources = append(evaluated.Sources, evaluate(p, cursor, k.succeeded, demands, k.Now)...)
		k.claim(p, evaluated.Sources, demands)
	}
	claim := cursor.Claim
	if claim != nil {
		evaluated.Due, evaluated.Source, evaluated.Logical = true, claim.Source, claim.Logical
	}
	switch k.Evaluated = append(k.Evaluated, evaluated); {
	case claim == nil:
		return nil
	case k.DryRun:
		k.succeed(cursor)
		return nil
	}
	// The anchor moves in the same write that stores the claim.
	if err := k.save(); err != nil {
		return err
	}
	if err := k.Store.retire(demands, k.Now); err != nil {
		return err
	}
	return k.honour(ctx, p, cursor)
}

func (k *tick) heldBack(p *Pipeline) string {
	switch {
	case !p.Enabled():
		return Disabled
	case k.Store.Paused(p.Name):
		return Paused
	case p.Mistake != "":
		return Misconfigured
	}
	return ""
}

// claim gives the run to the first source that is due.
func (k *tick) claim(p *Pipeline, findings []Finding, demands []Demand) {
	cursor := k.cursors.Of(p.Name)
	for i, finding := range findings {
		switch {
		case finding.Reason != Due:
			k.Skipped = append(k.Skipped, Skipped{Pipeline: p.Name, Finding: finding})
		case cursor.Claim != nil:
			findings[i].Reason = Superseded
		default:
			key := fmt.Sprintf("schedule:%s:%s:%s", p.Name, finding.Source, finding.logical.UTC().Format(time.RFC3339Nano))
			cursor.Claim = &Claim{Source: finding.Source, Logical: finding.logical, Key: key, Made: k.moment()}
		}
	}
	// A webhook tells of news, so a run under the same key that came before it must not stand in for this one.
	for _, demand := range demands {
		cursor.Claim.Demands = append(cursor.Claim.Demands, demand.ID)
	}
	if len(demands) > 0 {
		cursor.Claim.Key += ":" + demands[len(demands)-1].ID
	}
}

// moment reads the clock, and is later than every success so far even if that has stood still or gone back.
func (k *tick) moment() time.Time {
	now := k.Clock().UTC()
	for _, cursor := range k.cursors {
		if finished := cursor.Success.Finished; !now.After(finished) {
			now = finished.Add(time.Nanosecond)
		}
	}
	return now
}
