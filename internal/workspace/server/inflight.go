package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/budget"
	"github.com/spotlight-tools/spotlight/internal/workspace/gate"
)

const (
	// smallBody is the size up to which a request never waits for another.
	smallBody = 64 << 10
	// A large call waits only briefly for its turn, since its agent can ask again. Terraform
	// sends many descriptions at once and would not, so an apply or a plan waits longer.
	callQueue   = time.Second
	sourceQueue = 2 * time.Minute
	// A large body must arrive within longestUpload, with no pause above longestStall.
	longestUpload = 5 * time.Minute
	longestStall  = 20 * time.Second
)

// inFlight holds the bodies of the requests in a server's memory to a budget.
type inFlight struct {
	*server
	bytes *budget.Budget
	// plans are those of tokens without configure. A small one can ask for a large set.
	plans *budget.Budget
}

// NewLimited returns the handler of a server on a network, which bounds the bytes of requests in flight, and each
// token's share of them. limit holds another part of the site, which reads its own bodies, to the same budget.
func NewLimited(config Config) (routes *Handler, limit func(http.Handler) http.Handler) {
	s := newServer(config)
	s.inFlight = &inFlight{
		server: s,
		bytes:  gate.NewMemoryBudget(s.MaxBody),
		plans:  budget.New(budget.Limits{Caller: 2, Family: 2, Total: 4}),
	}
	return newHandler(s), s.inFlight.limit
}

func (f *inFlight) limit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		r = r.WithContext(ctx) // a copy, since net/http goes on using its own body
		size := f.measure(r)
		if size <= smallBody {
			next.ServeHTTP(w, r)
			return
		}
		// One who is not known takes no share. The pages' own limit is small, and all else refuses them unread.
		caller, err := f.Identify(r)
		if err != nil {
			next.ServeHTTP(w, r)
			return
		}
		known := request{Request: r, Caller: caller}
		if err := f.hold(w, known, route{}, size); err != nil {
			f.log(known, api.Respond(w, nil, err), start)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// holdRoute holds a route's request to the budget. One that is made in this process is part of a request to the
// pages or to MCP, which is held already. One from no known caller takes no share, and its route's limit is small.
func (f *inFlight) holdRoute(w http.ResponseWriter, r request, to route) error {
	_, inProcess := r.Body.(api.HeldBody)
	if inProcess || to.access.open {
		return nil
	}
	size := f.measure(r.Request)
	if size <= smallBody && !to.plans {
		return nil
	}
	return f.hold(w, r, to, size)
}

// hold takes the caller's share for a request until its context ends, and watches its body arrive.
func (f *inFlight) hold(w http.ResponseWriter, r request, to route, size int64) error {
	identified := time.Now()
	if err := f.reserve(r, to, size); err != nil {
		f.refuse(w, r, err)
		return err
	}
	r.Body = &watchedBody{
		ReadCloser: r.Body,
		connection: http.NewResponseController(w),
		identify:   func() error { _, err := f.Identify(r.Request); return err },
		identified: identified,
		deadline:   time.Now().Add(longestUpload),
	}
	return nil
}

// measure returns the size of a body. One that states none, and does not end soon, counts as the largest.
func (f *inFlight) measure(r *http.Request) int64 {
	if r.ContentLength >= 0 {
		return r.ContentLength
	}
	start, _ := io.ReadAll(io.LimitReader(r.Body, smallBody+1)) // the next reader gets the same error
	r.Body = readCloser{Reader: io.MultiReader(bytes.NewReader(start), r.Body), Closer: r.Body}
	if len(start) <= smallBody {
		return int64(len(start))
	}
	return f.MaxBody
}

type readCloser struct {
	io.Reader
	io.Closer
}

// reserve takes what a request to a route needs: its body's bytes, and its turn to plan.
func (f *inFlight) reserve(r request, to route, size int64) error {
	largest := f.MaxBody
	if to.handler.limit != nil {
		largest = to.handler.limit(r.Caller)
	}
	// The size of a body that states none is only a guess. Its route finds out by reading it.
	if r.ContentLength > largest {
		return api.PastLimit(largest)
	}
	queue := cmp.Or(to.queue, callQueue)
	if size > smallBody {
		if err := f.take(r, f.bytes, size, queue, "large requests in flight"); err != nil {
			return err
		}
	}
	if to.plans && !r.Can(api.ScopeConfigure) {
		return f.take(r, f.plans, 1, queue, "plans at once")
	}
	return nil
}

// take holds the caller's share of a budget until the request's context ends.
func (f *inFlight) take(r request, from *budget.Budget, amount int64, queue time.Duration, what string) error {
	ctx := r.Context()
	// A server that is stopping waits for its requests, so none may stay in the queue.
	queued, leave := context.WithCancel(ctx)
	defer leave()
	go func() {
		select {
		case <-f.Stopping:
			leave()
		case <-queued.Done():
		}
	}()
	release, err := f.gate.Take(queued, from, r.Caller, amount, queue, what)
	if api.CodeOf(err) == api.TooMany {
		return api.Errorf(api.TooMany, "nothing was done: %s", err)
	} else if err != nil {
		return api.Errorf(api.Unavailable, "the request was cut short, and nothing was done; try again")
	}
	context.AfterFunc(ctx, release)
	return nil
}

// A watchedBody ends an upload that stalls, or whose token ends, since it holds memory that others need.
type watchedBody struct {
	io.ReadCloser
	connection *http.ResponseController
	identify   func() error
	// identified is when the token was last looked at, and extended is when the time for a read was last set.
	identified, extended time.Time
	// deadline is for the whole body.
	deadline time.Time
	ended    bool
}

func (b *watchedBody) Read(data []byte) (int, error) {
	now := time.Now()
	if !b.ended && now.Sub(b.identified) > time.Second {
		b.identified = now
		if err := b.identify(); err != nil {
			return 0, err
		}
	}
	if !b.ended && now.Sub(b.extended) > time.Second {
		b.extended = now
		// If no deadline can be set, the server's own still holds.
		_ = b.connection.SetReadDeadline(now.Add(min(longestStall, b.deadline.Sub(now))))
	}
	n, err := b.ReadCloser.Read(data)
	if errors.Is(err, io.EOF) && !b.ended {
		b.ended = true
		_ = b.connection.SetReadDeadline(time.Time{}) // or it would cut a request that waits for a person
	}
	return n, err
}

// refuse journals a refusal, so that an operator can tell whose requests they are, and readies its answer.
func (f *inFlight) refuse(w http.ResponseWriter, r request, refusal error) {
	noted := api.Call{Tool: api.RequestTool, State: api.Failed, Decision: api.Refused, Problem: refusal.Error()}
	f.warn(r.Context(), "cannot journal a refused request", f.gate.Note(r.Context(), r.Caller, noted))
	// A client that is still sending would see a broken connection in place of the reason.
	_, _ = io.CopyN(io.Discard, r.Body, f.MaxBody)
	if api.CodeOf(refusal) == api.TooMany {
		w.Header().Set("Retry-After", "1")
	}
}

// largestSource is the most bytes in a request that carries a description.
func (s *server) largestSource(caller api.Caller) int64 {
	if caller.Can(api.ScopeConfigure) {
		return 16 * s.MaxBody
	}
	return 2 * s.MaxBody
}
