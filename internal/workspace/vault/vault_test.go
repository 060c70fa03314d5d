package vault_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

func TestOnlyTheSameKeyAndLabelOpen(t *testing.T) {
	const key = "a key for tests alone"
	sealed, err := vault.New(key, "").Seal([]byte("s3cr3t"), "team", "KEY")
	if err != nil || bytes.Contains(sealed, []byte("s3cr3t")) {
		t.Fatalf("sealed %q, %v", sealed, err)
	}
	if plain, err := vault.New(key+"\r\n", "").Open(sealed, "team", "KEY"); string(plain) != "s3cr3t" {
		t.Errorf("opened %q, %v", plain, err)
	}
	for name, c := range map[string]struct {
		key    string
		sealed []byte
		label  []string
	}{
		"another key":         {key + "!", sealed, []string{"team", "KEY"}},
		"another team":        {key, sealed, []string{"other", "KEY"}},
		"the same text split": {key, sealed, []string{"teamK", "EY"}},
		"cut short":           {key, sealed[:5], []string{"team", "KEY"}},
		"nothing":             {key, nil, nil},
	} {
		if _, err := vault.New(c.key, "").Open(c.sealed, c.label...); err == nil {
			t.Errorf("%s opens", name)
		}
	}
	if _, err := vault.New("hunter2", "").Seal(nil); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a short key gave %v", err)
	}
}

func TestTheKeyFileIsMadeOnceAndKeptPrivate(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key")
	if _, err := vault.New("", file).Open([]byte{1}); err == nil || !strings.Contains(err.Error(), "there is no key") {
		t.Errorf("opening with no key gave %v", err)
	}
	sealed := make([][]byte, 10)
	var all sync.WaitGroup
	for i := range sealed {
		all.Go(func() { sealed[i], _ = vault.New("", file).Seal([]byte("s3cr3t")) })
	}
	all.Wait()
	for _, s := range sealed {
		if _, err := vault.New("", file).Open(s); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Chmod(file, 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := vault.New("", file).Open(sealed[0]); runtime.GOOS != "windows" && (err == nil || !strings.Contains(err.Error(), "chmod 600")) {
		t.Errorf("a file that others can read gave %v", err)
	}
}
