-- Every tool is sealed, since a key can be anywhere in its URL. The first process that has the key does that.
UPDATE workspace SET journal_sealed = FALSE;

-- It is new whenever anything changes that a call looks up, and that the team's other two stamps do not cover.
ALTER TABLE teams ADD COLUMN settings_stamp TEXT NOT NULL DEFAULT '';
