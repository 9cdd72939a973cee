package dbt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"rocky/exec/adapter"
	"rocky/exec/warehouse/duckdb"
	"rocky/exec/warehouse/postgres"
	"rocky/parse/config"
	"rocky/resolve"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// queryTimeout bounds each question to a warehouse.
const queryTimeout = 2 * time.Minute

// warehouse is the read-only look at the target. It is opened when a template first asks.
type warehouse struct {
	ctx       context.Context
	project   *project.Project
	outside   *outside
	forbidden bool

	once   sync.Once
	opened adapter.Warehouse
	tables map[Table]*resolve.Relation
	err    error

	mu      sync.Mutex
	sandbox *sandbox
}

// DatabaseFile returns the DuckDB file of a project's target, or "".
func DatabaseFile(p *project.Project) string {
	path := p.Target.Fields.Str("path")
	if p.Target.Original != "duckdb" || path == ":memory:" || strings.HasPrefix(path, "md:") || strings.Contains(path, "://") {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Root().Dir, path)
	}
	return path
}

// Connect opens a project's target, read-only.
func Connect(ctx context.Context, p *project.Project) (adapter.Warehouse, error) {
	fields := p.Target.Fields
	switch file := DatabaseFile(p); {
	case file != "":
		if _, err := os.Stat(file); err != nil {
			return nil, fmt.Errorf("the warehouse %s does not exist", fields.Str("path"))
		}
		return duckdb.Open(ctx, duckdb.Options{Path: file, Catalog: p.Target.Database(), ReadOnly: true, Root: p.Root().Dir, Patience: time.Second})
	case p.Target.Type != "postgres" || !p.HasProfile:
		return nil, fmt.Errorf("rocky cannot look into this %s warehouse", p.Target.Original)
	}
	var unset error
	field := func(keys ...string) string {
		text := jinja.TextOf(cmp.Or(fields.Get(keys[0]), fields.Get(keys[len(keys)-1]), ""))
		return fillInputs(text, verbatim, func(in project.Input, written string) string {
			if !in.Unknown {
				return written
			}
			value, set := p.Env(in.Name)
			if !set && !project.IsSecret(in.Name) {
				unset = fmt.Errorf("the profile needs the environment variable %s", in.Name)
			}
			return value
		})
	}
	options := postgres.Options{
		Host: field("host"), Port: cmp.Or(field("port"), "5432"), Database: field("database"), ReadOnly: true, Timeout: 10 * time.Second,
		Login: config.Login{Username: field("user"), Password: field("password", "pass"), SSLMode: field("sslmode")},
	}
	if unset != nil {
		return nil, unset
	}
	return postgres.Open(ctx, options)
}

// fillInputs rewrites a setting: its plain parts with literal, and those that came from the environment with input.
func fillInputs(text jinja.Text, literal func(string) string, input func(in project.Input, written string) string) string {
	var out strings.Builder
	copied := 0
	for _, mark := range text.Marks {
		if in, ok := mark.Origin.Data.(project.Input); ok && in.Kind == project.Environment && mark.Start >= copied {
			out.WriteString(literal(text.String[copied:mark.Start]) + input(in, text.String[mark.Start:mark.End]))
			copied = mark.End
		}
	}
	return out.String() + literal(text.String[copied:])
}

func (w *warehouse) hasFile() bool {
	file := DatabaseFile(w.project)
	if file == "" || w.forbidden {
		return false
	}
	var stamps []any
	for _, path := range []string{file, file + ".wal"} {
		if info, err := os.Stat(path); err == nil {
			stamps = append(stamps, info.Size(), info.ModTime())
		}
	}
	w.outside.record(askFile, "", stamps...)
	return stamps != nil
}

// catalog returns the target's tables, by their keys.
func (w *warehouse) catalog() (map[Table]*resolve.Relation, error) {
	w.once.Do(func() {
		if w.forbidden {
			w.err = errors.New("--no-warehouse forbids a look")
			return
		}
		var catalog *resolve.Catalog
		if w.opened, w.err = Connect(w.ctx, w.project); w.err != nil {
			w.opened = nil
		} else if catalog, w.err = w.opened.Catalog(w.ctx); w.err == nil {
			w.tables = map[Table]*resolve.Relation{}
			for i, r := range catalog.Relations {
				w.tables[Table{strings.ToLower(r.Name.Catalog), strings.ToLower(r.Name.Schema), strings.ToLower(r.Name.Name)}] = &catalog.Relations[i]
			}
		}
		if exists := w.hasFile(); !exists && w.project.Target.Type == "postgres" || exists && w.err != nil {
			w.outside.record(askCatalog, "", catalog, w.err != nil)
		}
	})
	return w.tables, w.err
}

func (w *warehouse) askServer(query string) (rows *adapter.Rows, err error) {
	defer func() { w.outside.record(askRows, query, rows, err != nil) }()
	if _, err := w.catalog(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(w.ctx, queryTimeout)
	defer cancel()
	session, err := w.opened.Session(ctx)
	if err != nil {
		return nil, err
	}
	rows, err = session.Query(ctx, query)
	return rows, errors.Join(err, session.Close())
}

// close has no error to report: nothing was written.
func (w *warehouse) close() {
	if w.opened != nil {
		_ = w.opened.Close()
	}
	if w.sandbox != nil {
		_, _ = w.sandbox.session.Close(), w.sandbox.database.Close()
	}
}
