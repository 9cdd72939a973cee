package dbt

import (
	"slices"
	"strings"

	"rocky/parse/ast"
	"rocky/parse/sql"
	"rocky/tools/dbt/jinja"
)

// deferredQuery is the origin of a value that a query of one row gives. The query is not run. If the value is only
// printed, the query goes in its place, and every run asks afresh as dbt does. Otherwise the unit is evaluated
// again with the real answer.
type deferredQuery struct {
	// text is the query as the template ran it, and value is one that gives just this value.
	text   string
	value  jinja.Text
	origin *jinja.Origin
	// isPart is set for the start of a value, which is text whatever the column is.
	isPart bool
}

func (e *evaluation) queryFunction(name string) any {
	return jinja.Func(func(r *jinja.Run, a jinja.Args) any {
		switch {
		case !e.execute && name == "statement":
			return ""
		case !e.execute:
			return nil
		case name == "run_query":
			return e.query(a.Need(0, "sql"))
		case name == "load_result":
			if result := e.results[textOf(a.Need(0, "name"))]; result != nil {
				return result
			}
			return nil
		}
		rows := e.query(r.Call(a.Need(len(a.Values), "caller"), jinja.Args{}))
		data := new(jinja.List)
		for _, row := range rows.rows {
			data.Items = append(data.Items, jinja.Tuple(row))
		}
		e.results[textOf(a.Get(0, "name", nil))] = jinja.DictOf("table", rows, "data", data, "response", "OK")
		return ""
	})
}

// query answers a template's query. Any other statement is kept, to run before the model as it did in dbt.
func (e *evaluation) query(statement any) table {
	text := withoutEnd(jinja.TextOf(statement), e.im.syntax)
	tokens := tokensOf(text.String, e.im.syntax, false)
	if len(tokens) == 0 {
		return table{}
	}
	if first := strings.ToUpper(tokens[0].Span.In(text.String)); !slices.Contains([]string{"SELECT", "WITH", "(", "FROM", "VALUES", "DESCRIBE", "SHOW", "SUMMARIZE"}, first) {
		e.statements = append(e.statements, text)
		return table{}
	}
	if names, single := e.singleRow(text.String); single && !e.forced[text.String] && !e.forced[""] {
		return e.deferRow(text, names)
	}
	text = e.inlineQueries(text)
	jinja.Plain(text.Value())
	if slices.ContainsFunc(e.deferred, func(q *deferredQuery) bool { return q.origin.Pinned }) {
		jinja.Fail("another query must run first")
	}
	summary := strings.Join(strings.Fields(e.im.plainSQL(text.String)), " ")
	if chars := []rune(summary); len(chars) > 100 {
		summary = string(chars[:100]) + "..."
	}
	rows, err := e.im.ask(e, text.String)
	if err != nil {
		jinja.Fail("the query `%s` has no answer: %v", summary, strings.SplitN(err.Error(), "\n", 2)[0])
	}
	if len(rows.Values) > jinja.MaxItems {
		jinja.Fail("the query `%s` gives more than %d rows", summary, jinja.MaxItems)
	}
	if e.looked = append(e.looked, "the result of `"+summary+"`"); e.later && strings.Contains(text.String, jinja.Str(e.relationOf(e.unit))) {
		e.warnings = append(e.warnings, "its later runs are written for the rows of its first build, which decide their SQL")
	}
	return e.tableOf(rows)
}

// singleRow reports whether a query's shape allows only one row, and gives its columns' names.
func (e *evaluation) singleRow(query string) (names []string, single bool) {
	tree, problems := sql.ParseQuery(query, sql.Options{Dialect: e.im.syntax})
	selection := tree.Root().Child(ast.Select)
	if problems != nil || !selection.Exists() || selection.Child(ast.GroupBy).Exists() || selection.Child(ast.Having).Exists() {
		return nil, false
	}
	single, several := !selection.Child(ast.From).Exists() && !selection.Child(ast.Where).Exists(), false
	for item := range selection.Child(ast.Items).Children() {
		item.Walk(func(n ast.Node) bool {
			function := ""
			if n.Kind() == ast.Call && !n.Child(ast.Over).Exists() {
				function = strings.ToLower(n.First().Text())
			}
			single = single || slices.Contains([]string{"min", "max", "count", "sum", "avg"}, function)
			several = several || slices.Contains([]string{"unnest", "generate_series", "explode"}, function) || n.Kind() == ast.Columns
			return n.Kind() != ast.Subquery
		})
		if names = append(names, ""); item.Kind() == ast.Aliased {
			names[len(names)-1] = e.im.syntax.Case.Stored(item.Child(ast.Name).Ident())
		}
		several = several || item.Kind() == ast.Star
	}
	return names, single && !several && (len(names) == 1 || !slices.Contains(names, ""))
}

func (e *evaluation) deferRow(text jinja.Text, names []string) table {
	var track func(value any, isPart bool) any
	track = func(value any, isPart bool) any {
		q := &deferredQuery{text: text.String, value: jinja.TextOf(value), isPart: isPart}
		q.origin = &jinja.Origin{Data: q, Prefix: func(n int) any {
			return track(jinja.Concat("select substring(cast((", value, ") as ", e.translateType("string"), "), 1, ", n, ")"), true)
		}}
		e.deferred = append(e.deferred, q)
		return jinja.Track("query_"+digestOf(q.value.String)[:12], q.origin)
	}
	row := make([]any, len(names))
	for i, name := range names {
		if len(names) == 1 {
			row[i] = track(text.Value(), false)
		} else {
			row[i] = track(jinja.Concat("select ", e.im.syntax.Quote(name), " from (", text.Value(), ") as answer"), false)
		}
	}
	unnamed := &deferredQuery{text: text.String, origin: new(jinja.Origin)}
	e.deferred = append(e.deferred, unnamed)
	return table{names, [][]any{row}, unnamed.origin}
}

// inlineQueries puts each deferred query where its value was printed, and pins those that cannot stand there.
func (e *evaluation) inlineQueries(text jinja.Text) jinja.Text {
	var tokens []sql.Token
	var edits []edit
	for _, mark := range text.Marks {
		if _, ok := mark.Origin.Data.(*deferredQuery); !ok {
			continue
		}
		if tokens == nil {
			tokens = tokensOf(text.String, e.im.syntax, false)
		}
		if placed, ok := e.place(text.String, tokens, mark); ok {
			edits = append(edits, placed)
		} else {
			mark.Origin.Pinned = true
		}
	}
	return applyEdits(text, edits)
}

// place writes a subquery for a printed value where that has the same type: in a cast, or on the right of a comparison.
func (e *evaluation) place(text string, tokens []sql.Token, mark jinja.Mark) (edit, bool) {
	q, i := mark.Origin.Data.(*deferredQuery), tokenAt(tokens, mark.Start)
	word := func(offset int) string { return wordAt(text, tokens, i+offset) }
	quoted := word(0) == "'"+strings.ToUpper(text[mark.Start:mark.End])+"'"
	inCast := word(-2) == "CAST" && word(-1) == "(" && word(1) == "AS" || word(1) == "::"
	isOperand := slices.Contains([]string{"<", "<=", ">", ">=", "=", "<>", "!=", "BETWEEN"}, word(-1)) || word(-1) == "AND" && word(-3) == "BETWEEN"
	compared := isOperand && !q.isPart && word(1) != "||"
	typed := quoted && (word(-1) == "DATE" || word(-1) == "TIMESTAMP")
	if !inCast && !compared && !typed || !quoted && len(word(0)) != mark.End-mark.Start {
		return edit{}, false
	}
	query := e.inlineQueries(q.value)
	if !quoted { // only a number is a value without quotes: a text is SQL
		schema, _ := e.im.check(query.String, e.unit, false)
		if len(schema.Columns) == 1 && schema.Columns[0].Type.Known() && !schema.Columns[0].Type.Kind.IsNumeric() {
			return edit{}, false
		}
	}
	start, with := int(tokens[i].Span.Start), jinja.Concat("(", query.Value(), ")")
	switch column := comparedColumn(text, tokens, i); {
	case typed:
		start, with = int(tokens[i-1].Span.Start), jinja.Concat("cast(", with, " as ", strings.ToLower(word(-1)), ")")
	case quoted && !inCast && column != "" && e.Target.Type == "duckdb" && tokens[min(i+1, len(tokens)-1)].Kind != sql.Operator:
		with = jinja.Concat("cast_to_type(", with, ", ", column, ")") // as a literal takes the column's type
	}
	return edit{start, int(tokens[i].Span.End), jinja.TextOf(jinja.Track(with, &jinja.Origin{Data: jinja.Printed{}}))}, true
}

// comparedColumn returns the column that is all of the left side of the comparison before a token, or "".
func comparedColumn(text string, tokens []sql.Token, right int) string {
	first := right - 2
	for wordAt(text, tokens, first-1) == "." {
		first -= 2
	}
	if first < 1 || tokens[right-1].Kind != sql.Operator || tokens[right-2].Kind != sql.Word && tokens[right-2].Kind != sql.QuotedName ||
		!slices.Contains([]string{"WHERE", "AND", "OR", "ON", "WHEN", "("}, wordAt(text, tokens, first-1)) {
		return ""
	}
	return text[tokens[first].Span.Start:tokens[right-2].Span.End]
}
