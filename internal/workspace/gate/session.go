package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// A run keeps one session with each MCP server that has them, sealed in the database. When one is lost, what
// the run had set there is gone. Its calls that wait are void, and it makes no write until it has been told.

const (
	// mostSessions is how many sessions one person's runs can have open in a team.
	mostSessions = 256
	// touchInterval spares most calls a write, at the cost of knowing only roughly when a session was last used.
	touchInterval = time.Minute
)

const (
	sessionLost = "the run's session with the server was lost, " +
		"so the server has forgotten what earlier calls set, such as a selected project"
	sessionAdvice = sessionLost + "; set that again if this call depends on it, and then make the call again"
	// readNotice goes with a read that is made in a new session, in place of the one that the run was using.
	readNotice = "This call was made in a new session: " + sessionLost + ". Set that again if it matters."
	// ownSessionNotice goes with a call outside a run, to a server that keeps sessions.
	ownSessionNotice = "Outside a run, each call has a new session with this server, which forgets what a call sets, " +
		"such as a selected project. To keep that, make the calls under spotlight run or through spotlight mcp."
)

func sessionLostError() error {
	return api.Errorf(api.SessionLost, "nothing was done: %s", sessionAdvice)
}

// sessionCode returns the code of a failure that kept a call from its session, or "".
func sessionCode(err error) api.Code {
	if code := api.CodeOf(err); code == api.SessionLost || code == api.TooMany {
		return code
	}
	return ""
}

// findSession gives a job the session of its call's run, which may not be open. A call outside a run has none.
// It must come before the call is committed, so that the call never goes to a session that began after it.
func (g *Gate) findSession(ctx context.Context, j *job, row *store.Call) error {
	if row.Run == "" || j.tool.MCP == nil {
		return nil
	}
	var err error
	j.account, err = g.accountOf(ctx, j)
	if err != nil {
		return err
	}
	j.session = &store.MCPSession{Team: row.Team, Person: row.Caller, Run: row.Run, Integration: j.tool.Set.Integration}
	if err := g.reloadSession(ctx, j); err != nil {
		return err
	}
	if j.session.IsOpen() && j.session.Account != j.account {
		// It cannot be closed, since one account's session is never named to another's credentials.
		return g.loseAndReload(ctx, j)
	}
	return nil
}

// accountOf returns a fingerprint of where a job's call goes, and as whom. A token that is renewed leaves it the same.
func (g *Gate) accountOf(ctx context.Context, j *job) (string, error) {
	parts := []string{j.tool.Endpoint(), j.connection}
	if j.tool.Head.Headers != "" { // One may name the tenant. A tool's own do not count, as all tools share the session.
		parts = append(parts, j.tool.Head.Headers)
	}
	for _, name := range j.tool.Head.Secrets { // These include a grant's, and a client certificate.
		secret, _ := j.secrets.Secret(ctx, name) // One that is not set counts as empty.
		parts = append(parts, secret.Value)
	}
	if j.tool.Auth.UsesConnection() {
		settings, _ := api.Marshal(j.tool.Head.Connection) // It was read from JSON.
		parts = append(parts, string(settings))
		account := store.Account{Team: j.caller.Team, Integration: j.tool.Set.Integration, Holder: j.connection}
		connection, err := g.Store.Connection(ctx, account)
		if err == nil {
			parts = append(parts, connection.ID)
		} else if !errors.Is(err, store.ErrNotFound) {
			return "", err
		}
	}
	return g.Vault.Fingerprint(fmt.Sprintf("%q", parts))
}

func (g *Gate) reloadSession(ctx context.Context, j *job) error {
	stored, err := g.Store.MCPSession(ctx, j.session.Team, j.session.Run, j.session.Integration)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err == nil {
		j.session = stored
	}
	return err
}

// admitToSession finds a new call's session. After a loss it refuses a write, until the run has been told and has
// answered: by a read, or by repeating a call that was refused. So writes that it sent together are all refused.
func (g *Gate) admitToSession(ctx context.Context, j *job, row *store.Call, onlyReads bool) error {
	if err := g.findSession(ctx, j, row); err != nil || j.session == nil {
		return err
	}
	switch j.session.Loss {
	case store.NoLoss:
		return nil
	case store.LossUntold:
		if onlyReads {
			return nil
		}
		if err := g.Store.MoveLoss(ctx, j.session, store.LossUntold, store.LossTold); err != nil {
			return err
		}
		return sessionLostError()
	}
	repeats, err := g.Store.RepeatsRefused(ctx, row)
	if err != nil {
		return err
	}
	if !onlyReads && !repeats {
		return sessionLostError()
	}
	if onlyReads && !j.session.IsOpen() {
		row.Notice = readNotice
	}
	j.session.Loss = store.NoLoss
	return g.Store.MoveLoss(ctx, j.session, store.LossTold, store.NoLoss)
}

// findHeldSession finds the session of a call that has waited. It voids the call
// if the session is known to be lost, or to have something else selected by now.
func (g *Gate) findHeldSession(ctx context.Context, j *job, row *store.Call) error {
	if err := g.findSession(ctx, j, row); err != nil || j.session == nil {
		return err
	}
	if j.session.Loss != store.NoLoss {
		return g.refuseVoid(ctx, row, sessionAdvice)
	}
	return g.checkSelections(ctx, j, row)
}

// sendInSession sends a call in its run's session, if it has one. Only a read goes on in another when that is lost.
func (g *Gate) sendInSession(
	ctx context.Context, j *job, row *store.Call, call *integration.Call,
) (*integration.Answer, error) {
	call.Fields = []string{integration.AllFields} // Each reader of the answer chooses for itself.
	if j.session == nil {
		answer, err := integration.Send(ctx, j.tool.Set, call, j.opts)
		if answer != nil && answer.OwnSession {
			row.Notice = ownSessionNotice
		}
		return answer, err
	}
	for again := row.OnlyReads; ; again = false {
		answer, err := g.sendOnce(ctx, j, row, call)
		if !errors.Is(err, integration.ErrSessionLost) {
			return answer, err
		}
		if err := g.loseAndReload(ctx, j); err != nil {
			return nil, err
		}
		if again {
			row.Notice = readNotice
			continue
		}
		if err := g.Store.MoveLoss(ctx, j.session, store.LossUntold, store.LossTold); err != nil {
			return nil, err
		}
		return nil, sessionLostError()
	}
}

func (g *Gate) sendOnce(
	ctx context.Context, j *job, row *store.Call, call *integration.Call,
) (*integration.Answer, error) {
	var err error
	j.opts.Session = nil
	if j.session.IsOpen() {
		j.opts.Session, err = g.useSession(ctx, j.session)
	} else {
		j.opts.Session, err = g.openSession(ctx, j, row)
	}
	if err != nil {
		return nil, err
	}
	return integration.Send(ctx, j.tool.Set, call, j.opts)
}

func sessionLabel(m *store.MCPSession) []string { return []string{"mcp session", m.Run, m.Integration} }

func (g *Gate) unsealSession(m *store.MCPSession) (*integration.Session, error) {
	plain, err := g.Vault.Open(m.Sealed, sessionLabel(m)...)
	if err != nil {
		return nil, integration.ErrSessionLost // It was sealed under another key.
	}
	var session integration.Session
	return &session, api.Unmarshal(plain, &session)
}

func (g *Gate) useSession(ctx context.Context, m *store.MCPSession) (*integration.Session, error) {
	if g.now().Sub(m.UsedAt) > touchInterval {
		if err := g.Store.TouchMCPSession(ctx, m, g.now()); err != nil {
			return nil, err
		}
	}
	return g.unsealSession(m)
}

// openSession opens the run's session. Of the calls that do so at the same time, all use the one that is stored first.
func (g *Gate) openSession(ctx context.Context, j *job, row *store.Call) (*integration.Session, error) {
	if j.session.Loss == store.LossUntold {
		row.Notice = readNotice
	}
	opened, err := integration.OpenSession(ctx, j.tool.Set, j.opts)
	if err != nil || opened.ID == "" { // The server keeps nothing, so neither does the run.
		return opened, err
	}
	added, err := g.addSession(ctx, j, opened)
	if !added {
		closing := j.opts
		closing.Session = opened
		_ = integration.CloseSession(context.WithoutCancel(ctx), j.tool.Set, closing) // It was never used.
	}
	if err != nil {
		return nil, err
	}
	if err := g.reloadSession(ctx, j); err != nil {
		return nil, err
	}
	lostMeanwhile := j.session.Loss != store.NoLoss && !row.OnlyReads
	if lostMeanwhile || !j.session.IsOpen() || j.session.Account != j.account {
		return nil, sessionLostError()
	}
	return g.unsealSession(j.session)
}

func (g *Gate) addSession(ctx context.Context, j *job, opened *integration.Session) (added bool, err error) {
	m := *j.session
	m.ID = rand.Text()
	m.Tool = j.tool.ID
	m.Account = j.account
	m.UsedAt = g.now()
	plain, err := api.Marshal(opened)
	if err != nil {
		return false, err
	}
	m.Sealed, err = g.Vault.Seal(plain, sessionLabel(&m)...)
	if err != nil {
		return false, err
	}
	err = g.Store.Atomically(ctx, m.Team, func(tx *store.Store) error {
		open, err := tx.OpenMCPSessions(ctx, m.Team, m.Person)
		if err != nil {
			return err
		}
		if open >= mostSessions {
			return api.Errorf(api.TooMany, "nothing was sent: %s's runs are at their limit of %d sessions "+
				"with MCP servers; end a run, or decide the calls that wait", m.Person, mostSessions)
		}
		added, err = tx.AddMCPSession(ctx, &m)
		return err
	})
	return added && err == nil, err
}

func (g *Gate) loseAndReload(ctx context.Context, j *job) error {
	if _, err := g.loseSession(ctx, j.session); err != nil {
		return err
	}
	return g.reloadSession(ctx, j)
}

// loseSession forgets a session, and voids the calls that waited to be sent in it.
// It reports false if someone else already has.
func (g *Gate) loseSession(ctx context.Context, m *store.MCPSession) (lost bool, err error) {
	err = g.Store.Atomically(ctx, m.Team, func(tx *store.Store) error {
		lost, err = tx.LoseMCPSession(ctx, m)
		if !lost {
			return err
		}
		waiting, err := tx.Calls(ctx, m.Team, api.Filter{State: api.Waiting, Run: m.Run, Tool: m.Integration + ".*"})
		if err != nil {
			return err
		}
		for i := range waiting {
			if err := g.void(ctx, tx, &waiting[i], sessionAdvice); err != nil {
				return err
			}
		}
		return nil
	})
	return lost && err == nil, err
}
