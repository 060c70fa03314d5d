package integration_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/openapi"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// define generates from the rest of a definition for Acme.
func define(t testing.TB, rest string) *toolspec.Set {
	t.Helper()
	def, err := integration.Parse([]byte("integration: acme\nname: Acme\n" + rest))
	Must(t, err)
	set, err := integration.Generate(t.Context(), def, integration.Options{})
	Must(t, err)
	return set
}

func from(t testing.TB, location string, opts integration.Options) (*toolspec.Set, error) {
	return integration.Generate(t.Context(), &integration.Definition{Integration: "acme", OpenAPI: &openapi.Settings{URL: location}}, opts)
}

// A recorder is a loopback server that keeps the requests it gets.
type recorder struct {
	*httptest.Server
	mu   sync.Mutex
	seen []*http.Request
}

func serve(t testing.TB, handler http.HandlerFunc) *recorder {
	r := &recorder{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		r.seen = append(r.seen, req.Clone(req.Context()))
		r.mu.Unlock()
		handler(w, req)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *recorder) requests() []*http.Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.seen
}

func text(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func trusting(servers ...*recorder) integration.Options {
	var opts integration.Options
	for _, s := range servers {
		opts.TrustHosts = append(opts.TrustHosts, s.Listener.Addr().String())
	}
	return opts
}

func referring(refs ...string) string {
	var parameters []string
	for i, ref := range refs {
		parameters = append(parameters, fmt.Sprintf("{name: p%d, in: query, schema: {$ref: %q}}", i, ref))
	}
	return "{openapi: 3.0.3, servers: [{url: ../v2}], paths: {/a: {get: {parameters: [" + strings.Join(parameters, ", ") + "]}}}}"
}

func TestByDefaultNothingLocalIsReached(t *testing.T) {
	server := serve(t, text(referring()))
	for _, location := range []string{"definition_test.go", server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)} {
		_, err := from(t, location, integration.Options{})
		Equal(t, errors.Is(err, integration.ErrNotAllowed), true)
	}
	_, err := from(t, server.URL, integration.Options{AllowHosts: []string{"acme.example"}, TrustHosts: []string{"127.0.0.1"}})
	Says(t, err, "not on the list of allowed hosts")
	Equal(t, len(server.requests()), 0)
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// No request leaves this test: its transport only answers.
func TestBehindAHostsTransportEachURLIsChecked(t *testing.T) {
	opts := integration.Options{Transport: transport(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(referring()))}, nil
	})}
	for host, allowed := range map[string]bool{
		"acme.example": true, "127.0.0.1": false, "[::1]": false, "[::ffff:127.0.0.1]": false, "LOCALHOST.": false, "a.localhost": false,
		"2130706433": false, "0x7f.1": false, "0.0.0.0": false, "10.0.0.1": false, "100.64.0.1": false, "[fe80::1]": false, "[64:ff9b::7f00:1]": false,
	} {
		if _, err := from(t, "http://"+host+"/api.yaml", opts); errors.Is(err, integration.ErrNotAllowed) == allowed || allowed && err != nil {
			t.Errorf("%s: %v", host, err)
		}
	}
}

func TestReferencesStayOnTheirOriginOrAnAllowedHost(t *testing.T) {
	other := serve(t, text(`{"description": "other"}`))
	own := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/docs/api.yaml" {
			text(referring("b.json", other.URL+"/c.json?token=t0ken", "file:///local.json"))(w, r)
		} else {
			text(`{"description": "sibling"}`)(w, r)
		}
	})
	opts := trusting(own)
	opts.Files = fstest.MapFS{"local.json": {Data: []byte(`{"description": "local"}`)}}
	opts.Header = http.Header{"X-Key": {"s3cr3t"}}
	set, err := from(t, own.URL+"/docs/api.yaml?key=s3cr3t", opts)
	Must(t, err)
	Equal(t, string(set.Tools[0].InputSchema), `{"type":"object","properties":{"p0":{"description":"sibling"},"p1":{},"p2":{}},"additionalProperties":false}`)
	Equal(t, Codes(set), "unresolved-ref unresolved-ref")
	Equal(t, set.Tools[0].HTTP.BaseURL, own.URL+"/v2")
	Equal(t, len(other.requests()), 0)
	Equal(t, own.requests()[1].Header.Get("X-Key"), "s3cr3t")
	var saved bytes.Buffer
	Must(t, set.WriteJSON(&saved))
	Equal(t, strings.Contains(saved.String(), "s3cr3t") || strings.Contains(saved.String(), "t0ken"), false)

	opts.TrustHosts = trusting(own, other).TrustHosts
	set, err = from(t, own.URL+"/docs/api.yaml", opts)
	Must(t, err)
	Equal(t, Codes(set), "unresolved-ref")
	Equal(t, other.requests()[0].Header.Get("X-Key"), "")
}

func TestADescriptionThatNamesItselfIsFetchedOnce(t *testing.T) {
	server := serve(t, text(referring("api.yaml#/servers/0")))
	set, err := from(t, server.URL+"/api.yaml?key=s3cr3t", trusting(server))
	Must(t, err)
	Equal(t, Codes(set)+fmt.Sprint(len(server.requests())), "1")
}

func TestARedirectTakesNoHeaderOrQueryAlong(t *testing.T) {
	other := serve(t, text(referring()))
	own := serve(t, http.RedirectHandler(other.URL, http.StatusFound).ServeHTTP)
	_, err := from(t, own.URL+"?key=s3cr3t", trusting(own))
	Equal(t, errors.Is(err, integration.ErrNotAllowed) && !strings.Contains(err.Error(), "s3cr3t"), true)

	opts := trusting(own, other)
	opts.Header = http.Header{"X-Key": {"s3cr3t"}}
	_, err = from(t, own.URL+"?key=s3cr3t", opts)
	Must(t, err)
	Equal(t, strings.Contains(fmt.Sprint(other.requests()[0].Header), "s3cr3t"), false)
}

func TestReferencesResolveFromTheFileThatHoldsThem(t *testing.T) {
	set, err := from(t, "api/root.yaml", integration.Options{Files: fstest.MapFS{
		"api/root.yaml":       {Data: []byte(`{openapi: 3.1.0, paths: {/a: {$ref: paths/a.yaml}}}`)},
		"api/paths/a.yaml":    {Data: []byte(`get: {parameters: [{name: p, in: query, schema: {$ref: "../../my%20pet.json#tag"}}, {name: q, in: query, schema: {$ref: ../../../up.json}}]}`)},
		"my pet.json":         {Data: []byte(`{"a": {"$anchor": "tag", "items": {"$ref": "api/root.yaml#/paths/~1a/x"}}}`)},
		"api/paths/unused.js": {Data: []byte(`<`)},
	}})
	Must(t, err)
	Equal(t, set.Warnings[0].At+" "+set.Warnings[1].At, "../my pet.json#/a/items paths/a.yaml#/get/parameters/1/schema")
}

func TestLimits(t *testing.T) {
	endless := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/slow":
			<-r.Context().Done()
		case "/long":
			for i := 0; i < 1<<10 && r.Context().Err() == nil; i++ {
				_, _ = w.Write(make([]byte, 1<<10))
			}
		case "/api.yaml":
			text(referring("x"))(w, r)
		default:
			text(`{"items": {"$ref": "`+r.URL.Path+`x"}}`)(w, r)
		}
	})
	bomb := "openapi: 3.0.3\na0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	files := fstest.MapFS{
		"bomb.yaml": {Data: []byte(bomb)},
		"deep.json": {Data: []byte(strings.Repeat("[", 100_000))},
		"deep.yaml": {Data: []byte("a: " + strings.Repeat("[", 100_000))},
	}
	for _, c := range []struct {
		location, want string
		limits         integration.Limits
	}{
		{"bomb.yaml", "its YAML aliases expand to more than a quarter of the size limit of 256 MiB", integration.Limits{}},
		{"bomb.yaml", "size limit of 100 bytes", integration.Limits{Bytes: 100}},
		{"deep.json", "deep.json:1: past a limit: nested deeper than the nesting limit of 500", integration.Limits{}},
		{"deep.yaml", "deep.yaml:1: past a limit: nested deeper than the nesting limit of 500", integration.Limits{}},
		{endless.URL + "/loop", "redirect limit of 5", integration.Limits{}},
		{endless.URL + "/slow", "fetch limit of 50ms", integration.Limits{Fetch: 50 * time.Millisecond}},
		{endless.URL + "/long", "size limit of 10000 bytes", integration.Limits{Bytes: 10_000}},
		{endless.URL + "/api.yaml", "file limit of 20", integration.Limits{Files: 20}},
	} {
		opts := trusting(endless)
		opts.Files, opts.Limits = files, c.limits
		_, err := from(t, c.location, opts)
		Says(t, err, c.want)
		Equal(t, errors.Is(err, integration.ErrLimit) && errors.As(err, new(*integration.SourceError)), true)
	}
}

func TestARefusalIsTyped(t *testing.T) {
	server := serve(t, http.NotFound)
	_, err := from(t, server.URL+"/api.yaml?key=s3cr3t", trusting(server))
	var failed *integration.SourceError
	Equal(t, errors.As(err, &failed) && failed.Status == http.StatusNotFound, true)
	Equal(t, err.Error(), server.URL+"/api.yaml: the server answered 404 Not Found")
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	for _, settings := range []*openapi.Settings{{URL: server.URL}, {Document: referring()}, {Document: `{"openapi": "3.0", "paths": {}}`}} {
		_, err := integration.Generate(ctx, &integration.Definition{Integration: "acme", OpenAPI: settings}, trusting(server))
		Equal(t, errors.Is(err, context.Canceled), true)
	}
}

func TestOneDefinitionServesManyGoroutines(t *testing.T) {
	src, err := integration.Read(t.Context(), "api", bytes.NewReader(synthetic(40)), "", integration.Options{})
	Must(t, err)
	hashes := make([]string, 8)
	var wg sync.WaitGroup
	for i := range hashes {
		wg.Go(func() {
			if set, err := integration.Generate(t.Context(), src.Definition, integration.Options{Answers: true}); err == nil {
				hashes[i] = set.Described.Hash
			}
		})
	}
	wg.Wait()
	for _, hash := range hashes {
		Equal(t, len(hash) == 64 && hash == hashes[0], true)
	}
}
