package jobs

import "syscall"

// ownGroup keeps a terminal's Ctrl-C from the job, so that its server can drain it. A job whose server dies is interrupted.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGINT}
}
