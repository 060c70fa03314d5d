package integration

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
)

// An issuedToken is an access token that a grant fetched.
type issuedToken struct {
	value   string
	renewAt time.Time
}

// assumedLife stands in for the life of a token that came without one. To keep such a token
// until it is refused would cost a write, which is never sent again.
const assumedLife = 5 * time.Minute

func newIssuedToken(token *authserver.Token, askedAt time.Time) *issuedToken {
	life := cmp.Or(token.Life, assumedLife)
	renewAt := askedAt.Add(authserver.RenewAfter(life))
	// Round drops the monotonic clock, which stands still while a machine sleeps.
	return &issuedToken{value: token.Access, renewAt: renewAt.Round(0)}
}

func (t *issuedToken) due() bool { return !time.Now().Before(t.renewAt) }

// A tokenCache keeps tokens in memory until they are due for renewal. The zero tokenCache is ready.
type tokenCache struct {
	mu       sync.Mutex
	tokens   map[string]*issuedToken
	fetching singleflight.Group
}

// get returns the token for a key. Calls that find none at the same time share one fetch, and its failure.
func (c *tokenCache) get(
	ctx context.Context, key string, fetch func(context.Context) (*issuedToken, error),
) (*issuedToken, error) {
	if token := c.current(key); token != nil {
		return token, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	fetched := c.fetching.DoChan(key, func() (any, error) {
		if token := c.current(key); token != nil { // Another fetch has just ended.
			return token, nil
		}
		// The caller that began the fetch may give up, and the others still want the token.
		token, err := fetch(context.WithoutCancel(ctx))
		if err == nil {
			c.put(key, token)
		}
		return token, err
	})
	select {
	case result := <-fetched:
		token, _ := result.Val.(*issuedToken)
		return token, result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *tokenCache) current(key string) *issuedToken {
	c.mu.Lock()
	defer c.mu.Unlock()
	token := c.tokens[key]
	if token == nil || token.due() {
		return nil
	}
	return token
}

func (c *tokenCache) put(key string, token *issuedToken) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tokens == nil {
		c.tokens = map[string]*issuedToken{}
	}
	maps.DeleteFunc(c.tokens, func(_ string, kept *issuedToken) bool { return kept.due() })
	c.tokens[key] = token
}

// drop forgets a token that was refused. One that has already taken its place stays.
func (c *tokenCache) drop(token *issuedToken) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.tokens, func(_ string, kept *issuedToken) bool { return kept == token })
}
