package server

import (
	"bytes"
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
	next  http.Handler
}

// Limit returns a handler that bounds the bytes of requests in flight, and each token's share
// of them. It goes in front of all that a server serves, since each part reads its own bodies.
func Limit(config Config, next http.Handler) http.Handler {
	s := newServer(config)
	return &inFlight{
		server: s,
		bytes:  gate.NewMemoryBudget(s.MaxBody),
		plans:  budget.New(budget.Limits{Caller: 2, Family: 2, Total: 4}),
		next:   next,
	}
}

func (f *inFlight) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r = r.WithContext(r.Context()) // a copy, since net/http goes on using its own body
	size := f.measure(r)
	isPlan := r.URL.Path == "/v1/plans"
	if size <= smallBody && !isPlan {
		f.next.ServeHTTP(w, r)
		return
	}
	// One who is not known takes no share. The pages' own limit is small, and all else refuses them unread.
	caller, err := f.Identify(r)
	if err != nil {
		f.next.ServeHTTP(w, r)
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	err = f.reserve(ctx, r, caller, size)
	if err == nil && isPlan && !caller.Can(api.ScopeConfigure) {
		err = f.take(ctx, f.plans, caller, 1, sourceQueue, "plans at once")
	}
	if err != nil {
		f.refuse(w, request{Request: r, Caller: caller}, err)
		return
	}
	r.Body = &watchedBody{
		ReadCloser: r.Body,
		connection: http.NewResponseController(w),
		identify:   func() error { _, err := f.Identify(r); return err },
		deadline:   time.Now().Add(longestUpload),
	}
	f.next.ServeHTTP(w, r)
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

// reserve holds a body's bytes until ctx ends.
func (f *inFlight) reserve(ctx context.Context, r *http.Request, caller api.Caller, size int64) error {
	largest := f.MaxBody
	queue := callQueue
	switch r.URL.Path {
	case "/v1/integrations", "/v1/plans", "/v1/plans/apply":
		largest = f.largestSource(caller)
		queue = sourceQueue
	}
	if size > largest {
		return api.PastLimit(largest)
	}
	if size <= smallBody {
		return nil
	}
	return f.take(ctx, f.bytes, caller, size, queue, "large requests in flight")
}

// take holds the caller's share of a budget until ctx ends.
func (f *inFlight) take(
	ctx context.Context, from *budget.Budget, caller api.Caller, amount int64, queue time.Duration, what string,
) error {
	release, err := f.gate.Take(ctx, from, caller, amount, queue, what)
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
	// deadline is for the whole body, and checked is when the token was last looked at.
	deadline, checked time.Time
	ended             bool
}

func (b *watchedBody) Read(data []byte) (int, error) {
	if now := time.Now(); !b.ended && now.Sub(b.checked) > time.Second {
		b.checked = now
		if err := b.identify(); err != nil {
			return 0, err
		}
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

// refuse journals a refusal, so that an operator can tell whose requests they are.
func (f *inFlight) refuse(w http.ResponseWriter, r request, refusal error) {
	start := time.Now()
	noted := api.Call{Tool: api.RequestTool, State: api.Failed, Decision: api.Refused, Problem: refusal.Error()}
	f.warn(r.Context(), "cannot journal a refused request", f.gate.Note(r.Context(), r.Caller, noted))
	// A client that is still sending would see a broken connection in place of the reason.
	_, _ = io.CopyN(io.Discard, r.Body, f.MaxBody)
	if api.CodeOf(refusal) == api.TooMany {
		w.Header().Set("Retry-After", "1")
	}
	f.log(r, api.Respond(w, nil, refusal), start)
}

// largestSource is the most bytes in a request that carries a description.
func (s *server) largestSource(caller api.Caller) int64 {
	if caller.Can(api.ScopeConfigure) {
		return 16 * s.MaxBody
	}
	return 2 * s.MaxBody
}
