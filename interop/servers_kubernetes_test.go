//go:build interop

package interop_test

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// A kubernetesServer is kube-apiserver, with no nodes and no controllers. It describes itself at /openapi/v2.
type kubernetesServer struct {
	realServer
	// authorityFile holds the PEM of the authority that signed the server's certificate and the client's.
	authorityFile string
	// The client certificate and the bearer token may each do anything.
	certificateFile, keyFile, token string
}

// startKubernetes starts kube-apiserver on an etcd of its own.
func startKubernetes(t testing.TB) *kubernetesServer {
	t.Helper()
	dir := t.TempDir()
	address := unusedAddress(t)
	host, port, err := net.SplitHostPort(address)
	testkit.Must(t, err)
	k := &kubernetesServer{
		authorityFile:   filepath.Join(dir, "authority.crt"),
		certificateFile: filepath.Join(dir, "client.crt"),
		keyFile:         filepath.Join(dir, "client.key"),
		token:           "the-bearer-token-of-kubernetes",
	}
	k.url = "https://" + address
	k.header = http.Header{"Authorization": {"Bearer " + k.token}}

	authority := testkit.NewAuthority(t, "authority")
	server := authority.Issue(t, "server")
	client := authority.Issue(t, "certificate-holder", func(c *x509.Certificate) {
		c.Subject.Organization = []string{"system:masters"}
	})
	writeTree(t, dir, map[string][]byte{
		"authority.crt": []byte(authority.PEM),
		"server.crt":    []byte(server.PEM),
		"server.key":    []byte(server.KeyPEM),
		"client.crt":    []byte(client.PEM),
		"client.key":    []byte(client.KeyPEM),
		"tokens.csv":    []byte(k.token + ",token-holder,1,system:masters\n"),
	})
	roots := x509.NewCertPool()
	roots.AddCert(authority.Leaf)
	k.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}

	cmd := serverCommand(t, dir, "kube-apiserver", "--etcd-servers", startEtcd(t),
		"--bind-address", host, "--advertise-address", host, "--secure-port", port,
		"--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "10.0.0.0/24",
		"--tls-cert-file", "server.crt", "--tls-private-key-file", "server.key",
		"--client-ca-file", "authority.crt", "--token-auth-file", "tokens.csv",
		"--service-account-key-file", "server.crt", "--service-account-signing-key-file", "server.key",
		"--service-account-issuer", k.url,
		"--authorization-mode", "RBAC", "--disable-admission-plugins", "ServiceAccount")
	k.start(t, cmd, "/api/v1/namespaces/default")
	return k
}

// startEtcd returns the URL for its clients.
func startEtcd(t testing.TB) string {
	t.Helper()
	etcd := &realServer{url: "http://" + unusedAddress(t)}
	peers := "http://" + unusedAddress(t)
	cmd := serverCommand(t, t.TempDir(), "etcd", "--data-dir", "data",
		"--listen-client-urls", etcd.url, "--advertise-client-urls", etcd.url,
		"--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers, "--initial-cluster", "default="+peers)
	etcd.start(t, cmd, "/health")
	return etcd.url
}
