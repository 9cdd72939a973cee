package api

import (
	"context"
	"fmt"
	"slices"

	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec/adapter"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
	"rocky/tools/driver"
)

// Profile is the document of `rocky profile`.
type Profile struct {
	Envelope
	Model string `json:"model"`
	// Table is where the rows were read. Unbuilt is set in its place if they came from the model's query.
	Table   string           `json:"profiled_table,omitempty"`
	Unbuilt string           `json:"fell_back_from,omitempty"`
	Columns []ProfiledColumn `json:"columns"`
}

// ProfiledColumn is what one column holds.
type ProfiledColumn struct {
	Name     string  `json:"name"`
	Type     string  `json:"type"`
	Rows     int64   `json:"rows"`
	Nulls    int64   `json:"nulls"`
	NullRate float64 `json:"null_rate"`
	Distinct int64   `json:"distinct"`
	Min      *string `json:"min,omitempty"`
	Max      *string `json:"max,omitempty"`
	// Values has them all, where there are few.
	Values []string `json:"observed_values"`
}

// fewValues is the most that a profile lists for a column.
const fewValues = 25

// ProfileModel counts what is in a model's table, or in the rows of its query if it has none. column narrows it to one.
func ProfileModel(ctx context.Context, options Options, name, column string) (*Profile, error) {
	return withPlanning(ctx, options, &RunRequest{Selection: Selection{Model: name}}, func(p *planning, warehouse adapter.Warehouse) (*Profile, error) {
		model, _ := p.build.Find(name) // the selection found it
		d, _ := p.build.Dialect()      // the warehouse is open
		m := p.build.Models[model]
		state, err := warehouse.State(ctx)
		if err != nil {
			return nil, err
		}
		profile, rows := &Profile{Envelope: envelope("profile"), Model: m.Name, Table: m.Target.String()}, d.Syntax().QuoteTable(m.Target)
		if m.IsEphemeral() || p.build.ExistingAt(state)(m.Target).Kind == plan.Nothing {
			query, err := p.build.Query(model, state, p.options)
			if err != nil {
				return nil, err
			}
			profile.Table, profile.Unbuilt, rows = "", profile.Table, "(\n"+query.SQL+"\n)"
		}
		return profile, driver.WithSession(ctx, warehouse, func(session adapter.Session) error {
			return profile.measure(ctx, session, emit.Profiler{Rows: rows, Dialect: d}, column)
		})
	})
}

func (p *Profile) measure(ctx context.Context, session adapter.Session, profiler emit.Profiler, only string) error {
	shape, err := session.Query(ctx, profiler.Probe())
	if err != nil {
		return err
	}
	columns := slices.DeleteFunc(slices.Clone(shape.Columns), func(c resolve.Column) bool { return only != "" && !ident.EqualFold(c.Name, only) })
	if len(columns) == 0 {
		names := mapAll(shape.Columns, func(c resolve.Column) string { return c.Name })
		return fmt.Errorf("%s has no column %q; %s", p.Model, only, diag.Choices(only, slices.Values(names)))
	}
	for some := range slices.Chunk(columns, emit.ProfiledAtOnce) {
		counted, err := session.Query(ctx, profiler.Counts(some))
		if err != nil {
			return err
		}
		rows, figures := wholeNumber(*counted.Values[0][0]), counted.Values[0][1:]
		for ; len(some) > 0; some, figures = some[1:], figures[4:] {
			c := ProfiledColumn{some[0].Name, some[0].Type, rows, rows - wholeNumber(*figures[0]), 0, wholeNumber(*figures[1]), figures[2], figures[3], []string{}}
			if c.NullRate = float64(c.Nulls) / float64(max(1, rows)); c.Distinct > 0 && c.Distinct <= fewValues {
				values, err := session.Query(ctx, profiler.Values(some[0]))
				if err != nil {
					return err
				}
				c.Values = mapAll(values.Values, func(row []*string) string { return *row[0] })
			}
			p.Columns = append(p.Columns, c)
		}
	}
	return nil
}
