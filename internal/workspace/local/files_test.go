package local_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/local"
)

func TestASourceThatIsTruncatedAfterItWasReadStillGenerates(t *testing.T) {
	name := filepath.Join(t.TempDir(), "api.json")
	text := `{"openapi":"3.0.3","x":"` + strings.Repeat("x", 2<<20) + `","paths":{"/a":{"get":{}}}}`
	Must(t, os.WriteFile(name, []byte(text), 0o600))
	opts := integration.Options{Files: local.Files(name)}
	source, err := integration.Open(t.Context(), name, "", opts)
	Must(t, err)
	Must(t, os.Truncate(name, 0))
	set, err := integration.Generate(t.Context(), source.Definition, opts)
	Must(t, err)
	Equal(t, Names(set), "get-a")
}
