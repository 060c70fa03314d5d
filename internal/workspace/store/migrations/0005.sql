-- The record of configuration changes. Like the journal, it outlives what it names.
CREATE TABLE changes (
    id      BIGINT PRIMARY KEY,
    team    TEXT NOT NULL REFERENCES teams (id),
    made_at BIGINT NOT NULL,
    made_by TEXT NOT NULL, -- empty for a listing
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    action  TEXT NOT NULL,
    details BYTEA NOT NULL
);

CREATE INDEX changes_by_team ON changes (team, id);

-- The integrations whose tools are listed again.
CREATE TABLE listings (
    team        TEXT NOT NULL,
    integration TEXT NOT NULL,
    tried_at    BIGINT NOT NULL,
    lease       TEXT NOT NULL, -- an apply clears it, and so outdates a listing that is under way
    lease_until BIGINT NOT NULL,
    memory      BYTEA,
    PRIMARY KEY (team, integration),
    FOREIGN KEY (team, integration) REFERENCES integrations (team, id) ON DELETE CASCADE
);

-- The first listing drops those that turn out to be of another kind.
INSERT INTO listings (team, integration, tried_at, lease, lease_until)
SELECT team, id, applied_at, '', 0 FROM integrations WHERE definition IS NOT NULL;

CREATE TABLE hooks (
    team        TEXT NOT NULL REFERENCES teams (id),
    id          TEXT NOT NULL,
    event       TEXT NOT NULL,
    set_by      TEXT NOT NULL,
    set_at      BIGINT NOT NULL,
    origin      TEXT NOT NULL,
    stopped     BOOLEAN NOT NULL,
    retry_at    BIGINT NOT NULL,
    lease       TEXT NOT NULL,
    lease_until BIGINT NOT NULL,
    tools       BYTEA NOT NULL,
    progress    BYTEA NOT NULL,
    sealed      BYTEA NOT NULL, -- its URL and signing key
    PRIMARY KEY (team, id)
);

-- The steps in the journal that a hook has yet to be told of. A row is written with its step and
-- removed once delivered, so there is no cursor for a late commit to slip behind.
CREATE TABLE hook_events (
    team    TEXT NOT NULL,
    hook    TEXT NOT NULL,
    place   BIGINT NOT NULL,
    call_id TEXT NOT NULL,
    event   TEXT NOT NULL,
    made_at BIGINT NOT NULL,
    PRIMARY KEY (team, hook, place),
    FOREIGN KEY (team, hook) REFERENCES hooks (team, id) ON DELETE CASCADE
);
