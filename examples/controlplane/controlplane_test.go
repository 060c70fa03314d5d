package controlplane_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"example.com/controlplane"
	"github.com/spotlight-tools/spotlight/fixtures"
	"github.com/spotlight-tools/spotlight/integration"
)

// api is a transport that plays every host, and notes each call.
type api struct{ calls []string }

func (a *api) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if r.URL.Path == "/petstore.yaml" {
		http.ServeFileFS(w, r, fixtures.FS, "petstore.yaml")
	} else {
		a.calls = append(a.calls, fmt.Sprint(r.Method, " ", r.URL, " ", r.Header.Get("X-Api-Key")))
		_, _ = fmt.Fprintf(w, `{"key":%q}`, r.Header.Get("X-Api-Key"))
	}
	return w.Result(), nil
}

func definition(host, baseURL string) []byte {
	return fmt.Appendf(nil, `
integration: petstore
openapi: {url: "https://%s/petstore.yaml", baseUrl: %q, auth: {secrets: [secret.KEY]}}
tools: {whoami: {does: whoami, description: Names the tenant.}}`, host, baseURL)
}

func newTenant(t *testing.T, name string, transport *api) *controlplane.Tenant {
	host := name + ".example"
	tenant := &controlplane.Tenant{
		Hosts: []string{host}, Transport: transport,
		Secrets: map[string]integration.Secret{"KEY": {Value: name + "-s3cr3t", Bindings: []integration.Binding{{Host: host, Header: "X-Api-Key"}}}},
		Actions: map[string]integration.Action{"whoami": func(context.Context, json.RawMessage) (*integration.Answer, error) {
			return &integration.Answer{Body: []byte(name)}, nil
		}},
	}
	wantError(t, tenant.Configure(t.Context(), definition(host, "https://"+host)), nil)
	return tenant
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestTwoTenants(t *testing.T) {
	ctx, shared := t.Context(), &api{}
	north, south := newTenant(t, "north", shared), newTenant(t, "south", shared)

	for tool, want := range map[string]string{"list-pets": `{"key":"[secret]"}`, "whoami": "south"} {
		answer, _, err := south.Call(ctx, tool, nil)
		if wantError(t, err, nil); string(answer.Body) != want {
			t.Errorf("%s answered %s", tool, answer.Body)
		}
	}

	// A write waits, and only its own tenant can approve it, once.
	_, id, err := north.Call(ctx, "delete-pet", []byte(`{"petId": 7}`))
	wantError(t, err, nil)
	_, err = south.Approve(ctx, id)
	wantError(t, err, controlplane.ErrNotWaiting)
	_, err = north.Approve(ctx, id)
	wantError(t, err, nil)
	_, err = north.Approve(ctx, id)
	wantError(t, err, controlplane.ErrNotWaiting)

	// A definition reaches no other tenant's host, and a change to it voids what waits.
	_, id, _ = north.Call(ctx, "delete-pet", []byte(`{"petId": 8}`))
	wantError(t, north.Configure(ctx, definition("south.example", "https://north.example")), integration.ErrNotAllowed)
	wantError(t, north.Configure(ctx, definition("north.example", "https://south.example")), nil)
	_, err = north.Approve(ctx, id)
	wantError(t, err, integration.ErrChanged)
	_, _, err = north.Call(ctx, "list-pets", nil)
	wantError(t, err, integration.ErrNotAllowed)

	if want := []string{"GET https://south.example/pets south-s3cr3t", "DELETE https://north.example/pets/7 north-s3cr3t"}; !slices.Equal(shared.calls, want) {
		t.Errorf("sent %q", shared.calls)
	}
}

func TestTheProgramsAreNotCompiledIn(t *testing.T) {
	deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	wantError(t, err, nil)
	if found := regexp.MustCompile(`(?m)^.*(sqlite|cobra|terraform|internal/workspace).*$`).FindAll(deps, -1); found != nil {
		t.Errorf("it depends on %s", found)
	}
}
