package typecheck

import (
	"slices"
	"strconv"
	"strings"

	"rocky/parse/ast"
	"rocky/typecheck/types"
)

// selectBody checks an [ast.Select] with the ORDER BY of its query, which sees the same tables.
func (c *checker) selectBody(n, order ast.Node, outer *scope) *relation {
	s, firstMention := newScope(outer, n, fromClause), len(c.mentions)
	c.from(n.Child(ast.From), s)
	c.noteScope(n, s)
	if !c.exact && strings.Contains(n.Child(ast.Where).Text(), "(+)") { // an outer join in the old style
		s.makeNullable()
	}
	groups, b := n.Child(ast.GroupBy), s.block
	b.grouped = groups.First().Exists() && !groups.Child(ast.Grouping).Exists()

	result := c.selectList(n, s)
	c.clause(n.Child(ast.Where), whereClause, s)
	b.clause = groupClause
	keys := groupKeys{unsure: groups.Has(ast.All)}
	c.groupBy(groups, n.Child(ast.Items), s, result, &keys)
	c.clause(n.Child(ast.Having), havingClause, s)
	if qualify := n.Child(ast.Qualify); qualify.Exists() {
		if c.clause(qualify, qualifyClause, s); b.windowCalls == 0 && c.exact {
			c.reject(qualify, "filter with WHERE or HAVING", "QUALIFY needs a window function, here or in the select list")
		}
	}
	b.clause = orderClause
	for key := range n.Child(ast.Distinct).Children() {
		c.flow.decidesRows(Grouped, c.sortKey(key, s, result).from)
	}
	if distinct := n.Child(ast.Distinct); distinct.Exists() && distinct.Len() == 0 {
		c.flow.decidesRows(Grouped, c.originOfAll(result))
	}
	for key := range order.Children() {
		c.flow.decidesRows(Sorted, c.sortKey(key.First(), s, result).from)
	}
	c.modifiers(n, s)

	if (groups.Exists() || b.aggregates > 0 || n.Child(ast.Having).Exists()) && !keys.unsure && c.exact {
		c.checkGrouping(n, order, s, c.mentions[firstMention:], &keys)
	}
	c.dropMentions(firstMention, b)
	for i := 0; keys.hasSets && i < len(result.columns); i++ { // a set that leaves a key out has NULL for it
		result.columns[i].NotNull = false
	}
	return c.selectAs(n.Word(), result)
}

func (c *checker) selectList(n ast.Node, s *scope) *relation {
	s.block.clause = selectClause
	items := n.Child(ast.Items)
	result := &relation{columns: c.newColumns(items.Len())}
	if !items.Exists() {
		c.addExpanded(n.Child(ast.From), c.allColumns(s), s, result)
	}
	s.aliases = result
	for item := range items.Children() {
		calls, first := s.block.aggregates+s.block.windowCalls, len(result.columns)
		if c.item(item, s, result); item.Kind() == ast.Aliased && c.inDSL {
			c.refuseShadow(item, result)
		}
		for i := first; i < len(result.columns) && s.block.aggregates+s.block.windowCalls > calls; i++ {
			result.columns[i].aggregated = true
		}
	}
	return result
}

// refuseShadow reports a derived column whose name * has taken. Later steps would see the new value, and readers the old.
func (c *checker) refuseShadow(item ast.Node, result *relation) {
	_, alias := splitItem(item)
	earlier := result.columns[:max(0, len(result.columns)-1)]
	if name := c.name(alias); slices.ContainsFunc(earlier, func(col column) bool { return c.fold.Equal(col.name, name) }) {
		c.reject(alias, "to replace it, list the columns with select first; or choose another name", "there is a column named %q already", name)
		result.columns = earlier
	}
}

// selectAs applies BigQuery's SELECT AS STRUCT and SELECT AS VALUE.
func (c *checker) selectAs(word string, result *relation) *relation {
	if word == "" {
		return result
	}
	whole := c.wholeRow(&table{relation: result})
	if word == "VALUE" && len(result.columns) == 1 {
		whole = result.columns[0].value
	}
	if result.open {
		whole.Type = nil
	}
	result.index = nil
	result.value = &whole
	if word == "VALUE" {
		if result.open = whole.Type == nil; whole.Type.Is(types.Struct) {
			result.columns = c.fieldColumns(whole, 1)
		} else if result.open {
			result.columns, result.openFrom = nil, whole.from
		}
	}
	return result
}

// splitItem returns an item's expression, and its alias if it has one.
func splitItem(item ast.Node) (expression, alias ast.Node) {
	if item.Kind() == ast.Aliased {
		return item.Find(ast.Kind.IsExpression), item.Child(ast.Name)
	}
	return item, item.Child(ast.None)
}

// item adds the columns of one item of a select list to result.
func (c *checker) item(item ast.Node, s *scope, result *relation) {
	expression, alias := splitItem(item)
	if c.expandItem(expression, alias, s, result) {
		return
	}
	col, bare := column{at: item.Span()}, expression.Unwrap()
	if c.naming.roamingAliases {
		s.block.defining = c.name(alias)
		defer func() { s.block.defining = "" }()
	}
	if bare.Kind() == ast.Column {
		before := c.rejections
		col.value, col.name = c.columnValue(bare, s)
		// A misspelled output leaves open what it was meant to be, so that its readers are not blamed too.
		result.open = result.open || c.rejections > before && !alias.Exists()
	} else if col.value = c.expr(expression, s); c.exact && bare == c.unnested.call && c.spread(bare, &col.value, result) {
		return
	}
	if !c.exact && !alias.Exists() && c.generate(item, col.value, result) {
		return
	}
	switch {
	case alias.Exists():
		col.name, col.at = c.name(alias), alias.Span()
	case bare.Kind() == ast.Position && col.is != 0:
		col.name = c.columnName(col.is, s)
	case bare.Kind() == ast.Pseudo || bare.Kind() == ast.Column && !c.exact: // only DuckDB prefers the table's spelling
		col.name = c.name(bare.Last())
	case bare.Kind() != ast.Column:
		var known bool
		col.name, known = c.rules.ColumnName(bare, nil)
		if result.unnamed = result.unnamed || !known; !known && !c.exact {
			col.name = ""
		}
	}
	if c.Info != nil {
		c.noteItem(item, &col)
	}
	result.columns = append(result.columns, col)
}

func (c *checker) clause(n ast.Node, which clause, s *scope) {
	s.block.clause = which
	c.condition(n.First(), s, Filtered)
}

// condition checks an expression that decides which rows are kept.
func (c *checker) condition(n ast.Node, s *scope, role Role) {
	if n.Exists() {
		c.eachExpansion(n, s, func() { c.flow.decidesRows(role, c.expr(n, s).from) })
	}
}

// modifiers follows the columns that a dialect's own clauses read. Their name rules are not known.
func (c *checker) modifiers(n ast.Node, s *scope) {
	for modifier := range n.Children() {
		if modifier.Kind() == ast.Modifier {
			c.flow.decidesRows(Filtered, c.muteWhile(func() value { return c.opaque(modifier, s) }).from)
		}
	}
}

// sortKey checks a key of ORDER BY or DISTINCT ON, where a name means an output before it means a column.
func (c *checker) sortKey(n ast.Node, s *scope, result *relation) (v value) {
	bare := n.Unwrap()
	if bare.Kind() == ast.Collate {
		bare = bare.First()
	}
	output, isOutput := c.outputAt(bare, result)
	if bare.Kind() == ast.Column && bare.Len() == 1 {
		output = c.findAlias(s, c.name(bare.First()))
		c.noteUse(bare.First(), output)
	}
	switch {
	case output != nil:
		return output.value
	case !isOutput && bare.Kind() != ast.Star:
		c.eachExpansion(n, s, func() { v.from = c.flow.join(Direct, v.from, c.expr(n, s).from) })
	}
	return v
}

// outputAt resolves a key that is a number. The column is nil if it cannot be known.
func (c *checker) outputAt(n ast.Node, result *relation) (output *column, isPosition bool) {
	if n = n.Unwrap(); n.Kind() == ast.Position {
		n = n.First()
	}
	if n.Kind() != ast.Number {
		return nil, false
	}
	switch position, err := strconv.Atoi(n.Text()); {
	case err != nil || result.open:
	case position < 1 || position > len(result.columns):
		c.reject(n, "", "there is no column %d: the query has %d", position, len(result.columns))
	default:
		output = &result.columns[position-1]
	}
	return output, true
}
