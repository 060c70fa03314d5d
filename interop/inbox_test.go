//go:build interop

package interop_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestInboxSendsWhatWasMeantInChromium(t *testing.T) {
	t.Parallel()
	newSite(t, "").inChromium("meant.mjs")
}

func TestSigningInInChromium(t *testing.T) {
	t.Parallel()
	newSite(t, "").inChromium("sign-in.mjs")
}

func TestABusyInboxInChromium(t *testing.T) {
	t.Parallel()
	newSite(t, "").inChromium("busy-inbox.mjs")
}

func TestARaceAcrossTwoServersInChromium(t *testing.T) {
	t.Parallel()
	postgresURL(t) // fails the test if there is none
	s := newSite(t, testkit.Postgres(t, t.TempDir()))
	s.addServer()
	s.inChromium("race.mjs")
}
