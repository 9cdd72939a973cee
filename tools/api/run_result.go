package api

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rocky/artifacts/diag"
	"rocky/exec/state"
	"rocky/parse/config"
	"rocky/tools/driver"
	"rocky/tools/pipeline"
)

// The values of [RunResult.Status].
const (
	Success        = state.Success
	PartialFailure = state.PartialFailure
	Failed         = state.Failure
	// SkippedIdempotent means that earlier runs with the same idempotency key had done all the work.
	SkippedIdempotent = "SkippedIdempotent"
)

// RunResult is the document of `rocky run`.
type RunResult struct {
	Envelope
	RunID          string      `json:"run_id"`
	Status         string      `json:"status"`
	PipelineType   string      `json:"pipeline_type"`
	Destination    Destination `json:"destination"`
	DurationMS     int64       `json:"duration_ms"`
	Interrupted    bool        `json:"interrupted"`
	Filter         string      `json:"filter"`
	Shadow         bool        `json:"shadow,omitempty"`
	ResumedFrom    string      `json:"resumed_from,omitempty"`
	IdempotencyKey string      `json:"idempotency_key,omitempty"`
	SkippedBy      string      `json:"skipped_by_run_id,omitempty"`

	Built   int `json:"tables_copied"`
	Failed  int `json:"tables_failed"`
	Skipped int `json:"tables_skipped"`

	Materializations []Materialization  `json:"materializations"`
	Partitions       []PartitionSummary `json:"partition_summaries,omitempty"`
	Errors           []TableError       `json:"errors,omitempty"`
	Contained        []Contained        `json:"contained,omitempty"`
	Decisions        []Decision         `json:"model_decisions,omitempty"`
	FailingRows      []FailingRows      `json:"failing_rows,omitempty"`
	Diagnostics      []Diagnostic       `json:"diagnostics"`
	Stages           Stages             `json:"stages"`

	Execution struct {
		Concurrency int `json:"concurrency"`
		Processed   int `json:"tables_processed"`
		Failed      int `json:"tables_failed"`
	} `json:"execution"`
	Permissions struct {
		SchemasCreated  int `json:"schemas_created"`
		CatalogsCreated int `json:"catalogs_created"`
		GrantsAdded     int `json:"grants_added"`
		GrantsRevoked   int `json:"grants_revoked"`
	} `json:"permissions"`

	CheckResults []TableChecks       `json:"check_results"`
	Freshness    []Age               `json:"freshness,omitempty"`
	Anomalies    []Anomaly           `json:"anomalies,omitempty"`
	Quarantine   []Quarantined       `json:"quarantine,omitempty"`
	Excluded     []pipeline.Excluded `json:"excluded_tables,omitempty"`
	Drift        Drift               `json:"drift"`

	found diag.List
	// stopped counts the models that were to be built and never started.
	stopped int
}

// Drift is how the columns of replicated tables had changed at their sources.
type Drift struct {
	Checked int           `json:"tables_checked"`
	Drifted int           `json:"tables_drifted"`
	Actions []DriftAction `json:"actions_taken"`
}

// Destination is where a run writes.
type Destination struct {
	Environment string   `json:"environment,omitempty"`
	Adapter     string   `json:"adapter"`
	Warehouse   string   `json:"warehouse"`
	Schemas     []string `json:"schemas"`
}

// Materialization is a model that was built.
type Materialization struct {
	Model      string                  `json:"model"`
	AssetKey   []string                `json:"asset_key"`
	Rows       *int64                  `json:"rows_copied"` // null for a view
	StartedAt  time.Time               `json:"started_at"`
	DurationMS int64                   `json:"duration_ms"`
	Metadata   MaterializationMetadata `json:"metadata"`
	Partition  *Partition              `json:"partition,omitempty"`
	Attempts   []Attempt               `json:"attempts,omitempty"`
}

// Attempt is a try that failed for a passing reason, and was followed by another.
type Attempt struct {
	Attempt    int    `json:"attempt"`
	Outcome    string `json:"outcome"`
	Error      string `json:"error"`
	DurationMS int64  `json:"duration_ms"`
	BackoffMS  int64  `json:"backoff_ms"`
}

// MaterializationMetadata says how a model was built.
type MaterializationMetadata struct {
	Strategy string `json:"strategy"`
	Target   string `json:"target_table_full_name"`
	SQLHash  string `json:"sql_hash"`
}

// TableError is why a model, or the whole run, failed.
type TableError struct {
	Model    string   `json:"model,omitempty"`
	AssetKey []string `json:"asset_key"`
	Error    string   `json:"error"`
	Kind     string   `json:"failure_kind"`

	Source diag.Diagnostic `json:"-"`
	Target string          `json:"-"`
}

// Contained is a model that was not started because one before it failed.
type Contained struct {
	Model     string   `json:"model"`
	BlockedBy []string `json:"blocked_by"`
	Hint      string   `json:"unblock_hint"`
}

// Decision says why a model was built or not.
type Decision struct {
	Model    string `json:"model"`
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
	// Stopped is set for a model that was to be built, and was not.
	Stopped bool `json:"-"`
}

func newRunResult(project *driver.Project, request *RunRequest, started time.Time) *RunResult {
	id := fmt.Sprintf("run-%s-%s", strings.Replace(started.UTC().Format("20060102-150405.000"), ".", "-", 1), strings.ToLower(rand.Text()[:4]))
	return &RunResult{
		Envelope: envelope("run"), RunID: id, Status: Success, PipelineType: config.Load, Filter: request.Filter, Shadow: request.Aside != Aside{},
		Destination:      Destination{project.Options.Environment, project.Adapter.Name(), project.Destination(), []string{}},
		Materializations: []Materialization{}, CheckResults: []TableChecks{}, Drift: Drift{Actions: []DriftAction{}},
	}
}

// cover says which pipelines the run is of.
func (r *RunResult) cover(build *driver.Build) {
	if r.PipelineType, r.Excluded = config.Transformation, build.Expanded().Excluded; len(build.Running()) > 0 {
		r.PipelineType = build.Running()[0].Type
	}
}

// refuse takes in what was found before any model was built. An error among it means that none was.
func (r *RunResult) refuse(found diag.List) {
	var kept diag.List
	for _, d := range found {
		if d.Severity == diag.Error {
			key := slices.DeleteFunc([]string{d.Model}, func(name string) bool { return name == "" })
			r.Errors = append(r.Errors, TableError{Model: d.Model, AssetKey: key, Error: d.String(), Kind: "compile-error", Source: d})
		}
		// The run itself settles an unverified contract, and finds its warnings again.
		if d.Code != diag.ContractUnverified && !slices.Contains(r.found, d) {
			kept = append(kept, d)
		}
	}
	r.found = append(kept, r.found...)
}

// fail takes in a finding from outside any step. An error among them fails the run.
func (r *RunResult) fail(d diag.Diagnostic, kind string) {
	if r.found = append(r.found, d); d.Severity == diag.Error {
		r.Errors = append(r.Errors, TableError{AssetKey: []string{}, Error: d.String(), Kind: kind, Source: d})
	}
}

// pass records a model that needed no building.
func (r *RunResult) pass(model, decision, reason string) {
	r.Skipped, r.Decisions = r.Skipped+1, append(r.Decisions, Decision{Model: model, Decision: decision, Reason: reason})
}

func (r *RunResult) skip(model string, blockedBy []string) {
	reason := "the run stopped before it was built"
	if len(blockedBy) > 0 {
		reason = "it waits for " + strings.Join(blockedBy, ", ")
		r.Contained = append(r.Contained, Contained{model, blockedBy, "fix " + strings.Join(blockedBy, ", ") + " and run again"})
	}
	r.Skipped, r.stopped, r.Decisions = r.Skipped+1, r.stopped+1, append(r.Decisions, Decision{model, "skip", reason, true})
}

// failure returns the first reason why a run did not succeed, or nil. There is none in a nil result.
func (r *RunResult) failure() error {
	switch {
	case r == nil:
	case len(r.Errors) > 0:
		return errors.New(r.Errors[0].Error)
	case r.Interrupted:
		return errors.New("interrupted")
	}
	return nil
}

func (r *RunResult) conclude(started time.Time) {
	failed := map[string]bool{"": true}
	for _, e := range r.Errors {
		failed[e.Model] = true
	}
	r.Built, r.Failed = len(r.Materializations), len(failed)-1
	r.Execution.Processed, r.Execution.Failed = r.Built, r.Failed
	if r.failure() != nil {
		if r.Status = Failed; r.Built > 0 {
			r.Status = PartialFailure
		}
	}
	r.Diagnostics, r.DurationMS = diagnostics(r.found), time.Since(started).Milliseconds()
}
