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

func TestAKeyInAPathIsHidden(t *testing.T) {
	for path, want := range map[string]string{
		"/bot110201543:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw/sendMessage": "/[secret]/sendMessage",
		"/v2/Xk_pQRtm-bWzLnJKaVcYe":                                    "/v2/[secret]",
		"/v2/Xk_pQ7tm2bW-zLn-JKa":                                      "/v2/[secret]",
		"/api/0f3c9a7be41d48d2a6c5e8b7091d2f34/subgraphs":              "/api/[secret]/subgraphs",
		"/api/mcp/s/ZDM0NTY3ODktYWJjZA==/mcp":                          "/api/mcp/s/[secret]/mcp",
		"/mcp/3f2b8c1e-7a4d-4e9b-b6c3-9d1e5f7a2c48":                    "/mcp/[secret]",
		"/k9f2m4x7q1w8e5r3${{ inputs.firstName1stPart2nd }}/{id}":      "/[secret]${{ inputs.firstName1stPart2nd }}/{id}",
	} {
		if got := urls.Split("https://a.example" + path).Public(); got != "https://a.example"+want {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func TestWordsInAPathAreShown(t *testing.T) {
	for _, path := range []string{
		"/apis/admissionregistration.k8s.io/v1beta1/validatingwebhookconfigurations",
		"/descriptions/ghes-3.10/ghes-3.10.2022-11-28.deref.json",
		"/apis__flowcontrol.apiserver.k8s.io__v1alpha1_openapi.json",
		"/2010-04-01/IncomingPhoneNumbers/getUserByID/OAuth2Applications.json",
		"/sendSMSMessage/getOAuth2Token/listEC2Instances/createPDFFromHTML/my%20shared%20documents",
	} {
		if got := urls.ShownText("https://a.example" + path); got != "https://a.example"+path {
			t.Errorf("got %s", got)
		}
	}
}
