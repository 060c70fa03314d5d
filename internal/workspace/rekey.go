package workspace

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// Rekeyed says how a change of key went.
type Rekeyed = vault.Rekeyed

// Rekey seals everything in a server's database under a new key. If it fails or is killed, it can be run again.
func (s Settings) Rekey(ctx context.Context, database, key string) (_ *Rekeyed, err error) {
	config, err := s.openSealed(ctx, database)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, config.Store.Close()) }()
	rekeyed, err := config.Vault.Rekeyed(ctx, config.Store, key)
	if err != nil {
		return nil, err
	}
	if rekeyed == nil {
		if err := server.Unlock(ctx, config); err != nil {
			return nil, err
		}
	}
	if err := config.Store.ExcludeOthers(ctx); err != nil {
		return nil, err
	}
	if rekeyed == nil {
		if rekeyed, err = config.Vault.Rekey(ctx, config.Store, key, time.Now()); err != nil {
			return nil, err
		}
	}
	if err := config.Store.ClearOldValues(ctx); err != nil {
		return rekeyed, fmt.Errorf("the key has changed, but the database's files still hold old values; "+
			"run this again with the same new key: %w", err)
	}
	return rekeyed, nil
}
