//go:build unix

package cli

import "syscall"

// detached lets a process outlive the terminal, and its Ctrl-C.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
