package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// databaseCommands are the subcommands of serve. Each opens the server's database itself, and so needs no token.
// service has --database and --url by the time that one runs.
func databaseCommands(service *workspace.Service, env Env) []*cobra.Command {
	return []*cobra.Command{
		acceptKeyCommand(service, env),
		backupCommand(service, env),
		rekeyCommand(service, env),
		restoreCommand(service, env),
		serveLinkCommand(service, env),
		teamsCommand(service, env),
		serveTokenCommand(service, env),
	}
}

func serveLinkCommand(service *workspace.Service, env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "link [PERSON]",
		Short: "Print a new sign-in link, as the server's account",
		Args:  cobra.MaximumNArgs(1),
	}
	newLink := func(ctx context.Context, owner *apiclient.Client, person string) (string, error) {
		if err := service.CheckURL(); err != nil {
			return "", err
		}
		link, err := owner.Link(ctx, person)
		if err != nil {
			return "", err
		}
		return serverLink(service, env, link), nil
	}
	return onDatabase(cmd, service, env, newLink)
}

// serverLink returns a sign-in link, and says so if it had to guess the server's address.
func serverLink(service *workspace.Service, env Env, link *api.Token) string {
	if service.PublicURL == "" {
		note(env.Err, dim, "This is for a server at "+defaultAddress+". For one elsewhere, give its --url.")
	}
	return signInLink(service.PublicURL, link)
}

func serveTokenCommand(service *workspace.Service, env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Print a new token of the owner's, with every scope, as the server's account",
		Args:  cobra.NoArgs,
	}
	newToken := func(ctx context.Context, owner *apiclient.Client, _ string) (string, error) {
		token, err := owner.CreateToken(ctx, api.NewToken{Name: "serve token", Scopes: api.Scopes()})
		if err != nil {
			return "", err
		}
		return token.Value, nil
	}
	return onDatabase(cmd, service, env, newToken)
}

// An ownerAction makes a line to print, given the client of a database's owner and the person that was named.
type ownerAction func(ctx context.Context, owner *apiclient.Client, person string) (string, error)

func acceptKeyCommand(service *workspace.Service, env Env) *cobra.Command {
	return &cobra.Command{
		Use:   "accept-key",
		Short: "Go on under a new key, when the workspace's own is lost",
		Long: `Make the key in SPOTLIGHT_KEY, or the key file, the workspace's own. With neither,
a new key file is made. Stop every server first.

Nothing is removed, but what the lost key sealed cannot be read: secrets,
connected accounts, hooks, definitions, tools, and calls' inputs and answers.
If the old key is found, run this again with it.`,
		Args: cobra.NoArgs,
		RunE: withExitStatus(func(cmd *cobra.Command, _ []string) error {
			unreadable, err := env.workspaceSettings().AcceptKey(cmd.Context(), service.Database)
			if err != nil {
				return err
			}
			text := "The workspace now opens under this key.\n"
			if len(unreadable) > 0 {
				text += "Set these secrets again: " + strings.Join(unreadable, ", ") + ".\n"
			}
			text += "If it is a new key, apply each source, set each hook and connect each account again, " +
				"and dismiss the calls that wait.\n"
			_, err = fmt.Fprint(env.Out, text)
			return err
		}),
	}
}

// onDatabase has cmd open a server's database directly, and print the line that action makes.
func onDatabase(cmd *cobra.Command, service *workspace.Service, env Env, action ownerAction) *cobra.Command {
	cmd.RunE = withExitStatus(func(cmd *cobra.Command, args []string) error {
		person := argumentOr(args, api.Owner)
		owner, done, err := env.workspaceSettings().Administer(cmd.Context(), service.Database, person)
		if err != nil {
			return err
		}
		defer func() { _ = done() }() // every change is committed by now
		line, err := action(cmd.Context(), owner, person)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(env.Out, line)
		return err
	})
	return cmd
}
