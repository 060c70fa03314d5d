package cli_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/cli"
	"github.com/spotlight-tools/spotlight/internal/workspace/reserved"
)

// A new top-level word would hide an integration that someone has stored under that name.
func TestTheTopLevelWordsAreTheReservedOnes(t *testing.T) {
	t.Setenv("SPOTLIGHT_HOME", t.TempDir())
	var out strings.Builder
	if status := cli.Run(t.Context(), "", []string{"__complete", ""}, cli.Env{Out: &out, Err: io.Discard}); status != 0 {
		t.Fatalf("exit status %d", status)
	}
	words := []string{"version"} // kept for a command, though today it is a flag
	for line := range strings.Lines(out.String()) {
		if word, _, described := strings.Cut(line, "\t"); described {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	if !slices.Equal(words, reserved.Words()) {
		t.Errorf("the command has %v, and the reserved words are %v", words, reserved.Words())
	}
}
