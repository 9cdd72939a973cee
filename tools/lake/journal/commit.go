package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"rocky/tools/lake/store"
	"rocky/tools/lake/table"
)

// ErrUnknown says that the storage could not tell whether a commit took place.
var ErrUnknown = fmt.Errorf("%w: the outcome of a commit is unknown", store.ErrUnavailable)

// A Guard can refuse changes to the latest state.
type Guard func(latest *table.State, changes *table.Changes) error

// Commit makes a transaction durable, and then visible. The guard may be nil.
//
// It returns an error only if the commit did not and will not take place, because DuckLake then deletes the files that
// the commit names. While the storage cannot say, it waits; if the context ends first, the error is [ErrUnknown].
func (j *Journal) Commit(ctx context.Context, tx *table.Tx, guard Guard) error {
	if !tx.Wrote() {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	_, err := j.append(ctx, func(head *Head) (record, error) {
		changes, err := tx.Changes(head.State)
		if err == nil && guard != nil {
			err = guard(head.State, changes)
		}
		return record{epoch: head.Epoch, changes: changes}, err
	})
	if err == nil && j.claimed != 0 {
		j.imageIfDue()
	}
	return err
}

// Claim fences any other server, and makes the catalog if there is none.
func (j *Journal) Claim(ctx context.Context) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	claim, err := j.append(ctx, func(head *Head) (record, error) {
		r := record{epoch: head.Epoch + 1, changes: &table.Changes{}}
		if head.Slot == 0 {
			r.changes.Schemas = &[]string{"public"}
		}
		return r, nil
	})
	if err != nil {
		return err
	}
	j.claimed = j.Head().Epoch
	// Some imitations of S3 ignore the condition on a write, and would let two writers lose each other's commits.
	if err := j.store.Append(ctx, j.Head().Slot, claim); err == nil {
		return fmt.Errorf("%w: the storage ignores conditional writes (If-None-Match)", store.ErrMissing)
	} else if !errors.Is(err, store.ErrTaken) {
		return err
	}
	j.imageIfDue()
	return nil
}

// append fills the next free slot with a record, which is made anew for each slot that it loses.
func (j *Journal) append(ctx context.Context, next func(*Head) (record, error)) ([]byte, error) {
	j.committing.Store(true)
	defer j.committing.Store(false)
	for {
		if j.stopped.Err() != nil {
			return nil, context.Cause(j.stopped)
		} else if err := ctx.Err(); err != nil {
			return nil, fmt.Errorf("%w: no slot was won: %w", ErrFenced, err)
		}
		r, err := next(j.Head())
		if err != nil {
			return nil, err
		}
		r.slot = j.Head().Slot + 1
		data := r.encode()
		r.size = len(data)
		won, found, err := j.contend(ctx, r.slot, data)
		if won {
			j.publish(r)
			return data, nil
		}
		if err := j.absorb(ctx, found, err); err != nil {
			return nil, err
		}
	}
}

// contend tries for a slot until it knows who has it. If another has, it returns the outcome of a read there.
func (j *Journal) contend(ctx context.Context, slot int64, data []byte) (won bool, found [][]byte, err error) {
	inDoubt := false // whether a write may yet arrive
	for delay := 10 * time.Millisecond; ; delay = min(2*delay, 2*time.Second) {
		err := j.store.Append(ctx, slot, data)
		if err == nil || errors.Is(err, store.ErrRefused) || errors.Is(err, store.ErrDamaged) {
			return err == nil, nil, err
		}
		// Even "taken" needs a look: the SDK may have repeated a write whose reply was lost.
		found, unread := j.store.Read(ctx, slot)
		switch {
		case len(found) > 0:
			return bytes.HasPrefix(found[0], data[:store.StubSize]), found, nil
		case !j.store.Remote() && errors.Is(err, store.ErrTaken) && unread != nil:
			return false, nil, unread
		case !inDoubt && unread == nil && (errors.Is(err, store.ErrDenied) || errors.Is(err, store.ErrMissing)):
			return false, nil, err
		}
		inDoubt = true
		slog.Warn("the storage has not confirmed a commit; trying again", "slot", slot, "error", errors.Join(err, unread))
		if !pause(ctx, delay) || j.stopped.Err() != nil {
			err = fmt.Errorf("%w: %w", ErrUnknown, err)
			j.stop(err)
			return false, nil, err
		}
	}
}
