package store_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gocloud.dev/blob/memblob"

	"rocky/tools/lake/store"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

var records = [][]byte{[]byte("first"), []byte("the second"), []byte("a third, which is longer")}

// filled returns a folder with the records, and its log without the zeros at the end.
func filled(t *testing.T) (dir string, log []byte) {
	dir = t.TempDir()
	s, err := store.Open(t.Context(), dir, store.Options{Create: true})
	must(t, err)
	for i, record := range records {
		must(t, s.Append(t.Context(), int64(i+1), record))
	}
	must(t, s.Close())
	log, err = os.ReadFile(filepath.Join(dir, "log"))
	must(t, err)
	return dir, bytes.TrimRight(log, "\x00")
}

func reopen(t *testing.T, dir string, log []byte) (store.Store, [][]byte, error) {
	if log != nil {
		must(t, os.WriteFile(filepath.Join(dir, "log"), log, 0o600))
	}
	s, err := store.Open(t.Context(), dir, store.Options{})
	if err != nil {
		return nil, nil, err
	}
	t.Cleanup(func() { must(t, s.Close()) })
	found, err := s.Read(t.Context(), 1)
	return s, found, err
}

func TestATornRecordIsDroppedAndWrittenOver(t *testing.T) {
	dir, log := filled(t)
	start := bytes.Index(log, records[1]) + len(records[1])
	for cut := start; cut < len(log); cut++ {
		// A disk may keep the head of a write, or only its tail.
		for _, torn := range [][]byte{log[:cut], slices.Concat(log[:start], make([]byte, cut+1-start), log[cut+1:])} {
			s, found, err := reopen(t, dir, torn)
			if must(t, err); !slices.EqualFunc(found, records[:2], bytes.Equal) {
				t.Fatalf("cut at %d: got %q", cut, found)
			}
			must(t, s.Append(t.Context(), 3, []byte("x")))
			if _, found, err = reopen(t, dir, nil); err != nil || len(found) != 3 || string(found[2]) != "x" {
				t.Fatalf("cut at %d: then got %q, %v", cut, found, err)
			}
		}
	}
}

func TestDamageBeforeTheEndIsNeverTakenForTheEnd(t *testing.T) {
	dir, log := filled(t)
	for at := range bytes.Index(log, records[1]) + len(records[1]) {
		damaged := slices.Clone(log)
		damaged[at] ^= 0x10
		if _, found, err := reopen(t, dir, damaged); !errors.Is(err, store.ErrDamaged) && !errors.Is(err, store.ErrFormat) {
			t.Errorf("byte %d: got %q, %v", at, found, err)
		}
	}
}

func TestALostObjectIsNeverTakenForTheEnd(t *testing.T) {
	for _, kept := range []int64{3, 500} {
		s := store.InBucket(memblob.OpenBucket(nil))
		must(t, s.Append(t.Context(), 1, records[0]))
		must(t, s.Append(t.Context(), kept, records[1]))
		if found, err := s.Read(t.Context(), 1); !errors.Is(err, store.ErrDamaged) {
			t.Errorf("with slot %d: got %q, %v", kept, found, err)
		}
	}
}
