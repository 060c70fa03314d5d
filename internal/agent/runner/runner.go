// Package runner runs an agent's command with a token for that run alone.
package runner

import (
	"context"
	"errors"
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

// These are the statuses that a shell gives for a command that it cannot start.
const (
	statusCannotRun = 126
	statusNotFound  = 127
)

// Run returns the command's exit status as a shell gives it. Beside an error, the status
// is 0 if the run was refused. Signals go to the command, so ctx does not end it.
func (j Job) Run(ctx context.Context) (status int, err error) {
	hideEnvironment()
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, forwardedSignals()...)
	defer signal.Stop(signals)

	l := &launch{command: j.Command, warnings: j.Err}
	ended := func(why string) { l.warn("%s, so its command can call no more tools", why) }
	run, endRun, err := j.Client.HoldRun(ctx, api.NewRun{Station: j.Station}, ended)
	if err != nil {
		return 0, err
	}
	env := slices.DeleteFunc(slices.Clone(j.Env), j.isPrivate)
	l.env = append(env, "SPOTLIGHT_URL="+j.URL, "SPOTLIGHT_TOKEN="+run.Token, "SPOTLIGHT_RUN="+run.ID)
	defer func() {
		if err := endRun(); err != nil {
			l.warn("the run's token ends within %s, since it could not be ended now", api.RunLease)
		}
	}()

	cleanUp, err := j.applyProfile(ctx, run, l)
	if err != nil {
		return 0, err
	}
	defer cleanUp()

	cmd := exec.CommandContext(context.WithoutCancel(ctx), l.command[0], l.command[1:]...)
	cmd.Env = l.env
	cmd.Stdin = j.In
	cmd.Stdout = j.Out
	cmd.Stderr = j.Err
	return supervise(cmd, signals)
}

// supervise starts a command, passes signals on to it until it ends, and returns its exit status.
func supervise(cmd *exec.Cmd, signals <-chan os.Signal) (status int, err error) {
	cmd.SysProcAttr = stopWithRunner()
	// Linux stops the command when the thread that started it ends, so that thread must be kept.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err = cmd.Start()
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return statusNotFound, err
	}
	if err != nil {
		return statusCannotRun, err
	}

	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case sig := <-signals:
			if !sentByTerminal(sig) {
				_ = cmd.Process.Signal(sig) // The command may just have ended.
			}
		case err := <-ended:
			if cmd.ProcessState == nil {
				return 1, err
			}
			return exitStatus(cmd.ProcessState), nil
		}
	}
}
