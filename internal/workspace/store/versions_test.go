package store_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestATokenBringsANewVersionAfterEachChangeThatACallDependsOn(t *testing.T) {
	db := open(t)
	ctx := t.Context()
	token := &api.Token{ID: "t", Kind: api.APIToken, Team: team, Person: api.Owner, CreatedAt: noon}
	testkit.Must(t, db.AddToken(ctx, token, "hash"))
	version := func() string { return must(db.Bearer(ctx, "hash", noon))(t).TeamVersion }
	addIntegration(t, db, "acme")
	putTool := func(description string) error {
		rows := must(store.ToolRows([]toolspec.Tool{{Name: "a", ID: "acme.a", Description: description}}))(t)
		return db.PutTools(ctx, must(db.PlanTools(ctx, team, "acme", rows))(t))
	}
	testkit.Must(t, putTool("First."))

	acme := &store.Integration{ID: "acme", AppliedAt: noon}
	listing := store.Listing{Team: team, Integration: "acme"}
	hook := &store.Hook{Team: team, Sealed: []byte("url")}
	hook.Key = "audit"
	secret := &store.Secret{Secret: api.Secret{Name: "KEY"}, Sealed: []byte("value")}
	for _, change := range []struct {
		name string
		make func() error
	}{
		{"a tool", func() error { return putTool("Second.") }},
		{"an answer's shape", func() error { return db.Learn(ctx, team, must(db.Tool(ctx, team, "acme.a"))(t), "{}") }},
		{"a head", func() error { acme.Hosts = []string{"a"}; return db.PutHead(ctx, team, acme) }},
		{"an integration", func() error { acme.Hosts = nil; return db.PutIntegration(ctx, team, acme, "", nil) }},
		{"a new listing", func() error { return db.Follow(ctx, listing, &store.ListingHistory{}, noon) }},
		{"a listing's end", func() error { return db.Unfollow(ctx, listing) }},
		{"a secret", func() error { return db.PutSecret(ctx, team, secret) }},
		{"a shared secret", func() error { return db.PutSecret(ctx, api.AllTeams, secret) }},
		{"a new hook", func() error { return db.PutHook(ctx, hook) }},
		{"a hook's event", func() error { hook.On = api.ToolUsed; return db.PutHook(ctx, hook) }},
		{"a hook's tools", func() error { hook.Match.Tools = []string{"a"}; return db.PutHook(ctx, hook) }},
		{"a hook's stop", func() error { hook.Delivery.Stopped = true; return db.PutHook(ctx, hook) }},
		{"a hook's removal", func() error { _, err := db.RemoveHook(ctx, hook.ID()); return err }},
		{"a connection", func() error {
			account := store.Account{Team: team, Integration: "acme"}
			return db.PutConnection(ctx, &store.Connection{Account: account, Sealed: []byte("grant")})
		}},
	} {
		before := must(db.ToolStateAt(ctx, team, "acme.a", version()))(t)
		testkit.Must(t, change.make())
		after := must(db.ToolStateAt(ctx, team, "acme.a", version()))(t)
		if api.SameJSON(before, after) || !api.SameJSON(after, must(db.ToolState(ctx, team, "acme.a"))(t)) {
			t.Errorf("after %s, the state is %+v", change.name, after)
		}
	}

	testkit.Must(t, db.PutHook(ctx, hook))
	before := version()
	hook.Delivery.Delivered++
	testkit.Must(t, db.PutHook(ctx, hook))
	testkit.Equal(t, version(), before)
}
