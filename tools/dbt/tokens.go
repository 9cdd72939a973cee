package dbt

import (
	"slices"
	"sort"
	"strings"

	"rocky/parse/dialect"
	"rocky/parse/sql"
	"rocky/tools/dbt/jinja"
)

func tokensOf(text string, syntax *dialect.Dialect, withComments bool) []sql.Token {
	lexer, tokens := sql.NewLexer(text, sql.Options{Dialect: syntax, Placeholders: true}), make([]sql.Token, 0, len(text)/8)
	for token := lexer.Next(); token.Kind != sql.EOF; token = lexer.Next() {
		if withComments || token.Kind != sql.Comment {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// tokenAt returns the index of the first token that ends after an offset.
func tokenAt(tokens []sql.Token, offset int) int {
	return sort.Search(len(tokens), func(i int) bool { return int(tokens[i].Span.End) > offset })
}

// wordAt returns a token in upper case, or "" if there is none.
func wordAt(text string, tokens []sql.Token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return strings.ToUpper(tokens[i].Span.In(text))
}

// words returns what a text means, apart from its spacing, its comments and the case of its words.
func words(text string, syntax *dialect.Dialect) (all []string) {
	for _, token := range tokensOf(text, syntax, false) {
		word := token.Span.In(text)
		if token.Kind == sql.Word {
			word = strings.ToLower(word)
		}
		all = append(all, word)
	}
	return all
}

// plainSQL drops a text's comments.
func (im *importer) plainSQL(text string) string {
	for _, token := range slices.Backward(tokensOf(text, im.syntax, true)) {
		if token.Kind == sql.Comment {
			text = text[:token.Span.Start] + " " + text[token.Span.End:]
		}
	}
	return text
}

// part is [jinja.Text.Slice] for a cut that only drops what is no SQL, and so pins nothing.
func part(text jinja.Text, start, end int) jinja.Text {
	cut := jinja.Text{String: text.String[start:end]}
	for _, m := range text.Marks {
		if _, printed := m.Origin.Data.(jinja.Printed); printed && m.Start < end && m.End > start || m.Start >= start && m.End <= end {
			cut.Marks = append(cut.Marks, jinja.Mark{Start: max(m.Start, start) - start, End: min(m.End, end) - start, Origin: m.Origin})
		}
	}
	return cut
}

// withoutEnd drops the semicolons and comments after a statement's last token.
func withoutEnd(text jinja.Text, syntax *dialect.Dialect) jinja.Text {
	for _, token := range slices.Backward(tokensOf(text.String, syntax, false)) {
		if token.Word != ";" {
			return part(text, 0, int(token.Span.End))
		}
	}
	return jinja.Text{}
}

// edit replaces a part of a text.
type edit struct {
	start, end int
	with       jinja.Text
}

// applyEdits makes edits that do not overlap. Marks around an edit stretch, and those within it go.
func applyEdits(text jinja.Text, edits []edit) jinja.Text {
	slices.SortFunc(edits, func(a, b edit) int { return b.start - a.start })
	for _, e := range edits {
		growth, marks := len(e.with.String)-(e.end-e.start), make([]jinja.Mark, 0, len(text.Marks))
		for _, m := range text.Marks {
			switch {
			case m.End <= e.start:
			case m.Start >= e.end:
				m.Start, m.End = m.Start+growth, m.End+growth
			case m.Start <= e.start && m.End >= e.end && isPrinted(m):
				m.End += growth
			default:
				continue
			}
			marks = append(marks, m)
		}
		for _, m := range e.with.Marks {
			marks = append(marks, jinja.Mark{Start: m.Start + e.start, End: m.End + e.start, Origin: m.Origin})
		}
		text = jinja.Text{String: text.String[:e.start] + e.with.String + text.String[e.end:], Marks: marks}
	}
	return text
}

func isPrinted(m jinja.Mark) bool {
	_, printed := m.Origin.Data.(jinja.Printed)
	return printed
}

// isWhole reports whether tokens close the brackets that they open, and hold no comment and no end of a statement.
func isWhole(tokens []sql.Token) bool {
	depth := 0
	for _, token := range tokens {
		if depth += token.BracketStep(); depth < 0 || token.Kind >= sql.Comment || token.Word == ";" {
			return false
		}
	}
	return depth == 0 && len(tokens) > 0
}

// closerOf returns the index of the bracket that closes the one at i, or the number of tokens.
func closerOf(tokens []sql.Token, i int) int {
	for depth := 0; i < len(tokens); i++ {
		if depth += tokens[i].BracketStep(); depth == 0 {
			break
		}
	}
	return i
}
