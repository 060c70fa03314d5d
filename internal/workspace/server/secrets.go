package server

import (
	"context"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func (s *server) secrets(ctx context.Context, r request) ([]api.Secret, error) {
	rows, err := s.Store.Secrets(ctx, r.Team)
	secrets := make([]api.Secret, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		secrets[i] = rows[i].Secret
		if secrets[i].UsedBy, err = s.Store.SecretUsers(ctx, r.Team, rows[i].Name); err == nil {
			secrets[i].Profiles, err = s.Store.SecretProfiles(ctx, r.Team, rows[i].Name)
		}
	}
	return secrets, err
}

func (s *server) setSecret(ctx context.Context, r request, given api.NewSecret) (*api.Secret, error) {
	name := r.PathValue("name")
	if err := api.CheckSecretName(name); err != nil {
		return nil, api.Errorf(api.BadRequest, "%s", err)
	}
	if len(given.Value) > api.MaxSecret {
		return nil, api.Errorf(api.TooLarge, "the secret %s: its value is past the limit of %d KiB", name, api.MaxSecret>>10)
	}
	if err := (integration.Secret{Value: given.Value, Bindings: given.Bindings}).Check(); err != nil {
		return nil, api.Errorf(api.BadRequest, "the secret %s: %s", name, err)
	}
	row := &store.Secret{Secret: api.Secret{Name: name, Bindings: given.Bindings, SetBy: r.Person, SetAt: s.Now().UTC().Truncate(time.Second)}}
	err := s.Vault.SealSecret(r.Team, row, given.Value)
	if err == nil {
		err = s.Store.Atomically(ctx, func(tx *store.Store) error {
			if err := tx.PutSecret(ctx, r.Team, row); err != nil {
				return err
			}
			var hosts []string
			for _, b := range row.Bindings {
				hosts = append(hosts, b.Host)
			}
			return s.recordSecret(ctx, tx, r, api.Set, "goes to "+strings.Join(hosts, ", "))
		})
	}
	if err == nil {
		row.UsedBy, err = s.Store.SecretUsers(ctx, r.Team, name)
	}
	return &row.Secret, err
}

func (s *server) recordSecret(ctx context.Context, tx *store.Store, r request, action api.Action, note string) error {
	kind := "secret"
	if r.Team == api.AllTeams {
		kind = "shared secret"
	}
	return s.record(ctx, tx, r.Caller, action, kind, r.PathValue("name"), note)
}

func (s *server) removeSecret(ctx context.Context, r request) (none struct{}, err error) {
	name := r.PathValue("name")
	removed, force := false, r.URL.Query().Has("force")
	err = s.Store.Atomically(ctx, func(tx *store.Store) (err error) {
		remove := tx.RemoveSecret
		if force {
			remove = tx.DropSecret
		}
		if removed, err = remove(ctx, r.Team, name); !removed {
			return err
		}
		if err := checkUnreferenced(ctx, tx, r.Team, name); err != nil { // even by force
			return err
		}
		return s.recordSecret(ctx, tx, r, api.Removed, "")
	})
	if removed || force || err != nil {
		return none, err
	}
	secrets, err := s.secrets(ctx, r)
	if err != nil {
		return none, err
	}
	for _, secret := range secrets {
		if secret.Name == name && secret.Shared {
			return none, api.Errorf(api.Conflict, "the secret %s is shared by every team, so no one team can remove it", name)
		} else if secret.Name == name {
			return none, api.Errorf(api.Conflict, "the secret %s is in use by %s", name, strings.Join(secret.UsedBy, " and "))
		}
	}
	return none, api.Errorf(api.NotFound, "no secret is named %q", name)
}
