// Package controlplane shows a program that embeds Spotlight for several tenants,
// with its own transport, secrets and store of approvals. It is a module of its
// own, so it can reach only the public API.
package controlplane

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"sync"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Tenant is one customer, with one integration.
type Tenant struct {
	Hosts     []string
	Secrets   map[string]integration.Secret
	Transport http.RoundTripper
	Actions   map[string]integration.Action

	mu      sync.Mutex
	set     *toolspec.Set
	waiting map[string][]byte // calls as JSON, as a database would hold them
}

func (t *Tenant) options() integration.Options {
	return integration.Options{
		AllowHosts: t.Hosts,
		Transport:  t.Transport,
		Actions:    t.Actions,
		Secret: func(_ context.Context, name string) (integration.Secret, error) {
			secret, ok := t.Secrets[name]
			if !ok {
				return secret, integration.ErrNoSecret
			}
			return secret, nil
		},
	}
}

// Configure generates the tenant's tools from a definition.
func (t *Tenant) Configure(ctx context.Context, definition []byte) error {
	def, err := integration.Parse(definition)
	if err != nil {
		return err
	}
	set, err := integration.Generate(ctx, def, t.options())
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.set = set
	return nil
}

func (t *Tenant) tools() *toolspec.Set {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.set
}

// Call runs a tool, or holds the call and returns its ID.
func (t *Tenant) Call(
	ctx context.Context, tool string, inputs json.RawMessage,
) (answer *integration.Answer, id string, err error) {
	set := t.tools()
	call, err := integration.Prepare(set, tool, inputs)
	if err != nil {
		return nil, "", err
	}
	if call.Because != "" {
		id, err = t.hold(call) // show call.Because and call.Request to a person
		return nil, id, err
	}
	answer, err = integration.Send(ctx, set, call, t.options())
	return answer, "", err
}

// Approve sends a call that a person has approved.
func (t *Tenant) Approve(ctx context.Context, id string) (*integration.Answer, error) {
	call, err := t.claim(id) // in one step, so that two approvals cannot both send it
	if err != nil {
		return nil, err
	}
	opts := t.options()
	opts.Approved = call.Digest
	return integration.Send(ctx, t.tools(), call, opts)
}

func (t *Tenant) hold(call *integration.Call) (string, error) {
	stored, err := json.Marshal(call)
	if err != nil {
		return "", err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waiting == nil {
		t.waiting = map[string][]byte{}
	}
	id := rand.Text()
	t.waiting[id] = stored
	return id, nil
}

// ErrNotWaiting marks an approval of a call that this tenant does not hold.
var ErrNotWaiting = errors.New("no such call is waiting")

func (t *Tenant) claim(id string) (*integration.Call, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	stored, ok := t.waiting[id]
	if !ok {
		return nil, ErrNotWaiting
	}
	delete(t.waiting, id)
	var call integration.Call
	return &call, json.Unmarshal(stored, &call)
}
