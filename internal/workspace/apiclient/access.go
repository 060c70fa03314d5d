package apiclient

import (
	"cmp"
	"context"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// WithToken returns a client of the same workspace that sends another token.
// An empty token is refused like any wrong one, even by the embedded workspace.
func (c *Client) WithToken(token string) *Client {
	other := *c
	other.credentials.Token = cmp.Or(token, "none")
	return &other
}

// Me returns who the workspace takes the caller to be.
func (c *Client) Me(ctx context.Context) (*api.Caller, error) { return c.calls.Me(ctx, c.credentials) }

// SignIn trades a link's code for a session token. It needs no token, and works once.
func (c *Client) SignIn(ctx context.Context, code string) (string, error) {
	return c.SignInAttempt(ctx, code, "")
}

// SignInAttempt is [Client.SignIn] that is safe to repeat. See [api.SignIn] for the attempt.
func (c *Client) SignInAttempt(ctx context.Context, code, attempt string) (string, error) {
	token, err := send[api.Token](ctx, c, http.MethodPost, "/session", api.SignIn{Code: code, Attempt: attempt})
	return token.Value, err
}

// Redeem is [Client.SignIn] for a token that lasts.
func (c *Client) Redeem(ctx context.Context, code string) (*api.SignedIn, error) {
	return send[*api.SignedIn](ctx, c, http.MethodPost, "/session", api.SignIn{Code: code, API: true})
}

// SignOut revokes the client's own token, with all that it made.
func (c *Client) SignOut(ctx context.Context) error { return c.remove(ctx, "/session") }

// People lists the team's people, by name.
func (c *Client) People(ctx context.Context) ([]api.Person, error) {
	return get[[]api.Person](ctx, c, "/people")
}

// PutPerson stores a person in the team. With onlyNew, one who exists is refused.
func (c *Client) PutPerson(ctx context.Context, person api.Person, onlyNew bool) (*api.Person, error) {
	return send[*api.Person](ctx, c, http.MethodPut, "/people/"+segment(person.Name)+newQuery(onlyNew), person)
}

// RemovePerson removes a person, and revokes their tokens and the grants of their accounts.
func (c *Client) RemovePerson(ctx context.Context, name string) (*api.RemovedPerson, error) {
	return sendEmpty[*api.RemovedPerson](ctx, c, http.MethodDelete, "/people/"+segment(name))
}

// Link returns a new sign-in code for a person, as the Value of a token.
func (c *Client) Link(ctx context.Context, person string) (*api.Token, error) {
	return sendEmpty[*api.Token](ctx, c, http.MethodPost, "/people/"+segment(person)+"/links")
}

// Tokens lists the caller's own tokens or, for an administrator, the team's.
func (c *Client) Tokens(ctx context.Context) ([]api.Token, error) {
	return get[[]api.Token](ctx, c, "/tokens")
}

// CreateToken makes an API token.
func (c *Client) CreateToken(ctx context.Context, token api.NewToken) (*api.Token, error) {
	return send[*api.Token](ctx, c, http.MethodPost, "/tokens", token)
}

// RevokeToken ends a token, and every token, link and run that came from it.
func (c *Client) RevokeToken(ctx context.Context, id string) error {
	return c.remove(ctx, "/tokens/"+segment(id))
}
