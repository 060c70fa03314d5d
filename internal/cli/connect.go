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
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

type connectFlags struct {
	api.NewAttempt
	list, disconnect, noBrowser bool
	port                        uint16
}

func connectCommand(streams Streams) *cobra.Command {
	var f connectFlags
	cmd := &cobra.Command{
		Use:   "connect INTEGRATION",
		Short: "Connect an account with OAuth",
		Long: `Sign in to an integration's service in a browser, and then list its tools. The
account is the team's or, where connection.holder is requester, your own.

If the browser is on another machine, it ends at an address that does not load.
Paste that address here.`,
		Example: `  spotlight connect acme
  spotlight connect --list
  spotlight connect acme --disconnect`,
		Args: func(cmd *cobra.Command, args []string) error {
			if f.list {
				return cobra.NoArgs(cmd, args)
			}
			return oneArgument("INTEGRATION")(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&f.list, "list", false, "list the accounts that your calls use")
	flags.BoolVar(&f.disconnect, "disconnect", false, "remove the account, and revoke its grant")
	flags.BoolVar(&f.noBrowser, "no-browser", false, "only print the URL")
	flags.Uint16Var(&f.port, "port", 0, "take the browser back on this `PORT` of loopback\n(default: "+api.CallbackAddress+", or any if that is busy)")
	flags.BoolVar(&f.Register, "register", false, "register a new client, for a server that has forgotten the last")
	flags.StringArrayVar(&f.Hosts, "allow-host", nil, "let the embedded workspace reach a private authorization server at this `HOST`")
	cmd.MarkFlagsMutuallyExclusive("list", "disconnect")
	return onWorkspace(cmd, streams, func(v *view) error {
		switch {
		case f.list:
			return listConnections(v)
		case f.disconnect:
			return disconnect(v)
		}
		return withHint(f.connect(v))
	})
}

func (f *connectFlags) connect(v *view) error {
	listener, err := f.listen(v.ctx)
	if err != nil {
		return fmt.Errorf("cannot wait for the browser: %w", err)
	}
	defer func() { _ = listener.Close() }() // serving closes it, if that is reached
	f.Redirect = "http://" + listener.Addr().String() + api.CallbackPath
	attempt, err := v.BeginConnection(v.ctx, v.args[0], f.NewAttempt)
	if err != nil {
		return err
	}
	note(v.Err, "", "To connect "+v.args[0]+", sign in at:")
	note(v.Err, "", attempt.URL)
	if !f.noBrowser {
		openBrowser(attempt.URL, isTerminal(v.Err))
	}

	ctx, stop := context.WithTimeoutCause(v.ctx, api.AttemptLife, errors.New("no one signed in within ten minutes"))
	defer stop()
	back := &wayBack{state: attempt.State, arrivals: make(chan arrival), ended: ctx.Done()}
	server := &http.Server{Handler: back, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // a pasted address does without it
	go back.readPasted(v.In, v.Err)
	select {
	case <-ctx.Done():
		return errors.Join(context.Cause(ctx), server.Close())
	case came := <-back.arrivals:
		finished, err := v.FinishConnection(v.ctx, came.callback)
		came.outcome <- err
		stop()
		closing, giveUp := context.WithTimeout(v.ctx, time.Second)
		defer giveUp()
		_ = server.Shutdown(closing) // a browser may hold a spare connection open
		if err != nil {
			return err
		}
		return showFinished(v, finished)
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

// openBrowser starts $BROWSER or, for a person at a terminal, the system's. The URL has been printed, so it may fail.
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
	// These would as readily run a program that another kind of URL named.
	if strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") {
		go func() { _ = exec.Command(command[0], append(command[1:], address)...).Run() }()
	}
}

// An arrival is a callback, with where to say what came of it.
type arrival struct {
	callback api.Callback
	outcome  chan error
}

// A wayBack takes the one callback that belongs to this command.
type wayBack struct {
	state    string
	arrivals chan arrival
	ended    <-chan struct{}
}

var errStray = errors.New("that is not the answer to the sign-in that this command waits for")

func (b *wayBack) deliver(query url.Values) error {
	came := arrival{api.CallbackOf(query), make(chan error, 1)}
	if came.callback.State != b.state {
		return errStray
	}
	select {
	case b.arrivals <- came:
		return <-came.outcome
	case <-b.ended:
		return errStray
	}
}

func (b *wayBack) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if r.URL.Path != api.CallbackPath {
		http.NotFound(w, r)
	} else if err := b.deliver(r.URL.Query()); err != nil {
		http.Error(w, "Not connected: "+err.Error(), http.StatusBadRequest)
	} else {
		_, _ = io.WriteString(w, "Connected. You can close this tab.\n") // the browser has gone
	}
}

func (b *wayBack) readPasted(in io.Reader, complaints io.Writer) {
	for lines := bufio.NewScanner(in); lines.Scan(); {
		if u, err := url.Parse(strings.TrimSpace(lines.Text())); err == nil && u.RawQuery != "" && errors.Is(b.deliver(u.Query()), errStray) {
			note(complaints, yellow, errStray.Error())
		}
	}
}

// awaitsConnection says so if that is why an integration has no tools. It only improves a message.
func awaitsConnection(v *view, id string) error {
	if i, err := v.Integration(v.ctx, id); err == nil && i.Tools == 0 {
		all, _ := v.Connections(v.ctx)
		if slices.ContainsFunc(all, func(c api.Connection) bool { return c.Integration == id && c.State != api.Connected }) {
			return fmt.Errorf("%s has no tools until an account is connected; run: spotlight connect %[1]s", id)
		}
	}
	return nil
}

func accountOf(c api.Connection) string {
	if c.Personal {
		return "your own account"
	}
	return "the team's account"
}

func showFinished(v *view, f *api.Finished) error {
	err := show(v, f, func(s *screen) {
		s.paragraph(0, bold, fmt.Sprintf("Connected %s with %s: %s.", f.Integration, accountOf(f.Connection), tally(&api.Integration{Tools: f.Tools, Waiting: f.Waiting})))
		s.paragraph(2, dim, "To see them: spotlight "+f.Integration)
	})
	warnUnrevoked(v.Err, f.Unrevoked)
	if err == nil && f.Unlisted != "" {
		return fmt.Errorf("the account is connected, but the tools could not be listed: %s", f.Unlisted)
	}
	return err
}

func listConnections(v *view) error {
	all, err := v.Connections(v.ctx)
	if err != nil {
		return err
	}
	return show(v, all, func(s *screen) {
		if len(all) == 0 {
			s.line("No integration uses OAuth.")
			return
		}
		var rows [][]string
		for _, c := range all {
			since := ""
			if c.ConnectedBy != "" {
				since = clock(c.ConnectedAt) + " by " + c.ConnectedBy
			}
			rows = append(rows, []string{c.Integration, accountOf(c), string(c.State), since, c.Problem})
		}
		s.grid([]string{"INTEGRATION", "ACCOUNT", "STATE", "SINCE", ""}, rows)
	})
}

func disconnect(v *view) error {
	c, err := v.Disconnect(v.ctx, v.args[0])
	if err != nil {
		return err
	}
	err = show(v, c, func(s *screen) { s.paragraph(0, "", "Disconnected "+accountOf(*c)+" from "+c.Integration+".") })
	return errors.Join(err, judgeRemoval(v.Err, c.Unrevoked))
}

func warnUnrevoked(w io.Writer, unrevoked []api.Unrevoked) {
	for _, u := range unrevoked {
		note(w, yellow, "warning: "+u.String())
	}
}

// judgeRemoval warns of the grants that a removal left valid. It fails the command if revoking one went
// wrong, so that a script does not take the access for ended.
func judgeRemoval(w io.Writer, unrevoked []api.Unrevoked) error {
	warnUnrevoked(w, unrevoked)
	if slices.ContainsFunc(unrevoked, api.Unrevoked.Failed) {
		return errors.New("it is removed from the workspace, but revoking a grant failed")
	}
	return nil
}
