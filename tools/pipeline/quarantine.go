package pipeline

import (
	"cmp"
	"strings"

	"rocky/emit"
	"rocky/parse/config"
	"rocky/parse/ident"
)

// suffixes name the tables that quarantine writes beside the one that it sorts, which it never changes.
func suffixes(q config.Quarantine) (valid, failing, tagged string) {
	return cmp.Or(q.SuffixValid, "__valid"), cmp.Or(q.SuffixQuarantine, "__quarantine"), "__tagged"
}

func (e *expander) isSorted(table ident.Table) bool {
	if !e.Pipeline.Checks.IsOn() || !e.Pipeline.Checks.Quarantine.Enabled {
		return false
	}
	valid, failing, tagged := suffixes(e.Pipeline.Checks.Quarantine)
	return strings.HasSuffix(table.Name, valid) || strings.HasSuffix(table.Name, failing) || strings.HasSuffix(table.Name, tagged)
}

// quarantine sorts a table's rows by its assertions of severity error that judge each row alone.
func (e *expander) quarantine(of *Model) {
	syntax := e.Settings.Dialect
	var violations, labels []string
	for _, test := range of.Checks {
		if e.Pipeline.Checks.Quarantine.Enabled && test.JudgesRows() && test.Severity != "warning" {
			violation, label := emit.Violation(test.Test, e.Dialect), strings.NewReplacer(":-", "", ":", "_").Replace(test.Name)
			violations = append(violations, violation)
			labels = append(labels, "CASE WHEN "+violation+" THEN "+syntax.String("_error_"+label)+" END AS "+syntax.QuoteWritten("_error_"+label))
		}
	}
	if violations == nil {
		return
	}
	add := func(role Role, suffix, sql string) {
		table := Table{Name: of.Table.Name, Source: of.Table.Name}
		table.Name.Name += suffix
		e.add(role, table, config.Strategy{Type: config.FullRefresh}, sql).AssetKey = of.AssetKey
	}
	q := e.Pipeline.Checks.Quarantine
	valid, failing, tagged := suffixes(q)
	fails, labelled := "("+strings.Join(violations, " OR ")+")", "SELECT *, "+strings.Join(labels, ", ")+" FROM "+syntax.QuoteTable(of.Table.Name)
	if q.Mode == "tag" {
		add(Valid, tagged, labelled)
		return
	}
	if add(Valid, valid, e.allOf(of.Table.Name)+" WHERE NOT "+fails); q.Mode != "drop" {
		add(Quarantined, failing, labelled+" WHERE "+fails)
	}
}
