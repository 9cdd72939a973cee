// Package intake brings rows from outside into a warehouse. DuckDB reads them, and finds any value that its
// column's type would refuse or round. The warehouse then holds them under a temporary name, for a step to publish.
package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rocky/emit"
	duckdbsql "rocky/emit/duckdb"
	"rocky/exec/adapter"
	"rocky/exec/warehouse/duckdb"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
	"rocky/typecheck"
	"rocky/typecheck/types"
)

// Dock is where rows enter one session of a warehouse.
type Dock struct {
	session adapter.Session
	dialect emit.Dialect
	// reader is a session of DuckDB's. It is the warehouse's own where that is DuckDB, and engine is then nil.
	reader adapter.Session
	engine *duckdb.Warehouse
}

// Open leaves the session to the caller to close.
func Open(ctx context.Context, session adapter.Session, d emit.Dialect) (dock *Dock, err error) {
	dock = &Dock{session: session, dialect: d, reader: session}
	if duckdb.IsEmbedded(session) {
		return dock, nil
	}
	if dock.engine, err = duckdb.Open(ctx, duckdb.Options{Catalog: duckdb.CatalogName("")}); err != nil {
		return nil, err
	}
	if dock.reader, err = dock.engine.Session(ctx); err != nil {
		return nil, errors.Join(err, dock.engine.Close())
	}
	return dock, nil
}

// Close ends the reader.
func (d *Dock) Close() error {
	if d.engine == nil {
		return nil
	}
	return errors.Join(d.reader.Close(), d.engine.Close())
}

// Describe returns the columns of a Parquet or JSON Lines file, in DuckDB's types.
func (d *Dock) Describe(ctx context.Context, file string) ([]resolve.Column, error) {
	return Describe(ctx, d.reader, file)
}

// Respell gives one of DuckDB's types in another dialect. A nested one becomes JSON, or else text.
func Respell(name string, to *dialect.Dialect) string {
	if to == dialect.DuckDB {
		return name
	}
	if to == dialect.ClickHouse {
		return dialect.ToClickHouse(name)
	}
	if zone, isTime := strings.CutPrefix(name, "TIMESTAMP"); isTime && to == dialect.Trino && !strings.HasPrefix(zone, "_") {
		return "timestamp(6)" + strings.ToLower(zone) // its plain one rounds to milliseconds
	}
	t := typecheck.ParseType(name, dialect.DuckDB)
	if types.KindOf(t).IsNested() {
		t = types.Of(types.JSON)
	}
	candidates := []*types.Type{t, types.Of(types.Varchar)}
	if t.Is(types.JSON) && to == dialect.Trino { // a cast would quote the text, and a lake has no such type
		candidates = candidates[1:]
	} else if types.KindOf(t).IsInteger() { // Snowflake's whole numbers are decimals
		candidates = slices.Insert(candidates, 1, &types.Type{Kind: types.Decimal, Width: types.MaxPrecision})
	} else if t.Is(types.Float) {
		candidates = slices.Insert(candidates, 1, types.Of(types.Double))
	}
	for _, candidate := range candidates {
		if spelled, known := typecheck.Spell(candidate, to); candidate != nil && known {
			return spelled
		}
	}
	return name
}

// checkedAs returns the type of DuckDB's that holds the same values as one of the warehouse's, or text if none is known to.
func (d *Dock) checkedAs(name string) string {
	if d.dialect.Syntax() == dialect.DuckDB {
		return name
	}
	t := typecheck.ParseType(name, d.dialect.Syntax())
	if portable, _ := dialect.FromClickHouse(name); portable != "" && d.dialect.Syntax() == dialect.ClickHouse {
		t = typecheck.ParseType(portable, dialect.DuckDB)
	}
	exact := t.Is(types.Boolean, types.Date, types.Double, types.Timestamp) || types.KindOf(t).IsInteger() || t.Is(types.Decimal) && t.Width > 0 && t.Width <= types.MaxPrecision
	if !exact {
		return "VARCHAR"
	}
	spelled, _ := typecheck.Spell(&types.Type{Kind: t.Kind, Width: t.Width, Scale: t.Scale}, dialect.DuckDB)
	return spelled
}

// Misfit is a value that its column's type would refuse or round.
type Misfit struct {
	Place  int
	Value  string
	Column resolve.Column
}

func (m *Misfit) String() string {
	return fmt.Sprintf("the column %q is %s, which cannot hold %q", m.Column.Name, m.Column.Type, m.Value)
}

// FirstMisfit looks in the columns that are doubted. The types are the warehouse's.
func (d *Dock) FirstMisfit(ctx context.Context, in *duckdbsql.Intake, doubted func(column int) bool) (*Misfit, error) {
	for i, column := range in.Columns {
		if !doubted(i) {
			continue
		}
		rows, err := d.reader.Query(ctx, in.Misfit(i, d.checkedAs(column.Type)))
		if err != nil {
			return nil, err
		}
		if len(rows.Values) > 0 {
			place, _ := strconv.Atoi(*rows.Values[0][0]) // it is a BIGINT
			return &Misfit{place, *rows.Values[0][1], column}, nil
		}
	}
	return nil, nil
}

// Count returns the number of rows.
func (d *Dock) Count(ctx context.Context, in *duckdbsql.Intake) (int64, error) {
	counted, err := d.reader.Query(ctx, in.Count())
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(*counted.Values[0][0], 10, 64)
}

// Staged is rows that the session holds under a temporary name.
type Staged struct {
	Name ident.Table
	drop string
}

// Stage gives the rows of some intakes one name, with the given columns. What an intake lacks of those is NULL.
func (d *Dock) Stage(ctx context.Context, label string, columns []resolve.Column, ins ...*duckdbsql.Intake) (*Staged, error) {
	if d.engine == nil {
		prefix, name := d.dialect.Stage(label)
		selects := make([]string, len(ins))
		for i, in := range ins {
			selects[i] = in.Select(columns)
		}
		_, err := d.session.Exec(ctx, prefix+" "+strings.Join(selects, " UNION ALL "))
		return &Staged{name, d.dialect.Drop(name, plan.View)}, err
	}
	create, name := d.dialect.StageEmpty(label, columns)
	staged := &Staged{name, d.dialect.Drop(name, plan.Table)}
	if _, err := d.session.Exec(ctx, create); err != nil {
		return nil, err
	}
	for _, in := range ins {
		if err := d.send(ctx, name, columns, d.engine.Stream(ctx, in.Texts(columns), len(columns))); err != nil {
			return nil, errors.Join(err, d.Drop(ctx, staged))
		}
	}
	return staged, nil
}

// Drop removes what was staged, even after an interrupt.
func (d *Dock) Drop(ctx context.Context, staged *Staged) error {
	_, err := d.session.Exec(context.WithoutCancel(ctx), staged.drop)
	return err
}

// The most rows, and about the most bytes, of one INSERT.
const (
	batchRows  = 1000
	batchBytes = 512 << 10
)

func (d *Dock) send(ctx context.Context, table ident.Table, columns []resolve.Column, rows adapter.RowStream) error {
	if loader, fast := d.session.(adapter.Loader); fast {
		return loader.Load(ctx, table, columns, rows)
	}
	var batch []string
	var size int
	flush := func() (err error) {
		if batch != nil {
			_, err = d.session.Exec(ctx, emit.Insert(table, batch, d.dialect))
		}
		batch, size = nil, 0
		return err
	}
	for row, err := range rows {
		if err == nil && (len(batch) == batchRows || size > batchBytes) {
			err = flush()
		}
		if err != nil {
			return err
		}
		batch = append(batch, emit.Row(row, columns, d.dialect))
		size += len(batch[len(batch)-1])
	}
	return flush()
}
