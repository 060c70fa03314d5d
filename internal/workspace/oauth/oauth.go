// Package oauth connects accounts, and keeps their grants: sealed, bound to where
// their integration points, and renewed by one process at a time. Every request
// goes through the guarded client, and none is made within a transaction.
//
// An account is connected in two steps: [Keeper.Begin] says where to sign in, and [Keeper.Finish] trades the
// callback for a grant. [Access] gives a call its token. A dropped connection's grant is queued to be revoked.
package oauth

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Keeper holds a workspace's connections.
type Keeper struct {
	Store *store.Store
	Vault *vault.Vault
	// Reach returns what may be reached for an integration whose user named these hosts.
	Reach func(named []string) integration.Options
	Now   func() time.Time
	// Document is the URL of the workspace's own client ID document, if it has one.
	Document string
}

// Commit is run in the transaction that connects or disconnects an account, and may refuse that.
type Commit func(ctx context.Context, tx *store.Store, a store.Account) error

const (
	// requestTimeout is the time for one request, and largestAnswer the size of its answer.
	requestTimeout = 20 * time.Second
	largestAnswer  = 1 << 20
)

// A reach is how an integration's authorization server is reached. A grant
// keeps its own, so that it can be revoked when the integration is gone.
type reach struct {
	Hosts []string      `json:"hosts,omitempty"`
	TLS   *toolspec.TLS `json:"tls,omitzero"`
	// Owner is the team and the integration, whose connections with these TLS settings no other shares.
	Owner string `json:"owner,omitempty"`
}

// withTLS returns the reach with the TLS settings that an account's integration has now.
func (r reach) withTLS(a store.Account, settings *toolspec.TLS) reach {
	return reach{Hosts: r.Hosts, TLS: settings, Owner: a.Team + "/" + a.Integration}
}

// httpClient returns a guarded client for authorization servers.
func (k *Keeper) httpClient(ctx context.Context, r reach, secrets vault.Secrets) *http.Client {
	opts := k.Reach(r.Hosts)
	opts.Tenant = r.Owner
	opts.Secret = secrets.Secret
	opts.Limits.Call = requestTimeout
	opts.Limits.Answer = largestAnswer
	return authserver.Restrict(opts.ClientFor(ctx, &toolspec.Set{TLS: r.TLS}))
}

func seal[T any](v *vault.Vault, value *T, label ...string) ([]byte, error) {
	plain, err := api.Marshal(value)
	if err != nil {
		return nil, err
	}
	return v.Seal(plain, label...)
}

func open[T any](v *vault.Vault, sealed []byte, label ...string) (*T, error) {
	plain, err := v.Open(sealed, label...)
	if err != nil {
		return nil, err
	}
	value := new(T)
	return value, api.Unmarshal(plain, value)
}

// grantLabel has the holder and the target, so that editing a row cannot lend its grant or send it elsewhere.
func grantLabel(c *store.Connection) []string {
	return []string{"grant", api.TeamKey(c.Team), c.Integration, c.Holder, c.Target}
}

func (k *Keeper) grantOf(c *store.Connection) (*grant, error) {
	return open[grant](k.Vault, c.Sealed, grantLabel(c)...)
}

// Values returns the tokens to redact for a person. own are those of the team's connections and of the person's
// own, and others are those of other people's connections to one integration.
func (k *Keeper) Values(ctx context.Context, team, person, integration string) (own, others []string, err error) {
	rows, err := k.Store.Connections(ctx, team, person, integration)
	if err != nil {
		return nil, nil, err
	}
	for i := range rows {
		g, err := k.grantOf(&rows[i])
		if err != nil {
			continue // A grant that cannot be opened is never sent.
		}
		if rows[i].Holder == "" || rows[i].Holder == person {
			own = append(own, g.redactable()...)
		} else {
			others = append(others, g.redactable()...)
		}
	}
	return own, others, nil
}

// AccountOf names the account that a person's calls to an integration use.
func AccountOf(team string, i *store.Integration, person string) store.Account {
	if !i.Connection.Personal() {
		person = ""
	}
	return store.Account{Team: team, Integration: i.ID, Holder: person}
}

// Describe says whether an account is connected, and with which scopes.
func (k *Keeper) Describe(ctx context.Context, a store.Account) (api.Connection, error) {
	described := api.Connection{Integration: a.Integration, Personal: a.Holder != "", State: api.NotConnected}
	c, err := k.Store.Connection(ctx, a)
	if errors.Is(err, store.ErrNotFound) {
		return described, nil
	}
	if err != nil {
		return described, err
	}
	described.ConnectedBy = c.ConnectedBy
	described.ConnectedAt = c.ConnectedAt
	g, whyNot := k.usable(c)
	if whyNot != "" {
		described.State = api.Lapsed
		described.Problem = whyNot
	} else {
		described.State = api.Connected
		described.Scopes = g.Scopes
		described.Unrenewable = g.Refresh == ""
	}
	if described.Unrenewable {
		described.LapsesAt = g.ExpiresAt.UTC().Truncate(time.Second)
	}
	return described, nil
}

// usable returns a connection's grant, or why it must be connected again.
func (k *Keeper) usable(c *store.Connection) (g *grant, whyNot string) {
	g, err := k.grantOf(c)
	switch {
	case c.Ended != "":
		return nil, c.Ended
	case err != nil:
		return nil, err.Error()
	case g.Refresh == "" && g.expired(k.Now()):
		return nil, "its token has expired, and the authorization server gave none to renew it with"
	}
	return g, ""
}

// Disconnect removes an account's connection, and asks its authorization server to revoke the grant.
func (k *Keeper) Disconnect(ctx context.Context, a store.Account, commit Commit) ([]api.Unrevoked, error) {
	err := k.Store.Atomically(ctx, a.Team, func(tx *store.Store) error {
		dropped, err := tx.DropConnection(ctx, a, k.Now())
		if err != nil {
			return err
		}
		if !dropped {
			return api.Errorf(api.NotFound, "%s has not connected %s", holderName(a), a.Integration)
		}
		return commit(ctx, tx, a)
	})
	if err != nil {
		return nil, err
	}
	return k.RevokeDropped(ctx, a), nil
}

func holderName(a store.Account) string {
	if a.Holder == "" {
		return "the team"
	}
	return a.Holder
}

// union returns the scopes of all the lists, each once, in the order in which they came.
func union(lists ...[]string) (all []string) {
	for _, scope := range slices.Concat(lists...) {
		if !slices.Contains(all, scope) {
			all = append(all, scope)
		}
	}
	return all
}
