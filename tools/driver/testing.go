package driver

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/exec/intake"
	"rocky/parse/ident"
	"rocky/plan"
)

// testsFolder holds the queries that pass on no rows.
const testsFolder = "tests"

// Tester runs a build's tests in a sandbox that holds its models.
type Tester struct {
	build   *Build
	planned plan.Tester
	state   *plan.State
	options plan.Options
	session adapter.Session
	dialect emit.Dialect
	dock    *intake.Dock
}

// TestNeeds returns the models that must be built to test some.
func (b *Build) TestNeeds(selected plan.Selection) plan.Selection {
	return plan.NewTester(b.planInputs(nil, nil, plan.Options{})).Needs(selected)
}

// WithTester lends a tester to use, in a session of its own.
func (b *Build) WithTester(ctx context.Context, warehouse adapter.Warehouse, options plan.Options, use func(*Tester) error) error {
	return b.withLoader(ctx, warehouse, func(l *loader) error {
		return use(&Tester{b, plan.NewTester(b.planInputs(nil, l.state, options)), l.state, options, l.session, l.dialect, l.dock})
	})
}

// Asserted is what became of one of a model's [[tests]] or [[use_test]].
type Asserted struct {
	plan.Test
	SQL string
	// Broken says how its rows break it, and Err why it could not run.
	Broken string
	Err    error
}

// rowsShown is the most failing rows that an assertion's message has.
const rowsShown = 5

// Assert runs the assertions of a model.
func (t *Tester) Assert(ctx context.Context, model int32) (results []Asserted) {
	d, m := t.dialect, t.build.Models[model]
	if !m.HasTests {
		return nil
	}
	var unstaged error
	rows := m.Target
	if m.IsEphemeral() {
		var prefix string
		var statement emit.Statement
		prefix, rows = d.Stage(m.Name)
		if statement, unstaged = t.build.Query(model, t.state, t.options); unstaged == nil {
			_, unstaged = t.session.Exec(ctx, prefix+"\n"+statement.SQL)
			defer t.session.Exec(ctx, d.Drop(rows, plan.View)) //nolint:errcheck // the next one would say why it cannot be made
		}
	}
	for _, test := range t.planned.Assertions(model, rows) {
		check := emit.Assertion(&test, d)
		result := Asserted{Test: test, SQL: check.SQL, Err: unstaged}
		if unstaged == nil {
			var verdict exec.Verdict
			if verdict, result.Err = exec.Judge(ctx, t.session, &check, d); result.Err == nil && !verdict.Holds {
				result.Broken = verdict.Broken().Message
				for i := 0; verdict.Rows != nil && i < min(len(verdict.Rows.Values), rowsShown); i++ {
					result.Broken += "\n" + showRow(verdict.Rows.Columns, verdict.Rows.Values[i])
				}
			}
		}
		results = append(results, result)
	}
	return results
}

// QueryTests returns the paths of the SQL files in and under tests/.
func (p *Project) QueryTests() ([]string, error) {
	files, err := p.Files(testsFolder, func(file string) bool { return ident.EqualFold(path.Ext(file), ".sql") })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return files, err
}

// Offenders runs the build's [Extra] query. It returns how many rows that has, and the first of them.
func (t *Tester) Offenders(ctx context.Context, limit int) (count int, first []string, err error) {
	statement, err := t.build.Query(int32(len(t.build.Models)-1), t.state, t.options)
	if err != nil {
		return 0, nil, err
	}
	rows, err := t.query(ctx, &statement, t.dialect.Sample(statement.SQL, limit), false)
	if err != nil || len(rows.Values) == 0 {
		return 0, nil, err
	}
	for _, row := range rows.Values {
		first = append(first, showRow(rows.Columns, row))
	}
	counted, err := t.session.Query(ctx, emit.CountOf(statement.SQL))
	if err != nil {
		return 0, nil, err
	}
	count, err = strconv.Atoi(*counted.Values[0][0])
	return max(count, len(first)), first, err
}

// query runs SQL that holds a statement, and blames a refusal on the file that the statement comes from.
func (t *Tester) query(ctx context.Context, statement *emit.Statement, sql string, inUTC bool) (rows *adapter.Rows, err error) {
	run := func() (err error) {
		rows, err = t.session.Query(ctx, sql)
		return err
	}
	if inUTC {
		err = exec.InUTC(ctx, t.session, t.dialect, run)
	} else {
		err = run()
	}
	if err != nil {
		return nil, diag.List{t.build.Blame(statement, strings.Index(sql, statement.SQL), err)}
	}
	return rows, nil
}

// ExtraReads reports whether the build's [Extra] query names one of some models.
func (b *Build) ExtraReads(models plan.Selection) bool {
	return slices.ContainsFunc(b.Graph.Parents(int32(len(b.Models)-1)), func(parent int32) bool { return models[parent] })
}
