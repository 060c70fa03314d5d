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
	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A pendingSignIn is what must be remembered while a person signs in. It is only ever stored sealed.
type pendingSignIn struct {
	Holder   string `json:"holder"`
	Target   string `json:"target"`
	Redirect string `json:"redirect"`
	Verifier string `json:"verifier"`
	// Wants carries over the scopes that the API has asked of the account.
	Wants string `json:"wants"`
	// Issuer is empty when the definition gave the endpoints. SendsIssuer says that it promised to send iss.
	Issuer      string `json:"issuer"`
	SendsIssuer bool   `json:"namesItself"`
	Grant       grant  `json:"grant"`
}

// An internalError is a failure of the workspace's own, which is not for a caller to read.
type internalError struct{ error }

// connectProblem words a failure to connect an integration for the caller.
func connectProblem(id string, err error) error {
	if own, ok := errors.AsType[internalError](err); ok {
		return own.error
	}
	return api.Wrap(fmt.Errorf("cannot connect %s: %w", id, err))
}

// attemptOf returns the key of a caller's attempt. Only a hash of the state is stored.
func attemptOf(caller api.Caller, state string) *store.Attempt {
	return &store.Attempt{
		State:  fmt.Sprintf("%x", sha256.Sum256([]byte(state))),
		Team:   caller.Team,
		Person: caller.Person,
		Token:  caller.Token,
	}
}

func attemptLabel(a *store.Attempt) []string {
	return []string{"attempt", a.State, a.Team, a.Integration, a.Person, a.Token}
}

// Beginning is what [Keeper.Begin] needs.
type Beginning struct {
	Caller      api.Caller
	Integration *store.Integration
	// Source is zero for an integration that has no definition.
	Source integration.SourceInfo
	Asked  api.NewAttempt
}

// A signInSetup finds the authorization server and the client for one sign-in.
type signInSetup struct {
	Beginning
	keeper     *Keeper
	settings   *toolspec.OAuth2
	secrets    vault.Secrets
	hosts      []string
	httpClient *http.Client
}

// Begin starts an attempt to connect the caller's account of an integration, and says where to sign in.
func (k *Keeper) Begin(ctx context.Context, b Beginning) (*api.Attempt, error) {
	if err := authserver.CheckEndpoint("the redirect", b.Asked.Redirect); err != nil {
		return nil, api.Errorf(api.BadRequest, "%s", err)
	}
	account := AccountOf(b.Caller.Team, b.Integration, b.Caller.Person)
	wants, err := k.wants(ctx, account)
	if err != nil {
		return nil, err
	}
	secrets, err := k.Vault.Secrets(ctx, k.Store, b.Caller.Team)
	if err != nil {
		return nil, err
	}
	hosts := union(b.Integration.Hosts, b.Asked.Hosts)
	reached := reach{Hosts: hosts}.withTLS(account, b.Integration.TLS)
	setup := &signInSetup{
		Beginning:  b,
		keeper:     k,
		settings:   b.Integration.Connection.OAuth2,
		secrets:    secrets,
		hosts:      hosts,
		httpClient: k.httpClient(ctx, reached, secrets),
	}
	defer setup.httpClient.CloseIdleConnections()
	p, c, err := setup.find(ctx, wants)
	if err != nil {
		return nil, connectProblem(b.Integration.ID, err)
	}

	signIn := &pendingSignIn{
		Holder:      account.Holder,
		Target:      b.Integration.Target(),
		Redirect:    b.Asked.Redirect,
		Verifier:    oauth2.GenerateVerifier(),
		Wants:       wants,
		Issuer:      p.Issuer,
		SendsIssuer: p.AuthorizationResponseIssParameterSupported,
		Grant: grant{
			Client:          *c,
			Endpoint:        p.TokenEndpoint,
			Revocation:      p.RevocationEndpoint,
			Resource:        p.Resource,
			reach:           reached,
			Scopes:          p.Scopes,
			Asked:           p.Scopes,
			RenewsWithScope: authserver.IsEntra(p.TokenEndpoint),
		},
	}
	state := rand.Text()
	row := attemptOf(b.Caller, state)
	row.Integration = b.Integration.ID
	row.ExpiresAt = k.Now().Add(api.AttemptLife).UTC().Truncate(time.Second)
	row.Sealed, err = seal(k.Vault, signIn, attemptLabel(row)...)
	if err != nil {
		return nil, err
	}
	if err := k.Store.AddAttempt(ctx, row, k.Now()); err != nil {
		return nil, err
	}
	return &api.Attempt{URL: signIn.address(p, state), State: state, ExpiresAt: row.ExpiresAt}, nil
}

// address returns the URL at which the person signs in.
func (s *pendingSignIn) address(p *authserver.Server, state string) string {
	params := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(s.Verifier)}
	if p.Resource != "" {
		params = append(params, oauth2.SetAuthURLParam("resource", p.Resource))
	}
	// OpenID Connect ignores offline_access unless the person is asked to consent.
	if slices.Contains(p.Scopes, offlineScope) && !strings.Contains(p.AuthorizationEndpoint, "prompt=") {
		params = append(params, oauth2.ApprovalForce)
	}
	config := oauth2.Config{
		ClientID:    s.Grant.Client.ID,
		RedirectURL: s.Redirect,
		Scopes:      p.Scopes,
		Endpoint:    oauth2.Endpoint{AuthURL: p.AuthorizationEndpoint},
	}
	return config.AuthCodeURL(state, params...)
}

// find returns the authorization server, with the scopes to ask it for, and the client to sign in with.
func (s *signInSetup) find(ctx context.Context, wants string) (*authserver.Server, *client, error) {
	p, err := s.findProvider(ctx)
	if err != nil {
		return nil, nil, err
	}
	p.Scopes = scopesFor(s.settings, p, wants)
	c, err := s.chooseClient(ctx, p)
	if err != nil {
		return nil, nil, err
	}
	// A secret that is missing is reported now, before the person has signed in for nothing.
	secret, err := c.secretFor(ctx, s.secrets, p.TokenEndpoint)
	if secret != "" && c.Method == "" {
		request := authserver.Request{Endpoint: p.TokenEndpoint, ClientID: c.ID, ClientSecret: secret}
		c.Method = findMethod(ctx, s.httpClient, request, s.Asked.Redirect)
	}
	return p, c, err
}

// findProvider returns the authorization server that the definition gives, or that its source's server names.
func (s *signInSetup) findProvider(ctx context.Context) (*authserver.Server, error) {
	audience := s.Integration.Audience
	if err := authserver.CheckEndpoint("a token cannot be sent there, since", audience); err != nil {
		return nil, err
	}
	if s.settings.Discover {
		p, err := authserver.Discover(ctx, s.httpClient, audience, s.challenges(ctx))
		if err != nil {
			return nil, err
		}
		return p, p.CheckSignIn()
	}
	p := &authserver.Server{
		Resource: s.settings.Resource,
		AuthServerMeta: oauthex.AuthServerMeta{
			AuthorizationEndpoint: s.settings.Authorize,
			TokenEndpoint:         s.settings.Token,
			RegistrationEndpoint:  s.settings.Registration,
		},
	}
	if s.Source.Discovers {
		// A server that publishes where to sign in expects to be named as the resource.
		p.Resource = cmp.Or(p.Resource, audience)
	}
	return p, cmp.Or(authserver.CheckEndpoint("authorize", s.settings.Authorize), authserver.CheckEndpoint("token", s.settings.Token))
}

// challenges asks the server for its tools without a token, which is how the MCP specification starts discovery.
// It returns none for a server that asks for a token only on a call.
func (s *signInSetup) challenges(ctx context.Context) []string {
	if !s.Source.Discovers {
		return nil
	}
	opts := s.keeper.Reach(s.hosts)
	opts.Tenant = s.Caller.Team
	opts.Secret = s.secrets.Secret
	opts.Limits.Fetch = requestTimeout
	// The stored definition may hold a saved list, and would then send nothing.
	live := &integration.Definition{
		Integration: s.Integration.ID,
		Connection:  s.Integration.Connection,
		TLS:         s.Integration.TLS,
		MCP:         &mcp.Settings{URL: s.Source.URL, Headers: s.Source.Headers, Auth: s.Source.Auth},
	}
	_, err := integration.Generate(ctx, live, opts)
	if signIn, ok := errors.AsType[*mcp.SignInError](err); ok {
		return signIn.Challenges
	}
	return nil
}

// offlineScope is the scope with which OpenID Connect gives a refresh token.
const offlineScope = "offline_access"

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

// scopesFor returns the scopes of the definition or, without any, those that the server has asked for.
func scopesFor(settings *toolspec.OAuth2, p *authserver.Server, wants string) []string {
	scopes := settings.Scopes
	if len(scopes) == 0 {
		scopes = union(p.Scopes, strings.Fields(wants))
	}
	// Asked for alone, offline_access would take the place of the server's default scopes.
	if len(scopes) > 0 && slices.Contains(p.ScopesSupported, offlineScope) {
		scopes = union(scopes, []string{offlineScope})
	}
	return scopes
}
