package server_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

const pathKey = "k9F2m4X7q1W8e5R3t6Y0"

// keyedDefinitions has one of each kind, in which URL stands for a URL that ends in a key.
func keyedDefinitions() []string {
	return []string{
		`{"integration": "rest", "openapi": {"baseUrl": "URL", "document": {"openapi": "3.0.3", "paths": {
			"/notes": {"post": {"operationId": "add"}}}}}}`,
		`{"integration": "graph", "graphql": {"url": "URL", "document": "type Query {a: Int} type Mutation {add: Int}"}}`,
		`{"integration": "remote", "mcp": {"url": "URL"}}`,
		`{"integration": "hand", "actions": {
			"add": {"request": {"method": "POST", "url": "URL/notes"}},
			"all": {"request": {"method": "GET", "url": "URL/notes/all"}},
			"one": {"request": {"method": "GET", "url": "URL/notes/${{ inputs.id }}"}}}, "tools": {
			"add": {"does": "add", "description": "Adds.", "approval": {"because": "It writes."}},
			"all": {"does": "all", "description": "Lists.", "approval": {"because": "It is costly."}},
			"one": {"does": "one", "description": "Reads.", "inputs": {"id": {"type": "string", "required": true}}}}}`,
	}
}

func TestAKeyInAPathIsNeitherStoredNorShown(t *testing.T) {
	t.Parallel()
	var refusing atomic.Bool
	remote := &acme{tools: []string{"add"}}
	g, ctx := newGuarded(t, nil), t.Context()
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		testkit.Holds(t, r.URL.Path, pathKey)
		if refusing.Load() {
			http.Error(w, "Cannot POST "+r.URL.Path, http.StatusNotFound)
			return
		}
		remote.ServeHTTP(w, r)
	}))
	t.Cleanup(service.Close)
	var shown strings.Builder
	show := func(value any, err error) { fmt.Fprintln(&shown, asJSON(t, value), err) }
	address := service.URL + "/v2/" + pathKey
	apply := func(definition string) (*api.Applied, error) {
		definition = strings.ReplaceAll(definition, "URL", address)
		return g.ann.Apply(ctx, api.Apply{Definition: []byte(definition), Source: address, Hosts: []string{"127.0.0.1"}})
	}
	for _, definition := range keyedDefinitions() {
		show(must(apply(definition))(t), nil)
	}

	refusing.Store(true)
	ids := []string{"rest", "graph", "remote", "hand"}
	agent := g.as(must(g.ann.StartRun(ctx, api.NewRun{Tools: ids}))(t).Token)
	for _, id := range ids {
		held := must(agent.Call(ctx, api.NewCall{Tool: id + ".add"}))(t)
		testkit.Holds(t, g.get(held.ID).Request.URL, "/v2/[secret]")
		ended := must(g.ann.Approve(ctx, held.ID, api.Approval{}))(t)
		testkit.Holds(t, ended.Problem, "404")
		show(ended, nil)
		show(agent.Await(ctx, held.ID, 0))
		show(agent.Preview(ctx, api.NewCall{Tool: id + ".add"}))
		show(g.ann.Tool(ctx, id+".add"))
		show(g.ann.Summary(ctx, id))
		show(g.ann.Definition(ctx, id))
	}
	show(apply(keyedDefinitions()[2])) // The listing is refused.
	show(agent.Call(ctx, api.NewCall{Tool: "hand.one", Inputs: []byte(`{"id": "all"}`)}))
	for _, reader := range []*apiclient.Client{g.ann, agent} {
		show(reader.Tool(ctx, "hand.one"))
		show(reader.Outlines(ctx, ""))
		show(reader.Search(ctx, "", "", 0))
		show(reader.Calls(ctx, api.Filter{}))
	}
	show(g.ann.Integrations(ctx))
	show(g.ann.Changes(ctx, 0, 100))
	lacks(t, shown.String(), pathKey)
	lacks(t, stored(t, g.home), pathKey)
}

func TestAVersion17DatabaseKeepsNoKeyInTheClear(t *testing.T) {
	t.Parallel()
	ctx, home, sent := t.Context(), t.TempDir(), ""
	file := filepath.Join(home, "spotlight.db")
	packed := must(os.ReadFile("testdata/clear/v17.db.gz"))(t)
	data := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed)))(t)))(t)
	testkit.Holds(t, string(data), pathKey)
	testkit.Must(t, os.WriteFile(file, data, 0o600))

	client, c := openOffline(t, home, func(request string) { sent += request })
	for _, waiting := range must(client.Calls(ctx, api.Filter{State: api.Waiting}))(t) {
		testkit.Equal(t, must(client.Approve(ctx, waiting.ID, api.Approval{}))(t).State, api.Done)
	}
	testkit.Equal(t, strings.Count(sent, "POST https://keyed.example/v2/"+pathKey+"/notes"), 2)
	testkit.Must(t, c.Store.Close())
	lacks(t, string(must(os.ReadFile(file))(t)), pathKey)
}

func TestToolsThatALostKeySealedComeBackWithAnApply(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, nil), t.Context()
	hand := api.Apply{Definition: []byte(strings.ReplaceAll(keyedDefinitions()[3], "URL", w.bankURL))}
	must(w.ann.Apply(ctx, hand))(t)
	w.hold(`{"id": "1"}`)
	before := must(w.ann.Summary(ctx, "bank"))(t)

	c := config(t, w.home)
	lost := c.Vault
	c.Vault = vault.New("the key that was accepted", "")
	client := apiclient.InProcess(server.New(c))
	must(c.Vault.AcceptKey(ctx, c.Store))(t)
	t.Cleanup(func() { _, _ = lost.AcceptKey(ctx, c.Store) })
	_, err := client.Call(ctx, getPayment("1"))
	testkit.Says(t, err, "apply its source again")
	testkit.Equal(t, len(must(client.Outlines(ctx, ""))(t)), 2)
	testkit.Equal(t, must(client.Summary(ctx, "bank"))(t).Digest == before.Digest, false)

	must(client.Apply(ctx, applyBank(w.bankURL, "")))(t)
	lacks(t, asJSON(t, must(client.Search(ctx, "", "adds", 0))(t)), "hand.add")
	must(client.Apply(ctx, hand))(t)
	testkit.Holds(t, asJSON(t, must(client.Search(ctx, "", "adds", 0))(t)), "hand.add")
	testkit.Equal(t, must(client.Summary(ctx, "bank"))(t).Digest, before.Digest)
	testkit.Equal(t, must(client.Call(ctx, getPayment("1")))(t).State, api.Done)
	testkit.Equal(t, len(must(client.Outlines(ctx, "hand"))(t)[0].Tools), 3)
}
