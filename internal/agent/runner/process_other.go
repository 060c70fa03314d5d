//go:build !linux

package runner

import "syscall"

func hideEnvironment() {}

func tiedToRunner() *syscall.SysProcAttr { return nil }
