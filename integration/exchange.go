package integration

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/spotlight-tools/spotlight/internal/guard/egress"
)

const (
	// maxAttempts is the most times that a read is sent.
	maxAttempts = 3
	// The pause before another attempt starts at firstPause, and grows by pauseGrowth each time.
	firstPause  = 250 * time.Millisecond
	pauseGrowth = 3
	// longestPause is the most Retry-After that is waited for. A longer one is the caller's to see.
	longestPause = 20 * time.Second
)

// exchangeWithRetries sends the request, and sends a read again after a failure that may pass.
func (s *sender) exchangeWithRetries(ctx context.Context) (*Answer, error) {
	backoff := firstPause
	for attempt := 1; ; attempt++ {
		answer, err := s.exchange(ctx)
		if s.once || attempt == maxAttempts || !isTransient(answer, err) {
			return answer, err
		}
		pause := backoff
		if answer != nil {
			pause = retryAfter(answer.Header.Get("Retry-After"), backoff)
		}
		deadline, _ := ctx.Deadline() // Every call has one.
		if pause > min(longestPause, time.Until(deadline)) {
			return answer, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		backoff *= pauseGrowth
	}
}

// isTransient reports whether a failure is of a kind that goes away by itself.
func isTransient(answer *Answer, err error) bool {
	if err != nil {
		// A stream need not repeat the items that it has given, so another attempt would lose them.
		return answer == nil && egress.Dropped(err)
	}
	switch answer.Status {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

func retryAfter(header string, otherwise time.Duration) time.Duration {
	seconds, err := strconv.ParseUint(header, 10, 32)
	if err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return otherwise
}

// exchange sends the request once, and reads the answer. An error may come with the start of a stream.
func (s *sender) exchange(ctx context.Context) (*Answer, error) {
	resp, err := s.client.Do(s.httpRequest(ctx))
	if err != nil {
		return nil, s.noAnswer(ctx, err, !egress.Unsent(s.client))
	}
	defer func() { _ = resp.Body.Close() }() // It was only read.

	// After a 303 this is the answer to a read, and its refusal must not pass for the write's.
	if s.once && resp.Request.Response != nil && resp.StatusCode/100 != 2 {
		status := &egress.StatusError{Status: resp.StatusCode}
		err = fmt.Errorf("the API took the call with a 303, but when asked for the result %w", status)
		return nil, s.noAnswer(ctx, err, true)
	}
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return s.unfinished(ctx, resp, body, err)
	}
	return s.newAnswer(resp, body), nil
}

func (s *sender) newAnswer(resp *http.Response, body []byte) *Answer {
	return &Answer{
		Status:      resp.StatusCode,
		ContentType: resp.Header.Get("Content-Type"),
		Header:      callersHeaders(resp.Header, s.tool.AnswerHeaders),
		Body:        body,
	}
}

func (s *sender) httpRequest(ctx context.Context) *http.Request {
	req := &http.Request{Method: s.request.Method, URL: s.request.URL, Header: s.request.Header}
	if size := s.request.Size(); size > 0 {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(s.request.Open()), nil }
		req.Body = io.NopCloser(s.request.Open())
		req.ContentLength = int64(size)
	}
	return req.WithContext(ctx)
}
