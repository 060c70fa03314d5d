package vault

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// CheckKey returns an error unless the vault has the workspace's key. Under any other, no secret
// could be masked, and new calls would be sealed where the right key cannot open them.
// A workspace that has recorded no key takes this one, if what it holds opens. It must be the vault's first use.
func (v *Vault) CheckKey(ctx context.Context, db *store.Store, state *store.Sealing) error {
	if err := v.finishRekey(state); err != nil {
		return err
	}
	if _, err := v.load(false); err != nil && !errors.Is(err, errNoKey) {
		return err
	}
	if v.opens(state.KeyCheck, store.KeyCheckLabel) {
		v.useFingerprintKeys(state)
		return nil
	}
	if state.KeyCheck != nil {
		unused, err := db.NeedsNoKey(ctx)
		if err != nil {
			return err
		} else if !unused {
			return v.wrongKey()
		}
		return v.record(ctx, db)
	}
	return db.Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
		fits, err := v.fitsContents(ctx, tx)
		if err != nil {
			return err
		} else if !fits {
			return v.wrongKey()
		}
		return v.record(ctx, tx)
	})
}

// CheckCurrent returns [store.ErrKeyChanged] if the workspace has taken another key since [Vault.CheckKey].
func (v *Vault) CheckCurrent(ctx context.Context, db *store.Store) error {
	state, err := db.Sealing(ctx)
	if err == nil && state.KeyCheck != nil && !v.opens(state.KeyCheck, store.KeyCheckLabel) {
		return store.ErrKeyChanged
	}
	return err
}

// fitsContents tries the key on what the workspace holds. One value that opens is enough, since
// others may be left from a key that was lost. Secrets count first, since masking depends on them.
func (v *Vault) fitsContents(ctx context.Context, tx *store.Store) (bool, error) {
	state, err := tx.Sealing(ctx)
	if err != nil {
		return false, err
	} else if state.KeyCheck != nil { // another process has just recorded its own
		return v.opens(state.KeyCheck, store.KeyCheckLabel), nil
	}
	secrets, err := tx.EverySecret(ctx)
	if err != nil || len(secrets) > 0 {
		return slices.ContainsFunc(secrets, v.opensSecret), err
	}
	settings, err := tx.SomeSealedSettings(ctx)
	opens := func(s store.SealedSetting) bool { return v.opens(s.Sealed, s.Kind, s.Team, s.ID) }
	return len(settings) == 0 || slices.ContainsFunc(settings, opens), err
}

func (v *Vault) opens(sealed []byte, label ...string) bool {
	_, err := v.Open(sealed, label...)
	return err == nil
}

func (v *Vault) opensSecret(s store.TeamSecret) bool {
	return v.opens(s.Sealed, secretLabel(s.Team, &s.Secret)...)
}

// A WrongKeyError says that the vault does not have the workspace's key.
type WrongKeyError struct {
	// Cause says where the key was sought.
	Cause string
}

func (e *WrongKeyError) Error() string {
	return e.Cause + ". Give it the right key. If that is lost, run spotlight serve accept-key, " +
		"which goes on under a new one; the secrets must then be set again"
}

func (v *Vault) wrongKey() error {
	cause := "the key in " + v.source() + " is not the one that this workspace is sealed under"
	if _, err := v.load(false); err != nil {
		cause = "this workspace is sealed, and there is no key in SPOTLIGHT_KEY or " + v.file
	}
	return &WrongKeyError{Cause: cause}
}

func (v *Vault) record(ctx context.Context, db *store.Store) error {
	check, err := v.Seal(nil, store.KeyCheckLabel)
	if err != nil {
		return err
	}
	return db.PutKeyCheck(ctx, check)
}

// AcceptKey makes the vault's key the workspace's, in place of one that is lost. It removes nothing,
// so the old key opens its values again if it is found. It names the secrets that must be set again.
func (v *Vault) AcceptKey(ctx context.Context, db *store.Store) (unreadable []string, err error) {
	if err := v.record(ctx, db); err != nil {
		return nil, err
	}
	secrets, err := db.EverySecret(ctx)
	for _, secret := range slices.DeleteFunc(secrets, v.opensSecret) {
		holder := "team " + secret.Team
		if secret.Team == api.AllTeams {
			holder = "shared"
		}
		unreadable = append(unreadable, fmt.Sprintf("%s (%s)", secret.Name, holder))
	}
	return unreadable, err
}
