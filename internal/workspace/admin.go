package workspace

import (
	"context"
	"errors"
	"fmt"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// Administer returns a client that is the owner of a server's database, for one who has lost every token,
// and what to call when done with it. Unless Team is set, the client acts in that person's team.
func (s Settings) Administer(ctx context.Context, database, person string) (*apiclient.Client, func() error, error) {
	config, err := s.openExisting(ctx, database)
	if err != nil {
		return nil, nil, err
	}
	if s.Team == "" {
		s.Team, err = teamOf(ctx, config.Store, person)
		if err != nil {
			return nil, nil, errors.Join(err, config.Store.Close())
		}
	}
	client, err := s.asOwner(ctx, config)
	if err != nil {
		return nil, nil, errors.Join(err, config.Store.Close())
	}
	return client, config.Store.Close, nil
}

// openExisting refuses a wrong folder. An empty PostgreSQL database gets a workspace, so that a script can make its
// teams and a token before any server starts.
func (s Settings) openExisting(ctx context.Context, database string) (server.Config, error) {
	if err := s.checkExists(database); err != nil {
		return server.Config{}, err
	}
	return s.open(ctx, database)
}

// checkExists refuses a SQLite workspace that has not been made.
func (s Settings) checkExists(database string) error {
	if local := (Settings{Home: s.Home}); database == "" && local.Unused() {
		return fmt.Errorf("%s holds no workspace; "+
			"run this as the server's account, with its SPOTLIGHT_HOME or --database", s.Home)
	}
	return nil
}

// openSealed opens a workspace that exists, for a command that uses its key.
func (s Settings) openSealed(ctx context.Context, database string) (server.Config, error) {
	if database == "" {
		return s.openExisting(ctx, database)
	}
	if s.Key == "" {
		return server.Config{}, errSharedKey
	}
	db, err := store.OpenExistingPostgres(ctx, database)
	return server.Config{Store: db, Vault: s.vault()}, err
}

// AcceptKey lets a workspace whose key is lost go on under the present one.
// It returns the names of the secrets that must be set again.
func (s Settings) AcceptKey(ctx context.Context, database string) (unreadable []string, err error) {
	config, err := s.openSealed(ctx, database)
	if err != nil {
		return nil, err
	}
	unreadable, err = config.Vault.AcceptKey(ctx, config.Store)
	return unreadable, errors.Join(err, config.Store.Close())
}

// teamOf returns a person's team. For the owner, that is the team that the embedded workspace acts in,
// or the default team if other people work in that one.
func teamOf(ctx context.Context, db *store.Store, name string) (string, error) {
	if name != api.Owner {
		person, err := db.Person(ctx, name)
		if errors.Is(err, store.ErrNotFound) {
			return "", fmt.Errorf("no person is named %q", name)
		}
		if err != nil {
			return "", err
		}
		return person.Team, nil
	}
	team, err := db.OwnersTeam(ctx)
	if err != nil {
		return "", err
	}
	people, err := db.People(ctx, team)
	if len(people) > 0 {
		team = api.DefaultTeam
	}
	return team, err
}
