-- The local overlays of a description that is fetched, sealed, so that it can be read again with them.
ALTER TABLE integrations ADD COLUMN overlays BYTEA;
