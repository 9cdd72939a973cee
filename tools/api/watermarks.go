package api

import (
	"context"
	"slices"
	"time"

	"rocky/emit"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/exec/state"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/driver"
)

// WarehouseState is the document of `rocky state`: what the warehouse says about where each next run starts.
type WarehouseState struct {
	Envelope
	SchemaVersion int              `json:"schema_version_supported"`
	Watermarks    []Watermark      `json:"watermarks"`
	Partitions    []PartitionState `json:"partitions"`
}

// Watermark is the latest value in an incremental model's table.
type Watermark struct {
	Table string `json:"table"`
	Value string `json:"last_value"`
	// UpdatedAt is when the history last saw it built. It is empty if the history does not know.
	UpdatedAt string `json:"updated_at"`
}

// PartitionState is which of a model's partitions have been built.
type PartitionState struct {
	Table      string   `json:"table"`
	Built      int      `json:"built"`
	First      string   `json:"first"`
	Last       string   `json:"last"`
	Unfinished []string `json:"unfinished"`
}

// ShowState reads it from the tables themselves.
func ShowState(ctx context.Context, options Options) (*WarehouseState, error) {
	runs, _ := pastRuns(options, time.Time{}) // the history only adds the times
	return withPlanning(ctx, options, &RunRequest{}, func(p *planning, warehouse adapter.Warehouse) (*WarehouseState, error) {
		before, err := warehouse.State(ctx)
		if err != nil {
			return nil, err
		}
		result, existing := &WarehouseState{envelope("state"), state.FormatVersion, []Watermark{}, []PartitionState{}}, p.build.ExistingAt(before)
		d, _ := p.build.Dialect() // the warehouse is open
		return result, driver.WithSession(ctx, warehouse, func(session adapter.Session) error {
			for model := range p.selected.All() {
				m := p.build.Models[model]
				switch table := existing(m.Target); {
				case table.Kind != plan.Table || table.Records == nil || m.Options == nil:
				case m.Options.IsPartitioned():
					result.addPartitions(table)
				case m.Strategy == config.Incremental:
					latest, err := session.Query(ctx, emit.Watermark(m.Target, m.Options.TimestampColumn, d))
					if err != nil {
						return err
					}
					for _, row := range latest.Values {
						result.addWatermark(m.Target.String(), adapter.Text(row[0]), runs)
					}
				}
			}
			return nil
		})
	})
}

func (s *WarehouseState) addWatermark(table, value string, runs []state.Run) {
	watermark := Watermark{Table: table, Value: value}
	if built := lastBuilt(runs, table); !built.IsZero() {
		watermark.UpdatedAt = built.Format(time.RFC3339)
	}
	s.Watermarks = append(s.Watermarks, watermark)
}

func (s *WarehouseState) addPartitions(table plan.Existing) {
	records := table.Records
	partitions := PartitionState{table.Name.String(), len(records), records[0].Partition, records[len(records)-1].Partition, []string{}}
	for _, record := range records {
		if !record.Finished {
			partitions.Unfinished = append(partitions.Unfinished, record.Partition)
		}
	}
	s.Partitions = append(s.Partitions, partitions)
}

// lastBuilt takes the runs newest first.
func lastBuilt(runs []state.Run, target string) time.Time {
	for _, run := range runs {
		if slices.ContainsFunc(run.Models, func(m state.Model) bool { return m.Target == target && m.Status == exec.Built.String() }) {
			return run.Finished
		}
	}
	return time.Time{}
}
