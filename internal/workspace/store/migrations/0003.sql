-- Set once the owner's first sign-in link has been made.
ALTER TABLE workspace ADD COLUMN welcomed BOOLEAN NOT NULL DEFAULT FALSE;

-- A name is unique in the workspace, so that the journal of any team can use it alone.
CREATE TABLE people (
    name   TEXT PRIMARY KEY,
    team   TEXT NOT NULL REFERENCES teams (id),
    scopes TEXT NOT NULL -- separated by spaces
);

INSERT INTO people (name, team, scopes) VALUES ('owner', 'default', 'read call configure secrets approve admin');

-- A run's token has the run's id.
CREATE TABLE tokens (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    team       TEXT NOT NULL REFERENCES teams (id),
    person     TEXT NOT NULL REFERENCES people (name) ON DELETE CASCADE,
    scopes     TEXT NOT NULL,
    made_with  TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL, -- 0 for never
    name       TEXT NOT NULL
);

CREATE TABLE runs (
    id         TEXT PRIMARY KEY,
    team       TEXT NOT NULL REFERENCES teams (id),
    person     TEXT NOT NULL,
    line       TEXT NOT NULL,
    station    TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    ends_at    BIGINT NOT NULL, -- its token's expiry, or when it was ended
    tools      BYTEA            -- of a run that has no station
);

CREATE INDEX runs_by_time ON runs (team, started_at, id);

-- Only its caller can read a call, so two people cannot share one.
DROP INDEX calls_waiting;
CREATE UNIQUE INDEX calls_waiting ON calls (team, run, caller, connection, digest) WHERE state = 'waiting';
CREATE INDEX calls_inbox ON calls (team, created_at, id) WHERE state = 'waiting';
CREATE INDEX calls_by_run ON calls (team, run, created_at, id) WHERE run <> '';
