package api

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec/adapter"
	"rocky/exec/hooks"
	"rocky/tools/driver"
)

// FreshnessReport is the document of `rocky freshness`.
type FreshnessReport struct {
	Envelope
	Results     []Age        `json:"results"`
	HasErrors   bool         `json:"has_errors"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// Age is how old one table's rows are.
type Age struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"` // model or source
	Table string `json:"table"`
	// Status is pass, warn or error. An age that cannot be known is as bad as the worst limit.
	Status string `json:"status"`
	// Seconds is nil if it cannot be known, and Detail then says why.
	Seconds    *int64 `json:"age_seconds"`
	WarnAfter  int64  `json:"warn_after_seconds,omitempty"`
	ErrorAfter int64  `json:"error_after_seconds,omitempty"`
	Detail     string `json:"detail"`
}

// CheckFreshness holds the selected models, and the sources that they read, to their limits. It fires on_stale_data for each that is past one.
func CheckFreshness(ctx context.Context, options Options, selection Selection) (*FreshnessReport, error) {
	return withBuild(ctx, options, fullCompile, func(build *driver.Build) (*FreshnessReport, error) {
		selected, err := selection.apply(build)
		if err != nil {
			return nil, err
		}
		perishables := build.Perishables(selected)
		if len(perishables) == 0 {
			return nil, errors.New("no selected model, and no source that one reads, has a [freshness]")
		}
		report := &FreshnessReport{Envelope: envelope("freshness")}
		var found diag.List
		if err := build.WithWarehouse(ctx, driver.Read, func(warehouse adapter.Warehouse) (err error) {
			report.Results, found, err = measureAges(ctx, build.Project, warehouse, perishables)
			return err
		}); err != nil {
			return nil, err
		}
		alerts := newAnnouncer(build, "")
		alerts.stale(ctx, report.Results)
		found = append(found, alerts.failures()...)
		report.HasErrors, report.Diagnostics = found.HasErrors(), diagnostics(found)
		return report, nil
	})
}

func (a *announcer) stale(ctx context.Context, ages []Age) {
	for _, age := range ages {
		if age.Status != "pass" {
			metadata := map[string]any{"kind": age.Kind, "status": age.Status, "age_seconds": age.Seconds}
			a.fire(ctx, hooks.Event{Name: "stale_data", Model: age.Name, Table: age.Table, Error: age.Name + " is stale: " + age.Detail, Metadata: metadata})
		}
	}
}

func measureAges(ctx context.Context, project *driver.Project, warehouse adapter.Warehouse, perishables []driver.Perishable) (ages []Age, found diag.List, err error) {
	if len(perishables) == 0 {
		return nil, nil, nil
	}
	err = driver.WithSession(ctx, warehouse, func(session adapter.Session) error {
		for i := range perishables {
			p := &perishables[i]
			warn, fail := p.Limits()
			result := Age{p.Name, "model", p.Table.String(), "pass", nil, int64(warn.Seconds()), int64(fail.Seconds()), ""}
			if p.IsSource {
				result.Kind = "source"
			}
			age, what, unknown := ageOf(ctx, project, session, p)
			if unknown == nil {
				result.Seconds, result.Detail = new(int64(age.Seconds())), fmt.Sprintf("%s is %s old", what, inWords(age))
			} else {
				result.Detail = "its age cannot be known: " + unknown.Error()
			}
			switch {
			case fail > 0 && (age > fail || unknown != nil):
				result.Status, found = "error", append(found, diag.New(diag.Stale, p.At, "%q is stale: %s, and the limit is %s", p.Name, result.Detail, inWords(fail)))
			case warn > 0 && (age > warn || unknown != nil):
				result.Status, found = "warn", append(found, diag.New(diag.Ageing, p.At, "%q is stale: %s, and the limit is %s", p.Name, result.Detail, inWords(warn)))
			}
			ages = append(ages, result)
		}
		return ctx.Err()
	})
	return ages, found, err
}

func inWords(age time.Duration) string {
	var start time.Time
	return strings.Replace(strings.TrimSpace(humanize.RelTime(start, start.Add(age), "", "")), "now", "0 seconds", 1)
}

// ageOf also says in words what is so old.
func ageOf(ctx context.Context, project *driver.Project, session adapter.Session, p *driver.Perishable) (_ time.Duration, what string, _ error) {
	var latest time.Time
	switch {
	case p.TimeColumn != "":
		d, _ := project.Dialect() // the warehouse is open
		rows, err := session.Query(ctx, emit.Age(p.Table, p.TimeColumn, p.Filter, d))
		if err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			return 0, "", errors.New(cause)
		} else if rows.Values[0][0] == nil {
			return 0, "", errors.New("no row has a time")
		}
		return max(0, time.Duration(min(wholeNumber(*rows.Values[0][0]), 1<<33))*time.Second), "its latest row", nil
	case p.IsSource:
		for _, file := range project.SourceFiles(p.Files) {
			if info, err := os.Stat(file); err == nil && info.ModTime().After(latest) {
				latest = info.ModTime()
			}
		}
		if latest.IsZero() {
			return 0, "", errors.New("no file matches " + p.Files)
		}
		return max(0, time.Since(latest)), "its newest file", nil
	}
	runs, _ := pastRuns(project.Options, time.Time{}) // one that cannot be read has no build
	if latest = lastBuilt(runs, p.Table.String()); latest.IsZero() {
		return 0, "", errors.New("it has no time_column, and the history has no build of it")
	}
	return time.Since(latest), "its last build", nil
}
