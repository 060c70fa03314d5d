// Package server is the workspace's HTTP API: its routes (routes.go), who may use each (access.go), and their
// handlers. The work is done by the packages gate (calls), catalog (tools), oauth (accounts), hooks and people.
//
// A server and the embedded workspace run the same handler, and differ only in their [Config].
package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/catalog"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/hooks"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/people"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// Config is what a handler works with.
type Config struct {
	Store *store.Store
	Vault *vault.Vault
	// Identify says who makes a request. It is [ByToken] unless it is set.
	Identify func(*http.Request) (api.Caller, error)
	// Reach returns what may be reached for an integration whose user named these hosts.
	Reach func(named []string) integration.Options
	// URL is where people reach the server. It is empty for the embedded workspace.
	URL string
	// Now is time.Now unless it is set.
	Now func() time.Time
	// MaxBody is the most bytes in a request. One that carries a description may have 16 times as many.
	MaxBody int64
	// MaxWaiting is the most calls that wait in a team, and MaxWaitingInRun the most of one run or token.
	MaxWaiting, MaxWaitingInRun int
	// Relist is how old a live server's list of tools gets before it is asked for again. Zero is never.
	Relist time.Duration
	// RelistOnUse has the request that uses those tools ask, where otherwise [Work] does.
	RelistOnUse bool
	// Keep is how long [Work] leaves a call in the journal after it has ended. Zero is for ever.
	Keep time.Duration
	// Stopping, once closed, ends each wait for a call.
	Stopping <-chan struct{}
	// Log, if set, gets a line for each request.
	Log *slog.Logger
}

// DefaultRelist is the [Config.Relist] of a workspace whose user has not chosen one.
const DefaultRelist = 10 * time.Minute

// The limits that a [Config] has unless it sets them.
const (
	DefaultMaxBody         = 64 << 20
	DefaultMaxWaiting      = 20_000
	DefaultMaxWaitingInRun = 1000
)

// A server ties the routes to the packages that do their work.
type server struct {
	Config
	gate     *gate.Gate
	accounts *oauth.Keeper
	catalog  *catalog.Catalog
	hooks    *hooks.Service
	people   *people.Service
	// inFlight is nil unless the server is on a network.
	inFlight *inFlight
}

// New returns the handler.
func New(config Config) *Handler { return newHandler(newServer(config)) }

func newServer(config Config) *server {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Identify == nil {
		config.Identify = ByToken(config.Store, config.Now)
	}
	config.Store = config.Store.SealedBy(config.Vault)
	config.MaxBody = cmp.Or(config.MaxBody, DefaultMaxBody)
	config.MaxWaiting = cmp.Or(config.MaxWaiting, DefaultMaxWaiting)
	config.MaxWaitingInRun = cmp.Or(config.MaxWaitingInRun, DefaultMaxWaitingInRun)

	s := &server{Config: config}
	s.accounts = &oauth.Keeper{
		Store:    s.Store,
		Vault:    s.Vault,
		Reach:    s.Reach,
		Now:      s.Now,
		Document: s.clientDocumentURL(),
	}
	s.gate = &gate.Gate{
		Store:    s.Store,
		Vault:    s.Vault,
		Accounts: s.accounts,
		Reach:    s.Reach,
		Now:      s.Now,
		Limits:   gate.NewLimits(s.MaxWaiting, s.MaxWaitingInRun, s.MaxBody),
		Stopping: s.Stopping,
	}
	s.catalog = &catalog.Catalog{
		Store:       s.Store,
		Vault:       s.Vault,
		Gate:        s.gate,
		Accounts:    s.accounts,
		Reach:       s.Reach,
		Now:         s.Now,
		RelistAfter: s.Relist,
		RelistOnUse: s.RelistOnUse,
		Warn:        s.warn,
	}
	if s.RelistOnUse {
		s.gate.Using = s.catalog.Refresh
	}
	s.hooks = &hooks.Service{
		Store:   s.Store,
		Vault:   s.Vault,
		Journal: s.gate,
		URL:     s.URL,
		Reach:   s.Reach,
		Now:     s.Now,
		Warn:    s.warn,
	}
	s.people = &people.Service{Store: s.Store, Gate: s.gate, Accounts: s.accounts, Now: s.Now}
	return s
}

// serve admits a request, runs its route's handler, answers and logs it.
func (s *server) serve(w http.ResponseWriter, r *http.Request, route route) {
	start := time.Now()
	// The memory that a request reserves is its own until this context ends.
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	r = r.WithContext(ctx)

	caller, err := s.admit(r, route.access)
	admitted := request{Request: r, Caller: caller}
	if err == nil && s.inFlight != nil {
		err = s.inFlight.holdRoute(w, admitted, route)
	}
	var body []byte
	switch {
	case err != nil:
	case route.handler.stream != nil:
		err = route.handler.stream(w, admitted)
		if err == nil {
			s.log(admitted, http.StatusOK, start)
			return
		}
	default:
		body, err = route.handler.serve(ctx, admitted)
	}
	status := api.Respond(w, body, s.publicError(r, err))
	s.log(admitted, status, start)
}

// publicError returns what a caller is told of a failure. The cause may name the database's host, so it goes to
// the log instead, if there is one.
func (s *server) publicError(r *http.Request, err error) error {
	if err == nil || api.CodeOf(err) != "" {
		return err
	}
	if outage := store.Outage(err); outage != nil {
		s.warn(r.Context(), "the database is unavailable", err, "route", r.Pattern)
		return api.Errorf(api.Unavailable, "%s", outage)
	}
	if s.Log == nil {
		return err
	}
	if r.Context().Err() != nil {
		return api.Errorf(api.Unavailable, "the request was cut short")
	}
	s.Log.Error("failed", "route", r.Pattern, "error", err)
	return api.Errorf(api.Internal, "the server failed, and its log says why")
}

// log names only the route and the caller, since a path, query, body or problem could hold a secret.
func (s *server) log(r request, status int, start time.Time) {
	if s.Log == nil {
		return
	}
	s.Log.LogAttrs(r.Context(), slog.LevelInfo, "request",
		slog.String("route", r.Pattern),
		slog.Int("status", status),
		slog.Float64("ms", float64(time.Since(start).Microseconds())/1000),
		slog.String("team", r.Team),
		slog.String("person", r.Person),
		slog.String("run", r.Run),
		slog.String("tokenId", r.Token),
	)
}

// warn logs a failure that no request is there to be told of. It does nothing for a nil error, or once ctx has ended.
func (s *server) warn(ctx context.Context, message string, err error, attributes ...any) {
	if err != nil && s.Log != nil && ctx.Err() == nil {
		s.Log.Warn(message, append(attributes, "error", err)...)
	}
}
