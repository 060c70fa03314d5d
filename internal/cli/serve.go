package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

const (
	defaultAddress   = "127.0.0.1:7768"
	databaseVariable = "SPOTLIGHT_DATABASE"
)

func serveCommand(env Env) *cobra.Command {
	var service workspace.Service
	var maxBodyMiB uint16
	var keep string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the workspace, so that agents can call tools and only people approve",
		Long: `Serve the workspace: its API, the inbox page and MCP. Run it under an account of
its own, since whoever can read its folder or database is its owner.

The first start prints the owner's sign-in link, though never to systemd's log.
The server's own log goes to standard error.`,
		Example: `  spotlight serve
  spotlight serve --listen :443 --tls-cert cert.pem --tls-key key.pem --allow-host api.stripe.com`,
		Args: cobra.NoArgs,
		PersistentPreRun: func(*cobra.Command, []string) {
			service.Database = cmp.Or(service.Database, os.Getenv(databaseVariable))
		},
		RunE: withExitStatus(func(cmd *cobra.Command, _ []string) (err error) {
			service.MaxBody = int64(maxBodyMiB) << 20
			if cmd.Flags().Changed("keep") {
				service.Keep, err = api.ParseSpan(keep)
				if err != nil || service.Keep <= 0 {
					return usageError("--keep takes a time such as 90d or 12h, not %q; leave it out to keep every call", keep)
				}
				if err := refuseMonths("--keep", keep); err != nil {
					return err
				}
			}
			return serve(cmd.Context(), service, env)
		}),
	}
	shared := cmd.PersistentFlags()
	shared.StringVar(&service.Database, "database", "",
		"a PostgreSQL `URL`, or "+databaseVariable+" (default: SQLite in SPOTLIGHT_HOME)")
	shared.StringVar(&service.PublicURL, "url", "", "the `URL` at which people reach the server, for links")
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&service.Listen, "listen", defaultAddress, "the `ADDRESS` to listen on")
	flags.StringVar(&service.CertFile, "tls-cert", "", "serve HTTPS with the certificates in this PEM `FILE`")
	flags.StringVar(&service.KeyFile, "tls-key", "", "the PEM `FILE` of their key")
	flags.StringArrayVar(&service.AllowHosts, "allow-host", nil,
		"reach this `HOST`, even a private one, and none that is not listed;\n"+
			"can be repeated (default: any public host)")
	flags.BoolVar(&service.Proxy, "proxy-from-environment", false, "honour HTTPS_PROXY, HTTP_PROXY and NO_PROXY")
	flags.Uint16Var(&maxBodyMiB, "max-body", server.DefaultMaxBody>>20,
		"the largest request in `MiB`; an apply may be 16 times that")
	flags.IntVar(&service.MaxWaiting, "max-waiting", server.DefaultMaxWaiting, "let at most `N` calls wait in a team")
	flags.IntVar(&service.MaxWaitingInRun, "max-waiting-in-run", server.DefaultMaxWaitingInRun,
		"let at most `N` calls of one run or token wait")
	flags.DurationVar(&service.Relist, "relist", server.DefaultRelist,
		"list each MCP server's tools again after this `TIME`, or never for 0")
	flags.StringVar(&keep, "keep", "", "remove each call this `TIME` after it ended, such as 90d (default: never)")
	flags.StringVar(&service.MetricsListen, "metrics-listen", "",
		"serve Prometheus's /metrics at this `ADDRESS`, with no token")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")

	cmd.AddCommand(databaseCommands(&service, env)...)
	return cmd
}

func serve(ctx context.Context, service workspace.Service, env Env) error {
	if service.MaxBody == 0 || service.MaxWaiting < 1 || service.MaxWaitingInRun < 1 {
		return usageError("each limit must be at least 1")
	}
	if service.Relist < 0 {
		return usageError("--relist takes a time such as 10m, or 0 for never")
	}
	if _, _, err := net.SplitHostPort(service.Listen); err != nil {
		return usageError("--listen takes a host and a port, such as %s, not %q", defaultAddress, service.Listen)
	}
	if _, _, err := net.SplitHostPort(service.MetricsListen); err != nil && service.MetricsListen != "" {
		return usageError("--metrics-listen takes a host and a port, such as 127.0.0.1:9768, not %q", service.MetricsListen)
	}
	service.Log = slog.New(slog.NewJSONHandler(env.Err, nil))
	service.Ready = func(url, link string) {
		text := "Serving at " + url + "\n"
		switch {
		case link == "":
		case isSystemLog(env.Out), isContainersProgram(): // Whoever may read the log would become the owner.
			text += "To sign in as the owner, run spotlight serve link or spotlight serve token as this account.\n"
		default:
			text += "The owner signs in with this link, which works once and is not shown again:\n" + link + "\n" +
				"For a token or another link, run spotlight serve token or spotlight serve link as this account.\n"
		}
		_, _ = fmt.Fprint(env.Out, text) // the server runs even if this cannot be printed
	}
	err := env.workspaceSettings().Serve(ctx, service)
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%w; stop what is there, or give --listen another port", err)
	}
	return err
}

// isContainersProgram reports whether this is a container's first process, whose output is the container's log.
func isContainersProgram() bool { return os.Getpid() == 1 }
