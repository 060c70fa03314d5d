//go:build interop

package interop_test

import (
	"net/http"
	"testing"
)

// A vaultServer describes its mounts at /v1/sys/internal/specs/openapi, to those with a token. Its API is under /v1.
type vaultServer struct {
	realServer
	// token is the root token, which goes in X-Vault-Token.
	token string
}

// startVault starts Vault in memory, with a versioned key-value store mounted at secret/.
func startVault(t testing.TB) *vaultServer {
	t.Helper()
	address := unusedAddress(t)
	v := &vaultServer{token: "the-root-token-of-vault"}
	v.url = "http://" + address
	v.header = http.Header{"X-Vault-Token": {v.token}}
	cmd := serverCommand(t, t.TempDir(), "vault", "server", "-dev", "-dev-no-store-token",
		"-dev-root-token-id="+v.token, "-dev-listen-address="+address)
	v.start(t, cmd, "/v1/secret/config")
	return v
}
