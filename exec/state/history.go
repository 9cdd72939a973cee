package state

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const runsBucket = "runs"

// The values of [Run.Status].
const (
	Success        = "Success"
	PartialFailure = "PartialFailure"
	Failure        = "Failure"
	Running        = "Running"
)

// Run is the record of one run.
type Run struct {
	Format int `json:"format"`
	// ID sorts by the time at which the run started.
	ID   string `json:"id"`
	Plan string `json:"plan"` // the key of its plan
	// Key is what it marked its writes with. The runs that resume it take that over.
	Key         string `json:"key"`
	ResumedFrom string `json:"resumed_from,omitempty"`
	Trigger     string `json:"trigger,omitempty"` // empty where a person started it
	Pipeline    string `json:"pipeline,omitempty"`
	Environment string `json:"environment,omitempty"`
	Warehouse   string `json:"warehouse"`
	// Snapshot is that of a lake as the run left it.
	Snapshot    *int64    `json:"lake_snapshot,omitempty"`
	Status      string    `json:"status"`
	Interrupted bool      `json:"interrupted,omitempty"`
	Started     time.Time `json:"started"`
	Finished    time.Time `json:"finished"`
	Models      []Model   `json:"models"`
}

// Model is what a run did with one model.
type Model struct {
	Name   string `json:"name"`
	Target string `json:"target"`
	Status string `json:"status"`
	Rows   int64  `json:"rows,omitempty"`
	// Total is the table's number of rows afterwards, where a check counted them.
	Total *int64 `json:"total,omitempty"`
	// OffsetMS is from the start of the run to the model's.
	OffsetMS   int64  `json:"offset_ms,omitempty"`
	DurationMS int64  `json:"duration_ms"`
	SQLHash    string `json:"sql_hash"`
	// Text is a hash of the models' texts that went into the SQL.
	Text  string `json:"text,omitempty"`
	Error string `json:"error,omitempty"`
}

// Runs returns the history, oldest first. It holds the runs under way, and those that were killed.
func (s Store) Runs() ([]Run, error) { return s.LastRuns(math.MaxInt) }

// LastRuns returns the last n of [Store.Runs].
func (s Store) LastRuns(n int) ([]Run, error) {
	seen := 0
	runs, err := s.runsIf(func(string) bool { seen++; return seen <= n })
	return runs[max(0, len(runs)-n):], err
}

// Run returns the run with an ID, or nil.
func (s Store) Run(id string) (*Run, error) {
	runs, err := s.runsIf(func(key string) bool { return key == id })
	if i := slices.IndexFunc(runs, func(run Run) bool { return run.ID == id }); i >= 0 {
		return &runs[i], nil
	}
	return nil, err
}

func (s Store) runsIf(wanted func(id string) bool) ([]Run, error) {
	journaled := s.journaled() // first, or a run that ends in between is in neither
	runs, err := listIf[Run](s, runsBucket, wanted)
	for _, run := range journaled {
		if !slices.ContainsFunc(runs, func(ended Run) bool { return ended.ID == run.ID }) {
			runs = append(runs, run)
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(a.ID, b.ID) })
	return runs, err
}
