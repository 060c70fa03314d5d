package integration_test

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/integration"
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

// verified returns the assertion that the token endpoint got last.
func (s *service) verified(field string, key crypto.Signer) (map[string]any, jwt.MapClaims) {
	s.Helper()
	claims := jwt.MapClaims{}
	token, err := jwt.ParseWithClaims(s.asked[len(s.asked)-1].Get(field), claims,
		func(*jwt.Token) (any, error) { return key.Public(), nil }, jwt.WithExpirationRequired(), jwt.WithIssuedAt())
	Must(s, err)
	return token.Header, claims
}

func TestAPrivateKeySignsForTheClient(t *testing.T) {
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	Must(t, err)
	ecKey, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	Must(t, err)
	_, edKey, err := ed25519.GenerateKey(rand.Reader)
	Must(t, err)
	sec1, err := x509.MarshalECPrivateKey(ecKey)
	Must(t, err)
	block := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	pkcs1 := block("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey))

	s := newService(t)
	const byKey = "grant: client_credentials, clientId: robot, assertion: {key: secret.CLIENT, %s}"
	ids := map[any]bool{}
	for _, c := range []struct {
		key                    crypto.Signer
		text, settings, header string
	}{
		{rsaKey, KeyPEM(t, rsaKey), "keyId: first", "map[alg:RS256 kid:first typ:JWT]"},
		{rsaKey, strings.ReplaceAll(pkcs1, "\n", "\r\n"), "algorithm: PS512", "map[alg:PS512 typ:JWT]"},
		{rsaKey, s.client.PEM + pkcs1, "thumbprint: 84E05C1D98BCE3A5421D225B140B36E86A3D5534",
			"map[alg:RS256 typ:JWT x5t:hOBcHZi846VCHSJbFAs26Go9VTQ]"},
		{rsaKey, pkcs1, "thumbprint: '" + strings.Repeat("ff:", 31) + "ff'",
			"map[alg:PS256 typ:JWT x5t#S256:" + strings.Repeat("_", 42) + "8]"},
		{ecKey, block("EC PARAMETERS", []byte{6}) + block("EC PRIVATE KEY", sec1), "", "map[alg:ES384 typ:JWT]"},
		{edKey, KeyPEM(t, edKey), "", "map[alg:EdDSA typ:JWT]"},
	} {
		s.store("CLIENT", c.text, "127.0.0.1")
		s.answer(s.tools(fmt.Sprintf(byKey, c.settings)), "read")
		header, claims := s.verified("client_assertion", c.key)
		Equal(t, fmt.Sprint(header), c.header)
		Equal(t, fmt.Sprintln(claims["iss"], claims["sub"], claims["aud"]), "robot robot "+s.issuer.URL+"/token\n")
		ids[claims["jti"]] = true
	}
	Equal(t, len(ids), len(s.asked))
	s.asked[0].Del("client_assertion")
	Equal(t, fmt.Sprint(s.asked[0]), "map[client_assertion_type:[urn:ietf:params:oauth:client-assertion-type:jwt-bearer] "+
		"client_id:[robot] grant_type:[client_credentials]]")

	s.asked = nil
	_, err = s.call(s.tools(fmt.Sprintf(byKey, "algorithm: RS256")), "read")
	Says(t, err, "the secret CLIENT cannot sign", "assertion.algorithm RS256")
	_, err = s.call(s.tools(bySecret), "read")
	Says(t, err, "is a private key, which is never sent")
	s.store("CLIENT", clientSecret, "127.0.0.1")
	_, err = s.call(s.tools(fmt.Sprintf(byKey, "")), "read")
	Says(t, err, "is not a PEM private key")
	Equal(t, len(s.asked), 0)
}

func TestAServiceAccountsFileSignsAJWTBearerGrant(t *testing.T) {
	s := newService(t)
	file, err := json.MarshalIndent(map[string]string{"type": "service_account", "private_key": s.client.KeyPEM}, "", " ")
	Must(t, err)
	s.store("CLIENT", string(file), "127.0.0.1")
	s.answer(s.tools("grant: jwt_bearer, clientId: robot@acme.example, scopes: [mail, files], "+
		"assertion: {key: secret.CLIENT, subject: reports@acme.example, audience: 'https://login.example'}"), "read")
	_, claims := s.verified("assertion", s.client.PrivateKey.(crypto.Signer))
	Equal(t, fmt.Sprintln(claims["iss"], claims["sub"], claims["aud"], claims["scope"]),
		"robot@acme.example reports@acme.example https://login.example mail files\n")
	s.asked[0].Del("assertion")
	Equal(t, fmt.Sprint(s.asked), "[map[grant_type:[urn:ietf:params:oauth:grant-type:jwt-bearer] scope:[mail files]]]")
}

func TestAGrantReadsAGraphQLSchema(t *testing.T) {
	s := newService(t)
	s.routes.HandleFunc("/graphql", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `{"data": {"__schema": {"queryType": {"name": "Query"}, "types": [{"kind": "OBJECT",
			"name": "Query", "fields": [{"name": "note", "args": [], "type": {"kind": "SCALAR", "name": "String"}}]}]}}}`)
	})
	read := func() (*toolspec.Set, error) {
		return s.try("graphql: {url: %s/graphql, %s}\n%s", s.api.URL, usesToken, s.connection(bySecret))
	}
	for s.revoked = range 2 {
		set, err := read()
		Must(t, err)
		Equal(t, Names(set), "note")
	}
	Equal(t, len(s.asked), 2)

	delete(s.secrets, "CLIENT")
	_, err := read()
	Says(t, err, "401", "no token was sent: the secret CLIENT: it is not set")
}

func TestAGrantDiscoversTheTokenEndpointOfAnMCPServer(t *testing.T) {
	s := newService(t)
	server := sdk.NewServer(&sdk.Implementation{Name: "notes"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "write"},
		func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "written"}}}, nil, nil
		})
	s.routes.Handle("/mcp", sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	publish := func(issuer string) {
		s.documents = map[string]string{
			"/metadata": fmt.Sprintf(`{"resource": "%s/mcp", "authorization_servers": [%q], "scopes_supported": ["notes"]}`,
				s.api.URL, issuer),
			"/.well-known/oauth-authorization-server": fmt.Sprintf(`{"issuer": %q, "token_endpoint": "%[1]s/token"}`, issuer),
		}
	}
	read := func(settings string) (*toolspec.Set, error) {
		return s.try("mcp: {url: %s/mcp, %s}\ntls: {ca: ca.pem}\nconnection: {oauth2: {discover: true, %s}}",
			s.api.URL, usesToken, settings)
	}
	publish(s.issuer.URL)
	set, err := read(bySecret)
	Must(t, err)
	Holds(t, s.answer(set, "write"), "written")
	s.opts.Session, err = integration.OpenSession(t.Context(), set, s.opts)
	Must(t, err)
	Holds(t, s.answer(set, "write"), "written")
	Must(t, integration.CloseSession(t.Context(), set, s.opts))
	Equal(t, len(s.asked), 1)
	Holds(t, fmt.Sprint(s.asked), "resource:["+s.api.URL+"/mcp] scope:[notes]")

	_, err = read("grant: client_credentials, clientId: robot, assertion: {key: secret.KEY}")
	Must(t, err)
	_, claims := s.verified("client_assertion", s.client.PrivateKey.(crypto.Signer))
	Equal(t, claims["aud"], any(s.issuer.URL))

	// The server chooses the endpoint, but cannot have the secret sent to itself or to a stranger.
	s.opts.Pool = nil
	publish(s.api.URL)
	_, err = read(bySecret)
	Says(t, err, "the API names itself as its token endpoint")
	publish(s.issuer.URL)
	s.store("CLIENT", clientSecret, hostOf(s.api))
	_, err = read(bySecret)
	Says(t, err, "the token endpoint is at "+hostOf(s.issuer))
	Equal(t, len(s.asked), 2)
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
