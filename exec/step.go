package exec

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec/adapter"
)

// step is one script as it runs.
type step struct {
	Outcome
	session adapter.Session
	script  *emit.Script
	dialect emit.Dialect
	// mark says, with the commit, which run made it.
	mark []string
	// pending is the write that waits for the checks, and litter removes what the step has put aside.
	pending, litter []string
	// lasting is set once the step may have done what a warehouse with no transactions would do twice.
	lasting bool
}

func (s *step) transact(ctx context.Context) (err error) {
	s.litter = slices.Clone(s.script.Discard)
	defer func() { s.sweep(ctx, err) }()
	transact := func() error { return s.session.Transact(ctx, func() error { return s.run(ctx) }) }
	if inc := s.script.Increment; inc != nil && inc.IsPartitioned() {
		return InUTC(ctx, s.session, s.dialect, transact)
	}
	return transact()
}

func (s *step) run(ctx context.Context) (err error) {
	s.lasting = len(s.script.Before) > 0 && s.script.Increment != nil
	if err = execAll(ctx, s.session, s.script.Before); err != nil {
		return err
	}
	if s.script.Increment != nil {
		err = s.accumulate(ctx)
	} else {
		s.Rows, err = build(ctx, s.session, s.script)
	}
	if err != nil {
		return err
	}
	if err = execAll(ctx, s.session, s.script.Finish); err != nil {
		return err
	}
	if err = s.check(ctx); err != nil {
		return err
	}
	return s.publish(ctx)
}

// find keeps each finding once, and returns an error if the step must be undone.
func (s *step) find(found diag.List) error {
	for _, finding := range found {
		if !slices.Contains(s.Findings, finding) {
			s.Findings = append(s.Findings, finding)
		}
	}
	if s.Findings.HasErrors() {
		return s.Findings
	}
	return nil
}

// build returns the number of rows that it stored. DuckDB reports none for a PIVOT.
func build(ctx context.Context, session adapter.Session, script *emit.Script) (int64, error) {
	rows, err := session.Exec(ctx, script.Build.SQL)
	if err == nil {
		err = execAll(ctx, session, script.Publish)
	}
	if rows > 0 || err != nil || script.Count == "" {
		return rows, err
	}
	return count(ctx, session, script.Count)
}

func count(ctx context.Context, session adapter.Session, query string) (int64, error) {
	counted, err := session.Query(ctx, query)
	if err != nil {
		return 0, unplaced(err)
	}
	return strconv.ParseInt(*counted.Values[0][0], 10, 64)
}

func execAll(ctx context.Context, session adapter.Session, statements []string) error {
	for _, statement := range statements {
		if _, err := session.Exec(ctx, statement); err != nil {
			return unplaced(err)
		}
	}
	return nil
}

// unplaced is for the error of a statement other than the script's Build, in which an offset would point nowhere.
func unplaced(err error) error {
	if refused, ok := errors.AsType[*adapter.StatementError](err); ok {
		refused.Offset = -1
	}
	return err
}

// Single runs one script in the caller's session, after the statements that it needs first.
func Single(ctx context.Context, session adapter.Session, setup []string, script *emit.Script, d emit.Dialect) error {
	if err := Together(ctx, session, setup); err != nil {
		return err
	}
	return (&step{session: session, script: script, dialect: d}).transact(ctx)
}
