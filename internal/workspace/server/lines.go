package server

import (
	"context"
	"errors"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func (s *server) line(ctx context.Context, r request) (*api.Line, error) {
	line, err := s.Store.Line(ctx, r.Team, r.PathValue("key"))
	if errors.Is(err, store.ErrNotFound) {
		return nil, api.Errorf(api.NotFound, "no line has the key %q", r.PathValue("key"))
	}
	return line, err
}

func (s *server) putLine(ctx context.Context, r request, line api.Line) (*api.Line, error) {
	line.Key = r.PathValue("key")
	if err := api.CheckKey(line.Key); err != nil {
		return nil, api.Errorf(api.BadRequest, "a line's key %s", err)
	}
	return &line, s.Store.Atomically(ctx, func(tx *store.Store) error {
		switch _, err := tx.Line(ctx, r.Team, line.Key); {
		case err == nil && r.URL.Query().Has("new"):
			return api.Errorf(api.Exists, "the line %s exists already", line.Key)
		case err != nil && !errors.Is(err, store.ErrNotFound):
			return err
		}
		unoffered, err := line.Unoffered(func(integration string) (api.Offer, error) {
			names, err := tx.ToolNames(ctx, r.Team, integration)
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
		return s.replaceLine(ctx, tx, r, &line)
	})
}

func (s *server) removeLine(ctx context.Context, r request) (none struct{}, err error) {
	return none, s.Store.Atomically(ctx, func(tx *store.Store) error { return s.replaceLine(ctx, tx, r, nil) })
}
