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
)

const (
	// smallBody is the size up to which a request never waits for another.
	smallBody = 64 << 10
	// A large call waits only briefly for its turn, since its agent can ask again. Terraform
	// sends many descriptions at once and would not, so an apply or a plan waits longer.
	callQueue, sourceQueue = time.Second, 2 * time.Minute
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
	return &inFlight{server: s, bytes: budget.New(2*s.MaxBody, s.MaxBody), plans: budget.New(4, 2), next: next}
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
		err = take(ctx, f.plans, caller, 1, sourceQueue, "two plans at a time")
	}
	if err != nil {
		f.refuse(w, request{r, caller}, err)
		return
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
	largest, queue := f.MaxBody, callQueue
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
	return take(ctx, f.bytes, caller, size, queue, api.Size(f.MaxBody)+" of requests in flight")
}

func take(ctx context.Context, from *budget.Budget, caller api.Caller, amount int64, queue time.Duration, limit string) error {
	release, err := from.Take(ctx, caller.Token, amount, queue)
	switch {
	case errors.Is(err, budget.ErrOverShare):
		return api.Errorf(api.TooMany, "the token %s is at its limit of %s, so nothing was done; try again when one has ended", caller.Token, limit)
	case err != nil:
		return api.Errorf(api.TooMany, "the server is busy with other large requests, so nothing was done; try again")
	}
	context.AfterFunc(ctx, release)
	return nil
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
