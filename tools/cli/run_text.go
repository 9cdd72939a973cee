package cli

import (
	"os"
	"slices"

	"rocky/artifacts/diag"
	"rocky/plan"
	"rocky/tools/api"
)

// live prints a line at once, while the run goes on.
func (a *app) live(format string, args ...any) {
	a.progress.above(func() {
		a.printf(format, args...)
		_ = a.stdout.Flush() // the writer keeps the error for the last flush
	})
}

func (a *app) runStarted(result *api.RunResult, models int) {
	const schemasShown = 5
	to := result.Destination
	where := to.Schemas
	if len(where) > schemasShown {
		where = append(slices.Clone(where[:schemasShown]), "...")
	}
	if to.Environment != "" {
		where = append([]string{"env " + to.Environment}, where...)
	}
	a.live("Building %s in %s (%s)\n", plural(models, "model"), printable(to.Warehouse), printable(orDash(where...)))
}

func (a *app) modelDone(outcome api.ModelOutcome) {
	colours := paletteFor(os.Stdout)
	if outcome.Failed != nil {
		a.live("  %s  %s\n", colours.severity(diag.Error, "failed"), printable(outcome.Failed.Target))
		return
	}
	built, size := outcome.Built, "view"
	if built.Metadata.Strategy == plan.DropStrategy {
		a.live("  %s %s\n", colours.good("dropped"), printable(built.Metadata.Target))
		return
	}
	if built.Rows != nil {
		size = plural(int(*built.Rows), "row")
	}
	if built.Partition != nil {
		size += " in " + plural(1+len(built.Partition.BatchedWith), "partition")
	}
	if len(built.Attempts) > 0 {
		size += ", after " + plural(len(built.Attempts), "failed attempt")
	}
	a.live("  %s   %s (%s, %s)\n", colours.good("built"), printable(built.Metadata.Target), size, duration(built.DurationMS))
}

func (a *app) runSummary(result *api.RunResult) {
	colours := paletteFor(os.Stdout)
	for _, decision := range result.Decisions {
		if decision.Stopped && !result.Interrupted {
			a.printf("  %s %s (%s)\n", colours.severity(diag.Warning, "skipped"), decision.Model, decision.Reason)
		}
	}
	if len(result.Diagnostics) > 0 && len(result.Destination.Schemas) > 0 {
		a.printf("\n")
	}
	a.report(false, result.Diagnostics)
	a.printChecks(result)
	switch took := duration(result.DurationMS); {
	case result.Status == api.SkippedIdempotent:
		a.printf("%s: %s has done the work of this idempotency key\n", colours.good("Nothing to build"), result.SkippedBy)
	case result.Status == api.Success && result.Skipped > 0:
		a.printf("%s %s in %s; %d needed no building\n", colours.good("Built"), plural(result.Built, "model"), took, result.Skipped)
	case result.Status == api.Success:
		a.printf("%s %s in %s\n", colours.good("Built"), plural(result.Built, "model"), took)
	case len(result.Destination.Schemas)+len(result.CheckResults)+result.Built == 0:
		a.printf("%s in %s: %s\n", colours.severity(diag.Error, "Nothing was built"), printable(result.Destination.Warehouse), tally(result.Diagnostics))
	default:
		verdict := "Failed"
		if result.Interrupted {
			verdict = "Interrupted"
		}
		a.printf("%s after %s: %d built, %d failed, %d skipped\n", colours.severity(diag.Error, verdict), took, result.Built, result.Failed, result.Skipped)
	}
}

// printChecks shows the rows that broke a test, and counts a pipeline's checks.
func (a *app) printChecks(result *api.RunResult) {
	const rowsShown = 5
	for _, failing := range result.FailingRows {
		a.printf("%s: %s\n", printable(failing.Model), printable(failing.Check))
		a.printCells(failing.Columns, failing.Rows[:min(len(failing.Rows), rowsShown)])
		a.printf("\n")
	}
	for _, action := range result.Drift.Actions {
		a.printf("Drift in %s: %s\n", printable(action.Table), printable(action.Reason))
	}
	passed, all := 0, 0
	for _, table := range result.CheckResults {
		for _, check := range table.Checks {
			if all++; check["passed"] == true {
				passed++
			}
		}
	}
	if all > 0 {
		a.printf("%d of %s passed\n", passed, plural(all, "check"))
	}
}
