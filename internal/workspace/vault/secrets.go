package vault

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// The bindings are part of the label, so that editing a row cannot send its value elsewhere.
func secretLabel(team string, s *store.Secret) []string {
	if s.Shared {
		team = api.AllTeams
	}
	label := []string{"secret", team, s.Name}
	for _, b := range s.Bindings {
		label = append(label, b.Host, b.Header, b.Query, b.Prefix)
	}
	// These come last, so that a secret without them has the label that it was sealed with. No host has a slash.
	for i, b := range s.Bindings {
		if b.User != "" || b.Basic {
			label = append(label, "/basic", strconv.Itoa(i), b.User)
		}
		if b.TokensOnly {
			label = append(label, "/tokens", strconv.Itoa(i))
		}
	}
	return label
}

// SealSecret puts the value in s.
func (v *Vault) SealSecret(team string, s *store.Secret, value string) (err error) {
	s.Sealed, err = v.Seal([]byte(value), secretLabel(team, s)...)
	return err
}

// Secrets holds a team's secrets, opened. Requests share it, so none may change it.
type Secrets map[string]opened

type opened struct {
	secret integration.Secret
	err    error
}

// errPartly keeps secrets out of the cache when one could not be opened, since its key may yet be put right.
var errPartly = errors.New("a secret could not be opened")

// Secrets opens a team's secrets, unless none has changed since it last did. One that
// cannot be opened fails only the calls that need it.
func (v *Vault) Secrets(ctx context.Context, db *store.Store, team string) (Secrets, error) {
	version, err := db.SecretsVersion(ctx, team)
	if err != nil {
		return nil, err
	}
	return v.SecretsAt(ctx, db, team, *version)
}

// SecretsAt is [Vault.Secrets] for a caller that has just read the version of the team's secrets.
func (v *Vault) SecretsAt(ctx context.Context, db *store.Store, team, version string) (Secrets, error) {
	secrets, err := v.opened.Get(team, version, func() (Secrets, int, error) {
		secrets, err := v.openSecrets(ctx, db, team)
		return secrets, len(secrets), err
	})
	if errors.Is(err, errPartly) {
		err = nil
	}
	return secrets, err
}

func (v *Vault) openSecrets(ctx context.Context, db *store.Store, team string) (Secrets, error) {
	rows, err := db.Secrets(ctx, team)
	secrets := make(Secrets, len(rows))
	for _, row := range rows {
		value, failure := v.Open(row.Sealed, secretLabel(team, &row)...)
		secret := integration.Secret{Value: string(value), Bindings: row.Bindings}
		secrets[row.Name] = opened{secret: secret, err: failure}
		if failure != nil {
			err = errPartly
		}
	}
	return secrets, err
}

// Secret looks one up by name, as [integration.Options.Secret] must.
func (r Secrets) Secret(_ context.Context, name string) (integration.Secret, error) {
	found, ok := r[name]
	if !ok {
		err := fmt.Errorf("%w (run: spotlight secrets set %s --host HOST)", integration.ErrNoSecret, name)
		return integration.Secret{}, err
	}
	return found.secret, found.err
}

// SecretFor returns a secret's value, if it is bound to the host of a URL.
func (r Secrets) SecretFor(ctx context.Context, name, address string) (string, error) {
	secret, err := r.Secret(ctx, name)
	if err != nil {
		return "", err
	}
	u, err := url.Parse(address)
	covers := func(b integration.Binding) bool { return b.Covers(u) }
	if err != nil || !slices.ContainsFunc(secret.Bindings, covers) {
		return "", fmt.Errorf("%w: it is not bound to the host of %s", integration.ErrNotAllowed, urls.ShownText(address))
	}
	return secret.Value, nil
}

// IsPrivateKey reports whether a secret holds a private key, which signs and is never sent.
func (r Secrets) IsPrivateKey(name string) bool { return redact.PrivateKey(r[name].secret.Value) != "" }

// ShortestSought keeps a value such as "1" or "true" from blanking text that has nothing to do with it.
const ShortestSought = 6

// Values returns the values to redact in what anyone may read: those of the named secrets, and each that
// no one could guess. To mask any other would tell a caller which of a million guesses is right.
func (r Secrets) Values(named ...string) []string {
	return r.values(func(name, value string) bool { return slices.Contains(named, name) || !guessable(value) })
}

// Guessable returns the values that [Secrets.Values] leaves out, less those that could appear by chance.
// They are masked only for a reader who cannot have chosen the text, or who may set secrets.
func (r Secrets) Guessable() []string {
	return r.values(func(_, value string) bool { return len(value) >= ShortestSought && guessable(value) })
}

func (r Secrets) values(wanted func(name, value string) bool) []string {
	var values []string
	for name, found := range r {
		if found.err == nil && wanted(name, found.secret.Value) {
			values = append(values, found.secret.Value)
		}
	}
	return values
}

// guessable reports whether a caller could try every value of this length that has the same kinds of
// character. A server takes some 2^40 guesses in a day, so 60 bits are out of reach.
func guessable(value string) bool {
	const safeBits = 60
	var digits, lower, upper, other int
	for _, r := range value {
		switch {
		case '0' <= r && r <= '9':
			digits = 10
		case 'a' <= r && r <= 'z':
			lower = 26
		case 'A' <= r && r <= 'Z':
			upper = 26
		default:
			other = 33
		}
	}
	alphabet := digits + lower + upper + other
	return float64(utf8.RuneCountInString(value))*math.Log2(float64(alphabet)) < safeBits
}
