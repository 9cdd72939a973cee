package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rocky/parse/ast"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/parse/sql"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
	"rocky/typecheck"
	"rocky/typecheck/types"
)

// names reads a setting that lists columns, in a list or between commas.
func names(items []string) (list []string) {
	for _, item := range items {
		if strings.Contains(item, "(") {
			list = append(list, item)
			continue
		}
		for name := range strings.SplitSeq(item, ",") {
			if name = strings.TrimSpace(name); name != "" {
				list = append(list, name)
			}
		}
	}
	return list
}

// columnName returns the name that some SQL is, if it is just that.
func (im *importer) columnName(written string) (string, bool) {
	if tokens := tokensOf(written, im.syntax, true); len(tokens) == 1 && (tokens[0].Kind == sql.Word || tokens[0].Kind == sql.QuotedName) {
		return tokens[0].Ident(written).Text, true
	}
	return "", false
}

func (im *importer) columnsIn(u *unit, setting string) []string {
	list := names(u.config.Strings(setting))
	for i, written := range list {
		var ok bool
		if list[i], ok = im.columnName(written); !ok {
			u.fail(fmt.Errorf("its %s is the expression %s; select that as a column, and name the column", setting, written))
		}
	}
	return list
}

// keyOf returns the unique_key. One that joins columns into a text becomes those columns.
func (im *importer) keyOf(u *unit) (columns []string) {
	written := u.config.Strings("unique_key")
	tree, problems := sql.ParseExpression(strings.Join(written, ", "), im.syntax)
	joins := len(problems) == 0 && tree.Root().Kind() != ast.Column
	tree.Root().Walk(func(n ast.Node) bool {
		switch kind := n.Kind(); {
		case kind == ast.Column:
			columns = append(columns, n.Path().Last().Text)
		case kind == ast.Call:
			joins = joins && slices.Contains([]string{"concat", "concat_ws", "md5"}, strings.ToLower(n.First().Text()))
		case kind == ast.Cast:
			joins = joins && typecheck.ParseType(n.Find(ast.Kind.IsType).Text(), im.syntax).Is(types.Varchar)
		case kind.IsExpression():
			joins = joins && (kind == ast.String || kind == ast.Paren || kind == ast.Binary && n.Word() == "||")
		}
		return true
	})
	if !joins || columns == nil {
		return im.columnsIn(u, "unique_key")
	}
	u.warn(ChangedStrategy, "its key %s became the columns in it%s", written[0], map[bool]string{true: ", which gives dbt_scd_id other values"}[u.Kind == project.Snapshot])
	return columns
}

// strategyOf chooses the strategy that stores the same rows as the unit's materialization.
func (im *importer) strategyOf(u *unit) *config.Strategy {
	switch kind := u.materialized(); kind {
	case "table":
		return &config.Strategy{Type: config.FullRefresh}
	case "view", "ephemeral":
		return &config.Strategy{Type: kind}
	case "snapshot":
		return im.snapshot(u)
	case "incremental", "microbatch":
		s := im.incremental(u)
		s.OnSchemaChange = cmp.Or(u.config.Str("on_schema_change"), "ignore")
		return s
	default:
		u.warn(ChangedStrategy, "TODO: the materialization %q became a table that each run rebuilds", kind).Details =
			map[string]any{"kind": "unsupported_materialization", "model": u.name, "dbt_materialization": kind, "action": "imported as full_refresh"}
		return &config.Strategy{Type: config.FullRefresh}
	}
}

func (im *importer) snapshot(u *unit) *config.Strategy {
	s := &config.Strategy{Type: config.Snapshot, Layout: "dbt", UniqueKey: im.keyOf(u), OnSchemaChange: config.AppendNewColumns}
	s.InvalidateHardDeletes = u.config.Is("invalidate_hard_deletes", false) || u.config.Str("hard_deletes") == "invalidate"
	switch strategy := u.config.Str("strategy"); {
	case len(s.UniqueKey) == 0:
		u.fail(errors.New("it is a snapshot with no unique_key"))
	case strategy == "timestamp" && u.config.Str("updated_at") != "":
		s.UpdatedAt = im.columnsIn(u, "updated_at")[0]
	case strategy != "check":
		u.fail(fmt.Errorf("it has the snapshot strategy %q", strategy))
	case u.config.Str("check_cols") != "all":
		s.CheckColumns = im.columnsIn(u, "check_cols")
	}
	if u.config.Str("hard_deletes") == "new_record" || s.UpdatedAt == "" && u.config.Str("updated_at") != "" {
		u.fail(errors.New("no strategy here has its rows: it records deletions, or checks columns and takes its times from updated_at"))
	}
	renamed := u.config.Dict.Dict("snapshot_meta_column_names")
	if u.config.Get("dbt_valid_to_current") != nil || slices.ContainsFunc(snapshotColumns(), func(name string) bool { return renamed.Get(name) != nil }) {
		u.fail(errors.New("no strategy here has its columns: it sets dbt_valid_to_current or snapshot_meta_column_names"))
	}
	return s
}

func (u *unit) isMicrobatch() bool {
	return u.materialized() == "microbatch" || u.materialized() == "incremental" && u.config.Str("incremental_strategy") == "microbatch"
}

func (im *importer) isPartitioned(u *unit) bool {
	return u.isMicrobatch() && u.config.Str("event_time") != "" && (im.options.MicrobatchAs == config.TimeInterval || u.config.List("unique_key") == nil)
}

func (im *importer) incremental(u *unit) *config.Strategy {
	s := &config.Strategy{Type: config.Append}
	switch strategy := u.config.Str("incremental_strategy"); {
	case u.isMicrobatch():
		return im.microbatch(u)
	case strategy == "append":
	case strategy == "" || strategy == "merge" || strategy == "default":
		if s.UniqueKey = im.keyOf(u); s.UniqueKey != nil {
			s.Type, s.UpdateColumns = config.Merge, im.updatedColumns(u)
		}
	case strategy == "delete+insert":
		if s.PartitionBy = im.keyOf(u); s.PartitionBy != nil {
			s.Type = config.DeleteInsert
		}
	case strategy == "insert_overwrite" || strategy == "replace_where" && u.config.Get("incremental_predicates") == nil:
		return im.overwrite(u)
	default:
		u.fail(fmt.Errorf("it has the incremental strategy %q", strategy))
	}
	if s.Type != config.DeleteInsert && u.later != nil {
		im.findWatermark(u, s)
	}
	return s
}

func (im *importer) updatedColumns(u *unit) []string {
	excluded := im.columnsIn(u, "merge_exclude_columns")
	if excluded == nil {
		return im.columnsIn(u, "merge_update_columns")
	}
	if u.schema().Open {
		u.fail(errors.New("it sets merge_exclude_columns, and its other columns are not known"))
	}
	var updated []string
	for _, c := range u.schema().Columns {
		if !slices.ContainsFunc(excluded, func(name string) bool { return ident.EqualFold(name, c.Name) }) {
			updated = append(updated, c.Name)
		}
	}
	return updated
}

// overwrite replaces the partitions that a run has rows for, or with none, the whole table.
func (im *importer) overwrite(u *unit) *config.Strategy {
	by, described := u.config.Get("partition_by").(*jinja.Dict)
	switch {
	case described && (cmp.Or(by.Str("granularity"), "day") != "day" || cmp.Or(strings.ToLower(by.Str("data_type")), "date") != "date"):
		u.fail(fmt.Errorf("it overwrites partitions that are ranges of %s, and not its values", by.Str("field")))
	case described:
		return &config.Strategy{Type: config.DeleteInsert, PartitionBy: []string{by.Str("field")}}
	case u.config.List("partition_by") != nil && im.Target.Type != "snowflake":
		return &config.Strategy{Type: config.DeleteInsert, PartitionBy: im.columnsIn(u, "partition_by")}
	case u.later != nil:
		u.fail(errors.New("each of its runs replaces the whole table, with another query than the first"))
	}
	return &config.Strategy{Type: config.FullRefresh}
}

func (im *importer) microbatch(u *unit) *config.Strategy {
	s, eventTime := &config.Strategy{Type: config.Merge}, u.config.Str("event_time")
	if !im.isPartitioned(u) {
		s.UniqueKey = im.keyOf(u)
	} else {
		s = &config.Strategy{Type: config.TimeInterval, TimeColumn: eventTime, Granularity: cmp.Or(u.config.Str("batch_size"), "day")}
		s.Lookback = config.Lookback(cmp.Or(u.config.Str("lookback"), "1"))
		if begin, ok := jinja.ParseTime(u.config.Str("begin")); ok {
			s.FirstPartition = begin.At.Format(map[string]string{"hour": "2006-01-02T15", "day": "2006-01-02", "month": "2006-01", "year": "2006"}[s.Granularity])
		}
	}
	if s.Type == config.Merge && s.UniqueKey == nil {
		s.Type = config.FullRefresh
	}
	details := map[string]any{"kind": "microbatch_mapped", "model": u.name, "mapped_to": s.Type}
	if eventTime == "" {
		details = map[string]any{"kind": "microbatch_missing_event_time", "model": u.name}
	}
	if s.Type != config.TimeInterval {
		u.warn(ChangedStrategy, "its batches became one %s of all its rows on each run", s.Type).Details = details
	}
	return s
}

// batched narrows what a microbatch model reads to the batch, as dbt does for an input with an event_time.
func (e *evaluation) batched(r relation, eventTime string) relation {
	begin, ok := jinja.ParseTime(e.unit.config.Str("begin"))
	switch {
	case !e.unit.isMicrobatch() || eventTime == "":
	case e.im.isPartitioned(e.unit):
		r.filter = eventTime + " >= @start_date and " + eventTime + " < @end_date"
	case ok:
		r.filter = eventTime + " >= '" + begin.String() + "'"
	}
	e.usedStandIn = e.usedStandIn || r.filter != ""
	return r
}

// findWatermark recognizes a later query that is the first with only this added:
//
//	WHERE|AND column > (SELECT MAX(column) FROM this)
func (im *importer) findWatermark(u *unit, s *config.Strategy) {
	text := u.later.String
	tokens := tokensOf(text, im.syntax, false)
	word := func(i int) string { return wordAt(text, tokens, i) }
	for i := range tokens {
		if word(i)+word(i+1)+word(i+2)+word(i+3)+word(i+4)+word(i+6)+word(i+7) != ">(SELECTMAX()FROM" {
			continue
		}
		start, end := i-1, closerOf(tokens, i+1)
		for word(start-1) == "." {
			start -= 2
		}
		if start < 1 || end == len(tokens) || word(start-1) != "WHERE" && word(start-1) != "AND" {
			continue
		}
		table := dottedNames(text, tokens[i+8:end])
		column, isColumn := im.columnName(tokens[i+5].Span.In(text))
		left, isLeftColumn := im.columnName(tokens[i-1].Span.In(text))
		without := text[:tokens[start-1].Span.Start] + " " + text[tokens[end].Span.End:]
		cut := edit{int(tokens[start].Span.Start), int(tokens[end].Span.End), jinja.Text{String: "@incremental_filter"}}
		if len(table) != 1 || 2*len(table[0].parts)-1 != end-i-8 || im.unitAt(table[0].parts) != u || !isColumn || !isLeftColumn ||
			tokens[min(end+1, len(tokens)-1)].Kind == sql.Operator || !slices.Equal(words(without, im.syntax), words(u.first.String, im.syntax)) ||
			slices.ContainsFunc(u.later.Marks, func(m jinja.Mark) bool { return isInput(m, cut.start, cut.end) }) {
			continue
		}
		if s.Type, s.TimestampColumn = config.Incremental, column; start < i-1 || !ident.EqualFold(left, column) {
			s.FilterColumn = text[cut.start:tokens[i-1].Span.End]
		}
		u.first, u.later = new(applyEdits(*u.later, []edit{cut})), nil
		return
	}
}

func writeStrategy(d *document, s *config.Strategy) {
	d.table("strategy")
	d.set("type", s.Type, "layout", s.Layout, "timestamp_column", s.TimestampColumn, "filter_column", s.FilterColumn, "unique_key", s.UniqueKey,
		"update_columns", s.UpdateColumns, "partition_by", s.PartitionBy, "time_column", s.TimeColumn, "granularity", s.Granularity,
		"first_partition", s.FirstPartition, "updated_at", s.UpdatedAt, "check_columns", s.CheckColumns, "invalidate_hard_deletes", s.InvalidateHardDeletes)
	if count, _, _ := s.Lookback.Split(); count > 0 {
		d.set("lookback", count)
	}
	if config.IsIncremental(s.Type) {
		d.set("on_schema_change", s.OnSchemaChange)
	}
}
