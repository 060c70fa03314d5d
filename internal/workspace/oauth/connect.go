package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A pending is what must be remembered while a person signs in.
type pending struct {
	Holder   string `json:"holder"`
	Target   string `json:"target"`
	Redirect string `json:"redirect"`
	Verifier string `json:"verifier"`
	// Wants carries over the scopes that the API has asked of the account.
	Wants string `json:"wants"`
	// Issuer is empty when the definition gave the endpoints. NamesItself says that it promised to send iss.
	Issuer      string `json:"issuer"`
	NamesItself bool   `json:"namesItself"`
	Grant       grant  `json:"grant"`
}

// broken marks a failure of the workspace's own, which is not for a caller to read.
type broken struct{ error }

// problem words a failure to connect for the caller.
func problem(id string, err error) error {
	if own, ok := errors.AsType[broken](err); ok {
		return own.error
	}
	return api.Wrap(fmt.Errorf("cannot connect %s: %w", id, err))
}

func attemptOf(caller api.Caller, state string) *store.Attempt {
	return &store.Attempt{State: fmt.Sprintf("%x", sha256.Sum256([]byte(state))), Team: caller.Team, Person: caller.Person, Token: caller.Token}
}

func attemptLabel(a *store.Attempt) []string {
	return []string{"attempt", a.State, a.Team, a.Integration, a.Person, a.Token}
}

// Begin finds where the caller signs in to an integration. server is its MCP server, if it has one.
func (k *Keeper) Begin(ctx context.Context, caller api.Caller, i *store.Integration, server *mcp.Settings, ring vault.Secrets, asked api.NewAttempt) (*api.Attempt, error) {
	if err := checkEndpoint("the redirect", asked.Redirect); err != nil {
		return nil, api.Errorf(api.BadRequest, "%s", err)
	}
	account, o, hosts := AccountOf(caller.Team, i, caller.Person), i.Connection.OAuth2, union(i.Hosts, asked.Hosts)
	wants, err := k.wants(ctx, account)
	if err != nil {
		return nil, err
	}
	via := k.client(hosts)
	defer via.CloseIdleConnections()
	p, err := k.locate(ctx, via, i, server, ring, hosts)
	var c *client
	if err == nil {
		p.scopes = scopesFor(o, p, wants)
		c, err = k.choose(ctx, via, caller.Team, o, p, asked)
	}
	if err == nil { // before the person has gone to any trouble
		_, _, err = c.credentials(ctx, ring, p.TokenEndpoint)
	}
	if err != nil {
		return nil, problem(i.ID, err)
	}

	state := rand.Text()
	waiting := &pending{
		account.Holder, i.Target(), asked.Redirect, oauth2.GenerateVerifier(), wants, p.Issuer, p.AuthorizationResponseIssParameterSupported,
		grant{Client: *c, Endpoint: p.TokenEndpoint, Revocation: p.RevocationEndpoint, Resource: p.resource, Hosts: hosts, Scopes: p.scopes},
	}
	row := attemptOf(caller, state)
	row.Integration, row.ExpiresAt = i.ID, k.Now().Add(api.AttemptLife).UTC().Truncate(time.Second)
	if row.Sealed, err = seal(k.Vault, waiting, attemptLabel(row)...); err != nil {
		return nil, err
	}
	params := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(waiting.Verifier)}
	if p.resource != "" {
		params = append(params, oauth2.SetAuthURLParam("resource", p.resource))
	}
	if slices.Contains(p.scopes, offline) && !strings.Contains(p.AuthorizationEndpoint, "prompt=") {
		params = append(params, oauth2.ApprovalForce) // or OpenID Connect passes over that scope
	}
	config := oauth2.Config{ClientID: c.ID, RedirectURL: asked.Redirect, Scopes: p.scopes, Endpoint: oauth2.Endpoint{AuthURL: p.AuthorizationEndpoint}}
	return &api.Attempt{URL: config.AuthCodeURL(state, params...), State: state, ExpiresAt: row.ExpiresAt}, k.Store.AddAttempt(ctx, row, k.Now())
}

// locate returns the authorization server that the definition gives, or that its MCP server names.
func (k *Keeper) locate(ctx context.Context, via *http.Client, i *store.Integration, server *mcp.Settings, ring vault.Secrets, hosts []string) (*provider, error) {
	if err := checkEndpoint("a token cannot be sent there, since", i.Audience); err != nil {
		return nil, err
	}
	o := i.Connection.OAuth2
	if !o.Discover {
		p := &provider{resource: o.Resource, AuthServerMeta: oauthex.AuthServerMeta{
			AuthorizationEndpoint: o.Authorize, TokenEndpoint: o.Token, RegistrationEndpoint: o.Registration,
		}}
		if server != nil { // MCP always names the resource
			p.resource = cmp.Or(o.Resource, i.Audience)
		}
		return p, cmp.Or(checkEndpoint("authorize", o.Authorize), checkEndpoint("token", o.Token))
	}
	// A listing without a token draws the challenge. Some servers ask for one only on a call.
	var challenges []string
	if server != nil {
		opts := k.Reach(hosts)
		opts.Secret, opts.Limits.Fetch = ring.Secret, stepLimit
		probe := &mcp.Settings{URL: server.URL, Headers: server.Headers, Auth: server.Auth}
		_, err := integration.Generate(ctx, &integration.Definition{Integration: i.ID, Connection: i.Connection, MCP: probe}, opts)
		if signIn, ok := errors.AsType[*mcp.SignInError](err); ok {
			challenges = signIn.Challenges
		}
	}
	return discover(ctx, via, i.Audience, challenges)
}

// offline is the scope with which OpenID Connect gives a refresh token.
const offline = "offline_access"

// wants returns the scopes that the API has asked of an account.
func (k *Keeper) wants(ctx context.Context, a store.Account) (string, error) {
	c, err := k.Store.Connection(ctx, a)
	if errors.Is(err, store.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return c.Wants, nil
}

// scopesFor returns those of the definition or, without any, those that the server has asked for.
func scopesFor(o *toolspec.OAuth2, p *provider, wants string) []string {
	scopes := o.Scopes
	if len(scopes) == 0 {
		scopes = union(p.scopes, strings.Fields(wants))
	}
	// Alone, it would take the place of the server's default scopes.
	if len(scopes) > 0 && slices.Contains(p.ScopesSupported, offline) {
		scopes = union(scopes, []string{offline})
	}
	return scopes
}

// forgetClient drops a registered client if err says that its server has, so that the next attempt registers again.
func (k *Keeper) forgetClient(ctx context.Context, team string, g *grant, err error) {
	if unknownClient(err) && g.Client.Kept != "" {
		_ = k.Store.RemoveOAuthClient(ctx, team, g.Client.Kept) // err is what matters, and a person can ask for a new client
	}
}
