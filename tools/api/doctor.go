package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/exec/state"
	"rocky/parse/config"
	"rocky/tools/driver"
)

// Health is how a check came out.
type Health string

// The outcomes, from best to worst.
const (
	Healthy  Health = "healthy"
	Warning  Health = "warning"
	Critical Health = "critical"
)

// Checkup is the document of `rocky doctor`.
type Checkup struct {
	Command     string        `json:"command"`
	Overall     Health        `json:"overall"`
	Checks      []HealthCheck `json:"checks"`
	Suggestions []string      `json:"suggestions"`
}

// HealthCheck is one thing that was looked at.
type HealthCheck struct {
	Name       string      `json:"name"`
	Status     Health      `json:"status"`
	Message    string      `json:"message"`
	DurationMS int64       `json:"duration_ms"`
	Details    [][2]string `json:"details,omitempty"`

	suggestion string
}

// patient is the project that is examined. Its config is nil if that cannot be read.
type patient struct {
	options Options
	root    string
	config  *config.Project
	err     error
	// only is the name that was asked for, if any.
	only string
}

// examination gives no result where there is nothing to look at. A result with no name takes the examination's.
type examination struct {
	name        string
	needsConfig bool
	run         func(ctx context.Context, p *patient) []HealthCheck
}

func examinations() []examination {
	return []examination{
		{"config", false, examineConfig},
		{"state", false, examineState},
		{"state_schema", false, examineStateSchema},
		{"adapters", true, examineAdapters},
		{"pipelines", true, examinePipelines},
		{"state_sync", true, examineStateSync},
		{"state_rw", true, examineStateAccess},
		{"state_concurrency", true, examineStateConcurrency},
		{"auth", true, examineLogins},
		{"scheduler", true, examineScheduler}, {"spool", true, examineSpool},
	}
}

// Doctor runs every check, or only the one that is named. verbose keeps their details.
func Doctor(ctx context.Context, options Options, only string, verbose bool) (*Checkup, error) {
	all := examinations()
	names := mapAll(all, func(e examination) string { return e.name })
	family, _, _ := strings.Cut(only, "/")
	if only != "" && !slices.Contains(names, family) {
		return nil, fmt.Errorf("there is no check named %q; %s", only, diag.Choices(only, slices.Values(names)))
	}
	p := &patient{options: options, only: only}
	p.root, _ = options.Root() // the config's check says why there is none
	p.config, p.err = readConfig(options)
	checkup := &Checkup{"doctor", Healthy, []HealthCheck{}, []string{}}
	for _, e := range all {
		if e.name != cmp.Or(family, e.name) {
			continue
		}
		started := time.Now()
		var results []HealthCheck
		if !e.needsConfig || p.err == nil {
			results = e.run(ctx, p)
		} else if only != "" {
			results = examineConfig(ctx, p)
		}
		for _, result := range results {
			result.Name, result.DurationMS = cmp.Or(result.Name, e.name), cmp.Or(result.DurationMS, time.Since(started).Milliseconds())
			checkup.add(result, verbose)
		}
	}
	return checkup, ctx.Err()
}

func (c *Checkup) add(result HealthCheck, verbose bool) {
	if !verbose {
		result.Details = nil
	}
	if result.Status == Critical || result.Status == Warning && c.Overall == Healthy {
		c.Overall = result.Status
	}
	if c.Checks = append(c.Checks, result); result.suggestion != "" {
		c.Suggestions = append(c.Suggestions, result.suggestion)
	}
}

// state is the local store alone, as other checks reach the backend.
func (p *patient) state() state.Store { return state.Store{File: p.options.StateAt(p.root).File} }

func examineConfig(_ context.Context, p *patient) []HealthCheck {
	if p.err != nil {
		return []HealthCheck{{Status: Critical, Message: p.err.Error(), suggestion: "Run `rocky validate` to see each mistake with its line."}}
	}
	return []HealthCheck{{Status: Healthy, Message: "rocky.toml valid", Details: [][2]string{{"path", filepath.Join(p.root, p.config.Locate().File)}}}}
}

func examineState(_ context.Context, p *patient) []HealthCheck {
	runs, err := p.state().Runs()
	switch {
	case errors.Is(err, state.ErrDamaged):
		return []HealthCheck{{Status: Warning, Message: err.Error(), suggestion: "The next run sets the damaged state aside. No table depends on it."}}
	case err != nil:
		return []HealthCheck{{Status: Critical, Message: err.Error(), suggestion: "Make .rocky/state readable."}}
	}
	result := HealthCheck{Status: Healthy, Message: "state store readable", Details: [][2]string{{"runs", strconv.Itoa(len(runs))}}}
	if info, err := os.Stat(p.state().File); err == nil {
		result.Details = append(result.Details, [2]string{"size_bytes", strconv.FormatInt(info.Size(), 10)})
	}
	return []HealthCheck{result}
}

func examineStateSchema(_ context.Context, p *patient) []HealthCheck {
	runs, _ := p.state().Runs() // the last check reports a store that cannot be read
	for _, run := range runs {
		if run.Format > state.FormatVersion {
			return []HealthCheck{{Status: Critical, Message: fmt.Sprintf("%s has format %d, and this rocky knows %d", run.ID, run.Format, state.FormatVersion), suggestion: "Upgrade rocky."}}
		}
	}
	return []HealthCheck{{Status: Healthy, Message: fmt.Sprint("state format ", state.FormatVersion)}}
}

func examineAdapters(_ context.Context, p *patient) []HealthCheck {
	result := HealthCheck{Status: Healthy, Message: "every adapter is configured"}
	var lacking []string
	for _, name := range p.config.AdapterNames() {
		settings := p.config.Adapters[name]
		result.Details = append(result.Details, [2]string{name + ".type", settings.Type}, [2]string{name + ".credential", settings.Credential()})
		for _, unset := range p.config.Unset(settings, p.options.LookupEnv()) {
			lacking = append(lacking, "adapter."+name+": "+unset.Message)
		}
	}
	if lacking != nil {
		result.Status, result.Message, result.suggestion = Warning, strings.Join(lacking, "; "), "Export the variables of the adapters that you use."
	}
	return []HealthCheck{result}
}

func examinePipelines(ctx context.Context, p *patient) []HealthCheck {
	v := &Validation{}
	v.checkPipelines(ctx, p.config, p.options)
	result := HealthCheck{Status: Healthy, Message: "every pipeline is valid"}
	for _, pipeline := range v.Pipelines {
		result.Details = append(result.Details, [2]string{pipeline.Name, p.config.Pipelines[pipeline.Name].Type})
	}
	for _, m := range slices.Backward(v.Messages) {
		if m.Severity == "error" {
			result.Status, result.Message, result.suggestion = Critical, m.Message, "Run `rocky validate` to see each mistake with its line."
		} else if m.Severity == "warn" && result.Status != Critical {
			result.Status, result.Message = Warning, m.Message
		}
	}
	return []HealthCheck{result}
}

func examineStateSync(_ context.Context, p *patient) []HealthCheck {
	backend := cmp.Or(p.config.State.Backend, "local")
	return []HealthCheck{{Status: Healthy, Message: "state backend: " + backend, Details: [][2]string{{"backend", backend}}}}
}

// examineLogins connects to each warehouse that a pipeline or an environment writes, without writing to it.
func examineLogins(ctx context.Context, p *patient) (results []HealthCheck) {
	seen := map[string]bool{}
	for _, name := range p.config.PipelineNames() {
		options, started := p.options, time.Now()
		options.Pipeline = name
		result, err := withSettings(options, func(project *driver.Project) (*HealthCheck, error) {
			result := &HealthCheck{Name: "auth/" + project.Adapter.Name(), Status: Healthy, Message: "connected to " + project.Destination()}
			if seen[result.Name] || strings.Contains(p.only, "/") && p.only != result.Name {
				return nil, nil
			}
			seen[result.Name] = true
			if err := ping(ctx, project); err != nil {
				result.Status, result.Message, result.suggestion = Critical, err.Error(), "Check the settings and credentials of adapter."+project.Adapter.Name()+"."
			}
			return result, nil
		})
		if err != nil {
			result = &HealthCheck{Status: Critical, Message: err.Error()}
		}
		if result != nil {
			result.DurationMS, results = time.Since(started).Milliseconds(), append(results, *result)
		}
	}
	if results = append(results, examineFinders(ctx, p)...); results == nil {
		return []HealthCheck{{Status: Critical, Message: "no pipeline writes to the adapter of " + p.only}}
	}
	return results
}

func ping(ctx context.Context, project *driver.Project) error {
	return project.WithWarehouse(ctx, driver.Read, func(warehouse adapter.Warehouse) error {
		return driver.WithSession(ctx, warehouse, func(session adapter.Session) error {
			_, err := session.Query(ctx, "SELECT 1 AS one")
			return err
		})
	})
}
