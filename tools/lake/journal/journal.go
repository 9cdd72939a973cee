// Package journal makes a [table.State] durable and shares it between processes.
//
// A commit is a record in the next slot of a store's log, and is shown to nobody before it is there. Whoever loses a
// slot reads it and validates again, so any number of processes can commit safely. A server also claims an epoch, and
// stops once it reads a higher one. Images bound the time that recovery takes.
package journal

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"rocky/tools/lake/store"
	"rocky/tools/lake/table"
)

// ErrFenced says that another server has taken over.
var ErrFenced = errors.New("another writer is active")

// A Head is the catalog as of one slot.
type Head struct {
	*table.State
	Slot, Epoch int64
}

// A Journal is safe to use from many goroutines.
type Journal struct {
	store store.Store
	head  atomic.Pointer[Head]

	stopped context.Context // its cause is why no more can be committed
	stop    context.CancelCauseFunc
	imaging sync.WaitGroup

	committing atomic.Bool

	mu      sync.Mutex // held to move the head
	claimed int64      // the epoch, if this is a server's
	tail    tail
}

// Open recovers the latest state, and takes over closing the store. Where there is no catalog yet, the head's slot is 0.
func Open(ctx context.Context, s store.Store) (*Journal, error) {
	j := &Journal{store: s}
	j.stopped, j.stop = context.WithCancelCause(context.Background())
	j.head.Store(&Head{State: table.Empty()})
	_, err := j.loadImage(ctx)
	if err == nil {
		err = j.catchUp(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return j, nil
}

// Head returns the latest that this process knows.
func (j *Journal) Head() *Head { return j.head.Load() }

// Begin starts a transaction. In a folder, where it is cheap, it first looks for other processes' commits.
func (j *Journal) Begin(ctx context.Context) *table.Tx {
	// A failure that matters stops the journal. A commit that holds the lock is looking already.
	if !j.store.Remote() && !j.committing.Load() {
		_ = j.Refresh(ctx)
	}
	return table.Begin(func() *table.State { return j.Head().State })
}

// Refresh reads other processes' commits. No commit waits for its trip across a network.
func (j *Journal) Refresh(ctx context.Context) error {
	if !j.store.Remote() {
		j.mu.Lock()
		defer j.mu.Unlock()
		return j.catchUp(ctx)
	}
	head := j.Head()
	records, err := j.store.Read(ctx, head.Slot+1)
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.Head() != head {
		return nil
	}
	return j.absorb(ctx, records, err)
}

// Stopped ends when the journal is fenced, damaged, unsure of a commit or closed. Its cause says which.
func (j *Journal) Stopped() context.Context { return j.stopped }

// Close waits for an image that is being written.
func (j *Journal) Close() error {
	j.stop(errors.New("the catalog is closed"))
	j.mu.Lock()
	j.mu.Unlock() //nolint:staticcheck // any commit has now ended
	j.imaging.Wait()
	return j.store.Close()
}

// loadImage moves to the newest image, if it is ahead.
func (j *Journal) loadImage(ctx context.Context) (moved bool, err error) {
	data, err := j.store.Image(ctx)
	if err != nil || data == nil {
		return false, err
	}
	image, err := decode(data, "the newest image")
	if err != nil || image.slot <= j.Head().Slot {
		return false, err
	}
	j.head.Store(&Head{table.Empty().Apply(image.changes), image.slot, image.epoch})
	j.tail = tail{imageSize: image.size}
	return true, nil
}

func (j *Journal) catchUp(ctx context.Context) error {
	records, err := j.store.Read(ctx, j.Head().Slot+1)
	return j.absorb(ctx, records, err)
}

// absorb applies the outcome of a read at the head.
func (j *Journal) absorb(ctx context.Context, records [][]byte, err error) error {
	if err == nil {
		err = j.replay(records)
	}
	if errors.Is(err, store.ErrErased) {
		var moved bool
		if moved, err = j.loadImage(ctx); moved {
			return j.catchUp(ctx)
		} else if err == nil {
			err = fmt.Errorf("%w: record %d is erased, and no image covers it", store.ErrDamaged, j.Head().Slot+1)
		}
	}
	if epoch := j.Head().Epoch; j.claimed != 0 && epoch > j.claimed {
		err = fmt.Errorf("%w: this server has epoch %d, and the catalog %d", ErrFenced, j.claimed, epoch)
	}
	if errors.Is(err, ErrFenced) || errors.Is(err, store.ErrDamaged) || errors.Is(err, store.ErrFormat) {
		j.stop(err)
	}
	return err
}

func (j *Journal) replay(encoded [][]byte) error {
	records := make([]record, len(encoded))
	for i, data := range encoded {
		slot := j.Head().Slot + 1 + int64(i)
		r, err := decode(data, fmt.Sprint("record ", slot))
		if err != nil {
			return err
		} else if r.slot != slot {
			return fmt.Errorf("%w: slot %d holds record %d", store.ErrDamaged, slot, r.slot)
		}
		records[i] = r
	}
	j.publish(records...)
	return nil
}

func (j *Journal) publish(records ...record) {
	if len(records) == 0 {
		return
	}
	changes := make([]*table.Changes, len(records))
	for i, r := range records {
		changes[i] = r.changes
		j.tail.records++
		j.tail.size += r.size
	}
	last := records[len(records)-1]
	j.head.Store(&Head{j.Head().Apply(changes...), last.slot, last.epoch})
}

const pollInterval = 500 * time.Millisecond

// Follow refreshes at intervals until the context ends or the journal stops, and reports the failures that may pass.
func (j *Journal) Follow(ctx context.Context, report func(error)) {
	for pause(ctx, pollInterval) && j.stopped.Err() == nil {
		if err := j.Refresh(ctx); err != nil && ctx.Err() == nil && j.stopped.Err() == nil {
			report(err)
		}
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
