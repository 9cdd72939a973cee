package typecheck

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"rocky/parse/ast"
)

// groupKeys is what GROUP BY lists.
type groupKeys struct {
	columns     map[columnID]bool
	expressions []ast.Node
	// items is the select list, once a key has named an expression in it.
	items []ast.Node
	// hasSets is set for ROLLUP, CUBE and GROUPING SETS. unsure is set if a key is not known.
	hasSets, unsure bool
}

func (c *checker) groupBy(n, items ast.Node, s *scope, result *relation, keys *groupKeys) {
	for key := range n.Children() {
		if key.Kind() == ast.Grouping || key.Kind() == ast.Row {
			keys.hasSets = keys.hasSets || key.Kind() == ast.Grouping
			c.groupBy(key, items, s, result, keys)
			continue
		}
		output, isOutput := c.outputAt(key, result)
		if bare := key.Unwrap(); bare.Kind() == ast.Star {
			isOutput = true
		} else if !isOutput && bare.Kind() == ast.Column {
			if b, found := c.lookUp(bare.First(), bare.Child(ast.None), s); found && !b.fields.Exists() && b.level == s {
				if output = b.alias; b.rival != nil && !c.exact {
					output = c.findAlias(s, b.name)
				}
				isOutput = output != nil
				c.noteUse(bare.Last(), output)
			}
		}
		if !isOutput {
			c.eachExpansion(key, s, func() { c.addKey(keys, c.expr(key, s), key) })
		} else if output == nil {
			keys.unsure = true
		} else if output.aggregated && c.exact {
			c.reject(key, "", "GROUP BY cannot name %q, which holds an aggregate or a window function", output.name)
		} else {
			c.addKey(keys, output.value, keys.expressionOf(output, items))
		}
	}
}

func (c *checker) addKey(keys *groupKeys, v value, expression ast.Node) {
	if c.flow.decidesRows(Grouped, v.from); v.is != 0 {
		if keys.columns == nil {
			keys.columns = map[columnID]bool{}
		}
		keys.columns[c.canonical(v.is)] = true
	} else {
		keys.expressions = append(keys.expressions, expression)
	}
}

// expressionOf returns that of the item which made an output.
func (keys *groupKeys) expressionOf(output *column, items ast.Node) ast.Node {
	if keys.items == nil {
		keys.items = append(slices.Collect(items.Children()), items.Child(ast.None))
	}
	i := sort.Search(len(keys.items)-1, func(i int) bool { return keys.items[i].Span().End >= output.at.End })
	expression, _ := splitItem(keys.items[i])
	return expression
}

// canonical returns one ID for the columns that USING made one.
func (c *checker) canonical(id columnID) columnID {
	for c.sameAs[id] != 0 {
		id = c.sameAs[id]
	}
	return id
}

// checkGrouping reports each column that a grouped query reads outside its keys and aggregates.
func (c *checker) checkGrouping(n, order ast.Node, s *scope, mentions []mention, keys *groupKeys) {
	var matcher *keyMatcher
	for _, m := range mentions {
		if m.block != s.block || m.clause < havingClause || keys.columns[c.canonical(m.column)] {
			continue
		}
		if matcher == nil {
			matcher = c.newKeyMatcher(mentions, keys)
		}
		if matcher.covers(n, m) || matcher.covers(order, m) {
			continue
		}
		name := c.columnName(m.column, s)
		if keys.columns == nil && keys.expressions == nil {
			c.reject(m.at, fmt.Sprintf("add GROUP BY %s, or write any_value(%[1]s)", name), "%q stands outside an aggregate, in a query that has no GROUP BY", name)
		} else {
			c.reject(m.at, fmt.Sprintf("add it to GROUP BY, or write any_value(%s)", name), "%q is neither in GROUP BY nor inside an aggregate", name)
		}
	}
}

func (c *checker) columnName(id columnID, s *scope) string {
	for _, t := range s.tables {
		if i := int(id - t.firstID); 0 <= i && i < len(t.columns) {
			return t.columns[i].name
		}
	}
	return "rowid"
}

// keyMatcher compares expressions with the keys, as the warehouse does: by their printed form, with columns resolved.
type keyMatcher struct {
	*checker
	resolved map[ast.Node]mention
	printed  map[string]bool
	// inKeys holds the columns that a key reads. One that a key we cannot print reads is true, and forgiven.
	inKeys map[columnID]bool
	isKey  map[ast.Node]bool
}

func (c *checker) newKeyMatcher(mentions []mention, keys *groupKeys) *keyMatcher {
	k := &keyMatcher{c, map[ast.Node]mention{}, map[string]bool{}, map[columnID]bool{}, map[ast.Node]bool{}}
	for _, m := range mentions {
		k.resolved[m.at] = m
	}
	for _, key := range keys.expressions {
		text, sure := k.print(key)
		k.printed[text], k.isKey[key] = true, true
		key.Walk(func(n ast.Node) bool {
			if m, found := k.resolved[n]; found {
				k.inKeys[c.canonical(m.column)] = k.inKeys[c.canonical(m.column)] || !sure
			}
			return true
		})
	}
	return k
}

func (k *keyMatcher) print(n ast.Node) (text string, sure bool) {
	resolved := true
	text, sure = k.rules.ColumnName(n, func(name ast.Node) string {
		m, found := k.resolved[name]
		if resolved = resolved && found; !found {
			return strings.ToLower(name.Text())
		}
		return "#" + strconv.Itoa(int(k.canonical(m.column))) + k.fieldSuffixes[name]
	})
	// A column can stand where the printer does not pass it on, as in x.lower().
	n.Walk(func(part ast.Node) bool {
		_, found := k.resolved[part]
		resolved = resolved && (!found || part.Kind() == ast.Column) && part.Kind() != ast.Subquery
		return resolved
	})
	return text, sure && resolved
}

// covers reports whether an expression under n that holds the mention is a key.
func (k *keyMatcher) covers(n ast.Node, m mention) bool {
	forgiven, inKey := k.inKeys[k.canonical(m.column)]
	for inKey && !forgiven && n.Exists() {
		if !n.Span().Contains(m.at.Span()) {
			n = n.Next()
			continue
		}
		if n.Kind().IsExpression() {
			text, sure := k.print(n)
			if k.isKey[n] || k.printed[text] || n == m.at && k.hasPrefix(text) || !sure && n.Kind() != ast.Subquery {
				return true
			}
		}
		n = n.First()
	}
	return forgiven
}

// hasPrefix finds s.a for s.a.b.
func (k *keyMatcher) hasPrefix(path string) bool {
	for dot := strings.LastIndexByte(path, '.'); dot > 0; dot = strings.LastIndexByte(path[:dot], '.') {
		if k.printed[path[:dot]] {
			return true
		}
	}
	return false
}
