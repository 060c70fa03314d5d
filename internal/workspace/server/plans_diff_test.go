package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func diffLines(diff *api.Diff) string {
	var lines []string
	for _, c := range diff.Changes {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(c.Impact, c.Kind, c.Tool, c.Input, c.Old, c.New)), " "))
	}
	return strings.Join(lines, "; ")
}

func TestAPlanIsComparedWithWhatIsStored(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil, withAdmin)
	ctx := t.Context()
	baseline := &api.Baseline{Team: "default", Integration: "bank"}
	same := api.Proposal{Apply: applyBank(w.bankURL, ""), Baseline: baseline}
	testkit.Equal(t, diffLines(must(w.ann.Plan(ctx, same))(t).Diff), "")

	const want = "sensitive no-longer-waits pay; minor description-changed pay Pays. Pays twice."
	freed := applyBank(w.bankURL, `, "tools": {"approval": {"pay": false}}`, "Pays.", "Pays twice.")
	proposal := api.Proposal{Apply: freed, Baseline: baseline}
	testkit.Equal(t, diffLines(must(w.ann.Plan(ctx, proposal))(t).Diff), want)

	// Only an administrator can move an integration, and so compare across teams.
	testkit.Equal(t, diffLines(must(w.as("default/root/").InTeam("other").Plan(ctx, proposal))(t).Diff), want)
	refused(w.as("other/bob/").Plan(ctx, proposal))(t, api.Forbidden)

	testkit.Equal(t, diffLines(must(w.ann.ApplyPlan(ctx, proposal))(t).Diff), want)
	testkit.Equal(t, diffLines(must(w.ann.Plan(ctx, proposal))(t).Diff), "")
}
