package server

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// Unlock readies a workspace whose database has just been opened. It refuses a
// key that is not the workspace's, and seals what an earlier version left in the clear.
func Unlock(ctx context.Context, config Config) error {
	state, err := config.Store.Sealing(ctx)
	if err == nil {
		err = config.Vault.CheckKey(ctx, config.Store, state)
	}
	if err != nil {
		return cmp.Or(store.Outage(err), err)
	}
	if state.JournalSealed {
		return nil
	}
	s := newServer(config)
	err = s.upgradeIntegrations(ctx)
	if err == nil {
		err = s.gate.SealJournal(ctx)
	}
	if err != nil {
		cause := cmp.Or(store.Outage(err), err)
		return fmt.Errorf("cannot bring the database up to date, which the next start tries again: %w", cause)
	}
	return nil
}

// upgradeIntegrations seals the tools of an earlier version, and guards them from spelling each other's requests.
func (s *server) upgradeIntegrations(ctx context.Context) error {
	teams, err := s.Store.Teams(ctx)
	if err != nil {
		return err
	}
	for _, team := range teams {
		ids, err := s.Store.IntegrationIDs(ctx, team.Key)
		if err != nil {
			return err
		}
		for _, id := range ids {
			err := s.Store.Atomically(ctx, team.Key, func(tx *store.Store) error {
				return upgradeIntegration(ctx, tx, team.Key, id)
			})
			// Tools that were sealed under a lost key cannot be called until they are applied again.
			if err != nil && api.CodeOf(err) != api.Unusable {
				return err
			}
		}
	}
	return nil
}

func upgradeIntegration(ctx context.Context, tx *store.Store, team, id string) error {
	integration, err := tx.Integration(ctx, team, id)
	if err != nil {
		return err
	}
	hideSourceKeys(integration)
	if err := tx.PutHead(ctx, team, integration); err != nil {
		return err
	}
	set, err := tx.WholeSet(ctx, team, integration)
	if err != nil {
		return err
	}
	set.FindOverlaps()
	rows, err := store.ToolRows(set.Tools)
	if err != nil {
		return err
	}
	plan, err := tx.PlanTools(ctx, team, id, rows)
	if err != nil {
		return err
	}
	return tx.PutTools(ctx, plan)
}

// hideSourceKeys takes the keys in the paths of URLs out of the text that an integration keeps in the clear.
func hideSourceKeys(i *store.Integration) {
	for at := range i.Warnings {
		warning := &i.Warnings[at]
		warning.File = urls.HideKeys(warning.File, i.Source)
	}
	for at, word := range i.Security.Arguments {
		i.Security.Arguments[at] = urls.ShownText(word)
	}
	if i.Described != nil {
		for word := range strings.FieldsSeq(i.Described.Problem) {
			i.Described.Problem = urls.HideKeys(i.Described.Problem, word)
		}
	}
	i.Source = urls.ShownText(i.Source)
}
