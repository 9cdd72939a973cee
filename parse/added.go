package parse

import (
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/dialect"
)

// addedColumns returns the select items that a model's config adds to its query.
func addedColumns(settings *config.Model, d *dialect.Dialect) (items []string) {
	for _, key := range settings.SurrogateKeys {
		// These are the values of dbt_utils.generate_surrogate_key, so that keys join across both tools.
		items = append(items, d.Hash(d.QuoteAllWritten(key.Columns), "-", "_dbt_utils_surrogate_key_null_")+" AS "+d.QuoteWritten(key.Name))
	}
	if settings.Strategy.Type == config.Snapshot {
		items = append(items, versionItems(settings.Strategy, d)...)
	}
	return items
}

// versionItems returns the columns that say when a snapshot's new version starts. Its window starts at the time of the run.
func versionItems(s *config.Strategy, d *dialect.Dialect) []string {
	from, columns := "CAST("+StartDate+" AS TIMESTAMP)", s.VersionColumns()
	if s.Layout != config.DbtLayout {
		return []string{from + " AS " + columns.From, "CAST(NULL AS TIMESTAMP) AS " + columns.To, "TRUE AS " + columns.IsCurrent}
	}
	if s.UpdatedAt != "" {
		from = d.QuoteWritten(s.UpdatedAt)
	}
	id := d.Hash(append(d.QuoteAllWritten(s.UniqueKey), from), "|", "")
	return []string{id + " AS " + columns.ID, from + " AS " + columns.Updated, from + " AS " + columns.From, "NULLIF(" + from + ", " + from + ") AS " + columns.To}
}

// addColumns wraps the query in one that has more columns. Every later stage then sees them as the model's own.
func (b *Body) addColumns(query diag.Span, items []string) {
	out, opening := diag.Rewriter{Source: b.SQL}, diag.Span{Start: query.Start, End: query.Start + 1}
	out.Copy(diag.Span{End: query.Start})
	out.Replace(opening, "SELECT *, "+strings.Join(items, ", ")+" FROM (\n")
	shift := uint32(len(out.Text)) - query.Start
	out.Copy(query)
	out.Replace(opening, "\n) AS __rocky_rows")
	shiftAfter := uint32(len(out.Text)) - query.End
	out.Copy(diag.SpanOf(int(query.End), len(b.SQL)))
	for i := range b.Inlined {
		switch span := &b.Inlined[i].Span; {
		case span.Start >= query.End:
			span.Start, span.End = span.Start+shiftAfter, span.End+shiftAfter
		case span.Start >= query.Start:
			span.Start, span.End = span.Start+shift, span.End+shift
		}
	}
	b.rewrite(string(out.Text), out.Map)
}
