package api

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"rocky/exec"
	"rocky/exec/state"
	"rocky/tools/driver"
)

// Trace is the document of `rocky trace`.
type Trace struct {
	Envelope
	RunID      string        `json:"run_id"`
	Status     string        `json:"status"`
	Trigger    string        `json:"trigger"`
	StartedAt  time.Time     `json:"started_at"`
	FinishedAt time.Time     `json:"finished_at"`
	DurationMS int64         `json:"run_duration_ms"`
	Lanes      int           `json:"lane_count"`
	Models     []TracedModel `json:"models"`
}

// TracedModel is one model on a run's timeline. Those of one lane do not overlap.
type TracedModel struct {
	PastModel
	OffsetMS int64  `json:"start_offset_ms"`
	Lane     int    `json:"lane"`
	SQLHash  string `json:"sql_hash"`
}

func findRun(options Options, id string) (*state.Run, error) {
	store, err := runState(options)
	if err != nil {
		return nil, err
	}
	run, err := store.Run(id)
	if id == driver.Latest {
		var last []state.Run
		if last, err = store.LastRuns(1); len(last) > 0 {
			run = &last[0]
		}
	}
	if run != nil {
		return run, nil
	}
	return nil, cmp.Or[error](err, NotFound{"run", fmt.Errorf("the history has no run %q; see `rocky history`", id)})
}

// TraceRun lays out the models that a run started. id may be "latest", and model narrows it to one.
func TraceRun(options Options, id, model string) (*Trace, error) {
	run, err := findRun(options, id)
	if err != nil {
		return nil, err
	}
	trace := &Trace{envelope("trace"), run.ID, run.Status, cmp.Or(run.Trigger, manual), run.Started, run.Finished, run.Finished.Sub(run.Started).Milliseconds(), 0, []TracedModel{}}
	slices.SortStableFunc(run.Models, func(a, b state.Model) int { return cmp.Compare(a.OffsetMS, b.OffsetMS) })
	var free []int64 // when each lane is
	for _, m := range run.Models {
		if m.Status != exec.Built.String() && m.Status != exec.Failed.String() || m.Name != cmp.Or(model, m.Name) {
			continue
		}
		lane := slices.IndexFunc(free, func(at int64) bool { return at <= m.OffsetMS })
		if lane < 0 {
			lane, free = len(free), append(free, 0)
		}
		free[lane], trace.Models = m.OffsetMS+m.DurationMS, append(trace.Models, TracedModel{pastModel(m), m.OffsetMS, lane, m.SQLHash})
	}
	if trace.Lanes = len(free); model != "" && trace.Lanes == 0 {
		return nil, fmt.Errorf("%s did not start %q", run.ID, model)
	}
	return trace, nil
}
