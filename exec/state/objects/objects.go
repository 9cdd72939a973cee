// Package objects keeps named values on S3, GCS or Valkey, and replaces one only if it is still as it was read.
package objects

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"

	"rocky/parse/config"
)

// Store is one backend.
type Store interface {
	// Get returns a value and its version, or [fs.ErrNotExist].
	Get(ctx context.Context, name string) (value []byte, version string, err error)
	// Put returns [ErrConflict] unless the value has a version now. That may be [Absent] or [Any].
	Put(ctx context.Context, name string, value []byte, version string) error
	Delete(ctx context.Context, name string) error
}

// The versions that no value has.
const (
	Absent = ""
	Any    = "any"
)

// ErrConflict reports a value that another writer has changed.
var ErrConflict = errors.New("another writer has changed it")

// Open connects to nothing yet. It returns the stores that a backend has: the one to use, and then the cache in front of it, if any.
func Open(s *config.RemoteState) []Store {
	durable, cache := s3{s.S3Bucket, s.S3Prefix}, valkey{s.ValkeyURL, s.ValkeyPrefix}
	switch s.Backend {
	case "gcs":
		return []Store{gcs{s.GCSBucket, s.GCSPrefix}}
	case "valkey":
		return []Store{cache}
	case "tiered":
		return []Store{tiered{durable, cache}, cache}
	}
	return []Store{durable}
}

// tiered keeps values on S3, and reads a copy from Valkey if S3 says that it has the same version. A cache that fails is passed over.
type tiered struct {
	s3
	cache valkey
}

func (t tiered) Get(ctx context.Context, name string) ([]byte, string, error) {
	current, err := t.run(ctx, nil, "version", name)
	if err != nil {
		return nil, "", err
	}
	if copied, _, err := t.cache.Get(ctx, "copy:"+name); err == nil {
		if version, value, _ := bytes.Cut(copied, []byte("\n")); bytes.Equal(version, current) {
			return value, string(version), nil
		}
	}
	value, version, err := t.s3.Get(ctx, name)
	if err == nil {
		_ = t.cache.Put(ctx, "copy:"+name, append([]byte(version+"\n"), value...), Any) // the next read asks S3 again
	}
	return value, version, err
}

func (t tiered) Delete(ctx context.Context, name string) error {
	_ = t.cache.Delete(ctx, "copy:"+name) // a copy is never read without its object
	return t.s3.Delete(ctx, name)
}

// Probe puts, gets and deletes a value, and reports whether the store refuses a write that rests on an old version.
func Probe(ctx context.Context, s Store) (swaps bool, err error) {
	name := "probe-" + rand.Text()
	if err := s.Put(ctx, name, []byte("first"), Any); err != nil {
		return false, err
	}
	defer func() { err = cmp.Or(err, s.Delete(context.WithoutCancel(ctx), name)) }()
	value, version, err := s.Get(ctx, name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && string(value) != "first" {
		err = errors.New("it does not give back what was written")
	}
	if err == nil {
		err = s.Put(ctx, name, []byte("second"), version)
	}
	for _, stale := range []string{version, Absent} {
		if err != nil {
			return false, err
		}
		if err = s.Put(ctx, name, []byte("third"), stale); err == nil {
			return false, nil
		} else if errors.Is(err, ErrConflict) {
			err = nil
		}
	}
	return err == nil, err
}
