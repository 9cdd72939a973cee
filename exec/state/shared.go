package state

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"rocky/exec/state/objects"
	"rocky/parse/config"
)

// Shared is a backend on which machines keep their records together, one object for each bucket.
// A writer reads the object, adds its own records and swaps it in, again if another came first. So neither loses a record.
type Shared struct {
	config.RemoteState
	Objects objects.Store
	// Namespace starts each object's name.
	Namespace string
}

// CASRequired names the object which says that some writer relies on compare-and-swap. No other may then write without it.
const CASRequired = "cas-required"

// runsShared bounds the object that every run rewrites. A machine keeps all of its own runs.
const runsShared = 1000

// records is by key. In those that wait to be uploaded, null removes one.
type records map[string]json.RawMessage

type sharedObject struct {
	Format  int     `json:"format"`
	Records records `json:"records"`
}

// Context bounds one transfer.
func (s *Shared) Context(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, time.Duration(s.TimeoutSeconds)*time.Second)
}

func (s *Shared) name(bucket string) string { return s.Namespace + bucket + ".json.gz" }

// download takes a damaged object for an empty one, which it returns for the caller to set aside.
func (s *Shared) download(ctx context.Context, bucket string) (_ records, version string, damaged []byte, err error) {
	value, version, err := s.Objects.Get(ctx, s.name(bucket))
	if errors.Is(err, fs.ErrNotExist) {
		return records{}, objects.Absent, nil, nil
	} else if err != nil {
		return nil, "", nil, err
	}
	var object sharedObject
	unzipped, err := gzip.NewReader(bytes.NewReader(value))
	if err == nil {
		err = json.NewDecoder(unzipped).Decode(&object)
	}
	if object.Format > FormatVersion {
		return nil, "", nil, fmt.Errorf("it has format %d, and this rocky knows %d; upgrade rocky", object.Format, FormatVersion)
	} else if err != nil || object.Records == nil {
		return records{}, version, value, nil
	}
	return object.Records, version, nil, nil
}

// Marked reports whether [CASRequired] exists.
func (s *Shared) Marked(ctx context.Context) (bool, error) {
	_, _, err := s.Objects.Get(ctx, CASRequired)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// swaps says whether to write by compare-and-swap. The first writer to find that the store has it leaves the mark.
func (s *Shared) swaps(ctx context.Context) (bool, error) {
	marked, err := s.Marked(ctx)
	switch {
	case marked && s.Control == "off":
		return false, errors.New(`other writers use compare-and-swap; remove concurrency_control = "off"`)
	case marked || err != nil || s.Control == "off":
		return marked, err
	}
	swaps, err := objects.Probe(ctx, s.Objects)
	switch {
	case swaps:
		return true, s.Objects.Put(ctx, CASRequired, []byte("1"), objects.Any)
	case err == nil && s.Control == "cas":
		err = errors.New(`the store ignores conditional writes, which concurrency_control = "cas" needs`)
	}
	return false, err
}

func (s *Shared) upload(ctx context.Context, bucket string, changes records) error {
	swaps, err := s.swaps(ctx)
	for try := 1; err == nil; try++ {
		if err = s.merge(ctx, bucket, changes, swaps); !errors.Is(err, objects.ErrConflict) {
			break
		}
		time.Sleep(rand.N(time.Duration(min(try, 20)) * 25 * time.Millisecond))
		err = ctx.Err()
	}
	return err
}

func (s *Shared) merge(ctx context.Context, bucket string, changes records, swaps bool) error {
	all, version, damaged, err := s.download(ctx, bucket)
	if len(damaged) > 0 {
		err = s.Objects.Put(ctx, fmt.Sprintf("%s.damaged-%d", s.name(bucket), time.Now().UnixMilli()), damaged, objects.Any)
	}
	if err != nil {
		return err
	}
	all.apply(changes)
	if keys := slices.Sorted(maps.Keys(all)); bucket == runsBucket {
		for _, key := range keys[:max(0, len(keys)-runsShared)] {
			delete(all, key)
		}
	}
	var value bytes.Buffer
	zipped := gzip.NewWriter(&value)
	if err := errors.Join(json.NewEncoder(zipped).Encode(sharedObject{FormatVersion, all}), zipped.Close()); err != nil {
		return err
	}
	if !swaps {
		version = objects.Any
	}
	return s.Objects.Put(ctx, s.name(bucket), value.Bytes(), version)
}

func (r records) apply(changes records) {
	for key, text := range changes {
		if r[key] = text; string(text) == "null" {
			delete(r, key)
		}
	}
}
