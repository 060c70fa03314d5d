package server_test

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// The journal is longer than the stretch that a pattern is first sought in, and calls share instants.
func TestEachWayThroughTheJournalGivesTheSameCalls(t *testing.T) {
	t.Parallel()
	c := config(t, t.TempDir())
	ctx, db, random := t.Context(), c.Store.SealedBy(c.Vault), rand.New(rand.NewPCG(1, 2))
	skewed := func(values ...string) string { return values[min(int(random.ExpFloat64()), len(values)-1)] }
	start := time.Unix(1_800_000_000, 0).UTC()
	var calls []store.Call
	for i := range 3000 {
		calls = append(calls, store.Call{Team: api.DefaultTeam, Digest: fmt.Sprint(i), Call: api.Call{
			ID: fmt.Sprintf("%04d", i*7919%10_000), CreatedAt: start.Add(time.Duration(i/3) * time.Second),
			Tool: skewed("a.x", "a.y", "b.x", "b.y", "c.x", "c.y", "d.z"), Caller: skewed("ann", "bob"), Run: skewed("", "", "r1"),
			State: api.State(skewed("done", "done", "failed", "waiting", "sending")), Decision: api.Decision(skewed("allowed", "approved", "edited")),
		}})
	}
	testkit.Must(t, db.Atomically(ctx, api.AllTeams, func(tx *store.Store) (err error) {
		for i := 0; i < len(calls) && err == nil; i++ {
			err = tx.AddCall(ctx, &calls[i])
		}
		return err
	}))
	slices.SortFunc(calls, func(a, b store.Call) int {
		return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), strings.Compare(b.ID, a.ID))
	})
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	for range 200 {
		f, rest := api.Filter{
			Tool: pick("", "c", "z", "b.*", "*.y", "d.z", "none"), Caller: pick("", "bob"), Run: pick("", "", "", "r1"), Limit: []int{0, 5, 40, 120}[random.IntN(4)],
			State: api.State(pick("", "", "", "", "done", "failed", "waiting", "sending")), Decision: api.Decision(pick("", "", "", "allowed", "edited")),
		}, calls
		if at := random.IntN(1500); at%2 == 0 {
			f.Before, rest = calls[at].ID, calls[at+1:]
		}
		if random.IntN(3) == 0 {
			f.Since = start.Add(time.Duration(random.IntN(400)) * time.Second)
		}
		var want, got []string
		for _, c := range rest {
			matches := slices.ContainsFunc(append(strings.Split(c.Tool, "."), c.Tool), func(s string) bool { return must(path.Match(cmp.Or(f.Tool, "*"), s))(t) })
			if matches && cmp.Or(f.Caller, c.Caller) == c.Caller && cmp.Or(f.Run, c.Run) == c.Run && cmp.Or(f.State, c.State) == c.State &&
				cmp.Or(f.Decision, c.Decision) == c.Decision && !c.CreatedAt.Before(f.Since) && (f.Limit == 0 || len(want) < f.Limit) {
				want = append(want, c.ID)
			}
		}
		for _, c := range must(db.Calls(ctx, api.DefaultTeam, f))(t) {
			got = append(got, c.ID)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%+v gave %v, want %v", f, got, want)
		}
	}
}

func TestAServerSeesAtOnceWhatAnotherChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(rw http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(rw, "first-value second-value") })
	ctx, other := t.Context(), apiclient.InProcess(server.New(config(t, w.home)))
	read := func() string {
		return string(must(w.agent.Call(ctx, api.NewCall{Tool: "bank.get-payment", Inputs: []byte(`{"id": "1"}`)}))(t).Answer.Body)
	}
	testkit.Equal(t, read(), "first-value second-value")
	for value, want := range map[string]string{"first-value": "[secret] second-value", "second-value": "first-value [secret]"} {
		must(other.SetSecret(ctx, "KEY", api.NewSecret{Value: value, Bindings: []integration.Binding{{Host: "bank.example"}}}))(t)
		testkit.Equal(t, read(), want)
	}
	testkit.Must(t, other.RemoveSecret(ctx, "KEY"))
	testkit.Equal(t, read(), "first-value second-value")

	matches := func(client *apiclient.Client) int { return must(client.Search(ctx, "", "walrus", 0))(t).Matches }
	testkit.Equal(t, matches(w.ann)+matches(w.agent), 0)
	must(other.Apply(ctx, applyBank(w.bankURL, "", `"getPayment"`, `"getWalrus"`)))(t)
	testkit.Equal(t, matches(w.ann), 1)
	testkit.Equal(t, matches(w.agent)+len(must(w.agent.Named(ctx, "get-walrus"))(t)), 0) // it is not the run's
	must(other.RemoveIntegration(ctx, "bank"))(t)
	testkit.Equal(t, matches(w.ann), 0)
}

func TestAnIntegrationsIDAlsoMatchesToolsOfThatName(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	must(w.ann.Apply(t.Context(), api.Apply{Definition: []byte(`{"integration": "town", "openapi": {"baseUrl": "https://town.example", "document": {"openapi": "3.1.0",
	  "paths": {"/a": {"get": {"operationId": "bank"}, "put": {"operationId": "bank"}}, "/b": {"get": {"operationId": "shop"}}}}}}`)}))(t)
	testkit.Equal(t, len(must(w.ann.PutStation(t.Context(), "main", api.Station{Key: "desk", Tools: []string{"bank"}}))(t).Tools), 4)
}

func TestSearchFollowsAnIntegrationWhoseToolsStayTheSame(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, nil), t.Context()
	db := config(t, w.home).Store
	names := func() string { return strings.Join(must(w.ann.Search(ctx, "", "", 0))(t).Integrations, " ") }
	row := must(db.Integration(ctx, api.DefaultTeam, "bank"))(t)
	testkit.Equal(t, names(), row.Name)
	row.Name = "Vault" // as a listing stores it
	testkit.Must(t, db.PutIntegration(ctx, api.DefaultTeam, row, "", nil))
	testkit.Equal(t, names(), "Vault")

	must(w.ann.Apply(ctx, newAcme(t).apply("empty", "")))(t)
	testkit.Equal(t, must(w.ann.Search(ctx, "empty", "", 0))(t).Among, 0)
	must(w.ann.RemoveIntegration(ctx, "empty"))(t)
	refused(w.ann.Search(ctx, "empty", "", 0))(t, api.NotFound)
}

func TestWhatIsKeptInMemoryIsOneTeamsAndFollowsSharedSecrets(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, func(rw http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(rw, "s3cr3t-value") }), t.Context()
	read := func() string {
		return outcome(g.ann.Call(ctx, api.NewCall{Tool: "bank.get-payment", Inputs: []byte(`{"id": "1"}`)}))
	}
	among := func(client *apiclient.Client) int { return must(client.Search(ctx, "", "", 0))(t).Among }
	bob := g.as(g.person("other", "bob", api.ScopeCall))
	testkit.Equal(t, fmt.Sprint(among(g.ann), among(g.agent), among(bob)), "2 1 0")
	must(g.ann.PutStation(ctx, "main", api.Station{Key: "desk", Tools: []string{"bank"}}))(t)
	testkit.Equal(t, among(g.agent), 2)

	g.setSecret("other", "KEY")
	testkit.Equal(t, read(), "s3cr3t-value")
	g.setSecret(api.AllTeams, "KEY")
	testkit.Equal(t, read(), "[secret]")
	testkit.Must(t, g.ann.InTeam(api.AllTeams).RemoveSecret(ctx, "KEY"))
	testkit.Equal(t, read(), "s3cr3t-value")
}
