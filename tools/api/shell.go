package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rocky/emit"
	"rocky/emit/standard"
	"rocky/exec/adapter"
	"rocky/parse/ident"
	"rocky/parse/sql"
	"rocky/plan"
	"rocky/tools/driver"
)

// Shell is one session in a project's warehouse, fed a line at a time.
type Shell struct {
	Warehouse string

	warehouse adapter.Warehouse
	session   adapter.Session
	dialect   emit.Dialect
	pending   string
}

// Answer is what one statement gave. One that gives no rows has no columns.
type Answer struct {
	Columns   []string `json:"columns"`
	Rows      [][]any  `json:"rows"`
	Truncated bool     `json:"truncated"`
	Written   int64    `json:"rows_affected"`
}

// shellRows is the most rows of one answer.
const shellRows = 1000

// WithShell lends a shell to use. Only one that may write keeps runs out of a server.
func WithShell(ctx context.Context, options Options, write bool, use func(*Shell) error) error {
	_, err := withSettings(options, func(project *driver.Project) (*Shell, error) {
		access := driver.Read
		if write {
			access = driver.Write
			if err := admitAnything(ctx, project); err != nil {
				return nil, err
			}
		}
		return nil, project.WithWarehouse(ctx, access, func(warehouse adapter.Warehouse) error {
			d, _ := project.Dialect() // the warehouse is open
			return driver.WithSession(ctx, warehouse, func(session adapter.Session) error {
				return use(&Shell{Warehouse: project.Destination(), warehouse: warehouse, session: session, dialect: d})
			})
		})
	})
	return err
}

// Continues reports whether a statement has begun and not ended.
func (s *Shell) Continues() bool { return s.pending != "" }

// Feed takes a line, and answers each statement that it ends. A failure drops those after it.
func (s *Shell) Feed(ctx context.Context, line string, answer func(*Answer)) error {
	if words := strings.Fields(line); !s.Continues() && strings.HasPrefix(strings.TrimSpace(line), ".") {
		return s.describe(ctx, words, answer)
	}
	script := s.pending + line + "\n"
	var last sql.Token
	lexer := sql.NewLexer(script, sql.Options{Dialect: s.dialect.Syntax()})
	for token := lexer.Next(); token.Kind != sql.EOF; token = lexer.Next() {
		if token.Kind != sql.Comment {
			last = token
		}
	}
	if s.pending = ""; last.Span.End > 0 && last.Word != ";" {
		s.pending = script
		return nil
	}
	for tokens := range sql.Statements(script, s.dialect.Syntax()) {
		result, err := s.run(ctx, tokens[0].Span.In(script), sql.Extent(tokens).In(script))
		if err != nil {
			return err
		}
		answer(result)
	}
	return nil
}

func (s *Shell) run(ctx context.Context, first, statement string) (*Answer, error) {
	query := s.session.Query
	if ident.EqualFold(first, "with") {
		if _, problems := sql.ParseQuery(statement, sql.Options{Dialect: s.dialect.Syntax()}); problems == nil {
			first = "select"
		}
	}
	switch ident.Lower(first) {
	case "select", "from", "values", "table", "(":
		statement = s.dialect.Sample(statement, shellRows+1)
	case "with", "explain", "show", "describe", "summarize", "pivot", "unpivot", "pragma", "call":
		if direct, has := s.session.(adapter.Direct); has {
			query = direct.QueryDirectly
		}
	default:
		written, err := s.session.Exec(ctx, statement)
		return &Answer{Written: written}, err
	}
	rows, err := query(ctx, statement)
	if err != nil {
		return nil, err
	}
	result := &Answer{Truncated: len(rows.Values) > shellRows}
	rows.Values = rows.Values[:min(len(rows.Values), shellRows)]
	result.Columns, _, result.Rows = cells(rows, s.dialect.Syntax())
	return result, nil
}

func (s *Shell) describe(ctx context.Context, words []string, answer func(*Answer)) error {
	switch {
	case words[0] == ".tables" && len(words) == 1:
		state, err := s.warehouse.State(ctx)
		if err != nil {
			return err
		}
		tables := &Answer{Columns: []string{"name", "kind"}, Rows: [][]any{}}
		for _, relation := range state.Relations {
			if hidden := []string{standard.Ledger("").Schema, "pg_catalog", "information_schema"}; relation.Kind != plan.Nothing && !slices.Contains(hidden, relation.Name.Schema) {
				tables.Rows = append(tables.Rows, []any{relation.Name.Schema + "." + relation.Name.Name, relation.Kind.String()})
			}
		}
		answer(tables)
	case words[0] == ".schema" && len(words) > 1:
		name := strings.TrimSuffix(strings.Join(words[1:], " "), ";")
		shape, err := s.session.Query(ctx, s.dialect.Sample("SELECT * FROM "+name, 0))
		if err != nil {
			return err
		}
		columns := &Answer{Columns: []string{"column", "type"}}
		for _, column := range shape.Columns {
			columns.Rows = append(columns.Rows, []any{column.Name, column.Type})
		}
		answer(columns)
	case words[0] == ".quit" || words[0] == ".exit":
		return ErrQuit
	default:
		return fmt.Errorf("%s is not understood; the commands are .tables, .schema TABLE and .quit", strings.Join(words, " "))
	}
	return nil
}

// ErrQuit is how [Shell.Feed] says that the user is done.
var ErrQuit = errors.New("quit")
