package cli

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

const (
	defaultAddress   = "127.0.0.1:7768"
	databaseVariable = "SPOTLIGHT_DATABASE"
)

func serveCommand(streams Streams) *cobra.Command {
	var service workspace.Service
	var maxBody uint16
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the workspace, so that agents can call tools and only people approve",
		Long: `Serve the workspace: its API, the inbox page and MCP. Run it under an account of
its own, since whoever can read its folder or database is its owner.

The first start prints the owner's sign-in link. The log goes to standard error.`,
		Example: `  spotlight serve
  spotlight serve --listen :443 --tls-cert cert.pem --tls-key key.pem --allow-host api.stripe.com`,
		Args: cobra.NoArgs,
		PersistentPreRun: func(*cobra.Command, []string) {
			service.Database = cmp.Or(service.Database, os.Getenv(databaseVariable))
		},
		RunE: running(func(cmd *cobra.Command, _ []string) error {
			if maxBody == 0 || service.MaxWaiting < 1 || service.MaxWaitingInRun < 1 {
				return usageError("each limit must be at least 1")
			}
			if service.Relist < 0 {
				return usageError("--relist takes a time such as 10m, or 0 for never")
			}
			if _, _, err := net.SplitHostPort(service.Listen); err != nil {
				return usageError("--listen takes a host and a port, such as %s, not %q", defaultAddress, service.Listen)
			}
			service.MaxBody, service.Log = int64(maxBody)<<20, slog.New(slog.NewJSONHandler(streams.Err, nil))
			service.Ready = func(url, link string) {
				text := "Serving at " + url + "\n"
				if link != "" {
					text += "The owner signs in with this link, which works once and is not shown again:\n" + link + "\n" +
						"For a token or another link, run spotlight serve token or spotlight serve link as this account.\n"
				}
				_, _ = fmt.Fprint(streams.Out, text) // it serves all the same
			}
			err := workspace.FromEnvironment().Serve(cmd.Context(), service)
			if errors.Is(err, syscall.EADDRINUSE) {
				return fmt.Errorf("%w; stop what is there, or give --listen another port", err)
			}
			return err
		}),
	}
	cmd.PersistentFlags().StringVar(&service.Database, "database", "", "a PostgreSQL `URL`, or "+databaseVariable+" (default: SQLite in SPOTLIGHT_HOME)")
	cmd.PersistentFlags().StringVar(&service.PublicURL, "url", "", "the `URL` at which people reach the server, for links")
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&service.Listen, "listen", defaultAddress, "the `ADDRESS` to listen on")
	flags.StringVar(&service.CertFile, "tls-cert", "", "serve HTTPS with the certificates in this PEM `FILE`")
	flags.StringVar(&service.KeyFile, "tls-key", "", "the PEM `FILE` of their key")
	flags.StringArrayVar(&service.AllowHosts, "allow-host", nil, "reach this `HOST`, even a private one, and none that is not listed;\ncan be repeated (default: any public host)")
	flags.BoolVar(&service.Proxy, "proxy-from-environment", false, "honour HTTPS_PROXY, HTTP_PROXY and NO_PROXY")
	flags.Uint16Var(&maxBody, "max-body", server.DefaultMaxBody>>20, "the largest request in `MiB`; an apply may be 16 times that")
	flags.IntVar(&service.MaxWaiting, "max-waiting", server.DefaultMaxWaiting, "let at most `N` calls wait in a team")
	flags.IntVar(&service.MaxWaitingInRun, "max-waiting-in-run", server.DefaultMaxWaitingInRun, "let at most `N` calls of one run or token wait")
	flags.DurationVar(&service.Relist, "relist", server.DefaultRelist, "list each MCP server's tools again after this `TIME`, or never for 0")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")

	cmd.AddCommand(
		acceptKeyCommand(&service),
		onDatabase(&cobra.Command{Use: "link [PERSON]", Short: "Print a new sign-in link, as the server's account", Args: cobra.MaximumNArgs(1)},
			&service, func(cmd *cobra.Command, owner *apiclient.Client, args []string) (string, error) {
				link, err := owner.Link(cmd.Context(), append(args, api.Owner)[0])
				if err != nil {
					return "", err
				}
				if service.PublicURL == "" {
					note(streams.Err, dim, "This is for a server at "+defaultAddress+". For one elsewhere, give its --url.")
				}
				return signInLink(service.PublicURL, link), nil
			}),
		onDatabase(&cobra.Command{Use: "token", Short: "Print a new token of the owner's, with every scope, as the server's account", Args: cobra.NoArgs},
			&service, func(cmd *cobra.Command, owner *apiclient.Client, _ []string) (string, error) {
				token, err := owner.CreateToken(cmd.Context(), api.NewToken{Name: "serve token", Scopes: api.Scopes()})
				if err != nil {
					return "", err
				}
				return token.Value, nil
			}))
	return cmd
}

func acceptKeyCommand(service *workspace.Service) *cobra.Command {
	return &cobra.Command{
		Use:   "accept-key",
		Short: "Go on under a new key, when the workspace's own is lost",
		Long: `Make the key in SPOTLIGHT_KEY, or the key file, the workspace's own. With neither,
a new key file is made. Stop every server first.

Nothing is removed, but what the lost key sealed cannot be read: secrets,
connected accounts, hooks, definitions, and the inputs and answers of calls.
If the old key is found, run this again with it.`,
		Args: cobra.NoArgs,
		RunE: running(func(cmd *cobra.Command, _ []string) error {
			unreadable, err := workspace.FromEnvironment().AcceptKey(cmd.Context(), service.Database)
			if err != nil {
				return err
			}
			text := "The workspace now opens under this key.\n"
			if len(unreadable) > 0 {
				text += "Set these secrets again: " + strings.Join(unreadable, ", ") + ".\n"
			}
			text += "If it is a new key, apply each source, set each hook and connect each account again, and dismiss the calls that wait.\n"
			_, err = fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		}),
	}
}

// onDatabase has cmd print a line that it gets as the owner of a server's database.
func onDatabase(cmd *cobra.Command, service *workspace.Service, get func(*cobra.Command, *apiclient.Client, []string) (string, error)) *cobra.Command {
	cmd.RunE = running(func(cmd *cobra.Command, args []string) error {
		owner, done, err := workspace.FromEnvironment().Administer(cmd.Context(), service.Database, append(args, api.Owner)[0])
		if err != nil {
			return err
		}
		defer func() { _ = done() }() // every change is committed by now
		line, err := get(cmd, owner, args)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), line)
		}
		return err
	})
	return cmd
}
