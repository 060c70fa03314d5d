//go:build interop

package interop_test

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// A site is a new workspace, served over HTTPS for the scripts that import _node/browser.mjs.
type site struct {
	t   *testing.T
	dir string
	// database is the URL of a PostgreSQL, or empty for SQLite.
	database string
	client   *http.Client
	// urls has the origin of each server.
	urls []string
}

// newSite starts the workspace's first server.
func newSite(t *testing.T, database string) *site {
	authority := testkit.NewAuthority(t, "authority")
	server := authority.Issue(t, "spotlight")
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM([]byte(authority.PEM))
	s := &site{
		t:        t,
		dir:      t.TempDir(),
		database: database,
		client:   &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}},
	}
	for name, content := range map[string]string{"ca.pem": authority.PEM, "cert.pem": server.PEM, "key.pem": server.KeyPEM} {
		testkit.Must(t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
	}
	s.addServer()
	return s
}

// command runs spotlight under the servers' own account.
func (s *site) command(args ...string) *exec.Cmd {
	cmd := serverCommand(s.t, s.dir, binary, args...)
	cmd.Env = append(cmd.Env,
		"SPOTLIGHT_HOME="+filepath.Join(s.dir, "server"),
		"SPOTLIGHT_DATABASE="+s.database,
		"SPOTLIGHT_KEY=a key for the tests of the pages alone")
	return cmd
}

// addServer starts another server of the same workspace.
func (s *site) addServer() {
	address := unusedAddress(s.t)
	server := &realServer{url: "https://" + address, client: s.client}
	serve := s.command("serve", "--listen", address, "--url", server.url,
		"--tls-cert", "cert.pem", "--tls-key", "key.pem", "--allow-host", "127.0.0.1")
	server.start(s.t, serve, "/sign-in")
	s.urls = append(s.urls, server.url)
}

// chromium returns the path of Chromium's headless shell. It has the same engine as the whole browser,
// which spends most of a test's time on windows that no one sees.
func chromium(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath("chromium-headless-shell")
	testkit.Must(t, err)
	return path
}

// inChromium runs a script of _node, whose commands and requests are the owner's.
func (s *site) inChromium(script string) {
	s.t.Helper()
	token := strings.TrimSpace(runToEnd(s.t, s.command("serve", "token")))
	authority := filepath.Join(s.dir, "ca.pem")
	cmd := node(s.t, "--test-reporter=spec", "--test-name-pattern="+cmp.Or(os.Getenv("CHECKS"), "."), script)
	cmd.Env = append(os.Environ(),
		"CHROMIUM="+chromium(s.t),
		"SPOTLIGHT="+binary,
		"SCREENSHOTS="+*screenshots,
		"ORIGINS="+strings.Join(s.urls, " "),
		"SPOTLIGHT_HOME="+filepath.Join(s.dir, "person"),
		"SPOTLIGHT_URL="+s.urls[0],
		"SPOTLIGHT_TOKEN="+token,
		"NODE_EXTRA_CA_CERTS="+authority,
		"SSL_CERT_FILE="+authority)
	out, err := cmd.CombinedOutput()
	s.t.Logf("%s", out)
	testkit.Must(s.t, err)
}
