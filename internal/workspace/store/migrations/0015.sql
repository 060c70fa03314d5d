-- The whole schemas of the tools that are cut, which only describing them reads. It is NULL until the next apply.
ALTER TABLE integrations ADD COLUMN uncut BYTEA;
