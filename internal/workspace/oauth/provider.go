package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// findProvider returns the authorization server that the definition gives, or that its source names.
func (s *signInSetup) findProvider(ctx context.Context) (*authserver.Server, error) {
	if err := authserver.CheckEndpoint("a token cannot be sent there, since", s.Integration.Audience); err != nil {
		return nil, err
	}
	if !s.settings.Discover {
		return s.givenProvider()
	}
	p, err := s.discover(ctx)
	switch {
	case err == nil:
		p.Resource = authserver.Resource(s.settings.Resource, p.Resource)
		return p, nil
	case errors.Is(err, integration.ErrUnlistedHost): // The way out of this is to allow the host.
		return nil, err
	}
	return nil, fmt.Errorf("%w. In place of discover, the definition can give connection.oauth2.authorize and token, "+
		"from the service's documentation", err)
}

func (s *signInSetup) givenProvider() (*authserver.Server, error) {
	p := &authserver.Server{}
	p.AuthorizationEndpoint = s.settings.Authorize
	p.TokenEndpoint = s.settings.Token
	p.RegistrationEndpoint = s.settings.Registration
	p.RevocationEndpoint = s.settings.Revocation
	if s.Definition.SourceInfo().Discovers {
		// A server that publishes where to sign in expects to be named as the resource.
		p.OfferResource(s.Integration.Audience)
	}
	p.Resource = authserver.Resource(s.settings.Resource, p.Resource)
	return p, cmp.Or(
		authserver.CheckEndpoint("authorize", s.settings.Authorize),
		authserver.CheckEndpoint("token", s.settings.Token),
	)
}

func (s *signInSetup) discover(ctx context.Context) (*authserver.Server, error) {
	if schemes := s.declaredSchemes(); len(schemes) > 0 {
		return s.declaredProvider(ctx, schemes)
	}
	opts := s.keeper.Reach(s.hosts)
	opts.Tenant = s.Caller.Team
	opts.Secret = s.secrets.Secret
	opts.Limits.Fetch = requestTimeout
	p, err := authserver.Discover(ctx, s.httpClient, s.Integration.Audience, s.Definition.Challenges(ctx, opts))
	if source := s.Definition.SourceInfo(); err != nil && source.Kind != "" && !source.Discovers {
		return nil, fmt.Errorf("no authorization code flow is known from the description, and %w", err)
	}
	if err != nil {
		return nil, err
	}
	return p, p.CheckSignIn()
}

// scopesFor returns the scopes of the definition or, without any, those that the API has asked for.
func scopesFor(settings *toolspec.OAuth2, p *authserver.Server, wants string) []string {
	scopes := settings.Scopes
	if len(scopes) == 0 {
		scopes = union(p.Scopes, strings.Fields(wants))
	}
	// Entra has the scope even where no metadata was read to say so.
	offered := slices.Contains(p.ScopesSupported, authserver.OfflineScope) || authserver.IsEntra(p.TokenEndpoint)
	// Asked for alone, offline_access would take the place of the server's default scopes.
	if len(scopes) > 0 && offered {
		scopes = union(scopes, []string{authserver.OfflineScope})
	}
	return scopes
}
