package cli

import (
	"fmt"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

func tokensCommand(streams Streams) *cobra.Command {
	return group("tokens", "Make, list and revoke tokens for a server", `  spotlight tokens create --name plans --scope read`,
		createTokenCommand(streams),
		&cobra.Command{Use: "redeem LINK", Short: "Trade a sign-in link for a token, and print it", Args: oneArgument("LINK"), RunE: running(redeem)},
		onWorkspace(&cobra.Command{Use: "list", Short: "List your tokens, sessions and links or, with admin, the team's", Args: cobra.NoArgs}, streams, listTokens),
		onWorkspace(&cobra.Command{
			Use:   "revoke ID",
			Short: "End a token, and every token, link and run that came from it",
			Args:  oneArgument("ID"),
		}, streams, func(v *view) error {
			return showRemoved(v, "the token", v.RevokeToken(v.ctx, v.args[0]))
		}))
}

func createTokenCommand(streams Streams) *cobra.Command {
	var asked api.NewToken
	cmd := &cobra.Command{Use: "create --scope SCOPE...", Short: "Print a new token of your own, with no more than you have", Args: cobra.NoArgs}
	scopes := scopeFlag(cmd)
	cmd.Flags().StringVar(&asked.Name, "name", "", "a `NAME` that says what it is for")
	life := cmd.Flags().String("expires", "", "end it after a `TIME`, such as 12h or 30d (default: never)")
	cmd.RunE = running(func(cmd *cobra.Command, _ []string) (err error) {
		if asked.Scopes, err = scopes(); err != nil {
			return err
		}
		if cmd.Flags().Changed("expires") {
			span, err := parseSpan(*life)
			if err != nil {
				return usageError("--expires takes a time such as 12h or 30d, not %q", *life)
			}
			asked.ExpiresAt = time.Now().Add(span)
		}
		return withWorkspace(cmd.Context(), nil, func(client *apiclient.Client) error {
			token, err := client.CreateToken(cmd.Context(), asked)
			return printToken(streams, token, err)
		})
	})
	return cmd
}

// printToken keeps standard output to the value, for $(...).
func printToken(streams Streams, token *api.Token, err error) error {
	if err != nil {
		return err
	}
	note(streams.Err, dim, fmt.Sprintf("Made the token %s for %s in the team %s, with: %s. It is not shown again.", token.ID, token.Person, token.Team, api.JoinScopes(token.Scopes, " ")))
	_, err = fmt.Fprintln(streams.Out, output.Printable(token.Value))
	return err
}

func redeem(cmd *cobra.Command, args []string) error {
	link, err := url.Parse(args[0])
	if err != nil || !link.Query().Has("code") {
		return usageError("give the whole link, in quotes: https://HOST/sign-in?code=...")
	}
	client, err := apiclient.Remote(link.Scheme+"://"+link.Host, "")
	if err != nil {
		return usageError("the link: %w", err)
	}
	signedIn, err := client.Redeem(cmd.Context(), link.Query().Get("code"))
	if err != nil {
		return err
	}
	streams := Streams{Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr()}
	if signedIn.Ended > 0 {
		note(streams.Err, yellow, fmt.Sprintf("Someone else made this link, so it ended %s of %s's.",
			count(signedIn.Ended, "other token", "other tokens"), signedIn.Person))
	}
	if signedIn.Kept > 0 && signedIn.Person != api.Owner {
		note(streams.Err, yellow, fmt.Sprintf("%s's own token %s made this link, and still works. If that token is not "+
			"yours, someone else can act as you: ask an administrator for a new link.",
			signedIn.Person, signedIn.MadeWith))
	}
	warnUnrevoked(streams.Err, signedIn.Unrevoked)
	return printToken(streams, &signedIn.Token, nil)
}

func listTokens(v *view) error {
	tokens, err := v.Tokens(v.ctx)
	if err != nil {
		return err
	}
	return show(v, tokens, func(s *screen) {
		var rows [][]string
		for _, t := range tokens {
			ends := "never"
			if !t.ExpiresAt.IsZero() {
				ends = clock(t.ExpiresAt)
			}
			rows = append(rows, []string{t.ID, string(t.Kind), t.Person, t.Name, ends, api.JoinScopes(t.Scopes, " ")})
		}
		s.grid([]string{"ID", "KIND", "PERSON", "NAME", "ENDS", "SCOPES"}, rows)
	})
}
