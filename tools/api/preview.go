package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/parse/dialect"
	"rocky/parse/sql"
	"rocky/plan"
	"rocky/tools/driver"
	"rocky/typecheck"
	"rocky/typecheck/types"
)

// PreviewRequest says which rows to look at.
type PreviewRequest struct {
	Model string
	// CTE names a part of the model to show instead of the whole.
	CTE string
	// SQLFile holds a query to show instead, in which models can be named.
	SQLFile string
	// SQL is such a query itself. It needs no model.
	SQL string
	// Where keeps the rows that meet a condition.
	Where string
	// CountCTEs shows how many rows each of the model's CTEs has, in place of any of them.
	CountCTEs bool
	Limit     int
	// Partitions fills @start_date and @end_date.
	Partitions plan.Partitions
}

func (r PreviewRequest) planOptions() plan.Options {
	return plan.Options{Partitions: r.Partitions, Now: time.Now()}
}

// Preview is the document of `rocky preview rows`.
type Preview struct {
	Envelope
	Model       string   `json:"model"`
	CTE         string   `json:"cte,omitempty"`
	AdapterKind string   `json:"adapter_kind"`
	Columns     []string `json:"columns"`
	Types       []string `json:"column_types"`
	// Rows holds numbers as json.Number, so that none is rounded, then booleans, nil and text.
	Rows        [][]any `json:"rows"`
	RowCount    int     `json:"row_count"`
	Limit       int     `json:"limit_applied"`
	Truncated   bool    `json:"truncated"`
	ExecutedSQL string  `json:"executed_sql"`
	DurationMS  int64   `json:"duration_ms"`

	where string
}

// PreviewRows runs a model's query as it is now, and writes nothing. The model need not have been built, nor its parents.
func PreviewRows(ctx context.Context, options Options, request PreviewRequest) (*Preview, error) {
	if request.Limit < 0 {
		return nil, errors.New("the limit cannot be negative")
	}
	project, err := driver.Open(options)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	compile := fullCompile
	if request.SQL != "" {
		compile.Extra = &driver.Extra{File: diag.File{Path: "query.sql", Text: request.SQL}}
	} else if request.CTE != "" || request.SQLFile != "" || request.CountCTEs {
		if compile.Extra, err = withProject(ctx, project, graphOnly, request.snippet); err != nil {
			return nil, err
		}
	}
	return withProject(ctx, project, compile, func(build *driver.Build) (*Preview, error) {
		model := int32(len(build.Models) - 1)
		if request.SQL == "" {
			if model, err = build.Find(request.Model); err != nil {
				return nil, err
			}
		}
		filtered := emit.Where("SELECT 1", cmp.Or(request.Where, "1 = 1"))
		_, mistakes := sql.ParseQuery(filtered, sql.Options{Dialect: build.Project.Settings.Dialect})
		if i := slices.IndexFunc(mistakes, func(p diag.Problem) bool { return p.Code.Severity() == diag.Error }); i >= 0 {
			return nil, fmt.Errorf("--where takes one condition: %s", mistakes[i].Message)
		}
		preview := &Preview{Envelope: envelope("preview-rows"), Model: build.Models[model].Name, CTE: request.CTE, AdapterKind: build.Adapter.Type, Limit: request.Limit, where: request.Where}
		if request.SQL != "" {
			preview.Envelope, preview.Model = envelope("query"), ""
		}
		strategy := build.Models[model].Options
		partitioned := strategy != nil && strategy.IsPartitioned() && request.SQLFile == ""
		if !partitioned && request.Partitions != (plan.Partitions{}) {
			return nil, errors.New("partitions were chosen, but the query to preview has none")
		}
		if compile.Extra != nil {
			model = int32(len(build.Models) - 1)
		}
		return preview, preview.fetch(ctx, build, model, request.planOptions(), partitioned)
	})
}

func (r PreviewRequest) snippet(build *driver.Build) (*driver.Extra, error) {
	model, err := build.Find(r.Model)
	if err != nil {
		return nil, err
	}
	extra := &driver.Extra{}
	if r.SQLFile != "" {
		var problems diag.List
		if extra.File, problems = build.Read(build.FromFlag(build.Options.Dir, r.SQLFile)); problems != nil {
			return nil, problems
		}
		return extra, nil
	}
	if m := build.Models[model]; m.Diagnostics.HasErrors() {
		return nil, m.Diagnostics
	}
	extra.Within, extra.File.Path = build.Models[model].Name, build.Models[model].Path+" ("+cmp.Or(r.CTE, "its CTEs")+")"
	query, err := build.Body(model).SelectCTE(r.CTE, build.Project.Settings.Dialect)
	if r.CountCTEs {
		query, err = build.Body(model).CountCTEs(build.Project.Settings.Dialect), nil
	}
	if err == nil {
		extra.File.Text, err = build.FillPlaceholders(model, query, r.planOptions())
	}
	return extra, err
}

func (p *Preview) fetch(ctx context.Context, build *driver.Build, model int32, options plan.Options, inUTC bool) (err error) {
	d, err := build.Dialect()
	if err != nil {
		return err
	}
	access := driver.Read
	if build.Options.WithSeed {
		access = driver.Scratch
	}
	warehouse, err := build.Connect(ctx, access)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, warehouse.Close()) }()
	if access == driver.Scratch {
		if err := build.LoadSeed(ctx, warehouse); err != nil {
			return err
		}
	}
	state, err := warehouse.State(ctx)
	if err != nil {
		return err
	}
	statement, err := build.Query(model, state, options)
	if err != nil {
		return err
	}
	session, err := warehouse.Session(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	started := time.Now()
	if p.ExecutedSQL = statement.SQL; p.where != "" {
		p.ExecutedSQL = emit.Where(statement.SQL, p.where)
	}
	p.ExecutedSQL = d.Sample(p.ExecutedSQL, min(p.Limit, math.MaxInt32)+1) // one more tells whether there are more
	var rows *adapter.Rows
	query := func() (err error) {
		rows, err = session.Query(ctx, p.ExecutedSQL)
		return err
	}
	if inUTC {
		err = exec.InUTC(ctx, session, d, query)
	} else {
		err = query()
	}
	if _, refused := errors.AsType[*adapter.StatementError](err); refused && ctx.Err() == nil {
		return diag.List{build.Blame(&statement, strings.Index(p.ExecutedSQL, statement.SQL), err)}
	} else if err != nil {
		return err
	}
	p.DurationMS = time.Since(started).Milliseconds()
	p.fill(rows, build)
	return nil
}

func (p *Preview) fill(rows *adapter.Rows, build *driver.Build) {
	p.RowCount, p.Truncated = min(len(rows.Values), p.Limit), len(rows.Values) > p.Limit
	rows.Values = rows.Values[:p.RowCount]
	p.Columns, p.Types, p.Rows = cells(rows, build.Project.Settings.Dialect)
}

// cells gives each value the kind that it has in JSON.
func cells(rows *adapter.Rows, d *dialect.Dialect) (names, typeNames []string, values [][]any) {
	values = make([][]any, len(rows.Values))
	for i, column := range rows.Columns {
		names, typeNames = append(names, column.Name), append(typeNames, column.Type)
		kind := types.KindOf(typecheck.ParseType(column.Type, d))
		for row := range values {
			values[row] = append(values[row], cell(rows.Values[row][i], kind))
		}
	}
	return names, typeNames, values
}

func cell(text *string, kind types.Kind) any {
	switch {
	case text == nil:
		return nil
	case kind == types.Boolean:
		return *text == "true"
	case kind.IsNumeric():
		if number := strings.Replace(*text, "-.", "-0.", 1); strings.HasPrefix(number, ".") {
			return json.Number("0" + number)
		} else if json.Valid([]byte(number)) { // nan and inf stay text
			return json.Number(number)
		}
	}
	return *text
}
