package store

import (
	"context"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Loss says what a run knows of a session that it has lost.
type Loss string

// A loss goes from LossUntold to LossTold when a write is refused for it, and to NoLoss once the run has gone on.
const (
	NoLoss     Loss = ""
	LossUntold Loss = "untold"
	LossTold   Loss = "told"
)

// MCPSession is a run's session with an integration's MCP server. A run has one person, and so one account there.
type MCPSession struct {
	Team, Person     string
	Run, Integration string
	// ID tells this session from any that takes its place.
	ID string
	// Tool is the ID of the tool whose credentials close it.
	Tool string
	// Account is a fingerprint of the endpoint, and of the account that opened it.
	Account string
	UsedAt  time.Time
	Loss    Loss
	// Sealed is empty while no session is open.
	Sealed []byte
}

// IsOpen reports whether the server is believed to have the session.
func (m *MCPSession) IsOpen() bool { return len(m.Sealed) > 0 }

func (m *MCPSession) fields() []any {
	return []any{
		&m.Run, &m.Integration, &m.ID, &m.Tool, &m.Account, micros{&m.UsedAt}, (*string)(&m.Loss), &m.Sealed,
		&m.Team, &m.Person,
	}
}

const (
	selectMCPSessions = `
		SELECT m.run, m.integration, m.id, m.tool, m.account, m.used_at, m.loss, m.sealed, r.team, r.person
		FROM mcp_sessions m JOIN runs r ON r.id = m.run `
	isSession = ` WHERE run = $1 AND integration = $2 AND id = $3`
	// ofRun spells out the condition of the index of runs' calls.
	ofRun = `team = $1 AND run = $2 AND run <> ''`
	// callsOfSession starts a query for the calls that would use the session m, of the run r.
	callsOfSession = `SELECT 1 FROM calls c WHERE c.team = r.team AND c.run = m.run AND c.tool LIKE m.integration || '.%'`
	sessionNeeded  = `(EXISTS (` + callsOfSession + ` AND c.state = 'waiting') OR
		EXISTS (` + callsOfSession + ` AND c.state = 'sending'))`
)

// MCPSession returns a run's session with an integration.
func (s *Store) MCPSession(ctx context.Context, team, run, integration string) (*MCPSession, error) {
	return queryOne(ctx, s, (*MCPSession).fields,
		selectMCPSessions+`WHERE r.team = $1 AND m.run = $2 AND m.integration = $3`, team, run, integration)
}

// OpenMCPSessions counts the sessions that a person's runs have open in a team.
func (s *Store) OpenMCPSessions(ctx context.Context, team, person string) (int, error) {
	count, err := queryOne(ctx, s, oneColumn[int], `
		SELECT COUNT(*) FROM mcp_sessions m JOIN runs r ON r.id = m.run
		WHERE r.team = $1 AND r.person = $2 AND m.sealed IS NOT NULL`, team, person)
	if err != nil {
		return 0, err
	}
	return *count, nil
}

// AddMCPSession stores a session unless the run has one open there, and reports whether it did.
// What the run knows of an earlier loss stays as it is.
func (s *Store) AddMCPSession(ctx context.Context, m *MCPSession) (bool, error) {
	return s.changed(ctx, `
		INSERT INTO mcp_sessions (run, integration, id, tool, account, used_at, loss, sealed)
		VALUES ($1, $2, $3, $4, $5, $6, '', $7)
		ON CONFLICT (run, integration) DO UPDATE SET id = excluded.id, tool = excluded.tool,
			account = excluded.account, used_at = excluded.used_at, sealed = excluded.sealed
		WHERE mcp_sessions.sealed IS NULL`,
		m.Run, m.Integration, m.ID, m.Tool, m.Account, micros{&m.UsedAt}, m.Sealed)
}

// TouchMCPSession notes that a session has been used.
func (s *Store) TouchMCPSession(ctx context.Context, m *MCPSession, now time.Time) error {
	return s.exec(ctx, `UPDATE mcp_sessions SET used_at = $4`+isSession, m.Run, m.Integration, m.ID, micros{&now})
}

// LoseMCPSession forgets a session, and reports false if someone else already has.
func (s *Store) LoseMCPSession(ctx context.Context, m *MCPSession) (bool, error) {
	return s.changed(ctx, `UPDATE mcp_sessions SET sealed = NULL, loss = $4`+isSession+` AND sealed IS NOT NULL`,
		m.Run, m.Integration, m.ID, string(LossUntold))
}

// MoveLoss changes what a run knows of a loss, if that is still from.
func (s *Store) MoveLoss(ctx context.Context, m *MCPSession, from, to Loss) error {
	return s.exec(ctx, `UPDATE mcp_sessions SET loss = $4 WHERE run = $1 AND integration = $2 AND loss = $3`,
		m.Run, m.Integration, string(from), string(to))
}

// RepeatsRefused reports whether a call's run has asked for the same call before, and the last time in vain.
func (s *Store) RepeatsRefused(ctx context.Context, c *Call) (bool, error) {
	return s.exists(ctx, `SELECT id FROM (
			SELECT id, state FROM calls WHERE `+ofRun+` AND asked_digest = $3 ORDER BY created_at DESC LIMIT 1
		) latest WHERE state IN ('failed', 'void')`, c.Team, c.Run, c.AskedDigest)
}

// ToolsOfRun lists the IDs of the tools that a run has called.
func (s *Store) ToolsOfRun(ctx context.Context, team, run string) ([]string, error) {
	return queryAll(ctx, s, oneColumn[string],
		`SELECT DISTINCT tool FROM calls WHERE `+ofRun+` ORDER BY tool`, team, run)
}

// RunsInSession lists the IDs of a team's runs that have a session open.
func (s *Store) RunsInSession(ctx context.Context, team string) ([]string, error) {
	return queryAll(ctx, s, oneColumn[string], `
		SELECT DISTINCT m.run FROM mcp_sessions m
		WHERE m.sealed IS NOT NULL AND (SELECT r.team FROM runs r WHERE r.id = m.run) = $1`, team)
}

// Overtaking lists, newest first, the calls that a run asked for after c, and that have been sent in c's open session.
func (s *Store) Overtaking(ctx context.Context, team string, c *api.Call, most int) ([]Call, error) {
	integration, _, _ := strings.Cut(c.Tool, ".")
	return s.calls(ctx, ofRun+` AND created_at > $3 AND tool LIKE $4 AND state IN ('sending', 'done', 'unknown')
		AND EXISTS (SELECT 1 FROM mcp_sessions m WHERE m.run = $2 AND m.integration = $5 AND m.sealed IS NOT NULL)
		ORDER BY created_at DESC LIMIT $6`, team, c.Run, micros{&c.CreatedAt}, integration+".%", integration, most)
}

const (
	// sessionIdleLimit is how long a session lasts unused, and sessionWaitingLimit how long while a call waits for it.
	sessionIdleLimit    = time.Hour
	sessionWaitingLimit = 7 * 24 * time.Hour
	// lapsedRunGrace lets a run renew its lease after a short outage, and still have its sessions.
	lapsedRunGrace = time.Minute
)

// DueMCPSessions lists the open sessions that should be closed, of one run or of all for "".
func (s *Store) DueMCPSessions(ctx context.Context, run string, now time.Time) ([]MCPSession, error) {
	abandoned := now.Add(-sessionWaitingLimit)
	idle := now.Add(-sessionIdleLimit)
	lapsed := now.Add(-lapsedRunGrace)
	return queryAll(ctx, s, (*MCPSession).fields, selectMCPSessions+`
		WHERE $1 IN ('', m.run) AND m.sealed IS NOT NULL AND (m.used_at < $2 OR
			(m.used_at < $3 OR r.ends_at < $4 OR NOT EXISTS (SELECT 1 FROM tokens t WHERE t.id = m.run))
			AND NOT `+sessionNeeded+`)
		ORDER BY m.used_at LIMIT 32`, run, micros{&abandoned}, micros{&idle}, micros{&lapsed})
}

// ForgetEndedMCPSessions removes what is left of the closed sessions of runs that can make no more calls.
func (s *Store) ForgetEndedMCPSessions(ctx context.Context) error {
	return s.exec(ctx, `DELETE FROM mcp_sessions WHERE sealed IS NULL
		AND NOT EXISTS (SELECT 1 FROM tokens WHERE tokens.id = mcp_sessions.run)`)
}
