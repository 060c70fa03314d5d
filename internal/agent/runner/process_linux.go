package runner

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// hideEnvironment keeps the command from reading this process's environment and memory under /proc.
func hideEnvironment() {
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // It fails only for a value that is not 0 or 1.
}

// stopWithRunner tells the command to stop if the runner is killed.
func stopWithRunner() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }
