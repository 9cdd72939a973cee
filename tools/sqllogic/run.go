package sqllogic

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/uuid"
)

// ErrSkipped says that the file needs something that is not here.
var ErrSkipped = errors.New("skipped")

// A Runner runs one file.
type Runner struct {
	DB      *sql.DB
	Dir     string                       // stands for __TEST_DIR__
	Env     map[string]string            // wins over the file's test-env lines
	Require func(extension string) error // an error skips the file

	labelled sync.Map // the first result under each label
}

// scope is what one thread of a file sees.
type scope struct {
	*Runner
	variables   map[string]string
	connections map[string]*connection
}

// Run returns the first record that did not do as expected.
func (r *Runner) Run(ctx context.Context, script string) error {
	variables := map[string]string{"TEST_DIR": r.Dir}
	maps.Copy(variables, r.Env)
	return r.thread(ctx, variables, parse(script))
}

func (r *Runner) thread(ctx context.Context, variables map[string]string, records []record) error {
	s := scope{r, variables, map[string]*connection{}}
	err := s.all(ctx, records)
	for _, conn := range s.connections {
		err = cmp.Or(err, conn.Close())
	}
	return err
}

func (s scope) all(ctx context.Context, records []record) error {
	for _, rec := range records {
		if slices.ContainsFunc(rec.conditions, s.excludes) {
			continue
		}
		if rec.body != nil {
			if err := s.loop(ctx, rec); err != nil {
				return err
			}
		} else if err := s.one(ctx, rec); err != nil {
			return fmt.Errorf("line %d: %w", rec.line, err)
		}
	}
	return nil
}

func (s scope) one(ctx context.Context, rec record) error {
	switch words := rec.words; {
	case len(words) < 2:
	case words[0] == "require":
		if err := s.Require(words[1]); err != nil {
			return fmt.Errorf("%w: %w", ErrSkipped, err)
		}
		return nil
	case words[0] == "test-env" && len(words) > 2:
		s.variables[words[1]] = cmp.Or(s.Env[words[1]], s.expand(words[2]))
		return nil
	case words[0] == "statement":
		return s.statement(ctx, rec)
	case words[0] == "query":
		return s.query(ctx, rec)
	}
	return fmt.Errorf("%w: %s", ErrSkipped, strings.Join(rec.words, " "))
}

func (s scope) loop(ctx context.Context, rec record) error {
	kind, name, values := rec.words[0], rec.words[1], strings.Fields(s.expand(strings.Join(rec.words[2:], " ")))
	if strings.HasSuffix(kind, "loop") {
		from, _ := strconv.Atoi(values[0])
		to, _ := strconv.Atoi(values[1])
		for values = nil; from < to; from++ {
			values = append(values, strconv.Itoa(from))
		}
	}
	failures := make([]error, len(values))
	var threads sync.WaitGroup
	for i, value := range values {
		variables := maps.Clone(s.variables)
		variables[name] = value
		if strings.HasPrefix(kind, "concurrent") {
			threads.Go(func() { failures[i] = s.thread(ctx, variables, rec.body) })
		} else if err := (scope{s.Runner, variables, s.connections}).all(ctx, rec.body); err != nil {
			return err
		}
	}
	threads.Wait()
	return cmp.Or(failures...)
}

var comparison = regexp.MustCompile(`^(\w+)([<=>]+)(\w+)$`)

// excludes evaluates a line such as "skipif i>25".
func (s scope) excludes(condition []string) bool {
	holds := condition[1] == "duckdb"
	if parts := comparison.FindStringSubmatch(condition[1]); parts != nil {
		left, right := s.variables[parts[1]], parts[3]
		order := cmp.Or(cmp.Compare(len(left), len(right)), cmp.Compare(left, right))
		holds = strings.Contains(parts[2], "<=>"[order+1:order+2])
	}
	return holds == (condition[0] == "skipif")
}

var variable = regexp.MustCompile(`\$?\{\w+\}`)

func (s scope) expand(text string) string {
	return variable.ReplaceAllStringFunc(strings.ReplaceAll(text, "__TEST_DIR__", s.Dir), func(use string) string {
		name := strings.Trim(use, "${}")
		if name == "UUID" {
			return uuid.NewString()
		}
		return cmp.Or(s.variables[name], use)
	})
}

type connection struct {
	*sql.Conn
	inTransaction bool
}

func (s scope) connection(ctx context.Context, name string) (*connection, error) {
	if s.connections[name] == nil {
		conn, err := s.DB.Conn(ctx)
		if err != nil {
			return nil, err
		}
		s.connections[name] = &connection{Conn: conn}
	}
	return s.connections[name], nil
}

var (
	boundary   = regexp.MustCompile(`(?i)^\s*(?:(begin)|commit|rollback|abort)\b`)
	compaction = regexp.MustCompile(`(?i)rewrite_data_files|merge_adjacent_files`)
)

// run gives a compaction a transaction. The Go driver prepares every statement, and DuckLake cannot run a compaction
// in another transaction than the one that prepared it.
func (c *connection) run(ctx context.Context, sql string, work func(sql string) error) error {
	if word := boundary.FindStringSubmatch(sql); word != nil {
		c.inTransaction = word[1] != ""
	}
	if c.inTransaction || !compaction.MatchString(sql) {
		return work(sql)
	}
	if _, err := c.ExecContext(ctx, "BEGIN"); err != nil {
		return err
	}
	failure := work(sql)
	_, err := c.ExecContext(ctx, "COMMIT")
	return cmp.Or(failure, err)
}

// statement ok|error|maybe [connection]
func (s scope) statement(ctx context.Context, rec record) error {
	conn, err := s.connection(ctx, strings.Join(rec.words[2:], ""))
	if err != nil {
		return err
	}
	err = conn.run(ctx, s.expand(rec.sql), func(sql string) error {
		_, err := conn.ExecContext(ctx, sql)
		return err
	})
	want := s.expand(strings.TrimSpace(strings.Join(rec.expected, "\n")))
	switch outcome := rec.words[1]; {
	case err == nil && outcome == "error":
		return fmt.Errorf("no error, want %q", want)
	case err == nil || outcome == "ok":
		return err
	case strings.Contains(err.Error(), want) || matchesPattern(err.Error(), want):
		return nil
	}
	return fmt.Errorf("want the error %q, got %w", want, err)
}
