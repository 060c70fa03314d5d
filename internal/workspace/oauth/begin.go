package oauth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"golang.org/x/oauth2"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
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
	problem := api.Wrap(fmt.Errorf("cannot connect %s: %w", id, err))
	if errors.Is(err, errDenied) {
		problem.Code = api.Denied
	}
	problem.Unconnected = id
	return problem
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
	// Definition is nil for an integration that came from a saved tool set.
	Definition *integration.Definition
	Asked      api.NewAttempt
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
			Renewal:         p.RefreshEndpoint,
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
	address := p.SignInURL(authserver.SignIn{
		ClientID:   c.ID,
		Redirect:   signIn.Redirect,
		State:      state,
		Verifier:   signIn.Verifier,
		Parameters: setup.parameters(),
	})
	return &api.Attempt{URL: address, State: state, ExpiresAt: row.ExpiresAt}, nil
}

// parameters returns what the definition adds to the address at which the person signs in.
func (s *signInSetup) parameters() map[string]string {
	parameters := map[string]string{}
	maps.Copy(parameters, s.settings.Parameters)
	if s.settings.Audience != "" {
		parameters["audience"] = s.settings.Audience
	}
	return parameters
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
	if err == nil && p.RefreshEndpoint != "" {
		_, err = c.secretFor(ctx, s.secrets, p.RefreshEndpoint)
	}
	if err != nil {
		return nil, nil, err
	}
	if secret != "" && c.Method == "" {
		request := authserver.Request{Endpoint: p.TokenEndpoint, ClientID: c.ID, ClientSecret: secret}
		c.Method = findMethod(ctx, s.httpClient, request, s.Asked.Redirect)
	}
	return p, c, nil
}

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
