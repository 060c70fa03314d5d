package hooks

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

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/retryafter"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

const (
	// answerTimeout is how long a hook has to answer.
	answerTimeout = 20 * time.Second
	// longestRetryAfter is the most that a hook can ask to be left alone.
	longestRetryAfter = 24 * time.Hour
	// mostDrained is how much of an answer's body is read so that its connection can be used again.
	mostDrained = 64 << 10
)

// A statusError is an answer outside 2xx.
type statusError struct {
	status int
	// notBefore is the time that its Retry-After asks for.
	notBefore time.Time
}

func (e *statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("it answered %d %s", e.status, http.StatusText(e.status)))
	if e.status/100 == 3 {
		text += ", and no redirect is followed"
	}
	return text
}

// newClient returns a guarded client that follows no redirect.
func newClient(opts integration.Options) *http.Client {
	client := opts.Client()
	client.Timeout = answerTimeout
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client
}

// message returns the body and the headers that tell a hook of an event.
func (s *Service) message(
	ctx context.Context, hook *store.Hook, to endpoint, e store.HookEvent,
) (body []byte, header http.Header, err error) {
	payload, err := s.Journal.Payload(ctx, hook.ID(), e)
	if err != nil {
		return nil, nil, err
	}
	if s.URL != "" {
		payload.Data.URL = s.URL + "/calls/" + e.Call
	}
	header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"spotlight"}}
	switch hook.As {
	case api.StandardFormat:
		body, err = api.Marshal(payload)
		// The id is the same on each attempt. It has no dot, since dots separate the parts that are signed.
		id := fmt.Sprintf("msg_%s_%s_%s", e.Call, strings.TrimPrefix(string(e.Event), "tool."), hook.Key)
		maps.Copy(header, signedHeader(to.Key, id, s.Now(), body))
	case api.SlackFormat:
		body, err = api.Marshal(slackMessageOf(payload))
	default:
		err = api.Errorf(api.Unusable, "its format %q is not known", hook.As)
	}
	return body, header, err
}

// postEvent posts one event.
func (s *Service) postEvent(
	ctx context.Context, client *http.Client, hook *store.Hook, to endpoint, e store.HookEvent,
) error {
	body, header, err := s.message(ctx, hook, to, e)
	if err != nil {
		return err
	}
	got, err := post(ctx, client, to.URL, body, header)
	if err != nil {
		return api.Errorf(api.Unavailable, "%s", err)
	}
	if got.status/100 != 2 {
		now := s.Now()
		delay := retryafter.Delay(got.header, now, longestRetryAfter)
		return &statusError{status: got.status, notBefore: now.Add(delay)}
	}
	return nil
}

// signedHeader returns the headers that Standard Webhooks asks for.
func signedHeader(key []byte, id string, now time.Time, body []byte) http.Header {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	signature := hmac.New(sha256.New, key)
	signature.Write(fmt.Appendf(nil, "%s.%s.%s", id, timestamp, body))
	return http.Header{
		"Webhook-Id":        {id},
		"Webhook-Timestamp": {timestamp},
		"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(signature.Sum(nil))},
	}
}

// An answer is all that counts of a hook's response.
type answer struct {
	status int
	header http.Header
}

// post sends one request. Its error holds no part of the URL but the host, since the rest may be a credential.
func post(ctx context.Context, client *http.Client, to string, body []byte, header http.Header) (answer, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, to, bytes.NewReader(body))
	if err != nil {
		return answer{}, errors.New("its URL cannot be read")
	}
	maps.Copy(req.Header, header)
	resp, err := client.Do(req)
	if err != nil {
		return answer{}, withoutURL(err, req.URL)
	}
	defer func() { _ = resp.Body.Close() }() // Only its status counts.
	_, _ = io.CopyN(io.Discard, resp.Body, mostDrained)
	return answer{status: resp.StatusCode, header: resp.Header}, nil
}

func withoutURL(err error, to *url.URL) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		if failed.Timeout() {
			return fmt.Errorf("it did not answer within %s", answerTimeout)
		}
		err = failed.Err
	}
	target := to.RequestURI()
	if target == "/" {
		return err
	}
	// An answer that is not HTTP is quoted in the error, and may be an echo of the request.
	return errors.New(strings.ReplaceAll(err.Error(), target, redact.Mask))
}
