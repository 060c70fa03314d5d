// Package workspace connects a program to its workspace: a server, or the same
// handler in this process.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

const databaseFile = "spotlight.db"

// Settings say which workspace to use.
type Settings struct {
	// URL and Token name a server. With neither, the workspace is embedded.
	URL, Token string
	// Home is the embedded workspace's folder, and Key replaces the key file there.
	Home, Key string
	// Team is the team to act in, when it is not the caller's own.
	Team string
	// Progress, if set, is told how the embedded workspace's fetches are going.
	Progress func(url string, read, total int64)
	// StartCatchUp, if set, is called whenever the embedded workspace has work that no command waits for.
	// It should begin a process that runs [Settings.CatchUp], and not wait for it.
	StartCatchUp func()
}

// FromEnvironment reads SPOTLIGHT_URL, SPOTLIGHT_TOKEN, SPOTLIGHT_HOME, SPOTLIGHT_KEY and SPOTLIGHT_TEAM.
func FromEnvironment() Settings {
	return Settings{
		URL:   strings.TrimSpace(os.Getenv("SPOTLIGHT_URL")),
		Token: strings.TrimSpace(os.Getenv("SPOTLIGHT_TOKEN")),
		Home:  cmp.Or(os.Getenv("SPOTLIGHT_HOME"), defaultHome()),
		Key:   os.Getenv("SPOTLIGHT_KEY"),
		Team:  strings.TrimSpace(os.Getenv("SPOTLIGHT_TEAM")),
	}
}

// defaultHome returns "" for a user who has no data folder.
func defaultHome() string {
	dir, err := userDataDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "spotlight")
}

func userDataDir() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		// These systems keep data and configuration in one folder.
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// Embedded reports whether the workspace is in this process.
func (s Settings) Embedded() bool { return s.URL == "" && s.Token == "" }

// Unused reports whether Connect would have to make a new, empty workspace.
func (s Settings) Unused() bool {
	_, err := os.Stat(filepath.Join(s.Home, databaseFile))
	return s.Embedded() && errors.Is(err, os.ErrNotExist)
}

// Connect returns a client, and what to call when done with it.
func (s Settings) Connect(ctx context.Context) (client *apiclient.Client, done func() error, err error) {
	const advice = "set both to use a server, or neither for the embedded workspace"
	switch {
	case s.Embedded():
		return s.embed(ctx)
	case s.URL == "":
		return nil, nil, errors.New("SPOTLIGHT_TOKEN is set without SPOTLIGHT_URL; " + advice)
	case s.Token == "":
		return nil, nil, errors.New("SPOTLIGHT_URL is set without SPOTLIGHT_TOKEN; " + advice)
	}
	client, err = apiclient.Remote(s.URL, s.Token)
	if err != nil {
		return nil, nil, fmt.Errorf("SPOTLIGHT_URL: %w", err)
	}
	return client.InTeam(s.Team), func() error { return nil }, nil
}

// embed connects to the embedded workspace. The client is its owner, except in a request that shows a token.
func (s Settings) embed(ctx context.Context) (*apiclient.Client, func() error, error) {
	config, err := s.embedded(ctx)
	if err != nil {
		return nil, nil, err
	}
	client, err := s.asOwner(ctx, config)
	if err != nil {
		return nil, nil, errors.Join(err, config.Store.Close())
	}
	return client, s.watchBackgroundWork(ctx, config.Store), nil
}

// embedded opens a workspace that reaches the hosts that the user named.
func (s Settings) embedded(ctx context.Context) (server.Config, error) {
	config, err := s.unlock(ctx, "")
	config.Relist = server.DefaultRelist
	config.RelistOnUse = true
	pool := &integration.Pool{}
	config.Reach = func(named []string) integration.Options {
		return integration.Options{TrustHosts: named, ProxyFromEnvironment: true, Progress: s.Progress, Pool: pool}
	}
	return config, err
}

// unlock opens the database, and checks that the key is the workspace's own.
func (s Settings) unlock(ctx context.Context, database string) (server.Config, error) {
	config, err := s.open(ctx, database)
	if err != nil {
		return config, err
	}
	if err := server.Unlock(ctx, config); err != nil {
		return config, errors.Join(err, config.Store.Close())
	}
	return config, nil
}

// open opens the PostgreSQL database at a URL or, for "", the SQLite one in Home.
func (s Settings) open(ctx context.Context, database string) (config server.Config, err error) {
	config.Vault = s.vault()
	if database != "" {
		config.Store, err = store.OpenPostgres(ctx, database)
		return config, err
	}
	if err := s.makeHome(); err != nil {
		return config, err
	}
	config.Store, err = store.Open(ctx, filepath.Join(s.Home, databaseFile))
	return config, err
}

func (s Settings) vault() *vault.Vault { return vault.New(s.Key, filepath.Join(s.Home, "key")) }

func (s Settings) makeHome() error {
	if s.Home == "" {
		return errors.New("this user has no data folder; set SPOTLIGHT_HOME")
	}
	if err := os.MkdirAll(s.Home, 0o700); err != nil {
		return fmt.Errorf("cannot make the workspace's folder: %w", err)
	}
	return nil
}

// asOwner returns a client that needs no token, because whoever can open the database owns the workspace.
// Its handler must never be put on a socket.
func (s Settings) asOwner(ctx context.Context, config server.Config) (*apiclient.Client, error) {
	team, err := config.Store.OwnersTeam(ctx)
	byToken := server.ByToken(config.Store, time.Now)
	config.Identify = func(r *http.Request) (api.Caller, error) {
		if r.Header.Get("Authorization") != "" {
			return byToken(r)
		}
		return api.Caller{Team: team, Person: api.Owner, Scopes: api.Scopes()}, nil
	}
	return apiclient.InProcess(server.New(config)).InTeam(s.Team), err
}
