package reserved_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/reserved"
)

func TestOnlyTheCommandsOwnWordsAreRefused(t *testing.T) {
	testkit.Says(t, reserved.CheckID("inbox"), `"inbox" is a word that the spotlight command uses`)
	testkit.Must(t, reserved.CheckID("inboxes"))
}
