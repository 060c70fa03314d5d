package server_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func readPayment() api.NewCall {
	return api.NewCall{Tool: "bank.get-payment", Inputs: []byte(`{"id": "1"}`)}
}

func bankSecret(value string) api.NewSecret {
	return api.NewSecret{Value: value, Bindings: []integration.Binding{{Host: "bank.example"}}}
}

// twoServers returns the owner's clients of two servers of one database.
func twoServers(t *testing.T, answer http.HandlerFunc, changes ...func(*server.Config)) (*guarded, [2]*apiclient.Client) {
	t.Parallel()
	g := newGuarded(t, answer, changes...)
	token := g.token(api.Scopes()...).Value
	first := g.as(token)
	g.serve(changes...)
	return g, [2]*apiclient.Client{first, g.as(token)}
}

// freeze leaves a transaction open, as a server does that has stopped dead, until the function is called.
func freeze(g *guarded, team string) (thaw func()) {
	frozen, thawed := make(chan struct{}), make(chan struct{})
	db := config(g, g.home).Store
	var holder sync.WaitGroup
	holder.Go(func() {
		err := db.Atomically(g.Context(), team, func(tx *store.Store) error {
			err := tx.AddChange(g.Context(), team, &api.Change{Kind: "secret", Key: "FROZEN", Action: api.Set})
			close(frozen)
			<-thawed
			return err
		})
		if err != nil {
			g.Error(err)
		}
	})
	<-frozen
	return sync.OnceFunc(func() {
		close(thawed)
		holder.Wait()
	})
}

func TestAStuckTransactionHoldsUpNoOtherTeam(t *testing.T) {
	if testkit.Postgres(t, t.TempDir()) == "" {
		t.Skip("SQLite has one lock for all teams")
	}
	g, servers := twoServers(t, nil)
	must(g.ann.PutTeam(t.Context(), api.Team{Key: "north"}, true))(t)
	north := servers[0].InTeam("north")
	must(north.Apply(t.Context(), applyBank(g.bankURL, "")))(t)

	thaw := freeze(g, api.DefaultTeam)
	defer thaw()
	defer freeze(g, api.AllTeams)()
	// More writes queue behind it than a server has connections.
	var stuck sync.WaitGroup
	for n := range 40 {
		stuck.Go(func() {
			if _, err := servers[0].Call(t.Context(), pay(fmt.Sprintf(`{"id": "%d"}`, n))); err != nil {
				t.Error(err)
			}
		})
	}

	// A request that waited for the lock would do so for longer than this.
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	run := must(north.StartRun(ctx, api.NewRun{Tools: []string{"bank"}}))(t)
	agent := servers[0].WithToken(run.Token)
	testkit.Equal(t, must(agent.Call(ctx, readPayment()))(t).State, api.Done)
	held := must(agent.Call(ctx, pay(`{"id": "1"}`)))(t)
	testkit.Equal(t, must(north.Approve(ctx, held.ID, api.Approval{}))(t).State, api.Done)
	must(north.SetSecret(ctx, "KEY", bankSecret("a-value")))(t)
	testkit.Must(t, north.EndRun(ctx, run.ID))
	testkit.Equal(t, len(must(north.Calls(ctx, api.Filter{State: api.Done}))(t)), 2)

	// The stuck team can still read, and has stored none of its writes.
	testkit.Equal(t, must(servers[0].Call(ctx, readPayment()))(t).State, api.Done)
	testkit.Equal(t, len(must(g.ann.Calls(ctx, api.Filter{State: api.Waiting}))(t)), 0)
	thaw()
	stuck.Wait()
	testkit.Equal(t, len(must(g.ann.Calls(ctx, api.Filter{State: api.Waiting}))(t)), 40)
}

func TestTwoServersKeepToTheInboxsLimitAndHoldACallOnce(t *testing.T) {
	g, servers := twoServers(t, nil, func(c *server.Config) { c.MaxWaiting = 10 })
	call := func(i, id int) error {
		_, err := servers[i%2].Call(t.Context(), pay(fmt.Sprintf(`{"id": "%d"}`, id)))
		return err
	}
	waiting := func() int { return len(must(g.ann.Calls(t.Context(), api.Filter{State: api.Waiting}))(t)) }
	testkit.Equal(t, atOnce(12, func(i int) error { return call(i, 0) }), 12)
	testkit.Equal(t, waiting(), 1)
	// One token has half of the team's room.
	testkit.Equal(t, atOnce(12, func(i int) error { return call(i, i+1) }), 4)
	testkit.Equal(t, waiting(), 5)
}

func TestTeamsThatChangeAtOnceEachKeepTheirRecords(t *testing.T) {
	g, servers := twoServers(t, nil)
	ctx := t.Context()
	teams := []string{"north", "south", "east"}
	for _, team := range teams {
		must(g.ann.PutTeam(ctx, api.Team{Key: team}, true))(t)
	}
	testkit.Equal(t, atOnce(24, func(i int) error {
		_, err := servers[i%2].InTeam(teams[i%3]).SetSecret(ctx, fmt.Sprint("KEY_", i), bankSecret("a-value"))
		return err
	}), 24)
	db := config(t, g.home).Store
	for _, team := range teams {
		testkit.Equal(t, len(must(db.Changes(ctx, team, 1<<62, 100))(t)), 1+8)
	}
	// A name is unique among all teams.
	testkit.Equal(t, atOnce(3, func(i int) error {
		_, err := servers[i%2].InTeam(teams[i]).PutPerson(ctx, api.Person{Name: "bea"}, false)
		return err
	}), 1)
}

func TestNoRunEscapesTheRevocationOfItsMaker(t *testing.T) {
	g, servers := twoServers(t, nil)
	ctx := t.Context()
	for range 5 {
		maker := g.token(api.ScopeCall)
		runs := make([]*api.Run, 8)
		atOnce(len(runs), func(i int) (err error) {
			if i == len(runs)/2 {
				return servers[0].RevokeToken(ctx, maker.ID)
			}
			runs[i], err = servers[1].WithToken(maker.Value).StartRun(ctx, api.NewRun{Tools: []string{"bank"}})
			return err
		})
		for _, run := range runs {
			if run != nil {
				refused(g.as(run.Token).Me(ctx))(t, api.Unauthorized)
			}
		}
	}
}

func TestAChangeAtAnotherServerCountsFromTheNextRead(t *testing.T) {
	g, servers := twoServers(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "a-long-Value-1") })
	ctx, other := t.Context(), servers[1]
	maker := g.token(api.ScopeCall)
	reader := servers[0].WithToken(maker.Value)
	// After a few reads, a server keeps all that it can.
	warm := func() {
		for range 8 {
			must(reader.Call(ctx, readPayment()))(t)
		}
	}
	warm()
	must(other.SetSecret(ctx, "KEY", bankSecret("a-long-Value-1")))(t)
	testkit.Equal(t, string(must(reader.Call(ctx, readPayment()))(t).Answer.Body), "[secret]")

	warm()
	known := readPayment()
	known.ToolVersion = must(reader.Tool(ctx, known.Tool))(t).Version
	must(reader.Call(ctx, known))(t)
	must(other.Apply(ctx, applyBank(g.bankURL, "", `"schema": {"type": "string"}}]`, `"schema": {"type": "string", "minLength": 2}}]`)))(t)
	refused(reader.Call(ctx, known))(t, api.ToolChanged)
	refused(reader.Call(ctx, readPayment()))(t, api.InvalidInput)

	must(other.Apply(ctx, applyBank(g.bankURL, "")))(t)
	warm()
	must(other.Apply(ctx, applyBank(g.bankURL, "", `"getPayment"`, `"getWalrus"`)))(t)
	refused(reader.Call(ctx, readPayment()))(t, api.NoTool)

	must(other.Apply(ctx, applyBank(g.bankURL, "")))(t)
	warm()
	testkit.Must(t, other.RevokeToken(ctx, maker.ID))
	refused(reader.Call(ctx, readPayment()))(t, api.Unauthorized)
}

func TestAReadHasEndedAtEveryServerOnceItIsAnswered(t *testing.T) {
	_, servers := twoServers(t, nil)
	for i := range 8 {
		read := must(servers[0].Call(t.Context(), readPayment()))(t)
		testkit.Equal(t, must(servers[i%2].Await(t.Context(), read.ID, 0))(t).State, api.Done)
	}
}
