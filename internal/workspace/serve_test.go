package workspace_test

import (
	"bufio"
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// A served is a running server. Its link is empty unless it was the first.
type served struct {
	url, link string
	stop      func() error
}

// begin returns at once, with what waits until the server is ready.
func begin(t testing.TB, home string, service workspace.Service) func() served {
	return beginAs(t, workspace.Settings{Home: home, Key: testKey}, service)
}

const testKey = "a key for tests alone"

func beginAs(t testing.TB, settings workspace.Settings, service workspace.Service) func() served {
	home := settings.Home
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan served, 1), make(chan error, 1)
	stop := sync.OnceValue(func() error { cancel(); return <-ended })
	service.Listen, service.Database, service.Log = "127.0.0.1:0", testkit.Postgres(t, home), slog.New(slog.NewJSONHandler(io.Discard, nil))
	service.Ready = func(url, link string) { ready <- served{url, link, stop} }
	go func() {
		ended <- settings.Serve(ctx, service)
		close(ready)
	}()
	t.Cleanup(func() { testkit.Must(t, stop()) })
	return func() served {
		s, ok := <-ready
		if !ok {
			t.Fatal(stop())
		}
		return s
	}
}

func (s served) owner(t testing.TB) *apiclient.Client {
	client, err := apiclient.Remote(s.url, "")
	testkit.Must(t, err)
	token, err := client.Redeem(t.Context(), strings.TrimPrefix(s.link, api.SignInLink(s.url, "")))
	testkit.Must(t, err)
	return client.WithToken(token.Value)
}

// applyShop applies a read and a write that lead to a stand-in.
func applyShop(t testing.TB, owner *apiclient.Client, standIn http.HandlerFunc) {
	shop := httptest.NewServer(standIn)
	t.Cleanup(shop.Close)
	_, err := owner.Apply(t.Context(), api.Apply{Hosts: []string{"127.0.0.1"}, Definition: []byte(`{"integration": "shop", "openapi": {"baseUrl": "` + shop.URL + `",
	  "document": {"openapi": "3.0.3", "paths": {"/orders/{id}": {"get": {"operationId": "look"}, "post": {"operationId": "refund"}}}}}}`)})
	testkit.Must(t, err)
}

func order(tool string, id int64) api.NewCall {
	return api.NewCall{Tool: "shop." + tool, Inputs: fmt.Appendf(nil, `{"id": "%d"}`, id)}
}

var loopback = workspace.Service{AllowHosts: []string{"127.0.0.1"}}

func TestServersThatStartTogetherMakeOneLink(t *testing.T) {
	t.Parallel()
	home, links := t.TempDir(), ""
	for _, ready := range []func() served{begin(t, home, loopback), begin(t, home, loopback), begin(t, home, loopback), begin(t, home, loopback)} {
		links += ready().link
	}
	testkit.Equal(t, strings.Count(links+begin(t, home, loopback)().link, "code="), 1)
}

func TestADefinitionsHostsGrantNothing(t *testing.T) {
	t.Parallel()
	for _, allowed := range [][]string{nil, {"127.0.0.1:1"}} {
		owner := begin(t, t.TempDir(), workspace.Service{AllowHosts: allowed})().owner(t)
		applyShop(t, owner, func(http.ResponseWriter, *http.Request) { t.Error("the stand-in was reached") })
		call, err := owner.Call(t.Context(), order("look", 1))
		if err != nil || call.State != api.Failed || !strings.Contains(call.Problem, "not allowed") {
			t.Errorf("with %v: %+v, %v", allowed, call, err)
		}
	}
}

func TestStoppingLetsAWriteFinish(t *testing.T) {
	t.Parallel()
	s, ctx := begin(t, t.TempDir(), loopback)(), t.Context()
	owner, arrived, release := s.owner(t), make(chan struct{}), make(chan struct{})
	applyShop(t, owner, func(http.ResponseWriter, *http.Request) { close(arrived); <-release })
	held, err := owner.Call(ctx, order("refund", 1))
	testkit.Must(t, err)
	var all sync.WaitGroup
	all.Go(func() {
		if call, err := owner.Approve(ctx, held.ID, api.Approval{}); err != nil || call.State != api.Done {
			t.Errorf("the approval gave %+v, %v", call, err)
		}
	})
	<-arrived
	all.Go(func() { _ = s.stop() })
	for err == nil { // each wait is cut short, until the server turns them away
		_, err = owner.Await(ctx, held.ID, time.Minute)
	}
	close(release)
	all.Wait()
	testkit.Equal(t, api.CodeOf(err), api.Unavailable)
}

func TestAStalledUploadDoesNotHoldUpStopping(t *testing.T) {
	t.Parallel()
	s := begin(t, t.TempDir(), loopback)()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.url, "http://"))
	testkit.Must(t, err)
	defer func() { _ = conn.Close() }()
	testkit.Must(t, conn.SetDeadline(time.Now().Add(30*time.Second)))
	_, err = io.WriteString(conn, "POST /v1/session HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n")
	testkit.Must(t, err)
	answers := bufio.NewReader(conn)
	for _, want := range []int{http.StatusContinue, http.StatusServiceUnavailable} {
		resp, err := http.ReadResponse(answers, nil)
		testkit.Must(t, err)
		testkit.Must(t, resp.Body.Close())
		testkit.Equal(t, resp.StatusCode, want)
		go func() { _ = s.stop() }() // the cleanup checks it
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // of a certificate, and a client that trusts it
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	testkit.Must(t, err)
	file := filepath.Join(t.TempDir(), "both.pem")
	testkit.Must(t, os.WriteFile(file, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	resp, err := lender.Client().Get(begin(t, t.TempDir(), workspace.Service{CertFile: file, KeyFile: file})().url + "/healthz")
	testkit.Must(t, err)
	testkit.Must(t, resp.Body.Close())
	testkit.Equal(t, resp.StatusCode == http.StatusOK && resp.TLS != nil, true)
}

func TestTheEmbeddedWorkspaceAsksForATokenOnItsSocket(t *testing.T) {
	t.Parallel()
	_, url, done, err := workspace.Settings{Home: t.TempDir()}.Expose(t.Context())
	testkit.Must(t, err)
	stranger, err := apiclient.Remote(url, "")
	testkit.Must(t, err)
	_, err = stranger.Me(t.Context())
	testkit.Equal(t, api.CodeOf(err), api.Unauthorized)
	testkit.Must(t, done())
}

func TestTheServersAccountActsInAPersonsOwnTeam(t *testing.T) {
	t.Parallel()
	home, ctx := t.TempDir(), t.Context()
	owner := begin(t, home, loopback)().owner(t)
	_, err := owner.PutTeam(ctx, api.Team{Key: "sales"}, true)
	testkit.Must(t, err)
	applyShop(t, owner.InTeam("sales"), nil)
	_, err = owner.InTeam("sales").PutPerson(ctx, api.Person{Name: "sue"}, true)
	testkit.Must(t, err)
	for person, team := range map[string]string{"sue": "sales", api.Owner: api.DefaultTeam} {
		client, done, err := workspace.Settings{Home: home}.Administer(ctx, testkit.Postgres(t, home), person)
		testkit.Must(t, err)
		link, err := client.Link(ctx, person)
		testkit.Must(t, err)
		testkit.Equal(t, link.Team, team)
		testkit.Must(t, done())
	}
}
