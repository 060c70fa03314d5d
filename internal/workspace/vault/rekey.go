package vault

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/wholefile"
)

// A change of key has three steps, and a kill may come after any of them:
//
//  1. The new key is written to the pending file, beside the key file.
//  2. One transaction seals everything again. Until it commits, the old key is the workspace's.
//  3. The pending file replaces the key file or, if the key is in SPOTLIGHT_KEY, is removed once it is given there.
//
// Whoever next opens the workspace takes the third step if it is still due.

// Rekeyed says how a change of key went.
type Rekeyed struct {
	store.Resealed
	// File holds the new key. It is empty if that was in SPOTLIGHT_KEY already.
	File string
}

// Rekey seals everything under a new key. The vault has the old one, and is of no more use afterwards.
func (v *Vault) Rekey(ctx context.Context, db *store.Store, key string, now time.Time) (*Rekeyed, error) {
	next, err := newKeys(key, "the new key")
	if err != nil {
		return nil, err
	}
	old, err := v.load(false)
	if err != nil {
		return nil, err
	}
	var count store.Resealed
	err = db.Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
		// Another change of key may have just ended, whose pending file must stay.
		if err := v.CheckCurrent(ctx, tx); err != nil {
			return err
		}
		if err := v.writePending(key); err != nil {
			return err
		}
		retired := old.seal(nil, slices.Concat(old.fingerprints...), store.FingerprintKeysLabel)
		if err := tx.PutFingerprintKeys(ctx, retired); err != nil {
			return err
		}
		count, err = tx.Reseal(ctx, resealer{old: old, next: next}, now)
		return err
	})
	if err != nil {
		// The pending file stays, since a commit whose answer was lost may have succeeded.
		return nil, fmt.Errorf("cannot change the key: %w", err)
	}
	file, err := v.placeKey(key)
	return &Rekeyed{Resealed: count, File: file}, err
}

// Rekeyed returns nil unless key is the workspace's already. It then finishes what a killed [Vault.Rekey] left undone.
func (v *Vault) Rekeyed(ctx context.Context, db *store.Store, key string) (*Rekeyed, error) {
	next, err := newKeys(key, "the new key")
	if err != nil {
		return nil, err
	}
	state, err := db.Sealing(ctx)
	if err != nil || !next.fit(state) {
		return nil, err
	}
	file, err := v.placeKey(key)
	return &Rekeyed{File: file}, err
}

// keyFile follows a link, so that the key changes where it is really kept.
func (v *Vault) keyFile() string {
	if target, err := filepath.EvalSymlinks(v.file); err == nil {
		return target
	}
	return v.file
}

func (v *Vault) pendingFile() string { return v.keyFile() + ".new" }

func (v *Vault) writePending(key string) error {
	if err := os.MkdirAll(filepath.Dir(v.file), 0o700); err != nil {
		return err
	}
	return wholefile.Replace(v.pendingFile(), wholefile.Text(cleanKey(key)+"\n"))
}

// pendingKey returns the key in the pending file if that is the workspace's, or else "".
func (v *Vault) pendingKey(state *store.Sealing) string {
	key, err := os.ReadFile(v.pendingFile())
	if err != nil {
		return ""
	}
	if k, err := newKeys(string(key), v.pendingFile()); err != nil || !k.fit(state) {
		return ""
	}
	return string(key)
}

// placeKey takes the third step, and returns the file that then holds the workspace's key.
func (v *Vault) placeKey(key string) (string, error) {
	if cleanKey(v.key) == cleanKey(key) {
		return "", nil
	}
	if v.key != "" {
		return v.pendingFile(), v.writePending(key)
	}
	if err := wholefile.Replace(v.keyFile(), wholefile.Text(cleanKey(key)+"\n")); err != nil {
		return "", fmt.Errorf("the workspace's key is now the one in %s: %w", v.pendingFile(), err)
	}
	if err := os.Remove(v.pendingFile()); !errors.Is(err, fs.ErrNotExist) {
		return v.file, err
	}
	return v.file, nil
}

// finishRekey takes the third step if it is due.
func (v *Vault) finishRekey(state *store.Sealing) error {
	pending := v.pendingKey(state)
	switch {
	case pending == "":
		return nil
	case v.key == "":
		_, err := v.placeKey(pending)
		return err
	case cleanKey(pending) == cleanKey(v.key):
		_ = os.Remove(v.pendingFile()) // Another server may just have, and the next start tries again.
		return nil
	}
	return fmt.Errorf("the workspace's key has changed; set SPOTLIGHT_KEY to the new one, which is in %s",
		v.pendingFile())
}

// useFingerprintKeys has fingerprints made as the stored ones now are: by each key that the workspace has had, in
// turn. The texts of those are not kept, so a change of key can only hash each one again.
func (v *Vault) useFingerprintKeys(state *store.Sealing) {
	retired, err := v.Open(state.FingerprintKeys, store.FingerprintKeysLabel)
	if err != nil {
		return // There are none, or they were lost with their key.
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	k := *v.keys
	k.fingerprints = append(slices.Collect(slices.Chunk(retired, sha256.Size)), k.ownFingerprintKey())
	v.keys = &k
}

// resealer implements [store.Resealer].
type resealer struct{ old, next *keys }

func (r resealer) OldHeader() []byte { return r.old.header }

func (r resealer) SecretLabel(team string, s *store.Secret) []string { return secretLabel(team, s) }

func (r resealer) Reseal(sealed []byte, label ...string) ([]byte, error) {
	plain, err := r.old.open(nil, sealed, label...)
	switch {
	case err == nil:
		return r.next.seal(nil, plain, label...), nil
	case bytes.HasPrefix(sealed, r.old.header):
		return nil, errors.New("it has been altered, and no longer opens; set it again, or remove it")
	}
	return nil, nil
}

func (r resealer) Refingerprint(fingerprint string) string {
	if fingerprint == "" { // A call that was refused has none.
		return ""
	}
	return keyedHash(r.next.ownFingerprintKey(), fingerprint)
}
