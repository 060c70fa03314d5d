package gate

import (
	"context"

	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// VoidCallsWithAccountOf voids the calls, in every team, that wait to be sent with a person's own account.
// It is for a name that changes hands: a call that one holder asked for, or agreed to, must not be sent
// with the account that the next holder connects. tx is the transaction that ends the person's tokens.
func (g *Gate) VoidCallsWithAccountOf(ctx context.Context, tx *store.Store, person, why string) error {
	teams, err := tx.Teams(ctx)
	if err != nil {
		return err
	}
	for _, team := range teams {
		waiting, err := tx.WaitingWith(ctx, team.Key, person)
		if err != nil {
			return err
		}
		for i := range waiting {
			if err := g.void(ctx, tx, &waiting[i], why); err != nil {
				return err
			}
		}
	}
	return nil
}
