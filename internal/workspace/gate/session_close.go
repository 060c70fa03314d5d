package gate

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// closingLimit is how long it may take to tell a server that a session has ended.
const closingLimit = 3 * time.Second

// CloseSessions closes the sessions with MCP servers that are idle, or whose run has ended and
// has no call left to send. It looks at those of one run, or of all for "".
func (g *Gate) CloseSessions(ctx context.Context, run string) error {
	due, err := g.Store.DueMCPSessions(ctx, run, g.now())
	if err != nil || len(due) == 0 {
		return err
	}
	errs := make([]error, len(due))
	var closing sync.WaitGroup
	for i := range due {
		closing.Go(func() { errs[i] = g.closeSession(ctx, &due[i]) })
	}
	closing.Wait()
	return errors.Join(errors.Join(errs...), g.Store.ForgetEndedMCPSessions(ctx))
}

func (g *Gate) closeSession(ctx context.Context, m *store.MCPSession) error {
	lost, err := g.loseSession(ctx, m)
	if !lost {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, closingLimit)
	defer cancel()
	_ = g.endAtServer(ctx, m) // A server that is not told forgets the session in its own time.
	return nil
}

// endAtServer tells the server, if the account that opened the session can still be used.
func (g *Gate) endAtServer(ctx context.Context, m *store.MCPSession) error {
	j, err := g.newJob(ctx, api.Caller{Team: m.Team, Person: m.Person}, m.Tool, m.Person)
	if err != nil {
		return err
	}
	account, err := g.accountOf(ctx, j)
	if err != nil || account != m.Account {
		return err
	}
	j.opts.Session, err = g.unsealSession(m)
	if err != nil {
		return err
	}
	return integration.CloseSession(ctx, j.tool.Set, j.opts)
}
