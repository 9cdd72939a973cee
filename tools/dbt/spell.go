package dbt

import (
	"slices"
	"strings"

	"rocky/parse/ident"
	"rocky/parse/sql"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// use is what a text is to the rocky project, which decides how it can name things.
type use uint8

const (
	asQuery     use = iota // it names models, functions and variables
	asHook                 // it names its table and variables
	asStatement            // it is sent as it is written
)

// speller rewrites the SQL that dbt would run as SQL that a person would keep.
type speller struct {
	*importer
	unit *unit
	use  use
	// settled holds the printed inputs that were not frozen into the text.
	settled map[*jinja.Origin]bool
}

func (im *importer) spell(u *unit, text jinja.Text, as use) string {
	s, printed := &speller{im, u, as, map[*jinja.Origin]bool{}}, text.Marks
	if as == asQuery {
		text = s.callFunctions(text)
	}
	if im.Target.Type == "duckdb" && im.options.Vendor == nil {
		var hasInput bool
		if text, hasInput = moveFiles(text, relativePath(im.options.OutputDir, im.Root().Dir)); hasInput {
			u.warn(Profile, "a variable names a file that it reads; a relative name is now taken from the rocky project's folder")
		}
	}
	text = s.nameRelations(text)
	if as != asStatement && im.options.Vendor == nil {
		text = s.nameVariables(text)
	}
	for _, mark := range printed {
		if in, ok := mark.Origin.Data.(project.Input); ok && !s.settled[mark.Origin] {
			im.freezeInput(u, in)
		}
	}
	return layOut(s.restoreComments(s.dropHints(text)), im.syntax)
}

// dottedName is a run of tokens such as a.b.c. Its parts are every other token.
type dottedName struct {
	first int
	parts ident.Path
}

func dottedNames(text string, tokens []sql.Token) (names []dottedName) {
	isName := func(i int) bool {
		return i < len(tokens) && (tokens[i].Kind == sql.Word || tokens[i].Kind == sql.QuotedName)
	}
	for i := 0; i < len(tokens); i++ {
		if !isName(i) || (i+2 >= len(tokens) || tokens[i+1].Word != ".") && !strings.HasPrefix(text[tokens[i].Span.Start:], ephemeralPrefix) {
			continue
		}
		name := dottedName{i, ident.Path{tokens[i].Ident(text)}}
		for ; isName(i+2) && tokens[i+1].Word == "."; i += 2 {
			name.parts = append(name.parts, tokens[i+2].Ident(text))
		}
		names = append(names, name)
	}
	return names
}

// nameRelations gives models their names, and shortens those of other tables.
func (s *speller) nameRelations(text jinja.Text) jinja.Text {
	tokens := tokensOf(text.String, s.syntax, false)
	names, ctes, full := dottedNames(text.String, tokens), ctesOf(text.String, tokens), 3
	if s.Target.Database() == "" {
		full = 2
	}
	var edits []edit
	var bridged []*unit
	for _, name := range names {
		length := min(len(name.parts), full)
		if strings.HasPrefix(name.parts[0].Text, ephemeralPrefix) {
			length = 1
		} else if len(name.parts) >= 3 {
			length = 3
		} else if length < full {
			continue
		}
		start, end := int(tokens[name.first].Span.Start), int(tokens[name.first+2*length-2].Span.End)
		u := s.unitAt(name.parts[:length])
		if _, own := ctes[strings.ToLower(name.parts[0].Text)]; own && length == 1 { // the manifest's SQL has it inlined
			continue
		}
		if u == nil || u.Kind == project.Seed && slices.ContainsFunc(text.Marks, func(m jinja.Mark) bool { return isInput(m, start, end) }) {
			edits = append(edits, s.shorten(text, tokens[name.first:name.first+2*length-1])...)
			continue
		}
		s.settle(text, start, end)
		written := s.syntax.QuoteWritten(u.name)
		from, hidden := ctes[strings.ToLower(u.name)]
		hidden = hidden && from <= name.first
		byAlias := !ident.EqualFold(u.table.Name, u.name) && slices.ContainsFunc(names, func(other dottedName) bool { return ident.EqualFold(other.parts[0].Text, u.table.Name) })
		switch {
		case u == s.unit && s.use == asHook:
			written = "@this"
		case u.isEphemeral() && hidden:
			if written = s.syntax.QuoteWritten(u.name + "_model"); !slices.Contains(bridged, u) {
				bridged = append(bridged, u)
			}
		case u.isEphemeral():
		case s.use != asQuery || u.Kind == project.Seed || u.err != nil || u == s.unit || hidden || byAlias:
			written = s.tableName(u)
		}
		edits = append(edits, edit{start, end, jinja.Text{String: written}})
	}
	return applyEdits(text, append(edits, s.bridge(text.String, tokens, bridged)...))
}

// settle notes that the inputs in a part of a name need no variable, as the name will follow the adapter or the model.
// It reports whether those were all: one of dbt's variables could point elsewhere.
func (s *speller) settle(text jinja.Text, start, end int) (all bool) {
	all = true
	for _, m := range text.Marks {
		if isInput(m, start, end) {
			s.settled[m.Origin] = m.Origin.Data.(project.Input).Kind != project.Variable
			all = all && s.settled[m.Origin]
		}
	}
	return all
}

func isInput(m jinja.Mark, start, end int) bool {
	_, input := m.Origin.Data.(project.Input)
	return input && m.Start < end && m.End > start
}

// ctesOf gives, for the name of each CTE, the index of the token from which it hides a table of that name.
func ctesOf(text string, tokens []sql.Token) map[string]int {
	ctes, recursive := map[string]int{}, false
	for i := 1; i+3 < len(tokens); i++ {
		before := wordAt(text, tokens, i-1)
		if recursive = recursive || before == "RECURSIVE"; before != "WITH" && before != "," && before != "RECURSIVE" {
			continue
		}
		body := i + 1
		if tokens[body].Word == "(" {
			body = closerOf(tokens, body) + 1
		}
		if wordAt(text, tokens, body) != "AS" {
			continue
		}
		for body++; wordAt(text, tokens, body) == "NOT" || wordAt(text, tokens, body) == "MATERIALIZED"; {
			body++
		}
		name := strings.ToLower(tokens[i].Ident(text).Text)
		if _, seen := ctes[name]; !seen && wordAt(text, tokens, body) == "(" {
			if ctes[name] = closerOf(tokens, body); recursive {
				ctes[name] = 0
			}
		}
	}
	return ctes
}

// bridge adds a CTE for each ephemeral model whose name one of the query's own CTEs hides.
func (s *speller) bridge(text string, tokens []sql.Token, hidden []*unit) []edit {
	if hidden == nil {
		return nil
	}
	var ctes []string
	for _, u := range hidden {
		ctes = append(ctes, s.syntax.QuoteWritten(u.name+"_model")+" as (select * from "+s.syntax.QuoteWritten(u.name)+")")
	}
	start, list := int(tokens[0].Span.Start), "with "+strings.Join(ctes, ",\n")
	if wordAt(text, tokens, 0) == "WITH" && wordAt(text, tokens, 1) != "RECURSIVE" {
		return []edit{{start, int(tokens[1].Span.Start), jinja.Text{String: list + ",\n\n"}}}
	}
	end := len(withoutEnd(jinja.Text{String: text}, s.syntax).String)
	return []edit{{end, end, jinja.Text{String: "\n) as model"}}, {start, start, jinja.Text{String: list + "\nselect * from (\n"}}}
}

// needsCatalog reports whether a name would mean something else without its first part.
func (im *importer) needsCatalog(t Table) bool {
	return t.Catalog != "" && (!ident.EqualFold(t.Catalog, im.Target.Database()) || im.Target.Type == "duckdb" && ident.EqualFold(t.Catalog, t.Schema))
}

// tableName writes the name of a unit's table.
func (s *speller) tableName(u *unit) string {
	parts := []any{u.at.Database, u.at.Schema, u.at.Identifier}
	if !s.needsCatalog(u.table) {
		parts = parts[1:]
	}
	var names []string
	for _, part := range parts {
		name := fillInputs(jinja.TextOf(part), verbatim, func(in project.Input, written string) string {
			if s.use == asStatement || s.options.Vendor != nil {
				s.freezeInput(s.unit, in)
				return written
			}
			return "@var(" + s.variables.declare(in, written) + ")"
		})
		if !strings.Contains(name, "@var(") {
			name = s.syntax.QuoteWritten(name)
		}
		names = append(names, name)
	}
	return strings.Join(names, ".")
}

// shorten drops from a table's name the target's own database, and the quotes that change nothing.
func (s *speller) shorten(text jinja.Text, tokens []sql.Token) (edits []edit) {
	span := func(i int) (int, int) { return int(tokens[i].Span.Start), int(tokens[i].Span.End) }
	isFixed := func(i int) bool {
		start, end := span(i)
		return s.options.Vendor != nil || !slices.ContainsFunc(text.Marks, func(m jinja.Mark) bool { return isInput(m, start, end) })
	}
	for i := 0; i < len(tokens); i += 2 {
		start, end := span(i)
		switch name := tokens[i].Ident(text.String); {
		case i == 0 && len(tokens) == 5 && !s.needsCatalog(Table{Catalog: name.Text, Schema: tokens[2].Ident(text.String).Text}) && s.settle(text, start, end):
			edits = append(edits, edit{start: start, end: int(tokens[2].Span.Start)})
		case isFixed(i) && name.Quoted && s.syntax.Quote(name.Text) == name.Text:
			edits = append(edits, edit{start, end, jinja.Text{String: name.Text}})
		}
	}
	return edits
}
