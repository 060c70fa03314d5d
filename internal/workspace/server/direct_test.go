package server_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

// inProcess returns a client of another server on the same database, with no socket between them.
func (g *guarded) inProcess(token string) *apiclient.Client {
	c := config(g, g.home)
	c.Identify = nil
	return apiclient.InProcess(server.New(c)).WithToken(token)
}

func TestACallerInProcessIsJudgedAsOneOverHTTP(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	direct := g.inProcess("")
	revoked := g.token(api.ScopeCall)
	testkit.Must(t, g.ann.RevokeToken(ctx, revoked.ID))
	for _, c := range []struct {
		token, team string
		call        api.NewCall
		want        api.Code
	}{
		{token: revoked.Value, call: readPayment(), want: api.Unauthorized},
		{token: g.token(api.ScopeRead).Value, call: readPayment(), want: api.Forbidden},
		{token: g.token(api.ScopeCall).Value, team: "north", call: readPayment(), want: api.Forbidden},
		{token: g.run.Token, call: readPayment(), want: api.NotOffered},
		{token: g.run.Token, call: pay(`[]`), want: api.InvalidInput},
	} {
		for _, client := range []*apiclient.Client{g.as(c.token), direct.WithToken(c.token)} {
			refused(client.InTeam(c.team).Call(ctx, c.call))(t, c.want)
		}
	}
	g.sent()
}

func TestACallerInProcessCannotChangeWhatItsRunMayCall(t *testing.T) {
	t.Parallel()
	g := newGuarded(t, nil)
	agent := g.inProcess(g.run.Token)
	me := must(agent.Me(t.Context()))(t)
	for i := range me.Tools {
		me.Tools[i] = readPayment().Tool
	}
	refused(agent.Call(t.Context(), readPayment()))(t, api.NotOffered)
}

func TestACallerInProcessCannotChangeTheJournal(t *testing.T) {
	t.Parallel()
	g := newGuarded(t, nil)
	must(g.ann.Apply(t.Context(), applyBank(g.bankURL, "", `"getPayment"`,
		`"getPayment", "parameters": [{"name": "note", "in": "query", "schema": {"type": "string"}}]`)))(t)
	client := g.inProcess(g.token(api.ScopeCall).Value)
	// Inputs this large are given back as the journal lists them.
	inputs := []byte(`{"id":"1","note":"` + strings.Repeat("x", 70<<10) + `"}`)
	read := must(client.Call(t.Context(), api.NewCall{Tool: readPayment().Tool, Inputs: inputs}))(t)
	listed := slices.Clone(read.Inputs)
	clear(inputs)
	clear(read.Inputs)
	stored := must(client.Await(t.Context(), read.ID, 0))(t)
	testkit.Equal(t, stored.State, api.Done)
	testkit.Equal(t, string(stored.Inputs), string(listed))
}
