//go:build interop

package interop_test

import "testing"

func TestOverseeingAgentsInChromium(t *testing.T) {
	t.Parallel()
	newSite(t, "").inChromium("oversee.mjs")
}
