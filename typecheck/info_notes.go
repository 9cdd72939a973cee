package typecheck

import (
	"slices"

	"rocky/parse/ast"
	"rocky/typecheck/functions"
)

// This file fills in an [Info]. Without one, each note costs a test for nil.

// describeInto checks the query, and then the CTEs that it never reads, which an editor still shows.
func (c *checker) describeInto(m *Model) {
	*c.Info = Info{
		Tree: c.tree, Symbols: make([]Symbol, 1, 64), Values: map[ast.Node]functions.Value{}, CTEs: map[ast.Node][]Visible{},
		tables: map[SymbolID]*table{}, assumed: map[assumption]SymbolID{},
	}
	c.check(m)
	c.muted, c.uses = c.muted+1, slices.Clone(c.uses)
	outerFirst := slices.Collect(c.tree.All(ast.CTE))
	slices.SortFunc(outerFirst, func(a, b ast.Node) int { return int(a.Span().Start) - int(b.Span().Start) })
	for _, definition := range outerFirst {
		c.Info.CTEs[definition] = c.readCTE(definition).visible()
	}
}

// notes reports whether a node is one to describe. Those of the warehouse's own macros are in other trees.
func (c *checker) notes(n ast.Node) bool { return c.Info != nil && n.Tree() == c.tree && n.Exists() }

func (c *checker) newSymbol(s Symbol) SymbolID {
	c.Info.Symbols = append(c.Info.Symbols, s)
	return SymbolID(len(c.Info.Symbols) - 1)
}

func (c *checker) use(name ast.Node, id SymbolID) {
	if id != 0 {
		c.Info.Uses = append(c.Info.Uses, NameUse{name, id})
	}
}

func (c *checker) lastNamed() SymbolID {
	if c.Info == nil {
		return 0
	}
	return c.Info.last
}

func (c *checker) noteValue(n ast.Node, v value) {
	if c.notes(n) {
		c.Info.Values[n] = v.Value
	}
}

func (c *checker) noteScope(n ast.Node, s *scope) {
	if c.notes(n) {
		c.Info.scopes = append(c.Info.scopes, scopeAt{n.Span(), s})
	}
}

func (c *checker) noteInput(read int32, r *relation) {
	for i := 0; c.Info != nil && i < len(r.columns); i++ {
		col := &r.columns[i]
		col.symbol = c.newSymbol(Symbol{Kind: ReadColumn, Name: col.name, Read: read, Value: col.Value})
	}
}

func (c *checker) noteOutputs(r *relation) {
	if c.Info != nil {
		c.Info.Outputs = append(c.Info.Outputs, r.visible())
	}
}

func (c *checker) noteTable(n ast.Node, t *table) {
	if !c.notes(n) {
		return
	}
	name := n.Child(ast.Alias).Child(ast.Name)
	if !name.Exists() {
		name = n.Child(ast.Path).Last()
	}
	t.symbol = c.newSymbol(Symbol{Kind: FromTable, Name: t.name, At: name, Node: n})
	c.Info.tables[t.symbol] = t
}

func (c *checker) noteQualifier(name ast.Node, t *table) {
	if c.notes(name) {
		c.use(name, t.symbol)
	}
}

func (c *checker) noteUse(name ast.Node, col *column) {
	if c.notes(name) && col != nil {
		c.use(name, col.symbol)
		c.noteValue(name, col.value)
	}
}

func (c *checker) noteAlias(col *column, name, holder ast.Node) {
	if c.notes(name) {
		col.symbol = c.newSymbol(Symbol{Kind: AliasColumn, Name: col.name, At: name, Node: holder, Value: col.Value})
		c.noteValue(name, col.value)
	}
}

// noteName takes the dotted name from first up to end, and what it was found to be, if anything.
func (c *checker) noteName(first, end ast.Node, s *scope, b binding) {
	if c.Info.last = 0; !c.notes(first) {
		return
	}
	qualifier, name := first.Child(ast.None), first
	for next := first.Next(); next.Exists() && next != end && next != b.fields; next = next.Next() {
		qualifier, name = name, next
	}
	c.noteScope(name, s)
	if qualifier.Exists() {
		if t := c.qualifiedTable(qualifier, s, b); t != nil {
			c.noteQualifier(qualifier, t)
		}
	}
	if b.name != "" {
		c.Info.last = c.symbolOf(b, b.level, qualifier.Exists())
		c.use(name, c.Info.last)
		c.noteValue(name, b.value)
	}
}

// qualifiedTable finds the table before a dot, even where it lacks the column after it.
func (c *checker) qualifiedTable(qualifier ast.Node, s *scope, b binding) *table {
	for level := s; level != nil && b.table == nil; level = level.outer {
		if i := slices.IndexFunc(level.tables, func(t *table) bool { return c.fold.Equal(t.name, c.name(qualifier)) }); i >= 0 {
			return level.tables[i]
		}
	}
	return b.table
}

func (c *checker) symbolOf(b binding, level *scope, qualified bool) SymbolID {
	switch {
	case b.alias != nil:
		return b.alias.symbol
	case b.assumed && b.table != nil:
		return c.assumedSymbol([]*table{b.table}, b.name)
	case b.assumed && level != nil:
		return c.assumedSymbol(level.tables, b.name)
	case b.table == nil:
		return 0
	}
	if key := c.mergedIn(level, b.table, b.name); key != nil && !qualified {
		return key.symbol
	}
	if i := c.find(b.table.relation, b.name); i >= 0 {
		return b.table.columns[i].symbol
	}
	return 0
}

// assumedSymbol returns a column that no schema lists, if only one read can have it.
func (c *checker) assumedSymbol(tables []*table, name string) SymbolID {
	var all relation
	for _, t := range tables {
		all.include(t.relation)
	}
	if len(all.openReads) != 1 {
		return 0
	}
	key := assumption{all.openReads[0], c.fold.Key(name)}
	if c.Info.assumed[key] == 0 {
		c.Info.assumed[key] = c.newSymbol(Symbol{Kind: ReadColumn, Name: name, Read: key.read})
	}
	return c.Info.assumed[key]
}

func (c *checker) noteItem(item ast.Node, col *column) {
	c.noteValue(item, col.value)
	switch expression, alias := splitItem(item); {
	case alias.Exists():
		c.noteAlias(col, alias, item)
	case expression.Unwrap().Kind() == ast.Column && c.notes(item):
		symbol := Symbol{Kind: ItemColumn, Name: col.name, At: expression.Unwrap().Last(), Node: item, Value: col.Value}
		if c.fold.Equal(c.Info.Symbols[c.Info.last].Name, col.name) { // else it is a field of that column
			symbol.Follows = c.Info.last
		}
		col.symbol = c.newSymbol(symbol)
	}
}

func (c *checker) noteReplacement(item ast.Node, replacement, replaced *column) {
	if _, alias := splitItem(item); c.notes(alias) {
		c.noteUse(alias, replaced)
		replacement.symbol = c.newSymbol(Symbol{Kind: ItemColumn, Name: replacement.name, Follows: replaced.symbol, At: alias, Node: item, Value: replacement.Value})
	}
}

func (c *checker) noteExclusion(path ast.Node, t *table, name string) {
	if !c.notes(path) {
		return
	}
	if i := c.find(t.relation, name); i >= 0 {
		c.noteUse(path.Last(), &t.columns[i])
	}
	if path.Len() == 2 {
		c.noteQualifier(path.First(), t)
	}
}

func (c *checker) noteKey(join ast.Node, key joinKey, merged *mergedColumn, left, right *scope, l, r binding) {
	if !c.notes(join) {
		return
	}
	side := func(b binding, s *scope) Visible {
		v := Visible{Name: b.name, Symbol: c.symbolOf(b, s, false), Value: b.Value}
		if b.table != nil {
			v.Table = b.table.name
		}
		return v
	}
	noted := JoinKey{join, key.at, side(l, left), side(r, right)}
	lead := noted.Left.Symbol
	if join.Word() == "RIGHT" {
		lead = noted.Right.Symbol
	}
	merged.symbol = c.newSymbol(Symbol{Kind: KeyColumn, Name: merged.name, Follows: lead, At: key.at, Node: join, Value: merged.Value})
	if key.at.Kind() == ast.Name {
		c.Info.Keys = append(c.Info.Keys, noted)
		c.use(key.at, noted.Left.Symbol)
		c.use(key.at, noted.Right.Symbol)
		c.noteValue(key.at, merged.value)
	}
}

func (c *checker) noteExpansion(at ast.Node, expanded *relation, s *scope) {
	if !c.notes(at) {
		return
	}
	star := Star{Node: at, Open: expanded.open || expanded.unnamed, Joined: len(s.tables) > 1}
	for i := range expanded.columns {
		col := &expanded.columns[i]
		shown := col.visible("")
		for _, t := range s.tables {
			if col.is >= t.firstID && int(col.is-t.firstID) < len(t.columns) && c.Info.Symbols[col.symbol].Kind != KeyColumn {
				shown.Table = t.name
			}
		}
		star.Columns = append(star.Columns, shown)
	}
	c.Info.Stars = append(c.Info.Stars, star)
}
