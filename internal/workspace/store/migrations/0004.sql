-- An account that a team or a person has connected with OAuth.
CREATE TABLE connections (
    team           TEXT NOT NULL,
    integration    TEXT NOT NULL,
    holder         TEXT NOT NULL, -- a person, or empty for the team
    person         TEXT REFERENCES people (name) ON DELETE CASCADE, -- the holder, if a person
    target         TEXT NOT NULL, -- stands for where the integration pointed when it was connected
    connected_by   TEXT NOT NULL,
    connected_at   BIGINT NOT NULL,
    id             TEXT NOT NULL, -- new each time that it is connected
    renewals       BIGINT NOT NULL,
    renewing_until BIGINT NOT NULL, -- the lease of the one process that may renew it
    ended          TEXT NOT NULL, -- why it must be connected again
    wants          TEXT NOT NULL, -- scopes that the API has asked for, separated by spaces
    sealed         BYTEA NOT NULL,
    PRIMARY KEY (team, holder, integration),
    FOREIGN KEY (team, integration) REFERENCES integrations (team, id) ON DELETE CASCADE
);

-- Someone is at an authorization server, and is expected back.
CREATE TABLE connection_attempts (
    state       TEXT PRIMARY KEY, -- its hash
    team        TEXT NOT NULL,
    integration TEXT NOT NULL,
    person      TEXT NOT NULL REFERENCES people (name) ON DELETE CASCADE,
    token       TEXT NOT NULL, -- the id of the one that began it
    expires_at  BIGINT NOT NULL,
    sealed      BYTEA NOT NULL,
    FOREIGN KEY (team, integration) REFERENCES integrations (team, id) ON DELETE CASCADE
);

-- A client that was registered with an authorization server.
CREATE TABLE oauth_clients (
    team   TEXT NOT NULL REFERENCES teams (id),
    id     TEXT NOT NULL, -- stands for the issuer, and what was registered there
    sealed BYTEA NOT NULL,
    PRIMARY KEY (team, id)
);
