package oauth_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	jsonType     = "application/json"
	clientSecret = "the secret of the client"
)

// A standIn is a large provider's two endpoints, which answer as its documentation says.
type standIn struct {
	*fixture
	settings *toolspec.OAuth2

	mu sync.Mutex
	// asked is the query of the last sign-in, and forms holds each token request but those with a made-up code.
	asked url.Values
	forms []url.Values
}

// A dialect is how one provider differs from the others.
type dialect struct {
	authorizePath, tokenPath string
	// refuseSignIn returns the error to send the browser back with, or "".
	refuseSignIn func(asked url.Values) string
	// secretIn is the only place where the secret is looked for, or "" for either.
	secretIn string
	// These are sent with errorStatus.
	badClient, badCode string
	errorStatus        int
	// grant answers a request from the right client, with the right code or with any refresh token.
	grant func(asked url.Values, r *http.Request) http.HandlerFunc
}

func newStandIn(t *testing.T, d dialect) *standIn {
	f := newFixture(t)
	s := &standIn{fixture: f, settings: f.acme.Connection.OAuth2}
	*s.settings = toolspec.OAuth2{
		Authorize:    f.service.URL + d.authorizePath,
		Token:        f.service.URL + d.tokenPath,
		ClientID:     "ours",
		ClientSecret: "secret.CLIENT",
	}
	f.setSecret("CLIENT", clientSecret, "127.0.0.1")
	f.service.Override(d.authorizePath, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.asked = r.URL.Query()
		back := url.Values{"state": {s.asked.Get("state")}, "code": {"the-code"}}
		if d.refuseSignIn != nil && d.refuseSignIn(s.asked) != "" {
			back = url.Values{"state": {s.asked.Get("state")}, "error": {d.refuseSignIn(s.asked)}}
		}
		http.Redirect(w, r, s.asked.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	})
	f.service.Override(d.tokenPath, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		_, escaped, _ := r.BasicAuth()
		inHeader, _ := url.QueryUnescape(escaped)
		inBody := r.PostFormValue("client_secret")
		secret := map[string]string{"": inHeader + inBody, "header": inHeader, "body": inBody}[d.secretIn]
		renews := r.PostFormValue("grant_type") == "refresh_token"
		if renews || r.PostFormValue("code") == "the-code" {
			s.forms = append(s.forms, r.PostForm)
		}
		proven := s.asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier"))
		status := cmp.Or(d.errorStatus, http.StatusBadRequest)
		switch {
		case secret != clientSecret:
			answers(status, jsonType, cmp.Or(d.badClient, `{"error": "invalid_client"}`))(w, r)
		case !renews && (r.PostFormValue("code") != "the-code" || !proven):
			answers(status, jsonType, cmp.Or(d.badCode, `{"error": "invalid_grant"}`))(w, r)
		default:
			d.grant(s.asked, r)(w, r)
		}
	})
	return s
}

// discoverAt has the API name an issuer, whose metadata is at a path.
func (s *standIn) discoverAt(issuer, path string, metadata workspacetest.Document) {
	metadata["authorization_endpoint"] = s.settings.Authorize
	metadata["token_endpoint"] = s.settings.Token
	s.service.Documents[workspacetest.IssuerPath] = nil
	s.service.Documents[path] = metadata
	s.service.Documents[workspacetest.ResourcePath]["authorization_servers"] = []string{s.service.URL + issuer}
	s.settings.Discover, s.settings.Authorize, s.settings.Token = true, "", ""
}

// renewed lets the token expire, and returns the next one.
func (f *fixture) renewed() string {
	f.t.Helper()
	f.pass(24 * time.Hour)
	token, err := f.token()
	testkit.Must(f.t, err)
	return token
}

// renewalMeets has the next renewal get an answer, and returns the connection's state and the call's error.
func (f *fixture) renewalMeets(path string, answer http.HandlerFunc) string {
	f.service.Override(path, answer)
	f.pass(24 * time.Hour)
	_, err := f.token()
	testkit.Equal(f.t, errors.Is(err, integration.ErrNoSecret), f.state() == string(api.Lapsed))
	return fmt.Sprintf("state %s: %v", f.state(), err)
}

func grants(body string) func(url.Values, *http.Request) http.HandlerFunc {
	return func(url.Values, *http.Request) http.HandlerFunc { return answers(http.StatusOK, jsonType, body) }
}

func TestSlack(t *testing.T) {
	const path = "/api/oauth.v2.access"
	s := newStandIn(t, dialect{
		authorizePath: "/oauth/v2/authorize",
		tokenPath:     path,
		errorStatus:   http.StatusOK,
		badClient:     `{"ok": false, "error": "bad_client_secret"}`,
		badCode:       `{"ok": false, "error": "invalid_code"}`,
		grant: func(asked url.Values, r *http.Request) http.HandlerFunc {
			body := `{"ok": true, "enterprise": null, "authed_user": {"id": "U1", "scope": "` + asked.Get("user_scope") +
				`", "access_token": "xoxe.xoxp-1", "refresh_token": "xoxe-1", "expires_in": 43200, "token_type": "user"}}`
			if asked.Has("scope") {
				body = `{"access_token": "xoxb-1", "token_type": "bot", ` + body[1:]
			}
			if r.PostFormValue("refresh_token") == "xoxe-1" {
				body = `{"ok": true, "access_token": "xoxe.xoxp-2", "refresh_token": "xoxe-2", "expires_in": 43200, "token_type": "user"}`
			}
			return answers(http.StatusOK, jsonType, body)
		},
	})
	s.settings.Scopes = []string{"chat:write"}
	testkit.Equal(t, s.connect(), "xoxb-1")

	s.settings.Scopes = nil
	s.settings.Parameters = map[string]string{"user_scope": "search:read,chat:write"}
	testkit.Equal(t, s.connect(), "xoxe.xoxp-1")
	testkit.Equal(t, fmt.Sprintf("%q", s.described().Scopes), `["search:read" "chat:write"]`)
	testkit.Equal(t, s.renewed(), "xoxe.xoxp-2")

	refusal := func(code string) http.HandlerFunc {
		return answers(http.StatusOK, jsonType, `{"ok": false, "error": "`+code+`"}`)
	}
	for _, code := range []string{"internal_error", "fatal_error", "ratelimited", "team_added_to_org", "bad_client_secret"} {
		testkit.Holds(t, s.renewalMeets(path, refusal(code)), "state connected", code)
	}
	testkit.Holds(t, s.renewalMeets(path, refusal("invalid_refresh_token")), "state lapsed", "connect again")
}

func TestGitHub(t *testing.T) {
	const path = "/login/oauth/access_token"
	s := newStandIn(t, dialect{
		authorizePath: "/login/oauth/authorize",
		tokenPath:     path,
		errorStatus:   http.StatusOK,
		badClient:     `{"error": "incorrect_client_credentials"}`,
		badCode:       `{"error": "bad_verification_code"}`,
		grant: func(_ url.Values, r *http.Request) http.HandlerFunc {
			token := map[bool]string{false: "ghu_1", true: "ghu_2"}[r.PostForm.Has("refresh_token")]
			return answers(http.StatusOK, "application/x-www-form-urlencoded",
				"access_token="+token+"&expires_in=28800&refresh_token=ghr_1&scope=repo%2Cgist&token_type=bearer")
		},
	})
	testkit.Equal(t, s.connect(), "ghu_1")
	testkit.Equal(t, fmt.Sprint(s.described().Scopes), "[repo gist]")

	// The client's secret is replaced at GitHub, and only later here.
	s.setSecret("CLIENT", "an outdated secret", "127.0.0.1")
	s.pass(9 * time.Hour)
	_, err := s.token()
	testkit.Says(t, err, "the connection is kept", "incorrect_client_credentials", "check the client's secret CLIENT")
	s.setSecret("CLIENT", clientSecret, "127.0.0.1")
	testkit.Equal(t, s.renewed(), "ghu_2")
	testkit.Holds(t, s.renewalMeets(path, answers(http.StatusOK, "text/plain", "error=bad_refresh_token")), "state lapsed")
}

func entra(tenant string) dialect {
	return dialect{
		authorizePath: "/" + tenant + "/oauth2/v2.0/authorize",
		tokenPath:     "/" + tenant + "/oauth2/v2.0/token",
		refuseSignIn: func(asked url.Values) string {
			if asked.Has("resource") {
				return "invalid_target"
			}
			// An administrator has consented, and the person may not.
			return map[string]string{"consent": "consent_required"}[asked.Get("prompt")]
		},
		grant: func(asked url.Values, r *http.Request) http.HandlerFunc {
			renews := r.PostForm.Has("refresh_token")
			if r.PostForm.Has("resource") || renews && !strings.Contains(r.PostFormValue("scope"), "api://acme/use") {
				return answers(http.StatusBadRequest, jsonType, `{"error": "invalid_request", "error_codes": [90009]}`)
			}
			refresh := ""
			if strings.Contains(cmp.Or(r.PostFormValue("scope"), asked.Get("scope")), "offline_access") {
				refresh = `, "refresh_token": "0.A"`
			}
			return answers(http.StatusOK, jsonType, fmt.Sprintf(
				`{"access_token": "renewed-%t", "scope": "api://acme/use", "expires_in": 3599.0%s}`, renews, refresh))
		},
	}
}

func TestEntra(t *testing.T) {
	t.Parallel()
	const id, otherID = "9188040d-6c67-4c5b-b112-36a304b66dad", "72f988bf-86f1-41af-91ab-2d7cd011db47"
	for _, c := range []struct{ named, own, fails string }{
		{named: "organizations", own: "{tenantid}"},
		{named: "contoso.example", own: id},
		{named: id, own: id},
		{named: otherID, own: id, fails: "its issuer is"},
		{named: "common"}, // The definition gives the endpoints.
	} {
		t.Run(c.named, func(t *testing.T) {
			s := newStandIn(t, entra(c.named))
			s.settings.Scopes = []string{"api://acme/use"}
			if c.own != "" {
				s.discoverAt("/"+c.named+"/v2.0", "/"+c.named+"/v2.0/.well-known/openid-configuration", workspacetest.Document{
					"issuer":                                s.service.URL + "/" + c.own + "/v2.0",
					"scopes_supported":                      []string{"openid", "offline_access"},
					"token_endpoint_auth_methods_supported": []string{"client_secret_post", "client_secret_basic"},
					"tenant_region_scope":                   nil,
				})
			}
			if c.fails != "" {
				_, err := s.begin()
				testkit.Says(t, err, c.fails, "authorize and token")
				return
			}
			testkit.Equal(t, s.connect(), "renewed-false")
			testkit.Equal(t, s.renewed(), "renewed-true")
			testkit.Equal(t, s.forms[1].Get("scope"), "api://acme/use offline_access")
			testkit.Equal(t, len(s.forms), 2)

			if c.own == "{tenantid}" {
				callback := s.signIn()
				callback.Issuer = "https://other.example/" + id + "/v2.0"
				testkit.Says(t, s.finish(ann, callback), "the callback's iss")
				callback = s.signIn()
				callback.Issuer = s.service.URL + "/" + id + "/v2.0"
				testkit.Must(t, s.finish(ann, callback))
			}
			moved := answers(http.StatusBadRequest, jsonType, `{"error": "interaction_required"}`)
			testkit.Holds(t, s.renewalMeets(entra(c.named).tokenPath, moved), "state lapsed")
		})
	}
}

func TestEntraBehindAnotherServer(t *testing.T) {
	d := entra("")
	d.authorizePath, d.tokenPath = "/authorize", "/token"
	s := newStandIn(t, d)
	s.settings.Scopes = []string{"api://acme/use", "offline_access"}
	testkit.Says(t, s.finish(ann, s.signIn()), "invalid_target", "resource to none")

	s.settings.Resource = "none"
	s.settings.Parameters = map[string]string{"prompt": ""}
	testkit.Equal(t, s.connect(), "renewed-false")
	// The first renewal learns that its scopes are needed.
	testkit.Equal(t, s.renewed(), "renewed-true")
	testkit.Equal(t, len(s.forms), 3)
	testkit.Equal(t, s.renewed(), "renewed-true")
	testkit.Equal(t, len(s.forms), 4)
}

func TestGoogle(t *testing.T) {
	s := newStandIn(t, dialect{
		authorizePath: "/o/oauth2/v2/auth",
		tokenPath:     "/token",
		grant: func(asked url.Values, r *http.Request) http.HandlerFunc {
			// The person has agreed before, so only a new consent brings a refresh token, and a renewal never does.
			body := `{"access_token": "ya29.1", "expires_in": 3599}`
			if r.PostForm.Has("refresh_token") {
				body = `{"access_token": "ya29.2", "expires_in": 3599}`
			} else if asked.Get("access_type") == "offline" && asked.Get("prompt") == "consent" {
				body = `{"refresh_token": "1//a", ` + body[1:]
			}
			return answers(http.StatusOK, jsonType, body)
		},
	})
	s.discoverAt("/", "/.well-known/openid-configuration", workspacetest.Document{
		"issuer":                           s.service.URL,
		"code_challenge_methods_supported": []string{"plain", "S256"},
	})
	s.settings.Parameters = map[string]string{"access_type": "online", "hd": "a b&c.example"}
	s.connect()
	testkit.Equal(t, s.asked.Get("hd"), "a b&c.example")
	testkit.Equal(t, s.described().Unrenewable, true)
	testkit.Equal(t, time.Until(s.described().LapsesAt).Round(time.Hour), time.Hour)

	s.settings.Parameters = nil
	s.connect()
	testkit.Equal(t, s.described().Unrenewable, false)
	testkit.Equal(t, s.renewed(), "ya29.2")
	testkit.Equal(t, s.renewed(), "ya29.2")
}

func TestSalesforce(t *testing.T) {
	s := newStandIn(t, dialect{
		authorizePath: "/services/oauth2/authorize",
		tokenPath:     "/services/oauth2/token",
		grant: func(_ url.Values, r *http.Request) http.HandlerFunc {
			if r.PostForm.Has("scope") {
				return answers(http.StatusBadRequest, jsonType, `{"error": "invalid_request"}`)
			}
			return answers(http.StatusOK, jsonType, `{"access_token": "`+r.PostFormValue("grant_type")+`", "refresh_token": "5A", "issued_at": "1"}`)
		},
	})
	s.settings.Scopes = []string{"api", "refresh_token"}
	s.connect()
	// Nothing says when a token expires, so only the API's 401 renews it.
	access := s.access()
	token, err := access.Token(t.Context())
	testkit.Must(t, err)
	testkit.Equal(t, token, "authorization_code")
	_, err = access.Refused(t.Context(), integration.Refusal{Status: http.StatusUnauthorized})
	testkit.Must(t, err)
	testkit.Equal(t, s.renewed(), "refresh_token")
	testkit.Equal(t, len(s.forms), 2)
}

func TestAtlassian(t *testing.T) {
	s := newStandIn(t, dialect{
		authorizePath: "/authorize",
		tokenPath:     "/oauth/token",
		secretIn:      "body",
		errorStatus:   http.StatusUnauthorized,
		badClient:     `{"error": "access_denied", "error_description": "Unauthorized"}`,
		refuseSignIn: func(asked url.Values) string {
			if asked.Get("audience") != "api.atlassian.com" || asked.Get("prompt") != "consent" {
				return "invalid_request"
			}
			return ""
		},
		grant: grants(`{"access_token": "a", "refresh_token": "r", "expires_in": 3600}`),
	})
	s.settings.Scopes = []string{"read:jira-work", "offline_access"}
	s.settings.Audience = "api.atlassian.com"
	s.connect()
	gone := answers(http.StatusForbidden, jsonType, `{"error": "invalid_grant", "error_description": "Unknown or invalid refresh token."}`)
	testkit.Holds(t, s.renewalMeets("/oauth/token", gone), "state lapsed")
}

func TestACodeIsSentOnceWhereverTheSecretGoes(t *testing.T) {
	t.Parallel()
	const sameForAll = `{"message": "no"}`
	for name, c := range map[string]struct {
		dialect
		setting, fails string
	}{
		"only by Basic":       {dialect: dialect{secretIn: "header"}},
		"only in the body":    {dialect: dialect{secretIn: "body"}},
		"a missing parameter": {dialect: dialect{secretIn: "body", badClient: `{"error": "invalid_request"}`}},
		"an odd word for a bad code": {
			dialect: dialect{secretIn: "body", badCode: `{"error": "invalid_request"}`},
		},
		"nothing tells": {
			dialect: dialect{secretIn: "body", badClient: sameForAll, badCode: sameForAll},
			fails:   "answered 400",
		},
		"the definition tells": {
			dialect: dialect{secretIn: "body", badClient: sameForAll, badCode: sameForAll},
			setting: "body",
		},
		"the definition is wrong": {dialect: dialect{secretIn: "body"}, setting: "header", fails: "clientSecretIn"},
	} {
		t.Run(name, func(t *testing.T) {
			c.authorizePath, c.tokenPath = "/authorize", "/token"
			c.grant = grants(`{"access_token": "a", "refresh_token": "r", "expires_in": "3600"}`)
			s := newStandIn(t, c.dialect)
			s.settings.ClientSecretIn = c.setting
			err := s.finish(ann, s.signIn())
			testkit.Equal(t, len(s.forms), 1)
			if c.fails != "" {
				testkit.Says(t, err, c.fails)
				return
			}
			testkit.Must(t, err)
			s.renewed()
			testkit.Equal(t, len(s.forms), 2)
		})
	}
}

func TestNothingOverridesTheProtocolsParameters(t *testing.T) {
	s := newStandIn(t, dialect{authorizePath: "/authorize", tokenPath: "/token", grant: grants(`{"access_token": "a"}`)})
	s.settings.Scopes = []string{"read"}
	s.settings.Authorize += "?owner=user&state=fixed&scope=all&response_type=token&request_uri=x&team=old"
	// A definition would be refused for these, but a saved tool set is not checked.
	s.settings.Parameters = map[string]string{"code_challenge_method": "plain", "Redirect_URI": "x", "code_challenge": "", "team": "new"}
	s.connect()
	for _, made := range []string{"state", "code_challenge", "redirect_uri", "resource", "account"} {
		testkit.Equal(t, len(s.asked[made]), 1)
		s.asked.Del(made)
	}
	testkit.Equal(t, s.asked.Encode(), "client_id=ours&code_challenge_method=S256&owner=user&response_type=code&scope=read&team=new")
}
