-- Its one row is made with the database, and tells this workspace from any other.
CREATE TABLE workspace (
    id TEXT PRIMARY KEY
);

ALTER TABLE teams ADD COLUMN name TEXT NOT NULL DEFAULT '';
-- A team that is removed keeps its row, for its journal's sake.
ALTER TABLE teams ADD COLUMN listed BOOLEAN NOT NULL DEFAULT TRUE;
UPDATE teams SET name = id;

-- It holds the secrets that every team shares, and nothing else.
INSERT INTO teams (id, listed) VALUES ('*', FALSE);

CREATE TABLE lines (
    team TEXT NOT NULL REFERENCES teams (id),
    id   TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (team, id)
);

CREATE TABLE stations (
    team      TEXT NOT NULL,
    line      TEXT NOT NULL,
    id        TEXT NOT NULL,
    place     BIGINT NOT NULL, -- on its line
    name      TEXT NOT NULL,
    harness   TEXT NOT NULL,
    profile   TEXT NOT NULL,
    passes_to BYTEA NOT NULL,
    tools     BYTEA NOT NULL,
    PRIMARY KEY (team, line, id),
    FOREIGN KEY (team, line) REFERENCES lines (team, id) ON DELETE CASCADE
);
