package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"rocky/artifacts/diag"
	"rocky/emit"
	duckdbsql "rocky/emit/duckdb"
	"rocky/exec/adapter"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/parse/seed"
	"rocky/plan"
	"rocky/resolve"
	"rocky/tools/workspace"
)

// LoadRequest is a load pipeline with the flags applied.
type LoadRequest struct {
	config.LoadSettings
	// Target has no Name where each file names its table.
	Target ident.Table
	Adopt  bool
}

// LoadedFile is what became of one file. The files of one table succeed or fail together.
type LoadedFile struct {
	Path   string
	Target ident.Table
	// Held is set if the table had the file's rows already.
	Held        bool
	Rows, Bytes int64
	Duration    time.Duration
	Problems    diag.List
}

var loadFormats = map[string][]string{
	"": {".csv", ".tsv", ".parquet", ".jsonl", ".ndjson"}, "csv": {".csv", ".tsv"}, "parquet": {".parquet"},
	"jsonl": {".jsonl", ".ndjson"}, "json_lines": {".jsonl", ".ndjson"},
}

// FilesToLoad lists a request's files by table.
func (b *Build) FilesToLoad(request *LoadRequest) (tables [][]LoadedFile, err error) {
	extensions, pattern := loadFormats[request.Format], path.Clean(request.Source)
	if extensions == nil {
		return nil, fmt.Errorf("unknown format %q; choose csv, parquet or jsonl", request.Format)
	}
	if info, err := os.Stat(b.Abs(pattern)); err == nil && info.IsDir() {
		pattern = path.Join(pattern, "*")
	}
	files, index := b.Glob([]string{pattern}), map[ident.Table]int{}
	slices.SortFunc(files, func(a, b workspace.File) int { return cmp.Compare(a.Path, b.Path) })
	for _, file := range files {
		if !slices.Contains(extensions, ident.Lower(path.Ext(file.Path))) || strings.HasPrefix(path.Base(file.Path), ".") {
			continue
		}
		target := ident.Table{
			Catalog: cmp.Or(request.Target.Catalog, b.Project.Settings.Catalog),
			Schema:  request.Target.Schema, Name: cmp.Or(request.Target.Name, parse.Stem(file.Path)),
		}
		key := b.Project.Settings.Dialect.Case.TableKey(target)
		if _, seen := index[key]; !seen {
			index[key], tables = len(tables), append(tables, nil)
		}
		tables[index[key]] = append(tables[index[key]], LoadedFile{Path: file.Path, Target: target, Bytes: file.Stamp.Size})
	}
	if tables == nil {
		return nil, fmt.Errorf("%s has no file that ends in %s", b.Abs(request.Source), strings.Join(extensions, ", "))
	}
	return tables, nil
}

// LoadFiles fills in what becomes of the files of [Build.FilesToLoad]. Each table is one transaction.
func (b *Build) LoadFiles(ctx context.Context, warehouse adapter.Warehouse, request *LoadRequest, tables [][]LoadedFile) error {
	state, err := warehouse.State(ctx)
	if err != nil {
		return err
	}
	session, err := warehouse.Session(ctx)
	if err != nil {
		return err
	}
	for i, files := range tables {
		b.Progress("loading", i, len(tables))
		l := tableLoad{LoadRequest: request, seedLoad: seedLoad{
			build: b, seed: &seedFile{path: files[0].Path, target: files[0].Target}, strategy: config.Load, request: SeedRequest{Adopt: request.Adopt}, session: session,
		}}
		if err := session.Transact(ctx, func() error { return l.all(ctx, state, files) }); err != nil {
			for n := range files {
				files[n].Rows, files[n].Held, files[n].Problems = 0, false, problemsOf(err, diag.Location{File: l.seed.path})
			}
		}
	}
	return errors.Join(ctx.Err(), session.Close())
}

// tableLoad adds files to one table. Its seed is the file at hand.
type tableLoad struct {
	seedLoad
	*LoadRequest
	exists bool
	// held has a record for each file whose rows the table has: its path as the partition, its digest as the logic.
	held []plan.Record
}

func (l *tableLoad) all(ctx context.Context, state *plan.State, files []LoadedFile) error {
	var d duckdbsql.Dialect
	target := l.seed.target
	existing, err := l.replaced(state)
	if err != nil {
		return err
	}
	if l.exists = existing.Kind != plan.Nothing; !l.exists && !l.Create {
		return fmt.Errorf("%s does not exist, and create_table is false", target)
	}
	setup := append(d.CreateLedger(target.Catalog), d.CreateRecords(target.Catalog), d.CreateSchema(target))
	setup = append(setup, emit.Own(target, l.build.claimFor(l.Source), existing.Owned, d)...)
	if l.exists && l.Truncate {
		setup = append(setup, duckdbsql.Empty(target))
	}
	if l.held = existing.Records; !l.exists || l.Truncate || l.held != nil && l.held[0].Strategy != config.Load {
		l.held, setup = nil, append(setup, d.Forget(target))
	}
	err = execEach(ctx, l.session, setup)
	for i := 0; i < len(files) && err == nil; i++ {
		started := time.Now()
		l.seed.path = files[i].Path
		err = l.add(ctx, &files[i])
		files[i].Duration = time.Since(started)
	}
	return err
}

func (l *tableLoad) add(ctx context.Context, file *LoadedFile) error {
	var d duckdbsql.Dialect
	record := plan.Record{Strategy: config.Load, Logic: l.build.contentDigest(file.Path), Partition: file.Path}
	if i := slices.IndexFunc(l.held, func(r plan.Record) bool { return r.Partition == file.Path }); i >= 0 {
		if file.Held = l.held[i].Logic == record.Logic; file.Held {
			return nil
		}
		return errors.New("the file has changed since it was loaded, and adding it would repeat rows; pass --truncate to empty the table first")
	}
	if l.Delimiter != "" && l.seed.isCSV() {
		text, _ := l.build.ReadUpTo(file.Path, workspace.MaxSeedSize) // the intake reports one that cannot be read
		if found := string(seed.Delimiter(text.Text)); found != l.Delimiter && text.Text != "" {
			return fmt.Errorf("csv_delimiter is %q, but the header is read with %q; only a comma, a semicolon, a tab or | can be one", l.Delimiter, found)
		}
	}
	store, choose := d.Replace(file.Target, plan.Table)+" ", func(held []resolve.Column) ([]resolve.Column, error) { return held, nil }
	if l.exists {
		stored, err := columnsOf(ctx, l.session, duckdbsql.AllOf(file.Target))
		if err != nil {
			return err
		}
		store, choose = duckdbsql.Append(file.Target), func(held []resolve.Column) ([]resolve.Column, error) { return asStored(held, stored) }
	}
	return l.withIntake(ctx, choose, func(in *duckdbsql.Intake) (err error) {
		if file.Rows, err = l.session.Exec(ctx, store+in.Select()); err != nil {
			return err
		}
		l.exists = true
		return execEach(ctx, l.session, d.Record(file.Target, []plan.Record{record}))
	})
}

// asStored gives a file's columns the types that they have in its table.
func asStored(held, stored []resolve.Column) (wanted []resolve.Column, err error) {
	if err := checkNamed(held, stored); err != nil {
		return nil, fmt.Errorf("in its table %w", err)
	}
	for _, column := range held {
		wanted = append(wanted, stored[indexOfColumn(stored, column.Name)])
	}
	return wanted, nil
}
