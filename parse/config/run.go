package config

import (
	"slices"

	"rocky/artifacts/diag"
)

// Run is [run]: what every run does unless a flag says otherwise.
type Run struct {
	SkipUnchanged bool `toml:"skip_unchanged"`
	// These two ask for what holds anyway: a source is compared by its contents, and an unsure order is an error.
	SkipRowCountFallback bool `toml:"skip_rowcount_fallback"`
	StrictScheduling     bool `toml:"strict_scheduling"`
}

// Skip is a model's [skip]: what its author knows of whether --skip-unchanged may leave it alone.
type Skip struct {
	Eligible      *bool `toml:"eligible"`
	Deterministic *bool `toml:"deterministic"`
}

// Resilience is [resilience]: how often a model that failed for a passing reason is tried again.
type Resilience struct {
	Enabled          bool    `toml:"enabled"`
	Retries          int     `toml:"transient_max_retries"`
	RetriesPerRun    int     `toml:"max_retries_per_run"`
	InitialBackoffMS int     `toml:"initial_backoff_ms"`
	MaxBackoffMS     int     `toml:"max_backoff_ms"`
	Multiplier       float64 `toml:"backoff_multiplier"`
	Jitter           bool    `toml:"jitter"`
	// Breaker is the number of models in a row that may give up before none is tried again.
	Breaker         int  `toml:"circuit_breaker_threshold"`
	ContainFailures bool `toml:"contain_failures"`
}

var defaultResilience = Resilience{
	Enabled: true, Retries: 2, RetriesPerRun: 8, InitialBackoffMS: 500, MaxBackoffMS: 30_000, Multiplier: 2, Jitter: true, Breaker: 3, ContainFailures: true,
}

// Idempotency is [state.idempotency].
type Idempotency struct {
	// RetentionDays is how long a warehouse remembers which run wrote a table.
	RetentionDays int `toml:"retention_days"`
	// DedupOn can only be "success": what a run did not write is always left to the next.
	DedupOn string `toml:"dedup_on"`
	// InFlightHours has nothing to bound, as a run's lock ends with its process.
	InFlightHours int `toml:"in_flight_ttl_hours"`
}

var defaultIdempotency = Idempotency{RetentionDays: 30}

func (p *Project) checkRun() (problems diag.List) {
	r := &p.Resilience
	if slices.Min([]int{r.Retries, r.RetriesPerRun, r.InitialBackoffMS, r.MaxBackoffMS, r.Breaker}) < 0 || r.Multiplier < 1 {
		problems = append(problems, p.problem([]string{"resilience"}, "no count or time can be negative, and backoff_multiplier starts at 1"))
	}
	if p.State.Idempotency.RetentionDays < 1 {
		problems = append(problems, p.problem([]string{"state", "idempotency", "retention_days"}, "retention_days starts at 1"))
	}
	return append(problems, p.document.oneOf(p.State.Idempotency.DedupOn, []string{"state", "idempotency", "dedup_on"}, "success")...)
}
