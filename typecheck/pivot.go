package typecheck

import (
	"slices"
	"strings"

	"rocky/parse/ast"
	"rocky/parse/sql"
	"rocky/typecheck/functions"
	"rocky/typecheck/types"
)

// pivot checks both forms of PIVOT. Where the values are not listed, the data decides the columns.
func (c *checker) pivot(n ast.Node, outer *scope) *relation {
	s := newScope(outer, n, fromClause)
	defer c.dropMentions(len(c.mentions), s.block)
	c.relation(n.First(), s)
	source := c.allColumns(s)
	s.block.clause = selectClause

	var consumed []string
	consume := func(expression ast.Node) value {
		consumed = c.appendColumnNames(consumed, expression)
		return c.expr(expression, s)
	}
	labels, listed := []pivotValue{{written: n.Child(ast.None)}}, c.naming.pivotColumn != nil
	for on := range n.Children() {
		if on.Kind() == ast.PivotOn {
			c.flow.decidesRows(Grouped, consume(on.First()).from)
			values, known := c.pivotLabels(on.Child(ast.Items))
			labels, listed = combine(labels, values), listed && known && len(labels)*len(values) <= maxPivotColumns
			if query := on.Child(ast.Query); query.Exists() {
				c.query(query, outer)
			}
		}
		if !listed {
			labels = nil
		}
	}
	cells := c.pivotCells(n.Child(ast.Items), consume)

	result := &relation{open: !listed}
	if groups := n.Child(ast.GroupBy); groups.Exists() {
		for name := range groups.First().Children() {
			v, spelled := c.pathValue(name, name, name.Next(), s)
			result.columns = append(result.columns, column{name: spelled, value: v, at: name.Span(), symbol: c.lastNamed()})
		}
	} else {
		result.include(source)
		result.columns = c.without(source.columns, consumed)
	}
	for _, label := range labels {
		for _, cell := range cells {
			name, known := c.naming.pivotColumn(label, cell.name, len(cells))
			if cell.name = name; !known {
				cell.name, result.unnamed, result.open = "", true, result.open || c.naming.anonymous
			}
			result.columns = append(result.columns, cell)
		}
	}
	if !n.Child(ast.PivotOn).Exists() {
		result.open = true
	}
	return result
}

// maxPivotColumns is DuckDB's pivot_limit.
const maxPivotColumns = 100_000

// pivotCells returns the aggregates, each named as it is after a value's label.
func (c *checker) pivotCells(aggregates ast.Node, consume func(ast.Node) value) (cells []column) {
	if !aggregates.Exists() {
		return []column{{value: typed(types.Of(types.BigInt), 0)}}
	}
	for item := range aggregates.Children() {
		expression, alias := splitItem(item)
		cell := column{value: consume(expression), at: item.Span()}
		if cell.NotNull = false; alias.Exists() {
			cell.name = c.name(alias)
		} else if aggregates.Len() > 1 && c.exact {
			cell.name, _ = c.rules.ColumnName(expression, nil)
		}
		cells = append(cells, cell)
	}
	return cells
}

func (c *checker) pivotLabels(values ast.Node) (labels []pivotValue, known bool) {
	for item := range values.Children() {
		expression, alias := splitItem(item)
		label, ok := c.pivotLabel(expression)
		if alias.Exists() {
			label, expression, ok = c.name(alias), item.Child(ast.None), true
		}
		if !ok {
			return nil, false
		}
		labels = append(labels, pivotValue{label, expression})
	}
	return labels, values.Exists()
}

func (c *checker) pivotLabel(n ast.Node) (label string, known bool) {
	switch n.Kind() {
	case ast.String:
		return sql.StringValue(n), sql.StringValue(n) != ""
	case ast.Number:
		return n.Text(), true
	case ast.Column:
		return c.name(n.Last()), true
	case ast.Constant:
		return "NULL", n.Word() == "NULL"
	case ast.Row:
		for part := range n.Children() {
			text, ok := c.pivotLabel(part)
			if !ok {
				return "", false
			}
			label = joinNames(label, text)
		}
		return label, true
	}
	return "", false
}

// combine joins each prefix with each suffix.
func combine(prefixes, suffixes []pivotValue) (joined []pivotValue) {
	for _, prefix := range prefixes {
		for _, suffix := range suffixes {
			joined = append(joined, pivotValue{joinNames(prefix.label, suffix.label), suffix.written})
		}
	}
	return joined
}

func (c *checker) appendColumnNames(names []string, expression ast.Node) []string {
	expression.Walk(func(n ast.Node) bool {
		if n.Kind() == ast.Column {
			names = append(names, c.name(n.Last()))
		}
		return true
	})
	return names
}

func (c *checker) without(columns []column, names []string) []column {
	gone := map[string]bool{}
	for _, name := range names {
		gone[c.fold.Key(name)] = true
	}
	return slices.DeleteFunc(columns, func(col column) bool { return gone[c.fold.Key(col.name)] })
}

// unpivot checks both forms of UNPIVOT.
func (c *checker) unpivot(n ast.Node, outer *scope) *relation {
	s := newScope(outer, n, fromClause)
	defer c.dropMentions(len(c.mentions), s.block)
	c.relation(n.First(), s)
	result := c.allColumns(s)

	label, valueNames, items := "name", []string{"value"}, n.Child(ast.Items)
	if into := n.Child(ast.Into); into.Exists() {
		label, valueNames = c.name(into.First()), c.nameList(into.Child(ast.Names))
	} else if on := n.Child(ast.UnpivotOn); on.Exists() {
		label, valueNames, items = c.name(on.First().First()), c.nameList(n.Child(ast.Names)), on.Child(ast.Items)
	}

	var consumed []string
	values := make([]column, 0, len(valueNames))
	stack := func(position int, v value) {
		if position < len(values) {
			values[position].value = c.unite(values[position].value, v)
		} else if position < len(valueNames) {
			values = append(values, column{name: valueNames[position], value: v})
		}
	}
	for item := range items.Children() {
		expression, _ := splitItem(item)
		if expression.Kind() == ast.Row {
			for position, part := range slices.Collect(expression.Children()) {
				stack(position, c.expr(part, s))
			}
			consumed = c.appendColumnNames(consumed, expression)
			continue
		}
		stacked := &relation{}
		if expression.Kind() == ast.String { // it names a column
			b, found := c.lookUpColumn(s, sql.StringValue(expression))
			stacked.columns, stacked.open = []column{{name: b.name, value: b.value}}, !found
		} else {
			c.item(expression, s, stacked)
		}
		if stacked.open {
			return &relation{open: true, openReads: result.openReads}
		}
		for _, col := range stacked.columns {
			stack(0, col.value)
			consumed = append(consumed, col.name)
		}
		consumed = c.appendColumnNames(consumed, expression)
	}
	result.open = result.open || len(values) < len(valueNames)
	at := 0
	if c.naming.labelLast {
		at = len(values)
	}
	result.columns = append(c.without(result.columns, consumed), slices.Insert(values, at, column{name: label, value: c.unpivotLabel(items)})...)
	return result
}

// unpivotLabel is the column of names. Outside DuckDB an alias can be a number.
func (c *checker) unpivotLabel(items ast.Node) value {
	if c.exact {
		return notNull(types.Varchar)
	}
	if _, alias := splitItem(items.First()); alias.Exists() && strings.Trim(alias.Text(), "-0123456789") == "" {
		return notNull(types.BigInt)
	}
	return value{Value: functions.Value{Type: c.form(functions.LabelForm).Type, NotNull: true}}
}

func (c *checker) nameList(n ast.Node) (list []string) {
	for name := range n.Children() {
		list = append(list, c.name(name))
	}
	return list
}
