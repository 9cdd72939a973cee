package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// syncData leaves out the file's times, which would cost a write to the file system's journal.
func syncData(file *os.File) error { return unix.Fdatasync(int(file.Fd())) }
