//go:build interop

package interop_test

import (
	"archive/tar"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// localCertificate names localhost too, which npm takes any address behind a proxy to be.
func localCertificate(t *testing.T) tls.Certificate {
	var selfSigned *testkit.KeyPair
	return selfSigned.Issue(t, "Acme", func(c *x509.Certificate) {
		c.DNSNames = []string{"localhost"}
		c.IsCA = true
		c.BasicConstraintsValid = true
	}).Certificate
}

// The server comes by npx from a registry on loopback, and tries Node's two clients, curl and Python.
func TestRealClientsReachTheirHostsThroughTheRunsProxy(t *testing.T) {
	const key = "sk-the-real-key-of-acme"
	scripts, err := filepath.Abs("_node")
	testkit.Must(t, err)
	mux := http.NewServeMux()
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "real=%t got=%s", r.Header.Get("Authorization") == "Bearer "+key, r.Header.Get("Authorization"))
	})
	const manifest = `"name": "acme-mcp", "version": "1.0.0", "bin": {"acme-mcp": "main.mjs"}`
	mux.HandleFunc("/acme-mcp", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"name": "acme-mcp", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {%s, "dist": {"tarball": "https://%s/acme.tgz"}}}}`, manifest, r.Host)
	})
	mux.HandleFunc("/acme.tgz", func(w http.ResponseWriter, _ *http.Request) {
		packed := gzip.NewWriter(w)
		archive := tar.NewWriter(packed)
		_ = archive.AddFS(fstest.MapFS{ // npx reports a broken one
			"package/package.json": {Data: []byte("{" + manifest + "}"), Mode: 0o644},
			"package/main.mjs":     {Data: fmt.Appendf(nil, "#!/usr/bin/env node\nimport %q;\n", filepath.Join(scripts, "acme-mcp.mjs")), Mode: 0o755},
		})
		_, _ = archive.Close(), packed.Close()
	})
	certificate := localCertificate(t)
	bound, other := httptest.NewUnstartedServer(mux), httptest.NewUnstartedServer(mux)
	for _, server := range []*httptest.Server{bound, other} {
		server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
		server.StartTLS()
		defer server.Close()
	}

	h := home{t, t.TempDir()}
	roots := filepath.Join(h.dir, "roots.pem")
	testkit.Must(t, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: bound.Certificate().Raw}), 0o600))
	run := func(input string, args ...string) string {
		var said strings.Builder
		cmd := h.command(args...)
		cmd.Dir, cmd.Stdin, cmd.Stderr = h.dir, strings.NewReader(input), &said
		cmd.Env = append(cmd.Env, "SSL_CERT_FILE="+roots, "NODE_EXTRA_CA_CERTS="+roots, "CURL_CA_BUNDLE=")
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v: %v\n%s", args, err, &said)
		}
		return string(out)
	}
	testkit.Must(t, os.WriteFile(filepath.Join(h.dir, "careful.yaml"), fmt.Appendf(nil, `key: careful
mcp_servers:
  - name: acme
    command: npx
    args: [-y, --registry, %q, --cache, %q, --fetch-retries=0, --no-audit, --no-update-notifier, acme-mcp]
    env: {ACME_KEY: secret.ACME}
`, other.URL, filepath.Join(h.dir, "npm")), 0o600))
	run(key, "secrets", "set", "ACME", "--host", bound.Listener.Addr().String())
	run(`{"openapi": "3.1.0", "paths": {"/": {"get": {}}}}`, "apply", "-", "--integration", "notes", "--base-url", other.URL)
	run("", "profile", "apply", "careful.yaml")
	run("", "stations", "set", "desk", "--tool", "notes", "--profile", "careful")

	var want string
	for _, answer := range []string{"real=true got=Bearer [secret]", "real=false got=Bearer STAND-IN"} {
		for _, client := range []string{"fetch", "https", "curl", "python"} {
			want += client + ": " + answer + "\n"
		}
	}
	testkit.Equal(t, run("", "run", "--station", "desk", "--", "node", filepath.Join(scripts, "acme-agent.mjs"), bound.URL+"/echo", other.URL+"/echo"), want)
}
