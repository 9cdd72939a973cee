package emit

import (
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/plan"
)

// inlinedPrefix keeps the CTE of an inlined model from hiding a source or a CTE of the same name.
const inlinedPrefix = "__rocky_"

type writer struct {
	syntax *dialect.Dialect
	text   []byte
	parts  []Placement
	// later is set for a batch after the first build. Its placeholders are left as holes.
	later bool
	holes []parse.Placeholder
}

// Query writes a query after a prefix, with its inlined models as CTEs.
// An incremental model is written as for its first build.
func Query(prefix string, q *plan.Query, syntax *dialect.Dialect, load func(*plan.Part) *parse.Body) Statement {
	w := writer{syntax: syntax}
	w.query(prefix, q, load)
	return Statement{SQL: string(w.text), Parts: w.parts}
}

func (w *writer) query(prefix string, q *plan.Query, load func(*plan.Part) *parse.Body) {
	body := load(&q.Main)
	w.text = append(make([]byte, 0, len(prefix)+len(body.SQL)+128), prefix...)
	lead := "WITH "
	for i := range q.Inlined {
		part := &q.Inlined[i]
		w.write(lead, w.syntax.Quote(inlinedPrefix+part.Model), " AS (\n")
		inlined := load(part)
		w.part(part, inlined, inlined.Query)
		w.write("\n)")
		lead = ",\n"
	}
	query := body.Outline
	if w.later && body.HasLater() {
		query = body.Later
	}
	from := func(start uint32) diag.Span { return diag.Span{Start: start, End: query.Query.End} }
	switch {
	case len(q.Inlined) == 0 && !isCommand(query, body.SQL):
		w.part(&q.Main, body, from(query.Lead))
	case query.With == parse.NoWith:
		w.write("\n")
		w.part(&q.Main, body, query.Query)
	case query.With == parse.PlainWith:
		w.write(",")
		w.part(&q.Main, body, from(query.Query.Start+uint32(len("WITH"))))
	default:
		w.write("\nSELECT * FROM (\n")
		w.part(&q.Main, body, query.Query)
		w.write("\n) AS ", inlinedPrefix, "model")
	}
}

// isCommand reports whether a query gives rows, but can be stored only as a subquery.
func isCommand(query parse.Outline, source string) bool {
	text := query.Query.In(source)
	return query.With == parse.GuardedWith && slices.ContainsFunc([]string{"DESC", "SHOW", "SUMMARIZE"}, func(word string) bool {
		return ident.EqualFold(text[:min(len(word), len(text))], word)
	})
}

func (w *writer) write(pieces ...string) {
	for _, piece := range pieces {
		w.text = append(w.text, piece...)
	}
}

// part writes a span of a model's SQL, with the names of other models and its placeholders replaced.
func (w *writer) part(part *plan.Part, body *parse.Body, span diag.Span) {
	start, from := len(w.text), span.Start
	out := diag.Rewriter{Source: body.SQL, Text: w.text}
	placeholders := placeholdersIn(span, body, w.syntax)
	copyUpTo := func(end uint32) {
		for ; len(placeholders) > 0 && placeholders[0].Span.Start < end; placeholders = placeholders[1:] {
			next := placeholders[0]
			out.Copy(diag.Span{Start: from, End: next.Span.Start})
			out.Replace(next.Span, w.placeholder(next, part, len(out.Text)))
			from = next.Span.End
		}
		out.Copy(diag.Span{Start: from, End: end})
	}
	for _, mention := range body.Mentions {
		if read := part.Reads[mention.Read]; read != (plan.Read{}) && span.Contains(mention.Span) {
			copyUpTo(mention.Span.Start)
			out.Replace(mention.Span, w.name(part, mention, body))
			from = mention.Span.End
		}
	}
	copyUpTo(span.End)
	w.text, w.parts = out.Text, append(w.parts, Placement{part.Model, diag.SpanOf(start, len(out.Text)), out.Map})
}

func placeholdersIn(span diag.Span, body *parse.Body, syntax *dialect.Dialect) []parse.Placeholder {
	return slices.DeleteFunc(body.FindPlaceholders(syntax), func(p parse.Placeholder) bool { return !span.Contains(p.Span) })
}

// placeholder returns the text for one that will stand at an offset.
func (w *writer) placeholder(p parse.Placeholder, part *plan.Part, at int) string {
	if !w.later {
		return Values{Window: part.Window}.text(p, w.syntax)
	}
	p.Span = diag.SpanOf(at, at+len(p.Name))
	w.holes = append(w.holes, p)
	return p.Name
}

func (w *writer) name(part *plan.Part, mention parse.Mention, body *parse.Body) string {
	if mention.Use == parse.Qualifier {
		return ""
	}
	read := part.Reads[mention.Read]
	last, name := read.Table.Name, ""
	switch {
	case read.Own && !w.later:
		last, name = "", "("+NoRows(part.Columns, w.syntax)+")"
	case read.Inlined != "":
		last = inlinedPrefix + read.Inlined
		name = w.syntax.Quote(last)
	default:
		name = w.syntax.QuoteTable(read.Table)
	}
	if mention.Use == parse.Argument {
		return w.syntax.String(name)
	}
	if start := mention.Span.Start; start > 0 && !strings.ContainsAny(body.SQL[start-1:start], " \t\n(,") {
		name = " " + name // FROM"orders"
	}
	if mention.Use == parse.Unaliased && !w.syntax.Case.Equal(last, mention.Name) {
		name += " AS " + w.syntax.Quote(mention.Name)
	}
	if end := mention.Span.End; int(end) < len(body.SQL) && !strings.ContainsAny(body.SQL[end:end+1], " \t\n),;") {
		name += " "
	}
	return name
}
