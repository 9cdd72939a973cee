//go:build unix && !linux

package jobs

import "syscall"

// ownGroup keeps a terminal's Ctrl-C from the job, so that its server can drain it.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
