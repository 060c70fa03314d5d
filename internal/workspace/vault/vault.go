// Package vault seals what the workspace must not store in the clear, with
// AES-256-GCM under one key.
package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
)

const (
	// format is the first byte of what is sealed.
	format = 1
	// shortestKey keeps out a key that could be guessed, since it is not stretched.
	shortestKey = 16
)

// Vault holds the key. It reads it on first use, and is safe for concurrent use.
type Vault struct {
	key, file string

	mu   sync.Mutex
	keys *keys

	opened memo.Cache[Secrets]
}

// keys are derived from the workspace's key, one for each use.
type keys struct {
	aead        cipher.AEAD
	fingerprint []byte
}

// New returns a vault under key or, if that is empty, the one in file. The file
// is made when something is first sealed.
func New(key, file string) *Vault { return &Vault{key: key, file: file} }

// Seal encrypts plain. The label says where the result belongs, and Open needs
// the same one, so that a row cannot be moved to another team or host.
func (v *Vault) Seal(plain []byte, label ...string) ([]byte, error) {
	return v.AppendSealed(nil, plain, label...)
}

// AppendSealed is [Vault.Seal] into the end of dst.
func (v *Vault) AppendSealed(dst, plain []byte, label ...string) ([]byte, error) {
	k, err := v.load(true)
	if err != nil {
		return nil, err
	}
	return k.aead.Seal(append(dst, format), nil, plain, fmt.Appendf(nil, "%q", label)), nil
}

// Open decrypts what Seal returned.
func (v *Vault) Open(sealed []byte, label ...string) ([]byte, error) {
	return v.AppendOpened(nil, sealed, label...)
}

// AppendOpened is [Vault.Open] into the end of dst.
func (v *Vault) AppendOpened(dst, sealed []byte, label ...string) ([]byte, error) {
	k, err := v.load(false)
	if err != nil {
		return nil, err
	}
	if len(sealed) > 0 && sealed[0] == format {
		if plain, err := k.aead.Open(dst, nil, sealed[1:], fmt.Appendf(nil, "%q", label)); err == nil {
			return plain, nil
		}
	}
	return nil, errors.New("it was sealed under another key, or has been altered; check SPOTLIGHT_KEY")
}

// Fingerprint returns a hash of text that only the key can make, so that no one can try guesses against it.
func (v *Vault) Fingerprint(text string) (string, error) {
	k, err := v.load(true)
	if err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, k.fingerprint)
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil)), nil
}

// source names where the key comes from.
func (v *Vault) source() string {
	if v.key != "" {
		return "SPOTLIGHT_KEY"
	}
	return v.file
}

func (v *Vault) load(create bool) (*keys, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.keys != nil {
		return v.keys, nil
	}
	key := v.key
	var err error
	if key == "" {
		if key, err = readKey(v.file, create); err != nil {
			return nil, err
		}
	}
	key = strings.TrimSpace(strings.TrimPrefix(key, "\ufeff"))
	if len(key) < shortestKey {
		return nil, fmt.Errorf("%s must hold at least %d characters; make a key with: openssl rand -base64 32",
			v.source(), shortestKey)
	}
	v.keys, err = deriveKeys(key)
	return v.keys, err
}

func deriveKeys(key string) (*keys, error) {
	sealing, err := hkdf.Key(sha256.New, []byte(key), nil, "spotlight vault", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(sealing)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	fingerprint, err := hkdf.Key(sha256.New, []byte(key), nil, "spotlight fingerprint", 32)
	return &keys{aead: aead, fingerprint: fingerprint}, err
}

// errNoKey says that the key file is missing.
var errNoKey = errors.New("there is no key")

func readKey(file string, create bool) (string, error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist) && create:
		if err := createKey(file); err != nil {
			return "", fmt.Errorf("cannot make the key file: %w", err)
		}
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("it is sealed, and %w in SPOTLIGHT_KEY or %s", errNoKey, file)
	case err != nil:
		return "", err
	case runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0:
		return "", fmt.Errorf("others can read the key file; run: chmod 600 %s", file)
	}
	key, err := os.ReadFile(file)
	return string(key), err
}

// createKey links a whole file into place, so that of two processes one wins and both use its key.
func createKey(file string) error {
	f, err := os.CreateTemp(filepath.Dir(file), ".key-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }() // the link, if made, keeps the file
	_, err = f.WriteString(rand.Text() + rand.Text() + "\n")
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Link(f.Name(), file); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
