package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// history gives a line for each change after the one with that ID, the oldest first.
func history(t *testing.T, client *apiclient.Client, after int64) (text string) {
	for _, c := range slices.Backward(must(client.Changes(t.Context(), 0, api.MaxChanges))(t)) {
		if c.ID > after {
			text += fmt.Sprintf("\n%s %s %s %s %s", c.By, c.Action, c.Kind, c.Key, must(api.Marshal(c.Details))(t))
		}
	}
	return text
}

func TestEachChangeIsRecordedOnce(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	start := g.latest().ID
	secret := api.NewSecret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: "bank.example"}}}
	must(g.ann.SetSecret(ctx, "KEY", secret))(t)
	must(g.ann.InTeam(api.AllTeams).SetSecret(ctx, "ALL", secret))(t)
	for range 2 {
		testkit.Must(t, g.ann.DropSecret(ctx, "KEY"))
		must(g.ann.PutPerson(ctx, api.Person{Name: "bea", Scopes: []api.Scope{api.ScopeCall}}, false))(t)
		must(g.ann.PutTeam(ctx, api.Team{Key: "ops", Name: "Ops"}, false))(t)
		must(g.ann.PutLine(ctx, api.Line{Key: "night", Stations: []api.Station{{Key: "one", Harness: "codex", Tools: []string{"bank.pay"}}}}, false))(t)
		must(g.ann.Apply(ctx, applyBank(g.bankURL, "", "Pays.", "Pays up.")))(t)
	}
	dry := applyBank(g.bankURL, "", `"pay"`, `"send"`)
	dry.DryRun = true
	must(g.ann.Apply(ctx, dry))(t)
	refused(g.ann.PutLine(ctx, api.Line{Key: "bad", Stations: []api.Station{{Key: "one", Tools: []string{"bank.none"}}}}, false))(t, api.Unusable)
	must(g.ann.Apply(ctx, applyBank(g.bankURL, "", `"pay"`, `"send"`)))(t)
	must(g.ann.RemovePerson(ctx, "bea"))(t)
	testkit.Must(t, g.ann.RemoveStation(ctx, "main", "desk"))
	for range 2 {
		testkit.Must(t, g.ann.RemoveLine(ctx, "night"))
		testkit.Must(t, g.ann.RemoveTeam(ctx, "ops"))
	}
	testkit.Equal(t, history(t, g.ann, start), `
owner set secret KEY {"note":"goes to bank.example"}
owner set shared secret ALL {"note":"goes to bank.example"}
owner removed secret KEY {}
owner set person bea {"note":"scopes: read, call"}
owner set line night {}
owner set station night/one {"note":"tools: 1, harness: codex","added":["bank.pay"]}
owner set integration bank {"note":"tools: 2, waiting for approval: 1","changed":["bank.pay"]}
owner set integration bank {"note":"tools: 2, waiting for approval: 1","added":["bank.send"],"stranded":[{"tool":"bank.pay","stations":["main/desk","night/one"]}]}
owner removed person bea {}
owner removed station main/desk {"taken":["bank.pay"]}
owner removed station night/one {"taken":["bank.pay"]}
owner removed line night {}`)

	must(g.ann.PutTeam(ctx, api.Team{Key: "ops"}, true))(t)
	testkit.Equal(t, history(t, g.ann.InTeam("ops"), 0), `
owner set shared secret ALL {"note":"goes to bank.example"}
owner set team ops {"note":"named ops; an administrator can read the records of the last team with this key as the team ops~1"}`)
}

func TestChangesArePaged(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	line := api.Line{Key: "long"}
	for i := range api.DefaultChanges {
		line.Stations = append(line.Stations, api.Station{Key: fmt.Sprint(i)})
	}
	must(g.ann.PutLine(ctx, line, true))(t)
	first := must(g.ann.Changes(ctx, 0, 0))(t)
	testkit.Equal(t, len(first), api.DefaultChanges)
	var rest []string
	for _, c := range must(g.ann.Changes(ctx, first[len(first)-1].ID, 0))(t) {
		rest = append(rest, c.Key)
	}
	testkit.Equal(t, strings.Join(rest, " "), "long main/desk main bank")
	for _, query := range []string{"limit=1001", "limit=-1", "before=x"} {
		status, _ := g.raw(g.token().Value, "", "GET /v1/changes?"+query, "")
		testkit.Equal(t, status, http.StatusBadRequest)
	}
}
