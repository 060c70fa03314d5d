package cli

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

func tokensCommand(env Env) *cobra.Command {
	redeemLink := &cobra.Command{
		Use:   "redeem LINK",
		Short: "Trade a sign-in link for a token, and print it",
		Args:  oneArgument("LINK"),
		RunE: withExitStatus(func(cmd *cobra.Command, args []string) error {
			return redeem(cmd.Context(), args[0], env)
		}),
	}
	list := subcommand{
		use:   "list",
		short: "List your tokens, sessions and links or, with admin, the team's",
		args:  cobra.NoArgs,
		run:   listTokens,
	}
	revoke := subcommand{
		use:   "revoke ID",
		short: "End a token, and every token, link and run that came from it",
		args:  oneArgument("ID"),
		run:   revokeToken,
	}
	example := `  spotlight tokens create --name plans --scope read`
	return group("tokens", "Make, list and revoke tokens for a server", example,
		createTokenCommand(env), redeemLink, list.build(env), revoke.build(env))
}

func revokeToken(inv *invocation) error {
	if err := inv.RevokeToken(inv.ctx, inv.args[0]); err != nil {
		return err
	}
	return showRemoved(inv, "the token")
}

func createTokenCommand(env Env) *cobra.Command {
	var asked api.NewToken
	cmd := &cobra.Command{
		Use:   "create --scope SCOPE...",
		Short: "Print a new token of your own, with no more than you have",
		Args:  cobra.NoArgs,
	}
	scopes := scopeFlag(cmd)
	cmd.Flags().StringVar(&asked.Name, "name", "", "a `NAME` that says what it is for")
	life := cmd.Flags().String("expires", "", "end it after a `TIME`, such as 12h or 30d (default: never)")
	cmd.RunE = withExitStatus(func(cmd *cobra.Command, _ []string) (err error) {
		asked.Scopes, err = scopes()
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("expires") {
			span, err := api.ParseSpan(*life)
			if err != nil {
				return usageError("--expires takes a time such as 12h or 30d, not %q", *life)
			}
			asked.ExpiresAt = time.Now().Add(span)
		}
		return env.withWorkspace(cmd.Context(), nil, func(client *apiclient.Client) error {
			token, err := client.CreateToken(cmd.Context(), asked)
			if err != nil {
				return err
			}
			return printToken(env, token)
		})
	})
	return cmd
}

// printToken writes only the value to standard output, so that a script can take it with $(...).
func printToken(env Env, token *api.Token) error {
	note(env.Err, dim, fmt.Sprintf("Made the token %s for %s in the team %s, with: %s. It is not shown again.",
		token.ID, token.Person, token.Team, api.JoinScopes(token.Scopes, " ")))
	_, err := fmt.Fprintln(env.Out, output.Printable(token.Value))
	return err
}

func redeem(ctx context.Context, address string, env Env) error {
	link, err := url.Parse(address)
	if err != nil || !link.Query().Has("code") {
		return usageError("give the whole link, in quotes: https://HOST/sign-in?code=...")
	}
	client, err := apiclient.Remote(link.Scheme+"://"+link.Host, "")
	if err != nil {
		return usageError("the link: %w", err)
	}
	signedIn, err := client.Redeem(ctx, link.Query().Get("code"))
	if err != nil {
		return err
	}
	if signedIn.Ended > 0 {
		note(env.Err, yellow, fmt.Sprintf("Someone else made this link, so it ended %s of %s's.",
			count(signedIn.Ended, "other token", "other tokens"), signedIn.Person))
	}
	if signedIn.Kept > 0 && signedIn.Person != api.Owner {
		note(env.Err, yellow, fmt.Sprintf("%s's own token %s made this link, and still works. If that token is not "+
			"yours, someone else can act as you: ask an administrator for a new link.",
			signedIn.Person, signedIn.MadeWith))
	}
	warnUnrevoked(env.Err, signedIn.Unrevoked)
	return printToken(env, &signedIn.Token)
}

func listTokens(inv *invocation) error {
	tokens, err := inv.Tokens(inv.ctx)
	if err != nil {
		return err
	}
	return show(inv, tokens, func(s *screen) {
		var rows [][]string
		for _, t := range tokens {
			ends := "never"
			if !t.ExpiresAt.IsZero() {
				ends = localTime(t.ExpiresAt)
			}
			rows = append(rows, []string{t.ID, string(t.Kind), t.Person, t.Name, ends, api.JoinScopes(t.Scopes, " ")})
		}
		s.grid([]string{"ID", "KIND", "PERSON", "NAME", "ENDS", "SCOPES"}, rows)
	})
}
