package config

import (
	"cmp"
	"maps"
	"slices"

	"rocky/artifacts"
	"rocky/artifacts/diag"
)

// The strategies that rebuild a model from nothing.
const (
	FullRefresh = "full_refresh"
	View        = "view"
	Ephemeral   = "ephemeral"
)

// The strategies that keep the rows of earlier runs.
const (
	Append       = "append"
	Incremental  = "incremental"
	Merge        = "merge"
	DeleteInsert = "delete_insert"
	TimeInterval = "time_interval"
	Microbatch   = "microbatch"
	Snapshot     = "snapshot"
)

// The values of on_schema_change, other than the default "fail".
const (
	AppendNewColumns = "append_new_columns" // the table follows its query, as far as no value is lost
	SyncAllColumns   = "sync_all_columns"   // it also drops the columns that the query lacks
	IgnoreNewColumns = "ignore"             // it keeps the columns that it has
)

// Strategy says how a model's rows are stored.
type Strategy struct {
	Type             string   `toml:"type"              json:"type"`
	TimestampColumn  string   `toml:"timestamp_column"  json:"timestamp_column,omitempty"`
	FilterColumn     string   `toml:"filter_column"     json:"filter_column,omitempty"`
	OnSchemaChange   string   `toml:"on_schema_change"  json:"on_schema_change,omitempty"`
	UniqueKey        []string `toml:"unique_key"        json:"unique_key,omitempty"`
	UpdateColumns    []string `toml:"update_columns"    json:"update_columns,omitempty"`
	PartitionBy      []string `toml:"partition_by"      json:"partition_by,omitempty"`
	TimeColumn       string   `toml:"time_column"       json:"time_column,omitempty"`
	Granularity      string   `toml:"granularity"       json:"granularity,omitempty"`
	Lookback         Lookback `toml:"lookback"          json:"lookback,omitempty"`
	BatchSize        int      `toml:"batch_size"        json:"batch_size,omitempty"`
	FirstPartition   string   `toml:"first_partition"   json:"first_partition,omitempty"`
	TargetLag        string   `toml:"target_lag"        json:"target_lag,omitempty"`
	StoragePrefix    string   `toml:"storage_prefix"    json:"storage_prefix,omitempty"`
	PartitionColumns []string `toml:"partition_columns" json:"partition_columns,omitempty"`

	Layout                string   `toml:"layout"                  json:"layout,omitempty"`
	UpdatedAt             string   `toml:"updated_at"              json:"updated_at,omitempty"`
	CheckColumns          []string `toml:"check_columns"           json:"check_columns,omitempty"`
	InvalidateHardDeletes bool     `toml:"invalidate_hard_deletes" json:"invalidate_hard_deletes,omitempty"`
}

// strategyKeys gives each type's other keys. Those that it needs end in "!".
var strategyKeys = map[string]string{
	FullRefresh:         "",
	View:                "",
	Ephemeral:           "",
	Append:              "on_schema_change",
	Incremental:         "timestamp_column filter_column on_schema_change unique_key update_columns lookback",
	Merge:               "unique_key! update_columns on_schema_change",
	DeleteInsert:        "partition_by! on_schema_change",
	TimeInterval:        "time_column! granularity! lookback batch_size first_partition on_schema_change",
	Microbatch:          "timestamp_column! granularity lookback batch_size first_partition on_schema_change",
	Snapshot:            "unique_key! layout updated_at check_columns invalidate_hard_deletes on_schema_change",
	"materialized_view": "",
	"dynamic_table":     "target_lag!",
	"content_addressed": "storage_prefix! partition_columns",
}

// IsIncremental reports whether a strategy adds to the rows that its target already has.
func IsIncremental(strategy string) bool {
	return slices.Contains([]string{Append, Incremental, Merge, DeleteInsert, TimeInterval, Microbatch, Snapshot}, strategy)
}

// IsPartitioned reports whether the rows are built one range of time after another.
func (s *Strategy) IsPartitioned() bool { return s.Type == TimeInterval || s.Type == Microbatch }

// PartitionColumn is the column that says which partition a row is in.
func (s *Strategy) PartitionColumn() string { return cmp.Or(s.TimeColumn, s.TimestampColumn) }

// Grain is the length of a partition.
func (s *Strategy) Grain() Granularity { return Granularity(cmp.Or(s.Granularity, "hour")) }

// Code implements [artifacts.Value].
func (s *Strategy) Code(c *artifacts.Codec) {
	for _, text := range []*string{
		&s.Type, &s.TimestampColumn, &s.FilterColumn, &s.OnSchemaChange, &s.TimeColumn,
		&s.Granularity, &s.FirstPartition, &s.TargetLag, &s.StoragePrefix, &s.UpdatedAt, &s.Layout, (*string)(&s.Lookback),
	} {
		c.String(text)
	}
	for _, list := range []*[]string{&s.UniqueKey, &s.UpdateColumns, &s.PartitionBy, &s.PartitionColumns, &s.CheckColumns} {
		c.Strings(list)
	}
	c.Bool(&s.InvalidateHardDeletes)
	artifacts.Int(c, &s.BatchSize)
}

// HasOptions reports whether the type has other keys than its name.
func (s *Strategy) HasOptions() bool { return strategyKeys[s.Type] != "" }

func (s *Strategy) check(d Document) (problems diag.List) {
	if s == nil {
		return nil
	}
	if s.Type == "" {
		s.Type = FullRefresh
	}
	keys, known := strategyKeys[s.Type]
	if !known {
		problems = d.oneOf(s.Type, []string{"strategy", "type"}, slices.Sorted(maps.Keys(strategyKeys))...)
		if s.Type == "table" {
			problems[0].Help = `a table that is rebuilt on each run is "full_refresh"`
		}
		return problems
	}
	problems = d.checkKeys(s, keys, "strategy", "the "+s.Type+" strategy")
	return slices.Concat(problems, s.checkValues(d),
		d.oneOf(s.Granularity, []string{"strategy", "granularity"}, "hour", "day", "month", "year"),
		d.oneOf(s.OnSchemaChange, []string{"strategy", "on_schema_change"}, "fail", AppendNewColumns, SyncAllColumns, IgnoreNewColumns),
		d.oneOf(s.Layout, []string{"strategy", "layout"}, DbtLayout))
}

func (s *Strategy) checkValues(d Document) diag.List {
	refuse := func(key, message string) diag.List {
		return diag.List{d.problem([]string{"strategy", key}, "%s", message)}
	}
	isEmpty := func(list []string) bool { return list != nil && len(list) == 0 }
	switch count, unit, ok := s.Lookback.Split(); {
	case s.IsPartitioned() && (!ok || unit != ""):
		return refuse("lookback", "lookback must be a number of partitions")
	case !ok:
		return refuse("lookback", `lookback must be a time, such as "3 days", or a whole number`)
	case s.Type == Incremental && count > 0 && len(s.UniqueKey) == 0:
		return refuse("lookback", "a lookback reads rows again, so it needs a unique_key to match them by")
	case s.Type == Incremental && len(s.UpdateColumns) > 0 && len(s.UniqueKey) == 0:
		return refuse("update_columns", "update_columns needs a unique_key")
	case s.BatchSize < 0:
		return refuse("batch_size", "batch_size cannot be negative")
	case s.UpdatedAt != "" && len(s.CheckColumns) > 0:
		return refuse("check_columns", "a snapshot takes updated_at or check_columns, not both")
	case s.Type == Snapshot && s.OnSchemaChange == SyncAllColumns:
		return refuse("on_schema_change", "a snapshot's closed versions never change, so it cannot drop a column")
	case isEmpty(s.UniqueKey):
		return refuse("unique_key", "unique_key needs at least one column")
	case isEmpty(s.PartitionBy):
		return refuse("partition_by", "partition_by needs at least one column")
	}
	return nil
}
