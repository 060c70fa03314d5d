//go:build !unix

package runner

import "os"

func forwardedSignals() []os.Signal { return []os.Signal{os.Interrupt} }

// sentByTerminal is always true, since the console interrupts all its processes.
func sentByTerminal(os.Signal) bool { return true }

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }
