package typecheck

import (
	"iter"
	"slices"

	"rocky/parse/ast"
)

// scope is the names that an expression can see.
type scope struct {
	outer  *scope
	block  *block
	tables []*table
	// merged holds the columns that USING or NATURAL made one.
	merged []*mergedColumn
	// aliases holds the select list so far. A name means one of them if it is no column.
	aliases *relation
	// aliasIndex finds the first aliasesIndexed of a wide select list.
	aliasIndex     map[string]int
	aliasesIndexed int
	// parameters holds those of a lambda, which hide every other name.
	parameters []column
	// expanding is the column that COLUMNS(...) stands for in this round.
	expanding *column
}

// table is a relation under the name that FROM gives it.
type table struct {
	*relation
	name string
	// written is the model, source or CTE that it reads, for messages.
	written string
	// path is the name as written, if it has no alias and so can be qualified with its schema.
	path     ast.Node
	nullable bool // an outer join can put a row of NULLs in its place
	// hidden holds columns that a name can reach but * leaves out.
	hidden []column
	// firstID is that of its first column. The others follow, and then the hidden ones.
	firstID columnID
	symbol  SymbolID // only with an [Info]
}

// mergedColumn is a join key that stands for the column of that name in several tables.
type mergedColumn struct {
	column
	tables []*table
	// lead is the first table of the join, before whose columns the key stands in most warehouses.
	lead *table
	// end is where the join ends in the source. A later join's keys come first.
	end int
}

// value returns one of the table's columns as the query sees it.
func (t *table) value(i int) value {
	v := t.columns[i].value
	if v.NotNull = v.NotNull && !t.nullable; t.firstID != 0 {
		v.is = t.firstID + columnID(i)
	}
	return v
}

// levels yields s and the scopes around it.
func (s *scope) levels() iter.Seq[*scope] {
	return func(yield func(*scope) bool) {
		for at := s; at != nil && yield(at); at = at.outer { //nolint:revive // the loop's work is its condition
		}
	}
}

// absorb adds the names of the next part of a FROM clause.
func (s *scope) absorb(other *scope) {
	s.tables, s.merged = append(s.tables, other.tables...), append(s.merged, other.merged...)
}

// keysBefore returns the join keys that * lists before a table's columns.
func (s *scope) keysBefore(t *table) (keys []*mergedColumn) {
	for _, m := range s.merged {
		if m.lead == t {
			keys = append(keys, m)
		}
	}
	slices.SortStableFunc(keys, func(a, b *mergedColumn) int { return b.end - a.end })
	return keys
}

// makeNullable records that an outer join may find no row on this side.
func (s *scope) makeNullable() {
	for _, t := range s.tables {
		t.nullable = true
	}
	for _, m := range s.merged {
		m.NotNull = false
	}
}

// visibleNames yields what a bare name could have been meant as.
func (s *scope) visibleNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for level := range s.levels() {
			lists := [][]column{level.parameters}
			for _, t := range level.tables {
				lists = append(lists, t.columns)
			}
			if level.aliases != nil {
				lists = append(lists, level.aliases.columns)
			}
			for _, list := range lists {
				for name := range names(list) {
					if !yield(name) {
						return
					}
				}
			}
		}
	}
}

func (s *scope) tableNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for level := range s.levels() {
			for _, t := range level.tables {
				if t.name != "" && !yield(t.name) {
					return
				}
			}
		}
	}
}

func names(columns []column) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range columns {
			if !yield(columns[i].name) {
				return
			}
		}
	}
}
