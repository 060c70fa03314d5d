//go:build interop

package interop_test

import (
	"bufio"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// An operator runs the command in a folder, with an embedded workspace or a server.
type operator struct {
	*testing.T
	dir string
	env []string
}

func newOperator(t *testing.T) *operator {
	return &operator{T: t, dir: t.TempDir(), env: []string{"SPOTLIGHT_HOME=" + t.TempDir()}}
}

func newOperatorWithServer(t *testing.T) *operator {
	address, token := serveWorkspace(t)
	d := newOperator(t)
	d.env = append(d.env, "SPOTLIGHT_URL="+address, "SPOTLIGHT_TOKEN="+token(api.Scopes()...))
	return d
}

func (d *operator) command(args string) *exec.Cmd {
	cmd := exec.CommandContext(d.Context(), binary, strings.Fields(args)...)
	cmd.Dir = d.dir
	cmd.Env = d.env
	return cmd
}

// run returns all that the command wrote.
func (d *operator) run(status int, input, args string) string {
	d.Helper()
	cmd := d.command(args)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		d.Fatalf("%s: %v; want exit status %d\n%s", args, err, status, out)
	}
	return string(out)
}

// hold makes a call that waits, and returns its ID.
func (d *operator) hold(args string) string {
	d.Helper()
	out, _ := d.command(args + " --intent Testing.").Output()
	var call api.Call
	if err := json.Unmarshal(out, &call); err != nil || call.State != api.Waiting {
		d.Fatalf("%s does not wait: %v\n%s", args, err, out)
	}
	return call.ID
}

func (d *operator) write(name, text string) {
	writeTree(d, d.dir, map[string][]byte{name: []byte(text)})
}

func contentOf(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	return string(data)
}

func TestKubernetesByAClientCertificate(t *testing.T) {
	t.Parallel()
	k := startKubernetes(t)
	source := fmt.Sprintf("integration: kube\nopenapi: {url: %s/openapi/v2, baseUrl: %[1]s, "+
		"tools: {include: ['*namespaced-config-map']}}\n", k.url)
	for name, d := range map[string]*operator{"embedded": newOperator(t), "served": newOperatorWithServer(t)} {
		d.write("kube.yaml", source)
		testkit.Holds(t, d.run(1, "", "apply kube.yaml"), "unknown authority", "set tls.ca")

		d.write("pki/client.crt", contentOf(t, k.certificateFile))
		d.write("kube.yaml", source+"tls: {ca: "+k.authorityFile+", certificate: pki/client.crt, key: secret.KUBE}")
		testkit.Holds(t, d.run(1, "", "apply kube.yaml"), "no client certificate was offered", "secrets set KUBE")
		d.run(0, contentOf(t, k.keyFile), "secrets set KUBE --host 127.0.0.1")
		testkit.Holds(t, d.run(1, "", "generate kube.yaml"), "apply --dry-run does")
		testkit.Lacks(t, d.run(0, "", "apply kube.yaml"), "--secret")
		testkit.Must(t, os.RemoveAll(filepath.Join(d.dir, "pki")))

		id := d.hold(`kube create-core-v1-namespaced-config-map --namespace default --metadata {"name":"` + name + `"}`)
		d.run(0, "", "inbox approve "+id)
		testkit.Holds(t, k.get(t, "/api/v1/namespaces/default/configmaps"), `"name":"`+name+`"`)
		const list = "kube list-core-v1-namespaced-config-map --namespace default"
		testkit.Holds(t, d.run(0, "", list), name)

		d.run(0, contentOf(t, k.keyFile), "secrets set KUBE --host kube.example")
		testkit.Holds(t, d.run(1, "", list), "403", "the secret KUBE is bound to kube.example")
	}
}

const oidcSecret = "the secret+of/a:client"

// An oidcServer is an API whose tokens come from oidc-provider. Both have an authority of their own.
type oidcServer struct {
	realServer
	issuer, authority string
	// keys holds the private key of each client that has one.
	keys map[string]string
}

func startOIDC(t testing.TB) *oidcServer {
	authority := testkit.NewAuthority(t, "authority")
	server := authority.Issue(t, "server")
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	testkit.Must(t, err)
	o := &oidcServer{issuer: "https://" + unusedAddress(t), authority: authority.PEM}
	o.url = "https://" + unusedAddress(t)
	o.keys = map[string]string{"rsa": testkit.KeyPEM(t, rsaKey), "ec": authority.Issue(t, "ec").KeyPEM}
	dir := t.TempDir()
	writeTree(t, dir, map[string][]byte{
		"server.crt": []byte(server.PEM), "server.key": []byte(server.KeyPEM),
		"rsa.key": []byte(o.keys["rsa"]), "ec.key": []byte(o.keys["ec"]),
	})
	roots := x509.NewCertPool()
	roots.AddCert(authority.Leaf)
	o.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	port := func(origin string) string {
		_, port, _ := net.SplitHostPort(strings.TrimPrefix(origin, "https://"))
		return port
	}
	o.start(t, node(t, "oidc.mjs", dir, port(o.issuer), port(o.url)), "/log")
	return o
}

type oidcLog struct {
	Granted          []string
	Revoked, Written int
	Token            string
}

func (o *oidcServer) log(t testing.TB) (log oidcLog) {
	testkit.Must(t, json.Unmarshal([]byte(o.get(t, "/log")), &log))
	return log
}

// revoke ends the token that the API took last, at the provider's own endpoint.
func (o *oidcServer) revoke(t testing.TB) {
	form := url.Values{"token": {o.log(t).Token}, "client_id": {"basic"}, "client_secret": {oidcSecret}}
	resp, err := o.client.PostForm(o.issuer+"/token/revocation", form)
	testkit.Must(t, err)
	testkit.Must(t, resp.Body.Close())
	testkit.Equal(t, resp.StatusCode, http.StatusOK)
}

func (o *oidcServer) apply(d *operator, oauth2 string) string {
	d.write("ca.pem", o.authority)
	d.write("notes.yaml", fmt.Sprintf("integration: notes\ntls: {ca: ca.pem}\n"+
		"connection: {oauth2: {scopes: [notes.read, notes.write], %s}}\n"+
		"openapi: {url: %s/openapi.json, auth: {oauth2: {connection: true}}}", oauth2, o.url))
	return d.run(0, "", "apply notes.yaml")
}

// grant applies the API with client credentials, and a secret that is bound to its two hosts.
func (o *oidcServer) grant(d *operator, secret, client string) string {
	d.run(0, secret, strings.ReplaceAll("secrets set CLIENT --host "+o.issuer+" --host "+o.url, "https://", ""))
	return o.apply(d, fmt.Sprintf("grant: client_credentials, token: %s/token, resource: %q, %s", o.issuer, o.url, client))
}

func TestOIDCProviderTakesEachKindOfClient(t *testing.T) {
	t.Parallel()
	o, d := startOIDC(t), newOperator(t)
	for _, c := range []struct{ id, secret, settings string }{
		{"basic", oidcSecret, "clientSecret: secret.CLIENT"},
		{"rsa", o.keys["rsa"], "assertion: {key: secret.CLIENT, keyId: rsa-1}"},
		{"rsa", o.keys["rsa"], "assertion: {key: secret.CLIENT, algorithm: PS256, audience: " + o.issuer + "}"},
		{"ec", o.keys["ec"], "assertion: {key: secret.CLIENT, keyId: ec-1}"},
	} {
		testkit.Lacks(t, o.grant(d, c.secret, "clientId: "+c.id+", "+c.settings), "spotlight connect")
		testkit.Holds(t, d.run(0, "", "notes read"), c.id+" may notes.read notes.write, with [secret]")
	}
	testkit.Holds(t, d.run(1, "", "connect notes"), "notes needs no connecting")

	d.run(0, o.keys["rsa"], "secrets set CLIENT --host 127.0.0.1")
	testkit.Holds(t, d.run(1, "", "notes read"), "the token endpoint", "invalid_client")
}

func TestOIDCProviderExpiresAndRevokesTokens(t *testing.T) {
	t.Parallel()
	o, d := startOIDC(t), newOperatorWithServer(t)
	o.grant(d, oidcSecret, "clientId: brief, clientSecret: secret.CLIENT")
	d.run(0, "", "notes read")
	id := d.hold("notes write")
	before := o.log(t)
	time.Sleep(3500 * time.Millisecond)
	o.header = http.Header{"Authorization": {"Bearer " + before.Token}}
	status, _, _ := o.try(t, http.MethodGet, "/notes", "")
	testkit.Equal(t, status, http.StatusUnauthorized)
	testkit.Holds(t, d.run(0, "", "inbox approve "+id), "brief may")
	testkit.Equal(t, len(o.log(t).Granted), len(before.Granted)+1)

	o.grant(d, oidcSecret, "clientId: basic, clientSecret: secret.CLIENT")
	granted := len(o.log(t).Granted)
	d.run(0, "", "notes read")
	testkit.Equal(t, len(o.log(t).Granted), granted)
	o.revoke(t)
	d.run(0, "", "notes read")
	testkit.Equal(t, len(o.log(t).Granted), granted+1)

	o.revoke(t)
	testkit.Holds(t, d.run(1, "", "inbox approve "+d.hold("notes write")), "401", "never sent twice")
	testkit.Equal(t, o.log(t).Written, 1)
	d.run(0, "", "inbox approve "+d.hold("notes write"))
	testkit.Equal(t, o.log(t).Written, 2)
	testkit.Lacks(t, d.run(0, "", "journal"), o.log(t).Token, oidcSecret)
}

func TestOIDCProviderConnectsAnAccountOnAPrivateNetwork(t *testing.T) {
	t.Parallel()
	o, d := startOIDC(t), newOperator(t)
	endpoints := fmt.Sprintf("authorize: %s/auth, token: %[1]s/token, revocation: %[1]s/token/revocation", o.issuer)
	testkit.Holds(t, o.apply(d, endpoints+", clientId: person, resource: "+o.url), "spotlight connect notes")
	connect := d.command("connect notes --no-browser --port 0")
	said, err := connect.StderrPipe()
	testkit.Must(t, err)
	testkit.Must(t, connect.Start())
	browser := *o.client
	browser.Jar, _ = cookiejar.New(nil) // It cannot fail.
	var all strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(said, &all)); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), o.issuer) {
			resp, err := browser.Get(lines.Text())
			testkit.Must(t, err)
			testkit.Must(t, resp.Body.Close())
			testkit.Equal(t, resp.StatusCode, http.StatusOK)
		}
	}
	if err := connect.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &all)
	}
	time.Sleep(3 * time.Second)
	testkit.Holds(t, d.run(0, "", "notes read"), "person may")
	testkit.Holds(t, fmt.Sprint(o.log(t).Granted), "authorization_code refresh_token")
	d.run(0, "", "integrations remove notes")
	testkit.Equal(t, o.log(t).Revoked, 1)
}

const tfPrivate = `
variable "key" { ephemeral = true }

resource "spotlight_secret" "client" {
  team_id          = data.spotlight_team.core.id
  name             = "CLIENT"
  bindings         = [{ host = "127.0.0.1" }]
  value_wo         = var.key
  value_wo_version = 1
}

resource "spotlight_integration" "notes" {
  team_id = data.spotlight_team.core.id
  definition = {
    integration = "notes"
    tls         = { ca = "ca.pem" }
    connection = {
      oauth2 = {
        grant     = "client_credentials"
        token     = "ISSUER/token"
        resource  = "SERVER"
        scopes    = ["notes.read"]
        clientId  = "ec"
        assertion = { key = "secret.${spotlight_secret.client.name}" }
      }
    }
    openapi = { url = "SERVER/openapi.json", auth = { oauth2 = { connection = true } } }
  }
}
`

func TestTerraformWithAGrantOnAPrivateNetwork(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		o := startOIDC(p)
		address, token := serveWorkspace(p)
		p.env = append(p.env, "TF_VAR_key="+o.keys["ec"], "SPOTLIGHT_URL="+address, "SPOTLIGHT_TOKEN="+token(api.Scopes()...))
		p.write("ca.pem", o.authority)
		p.configure(tfTeam+tfPrivate, "ISSUER", o.issuer, "SERVER", o.url)
		p.run(0, "apply -auto-approve", "2 added", "!must connect")
		p.run(0, "plan -detailed-exitcode", "!must connect")
		p.spotlight(0, "notes read", "ec may notes.read, with [secret]")

		p.write("ca.pem", o.authority+testkit.NewAuthority(p, "another").PEM)
		p.run(2, "plan -detailed-exitcode", "tls.ca", "and 1 more")
		p.configure(tfTeam+tfPrivate, "ISSUER", o.issuer, "SERVER", o.url, "notes.read", "notes.write")
		p.run(0, "apply -auto-approve", "connection.oauth2.scopes", "1 changed")
		p.run(0, "plan -detailed-exitcode")
	})
}
