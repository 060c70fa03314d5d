-- Sealed under the workspace's key, by which a process knows that it has the right one.
ALTER TABLE workspace ADD COLUMN key_check BYTEA;

-- All that a caller, a person or an API wrote of a call is sealed. SQL has no key, so what is in the clear
-- waits in unsealed_calls and unsealed_details for the first process that has one. That seals it, clears
-- the space that it took, and sets journal_sealed.
ALTER TABLE workspace ADD COLUMN journal_sealed BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE unsealed_calls (
    call_id TEXT PRIMARY KEY,
    intent  TEXT NOT NULL,
    reason  TEXT NOT NULL,
    problem TEXT NOT NULL,
    inputs  BYTEA,
    asked   BYTEA
);

INSERT INTO unsealed_calls (call_id, intent, reason, problem, inputs, asked)
SELECT id, intent, reason, problem, inputs, asked FROM calls;

ALTER TABLE calls DROP COLUMN inputs;
ALTER TABLE calls DROP COLUMN asked;
ALTER TABLE calls DROP COLUMN intent;
ALTER TABLE calls DROP COLUMN reason;
ALTER TABLE calls DROP COLUMN problem;

-- The token whose share of the inbox a waiting call takes, and the bytes of the whole inputs.
ALTER TABLE calls ADD COLUMN charged_to TEXT NOT NULL DEFAULT '';
ALTER TABLE calls ADD COLUMN size BIGINT NOT NULL DEFAULT 0;
ALTER TABLE calls ADD COLUMN sealed BYTEA;

CREATE INDEX calls_by_share ON calls (team, charged_to, run, size, state) WHERE state = 'waiting';

-- What is too large for a list: a call's whole inputs, request and answer. A call that only reads has none.
-- Each is sealed in pieces, since both databases take several times a value's size in memory to store it.
CREATE TABLE call_parts (
    call_id TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    part    TEXT NOT NULL,
    piece   BIGINT NOT NULL,
    size    BIGINT NOT NULL, -- before it was sealed
    sealed  BYTEA NOT NULL,
    PRIMARY KEY (call_id, part, piece)
);

ALTER TABLE call_details RENAME TO unsealed_details;
