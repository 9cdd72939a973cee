package typecheck

import (
	"slices"
	"strconv"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/ast"
	"rocky/resolve"
	"rocky/typecheck/types"
)

// from adds the tables of a FROM clause to s.
func (c *checker) from(n ast.Node, s *scope) {
	for item := range n.Children() {
		if item == n.First() {
			c.relation(item, s)
			continue
		}
		next := &scope{outer: s, block: s.block} // each item can read those before it
		c.relation(item, next)
		s.absorb(next)
	}
}

var rowID = []column{{name: "rowid", value: typed(types.Of(types.BigInt), 0)}}

// relation adds the tables of one FROM item to s, which has none yet.
func (c *checker) relation(n ast.Node, s *scope) {
	t, alias := &table{}, n.Child(ast.Alias)
	switch n.Kind() {
	case ast.Join:
		c.join(n, s)
		return
	case ast.Nested:
		if c.relation(n.Find(ast.Kind.IsRelation), s); !alias.Exists() {
			return
		}
		t.relation = c.asTable(c.allColumns(s), alias.Child(ast.None))
		s.tables, s.merged = nil, nil
	case ast.Table:
		c.namedTable(n, t)
	case ast.Derived:
		if t.name = c.unnamedTable(); !alias.Exists() && c.exact {
			if s.block.unnamed++; s.block.unnamed > 1 {
				t.name += strconv.Itoa(s.block.unnamed)
			}
		}
		t.relation = c.asTable(c.query(n.Child(ast.Query), s.outer), alias.Child(ast.None))
	case ast.TableFunc:
		c.tableFunction(n, t, s)
	case ast.Elements:
		c.elements(n, t, s)
	case ast.OpaqueRelation:
		t.relation = c.opaqueRelation(n, s)
	case ast.Pivot:
		t.name, t.relation = c.pivotedName(n), c.asTable(c.pivot(n, s.outer), alias.Child(ast.None))
	case ast.Unpivot:
		t.name, t.relation = c.pivotedName(n), c.asTable(c.unpivot(n, s.outer), alias.Child(ast.None))
	default:
		t.relation = &relation{open: true}
	}
	if alias.Child(ast.Name).Exists() {
		t.name, t.path = c.name(alias.First()), n.Child(ast.None)
	}
	if names := alias.Child(ast.Names); names.Exists() {
		if !t.open && names.Len() > len(t.columns) && n.Kind() != ast.TableFunc {
			c.reject(names, "", "%d names are given, but %s has %d columns", names.Len(), t.label(), len(t.columns))
		}
		t.relation = c.relabel(t.relation, names)
		c.rename(t.relation, nil)
		t.open = t.open && (n.Kind() != ast.TableFunc || !c.naming.completeAliases)
	}
	t.firstID, c.lastID = c.lastID+1, c.lastID+columnID(len(t.columns)+len(t.hidden))
	s.tables = append(s.tables, t)
	c.noteTable(n, t)
}

// unnamedTable is the name of a subquery that has no alias.
func (c *checker) unnamedTable() string {
	if c.exact {
		return "unnamed_subquery"
	}
	return ""
}

// pivotedName is the name of a PIVOT or an UNPIVOT that has no alias. Some warehouses keep that of its input.
func (c *checker) pivotedName(n ast.Node) string {
	switch input := n.First(); {
	case c.exact:
		return c.unnamedTable()
	case input.Child(ast.Alias).Exists():
		return c.name(input.Child(ast.Alias).Child(ast.Name))
	default:
		return c.name(input.Child(ast.Path).Last())
	}
}

func (c *checker) namedTable(n ast.Node, t *table) {
	path := n.Child(ast.Path)
	t.name, t.written = c.name(path.Last()), path.Text()
	if definition := n.CTE(); definition.Exists() {
		t.relation = c.readCTE(definition)
	} else if read, found := c.Body.ReadAt(path.Span().Start); found {
		if t.relation, t.path = c.input(read), path; c.exact && strings.ContainsAny(t.written, "./") && resolve.IsFile(path.Path()) {
			t.name, t.hidden = parse.Stem(path.Path().String()), fileColumns
		} else if c.exact {
			t.hidden = rowID
		}
	} else {
		t.relation = &relation{open: true}
	}
}

func (c *checker) join(n ast.Node, left *scope) {
	c.relation(n.First(), left)
	right := &scope{outer: left, block: left.block}
	c.relation(n.First().Next(), right)

	var keys []*mergedColumn
	for _, name := range c.joinKeys(n, left, right) {
		keys = append(keys, c.mergeKey(n, name, left, right))
	}
	if on := n.Child(ast.On); on.Exists() {
		both := &scope{outer: left.outer, block: left.block, tables: append(left.tables, right.tables...), merged: append(left.merged, right.merged...)}
		c.condition(on.First(), both, Joined)
	}

	switch n.Word() {
	case "SEMI", "ANTI":
		return
	case "RIGHT SEMI", "RIGHT ANTI":
		left.tables, left.merged = right.tables, right.merged
		return
	case "LEFT":
		right.makeNullable()
	case "RIGHT":
		left.makeNullable()
	case "FULL", "POSITIONAL":
		left.makeNullable()
		right.makeNullable()
	}
	if n.Has(ast.Asof) && c.naming.asofKeepsRows {
		right.makeNullable()
	}
	left.absorb(right)
	for _, key := range keys {
		left.merged = append(slices.DeleteFunc(left.merged, func(m *mergedColumn) bool { return c.fold.Equal(m.name, key.name) }), key)
	}
}

// joinKey is a name in USING, or one that both sides of a NATURAL join have.
type joinKey struct {
	name string
	at   ast.Node
}

func (c *checker) joinKeys(n ast.Node, left, right *scope) (keys []joinKey) {
	for name := range n.Child(ast.Names).Children() {
		keys = append(keys, joinKey{c.name(name), name})
	}
	if !n.Has(ast.Natural) {
		return keys
	}
	shared := c.allColumns(left)
	for _, candidate := range shared.columns {
		if _, found := c.lookUpColumn(right, candidate.name); found {
			keys = append(keys, joinKey{candidate.name, n})
		}
	}
	if keys == nil && !shared.open && !c.allColumns(right).open {
		c.reject(n, "write the condition with ON", "the two sides of this NATURAL JOIN share no column")
	}
	return keys
}

func (c *checker) mergeKey(join ast.Node, key joinKey, left, right *scope) *mergedColumn {
	merged := &mergedColumn{lead: left.tables[0], end: int(join.Span().End)}
	side := func(s *scope, which string) binding {
		b, found := c.lookUpColumn(s, key.name)
		if !found {
			b, found = c.assumeColumn(s, key.name, true)
		}
		if !found && c.aliasRoams(s.block, key.name) { // some versions and settings take an alias for a key
			b.name = key.name
		} else if !found {
			c.reject(key.at, diag.Choices(key.name, (&scope{tables: s.tables}).visibleNames()), "the %s side of the join has no column %q", which, key.name)
			b.name = key.name
		} else if b.rival != nil && !c.naming.looseKeys {
			c.reject(key.at, "write the condition with ON", "%q is ambiguous: both %s and %s have it", key.name, b.table.name, b.rival.name)
		}
		for _, t := range s.tables {
			if t.open || c.find(t.relation, key.name) >= 0 {
				merged.tables = append(merged.tables, t)
			}
		}
		c.flow.markNamed(b.from)
		c.flow.decidesRows(Joined, b.from)
		return b
	}
	l, r := side(left, "left"), side(right, "right")
	if merged.tables == nil {
		merged.tables = left.tables[:1]
	}
	switch merged.name, merged.value = l.name, l.value; join.Word() {
	case "RIGHT":
		merged.value = r.value
	case "FULL":
		merged.value = c.unite(l.value, r.value)
		merged.is = l.is
	}
	if !c.exact && !types.Equal(l.Type, r.Type) && join.Word() != "FULL" { // it has one side's type or their common one
		if common := c.unite(l.value, r.value).Type; !types.Equal(common, merged.Type) {
			merged.Type = nil
		}
	}
	c.noteKey(join, key, merged, left, right, l, r)
	if c.sameAs == nil {
		c.sameAs = map[columnID]columnID{}
	}
	if l.is != 0 && r.is != 0 && c.canonical(l.is) != c.canonical(r.is) {
		c.sameAs[c.canonical(r.is)] = c.canonical(l.is)
	}
	return merged
}
