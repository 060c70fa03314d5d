package cli

import (
	"os"
	"os/exec"
	"sync/atomic"
	"time"
)

// A courier has other processes do the embedded workspace's slow work, so that this one need not wait for it.
type courier struct {
	// resting keeps a long run from starting one every second, when they fail and leave the work undone.
	resting atomic.Bool
}

func (c *courier) start() {
	program, err := os.Executable()
	if err != nil || c.resting.Load() {
		return
	}
	process := exec.Command(program, "hooks", "deliver")
	process.SysProcAttr = detached()
	err = process.Start()
	go func() {
		if err != nil || process.Wait() != nil {
			c.resting.Store(true)
			time.AfterFunc(time.Minute, func() { c.resting.Store(false) })
		}
	}()
}
