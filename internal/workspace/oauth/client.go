package oauth

import (
	"cmp"
	"context"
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
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/toolspec"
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
	// Kept is its id in the store, if it was registered.
	Kept string `json:"kept,omitempty"`
}

// ClientDocument describes Spotlight to an authorization server that reads it from the URL that is its ID.
type ClientDocument struct {
	ClientID                           string `json:"client_id"`
	oauthex.ClientRegistrationMetadata `json:",inline"`
}

// NewClientDocument returns the one to serve at address, for a workspace whose pages are at base.
func NewClientDocument(address, base string) ClientDocument {
	return ClientDocument{address, metadata(public, base+api.CallbackPath, "http://"+api.CallbackAddress+api.CallbackPath, "http://127.0.0.1"+api.CallbackPath)}
}

func metadata(method string, redirects ...string) oauthex.ClientRegistrationMetadata {
	return oauthex.ClientRegistrationMetadata{
		ClientName: "Spotlight", RedirectURIs: redirects, TokenEndpointAuthMethod: method,
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
	}
}

// method returns the first of these that the server supports, or "".
func (p *provider) method(preferred ...string) string {
	if i := slices.IndexFunc(preferred, func(m string) bool { return slices.Contains(p.TokenEndpointAuthMethodsSupported, m) }); i >= 0 {
		return preferred[i]
	}
	return ""
}

// choose finds a client in the specification's order. The workspace's own document comes
// last, since an authorization server cannot read it if the workspace is on a private network.
func (k *Keeper) choose(ctx context.Context, via *http.Client, team string, o *toolspec.OAuth2, p *provider, asked api.NewAttempt) (*client, error) {
	takesOurs := k.Document != "" && p.ClientIDMetadataDocumentSupported
	switch {
	case o.ClientID != "":
		return &client{ID: o.ClientID, SecretName: api.SecretName(o.ClientSecret), Method: p.method(inHeader, inBody)}, nil
	case o.ClientDocument != "" && (p.ClientIDMetadataDocumentSupported || !o.Discover):
		return &client{ID: o.ClientDocument}, nil
	case p.RegistrationEndpoint != "":
		if c, err := k.registered(ctx, via, team, p, asked); err == nil || !takesOurs {
			return c, err
		}
		fallthrough
	case takesOurs:
		return &client{ID: k.Document}, nil
	}
	lacking := "the definition gives no registration endpoint"
	if o.Discover {
		lacking = "the authorization server metadata of " + p.Issuer + " has no registration_endpoint"
	}
	return nil, fmt.Errorf("%s. Register a client there with the redirect URI %s, and give its ID as connection.oauth2.clientId", lacking, asked.Redirect)
}

// registered returns the client that is kept for this server and this use, or registers one.
func (k *Keeper) registered(ctx context.Context, via *http.Client, team string, p *provider, asked api.NewAttempt) (*client, error) {
	// A server may hold a client to the scopes that it registered with.
	id := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", append(
		[]string{p.Issuer, p.RegistrationEndpoint, p.TokenEndpoint, asked.Redirect}, slices.Sorted(slices.Values(p.scopes))...))))
	if sealed, err := k.Store.OAuthClient(ctx, team, id); err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, broken{err}
	} else if err == nil && !asked.Register {
		if c, err := open[client](k.Vault, *sealed, "client", team, id); err == nil && (c.ExpiresAt.IsZero() || c.ExpiresAt.After(k.Now().Add(api.AttemptLife))) {
			return c, nil
		}
	}
	c, err := register(ctx, via, p, asked.Redirect)
	if err != nil {
		return nil, err
	}
	c.Kept = id
	sealed, err := seal(k.Vault, c, "client", team, id)
	if err == nil {
		err = k.Store.PutOAuthClient(ctx, team, id, sealed)
	}
	if err != nil {
		return nil, broken{err}
	}
	return c, nil
}

func register(ctx context.Context, via *http.Client, p *provider, redirect string) (*client, error) {
	if err := checkEndpoint("the registration endpoint", p.RegistrationEndpoint); err != nil {
		return nil, err
	}
	asked := metadata(cmp.Or(p.method(public, inHeader, inBody), public), redirect)
	if asked.Scope, asked.ApplicationType = strings.Join(p.scopes, " "), "web"; strings.HasPrefix(redirect, "http:") {
		asked.ApplicationType = "native"
	}
	if p.GrantTypesSupported != nil && !slices.Contains(p.GrantTypesSupported, "refresh_token") {
		asked.GrantTypes = asked.GrantTypes[:1] // asking for it could be refused
	}
	got, err := oauthex.RegisterClient(ctx, p.RegistrationEndpoint, &asked, via)
	if _, unsent := errors.AsType[*url.Error](err); unsent {
		return nil, fmt.Errorf("no client could be registered at %s: %w", api.ShownURL(p.RegistrationEndpoint), cause(err))
	} else if err != nil {
		said, _, _ := strings.Cut(err.Error(), " ({") // it quotes a body that it cannot decode, which may hold the secret
		return nil, fmt.Errorf("no client could be registered at %s: %.300q. If the server takes only clients that it knows, give connection.oauth2.clientId",
			api.ShownURL(p.RegistrationEndpoint), said)
	}
	c := &client{ID: got.ClientID, Secret: got.ClientSecret, Method: got.TokenEndpointAuthMethod, ExpiresAt: got.ClientSecretExpiresAt}
	if c.Method == "" {
		c.Method = p.method(inHeader, inBody, public)
	}
	return c, nil
}

// credentials returns the client's secret for an endpoint, if it has one, and how to send it.
func (c *client) credentials(ctx context.Context, ring vault.Secrets, endpoint string) (secret string, style oauth2.AuthStyle, err error) {
	if secret = c.Secret; c.SecretName != "" {
		if secret, err = ring.SecretFor(ctx, c.SecretName, endpoint); errors.Is(err, integration.ErrNoSecret) {
			err = errors.New(err.Error()) // a missing one is no missing connection
		}
		if err != nil {
			return "", 0, fmt.Errorf("the client's secret %s: %w", c.SecretName, err)
		}
	}
	switch {
	case secret == "" || c.Method == public:
		return "", oauth2.AuthStyleInParams, nil
	case c.Method == inBody:
		return secret, oauth2.AuthStyleInParams, nil
	}
	return secret, oauth2.AuthStyleInHeader, nil
}
