package emit

import (
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/parse/sql"
	"rocky/plan"
)

// Template is a statement with holes for what is known only as its step runs.
type Template struct {
	SQL   string
	Holes []parse.Placeholder // in the order of SQL
}

// Values is what fills the holes for one batch.
type Values struct {
	Window plan.Window
	// Filter is the condition that a row is new. If it is empty, every row is.
	Filter string
}

func (v Values) text(hole parse.Placeholder, syntax *dialect.Dialect) string {
	bound := v.Window.Start
	switch hole.Name {
	case parse.IncrementalFilter:
		if v.Filter == "" {
			return "(1 = 1)"
		}
		return "(" + v.Filter + ")"
	case parse.EndDate:
		bound = v.Window.End
	}
	if hole.Quoted {
		return bound
	}
	return "(" + timestamp(bound, syntax) + ")"
}

func timestamp(text string, syntax *dialect.Dialect) string { return syntax.Timestamp(text) }

// Fill returns the statement to send, and the way back from it to the template.
func (t *Template) Fill(values Values, syntax *dialect.Dialect) (string, diag.SourceMap) {
	out, from := diag.Rewriter{Source: t.SQL}, uint32(0)
	for _, hole := range t.Holes {
		out.Copy(diag.Span{Start: from, End: hole.Span.Start})
		out.Replace(hole.Span, values.text(hole, syntax))
		from = hole.Span.End
	}
	out.Copy(diag.SpanOf(int(from), len(t.SQL)))
	return string(out.Text), out.Map
}

// Code implements [artifacts.Value].
func (t *Template) Code(c *artifacts.Codec) {
	c.String(&t.SQL)
	artifacts.Slice(c, &t.Holes, func(hole *parse.Placeholder, c *artifacts.Codec) {
		c.String(&hole.Name)
		hole.Span.Code(c)
		c.Bool(&hole.Quoted)
	})
}

// FillText fills the placeholders in a piece of a model's SQL, as a first build would.
func FillText(text string, window plan.Window, syntax *dialect.Dialect) string {
	body := &parse.Body{SQL: text, Placeholders: true}
	filled, _ := (&Template{text, body.FindPlaceholders(syntax)}).Fill(Values{Window: window}, syntax)
	return filled
}

// fillThis puts a table's name for each @this outside the strings, quoted names and comments of some statements.
func fillThis(statements []string, target ident.Table, syntax *dialect.Dialect) (filled []string) {
	for _, statement := range statements {
		var out strings.Builder
		lexer, from := sql.NewLexer(statement, sql.Options{Dialect: syntax, Placeholders: true}), uint32(0)
		for token := lexer.Next(); token.Kind != sql.EOF; token = lexer.Next() {
			if token.Kind == sql.Placeholder && token.Word == config.This {
				out.WriteString(statement[from:token.Span.Start] + syntax.QuoteTable(target))
				from = token.Span.End
			}
		}
		filled = append(filled, out.String()+statement[from:])
	}
	return filled
}
