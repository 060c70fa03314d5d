package server

import (
	"context"
	"errors"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func (s *server) getLine(ctx context.Context, r request) (*api.Line, error) {
	key := r.PathValue("key")
	line, err := s.Store.Line(ctx, r.Team, key)
	if errors.Is(err, store.ErrNotFound) {
		return nil, api.Errorf(api.NotFound, "no line has the key %q", key)
	}
	return line, err
}

func (s *server) listLines(ctx context.Context, r request) ([]*api.Line, error) {
	return s.Store.Lines(ctx, r.Team)
}

func (s *server) setLine(ctx context.Context, r request, line api.Line) (*api.Line, error) {
	line.Key = r.PathValue("key")
	if err := api.CheckKey(line.Key); err != nil {
		return nil, api.Errorf(api.BadRequest, "a line's key %s", err)
	}
	err := s.Store.Atomically(ctx, r.Team, func(tx *store.Store) error {
		_, err := tx.Line(ctx, r.Team, line.Key)
		if err == nil && r.mustBeNew() {
			return api.Errorf(api.Exists, "the line %s exists already", line.Key)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if err := checkLine(ctx, tx, r.Team, &line); err != nil {
			return err
		}
		return s.replaceLine(ctx, tx, r, &line)
	})
	return &line, err
}

// checkLine refuses a line that is not well formed, or that holds a tool which its team does not have.
func checkLine(ctx context.Context, tx *store.Store, team string, line *api.Line) error {
	unoffered, err := line.Unoffered(func(integration string) (api.Offer, error) {
		names, err := tx.ToolNames(ctx, team, integration)
		return api.OfferOf(names), err
	})
	if err != nil {
		return err
	}
	var messages []string
	for _, fault := range append(line.Faults(), unoffered...) {
		messages = append(messages, fault.Message)
	}
	if len(messages) > 0 {
		return api.Errorf(api.Unusable, "%s", strings.Join(messages, "; "))
	}
	return nil
}

func (s *server) removeLine(ctx context.Context, r request) (empty, error) {
	return empty{}, s.Store.Atomically(ctx, r.Team, func(tx *store.Store) error {
		return s.replaceLine(ctx, tx, r, nil)
	})
}
