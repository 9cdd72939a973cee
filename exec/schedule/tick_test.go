package schedule

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"rocky/parse/config"
)

// rig is a scheduler whose launches are only noted.
type rig struct {
	*testing.T
	Ticker
	launched []Launch
	// end decides a launch. Without it, each succeeds.
	end func(Launch) (Ended, error)
}

func newRig(t *testing.T, pipelines ...Pipeline) *rig {
	dir := t.TempDir()
	r := &rig{T: t}
	r.Ticker = Ticker{Store: Store{dir, filepath.Join(dir, "tick.lock"), filepath.Join(dir, "incidents")}, Pipelines: pipelines}
	r.Launch = func(launch Launch) (Ended, error) {
		r.launched = append(r.launched, launch)
		if launch.Started(fmt.Sprint("job", len(r.launched))); r.end != nil {
			return r.end(launch)
		}
		return Ended{Outcome: Success}, nil
	}
	return r
}

func hourly(t *testing.T, name string) Pipeline {
	return Pipeline{Name: name, Declared: &config.Schedule{}, Cron: newCron(t, "@hourly", "UTC")}
}

func (r *rig) tickAt(now time.Time) (*Report, error) {
	r.Clock = func() time.Time { return now }
	return r.Tick(r.Context())
}

// expect ticks at a time of one day, and checks what ran and then what was held back.
func (r *rig) expect(clock, want string) {
	r.Helper()
	report, err := r.tickAt(at("2026-05-02 " + clock))
	if err != nil {
		r.Fatal(err)
	}
	var got []string
	for _, run := range report.Executed {
		got = append(got, fmt.Sprintf("%s:%s:%s", run.Pipeline, run.Source, run.Outcome))
	}
	for _, skipped := range report.Skipped {
		if skipped.Reason != NotDue {
			got = append(got, skipped.Pipeline+":"+skipped.Reason)
		}
	}
	if strings.Join(got, " ") != want {
		r.Fatalf("at %s: got %q, want %q", clock, got, want)
	}
}

func (r *rig) accept(pipeline, delivery, body string, now time.Time) (repeated bool) {
	_, repeated, err := r.Store.Accept(pipeline, delivery, []byte(body), now)
	if err != nil {
		r.Error(err)
	}
	return repeated
}

func TestCronCatchesUpOnceAndAChainFollows(t *testing.T) {
	skipping := hourly(t, "skip")
	skipping.Declared.Catchup = config.CatchupSkip
	r := newRig(t, hourly(t, "raw"), Pipeline{Name: "mart", Declared: &config.Schedule{After: []string{"raw"}}}, skipping)
	r.expect("00:30", "")
	r.expect("01:00", "raw:cron:success mart:after:success skip:cron:success")
	r.expect("01:00", "")
	r.expect("00:10", "") // the clock went back
	r.expect("05:10", "raw:cron:success mart:after:success skip:catchup_skipped")
	r.History = map[string]Span{"raw": {at("2026-05-02 05:20"), at("2026-05-02 05:21")}}
	r.expect("05:30", "mart:after:success")
	r.expect("05:31", "")
}

func TestFailuresAreRetriedAndThenBackOff(t *testing.T) {
	p := Pipeline{Name: "p", Declared: &config.Schedule{}, Budget: time.Hour}
	p.Declared.Retry.Max = 2
	r, outcome := newRig(t, p), Failure
	r.end = func(Launch) (Ended, error) { return Ended{Outcome: outcome}, nil }
	r.expect("00:00", "p:freshness:failure")
	if len(r.launched) != 3 || r.launched[0].Key != r.launched[2].Key {
		t.Errorf("launched %v", r.launched)
	}
	r.expect("00:04", "p:failure_backoff")
	outcome = Partial
	r.expect("00:05", "p:freshness:partial")
	r.expect("00:14", "p:partial_backoff")
	outcome = Success
	r.expect("00:15", "p:freshness:success")
	r.expect("01:15", "")
	r.expect("01:16", "p:freshness:success")
	if incidents, _ := r.Store.Incidents(); len(incidents) != 2 || len(r.launched) != 6 {
		t.Errorf("%d launches left the incidents %v", len(r.launched), incidents)
	}
}

func TestAHoldKeepsWhatFallsDue(t *testing.T) {
	r := newRig(t, hourly(t, "p"))
	r.expect("00:30", "")
	for i, paused := range []bool{true, false} {
		if changed, err := r.Store.Hold("p", paused, time.Now()); !changed || err != nil {
			t.Fatal(changed, err)
		}
		r.expect("02:30", []string{"p:paused", "p:cron:success"}[i])
	}
}

var errDied = errors.New("the scheduler died")

func TestRestartsNeitherLoseNorDoubleARun(t *testing.T) {
	r, random, finished := newRig(t, hourly(t, "p")), rand.New(rand.NewPCG(3, 4)), map[string]int{}
	var mishaps int
	r.end = func(launch Launch) (Ended, error) {
		if fate := random.IntN(3); fate < 2 && mishaps < maxCrashes-1 {
			mishaps++
			return Ended{}, []error{errDied, ErrLater}[fate]
		}
		mishaps = 0
		finished[launch.Key]++
		return Ended{Outcome: Success}, nil
	}
	start := at("2026-05-02 00:01")
	for now := start; now.Before(start.Add(24*time.Hour + 50*time.Minute)); now = now.Add(15 * time.Minute) {
		if _, err := r.tickAt(now); err != nil && !errors.Is(err, errDied) {
			t.Fatal(err)
		}
	}
	for _, launch := range r.launched {
		if finished[launch.Key] != 1 {
			t.Errorf("%s finished %d times", launch.Key, finished[launch.Key])
		}
	}
	if len(finished) != 24 || len(r.launched) == 24 {
		t.Errorf("%d launches finished %d runs", len(r.launched), len(finished))
	}
}

func TestARunThatKillsItsSchedulerIsGivenUp(t *testing.T) {
	r := newRig(t, hourly(t, "p"))
	r.expect("00:30", "")
	r.end = func(Launch) (Ended, error) { return Ended{}, errDied }
	for range maxCrashes {
		if _, err := r.tickAt(at("2026-05-02 01:00")); !errors.Is(err, errDied) {
			t.Fatal(err)
		}
	}
	r.expect("01:01", "p:cron:failure")
}

func TestASecondTickStandsBack(t *testing.T) {
	r := newRig(t, Pipeline{Name: "p", Declared: &config.Schedule{}, Budget: time.Hour})
	lockIs := func(later time.Duration, want string) {
		if status, err := r.Store.LockStatus(time.Now().Add(later)); status.State != want {
			t.Errorf("the lock is %s, want %s (%v)", status.State, want, err)
		}
	}
	r.end = func(Launch) (Ended, error) {
		r.expect("00:00", ":tick_in_progress")
		lockIs(0, Held)
		lockIs(time.Hour, Wedged)
		return Ended{Outcome: Success}, nil
	}
	lockIs(0, NeverLocked)
	r.expect("00:00", "p:freshness:success")
	lockIs(time.Hour, Free)
}

func TestWebhooks(t *testing.T) {
	r, now := newRig(t, Pipeline{Name: "p"}), at("2026-05-02 00:00")
	repeats := make([]bool, 8)
	var sending sync.WaitGroup
	for i := range repeats {
		sending.Go(func() { repeats[i] = r.accept("p", "../one", "", now) })
	}
	sending.Wait()
	if len(slices.DeleteFunc(repeats, func(repeated bool) bool { return repeated })) != 1 || r.accept("p", "", "x", now) || !r.accept("p", "", "x", now) {
		t.Error("a demand that waits was not told from its repeats")
	}
	r.accept("gone", "", "", now)
	r.end = func(launch Launch) (Ended, error) {
		if r.end = nil; r.accept("p", "", "x", now) || launch.Trigger != WebhookTrigger {
			t.Error("a body that came during the run was taken for a repeat")
		}
		return Ended{Outcome: Success}, nil
	}
	r.expect("00:00", "p:webhook:success")
	r.expect("00:00", "p:webhook:success")
	r.expect("00:00", "")
	if r.launched[0].Key == r.launched[1].Key {
		t.Error("two runs shared a key")
	}
	if !r.accept("p", "../one", "other", now.Add(23*time.Hour)) || r.accept("p", "../one", "", now.Add(25*time.Hour)) {
		t.Error("a delivery is to be known for a day")
	}
}

func TestDamagedFilesAreSetAside(t *testing.T) {
	r := newRig(t, hourly(t, "p"))
	r.expect("00:30", "")
	r.accept("p", "", "", time.Now())
	pending, _ := filesIn(r.Store.pendingDir())
	if err := errors.Join(os.Truncate(pending[0], 9), os.Truncate(r.Store.cursorsFile(), 9)); err != nil {
		t.Fatal(err)
	}
	report, err := r.tickAt(at("2026-05-02 00:40"))
	if quarantined, _ := r.Store.Quarantined(); err != nil || len(report.Notes) != 2 || len(quarantined) != 1 {
		t.Fatal(report, err, quarantined)
	}
	r.expect("01:00", "p:cron:success")
	if err := os.WriteFile(r.Store.cursorsFile(), []byte(`{"format":2}`), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := r.tickAt(time.Now()); err == nil || !strings.Contains(err.Error(), "newer rocky") {
		t.Error(err)
	}
}
