package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// The first byte of what is sealed gives its format.
const (
	// formatBare is followed by the ciphertext. It is only read.
	formatBare = 1
	// formatNamed is followed by the key's id, so that SQL can tell which key sealed it, and then by the ciphertext.
	formatNamed = 2
)

const (
	keyIDSize = 7
	// shortestKey keeps out a key that could be guessed, since it is not stretched.
	shortestKey = 16
)

// keys are derived from the workspace's key, one for each use.
type keys struct {
	aead cipher.AEAD
	// header starts each value that they seal.
	header []byte
	// fingerprints holds those of the workspace's earlier keys, the oldest first, and then this one's.
	fingerprints [][]byte
}

// cleanKey drops what an editor or a shell puts around a key.
func cleanKey(key string) string { return strings.TrimSpace(strings.TrimPrefix(key, "\ufeff")) }

// newKeys derives the keys. source names where key came from.
func newKeys(key, source string) (*keys, error) {
	key = cleanKey(key)
	if len(key) < shortestKey {
		return nil, fmt.Errorf("%s must hold at least %d characters; make a key with: openssl rand -base64 32",
			source, shortestKey)
	}
	sealing, sealingErr := hkdf.Key(sha256.New, []byte(key), nil, "spotlight vault", 32)
	fingerprint, fingerprintErr := hkdf.Key(sha256.New, []byte(key), nil, "spotlight fingerprint", sha256.Size)
	id, idErr := hkdf.Key(sha256.New, []byte(key), nil, "spotlight key id", keyIDSize)
	if err := errors.Join(sealingErr, fingerprintErr, idErr); err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(sealing)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &keys{aead: aead, header: append([]byte{formatNamed}, id...), fingerprints: [][]byte{fingerprint}}, err
}

func (k *keys) seal(dst, plain []byte, label ...string) []byte {
	return k.aead.Seal(append(dst, k.header...), nil, plain, fmt.Appendf(nil, "%q", label))
}

func (k *keys) open(dst, sealed []byte, label ...string) ([]byte, error) {
	ciphertext, found := bytes.CutPrefix(sealed, k.header)
	if !found {
		ciphertext, found = bytes.CutPrefix(sealed, []byte{formatBare})
	}
	if found {
		if plain, err := k.aead.Open(dst, nil, ciphertext, fmt.Appendf(nil, "%q", label)); err == nil {
			return plain, nil
		}
	}
	return nil, errors.New("it was sealed under another key, or has been altered; check SPOTLIGHT_KEY")
}

// fit reports whether these are the keys that a workspace has recorded.
func (k *keys) fit(state *store.Sealing) bool {
	_, err := k.open(nil, state.KeyCheck, store.KeyCheckLabel)
	return err == nil
}

func (k *keys) ownFingerprintKey() []byte { return k.fingerprints[len(k.fingerprints)-1] }

func keyedHash(key []byte, text string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}
