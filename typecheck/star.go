package typecheck

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/dialect"
	"rocky/parse/sql"
	"rocky/typecheck/types"
)

// allColumns returns what a plain * stands for.
func (c *checker) allColumns(s *scope) *relation {
	return c.starColumns(s, s.tables, func(*table, string) bool { return false })
}

// starColumns lists the tables' columns. Where they are all of the scope's, a join key appears once.
func (c *checker) starColumns(s *scope, tables []*table, excluded func(t *table, name string) bool) *relation {
	count := 0
	for _, t := range tables {
		count += len(t.columns)
	}
	result := &relation{columns: c.newColumns(count)}
	var listed []*mergedColumn
	result.joins = len(tables) > 1
	for _, t := range tables {
		if !c.naming.keysStay && len(tables) == len(s.tables) {
			for _, m := range s.keysBefore(t) {
				if listed = append(listed, m); !excluded(m.tables[0], m.name) {
					result.columns = append(result.columns, m.column)
				}
			}
		}
		result.include(t.relation)
		result.followsRead = result.followsRead || t.followsRead
		for i := range t.columns {
			col := column{name: t.columns[i].name, value: t.value(i), symbol: t.columns[i].symbol}
			if excluded(t, col.name) {
				continue
			}
			if m := c.mergedIn(s, t, col.name); m != nil && len(tables) == len(s.tables) {
				if slices.Contains(listed, m) {
					continue
				}
				listed, col.value, col.symbol = append(listed, m), m.value, m.symbol
			} else if m != nil && c.naming.keysLeaveTables {
				continue
			}
			result.columns = append(result.columns, col)
		}
	}
	return result
}

func (c *checker) mergedIn(s *scope, t *table, name string) *mergedColumn {
	for _, m := range s.merged {
		if c.fold.Equal(m.name, name) && slices.Contains(m.tables, t) {
			return m
		}
	}
	return nil
}

// noteStar records the first * that passes a read's columns on.
func (r *relation) noteStar(star ast.Node, followsRead bool) {
	if followsRead && r.star == (diag.Span{}) {
		r.star, r.followsRead = star.Span(), true
	}
}

// star expands an [ast.Star].
func (c *checker) star(n ast.Node, s *scope) *relation {
	if n.Has(ast.Computed) && (!n.First().Kind().IsExpression() || c.exact) {
		result := &relation{open: true, openFrom: c.muteWhile(func() value { return c.opaque(n, s) }).from}
		result.include(c.allColumns(s))
		return result
	}
	tables, known := c.starTables(n, s)
	if !known {
		return &relation{open: true}
	}
	exclusions := slices.Collect(n.Child(ast.Exclude).Children())
	used := make([]bool, len(exclusions))
	result := c.starColumns(s, tables, func(t *table, name string) (excluded bool) {
		for i, path := range exclusions {
			if c.namesColumn(path, t, name) {
				used[i], excluded = true, true
				c.noteExclusion(path, t, name)
			}
		}
		return excluded
	})
	for i, path := range exclusions {
		if !used[i] && path.Len() > 1 && !c.exact { // it may name a field, whose struct then has another type
			c.forgetType(result, path)
		} else if !used[i] && !result.open && (c.exact || !c.mayHave(result, c.name(path.Last()))) {
			c.reject(path, diag.DidYouMean(c.name(path.Last()), s.visibleNames()), "there is no column %q to exclude", path.Path())
		}
	}
	for item := range n.Child(ast.Replace).Children() {
		c.replace(item, s, result)
	}
	c.renameStarColumns(n.Child(ast.Rename), result)
	return result
}

// forgetType makes unknown the type of each column that a part of the path names.
func (c *checker) forgetType(r *relation, path ast.Node) {
	for part := range path.Children() {
		if i := c.find(r, c.name(part)); i >= 0 {
			r.columns[i].Type = nil
		}
	}
}

// starTables returns the tables of *, of t.*, or the one that the fields of struct.* make.
func (c *checker) starTables(n ast.Node, s *scope) (tables []*table, known bool) {
	path := n.Child(ast.Path)
	if n.Has(ast.Computed) {
		return c.fieldsTable(c.expr(n.First(), s)), true
	}
	if !path.Exists() {
		if len(s.tables) == 0 && c.Dialect != dialect.ClickHouse { // which reads system.one
			c.reject(n, "", "* needs a FROM clause")
		}
		return s.tables, len(s.tables) > 0
	}
	for _, t := range s.tables {
		if c.fold.Equal(t.name, c.name(path.Last())) && (c.exact || path.Len() == 1 || t.path.Exists() && c.qualifies(t, path.First(), path.Last())) {
			c.noteQualifier(path.Last(), t)
			return []*table{t}, true
		}
	}
	b, found := c.lookUp(path.First(), path.Child(ast.None), s)
	if !found {
		c.reject(path, diag.Choices(c.name(path.Last()), s.tableNames()), "there is no table named %q here", path.Path())
	}
	if !found || c.exact && (!b.Type.Is(types.Struct) || b.fields.Exists()) {
		return nil, false
	}
	c.flow.markNamed(b.from)
	for part := b.fields; part.Exists(); part = part.Next() {
		b.value = c.field(b.value, part)
	}
	return c.fieldsTable(b.value), true
}

// fieldsTable returns the one table whose columns are the fields of a value.
func (c *checker) fieldsTable(v value) []*table {
	if !v.Type.Is(types.Struct) {
		return []*table{{relation: &relation{open: true, openFrom: c.computed(v.from, 0)}}}
	}
	return []*table{{relation: &relation{columns: c.fieldColumns(v, 1)}}}
}

// namesColumn reports whether a path of EXCLUDE means the column of t that has the given name.
func (c *checker) namesColumn(path ast.Node, t *table, name string) bool {
	if !c.fold.Equal(c.name(path.Last()), name) {
		return false
	}
	parts := path.Path()
	if len(parts) == 3 && !c.qualifies(t, path.First(), path.First().Next()) {
		return false
	}
	return len(parts) == 1 || c.fold.Equal(c.fold.Stored(parts[len(parts)-2]), t.name)
}

func (c *checker) replace(item ast.Node, s *scope, result *relation) {
	expression, alias := splitItem(item)
	replacement := column{name: c.name(alias), value: c.expr(expression, s)}
	switch i := slices.IndexFunc(result.columns, func(col column) bool { return c.fold.Equal(col.name, replacement.name) }); {
	case i >= 0:
		c.noteReplacement(item, &replacement, &result.columns[i])
		result.columns[i] = replacement
	case result.open:
		result.columns = append(result.columns, replacement)
	default:
		c.reject(alias, diag.DidYouMean(replacement.name, names(result.columns)), "there is no column %q to replace", replacement.name)
	}
}

func (c *checker) renameStarColumns(n ast.Node, result *relation) {
	before := slices.Collect(names(result.columns))
	for path := n.First(); path.Exists(); path = path.Next().Next() {
		for i, name := range before {
			if !c.fold.Equal(name, c.name(path.Last())) {
				continue
			}
			if path.Len() > 1 && slices.IndexFunc(before, func(other string) bool { return c.fold.Equal(other, name) }) != i {
				result.open = true // which of the two is renamed depends on the qualifier
				continue
			}
			c.noteUse(path.Last(), &result.columns[i])
			result.columns[i].name = c.name(path.Next())
			c.noteAlias(&result.columns[i], path.Next(), path)
		}
	}
}

// expandItem handles an item of a select list that stands for several columns, and reports whether it was one.
func (c *checker) expandItem(expression, alias ast.Node, s *scope, result *relation) bool {
	var expanded *relation
	source := c.findColumns(expression)
	pattern := source.First()
	switch bare := expression.Unwrap(); {
	case bare.Kind() == ast.Star:
		expanded = c.star(bare, s)
	case bare.Kind() == ast.Binary && bare.First().Kind() == ast.Star:
		expanded, pattern = c.starLike(bare, s), bare.First().Next()
	case source.Exists():
		mentioned := len(c.mentions) // a REPLACE in it counts only where the expression uses the result
		expanded = c.columnsOf(source, s)
		c.mentions = c.mentions[:mentioned]
		for i := range expanded.columns {
			current := expanded.columns[i]
			s.expanding = &current
			expanded.columns[i].value = c.expr(expression, s)
		}
		s.expanding = nil
	default:
		return false
	}
	if alias.Exists() {
		c.applyAlias(c.name(alias), pattern, expanded)
	}
	c.addExpanded(expression, expanded, s, result)
	return true
}

func (c *checker) addExpanded(at ast.Node, expanded *relation, s *scope, result *relation) {
	result.include(expanded)
	result.noteStar(at, expanded.followsRead)
	c.noteExpansion(at, expanded, s)
	for _, col := range expanded.columns {
		col.at = at.Span()
		c.mention(s, col.is, at)
		result.columns = append(result.columns, col)
	}
}

// applyAlias names expanded columns. In the alias, \0 is the column's name and \1 a group of the pattern.
func (c *checker) applyAlias(alias string, argument ast.Node, expanded *relation) {
	pattern := regexp.MustCompile(`(?s).*`)
	if argument.Kind() == ast.String {
		if compiled, err := regexp.Compile(sql.StringValue(argument)); err == nil {
			pattern = compiled
		}
	}
	for i := range expanded.columns {
		col := &expanded.columns[i]
		groups, name := append(pattern.FindStringSubmatch(col.name), make([]string, 10)...), strings.ReplaceAll(alias, `\0`, col.name)
		for group := 1; group < 10; group++ {
			name = strings.ReplaceAll(name, `\`+strconv.Itoa(group), groups[group])
		}
		col.name = name
	}
}

// findColumns returns the COLUMNS(...) that repeats an expression, if it has one.
func (c *checker) findColumns(expression ast.Node) ast.Node {
	found := expression.Child(ast.None)
	if c.hasColumns {
		expression.Walk(func(n ast.Node) bool {
			if n.Kind() == ast.Columns && !n.Has(ast.Unpacked) && !found.Exists() {
				found = n
			}
			return n.Kind() != ast.Query && n.Kind() != ast.Unpack && n.Kind() != ast.Columns
		})
	}
	return found
}

// eachExpansion calls check once, or once for each column that the expression's COLUMNS(...) stands for.
func (c *checker) eachExpansion(expression ast.Node, s *scope, check func()) {
	source := c.findColumns(expression)
	if !source.Exists() {
		check()
		return
	}
	for _, col := range c.columnsOf(source, s).columns {
		s.expanding = &col
		check()
	}
	s.expanding = nil
}

// columnsOf expands an [ast.Columns]. It evaluates stars, patterns and lists of names, and leaves the rest open.
func (c *checker) columnsOf(n ast.Node, s *scope) *relation {
	switch argument := n.First().Unwrap(); {
	case argument.Kind() == ast.Star:
		return c.star(argument, s)
	case argument.Kind() == ast.Binary && argument.First().Kind() == ast.Star:
		return c.starLike(argument, s)
	case argument.Kind() == ast.String:
		return c.matching(argument, c.allColumns(s), sql.StringValue(argument), true)
	case argument.Kind() == ast.List && !slices.ContainsFunc(slices.Collect(argument.Children()), func(item ast.Node) bool { return item.Kind() != ast.String }):
		all := c.allColumns(s)
		all.columns = slices.DeleteFunc(all.columns, func(col column) bool {
			return !slices.ContainsFunc(slices.Collect(argument.Children()), func(item ast.Node) bool { return c.fold.Equal(sql.StringValue(item), col.name) })
		})
		all.followsRead = false
		return all
	}
	return &relation{open: true, openReads: c.allColumns(s).openReads}
}

// starLike expands * LIKE 'pattern' and its kin.
func (c *checker) starLike(n ast.Node, s *scope) *relation {
	all, argument := c.star(n.First(), s), n.First().Next()
	if argument.Kind() != ast.String || argument.Next().Exists() {
		return &relation{open: true, openReads: all.openReads}
	}
	pattern := sql.StringValue(argument)
	switch n.Word() {
	case "LIKE", "ILIKE":
		if pattern = strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(pattern)); n.Word() == "ILIKE" {
			pattern = "(?i)" + pattern
		}
	case "SIMILAR TO":
	default:
		return &relation{open: true, openReads: all.openReads}
	}
	return c.matching(n, all, "^(?s:"+pattern+")$", !n.Has(ast.Not))
}

func (c *checker) matching(at ast.Node, all *relation, pattern string, keep bool) *relation {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return &relation{open: true, openReads: all.openReads}
	}
	all.columns = slices.DeleteFunc(all.columns, func(col column) bool { return compiled.MatchString(col.name) != keep })
	if len(all.columns) == 0 && !all.open {
		c.reject(at, "", "no column matches this pattern")
		all.open = true
	}
	return all
}
