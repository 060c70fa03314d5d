package people

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// Identify returns the caller that a token stands for.
func (s *Service) Identify(ctx context.Context, value string) (api.Caller, error) {
	token, err := findBearer(ctx, s.Store, value, s.Now())
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return api.Caller{}, err
	}
	if err != nil || token.Kind == api.LinkToken {
		return api.Caller{}, api.Errorf(api.Unauthorized, "the token is wrong, or was revoked, or has ended")
	}
	caller := api.Caller{
		Team:      token.Team,
		Person:    token.Person,
		Scopes:    token.Scopes,
		Token:     token.ID,
		ExpiresAt: token.ExpiresAt,
		Seen:      api.TeamVersion{Team: token.Team, Version: token.TeamVersion, At: time.Now()},
	}
	caller.Limited = slices.Contains(token.Holder.Scopes, api.ScopeApprove) && !caller.Can(api.ScopeApprove)
	if token.Kind == api.RunToken {
		caller.Run = token.ID
		caller.Station = token.Station
		caller.Tools, err = s.toolLists.Get(string(token.Tools), "", func() ([]string, int, error) {
			tools, err := decodeToolList(token.Tools)
			return tools, len(tools), err
		})
	}
	return caller, err
}

// decodeToolList reads a run's tools, and sorts them. A run whose station has been removed has no list.
func decodeToolList(data []byte) ([]string, error) {
	if len(data) == 0 {
		return nil, nil
	}
	var tools []string
	err := api.Unmarshal(data, &tools)
	slices.Sort(tools)
	return tools, err
}

// findBearer finds a token, and holds it to what its person may do now.
func findBearer(ctx context.Context, db *store.Store, value string, now time.Time) (*store.Bearer, error) {
	token, err := db.Bearer(ctx, hashToken(strings.TrimSpace(value)), now)
	if err != nil {
		return nil, err
	}
	holder := api.Caller{Scopes: token.Holder.Scopes}
	if token.Team != token.Holder.Team && !holder.Can(api.ScopeAdmin) {
		return nil, store.ErrNotFound
	}
	if token.Kind == api.RunToken && !holder.Can(api.ScopeCall) {
		return nil, store.ErrNotFound
	}
	token.Scopes = scopesHeldBy(holder, token.Scopes)
	return token, nil
}

// hashToken needs no salt or stretching, since a token has 130 random bits.
func hashToken(value string) string {
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:])
}
