// Package change compares two revisions of a project: which models mean something else, and what
// became of their columns. It is pure, and like the type checker it reports only what it can prove.
package change

import (
	"cmp"
	"slices"
	"strings"

	"rocky/artifacts"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/typecheck"
	"rocky/typecheck/types"
)

// Artifacts lends what the stages made of each model.
type Artifacts interface {
	Body(model int32) *parse.Body
	Checked(model int32) *typecheck.Model
}

// Revision is a compiled project. The zero value has no models.
type Revision struct {
	Artifacts
	Models  []*parse.Model
	Dialect *dialect.Dialect
}

// Status says what became of a model or a column.
type Status string

// The statuses.
const (
	Added    Status = "added"
	Removed  Status = "removed"
	Modified Status = "modified"
	// Unchanged is a model whose files were edited without changing what it means.
	Unchanged Status = "unchanged"
)

// Model is one model in both revisions.
type Model struct {
	Name       string
	Status     Status
	Base, Head Version
	// QueryChanged is set if the SQL differs by more than comments, spacing and the case of keywords.
	QueryChanged bool
	Columns      []Column
	// Partial is set if either version has columns that are not known, so that Columns may lack changes.
	Partial bool
}

// Version is a model in one revision. It has no model where the revision lacks it.
type Version struct {
	*parse.Model
	Index int32
}

// Column is a column that differs. The side that lacks it is nil.
type Column struct {
	Name       string
	Base, Head *typecheck.Column
	// BaseIndex and HeadIndex are its positions.
	BaseIndex, HeadIndex int
	// Moved is set if its place among the columns that both versions have is another.
	Moved bool
}

// Retyped reports whether the column is in both versions, with types that are known and differ.
func (c *Column) Retyped() bool {
	return c.Base != nil && c.Head != nil && c.Base.Type.Known() && c.Head.Type.Known() && !types.Equal(c.Base.Type, c.Head.Type)
}

// Compare returns, by name, the models whose files or columns differ.
func Compare(base, head Revision) (changes []Model) {
	pairs := map[string]*Model{}
	for i, m := range base.Models {
		pairs[ident.Lower(m.Name)] = &Model{Name: m.Name, Base: Version{m, int32(i)}}
	}
	for i, m := range head.Models {
		key := ident.Lower(m.Name)
		pairs[key] = cmp.Or(pairs[key], new(Model))
		pairs[key].Name, pairs[key].Head = m.Name, Version{m, int32(i)}
	}
	for _, m := range pairs {
		if m.compare(base, head); m.Status != "" {
			changes = append(changes, *m)
		}
	}
	slices.SortFunc(changes, func(a, b Model) int { return strings.Compare(a.Name, b.Name) })
	return changes
}

// compare leaves the status empty if nothing differs.
func (m *Model) compare(base, head Revision) {
	before, after := base.schema(m.Base), head.schema(m.Head)
	m.Columns, m.Partial = compareColumns(before, after, head.Dialect.Case), before.Open || after.Open
	switch {
	case m.Base.Model == nil:
		m.Status = Added
		return
	case m.Head.Model == nil:
		m.Status = Removed
		return
	}
	m.QueryChanged = m.Base.Body != m.Head.Body && !slices.Equal(base.meaning(m.Base), head.meaning(m.Head))
	switch {
	case m.QueryChanged || m.Columns != nil || before.Open != after.Open || m.Base.storage() != m.Head.storage():
		m.Status = Modified
	case m.Base.Body != m.Head.Body || m.Base.Notes != m.Head.Notes:
		m.Status = Unchanged
	}
}

func (r Revision) schema(v Version) *typecheck.Schema {
	if v.Model == nil {
		return new(typecheck.Schema)
	}
	return &r.Checked(v.Index).Schema
}

// meaning returns the tokens of a model's query that its rows depend on.
func (r Revision) meaning(v Version) []string {
	return slices.Collect(r.Body(v.Index).Meaning(r.Dialect))
}

// Config returns the strategy with its options.
func (v Version) Config() *config.Strategy {
	return cmp.Or(v.Options, &config.Strategy{Type: v.Strategy})
}

// storage is the digest of where and how a model's rows are kept.
func (v Version) storage() artifacts.Digest {
	return artifacts.DigestOf(artifacts.CodeFunc(func(c *artifacts.Codec) {
		v.Target.Code(c)
		v.Config().Code(c)
		artifacts.Optional(c, &v.Hooks, (*config.Statements).Code)
	}))
}

// compareColumns lists the head's columns that differ, then those that are gone. An open schema may have any column.
func compareColumns(base, head *typecheck.Schema, fold ident.Case) (changes []Column) {
	unmatched := make(map[string]int, len(base.Columns))
	for i, column := range base.Columns {
		unmatched[fold.Key(column.Name)] = i
	}
	furthest := -1
	for i := range head.Columns {
		c := Column{Name: head.Columns[i].Name, Head: &head.Columns[i], HeadIndex: i}
		was, kept := unmatched[fold.Key(c.Name)]
		if delete(unmatched, fold.Key(c.Name)); kept {
			c.Base, c.BaseIndex, c.Moved, furthest = &base.Columns[was], was, was < furthest, max(was, furthest)
		}
		if kept && (c.Retyped() || c.Moved || c.Base.NotNull != c.Head.NotNull) || !kept && !base.Open {
			changes = append(changes, c)
		}
	}
	for i := range base.Columns {
		if _, gone := unmatched[fold.Key(base.Columns[i].Name)]; gone && !head.Open {
			changes = append(changes, Column{Name: base.Columns[i].Name, Base: &base.Columns[i], BaseIndex: i})
		}
	}
	return changes
}
