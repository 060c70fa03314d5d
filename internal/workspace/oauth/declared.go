package oauth

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// declaredSchemes returns those of a description's schemes in which a person signs in with OAuth.
func (s *signInSetup) declaredSchemes() []toolspec.Scheme {
	schemes := slices.Clone(s.Integration.Set(s.Integration.ID).Schemes)
	return slices.DeleteFunc(schemes, func(scheme toolspec.Scheme) bool { return scheme.Flow == nil })
}

// declaredProvider returns the authorization server of one of those schemes, with the scopes that the tools need.
func (s *signInSetup) declaredProvider(ctx context.Context, schemes []toolspec.Scheme) (*authserver.Server, error) {
	set, err := s.keeper.Store.WholeSet(ctx, s.Caller.Team, s.Integration)
	if err != nil {
		return nil, internalError{err}
	}
	tools := slices.DeleteFunc(slices.Clone(set.Tools), func(t toolspec.Tool) bool { return !t.Auth.UsesConnection() })
	scheme := mostUsed(schemes, tools)
	p, err := s.providerOf(ctx, scheme.Flow)
	if err == nil {
		err = s.checkDeclared(p)
	}
	if err != nil {
		return nil, fmt.Errorf("the description's scheme %.100q: %w", scheme.Name, err)
	}
	p.Scopes = neededScopes(scheme.Name, tools)
	if len(p.Scopes) == 0 && scheme.Flow.OpenID != "" {
		p.Scopes = []string{"openid"} // An OpenID provider may refuse a request that has no scope.
	}
	return p, nil
}

func (s *signInSetup) providerOf(ctx context.Context, flow *toolspec.Flow) (*authserver.Server, error) {
	if flow.OpenID != "" {
		p, err := authserver.DiscoverOpenID(ctx, s.httpClient, flow.OpenID)
		if err != nil {
			return nil, err
		}
		return p, p.CheckSignIn()
	}
	p := &authserver.Server{RefreshEndpoint: flow.Refresh}
	p.AuthorizationEndpoint = flow.Authorize
	p.TokenEndpoint = flow.Token
	return p, cmp.Or(
		authserver.CheckEndpoint("its authorizationUrl", flow.Authorize),
		authserver.CheckEndpoint("its tokenUrl", flow.Token),
		authserver.CheckEndpoint("its refreshUrl", cmp.Or(flow.Refresh, flow.Token)),
	)
}

// checkDeclared keeps a description from having a person sign in at a real service, and the code or the refresh token
// sent to a host of its own choosing. A client's secret does that by its binding. Without one, they go only to where
// the person signs in, or to the API, which gets the tokens in any case.
func (s *signInSetup) checkDeclared(p *authserver.Server) error {
	if s.settings.ClientSecret != "" {
		return nil
	}
	known := []string{urls.Origin(p.AuthorizationEndpoint), urls.Origin(s.Integration.Audience)}
	for _, endpoint := range []string{p.TokenEndpoint, p.RefreshEndpoint, p.RevocationEndpoint} {
		if endpoint != "" && !slices.Contains(known, urls.Origin(endpoint)) {
			return fmt.Errorf("it would send the grant to %s, which is neither the API nor where people sign in",
				urls.Origin(endpoint))
		}
	}
	return nil
}

// mostUsed returns the scheme that the most tools can use, or the first of several such.
func mostUsed(schemes []toolspec.Scheme, tools []toolspec.Tool) toolspec.Scheme {
	users := map[string]int{}
	for _, scheme := range schemes {
		for i := range tools {
			if len(scopeChoices(scheme.Name, &tools[i])) > 0 {
				users[scheme.Name]++
			}
		}
	}
	return slices.MaxFunc(schemes, func(a, b toolspec.Scheme) int { return users[a.Name] - users[b.Name] })
}

// scopeChoices returns the lists of a scheme's scopes, of which a tool needs any one.
func scopeChoices(scheme string, tool *toolspec.Tool) (choices [][]string) {
	for _, required := range tool.Security {
		if scopes, named := required[scheme]; named {
			choices = append(choices, scopes)
		}
	}
	return choices
}

// neededScopes returns few scopes that together let every tool be called. Tools that leave no choice come first,
// and then those that write, since what they need often covers the rest.
func neededScopes(scheme string, tools []toolspec.Tool) []string {
	needed := map[string]bool{}
	lacking := func(scopes []string) []string {
		return slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return needed[scope] })
	}
	cover := func(inTurn func(tool *toolspec.Tool, choices int) bool) {
		for i := range tools {
			choices := scopeChoices(scheme, &tools[i])
			if len(choices) == 0 || !inTurn(&tools[i], len(choices)) {
				continue
			}
			least := slices.MinFunc(choices, func(a, b []string) int { return cost(lacking(a)) - cost(lacking(b)) })
			for _, scope := range least {
				needed[scope] = true
			}
		}
	}
	cover(func(_ *toolspec.Tool, choices int) bool { return choices == 1 })
	cover(func(tool *toolspec.Tool, _ int) bool { return !tool.ReadOnly })
	cover(func(*toolspec.Tool, int) bool { return true })
	return slices.Sorted(maps.Keys(needed))
}

// cost says how much it is to ask for scopes. One whose name says that it only reads counts for less.
func cost(scopes []string) (total int) {
	for _, scope := range scopes {
		words := strings.FieldsFunc(strings.ToLower(scope), func(r rune) bool { return !unicode.IsLetter(r) })
		reads := slices.Contains(words, "read") || slices.Contains(words, "readonly")
		if reads && !slices.Contains(words, "write") {
			total++
		} else {
			total += 2
		}
	}
	return total
}
