-- The tools that a person has allowed a run to call without asking.
CREATE TABLE allowances (
    run        TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    tool       TEXT NOT NULL,
    allowed_by TEXT NOT NULL REFERENCES people (name) ON DELETE CASCADE,
    token      TEXT NOT NULL, -- the id of the one that allowed it; empty in the embedded workspace
    allowed_at BIGINT NOT NULL,
    sealed     BYTEA NOT NULL, -- what it is tied to
    PRIMARY KEY (run, tool)
);

-- For each tool that waits, the other operations whose requests it can spell. It is sealed, as a URL may hold a token.
ALTER TABLE integrations ADD COLUMN overlaps_if_freed BYTEA;

-- A call that was allowed for its run can be repeated, as an approved one can.
DROP INDEX calls_approved;
CREATE INDEX calls_approved ON calls (team, digest, decided_at) WHERE decision IN ('approved', 'edited', 'allowed-for-run');

-- The person who ended a run before its command had finished.
ALTER TABLE runs ADD COLUMN ended_by TEXT NOT NULL DEFAULT '';

ALTER TABLE hooks ADD COLUMN format TEXT NOT NULL DEFAULT 'standard';
