-- The grants of connections that have been dropped, until their authorization server has revoked them.
-- A row is written in the transaction that drops the connection, so a crash cannot lose a live grant.
-- It outlives its integration and its holder.
CREATE TABLE revocations (
    id          TEXT PRIMARY KEY,
    team        TEXT NOT NULL REFERENCES teams (id),
    integration TEXT NOT NULL,
    holder      TEXT NOT NULL, -- a person, or empty for the team
    target      TEXT NOT NULL,
    tries       BIGINT NOT NULL,
    due_at      BIGINT NOT NULL, -- when to try next; 0 while it waits for the account's newer grant to be dropped
    reported    BOOLEAN NOT NULL DEFAULT FALSE, -- the team's changes tell that it was not revoked
    sealed      BYTEA NOT NULL
);

CREATE INDEX revocations_due ON revocations (due_at);
CREATE INDEX tokens_by_person ON tokens (person);
