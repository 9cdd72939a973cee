package api

import (
	"cmp"
	"slices"
	"time"

	"rocky/exec"
	"rocky/exec/state"
)

// History is the document of `rocky history`.
type History struct {
	Envelope
	Count int       `json:"count"`
	Runs  []PastRun `json:"runs"`
}

// PastRun is one run that reached the warehouse.
type PastRun struct {
	RunID       string      `json:"run_id"`
	StartedAt   time.Time   `json:"started_at"`
	DurationMS  int64       `json:"duration_ms"`
	Status      string      `json:"status"`
	Interrupted bool        `json:"interrupted"`
	Trigger     string      `json:"trigger"`
	Environment string      `json:"env,omitempty"`
	Warehouse   string      `json:"warehouse"`
	Snapshot    *int64      `json:"lake_snapshot,omitempty"`
	Executed    int         `json:"models_executed"`
	Models      []PastModel `json:"models"`
}

// PastModel is what a run did with one model.
type PastModel struct {
	Name       string `json:"model_name"`
	Status     string `json:"status"`
	DurationMS int64  `json:"duration_ms"`
	Rows       int64  `json:"rows_affected"`
	Error      string `json:"error,omitempty"`
}

// ModelHistory is the document of `rocky history --model`.
type ModelHistory struct {
	Envelope
	Model      string          `json:"model"`
	Count      int             `json:"count"`
	Executions []PastExecution `json:"executions"`
}

// PastExecution is one model in one run.
type PastExecution struct {
	PastModel
	RunID     string    `json:"run_id"`
	StartedAt time.Time `json:"started_at"` // of the run
	SQLHash   string    `json:"sql_hash"`
}

// manual is the trigger of a run that a person started.
const manual = "Manual"

func runState(options Options) (state.Store, error) {
	root, err := options.Root()
	return options.StateAt(root), err
}

// pastRuns returns those that started at or after a time, the newest first.
func pastRuns(options Options, since time.Time) ([]state.Run, error) {
	store, err := runState(options)
	if err != nil {
		return nil, err
	}
	runs, err := store.Runs()
	slices.Reverse(runs)
	return slices.DeleteFunc(runs, func(run state.Run) bool { return run.Started.Before(since) }), err
}

func pastModel(m state.Model) PastModel {
	if m.Status == exec.Built.String() {
		m.Status = "success"
	}
	return PastModel{m.Name, m.Status, m.DurationMS, m.Rows, m.Error}
}

// ListRuns returns the project's runs since a time, the newest first.
func ListRuns(options Options, since time.Time) (*History, error) {
	runs, err := pastRuns(options, since)
	if err != nil {
		return nil, err
	}
	return newHistory(runs), nil
}

// LastRuns returns at most n runs, the newest first.
func LastRuns(options Options, n int) (*History, error) {
	store, err := runState(options)
	if err != nil {
		return nil, err
	}
	runs, err := store.LastRuns(n)
	slices.Reverse(runs)
	return newHistory(runs), err
}

// FindRun returns the run with an ID, or the "latest".
func FindRun(options Options, id string) (*PastRun, error) {
	run, err := findRun(options, id)
	if err != nil {
		return nil, err
	}
	return &newHistory([]state.Run{*run}).Runs[0], nil
}

func newHistory(runs []state.Run) *History {
	history := &History{envelope("history"), len(runs), []PastRun{}}
	for _, run := range runs {
		past := PastRun{run.ID, run.Started, run.Finished.Sub(run.Started).Milliseconds(), run.Status, run.Interrupted, cmp.Or(run.Trigger, manual), run.Environment, run.Warehouse, run.Snapshot, 0, []PastModel{}}
		for _, m := range run.Models {
			if past.Models = append(past.Models, pastModel(m)); m.Status != exec.Skipped.String() {
				past.Executed++
			}
		}
		history.Runs = append(history.Runs, past)
	}
	return history
}

// ListExecutions returns what each run since a time did with one model, the newest first.
func ListExecutions(options Options, model string, since time.Time) (*ModelHistory, error) {
	runs, err := pastRuns(options, since)
	if err != nil {
		return nil, err
	}
	history := &ModelHistory{Envelope: envelope("history"), Model: model, Executions: []PastExecution{}}
	for _, run := range runs {
		if i := slices.IndexFunc(run.Models, func(m state.Model) bool { return m.Name == model }); i >= 0 {
			history.Executions = append(history.Executions, PastExecution{pastModel(run.Models[i]), run.ID, run.Started, run.Models[i].SQLHash})
		}
	}
	history.Count = len(history.Executions)
	return history, nil
}

// Metrics is how many rows each run wrote to a model, the newest first.
type Metrics struct {
	Envelope
	Model     string    `json:"model"`
	Count     int       `json:"count"`
	Snapshots []Measure `json:"snapshots"`
}

// Measure is one run's.
type Measure struct {
	RunID     string    `json:"run_id"`
	Timestamp time.Time `json:"timestamp"`
	Rows      int64     `json:"row_count"`
	// NullRates is empty, as a run does not count NULLs; `rocky profile` does.
	NullRates map[string]float64 `json:"null_rates"`
}

// ListMetrics reads them from the history. Where a check counted a table's rows, it gives that count.
func ListMetrics(options Options, model string) (*Metrics, error) {
	runs, err := pastRuns(options, time.Time{})
	metrics := &Metrics{Envelope: envelope("metrics"), Model: model, Snapshots: []Measure{}}
	for _, run := range runs {
		if i := slices.IndexFunc(run.Models, func(m state.Model) bool { return m.Name == model && m.Status == exec.Built.String() }); i >= 0 {
			metrics.Snapshots = append(metrics.Snapshots, Measure{run.ID, run.Started, *cmp.Or(run.Models[i].Total, &run.Models[i].Rows), map[string]float64{}})
		}
	}
	metrics.Count = len(metrics.Snapshots)
	return metrics, err
}
