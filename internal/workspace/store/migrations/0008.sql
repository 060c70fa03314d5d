-- Each is new whenever what it stands for changes, so that a server knows whether what it keeps in memory is stale.
ALTER TABLE teams ADD COLUMN secrets_stamp TEXT NOT NULL DEFAULT '';
ALTER TABLE teams ADD COLUMN tools_stamp TEXT NOT NULL DEFAULT '';

-- A pattern may know the tool by another name than its own.
ALTER TABLE tools ADD COLUMN renamed BOOLEAN NOT NULL DEFAULT TRUE;
CREATE INDEX tools_renamed ON tools (team, integration, renamed, name) WHERE renamed = TRUE;

-- One for each of the journal's filters. Those of state and decision leave out what most calls have.
CREATE INDEX calls_by_tool ON calls (team, tool, created_at, id);
CREATE INDEX calls_by_caller ON calls (team, caller, created_at, id);
CREATE INDEX calls_by_state ON calls (team, state, created_at, id) WHERE state <> 'done' AND state <> 'sending' AND state <> 'waiting';
CREATE INDEX calls_by_decision ON calls (team, decision, created_at, id) WHERE decision <> 'allowed';

-- These find the calls that a waiting one repeats.
DROP INDEX calls_approved;
CREATE INDEX calls_approved ON calls (team, digest, decided_at) WHERE decision IN ('approved', 'edited');
CREATE INDEX calls_edited ON calls (team, asked_digest, decided_at) WHERE decision = 'edited';

CREATE INDEX secret_uses_by_secret ON secret_uses (team, secret, integration);
CREATE INDEX tokens_by_expiry ON tokens (expires_at);
CREATE INDEX tokens_by_maker ON tokens (made_with);
