package driver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"rocky/artifacts/diag"
	"rocky/emit"
	duckdbsql "rocky/emit/duckdb"
	"rocky/exec/adapter"
	"rocky/exec/intake"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/resolve"
)

// Mismatch is a row of a unit test that is missing, unexpected or different. The side that lacks it is empty.
type Mismatch struct {
	// Row counts from 0, among the expected rows unless it is unexpected.
	Row              int
	Expected, Actual string
}

// UnitTests returns a model's [[test]].
func (b *Build) UnitTests(model int32) []config.UnitTest {
	return config.UnitTests(b.Notes(model).Config)
}

// Unit runs a model's query on a test's given rows, and compares the columns that its expected rows name.
func (t *Tester) Unit(ctx context.Context, model int32, test *config.UnitTest) ([]Mismatch, error) {
	if test.Expect.Rows == nil {
		return nil, errors.New("it has no [test.expect] rows; write rows = [] to expect none")
	}
	mocks := make([]plan.Mock, len(test.Given))
	for i, given := range test.Given {
		mocks[i].Ref = given.Ref
	}
	if _, err := t.planned.Mocked(model, mocks); err != nil { // it finds what each stands for
		return nil, err
	}
	for i, given := range test.Given {
		staged, err := t.give(ctx, i, &mocks[i], given.Rows)
		if err != nil {
			return nil, fmt.Errorf("given %s: %w", given.Ref, err)
		}
		defer t.dock.Drop(ctx, staged) //nolint:errcheck // the next test would say why it cannot stage its rows
		mocks[i].Fixture = staged.Name
	}
	query, err := t.planned.Mocked(model, mocks)
	if err != nil {
		return nil, err
	}
	statement := emit.Query("", &query, t.build.Project.Settings.Dialect, t.build.partLoader())
	strategy := t.build.Models[model].Options
	actual, err := t.query(ctx, &statement, statement.SQL, strategy != nil && strategy.IsPartitioned())
	if err != nil {
		return nil, err
	}
	compared, expected, err := t.expect(ctx, actual.Columns, test.Expect.Rows)
	if err != nil {
		return nil, fmt.Errorf("expected rows: %w", err)
	}
	var made []string
	for _, row := range actual.Values {
		var values []*string
		for _, column := range compared {
			values = append(values, row[indexOfColumn(actual.Columns, column.Name)])
		}
		made = append(made, showRow(compared, values))
	}
	return compareRows(expected, made, test.Expect.Ordered), nil
}

// give stores a fixture with the columns of the input that it replaces, or else with those that its rows suggest.
func (t *Tester) give(ctx context.Context, n int, mock *plan.Mock, rows []map[string]any) (*intake.Staged, error) {
	var columns []resolve.Column
	if mock.Source != nil {
		columns = mock.Source.Relation.Columns
	} else if m := t.build.Models[mock.Model]; !m.IsEphemeral() {
		columns, _ = columnsOf(ctx, t.session, emit.AllOf(m.Target, t.dialect.Syntax()), t.dialect) // one that was not built has none
	} else if statement, err := t.build.Query(mock.Model, t.state, t.options); err == nil {
		columns, _ = columnsOf(ctx, t.session, statement.SQL, t.dialect)
	}
	if len(columns) == 0 {
		for _, column := range suggestedColumns(rows) {
			columns = append(columns, resolve.Column{Name: t.build.storedName(column.Name), Type: intake.Respell(column.Type, t.dialect.Syntax())})
		}
	}
	if len(columns) == 0 {
		return nil, errors.New("it has no rows, and its columns are not known")
	}
	return t.stage(ctx, "given_"+strconv.Itoa(n), columns, rows)
}

// expect returns the columns to compare, and the rows as the warehouse prints them in those columns' types.
func (t *Tester) expect(ctx context.Context, columns []resolve.Column, rows []map[string]any) (compared []resolve.Column, shown []string, err error) {
	if len(rows) == 0 {
		return columns, nil, nil
	}
	named := suggestedColumns(rows)
	if err := checkNamed(named, columns); err != nil {
		return nil, nil, err
	}
	compared = slices.DeleteFunc(slices.Clone(columns), func(c resolve.Column) bool { return indexOfColumn(named, c.Name) < 0 })
	if len(compared) == 0 {
		return nil, nil, errors.New("they name no column")
	}
	staged, err := t.stage(ctx, "expected", compared, rows)
	if err != nil {
		return nil, nil, err
	}
	printed, err := t.session.Query(ctx, emit.AllOf(staged.Name, t.dialect.Syntax()))
	if err = cmp.Or(err, t.dock.Drop(ctx, staged)); err != nil {
		return nil, nil, err
	}
	for _, row := range printed.Values {
		shown = append(shown, showRow(compared, row))
	}
	return compared, shown, nil
}

// stage takes in rows written in TOML. A key that a row leaves out is NULL.
func (t *Tester) stage(ctx context.Context, label string, columns []resolve.Column, rows []map[string]any) (*intake.Staged, error) {
	named := suggestedColumns(rows)
	if err := checkNamed(named, columns); err != nil {
		return nil, err
	}
	values := make([][]*string, len(rows))
	for i, row := range rows {
		values[i] = make([]*string, len(columns))
		for name, value := range row {
			text, _ := tomlValue(value)
			values[i][indexOfColumn(columns, name)] = &text
		}
	}
	in := duckdbsql.FromValues(values, columns)
	found, err := t.dock.FirstMisfit(ctx, in, func(i int) bool { return indexOfColumn(named, columns[i].Name) >= 0 })
	if found != nil {
		return nil, fmt.Errorf("row %d: %v", found.Place, found)
	} else if err != nil {
		return nil, err
	}
	return t.dock.Stage(ctx, label, columns, in)
}

func checkNamed(named, columns []resolve.Column) error {
	for _, column := range named {
		if indexOfColumn(columns, column.Name) < 0 {
			return fmt.Errorf("there is no column %q; %s", column.Name, diag.Choices(column.Name, slices.Values(columnNames(columns))))
		}
	}
	return nil
}

// suggestedColumns returns each key of some rows, with a type that holds all its values.
func suggestedColumns(rows []map[string]any) (columns []resolve.Column) {
	for _, row := range rows {
		for _, name := range slices.Sorted(maps.Keys(row)) {
			_, kind := tomlValue(row[name])
			switch i := indexOfColumn(columns, name); {
			case i < 0:
				columns = append(columns, resolve.Column{Name: name, Type: kind})
			case columns[i].Type == kind:
			case min(kind, columns[i].Type) == "BIGINT" && max(kind, columns[i].Type) == "DOUBLE":
				columns[i].Type = "DOUBLE"
			default:
				columns[i].Type = "VARCHAR"
			}
		}
	}
	return columns
}

// tomlValue returns a value as text that DuckDB can cast, and the type that it has in TOML.
func tomlValue(value any) (text, kind string) {
	switch v := value.(type) {
	case string:
		return v, "VARCHAR"
	case bool:
		return strconv.FormatBool(v), "BOOLEAN"
	case int64:
		return strconv.FormatInt(v, 10), "BIGINT"
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), "DOUBLE"
	case toml.LocalDate:
		return v.String(), "DATE"
	case toml.LocalTime:
		return v.String(), "TIME"
	case toml.LocalDateTime:
		return v.String(), "TIMESTAMP"
	case time.Time:
		return v.Format(time.RFC3339Nano), "TIMESTAMPTZ"
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // no text is a misfit for any nested type
	return strings.TrimSpace(encoded.String()), "JSON"
}

// showRow writes a row so that two have the same text only if they have the same values.
func showRow(columns []resolve.Column, values []*string) string {
	cells := make([]string, len(columns))
	for i, column := range columns {
		text := adapter.Text(values[i])
		if values[i] != nil && (slices.Contains([]string{"VARCHAR", "text", "character varying"}, column.Type) || text == "NULL" || strings.ContainsAny(text, ",\n\"")) {
			text = strconv.Quote(text)
		}
		cells[i] = column.Name + " = " + text
	}
	return strings.Join(cells, ", ")
}

// compareRows goes by position, or else takes both sides as multisets.
func compareRows(expected, actual []string, ordered bool) (mismatches []Mismatch) {
	if ordered {
		size := max(len(expected), len(actual))
		expected, actual = append(expected, make([]string, size-len(expected))...), append(actual, make([]string, size-len(actual))...)
		for i := range size {
			if expected[i] != actual[i] {
				mismatches = append(mismatches, Mismatch{i, expected[i], actual[i]})
			}
		}
		return mismatches
	}
	unmatched := map[string]int{}
	for _, row := range actual {
		unmatched[row]++
	}
	for i, row := range expected {
		if unmatched[row]--; unmatched[row] < 0 {
			mismatches = append(mismatches, Mismatch{Row: i, Expected: row})
		}
	}
	slices.SortFunc(actual, cmp.Compare) // the warehouse's order may differ from run to run
	for i, row := range actual {
		if unmatched[row]--; unmatched[row] >= 0 {
			mismatches = append(mismatches, Mismatch{Row: i, Actual: row})
		}
	}
	return mismatches
}
