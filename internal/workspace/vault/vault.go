// Package vault seals what the workspace must not store in the clear, with
// AES-256-GCM under one key.
package vault

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
	"github.com/spotlight-tools/spotlight/internal/workspace/wholefile"
)

// Vault holds the key. It reads it on first use, and is safe for concurrent use.
type Vault struct {
	key, file string

	mu   sync.Mutex
	keys *keys

	opened memo.Cache[Secrets]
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
	return k.seal(dst, plain, label...), nil
}

// Header returns how each value starts that is sealed under this key.
func (v *Vault) Header() ([]byte, error) {
	k, err := v.load(true)
	if err != nil {
		return nil, err
	}
	return k.header, nil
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
	return k.open(dst, sealed, label...)
}

// Fingerprint returns a hash of text that only the key can make, so that no one can try guesses against it.
// A column that holds one must be among the fingerprints of the store's sealed columns.
func (v *Vault) Fingerprint(text string) (string, error) {
	k, err := v.load(true)
	if err != nil {
		return "", err
	}
	for _, key := range k.fingerprints {
		text = keyedHash(key, text)
	}
	return text, nil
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
	v.keys, err = newKeys(key, v.source())
	return v.keys, err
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

// createKey lets one of two processes win, and both then use its key.
func createKey(file string) error {
	err := wholefile.Create(file, wholefile.Text(rand.Text()+rand.Text()+"\n"))
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
