package workspacetest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Service is an MCP server at /mcp with its authorization server, which is strict: it checks
// PKCE, the client and the resource, and its codes and refresh tokens work once. The
// tools whoami and post answer with the account and the token that they were called with.
type Service struct {
	URL string
	// Documents holds what is served by path, and can be changed before the first request.
	Documents map[string]Document
	// Challenge is the WWW-Authenticate header of a 401, Resource what tokens must be asked
	// for, and Issuer the iss of a callback.
	Challenge, Resource, Issuer string

	t           testing.TB
	mu          sync.Mutex
	overrides   map[string]http.HandlerFunc
	requests    map[string][]string
	issued      int
	life, delay time.Duration
	noRefresh   bool
	codes       map[string]url.Values
	accounts    map[string]string // by access or refresh token
}

// Document is a JSON object.
type Document = map[string]any

// Where a [Service] has its documents at first.
const (
	ResourcePath = "/.well-known/oauth-protected-resource/mcp"
	IssuerPath   = "/.well-known/oauth-authorization-server"
)

// NewService starts a service that ends with the test.
func NewService(t testing.TB) *Service {
	s := &Service{
		t:         t,
		life:      time.Hour,
		overrides: map[string]http.HandlerFunc{},
		requests:  map[string][]string{},
		codes:     map[string]url.Values{},
		accounts:  map[string]string{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/", s.document)
	mux.HandleFunc("POST /register", s.register)
	mux.HandleFunc("GET /authorize", s.authorize)
	mux.HandleFunc("POST /token", s.token)
	mux.HandleFunc("POST /revoke", s.revoke)
	mux.HandleFunc("/mcp", s.guard(s.tools()))
	server := httptest.NewServer(s.record(mux))
	t.Cleanup(server.Close)

	s.URL = server.URL
	s.Resource = server.URL + "/mcp"
	s.Challenge = `Bearer resource_metadata="` + server.URL + ResourcePath + `"`
	s.Documents = map[string]Document{
		ResourcePath: {"resource": s.Resource, "authorization_servers": []string{s.URL}},
		IssuerPath: {
			"issuer":                           s.URL,
			"authorization_endpoint":           s.URL + "/authorize",
			"token_endpoint":                   s.URL + "/token",
			"registration_endpoint":            s.URL + "/register",
			"revocation_endpoint":              s.URL + "/revoke",
			"code_challenge_methods_supported": []string{"S256"},
		},
	}
	return s
}

// record keeps each request for [Service.Requests], and passes it to its override or else to next.
func (s *Service) record(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short one fails the test that reads Requests
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		kind := r.URL.Path
		if strings.Contains(string(body), `"tools/call"`) {
			kind = "tools/call"
		}
		s.mu.Lock()
		s.requests[kind] = append(s.requests[kind], r.URL.RawQuery+string(body)+r.Header.Get("Authorization"))
		override := s.overrides[kind]
		s.mu.Unlock()
		if override != nil {
			override(w, r)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// Apply returns the integration acme, given the JSON of its connection.
func (s *Service) Apply(connection string) api.Apply {
	const form = `{"integration": "acme", "connection": %s, ` +
		`"mcp": {"url": "%s/mcp", "auth": {"oauth2": {"connection": true}}}}`
	return api.Apply{
		Hosts:      []string{strings.TrimPrefix(s.URL, "http://")},
		Definition: fmt.Appendf(nil, form, connection, s.URL),
	}
}

// Override has a handler take the requests for a path, or for "tools/call". Nil undoes that.
func (s *Service) Override(kind string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.overrides[kind] = handler
}

// Issue sets how long a new token is said to last, and how long it takes to get one.
func (s *Service) Issue(life, delay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.life = life
	s.delay = delay
}

// WithholdRefreshTokens has each later answer give an access token alone.
func (s *Service) WithholdRefreshTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noRefresh = true
}

// Requests returns the query, body and credential of each request for a path, or for "tools/call".
func (s *Service) Requests(kind string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests[kind])
}

// Revoke ends the tokens that have a prefix, such as "access" or "refresh".
func (s *Service) Revoke(prefix string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.accounts, func(token, _ string) bool { return strings.HasPrefix(token, prefix) })
}

// SignIn does what a person does in a browser, and returns where the browser is then sent.
func (s *Service) SignIn(address, account string) *url.URL {
	s.t.Helper()
	req, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, address+"&account="+account, nil)
	testkit.Must(s.t, err)
	resp, err := http.DefaultTransport.RoundTrip(req)
	testkit.Must(s.t, err)
	testkit.Must(s.t, resp.Body.Close())
	back, err := resp.Location()
	testkit.Must(s.t, err)
	return back
}

func answer(w http.ResponseWriter, status int, d Document) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(d) // the client reports what it lacks
}

func (s *Service) document(w http.ResponseWriter, r *http.Request) {
	if d := s.Documents[r.URL.Path]; d != nil {
		answer(w, http.StatusOK, d)
	} else {
		http.NotFound(w, r)
	}
}

func (s *Service) register(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusCreated, Document{"client_id": fmt.Sprint("client-", len(s.Requests("/register")))})
}

func (s *Service) authorize(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked := r.URL.Query()
	s.issued++
	back := url.Values{"state": {asked.Get("state")}, "code": {fmt.Sprintf("code-%04d", s.issued)}}
	s.codes[back.Get("code")] = asked
	if s.Issuer != "" {
		back.Set("iss", s.Issuer)
	}
	http.Redirect(w, r, asked.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (s *Service) token(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	time.Sleep(s.delay)
	code := r.PostFormValue("code")
	usedRefresh := r.PostFormValue("refresh_token")
	account := s.accounts[usedRefresh]
	if asked := s.codes[code]; s.redeems(r, asked) {
		account = cmp.Or(asked.Get("account"), "someone")
	}
	delete(s.codes, code)
	delete(s.accounts, usedRefresh)
	if account == "" || r.PostFormValue("resource") != s.Resource {
		answer(w, http.StatusBadRequest, Document{
			"error":             "invalid_grant",
			"error_description": "no such thing as " + code + usedRefresh,
		})
		return
	}
	s.issued++
	access := fmt.Sprintf("access-%04d", s.issued)
	refresh := fmt.Sprintf("refresh-%04d", s.issued)
	s.accounts[access] = account
	if s.noRefresh {
		refresh = ""
	} else {
		s.accounts[refresh] = account
	}
	answer(w, http.StatusOK, Document{
		"access_token":  access,
		"refresh_token": refresh,
		"token_type":    "Bearer",
		"expires_in":    int(s.life.Seconds()),
	})
}

// redeems reports whether a token request matches the authorization request that its code was issued for.
func (s *Service) redeems(r *http.Request, asked url.Values) bool {
	client, _, _ := r.BasicAuth()
	return asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) &&
		asked.Get("resource") == s.Resource &&
		asked.Get("redirect_uri") == r.PostFormValue("redirect_uri") &&
		asked.Get("client_id") == cmp.Or(client, r.PostFormValue("client_id"))
}

// revoke ends only the token that it is given, which is the least that RFC 7009 allows.
func (s *Service) revoke(_ http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.accounts, r.PostFormValue("token"))
}

// Valid returns the tokens that still work, sorted and separated by spaces.
func (s *Service) Valid() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(slices.Sorted(maps.Keys(s.accounts)), " ")
}

func (s *Service) accountOf(header http.Header) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.accounts[strings.TrimPrefix(header.Get("Authorization"), "Bearer ")]
}

func (s *Service) guard(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if s.accountOf(r.Header) != "" {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", s.Challenge)
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func (s *Service) tools() http.Handler {
	server := sdk.NewServer(&sdk.Implementation{Name: "acme"}, nil)
	for name, reads := range map[string]bool{"whoami": true, "post": false} {
		server.AddTool(&sdk.Tool{
			Name: name, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: reads},
			InputSchema: json.RawMessage(`{"type": "object", "properties": {"text": {"type": "string"}}}`),
		}, func(_ context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			text := s.accountOf(call.Extra.Header) + " with " + call.Extra.Header.Get("Authorization")
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil
		})
	}
	options := &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true}
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options)
}
