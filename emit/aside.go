package emit

import (
	"slices"

	"rocky/parse/ident"
	"rocky/plan"
)

// Swapper is a [Dialect] whose warehouse may not be able to undo a write. A step then builds aside and
// tests there, and changes its target with one statement. For a batch it tests a view of the state after the write.
type Swapper interface {
	Dialect
	// Identity changes with any statement that the dialect writes.
	Identity() string
	// Builds reports whether the warehouse supports a strategy.
	Builds(strategy string) bool
	// Aside returns a name that is the session's own.
	Aside(purpose string) ident.Table
	// Create returns what goes before a query to store it where nothing stands.
	Create(name ident.Table, kind plan.Kind) string
	// Overwrite is [Dialect.Replace] with the statements that must make way first, if one alone cannot do it.
	Overwrite(target ident.Table, kind plan.Kind) (first []string, prefix string)
	// Swap returns the statements that give a table the columns and rows of one that was built aside.
	Swap(built, target ident.Table) []string
	// Discard drops a relation, if it exists.
	Discard(name ident.Table, kind plan.Kind) string
	// Merges reports whether MERGE can insert, update and delete in one statement.
	Merges() bool
	// SameKey is [Increments.Same] for values of one type, in a form on which a join can hash.
	SameKey(a, b string) string
	// Cast gives a type to a string or to NULL.
	Cast(literal, typ string) string
}

func cast(literal, typ string, d Dialect) string {
	if swapper, swaps := d.(Swapper); swaps {
		return swapper.Cast(literal, typ)
	}
	return "CAST(" + literal + " AS " + typ + ")"
}

// stepAside is [Step] for a [Swapper]. Each prefix of its statements leaves a state that the next run can go on from:
// a target is claimed, and its records forgotten, before it changes. New records come last.
func stepAside(in *Inputs, d Swapper) *Script {
	work, syntax := *in.Work, d.Syntax()
	script := &Script{Before: fillThis(work.Hooks.Before, work.Target, syntax)}
	script.Announce = announce(&work, d)
	first, replace := d.Overwrite(work.Target, work.Kind)
	if work.Existing != plan.Nothing && work.Existing != work.Kind {
		first = append([]string{d.Drop(work.Target, work.Existing)}, first...)
	}
	untested := len(work.Tests) == 0 && work.Contract.Path == ""
	rows := d.Aside("built")
	switch {
	case work.Increment != nil && !buildsWhole(&work):
		script.addIncrement(in)
		script.Increment.Deferred, script.Increment.Previewed, rows = true, !untested, d.Aside("after")
	case untested && first == nil && (work.Increment == nil || isUnrecorded(&work)):
		rows = work.Target
		script.Before, script.Announce = append(script.Before, script.Announce...), nil
		if script.Build = buildStatement(replace, in); work.Increment != nil {
			script.addIncrement(in)
		}
	case work.Kind == plan.View:
		script.Build, script.Discard = buildStatement(d.Create(rows, plan.View), in), []string{d.Discard(rows, plan.View)}
		script.After = append(first, buildStatement(replace, in).SQL)
	default:
		script.buildAside(in, rows, d)
		if script.After = d.Swap(rows, work.Target); work.Existing != plan.Table {
			script.After = append(first, replace+"\n"+AllOf(rows, syntax))
		}
	}
	script.addChecks(&work, rows, d)
	script.After = slices.Concat(script.After, fillThis(work.Hooks.After, work.Target, syntax), record(&work, d))
	return script
}

// buildsWhole reports whether an incremental step makes a table aside: its first, or a copy in which each window sees the last.
func buildsWhole(work *plan.Work) bool {
	return work.Increment.Fresh || len(work.Increment.Windows) > 1 && readsOwn(work)
}

// isUnrecorded reports whether a step makes a new table that no ledger hears of, as in a sandbox or in SQL that is only printed.
func isUnrecorded(work *plan.Work) bool {
	return work.Existing == plan.Nothing && work.Claim == nil && work.Records == nil
}

func readsOwn(work *plan.Work) bool {
	return slices.ContainsFunc(work.Query.Main.Reads, func(r plan.Read) bool { return r.Own })
}

// buildAside has a table that is the session's own stand in for the target.
func (s *Script) buildAside(in *Inputs, built ident.Table, d Swapper) {
	create, work := d.Create(built, plan.Table), *in.Work
	s.Build, s.Discard = buildStatement(create, in), []string{d.Discard(built, plan.Table)}
	if work.Increment == nil {
		return
	}
	if !work.Increment.Fresh {
		s.Before = append(s.Before, create+"\n"+AllOf(work.Target, d.Syntax()))
	}
	work.Target, work.Query.Main.Reads = built, slices.Clone(work.Query.Main.Reads)
	for i, read := range work.Query.Main.Reads {
		if read.Own {
			work.Query.Main.Reads[i].Table = built
		}
	}
	s.addIncrement(&Inputs{&work, d, in.Body})
}
