package parse

import (
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/dialect"
)

// SelectCTE returns a query for the rows of one of the body's CTEs, with the CTEs that it can see.
// Where several have the name it takes the outermost.
func (b *Body) SelectCTE(name string, d *dialect.Dialect) (string, error) {
	tree := b.Tree(d)
	var target ast.Node
	var names []string
	for cte := range tree.All(ast.CTE) {
		if names = append(names, cte.First().Ident().Text); strings.EqualFold(names[len(names)-1], name) {
			target = cte
		}
	}
	if target == (ast.Node{}) {
		help := diag.Choices(name, slices.Values(names))
		return "", fmt.Errorf("%s has no CTE named %q%s", b.File.Path, name, strings.TrimSuffix("; "+help, "; "))
	}
	query := "SELECT * FROM " + target.First().Text()
	for around := range tree.All(ast.Query) {
		with := around.Child(ast.With)
		if !with.Exists() || !around.Span().Contains(target.Span()) {
			continue
		}
		visible := diag.Span{Start: with.Span().Start, End: with.Span().Start}
		for cte := range with.Children() {
			if cte == target || cte.Span().End <= target.Span().Start {
				visible.End = cte.Span().End
			}
		}
		if visible.End > visible.Start {
			if strings.HasPrefix(strings.ToUpper(query), "WITH") {
				query = "SELECT * FROM (\n" + query + "\n) AS preview"
			}
			query = visible.In(b.SQL) + "\n" + query
		}
	}
	return query, nil
}

// CountCTEs returns a query for the number of rows in each of the query's outermost CTEs, in order, and then in its result.
func (b *Body) CountCTEs(d *dialect.Dialect) string {
	query, _ := b.Tree(d).Queries()
	rest, lead := query.Span(), "WITH "
	var counts []string
	count := func(label, from string) {
		counts = append(counts, fmt.Sprintf("SELECT %d AS step, %s AS cte, COUNT(*) AS row_count FROM %s", len(counts)+1, d.String(label), from))
	}
	if with := query.Child(ast.With); with.Exists() {
		rest.Start, lead = with.Span().End, with.Text()+",\n"
		for cte := range with.Children() {
			count(cte.First().Ident().Text, cte.First().Text())
		}
	}
	count("(result)", "__rocky_result")
	return lead + "__rocky_result AS (" + rest.In(b.SQL) + "\n)\n" + strings.Join(counts, " UNION ALL ") + " ORDER BY 1"
}
