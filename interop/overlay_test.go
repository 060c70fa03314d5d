//go:build interop

package interop_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// Whichever program applies the overlay, the tools must be the same.
func TestOverlaysAgreeWithOpenAPIFormat(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	description := filepath.Join(dir, "github.json")
	testkit.Must(t, os.WriteFile(description, read(t, "large/github.json.gz"), 0o600))
	overlay, err := filepath.Abs("testdata/github.overlay.yaml")
	testkit.Must(t, err)
	theirs := filepath.Join(dir, "overlaid.json")
	format := node(t, "node_modules/.bin/openapi-format", description, "--overlayFile", overlay, "--no-sort", "--no-bundle", "-o", theirs)
	if out, err := format.CombinedOutput(); err != nil {
		t.Fatalf("openapi-format: %v\n%s", err, out)
	}

	tools := func(args ...string) string {
		out, err := exec.CommandContext(t.Context(), binary, append([]string{"generate", "--integration", "github", "--format", "mcp"}, args...)...).Output()
		testkit.Must(t, err)
		return string(out)
	}
	ours := tools(description, "--overlay", overlay)
	testkit.Holds(t, ours, "Lists what is stored.", `"shelf"`, "A count.")
	if ours != tools(theirs) {
		t.Error("the tools differ from those of the description that openapi-format wrote")
	}
}
