package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/sql"
	"rocky/tools/driver"
	"rocky/tools/navigate"
	"rocky/typecheck"
	"rocky/typecheck/functions"
	"rocky/typecheck/types"
)

// cursorName stands in for the name that is being written, so that the parser says what can stand there.
const cursorName = "rocky_cursor"

// The keywords that are offered, with _ for a space.
const (
	leadingKeywords   = "select with from distinct case cast not exists null true false interval"
	followingKeywords = `as from where and or group_by order_by having qualify limit join left_join right_join full_join cross_join on using
		union_all is_null is_not_null in between like when then else end over partition_by asc desc select`
	commonTypes = "bigint boolean date decimal double integer interval json smallint time timestamp timestamptz uuid varchar"
)

func (c *completer) inSQL(start uint32) {
	before, qualifier, ok := c.tokensBefore(start, true)
	if !ok {
		return
	}
	c.quote = c.build.Project.Settings.Dialect.Quote
	draft, offset := c.probe(start)
	last := ""
	if len(before) > 0 {
		last = before[len(before)-1].Word
	}
	holder := func(kind ast.Kind) ast.Node { return navigate.Innermost(draft.Info.Tree, kind, offset) }
	scope := draft.Info.ScopeAt(offset)
	switch {
	case holder(ast.Column).Exists() || holder(ast.Exclude).Exists() || holder(ast.Call).First().Span().Contains(diag.Span{Start: offset, End: offset + 1}):
		c.offerExpression(scope, qualifier)
	case holder(ast.Table).Child(ast.Path).Span().Contains(diag.Span{Start: offset, End: offset + 1}) || last == "FROM" || last == "JOIN":
		c.offerCTEs(draft.Info.Tree, offset, qualifier)
		c.offerRelations(qualifier)
	case holder(ast.TypeName).Exists():
		c.offerKeywords(protocol.CompletionItemKindTypeParameter, commonTypes)
	case holder(ast.Join).Child(ast.Names).Span().Contains(diag.Span{Start: offset, End: offset + 1}):
		c.offerKeys(scope)
	case last == "AS":
	case qualifier != nil || len(before) == 0 || expectsValue(before[len(before)-1]):
		c.offerExpression(scope, qualifier)
	default:
		c.offerKeywords(protocol.CompletionItemKindKeyword, followingKeywords)
	}
}

func expectsValue(after sql.Token) bool {
	return after.Kind == sql.Operator && after.Word != "*" || slices.Contains(strings.Fields("( , SELECT DISTINCT WHERE AND OR NOT ON BY HAVING QUALIFY WHEN THEN ELSE"), after.Word)
}

// probe drafts the query with a name at the cursor, and returns where that is in the SQL. While the query
// does not parse and the name sees no table, it tries closing what the author has not closed yet.
func (c *completer) probe(start uint32) (draft *driver.Draft, offset uint32) {
	head, tail, unclosed := c.text[:c.word.Start]+cursorName, c.text[c.word.End:], 0
	for _, token := range navigate.Tokens(head+tail, diag.SpanOf(int(start), len(head+tail)), c.build.Project.Settings.Dialect) {
		unclosed += token.BracketStep()
	}
	repairs := [][2]string{{}}
	for here := min(unclosed, 4); here >= 0 && unclosed > 0; here-- {
		repairs = append(repairs, [2]string{strings.Repeat(")", here), "\n" + strings.Repeat(")", unclosed-here)})
	}
	for _, repair := range append(repairs, [2]string{" THEN 1 END"}, [2]string{" END"}) {
		tried := c.build.Draft(diag.File{Path: c.file.Path, Text: head + repair[0] + tail + repair[1]})
		at := uint32(max(0, strings.Index(tried.Body.SQL, cursorName)))
		if !tried.Body.Broken || navigate.Innermost(tried.Info.Tree, ast.Column, at).Exists() && tried.Info.ScopeAt(at).Tables != nil {
			return tried, at
		}
		if draft == nil {
			draft, offset = tried, at
		}
	}
	return draft, offset
}

func (c *completer) offerKeywords(kind protocol.CompletionItemKind, words string) {
	for word := range strings.FieldsSeq(words) {
		c.offerWords(kind, c.inTypedCase(strings.ReplaceAll(word, "_", " ")))
	}
}

func (c *completer) offerExpression(scope typecheck.Scope, qualifier []string) {
	if qualifier != nil {
		c.offerColumns(c.membersOf(scope, qualifier))
		return
	}
	fold, owners := c.build.Project.Settings.Dialect.Case, map[string]int{}
	for _, table := range scope.Tables {
		for _, column := range table.Columns {
			owners[fold.Key(column.Name)]++
		}
	}
	for _, table := range scope.Tables {
		for i, column := range table.Columns {
			if owners[fold.Key(column.Name)] == 1 || table.Name == "" {
				c.offerColumns(table.Columns[i : i+1])
			} else if c.listFor(column.Name) != nil { // alone it would be ambiguous
				list := c.listFor(column.Name)
				*list = append(*list, item{column.Name, c.columnDetail(column), c.quote(table.Name) + "." + c.quote(column.Name), protocol.CompletionItemKindField})
			}
		}
	}
	c.offerColumns(scope.Others)
	for _, table := range scope.Tables {
		c.offer(item{table.Name, "table", c.quote(table.Name), protocol.CompletionItemKindVariable})
	}
	c.offerKeywords(protocol.CompletionItemKindKeyword, leadingKeywords)
	c.offerFunctions()
}

// membersOf returns the columns of a table, or the fields of a struct, that a dotted name leads to.
func (c *completer) membersOf(scope typecheck.Scope, path []string) []typecheck.Visible {
	fold, members := c.build.Project.Settings.Dialect.Case, scope.Others
	for _, table := range scope.Tables {
		members = slices.Concat(members, table.Columns)
	}
	for i, part := range path[:min(len(path), 3)] {
		if t := slices.IndexFunc(scope.Tables, func(table typecheck.Table) bool { return fold.Equal(table.Name, part) }); t >= 0 {
			members, path = scope.Tables[t].Columns, path[i+1:]
			break
		}
	}
	for _, part := range path {
		i := slices.IndexFunc(members, func(column typecheck.Visible) bool { return fold.Equal(column.Name, part) })
		if i < 0 || !members[i].Type.Is(types.Struct) {
			return nil
		}
		fields := members[i].Type.Fields
		members = make([]typecheck.Visible, len(fields))
		for n, field := range fields {
			members[n] = typecheck.Visible{Name: field.Name, Value: functions.Value{Type: field.Type}}
		}
	}
	return members
}

// offerKeys lists the columns that more than one table has.
func (c *completer) offerKeys(scope typecheck.Scope) {
	seen := map[string]bool{}
	for _, table := range scope.Tables {
		for _, column := range table.Columns {
			key := c.build.Project.Settings.Dialect.Case.Key(column.Name)
			if column.Table = ""; seen[key] {
				c.offerColumns([]typecheck.Visible{column})
			}
			seen[key] = true
		}
	}
}

// offerCTEs lists those that end before an offset, in the queries around it.
func (c *completer) offerCTEs(tree *ast.Tree, offset uint32, qualifier []string) {
	for query := range tree.All(ast.Query) {
		with := query.Child(ast.With)
		for cte := range with.Children() {
			visible := cte.Span().End <= offset || with.Has(ast.Recursive) && cte.Span().Start <= offset
			if cte.Kind() == ast.CTE && visible && qualifier == nil && offset <= query.Span().End {
				c.offer(item{cte.First().Ident().Text, "CTE", cte.First().Text(), protocol.CompletionItemKindInterface})
			}
		}
	}
}
