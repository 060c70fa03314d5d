package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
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
	if err := checkEndpoint("the revocation endpoint", g.Revocation); err != nil {
		return err
	}
	secret, style, err := g.Client.credentials(ctx, secrets, g.Revocation)
	if err != nil {
		return &temporaryError{error: err} // Someone may yet set the secret, or bind it to this host.
	}
	httpClient := k.httpClient(g.Hosts)
	defer httpClient.CloseIdleConnections()
	endpoint := revocationEndpoint{httpClient: httpClient, grant: g, secret: secret, style: style, now: k.Now}

	var outcome error
	for i, token := range g.tokens() {
		err := endpoint.post(ctx, token)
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

// A revocationEndpoint takes the tokens of one grant.
type revocationEndpoint struct {
	httpClient *http.Client
	grant      *grant
	secret     string
	style      oauth2.AuthStyle
	now        func() time.Time
}

func (e revocationEndpoint) request(ctx context.Context, token string) (*http.Request, error) {
	form := url.Values{"token": {token}, "token_type_hint": {"access_token"}}
	if token == e.grant.Refresh {
		form.Set("token_type_hint", "refresh_token")
	}
	if e.style == oauth2.AuthStyleInParams {
		form.Set("client_id", e.grant.Client.ID)
		if e.secret != "" {
			form.Set("client_secret", e.secret)
		}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.grant.Revocation, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if e.style == oauth2.AuthStyleInHeader {
		req.SetBasicAuth(url.QueryEscape(e.grant.Client.ID), url.QueryEscape(e.secret))
	}
	return req, nil
}

// post returns nil if the token is no longer valid.
func (e revocationEndpoint) post(ctx context.Context, token string) error {
	at := "the revocation endpoint " + urls.ShownText(e.grant.Revocation)
	hidden := append(e.grant.tokens(), e.secret)
	req, err := e.request(ctx, token)
	if err != nil {
		return fmt.Errorf("%s: %w", at, withoutURL(err))
	}
	resp, err := e.httpClient.Do(req)
	if errors.Is(err, integration.ErrNotAllowed) {
		return fmt.Errorf("%s: %w", at, withoutURL(err))
	}
	if err != nil {
		why := redact(withoutURL(err).Error(), hidden)
		return &temporaryError{error: fmt.Errorf("%s did not answer: %.300s", at, why)}
	}
	defer func() { _ = resp.Body.Close() }() // The status says all that matters.
	if resp.StatusCode/100 == 2 {
		return nil
	}

	code, description := oauthError(resp.Body)
	failure := errors.New(describeAnswer(at, resp.StatusCode, code, description, hidden))
	switch {
	case isTemporary(resp.StatusCode):
		delay := retryafter.Delay(resp.Header, e.now(), longestRevocationWait)
		return &temporaryError{error: failure, retryAfter: delay}
	case code == "invalid_token" && resp.StatusCode == http.StatusBadRequest:
		// The RFC has 200 for a token that is invalid already, but some servers answer so.
		return nil
	}
	return failure
}

// oauthError reads an error of RFC 6749, section 5.2. Any other body gives empty texts.
func oauthError(body io.Reader) (code, description string) {
	var answer struct {
		Code        string `json:"error"`
		Description string `json:"error_description"`
	}
	data, err := io.ReadAll(body)
	if err != nil || api.Unmarshal(data, &answer) != nil {
		return "", ""
	}
	return answer.Code, answer.Description
}
