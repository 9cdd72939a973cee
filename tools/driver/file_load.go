package driver

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"rocky/artifacts/diag"
	"rocky/emit"
	duckdbsql "rocky/emit/duckdb"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/exec/intake"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/parse/seed"
	"rocky/plan"
	"rocky/resolve"
)

// This file takes files into one table, for seeds, load pipelines and sources alike. It does so as a step
// that copies what was staged, so a table is replaced or added to just as a model's is.

// LoadedTable is what became of the files of one table. They succeed or fail together.
type LoadedTable struct {
	Name     string
	Target   ident.Table
	Files    []LoadedFile
	Columns  int
	Started  time.Time
	Duration time.Duration
	// Problems says why the table is as it was before.
	Problems diag.List
}

// LoadedFile is one of them.
type LoadedFile struct {
	Path string
	// Held is set if the table had the file's rows already.
	Held        bool
	Rows, Bytes int64
}

// Rows counts those that were loaded.
func (t *LoadedTable) Rows() (rows int64) {
	for _, file := range t.Files {
		rows += file.Rows
	}
	return rows
}

// filling is how a table takes files.
type filling uint8

const (
	replacing filling = iota // it is made anew, with their columns
	refreshed                // the same, unless it holds just those files
	growing                  // it takes the files that it lacks, and their new columns
	adding                   // it takes the files that it lacks, and keeps its columns
	refilling                // it is emptied first, and keeps its columns
)

// loader fills tables in one session.
type loader struct {
	*Build
	session adapter.Session
	dialect emit.Dialect
	dock    *intake.Dock
	state   *plan.State
	adopt   bool
	// scratch is set where nothing lasts: no hook runs, and no record is kept.
	scratch bool
}

func (b *Build) withLoader(ctx context.Context, warehouse adapter.Warehouse, use func(*loader) error) (err error) {
	l := &loader{Build: b}
	if l.dialect, err = b.Dialect(); err != nil {
		return err
	}
	if l.state, err = warehouse.State(ctx); err != nil {
		return err
	}
	return WithSession(ctx, warehouse, func(session adapter.Session) (err error) {
		l.session = session
		if l.dock, err = intake.Open(ctx, session, l.dialect); err != nil {
			return err
		}
		return errors.Join(cmp.Or(use(l), ctx.Err()), l.dock.Close())
	})
}

// tableLoad is one table's turn.
type tableLoad struct {
	*loader
	*seedFile
	LoadedTable
	how      filling
	existing plan.Existing
	// at is the file to blame, and folder holds the rows of CSV files.
	at, folder string
	// twins has, for a file to load, another of the same content that the table has or is to get.
	twins map[string]string
}

// load never fails: a table that could not be filled has its problems.
func (l *loader) load(ctx context.Context, s *seedFile, how filling, files []LoadedFile) LoadedTable {
	t := &tableLoad{loader: l, seedFile: s, how: how, at: s.path, LoadedTable: LoadedTable{Name: s.name(), Target: s.target, Files: files, Started: time.Now()}}
	if err := t.run(ctx); err != nil {
		t.Problems = problemsOf(err, diag.Location{File: t.at})
		for i := range files {
			files[i].Rows, files[i].Held = 0, false
		}
	}
	t.Duration = time.Since(t.Started)
	return t.LoadedTable
}

// problemsOf gives an error a place, unless it has its own.
func problemsOf(err error, at diag.Location) diag.List {
	if placed, ok := errors.AsType[diag.List](err); ok {
		return placed
	}
	return diag.List{diag.New(diag.BuildFailed, at, "%v", err)}
}

func (t *tableLoad) run(ctx context.Context) (err error) {
	if err := t.findExisting(); err != nil {
		return err
	}
	work := plan.Work{Query: plan.Query{Main: plan.Part{Model: t.name()}}, Target: t.target, Kind: plan.Table, Existing: t.existing.Kind}
	pending, err := t.choose(&work)
	if err != nil || pending == nil {
		return err
	}
	if t.folder, err = os.MkdirTemp("", "rocky-load-"); err != nil {
		return err
	}
	defer os.RemoveAll(t.folder) //nolint:errcheck // the system clears its temporary folder too
	staged, columns, err := t.stage(ctx, pending, work.Increment != nil)
	if err != nil {
		return err
	}
	work.Copy, t.Columns, t.at = staged.Name, len(columns), t.path
	return cmp.Or(t.publish(ctx, &work, columns), t.dock.Drop(ctx, staged))
}

// findExisting refuses to destroy what is not this kind of load's own.
func (t *tableLoad) findExisting() error {
	fold, at := t.dialect.Syntax().Case, diag.Location{File: t.path}
	for _, m := range t.Models {
		if !m.IsEphemeral() && fold.TableKey(m.Target) == fold.TableKey(t.target) {
			return diag.List{diag.New(diag.DuplicateTarget, at, "the file and the model %q both write %s", m.Name, m.Target).WithHelp("give one of them another [target]")}
		}
	}
	e := t.ExistingAt(t.state)(t.target)
	if t.existing = e; e.Kind == plan.Nothing || t.adopt || e.Owned && (e.Records == nil || e.Records[0].Strategy == t.strategy) {
		return nil
	}
	why := "rocky did not build"
	if e.Owned {
		why = "holds the rows that the " + e.Records[0].Strategy + " strategy has gathered"
	}
	refusal := diag.New(diag.ForeignTarget, at, "the file would replace the %s %s, which %s", e.Kind, e.Name, why)
	return diag.List{refusal.WithHelp("give it another target, or pass --adopt once to replace it")}
}

// choose returns the files whose rows the table is to get. Each has a record: its path as the partition, its digest as the logic.
func (t *tableLoad) choose(work *plan.Work) (pending []*LoadedFile, err error) {
	keeps := t.existing.Kind == plan.Table && t.how >= growing
	held := t.existing.Records
	if t.existing.Kind == plan.Nothing || t.how == replacing || t.how == refilling || held != nil && held[0].Strategy != t.strategy {
		held = nil
	}
	pathOf := map[string]string{} // by digest
	for i := 0; keeps && i < len(held); i++ {
		pathOf[held[i].Logic] = held[i].Partition
	}
	t.twins = map[string]string{}
	for i := range t.Files {
		file := &t.Files[i]
		record := plan.Record{Strategy: t.strategy, Logic: t.digest(t.seedFile, file.Path, t.how < growing), Partition: file.Path}
		switch file.Held = slices.Contains(held, record); {
		case file.Held && keeps:
			continue
		case keeps && slices.ContainsFunc(held, func(r plan.Record) bool { return r.Partition == file.Path }):
			t.at = file.Path
			return nil, errors.New("the file has changed since it was loaded, and adding it would repeat rows; " + t.reload)
		}
		t.twins[file.Path], pathOf[record.Logic] = pathOf[record.Logic], file.Path
		pending, work.Records = append(pending, file), append(work.Records, record)
	}
	if t.how == refreshed && len(held) == len(pending) && !slices.ContainsFunc(t.Files, func(f LoadedFile) bool { return !f.Held }) {
		return nil, nil
	}
	for _, file := range pending {
		file.Held = false
	}
	if work.Forget = t.existing.Records != nil && (!keeps || held == nil); keeps {
		work.Increment = &plan.Increment{Strategy: config.Strategy{Type: config.Append, OnSchemaChange: config.AppendNewColumns}, Windows: make([]plan.Window, 1), File: t.path}
	}
	if keeps && t.how == refilling {
		work.Increment.Type = config.DeleteInsert
	}
	return pending, nil
}

// stage finds the files' columns as a compile does, and checks the values of those that get another type.
func (t *tableLoad) stage(ctx context.Context, files []*LoadedFile, keeps bool) (_ *intake.Staged, wanted []resolve.Column, err error) {
	held := make([][]resolve.Column, len(files))
	var merged []resolve.Column
	for i, file := range files {
		if t.at = file.Path; isCSV(file.Path) {
			held[i], err = t.stageCells(file, t.cellsPath(i))
		} else {
			held[i], err = t.dock.Describe(ctx, t.Abs(file.Path))
		}
		if merged = mergeColumns(merged, held[i]); err != nil {
			return nil, nil, err
		}
	}
	wanted, strays := t.declare(t.seedFile, merged)
	if strays != nil && !keeps {
		return nil, nil, strays
	}
	if keeps {
		if err := t.fitStored(ctx, merged, wanted); err != nil {
			return nil, nil, err
		}
	}
	ins := make([]*duckdbsql.Intake, len(files))
	for i, file := range files {
		if ins[i], err = t.check(ctx, file, t.cellsPath(i), held[i], wanted); err != nil {
			return nil, nil, err
		}
	}
	staged, err := t.dock.Stage(ctx, "files", wanted, ins...)
	return staged, wanted, err
}

func (t *tableLoad) cellsPath(n int) string { return filepath.Join(t.folder, strconv.Itoa(n)) }

// fitStored gives each column the type that it has in the table, unless the table may grow and the files' is wider.
func (t *tableLoad) fitStored(ctx context.Context, found, wanted []resolve.Column) error {
	stored, err := columnsOf(ctx, t.session, emit.AllOf(t.target, t.dialect.Syntax()), t.dialect)
	if err != nil {
		return err
	}
	if err := checkNamed(wanted, stored); err != nil && t.how != growing {
		return fmt.Errorf("in its table %w", err)
	}
	for i := range wanted {
		n := indexOfColumn(stored, wanted[i].Name)
		if n >= 0 && (t.how != growing || found[i].Type == "" || wanted[i].Type == intake.Respell("VARCHAR", t.dialect.Syntax()) || !emit.Holds(wanted[i].Type, stored[n].Type, t.dialect.Syntax())) {
			wanted[i] = stored[n]
		}
	}
	return nil
}

// stageCells writes out a CSV file's rows, so that the parser which found the types is the one that reads them.
func (t *tableLoad) stageCells(file *LoadedFile, path string) (_ []resolve.Column, err error) {
	text, err := t.readCSV(file.Path, t.writing)
	if err != nil {
		return nil, err
	}
	if found := string(seed.Delimiter(text)); found != cmp.Or(t.delimiter, found) && text != "" {
		return nil, fmt.Errorf("csv_delimiter is %q, but the header is read with %q; only a comma, a semicolon, a tab or | can be one", t.delimiter, found)
	}
	staged, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, staged.Close()) }()
	buffered := bufio.NewWriter(staged)
	encoder := json.NewEncoder(buffered)
	var cells []any
	if _, err := seed.Rows(text, func(line int, row []string) {
		cells, file.Rows = append(cells[:0], line), file.Rows+1
		for _, value := range row {
			if cells = append(cells, value); value == "" {
				cells[len(cells)-1] = nil
			}
		}
		_ = encoder.Encode(cells) // the writer keeps the error for the flush
	}); err != nil {
		return nil, err
	}
	columns, err := textColumns(text)
	return columns, errors.Join(err, buffered.Flush())
}

func (t *tableLoad) check(ctx context.Context, file *LoadedFile, cells string, held, wanted []resolve.Column) (in *duckdbsql.Intake, err error) {
	own := make([]resolve.Column, len(held))
	for i, column := range held {
		own[i] = wanted[indexOfColumn(wanted, column.Name)]
	}
	unit := "line"
	if t.at, in = file.Path, duckdbsql.FromCells(cells, own); !isCSV(file.Path) {
		unit, in = "row", duckdbsql.FromFile(t.Abs(file.Path), held, own)
		if file.Rows, err = t.dock.Count(ctx, in); err == nil {
			err = t.dock.CheckWholeNumbers(ctx, t.Abs(file.Path), held)
		}
	}
	if twin := t.twins[file.Path]; twin != "" && file.Rows > 0 {
		err = fmt.Errorf("the file has the same bytes as %s, so loading it would repeat rows; remove it, or if its rows are new, end it with an empty line", twin)
	}
	if err != nil {
		return nil, err
	}
	in.Guessed = t.strategy != seedStrategy && t.ColumnTypes == nil
	found, err := t.dock.FirstMisfit(ctx, in, func(i int) bool {
		return held[i].Type != "" && own[i].Type != intake.Respell(held[i].Type, t.dialect.Syntax())
	})
	if found != nil {
		problem := diag.New(diag.BuildFailed, diag.Location{File: file.Path}, "%s %d: %v", unit, found.Place, found)
		help := "correct the value, or change the column's type in " + cmp.Or(t.locate().File, "the table")
		if t.how == growing && t.existing.Kind == plan.Table {
			help += " to one that holds every value of the table's, as DECIMAL(38, 2) does for BIGINT; for any other, drop the table to load the files again"
		}
		return nil, diag.List{problem.WithHelp(help)}
	}
	return in, err
}

func (t *tableLoad) publish(ctx context.Context, work *plan.Work, columns []resolve.Column) error {
	for _, a := range t.existing.Attached {
		if work.Increment == nil && !a.Lost && (a.Column == "" || indexOfColumn(columns, a.Column) >= 0) {
			work.Reattach = append(work.Reattach, a)
		}
	}
	if claim := (plan.Claim{Model: t.path, Environment: t.Options.Environment}); t.scratch {
		work.Records, work.Forget = nil, false
	} else {
		work.Hooks.Before, work.Hooks.After = t.PreHook, t.PostHook
		work.Claim, work.Claimed = &claim, t.existing.Owned
	}
	planned, schema := &plan.Plan{Steps: []plan.Step{{Work: *work}}}, ident.Table{Catalog: t.target.Catalog, Schema: t.target.Schema}
	if (t.Rules().CreateSchemas || t.scratch) && !slices.Contains(t.state.Schemas, schema) {
		planned.Schemas = append(planned.Schemas, schema)
	}
	return exec.Single(ctx, t.session, emit.Setup(planned, t.dialect), emit.Step(&emit.Inputs{Work: work, Dialect: t.dialect}), t.dialect)
}

func columnsOf(ctx context.Context, session adapter.Session, query string, d emit.Dialect) ([]resolve.Column, error) {
	rows, err := session.Query(ctx, d.Sample(query, 0))
	if err != nil {
		return nil, err
	}
	return rows.Columns, nil
}
