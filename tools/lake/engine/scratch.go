package engine

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/syntax"
	"rocky/tools/lake/table"
)

// The scratch database can reach no file, network or extension, and cannot be told to.
const (
	scratchOptions = "?autoinstall_known_extensions=false&autoload_known_extensions=false&temp_directory=&memory_limit=%dMB"
	scratchSetup   = `CREATE MACRO pg_get_userbyid(id) AS 'rocklake';
		CREATE SCHEMA IF NOT EXISTS public; SET search_path = 'public,main';
		SET TimeZone = 'UTC'; SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc';
		SET enable_external_access = false; SET lock_configuration = true`
)

// Results of other types are sent as DuckDB's text.
var scratchTypes = map[string]cell.Type{
	"BOOLEAN": cell.Bool, "SMALLINT": cell.Int2, "INTEGER": cell.Int4, "BIGINT": cell.Int8, "HUGEINT": cell.Numeric,
	"UBIGINT": cell.Numeric, "DECIMAL": cell.Numeric, "FLOAT": cell.Float4, "DOUBLE": cell.Float8, "UUID": cell.UUID,
	"DATE": cell.Date, "TIMESTAMP": cell.Timestamp, "TIMESTAMPTZ": cell.Timestamptz, "BLOB": cell.Bytea,
}

func mentionsCatalog(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "pg_") || strings.Contains(text, "information_schema")
}

// scratchQuery has DuckDB run a query. It runs as a subquery, where a write cannot seem to succeed.
func (s *Session) scratchQuery(ctx context.Context, text string) (*Rows, error) {
	subquery := "(" + strings.ReplaceAll(text, "pg_catalog.pg_get_userbyid", "pg_get_userbyid") + "\n)"
	rows, selected := &Rows{}, []string{}
	err := s.inScratch(ctx, text, false, "FROM "+subquery+" LIMIT 0", func(result *sql.Rows) error {
		types, err := result.ColumnTypes()
		for i, t := range types {
			name, _, _ := strings.Cut(t.DatabaseTypeName(), "(")
			column, spelling := table.Column{Name: columnName(t.Name()), Type: cell.Text}, "#%d::VARCHAR"
			if known, ok := scratchTypes[name]; ok && !strings.HasSuffix(t.DatabaseTypeName(), "]") {
				column.Type = known
			}
			if column.Type == cell.Bytea {
				spelling = `'\x' || hex(#%d)`
			}
			rows.Columns, selected = append(rows.Columns, column), append(selected, fmt.Sprintf(spelling, i+1))
		}
		return err
	})
	rows.Each = func(emit func([]cell.Value) error) error {
		return s.inScratch(ctx, text, true, "SELECT "+strings.Join(selected, ", ")+" FROM "+subquery, func(result *sql.Rows) error {
			return relay(result, rows.Columns, emit)
		})
	}
	if err != nil {
		return nil, err
	}
	return rows, nil
}

var call = regexp.MustCompile(`^"?(\w+?)(?:_star)?"?\(.*\)$`)

// columnName names a call after its function, as PostgreSQL does.
func columnName(duckName string) string { return call.ReplaceAllString(duckName, "$1") }

func relay(result *sql.Rows, columns []table.Column, emit func([]cell.Value) error) (err error) {
	texts, targets, row := make([]sql.NullString, len(columns)), make([]any, len(columns)), make([]cell.Value, len(columns))
	for i := range texts {
		targets[i] = &texts[i]
	}
	for err == nil && result.Next() {
		err = result.Scan(targets...)
		for i := 0; err == nil && i < len(row); i++ {
			row[i], err = cell.Unknown.Cast(cell.Value{Data: texts[i].String, Valid: texts[i].Valid}, columns[i].Type)
		}
		if err == nil {
			err = emit(row)
		}
	}
	return errors.Join(err, result.Err())
}

// inScratch runs a query beside the tables that a text names, with or without their rows.
func (s *Session) inScratch(ctx context.Context, text string, withRows bool, query string, read func(*sql.Rows) error) (err error) {
	defer func() {
		if _, ok := errors.AsType[*duckdb.Error](err); ok || ctx.Err() != nil && err != nil {
			code := pgerr.DataException
			if ctx.Err() != nil {
				code = pgerr.QueryCanceled
			}
			message, _, _ := strings.Cut(err.Error(), "\n\nLINE ") // the line is ours
			err = pgerr.New(code, "%s", message)
		}
	}()
	db, err := sql.Open("duckdb", fmt.Sprintf(scratchOptions, s.ScratchMB))
	if err != nil {
		return err
	}
	defer db.Close() //nolint:errcheck // nothing of it is kept
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // likewise
	if _, err := conn.ExecContext(ctx, scratchSetup); err != nil {
		return err
	}
	tokens, everything := slices.Collect(syntax.Tokens(text)), mentionsCatalog(text)
	for _, schema := range s.tx.Schemas() {
		for t := range s.tx.Tables(schema) {
			named := slices.ContainsFunc(tokens, func(token syntax.Token) bool { return token.Text == t.Table })
			if named || everything {
				if err := copyTable(ctx, conn, t, named && withRows); err != nil {
					return err
				}
			}
		}
	}
	result, err := conn.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	return errors.Join(read(result), result.Close())
}

// copyTable sends all but bigints and bytes as text, which DuckDB casts.
func copyTable(ctx context.Context, conn *sql.Conn, t *table.Table, withRows bool) error {
	var columns, staged []string
	for i, c := range t.Columns {
		typ, carrier := c.Type.String(), "VARCHAR"
		if c.Type == cell.Numeric || c.Type.Precision > 38 {
			typ = "DOUBLE"
		} else if c.Type == cell.Int8 || c.Type == cell.Bytea {
			carrier = typ
		}
		columns, staged = append(columns, syntax.QuoteName(c.Name)+" "+typ), append(staged, fmt.Sprint("c", i, " ", carrier))
	}
	schema := syntax.QuoteName(t.Schema)
	name := schema + "." + syntax.QuoteName(t.Table)
	_, err := conn.ExecContext(ctx, fmt.Sprintf("CREATE SCHEMA IF NOT EXISTS %s; CREATE TABLE %s (%s)", schema, name, strings.Join(columns, ", ")))
	if err != nil || !withRows {
		return err
	}
	if _, err := conn.ExecContext(ctx, "CREATE TABLE main.rocklake_staged ("+strings.Join(staged, ", ")+")"); err != nil {
		return err
	}
	if err := conn.Raw(func(raw any) error { return appendRows(raw.(driver.Conn), t) }); err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, "INSERT INTO "+name+" FROM main.rocklake_staged; DROP TABLE main.rocklake_staged")
	return err
}

func appendRows(conn driver.Conn, t *table.Table) error {
	appender, err := duckdb.NewAppenderFromConn(conn, "main", "rocklake_staged")
	if err != nil {
		return err
	}
	values, carried := make([]cell.Value, len(t.Columns)), make([]driver.Value, len(t.Columns))
	for _, row := range t.All() {
		row.Split(values)
		for i, v := range values {
			switch typ := t.Columns[i].Type; {
			case !v.Valid:
				carried[i] = nil
			case typ == cell.Int8:
				carried[i] = v.Int()
			case typ == cell.Bytea:
				carried[i] = []byte(v.Data)
			default:
				carried[i] = typ.Format(v)
			}
		}
		if err = appender.AppendRow(carried...); err != nil {
			break
		}
	}
	return errors.Join(err, appender.Close())
}
