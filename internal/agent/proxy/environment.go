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

// proxyVariables returns the variables that send a program's requests to the proxy.
// Requests for loopback go directly, unless a secret is bound there.
func proxyVariables(proxy *url.URL, bindings []integration.Binding) map[string]string {
	direct := "localhost,127.0.0.1"
	if slices.ContainsFunc(bindings, isLoopback) {
		// Without this, Node would proxy again what a library sends to the proxy.
		direct = proxy.Host
	}
	values := map[string]string{"HTTPS_PROXY": proxy.String(), "HTTP_PROXY": proxy.String(), "NO_PROXY": direct}
	env := map[string]string{"NODE_USE_ENV_PROXY": "1"}
	// Programs differ on which letter case they read.
	for name, value := range values {
		env[name] = value
		env[strings.ToLower(name)] = value
	}
	return env
}

func isLoopback(binding integration.Binding) bool {
	names, _ := certificateNames(withoutPort(binding.Host))
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "localhost") })
}

// writeBundles writes files that add a certificate to what each kind of program
// trusts already, and returns the variables that name them.
func writeBundles(folder string, certificate []byte, getenv func(string) string) (map[string]string, error) {
	env := map[string]string{}
	// Variables that had the same bundle share the new one.
	extended := map[string]string{}
	for variable, original := range originalBundles(getenv) {
		if extended[original] == "" {
			file := filepath.Join(folder, fmt.Sprintf("%d.pem", len(extended)))
			if err := writeBundle(file, certificate, original); err != nil {
				return nil, fmt.Errorf("the certificates for %s: %w", variable, err)
			}
			extended[original] = file
		}
		env[variable] = extended[original]
	}
	return env, nil
}

// originalBundles returns the variables to set, each with the file of certificates that it must keep, or "".
func originalBundles(getenv func(string) string) map[string]string {
	bundles := map[string]string{}
	// These variables add to a program's roots.
	for _, name := range []string{"NODE_EXTRA_CA_CERTS", "DENO_CERT"} {
		bundles[name] = firstFile(getenv(name))
	}
	// These replace its roots, so with no roots to keep they would cut off every other host.
	replacing := []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "AWS_CA_BUNDLE"}
	roots := firstFile(
		getenv("SSL_CERT_FILE"),
		"/etc/ssl/certs/ca-certificates.crt",
		"/etc/pki/tls/certs/ca-bundle.crt",
		"/etc/ssl/ca-bundle.pem",
		"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
		"/etc/ssl/cert.pem",
		"/usr/local/etc/ssl/cert.pem",
	)
	for _, name := range replacing {
		if original := cmp.Or(firstFile(getenv(name)), roots); original != "" {
			bundles[name] = original
		}
	}
	return bundles
}

// writeBundle writes the certificate, and then those of the original bundle, if there is one.
func writeBundle(file string, certificate []byte, original string) error {
	bundle := certificate
	if original != "" {
		kept, err := os.ReadFile(original)
		if err != nil {
			return err
		}
		bundle = slices.Concat(certificate, kept)
	}
	return os.WriteFile(file, bundle, 0o600)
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
