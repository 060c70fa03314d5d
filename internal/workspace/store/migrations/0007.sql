-- Each person's rules.
SELECT 1;
