package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func backupCommand(service *workspace.Service, env Env) *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the SQLite database to a new file, while the server runs",
		Long: `Copy the SQLite database, as it is at one moment, to a new file. The server can
go on running. The copy does not hold the key, so keep that too, apart from it.

For PostgreSQL, use pg_dump.`,
		Example: "  spotlight serve backup /backups/spotlight-$(date +%F).db",
		Args:    oneArgument("FILE"),
		RunE: withExitStatus(func(cmd *cobra.Command, args []string) error {
			if service.Database != "" {
				return usageError("this copies SQLite; for PostgreSQL, run: pg_dump --format custom --file FILE URL")
			}
			if args[0] == "" || args[0] == "-" {
				return usageError("a backup needs the name of a file")
			}
			settings := env.workspaceSettings()
			if err := settings.Backup(cmd.Context(), args[0]); err != nil {
				return err
			}
			_, err := fmt.Fprintf(env.Out, "Wrote %s, a copy of the workspace in %s. To restore it takes its present key.\n",
				args[0], settings.Home)
			return err
		}),
	}
}

func restoreCommand(service *workspace.Service, env Env) *cobra.Command {
	var asked workspace.Restore
	cmd := &cobra.Command{
		Use:   "restore [FILE]",
		Short: "Make a workspace from a backup, so that nothing is sent twice",
		Long: `Make the workspace in SPOTLIGHT_HOME from a backup. It overwrites none. With
--database and no file, finish a restore that pg_restore or a snapshot began.

A backup cannot know what was sent or revoked after it. So each call that waited
or was being sent becomes unknown, and every token, link and run ends. The owner
gets a new sign-in link.`,
		Example: `  spotlight serve restore /backups/spotlight.db
  spotlight serve restore --database postgres://spotlight@db.example/restored`,
		Args: cobra.MaximumNArgs(1),
		RunE: withExitStatus(func(cmd *cobra.Command, args []string) error {
			asked.File = argumentOr(args, "")
			asked.Database = service.Database
			if asked.File == "" && asked.Database == "" {
				return usageError("give a backup's FILE, or the --database into which one has been loaded")
			}
			if len(args) > 0 && asked.Database != "" {
				return usageError("a FILE is for SQLite; for PostgreSQL, load it with pg_restore, and give no file")
			}
			if err := service.CheckURL(); err != nil {
				return err
			}
			restored, err := env.workspaceSettings().Restore(cmd.Context(), asked)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(env.Out, `Restored the workspace.
  Calls that are now unknown:       %d
  Tokens, sessions and links ended: %d
  Runs ended:                       %d
  Hooks' events dropped:            %d
Start the server. The owner signs in with this link, which works once:
%s
`, restored.Calls, restored.Tokens, restored.Runs, restored.Events,
				serverLink(service, env, &api.Token{Value: restored.Link}))
			return err
		}),
	}
	cmd.Flags().BoolVar(&asked.AcceptKey, "accept-key", false, "go on under a new key, when the backup's own is lost")
	return cmd
}

func rekeyCommand(service *workspace.Service, env Env) *cobra.Command {
	return &cobra.Command{
		Use:   "rekey",
		Short: "Seal everything again, under a new key from standard input",
		Long: `Seal everything again, under a new key from standard input. Stop every server
first. Calls that wait, tokens and runs all go on afterwards.

The key file is replaced. If the key is in SPOTLIGHT_KEY, set that to the new one.
A kill loses nothing: run this again. Earlier backups still need the old key.`,
		Example: "  openssl rand -base64 32 | spotlight serve rekey",
		Args:    cobra.NoArgs,
		RunE: withExitStatus(func(cmd *cobra.Command, _ []string) error {
			key, err := readHidden(env, "the new key")
			if err != nil {
				return err
			}
			if strings.ContainsAny(strings.TrimSpace(key), "\r\n\x00") {
				return usageError("the new key must be one line; make one with: openssl rand -base64 32")
			}
			settings := env.workspaceSettings()
			rekeyed, err := settings.Rekey(cmd.Context(), service.Database, key)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(env.Out, rekeyReport(rekeyed, settings.Key != ""))
			return err
		}),
	}
}

func rekeyReport(rekeyed *workspace.Rekeyed, inEnvironment bool) string {
	text := fmt.Sprintf("Sealed %d values under the new key.\n", rekeyed.Values)
	if rekeyed.Values == 0 {
		text = "The workspace was already under this key.\n"
	}
	if rekeyed.Unreadable > 0 {
		text += fmt.Sprintf("Values that a lost key had sealed are left as they were: %d.\n", rekeyed.Unreadable)
	}
	switch {
	case rekeyed.File == "":
	case inEnvironment:
		text += "Set SPOTLIGHT_KEY to it on every server. Until it is used here, a copy is in " + rekeyed.File + ".\n"
	default:
		text += "It is in " + rekeyed.File + ". Keep a copy apart from the backups.\n"
	}
	return text + "Take a new backup, since earlier ones need the old key.\n"
}
