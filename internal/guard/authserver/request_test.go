package authserver_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// An endpoint answers every request alike, with no network.
type endpoint struct {
	status int
	body   string
}

func (e endpoint) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: e.status, Body: io.NopCloser(strings.NewReader(e.body))}, nil
}

func (e endpoint) token(t testing.TB) (*authserver.Token, error) {
	request := authserver.Request{
		Endpoint:     "https://as.example/token",
		Form:         url.Values{"refresh_token": {"the-refresh-token"}},
		ClientID:     "ours",
		ClientSecret: "the-client-secret",
	}
	return request.Token(t.Context(), &http.Client{Transport: e})
}

func TestTokenAnswers(t *testing.T) {
	for body, want := range map[string]string{
		`{"access_token": "a", "expires_in": 3599.0}`:                               "&{a  59m59s []}",
		`{"access_token": "a", "expires_in": "60", "scope": "x  y"}`:                "&{a  1m0s [x y]}",
		`{"access_token": "a", "expires_in": 3.6e3, "scope": ["x", "y"]}`:           "&{a  1h0m0s [x y]}",
		`{"access_token": "a", "expires_in": 1e30}`:                                 "&{a  596523h14m7s []}",
		`{"access_token": "a", "expires_in": -1, "refresh_token": null}`:            "&{a  0s []}",
		`{"access_token": "a", "expires_in": "NaN", "scope": 1, "error": null}`:     "&{a  0s []}",
		"\uFEFF" + `{"authed_user": {"access_token": "a", "refresh_token": "r"}}`:   "&{a r 0s []}",
		`{"access_token": "a", "authed_user": {"access_token": "u", "scope": "x"}}`: "&{a  0s []}",
		"access_token=a&scope=x%2Cy&expires_in=1\r\n":                               "&{a  1s [x y]}",
	} {
		token, err := endpoint{status: http.StatusOK, body: body}.token(t)
		testkit.Must(t, err)
		testkit.Equal(t, fmt.Sprint(token), want)
	}
}

func TestRefusals(t *testing.T) {
	for e, want := range map[endpoint]string{
		{200, `{"ok": true, "authed_user": {"id": "U1"}}`}:                    "has no access_token",
		{200, `<a href="/?x=1&access_token=a&y">`}:                            "has no access_token",
		{400, `{"access_token": "a"}`}:                                        "answered 400 Bad Request",
		{400, `{"error": "invalid_grant", "reason": "Invalid Token!"}`}:       `"invalid_grant: Invalid Token!"`,
		{400, `{"error": {"type": "OAuthException", "message": "no"}}`}:       `"OAuthException: no"`,
		{401, `{"message": "the-refresh-token, the-client-secret and \n\n"}`}: `"[secret], [secret] and \n\n"`,
	} {
		_, err := e.token(t)
		testkit.Says(t, err, want)
	}
}

func FuzzTokenAnswer(f *testing.F) {
	f.Add(`{"authed_user": {"access_token": "a", "expires_in": 1.5, "scope": ["x"]}}`)
	f.Add(`error=the-client-secret&expires_in=Inf`)
	f.Fuzz(func(t *testing.T, body string) {
		token, err := endpoint{status: http.StatusOK, body: body}.token(t)
		if err != nil {
			testkit.Equal(t, strings.Contains(err.Error(), "the-client-secret"), false)
		} else if token.Access == "" || token.Life < 0 {
			t.Errorf("got %+v", token)
		}
	})
}
