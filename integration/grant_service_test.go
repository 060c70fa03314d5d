package integration_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	clientSecret = "p@ss word+of/the:client"
	bySecret     = "grant: client_credentials, clientId: robot, clientSecret: secret.CLIENT"
	usesToken    = "auth: {oauth2: {connection: true}}"
)

// A service is an API and its token endpoint, on a private network.
type service struct {
	*privateNetwork
	api, issuer *httptest.Server
	// routes is what the API answers once it has checked the token, and documents what anyone may read of it.
	routes    *http.ServeMux
	documents map[string]string

	mu sync.Mutex
	// asked holds each form that the token endpoint got, with the client of HTTP Basic under "basic".
	asked []url.Values
	// carried holds the method and token of each request to the API.
	carried []string
	// revoked is how many of the first tokens the API refuses.
	revoked int
	life    string
	// intercept, if set, may answer in the token endpoint's place.
	intercept func(w http.ResponseWriter, r *http.Request) (answered bool)
}

func newService(t *testing.T) *service {
	s := &service{privateNetwork: newPrivateNetwork(t), routes: http.NewServeMux(), life: "3599.0"}
	s.routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, r.Header.Get("Authorization"))
	})
	s.api = s.authority.Serve(t, http.HandlerFunc(s.guard))
	s.issuer = s.authority.Serve(t, http.HandlerFunc(s.issue))
	s.store("CLIENT", clientSecret, hostOf(s.issuer), hostOf(s.api))
	return s
}

func (s *service) issue(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		_, _ = fmt.Fprintf(w, `{"issuer": %q, "token_endpoint": "%[1]s/token"}`, s.issuer.URL)
		return
	}
	Must(s, r.ParseForm())
	if id, secret, ok := r.BasicAuth(); ok {
		decoded, _ := url.QueryUnescape(secret)
		r.PostForm.Set("basic", id+" "+decoded)
	}
	s.mu.Lock()
	s.asked = append(s.asked, r.PostForm)
	number := len(s.asked)
	s.mu.Unlock()
	if s.intercept == nil || !s.intercept(w, r) {
		_, _ = fmt.Fprintf(w, `{"access_token": "token-%d", "token_type": "bearer", "expires_in": %s}`, number, s.life)
	}
}

func (s *service) guard(w http.ResponseWriter, r *http.Request) {
	if document, public := s.documents[r.URL.Path]; public {
		_, _ = fmt.Fprint(w, document)
		return
	}
	var number int
	_, _ = fmt.Sscanf(r.Header.Get("Authorization"), "Bearer token-%d", &number)
	s.mu.Lock()
	s.carried = append(s.carried, fmt.Sprint(r.Method, " ", number))
	s.mu.Unlock()
	if number <= s.revoked {
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+s.api.URL+`/metadata"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	s.routes.ServeHTTP(w, r)
}

func (s *service) connection(settings string) string {
	return fmt.Sprintf("tls: {ca: ca.pem}\nconnection: {oauth2: {token: %s/token, %s}}", s.issuer.URL, settings)
}

func (s *service) tools(settings string) *toolspec.Set {
	s.Helper()
	set, err := s.try("openapi: {url: notes.json, baseUrl: %s, %s}\n%s", s.api.URL, usesToken, s.connection(settings))
	Must(s, err)
	set, err = toolspec.ParseSet([]byte(savedText(s, set)))
	Must(s, err)
	return set
}

func (s *service) sent() string { return strings.Join(s.carried, ", ") }
