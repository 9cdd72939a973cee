package state

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.etcd.io/bbolt"
)

// outbox names the local bucket in which the changes to another wait until the backend has them.
func outbox(bucket string) string { return "unsent " + bucket }

// ErrUnsent reports records that are stored on this machine, and not yet on the backend. The next write of their kind sends them.
var ErrUnsent = errors.New("the record is kept on this machine only, until the next write")

func (s Store) shared() (*Shared, error) {
	if s.Remote == nil {
		return nil, nil
	}
	return s.Remote()
}

// put stores a record as JSON, or removes the key if the record is nil.
func (s Store) put(bucket, key string, record any) error {
	shared, unusable := s.shared()
	if err := s.putHere(bucket, key, record); err != nil || shared == nil && unusable == nil {
		return err
	}
	if record == nil {
		record = json.RawMessage("null")
	}
	if err := s.putHere(outbox(bucket), key, record); err != nil {
		return err
	}
	if unusable == nil {
		unusable = s.send(shared, bucket)
	}
	if unusable != nil && s.Unsent != nil {
		return s.Unsent(fmt.Errorf("%w: writing the shared state: %w", ErrUnsent, unusable))
	}
	return unusable
}

func (s Store) send(shared *Shared, bucket string) error {
	ctx, stop := shared.Context(context.Background())
	defer stop()
	changes, err := s.recordsHere(outbox(bucket))
	if err == nil {
		err = shared.upload(ctx, bucket, changes)
	}
	if err != nil {
		return err
	}
	return s.use(func(db *bbolt.DB) error {
		return db.Update(func(tx *bbolt.Tx) (err error) {
			waiting := tx.Bucket([]byte(outbox(bucket)))
			for key, text := range changes {
				if bytes.Equal(waiting.Get([]byte(key)), text) { // else it has changed again meanwhile
					err = errors.Join(err, waiting.Delete([]byte(key)))
				}
			}
			return err
		})
	})
}

func (s Store) recordsHere(bucket string) (records, error) {
	var keys []string
	texts, err := listHere[json.RawMessage](s, bucket, func(key string) bool { keys = append(keys, key); return true })
	found := records{}
	for i, text := range texts {
		found[keys[len(texts)-1-i]] = text
	}
	return found, err
}

// listIf decodes only the records that are wanted. It asks of the last key first.
func listIf[T any](s Store, bucket string, wanted func(key string) bool) (found []T, err error) {
	shared, err := s.shared()
	if shared == nil && err == nil {
		return listHere[T](s, bucket, wanted)
	}
	var all records
	if err == nil {
		all, err = s.recordsOf(shared, bucket)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the shared state: %w", err)
	}
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(all))) {
		if wanted(key) {
			found = append(found, *new(T))
			err = errors.Join(err, json.Unmarshal(all[key], &found[len(found)-1]))
		}
	}
	slices.Reverse(found)
	return found, err
}

// recordsOf gives the backend's records with this machine's unsent changes, and with its runs that the backend has let go.
func (s Store) recordsOf(shared *Shared, bucket string) (records, error) {
	ctx, stop := shared.Context(context.Background())
	defer stop()
	unsent, _ := s.recordsHere(outbox(bucket)) // a damaged file is set aside at the next write
	all, _, _, err := shared.download(ctx, bucket)
	if err != nil {
		return nil, err
	}
	if bucket == runsBucket {
		own, _ := s.recordsHere(bucket) // as above
		all.apply(own)
	}
	all.apply(unsent)
	return all, nil
}
