package server_test

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

// withAdmin makes the person named root an administrator.
func withAdmin(c *server.Config) {
	identify := c.Identify
	c.Identify = func(r *http.Request) (api.Caller, error) {
		caller, err := identify(r)
		if caller.Person == "root" {
			caller.Scopes = api.Scopes()
		}
		return caller, err
	}
}

func TestWhatIsAppliedIsWhatWasPlanned(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, nil), t.Context()
	before := must(w.ann.Summary(ctx, "bank"))(t)
	proposal := api.Proposal{Apply: applyBank(w.bankURL, "", "Pays.", "Pays twice.")}
	planned := must(w.ann.Plan(ctx, proposal))(t).Summary
	if planned.Digest == before.Digest || !reflect.DeepEqual(planned.Tools, before.Tools) {
		t.Errorf("prose must change the digest alone: %+v", planned)
	}
	proposal.Digest = before.Digest
	refused(w.ann.ApplyPlan(ctx, proposal))(t, api.Conflict)
	proposal.Digest, proposal.New = planned.Digest, true
	refused(w.ann.ApplyPlan(ctx, proposal))(t, api.Exists)
	refused(w.agent.Plan(ctx, proposal))(t, api.Forbidden)
	if now := must(w.ann.Summary(ctx, "bank"))(t); now.Digest != before.Digest {
		t.Error("something was stored")
	}
	proposal.New = false
	must(w.ann.ApplyPlan(ctx, proposal))(t)
	if now := must(w.ann.Summary(ctx, "bank"))(t); !reflect.DeepEqual(now, planned) {
		t.Errorf("stored %+v, planned %+v", now, planned)
	}
}

func TestADefinitionComesBackWithoutItsURLsToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(rw http.ResponseWriter, _ *http.Request) { _, _ = rw.Write([]byte(bank)) })
	def := `{"integration":"far","openapi":{"url":"` + w.bankURL + `/api?key=s3cr3t","baseUrl":"https://bank.example?key=s3cr3t"},` +
		`"actions":{"a":{"request":{"method":"GET","url":"https://bank.example/${{ inputs.id }}?key=s3cr3t"}}},` +
		`"tools":{"a":{"does":"a","description":"A.","inputs":{"id":{"type":"string","required":true}}}}}`
	applied := must(w.ann.ApplyPlan(t.Context(), api.Proposal{Apply: api.Apply{Definition: []byte(def), Hosts: []string{"127.0.0.1"}}}))(t)
	if got := string(must(w.ann.Definition(t.Context(), "far"))(t)); got != strings.ReplaceAll(def, "?key=s3cr3t", "") {
		t.Error(got)
	}
	if stored := must(w.ann.Summary(t.Context(), "far"))(t); stored.Digest != applied.Summary.Digest || strings.Contains(fmt.Sprint(stored), "s3cr3t") {
		t.Errorf("stored %+v", stored)
	}
}

func TestOnlyAnAdministratorCrossesTeams(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, nil, withAdmin), t.Context()
	root, core := w.as("default/root/"), api.Team{Key: "core"}
	refused(w.ann.PutTeam(ctx, core, true))(t, api.Forbidden)
	refused(root.InTeam("core").Integrations(ctx))(t, api.NotFound)
	must(root.PutTeam(ctx, core, true))(t)
	refused(root.PutTeam(ctx, core, true))(t, api.Exists)
	refused(w.ann.InTeam("core").Integrations(ctx))(t, api.Forbidden)
	refused(w.as("default/root/run1").InTeam("core").Outlines(ctx, ""))(t, api.Forbidden)
	refused(root.InTeam(api.AllTeams).Apply(ctx, applyBank(w.bankURL, "")))(t, api.NotFound)
	if mine, all := must(w.ann.Teams(ctx))(t), must(root.Teams(ctx))(t); len(mine) != 1 || len(all) != 2 {
		t.Errorf("ann sees %v, and root %v", mine, all)
	}
	must(root.InTeam("core").Apply(ctx, applyBank(w.bankURL, "")))(t)
	must(root.InTeam("core").Call(ctx, pay(`{"id": "1"}`)))(t)
	refused(0, root.RemoveTeam(ctx, "core"))(t, api.Conflict)
	must(root.InTeam("core").RemoveIntegration(ctx, "bank"))(t)
	must(0, root.RemoveTeam(ctx, "core"))(t)
	must(root.PutTeam(ctx, core, true))(t)
	if calls := must(root.InTeam("core~1").Calls(ctx, api.Filter{}))(t); len(calls) != 1 {
		t.Errorf("the journal has %v", calls)
	}
}

func TestATeamsSecretHidesASharedOne(t *testing.T) {
	t.Parallel()
	got := make(chan string, 2)
	w, ctx := newWorld(t, func(_ http.ResponseWriter, r *http.Request) { got <- r.Header.Get("Authorization") }, withAdmin), t.Context()
	secret := func(value string) api.NewSecret {
		return api.NewSecret{Value: value, Bindings: []integration.Binding{{Host: "127.0.0.1"}}}
	}
	refused(w.ann.InTeam(api.AllTeams).SetSecret(ctx, "KEY", secret("shared")))(t, api.Forbidden)
	must(w.ann.Apply(ctx, applyBank(w.bankURL, `, "auth": {"secrets": ["secret.KEY"]}`)))(t)
	for _, step := range []struct {
		client *apiclient.Client
		value  string
	}{{w.as("default/root/").InTeam(api.AllTeams), "shared"}, {w.ann, "own"}} {
		must(step.client.SetSecret(ctx, "KEY", secret(step.value)))(t)
		must(w.ann.Call(ctx, api.NewCall{Tool: "bank.get-payment", Inputs: []byte(`{"id": "1"}`)}))(t)
		if sent := <-got; sent != step.value {
			t.Errorf("sent %q, want %q", sent, step.value)
		}
		must(0, w.ann.DropSecret(ctx, "KEY"))(t)
		refused(0, w.ann.RemoveSecret(ctx, "KEY"))(t, api.Conflict) // the shared one is still there
	}
}

func TestALineNamesOnlyWhatIsThere(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, nil), t.Context()
	line := api.Line{Key: "main", Stations: []api.Station{
		{Key: "triage", Tools: []string{"bank.pay"}, PassesTo: []string{"care"}, Profile: "careful"}, {Key: "care", Tools: []string{}},
	}}
	must(w.ann.PutLine(ctx, line, true))(t)
	refused(w.ann.PutLine(ctx, line, true))(t, api.Exists)
	for want, station := range map[string]api.Station{
		`write "bank.get-payment"`: {Key: "a", Tools: []string{"bank.getPayment"}},
		"whole id":                 {Key: "a", Tools: []string{"bank.*", "pay", ""}},
		`passes to "b"`:            {Key: "a", PassesTo: []string{"b"}},
		"two stations":             {Key: "care"},
		"lowercase":                {Key: "A"},
	} {
		if _, err := w.ann.PutLine(ctx, api.Line{Key: "main", Stations: []api.Station{{Key: "care"}, station}}, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if stored := must(w.ann.Line(ctx, "main"))(t); !reflect.DeepEqual(*stored, line) {
		t.Errorf("stored %+v", stored)
	}
	must(0, w.ann.RemoveLine(ctx, "main"))(t)
	refused(w.ann.Line(ctx, "main"))(t, api.NotFound)
}
