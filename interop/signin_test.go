//go:build interop

package interop_test

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// applyWithKey runs an apply whose standard input is the key, and returns all that it prints.
func (h home) applyWithKey(key string, args ...string) string {
	h.Helper()
	cmd := h.command(append([]string{"apply", "--format", "table"}, args...)...)
	cmd.Stdin = strings.NewReader(key + "\n")
	said, err := cmd.CombinedOutput()
	if err != nil || strings.Contains(string(said), key) {
		h.Fatalf("apply %v: %v\n%s", args, err, said)
	}
	return string(said)
}

// approveLatest approves the call that was made last, and returns its answer.
func (h home) approveLatest() string {
	h.Helper()
	for _, call := range h.journal() {
		if !call.State.Ended() {
			return string(h.run(0, "inbox", "approve", call.ID))
		}
	}
	h.Fatal("no call waits")
	return ""
}

func TestGiteaFromAURLWithASecret(t *testing.T) {
	gitea := startGitea(t)
	h := home{TB: t, dir: t.TempDir()}
	description := gitea.url + "/swagger.v1.json"

	said, err := h.command("apply", description).CombinedOutput()
	testkit.Must(t, err)
	testkit.Holds(t, string(said), "run: spotlight apply "+description+" --secret GITEA_KEY\n")

	// Of its seven schemes, one is a key that is in force.
	testkit.Holds(t, h.applyWithKey(gitea.token, description, "--secret", "GITEA_KEY"), "Authorization: token [secret]")
	h.run(3, "gitea", "create-current-user-repo", "--name", "by-token")
	h.approveLatest()
	testkit.Holds(t, gitea.get(t, "/api/v1/user/repos"), `"by-token"`)

	h.applyWithKey(gitea.password, description, "--secret", "PASSWORD", "--user", gitea.user)
	// Gitea lists a user's tokens only to their password.
	testkit.Holds(t, string(h.run(0, "gitea", "user-get-tokens", "--username", gitea.user)), "token_last_eight")
}

func TestVaultFromAURLWithASecret(t *testing.T) {
	vault := startVault(t)
	description := vault.url + "/v1/sys/internal/specs/openapi"
	// Vault declares no scheme, and describes nothing to a reader with no token. It takes one in either header.
	for name, flags := range map[string][]string{"bearer": nil, "own": {"--scheme", "header:X-Vault-Token"}} {
		h := home{TB: t, dir: t.TempDir()}
		args := []string{description, "--integration", "vault", "--base-url", vault.url + "/v1", "--secret", "TOKEN"}
		h.applyWithKey(vault.token, append(args, flags...)...)
		h.run(3, "vault", "policies-write-acl-policy", "--name", name, "--policy", `path "a" {capabilities = ["read"]}`)
		h.approveLatest()
		testkit.Holds(t, vault.get(t, "/v1/sys/policies/acl/"+name), "capabilities")

		// This answer is the token itself.
		own := string(h.run(0, "vault", "token-look-up-self"))
		testkit.Holds(t, own, `"id":"[secret]"`)
	}
}
