package integration_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const describedNotes = `{"openapi": "3.1.0", "paths": {"/notes": {"get": {"operationId": "read"}, "post": {"operationId": "write"}}}}`

// A privateNetwork has an authority, a client certificate from it, and the options to use them.
type privateNetwork struct {
	*testing.T
	authority, client *KeyPair
	files             fstest.MapFS
	secrets           map[string]integration.Secret
	opts              integration.Options
}

const withCertificate = "tls: {ca: ca.pem, certificate: client.pem, key: secret.KEY}"

func newPrivateNetwork(t *testing.T) *privateNetwork {
	n := &privateNetwork{T: t, authority: NewAuthority(t, "Acme root"), secrets: map[string]integration.Secret{}}
	n.files = fstest.MapFS{"ca.pem": {Data: []byte(n.authority.PEM)}, "notes.json": {Data: []byte(describedNotes)}}
	n.useClient(n.authority.Issue(t, "robot"))
	n.opts = integration.Options{Files: n.files, AllowHosts: []string{"127.0.0.1"}, Pool: &integration.Pool{}}
	n.opts.Secret = func(_ context.Context, name string) (integration.Secret, error) {
		if found, ok := n.secrets[name]; ok {
			return found, nil
		}
		return integration.Secret{}, integration.ErrNoSecret
	}
	t.Cleanup(n.opts.Pool.Close)
	return n
}

func (n *privateNetwork) useClient(client *KeyPair) {
	n.client = client
	n.files["client.pem"] = &fstest.MapFile{Data: []byte(client.PEM)}
	n.store("KEY", client.KeyPEM, "127.0.0.1")
}

func (n *privateNetwork) store(name, value string, hosts ...string) {
	stored := integration.Secret{Value: value}
	for _, host := range hosts {
		stored.Bindings = append(stored.Bindings, integration.Binding{Host: host})
	}
	n.secrets[name] = stored
}

func (n *privateNetwork) try(format string, args ...any) (*toolspec.Set, error) {
	def, err := integration.Parse(fmt.Appendf(nil, "integration: acme\n"+format, args...))
	if err != nil {
		return nil, err
	}
	return integration.Generate(n.Context(), def, n.opts)
}

// notes returns the tools of a server, as they are after being saved and read again.
func (n *privateNetwork) notes(server *httptest.Server, settings string) *toolspec.Set {
	n.Helper()
	set, err := n.try("openapi: {url: notes.json, baseUrl: %s}\n%s", server.URL, settings)
	Must(n, err)
	set, err = toolspec.ParseSet([]byte(savedText(n, set)))
	Must(n, err)
	return set
}

func (n *privateNetwork) call(set *toolspec.Set, tool string) (string, error) {
	opts := n.opts
	opts.Files = nil // A call is built from the set alone.
	answer, err := approved(n, set, tool, "", opts)
	if err != nil {
		return "", err
	}
	return string(answer.Body), nil
}

func (n *privateNetwork) answer(set *toolspec.Set, tool string) string {
	n.Helper()
	body, err := n.call(set, tool)
	Must(n, err)
	return body
}

func savedText(t testing.TB, set *toolspec.Set) string {
	var saved bytes.Buffer
	Must(t, set.WriteJSON(&saved))
	return saved.String()
}

func hostOf(server *httptest.Server) string { return server.Listener.Addr().String() }

// greets answers with the client's name and port, which tells one connection from another.
var greets = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/openapi.json" {
		_, _ = fmt.Fprint(w, describedNotes)
		return
	}
	_, _ = fmt.Fprint(w, ClientName(r), " at ", r.RemoteAddr)
})

func requireCertificate(c *tls.Config) { c.ClientAuth = tls.RequireAndVerifyClientCert }

func expired(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Hour) }

func TestAClientCertificateReadsTheSourceAndCalls(t *testing.T) {
	n := newPrivateNetwork(t)
	server := n.authority.Serve(t, greets, requireCertificate)
	set, err := n.try("openapi: {url: %s/openapi.json}\n%s", server.URL, withCertificate)
	Must(t, err)
	Equal(t, *set.TLS, toolspec.TLS{CA: n.authority.PEM, Certificate: n.client.PEM, Key: "secret.KEY"})
	Holds(t, n.answer(set, "read"), "robot at")
	Holds(t, n.answer(set, "write"), "robot at")

	n.opts.Transport = http.DefaultTransport
	_, err = n.call(set, "read")
	Says(t, err, "cannot be applied through a transport")
}

func TestAConnectionServesOneIntegrationOfOneTenant(t *testing.T) {
	n := newPrivateNetwork(t)
	server := n.authority.Serve(t, greets)
	set := n.notes(server, withCertificate)
	first := n.answer(set, "read")
	Equal(t, n.answer(set, "read"), first)

	_, err := n.call(n.notes(server, ""), "read")
	Says(t, err, "tls.ca")
	Holds(t, n.answer(n.notes(server, "tls: {ca: ca.pem}"), "read"), "no one at")

	twin := n.notes(server, withCertificate)
	twin.Integration = "twin"
	for i := range twin.Tools {
		twin.Tools[i].ID = "twin." + twin.Tools[i].Name
	}
	Lacks(t, n.answer(twin, "read"), "no one", first)
	n.opts.Tenant = "another team"
	Lacks(t, n.answer(set, "read"), "no one", first)

	// The connection that is open must not outlive the binding.
	n.opts.Tenant = ""
	n.store("KEY", n.client.KeyPEM, "elsewhere.example")
	Holds(t, n.answer(set, "read"), "no one at")
}

func TestACertificateIsOfferedOnlyWhereItIsMeantToGo(t *testing.T) {
	n := newPrivateNetwork(t)
	var asked []string
	other := n.authority.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, ClientName(r))
		_, _ = fmt.Fprint(w, `{"get": {"operationId": "far"}}`)
	}))
	server := n.authority.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/openapi.json" {
			_, _ = fmt.Fprintf(w, `{"openapi": "3.1.0", "paths": {"/far": {"$ref": "%s/part.json"}}}`, other.URL)
			return
		}
		http.Redirect(w, r, other.URL, http.StatusFound)
	}), requireCertificate)

	// The key is bound to both servers, but neither a reference nor a redirect can aim it.
	set, err := n.try("openapi: {url: %s/openapi.json, baseUrl: %[1]s}\n%s", server.URL, withCertificate)
	Must(t, err)
	n.answer(set, "far")
	n.store("KEY", n.client.KeyPEM, hostOf(server))
	n.answer(n.notes(other, withCertificate), "read")
	Equal(t, strings.Join(asked, ", "), "no one, no one, no one")
}

func TestACertificateErrorSaysWhatToSet(t *testing.T) {
	serverWith := func(n *privateNetwork, change func(*x509.Certificate)) func(*tls.Config) {
		return func(c *tls.Config) { c.Certificates[0] = n.authority.Issue(n, "server", change).Certificate }
	}
	none := func(*tls.Config) {}
	for name, c := range map[string]struct {
		settings, says string
		prepare        func(*privateNetwork) func(*tls.Config)
	}{
		"an unknown authority": {"", `set tls.ca in a definition to the authority that signed it, "CN=Acme root"`,
			func(*privateNetwork) func(*tls.Config) { return none }},
		"another authority": {"tls: {ca: client.pem}", "tls.ca does not vouch",
			func(*privateNetwork) func(*tls.Config) { return none }},
		"a wrong name": {withCertificate, "a name that the server's certificate has",
			func(n *privateNetwork) func(*tls.Config) {
				return serverWith(n, func(c *x509.Certificate) { c.IPAddresses, c.DNSNames = nil, []string{"api.example"} })
			}},
		"an expired server": {withCertificate, "renew the server's certificate",
			func(n *privateNetwork) func(*tls.Config) { return serverWith(n, expired) }},
		"no client certificate": {"tls: {ca: ca.pem}", "set tls.certificate and tls.key",
			func(*privateNetwork) func(*tls.Config) { return requireCertificate }},
		"none in TLS 1.2": {"tls: {ca: ca.pem}", "set tls.certificate and tls.key",
			func(*privateNetwork) func(*tls.Config) {
				return func(c *tls.Config) { requireCertificate(c); c.MaxVersion = tls.VersionTLS12 }
			}},
		"a stranger's certificate": {withCertificate, "does not accept the client certificate",
			func(n *privateNetwork) func(*tls.Config) {
				n.useClient(NewAuthority(n, "stranger").Issue(n, "robot"))
				return requireCertificate
			}},
		"an expired client": {withCertificate, "put a new one in tls.certificate",
			func(n *privateNetwork) func(*tls.Config) {
				n.useClient(n.authority.Issue(n, "robot", expired))
				return requireCertificate
			}},
		"a key that is bound elsewhere": {withCertificate, "the secret KEY is bound to api.example, and not to 127.0.0.1",
			func(n *privateNetwork) func(*tls.Config) {
				n.store("KEY", n.client.KeyPEM, "api.example")
				return requireCertificate
			}},
		"no key": {withCertificate, "the secret KEY, which tls.key names: it is not set",
			func(n *privateNetwork) func(*tls.Config) { delete(n.secrets, "KEY"); return requireCertificate }},
		"another key": {withCertificate, "is not the key of the first certificate",
			func(n *privateNetwork) func(*tls.Config) {
				n.store("KEY", n.authority.KeyPEM, "127.0.0.1")
				return requireCertificate
			}},
	} {
		t.Run(name, func(t *testing.T) {
			n := newPrivateNetwork(t)
			server := n.authority.Serve(t, greets, c.prepare(n))
			_, err := n.try("openapi: {url: %s/openapi.json}\n%s", server.URL, c.settings)
			Says(t, err, c.says)
			_, err = n.try("mcp: {url: %s/mcp}\n%s", server.URL, c.settings)
			Says(t, err, c.says)
			_, err = n.try("graphql: {url: %s/graphql}\n%s", server.URL, c.settings)
			Says(t, err, c.says)
			for _, tool := range []string{"read", "write"} {
				_, err = n.call(n.notes(server, c.settings), tool)
				Says(t, err, c.says)
				Equal(t, errors.Is(err, integration.ErrUnknown), false)
			}
		})
	}
}

func TestABadTLSRecordLeavesAWriteInDoubtOnlyAfterTheHandshake(t *testing.T) {
	n := newPrivateNetwork(t)
	answersInTheClear := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		raw := conn.(*tls.Conn).NetConn()
		_, _ = fmt.Fprint(raw, "HTTP/1.1 502 Bad Gateway\r\n\r\n")
		_ = raw.Close()
	})
	broken := n.authority.Serve(t, answersInTheClear, func(c *tls.Config) { c.NextProtos = []string{"http/1.1"} })
	_, err := n.call(n.notes(broken, withCertificate), "write")
	Equal(t, errors.Is(err, integration.ErrUnknown), true)

	plain := httptest.NewServer(greets)
	defer plain.Close()
	plain.URL = "https://" + hostOf(plain)
	_, err = n.call(n.notes(plain, withCertificate), "write")
	Says(t, err, "HTTP response to HTTPS client")
	Equal(t, errors.Is(err, integration.ErrUnknown), false)
}

func TestAWriteIsUnsentIfNoCipherIsShared(t *testing.T) {
	n := newPrivateNetwork(t)
	server := n.authority.Serve(t, greets, func(c *tls.Config) {
		c.MaxVersion = tls.VersionTLS12
		c.CipherSuites = []uint16{tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256} // The server's key is not RSA.
	})
	_, err := n.call(n.notes(server, withCertificate), "write")
	Says(t, err, "handshake failure")
	Equal(t, errors.Is(err, integration.ErrUnknown), false)
}

func TestAnAlertAfterTheHandshakeLeavesAWriteInDoubt(t *testing.T) {
	n := newPrivateNetwork(t)
	set := n.notes(n.authority.Serve(t, greets), "")
	// crypto/tls cannot be made to send an alert at will, so this gives the error that it makes of one.
	const accessDenied = tls.AlertError(49)
	n.opts.Transport = transport(func(*http.Request) (*http.Response, error) {
		return nil, &net.OpError{Op: "remote error", Err: accessDenied}
	})
	_, err := n.call(set, "write")
	Equal(t, errors.Is(err, integration.ErrUnknown), true)
}

func TestARefusalSaysThatTheCertificateWasNotOffered(t *testing.T) {
	n := newPrivateNetwork(t)
	server := n.authority.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
	}))
	n.store("KEY", n.client.KeyPEM, "api.example")
	_, err := n.call(n.notes(server, withCertificate), "read")
	Says(t, err, "403", "no client certificate was offered, since the secret KEY is bound to api.example")
	_, err = n.try("openapi: {url: %s/openapi.json}\n%s", server.URL, withCertificate)
	Says(t, err, "403", "no client certificate was offered")
}

func TestCertificatesAreReadHoweverTheyWereSaved(t *testing.T) {
	n := newPrivateNetwork(t)
	clean := n.authority.PEM + n.client.PEM
	utf16 := []byte("\xff\xfe")
	for _, b := range []byte(clean) {
		utf16 = append(utf16, b, 0)
	}
	for name, text := range map[string]string{
		"CRLF":          strings.ReplaceAll(clean, "\n", "\r\n"),
		"marks":         "\ufeff" + n.authority.PEM + "\ufeff" + n.client.PEM,
		"UTF-16":        string(utf16),
		"indented":      "  " + strings.ReplaceAll(clean, "\n", "\n  "),
		"with comments": "subject=Acme\n" + n.authority.PEM + "\n\n# Another\n" + strings.TrimSpace(n.client.PEM),
	} {
		n.files["ca.pem"].Data = []byte(text)
		set, err := n.try("openapi: {url: notes.json}\ntls: {ca: ca.pem}")
		if err != nil || set.TLS.CA != clean {
			t.Errorf("%s: %v", name, err)
		}
	}
	set, err := n.try("openapi: {url: notes.json}\ntls: {ca: %q}", clean)
	Must(t, err)
	Equal(t, set.TLS.CA, clean)
}

func TestAKeyIsReadHoweverItWasSaved(t *testing.T) {
	n := newPrivateNetwork(t)
	server := n.authority.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), requireCertificate)
	set := n.notes(server, withCertificate)
	key := n.client.KeyPEM
	for name, text := range map[string]string{
		"CRLF and a mark":     "\ufeff" + strings.ReplaceAll(key, "\n", "\r\n"),
		"indented":            "  " + strings.ReplaceAll(key, "\n", "\n  "),
		"on one line":         strings.ReplaceAll(key, "\n", `\n`),
		"after a certificate": n.client.PEM + "\ufeff" + key,
	} {
		n.store("KEY", text, hostOf(server))
		if _, err := n.call(set, "read"); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestBadTLSSettingsAreRefusedAndNoKeyIsQuoted(t *testing.T) {
	n := newPrivateNetwork(t)
	combined := n.client.PEM + n.client.KeyPEM
	keyLine := strings.Split(n.client.KeyPEM, "\n")[1]
	encoded := base64.StdEncoding.EncodeToString([]byte(n.client.KeyPEM))
	n.files["both.pem"] = &fstest.MapFile{Data: []byte(combined)}
	n.files["cut.pem"] = &fstest.MapFile{Data: []byte(n.authority.PEM + n.client.PEM[:200])}
	for settings, says := range map[string]string{
		"{ca: both.pem}": "tls.ca: the file both.pem holds a private key",
		"{certificate: both.pem, key: secret.KEY}":                         "tls.certificate: the file both.pem holds a private key",
		fmt.Sprintf("{ca: %q}", combined):                                  "tls.ca: holds a private key",
		fmt.Sprintf("{certificate: %q, key: secret.KEY}", combined):        "tls.certificate: holds a private key",
		fmt.Sprintf("{certificate: client.pem, key: %q}", n.client.KeyPEM): "tls.key: must name a stored secret",
		"{ca: " + encoded + "}":                                            "must hold whole PEM certificates",
		"{ca: cut.pem}":                                                    "must hold whole PEM certificates",
		"{ca: notes.json}":                                                 "must hold whole PEM certificates",
		"{ca: absent.pem}":                                                 "absent.pem",
		"{ca: 'http://ca.example/root.pem'}":                               "is not read over plain HTTP",
		"{certificate: client.pem}":                                        "tls.key: is required",
		"{key: secret.KEY}":                                                "needs certificate",
		"{insecure: true}":                                                 "insecure",
	} {
		_, err := n.try("openapi: {url: notes.json}\ntls: %s", settings)
		Says(t, err, says)
		Lacks(t, err.Error(), keyLine, encoded[:60])
		_, refused := errors.AsType[*integration.DefinitionError](err)
		Equal(t, refused, true)
	}
	_, err := toolspec.ParseSet(fmt.Appendf(nil, `{"formatVersion": 1, "integration": "acme", "tls": {"ca": %q}}`, combined))
	Says(t, err, "holds a private key")
}

// voids checks that a call which waits on one set cannot be sent with another, and that their diff names the field.
func voids(t *testing.T, before, after *toolspec.Set, field string) toolspec.Change {
	t.Helper()
	call, err := integration.Prepare(before, "write", nil)
	Must(t, err)
	_, err = integration.Send(t.Context(), after, call, integration.Options{Approved: call.Digest})
	if !errors.Is(err, integration.ErrChanged) {
		t.Errorf("after a change of %s: %v", field, err)
	}
	changes, err := toolspec.Diff(before, after)
	Must(t, err)
	for _, change := range changes {
		if change.Field == field && change.Impact == toolspec.Sensitive {
			return change
		}
	}
	t.Fatalf("no sensitive change of %s in %+v", field, changes)
	return toolspec.Change{}
}

func TestAChangeOfTLSVoidsAWaitingCall(t *testing.T) {
	n := newPrivateNetwork(t)
	server := n.authority.Serve(t, greets)
	plain := n.notes(server, "")
	Equal(t, plain.Digest(plain.Tool("write")), plain.Tool("write").Digest())
	Equal(t, savedText(t, n.notes(server, "tls: {}")), savedText(t, plain))

	before := n.notes(server, withCertificate)
	Holds(t, voids(t, plain, before, "tls.ca").New, "CN=Acme root, until ")
	voids(t, before, n.notes(server, "tls: {ca: ca.pem, certificate: client.pem, key: secret.OTHER}"), "tls.key")
	n.useClient(n.authority.Issue(t, "admin"))
	change := voids(t, before, n.notes(server, withCertificate), "tls.certificate")
	Holds(t, change.Old+change.New, "CN=robot", "CN=admin")
	Lacks(t, change.New, "BEGIN")
	n.files["ca.pem"].Data = []byte(NewAuthority(t, "Acme root").PEM)
	voids(t, before, n.notes(server, withCertificate), "tls.ca")
}
