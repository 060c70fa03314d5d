package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

type connectFlags struct {
	api.NewAttempt
	list, disconnect, noBrowser bool
	port                        uint16
}

func connectCommand(env Env) *cobra.Command {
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
	flags.Uint16Var(&f.port, "port", 0,
		"take the browser back on this `PORT` of loopback\n(default: "+api.CallbackAddress+", or any if that is busy)")
	flags.BoolVar(&f.Register, "register", false, "register a new client, for a server that has forgotten the last")
	flags.StringArrayVar(&f.Hosts, "allow-host", nil,
		"let the embedded workspace reach a private authorization server at this `HOST`")
	cmd.MarkFlagsMutuallyExclusive("list", "disconnect")
	return onWorkspace(cmd, env, func(inv *invocation) error {
		switch {
		case f.list:
			return listConnections(inv)
		case f.disconnect:
			return disconnect(inv)
		}
		return withHint(f.connect(inv))
	})
}

func (f *connectFlags) connect(inv *invocation) error {
	listener, err := f.listen(inv.ctx)
	if err != nil {
		return fmt.Errorf("cannot wait for the browser: %w", err)
	}
	defer func() { _ = listener.Close() }() // serving closes it, if that is reached
	f.Redirect = "http://" + listener.Addr().String() + api.CallbackPath
	attempt, err := inv.BeginConnection(inv.ctx, inv.args[0], f.NewAttempt)
	if err != nil {
		return err
	}
	note(inv.Err, "", "To connect "+inv.args[0]+", sign in at:")
	note(inv.Err, "", attempt.URL)
	if !f.noBrowser {
		openBrowser(attempt.URL, isTerminal(inv.Err))
	}
	finished, err := awaitSignIn(inv, listener, attempt.State)
	if err != nil {
		return err
	}
	return showFinished(inv, finished)
}

// awaitsConnection returns an error if an integration has no tools because no account is connected.
// It only improves a message, so it ignores its own failures.
func awaitsConnection(inv *invocation, id string) error {
	applied, err := inv.Integration(inv.ctx, id)
	if err != nil || applied.Tools > 0 {
		return nil //nolint:nilerr // The caller has a message of its own.
	}
	connections, _ := inv.Connections(inv.ctx)
	for _, c := range connections {
		if c.Integration == id && c.State != api.Connected {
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

func showFinished(inv *invocation, f *api.Finished) error {
	err := show(inv, f, func(s *screen) {
		counts := toolCounts(f.Tools, f.Waiting)
		s.paragraph(0, bold, fmt.Sprintf("Connected %s with %s: %s.", f.Integration, accountOf(f.Connection), counts))
		s.paragraph(2, dim, "To see them: spotlight "+f.Integration)
	})
	switch {
	case !f.LapsesAt.IsZero():
		warn(inv.Err, "the service gave no refresh token, so this connection lapses at %s. %s",
			localTime(f.LapsesAt), api.RefreshAdvice)
	case f.Unrenewable:
		note(inv.Err, dim, "The service gave no refresh token. This connection lasts until the service ends its token.")
	}
	warnUnrevoked(inv.Err, f.Unrevoked)
	if err == nil && f.Unlisted != "" {
		return fmt.Errorf("the account is connected, but the tools could not be listed: %s", f.Unlisted)
	}
	return err
}

func listConnections(inv *invocation) error {
	all, err := inv.Connections(inv.ctx)
	if err != nil {
		return err
	}
	return show(inv, all, func(s *screen) {
		if len(all) == 0 {
			s.line("No integration uses OAuth.")
			return
		}
		var rows [][]string
		for _, c := range all {
			since := ""
			if c.ConnectedBy != "" {
				since = localTime(c.ConnectedAt) + " by " + c.ConnectedBy
			}
			remark := c.Problem
			if !c.LapsesAt.IsZero() {
				remark = "has no refresh token, and lapses at " + localTime(c.LapsesAt)
			}
			rows = append(rows, []string{c.Integration, accountOf(c), string(c.State), since, remark})
		}
		s.grid([]string{"INTEGRATION", "ACCOUNT", "STATE", "SINCE", ""}, rows)
	})
}

func disconnect(inv *invocation) error {
	c, err := inv.Disconnect(inv.ctx, inv.args[0])
	if err != nil {
		return err
	}
	err = showSentence(inv, c, "Disconnected "+accountOf(*c)+" from "+c.Integration+".")
	return errors.Join(err, checkRevoked(inv.Err, c.Unrevoked))
}

func warnUnrevoked(w io.Writer, unrevoked []api.Unrevoked) {
	for _, u := range unrevoked {
		warn(w, "%s", u.String())
	}
}

// checkRevoked warns of the grants that a removal left valid. It fails the command if revoking one went
// wrong, so that a script does not take the access for ended.
func checkRevoked(w io.Writer, unrevoked []api.Unrevoked) error {
	warnUnrevoked(w, unrevoked)
	if slices.ContainsFunc(unrevoked, api.Unrevoked.Failed) {
		return errors.New("it is removed from the workspace, but revoking a grant failed")
	}
	return nil
}
