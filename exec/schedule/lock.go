package schedule

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// A tick touches the lock's file at each heartbeat. The system frees the lock of a process that dies.
const (
	heartbeat = 10 * time.Second
	staleBeat = 5 * time.Minute
	// lockPatience outlasts a reader's look at the lock.
	lockPatience = 200 * time.Millisecond
)

// The states of the lock.
const (
	NeverLocked = "never"
	Free        = "free"
	Held        = "held"
	Wedged      = "wedged"
)

// LockStatus says whether a tick is under way.
type LockStatus struct {
	State        string `json:"state"`
	HeartbeatAge *int64 `json:"heartbeat_age_seconds,omitempty"`
}

// lock returns no function if another tick holds it.
func (s Store) lock() (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(s.LockFile), 0o777); err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(s.LockFile)
	if _, err := lock.TryLockContext(waiting, lockPatience/20); errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var beating sync.WaitGroup
	done := make(chan struct{})
	beating.Go(func() {
		for {
			_ = os.Chtimes(s.LockFile, time.Time{}, time.Now()) // a missed beat shows in the doctor's check
			select {
			case <-done:
				return
			case <-time.After(heartbeat):
			}
		}
	})
	return func() {
		close(done)
		beating.Wait()
		_ = lock.Close() // nothing was written to it
	}, nil
}

// LockStatus looks at the lock without waiting.
func (s Store) LockStatus(now time.Time) (LockStatus, error) {
	info, err := os.Stat(s.LockFile)
	if errors.Is(err, os.ErrNotExist) {
		return LockStatus{State: NeverLocked}, nil
	} else if err != nil {
		return LockStatus{}, err
	}
	lock := flock.New(s.LockFile)
	if free, err := lock.TryRLock(); free || err != nil {
		return LockStatus{State: Free}, errors.Join(err, lock.Close())
	}
	age := max(0, now.Sub(info.ModTime()))
	status := LockStatus{Held, new(int64(age.Seconds()))}
	if age > staleBeat {
		status.State = Wedged
	}
	return status, nil
}
