package server

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func (s *server) listSecrets(ctx context.Context, r request) ([]api.Secret, error) {
	rows, err := s.Store.Secrets(ctx, r.Team)
	if err != nil {
		return nil, err
	}
	opened, err := s.Vault.Secrets(ctx, s.Store, r.Team)
	if err != nil {
		return nil, err
	}
	integrations, err := s.Store.Integrations(ctx, r.Team)
	if err != nil {
		return nil, err
	}
	secrets := make([]api.Secret, len(rows))
	for i, row := range rows {
		row.PrivateKey = opened.IsPrivateKey(row.Name)
		row.UsedBy, err = s.Store.SecretUsers(ctx, r.Team, row.Name)
		if err != nil {
			return nil, err
		}
		row.Profiles, err = s.Store.SecretProfiles(ctx, r.Team, row.Name)
		if err != nil {
			return nil, err
		}
		sendsItself := func(user store.Integration) bool {
			return slices.Contains(user.Secrets, row.Name) && !slices.Contains(user.Indirect, row.Name)
		}
		isUsed := len(row.UsedBy) > 0 && !row.PrivateKey
		row.Indirect = isUsed && len(row.Profiles) == 0 && !slices.ContainsFunc(integrations, sendsItself)
		secrets[i] = row.Described()
	}
	return secrets, nil
}

func (s *server) setSecret(ctx context.Context, r request, given api.NewSecret) (*api.Secret, error) {
	name := r.PathValue("name")
	if given.KeepValue {
		var err error
		given, err = s.withKeptValue(ctx, r.Team, name, given)
		if err != nil {
			return nil, err
		}
	}
	if err := checkSecret(name, given); err != nil {
		return nil, err
	}
	row := &store.Secret{Secret: api.Secret{
		Name:       name,
		Bindings:   given.Bindings,
		SetBy:      r.Person,
		PrivateKey: redact.PrivateKey(given.Value) != "",
		SetAt:      s.Now().UTC().Truncate(time.Second),
	}}
	if err := s.Vault.SealSecret(r.Team, row, given.Value); err != nil {
		return nil, err
	}
	var hosts []string
	for _, binding := range row.Bindings {
		if binding.TokensOnly {
			hosts = append(hosts, binding.Host+" (tokens only)")
		} else {
			hosts = append(hosts, binding.Host)
		}
	}
	err := s.Store.Atomically(ctx, r.Team, func(tx *store.Store) error {
		if err := tx.PutSecret(ctx, r.Team, row); err != nil {
			return err
		}
		return s.record(ctx, tx, r.Caller, api.Set, secretKind(r.Team), name, "goes to "+strings.Join(hosts, ", "))
	})
	if err != nil {
		return nil, err
	}
	row.UsedBy, err = s.Store.SecretUsers(ctx, r.Team, name)
	return new(row.Described()), err
}

func checkSecret(name string, given api.NewSecret) error {
	if err := api.CheckSecretName(name); err != nil {
		return api.Errorf(api.BadRequest, "%s", err)
	}
	if len(given.Value) > api.MaxSecret {
		return api.Errorf(api.TooLarge, "the secret %s: its value is past the limit of %d KiB", name, api.MaxSecret>>10)
	}
	secret := integration.Secret{Value: given.Value, Bindings: given.Bindings}
	if err := secret.Check(); err != nil {
		return api.Errorf(api.BadRequest, "the secret %s: %s", name, err)
	}
	return nil
}

// secretKind is what the record of changes calls one of a team's secrets.
func secretKind(team string) string {
	if team == api.AllTeams {
		return "shared secret"
	}
	return "secret"
}

func (s *server) removeSecret(ctx context.Context, r request) (empty, error) {
	name := r.PathValue("name")
	force := r.URL.Query().Has("force")
	return empty{}, s.Store.Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
		// A profile of any team may depend on a shared secret, or on its own that hides one.
		if err := tx.Lock(ctx, r.Team); err != nil {
			return err
		}
		remove := tx.RemoveSecret
		if force {
			remove = tx.DropSecret
		}
		removed, err := remove(ctx, r.Team, name)
		if err != nil || !removed && force {
			return err
		}
		if !removed {
			return whyNotRemoved(ctx, tx, r.Team, name)
		}
		// Not even force removes a secret that a profile references.
		if err := checkUnreferenced(ctx, tx, r.Team, name); err != nil {
			return err
		}
		return s.record(ctx, tx, r.Caller, api.Removed, secretKind(r.Team), name, "")
	})
}

// whyNotRemoved returns the problem of a secret that is missing, shared or in use.
func whyNotRemoved(ctx context.Context, tx *store.Store, team, name string) error {
	secrets, err := tx.Secrets(ctx, team)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(secrets, func(secret store.Secret) bool { return secret.Name == name })
	if i < 0 {
		return api.Errorf(api.NotFound, "no secret is named %q", name)
	}
	if secrets[i].Shared {
		return api.Errorf(api.Conflict, "the secret %s is shared by every team, so no one team can remove it", name)
	}
	users, err := tx.SecretUsers(ctx, team, name)
	if err != nil {
		return err
	}
	return api.Errorf(api.Conflict, "the secret %s is in use by %s", name, strings.Join(users, " and "))
}
