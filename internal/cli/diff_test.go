package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/cli"
)

func TestDiffKeepsAHeaderFromASecondOrigin(t *testing.T) {
	t.Parallel()
	args := []string{"diff", "--header", "Authorization: Bearer s3cr3t"}
	for range 2 {
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }))
		defer server.Close()
		args = append(args, server.URL+"/api.yaml")
	}
	var out strings.Builder
	if status := cli.Run(t.Context(), "", args, cli.Env{Out: &out, Err: &out}); status != 2 || !strings.Contains(out.String(), "one origin alone") {
		t.Errorf("status %d: %s", status, &out)
	}
}

func TestDiffFitsInAComment(t *testing.T) {
	t.Parallel()
	args := []string{"diff", "--format", "markdown"}
	for _, tools := range []int{1, 3000} {
		text := "openapi: 3.1.0\npaths:\n"
		for i := range tools {
			text += fmt.Sprintf("  /things%d: {delete: {}}\n", i)
		}
		path := filepath.Join(t.TempDir(), "api.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, path)
	}
	var out strings.Builder
	status := cli.Run(t.Context(), "", args, cli.Env{Out: &out, Err: &out})
	if text := out.String(); status != 1 || len(text) > 65_536 || !strings.Contains(text, "2,999 tools added") || !strings.Contains(text, "more changes") {
		t.Errorf("status %d, and %d bytes that start %.200q", status, len(text), text)
	}
}
