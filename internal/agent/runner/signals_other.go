//go:build !unix

package runner

import "os"

func passed() []os.Signal { return []os.Signal{os.Interrupt} }

// typed is always so, since the console interrupts all its processes.
func typed(os.Signal) bool { return true }

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }
