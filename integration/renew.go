package integration

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
)

// Refusal is an answer of 401 or 403 to a request that carried the OAuth token.
type Refusal struct {
	Status int
	// Challenges holds its WWW-Authenticate headers.
	Challenges []string
}

// An attempt reads a source or sends a call. repeatable says that, if it failed, it is safe to make again.
type attempt[T any] func(Options) (result T, repeatable bool, err error)

// withRenewal runs try. If that fails and its token was refused, it tells the host, and
// runs try once more if the host has a new token and the first try is safe to repeat.
// It is a part of [withSignIn], which every exchange with an API goes through.
func withRenewal[T any](ctx context.Context, opts Options, try attempt[T]) (T, error) {
	if opts.grant != nil {
		return withGrant(opts, try)
	}
	var tokenUsed atomic.Bool
	var refused atomic.Pointer[Refusal]
	watched := opts
	if opts.Token != nil && opts.TokenRefused != nil {
		watched.Token = func(ctx context.Context) (string, error) {
			token, err := opts.Token(ctx)
			tokenUsed.Store(err == nil)
			return token, err
		}
		watched.refused = func(resp *http.Response) {
			refused.Store(&Refusal{Status: resp.StatusCode, Challenges: resp.Header.Values("Www-Authenticate")})
		}
	}
	result, repeatable, err := try(watched)
	if err == nil || !tokenUsed.Load() || refused.Load() == nil {
		return result, err
	}
	renewed, advice := opts.TokenRefused(ctx, *refused.Load())
	switch {
	case advice != nil:
		return result, fmt.Errorf("%w; %w", err, advice)
	case renewed && repeatable:
		result, _, err = try(opts)
	case renewed && !errors.Is(err, ErrUnknown):
		err = fmt.Errorf("%w; the token has been renewed, but such a call is never sent twice, so make it again", err)
	}
	return result, err
}
