package schedule

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"rocky/artifacts"
)

// Format is the version of the files that this release writes.
const Format = 1

// Store is the scheduler's files. Only the holder of the lock writes the cursors. Anyone may read, hold a pipeline, or add to the spool.
type Store struct {
	// Dir holds the cursors, the holds and the spool.
	Dir string
	// LockFile is locked for the length of a tick. IncidentDir gets a file for each run that fails.
	LockFile, IncidentDir string
}

// Cursors holds those of the pipelines, by name.
type Cursors map[string]*Cursor

// Of returns a pipeline's, which it adds if there is none.
func (c Cursors) Of(pipeline string) *Cursor {
	if c[pipeline] == nil {
		c[pipeline] = &Cursor{}
	}
	return c[pipeline]
}

// ErrDamaged reports a file that is not what the scheduler wrote.
var ErrDamaged = errors.New("is damaged")

// versioned is the form of every file.
type versioned[T any] struct {
	Format int `json:"format"`
	Value  T   `json:"value"`
}

func readFile[T any](path string) (T, error) {
	var file versioned[T]
	text, err := os.ReadFile(path)
	if err != nil {
		return file.Value, err
	}
	switch err := json.Unmarshal(text, &file); {
	case file.Format > Format:
		return file.Value, fmt.Errorf("%s has format %d, and needs a newer rocky", path, file.Format)
	case err != nil || file.Format < 1:
		return file.Value, fmt.Errorf("%s %w", path, ErrDamaged)
	}
	return file.Value, nil
}

func writeFile[T any](path string, value T) error {
	return writeJSON(path, versioned[T]{Format, value})
}

// writeJSON replaces a file at once, and returns when a loss of power would not undo that.
func writeJSON(path string, document any) error {
	text, err := json.Marshal(document)
	if err != nil {
		return err
	}
	err = artifacts.Publish(path, func(to io.Writer) error {
		_, err := to.Write(append(text, '\n'))
		return errors.Join(err, to.(*os.File).Sync())
	})
	if err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync() // not every system can
		return folder.Close()
	}
	return nil
}

func (s Store) cursorsFile() string { return filepath.Join(s.Dir, "cursors.json") }

// Cursors returns none if it fails.
func (s Store) Cursors() (Cursors, error) {
	cursors, err := readFile[Cursors](s.cursorsFile())
	if err != nil || cursors == nil {
		cursors = Cursors{}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return cursors, err
}

// fileName is safe for any text, on a file system that ignores case too.
func fileName(parts ...string) string {
	return fmt.Sprintf("%x.json", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// HoldFile returns the file that is there while a pipeline is paused.
func (s Store) HoldFile(pipeline string) string {
	return filepath.Join(s.Dir, "holds", fileName(pipeline))
}

// Paused is also true if the hold cannot be looked at.
func (s Store) Paused(pipeline string) bool {
	_, err := os.Stat(s.HoldFile(pipeline))
	return !errors.Is(err, fs.ErrNotExist)
}

// Hold pauses a pipeline or resumes it, without waiting for a tick.
func (s Store) Hold(pipeline string, paused bool, now time.Time) (changed bool, err error) {
	switch {
	case s.Paused(pipeline) == paused:
		return false, nil
	case paused:
		return true, writeFile(s.HoldFile(pipeline), map[string]any{"pipeline": pipeline, "since": now.UTC()})
	}
	return true, os.Remove(s.HoldFile(pipeline))
}

// filesIn returns the paths of a folder's JSON files in the order of their names. A folder that is missing has none.
func filesIn(dir string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return paths, err
}
