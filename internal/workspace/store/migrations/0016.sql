-- The keys that made fingerprints before each change of the workspace's key, sealed under the present one.
ALTER TABLE workspace ADD COLUMN fingerprint_keys BYTEA;

-- A secret's revision is a hash of its sealed value. This keeps the revision when the value is only sealed again.
ALTER TABLE secrets ADD COLUMN kept_revision TEXT NOT NULL DEFAULT '';

-- A call that waited when its backup was taken may have been approved since, so a new call can repeat it.
CREATE INDEX calls_restored ON calls (team, digest, ended_at) WHERE state = 'unknown' AND decision = '';
