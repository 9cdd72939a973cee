package dbt

import (
	"strings"

	"rocky/parse/sql"
	"rocky/tools/dbt/jinja"
)

// dropHints removes the comments that only told dbt what to build first. The sidecar says that.
func (s *speller) dropHints(text jinja.Text) jinja.Text {
	if !strings.Contains(text.String, "depends_on:") {
		return text
	}
	var edits []edit
	for _, token := range tokensOf(text.String, s.syntax, true) {
		if token.Kind == sql.Comment && strings.HasPrefix(strings.TrimLeft(token.Span.In(text.String), "- "), "depends_on:") {
			edits = append(edits, edit{int(token.Span.Start), int(token.Span.End), jinja.Text{String: " "}})
		}
	}
	return applyEdits(text, edits)
}

// restoreComments turns the template's own comments into those of SQL, unless they are Jinja that was set aside.
func (s *speller) restoreComments(text jinja.Text) jinja.Text {
	var tokens []sql.Token
	var edits []edit
	seen := map[jinja.Comment]bool{"": true}
	for _, mark := range text.Marks {
		comment, ok := mark.Origin.Data.(jinja.Comment)
		if !ok || seen[comment] || jinja.IsTemplate(string(comment)) {
			continue
		}
		if seen[comment] = true; tokens == nil {
			tokens = tokensOf(text.String, s.syntax, true)
		}
		if i := tokenAt(tokens, mark.Start-1); i < len(tokens) && int(tokens[i].Span.Start) < mark.Start && (int(tokens[i].Span.End) > mark.Start || tokens[i].Kind >= sql.Comment) {
			continue
		}
		rest, _, _ := strings.Cut(text.String[mark.Start:], "\n")
		written := "/* " + strings.NewReplacer("/*", "/ *", "*/", "* /").Replace(string(comment)) + " */ "
		if rest == "" && !strings.Contains(string(comment), "\n") {
			written = "-- " + string(comment)
		}
		if mark.Start > 0 && !strings.Contains(" \t\n", text.String[mark.Start-1:mark.Start]) {
			written = " " + written
		}
		if len(edits) > 0 && edits[len(edits)-1].start == mark.Start {
			edits[len(edits)-1].with.String += "\n" + written
		} else {
			edits = append(edits, edit{mark.Start, mark.Start, jinja.Text{String: written}})
		}
	}
	return applyEdits(text, edits)
}
