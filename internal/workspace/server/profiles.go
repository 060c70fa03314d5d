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
	warnings, _ := p.Check() // it has been parsed
	return &api.Profile{Profile: *p, Warnings: warnings}
}

func (s *server) profiles(ctx context.Context, r request) ([]*api.Profile, error) {
	found, err := s.Store.Profiles(ctx, r.Team)
	profiles := make([]*api.Profile, len(found))
	for i := range found {
		profiles[i] = withWarnings(&found[i])
	}
	return profiles, err
}

func (s *server) profile(ctx context.Context, r request) (*api.Profile, error) {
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

// takesProfile leaves the reading to the library, which refuses the keys that a plain decoder would drop.
func (s *server) takesProfile() handler {
	h := takes(atMost(harness.MaxBytes), func(ctx context.Context, r request, body json.RawMessage) (*api.Profile, error) {
		if read, err := api.ParseObject(body); err == nil && read.Get("warnings") != nil { // so that what a read gave can be written back
			body = read.Without("warnings").JSON()
		}
		p, err := harness.Parse(body)
		if err != nil {
			return nil, api.Errorf(api.Unusable, "%s", err)
		}
		return s.putProfile(ctx, r, p)
	})
	h.in = reflect.TypeFor[harness.Profile]()
	return h
}

func (s *server) putProfile(ctx context.Context, r request, p *harness.Profile) (*api.Profile, error) {
	p.Key, p.TeamID = r.PathValue("key"), ""
	if err := api.CheckKey(p.Key); err != nil {
		return nil, api.Errorf(api.BadRequest, "a profile's key %s", err)
	}
	return withWarnings(p), s.Store.Atomically(ctx, func(tx *store.Store) error {
		switch was, err := tx.Profile(ctx, r.Team, p.Key); {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return err
		case r.URL.Query().Has("new"):
			return api.Errorf(api.Exists, "the profile %s exists already", p.Key)
		case api.SameJSON(was, p):
			return nil
		}
		if err := checkSecrets(ctx, tx, r.Team, p); err != nil {
			return err
		}
		if err := tx.PutProfile(ctx, r.Team, p); err != nil {
			return err
		}
		note := fmt.Sprintf("rules: %d allow, %d ask, %d deny; servers: %d", len(p.Permissions.Allow), len(p.Permissions.Ask), len(p.Permissions.Deny), len(p.MCPServers))
		return s.record(ctx, tx, r.Caller, api.Set, "profile", p.Key, note)
	})
}

// checkSecrets refuses a profile that references a secret which its team cannot use.
func checkSecrets(ctx context.Context, tx *store.Store, team string, p *harness.Profile) error {
	held, err := tx.Secrets(ctx, team)
	missing := slices.DeleteFunc(p.Secrets(), func(name string) bool {
		return slices.ContainsFunc(held, func(secret store.Secret) bool { return secret.Name == name })
	})
	if err != nil || len(missing) == 0 {
		return err
	}
	return api.Errorf(api.Unusable, "the profile %s references secret.%s, which the workspace lacks; first run: spotlight secrets set %s --host HOST",
		p.Key, strings.Join(missing, " and secret."), missing[0])
}

func (s *server) removeProfile(ctx context.Context, r request) (none struct{}, err error) {
	return none, s.Store.Atomically(ctx, func(tx *store.Store) error {
		p, err := findProfile(ctx, tx, r)
		if err != nil {
			return err
		}
		if stations, err := tx.ProfileStations(ctx, r.Team, p.Key); err != nil {
			return err
		} else if len(stations) > 0 {
			return api.Errorf(api.InUse, "the profile %s is in use by the station %s", p.Key, strings.Join(stations, " and "))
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
	key, err := tx.StationProfile(ctx, team, run.Line, run.Station)
	switch {
	case run.Station == "" || err == nil && *key == "":
		return nil
	case errors.Is(err, store.ErrNotFound):
		return api.Errorf(api.NotFound, "the station %s was just removed", run.Station)
	case err != nil:
		return err
	}
	if run.Profile, err = tx.Profile(ctx, team, *key); errors.Is(err, store.ErrNotFound) {
		return api.Errorf(api.Unusable, "the station %s names the profile %s, which the team %s does not hold; add it with: spotlight profile apply FILE", run.Station, *key, team)
	} else if err != nil {
		return err
	}
	return tx.PutRunProfile(ctx, team, run.ID, run.Profile)
}
