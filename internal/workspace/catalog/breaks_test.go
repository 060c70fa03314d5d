package catalog_test

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

const withOAuth = `"connection": {"holder": "team", "oauth2": {"clientId": "id",
	"authorize": "https://id.example/authorize", "token": "https://id.example/token"}}, `

func TestADryRunAndAPlanSayWhichAccountsAreDisconnected(t *testing.T) {
	f := newFixture(t)
	const members = withOAuth + `"openapi": {"document": %s, "baseUrl": %q, "auth": {"oauth2": {"connection": true}}}`
	same := define(members, payments, "https://old.example")
	f.apply(same)
	head, err := f.Store.Head(t.Context(), admin.Team, "acme")
	testkit.Must(t, err)
	account := store.Account{Team: admin.Team, Integration: "acme"}
	connection := &store.Connection{Account: account, ID: "1", Target: head.Target(), Sealed: []byte("sealed")}
	testkit.Must(t, f.Store.PutConnection(t.Context(), connection))
	testkit.Equal(t, len(f.apply(same).Breaks.Disconnected), 0)

	moved := define(members, payments, "https://new.example")
	plan, err := f.Plan(t.Context(), reader, api.Proposal{Apply: moved})
	testkit.Must(t, err)
	moved.DryRun = true
	for _, breaks := range []api.Breaks{plan.Breaks, f.apply(moved).Breaks} {
		said, err := api.Marshal(breaks)
		testkit.Must(t, err)
		testkit.Equal(t, string(said), `{"disconnected":[{}]}`)
	}
	_, err = f.Store.Connection(t.Context(), account)
	testkit.Must(t, err)
}

func withOverlay(asked api.Apply, action string) api.Apply {
	asked.Location = "project/acme.yaml"
	asked.Files = api.Bundle{"project/fix.yaml": {Data: []byte("overlay: 1.0.0\nactions: [" + action + "]")}}
	return asked
}

const dropPay = "{target: $.paths.*.post, remove: true}"

func TestALocalOverlayIsKeptUntilItsDescriptionCanBeRead(t *testing.T) {
	f := newFixture(t)
	var open atomic.Bool
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !open.Load() {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, payments)
	}))
	const members = withOAuth + `"openapi": {"url": %q, "baseUrl": %[1]q, "overlays": ["fix.yaml"],
		"auth": {"oauth2": {"connection": true}}}`
	testkit.Equal(t, f.apply(withOverlay(define(members, url), dropPay)).AwaitsConnection, true)
	open.Store(true)
	testkit.Must(t, f.ReadConnected(t.Context(), admin, "acme"))
	testkit.Equal(t, f.offered(), "list-payments?")
}

func TestAReadersPlanGetsSecretsOnlyForTheOverlaysThatWereApplied(t *testing.T) {
	f := newFixture(t)
	secret := &store.Secret{Secret: api.Secret{Name: "KEY", Bindings: []integration.Binding{{Host: "127.0.0.1"}}}}
	testkit.Must(t, f.Vault.SealSecret(admin.Team, secret, "s3cr3t"))
	testkit.Must(t, f.Store.PutSecret(t.Context(), admin.Team, secret))
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, payments) }))
	asked := define(`"openapi": {"url": %q, "overlays": ["fix.yaml"], "auth": {"secrets": ["secret.KEY"]}}`, url)
	f.apply(withOverlay(asked, dropPay))
	for action, want := range map[string]bool{dropPay: false, "{target: $.paths, update: {/b: {$ref: /other}}}": true} {
		plan, err := f.Plan(t.Context(), reader, api.Proposal{Apply: withOverlay(asked, action)})
		testkit.Must(t, err)
		testkit.Equal(t, plan.Withheld, want)
	}
}

func TestAnOverlayThatWasNotSentIsNotLookedFor(t *testing.T) {
	f := newFixture(t)
	_, err := f.Apply(t.Context(), admin, define(`"openapi": {"document": %s, "overlays": ["catalog.go"]}`, payments))
	testkit.Says(t, err, "it was not sent with the definition")
}
