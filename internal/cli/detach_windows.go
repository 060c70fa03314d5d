package cli

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached lets a process outlive the console, and its Ctrl-C.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
