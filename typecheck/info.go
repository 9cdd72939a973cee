package typecheck

import (
	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/dialect"
	"rocky/typecheck/functions"
)

// Info is what an editor needs to know of one query: what each name stands for, which names can be
// seen from where, and the types. [Check] fills it in on request. Nothing of it is stored, or part of a key.
type Info struct {
	Tree *ast.Tree
	// Symbols has each after the one that it follows. The first stands for none.
	Symbols []Symbol
	// Uses has each place that names a symbol, but for those that define one.
	Uses []NameUse
	// Values has the type of each name of a column or a field, each call, and each item of a select list.
	Values map[ast.Node]functions.Value
	// Outputs has the columns of the query, and then those of the query for later runs, if there is one.
	Outputs [][]Visible
	CTEs    map[ast.Node][]Visible
	Stars   []Star
	Keys    []JoinKey

	scopes  []scopeAt
	tables  map[SymbolID]*table
	assumed map[assumption]SymbolID
	last    SymbolID // what the name that was checked last stands for
}

// SymbolID indexes [Info.Symbols]. It is 0 where nothing is known.
type SymbolID int32

// SymbolKind says how a symbol got its name.
type SymbolKind uint8

// The kinds of symbol.
const (
	NoSymbol    SymbolKind = iota
	ReadColumn             // a column of a relation that the model reads
	AliasColumn            // a column that the query names itself
	ItemColumn             // an item of a select list that passes a column on under its name
	KeyColumn              // the one column that USING makes of two
	FromTable              // an item of FROM
)

// Symbol is something that a name can stand for.
type Symbol struct {
	Kind SymbolKind
	Name string // as the warehouse stores it
	// Read is that of a ReadColumn.
	Read int32
	// Follows is the symbol whose name this one takes: if that is renamed, so is this.
	Follows SymbolID
	// At is the [ast.Name] that gives it its name, and Node is the item or the relation that holds that.
	// A ReadColumn has neither.
	At, Node ast.Node
	functions.Value
}

// NameUse is an [ast.Name] that stands for a symbol.
type NameUse struct {
	At     ast.Node
	Symbol SymbolID
}

// Visible is a column as a query sees it.
type Visible struct {
	Name string
	// Table is the name that qualifies it, if it has one.
	Table  string
	Symbol SymbolID
	At     diag.Span // what put it in its select list
	functions.Value
}

// Star is an item of a select list that stands for several columns, or the FROM of a query that has no such list.
type Star struct {
	Node    ast.Node
	Columns []Visible
	// Open is set if there may be others, and Joined if FROM has several tables.
	Open, Joined bool
}

// JoinKey is a name in USING, with the column that it is on each side.
type JoinKey struct {
	Join, At    ast.Node
	Left, Right Visible
}

// Table is an item of FROM.
type Table struct {
	Name    string
	Symbol  SymbolID
	Columns []Visible
}

// Scope is the names that can be seen from one place, the innermost first.
type Scope struct {
	Tables []Table
	// Others holds the aliases of the select list, and the parameters of lambdas.
	Others []Visible
}

type scopeAt struct {
	span  diag.Span
	scope *scope
}

// ScopeAt returns the scope of the name at an offset of the SQL, or else that of the innermost SELECT around it.
func (info *Info) ScopeAt(offset uint32) (visible Scope) {
	var best scopeAt
	for _, candidate := range info.scopes {
		if candidate.span.Contains(diag.Span{Start: offset, End: offset}) && (best.scope == nil || best.span.Contains(candidate.span)) {
			best = candidate
		}
	}
	for level := range best.scope.levels() {
		for _, t := range level.tables {
			visible.Tables = append(visible.Tables, t.visible())
		}
		for i := range level.parameters {
			visible.Others = append(visible.Others, level.parameters[i].visible(""))
		}
		for i := 0; level.aliases != nil && i < len(level.aliases.columns); i++ {
			// In the select list itself, an item sees only those before it.
			if alias := &level.aliases.columns[i]; info.Symbols[alias.symbol].Kind == AliasColumn && alias.at.End <= offset {
				visible.Others = append(visible.Others, alias.visible(""))
			}
		}
	}
	return visible
}

// Table returns the item of FROM that a symbol is.
func (info *Info) Table(id SymbolID) Table { return info.tables[id].visible() }

// Root returns the symbol from which another takes its name in the end.
func (info *Info) Root(id SymbolID) SymbolID {
	for info.Symbols[id].Follows != 0 {
		id = info.Symbols[id].Follows
	}
	return id
}

func (col *column) visible(table string) Visible {
	return Visible{Name: col.name, Table: table, Symbol: col.symbol, At: col.at, Value: col.Value}
}

func (r *relation) visible() []Visible {
	columns := make([]Visible, len(r.columns))
	for i := range r.columns {
		columns[i] = r.columns[i].visible("")
	}
	return columns
}

func (t *table) visible() Table {
	shown := Table{Name: t.name, Symbol: t.symbol, Columns: make([]Visible, len(t.columns))}
	for i := range t.columns {
		shown.Columns[i] = t.columns[i].visible(t.name)
		shown.Columns[i].Value = t.value(i).Value
	}
	return shown
}

// Functions returns the rules by which a dialect's calls are typed.
func Functions(d *dialect.Dialect) functions.Rules { return rulesFor(d) }
