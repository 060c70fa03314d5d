// Package hooks keeps a workspace's webhooks, and delivers their events.
//
// The gate queues an event in the transaction that moves its call. This package posts each hook's events in order and
// at least once, by the rules of Standard Webhooks or as messages for Slack. A lease lets one process at a time deliver
// to a hook.
package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// Service holds the hooks of every team. Its own refusals are each an [*api.Problem].
type Service struct {
	Store *store.Store
	Vault *vault.Vault
	// Journal is where the calls that events tell of are read.
	Journal Journal
	// Reach returns what may be reached for a hook whose user named these hosts.
	Reach func(named []string) integration.Options
	Now   func() time.Time
	// URL is where people reach the server. It is empty for the embedded workspace.
	URL string
	// Warn logs a failure that no caller is there to be told of. It is also called with a nil error.
	Warn func(ctx context.Context, message string, err error, attributes ...any)
}

// Journal is the part of the gate that delivery needs.
type Journal interface {
	// Payload returns what a hook is told of an event.
	Payload(ctx context.Context, hook store.HookID, e store.HookEvent) (*api.Payload, error)
	// EndLost ends the calls whose sender has died, which leaves events for them.
	EndLost(ctx context.Context) error
}

// An endpoint is the part of a hook that is sealed.
type endpoint struct {
	URL string `json:"url"`
	Key []byte `json:"key"`
}

func endpointLabel(id store.HookID) []string { return []string{"hook", id.Team, id.Key} }

func (s *Service) sealEndpoint(id store.HookID, to endpoint) ([]byte, error) {
	plain, err := api.Marshal(to)
	if err != nil {
		return nil, err
	}
	return s.Vault.Seal(plain, endpointLabel(id)...)
}

func (s *Service) openEndpoint(hook *store.Hook) (endpoint, error) {
	var to endpoint
	plain, err := s.Vault.Open(hook.Sealed, endpointLabel(hook.ID())...)
	if err != nil {
		return to, api.Errorf(api.Unusable, "its URL: %s, or set it again", err)
	}
	err = api.Unmarshal(plain, &to)
	return to, err
}

// List returns a team's hooks, and how each is keeping up.
func (s *Service) List(ctx context.Context, team string) ([]*api.Hook, error) {
	rows, err := s.Store.Hooks(ctx, team)
	if err != nil {
		return nil, err
	}
	hooks := make([]*api.Hook, len(rows))
	for i := range rows {
		hooks[i], err = s.describe(ctx, &rows[i])
		if err != nil {
			return nil, err
		}
	}
	return hooks, nil
}

// Get returns a hook, without its secret or the whole of its URL.
func (s *Service) Get(ctx context.Context, team, key string) (*api.Hook, error) {
	row, err := s.Store.Hook(ctx, store.HookID{Team: team, Key: key})
	if errors.Is(err, store.ErrNotFound) {
		return nil, notFound(key)
	}
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, row)
}

func (s *Service) describe(ctx context.Context, row *store.Hook) (*api.Hook, error) {
	pending, err := s.Store.PendingEvents(ctx, row.ID())
	row.Delivery.Pending = pending
	return &row.Hook, err
}

func notFound(key string) error { return api.Errorf(api.NotFound, "no hook has the key %q", key) }

// Set stores a hook. It replaces one that has the key, which keeps its pending events, unless mustBeNew is true.
func (s *Service) Set(
	ctx context.Context, by api.Caller, key string, asked api.NewHook, mustBeNew bool,
) (*api.Hook, error) {
	row, err := s.newHook(ctx, by, key, asked)
	if err != nil {
		return nil, err
	}
	err = s.Store.Atomically(ctx, by.Team, func(tx *store.Store) error {
		old, err := tx.Hook(ctx, row.ID())
		switch {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return err
		case mustBeNew:
			return api.Errorf(api.Exists, "the hook %s exists already", key)
		default:
			row.Delivery = withoutFailures(old.Delivery)
		}
		if err := tx.PutHook(ctx, row); err != nil {
			return err
		}
		tools := cmp.Or(strings.Join(row.Match.Tools, ", "), "every tool")
		return s.record(ctx, tx, by, api.Set, key, fmt.Sprintf("%s of %s goes to %s", row.On, tools, row.Origin))
	})
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, row)
}

// newHook checks what is asked for, and seals it.
func (s *Service) newHook(ctx context.Context, by api.Caller, key string, asked api.NewHook) (*store.Hook, error) {
	var faults []string
	check := func(field string, err error) {
		if err != nil {
			faults = append(faults, fmt.Sprintf("a hook's %s %s", field, err))
		}
	}
	check("key", api.CheckKey(key))
	check("event", api.CheckEvent(string(asked.On)))
	address, err := api.ParseHookURL(asked.URL)
	check("URL", err)
	format := cmp.Or(asked.As, api.StandardFormat)
	check("format", api.CheckHookFormat(string(format)))
	var signingKey []byte
	if format.Signed() {
		signingKey, err = api.SigningKey(asked.Secret)
		check("signing secret", err)
	} else if asked.Secret != "" {
		faults = append(faults, "a hook for Slack takes no signing secret")
	}
	if slices.ContainsFunc(asked.Match.Tools, func(pattern string) bool { return strings.TrimSpace(pattern) == "" }) {
		faults = append(faults, "a hook's pattern cannot be empty")
	}
	if len(faults) > 0 {
		return nil, api.Errorf(api.BadRequest, "%s", strings.Join(faults, "; "))
	}

	row := &store.Hook{
		Team: by.Team,
		Hook: api.Hook{
			Key:    key,
			Watch:  asked.Watch,
			As:     format,
			Origin: address.Scheme + "://" + address.Host,
			SetBy:  by.Person,
			SetAt:  s.Now().UTC().Truncate(time.Microsecond),
		},
	}
	if err := s.checkReach(ctx, row.Origin); err != nil {
		return nil, err
	}
	row.Sealed, err = s.sealEndpoint(row.ID(), endpoint{URL: address.String(), Key: signingKey})
	return row, err
}

// checkReach refuses now a host that each delivery would refuse. Nothing is sent.
func (s *Service) checkReach(ctx context.Context, origin string) error {
	opts := s.Reach([]string{origin})
	opts.Transport = offlineTransport{}
	_, err := post(ctx, newClient(opts), origin, nil, nil)
	if errors.Is(err, integration.ErrNotAllowed) {
		return api.Errorf(api.NotAllowed, "the hook's URL is %s", err)
	}
	return nil
}

// offlineTransport fails every request that the guard in front of it lets through.
type offlineTransport struct{}

func (offlineTransport) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.ErrUnsupported
}

// Remove removes a hook, with its pending events.
func (s *Service) Remove(ctx context.Context, by api.Caller, key string) error {
	return s.Store.Atomically(ctx, by.Team, func(tx *store.Store) error {
		removed, err := tx.RemoveHook(ctx, store.HookID{Team: by.Team, Key: key})
		if err != nil {
			return err
		}
		if !removed {
			return notFound(key)
		}
		return s.record(ctx, tx, by, api.Removed, key, "")
	})
}

func (s *Service) record(
	ctx context.Context, tx *store.Store, by api.Caller, action api.Action, key, note string,
) error {
	change := api.Change{Action: action, Kind: "hook", Key: key, Details: api.ChangeDetails{Note: note}}
	return tx.RecordChange(ctx, by, s.Now(), change)
}
