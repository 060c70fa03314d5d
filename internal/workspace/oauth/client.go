package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// The ways in which a client proves itself at a token endpoint.
const (
	public   = "none"
	inHeader = "client_secret_basic"
	inBody   = "client_secret_post"
)

// A client is who Spotlight is to an authorization server.
type client struct {
	ID string `json:"id"`
	// Secret came from registering. SecretName is the stored secret of a configured client.
	Secret     string `json:"secret,omitempty"`
	SecretName string `json:"secretName,omitempty"`
	// Method is empty when nothing says how the server takes a secret.
	Method    string    `json:"method,omitempty"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	// StoreID is its id in the store, if it was registered.
	StoreID string `json:"kept,omitempty"`
}

// ClientDocument describes Spotlight to an authorization server that reads it from the URL that is its ID.
type ClientDocument struct {
	ClientID                           string `json:"client_id"`
	oauthex.ClientRegistrationMetadata `json:",inline"`
}

// NewClientDocument returns the document to serve at address, for a workspace whose pages are at base.
func NewClientDocument(address, base string) *ClientDocument {
	redirects := []string{
		base + api.CallbackPath,
		"http://" + api.CallbackAddress + api.CallbackPath,
		"http://127.0.0.1" + api.CallbackPath,
	}
	return &ClientDocument{ClientID: address, ClientRegistrationMetadata: metadata(public, redirects...)}
}

func metadata(method string, redirects ...string) oauthex.ClientRegistrationMetadata {
	return oauthex.ClientRegistrationMetadata{
		ClientName:              "Spotlight",
		RedirectURIs:            redirects,
		TokenEndpointAuthMethod: method,
		GrantTypes:              []string{"authorization_code", "refresh_token"},
		ResponseTypes:           []string{"code"},
	}
}

// supportedMethod returns the first of the preferred methods that the server supports, or "".
func supportedMethod(p *authserver.Server, preferred ...string) string {
	for _, method := range preferred {
		if slices.Contains(p.TokenEndpointAuthMethodsSupported, method) {
			return method
		}
	}
	return ""
}

// chooseClient finds a client in the specification's order. The workspace's own document comes
// last, since an authorization server cannot read it if the workspace is on a private network.
func (s *signInSetup) chooseClient(ctx context.Context, p *authserver.Server) (*client, error) {
	if s.settings.ClientID != "" {
		asked := map[string]string{"header": inHeader, "body": inBody}[s.settings.ClientSecretIn]
		return &client{
			ID:         s.settings.ClientID,
			SecretName: api.SecretName(s.settings.ClientSecret),
			Method:     cmp.Or(asked, supportedMethod(p, inHeader, inBody)),
		}, nil
	}
	if s.settings.ClientDocument != "" && (p.ClientIDMetadataDocumentSupported || !s.settings.Discover) {
		return &client{ID: s.settings.ClientDocument}, nil
	}
	takesOurDocument := s.keeper.Document != "" && p.ClientIDMetadataDocumentSupported
	if p.RegistrationEndpoint != "" {
		c, err := s.registeredClient(ctx, p)
		if err == nil || !takesOurDocument {
			return c, err
		}
	}
	if takesOurDocument {
		return &client{ID: s.keeper.Document}, nil
	}
	lacking := "the definition gives no registration endpoint"
	if p.Issuer != "" {
		lacking = "the authorization server metadata of " + p.Issuer + " has no registration_endpoint"
	} else if s.settings.Discover {
		lacking = "the description does not say where to register a client"
	}
	return nil, fmt.Errorf("%s. Register a client there with the redirect URI %s, "+
		"and give its ID as connection.oauth2.clientId", lacking, s.Asked.Redirect)
}

// registeredClient returns the client that is stored for this server and this use, or registers one.
func (s *signInSetup) registeredClient(ctx context.Context, p *authserver.Server) (*client, error) {
	k := s.keeper
	team := s.Caller.Team
	id := clientStoreID(p, s.Asked.Redirect)
	stored, err := k.Store.OAuthClient(ctx, team, id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, internalError{err}
	}
	if err == nil && !s.Asked.Register {
		c, err := open[client](k.Vault, *stored, "client", team, id)
		if err == nil && c.lastsUntil(k.Now().Add(api.AttemptLife)) {
			return c, nil
		}
	}

	c, err := register(ctx, s.httpClient, p, s.Asked.Redirect)
	if err != nil {
		return nil, err
	}
	c.StoreID = id
	sealed, err := seal(k.Vault, c, "client", team, id)
	if err != nil {
		return nil, internalError{err}
	}
	if err := k.Store.PutOAuthClient(ctx, team, id, sealed); err != nil {
		return nil, internalError{err}
	}
	return c, nil
}

// clientStoreID covers the scopes too, since a server may hold a client to those that it registered with.
func clientStoreID(p *authserver.Server, redirect string) string {
	parts := []string{p.Issuer, p.RegistrationEndpoint, p.TokenEndpoint, redirect}
	parts = append(parts, slices.Sorted(slices.Values(p.Scopes))...)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

func (c *client) lastsUntil(t time.Time) bool { return c.ExpiresAt.IsZero() || c.ExpiresAt.After(t) }

// register registers a new client, as RFC 7591 describes.
func register(ctx context.Context, httpClient *http.Client, p *authserver.Server, redirect string) (*client, error) {
	if err := authserver.CheckEndpoint("the registration endpoint", p.RegistrationEndpoint); err != nil {
		return nil, err
	}
	asked := metadata(cmp.Or(supportedMethod(p, public, inHeader, inBody), public), redirect)
	asked.Scope = strings.Join(p.Scopes, " ")
	asked.ApplicationType = "web"
	if strings.HasPrefix(redirect, "http:") {
		asked.ApplicationType = "native"
	}
	if p.GrantTypesSupported != nil && !slices.Contains(p.GrantTypesSupported, "refresh_token") {
		asked.GrantTypes = []string{"authorization_code"} // Asking for refresh tokens too could be refused.
	}
	got, err := oauthex.RegisterClient(ctx, p.RegistrationEndpoint, &asked, httpClient)
	if err != nil {
		return nil, registrationError(p.RegistrationEndpoint, err)
	}
	return &client{
		ID:        got.ClientID,
		Secret:    got.ClientSecret,
		Method:    cmp.Or(got.TokenEndpointAuthMethod, supportedMethod(p, inHeader, inBody, public)),
		ExpiresAt: got.ClientSecretExpiresAt,
	}, nil
}

func registrationError(endpoint string, err error) error {
	failed := "no client could be registered at " + urls.ShownText(endpoint)
	if unsent, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("%s: %w", failed, unsent.Err)
	}
	// oauthex quotes a body that it cannot decode, which may hold the client's secret.
	said, _, _ := strings.Cut(err.Error(), " ({")
	return fmt.Errorf("%s: %.300q. If the server takes only clients that it knows, give connection.oauth2.clientId",
		failed, said)
}

// secretFor returns the client's secret for an endpoint, if it has one to send.
func (c *client) secretFor(ctx context.Context, secrets vault.Secrets, endpoint string) (string, error) {
	if c.Method == public {
		return "", nil
	}
	if c.SecretName == "" {
		return c.Secret, nil
	}
	secret, err := secrets.SecretFor(ctx, c.SecretName, endpoint)
	if errors.Is(err, integration.ErrNoSecret) {
		// Callers take ErrNoSecret to mean that the account is not connected, so only its words are kept.
		err = errors.New(err.Error())
	}
	if err != nil {
		return "", fmt.Errorf("the client's secret %s: %w", c.SecretName, err)
	}
	return secret, nil
}

// forgetClient drops a registered client that its server has forgotten, so that the next attempt registers again.
func (k *Keeper) forgetClient(ctx context.Context, team string, g *grant) {
	if g.Client.StoreID != "" {
		// The server's refusal is the failure that matters. If this fails too, a person can ask for a new client.
		_ = k.Store.RemoveOAuthClient(ctx, team, g.Client.StoreID)
	}
}

// findMethod learns how a token endpoint takes the client's secret, where nothing says. A server may end a code at
// its first use, and must end the grant if it is used twice, so the question is put with a code that is made up:
// a server that takes the secret goes on to refuse the code.
func findMethod(ctx context.Context, httpClient *http.Client, request authserver.Request, redirect string) string {
	ask := func() *authserver.Error {
		request.Form = url.Values{
			"grant_type":    {"authorization_code"},
			"code":          {rand.Text()},
			"redirect_uri":  {redirect},
			"code_verifier": {oauth2.GenerateVerifier()},
		}
		_, err := request.Token(ctx, httpClient)
		return refusalIn(err)
	}
	byBasic := ask()
	if byBasic.Status == 0 || byBasic.Temporary() || byBasic.RefusesGrant() {
		return inHeader // RFC 6749 has every server take this.
	}
	request.SecretInBody = true
	byBody := ask()
	refusesClient := func(e *authserver.Error) bool { return e.RefusesClient() || e.Status == http.StatusUnauthorized }
	if byBody.RefusesGrant() || refusesClient(byBasic) && !refusesClient(byBody) && !byBody.Temporary() {
		return inBody
	}
	return inHeader
}
