package reserved_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/internal/workspace/reserved"
)

func TestOnlyAWholeWordIsRefused(t *testing.T) {
	for id, refused := range map[string]bool{"inbox": true, "version": true, "inboxapi": false, "call": false} {
		if err := reserved.Check(id); (err != nil) != refused {
			t.Errorf("Check(%q) = %v", id, err)
		}
	}
}
