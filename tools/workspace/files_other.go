//go:build !linux && !darwin

package workspace

import (
	"bytes"
	"io"
	"os"
)

// stampOnDisk returns that of a file, or of the file that a link leads to.
func (w *Workspace) stampOnDisk(path string) Stamp {
	info, err := os.Stat(w.Abs(path))
	if err != nil {
		return Stamp{}
	}
	return Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano(), Changed: info.ModTime().UnixNano()}
}

// readInto appends a file to buf, up to at least one byte more than limit.
func (w *Workspace) readInto(buf []byte, path string, limit int) ([]byte, error) {
	file, err := os.Open(w.Abs(path))
	if err != nil {
		return buf, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	out := bytes.NewBuffer(buf)
	_, err = out.ReadFrom(io.LimitReader(file, int64(limit)+1))
	return out.Bytes(), err
}
