-- The stable face of the tables, documented in docs/analytics.md. Columns may be added, never changed.

CREATE OR REPLACE VIEW analytics.games AS
SELECT id, title, status, black, white, preset, timeout_minutes, clock_minutes, move_count,
    black_discs, white_discs, result, end_reason, rated, opening, transcript,
    to_timestamp(created_at) AS created_at, to_timestamp(started_at) AS started_at,
    to_timestamp(ended_at) AS ended_at, position
FROM games;

CREATE OR REPLACE VIEW analytics.moves AS
SELECT g.id AS game_id, o.move_number AS number, o.author AS player, o.color, o.square AS index,
    chr(65 + o.square % 8) || (o.square / 8 + 1) AS square, to_timestamp(o.time) AS played_at,
    o.seconds_spent, o.late, o.position
FROM operations o JOIN games g ON g.thread = o.thread AND o.position >= g.position
WHERE o.square IS NOT NULL;

CREATE OR REPLACE VIEW analytics.ratings AS
SELECT g.id AS game_id, r.player,
    CASE r.player WHEN g.black THEN 'BLACK' ELSE 'WHITE' END AS color,
    CASE r.player WHEN g.black THEN g.white ELSE g.black END AS opponent,
    g.result, r.rating, r.change, to_timestamp(g.created_at) AS created_at,
    to_timestamp(g.ended_at) AS ended_at, r.game AS position
FROM ratings r JOIN games g ON g.position = r.game;

CREATE OR REPLACE VIEW analytics.players AS
SELECT name, rating, wins, losses, draws, games_as_black, wins + losses + draws - games_as_black AS games_as_white
FROM players;

CREATE OR REPLACE VIEW analytics.daily_games AS
SELECT created_on AS day, count(*) AS games FROM games GROUP BY 1;

CREATE OR REPLACE VIEW analytics.daily_players AS
SELECT day, count(*) AS active_players FROM daily_players GROUP BY 1;

CREATE OR REPLACE VIEW analytics.daily_results AS
SELECT ended_on AS day, preset, result, end_reason, count(*) AS games,
    sum(timed_moves) AS timed_moves, sum(thinking_seconds)::bigint AS thinking_seconds
FROM games WHERE ended_on IS NOT NULL GROUP BY 1, 2, 3, 4;

CREATE OR REPLACE VIEW analytics.daily_openings AS
SELECT ended_on AS day, opening, count(*) AS games,
    count(*) FILTER (WHERE result = 'BLACK') AS black_wins,
    count(*) FILTER (WHERE result = 'WHITE') AS white_wins,
    count(*) FILTER (WHERE result = 'DRAW') AS draws
FROM games WHERE ended_on IS NOT NULL AND opening IS NOT NULL GROUP BY 1, 2;

CREATE OR REPLACE VIEW analytics.daily_refusals AS
SELECT day, name AS verdict, operations FROM daily_verdicts WHERE name NOT IN ('ACCEPTED', 'CHAT');
