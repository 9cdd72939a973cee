package exec

import (
	"context"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec/adapter"
)

// Verdict is what one check found.
type Verdict struct {
	*emit.Check
	Holds bool
	// Value and Reference are what it measured. Only a check that is Measured has them when it holds.
	Value, Reference string
	// Rows is the first of those that break it.
	Rows *adapter.Rows
}

// rowsKept is the most failing rows that a verdict has.
const rowsKept = 20

// Judge runs one check.
func Judge(ctx context.Context, session adapter.Session, check *emit.Check, d emit.Dialect) (Verdict, error) {
	verdict := Verdict{Check: check, Holds: true}
	found, err := session.Query(ctx, check.SQL)
	if err != nil || len(found.Values) == 0 {
		return verdict, err
	}
	row := found.Values[0]
	if verdict.Holds, verdict.Value = false, adapter.Text(row[0]); check.Measured {
		verdict.Reference, verdict.Holds = adapter.Text(row[1]), adapter.Text(row[2]) == "1"
	}
	if check.Listed {
		verdict.Value = listRows(found.Values)
	}
	if !verdict.Holds && check.Rows != "" {
		verdict.Rows, err = session.Query(ctx, d.Sample(check.Rows, rowsKept))
	}
	return verdict, err
}

func listRows(rows [][]*string) string {
	items := make([]string, len(rows))
	for i, row := range rows {
		values := make([]string, len(row))
		for n, value := range row {
			values[n] = adapter.Text(value)
		}
		items[i] = "(" + strings.Join(values, ", ") + ")"
	}
	slices.Sort(items)
	return strings.Join(items, ", ")
}

// Broken returns the finding of a check that does not hold.
func (v *Verdict) Broken() diag.Diagnostic {
	finding := v.Finding
	if finding.Message += v.Value; v.Measured {
		finding.Message += ", against " + v.Reference
	}
	return finding
}

// check judges the rows that a step has built and not yet committed.
func (s *step) check(ctx context.Context) error {
	var checks []emit.Check
	if contract := &s.script.Contract; contract.File.Path != "" {
		built, err := s.session.Query(ctx, contract.Probe())
		if err != nil {
			return s.cannotCheck(diag.Location{File: contract.File.Path}, err)
		}
		var broken diag.List
		broken, checks = contract.Fill(built.Columns, s.dialect)
		s.Findings = append(s.Findings, broken...)
	}
	return s.judge(ctx, slices.Concat(checks, s.script.Checks))
}

// judge returns an error if the step must be undone.
func (s *step) judge(ctx context.Context, checks []emit.Check) error {
	var found diag.List
	for i := range checks {
		verdict, err := Judge(ctx, s.session, &checks[i], s.dialect)
		if err != nil { // it may have ended the transaction
			s.Findings = append(s.Findings, found...)
			return s.cannotCheck(checks[i].Finding.At, err)
		}
		if !verdict.Holds {
			found = append(found, verdict.Broken())
		}
		if !verdict.Holds || verdict.Test != nil {
			s.Verdicts = append(s.Verdicts, verdict)
		}
	}
	return s.find(found)
}

// cannotCheck makes an error of a check that cannot run, whatever its severity, since it has shown nothing.
func (s *step) cannotCheck(at diag.Location, err error) error {
	s.Findings = append(s.Findings, diag.New(diag.BuildFailed, at, "the check could not run: %v", err))
	return unplaced(err)
}
