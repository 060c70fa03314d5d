package server_test

import (
	"net/http"
	"strconv"
	"sync"
	"testing"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func profileUsing(secret string) *harness.Profile {
	return &harness.Profile{Key: "careful", MCPServers: []harness.Server{{Name: "acme", Command: "acme", Env: map[string]string{"KEY": "secret." + secret}}}}
}

func (g *guarded) setSecret(team, name string) {
	must(g.ann.InTeam(team).SetSecret(g.Context(), name, api.NewSecret{Value: "s3cr3t-value", Bindings: []integration.Binding{{Host: "acme.example"}}}))(g)
}

func TestBadProfilesAreRefused(t *testing.T) {
	t.Parallel()
	g := newGuarded(t, nil)
	token := g.token(api.ScopeConfigure).Value
	for body, want := range map[string]string{
		`{"permissions": {"allows": ["read"]}}`:                                         "permissions.allows",
		`{"permissions": {"allow": ["read()"]}}`:                                        "permissions.allow.0",
		`{"permissions": {"allow": ["read"], "deny": ["read"]}}`:                        "permissions.deny.0",
		`{"mcp_servers": [{"name": "a", "command": "a", "env": {"K": "secret.GONE"}}]}`: "secret.GONE",
		`{"native": {"vim": {}}}`:                                                       "native.vim",
		`{"native": {"cursor": "text"}}`:                                                "native.cursor",
		`{"native": {"claude-code": []}}`:                                               "native.claude-code",
		`{"native": {"codex": "= no"}}`:                                                 "native.codex",
		`[]`:                                                                            "object",
	} {
		status, answer := g.raw(token, "", "PUT /v1/profiles/careful", body)
		testkit.Equal(t, status, http.StatusUnprocessableEntity)
		testkit.Holds(t, string(answer), want)
	}
	testkit.Equal(t, len(must(g.ann.Profiles(t.Context()))(t)), 0)

	// What a read gives can be written back.
	_, stored := g.raw(token, "", "PUT /v1/profiles/careful", `{"permissions": {"ask": ["execute(git push *)"]}, "native": {"cursor": {"n": 9007199254740993}}}`)
	testkit.Holds(t, string(stored), `"code":"own-prompt"`, "9007199254740993")
	_, again := g.raw(token, "", "PUT /v1/profiles/careful", string(stored))
	testkit.Equal(t, string(again), string(stored))
}

func TestAReferencedSecretStays(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	shared := g.ann.InTeam(api.AllTeams)
	g.setSecret(api.AllTeams, "KEY")
	must(g.ann.PutProfile(ctx, profileUsing("KEY"), true))(t)
	refused(0, shared.DropSecret(ctx, "KEY"))(t, api.InUse)
	testkit.Says(t, shared.RemoveSecret(ctx, "KEY"), "default/careful")

	g.setSecret("", "KEY") // which the profile now uses instead
	testkit.Must(t, shared.RemoveSecret(ctx, "KEY"))
	refused(0, g.ann.RemoveSecret(ctx, "KEY"))(t, api.InUse)
	refused(0, g.ann.DropSecret(ctx, "KEY"))(t, api.InUse)
	testkit.Equal(t, must(g.ann.Secrets(ctx))(t)[0].Profiles[0], "careful")

	other := g.as(g.person("other", "bob", api.ScopeConfigure))
	refused(other.PutProfile(ctx, profileUsing("KEY"), false))(t, api.Unusable)
	refused(other.Profile(ctx, "careful"))(t, api.NotFound)
	must(other.PutProfile(ctx, &harness.Profile{Key: "theirs"}, false))(t)
	testkit.Says(t, g.ann.RemoveTeam(ctx, "other"), "the profile theirs")

	must(g.ann.PutProfile(ctx, &harness.Profile{Key: "careful"}, false))(t)
	testkit.Must(t, g.ann.RemoveSecret(ctx, "KEY"))
}

func TestOfAReferenceAndARemovalOneWins(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	g.serve()
	elsewhere := g.as(g.token(api.ScopeSecrets).Value)
	for i := range 10 {
		name := "KEY" + strconv.Itoa(i)
		g.setSecret("", name)
		var put, removed error
		var both sync.WaitGroup
		both.Go(func() { _, put = g.ann.PutProfile(ctx, profileUsing(name), false) })
		both.Go(func() { removed = elsewhere.DropSecret(ctx, name) })
		if both.Wait(); (put == nil) == (removed == nil) {
			t.Fatalf("the profile: %v; the removal: %v", put, removed)
		}
	}
}

func TestStationsAndTheirProfiles(t *testing.T) {
	t.Parallel()
	g, ctx := newGuarded(t, nil), t.Context()
	must(g.ann.PutStation(ctx, "main", api.Station{Key: "dev", Profile: "careful"}))(t)
	refused(g.ann.StartRun(ctx, api.NewRun{Station: "dev"}))(t, api.Unusable)
	testkit.Equal(t, len(must(g.ann.Runs(ctx, api.RunFilter{}))(t)), 1)

	for range 2 {
		must(g.ann.PutProfile(ctx, &harness.Profile{Key: "careful"}, false))(t)
	}
	refused(g.ann.PutProfile(ctx, &harness.Profile{Key: "careful"}, true))(t, api.Exists)
	testkit.Equal(t, must(g.ann.StartRun(ctx, api.NewRun{Station: "dev"}))(t).Profile.Key, "careful")
	status, answer := g.raw(g.token(api.ScopeConfigure).Value, "", "DELETE /v1/profiles/careful", "")
	testkit.Equal(t, status, http.StatusConflict)
	testkit.Holds(t, string(answer), `"code":"in-use"`, "main/dev")

	testkit.Must(t, g.ann.RemoveStation(ctx, "main", "dev"))
	testkit.Must(t, g.ann.RemoveProfile(ctx, "careful"))
	refused(0, g.ann.RemoveProfile(ctx, "careful"))(t, api.NotFound)
	var recorded string
	for _, change := range must(g.ann.Changes(ctx, 0, 0))(t) {
		if change.Kind == "profile" {
			recorded += string(change.Action) + " "
		}
	}
	testkit.Equal(t, recorded, "removed set ")
}
