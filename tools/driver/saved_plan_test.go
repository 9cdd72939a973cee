//go:build unix

package driver_test

import (
	"testing"
	"time"

	"rocky/artifacts"
	"rocky/plan"
	"rocky/tools/driver"
)

// TestAPlanIsStoredWhole finds a field of a step or a script that JSON would drop.
func TestAPlanIsStoredWhole(t *testing.T) {
	w, now := newWorld(t), time.Date(2025, time.January, 2, 12, 0, 0, 0, time.UTC)
	w.compile(false)
	for model := range int32(len(simulated)) {
		for range 2 { // the first build, then an increment
			state, err := w.warehouse.State(t.Context())
			w.must(err)
			selected := make(plan.Selection, len(simulated))
			selected[model] = true
			emitted, err := w.build.Emit(t.Context(), selected, state, plan.Options{Now: now})
			w.must(err)
			saved, err := w.build.Save(emitted, &driver.SavedPlan{Kind: driver.RunPlan})
			w.must(err)
			saved, err = driver.ReadPlan(w.dir, saved.ID())
			w.must(err)
			again, err := w.build.Guard(saved, state)
			w.must(err)
			if artifacts.DigestOf(&again.Plan.Steps[0].Work) != artifacts.DigestOf(&emitted.Plan.Steps[0].Work) || artifacts.DigestOf(again.Scripts[0]) != artifacts.DigestOf(emitted.Scripts[0]) {
				t.Errorf("got %+v, want %+v", again.Scripts[0], emitted.Scripts[0])
			}
			w.run(model, now, -1)
		}
	}
}
