package gate

import (
	"context"
	"errors"
	"fmt"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// holderChanged is why a call is void when it would no longer be made with the account that it was held for.
const holderChanged = "the account that its tool uses changed while it waited"

// ConnectionOf says whose account a tool uses when person calls it, or a run that
// they started does. It is their name if the call is made with their own
// connection, and empty if it is made with the team's or with none.
func ConnectionOf(tool *store.Tool, person string) string {
	if tool.Head.Connection.Personal() && tool.Auth != nil && tool.Auth.OAuth2 != nil {
		return person
	}
	return ""
}

// authorise gives a job the token of the account that it uses, and of no other.
func (g *Gate) authorise(ctx context.Context, j *job, team, requester string) error {
	grants, err := g.Accounts.Values(ctx, team, requester)
	j.mask = append(j.mask, grants...)
	access := &oauth.Access{
		Keeper: g.Accounts, Account: store.Account{Team: team, Integration: j.tool.Set.Integration, Holder: j.connection},
		Head: &j.tool.Head, Ring: j.ring, Seen: func(values []string) { j.mask = append(j.mask, values...) },
	}
	j.opts.TokenRefused = access.Refused
	j.opts.Token = func(ctx context.Context) (string, error) {
		// The library lets a hand-written action take the token to any host that the definition names.
		audience := toolspec.Tool{MCP: &toolspec.MCP{URL: j.tool.Head.Audience}}
		if made, goes := audience.Address().Origin, j.tool.Address().Origin; made == "" {
			return "", errors.New("nothing says where it may go; apply the integration again")
		} else if made != goes {
			return "", fmt.Errorf("%w: it is for %s, and this call goes to %s", integration.ErrNotAllowed, made, goes)
		}
		return access.Token(ctx)
	}
	return err
}
