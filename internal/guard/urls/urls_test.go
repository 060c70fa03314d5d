package urls_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

func parse(t *testing.T, text string) *url.URL {
	t.Helper()
	u, err := url.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestACredentialGoesOnlyOverHTTPSOrToLoopback(t *testing.T) {
	for text, want := range map[string]bool{
		"https://a.example":          true,
		"http://LocalHost:8080":      true,
		"http://127.0.0.2":           true,
		"http://[::1]":               true,
		"http://a.example":           false,
		"http://localhost.a.example": false,
		"http://127.0.0.1.":          false,
		"https:///path":              false,
		"ftp://localhost":            false,
	} {
		if got := urls.Confidential(parse(t, text)); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestAnOriginIsTheSameHoweverItIsSpelled(t *testing.T) {
	for text, want := range map[string]bool{
		"https://A.example.:443/other": true,
		"https://a.example:8443":       false,
		"http://a.example:443":         false,
		"https://b.a.example":          false,
	} {
		if got := urls.SameOrigin(parse(t, "https://a.example/path"), parse(t, text)); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestShownTextHoldsNoCredential(t *testing.T) {
	for text, want := range map[string]string{
		"https://me:key@a.example/a%2Fb?token=key#key": "https://a.example/a%2Fb",
		"https://me:k/ey@a.example":                    "a URL that cannot be read",
		"folder/what?.yaml":                            "folder/what?.yaml",
	} {
		if got := urls.ShownText(text); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestAnEndpointKeepsItsVariables(t *testing.T) {
	for text, want := range map[string]string{
		"HTTPS://me:k@y@A.example:443/${{ inputs.id }}?key=1": "https://a.example HTTPS://A.example:443/${{ inputs.id }}",
		"http://{region}.a.example:443":                       "http://{region}.a.example:443 http://{region}.a.example:443",
		"/v1?next=https://a.example":                          " /v1",
	} {
		endpoint := urls.Split(text)
		if got := endpoint.Origin() + " " + endpoint.Public(); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func FuzzSplitLosesNothing(f *testing.F) {
	f.Add("https://me:key@a.example/path?query")
	f.Add("/path")
	f.Fuzz(func(t *testing.T, text string) {
		e := urls.Split(text)
		address, _, _ := strings.Cut(text, "?")
		joined := e.Path
		if strings.Contains(address, "://") {
			joined = e.Scheme + "://" + e.User + e.Host + e.Path
		}
		if joined != address || strings.Contains(e.Host, "@") || strings.Contains(e.Public(), "?") {
			t.Errorf("%q gave %+v", text, e)
		}
	})
}
