package lsp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/tools/navigate"
	"rocky/typecheck"
	"rocky/typecheck/functions"
	"rocky/typecheck/lineage"
	"rocky/typecheck/types"
)

// How much of a list a hover shows.
const (
	columnsShown   = 60
	originsShown   = 5
	overloadsShown = 8
)

func hover(r *request, _ *protocol.HoverParams) (any, error) {
	s, found := r.subject()
	var parts []string
	switch {
	case !found:
		s.Span, parts = r.aboutStar(s.Doc)
	case s.Kind == navigate.Column:
		parts = r.aboutColumn(s)
	case s.Kind == navigate.Function:
		parts = r.aboutFunction(s)
	case s.Kind == navigate.Relation:
		parts = r.aboutRelation(s)
	case s.Kind == navigate.CTE:
		parts = []string{"CTE " + code(s.Node.First().Text()), r.listVisible(s.Doc.Info.CTEs[s.Node])}
	case s.Kind == navigate.Table:
		parts = []string{code(s.Doc.Info.Symbols[s.Symbol].Node.Text()), r.listVisible(s.Doc.Info.Table(s.Symbol).Columns)}
	}
	if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) == 0 {
		return nil, nil
	}
	return &protocol.Hover{Contents: markdown(strings.Join(parts, "\n\n")), Range: new(r.rangeOf(s.Span))}, nil
}

func markdown(text string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}

// fence returns more backticks than a text has in a row, so that the text stays text.
func fence(text, shortest string) string {
	for strings.Contains(text, shortest) {
		shortest += "`"
	}
	return shortest
}

func code(text string) string {
	const longest = 80
	if text = strings.Join(strings.Fields(text), " "); len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	if ticks := fence(text, "`"); len(ticks) > 1 {
		return ticks + " " + text + " " + ticks
	}
	return "`" + text + "`"
}

func block(lines ...string) string {
	if len(lines) == 0 {
		return ""
	}
	text := strings.Join(lines, "\n")
	return fence(text, "```") + "sql\n" + text + "\n" + fence(text, "```")
}

// spell returns "" for a type that is not known.
func (r *request) spell(t *types.Type) string {
	if t == nil {
		return ""
	}
	spelled, _ := typecheck.Spell(t, r.build.Project.Settings.Dialect)
	return spelled
}

// typeOf is the short form, for lists.
func (r *request) typeOf(v functions.Value) string {
	if v.NotNull {
		return strings.TrimSpace(r.spell(v.Type) + " NOT NULL")
	}
	return r.spell(v.Type)
}

func (r *request) listVisible(columns []typecheck.Visible) string {
	var rows []string
	for _, column := range columns[:min(len(columns), columnsShown)] {
		rows = append(rows, strings.TrimSpace(r.build.Project.Settings.Dialect.Quote(column.Name)+" "+r.typeOf(column.Value)))
	}
	if len(columns) > columnsShown {
		rows = append(rows, fmt.Sprintf("-- and %d more", len(columns)-columnsShown))
	}
	return block(rows...)
}

func visibleOf(schema *typecheck.Schema) []typecheck.Visible {
	columns := make([]typecheck.Visible, len(schema.Columns))
	for i, column := range schema.Columns {
		columns[i] = typecheck.Visible{Name: column.Name, Value: functions.Value{Type: column.Type, NotNull: column.NotNull}}
	}
	return columns
}

func (r *request) aboutStar(d *navigate.Document) (at diag.Span, parts []string) {
	for i := 0; d != nil && d.Info != nil && i < len(d.Info.Stars); i++ {
		star := &d.Info.Stars[i]
		if _, at, verbatim := d.Written(star.Node); verbatim && star.Node.Kind() == ast.Star && at.Start <= r.at && r.at <= at.End {
			return at, []string{r.listVisible(star.Columns)}
		}
	}
	return at, nil
}

func (r *request) aboutRelation(s navigate.Subject) []string {
	var heading, intent string
	var schema *typecheck.Schema
	if s.IsGlobal {
		schema = navigate.SchemaOf(r.build, s.Global.Relation)
	} else {
		schema = s.Doc.Reads[s.Read].Schema
	}
	switch {
	case s.IsGlobal && !s.Global.IsSource:
		m := r.build.Models[s.Global.Index]
		if heading, intent = fmt.Sprintf("Model %s, %s", code(m.Name), m.Strategy), r.build.Notes(s.Global.Index).Intent; !m.IsEphemeral() {
			heading += ", built as " + code(m.Target.String())
		}
	case s.IsGlobal:
		source := &r.build.Graph.Sources[s.Global.Index]
		heading, intent = "Source "+code(source.Written), cmp.Or(r.build.Config.Sources[source.Relation.Name.Name], new(config.Source)).Description
	default:
		heading = "Source " + code(s.Doc.Model.Reads[s.Read].String())
	}
	parts := []string{heading, intent, r.listVisible(visibleOf(schema))}
	if schema.Open {
		parts = append(parts, "Not all of its columns are known.")
	}
	return parts
}

func (r *request) aboutColumn(s navigate.Subject) []string {
	column := typecheck.Visible{Name: s.Global.Name}
	if s.Doc != nil {
		column = typecheck.Visible{Name: s.Name.Ident().Text, Value: s.Doc.Info.Values[s.Name]}
	} else {
		columns := visibleOf(navigate.SchemaOf(r.build, s.Global.Relation))
		column = columns[slices.IndexFunc(columns, func(c typecheck.Visible) bool { return c.Name == s.Global.Name })]
	}
	heading := r.build.Project.Settings.Dialect.QuoteWritten(column.Name) + " " + r.typeOf(column.Value)
	if r.spell(column.Type) == "" {
		heading += " -- its type is not known"
	} else if !column.NotNull {
		heading += " -- nullable"
	}
	parts := []string{block(strings.Replace(heading, "  --", " --", 1))}
	if !s.IsGlobal {
		return parts
	}
	graph := r.build.Lineage()
	name := func(c lineage.Column) string { return code(graph.Name(c.Relation) + "." + c.Name) }
	notes := graph.Describe(s.Global)
	parts = append(parts, cmp.Or(notes.Description.Text, r.contractDescription(s.Global)))
	if notes.Classification.Text != "" {
		parts = append(parts, "Classified as "+code(notes.Classification.Text))
	}
	origin := "Column " + name(s.Global)
	if origins := originsOf(graph, s.Global); origins != nil {
		var names []string
		for _, c := range origins[:min(len(origins), originsShown)] {
			names = append(names, name(c))
		}
		if origin += ", from " + strings.Join(names, ", "); len(origins) > originsShown {
			origin += fmt.Sprintf(" and %d more", len(origins)-originsShown)
		}
	}
	return append(parts, origin)
}

// originsOf returns the columns furthest upstream that a column's values are made from.
func originsOf(graph *lineage.Graph, c lineage.Column) (origins []lineage.Column) {
	if c.IsSource {
		return nil
	}
	edges, fed := graph.Upstream(c).Edges, map[lineage.Column]bool{}
	for _, edge := range edges {
		fed[edge.To] = true
	}
	for _, edge := range edges {
		if !edge.IsCondition() && !fed[edge.From] {
			fed[edge.From], origins = true, append(origins, edge.From)
		}
	}
	return origins
}

func (r *request) contractDescription(c lineage.Column) string {
	if c.IsSource || r.build.Contract(c.Index) == nil {
		return ""
	}
	file, _ := r.build.Read(r.build.Contract(c.Index).Path) // the build has its findings
	contract, _ := config.ParseContract(file)
	for i := 0; contract != nil && i < len(contract.Columns); i++ {
		if ident.EqualFold(contract.Columns[i].Name, c.Name) {
			return contract.Columns[i].Description
		}
	}
	return ""
}

func (r *request) aboutFunction(s navigate.Subject) []string {
	var rows []string
	for _, m := range s.Macros {
		rows = append(rows, "CREATE MACRO "+m.Span.In(m.File.Text))
	}
	if rows != nil {
		return []string{block(rows...)}
	}
	name := s.Span.In(r.text)
	overloads := r.overloads(name)
	for _, parameters := range overloads[:min(len(overloads), overloadsShown)] {
		rows = append(rows, name+"("+strings.Join(parameters, ", ")+")")
	}
	if len(overloads) > overloadsShown {
		rows = append(rows, fmt.Sprintf("-- and %d more", len(overloads)-overloadsShown))
	}
	if result := r.typeOf(s.Doc.Info.Values[s.Node]); result != "" {
		return []string{block(rows...), "Here it gives " + code(result)}
	}
	return []string{block(rows...)}
}
