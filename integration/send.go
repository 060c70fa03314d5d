package integration

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/graphql"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Send makes a prepared call, and returns the answer with secrets redacted.
//
// A call that waits is refused with [ErrWaits] unless opts.Approved is its
// digest, and one whose tool has changed since it was prepared with [ErrChanged].
// A read is tried up to three times. A write, and any call that waits, is sent at
// most once; if its outcome is lost, the error is [ErrUnknown]. Making sure that
// one approval leads to one Send is the host's part.
//
// When the API refuses, the error is an [*APIError], and the answer is returned too.
// If a write may have happened in spite of that, as after a 500, the error is also [ErrUnknown].
func Send(ctx context.Context, set *toolspec.Set, call *Call, opts Options) (*Answer, error) {
	p, err := call.against(ctx, set)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrChanged, err)
	case p.digest != call.Digest:
		return nil, ErrChanged
	case !call.Request.empty() && !call.Request.sameAs(p.shown()):
		return nil, fmt.Errorf("%w: the request that the call shows is not the one that it would send", ErrChanged)
	}
	waits := p.because != "" || call.Because != ""
	if waits && opts.Approved != p.digest {
		return nil, ErrWaits
	}
	once := waits || !p.tool.ReadOnly
	return renewing(ctx, opts, func(opts Options) (*Answer, bool, error) {
		answer, err := p.send(ctx, set, once, opts)
		// A refusal with no answer and no doubt is that of an MCP handshake, before the call.
		return answer, !once || answer == nil && !errors.Is(err, ErrUnknown), err
	})
}

func (p *prepared) send(ctx context.Context, set *toolspec.Set, once bool, opts Options) (*Answer, error) {
	k, err := opts.callKeys(ctx, set, p)
	if err != nil {
		return nil, err
	}
	limits := opts.Limits.orDefault()
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Call, errTooSlow)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s := &sender{prepared: p, once: once, limits: limits, redactor: redact.New(k.values...)}
	if p.request.URL == nil {
		return s.runAction(ctx, opts.Actions[p.tool.Does])
	}
	config := opts.egress()
	config.Origin, config.Credentials, config.Leaks = p.request.URL, k.credentials, s.redactor.Finds
	config.Once, config.MaxAnswer = s.once, limits.Answer
	config.Progress = opts.Progress
	send := s.sendHTTP
	if p.tool.MCP != nil { // its handshake may be repeated, and it guards the call itself
		config.Once, config.Header, send = false, p.request.Header, s.sendMCP
	}
	s.client = egress.NewClient(config)
	defer s.client.CloseIdleConnections()

	answer, err := send(ctx)
	return answer, redactError(s.redactor, err)
}

var errTooSlow = fmt.Errorf("%w: no whole answer within the call limit", ErrLimit)

// A sender makes one call.
type sender struct {
	*prepared
	once     bool
	limits   Limits
	client   *http.Client
	redactor *redact.Redactor
}

func (s *sender) runAction(ctx context.Context, run Action) (*Answer, error) {
	if run == nil {
		return nil, fmt.Errorf("the action %q is not in the definition, and this program does not supply it", s.tool.Does)
	}
	answer, err := run(ctx, s.inputs)
	if answer == nil && err == nil {
		answer = &Answer{}
	}
	if refusal, ok := errors.AsType[*APIError](err); ok && refusal.Answer != nil {
		err = s.doubt(err, refusal.Answer.Status)
	}
	return answer, err
}

func (s *sender) sendMCP(ctx context.Context) (*Answer, error) {
	result, sent, err := mcp.Call(ctx, s.client, s.tool.MCP, s.request.Body, s.once)
	if err != nil {
		return nil, s.lost(ctx, err, sent)
	}
	answer := &Answer{ContentType: result.ContentType, Body: result.Body}
	if answer.redact(s.redactor); result.IsError {
		return answer, s.doubt(refused(answer, "the tool failed"), result.Status)
	}
	return answer, nil
}

func (s *sender) sendHTTP(ctx context.Context) (*Answer, error) {
	answer, err := s.exchangeWithRetries(ctx)
	if err != nil {
		return nil, err
	}
	answer.redact(s.redactor)
	if answer.Status/100 != 2 {
		lead := strings.TrimSpace(fmt.Sprintf("the API answered %d %s", answer.Status, http.StatusText(answer.Status)))
		if location := answer.Header.Get("Location"); answer.Status/100 == 3 && location != "" && s.once {
			lead += ", a redirect to " + location + " that is not followed, since it would send the call again"
		}
		return answer, s.doubt(refused(answer, lead), answer.Status)
	}
	if s.tool.GraphQL != nil {
		switch err := graphql.Failure(s.tool.GraphQL, answer.Body); {
		case errors.Is(err, graphql.ErrMayHaveRun):
			return answer, s.unknown(&APIError{Answer: answer, Message: err.Error()})
		case err != nil:
			return answer, &APIError{Answer: answer, Message: err.Error()}
		}
	}
	return answer, nil
}

// doubt marks the refusal of a write as unknown, if its status does not show that nothing happened.
func (s *sender) doubt(refusal error, status int) error {
	if s.once && egress.MayHaveActed(status) {
		return s.unknown(refusal)
	}
	return refusal
}

// unknown returns the error for a write that may have happened.
func (s *sender) unknown(cause error) error {
	place := "the API"
	if s.request.URL != nil {
		place = s.request.URL.Host
	}
	return fmt.Errorf("%w: %w; check at %s before trying again", ErrUnknown, cause, place)
}

const (
	attempts = 3
	// longestWait is the most Retry-After that is waited for. A longer one is the caller's to see.
	longestWait = 20 * time.Second
)

func (s *sender) exchangeWithRetries(ctx context.Context) (*Answer, error) {
	for attempt, wait := 1, 250*time.Millisecond; ; attempt, wait = attempt+1, 3*wait {
		answer, err := s.exchange(ctx)
		if s.once || attempt == attempts || !passing(answer, err) {
			return answer, err
		}
		pause := wait
		if answer != nil {
			pause = retryAfter(answer.Header.Get("Retry-After"), wait)
		}
		if deadline, _ := ctx.Deadline(); pause > min(longestWait, time.Until(deadline)) {
			return answer, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// passing reports whether a failure is of a kind that goes away by itself.
func passing(answer *Answer, err error) bool {
	if err != nil {
		return egress.Dropped(err)
	}
	return slices.Contains([]int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, answer.Status)
}

func retryAfter(header string, otherwise time.Duration) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return otherwise
}

func (s *sender) exchange(ctx context.Context) (*Answer, error) {
	req := (&http.Request{Method: s.request.Method, URL: s.request.URL, Header: s.request.Header}).WithContext(ctx)
	if body := s.request.Body; len(body) > 0 {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return nil, s.lost(ctx, err, !egress.Unsent(s.client))
	}
	defer func() { _ = resp.Body.Close() }() // it was only read
	// After a 303 this is the answer to a read, and its refusal must not pass for the write's.
	if s.once && resp.Request.Response != nil && resp.StatusCode/100 != 2 {
		return nil, s.lost(ctx, fmt.Errorf("the API took the call with a 303, but when asked for the result %w", &egress.StatusError{Status: resp.StatusCode}), true)
	}
	answer := &Answer{Status: resp.StatusCode, ContentType: resp.Header.Get("Content-Type"), Header: usefulHeaders(resp.Header)}
	if answer.Body, err = io.ReadAll(resp.Body); err != nil {
		return nil, s.lost(ctx, fmt.Errorf("the API answered %d, but the answer's body was lost: %w", resp.StatusCode, err), true)
	}
	return answer, nil
}

// lost returns the error for a call that got no whole answer.
func (s *sender) lost(ctx context.Context, err error, maybeSent bool) error {
	switch err = egress.Cause(err); {
	case errors.Is(context.Cause(ctx), errTooSlow):
		err = fmt.Errorf("%w of %s", errTooSlow, s.limits.Call)
	case errors.Is(err, egress.ErrRedirects), errors.Is(err, egress.ErrTooLarge):
		err = fmt.Errorf("%w: %w", ErrLimit, err)
	}
	if s.once && maybeSent {
		return s.unknown(err)
	}
	return fmt.Errorf("the call to %s failed: %w", s.request.URL.Host, err)
}
