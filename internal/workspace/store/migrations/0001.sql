-- SQLite and PostgreSQL both run this. Times are microseconds since 1970, and
-- JSON is kept as bytes, so that it comes back as it was written. Large columns
-- come last, where SQLite need not read past them.

CREATE TABLE teams (
    id TEXT PRIMARY KEY
);

INSERT INTO teams (id) VALUES ('default');

CREATE TABLE integrations (
    team       TEXT NOT NULL REFERENCES teams (id),
    id         TEXT NOT NULL,
    applied_by TEXT NOT NULL,
    applied_at BIGINT NOT NULL,
    head       BYTEA NOT NULL, -- all that a call needs beside its tool
    warnings   BYTEA NOT NULL,
    types      BYTEA,          -- of GraphQL
    definition BYTEA,          -- sealed, since its URL may hold a token
    PRIMARY KEY (team, id)
);

CREATE TABLE tools (
    team        TEXT NOT NULL,
    integration TEXT NOT NULL,
    name        TEXT NOT NULL,
    hash        TEXT NOT NULL, -- of body
    route       TEXT NOT NULL,
    waits       BOOLEAN NOT NULL,
    needs_types BOOLEAN NOT NULL,
    learned     TEXT NOT NULL, -- the shape of its answers
    outline     BYTEA NOT NULL, -- what listing and searching need
    body        BYTEA NOT NULL,
    PRIMARY KEY (team, integration, name),
    FOREIGN KEY (team, integration) REFERENCES integrations (team, id) ON DELETE CASCADE
);

CREATE TABLE secrets (
    team     TEXT NOT NULL REFERENCES teams (id),
    name     TEXT NOT NULL,
    set_by   TEXT NOT NULL,
    set_at   BIGINT NOT NULL,
    bindings BYTEA NOT NULL,
    sealed   BYTEA NOT NULL,
    PRIMARY KEY (team, name)
);

-- An integration can name a secret before it is set.
CREATE TABLE secret_uses (
    team        TEXT NOT NULL,
    integration TEXT NOT NULL,
    secret      TEXT NOT NULL,
    PRIMARY KEY (team, integration, secret),
    FOREIGN KEY (team, integration) REFERENCES integrations (team, id) ON DELETE CASCADE
);

-- The journal. It outlives the integrations that it names.
CREATE TABLE calls (
    id           TEXT PRIMARY KEY,
    team         TEXT NOT NULL REFERENCES teams (id),
    caller       TEXT NOT NULL,
    run          TEXT NOT NULL,
    connection   TEXT NOT NULL, -- whose account it uses; empty for the team's
    tool         TEXT NOT NULL,
    tool_digest  TEXT NOT NULL,
    digest       TEXT NOT NULL,
    asked_digest TEXT NOT NULL, -- before any edit
    only_reads   BOOLEAN NOT NULL, -- and needs no approval
    state        TEXT NOT NULL,
    decision     TEXT NOT NULL,
    decided_by   TEXT NOT NULL,
    status       BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    decided_at   BIGINT NOT NULL,
    ended_at     BIGINT NOT NULL,
    lease_until  BIGINT NOT NULL,
    because      TEXT NOT NULL,
    intent       TEXT NOT NULL,
    reason       TEXT NOT NULL,
    problem      TEXT NOT NULL,
    inputs       BYTEA, -- with long strings shortened, as is asked
    asked        BYTEA
);

CREATE INDEX calls_by_time ON calls (team, created_at, id);
CREATE UNIQUE INDEX calls_waiting ON calls (team, run, connection, digest) WHERE state = 'waiting';
CREATE INDEX calls_sending ON calls (team, lease_until) WHERE state = 'sending';
CREATE INDEX calls_approved ON calls (team, decided_at) WHERE decision IN ('approved', 'edited');

-- What is too large for a list. A call that only reads has no row here.
CREATE TABLE call_details (
    call_id     TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    team        TEXT NOT NULL REFERENCES teams (id),
    answer      BYTEA, -- its status and headers
    request     BYTEA NOT NULL,
    inputs      BYTEA NOT NULL,
    sealed      BYTEA, -- the inputs as given, when they spell a secret
    answer_body BYTEA
);
