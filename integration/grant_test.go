package integration_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestClientCredentialsAreExchangedWhenACallIsSent(t *testing.T) {
	s := newService(t)
	set := s.tools(bySecret + ", scopes: [notes.read, notes.write], audience: notes, resource: 'urn:notes'")
	call, err := integration.Prepare(set, "write", nil)
	Must(t, err)
	Must(t, integration.CheckSecrets(t.Context(), set, call, s.opts))
	Holds(t, call.Request.Masked().String(), "Authorization: Bearer [secret]")
	Equal(t, len(s.asked), 0)

	Equal(t, s.answer(set, "write"), "Bearer [secret]")
	s.answer(set, "read")
	Equal(t, s.sent(), "POST 1, GET 1")
	Equal(t, fmt.Sprint(s.asked), "[map[audience:[notes] basic:[robot "+clientSecret+
		"] grant_type:[client_credentials] resource:[urn:notes] scope:[notes.read notes.write]]]")
}

func TestATokenIsSharedOnlyWhileAllThatItWasAskedWithStays(t *testing.T) {
	s := newService(t)
	set := s.tools(bySecret)
	s.answer(set, "read")
	s.opts.Tenant = "another team"
	s.answer(set, "read")
	twin := s.tools(bySecret)
	twin.Integration = "twin"
	for i := range twin.Tools {
		twin.Tools[i].ID = "twin." + twin.Tools[i].Name
	}
	s.answer(twin, "read")
	s.answer(s.tools(bySecret+", scopes: [admin]"), "read")
	s.store("CLIENT", "a newer secret", "127.0.0.1")
	s.answer(set, "read")
	s.answer(s.tools(bySecret), "read")
	s.opts.Pool = nil
	s.answer(set, "read")
	Equal(t, s.sent(), "GET 1, GET 2, GET 3, GET 4, GET 5, GET 5, GET 6")

	delete(s.secrets, "CLIENT")
	_, err := s.call(set, "read")
	Equal(t, errors.Is(err, integration.ErrNoSecret), true)
}

func TestConcurrentCallsShareOneFetchAndOneRenewal(t *testing.T) {
	s := newService(t)
	set := s.tools(bySecret)
	for round := range 2 {
		s.revoked = round
		var calls sync.WaitGroup
		for range 20 {
			calls.Go(func() {
				if _, err := s.call(set, "read"); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
		Equal(t, len(s.asked), round+1)
	}
}

func TestACallerWhoGivesUpDoesNotCostTheOthersTheirToken(t *testing.T) {
	s := newService(t)
	set := s.tools(bySecret)
	ctx, giveUp := context.WithCancel(t.Context())
	gone := make(chan struct{})
	s.intercept = func(http.ResponseWriter, *http.Request) bool {
		giveUp()
		<-gone
		return false
	}
	call, err := integration.Prepare(set, "read", nil)
	Must(t, err)
	_, err = integration.Send(ctx, set, call, s.opts)
	close(gone)
	Equal(t, errors.Is(err, context.Canceled), true)
	s.answer(set, "read")
	Equal(t, s.sent(), "GET 1")
}

func TestATokenIsRenewedBeforeItExpires(t *testing.T) {
	s := newService(t)
	s.life = `"0.02"`
	set := s.tools(bySecret)
	s.answer(set, "read")
	time.Sleep(20 * time.Millisecond)
	s.answer(set, "write")
	Equal(t, s.sent(), "GET 1, POST 2")
}

func TestARefusedTokenIsDroppedAndOnlyAReadIsSentAgain(t *testing.T) {
	s := newService(t)
	set := s.tools(bySecret)
	s.answer(set, "read")
	s.revoked = 1
	s.answer(set, "read")
	s.revoked = 2
	_, err := s.call(set, "write")
	Says(t, err, "401", "never sent twice, so make it again")
	s.answer(set, "write")
	s.revoked = 100
	_, err = s.call(set, "read")
	Says(t, err, "401", "check the scopes, audience and resource")
	Equal(t, s.sent(), "GET 1, GET 1, GET 2, POST 2, POST 3, GET 3, GET 4")
}

func TestTheSecretMustBeBoundToTheTokenEndpointAndToTheAPI(t *testing.T) {
	s := newService(t)
	set := s.tools(bySecret)
	call, err := integration.Prepare(set, "read", nil)
	Must(t, err)
	for bound, says := range map[string]string{
		hostOf(s.issuer): "its token would go to " + hostOf(s.api),
		hostOf(s.api):    "the token endpoint is at " + hostOf(s.issuer),
	} {
		s.store("CLIENT", clientSecret, bound)
		Says(t, integration.CheckSecrets(t.Context(), set, call, s.opts), says)
		_, err := s.call(set, "read")
		Says(t, err, says, "bound to both")
		Equal(t, errors.Is(err, integration.ErrNotAllowed), true)
	}
	s.store("CLIENT", clientSecret, "127.0.0.1", "login.example")
	set.Connection.OAuth2.Token = "http://login.example/token"
	_, err = s.call(set, "read")
	Says(t, err, "not an https or loopback URL")

	s.opts.AllowHosts = []string{hostOf(s.api)}
	_, err = s.call(s.tools(bySecret), "read")
	Equal(t, errors.Is(err, integration.ErrUnlistedHost), true)
	Equal(t, len(s.asked)+len(s.carried), 0)
}

func TestAHostThatGetsOnlyTokensNeverGetsTheSecret(t *testing.T) {
	s := newService(t)
	bindings := []integration.Binding{{Host: hostOf(s.issuer)}, {Host: hostOf(s.api), TokensOnly: true}}
	s.opts.Secret = func(context.Context, string) (integration.Secret, error) {
		return integration.Secret{Value: clientSecret, Bindings: bindings}, nil
	}
	s.answer(s.tools(bySecret), "read")

	source := "tls: {ca: ca.pem}\nopenapi: {url: notes.json, baseUrl: " + s.api.URL + ", "
	for _, definition := range []string{
		source + "auth: {secrets: [secret.CLIENT]}}",
		source + "tools: {adjust: {read: {inputs: {key: {in: query, secret: secret.CLIENT}}}}}}",
		source + usesToken + "}\nconnection: {oauth2: {token: " + s.api.URL + "/token, " + bySecret + "}}",
	} {
		set, err := s.try("%s", definition)
		Must(t, err)
		_, err = s.call(set, "read")
		Says(t, err, "the secret CLIENT is bound to "+hostOf(s.issuer)+", and")
	}
	Equal(t, s.sent(), "GET 1")
	Says(t, integration.Binding{Host: "a.example", TokensOnly: true, Query: "key"}.Check(), "takes no place")
}

func TestWhatATokenEndpointAnswers(t *testing.T) {
	refuse := func(w http.ResponseWriter, status int, body string) bool {
		w.WriteHeader(status)
		_, _ = fmt.Fprint(w, body)
		return true
	}
	for name, c := range map[string]struct {
		intercept func(http.ResponseWriter, *http.Request) bool
		requests  int
		says      string
	}{
		"it takes the secret only in the form": {func(w http.ResponseWriter, r *http.Request) bool {
			return r.PostForm.Get("client_secret") != clientSecret && refuse(w, 401, `{"error": "invalid_client"}`)
		}, 2, ""},
		"it repeats a wrong secret": {func(w http.ResponseWriter, _ *http.Request) bool {
			return refuse(w, 401, `{"error": "invalid_client", "error_description": "not `+clientSecret+`"}`)
		}, 2, `"invalid_client: not [secret]"; check clientId`},
		"it does not know the scope": {func(w http.ResponseWriter, _ *http.Request) bool {
			return refuse(w, 400, `{"error": "invalid_scope"}`)
		}, 1, "invalid_scope"},
		"it is down": {func(w http.ResponseWriter, _ *http.Request) bool {
			return refuse(w, 500, "<html>")
		}, 1, "/token answered 500"},
		"it redirects": {func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("Location", "/elsewhere")
			return refuse(w, 307, "")
		}, 1, "/token answered 307"},
		"it gives nothing": {func(w http.ResponseWriter, _ *http.Request) bool {
			return refuse(w, 200, "{}")
		}, 1, "gave no token"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newService(t)
			s.intercept = c.intercept
			_, err := s.call(s.tools(bySecret), "write")
			Equal(t, len(s.asked), c.requests)
			if c.says == "" {
				Must(t, err)
				return
			}
			Says(t, err, c.says)
			Equal(t, errors.Is(err, integration.ErrUnknown), false)
			Equal(t, s.sent(), "")
		})
	}
}

func TestATokenEndpointThatAsksForACertificateGetsIt(t *testing.T) {
	s := newService(t)
	s.issuer = s.authority.Serve(t, http.HandlerFunc(s.issue), requireCertificate)
	s.store("CLIENT", clientSecret, "127.0.0.1")
	s.store("KEY", s.client.KeyPEM, hostOf(s.issuer))
	set := s.tools(bySecret)
	_, err := s.call(set, "read")
	Says(t, err, "the token endpoint", "set tls.certificate and tls.key")
	set.TLS = &toolspec.TLS{CA: s.authority.PEM, Certificate: s.client.PEM, Key: "secret.KEY"}
	s.answer(set, "read")
}

func TestAChangeOfGrantVoidsAWaitingCall(t *testing.T) {
	s := newService(t)
	before := s.tools(bySecret)
	for field, settings := range map[string]string{
		"scopes":       bySecret + ", scopes: [admin]",
		"audience":     bySecret + ", audience: billing",
		"resource":     bySecret + ", resource: 'urn:billing'",
		"clientId":     strings.Replace(bySecret, "robot", "admin", 1),
		"clientSecret": strings.Replace(bySecret, "CLIENT", "ADMIN", 1),
		"assertion":    "grant: client_credentials, clientId: robot, assertion: {key: secret.KEY}",
		"grant":        "authorize: 'https://login.example', clientId: robot, clientSecret: secret.CLIENT",
	} {
		voids(t, before, s.tools(settings), "connection.oauth2."+field)
	}
	s.issuer = s.api
	voids(t, before, s.tools(bySecret), "connection.oauth2.token")
}

func TestBadGrantsAreRefused(t *testing.T) {
	s := newService(t)
	const byKey = "grant: client_credentials, clientId: a, assertion: "
	for settings, says := range map[string]string{
		"grant: password":                                            "must be authorization_code, client_credentials or jwt_bearer",
		"grant: client_credentials":                                  "clientId: is required",
		"grant: client_credentials, clientId: a":                     "clientSecret: is required",
		"grant: jwt_bearer, clientId: a":                             "assertion: is required",
		bySecret + ", authorize: 'https://a.example'":                "authorize: has no use",
		bySecret + ", assertion: {key: secret.KEY}":                  "cannot stand beside clientSecret",
		"authorize: 'https://a.example', assertion: {key: secret.K}": "works only with grant",
		byKey + "{key: key.pem}":                                     "key: must name a stored secret",
		byKey + "{key: secret.K, algorithm: none}":                   "algorithm: must be",
		byKey + "{key: secret.K, thumbprint: abcd}":                  "64 or 40 digits",
		byKey + "{key: secret.K, subject: b}":                        "works only with grant: jwt_bearer",
	} {
		_, err := s.try("openapi: {url: notes.json}\n%s", s.connection(settings))
		Says(t, err, says)
	}
	_, err := s.try("openapi: {url: notes.json}\nconnection: {holder: requester, oauth2: {%s}}", bySecret)
	Says(t, err, "cannot be requester", "token: is required")
}
