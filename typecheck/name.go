package typecheck

import (
	"fmt"
	"slices"

	"rocky/parse/ast"
	"rocky/parse/ident"
	"rocky/typecheck/types"
)

// binding is what a name turned out to be.
type binding struct {
	value
	name string // as its owner spells it
	// fields is the first part of the name that reaches into the value, if any does.
	fields ast.Node
	// table is the one of level that has the column. It is nil for any other kind of name.
	level *scope
	table *table
	// alias is the output that it is, if any.
	alias *column
	// rival is another table that has the name too.
	rival *table
	// assumed is set if the name is only taken to be a column of an open table.
	assumed bool
}

// columnValue checks an [ast.Column], and returns the name that it has in a select list.
func (c *checker) columnValue(n ast.Node, s *scope) (value, string) {
	return c.pathValue(n, n.First(), n.Child(ast.None), s)
}

// pathValue checks the dotted name from first up to, but without, end.
func (c *checker) pathValue(n, first, end ast.Node, s *scope) (value, string) {
	b, found := c.lookUp(first, end, s)
	if c.Info != nil {
		c.noteName(first, end, s, b)
	}
	if found && first.Next() == end && b.table != nil && b.level.block.clause >= havingClause && b.level.block.clause != selectClause {
		b = c.preferAlias(b)
	}
	if b.rival != nil && c.naming.firstMatchWins {
		b.rival = nil
	}
	switch {
	case !found:
		c.rejectName(n, first, s)
		return value{}, c.name(n.Last())
	case b.rival != nil:
		return c.reject(n, fmt.Sprintf("write %s.%s or %s.%s", b.table.name, b.name, b.rival.name, b.name),
			"%q is ambiguous: both %s and %s have it", b.name, b.table.name, b.rival.name), b.name
	}
	c.flow.markNamed(b.from)
	if b.table != nil {
		c.mention(b.level, b.is, n)
	} else if b.alias != nil && b.alias.aggregated && b.level.block.clause < havingClause && c.exact {
		return c.reject(n, "filter on it with HAVING or QUALIFY", "%q holds an aggregate or a window function, which cannot stand in %s", b.name, b.level.block.clause), b.name
	}
	for part := b.fields; part.Exists() && part != end; part = part.Next() {
		if c.fieldSuffixes == nil {
			c.fieldSuffixes = map[ast.Node]string{}
		}
		if part == b.fields {
			c.fieldSuffixes[n] = ""
		}
		c.fieldSuffixes[n] += "." + c.fold.Key(c.name(part))
		b.value, b.name = c.field(b.value, part), c.name(part)
		c.noteValue(part, b.value)
	}
	return b.value, b.name
}

// preferAlias handles a name after GROUP BY that is both a column and an output. Which one it
// means depends on the grouping, so only what the two have in common is known.
func (c *checker) preferAlias(b binding) binding {
	alias := c.findAlias(b.level, b.name)
	if alias == nil || !c.naming.seesAliases(b.level.block.clause) || b.level.block.inAggregate || alias.is == b.is && b.rival == nil {
		return b
	}
	either := binding{value: typed(nil, alias.from), name: b.name, level: b.level, fields: b.fields}
	if types.Equal(alias.Type, b.Type) {
		either.Type = alias.Type
	}
	return either
}

// lookUp searches from the innermost scope outward. A name that only an open table could have
// belongs to it unless an outer scope has it too, in which case nothing is known.
func (c *checker) lookUp(first, end ast.Node, s *scope) (b binding, found bool) {
	var guess binding
	for level := range s.levels() {
		if b, found = c.lookUpIn(level, first, end); !found && c.naming.dottedColumns {
			b, found = c.lookUpDotted(level, first, end)
		}
		switch b.level = level; {
		case !found:
		case guess.assumed:
			guess.from = c.flow.join(Direct, guess.from, b.from)
			return guess, true
		case !b.assumed || b.table != nil && first.Next() != end && b.fields != first.Next():
			return b, true
		default:
			guess = b
		}
	}
	for level := s; level != nil && c.naming.roamingAliases && !guess.assumed; level = level.outer {
		if c.aliasRoams(level.block, c.name(first)) {
			return binding{name: c.name(first)}, true
		}
	}
	if v, known := c.rules.Bare(first.Ident().Text); known && (c.exact && first.Next() == end || !c.exact && !guess.assumed) {
		return binding{value: value{Value: v}, name: first.Text(), fields: first.Next()}, true
	}
	return guess, guess.assumed
}

func (c *checker) lookUpIn(s *scope, first, end ast.Node) (binding, bool) {
	name, second := c.name(first), first.Next()
	for _, parameter := range s.parameters {
		if c.fold.Equal(parameter.name, name) {
			return binding{value: parameter.value, name: name, fields: second}, true
		}
	}
	if second != end {
		if b, found := c.lookUpQualified(s, first, end); found {
			return b, true
		}
		if c.naming.dotsFollowTables && c.hasTable(s, name) {
			return binding{}, false
		}
		if c.exact && ident.EqualFold(name, "alias") && s.aliases != nil {
			if b, found := c.lookUpAlias(s, c.name(second)); found {
				b.fields = second.Next()
				return b, true
			}
		}
	}
	b, found := c.lookUpBare(s, name, second == end)
	for _, t := range s.tables {
		if !found && second != end && second.Next() == end && c.fold.Equal(t.name, c.name(second)) && c.qualifies(t, first, second) && c.exact {
			return binding{value: c.wholeRow(t), name: t.name}, !t.open // schema.table, as one struct
		}
	}
	b.fields = second
	return b, found
}

// lookUpQualified reads the name as [[catalog.]schema.]table.column.
func (c *checker) lookUpQualified(s *scope, first, end ast.Node) (b binding, found bool) {
	for part, depth := first, 0; depth < 3 && part.Next() != end; part, depth = part.Next(), depth+1 {
		for _, t := range s.tables {
			if !c.fold.Equal(t.name, c.name(part)) && !c.alsoNames(part, t) || depth > 0 && !c.qualifies(t, first, part) {
				continue
			}
			if b, found = c.lookUpInTable(t, c.name(part.Next()), true); found {
				b.fields = part.Next().Next()
				return b, true
			}
		}
	}
	return b, false
}

// qualifies reports whether the parts from first up to name could be the schema or the catalog of t.
func (c *checker) qualifies(t *table, first, name ast.Node) bool {
	if !t.path.Exists() {
		return false
	}
	if t.path.Len() == 1 || first.Next() != name {
		return true
	}
	return slices.ContainsFunc(t.path.Path(), func(part ident.Ident) bool { return c.fold.Equal(c.fold.Stored(part), c.name(first)) })
}

func (c *checker) lookUpInTable(t *table, name string, mayAssume bool) (binding, bool) {
	if i := c.find(t.relation, name); i >= 0 {
		return binding{value: t.value(i), name: t.columns[i].name, table: t}, true
	}
	if !mayAssume {
		return binding{}, false
	}
	if c.mayHave(t.relation, name) {
		return binding{value: value{from: c.assume(t.relation, name)}, name: name, table: t, assumed: true}, true
	}
	return c.lookUpHidden(t, name)
}

func (c *checker) lookUpHidden(t *table, name string) (binding, bool) {
	for i, hidden := range t.hidden {
		if c.fold.Equal(hidden.name, name) {
			hidden.is = t.firstID + columnID(len(t.columns)+i)
			return binding{value: hidden.value, name: hidden.name, table: t}, true
		}
	}
	return binding{}, false
}

// lookUpBare tries the columns, then the select list, then a table as one struct.
func (c *checker) lookUpBare(s *scope, name string, whole bool) (b binding, found bool) {
	if c.naming.tablesFirst {
		if b, found = c.lookUpRow(s, name, whole); found {
			return b, true
		}
	}
	b, found = c.lookUpColumn(s, name)
	roams := (c.naming.aliasesFirst || b.rival != nil) && c.aliasRoams(s.block, name)
	hidden := roams && c.naming.aliasesFirst
	if found && b.rival == nil && !hidden {
		return b, true
	}
	if alias, isAlias := c.lookUpAlias(s, name); isAlias && (!found || !c.exact && alias.alias != nil) {
		for _, t := range s.tables {
			if t.open && !hidden { // a column would come first
				alias.value = value{from: alias.from}
			}
		}
		return alias, true
	}
	if roams {
		return binding{name: name}, true
	}
	if found {
		return b, true
	}
	for _, t := range s.tables {
		if b, found = c.lookUpHidden(t, name); found {
			return b, true
		}
	}
	if b, found = c.lookUpRow(s, name, whole); found {
		return b, true
	}
	return c.assumeColumn(s, name, whole)
}

func (c *checker) lookUpColumn(s *scope, name string) (b binding, found bool) {
	for _, m := range s.merged {
		if c.fold.Equal(m.name, name) {
			return binding{value: m.value, name: m.name, table: m.tables[0]}, true
		}
	}
	for _, t := range s.tables {
		if i := c.find(t.relation, name); i >= 0 && found {
			b.rival = t
		} else if i >= 0 {
			b, found = binding{value: t.value(i), name: t.columns[i].name, table: t}, true
		}
	}
	return b, found
}

func (c *checker) lookUpAlias(s *scope, name string) (binding, bool) {
	if !c.naming.seesAliases(s.block.clause) {
		return binding{}, false
	}
	if alias := c.findAlias(s, name); alias != nil {
		return binding{value: alias.value, name: name, alias: alias}, true
	}
	return binding{name: name, assumed: true}, s.aliases != nil && s.aliases.open && !slices.ContainsFunc(s.tables, func(t *table) bool { return t.open })
}

// findAlias returns the last output of that name, or nil.
func (c *checker) findAlias(s *scope, name string) *column {
	if s.aliases == nil {
		return nil
	}
	if outputs := s.aliases.columns; len(outputs) >= wide {
		if s.aliasIndex == nil {
			s.aliasIndex = map[string]int{}
		}
		for ; s.aliasesIndexed < len(outputs); s.aliasesIndexed++ {
			s.aliasIndex[c.fold.Key(outputs[s.aliasesIndexed].name)] = s.aliasesIndexed
		}
		if i, found := s.aliasIndex[c.fold.Key(name)]; found {
			return &outputs[i]
		}
		return nil
	}
	for i := len(s.aliases.columns) - 1; i >= 0; i-- {
		if c.fold.Equal(s.aliases.columns[i].name, name) {
			return &s.aliases.columns[i]
		}
	}
	return nil
}

// mayHave reports whether a name that the relation does not list could be one of its columns.
// DuckDB's name for an expression is never a plain word.
func (c *checker) mayHave(r *relation, name string) bool {
	return r.open || r.unnamed && !c.naming.anonymous && (!c.exact || !ident.IsPlain(name))
}

func (c *checker) hasTable(s *scope, name string) bool {
	return slices.ContainsFunc(s.tables, func(t *table) bool { return c.fold.Equal(t.name, name) })
}

func (c *checker) assumeColumn(s *scope, name string, whole bool) (b binding, found bool) {
	// In x.y, where x is a table that lacks y, x is no column of some other table.
	if !whole && !c.naming.dottedColumns && c.hasTable(s, name) {
		return b, false
	}
	for _, t := range s.tables {
		if c.mayHave(t.relation, name) {
			b, found = binding{value: value{from: c.flow.join(Direct, b.from, c.assume(t.relation, name))}, name: name, assumed: true}, true
		}
	}
	return b, found
}

// wholeRow is a table's name used as a value.
func (c *checker) wholeRow(t *table) value {
	v := typed(types.StructOf(), 0)
	for i := range t.columns {
		v.Type.Fields = append(v.Type.Fields, types.Field{Name: t.columns[i].name, Type: t.columns[i].Type})
		v.from = c.flow.join(Computed, v.from, t.columns[i].from)
	}
	if t.open {
		v.Type = nil
	}
	return v
}
