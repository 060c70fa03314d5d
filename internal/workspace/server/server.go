// Package server is the workspace's HTTP handler. A server and the embedded
// workspace run the same one, and differ only in their [Config].
package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"reflect"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
	"github.com/spotlight-tools/spotlight/internal/workspace/oauth"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/toolspec"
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
	// Relist is how old an MCP server's list gets before it is asked for again. Zero is never.
	// [Work] asks or, with RelistOnUse, the request that uses its tools.
	Relist      time.Duration
	RelistOnUse bool
	// Stopping, once closed, ends each wait for a call.
	Stopping <-chan struct{}
	// Log, if set, gets a line for each request.
	Log *slog.Logger
}

// The limits that a [Config] has unless it sets them.
const (
	DefaultMaxBody         = 64 << 20
	DefaultMaxWaiting      = 20_000
	DefaultMaxWaitingInRun = 1000
)

type server struct {
	Config
	gate *gate.Gate

	catalogues memo.Cache[*catalogue]
	// ruled holds, by integration, the tools that a person can have a rule for.
	ruled memo.Cache[[]toolspec.Tool]
}

// A request is one whose caller is known.
type request struct {
	*http.Request
	api.Caller
}

// A handler is what a route does.
type handler struct {
	// serve returns the JSON to answer with.
	serve func(ctx context.Context, r request) ([]byte, error)
	// stream, if set, takes serve's place and writes its own answer. It returns an error only before it has.
	stream func(w http.ResponseWriter, r request) error
	// in and out are the types of the bodies. in is nil where there is none.
	in, out reflect.Type
}

// New returns the handler.
func New(config Config) http.Handler {
	s := newServer(config)
	mux := http.NewServeMux()
	for _, route := range append(s.routes(), route{pattern: "/", access: anyCaller, handler: gives(noRoute)}) {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
			start := time.Now()
			// The memory that a request reserves is its own until this context ends.
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			r = r.WithContext(ctx)
			caller, err := s.admit(r, route.access)
			var body []byte
			if err == nil && route.stream != nil {
				if err = route.stream(w, request{r, caller}); err == nil {
					s.log(request{r, caller}, http.StatusOK, start)
					return
				}
			} else if err == nil {
				body, err = route.serve(r.Context(), request{r, caller})
			}
			s.log(request{r, caller}, api.Respond(w, body, s.fit(r, err)), start)
		})
	}
	return mux
}

func newServer(config Config) *server {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Identify == nil {
		config.Identify = ByToken(config.Store, config.Now)
	}
	config.Store = config.Store.SealedBy(config.Vault)
	config.MaxBody = cmp.Or(config.MaxBody, DefaultMaxBody)
	s := &server{Config: config, gate: &gate.Gate{
		Store: config.Store, Vault: config.Vault, Reach: config.Reach, Now: config.Now, Stopping: config.Stopping,
		Accounts: &oauth.Keeper{Store: config.Store, Vault: config.Vault, Reach: config.Reach, Now: config.Now, Document: config.clientDocumentURL()},
		Limits: gate.NewLimits(
			cmp.Or(config.MaxWaiting, DefaultMaxWaiting), cmp.Or(config.MaxWaitingInRun, DefaultMaxWaitingInRun), config.MaxBody),
	}}
	s.gate.Using = s.relistOnUse
	return s
}

// fit keeps the cause of a failure, which may name the database's host, for the log if there is one.
func (s *server) fit(r *http.Request, err error) error {
	switch outage := store.Outage(err); {
	case err == nil || api.CodeOf(err) != "":
		return err
	case outage != nil:
		s.warn(r.Context(), "the database is unavailable", err, "route", r.Pattern)
		return api.Errorf(api.Unavailable, "%s", outage)
	case s.Log == nil:
		return err
	case r.Context().Err() != nil:
		return api.Errorf(api.Unavailable, "the request was cut short")
	}
	s.Log.Error("failed", "route", r.Pattern, "error", err)
	return api.Errorf(api.Internal, "the server failed, and its log says why")
}

// log names the route and the caller. A path, query, body or problem could spell a secret.
func (s *server) log(r request, status int, start time.Time) {
	if s.Log != nil {
		s.Log.LogAttrs(r.Context(), slog.LevelInfo, "request", slog.String("route", r.Pattern), slog.Int("status", status),
			slog.Float64("ms", float64(time.Since(start).Microseconds())/1000), slog.String("team", r.Team),
			slog.String("person", r.Person), slog.String("run", r.Run), slog.String("tokenId", r.Token))
	}
}

func noRoute(_ context.Context, r request) (none struct{}, err error) {
	return none, api.Errorf(api.NotFound, "the workspace has no %s %s", r.Method, r.URL.Path)
}

func gives[Out any](handle func(context.Context, request) (Out, error)) handler {
	return handler{out: reflect.TypeFor[Out](), serve: func(ctx context.Context, r request) ([]byte, error) {
		out, err := handle(ctx, r)
		if err != nil {
			return nil, err
		}
		return api.Marshal(out)
	}}
}

// A bodyLimit returns the most bytes that a caller can send to a route.
type bodyLimit func(api.Caller) int64

func atMost(bytes int64) bodyLimit { return func(api.Caller) int64 { return bytes } }

func takes[In, Out any](limit bodyLimit, handle func(context.Context, request, In) (Out, error)) handler {
	h := gives(func(ctx context.Context, r request) (out Out, err error) {
		body, err := api.ReadBody(r.Request, limit(r.Caller))
		if err != nil {
			return out, err
		}
		var in In
		// The decoder's own error could quote a secret.
		if api.UnmarshalShared(body, &in) != nil {
			return out, api.Errorf(api.BadRequest, "the body is not the JSON that %s takes", r.Pattern)
		}
		held, inProcess := r.Body.(api.HeldBody)
		if source, ok := any(&in).(interface{ Receive(api.HeldBody) }); ok && inProcess {
			source.Receive(held)
		}
		return handle(ctx, r, in)
	})
	h.in = reflect.TypeFor[In]()
	return h
}
