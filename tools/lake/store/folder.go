package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"rocky/tools/workspace"
)

// A folder keeps the log in one file, so that a commit costs one sync. Processes take turns by a lock on the file
// "lock". Releasing slots replaces the log with a shorter one.
type folder struct {
	dir      string
	readOnly bool
	lock     *flock.Flock

	mu  sync.Mutex // lets Release run beside the other calls
	log *logFile
}

func openFolder(dir string, options Options) (Store, error) {
	f := &folder{dir: dir, readOnly: options.ReadOnly, lock: flock.New(filepath.Join(dir, "lock"))}
	var err error
	if options.Create {
		err = f.create()
	}
	if err == nil {
		f.log, err = openLog(f.path("log"), f.readOnly)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: there is none in %s", ErrMissing, dir)
	} else if _, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, ErrDenied) {
		return nil, fmt.Errorf("%w: %w", ErrMissing, err)
	}
	return f, err
}

func (f *folder) path(names ...string) string {
	return filepath.Join(append([]string{f.dir}, names...)...)
}

func (f *folder) create() error {
	if err := os.MkdirAll(f.path("image"), 0o700); err != nil {
		return err
	}
	return f.locked(f.lock.Lock, func() error {
		if _, err := os.Stat(f.path("log")); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if slots, err := f.images(); err != nil || slots != nil {
			return errors.Join(fmt.Errorf("%w: %s is missing", ErrDamaged, f.path("log")), err)
		}
		return errors.Join(publish(f.path("log"), newLog(1, nil)), syncFolder(filepath.Dir(filepath.Clean(f.dir))))
	})
}

func (f *folder) locked(lock, work func() error) error {
	if err := lock(); err != nil {
		return err
	}
	defer f.lock.Unlock() //nolint:errcheck // it must not turn a commit into a failure
	return work()
}

// follow opens the log again if another has been put in its place.
func (f *folder) follow() error {
	current, err := os.Stat(f.path("log"))
	if err != nil || os.SameFile(current, f.log.identity) {
		return err
	}
	log, err := openLog(f.path("log"), f.readOnly)
	if err != nil {
		return err
	}
	f.log, log = log, f.log
	return log.Close()
}

func (f *folder) Append(_ context.Context, slot int64, record []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	written := false
	err := f.locked(f.lock.Lock, func() error {
		if err := f.follow(); err != nil {
			return err
		}
		if later, err := f.log.read(slot); errors.Is(err, ErrErased) || later != nil {
			return ErrTaken
		} else if err != nil {
			return err
		}
		written = true
		return f.log.append(record)
	})
	if err != nil && !written && !errors.Is(err, ErrTaken) {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return err
}

func (f *folder) Read(_ context.Context, from int64) (records [][]byte, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.follow(); err != nil || f.log.endsAt(from) {
		return nil, err
	}
	err = f.locked(f.lock.RLock, func() error {
		if err := f.follow(); err != nil {
			return err
		}
		if records, err = f.log.read(from); err != nil || records == nil {
			return err
		}
		return f.log.Sync() // their writer may have been killed before it could
	})
	return records, err
}

func (f *folder) images() (slots []int64, err error) {
	entries, err := os.ReadDir(f.path("image"))
	for _, entry := range entries {
		if slot, ok := slotOf(entry.Name()); ok {
			slots = append(slots, slot)
		}
	}
	if errors.Is(err, fs.ErrNotExist) { // copies often lose empty folders
		return nil, nil
	}
	return slots, err
}

func (f *folder) PutImage(_ context.Context, slot int64, image []byte) error {
	return f.whileImaging(func() error { return publish(f.path("image", slotName(slot)), image) })
}

// whileImaging takes a lock of its own, so that writing an image holds up no commit.
func (f *folder) whileImaging(work func() error) error {
	lock := flock.New(f.path("image.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	return errors.Join(work(), lock.Unlock())
}

func (f *folder) Image(context.Context) ([]byte, error) {
	for tried := int64(0); ; {
		slots, err := f.images()
		if err != nil || slots == nil {
			return nil, err
		}
		newest := slots[len(slots)-1]
		image, err := os.ReadFile(f.path("image", slotName(newest)))
		if !errors.Is(err, fs.ErrNotExist) || newest == tried { // otherwise a newer one has replaced it
			return image, err
		}
		tried = newest
	}
}

func (f *folder) Release(_ context.Context, slot int64) error {
	return errors.Join(f.shorten(slot), f.whileImaging(func() error {
		slots, err := f.images()
		for _, older := range slots[:max(0, len(slots)-1)] {
			err = errors.Join(err, os.Remove(f.path("image", slotName(older))))
		}
		return errors.Join(err, removeUnfinished(f.path("image")))
	}))
}

func (f *folder) shorten(slot int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.locked(f.lock.Lock, func() error {
		if err := f.follow(); err != nil || f.log.first > slot {
			return err
		}
		tail, err := f.log.read(slot + 1)
		if err != nil {
			return err
		}
		return errors.Join(publish(f.path("log"), newLog(slot+1, tail)), f.follow(), removeUnfinished(f.dir))
	})
}

func (f *folder) Erase(ctx context.Context, slot int64) error { return f.Release(ctx, slot) }

func (f *folder) Remote() bool { return false }

func (f *folder) Close() error { return f.log.Close() }

// publish durably replaces a file. Only its owner may read it, as a catalog holds rows and encryption keys.
func publish(file string, data []byte) error {
	if err := workspace.Publish(file, func(temp string) error { return os.WriteFile(temp, data, 0o600) }); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(file))
}

// removeUnfinished removes what a publish left behind when it was killed.
func removeUnfinished(dir string) error {
	names, err := fs.Glob(os.DirFS(dir), ".??????????????????????????.tmp")
	for _, name := range names {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	return errors.Join(err, syncFolder(dir))
}

func syncFolder(dir string) error {
	opened, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(opened.Sync(), opened.Close())
}
