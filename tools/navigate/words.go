package navigate

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"rocky/artifacts/diag"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/parse/sql"
)

// InName reports whether a character can be part of a name without quotes.
func InName(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func startsWithName(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return InName(r)
}

func endsInName(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return InName(r)
}

// WordAt returns the name that an offset is in, or at either end of. It is empty if there is none.
func WordAt(text string, offset uint32) diag.Span {
	return diag.SpanOf(len(strings.TrimRightFunc(text[:offset], InName)), len(text)-len(strings.TrimLeftFunc(text[offset:], InName)))
}

// Mentions reports whether a text has a word, case aside.
func Mentions(text, word string) bool {
	text, word = ident.Lower(text), ident.Lower(word)
	for at := 0; word != ""; at++ {
		next := strings.Index(text[at:], word)
		if next < 0 {
			break
		}
		if at += next; !endsInName(text[:at]) && !startsWithName(text[at+len(word):]) {
			return true
		}
	}
	return false
}

// Tokens splits a part of a text, comments included. The DSL's names, brackets and comments are those of SQL,
// and its strings come as strings or as quoted names.
func Tokens(text string, part diag.Span, d *dialect.Dialect) (tokens []sql.Token) {
	lexer := sql.NewLexer(text[:part.End], sql.Options{Dialect: d, Placeholders: true})
	lexer.Seek(int(part.Start))
	for token := lexer.Next(); token.Kind != sql.EOF; token = lexer.Next() {
		tokens = append(tokens, token)
	}
	return tokens
}

// Query returns the part of the file after any front matter.
func (d *Document) Query() diag.Span {
	query := diag.SpanOf(0, len(d.File.Text))
	if front, found := d.FrontMatter(); found {
		closer, _, _ := strings.Cut(d.File.Text[front.Span.End:], "\n")
		query.Start = front.Span.End + uint32(len(closer))
	}
	return query
}

// Tokens splits the query as the file has it.
func (d *Document) Tokens() []sql.Token {
	if d.IsDSL() {
		return Tokens(d.File.Text, d.Query(), dialect.DuckDB)
	}
	return Tokens(d.File.Text, d.Query(), d.Build.Project.Settings.Dialect)
}

// NamesIn returns where a part of a text has a name, other than as that of a function.
func NamesIn(text string, part diag.Span, name string, d *dialect.Dialect) (spans []diag.Span) {
	tokens := Tokens(text, part, d)
	for i, token := range tokens {
		called := i+1 < len(tokens) && tokens[i+1].Word == "("
		if (token.Kind == sql.Word || token.Kind == sql.QuotedName) && !called && ident.EqualFold(token.Ident(text).Text, name) {
			spans = append(spans, token.Span)
		}
	}
	return spans
}
