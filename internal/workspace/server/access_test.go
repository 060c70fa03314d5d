package server_test

import (
	"bytes"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/people"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

// A guarded is a world that knows callers by real tokens. Its ann is the owner, and its agent a run at the station desk.
type guarded struct {
	*world
	run   *api.Run
	ahead atomic.Int64
}

func newGuarded(t *testing.T, answer http.HandlerFunc, changes ...func(*server.Config)) *guarded {
	t.Helper()
	g, ctx := &guarded{world: newWorld(t, answer)}, t.Context()
	c := g.serve(changes...)
	g.ann = g.as(must(g.as("").Redeem(ctx, must(people.Welcome(ctx, c.Store, time.Now()))(t)))(t).Value)
	must(g.ann.PutStation(ctx, "main", api.Station{Key: "desk", Tools: []string{"bank.pay"}}))(t)
	g.run = must(g.ann.StartRun(ctx, api.NewRun{Station: "desk"}))(t)
	g.agent = g.as(g.run.Token)
	return g
}

// serve starts another server on the same database, and points url at it.
func (g *guarded) serve(changes ...func(*server.Config)) server.Config {
	c := config(g, g.home)
	c.Identify, c.Now = nil, func() time.Time { return time.Now().Add(time.Duration(g.ahead.Load())) }
	for _, change := range changes {
		change(&c)
	}
	served := httptest.NewServer(server.New(c))
	g.Cleanup(served.Close)
	g.url = served.URL
	return c
}

func (g *guarded) token(scopes ...api.Scope) *api.Token {
	return must(g.ann.CreateToken(g.Context(), api.NewToken{Scopes: scopes}))(g)
}

// person adds one to a team, and returns a token with all their scopes.
func (g *guarded) person(team, name string, scopes ...api.Scope) string {
	must(g.ann.PutTeam(g.Context(), api.Team{Key: team}, false))(g)
	must(g.ann.InTeam(team).PutPerson(g.Context(), api.Person{Name: name, Scopes: scopes}, true))(g)
	return must(g.ann.Redeem(g.Context(), must(g.ann.InTeam(team).Link(g.Context(), name))(g).Value))(g).Value
}

func (g *guarded) raw(token, team, route, body string) (int, []byte) {
	method, path, _ := strings.Cut(route, " ")
	req := must(http.NewRequestWithContext(g.Context(), method, g.url+path, strings.NewReader(body)))(g)
	if req.Header.Set(api.TeamHeader, team); token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := http.DefaultClient.Do(req)
	testkit.Must(g, err)
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK && resp.Header.Get("Content-Type") != "application/problem+json" {
		g.Errorf("%s: %s is not a problem", route, resp.Status)
	}
	return resp.StatusCode, must(io.ReadAll(resp.Body))(g)
}

const everyPerson = "read call configure secrets approve admin configure+admin"

// admitted is who gets past each endpoint's check. It is written apart from the routes, to judge them.
var admitted = map[string]string{
	"GET /healthz": "anyone", "GET /v1/openapi.json": "anyone", "POST /v1/session": "anyone",
	"DELETE /v1/session": everyPerson, "GET /v1/me": everyPerson + " run", "GET /v1/workspace": everyPerson,

	"GET /v1/integrations": everyPerson, "GET /v1/integrations/{id}": everyPerson, "POST /v1/plans": everyPerson,
	"GET /v1/integrations/{id}/summary": everyPerson, "GET /v1/integrations/{id}/definition": everyPerson,
	"POST /v1/integrations": "configure configure+admin", "DELETE /v1/integrations/{id}": "configure configure+admin", "POST /v1/plans/apply": "configure configure+admin",

	"GET /v1/changes": everyPerson, "GET /v1/hooks": everyPerson, "GET /v1/hooks/{key}": everyPerson,
	"PUT /v1/hooks/{key}": "configure+secrets", "DELETE /v1/hooks/{key}": "configure configure+admin",

	"GET /v1/secrets": everyPerson, "PUT /v1/secrets/{name}": "secrets", "DELETE /v1/secrets/{name}": "secrets",

	"GET /v1/connections": everyPerson, "POST /v1/connections": "call secrets", "GET /v1/oauth/client.json": "anyone",
	"POST /v1/integrations/{id}/connection": "call secrets", "DELETE /v1/integrations/{id}/connection": "call secrets",

	"GET /v1/tools": everyPerson + " run", "GET /v1/search": everyPerson + " run", "GET /v1/tools/{id}": everyPerson + " run",
	"POST /v1/previews": "call approve run", "POST /v1/calls": "call run",
	"GET /v1/calls": "call approve run", "GET /v1/calls/{id}": "call approve run",
	"GET /v1/calls/{id}/contents": "call approve", "GET /v1/inbox": "call approve",
	"GET /v1/progress/{key}": "call run", "GET /v1/instructions": everyPerson + " run",
	"POST /v1/calls/{id}/approval": "call approve", "POST /v1/calls/{id}/dismissal": "call approve", // call, for one that is put to them
	"GET /v1/rules": everyPerson, "PUT /v1/rules/{id}": "call approve",

	"GET /v1/lines": everyPerson, "GET /v1/lines/{key}": everyPerson,
	"PUT /v1/lines/{key}": "configure configure+admin", "DELETE /v1/lines/{key}": "configure configure+admin",
	"PUT /v1/lines/{key}/stations/{station}": "configure configure+admin", "DELETE /v1/lines/{key}/stations/{station}": "configure configure+admin",

	"GET /v1/profiles": everyPerson, "GET /v1/profiles/{key}": everyPerson,
	"PUT /v1/profiles/{key}": "configure configure+admin", "DELETE /v1/profiles/{key}": "configure configure+admin",

	"POST /v1/asks": "run", "PUT /v1/asks/{id}/lease": "run", "DELETE /v1/asks/{id}": "run",
	"POST /v1/dismissals": "call approve", "GET /v1/runs/{id}": "call approve",
	"POST /v1/runs/{id}/grants": "call", "POST /v1/relay": "run",

	"POST /v1/runs": "call", "POST /v1/runs/{id}/lease": "call", "GET /v1/runs": "call approve", "DELETE /v1/runs/{id}": "call approve",

	"POST /v1/prunings": "configure+admin",

	"GET /v1/teams": everyPerson, "PUT /v1/teams/{key}": "configure+admin", "DELETE /v1/teams/{key}": "configure+admin",
	"GET /v1/people": everyPerson, "PUT /v1/people/{name}": "configure+admin", "DELETE /v1/people/{name}": "configure+admin",
	"POST /v1/people/{name}/links": everyPerson, "GET /v1/tokens": everyPerson, "POST /v1/tokens": everyPerson, "DELETE /v1/tokens/{id}": everyPerson,
}

func TestEveryEndpointAgainstEveryCaller(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	g, ctx := newGuarded(t, nil, func(c *server.Config) { c.Log = slog.New(slog.NewJSONHandler(&log, nil)) }), t.Context()
	must(g.ann.SetSecret(ctx, "BANK_KEY", api.NewSecret{Value: "s3cr3t", Bindings: []integration.Binding{{Host: "127.0.0.1"}}}))(t)
	held, spare, revoked := g.hold(`{"id": "1"}`), g.token(), g.token(api.Scopes()...)
	testkit.Must(t, g.ann.RevokeToken(ctx, revoked.ID))
	link := must(g.ann.Link(ctx, api.Owner))(t).Value
	outsider := g.as(g.person("other", "bob", api.Scopes()[:5]...))
	present := strings.NewReplacer("integrations/{id}", "integrations/bank", "tools/{id}", "tools/bank.pay", "calls/{id}", "calls/"+held.ID, "runs/{id}", "runs/"+g.run.ID,
		"tokens/{id}", "tokens/"+spare.ID, "secrets/{name}", "secrets/BANK_KEY", "{name}", api.Owner, "teams/{key}", "teams/default", "{key}", "main", "{station}", "desk")
	absent := strings.NewReplacer("{id}", "%00", "people/{name}", "people/owner", "{name}", "absent", "{key}", "absent", "{station}", "absent", "tools/{id}", "tools/bank.pay")

	for _, endpoint := range slices.Sorted(maps.Keys(admitted)) {
		who := strings.Fields(admitted[endpoint])
		check := func(caller, token, team, route string, want int) {
			status, body := g.raw(token, team, route, "{}")
			passed := status != http.StatusUnauthorized && status != http.StatusForbidden && status < 500
			if want == 0 && !passed || want != 0 && status != want {
				t.Errorf("%s as %s: %d %s", endpoint, caller, status, body)
			}
		}
		if who[0] == "anyone" {
			check("no one", "", "", endpoint, map[bool]int{true: http.StatusUnauthorized}[endpoint == "POST /v1/session"]) // for its code
			continue
		}
		for caller, token := range map[string]string{"no one": "", "a guess": "spotlight_api_guess", "a revoked token": revoked.Value, "a link's code": link} {
			check(caller, token, "", present.Replace(endpoint), http.StatusUnauthorized)
		}
		for caller := range strings.FieldsSeq(everyPerson + " run") {
			token := g.run.Token
			if caller != "run" {
				var scopes []api.Scope
				for scope := range strings.SplitSeq(caller, "+") {
					scopes = append(scopes, api.Scope(scope))
				}
				token = g.token(scopes...).Value
			}
			if !strings.Contains(caller, "admin") {
				check(caller+" in another team", token, "other", present.Replace(endpoint), http.StatusForbidden)
			}
			switch {
			case !slices.Contains(who, caller):
				check(caller, token, "", present.Replace(endpoint), http.StatusForbidden)
			case caller == "run" && strings.HasPrefix(endpoint, "POST") && len(who) > 1:
				if status, body := g.raw(token, "", endpoint, `{"tool": "bank.pay", "inputs": {"id": "1"}}`); status != http.StatusOK {
					t.Errorf("%s as a run: %s", endpoint, body)
				}
			default:
				check(caller, token, "", absent.Replace(endpoint), 0)
			}
		}
		token := must(outsider.CreateToken(ctx, api.NewToken{Scopes: api.Scopes()[:5]}))(t).Value
		check("another team, naming this one", token, "default", present.Replace(endpoint), http.StatusForbidden)
		_, body := g.raw(token, "", present.Replace(endpoint), "{}")
		body = bytes.ReplaceAll(body, []byte(`"by":"owner"`), nil) // who made that team's own changes
		for _, ours := range []string{"bank", "BANK_KEY", "desk", "owner", "default", held.ID, g.run.ID, spare.ID} {
			if bytes.Contains(body, []byte(ours)) && !strings.Contains(present.Replace(endpoint), ours) {
				t.Errorf("%s shows another team %s: %s", endpoint, ours, body)
			}
		}
	}

	// None of that touched anything.
	must(g.as(spare.Value).Me(ctx))(t)
	testkit.Equal(t, must(g.agent.Await(ctx, held.ID, 0))(t).State, api.Waiting)
	testkit.Equal(t, must(g.agent.Tool(ctx, "bank.pay"))(t).Tool.Name, "pay")
	testkit.Equal(t, len(must(g.ann.Secrets(ctx))(t)), 1)
	if g.sent(); strings.Contains(log.String(), api.TokenPrefix) || strings.Contains(log.String(), "s3cr3t") || !strings.Contains(log.String(), `"status":403`) {
		t.Error("the log holds a token or a secret, or lacks the refusals")
	}
}

func TestTheDescriptionHasEveryEndpointAndMakesTools(t *testing.T) {
	t.Parallel()
	_, body := newGuarded(t, nil).raw("", "", "GET /v1/openapi.json", "")
	set := testkit.Generate(t, string(body))
	testkit.Equal(t, testkit.Codes(set), "")
	var described []string
	for _, tool := range set.Tools {
		described = append(described, tool.HTTP.Method+" "+tool.HTTP.Path)
	}
	slices.Sort(described)
	testkit.Equal(t, strings.Join(described, "\n"), strings.Join(slices.Sorted(maps.Keys(admitted)), "\n"))
}
