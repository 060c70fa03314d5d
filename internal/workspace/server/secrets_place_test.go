package server_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestAStoredSecretIsPlacedOnceAndGainsNoHost(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	place := func(b integration.Binding) (*api.Secret, error) {
		return w.ann.SetSecret(t.Context(), "KEY", api.NewSecret{KeepValue: true, Bindings: []integration.Binding{b}})
	}
	_, err := place(integration.Binding{Host: "a.example"})
	testkit.Equal(t, api.CodeOf(err), api.NotFound)

	stored := api.NewSecret{Value: "Bearer t0ken", Bindings: []integration.Binding{{Host: "a.example"}}}
	must(w.ann.SetSecret(t.Context(), "KEY", stored))(t)
	_, err = place(integration.Binding{Host: "b.example"})
	testkit.Equal(t, api.CodeOf(err), api.Conflict)

	placed := must(place(integration.Binding{Host: "a.example", Header: "X-Key", Prefix: "Bearer "}))(t)
	testkit.Equal(t, placed.Bindings[0], integration.Binding{Host: "a.example", Header: "X-Key"})
	_, err = place(integration.Binding{Host: "a.example", Query: "text"})
	testkit.Equal(t, api.CodeOf(err), api.Conflict)
}
