package catalog_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/catalog"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

var (
	admin  = api.Caller{Team: api.DefaultTeam, Person: "ann", Scopes: api.Scopes()}
	reader = api.Caller{Team: api.DefaultTeam, Person: "bob", Scopes: []api.Scope{api.ScopeRead}}
)

// A fixture is a catalog that lists on use, by a clock that the test moves.
type fixture struct {
	*catalog.Catalog
	t     *testing.T
	ahead atomic.Int64
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	db, keys := workspacetest.NewStore(t)

	f := &fixture{t: t}
	now := func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }
	f.Catalog = &catalog.Catalog{
		Store:       db,
		Vault:       keys,
		Gate:        &gate.Gate{Store: db, Vault: keys, Now: now},
		Accounts:    &oauth.Keeper{Store: db, Vault: keys, Now: now},
		Reach:       func(named []string) integration.Options { return integration.Options{TrustHosts: named} },
		Now:         now,
		RelistAfter: time.Hour,
		RelistOnUse: true,
		Warn: func(_ context.Context, message string, err error, _ ...any) {
			if err != nil {
				t.Errorf("%s: %v", message, err)
			}
		},
	}
	return f
}

// define returns a request to apply the integration acme, given its other members.
func define(members string, args ...any) api.Apply {
	return api.Apply{
		Definition: fmt.Appendf(nil, `{"integration": "acme", `+members+`}`, args...),
		Hosts:      []string{"127.0.0.1"},
	}
}

func (f *fixture) apply(asked api.Apply) *api.Applied {
	f.t.Helper()
	applied, err := f.Apply(f.t.Context(), admin, asked)
	testkit.Must(f.t, err)
	return applied
}

// offered names acme's tools, with a question mark after each that runs without asking.
func (f *fixture) offered() string {
	f.t.Helper()
	sets, err := f.Outlines(f.t.Context(), admin, "acme", "")
	testkit.Must(f.t, err)
	var names []string
	for _, tool := range sets[0].Tools {
		if tool.Approval == nil {
			tool.Name += "?"
		}
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func (f *fixture) changes() []api.Change {
	f.t.Helper()
	changes, err := f.Store.Changes(f.t.Context(), admin.Team, math.MaxInt64, 100)
	testkit.Must(f.t, err)
	return changes
}

func serve(t *testing.T, handler http.Handler) string {
	served := httptest.NewServer(handler)
	t.Cleanup(served.Close)
	return served.URL
}

// An upstream is an MCP server whose tools the test changes.
type upstream struct {
	*sdk.Server
	url string
}

func newUpstream(t *testing.T) *upstream {
	u := &upstream{Server: sdk.NewServer(&sdk.Implementation{Name: "acme", Version: "1"}, nil)}
	server := func(*http.Request) *sdk.Server { return u.Server }
	u.url = serve(t, sdk.NewStreamableHTTPHandler(server, &sdk.StreamableHTTPOptions{Stateless: true}))
	return u
}

func (u *upstream) offer(name string, readOnly bool) {
	u.AddTool(&sdk.Tool{
		Name:        name,
		InputSchema: json.RawMessage(`{"type": "object"}`),
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: readOnly},
	}, nil)
}

const payments = `{"openapi": "3.1.0", "paths": {"/payments": {
	"get": {"operationId": "listPayments"}, "post": {"operationId": "pay"}}}}`

func TestOnlyAnApplyThatChangesSomethingIsRecorded(t *testing.T) {
	f := newFixture(t)
	asked := define(`"openapi": {"document": %s}`, payments)
	dryRun := asked
	dryRun.DryRun = true
	testkit.Equal(t, f.apply(dryRun).Changes.Added, 2)
	testkit.Equal(t, len(f.changes()), 0)

	testkit.Equal(t, f.apply(asked).Hostless, 2)
	f.apply(asked)
	testkit.Equal(t, f.offered(), "list-payments? pay")
	testkit.Equal(t, len(f.changes()), 1)

	matched, err := f.Match(t.Context(), admin.Team, []string{"pay", "acme"})
	testkit.Must(t, err)
	testkit.Equal(t, fmt.Sprint(matched), "[acme.list-payments acme.pay]")
	removed, err := f.Remove(t.Context(), admin, "acme")
	testkit.Must(t, err)
	testkit.Equal(t, removed.Changes.Removed, 2)
	_, err = f.Match(t.Context(), admin.Team, []string{"pay"})
	testkit.Equal(t, api.CodeOf(err), api.NoTool)
}

func TestACommandsWordIsNoIntegrationsID(t *testing.T) {
	f := newFixture(t)
	for _, asked := range []api.Apply{
		{Set: []byte(`{"formatVersion": 1, "integration": "inbox"}`)},
		{Definition: []byte(`{"integration": "inbox", "openapi": {"document": ` + payments + `}}`)},
	} {
		_, err := f.Apply(t.Context(), admin, asked)
		testkit.Says(t, err, "a word that the spotlight command uses")
	}
}

func TestASourceThatGoesDownKeepsItsLastGoodTools(t *testing.T) {
	f := newFixture(t)
	var down atomic.Bool
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, payments)
	}))
	asked := define(`"openapi": {"url": "%s/openapi.json?key=s3cr3t"}`, url)
	f.apply(asked)
	down.Store(true)
	testkit.Holds(t, f.apply(asked).Described.Problem, "404")
	testkit.Equal(t, f.offered(), "list-payments? pay")

	definition, err := f.Definition(t.Context(), admin.Team, "acme")
	testkit.Must(t, err)
	testkit.Holds(t, string(definition), url+`/openapi.json"`)
}

func TestAReadersPlanGetsSecretsOnlyForTheReadThatWasApplied(t *testing.T) {
	f := newFixture(t)
	secret := &store.Secret{Secret: api.Secret{Name: "KEY", Bindings: []integration.Binding{{Host: "127.0.0.1"}}}}
	testkit.Must(t, f.Vault.SealSecret(admin.Team, secret, "s3cr3t"))
	testkit.Must(t, f.Store.PutSecret(t.Context(), admin.Team, secret))
	u := newUpstream(t)
	u.offer("look", true)
	const members = `"mcp": {"url": "%s", "auth": {"secrets": ["secret.KEY"]}}`
	withheld := func(by api.Caller, url string) bool {
		plan, err := f.Plan(t.Context(), by, api.Proposal{Apply: define(members, url)})
		testkit.Must(t, err)
		return plan.Withheld
	}

	testkit.Equal(t, withheld(reader, u.url), true)
	f.apply(define(members, u.url))
	testkit.Equal(t, withheld(reader, u.url), false)
	testkit.Equal(t, withheld(reader, u.url+"/other"), true)
	testkit.Equal(t, withheld(admin, u.url+"/other"), false)
}

func TestAPlanIsNotAppliedOnceItsToolsDiffer(t *testing.T) {
	f := newFixture(t)
	u := newUpstream(t)
	u.offer("look", true)
	proposal := api.Proposal{Apply: define(`"mcp": {"url": "%s"}`, u.url)}
	plan, err := f.Plan(t.Context(), admin, proposal)
	testkit.Must(t, err)
	proposal.Digest = plan.Summary.Digest

	u.offer("tally", true)
	_, err = f.ApplyPlan(t.Context(), admin, proposal)
	testkit.Equal(t, api.CodeOf(err), api.Conflict)
	u.RemoveTools("tally")
	_, err = f.ApplyPlan(t.Context(), admin, proposal)
	testkit.Must(t, err)
	testkit.Equal(t, f.offered(), "look?")
}

func TestOnlyAnApplyFreesAToolThatWaited(t *testing.T) {
	f := newFixture(t)
	u := newUpstream(t)
	u.offer("tally", false)
	asked := define(`"mcp": {"url": "%s"}`, u.url)
	f.apply(asked)

	u.offer("tally", true)
	u.offer("look", true)
	testkit.Equal(t, f.offered(), "tally")
	f.ahead.Add(int64(time.Hour))
	testkit.Equal(t, f.offered(), "look? tally")
	listed := f.changes()[0].Details
	testkit.Equal(t, fmt.Sprint(listed.Added, listed.Held), "[acme.look] [acme.tally]")

	f.apply(asked)
	f.ahead.Add(int64(time.Hour))
	testkit.Equal(t, f.offered(), "look? tally?")
}

func TestAListingDoesNotBringAConditionIntoForce(t *testing.T) {
	f := newFixture(t)
	u := newUpstream(t)
	offer := func(names ...string) {
		u.RemoveTools("tally", "Tally")
		for _, name := range names {
			u.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type": "object", "properties": {"n": {}}}`)}, nil)
		}
		f.ahead.Add(int64(time.Hour))
	}
	condition := func() string {
		sets, err := f.Outlines(t.Context(), admin, "acme", "")
		testkit.Must(t, err)
		return sets[0].Tool("tally").Approval.Condition()
	}
	offer("tally")
	asked := define(`"mcp": {"url": "%s", "tools": {"approval": {"tally": {"unless": {"n": {"maximum": 5}}}}}}`, u.url)
	f.apply(asked)
	offer("tally", "look")
	testkit.Equal(t, condition(), "n is at most 5")

	// Another operation has taken the name, and no one has reviewed that.
	offer("Tally")
	testkit.Equal(t, condition(), "")
	f.apply(asked)
	testkit.Equal(t, condition(), "n is at most 5")
}
