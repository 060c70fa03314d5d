package heap

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyTheFirstWordSaysWhetherACommandRunsLong(t *testing.T) {
	if !runsLong([]string{"serve"}) || runsLong([]string{"generate", "serve"}) || runsLong(nil) {
		t.Error("want serve alone to run long")
	}
}

func TestTheExpectedUseFollowsTheLargestFileAndFitsTheBlock(t *testing.T) {
	sized := func(size int64) string {
		name := filepath.Join(t.TempDir(), "api.json")
		if err := errors.Join(os.WriteFile(name, nil, 0o600), os.Truncate(name, size)); err != nil {
			t.Fatal(err)
		}
		return name
	}
	none := expectedUse([]string{"generate", "missing.json", t.TempDir()})
	small := expectedUse([]string{"generate", sized(1 << 20)})
	huge := expectedUse([]string{"generate", sized(1 << 20), sized(2 * reserved)})
	if none >= small || small >= huge || huge != reserved {
		t.Errorf("got %d, %d and %d, want them to rise to %d", none, small, huge, reserved)
	}
}
