package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestAHiddenFieldReachesNoHookJournalOrShape(t *testing.T) {
	t.Parallel()
	g := newGuarded(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusConflict)
		}
		_, _ = fmt.Fprint(w, `{"state":"late","pin":"opensesame"}`)
	})
	ctx := t.Context()
	learned := func() string { return must(g.ann.Tool(ctx, "bank.get-payment"))(t).Learned }
	g.look("1")
	testkit.Holds(t, learned(), "pin")
	must(g.ann.Apply(ctx, applyBank(g.bankURL, `, "tools": {"adjust": {"*": {"hide": ["pin"]}}}`)))(t)
	testkit.Equal(t, learned(), "{state: string}")

	used := g.hook("used", api.ToolUsed, nil)
	refused := g.hold(`{"id": "1"}`)
	must(g.ann.Approve(ctx, refused.ID, api.Approval{}))(t)
	g.work()
	g.drained("used")
	stored := g.get(refused.ID)
	for _, text := range []string{used.all()[0].body, stored.Problem, string(stored.Answer.Body)} {
		testkit.Equal(t, strings.Contains(text, "late"), true)
		testkit.Lacks(t, text, "opensesame")
	}
}
