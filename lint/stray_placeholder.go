package lint

import (
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
)

// strayPlaceholder is E037 and E103. Each placeholder has a value only under its own strategy.
//
// Bad, with type = "merge":
//
//	SELECT * FROM raw.orders WHERE @incremental_filter
//
// Good: the same, with type = "incremental", a timestamp_column and the unique_key.
func strayPlaceholder(in *Inputs) diag.List {
	if in.Strategy == nil {
		return nil
	}
	var problems []diag.Problem
	for _, found := range in.Body.FindPlaceholders(in.Settings.Dialect) {
		problem := diag.Problem{Span: found.Span, Message: found.Name + " has no value under the " + in.Strategy.Type + " strategy"}
		switch {
		case found.Name == config.This:
			problem.Code, problem.Message, problem.Help = diag.BadConfig, config.This+" has a value only in hooks", "write the model's own name"
		case found.Name == parse.IncrementalFilter && !in.hasStrategy(config.Incremental):
			problem.Code, problem.Help = diag.NoWatermark, `use type = "incremental" with a timestamp_column; with a unique_key it merges`
		case found.Name == parse.IncrementalFilter, in.isPartitioned(), found.Name == parse.StartDate && in.hasStrategy(config.Snapshot):
			continue
		default:
			problem.Code, problem.Help = diag.BadConfig, `use type = "time_interval"`
		}
		problems = append(problems, problem)
	}
	return in.Body.Report(problems)
}
