package api

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"rocky/artifacts/diag"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/pipeline"
)

// TableChecks is what a pipeline's checks found in one table.
type TableChecks struct {
	AssetKey []string `json:"asset_key"`
	// Checks each have name, passed and severity, and then the figures of their kind.
	Checks []map[string]any `json:"checks"`
}

// FailingRows is the first of the rows that break a test or a contract. They were not published, unless it only warns.
type FailingRows struct {
	Model   string   `json:"model"`
	Check   string   `json:"check"`
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
}

// DriftAction is what a run did about a source whose columns changed.
type DriftAction struct {
	Table  string `json:"table"`
	Action string `json:"action"`
	Reason string `json:"reason"`
}

// Anomaly is a table whose number of rows is far from that after its last runs.
type Anomaly struct {
	Table     string  `json:"table"`
	Count     int64   `json:"current_count"`
	Baseline  float64 `json:"baseline_avg"`
	Deviation float64 `json:"deviation_pct"`
	Reason    string  `json:"reason"`
}

// Quarantined is how one table's rows were sorted.
type Quarantined struct {
	AssetKey   []string `json:"asset_key"`
	Mode       string   `json:"mode"`
	OK         bool     `json:"ok"`
	ValidTable string   `json:"valid_table,omitempty"`
	ValidRows  *int64   `json:"valid_rows,omitempty"`
	Table      string   `json:"quarantine_table,omitempty"`
	Rows       *int64   `json:"quarantined_rows,omitempty"`
}

// checkReporter puts what the steps' checks found into a run's result, and announces it.
type checkReporter struct {
	*run
	// totals has, by target, its number of rows after each earlier run. It is read on first use.
	totals map[string][]int64
}

func (c *checkReporter) report(ctx context.Context, i int, outcome *exec.Outcome) {
	step := &c.emitted.Plan.Steps[i]
	origin, generated := c.build.Expanded().Origins[step.Query.Main.Model]
	var checks []map[string]any
	for _, verdict := range outcome.Verdicts {
		if verdict.Rows != nil {
			failing := FailingRows{Model: step.Query.Main.Model, Check: verdict.Broken().Message}
			failing.Columns, _, failing.Rows = cells(verdict.Rows, c.build.Project.Settings.Dialect)
			c.result.FailingRows = append(c.result.FailingRows, failing)
		}
		if verdict.Test == nil {
			continue
		}
		if checks = append(checks, checkResult(&verdict, origin)); !verdict.Holds && verdict.Test.Consequence == plan.FailRun {
			c.failCheck(step, verdict.Broken())
		}
	}
	if settings := c.build.Config.Pipelines[origin.Pipeline]; generated && settings != nil && outcome.Status != exec.Skipped && outcome.Status != exec.Kept {
		checks = append(checks, c.copied(ctx, i, outcome, origin, settings)...)
	}
	if checks == nil {
		return
	}
	c.result.CheckResults = append(c.result.CheckResults, TableChecks{c.assetKey(step), checks})
	for _, check := range checks {
		c.fire(ctx, "check_result", step, check)
	}
	c.fire(ctx, "after_checks", step, map[string]any{"check_count": len(checks)})
}

// failCheck turns the warning of a check that holds no rows back into the run's error.
func (c *checkReporter) failCheck(step *plan.Step, finding diag.Diagnostic) {
	finding.Model = step.Query.Main.Model
	c.result.found = slices.DeleteFunc(c.result.found, func(d diag.Diagnostic) bool { return d == finding })
	finding.Code, finding.Severity = diag.TestFailed, diag.Error
	c.result.fail(finding, "unknown")
}

func wholeNumber(text string) int64 {
	number, _ := strconv.ParseFloat(text, 64) // NULL is none
	return int64(number)
}

// checkResult has the fields that Rocky's clients expect of each kind.
func checkResult(v *exec.Verdict, origin pipeline.Origin) map[string]any {
	result := map[string]any{"name": v.Test.Name, "passed": v.Holds, "severity": cmp.Or(v.Test.Severity, "error")}
	value, reference := wholeNumber(v.Value), wholeNumber(v.Reference)
	switch v.Test.Type {
	case config.RowCountCheck:
		if result["target_count"], result["source_count"] = value, reference; v.Test.Min != "" {
			result["source_count"] = value
		}
	case config.FreshnessCheck:
		result["lag_seconds"], result["threshold_seconds"] = max(0, value), reference
	case config.NullRateCheck:
		result["column"] = v.Test.Column
		result["null_rate"], _ = strconv.ParseFloat(v.Value, 64)
		result["threshold"], _ = strconv.ParseFloat(v.Reference, 64)
	case config.CustomCheck:
		result["query"], result["result_value"], result["threshold"] = v.Test.Expression, value, reference
	case config.OverlapCheck:
		sample := []string{}
		for i := 0; v.Rows != nil && i < len(v.Rows.Values); i++ {
			sample = append(sample, strings.Join(mapAll(v.Rows.Values[i], adapter.Text), ", "))
		}
		result["overlap_count"], result["contributing_tables"], result["sample"] = value, origin.Siblings, sample
	default:
		if result["kind"], result["failing_rows"] = v.Test.Type, max(0, value); v.Test.Column != "" {
			result["column"] = v.Test.Column
		}
	}
	return result
}

// copied reports what only a pipeline's own tables have, and returns any further check.
func (c *checkReporter) copied(ctx context.Context, i int, outcome *exec.Outcome, origin pipeline.Origin, settings *config.Pipeline) []map[string]any {
	step := &c.emitted.Plan.Steps[i]
	if origin.Role == pipeline.Valid || origin.Role == pipeline.Quarantined {
		c.sorted(step, outcome, origin, cmp.Or(settings.Checks.Quarantine.Mode, "split"))
	}
	if outcome.Status != exec.Built {
		return nil
	}
	if total := c.record.Models[i].Total; total != nil && settings.Checks != nil {
		c.compareTotal(ctx, step, *total, *cmp.Or(settings.Checks.AnomalyPercent, new(50.0)))
	}
	if settings.Type != config.Replication || origin.Role != pipeline.Copy {
		return nil
	}
	actions, extra := driftOf(step)
	if c.result.Drift.Checked++; actions != nil {
		c.result.Drift.Drifted, c.result.Drift.Actions = c.result.Drift.Drifted+1, append(c.result.Drift.Actions, actions...)
		c.fire(ctx, "drift_detected", step, map[string]any{"actions": actions})
	}
	if !settings.Checks.IsOn() {
		return nil
	}
	match, _ := config.ToggleOf(settings.Checks.ColumnMatch)
	if !match.On {
		return nil
	}
	if len(extra) > 0 && match.Severity != "warning" && settings.Checks.Fails() {
		at := c.build.Config.Locate("pipeline", settings.Name(), "checks", "column_match")
		c.failCheck(step, diag.New(diag.TestFailed, at, `the check "column_match" failed; columns that the source lacks: %s`, strings.Join(extra, ", ")))
	}
	return []map[string]any{{"name": "column_match", "passed": len(extra) == 0, "severity": cmp.Or(match.Severity, "error"), "missing": []string{}, "extra": extra}}
}

// driftOf also returns the columns that the table keeps, though its source has lost them.
func driftOf(step *plan.Step) (actions []DriftAction, extra []string) {
	extra = []string{}
	for _, change := range step.Changes {
		action := map[plan.ChangeKind]string{plan.Added: "add_columns", plan.Retyped: "alter_column_types", plan.Removed: "keep_columns"}[change.Kind]
		if !config.IsIncremental(step.Strategy) {
			action = "rebuild"
		}
		if actions = append(actions, DriftAction{step.Target.String(), action, change.String()}); change.Kind == plan.Removed {
			extra = append(extra, change.Name)
		}
	}
	return actions, extra
}

func (c *checkReporter) sorted(step *plan.Step, outcome *exec.Outcome, origin pipeline.Origin, mode string) {
	all := &c.result.Quarantine
	if n := len(*all); n == 0 || !slices.Equal((*all)[n-1].AssetKey, origin.AssetKey) {
		*all = append(*all, Quarantined{AssetKey: origin.AssetKey, Mode: mode, OK: true})
	}
	last := &(*all)[len(*all)-1]
	if last.OK = last.OK && outcome.Status == exec.Built; origin.Role == pipeline.Valid {
		last.ValidTable, last.ValidRows = step.Target.String(), &outcome.Rows
	} else {
		last.Table, last.Rows = step.Target.String(), &outcome.Rows
	}
}

// baselineRuns is how many earlier counts a table's is compared with.
const baselineRuns = 10

func (c *checkReporter) compareTotal(ctx context.Context, step *plan.Step, total int64, threshold float64) {
	if c.totals == nil {
		c.totals = map[string][]int64{}
		runs, _ := c.build.State().Runs() // with no history nothing is unusual
		for _, run := range runs {
			for _, model := range run.Models {
				if model.Total != nil && run.ID != c.record.ID && run.Warehouse == c.record.Warehouse {
					c.totals[model.Target] = append(c.totals[model.Target], *model.Total)
				}
			}
		}
	}
	earlier := c.totals[step.Target.String()]
	earlier = earlier[max(0, len(earlier)-baselineRuns):]
	var baseline float64
	for _, count := range earlier {
		baseline += float64(count) / float64(len(earlier))
	}
	if deviation := 100 * math.Abs(float64(total)-baseline) / baseline; threshold > 0 && baseline > 0 && deviation > threshold {
		reason := fmt.Sprintf("%s has %d rows, which is %.0f%% from its average of %.0f", step.Target, total, deviation, baseline)
		c.result.Anomalies = append(c.result.Anomalies, Anomaly{step.Target.String(), total, baseline, deviation, reason})
		c.result.found = append(c.result.found, diag.New(diag.TestWarned, diag.Location{}, "%s", reason))
		c.fire(ctx, "anomaly_detected", step, map[string]any{"reason": reason, "current_count": total, "baseline_avg": baseline})
	}
}
