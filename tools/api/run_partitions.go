package api

import (
	"time"

	"rocky/exec"
	"rocky/plan"
)

// Partition is the time that a model's step built. Key is its first partition, and BatchedWith the others.
type Partition struct {
	Key         string    `json:"key"`
	Start       time.Time `json:"start"`
	End         time.Time `json:"end"`
	BatchedWith []string  `json:"batched_with"`
}

// PartitionSummary counts one model's partitions. They are published together or not at all.
type PartitionSummary struct {
	Model     string `json:"model"`
	Planned   int    `json:"partitions_planned"`
	Succeeded int    `json:"partitions_succeeded"`
	Failed    int    `json:"partitions_failed"`
}

// partitionOf returns nil for a step that builds none.
func partitionOf(step *plan.Step) *Partition {
	if len(step.Records) == 0 || step.Increment == nil || !step.Increment.IsPartitioned() {
		return nil
	}
	grain := step.Increment.Grain()
	partition := &Partition{Key: step.Records[0].Partition, BatchedWith: []string{}}
	for _, record := range step.Records[1:] {
		partition.BatchedWith = append(partition.BatchedWith, record.Partition)
	}
	partition.Start, _ = grain.Start(partition.Key)
	last, _ := grain.Start(step.Records[len(step.Records)-1].Partition)
	partition.End = grain.Add(last, 1)
	return partition
}

func (r *RunResult) summarisePartitions(step *plan.Step, status exec.Status) {
	if step.Increment == nil || !step.Increment.IsPartitioned() {
		return
	}
	summary := PartitionSummary{Model: step.Query.Main.Model, Planned: len(step.Records)}
	if status == exec.Built {
		summary.Succeeded = summary.Planned
	}
	if status == exec.Failed {
		summary.Failed = summary.Planned
	}
	r.Partitions = append(r.Partitions, summary)
}
