//go:build interop

package interop_test

import (
	"os"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestAContainersLogGetsNoSignInLink(t *testing.T) {
	t.Parallel()
	h := home{TB: t, dir: t.TempDir()}
	address := unusedAddress(t)
	asFirstProcess := []string{"--user", "--map-root-user", "--pid", "--fork", binary, "serve", "--listen", address}
	cmd := serverCommand(t, h.dir, "unshare", asFirstProcess...)
	cmd.Env = h.command().Env
	startKillable(t, cmd, address, "/healthz")

	var logged []byte
	eventuallyTrue(t, "the server's greeting", func() bool {
		logged, _ = os.ReadFile(cmd.Stdout.(*os.File).Name())
		return strings.Contains(string(logged), "Serving at")
	})
	testkit.Holds(t, string(logged), "run spotlight serve link")
	testkit.Equal(t, strings.Contains(string(logged), "code="), false)
	testkit.Holds(t, string(h.run(0, "serve", "link")), "code=")
}
