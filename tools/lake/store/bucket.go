package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"sync/atomic"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
	"golang.org/x/sync/errgroup"
)

const (
	parallelCalls = 32
	callTimeout   = 30 * time.Second
	slowestUpload = 256 << 10 // bytes a second
)

// A bucket has an object for each slot, created by a conditional write. None is ever deleted, or a writer that had
// paused could fill its slot again.
type bucket struct {
	*blob.Bucket
	opened atomic.Bool // whether the log has been read to its end once
}

// InBucket returns the store in a bucket, and takes over closing it.
func InBucket(b *blob.Bucket) Store { return &bucket{Bucket: b} }

func (b *bucket) Remote() bool { return true }

func (b *bucket) put(ctx context.Context, key string, data []byte, ifAbsent bool) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout+time.Duration(len(data)/slowestUpload)*time.Second)
	defer cancel()
	options := &blob.WriterOptions{IfNotExist: ifAbsent, ContentType: "application/octet-stream"}
	return b.WriteAll(ctx, key, data, options)
}

func (b *bucket) Append(ctx context.Context, slot int64, record []byte) error {
	err := b.put(ctx, "log/"+slotName(slot), record, true)
	if gcerrors.Code(err) == gcerrors.FailedPrecondition {
		return ErrTaken
	}
	return Explain(err)
}

// get returns nil for a slot that is empty.
func (b *bucket) get(ctx context.Context, slot int64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*callTimeout)
	defer cancel()
	record, err := b.ReadAll(ctx, "log/"+slotName(slot))
	if Absent(err) {
		return nil, nil
	}
	return append([]byte{}, record...), Explain(err)
}

// Read asks for one slot, as most reads find nothing, and then for more at a time.
func (b *bucket) Read(ctx context.Context, from int64) (records [][]byte, err error) {
	known := int64(0)
	if !b.opened.Load() {
		if known, err = b.lastSlot(ctx, from); err != nil {
			return nil, err
		}
	}
	for width := 1; ; width = min(4*width, parallelCalls) {
		batch, first := make([][]byte, width), from+int64(len(records))
		var calls errgroup.Group
		for i := range batch {
			calls.Go(func() (err error) {
				batch[i], err = b.get(ctx, first+int64(i))
				return err
			})
		}
		if err := calls.Wait(); err != nil {
			return nil, err
		}
		for i, record := range batch {
			if slot := first + int64(i); record == nil && slot <= known {
				return nil, fmt.Errorf("%w: log/%s is missing", ErrDamaged, slotName(slot))
			} else if record == nil {
				b.opened.Store(true)
				return records, nil
			}
			records = append(records, record)
		}
	}
}

// lastSlot lists the 2,000 slots around the first read, to tell a lost object from the end of the log.
func (b *bucket) lastSlot(ctx context.Context, from int64) (last int64, err error) {
	const span, digits = 1000, 3
	for _, slot := range []int64{from, from + span} {
		prefix := "log/" + slotName(slot)
		err = cmp.Or(err, b.each(ctx, prefix[:len(prefix)-digits], func(slot int64, _ *blob.ListObject) { last = max(last, slot) }))
	}
	return last, err
}

func eachObject(ctx context.Context, b *blob.Bucket, prefix string, visit func(*blob.ListObject)) error {
	objects := b.List(&blob.ListOptions{Prefix: prefix})
	for {
		object, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return Explain(err)
		}
		visit(object)
	}
}

// each visits the objects under a prefix that are named after slots.
func (b *bucket) each(ctx context.Context, prefix string, visit func(slot int64, object *blob.ListObject)) error {
	return eachObject(ctx, b.Bucket, prefix, func(object *blob.ListObject) {
		if slot, ok := slotOf(path.Base(object.Key)); ok {
			visit(slot, object)
		}
	})
}

func (b *bucket) PutImage(ctx context.Context, slot int64, image []byte) error {
	return Explain(b.put(ctx, "image/"+slotName(slot), image, false))
}

func (b *bucket) newestImage(ctx context.Context) (newest int64, err error) {
	err = b.each(ctx, "image/", func(slot int64, _ *blob.ListObject) { newest = max(newest, slot) })
	return newest, err
}

func (b *bucket) Image(ctx context.Context) ([]byte, error) {
	for tried := int64(0); ; {
		newest, err := b.newestImage(ctx)
		if err != nil || newest == 0 {
			return nil, err
		}
		image, err := b.ReadAll(ctx, "image/"+slotName(newest))
		if !Absent(err) || newest == tried { // otherwise a newer one has replaced it
			return image, Explain(err)
		}
		tried = newest
	}
}

// sweep works on the objects of a folder up to a slot.
func (b *bucket) sweep(ctx context.Context, folder string, last int64, work func(*blob.ListObject) error) error {
	var calls errgroup.Group
	calls.SetLimit(parallelCalls)
	err := b.each(ctx, folder, func(slot int64, object *blob.ListObject) {
		if slot <= last {
			calls.Go(func() error { return work(object) })
		}
	})
	return errors.Join(err, Explain(calls.Wait()))
}

func (b *bucket) Release(ctx context.Context, _ int64) error {
	newest, err := b.newestImage(ctx)
	if err != nil {
		return err
	}
	return b.sweep(ctx, "image/", newest-1, func(image *blob.ListObject) error {
		if err := b.Delete(ctx, image.Key); !Absent(err) {
			return err
		}
		return nil
	})
}

func (b *bucket) Erase(ctx context.Context, slot int64) error {
	return errors.Join(b.Release(ctx, slot), b.sweep(ctx, "log/", slot, func(object *blob.ListObject) error {
		if object.Size <= StubSize {
			return nil
		}
		record, err := b.ReadAll(ctx, object.Key)
		if err != nil {
			return err
		}
		return b.put(ctx, object.Key, record[:StubSize], false)
	}))
}
