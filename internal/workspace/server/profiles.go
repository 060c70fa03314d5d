package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func withWarnings(p *harness.Profile) *api.Profile {
	warnings, _ := p.Check() // It has been parsed, so it has no error.
	return &api.Profile{Profile: *p, Warnings: warnings}
}

func (s *server) listProfiles(ctx context.Context, r request) ([]*api.Profile, error) {
	found, err := s.Store.Profiles(ctx, r.Team)
	profiles := make([]*api.Profile, len(found))
	for i := range found {
		profiles[i] = withWarnings(&found[i])
	}
	return profiles, err
}

func (s *server) getProfile(ctx context.Context, r request) (*api.Profile, error) {
	p, err := findProfile(ctx, s.Store, r)
	if err != nil {
		return nil, err
	}
	return withWarnings(p), nil
}

func findProfile(ctx context.Context, db *store.Store, r request) (*harness.Profile, error) {
	p, err := db.Profile(ctx, r.Team, r.PathValue("key"))
	if errors.Is(err, store.ErrNotFound) {
		return nil, api.Errorf(api.NotFound, "no profile has the key %q", r.PathValue("key"))
	}
	return p, err
}

// setProfileHandler leaves the reading to the library, which refuses the keys that a plain decoder would drop.
func (s *server) setProfileHandler() handler {
	h := withBody(atMost(harness.MaxBytes), s.setProfile)
	h.in = reflect.TypeFor[harness.Profile]()
	return h
}

// parseProfile ignores the warnings that reading a profile adds, so that what was read can be written back.
func parseProfile(body json.RawMessage) (*harness.Profile, error) {
	members, err := api.ParseObject(body)
	if err == nil && members.Get("warnings") != nil {
		body = members.Without("warnings").JSON()
	}
	return harness.Parse(body)
}

func (s *server) setProfile(ctx context.Context, r request, body json.RawMessage) (*api.Profile, error) {
	p, err := parseProfile(body)
	if err != nil {
		return nil, api.Errorf(api.Unusable, "%s", err)
	}
	p.Key = r.PathValue("key")
	p.TeamID = ""
	if err := api.CheckKey(p.Key); err != nil {
		return nil, api.Errorf(api.BadRequest, "a profile's key %s", err)
	}
	err = s.Store.Atomically(ctx, api.AllTeams, func(tx *store.Store) error {
		// It may reference a secret that all teams share.
		if err := tx.Lock(ctx, r.Team); err != nil {
			return err
		}
		old, err := tx.Profile(ctx, r.Team, p.Key)
		switch {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return err
		case r.mustBeNew():
			return api.Errorf(api.Exists, "the profile %s exists already", p.Key)
		case api.SameJSON(old, p):
			return nil
		}
		if err := checkProfileSecrets(ctx, tx, r.Team, p); err != nil {
			return err
		}
		if err := tx.PutProfile(ctx, r.Team, p); err != nil {
			return err
		}
		note := fmt.Sprintf("rules: %d allow, %d ask, %d deny; servers: %d",
			len(p.Permissions.Allow), len(p.Permissions.Ask), len(p.Permissions.Deny), len(p.MCPServers))
		return s.record(ctx, tx, r.Caller, api.Set, "profile", p.Key, note)
	})
	return withWarnings(p), err
}

// checkProfileSecrets refuses a profile that references a secret which its team cannot use.
func checkProfileSecrets(ctx context.Context, tx *store.Store, team string, p *harness.Profile) error {
	held, err := tx.Secrets(ctx, team)
	if err != nil {
		return err
	}
	missing := slices.DeleteFunc(p.Secrets(), func(name string) bool {
		return slices.ContainsFunc(held, func(secret store.Secret) bool { return secret.Name == name })
	})
	if len(missing) == 0 {
		return nil
	}
	return api.Errorf(api.Unusable, "the profile %s references secret.%s, which the workspace lacks; "+
		"first run: spotlight secrets set %s --host HOST", p.Key, strings.Join(missing, " and secret."), missing[0])
}

func (s *server) removeProfile(ctx context.Context, r request) (empty, error) {
	return empty{}, s.Store.Atomically(ctx, r.Team, func(tx *store.Store) error {
		p, err := findProfile(ctx, tx, r)
		if err != nil {
			return err
		}
		stations, err := tx.ProfileStations(ctx, r.Team, p.Key)
		if err != nil {
			return err
		}
		if len(stations) > 0 {
			return api.Errorf(api.InUse,
				"the profile %s is in use by the station %s", p.Key, strings.Join(stations, " and "))
		}
		if err := tx.RemoveProfile(ctx, r.Team, p.Key); err != nil {
			return err
		}
		return s.record(ctx, tx, r.Caller, api.Removed, "profile", p.Key, "")
	})
}

// checkUnreferenced refuses to remove a secret that a profile references. tx is the transaction that would remove it.
func checkUnreferenced(ctx context.Context, tx *store.Store, team, secret string) error {
	profiles, err := tx.SecretProfiles(ctx, team, secret)
	if err != nil || len(profiles) == 0 {
		return err
	}
	return api.Errorf(api.InUse, "the secret %s is in use by the profile %s", secret, strings.Join(profiles, " and "))
}

// giveProfile gives a run that is starting the profile that its station names, if it names one.
func giveProfile(ctx context.Context, tx *store.Store, team string, run *api.Run) error {
	if run.Station == "" {
		return nil
	}
	key, err := tx.StationProfile(ctx, team, run.Line, run.Station)
	if errors.Is(err, store.ErrNotFound) {
		return api.Errorf(api.NotFound, "the station %s was just removed", run.Station)
	}
	if err != nil || *key == "" {
		return err
	}
	run.Profile, err = tx.Profile(ctx, team, *key)
	if errors.Is(err, store.ErrNotFound) {
		return api.Errorf(api.Unusable, "the station %s names the profile %s, which the team %s does not hold; "+
			"add it with: spotlight profile apply FILE", run.Station, *key, team)
	}
	if err != nil {
		return err
	}
	return tx.PutRunProfile(ctx, team, run.ID, run.Profile)
}
