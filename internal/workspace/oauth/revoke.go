package oauth

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/internal/workspace/retryafter"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

var errNoRevocationEndpoint = errors.New("no revocation endpoint is known for its authorization server")

// A temporaryError is a failure to revoke that a later try may not meet.
type temporaryError struct {
	error
	// retryAfter is how long the server asked to be left alone, if it said.
	retryAfter time.Duration
}

// revoke asks the authorization server to end a grant, as RFC 7009 describes. Its error spells no credential.
//
// Revoking a refresh token should end its access tokens too, but need not, so each token is sent.
func (k *Keeper) revoke(ctx context.Context, g *grant, secrets vault.Secrets) error {
	if g.Revocation == "" {
		return errNoRevocationEndpoint
	}
	if err := authserver.CheckEndpoint("the revocation endpoint", g.Revocation); err != nil {
		return err
	}
	request, err := g.request(ctx, secrets, g.Revocation)
	if err != nil {
		return &temporaryError{error: err} // Someone may yet set the secret, or bind it to this host.
	}
	httpClient := k.httpClient(ctx, g.reach, secrets)
	defer httpClient.CloseIdleConnections()

	var outcome error
	for i, token := range g.tokens() {
		request.Form = url.Values{"token": {token}, "token_type_hint": {"access_token"}}
		if token == g.Refresh {
			request.Form.Set("token_type_hint", "refresh_token")
		}
		err := k.judgeRevocation(request.Revoke(ctx, httpClient))
		if _, temporary := errors.AsType[*temporaryError](err); temporary {
			return err
		}
		// The first token stands for the grant. A server may refuse the rest because they went
		// with it, or because it does not revoke access tokens at all.
		if i == 0 {
			outcome = err
		}
	}
	return outcome
}

// judgeRevocation returns nil if a token is no longer valid, and a [*temporaryError] if it is worth trying again.
func (k *Keeper) judgeRevocation(err error) error {
	refusal, answered := errors.AsType[*authserver.Error](err)
	switch {
	case err == nil || errors.Is(err, integration.ErrNotAllowed):
		return err
	case !answered:
		return &temporaryError{error: err}
	case refusal.Temporary():
		return &temporaryError{error: err, retryAfter: retryafter.Delay(refusal.Header, k.Now(), longestRevocationWait)}
	case refusal.RefusesGrant() && refusal.Status != http.StatusUnauthorized:
		// The RFC has 200 for a token that is invalid already, but Google and others answer so.
		return nil
	}
	return err
}
