package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"rocky/emit"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/exec/compare"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/tools/driver"
)

// Verification is the document of `rocky verify`. Its difference leads from the table to a fresh build.
type Verification struct {
	Envelope
	Model   string `json:"model"`
	Table   string `json:"table"`
	Drifted bool   `json:"drifted"`
	*compare.Difference
	Partitions []string `json:"partitions"`
	// Repair is the commands that plan to put it right.
	Repair []string `json:"repair"`
}

// VerifyRequest says which model to verify.
type VerifyRequest struct {
	Model string
	// Partitions narrows it to some. By default it covers all that are finished.
	Partitions plan.Partitions
	Comparing
}

// Verify builds a model from nothing, beside its table, and compares the two. Rows that the next run would bring are no drift.
func Verify(ctx context.Context, options Options, request VerifyRequest) (*Verification, error) {
	return withBuild(ctx, options, driver.Request{Through: driver.Lint, Refresh: true}, func(build *driver.Build) (*Verification, error) {
		model, err := build.Find(request.Model)
		if err != nil {
			return nil, err
		}
		m := build.Models[model]
		v := &verifier{VerifyRequest: request, build: build, model: model, strategy: cmp.Or(m.Options, &config.Strategy{Type: m.Strategy})}
		v.result = &Verification{Envelope: envelope("verify"), Model: m.Name, Table: m.Target.String(), Partitions: []string{}, Repair: []string{}}
		return v.result, build.WithWorkshop(ctx, func(workshop *driver.Workshop) error { return v.run(ctx, workshop) })
	})
}

type verifier struct {
	VerifyRequest
	build    *driver.Build
	model    int32
	strategy *config.Strategy
	result   *Verification
}

func (v *verifier) run(ctx context.Context, workshop *driver.Workshop) error {
	m := v.build.Models[v.model]
	state, err := workshop.State(ctx)
	if err != nil {
		return err
	}
	stored := v.build.ExistingAt(state)(m.Target)
	if stored.Kind != plan.Table || m.IsEphemeral() {
		return fmt.Errorf("%q has no table to verify", m.Name)
	}
	window, err := v.window(stored.Records)
	if err != nil {
		return err
	}
	selected := make(plan.Selection, len(v.build.Models))
	selected[v.model] = true
	rebuilt, err := workshop.Build(ctx, v.build, "new", selected, plan.Options{Now: time.Now(), Partitions: v.Partitions})
	if err != nil {
		return err
	}
	d, _ := v.build.Dialect() // the warehouse is open
	var request compare.Request
	request.Before, request.After = emit.Settled(m.Target, rebuilt[m.Name], v.strategy, window, d)
	return driver.WithSession(ctx, workshop, func(session adapter.Session) error {
		return exec.InUTC(ctx, session, d, func() (err error) {
			if v.result.Difference, err = v.compare(ctx, v.build, session, v.model, request); err != nil || v.result.Same() {
				return err
			}
			v.result.Drifted = true
			return v.repair(ctx, session)
		})
	})
}

// window settles which partitions are verified.
func (v *verifier) window(records []plan.Record) (plan.Window, error) {
	if !v.strategy.IsPartitioned() {
		return plan.Window{}, nil
	}
	finished := slices.DeleteFunc(slices.Clone(records), func(r plan.Record) bool { return !r.Finished })
	if v.Partitions == (plan.Partitions{}) && len(finished) > 0 {
		v.Partitions.From, v.Partitions.To = finished[0].Partition, finished[len(finished)-1].Partition
	}
	grain := v.strategy.Grain()
	first, hasFirst := grain.Start(v.Partitions.From)
	last, hasLast := grain.Start(v.Partitions.To)
	if !hasFirst || !hasLast {
		return plan.Window{}, fmt.Errorf("%q has no finished partition, or none of these; name some with --from and --to, such as %s", v.Model, grain.Example())
	}
	v.Partitions.Lookback = new(0)
	return plan.Window{Start: first.Format(plan.WindowLayout), End: grain.Add(last, 1).Format(plan.WindowLayout)}, nil
}

func (v *verifier) repair(ctx context.Context, session adapter.Session) error {
	name := v.result.Model
	if v.build.Options.Environment != "" {
		name += " --env " + v.build.Options.Environment
	}
	switch {
	case v.strategy.Type == config.Snapshot || !config.IsIncremental(v.strategy.Type):
		v.result.Repair = []string{"rocky backfill " + name}
		return nil
	case !v.strategy.IsPartitioned() || len(v.result.Schema) > 0:
		v.result.Repair = []string{"rocky backfill " + name + " --full-refresh"}
		return nil
	}
	grain := v.strategy.Grain()
	starts, err := v.result.Periods(ctx, session, v.strategy.PartitionColumn(), string(grain))
	var from string
	var next time.Time
	for _, text := range starts {
		start, _ := time.Parse(time.DateTime, text[:min(len(text), len(time.DateTime))]) // it lies in the window
		if !start.Equal(next) {
			from, v.result.Repair = grain.Key(start), append(v.result.Repair, "")
		}
		next, v.result.Partitions = grain.Add(start, 1), append(v.result.Partitions, grain.Key(start))
		v.result.Repair[len(v.result.Repair)-1] = fmt.Sprintf("rocky backfill %s --from %s --to %s", name, from, grain.Key(start))
	}
	return err
}
