package heap

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAShortCommandsSourcesCount(t *testing.T) {
	file := filepath.Join(t.TempDir(), "api.json")
	if err := os.WriteFile(file, make([]byte, 100), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := expectedHeap([]string{"generate", file, "missing", "-o", file}); got != 300 {
		t.Errorf("got %d bytes, want 300", got)
	}
	if !runsLong([]string{"serve"}) || runsLong([]string{"generate", "serve"}) || runsLong(nil) {
		t.Error("only the first word says whether a command runs long")
	}
}
