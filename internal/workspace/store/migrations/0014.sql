-- Which other tools give the ids that a tool requires, so that describing one tool reads no other.
-- It is NULL until the tool is next applied, and so is the mark of an outline that an earlier release wrote.
ALTER TABLE tools ADD COLUMN id_sources BYTEA;
