-- Every tool is sealed, since a key can be anywhere in its URL. The first process that has the key does that.
UPDATE workspace SET journal_sealed = FALSE;
