// Package state keeps what a project remembers in .rocky/state: its runs and its branches.
// Nothing in it decides a table's rows, so losing it loses only that memory.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// FormatVersion is that of the records that this version writes.
const FormatVersion = 1

// Store is one file, which is open only during a call.
type Store struct {
	File string
	// Remote, if set, returns the backend on which the records are shared too, or nil.
	Remote func() (*Shared, error)
	// Unsent is told of an [ErrUnsent], and returns what the write is to fail with.
	Unsent func(error) error
	// Snapshot, if set, returns that of the lake which a run has written.
	Snapshot func() *int64
}

// ErrDamaged reports a store that cannot be read. The next write sets it aside, and begins a new one.
var ErrDamaged = errors.New("the run state is damaged")

// putHere is [Store.put] for the file alone.
func (s Store) putHere(bucket, key string, record any) error {
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	write := func(db *bbolt.DB) error {
		return db.Update(func(tx *bbolt.Tx) error {
			records, err := tx.CreateBucketIfNotExists([]byte(bucket))
			switch {
			case err != nil:
				return err
			case record == nil:
				return records.Delete([]byte(key))
			}
			return records.Put([]byte(key), text)
		})
	}
	if err = s.use(write); !errors.Is(err, ErrDamaged) {
		return err
	}
	if err := os.Rename(s.File, fmt.Sprintf("%s.damaged-%d", s.File, time.Now().UnixMilli())); err != nil {
		return err
	}
	return s.use(write)
}

// list returns a bucket's records in the order of their keys.
func list[T any](s Store, bucket string) ([]T, error) {
	return listIf[T](s, bucket, func(string) bool { return true })
}

// listHere is [listIf] for the file alone.
func listHere[T any](s Store, bucket string, wanted func(key string) bool) (records []T, err error) {
	if _, err := os.Stat(s.File); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	err = s.use(func(db *bbolt.DB) error {
		return db.View(func(tx *bbolt.Tx) error {
			stored := tx.Bucket([]byte(bucket))
			if stored == nil {
				return nil
			}
			cursor := stored.Cursor()
			for key, text := cursor.Last(); key != nil; key, text = cursor.Prev() {
				if !wanted(string(key)) {
					continue
				}
				records = append(records, *new(T))
				if err := json.Unmarshal(text, &records[len(records)-1]); err != nil {
					return err
				}
			}
			return nil
		})
	})
	slices.Reverse(records)
	return records, err
}

// inUse spares the callers in one process from polling for the file's lock.
var inUse sync.Mutex

// use holds the file only while work runs. bbolt maps it, and faults or panics if it was cut short.
func (s Store) use(work func(*bbolt.DB) error) (err error) {
	inUse.Lock()
	defer inUse.Unlock()
	if err := os.MkdirAll(filepath.Dir(s.File), 0o777); err != nil {
		return err
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
	}()
	db, err := bbolt.Open(s.File, 0o666, &bbolt.Options{Timeout: 5 * time.Second})
	if _, isIO := errors.AsType[*os.PathError](err); isIO || errors.Is(err, bolterrors.ErrTimeout) {
		return err
	} else if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	err = work(db)
	return errors.Join(err, db.Close())
}
