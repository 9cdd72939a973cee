// Package store keeps a catalog's bytes, in a folder or a bucket: a log of numbered slots, each of which can be
// filled once, and images of the state after some slots. It does not look inside either.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strconv"
	"strings"
)

// What can go wrong. Any other error may pass, and leaves open whether a write took place.
var (
	ErrTaken   = errors.New("the slot is taken")
	ErrErased  = errors.New("the slot was erased")
	ErrRefused = errors.New("nothing was written")
	ErrMissing = errors.New("the catalog cannot be opened")
	ErrDamaged = errors.New("the catalog is damaged")
	ErrFormat  = errors.New("the catalog has another format version")
	ErrDenied  = fs.ErrPermission
	// ErrUnavailable wraps any failure of a bucket that has no better name.
	ErrUnavailable = errors.New("the storage is unavailable")
)

// Format is the version of everything that is stored.
const Format = 1

// StubSize is how much of a record may outlive [Store.Erase].
const StubSize = 40

// A Store can be shared by many processes. It is safe to use from many goroutines.
type Store interface {
	// Append durably fills a slot, the one after the last that was read or filled.
	Append(ctx context.Context, slot int64, record []byte) error
	// Read returns the records from a slot to the end of the log. Slots count from 1. An erased record is cut to
	// [StubSize], or is [ErrErased].
	Read(ctx context.Context, from int64) ([][]byte, error)
	// PutImage stores the state as of a slot, whole or not at all.
	PutImage(ctx context.Context, slot int64, image []byte) error
	// Image returns the newest image, or nil.
	Image(ctx context.Context) ([]byte, error)
	// Release deletes all images but the newest and, if that is cheap, the log up to the slot of an image.
	Release(ctx context.Context, slot int64) error
	// Erase is Release at any cost. The slots stay taken.
	Erase(ctx context.Context, slot int64) error
	// Remote reports whether calls cross a network.
	Remote() bool
	Close() error
}

// Options say how to reach a path.
type Options struct {
	Create      bool // make a folder that is missing
	ReadOnly    bool
	S3Endpoint  string
	S3PathStyle bool
}

// Open opens the store at a path or URL.
func Open(ctx context.Context, path string, options Options) (Store, error) {
	if dir, local := LocalPath(path); local {
		return openFolder(dir, options)
	}
	b, err := OpenBucket(ctx, path, options)
	if err != nil {
		return nil, err
	}
	return InBucket(b), nil
}

// LocalPath reports whether a path or URL is on this machine, and where.
func LocalPath(path string) (string, bool) {
	if u, err := url.Parse(path); err == nil && u.Scheme == "file" && (u.Host == "" || u.Host == "localhost") {
		return u.Path, true
	}
	return path, !strings.Contains(path, "://")
}

// slotName sorts as the slots do.
func slotName(slot int64) string { return fmt.Sprintf("%020d", slot) }

func slotOf(name string) (int64, bool) {
	slot, err := strconv.ParseInt(name, 10, 64)
	return slot, err == nil && name == slotName(slot)
}
