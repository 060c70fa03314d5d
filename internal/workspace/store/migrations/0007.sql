-- Each person's rules. One outlives its tool and its integration, so that neither comes back freed.
CREATE TABLE rules (
    team        TEXT NOT NULL REFERENCES teams (id),
    person      TEXT NOT NULL REFERENCES people (name) ON DELETE CASCADE,
    integration TEXT NOT NULL,
    tool        TEXT NOT NULL,
    route       TEXT NOT NULL, -- by which it follows a tool that is renamed
    rule        TEXT NOT NULL,
    PRIMARY KEY (team, person, integration, tool)
);

ALTER TABLE calls ADD COLUMN put_to TEXT NOT NULL DEFAULT '';
ALTER TABLE calls ADD COLUMN agreed_by TEXT NOT NULL DEFAULT '';
