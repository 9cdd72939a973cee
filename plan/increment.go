package plan

import (
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/resolve"
	"rocky/typecheck"
)

// Increment is how a step adds to the rows of earlier runs.
type Increment struct {
	config.Strategy
	// Fresh is set if the step starts the table anew: its first batch is then the table.
	Fresh bool
	// Windows has an item for each time that the query runs. Each gives one batch of rows.
	Windows []Window
	// File is the model's, for what is found wrong with a batch.
	File string
}

// Code implements [artifacts.Value].
func (i *Increment) Code(c *artifacts.Codec) {
	i.Strategy.Code(c)
	c.Bool(&i.Fresh)
	artifacts.Slice(c, &i.Windows, (*Window).Code)
	c.String(&i.File)
}

// accumulate plans the step of a model that keeps its rows.
func (p *planner) accumulate(model int32, existing Existing, step *Step) {
	m := p.Models[model]
	inc := &Increment{Strategy: *m.Options, Fresh: existing.Kind != Table || p.FullRefresh, File: m.Path}
	step.Increment, step.Forget = inc, inc.Fresh && existing.Records != nil
	var partitions []partition
	inc.Windows, partitions = p.windows(m, existing.Records, inc.Fresh)
	if inc.Fresh {
		p.startEmpty(model, &step.Query.Main, inc.Windows[0])
	}
	if p.State == nil {
		return
	}

	logic := p.logic(model)
	for _, partition := range partitions {
		step.Records = append(step.Records, Record{Strategy: m.Strategy, Logic: logic, Partition: partition.key, Finished: partition.over})
	}
	if !inc.IsPartitioned() {
		step.Records = wholeRecord(existing.Records, Record{Strategy: m.Strategy, Logic: logic}, inc.Fresh)
	}
	switch {
	case !inc.Fresh:
		step.Reason = "it keeps its rows, and takes in new ones"
		p.compareLogic(m, existing.Records, logic, step)
		p.compareColumns(model, existing, step)
	case existing.Kind == Table:
		step.Reason = "a full refresh was asked for"
		p.guardRefresh(model, existing)
	}
	if len(partitions) > 0 {
		step.Reason += "; it builds " + describePartitions(partitions, inc.Grain())
	}
}

// guardRefresh refuses to discard rows that no query can give again.
func (p *planner) guardRefresh(model int32, existing Existing) {
	m := p.Models[model]
	if p.guardHistory(m, existing); !existing.Owned && p.readsItself(model) {
		p.refuse(m, diag.ReadsOwnTarget, "give the model another target, or adopt the table without --full-refresh",
			"%q would replace %s, which it reads and rocky did not build", m.Name, m.Target)
	}
}

func (p *planner) guardHistory(m *parse.Model, existing Existing) {
	if m.Strategy == config.Snapshot && slices.ContainsFunc(existing.Records, func(r Record) bool { return r.Strategy == config.Snapshot }) {
		p.refuse(m, diag.WouldLoseRows, fmt.Sprintf("leave it out with --exclude %s; to start its history again, drop the table", m.Name),
			"replacing its table would erase the history in the snapshot %q", m.Name)
	}
}

// discard plans for a model that is rebuilt from nothing, where earlier runs have gathered rows.
func (p *planner) discard(m *parse.Model, existing Existing, step *Step) {
	if step.Forget = true; existing.Kind == Table && !p.FullRefresh {
		p.refuse(m, diag.WouldLoseRows, "pass --full-refresh once to discard them, or restore the strategy",
			"%q would replace the rows that the %s strategy has gathered in %s", m.Name, existing.Records[0].Strategy, m.Target)
	}
}

func (p *planner) readsItself(model int32) bool {
	return slices.ContainsFunc(p.Graph.Nodes[model].Links, func(link resolve.Link) bool { return link.Kind == resolve.ToOwnTarget })
}

// startsFromItself reports whether the query of the first build is among those that read the model's own table.
func (p *planner) startsFromItself(model int32) bool {
	body, links := p.Body(model), p.Graph.Nodes[model].Links
	return slices.ContainsFunc(body.Mentions, func(m parse.Mention) bool {
		return links[m.Read].Kind == resolve.ToOwnTarget && body.Query.Contains(m.Span)
	})
}

// startEmpty prepares a model's text for a first build, in which its own table has no rows.
func (p *planner) startEmpty(model int32, part *Part, window Window) {
	if part.Window = window; !p.readsItself(model) || !p.startsFromItself(model) {
		return
	}
	var complete bool
	if part.Columns, complete = p.columns(model); !complete {
		m := p.Models[model]
		p.refuse(m, diag.ReadsOwnTarget, "list the model's columns in place of *", "%q reads its own table, whose columns cannot be known before its first build", m.Name)
	}
}

// columns returns what the compiler knows of a model's columns. A type that it does not know is empty.
func (p *planner) columns(model int32) (columns []resolve.Column, complete bool) {
	schema := p.Schema(model)
	for _, column := range schema.Columns {
		known := resolve.Column{Name: column.Name}
		if column.Type.Known() {
			known.Type, _ = typecheck.Spell(column.Type, p.Settings.Dialect)
		}
		columns = append(columns, known)
	}
	return columns, !schema.Open
}

// Drift returns a step for each selected model whose table exists, with only its target and how its columns would change.
func Drift(in *Inputs) (steps []Step) {
	p := newPlanner(in)
	for model := range p.Selected.All() {
		m := p.Models[model]
		if existing := p.existing[p.fold.TableKey(m.Target)]; existing.Kind == Table && !m.IsEphemeral() {
			step := Step{Strategy: m.Strategy, Work: Work{Target: m.Target}}
			p.compareColumns(model, existing, &step)
			steps = append(steps, step)
		}
	}
	return steps
}

// Reshapes returns a function that says how a model's columns are known to differ from those of a table.
func Reshapes(in *Inputs) func(model int32, table ident.Table) []ColumnChange {
	p := newPlanner(in)
	return func(model int32, table ident.Table) []ColumnChange {
		var step Step
		p.compareColumns(model, p.existing[p.fold.TableKey(table)], &step)
		return step.Changes
	}
}

// compareColumns says in the plan what the step will meet. The step itself decides, on the columns that were built.
func (p *planner) compareColumns(model int32, existing Existing, step *Step) {
	columns, complete := p.columns(model)
	var changes []string
	for _, change := range CompareColumns(existing.Columns, columns, p.fold) {
		if len(existing.Columns) > 0 && (complete || change.Kind != Removed) {
			step.Changes, changes = append(step.Changes, change), append(changes, change.String())
		}
	}
	if changes != nil {
		step.Reason += "; " + strings.Join(changes, ", ")
	}
}
