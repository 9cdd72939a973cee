package dbt

import (
	"rocky/parse"
	"rocky/parse/dialect"
	"rocky/parse/sql"
	"rocky/tools/dbt/jinja"
	"slices"
	"strings"
)

// moveFiles puts a folder before the relative names of the files that DuckDB reads. It also reports whether
// an input gives the start of any name, which it cannot move.
func moveFiles(text jinja.Text, folder string) (moved jinja.Text, hasInput bool) {
	var edits []edit
	tokens, inList := tokensOf(text.String, dialect.DuckDB, false), false
	for i, token := range tokens {
		if inList = inList && token.Word != "]"; token.Kind != sql.String || token.Word != "" {
			continue
		}
		word := func(offset int) string { return wordAt(text.String, tokens, i+offset) }
		reads := func(offset int) bool {
			return word(offset+1) == "(" && (strings.HasPrefix(word(offset), "READ_") || strings.HasSuffix(word(offset), "_SCAN") || word(offset) == "ST_READ")
		}
		inList = inList || word(-1) == "[" && reads(-3)
		start, name := int(token.Span.Start)+1, text.String[token.Span.Start+1:token.Span.End-1]
		isFile := inList || reads(-2) || (word(-1) == "FROM" || word(-1) == "JOIN") && parse.HasDataExtension(name)
		if isFile && !strings.Contains(name, ":") && !strings.HasPrefix(name, "/") && !strings.HasPrefix(name, "~") {
			if slices.ContainsFunc(text.Marks, func(m jinja.Mark) bool { return isInput(m, start, start+1) }) {
				hasInput = true
				continue
			}
			edits = append(edits, edit{start, start, jinja.Text{String: dialect.DuckDB.Escape(folder + "/")}})
		}
	}
	return applyEdits(text, edits), hasInput
}

// inProject returns a query that finds its files from any working folder.
func (im *importer) inProject(query string) string {
	moved, _ := moveFiles(jinja.Text{String: query}, im.Root().Dir)
	return moved.String
}
