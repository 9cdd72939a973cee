package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/resolve"
)

func (e *expander) replicate() {
	p := e.Pipeline
	if err := e.Filter.check(&p.Source.SchemaPattern); err != nil {
		e.report(diag.BadConfig, e.locate("source", "schema_pattern", "components"), "%v", err)
		return
	}
	used := make([]bool, len(p.TableOverrides))
	for i := range e.Sources {
		source := &e.Sources[i]
		if source.Err != nil {
			e.report(diag.IdleSetting, e.locate("source", "schema_pattern"), "a source is left out: %v", source.Err)
			continue
		}
		for _, table := range source.Tables {
			for n := range used {
				used[n] = used[n] || p.TableOverrides[n].Matches(source.ID, source.Schema, table.Name.Name)
			}
			if e.Filter.admits(source, table.Name.Name) {
				e.copy(source, table)
			}
		}
	}
	for n := range used {
		if !used[n] {
			e.report(diag.IdleSetting, e.locate("table_overrides"), "table override #%d matches no table", n+1)
		}
	}
	if e.Filter.Key != "" && e.Models == nil && e.Excluded == nil {
		e.report(diag.UnknownRelation, e.locate("source", "schema_pattern"), "no source table matches --filter %s=%s", e.Filter.Key, e.Filter.Value)
	}
}

func (e *expander) copy(source *Source, from resolve.Relation) {
	p, syntax := e.Pipeline, e.Settings.Dialect
	rule, enabled := p.RuleFor(source.ID, source.Schema, from.Name.Name)
	if !enabled {
		e.Excluded = append(e.Excluded, Excluded{source.assetKey(from.Name.Name), source.Schema, from.Name.Name, "table_override_disabled"})
		return
	}
	separator := p.Source.SchemaPattern.Separator
	fill := func(template string) string {
		return config.FillTemplate(template, source.Components, cmp.Or(p.Target.Separator, separator), strings.Clone)
	}
	table := Table{Name: e.table(fill(p.Target.CatalogTemplate), fill(p.Target.SchemaTemplate), ""), Columns: slices.Clone(from.Columns), Source: from.Name, Timestamp: rule.TimestampColumn}
	table.Name.Name = from.Name.Name
	items := "*"
	for _, column := range p.MetadataColumns {
		value := config.FillTemplate(column.Value, source.Components, separator, syntax.Escape)
		if ident.EqualFold(column.Type, "STRING") {
			value = syntax.Text(value)
		} else {
			value = "CAST(" + value + " AS " + column.Type + ")"
		}
		items += ", " + value + " AS " + syntax.QuoteWritten(column.Name)
		table.Columns = append(table.Columns, resolve.Column{Name: column.Name})
	}
	m := e.add(Copy, table, e.strategy(rule, from.Name), "SELECT "+items+" FROM "+syntax.QuoteTable(from.Name))
	m.AssetKey = source.assetKey(from.Name.Name)
}

// strategy lets a copy follow its source's columns, as far as no stored value is lost.
func (e *expander) strategy(rule config.CopyRule, of ident.Table) config.Strategy {
	strategy := config.Strategy{Type: rule.Strategy}
	switch rule.Strategy {
	case config.Incremental:
		strategy.TimestampColumn, strategy.OnSchemaChange = rule.TimestampColumn, config.AppendNewColumns
	case config.Merge:
		if strategy.UniqueKey, strategy.OnSchemaChange = rule.MergeKeys, config.AppendNewColumns; len(rule.MergeKeys) == 0 {
			strategy.UniqueKey = rule.MergeKeysFallback
		}
		if len(strategy.UniqueKey) == 0 {
			e.report(diag.BadConfig, e.locate("strategy"), "merging %s needs merge_keys", of)
		}
	}
	return strategy
}
