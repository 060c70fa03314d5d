-- The session that a run keeps with an integration's MCP server. Any process can go on with it, so a
-- write that waited is sent in the session in which it was asked for. The row outlives a lost session.
CREATE TABLE mcp_sessions (
    run         TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    integration TEXT NOT NULL,
    id          TEXT NOT NULL, -- tells this session from any that takes its place
    tool        TEXT NOT NULL, -- the one whose credentials close it
    account     TEXT NOT NULL, -- a fingerprint of the endpoint and of the account that opened it
    used_at     BIGINT NOT NULL,
    loss        TEXT NOT NULL, -- empty, or whether the run has been told that a session was lost
    sealed      BYTEA,         -- NULL while none is open
    PRIMARY KEY (run, integration)
);

-- What an MCP server has reported of a call that is being sent, for the process at which its caller waits.
CREATE TABLE call_progress (
    call_id TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    watch   TEXT NOT NULL, -- the caller's own key for the call, or empty
    sealed  BYTEA NOT NULL
);
