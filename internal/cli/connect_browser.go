package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// awaitSignIn waits for the callback with that state, from the browser or pasted, and finishes the connection.
func awaitSignIn(inv *invocation, listener net.Listener, state string) (*api.Finished, error) {
	ctx, stop := context.WithTimeoutCause(inv.ctx, api.AttemptLife, errors.New("no one signed in within ten minutes"))
	defer stop()
	receiver := &callbackReceiver{state: state, received: make(chan receivedCallback), ended: ctx.Done()}
	server := &http.Server{Handler: receiver, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // if this fails, the address can still be pasted
	go receiver.readPasted(inv.In, inv.Err)
	select {
	case <-ctx.Done():
		return nil, errors.Join(context.Cause(ctx), server.Close())
	case received := <-receiver.received:
		finished, err := inv.FinishConnection(inv.ctx, received.callback)
		if api.CodeOf(err) == api.Denied {
			err = fmt.Errorf("%w. Nothing has changed; to try again, run: spotlight connect %s", err, inv.args[0])
		}
		received.outcome <- err
		stop()
		// The wait is limited because a browser may hold a spare connection open.
		grace, cancel := context.WithTimeout(inv.ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(grace)
		return finished, err
	}
}

// listen prefers one port, since an authorization server may hold a client to the redirect that it registered.
func (f *connectFlags) listen(ctx context.Context) (net.Listener, error) {
	var config net.ListenConfig
	if f.port == 0 {
		if listener, err := config.Listen(ctx, "tcp", api.CallbackAddress); err == nil {
			return listener, nil
		}
	}
	return config.Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", f.port))
}

// openBrowser starts $BROWSER or, for a person at a terminal, the system's browser.
// A failure is ignored, since the URL has been printed.
func openBrowser(address string, atTerminal bool) {
	command := strings.Fields(os.Getenv("BROWSER"))
	switch {
	case len(command) > 0:
	case !atTerminal:
		return
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	default:
		command = []string{"xdg-open"}
	}
	// Only web addresses are opened, because these openers would run a program that another kind of URL named.
	if strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") {
		go func() { _ = exec.Command(command[0], append(command[1:], address)...).Run() }()
	}
}

// A receivedCallback is the authorization server's answer, with a channel for the result of using it.
type receivedCallback struct {
	callback api.Callback
	outcome  chan error
}

// A callbackReceiver takes the one callback that belongs to this command.
type callbackReceiver struct {
	state    string
	received chan receivedCallback
	ended    <-chan struct{}
}

var errWrongCallback = errors.New("that is not the answer to the sign-in that this command waits for")

// deliver hands a callback to the command, and waits to learn whether the account was connected.
func (c *callbackReceiver) deliver(query url.Values) error {
	received := receivedCallback{callback: api.CallbackOf(query), outcome: make(chan error, 1)}
	if received.callback.State != c.state {
		return errWrongCallback
	}
	select {
	case c.received <- received:
		return <-received.outcome
	case <-c.ended:
		return errWrongCallback
	}
}

func (c *callbackReceiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if r.URL.Path != api.CallbackPath {
		http.NotFound(w, r)
		return
	}
	if err := c.deliver(r.URL.Query()); err != nil {
		http.Error(w, "Not connected: "+err.Error(), http.StatusBadRequest)
		return
	}
	_, _ = io.WriteString(w, "Connected. You can close this tab.\n") // it fails only if the browser has gone
}

// readPasted takes the callback's address from a person whose browser is on another machine.
func (c *callbackReceiver) readPasted(stdin io.Reader, stderr io.Writer) {
	lines := bufio.NewScanner(stdin)
	for lines.Scan() {
		pasted, err := url.Parse(strings.TrimSpace(lines.Text()))
		if err != nil || pasted.RawQuery == "" {
			continue
		}
		if err := c.deliver(pasted.Query()); errors.Is(err, errWrongCallback) {
			note(stderr, yellow, err.Error())
		}
	}
}
