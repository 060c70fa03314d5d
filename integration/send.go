package integration

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/trim"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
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
//
// A stream that outlasts the call limit gives its whole items, and [Answer.Cut] says so. For a read
// that is no error. For a write the error is [ErrUnknown], and the answer is returned too.
//
// The answer never has the fields that its tool hides. Otherwise it is whole, unless
// [Call.Fields] or the tool's default chooses among them. [Call.Pages] adds further pages.
func Send(ctx context.Context, set *toolspec.Set, call *Call, opts Options) (*Answer, error) {
	p, err := call.prepareAgain(ctx, set)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrChanged, err)
	case !p.hasDigest(set, call.Digest):
		return nil, ErrChanged
	case !call.Request.empty() && !call.Request.sameAs(p.shown()):
		return nil, fmt.Errorf("%w: the request that the call shows is not the one that it would send", ErrChanged)
	}
	waits := p.because != "" || call.Because != ""
	if waits && opts.Approved != call.Digest {
		return nil, ErrWaits
	}
	fields := call.Fields
	if len(fields) == 0 {
		fields = p.tool.Fields
	}
	if err := cmp.Or(CheckFields(fields), CheckPages(p.tool, call.Pages)); err != nil {
		return nil, err
	}

	answer, err := p.sendSignedIn(ctx, set, waits || !p.tool.ReadOnly, opts)
	if err == nil && !waits { // An approval is of one request.
		answer, err = answer.Follow(call.Pages, func(inputs json.RawMessage) (*Answer, error) {
			return sendPage(ctx, set, p.tool, inputs, opts)
		})
	}
	if answer != nil {
		answer, _, _ = answer.Select(fields) // They have been checked.
	}
	return answer, err
}

// sendPage sends a read for a further page, which must not need an approval of its own.
func sendPage(
	ctx context.Context, set *toolspec.Set, tool *toolspec.Tool, inputs json.RawMessage, opts Options,
) (*Answer, error) {
	p, err := prepare(ctx, set, tool.ID, inputs)
	if err != nil {
		return nil, err
	}
	if p.because != "" {
		return nil, ErrWaits
	}
	return p.sendSignedIn(ctx, set, false, opts)
}

// sendSignedIn sends one call. once says that it may leave at most once.
func (p *prepared) sendSignedIn(ctx context.Context, set *toolspec.Set, once bool, opts Options) (*Answer, error) {
	return withSignIn(ctx, set, p.request.URL, opts, func(opts Options) (*Answer, bool, error) {
		answer, err := p.send(ctx, set, once, opts)
		// A failure with no answer and no doubt came before the call, as that of a session's handshake does.
		neverSent := answer == nil && !errors.Is(err, ErrUnknown)
		return answer, !once || neverSent, err
	})
}

func (p *prepared) send(ctx context.Context, set *toolspec.Set, once bool, opts Options) (*Answer, error) {
	hider, err := p.newHider()
	if err != nil {
		return nil, err
	}
	var unhidden []byte
	answer, err := p.withSender(ctx, set, opts, func(ctx context.Context, s *sender) (*Answer, error) {
		s.once = once
		s.hider = hider
		defer func() { unhidden = s.unhidden }()
		if p.request.URL == nil {
			return s.runAction(ctx, opts.Actions[p.tool.Does])
		}
		answer, err := s.sendOverNetwork(ctx, opts)
		return answer, redactError(s.redactor, err)
	})
	if err != nil {
		return answer, err
	}
	return p.withNext(ctx, set, answer, unhidden), nil
}

// withSender obtains the call's credentials, and runs use within the limit on a call's time.
func (p *prepared) withSender(
	ctx context.Context, set *toolspec.Set, opts Options, use func(context.Context, *sender) (*Answer, error),
) (*Answer, error) {
	credentials, err := opts.credentialsForCall(ctx, set, p)
	if err != nil {
		return nil, err
	}
	p, err = p.withInputSecrets(ctx, set, credentials)
	if err != nil {
		return nil, err
	}
	limits := opts.Limits.orDefault()
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Call, errTooSlow)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s := &sender{prepared: p, limits: limits, redactor: credentials.redactor()}
	config := opts.egress()
	config.Origin = p.request.URL
	config.Credentials = credentials.authorizers()
	config.Leaks = s.redactor.Finds
	config.MaxAnswer = limits.Answer
	config.Progress = opts.Progress
	if opts.Progress != nil && len(p.tool.SecretInputs) > 0 {
		config.Progress = func(url string, read, total int64) { opts.Progress(s.redactor.String(url), read, total) }
	}
	s.config = config
	return use(ctx, s)
}

var errTooSlow = fmt.Errorf("%w: no whole answer within the call limit", ErrLimit)

// A sender makes one call.
type sender struct {
	*prepared
	// once says that the call may leave at most once.
	once     bool
	limits   Limits
	config   egress.Config
	client   *http.Client
	redactor *redact.Redactor
	// hider is nil if the call hides nothing. unhidden is the body that it was given.
	hider    *trim.Hider
	unhidden []byte
}

func (s *sender) runAction(ctx context.Context, run Action) (*Answer, error) {
	if run == nil {
		return nil, fmt.Errorf("the action %q is not in the definition, and this program does not supply it",
			s.tool.Does)
	}
	answer, err := s.hideInAction(run(ctx, s.inputs))
	if answer == nil && err == nil {
		answer = &Answer{}
	}
	refused, isRefusal := errors.AsType[*APIError](err)
	if isRefusal && refused.Answer != nil {
		err = s.unknownIfMayHaveActed(err, refused.Answer.Status)
	}
	return answer, err
}

func (s *sender) sendOverNetwork(ctx context.Context, opts Options) (*Answer, error) {
	if s.sessionSender() != nil {
		return s.sendInSession(ctx, opts)
	}
	s.config.Once = s.once
	s.client = egress.NewClient(s.config)
	defer s.client.CloseIdleConnections()
	return s.sendRequest(ctx)
}

func (s *sender) sendRequest(ctx context.Context) (*Answer, error) {
	answer, err := s.exchangeWithRetries(ctx)
	answer.redact(s.redactor)
	s.hide(answer)
	if err != nil || answer.Status == http.StatusNotModified {
		return answer, err
	}
	if answer.Status/100 != 2 {
		return answer, s.unknownIfMayHaveActed(s.statusError(answer), answer.Status)
	}
	if s.kind == nil {
		return answer, nil
	}
	text, _ := redact.Decode(answer.ContentType, answer.Body)
	mayHaveActed, failure := s.kind.Judge(s.tool, text)
	if failure == nil {
		return answer, nil
	}
	refused := &APIError{Answer: answer, Message: failure.Error()}
	if mayHaveActed {
		return answer, s.unknown(refused)
	}
	return answer, refused
}

// statusError returns the error for an answer outside 2xx.
func (s *sender) statusError(answer *Answer) *APIError {
	summary := strings.TrimSpace(fmt.Sprintf("the API answered %d %s", answer.Status, http.StatusText(answer.Status)))
	location := answer.Header.Get("Location")
	if answer.Status/100 == 3 && location != "" && s.once {
		summary += ", a redirect to " + location + " that is not followed, since it would send the call again"
	}
	return newAPIError(answer, summary)
}

// unknownIfMayHaveActed marks the refusal of a write as unknown, if its status does not show that nothing happened.
func (s *sender) unknownIfMayHaveActed(refused error, status int) error {
	if s.once && egress.MayHaveActed(status) {
		return s.unknown(refused)
	}
	return refused
}

// unknown returns the error for a write that may have happened.
func (s *sender) unknown(cause error) error {
	place := "the API"
	if s.request.URL != nil {
		place = s.request.URL.Host
	}
	return fmt.Errorf("%w: %w; check at %s before trying again", ErrUnknown, cause, place)
}

// noAnswer returns the error for a call that got no whole answer.
func (s *sender) noAnswer(ctx context.Context, err error, maybeSent bool) error {
	err = urls.Cause(err)
	switch {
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
