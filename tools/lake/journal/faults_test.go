package journal_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gocloud.dev/blob/memblob"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/journal"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/store"
	"rocky/tools/lake/table"
)

func init() { slog.SetDefault(slog.New(slog.DiscardHandler)) }

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

type unclosed struct{ store.Store }

func (unclosed) Close() error { return nil }

// flaky is a connection to a store that loses requests and replies, and delivers some writes late.
type flaky struct {
	store.Store
	random *rand.Rand
	rate   float64
	late   *[]func()
	failed func()
}

func (f *flaky) write(call func() error) error {
	if f.random.Float64() >= f.rate {
		return call()
	}
	defer f.failed()
	switch f.random.IntN(4) {
	case 0:
		_ = call()
	case 1:
		*f.late = append(*f.late, func() { _ = call() })
	case 2: // the SDK repeats it after a lost reply
		_ = call()
		return call()
	}
	return store.ErrUnavailable
}

func (f *flaky) Append(ctx context.Context, slot int64, record []byte) error {
	return f.write(func() error { return f.Store.Append(context.WithoutCancel(ctx), slot, record) })
}

func (f *flaky) PutImage(ctx context.Context, slot int64, image []byte) error {
	return f.write(func() error { return f.Store.PutImage(ctx, slot, image) })
}

func (f *flaky) Erase(ctx context.Context, slot int64) error {
	return f.write(func() error { return f.Store.Erase(ctx, slot) })
}

func (f *flaky) Read(ctx context.Context, from int64) ([][]byte, error) {
	if f.random.Float64() < f.rate {
		return nil, store.ErrUnavailable
	}
	return f.Store.Read(ctx, from)
}

var halves = []table.Name{{Schema: "public", Table: "left"}, {Schema: "public", Table: "right"}}

// put commits a number to two tables.
func put(ctx context.Context, j *journal.Journal, n int64) error {
	tx := j.Begin(ctx)
	for _, name := range halves {
		if tx.Lookup(name) == nil {
			if err := tx.Create(&table.Def{Name: name, Columns: []table.Column{{Name: "n", Type: cell.Int8}}, Key: []int{0}}); err != nil {
				return err
			}
		}
		if err := tx.Insert(name, []cell.Value{cell.Int(n)}); err != nil {
			return err
		}
	}
	return j.Commit(ctx, tx, nil)
}

// numbers fails if it sees half of a commit.
func numbers(t *testing.T, j *journal.Journal) []int64 {
	var found [2][]int64
	head := j.Head()
	for i, name := range halves {
		if half := head.Table(name); half != nil {
			for _, row := range half.All() {
				found[i] = append(found[i], row.At(0).Int())
			}
		}
	}
	if !slices.Equal(found[0], found[1]) {
		t.Fatalf("a partial commit: %v", found)
	}
	return found[0]
}

// Servers start, are fenced and crash; commands commit beside them and purge; storage calls fail in every way.
// Exactly the acknowledged commits survive, with any whose process died before it could know.
func TestCommitsUnderFaults(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random, bucket, ctx := rand.New(rand.NewPCG(seed, 1)), memblob.OpenBucket(nil), t.Context()
			var late []func()
			failed := func() {} // a process may die while it waits to know
			open := func() (*journal.Journal, *flaky) {
				connection := &flaky{Store: store.InBucket(bucket), random: random, late: &late, failed: func() { failed() }}
				j, err := journal.Open(ctx, connection)
				must(t, err)
				return j, connection
			}
			var processes []*journal.Journal
			start := func(serve bool) {
				j, connection := open()
				if serve {
					must(t, j.Claim(ctx))
				}
				connection.rate, processes = 0.25, append(processes, j)
			}
			start(true)
			var acknowledged, unknown []int64
			for n := range int64(120) {
				j := processes[max(0, len(processes)-1-random.IntN(4))]
				switch step := random.IntN(20); step {
				case 0, 1:
					start(step == 0)
				case 2:
					_ = j.Purge(ctx)
				case 3, 4:
					for _, deliver := range late {
						deliver()
					}
					late = nil
				default:
					life, die := context.WithCancel(ctx)
					if failed = func() {}; step == 5 {
						failed = die
					}
					err := put(life, j, n)
					if die(); err == nil {
						acknowledged = append(acknowledged, n)
					} else if errors.Is(err, journal.ErrUnknown) {
						unknown = append(unknown, n)
					} else if !errors.Is(err, journal.ErrFenced) && !errors.Is(err, store.ErrUnavailable) && !pgerr.Retryable(err) {
						t.Fatal(err)
					}
				}
			}
			for _, deliver := range late {
				deliver()
			}
			recovered, _ := open()
			all := numbers(t, recovered)
			sure := slices.DeleteFunc(slices.Clone(all), func(n int64) bool { return slices.Contains(unknown, n) })
			if !slices.Equal(sure, acknowledged) || len(acknowledged) < 10 {
				t.Fatalf("recovered %v, acknowledged %v", sure, acknowledged)
			}
			for _, j := range processes {
				if seen := numbers(t, j); !slices.Equal(seen, all[:len(seen)]) {
					t.Fatalf("a process saw %v, which does not start %v", seen, all)
				}
			}
		})
	}
}

func stores(t *testing.T) map[string]func() *journal.Journal {
	dir, bucket := t.TempDir(), memblob.OpenBucket(nil)
	open := func(s store.Store, err error) *journal.Journal {
		must(t, err)
		j, err := journal.Open(t.Context(), s)
		must(t, err)
		return j
	}
	return map[string]func() *journal.Journal{
		"folder": func() *journal.Journal { return open(store.Open(t.Context(), dir, store.Options{Create: true})) },
		"bucket": func() *journal.Journal { return open(store.InBucket(bucket), nil) },
	}
}

func TestAPausedWriterIsFencedEvenAfterAPurge(t *testing.T) {
	for name, open := range stores(t) {
		paused, ctx := open(), t.Context()
		must(t, paused.Claim(ctx))
		must(t, put(ctx, paused, 1))
		replica, successor := open(), open()
		must(t, successor.Claim(ctx))
		must(t, put(ctx, successor, 2))
		must(t, successor.Purge(ctx))
		if err := put(ctx, paused, 3); !errors.Is(err, journal.ErrFenced) {
			t.Errorf("%s: got %v", name, err)
		}
		must(t, put(ctx, successor, 4))
		if must(t, replica.Refresh(ctx)); !slices.Equal(numbers(t, replica), []int64{1, 2, 4}) {
			t.Errorf("%s: the replica has %v", name, numbers(t, replica))
		}
	}
}

func TestEachKeyHasOneWinnerAcrossProcesses(t *testing.T) {
	for name, open := range stores(t) {
		must(t, open().Claim(t.Context()))
		must(t, put(t.Context(), open(), -1))
		var writers sync.WaitGroup
		wins := make([][]int64, 3)
		for i := range wins {
			j := open()
			writers.Go(func() {
				for n := range int64(60) {
					if err := put(t.Context(), j, n); err == nil {
						wins[i] = append(wins[i], n)
					} else if !pgerr.Retryable(err) {
						t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		if won, stored := slices.Sorted(slices.Values(slices.Concat(wins...))), numbers(t, open())[1:]; len(won) != 60 || !slices.Equal(won, stored) {
			t.Errorf("%s: won %v, stored %v", name, won, stored)
		}
	}
}

func TestRecoveryStartsFromAnImage(t *testing.T) {
	bucket, ctx := memblob.OpenBucket(nil), t.Context()
	j, err := journal.Open(ctx, unclosed{store.InBucket(bucket)})
	must(t, err)
	must(t, j.Claim(ctx))
	for n := range int64(520) {
		must(t, put(ctx, j, n))
	}
	must(t, j.Close())
	must(t, bucket.WriteAll(ctx, "log/00000000000000000007", []byte("not needed any more"), nil))
	j, err = journal.Open(ctx, store.InBucket(bucket))
	if must(t, err); len(numbers(t, j)) != 520 {
		t.Errorf("recovered %d commits", len(numbers(t, j)))
	}
}

type unconditional struct{ store.Store }

func (u unconditional) Append(ctx context.Context, slot int64, record []byte) error {
	_ = u.Store.Append(ctx, slot, record)
	return nil
}

func TestStorageWithoutConditionalWritesIsRefused(t *testing.T) {
	j, err := journal.Open(t.Context(), unconditional{store.InBucket(memblob.OpenBucket(nil))})
	must(t, err)
	if err := j.Claim(t.Context()); err == nil || !strings.Contains(err.Error(), "ignores conditional writes") {
		t.Errorf("got %v", err)
	}
}
