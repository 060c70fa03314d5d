package proxy_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elazarl/goproxy"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/agent/proxy"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

const value, otherValue = "sk-the-real-key-of-acme", "sk-another-key"

// echo says whether it got the real key, and what it got.
func echo(w http.ResponseWriter, r *http.Request) {
	got := r.Header.Get("Authorization")
	_, _ = fmt.Fprintf(w, "real=%t got=%s", got == "Bearer "+value, got)
}

func get[T any](t testing.TB) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		testkit.Must(t, err)
		return value
	}
}

// A world is a run whose servers are acme, with a secret for the host, and
// other, with one for the same host and for names under example.com.
type world struct {
	testing.TB
	owner, agent *apiclient.Client
	run          *api.Run
	grants       []api.Grant
	host         *httptest.Server
}

func newWorld(t testing.TB, host *httptest.Server) *world {
	ctx := t.Context()
	t.Cleanup(host.Close)
	owner, base, done, err := workspace.Settings{Home: t.TempDir()}.Expose(ctx)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, done()) })
	w := &world{TB: t, owner: owner, host: host}
	w.bind("ACME", value, host.Listener.Addr().String())
	w.bind("OTHER", otherValue, host.Listener.Addr().String(), "*.example.com")
	get[*api.Profile](t)(owner.PutProfile(ctx, &harness.Profile{Key: "careful", MCPServers: []harness.Server{
		{Name: "acme", Command: "acme", Env: map[string]string{"KEY": "secret.ACME"}},
		{Name: "plain", Command: "plain"},
		{Name: "other", Command: "other", Env: map[string]string{"KEY": "secret.OTHER"}},
	}}, true))
	get[*api.Station](t)(owner.PutStation(ctx, "main", api.Station{Key: "desk", Profile: "careful"}))
	w.run = get[*api.Run](t)(owner.StartRun(ctx, api.NewRun{Station: "desk"}))
	w.agent = get[*apiclient.Client](t)(apiclient.Remote(base, w.run.Token))
	w.grants = get[[]api.Grant](t)(owner.Grants(ctx, w.run.ID))
	testkit.Equal(t, len(w.grants), 2)
	return w
}

func (w *world) bind(name, value string, hosts ...string) {
	secret := api.NewSecret{Value: value}
	for _, host := range hosts {
		secret.Bindings = append(secret.Bindings, integration.Binding{Host: host})
	}
	get[*api.Secret](w)(w.owner.SetSecret(w.Context(), name, secret))
}

// A process is what a server does with its environment.
type process struct {
	testing.TB
	*http.Transport
	*proxy.Proxy
	standIn string
}

func (w *world) start(grant api.Grant, env map[string]string) *process {
	p := get[*proxy.Proxy](w)(proxy.Start(w.agent, grant, func(name string) string { return env[name] }))
	transport := transportFor(w, p.Env["HTTPS_PROXY"], p.Env["SSL_CERT_FILE"])
	w.Cleanup(func() {
		transport.CloseIdleConnections()
		testkit.Must(w, p.Close())
	})
	return &process{w, transport, p, grant.StandIns[0].Text}
}

// transportFor names the proxy outright, since Go passes over the variables for a loopback host.
func transportFor(t testing.TB, proxyURL, rootsFile string) *http.Transport {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(get[[]byte](t)(os.ReadFile(rootsFile)))
	return &http.Transport{Proxy: http.ProxyURL(get[*url.URL](t)(url.Parse(proxyURL))), TLSClientConfig: &tls.Config{RootCAs: roots}}
}

func (p *process) request(target string, body io.Reader) *http.Request {
	req := get[*http.Request](p)(http.NewRequestWithContext(p.Context(), http.MethodPost, target, body))
	req.Header.Set("Authorization", "Bearer "+p.standIn)
	return req
}

// fetch returns the status and body, or the error.
func fetch(transport http.RoundTripper, req *http.Request) string {
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return fmt.Sprintf("%s, then %v", body, err)
	}
	return fmt.Sprint(resp.StatusCode, " ", string(body))
}

func (p *process) fetch(target string) string { return fetch(p, p.request(target, nil)) }

// rootsOf writes the certificate that every httptest server has.
func rootsOf(t testing.TB, server *httptest.Server) string {
	file := filepath.Join(t.TempDir(), "roots.pem")
	testkit.Must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return file
}

func TestEachServerHasOnlyItsOwnSecrets(t *testing.T) {
	w := newWorld(t, httptest.NewServer(http.HandlerFunc(echo)))
	acme, other := w.start(w.grants[0], nil), w.start(w.grants[1], nil)
	testkit.Equal(t, acme.fetch(w.host.URL), "200 real=true got=Bearer [secret]")

	other.standIn = acme.standIn
	testkit.Equal(t, other.fetch(w.host.URL), "200 real=false got=Bearer "+acme.standIn)
	crossed := get[*url.URL](t)(url.Parse(acme.Env["HTTPS_PROXY"]))
	for _, crossed.User = range []*url.Userinfo{nil, get[*url.URL](t)(url.Parse(other.Env["HTTPS_PROXY"])).User} {
		other.Transport.Proxy = http.ProxyURL(crossed)
		testkit.Holds(t, other.fetch(w.host.URL), "407 spotlight: this proxy needs")
		testkit.Holds(t, other.fetch("https://"+w.host.Listener.Addr().String()), "Proxy Authentication Required")
	}
}

func TestTheRelayNeedsTheTicketOfThatRunAndServer(t *testing.T) {
	w, ctx := newWorld(t, httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was sent") }))), t.Context()
	_, err := w.agent.Grants(ctx, w.run.ID)
	testkit.Equal(t, api.CodeOf(err), api.Forbidden)
	second := get[*api.Run](t)(w.owner.StartRun(ctx, api.NewRun{Station: "desk"}))
	seconds := get[[]api.Grant](t)(w.owner.Grants(ctx, second.ID))[0]
	if seconds.StandIns[0].Text == w.grants[0].StandIns[0].Text {
		t.Error("two runs have one stand-in")
	}
	for _, ticket := range []string{"", "?", w.grants[1].Ticket, seconds.Ticket} {
		grant := w.grants[0]
		grant.Ticket = ticket
		testkit.Holds(t, w.start(grant, nil).fetch(w.host.URL), "403 spotlight: the ticket is not one for this run")
	}

	// The workspace goes by the bindings that it has now, whatever the proxy was told.
	acme := w.start(w.grants[0], nil)
	w.bind("ACME", value, "acme.example")
	testkit.Holds(t, acme.fetch(w.host.URL), "403 spotlight: no secret of the server acme is bound to "+w.host.URL)
}

func TestAStreamFlowsAndEndsWithTheRun(t *testing.T) {
	t.Run("forwarded", func(t *testing.T) { testStream(t, false) })
	t.Run("tunnelled", func(t *testing.T) { testStream(t, true) })
}

func testStream(t *testing.T, tunnelled bool) {
	t.Parallel()
	next := make(chan string)
	w := newWorld(t, httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		rw.Header().Set("Content-Type", "text/event-stream")
		for {
			rw.(http.Flusher).Flush()
			select {
			case text := <-next:
				_, _ = io.WriteString(rw, text)
			case <-r.Context().Done():
				return
			}
		}
	})))
	acme := w.start(w.grants[0], nil)
	if tunnelled { // as Node's fetch sends even plain HTTP
		via := get[*url.URL](t)(url.Parse(acme.Env["HTTP_PROXY"]))
		dial := goproxy.NewProxyHttpServer().NewConnectDialToProxyWithHandler(via.String(), func(r *http.Request) {
			r.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.String())))
		})
		acme.Transport.Proxy = nil
		acme.DialContext = func(_ context.Context, network, address string) (net.Conn, error) { return dial(network, address) }
	}
	resp, err := acme.RoundTrip(acme.request(w.host.URL, nil))
	testkit.Must(t, err)
	defer func() { _ = resp.Body.Close() }()
	events := bufio.NewReader(resp.Body)
	next <- "data: one\ndata: " + value[:5]
	testkit.Equal(t, get[string](t)(events.ReadString('\n')), "data: one\n")
	next <- value[5:] + " " + otherValue + "\n"
	testkit.Equal(t, get[string](t)(events.ReadString('\n')), "data: [secret] [secret]\n")

	testkit.Must(t, w.owner.EndRun(t.Context(), w.run.ID))
	testkit.Holds(t, acme.fetch(w.host.URL), "403 spotlight: the token is wrong, or was revoked, or has ended")
	_, err = io.ReadAll(events)
	testkit.Equal(t, err, io.ErrUnexpectedEOF)
}

func TestWhatGoesWrongIsExplained(t *testing.T) {
	w := newWorld(t, httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was sent") })))
	w.host.Config.ErrorLog = log.New(io.Discard, "", 0)
	acme := w.start(w.grants[0], nil)
	// The workspace judges the host's certificate by its own roots.
	testkit.Holds(t, acme.fetch(w.host.URL), "502 spotlight: the request to "+w.host.Listener.Addr().String()+" failed: tls: failed to verify")

	steered := acme.request(w.host.URL, nil)
	steered.Host = "localhost"
	testkit.Holds(t, fetch(acme, steered), "421 spotlight: the request names localhost")
	large := acme.request(w.host.URL, strings.NewReader(strings.Repeat(" ", api.MaxRelayed+1)))
	testkit.Holds(t, fetch(acme, large), "413 spotlight: the request's body is past the limit of 32 MiB")
}

func TestOtherHostsAreReachedUntouchedByTheUsersOwnProxy(t *testing.T) {
	w := newWorld(t, httptest.NewServer(http.HandlerFunc(echo)))
	secure, plain := httptest.NewTLSServer(http.HandlerFunc(echo)), httptest.NewServer(http.HandlerFunc(echo))
	defer secure.Close()
	defer plain.Close()
	// The user's proxy takes every name to one of those two.
	theirs := goproxy.NewProxyHttpServer()
	theirs.ConnectDial = func(network, _ string) (net.Conn, error) { return net.Dial(network, secure.Listener.Addr().String()) }
	theirs.Tr = &http.Transport{DialContext: func(_ context.Context, network, _ string) (net.Conn, error) {
		return net.Dial(network, plain.Listener.Addr().String())
	}}
	seen := make(chan string, 8)
	front := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		seen <- r.Method + " " + r.Host + " " + r.Header.Get("Proxy-Authorization")
		theirs.ServeHTTP(rw, r)
	}))
	defer front.Close()
	other := w.start(w.grants[1], map[string]string{
		"https_proxy": "http://ann:pw@" + front.Listener.Addr().String(), "HTTP_PROXY": front.URL, "SSL_CERT_FILE": rootsOf(t, secure),
	})
	for _, target := range []string{secure.URL, plain.URL, "https://example.com", "http://api.example.com"} { // the last is bound, but not secure
		testkit.Equal(t, other.fetch(target), "200 real=false got=Bearer "+other.standIn)
	}
	testkit.Equal(t, <-seen+", "+<-seen, "CONNECT example.com:443 Basic YW5uOnB3, POST api.example.com ")
}

func TestTheAuthorityVouchesOnlyForTheBoundHosts(t *testing.T) {
	w := newWorld(t, httptest.NewServer(http.HandlerFunc(echo)))
	own := filepath.Join(t.TempDir(), "own.pem")
	testkit.Must(t, os.WriteFile(own, []byte("the user's own"), 0o600))
	for host, want := range map[string]string{
		"127.0.0.1:8443":   `[localhost] [127.0.0.1/32] "PROXY"`,
		"[::1]":            `[localhost] [::1/128] "PROXY"`,
		"*.Example.com":    `[example.com] [0.0.0.0/32] "localhost,127.0.0.1"`,
		"acme.example.:80": `[acme.example] [0.0.0.0/32] "localhost,127.0.0.1"`,
		"192.0.2.7":        `[invalid] [192.0.2.7/32] "localhost,127.0.0.1"`,
	} {
		w.grants[0].StandIns[0].Bindings = []integration.Binding{{Host: host}}
		p := w.start(w.grants[0], map[string]string{"NODE_EXTRA_CA_CERTS": own})
		block, rest := pem.Decode(get[[]byte](t)(os.ReadFile(p.Env["NODE_EXTRA_CA_CERTS"])))
		certificate := get[*x509.Certificate](t)(x509.ParseCertificate(block.Bytes))
		want = strings.Replace(want, "PROXY", get[*url.URL](t)(url.Parse(p.Env["http_proxy"])).Host, 1)
		testkit.Equal(t, fmt.Sprintf("%v %v %q", certificate.PermittedDNSDomains, certificate.PermittedIPRanges, p.Env["no_proxy"]), want)
		testkit.Equal(t, string(rest), "the user's own")
	}
}

// BenchmarkRequest reads 1 KB on a kept connection: directly, and by way of the proxy and an embedded workspace.
func BenchmarkRequest(b *testing.B) {
	page := strings.Repeat("some text ", 100)
	w := newWorld(b, httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(rw, page) })))
	acme := w.start(w.grants[0], nil)
	for name, transport := range map[string]http.RoundTripper{"direct": w.host.Client().Transport, "relayed": acme} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				testkit.Equal(b, fetch(transport, acme.request(w.host.URL, nil)), "200 "+page)
			}
		})
	}
}

// BenchmarkStart is what each server with secrets adds to the start of a run.
func BenchmarkStart(b *testing.B) {
	w := newWorld(b, httptest.NewServer(http.HandlerFunc(echo)))
	for b.Loop() {
		testkit.Must(b, get[*proxy.Proxy](b)(proxy.Start(w.agent, w.grants[0], func(string) string { return "" })).Close())
	}
}
