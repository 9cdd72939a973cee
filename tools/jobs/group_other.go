//go:build !unix

package jobs

import "syscall"

func ownGroup() *syscall.SysProcAttr { return nil }
