package exec

import (
	"context"
	"errors"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec/adapter"
	"rocky/plan"
)

// accumulate runs an incremental model's query for each window, and adds each batch to its table.
func (s *step) accumulate(ctx context.Context) (err error) {
	inc := s.script.Increment
	windows := inc.Windows
	if inc.Fresh {
		if s.Rows, err = build(ctx, s.session, s.script); err != nil {
			return err
		}
		if err := s.judge(ctx, inc.Guards(inc.Target, windows[0], s.dialect)); err != nil {
			return err
		}
		windows = windows[1:]
	}
	swapper, swaps := s.dialect.(emit.Swapper)
	if swaps && len(windows) > 0 {
		return s.accumulateAside(ctx, windows, swapper)
	}
	for _, window := range windows {
		if err := s.stage(ctx, window); err != nil {
			return err
		}
		if err := s.store(ctx, window); err != nil {
			return err
		}
	}
	return nil
}

// stage runs the model's query. The watermark comes from the table's own rows, in the step's transaction.
func (s *step) stage(ctx context.Context, window plan.Window) error {
	inc, values := s.script.Increment, emit.Values{Window: window}
	if query := inc.Watermark(s.dialect); query != "" {
		latest, err := s.session.Query(ctx, query)
		if err != nil {
			return unplaced(err)
		}
		if len(latest.Values) > 0 {
			values.Filter = inc.Filter(latest.Values[0][0], latest.Columns[0], s.dialect)
		}
	}
	statement, origin := inc.Stage.Fill(values, s.dialect.Syntax())
	_, err := s.session.Exec(ctx, statement)
	if inc.Fresh { // the script's Build is another statement
		return unplaced(err)
	}
	if refused, ok := errors.AsType[*adapter.StatementError](err); ok && refused.Offset >= 0 {
		refused.Offset = int(origin.Trace(diag.SpanOf(refused.Offset, refused.Offset)).Start)
	}
	return err
}

// admit judges the staged batch. It returns the statements that make the table fit it.
func (s *step) admit(ctx context.Context, window plan.Window) (evolve []string, batch emit.Batch, err error) {
	inc := s.script.Increment
	probeStored, probeStaged := inc.Probes(s.dialect)
	stored, err := s.session.Query(ctx, probeStored)
	if err != nil {
		return nil, batch, unplaced(err)
	}
	staged, err := s.session.Query(ctx, probeStaged)
	if err != nil {
		return nil, batch, unplaced(err)
	}
	evolve, columns, found := inc.Evolve(stored.Columns, staged.Columns, s.dialect)
	if err := s.find(found); err != nil {
		return nil, batch, err
	}
	batch = emit.Batch{Rows: inc.Staged, Windows: []plan.Window{window}, Stored: stored.Columns, Columns: columns}
	return evolve, batch, s.judge(ctx, inc.Guards(inc.Staged, window, s.dialect))
}

// store moves the staged batch into the table, if it is fit to go there.
func (s *step) store(ctx context.Context, window plan.Window) error {
	evolve, batch, err := s.admit(ctx, window)
	if err != nil {
		return err
	}
	write := s.script.Increment.Write(batch.Columns, window, s.dialect)
	if err := execAll(ctx, s.session, append(evolve, write.Clear...)); err != nil {
		return err
	}
	rows, err := s.session.Exec(ctx, write.Store)
	if err != nil {
		return unplaced(err)
	}
	s.Rows += rows
	return execAll(ctx, s.session, []string{write.Drop})
}

// InUTC does some work with a session in UTC, so that partitions do not follow the machine's time zone.
func InUTC(ctx context.Context, session adapter.Session, d emit.Dialect, work func() error) error {
	set, reset := d.UseUTC()
	if set == "" { // its sessions are always in UTC
		return work()
	}
	if err := execAll(ctx, session, []string{set}); err != nil {
		return err
	}
	// What work committed stands, and a session that cannot take this fails its next statement too.
	defer execAll(context.WithoutCancel(ctx), session, []string{reset}) //nolint:errcheck // see above
	return work()
}
