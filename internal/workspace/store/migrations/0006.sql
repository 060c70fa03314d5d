-- Profiles.
SELECT 1;
