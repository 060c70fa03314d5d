package egress

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

func parse(t *testing.T, text string) *url.URL {
	t.Helper()
	u, err := url.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// send makes one request with a guarded client that may reach the test's servers, and returns the status and body.
func send(t *testing.T, config Config, method, address string) (int, string, error) {
	t.Helper()
	config.Trusted = Hosts{"127.0.0.1"}
	config.Origin = parse(t, address)
	client := NewClient(config)
	defer client.CloseIdleConnections()
	req, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	resp, err := client.Do(req)
	if err != nil {
		return 0, "", err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(body), err
}

type authorizer func(*http.Request) error

func (a authorizer) Authorize(req *http.Request) error { return a(req) }

func addKey(req *http.Request) error {
	req.Header.Set("X-Key", "key")
	return nil
}

func TestHostsMatchByNamePortAndDomain(t *testing.T) {
	u := parse(t, "https://API.a.example./path")
	for entry, want := range map[string]bool{
		"api.a.example":              true,
		"api.a.example:443":          true,
		"*.a.example":                true,
		"https://api.a.example/else": true,
		"api.a.example:80":           false,
		"a.example":                  false,
		"*.api.a.example":            false,
		"":                           false,
	} {
		if got := (Hosts{entry}).Match(u); got != want {
			t.Errorf("%q: got %v", entry, got)
		}
	}
}

func TestOnlyGloballyReachableAddressesArePublic(t *testing.T) {
	for address, want := range map[string]bool{
		"1.2.3.4":          true,
		"64:ff9b::1.2.3.4": true,
		"10.0.0.1":         false,
		"100.64.0.1":       false,
		"::ffff:127.0.0.1": false,
		"64:ff9b::a00:1":   false,
		"fe80::1%eth0":     false,
	} {
		if got := isPublic(netip.MustParseAddr(address)); got != want {
			t.Errorf("%s: got %v", address, got)
		}
	}
}

func TestAHostThatIsNotListedGetsNothing(t *testing.T) {
	var requests atomic.Int32
	address := serve(t, func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	for _, policy := range []Policy{{}, {Only: Hosts{"a.example"}, Trusted: Hosts{"127.0.0.1"}}} {
		client := NewClient(Config{Policy: policy})
		resp, err := client.Get(address)
		if err == nil {
			_ = resp.Body.Close()
		}
		if !errors.Is(err, ErrUnlistedHost) || !errors.Is(err, ErrNotAllowed) || !Unsent(client) || requests.Load() > 0 {
			t.Errorf("%+v: got %v after %d requests", policy, err, requests.Load())
		}
	}
}

func TestACredentialStaysAtItsOrigin(t *testing.T) {
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if back := r.URL.Query().Get("back"); back != "" {
			http.Redirect(w, r, "http://"+back+"/echo", http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, r.Header.Get("X-Key"))
	})
	own := serve(t, func(w http.ResponseWriter, r *http.Request) {
		redirects := map[string]string{"/near": "/echo", "/away": other, "/around": other + "?back=" + r.Host}
		if target := redirects[r.URL.Path]; target != "" {
			http.Redirect(w, r, target, http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, r.Header.Get("X-Key"))
	})
	config := Config{Redirects: 3, Credentials: []Authorizer{authorizer(addKey)}}
	for path, want := range map[string]string{"/echo": "key", "/near": "key", "/away": "", "/around": ""} {
		_, got, err := send(t, config, http.MethodGet, own+path)
		if got != want || err != nil {
			t.Errorf("%s: got %q, %v", path, got, err)
		}
	}
}

func TestARequestThatCannotBeAuthorizedIsNotSent(t *testing.T) {
	var requests atomic.Int32
	address := serve(t, func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	cause := errors.New("the key is broken")
	config := Config{Credentials: []Authorizer{authorizer(func(*http.Request) error { return cause })}}
	_, _, err := send(t, config, http.MethodPost, address)
	if !errors.Is(err, cause) || !errors.Is(err, ErrNotAllowed) || requests.Load() > 0 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func TestAWriteThatIsSentOnceFollowsOnlySeeOther(t *testing.T) {
	for redirect, want := range map[int]int{
		http.StatusSeeOther:          http.StatusOK,
		http.StatusFound:             http.StatusFound,
		http.StatusTemporaryRedirect: http.StatusTemporaryRedirect,
	} {
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/result" {
				http.Redirect(w, r, "/result", redirect)
			}
		})
		got, _, err := send(t, Config{Once: true, Redirects: 3}, http.MethodPost, address)
		if got != want || err != nil {
			t.Errorf("after %d: got %d, %v", redirect, got, err)
		}
	}
}

func TestRedirectsAndAnswersHaveLimits(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/loop" {
			http.Redirect(w, r, "/loop", http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, strings.Repeat("a", 10))
	})
	if _, _, err := send(t, Config{Redirects: 2}, http.MethodGet, address+"/loop"); !errors.Is(err, ErrRedirects) {
		t.Errorf("a loop gave %v", err)
	}
	if _, _, err := send(t, Config{MaxAnswer: 9}, http.MethodGet, address); !errors.Is(err, ErrTooLarge) {
		t.Errorf("an answer past the limit gave %v", err)
	}
	if _, _, err := send(t, Config{MaxAnswer: 10}, http.MethodGet, address); err != nil {
		t.Errorf("an answer at the limit gave %v", err)
	}
}

func TestWhichRefusalsLeaveAWriteInDoubt(t *testing.T) {
	for status, want := range map[int]bool{302: true, 307: false, 400: false, 500: true, 503: false, 504: true} {
		if got := MayHaveActed(status); got != want {
			t.Errorf("%d: got %v", status, got)
		}
	}
}
