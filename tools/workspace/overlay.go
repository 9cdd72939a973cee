package workspace

import (
	"encoding/binary"
	"io/fs"
	"path"
	"slices"
	"strings"

	"rocky/artifacts"
)

// Overlay holds, by project path, text that stands in for what is on disk. A nil buffer hides a file.
// A workspace never changes one, and neither may its owner while that workspace is in use.
type Overlay map[string]*Buffer

// Buffer is the unsaved text of a file.
type Buffer struct {
	text  string
	stamp Stamp
}

// NewBuffer makes the stamp from the text, so that it is settled at once, and true wherever it is stored.
func NewBuffer(text string) *Buffer {
	sum := artifacts.Sum([]byte(text))
	first, second := binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])
	return &Buffer{text, Stamp{Size: int64(len(text)), Inode: int64(first), Modified: int64(second), Changed: 1}}
}

// Overlay returns what stands in for the disk.
func (w *Workspace) Overlay() Overlay { return w.overlay }

// With returns the same open workspace under another overlay.
func (w *Workspace) With(overlay Overlay) *Workspace {
	other := *w
	other.overlay = overlay
	return &other
}

// Stamp returns that of a file, or of the file that a link leads to.
func (w *Workspace) Stamp(path string) Stamp {
	switch buffer, covered := w.overlay[path]; {
	case !covered:
		return w.stampOnDisk(path)
	case buffer == nil:
		return Stamp{}
	default:
		return buffer.stamp
	}
}

func (w *Workspace) readThrough(buf []byte, path string, limit int) ([]byte, error) {
	switch buffer, covered := w.overlay[path]; {
	case !covered:
		return w.readInto(buf, path, limit)
	case buffer == nil:
		return buf, fs.ErrNotExist
	default:
		return append(buf, buffer.text...), nil
	}
}

// amend returns a folder's entries with the overlay's files, and without those that it hides.
func (o Overlay) amend(dir string, entries []fs.DirEntry) []fs.DirEntry {
	unlisted := map[string]bool{}
	for file, buffer := range o {
		if path.Dir(file) == dir {
			unlisted[path.Base(file)] = buffer != nil
		}
	}
	if len(unlisted) == 0 {
		return entries
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		exists, covered := unlisted[entry.Name()]
		delete(unlisted, entry.Name())
		return covered && !exists
	})
	listed := len(entries)
	for name, exists := range unlisted {
		if exists {
			entries = append(entries, unsaved(name))
		}
	}
	if len(entries) > listed {
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return entries
}

// unsaved is the entry of a file that only an overlay has.
type unsaved string

func (u unsaved) Name() string             { return string(u) }
func (unsaved) IsDir() bool                { return false }
func (unsaved) Type() fs.FileMode          { return 0 }
func (unsaved) Info() (fs.FileInfo, error) { return nil, fs.ErrNotExist }
