// Package conformance holds an adapter to what the runner expects of it. Every spec makes real calls, in a scratch schema
// that is dropped afterwards. One is skipped only for a capability that the adapter's manifest lacks.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"rocky/emit"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/parse/ident"
	"rocky/plan"
)

// Subject is the adapter under test.
type Subject struct {
	Manifest adapter.Manifest
	// Client is nil for an adapter that is a warehouse by itself, and Warehouse for one that only discovers.
	Client    adapter.Client
	Warehouse adapter.Warehouse
	Dialect   emit.Dialect
	// Home is the default catalog and schema.
	Home ident.Table
	// Principal is given a grant on the scratch schema.
	Principal string
}

// The values of [Result.Status].
const (
	Passed  = "passed"
	Failed  = "failed"
	Skipped = "skipped"
)

// Result is how one spec came out.
type Result struct {
	Name       string `json:"name"`
	Category   string `json:"category"`
	Status     string `json:"status"`
	Message    string `json:"message,omitempty"`
	DurationMS int64  `json:"duration_ms"`
}

type spec struct {
	category, name string
	// lacks returns the capability for want of which it cannot run, or "".
	lacks func(*bench) string
	run   func(*bench)
}

// bench is what a spec works with. Its methods do nothing once one has failed.
type bench struct {
	Subject
	ctx     context.Context //nolint:containedctx // a bench lives for one call of Run
	session adapter.Session
	// scratch is the schema. Where none can be made it is the default one, and its Name starts each table's.
	scratch ident.Table
	err     error
}

// Run tells done of each result as it comes. The error is that of clearing up.
func Run(ctx context.Context, subject Subject, done func(Result)) error {
	b := &bench{Subject: subject, ctx: ctx, scratch: subject.Home}
	var unusable error
	if subject.Warehouse != nil {
		unusable = b.open()
	}
	for _, spec := range slices.Concat(basicSpecs(), typeSpecs(), optionalSpecs(), strategySpecs()) {
		if ctx.Err() != nil {
			break
		}
		result, started := Result{Name: spec.name, Category: spec.category, Status: Passed}, time.Now()
		if lack := b.lacks(spec); lack != "" {
			result.Status, result.Message = Skipped, "the adapter lacks "+lack
		} else if b.err = unusable; b.err == nil {
			spec.run(b)
		}
		if b.err != nil && result.Status != Skipped {
			result.Status, result.Message = Failed, b.err.Error()
		}
		result.DurationMS = time.Since(started).Milliseconds()
		done(result)
	}
	if b.session == nil {
		return ctx.Err()
	}
	return errors.Join(b.clear(), b.session.Close(), ctx.Err())
}

func (b *bench) lacks(s spec) string {
	switch {
	case b.Warehouse == nil && s.name != "discover":
		return "warehouse"
	case s.lacks != nil:
		return s.lacks(b)
	}
	return ""
}

func (b *bench) open() (err error) {
	name := b.stored("rocky_conformance_" + strconv.FormatInt(rand.Int64N(1<<40), 36))
	session, err := b.Warehouse.Session(b.ctx)
	if err != nil {
		return err
	}
	if b.session = session; !b.Manifest.Capabilities.CreateSchema {
		b.scratch.Name = name + "_"
		return nil
	}
	b.scratch.Schema = name
	b.exec(b.Dialect.CreateSchema(b.scratch))
	return b.err
}

func (b *bench) clear() error {
	b.ctx, b.err = context.WithoutCancel(b.ctx), nil
	if b.scratch.Name == "" {
		b.exec(b.Dialect.DropSchema(b.scratch))
	} else {
		for _, relation := range b.state().Relations {
			if strings.HasPrefix(relation.Name.Name, b.scratch.Name) {
				b.exec(b.Dialect.Drop(relation.Name, relation.Kind))
			}
		}
	}
	if b.err != nil {
		return fmt.Errorf("clearing away %s: %w", b.scratch, b.err)
	}
	return nil
}

func (b *bench) stored(name string) string { return b.Dialect.Syntax().Case.Stored(ident.Of(name)) }

func (b *bench) table(name string) ident.Table {
	table := b.scratch
	table.Name += b.stored(name)
	return table
}

func (b *bench) sql(table ident.Table) string { return b.Dialect.Syntax().QuoteTable(table) }

func (b *bench) expect(holds bool, format string, args ...any) {
	if !holds && b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
}

func (b *bench) exec(statements ...string) {
	for _, statement := range statements {
		if b.err == nil {
			err := exec.Together(b.ctx, b.session, []string{statement})
			b.expect(err == nil, "%v, in: %.200s", err, statement)
		}
	}
}

func (b *bench) query(query string) *adapter.Rows {
	if b.err == nil {
		rows, err := b.session.Query(b.ctx, query)
		if b.expect(err == nil, "%v, in: %.200s", err, query); err == nil {
			return rows
		}
	}
	return &adapter.Rows{}
}

// gives holds a query to its rows, in any order, with | between values.
func (b *bench) gives(query string, wanted ...string) {
	var got []string
	for _, row := range b.query(query).Values {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = adapter.Text(value)
		}
		got = append(got, strings.Join(cells, "|"))
	}
	slices.Sort(got)
	slices.Sort(wanted)
	b.expect(slices.Equal(got, wanted), "got %q and wanted %q, from: %.200s", got, wanted, query)
}

func (b *bench) state() *plan.State {
	if b.err == nil {
		state, err := b.Warehouse.State(b.ctx)
		if b.expect(err == nil, "listing the relations: %v", err); err == nil {
			return state
		}
	}
	return &plan.State{}
}

// exists also asks the adapter's own method, where it has one.
func (b *bench) exists(table ident.Table) bool {
	listed := slices.ContainsFunc(b.state().Relations, func(r plan.Existing) bool { return r.Name == table && r.Kind != plan.Nothing })
	if describer, describes := b.Client.(adapter.Describer); describes && b.err == nil {
		_, exists, err := describer.Describe(b.ctx, table)
		b.expect(err == nil, "table_exists: %v", err)
		b.expect(exists == listed, "table_exists says %t of %s, and the listing says %t", exists, table, listed)
	}
	return listed
}
