//go:build !linux

package runner

import "syscall"

func hideEnvironment() {}

func stopWithRunner() *syscall.SysProcAttr { return nil }
