//go:build linux || darwin

package workspace

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// Going to the system directly takes half the time of package os, which builds a FileInfo
// for each stat and offers each file that it opens to the poller.

// stampOnDisk returns that of a file, or of the file that a link leads to.
func (w *Workspace) stampOnDisk(path string) Stamp {
	var info unix.Stat_t
	if err := unix.Fstatat(w.rootFD, path, &info, 0); err != nil {
		return Stamp{}
	}
	return Stamp{Size: info.Size, Inode: int64(info.Ino), Modified: info.Mtim.Nano(), Changed: info.Ctim.Nano()}
}

// readInto appends a file to buf, up to at least one byte more than limit.
func (w *Workspace) readInto(buf []byte, path string, limit int) ([]byte, error) {
	fd, err := unix.Openat(w.rootFD, path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0) // a pipe must not block
	if err != nil {
		return buf, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(fd) //nolint:errcheck // it was only read
	for len(buf) <= limit {
		if len(buf) == cap(buf) {
			buf = append(buf, 0)[:len(buf)]
		}
		n, err := unix.Read(fd, buf[len(buf):cap(buf)])
		switch {
		case err == unix.EINTR:
		case err != nil:
			return buf, &fs.PathError{Op: "read", Path: path, Err: err}
		case n == 0:
			return buf, nil
		default:
			buf = buf[:len(buf)+n]
		}
	}
	return buf, nil
}
