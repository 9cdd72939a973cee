package emit

import (
	"strings"

	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
)

// Settled returns the parts of a model's table and of a fresh build of it that ought to be equal, each as it can stand after FROM.
// They leave out what the next run would bring anyway. window is the finished partitions, if the model has any.
func Settled(stored, rebuilt ident.Table, s *config.Strategy, window plan.Window, d Dialect) (before, after string) {
	syntax := d.Syntax()
	before, after = syntax.QuoteTable(stored), syntax.QuoteTable(rebuilt)
	where := func(table, condition string) string {
		return "(SELECT * FROM " + table + " AS stored WHERE " + condition + ")"
	}
	switch {
	case s.IsPartitioned():
		return where(before, (&Increment{Increment: plan.Increment{Strategy: *s}}).within(window, d)), after
	case s.Type == config.Snapshot:
		return where(before, s.VersionColumns().To+" IS NULL"), after
	case s.Type != config.Incremental:
		return before, after
	}
	column := syntax.QuoteWritten(s.TimestampColumn)
	latest := "(SELECT MAX(" + column + ") FROM " + before + ")"
	loaded := where(after, column+" IS NULL OR "+column+" <= "+latest)
	if len(s.UniqueKey) == 0 {
		return before, loaded
	}
	same := quoteAll(syntax.QuoteAllWritten(s.UniqueKey), func(key string) string { return d.Same("stored."+key, "batch."+key) })
	return where(before, "NOT "+exists(after+" AS batch", strings.Join(same, " AND ")+" AND batch."+column+" > "+latest)), loaded
}

// Age returns a query for the seconds since a table's latest time. That is in a column, or else is an expression.
func Age(table ident.Table, time, filter string, d Dialect) string {
	if config.IsTimeExpression(time) {
		time = enclosed(time)
	} else {
		time = d.Syntax().QuoteWritten(time)
	}
	query := "SELECT " + d.Age("MAX("+time+")") + " FROM " + d.Syntax().QuoteTable(table)
	if filter != "" {
		query += " WHERE " + enclosed(filter)
	}
	return query
}

// Where returns a query for those rows of another that meet a condition.
func Where(query, condition string) string {
	return "SELECT * FROM (\n" + query + "\n) AS filtered WHERE " + enclosed(condition)
}
