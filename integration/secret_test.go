package integration_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestHTTPBasic(t *testing.T) {
	tests := []struct {
		binding                      integration.Binding
		value, user, password, shown string
	}{
		{integration.Binding{User: "ann"}, "open sesame ", "ann", "open sesame ", "ann [secret] "},
		{integration.Binding{User: "zoë"}, "q:z", "zoë", "q:z", "zoë [secret]"},
		{integration.Binding{Basic: true}, "sk_live_1", "sk_live_1", "", "[secret] "},
		{integration.Binding{Basic: true}, "sk_live_1:X", "sk_live_1", "X", "[secret] X"},
		{integration.Binding{Basic: true}, ":t0ken-alone", "", "t0ken-alone", " [secret]"},
		{integration.Binding{Basic: true}, "ann:open-sesame", "ann", "open-sesame", "ann [secret]"},
	}
	for _, test := range tests {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			header := r.Header.Get("Authorization")
			user, password, _ := r.BasicAuth()
			_, _ = fmt.Fprintf(w, "%s|%s|%s %s", header, url.QueryEscape(header), user, password)
		})
		set, opts := notesAt(t, server, "auth: {secrets: [secret.KEY]}"), trusting(server)
		test.binding.Host = "127.0.0.1"
		opts.Secret = secret(test.value, test.binding)

		answer, err := approved(t, set, "read", "", opts)
		Must(t, err)
		user, password, _ := server.requests()[0].BasicAuth()
		Equal(t, user+"|"+password, test.user+"|"+test.password)
		Equal(t, string(answer.Body), "Basic [secret]|Basic+[secret]|"+test.shown)

		call, _ := integration.Prepare(set, "read", nil)
		shown := call.Request.Masked(integration.Secret{Bindings: []integration.Binding{test.binding}})
		Equal(t, shown.Header.Get("Authorization"), "Basic [secret]")
	}
}

func TestARedirectToASignInPageIsARefusal(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/login" {
			http.Redirect(w, r, "/login?next=/spec.yaml", http.StatusFound)
			return
		}
		_, _ = fmt.Fprint(w, "<!DOCTYPE html><title>Sign in</title>")
	})
	_, err := integration.Open(t.Context(), server.URL+"/spec.yaml", "", trusting(server))
	Says(t, err, "sign-in page")
	refused, _ := errors.AsType[*integration.SourceError](err)
	Equal(t, refused.Status, http.StatusUnauthorized)
}

func TestWhatBasicCannotSend(t *testing.T) {
	Says(t, integration.Binding{Host: "a.example", User: "ann:pass"}.Check(), "cannot hold a colon")
	Says(t, integration.Binding{Host: "a.example", User: "ann\n"}.Check(), "control character")
	Says(t, integration.Binding{Host: "a.example", User: "ann", Query: "key"}.Check(), "goes in a header")
	Says(t, integration.Binding{Host: "a.example", Basic: true, Prefix: "Basic "}.Check(), "takes no prefix")
}

func TestAPrivateKeyIsKeptAndNeverSent(t *testing.T) {
	_, private, err := ed25519.GenerateKey(nil)
	Must(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(private)
	Must(t, err)
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	account, err := json.Marshal(map[string]string{"type": "service_account", "private_key": key})
	Must(t, err)
	certificate := "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
	check := func(value string, b integration.Binding) error {
		b.Host = "127.0.0.1"
		return integration.Secret{Value: value, Bindings: []integration.Binding{b}}.Check()
	}

	server := serve(t, text("ok"))
	set, opts := notesAt(t, server, "auth: {secrets: [secret.KEY]}"), trusting(server)
	for _, value := range []string{key, "\ufeff" + strings.ReplaceAll(key, "\n", "\r\n"), certificate + key, string(account)} {
		Must(t, check(value, integration.Binding{}))
		Says(t, check(value, integration.Binding{Query: "key"}), "never put in a header")
		opts.Secret = secret(value, integration.Binding{Host: "127.0.0.1"})
		_, err := approved(t, set, "read", "", opts)
		Equal(t, errors.Is(err, integration.ErrNotAllowed), true)
		line := strings.Split(key, "\n")[1]
		Equal(t, string(integration.Redact([]byte("saw "+line), value)), "saw [secret]")
	}
	Equal(t, len(server.requests()), 0)
	Says(t, check(key[:60], integration.Binding{}), "not whole PEM")
	Says(t, check(strings.ReplaceAll(key, "PRIVATE", "ENCRYPTED PRIVATE"), integration.Binding{}), "passphrase")
}

func TestASecretIsHiddenWhenAServerReadsItsHeaderAsLatin1(t *testing.T) {
	echoed := `{"raw": "clÃ©-12345", "escaped": "cl\u00c3\u00a9-12345"}`
	Equal(t, string(integration.Redact([]byte(echoed), "clé-12345")), `{"raw": "[secret]", "escaped": "[secret]"}`)
}
