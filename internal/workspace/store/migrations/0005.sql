-- Changes and hooks.
SELECT 1;
