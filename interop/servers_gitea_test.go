//go:build interop

package interop_test

import (
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// A giteaServer describes itself at /swagger.v1.json, and its API is under /api/v1.
type giteaServer struct {
	realServer
	// user is its administrator, and token is theirs, with every scope.
	user, password, token string
}

const giteaSettings = `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = %s
HTTP_PORT = %s
ROOT_URL = %s/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`

// startGitea starts an empty Gitea. moreSettings are further lines of its app.ini.
func startGitea(t testing.TB, moreSettings ...string) *giteaServer {
	t.Helper()
	dir := t.TempDir()
	address := unusedAddress(t)
	host, port, err := net.SplitHostPort(address)
	testkit.Must(t, err)
	g := &giteaServer{user: "keeper", password: "the-password-of-the-keeper"}
	g.url = "http://" + address
	settings := fmt.Sprintf(giteaSettings, host, port, g.url) + strings.Join(moreSettings, "\n")
	writeTree(t, dir, map[string][]byte{"custom/conf/app.ini": []byte(settings)})

	gitea := func(args ...string) *exec.Cmd {
		cmd := serverCommand(t, dir, "gitea", args...)
		cmd.Env = append(cmd.Env, "GITEA_WORK_DIR="+dir)
		return cmd
	}
	runToEnd(t, gitea("migrate"))
	said := runToEnd(t, gitea("admin", "user", "create", "--admin", "--username", g.user, "--password", g.password,
		"--email", g.user+"@example.com", "--must-change-password=false", "--access-token"))
	_, rest, found := strings.Cut(said, "Access token was successfully created... ")
	if !found {
		t.Fatalf("gitea gave no token: %s", said)
	}
	g.token, _, _ = strings.Cut(rest, "\n")
	g.header = http.Header{"Authorization": {"token " + g.token}}
	g.start(t, gitea("web"), "/api/v1/user")
	return g
}
