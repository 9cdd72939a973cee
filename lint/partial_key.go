package lint

import (
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/ident"
)

// partialKey is P003. A join on part of a model's unique key gives each row on the left once for every
// value of the other parts, and a sum over the result is then too large.
//
// Bad, where the key of prices is plan and currency:
//
//	SELECT SUM(price) FROM subscriptions AS s JOIN prices AS p ON p.plan = s.plan
//
// Good:
//
//	SELECT SUM(price) FROM subscriptions AS s JOIN prices AS p ON p.plan = s.plan AND p.currency = s.currency
func partialKey(in *Inputs) diag.List {
	if in.Keyed == nil || in.Body.Broken {
		return nil
	}
	var problems []diag.Problem
	for selection := range in.Body.Tree(in.Settings.Dialect).All(ast.Select) {
		selection.Child(ast.From).Walk(func(join ast.Node) bool {
			if join.Kind() == ast.Join && multiplies(join) {
				problems = append(problems, in.checkJoin(join, selection)...)
			}
			return join.Kind() == ast.From || join.Kind() == ast.Join
		})
	}
	return in.Body.Report(problems)
}

// Keyed is a model that the one being linted reads, and that has a unique key of several columns.
type Keyed struct {
	Read int32
	Name string
	Keys [][]string // all that it declares
}

func multiplies(join ast.Node) bool {
	return slices.Contains([]string{"INNER", "LEFT", "RIGHT", "FULL"}, join.Word()) && !join.Has(ast.Natural) && !join.Has(ast.Asof)
}

func (in *Inputs) checkJoin(join, selection ast.Node) []diag.Problem {
	joined := join.First().Next()
	read, isRead := in.Body.ReadAt(throughCopies(joined).Child(ast.Path).Span().Start)
	i := slices.IndexFunc(in.Keyed, func(k Keyed) bool { return k.Read == read })
	if joined.Kind() != ast.Table || !isRead || i < 0 {
		return nil
	}
	name := joined.Child(ast.Alias).Child(ast.Name)
	if !name.Exists() {
		name = joined.Child(ast.Path).Last()
	}
	inJoin := columnsOf(name, join.Child(ast.On), join.Child(ast.Names))
	narrowed := append(columnsOf(name, selection.Child(ast.Where), selection.Child(ast.Qualify)), inJoin...)
	var problems []diag.Problem
	for _, key := range in.Keyed[i].Keys {
		missing := slices.DeleteFunc(slices.Clone(key), func(column string) bool { return slices.Contains(narrowed, ident.Lower(column)) })
		if len(missing) == 0 {
			return nil
		}
		if problems == nil && slices.ContainsFunc(key, func(column string) bool { return slices.Contains(inJoin, ident.Lower(column)) }) {
			problems = append(problems, diag.Problem{
				Code: diag.PartialKey, Span: joined.Child(ast.Path).Span(),
				Message: fmt.Sprintf("the join leaves out %s, and %s is unique by %s", strings.Join(missing, " and "), in.Keyed[i].Name, strings.Join(key, ", ")),
				Help:    "a row can match several: add the rest of the key, or allow it with -- rocky-allow: " + string(diag.PartialKey),
			})
		}
	}
	return problems
}

// throughCopies follows a table's name through each CTE that is only SELECT * FROM another.
func throughCopies(table ast.Node) ast.Node {
	query := table.CTE().Child(ast.Query)
	selection := query.First()
	item, from := selection.Child(ast.Items), selection.Child(ast.From)
	if query.Len() != 1 || selection.Len() != 2 || item.Len() != 1 || item.Text() != "*" || from.Len() != 1 || from.First().Span().Start >= table.Span().Start {
		return table
	}
	return throughCopies(from.First())
}

// columnsOf returns, in lower case, the columns that some clauses name and that may be those of a table.
func columnsOf(table ast.Node, clauses ...ast.Node) (columns []string) {
	for _, clause := range clauses {
		clause.Walk(func(n ast.Node) bool {
			switch n.Kind() {
			case ast.Name: // of USING
				columns = append(columns, ident.Lower(n.Ident().Text))
			case ast.Column:
				if path := n.Path(); len(path) == 1 || ident.EqualFold(path[len(path)-2].Text, table.Ident().Text) {
					columns = append(columns, ident.Lower(path.Last().Text))
				}
			}
			return n.Kind() != ast.Column && n.Kind() != ast.Path
		})
	}
	return columns
}
