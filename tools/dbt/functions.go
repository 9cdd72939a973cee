package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/ident"
	"rocky/parse/sql"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// function is a macro of the project that is just a SQL expression of its arguments.
type function struct {
	name       string
	parameters []string
	// body has a mark for each use of a parameter, whose data is its index.
	body jinja.Text
	used bool
}

type functions struct {
	tried sync.Map // from *project.Macro to what returns its function, or nil
	// called holds the name of every function that any SQL calls, which one of ours must not hide.
	called map[string]bool
}

// call is the origin of what such a macro printed.
type call struct {
	*function
	arguments []jinja.Text
}

// markCall remembers a model's own call of a macro that can be a function.
func (im *importer) markCall(m *project.Macro, definition *jinja.Macro, a jinja.Args, result any) any {
	if m.Package != im.Root() || im.options.Vendor != nil || jinja.TypeName(result) != "str" {
		return result
	}
	try, _ := im.functions.tried.LoadOrStore(m, sync.OnceValue(func() *function {
		return cmp.Or(im.tryFunction(m, definition.Parameters), im.tryFunction(m, definition.Parameters[:definition.Required()]))
	}))
	f := try.(func() *function)()
	if f == nil {
		return result
	}
	c := &call{function: f}
	for i := range f.parameters {
		argument := a.Get(i, definition.Parameters[i], definition.Default(i))
		if kind := jinja.TypeName(argument); kind != "str" && kind != "int" && kind != "float" {
			return result
		}
		c.arguments = append(c.arguments, jinja.TextOf(argument))
	}
	return jinja.Track(result, &jinja.Origin{Data: c, IsText: true})
}

// tryFunction calls a macro with stand-ins for some parameters, apart from any model.
func (im *importer) tryFunction(m *project.Macro, parameters []string) *function {
	e, f := im.newEvaluation(&unit{Node: &project.Node{Package: im.Root()}}, true), &function{name: m.Name}
	var standIns []any
	var origins []*jinja.Origin
	for i, name := range parameters {
		if im.syntax.QuoteWritten(name) != name || im.syntax.Keywords().Find(name).Barred != 0 {
			name += "_value"
		}
		origins = append(origins, &jinja.Origin{Data: i})
		f.parameters, standIns = append(f.parameters, name), append(standIns, jinja.Track(name, origins[i]))
	}
	if e.Try(func() { f.body = jinja.TextOf(e.Call(macro{e, m}, jinja.With(standIns...))).Trim() }) != nil ||
		e.Inputs(false) != nil || e.looked != nil || e.deferred != nil || e.statements != nil || len(parameters) == 0 || im.syntax.QuoteWritten(m.Name) != m.Name {
		return nil
	}
	tree, problems := sql.ParseExpression(f.body.String, im.syntax)
	if problems != nil || slices.ContainsFunc(origins, func(o *jinja.Origin) bool {
		return o.Pinned || !slices.ContainsFunc(f.body.Marks, func(m jinja.Mark) bool { return m.Origin == o })
	}) {
		return nil
	}
	for range tree.All(ast.Query) {
		return nil
	}
	columns := slices.Collect(tree.All(ast.Column))
	if !slices.EqualFunc(columns, f.body.Marks, func(column ast.Node, m jinja.Mark) bool { return column.Span() == diag.SpanOf(m.Start, m.End) }) {
		return nil
	}
	return f
}

// noteCalls gathers the names that stand before a bracket in the units' SQL.
func (im *importer) noteCalls() {
	im.functions.called = map[string]bool{}
	for range im.functions.tried.Range {
		for _, u := range im.units {
			for _, text := range []*jinja.Text{u.first, u.later} {
				if text == nil {
					continue
				}
				tokens := tokensOf(text.String, im.syntax, false)
				for i := 1; i < len(tokens); i++ {
					if tokens[i].Word == "(" {
						im.functions.called[ident.Lower(tokens[i-1].Span.In(text.String))] = true
					}
				}
			}
		}
		return
	}
}

// callFunctions writes a call where the query's tree shows that a function would mean the same as the printed text.
func (s *speller) callFunctions(text jinja.Text) jinja.Text {
	var expressions map[diag.Span]bool
	var edits []edit
	for _, mark := range text.Marks {
		c, ok := mark.Origin.Data.(*call)
		if !ok || s.functions.called[ident.Lower(c.name)] || len(edits) > 0 && mark.Start < edits[len(edits)-1].end {
			continue
		}
		if expressions == nil {
			expressions = s.namedExpressions(text.String)
		}
		printed := text.String[mark.Start:mark.End]
		start := mark.Start + len(printed) - len(strings.TrimLeft(printed, " \t\n"))
		expected, copied, whole := "", 0, true
		for _, use := range c.body.Marks {
			expected += c.body.String[copied:use.Start]
			argument := c.arguments[use.Origin.Data.(int)].String
			whole = whole && expressions[diag.SpanOf(start+len(expected), start+len(expected)+len(argument))]
			expected, copied = expected+argument, use.End
		}
		if expected += c.body.String[copied:]; !whole || strings.TrimSpace(printed) != expected || !expressions[diag.SpanOf(start, start+len(expected))] {
			continue
		}
		written := []any{c.name, "("}
		for _, argument := range c.arguments {
			written = append(written, s.withoutCalls(argument).Value(), ", ")
		}
		written[len(written)-1], c.used = ")", true
		edits = append(edits, edit{start, start + len(expected), jinja.TextOf(written...)})
	}
	return applyEdits(text, edits)
}

func (s *speller) withoutCalls(text jinja.Text) jinja.Text {
	text.Marks = slices.DeleteFunc(slices.Clone(text.Marks), func(m jinja.Mark) bool { return !isInput(m, 0, len(text.String)) })
	return text
}

// namedExpressions returns the spans of a query's expressions, less those from which a column takes its name.
func (s *speller) namedExpressions(query string) map[diag.Span]bool {
	spans := map[diag.Span]bool{}
	tree, problems := sql.ParseQuery(query, sql.Options{Dialect: s.syntax, Placeholders: true})
	if problems != nil {
		return spans
	}
	tree.Root().Walk(func(n ast.Node) bool {
		if n.Kind().IsExpression() {
			spans[n.Span()] = true
		}
		return true
	})
	for items := range tree.All(ast.Items) {
		for item := range items.Children() {
			if item.Kind() != ast.Aliased {
				maps.DeleteFunc(spans, func(span diag.Span, _ bool) bool { return item.Kind() != ast.Column && item.Span().Contains(span) })
			}
		}
	}
	return spans
}

func (im *importer) writeFunctions() {
	for _, try := range im.functions.tried.Range {
		if f := try.(func() *function)(); f != nil && f.used {
			body := layOut(jinja.Text{String: f.body.String, Marks: []jinja.Mark{{End: len(f.body.String), Origin: &jinja.Origin{Data: jinja.Printed{}}}}}, im.syntax)
			if tokens := tokensOf(body, im.syntax, true); tokens[len(tokens)-1].Kind == sql.Comment {
				body += "\n"
			}
			im.result.Counts.Functions++
			im.add("functions/"+f.name+".sql", "CREATE MACRO "+f.name+"("+strings.Join(f.parameters, ", ")+") AS\n"+body+";\n")
		}
	}
}
