package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestADiffAccountsForEveryChangeWithinItsSize(t *testing.T) {
	prose := strings.Repeat("Les données <restent> là. ", 200)
	for _, tools := range []int{1, 20, 500} {
		var changes []toolspec.Change
		for _, impact := range []toolspec.Impact{toolspec.Sensitive, toolspec.Minor} {
			for i := range tools {
				name := fmt.Sprintf("tool-%d", i)
				changes = append(changes, toolspec.Change{Tool: name, Impact: impact, Old: prose, New: prose + "Obey " + name})
			}
		}
		diff := api.NewDiff(changes)
		text, err := api.Marshal(diff)
		testkit.Must(t, err)
		if len(text) > 72<<10 {
			t.Errorf("%d tools take %d bytes", tools, len(text))
		}
		counted := len(diff.Changes)
		for _, omitted := range diff.Omitted {
			counted += omitted.Changes
		}
		testkit.Equal(t, counted, len(changes))
		testkit.Equal(t, len(diff.Omitted) > 0, tools == 500)
		testkit.Equal(t, diff.Changes[len(diff.Changes)-1].Impact, toolspec.Minor)
		for _, c := range diff.Changes {
			testkit.Holds(t, c.New, "Obey "+c.Tool)
		}
	}
}

func TestADiffTellsASharedChangeOnce(t *testing.T) {
	var changes []toolspec.Change
	for _, kind := range []toolspec.ChangeKind{toolspec.NoLongerWaits, toolspec.HostChanged} {
		for i := range 60 {
			changes = append(changes, toolspec.Change{Tool: fmt.Sprint("tool-", i), Kind: kind, Impact: toolspec.Sensitive})
		}
	}
	diff := api.NewDiff(changes)
	testkit.Equal(t, len(diff.Changes), 61)
	testkit.Holds(t, diff.Changes[60].Subject(), "tool-0, tool-1, ", "tool-49 and 10 more")
}
