package authserver

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// Request is a form for a token endpoint or a revocation endpoint. x/oauth2 does not send it, since that refuses
// the whole of an answer whose expires_in has a fraction or whose token is nested, and a code works only once.
type Request struct {
	Endpoint string
	Form     url.Values
	// ClientID may be empty if the form names the client. ClientSecret is empty for a public client.
	ClientID, ClientSecret string
	// SecretInBody sends the secret in the form, and not by HTTP Basic.
	SecretInBody bool
	// Hidden lists what an error must not spell, besides the secret and the credentials in the form.
	Hidden []string
}

// Error is an endpoint's refusal. Its text spells no credential.
type Error struct {
	// Status may be 200, with which Slack and GitHub refuse.
	Status int
	Header http.Header
	// Code is the OAuth error, if the answer gave one.
	Code string

	text string
}

func (e *Error) Error() string { return e.text }

// Temporary reports whether the status says nothing of the request, which may succeed later.
func (e *Error) Temporary() bool { return isTemporary(e.Status) }

// RefusesClient reports whether the server does not take the client's ID or secret.
func (e *Error) RefusesClient() bool {
	codes := []string{
		"invalid_client",
		"deleted_client",               // Google
		"incorrect_client_credentials", // GitHub
		"invalid_client_id",            // Slack and Salesforce
		"bad_client_secret",            // Slack
	}
	return !e.Temporary() && slices.Contains(codes, e.Code)
}

// RefusesGrant reports whether the code or the refresh token will never work again.
func (e *Error) RefusesGrant() bool {
	codes := []string{
		"invalid_grant",
		// These are of RFC 6750 and RFC 8628, and some servers use them for a refresh token.
		"invalid_token", "expired_token",
		// OpenID Connect has these for when the person must come back, as after a change of Entra's policies.
		"interaction_required", "login_required", "consent_required",
		// GitHub
		"bad_refresh_token", "bad_verification_code",
		// Slack
		"invalid_refresh_token", "invalid_code", "token_revoked", "token_expired", "account_inactive",
	}
	return !e.Temporary() && slices.Contains(codes, e.Code)
}

// An unansweredError says why there is no answer, and spells no credential.
type unansweredError struct {
	text  string
	cause error
}

func (e *unansweredError) Error() string { return e.text }

func (e *unansweredError) Unwrap() error { return e.cause }

// Token asks a token endpoint for a token. If the endpoint refuses, the error is an [*Error].
func (r Request) Token(ctx context.Context, client *http.Client) (*Token, error) {
	const role = "the token endpoint"
	answer, err := r.post(ctx, client, role)
	if err != nil {
		return nil, err
	}
	token := answer.token()
	if token.Access == "" {
		return nil, fmt.Errorf("%s %s gave no token: its answer has no access_token", role, urls.ShownText(r.Endpoint))
	}
	return token, nil
}

// Revoke posts to a revocation endpoint (RFC 7009). If the endpoint refuses, the error is an [*Error].
func (r Request) Revoke(ctx context.Context, client *http.Client) error {
	_, err := r.post(ctx, client, "the revocation endpoint")
	return err
}

func (r Request) post(ctx context.Context, client *http.Client, role string) (answer, error) {
	if err := CheckEndpoint(role, r.Endpoint); err != nil {
		return nil, err
	}
	at := role + " " + urls.ShownText(r.Endpoint)
	unanswered := func(err error) error {
		cause := urls.Cause(err)
		return &unansweredError{text: fmt.Sprintf("%s did not answer: %.300s", at, r.redact(cause.Error())), cause: cause}
	}
	req, err := r.build(ctx)
	if err != nil {
		return nil, unanswered(err)
	}
	resp, err := Restrict(client).Do(req)
	if err != nil {
		return nil, unanswered(err)
	}
	defer func() { _ = resp.Body.Close() }() // It was only read.
	succeeded := resp.StatusCode/100 == 2
	body, err := io.ReadAll(resp.Body)
	if err != nil && succeeded {
		return nil, unanswered(err)
	}

	fields := parseAnswer(body)
	code, description := fields.refusal()
	if succeeded && code == "" {
		return fields, nil
	}
	text := fmt.Sprintf("%s answered %d %s", at, resp.StatusCode, http.StatusText(resp.StatusCode))
	if said := strings.Trim(code+": "+description, ": "); said != "" {
		text += fmt.Sprintf(": %.300q", r.redact(said))
	}
	return nil, &Error{Status: resp.StatusCode, Header: resp.Header, Code: code, text: text}
}

func (r Request) build(ctx context.Context) (*http.Request, error) {
	form := url.Values{}
	maps.Copy(form, r.Form)
	byBasic := r.ClientSecret != "" && !r.SecretInBody
	if !byBasic && r.ClientID != "" {
		form.Set("client_id", r.ClientID)
	}
	if !byBasic && r.ClientSecret != "" {
		form.Set("client_secret", r.ClientSecret)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.Endpoint, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	req.Header.Set("Accept", "application/json")
	if byBasic {
		req.Header.Set("Authorization", "Basic "+r.basic())
	}
	return req, nil
}

// basic encodes the client's ID and secret as RFC 6749, section 2.3.1, does.
func (r Request) basic() string {
	return base64.StdEncoding.EncodeToString([]byte(url.QueryEscape(r.ClientID) + ":" + url.QueryEscape(r.ClientSecret)))
}

func (r Request) redact(text string) string {
	hidden := slices.Clone(r.Hidden)
	if r.ClientSecret != "" {
		hidden = append(hidden, r.ClientSecret, r.basic())
	}
	for _, name := range []string{"code", "code_verifier", "refresh_token", "token", "assertion", "client_assertion"} {
		hidden = append(hidden, r.Form[name]...)
	}
	return string(redact.New(hidden...).Bytes([]byte(text)))
}
