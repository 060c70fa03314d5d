CREATE TABLE profiles (
    team TEXT NOT NULL REFERENCES teams (id),
    id   TEXT NOT NULL,
    body BYTEA NOT NULL,
    PRIMARY KEY (team, id)
);

-- The secret is the team's own or, if it has none of that name, the one that all share.
CREATE TABLE profile_secrets (
    team    TEXT NOT NULL,
    profile TEXT NOT NULL,
    secret  TEXT NOT NULL,
    PRIMARY KEY (team, profile, secret),
    FOREIGN KEY (team, profile) REFERENCES profiles (team, id) ON DELETE CASCADE
);

-- Its station's profile, as that was when the run started.
ALTER TABLE runs ADD COLUMN profile BYTEA;

-- Of the calls that wait, only a harness's requests have a lease.
CREATE INDEX calls_asking ON calls (team, lease_until) WHERE state = 'waiting' AND lease_until > 0;
