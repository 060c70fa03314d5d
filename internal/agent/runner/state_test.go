package runner

import (
	"path/filepath"
	"testing"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestRunsAtOnceGetFoldersOfTheirOwn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	claim := func(want string) *stateDir {
		t.Helper()
		state, err := claimState(dir)
		testkit.Must(t, err)
		t.Cleanup(state.release)
		testkit.Equal(t, state.path, filepath.Join(dir, harness.StateFolder, want))
		return state
	}
	first := claim("")
	testkit.Must(t, first.write(harness.ClaudeSettings, []byte("{}")))
	claim("2")
	testkit.Equal(t, exists(first.pathOf(harness.ClaudeSettings)), true)

	first.release()
	next := claim("")
	testkit.Equal(t, exists(next.pathOf(harness.ClaudeSettings)), false)
}
