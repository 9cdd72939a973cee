package driver

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/emit"
	duckdbsql "rocky/emit/duckdb"
	"rocky/exec/adapter"
	"rocky/parse"
	"rocky/parse/ident"
	"rocky/parse/seed"
	"rocky/plan"
	"rocky/resolve"
	"rocky/tools/workspace"
)

// SeedRequest says which seed files to load, and how.
type SeedRequest struct {
	// Name is that of one seed. Without it, all are loaded.
	Name string
	// Adopt allows a seed to replace a table that rocky did not build.
	Adopt   bool
	noHooks bool
}

// LoadedSeed is what became of one seed file.
type LoadedSeed struct {
	Name     string
	Target   ident.Table
	Rows     int64
	Columns  int
	Duration time.Duration
	// Problems says why its table is as it was before.
	Problems diag.List
}

func (s *seedFile) name() string { return cmp.Or(s.Name, parse.Stem(s.path)) }

// RequireDuckDB refuses a command that no other warehouse has yet.
func (p *Project) RequireDuckDB(command string) error {
	if !p.isDuckDB() {
		at := p.Config.Locate("adapter", p.Adapter.Name(), "type")
		return diag.List{diag.New(diag.Unsupported, at, "`rocky %s` on a %q adapter is not supported yet", command, p.Adapter.Type)}
	}
	_, err := p.Dialect()
	return err
}

// CheckSeeds refuses a request that would load nothing, and seeds whose sidecars have mistakes.
func (b *Build) CheckSeeds(request SeedRequest) error {
	var mistakes diag.List
	for _, d := range b.Diagnostics {
		if d.Severity == diag.Error && slices.ContainsFunc(b.listing.Seeds, func(s workspace.SeedFiles) bool {
			return d.At.File == s.Data || s.Sidecar != "" && d.At.File == s.Sidecar
		}) {
			mistakes = append(mistakes, d)
		}
	}
	var names []string
	for i := range b.seeds {
		names = append(names, b.seeds[i].name())
	}
	switch {
	case mistakes != nil:
		return mistakes
	case names == nil:
		return fmt.Errorf("there is no CSV, TSV, Parquet or JSONL file in %s", b.Abs(workspace.SeedsFolder))
	case request.Name != "" && !slices.Contains(names, request.Name):
		return fmt.Errorf("there is no seed %q; %s", request.Name, diag.Choices(request.Name, slices.Values(names)))
	}
	return nil
}

// LoadSeedFiles stores each seed in a transaction of its own. One that fails stops no other.
func (b *Build) LoadSeedFiles(ctx context.Context, warehouse adapter.Warehouse, request SeedRequest) (loaded []LoadedSeed, err error) {
	state, err := warehouse.State(ctx)
	if err != nil {
		return nil, err
	}
	session, err := warehouse.Session(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	for i := range b.seeds {
		s := &b.seeds[i]
		if request.Name != "" && request.Name != s.name() {
			continue
		}
		b.Progress("loading seeds", i, len(b.seeds))
		load, started := seedLoad{b, s, seedStrategy, request, session, LoadedSeed{Name: s.name(), Target: s.target}}, time.Now()
		if err := load.run(ctx, state); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			load.result.Rows, load.result.Problems = 0, problemsOf(err, diag.Location{File: s.path})
		}
		load.result.Duration = time.Since(started)
		loaded = append(loaded, load.result)
	}
	return loaded, nil
}

// seedStrategy marks the record of the file that a seed's table was last loaded from.
const seedStrategy = "seed"

func (b *Build) seedDigest(s *seedFile) string {
	return digestOfAll(tomlMeaning(s.sidecar.Text()), b.contentDigest(s.path)).String()
}

func (b *Build) contentDigest(file string) string {
	return (&seedData{Build: b, files: map[string]artifacts.Digest{}}).content(file).String()
}

// StaleSeeds warns of each seed that some model reads, and whose file has changed since it was loaded.
func (b *Build) StaleSeeds(state *plan.State) (warnings diag.List) {
	fold := b.Project.Settings.Dialect.Case
	for i := range b.seeds {
		s := &b.seeds[i]
		key := fold.TableKey(s.target)
		read := slices.ContainsFunc(b.Graph.Sources, func(source resolve.Source) bool { return fold.TableKey(source.Relation.Name) == key })
		if read && slices.ContainsFunc(state.Relations, func(e plan.Existing) bool {
			return e.Records != nil && fold.TableKey(e.Name) == key && e.Records[0].Logic != b.seedDigest(s)
		}) {
			stale := diag.New(diag.StaleSources, diag.Location{File: s.path}, "the seed has changed since it was loaded into %s", s.target)
			warnings = append(warnings, stale.WithHelp("load it again with `rocky seed`"))
		}
	}
	return warnings
}

// problemsOf gives an error a place, unless it has its own.
func problemsOf(err error, at diag.Location) diag.List {
	if placed, ok := errors.AsType[diag.List](err); ok {
		return placed
	}
	return diag.List{diag.New(diag.BuildFailed, at, "%v", err)}
}

type seedLoad struct {
	build    *Build
	seed     *seedFile
	strategy string // of the records that it may replace
	request  SeedRequest
	session  adapter.Session
	result   LoadedSeed
}

func (l *seedLoad) run(ctx context.Context, state *plan.State) error {
	existing, err := l.replaced(state)
	if err != nil {
		return err
	}
	declared := func(held []resolve.Column) ([]resolve.Column, error) {
		wanted, strays := l.build.declare(l.seed, held)
		if strays != nil {
			return nil, strays
		}
		return wanted, nil
	}
	return l.withIntake(ctx, declared, func(in *duckdbsql.Intake) error { return l.replace(ctx, in, existing) })
}

func (l *seedLoad) replace(ctx context.Context, in *duckdbsql.Intake, existing plan.Existing) error {
	var d duckdbsql.Dialect
	var before, after []string
	target := l.seed.target
	if l.build.Rules().CreateSchemas || l.request.noHooks {
		before = append(before, d.CreateSchema(target))
	}
	if existing.Kind == plan.View {
		before = append(before, d.Drop(target, plan.View))
	}
	after = append(d.CreateLedger(target.Catalog), emit.Own(target, l.build.claimFor(l.seed.path), existing.Owned, d)...)
	record := plan.Record{Strategy: seedStrategy, Logic: l.build.seedDigest(l.seed)}
	after = slices.Concat(after, []string{d.CreateRecords(target.Catalog), d.Forget(target)}, d.Record(target, []plan.Record{record}))
	var indexes []string // they come last, as a hook may make them again
	for _, a := range existing.Attached {
		if statement := emit.Attach(target, plan.Table, a, d.Syntax()); a.Index != "" {
			indexes = append(indexes, statement)
		} else if a.Column == "" || slices.ContainsFunc(in.Columns, func(c resolve.Column) bool { return ident.EqualFold(c.Name, a.Column) }) {
			after = append(after, statement)
		}
	}
	if !l.request.noHooks {
		before, after = slices.Concat(l.seed.PreHook, before), slices.Concat(after, l.seed.PostHook)
	}
	after = append(after, indexes...)
	l.result.Columns = len(in.Columns)
	return l.session.Transact(ctx, func() (err error) {
		if err = execEach(ctx, l.session, before); err != nil {
			return err
		}
		if l.result.Rows, err = l.session.Exec(ctx, d.Replace(target, plan.Table)+" "+in.Select()); err != nil {
			return err
		}
		return execEach(ctx, l.session, after)
	})
}

func (p *Project) claimFor(source string) plan.Claim {
	return plan.Claim{Model: source, Environment: p.Options.Environment}
}

func execEach(ctx context.Context, session adapter.Session, statements []string) error {
	for _, statement := range statements {
		if _, err := session.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

// replaced returns what stands at the seed's target, or refuses to destroy it.
func (l *seedLoad) replaced(state *plan.State) (existing plan.Existing, err error) {
	fold, at := l.build.Project.Settings.Dialect.Case, diag.Location{File: l.seed.path}
	key := fold.TableKey(l.seed.target)
	for _, m := range l.build.Models {
		if !m.IsEphemeral() && fold.TableKey(m.Target) == key {
			return existing, diag.List{diag.New(diag.DuplicateTarget, at, "the file and the model %q both write %s", m.Name, m.Target).WithHelp("give one of them another [target]")}
		}
	}
	if i := slices.IndexFunc(state.Relations, func(e plan.Existing) bool { return fold.TableKey(e.Name) == key }); i >= 0 {
		existing = state.Relations[i]
	}
	if existing.Kind == plan.Nothing || l.request.Adopt || existing.Owned && (existing.Records == nil || existing.Records[0].Strategy == l.strategy) {
		return existing, nil
	}
	why := "rocky did not build"
	if existing.Owned {
		why = "holds the rows that the " + existing.Records[0].Strategy + " strategy has gathered"
	}
	refusal := diag.New(diag.ForeignTarget, at, "the file would replace the %s %s, which %s", existing.Kind, existing.Name, why)
	return existing, diag.List{refusal.WithHelp("give it another target, or pass --adopt once to replace it")}
}

// withIntake finds a file's columns as a compile does, and checks the values of those for which choose gives another type.
// A CSV file's rows are staged, so that the parser which found the types is the one that reads them.
func (l *seedLoad) withIntake(ctx context.Context, choose func(held []resolve.Column) ([]resolve.Column, error), use func(*duckdbsql.Intake) error) error {
	staged, err := os.CreateTemp("", "rocky-seed-")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name()) //nolint:errcheck // the system clears its temporary folder too
	var held []resolve.Column
	s, unit := l.seed, "row"
	if s.isCSV() {
		held, err = l.stage(staged)
	} else {
		held, err = columnsOf(ctx, l.session, "FROM "+duckdbsql.ReadFile(l.build.Abs(s.path)))
	}
	if err = errors.Join(err, staged.Close()); err != nil {
		return err
	}
	wanted, err := choose(held)
	if err != nil {
		return err
	}
	in := duckdbsql.FromFile(l.build.Abs(s.path), held, wanted)
	if s.isCSV() {
		in, unit = duckdbsql.FromCells(staged.Name(), wanted), "line"
	}
	in.Guessed = l.strategy != seedStrategy
	found, err := firstMisfit(ctx, l.session, in, func(column int) bool { return wanted[column].Type != held[column].Type })
	switch {
	case err != nil:
		return err
	case found != nil:
		problem := diag.New(diag.BuildFailed, diag.Location{File: s.path}, "%s %d: %v", unit, found.place, found)
		return diag.List{problem.WithHelp("correct the value, or change the column's type in " + cmp.Or(s.sidecar.File.Path, "the table"))}
	}
	return use(in)
}

func (l *seedLoad) stage(staged *os.File) ([]resolve.Column, error) {
	file, problems := l.build.ReadUpTo(l.seed.path, workspace.MaxSeedSize)
	if problems != nil {
		return nil, problems
	}
	buffered := bufio.NewWriter(staged)
	encoder := json.NewEncoder(buffered)
	var cells []any
	if _, err := seed.Rows(file.Text, func(line int, row []string) {
		cells = append(cells[:0], line)
		for _, value := range row {
			if cells = append(cells, value); value == "" {
				cells[len(cells)-1] = nil
			}
		}
		_ = encoder.Encode(cells) // the writer keeps the error for the flush
	}); err != nil {
		return nil, err
	}
	columns, err := textColumns(file.Text)
	return columns, errors.Join(err, buffered.Flush())
}

func columnsOf(ctx context.Context, session adapter.Session, query string) ([]resolve.Column, error) {
	rows, err := session.Query(ctx, duckdbsql.Dialect{}.Sample(query, 0))
	if err != nil {
		return nil, err
	}
	return rows.Columns, nil
}

// misfit is a value that its column's type would refuse or round.
type misfit struct {
	place  int
	value  string
	column resolve.Column
}

func (m *misfit) String() string {
	return fmt.Sprintf("the column %q is %s, which cannot hold %q", m.column.Name, m.column.Type, m.value)
}

func firstMisfit(ctx context.Context, session adapter.Session, in *duckdbsql.Intake, doubted func(column int) bool) (*misfit, error) {
	for i, column := range in.Columns {
		if !doubted(i) {
			continue
		}
		rows, err := session.Query(ctx, in.Misfit(i))
		if err != nil {
			return nil, err
		}
		if len(rows.Values) > 0 {
			place, _ := strconv.Atoi(*rows.Values[0][0]) // it is a BIGINT
			return &misfit{place, *rows.Values[0][1], column}, nil
		}
	}
	return nil, nil
}
