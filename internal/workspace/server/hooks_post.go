package server

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// hookTimeout is how long a hook has to answer.
const hookTimeout = 20 * time.Second

// A hookRefusal is an answer outside 2xx.
type hookRefusal struct {
	status int
	// notBefore is the time that its Retry-After asks for.
	notBefore time.Time
}

func (r *hookRefusal) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("it answered %d %s", r.status, http.StatusText(r.status)))
	if r.status/100 == 3 {
		text += ", and no redirect is followed"
	}
	return text
}

// tell posts one event, by the rules of Standard Webhooks.
func (s *server) tell(ctx context.Context, client *http.Client, hook store.HookID, to endpoint, e store.HookEvent) error {
	payload, err := s.gate.Payload(ctx, hook, e)
	if err != nil {
		return err
	}
	body, err := api.Marshal(payload)
	if err != nil {
		return err
	}
	// It is the same on each attempt, and has no dot, which separates what is signed.
	id := fmt.Sprintf("msg_%s_%s_%s", e.Call, strings.TrimPrefix(string(e.Event), "tool."), hook.Key)
	timestamp := strconv.FormatInt(s.Now().Unix(), 10)
	signature := hmac.New(sha256.New, to.Key)
	signature.Write(fmt.Appendf(nil, "%s.%s.%s", id, timestamp, body))
	resp, err := post(ctx, client, to.URL, body, http.Header{
		"Content-Type": {"application/json"}, "User-Agent": {"spotlight"}, "Webhook-Id": {id}, "Webhook-Timestamp": {timestamp},
		"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(signature.Sum(nil))},
	})
	switch {
	case err != nil:
		return api.Errorf(api.Unavailable, "%s", err)
	case resp.status/100 != 2:
		return &hookRefusal{resp.status, retryAfter(resp.retryAfter, s.Now())}
	}
	return nil
}

type hookAnswer struct {
	status     int
	retryAfter string
}

// post follows no redirect. Its error holds no part of the URL but the host.
func post(ctx context.Context, client *http.Client, to string, body []byte, header http.Header) (hookAnswer, error) {
	client.Timeout, client.CheckRedirect = hookTimeout, func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, to, bytes.NewReader(body))
	if err != nil {
		return hookAnswer{}, errors.New("its URL cannot be read")
	}
	maps.Copy(req.Header, header)
	resp, err := client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		switch target := req.URL.RequestURI(); {
		case failed.Timeout():
			return hookAnswer{}, fmt.Errorf("it did not answer within %s", hookTimeout)
		case target != "/": // an answer that is not HTTP is quoted, and may be an echo
			return hookAnswer{}, errors.New(strings.ReplaceAll(failed.Err.Error(), target, redact.Mask))
		}
		return hookAnswer{}, failed.Err
	}
	defer func() { _ = resp.Body.Close() }()       // only its status counts
	_, _ = io.CopyN(io.Discard, resp.Body, 64<<10) // so that the connection can be used again
	return hookAnswer{resp.StatusCode, resp.Header.Get("Retry-After")}, nil
}

// retryAfter reads seconds or a date, and grants at most a day. It returns the zero time for anything else.
func retryAfter(value string, now time.Time) time.Time {
	const most = 24 * time.Hour
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil {
		return now.Add(time.Duration(min(seconds, uint64(most/time.Second))) * time.Second)
	}
	if at, err := http.ParseTime(value); err == nil {
		return now.Add(min(at.Sub(now), most))
	}
	return time.Time{}
}
