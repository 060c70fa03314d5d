//go:build interop

package interop_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// harnessProgram returns the absolute path of the real "claude" or "codex". Packages are
// installed without their scripts, so it is the one in the platform's own package.
func harnessProgram(t testing.TB, name string) string {
	t.Helper()
	pattern := map[string]string{"claude": "@anthropic-ai/claude-code-*/claude", "codex": "@openai/codex-*/vendor/*/bin/codex"}[name]
	modules, err := filepath.Abs("_node/node_modules")
	if err != nil {
		t.Fatal(err)
	}
	found, _ := filepath.Glob(filepath.Join(modules, pattern))
	if len(found) == 0 {
		t.Fatalf("%s is not installed; run make interop", name)
	}
	return found[0]
}

// offlineEnv is a whole environment for a harness, with a throw-away home and no sign-in.
func offlineEnv(t testing.TB) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1"}
}

// harnessCommand runs the real "claude" or "codex" in an empty folder, in offlineEnv.
func harnessCommand(t testing.TB, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), harnessProgram(t, name), args...)
	cmd.Dir, cmd.Env = t.TempDir(), offlineEnv(t)
	return cmd
}
