package proxy

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
)

// pointAt returns the variables that send requests to a proxy: all but those for
// loopback, unless a secret is bound there. Programs differ on which case they read.
func pointAt(proxy *url.URL, bindings []integration.Binding) map[string]string {
	direct := "localhost,127.0.0.1"
	if slices.ContainsFunc(bindings, func(b integration.Binding) bool {
		names, _ := subject((&url.URL{Host: b.Host}).Hostname())
		return strings.HasSuffix(strings.Join(names, ""), "localhost")
	}) {
		direct = proxy.Host // or Node would proxy again what a library sends to the proxy
	}
	env := map[string]string{"NODE_USE_ENV_PROXY": "1"}
	for name, value := range map[string]string{"HTTPS_PROXY": proxy.String(), "HTTP_PROXY": proxy.String(), "NO_PROXY": direct} {
		env[name], env[strings.ToLower(name)] = value, value
	}
	return env
}

// trust writes bundles that add a certificate to what each kind of program trusts
// already, and returns the variables that name them.
func trust(folder string, certificate []byte, getenv func(string) string) (map[string]string, error) {
	roots := cmp.Or(firstFile(getenv("SSL_CERT_FILE")), firstFile(
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
		"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem", "/usr/local/etc/ssl/cert.pem",
	))
	bases := map[string]string{}
	for _, name := range [...]string{"NODE_EXTRA_CA_CERTS", "DENO_CERT"} { // these add to the program's roots
		bases[name] = firstFile(getenv(name))
	}
	for _, name := range [...]string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "AWS_CA_BUNDLE"} {
		// These replace them, so with no roots to keep they would cut off every other host.
		if base := cmp.Or(firstFile(getenv(name)), roots); base != "" {
			bases[name] = base
		}
	}
	env, written := map[string]string{}, map[string]string{}
	for name, base := range bases {
		if written[base] == "" {
			var kept []byte
			var err error
			if base != "" {
				kept, err = os.ReadFile(base)
			}
			if written[base] = filepath.Join(folder, fmt.Sprintf("%d.pem", len(written))); err == nil {
				err = os.WriteFile(written[base], slices.Concat(certificate, kept), 0o600)
			}
			if err != nil {
				return nil, fmt.Errorf("the certificates for %s: %w", name, err)
			}
		}
		env[name] = written[base]
	}
	return env, nil
}

// firstFile returns the first of the paths that is a file, or "".
func firstFile(paths ...string) string {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}
