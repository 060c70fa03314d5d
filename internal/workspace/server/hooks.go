package server

import (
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
)

func hookOf(r request) store.HookID { return store.HookID{Team: r.Team, Key: r.PathValue("key")} }

func noHook(key string) error { return api.Errorf(api.NotFound, "no hook has the key %q", key) }

func describeHook(ctx context.Context, db *store.Store, row *store.Hook) (_ *api.Hook, err error) {
	row.Delivery.Pending, err = db.PendingEvents(ctx, row.ID())
	return &row.Hook, err
}

func (s *server) hooks(ctx context.Context, r request) ([]*api.Hook, error) {
	rows, err := s.Store.Hooks(ctx, r.Team)
	hooks := make([]*api.Hook, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		hooks[i], err = describeHook(ctx, s.Store, &rows[i])
	}
	return hooks, err
}

func (s *server) hook(ctx context.Context, r request) (*api.Hook, error) {
	row, err := s.Store.Hook(ctx, hookOf(r))
	if errors.Is(err, store.ErrNotFound) {
		return nil, noHook(r.PathValue("key"))
	} else if err != nil {
		return nil, err
	}
	return describeHook(ctx, s.Store, row)
}

// An endpoint is the part of a hook that is sealed.
type endpoint struct {
	URL string `json:"url"`
	Key []byte `json:"key"`
}

// newHook checks what is asked for, and seals it.
func (s *server) newHook(ctx context.Context, r request, asked api.NewHook) (*store.Hook, error) {
	u, urlErr := api.ParseHookURL(asked.URL)
	key, keyErr := api.SigningKey(asked.Secret)
	var faults []string
	for _, field := range []struct {
		name string
		err  error
	}{{"key", api.CheckKey(r.PathValue("key"))}, {"event", api.CheckEvent(string(asked.On))}, {"URL", urlErr}, {"signing secret", keyErr}} {
		if field.err != nil {
			faults = append(faults, fmt.Sprintf("a hook's %s %s", field.name, field.err))
		}
	}
	if slices.ContainsFunc(asked.Match.Tools, func(pattern string) bool { return strings.TrimSpace(pattern) == "" }) {
		faults = append(faults, "a hook's pattern cannot be empty")
	}
	if len(faults) > 0 {
		return nil, api.Errorf(api.BadRequest, "%s", strings.Join(faults, "; "))
	}
	row := &store.Hook{Team: r.Team, Hook: api.Hook{
		Key: r.PathValue("key"), Watch: asked.Watch, Origin: u.Scheme + "://" + u.Host, SetBy: r.Person, SetAt: s.Now().UTC().Truncate(time.Microsecond),
	}}
	if err := s.checkReach(ctx, row.Origin); err != nil {
		return nil, err
	}
	plain, err := api.Marshal(endpoint{u.String(), key})
	if err == nil {
		row.Sealed, err = s.Vault.Seal(plain, "hook", row.Team, row.Key)
	}
	return row, err
}

// checkReach refuses now a host that each delivery would. Nothing is sent.
func (s *server) checkReach(ctx context.Context, origin string) error {
	opts := s.Reach([]string{origin})
	opts.Transport = nowhere{}
	if _, err := post(ctx, opts.Client(), origin, nil, nil); errors.Is(err, integration.ErrNotAllowed) {
		return api.Errorf(api.NotAllowed, "the hook's URL is %s", err)
	}
	return nil
}

// nowhere is a transport that reaches nothing.
type nowhere struct{}

func (nowhere) RoundTrip(*http.Request) (*http.Response, error) { return nil, errors.ErrUnsupported }

func (s *server) putHook(ctx context.Context, r request, asked api.NewHook) (*api.Hook, error) {
	row, err := s.newHook(ctx, r, asked)
	if err != nil {
		return nil, err
	}
	sets, err := s.outlinesFor(ctx, r.Team, row.Match.Tools)
	if err != nil {
		return nil, err
	}
	for _, pattern := range row.Match.Tools {
		if _, err := matchIn(sets, []string{pattern}); err != nil {
			row.Unmatched = append(row.Unmatched, pattern)
		}
	}
	err = s.Store.Atomically(ctx, func(tx *store.Store) error {
		switch old, err := tx.Hook(ctx, row.ID()); {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return err
		case r.URL.Query().Has("new"):
			return api.Errorf(api.Exists, "the hook %s exists already", row.Key)
		default:
			row.Delivery = afresh(old.Delivery)
		}
		if err := tx.PutHook(ctx, row); err != nil {
			return err
		}
		tools := "every tool"
		if len(row.Match.Tools) > 0 {
			tools = strings.Join(row.Match.Tools, ", ")
		}
		return s.record(ctx, tx, r.Caller, api.Set, "hook", row.Key, fmt.Sprintf("%s of %s goes to %s", row.On, tools, row.Origin))
	})
	if err != nil {
		return nil, err
	}
	return describeHook(ctx, s.Store, row)
}

// afresh forgets a hook's failures, and keeps its counts.
func afresh(d api.Delivery) api.Delivery {
	return api.Delivery{Delivered: d.Delivered, Dropped: d.Dropped, DeliveredAt: d.DeliveredAt}
}

func (s *server) removeHook(ctx context.Context, r request) (none struct{}, err error) {
	return none, s.Store.Atomically(ctx, func(tx *store.Store) error {
		if removed, err := tx.RemoveHook(ctx, hookOf(r)); err != nil {
			return err
		} else if !removed {
			return noHook(r.PathValue("key"))
		}
		return s.record(ctx, tx, r.Caller, api.Removed, "hook", r.PathValue("key"), "")
	})
}
