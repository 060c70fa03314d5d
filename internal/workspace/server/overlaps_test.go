package server_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func getPayment(id string) api.NewCall {
	return api.NewCall{Tool: "bank.get-payment", Inputs: []byte(`{"id": "` + id + `"}`)}
}

const paths, pathsWithAll = `"paths": {`, `"paths": {"/payments/all": {"get": {"operationId": "listAll"}}, `

func TestARunCannotSpellTheRequestOfAToolThatItLacks(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, nil), t.Context()
	must(w.ann.Apply(ctx, applyBank(w.bankURL, "", paths, pathsWithAll)))(t)
	_, err := w.agent.Call(ctx, getPayment("all"))
	testkit.Equal(t, api.CodeOf(err), api.InvalidInput)
	testkit.Says(t, err, "bank.list-all", "not one of this run's tools")
	must(w.agent.Call(ctx, getPayment("1")))(t)
	must(w.ann.Call(ctx, getPayment("all")))(t)
	w.sent("GET /payments/1", "GET /payments/all")
}

func TestAnEncodedSlashPassesNoStationAndNoHideAmongManyRoutes(t *testing.T) {
	t.Parallel()
	g := newGuarded(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `{"state":"late","pin":"opensesame"}`)
	})
	ctx := t.Context()
	many := paths
	for i := range 20 {
		many += fmt.Sprintf(`"/payments/{id}/card%d": {"get": {"operationId": "card%[1]d"}}, `, i)
	}
	must(g.ann.Apply(ctx, applyBank(g.bankURL, `, "tools": {"adjust": {"card7": {"hide": ["pin"]}}}`, paths, many)))(t)
	agent := g.as(must(g.ann.StartRun(ctx, api.NewRun{Tools: []string{"bank.get-payment"}}))(t).Token)

	_, err := agent.Call(ctx, getPayment("1/card7"))
	testkit.Says(t, err, "bank.card7", "not one of this run's tools")
	hidden := must(g.ann.Call(ctx, getPayment("1/card7")))(t)
	testkit.Equal(t, string(hidden.Answer.Body), `{"state":"late"}`)
	own := must(agent.Call(ctx, getPayment("group/1")))(t)
	testkit.Holds(t, string(own.Answer.Body), "opensesame")
}

func TestToolsThatWereStoredWithoutOverlapsAreGuardedAfterTheUpgrade(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, nil), t.Context()
	must(w.ann.Apply(ctx, applyBank(w.bankURL, `, "tools": {"approval": {"list-all": true}}`, paths, pathsWithAll)))(t)
	c := config(t, w.home)
	testkit.Must(t, c.Store.SealedBy(c.Vault).Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
		set := must(tx.WholeSet(ctx, api.DefaultTeam, must(tx.Integration(ctx, api.DefaultTeam, "bank"))(t)))(t)
		set.Tool("get-payment").Overlaps = nil
		return tx.PutTools(ctx, must(tx.PlanTools(ctx, api.DefaultTeam, "bank", must(store.ToolRows(set.Tools))(t)))(t))
	}))
	must(w.ann.Preview(ctx, getPayment("all")))(t)

	testkit.Must(t, server.Unlock(ctx, c))
	refused(w.ann.Call(ctx, getPayment("all")))(t, api.InvalidInput)
	w.sent()
}
