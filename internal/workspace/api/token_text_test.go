package api_test

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestOnlyWholeTokensAreHidden(t *testing.T) {
	t.Parallel()
	expand := strings.NewReplacer("RANDOM", strings.Repeat("A2", 13), "MASK", redact.Mask).Replace
	for given, want := range map[string]string{
		"spotlight_api_RANDOM, spotlight_run_RANDOM.": "spotlight_api_MASK, spotlight_run_MASK.",
		"spotlight_spotlight_link_RANDOM":             "spotlight_spotlight_link_MASK",
		"spotlight_api_SHORT":                         "spotlight_api_SHORT",
		"spotlight_other_RANDOM":                      "spotlight_other_RANDOM",
	} {
		text := []byte(expand(given))
		testkit.Equal(t, string(api.HideTokens(text)), expand(want))
		testkit.Equal(t, api.HoldsToken(text), given != want)
	}
}
