package workspace_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

func newToken(t *testing.T, maker *apiclient.Client) *apiclient.Client {
	token, err := maker.CreateToken(t.Context(), api.NewToken{Scopes: []api.Scope{api.ScopeCall}})
	testkit.Must(t, err)
	return maker.WithToken(token.Value)
}

func newRun(t *testing.T, starter *apiclient.Client) (client *apiclient.Client, id string) {
	run, err := starter.StartRun(t.Context(), api.NewRun{Tools: []string{"shop"}})
	testkit.Must(t, err)
	return starter.WithToken(run.Token), run.ID
}

func lastRefusal(t *testing.T, owner *apiclient.Client) api.Call {
	refusals, err := owner.Calls(t.Context(), api.Filter{Decision: api.Refused, Limit: 1})
	testkit.Must(t, err)
	testkit.Equal(t, len(refusals), 1)
	return refusals[0]
}

// largeOrder has an id of so many KiB, each time another.
func largeOrder(tool string, n, kib int) api.NewCall {
	return api.NewCall{Tool: "shop." + tool, Inputs: fmt.Appendf(nil, `{"id": "%d%s"}`, n, strings.Repeat("x", kib<<10))}
}

func TestOneTokenCannotFillTheInbox(t *testing.T) {
	t.Parallel()
	owner := begin(t, t.TempDir(), workspace.Service{AllowHosts: []string{"127.0.0.1"}, MaxWaiting: 12, MaxWaitingInRun: 4})().owner(t)
	applyShop(t, owner, func(http.ResponseWriter, *http.Request) {})
	var next int64
	fill := func(client *apiclient.Client, limit string) (held int) {
		for {
			next++
			if _, err := client.Call(t.Context(), order("refund", next)); err != nil {
				testkit.Equal(t, api.CodeOf(err), api.TooMany)
				testkit.Says(t, err, limit)
				return held
			}
			held++
		}
	}

	greedy := newToken(t, owner)
	testkit.Equal(t, fill(greedy, "is at its limit of 4 waiting calls"), 4)
	testkit.Equal(t, fill(newToken(t, greedy), "is at its limit of 4 waiting calls"), 0)
	run, runID := newRun(t, newToken(t, greedy))
	testkit.Equal(t, fill(run, "with its runs, is at its limit of 6 waiting calls"), 2)
	testkit.Equal(t, lastRefusal(t, owner).Run, runID)

	other, _ := newRun(t, owner)
	testkit.Equal(t, fill(other, "this run is at its limit of 4 waiting calls"), 4)
	testkit.Equal(t, fill(newToken(t, owner), "the team is at its limit of 12 waiting calls"), 2)
}

func TestOneRunHoldsOnlyItsShareOfBytes(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	owner := begin(t, t.TempDir(), workspace.Service{AllowHosts: []string{"127.0.0.1"}, MaxBody: 256 << 10})().owner(t)
	arrived, proceed := make(chan struct{}), make(chan struct{})
	applyShop(t, owner, func(_ http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/orders/0") {
			close(arrived)
			<-proceed
		}
	})
	greedy, greedyID := newRun(t, owner)
	other, _ := newRun(t, owner)
	call := func(client *apiclient.Client, asked api.NewCall) error {
		_, err := client.Call(ctx, asked)
		return err
	}

	slow := make(chan error)
	go func() { slow <- call(greedy, largeOrder("look", 0, 200)) }()
	<-arrived
	testkit.Says(t, call(greedy, largeOrder("look", 1, 200)), "is at its limit of large requests in flight")
	refusal := lastRefusal(t, owner)
	testkit.Equal(t, refusal.Run+" "+refusal.Tool, greedyID+" "+api.RequestTool)
	testkit.Must(t, call(greedy, order("look", 2)))
	testkit.Must(t, call(other, largeOrder("look", 3, 200)))
	close(proceed)
	testkit.Must(t, <-slow)

	testkit.Equal(t, api.CodeOf(call(greedy, largeOrder("look", 4, 300))), api.TooLarge)
	testkit.Holds(t, lastRefusal(t, owner).Problem, "past the limit")

	testkit.Must(t, call(greedy, largeOrder("refund", 5, 200)))
	testkit.Must(t, call(greedy, largeOrder("refund", 6, 200)))
	testkit.Says(t, call(greedy, largeOrder("refund", 7, 200)), "this run is at its limit of 524288 bytes in waiting calls")
	testkit.Must(t, call(other, largeOrder("refund", 8, 200)))
}
