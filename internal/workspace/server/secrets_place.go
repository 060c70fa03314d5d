package server

import (
	"context"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// withKeptValue fills in the value of a request that only gives a stored secret its place.
// Whoever asks need not know the value, so they cannot send it to a new host, or move it from a place that it has.
func (s *server) withKeptValue(ctx context.Context, team, name string, given api.NewSecret) (api.NewSecret, error) {
	rows, err := s.Store.Secrets(ctx, team)
	if err != nil {
		return given, err
	}
	if !slices.ContainsFunc(rows, func(row store.Secret) bool { return row.Name == name && !row.Shared }) {
		return given, api.Errorf(api.NotFound, "the team has no secret of its own named %q", name)
	}
	secrets, err := s.Vault.Secrets(ctx, s.Store, team)
	if err != nil {
		return given, err
	}
	stored, err := secrets.Secret(ctx, name)
	switch {
	case err != nil:
		return given, api.Errorf(api.Unusable, "the secret %s: %s", name, err)
	case given.Value != "":
		return given, api.Errorf(api.BadRequest, "give a value or keepValue, not both")
	}
	for i, b := range given.Bindings {
		isOpen := func(old integration.Binding) bool { return old.Host == b.Host && !old.HasPlace() }
		if !slices.ContainsFunc(stored.Bindings, isOpen) {
			return given, api.Errorf(api.Conflict,
				"the secret %s cannot be sent there unless its value is given again", name)
		}
		if b.Prefix != "" && strings.HasPrefix(strings.ToLower(stored.Value), strings.ToLower(b.Prefix)) {
			given.Bindings[i].Prefix = "" // The value was stored with its prefix.
		}
	}
	given.Value = stored.Value
	return given, nil
}
