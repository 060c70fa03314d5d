package heap

import "testing"

func TestOnlyTheFirstWordSaysWhetherACommandRunsLong(t *testing.T) {
	if !runsLong([]string{"serve"}) || runsLong([]string{"generate", "serve"}) || runsLong(nil) {
		t.Error("want serve alone to run long")
	}
}
