//go:build interop

package interop_test

import (
	"strings"
	"testing"
)

func TestInboxSendsWhatWasMeantInChromium(t *testing.T) {
	g := readSteps(t, "../docs/guides/getting-started.md")
	// The script serves the API itself, on a port of its own choosing.
	g.start("serve", "spotlight serve --allow-host 127.0.0.1 --listen "+strings.TrimPrefix(g.url, "http://"), "code=")
	token := strings.TrimSpace(g.sh("spotlight serve token 2>/dev/null"))
	g.env = append(g.env, "SPOTLIGHT_URL="+g.url, "SPOTLIGHT_TOKEN="+token)
	t.Log(g.sh(`node interop/_node/meant.mjs "$(command -v chromium)" "$@"`, *screenshots))
}

func TestSigningInInChromium(t *testing.T) {
	t.Parallel()
	newSite(t, "").inChromium("sign-in.mjs")
}
