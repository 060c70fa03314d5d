// Package runner runs an agent's command with a token for that run alone.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// Job is a command to run at a station.
type Job struct {
	// Client is the person's, and URL is where the command reaches the same workspace.
	Client       *apiclient.Client
	URL, Station string
	Command      []string
	// Env is the person's environment, and Private the values that must not be left in it.
	Env, Private []string
	In           io.Reader
	Out, Err     io.Writer
}

// Run returns the command's exit status as a shell gives it. Beside an error, the status
// is 0 if the run was refused. Signals go to the command, so ctx does not end it.
func (j Job) Run(ctx context.Context) (status int, err error) {
	hideEnvironment()
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, passed()...)
	defer signal.Stop(signals)
	run, end, err := j.Client.HoldRun(ctx, api.NewRun{Station: j.Station})
	if err != nil {
		return 0, err
	}
	defer func() {
		if err := end(); err != nil && api.CodeOf(err) != api.Unauthorized { // then it ended with the person's token
			_, _ = fmt.Fprintf(j.Err, "spotlight: the run's token ends within %s, since it could not be ended now\n", api.RunLease)
		}
	}()

	l := &launch{command: j.Command, warnings: j.Err, env: append(slices.DeleteFunc(slices.Clone(j.Env), j.withholds),
		"SPOTLIGHT_URL="+j.URL, "SPOTLIGHT_TOKEN="+run.Token, "SPOTLIGHT_RUN="+run.ID)}
	done, err := j.equip(ctx, run, l)
	if err != nil {
		return 0, err
	}
	defer done()

	cmd := exec.CommandContext(context.WithoutCancel(ctx), l.command[0], l.command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env, cmd.SysProcAttr = j.In, j.Out, j.Err, l.env, tiedToRunner()
	// The tie is to the thread that starts the command.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return 127, err
	} else if err != nil {
		return 126, err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case sig := <-signals:
			if !typed(sig) {
				_ = cmd.Process.Signal(sig) // it may just have ended
			}
		case err := <-ended:
			if cmd.ProcessState == nil {
				return 1, err
			}
			return exitStatus(cmd.ProcessState), nil
		}
	}
}
