-- Indexes that only readers need. A rebuild makes them last, which is quicker.

CREATE INDEX ON games (status, position);
CREATE INDEX ON games (status, active_position);
CREATE INDEX ON games (active_position);
CREATE INDEX ON games (active_at);
CREATE INDEX ON games (due, position);
CREATE INDEX ON games (to_move, due) WHERE to_move IS NOT NULL;
CREATE INDEX ON games (preset, position);
CREATE INDEX ON games (minutes, position);
CREATE INDEX ON games (result, position);
CREATE INDEX ON games (end_reason, position);
CREATE INDEX ON games (created_at, position);
CREATE INDEX ON games (created_on);
CREATE INDEX ON games (ended_on) INCLUDE (result, end_reason, preset, opening, timed_moves, thinking_seconds);
CREATE INDEX ON games USING gin (invites) WITH (fastupdate = off);
CREATE INDEX ON games USING gin (tags) WITH (fastupdate = off);
CREATE INDEX ON operations (transaction_id);
CREATE INDEX ON ratings (game);
CREATE INDEX ON players (rating);
CREATE INDEX ON players ((-rating), name) WHERE rated;
CREATE INDEX ON operations (thread, position) WHERE verdict NOT IN ('ACCEPTED', 'CHAT');
