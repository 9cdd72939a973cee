package journal

import (
	"context"
	"log/slog"
)

// A tail is the log since the newest image.
type tail struct {
	records, size, imageSize int
	imaging                  bool
}

// due weighs recovery, which reads the tail, against writing the whole state again.
func (t tail) due(remote bool) bool {
	records := 10_000
	if remote {
		records = 500 // each is a request
	}
	return !t.imaging && (t.records >= records || t.size >= max(8<<20, t.imageSize/8))
}

// imageIfDue writes an image in the background. If that fails, the log still holds everything.
func (j *Journal) imageIfDue() {
	if !j.tail.due(j.store.Remote()) {
		return
	}
	head := j.Head()
	j.tail = tail{imaging: true}
	j.imaging.Go(func() {
		size, err := j.writeImage(context.Background(), head, j.store.Release)
		if err != nil {
			slog.Warn("cannot write an image", "slot", head.Slot, "error", err)
		}
		j.mu.Lock()
		defer j.mu.Unlock()
		j.tail.imaging, j.tail.imageSize = false, size
		if j.stopped.Err() == nil {
			j.imageIfDue()
		}
	})
}

func (j *Journal) writeImage(ctx context.Context, head *Head, discard func(context.Context, int64) error) (int, error) {
	image := record{slot: head.Slot, epoch: head.Epoch, changes: head.Image()}.encode()
	if err := j.store.PutImage(ctx, head.Slot, image); err != nil {
		return 0, err
	}
	return len(image), discard(ctx, head.Slot)
}

// Purge writes an image and erases everything older, so that deleted rows are no longer in the storage.
func (j *Journal) Purge(ctx context.Context) error {
	_, err := j.writeImage(ctx, j.Head(), j.store.Erase)
	return err
}

// Size returns the bytes of the newest image and the log after it.
func (j *Journal) Size() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.tail.imageSize + j.tail.size
}
