-- A team's row is never deleted, and this had every call lock it.
ALTER TABLE calls DROP CONSTRAINT IF EXISTS calls_team_fkey;
