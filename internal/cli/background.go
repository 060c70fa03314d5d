package cli

import (
	"os"
	"os/exec"
	"sync/atomic"
	"time"
)

// restartDelay is how long no background process is started after one has failed.
const restartDelay = time.Minute

// A backgroundStarter has other processes do the embedded workspace's slow work, so that this one need not wait for it.
type backgroundStarter struct {
	// paused keeps a long run from starting a process every second, when they fail and leave the work undone.
	paused atomic.Bool
}

// start begins "spotlight hooks deliver" as a detached process, and does not wait for it.
func (b *backgroundStarter) start() {
	program, err := os.Executable()
	if err != nil || b.paused.Load() {
		return
	}
	process := exec.Command(program, "hooks", "deliver")
	process.SysProcAttr = detached()
	if err := process.Start(); err != nil {
		b.pause()
		return
	}
	go func() {
		if err := process.Wait(); err != nil {
			b.pause()
		}
	}()
}

func (b *backgroundStarter) pause() {
	b.paused.Store(true)
	time.AfterFunc(restartDelay, func() { b.paused.Store(false) })
}
