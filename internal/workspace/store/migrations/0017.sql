-- The inbox counts the waiting calls at each look for news. This index has all that it needs, in its order.
CREATE INDEX calls_by_tally ON calls (team, run, caller, tool, put_to, state) WHERE state = 'waiting';
