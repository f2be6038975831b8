-- Our tables under the API's names. Postgres inlines these views, so they use the tables' indexes.
DROP SCHEMA IF EXISTS bench CASCADE;
CREATE SCHEMA bench;

CREATE VIEW bench.games AS
SELECT thread, position, id, title, status, black, white, preset, timeout_minutes, board, move_count,
    transcript, result, end_reason
FROM games;
COMMENT ON VIEW bench.games IS E'@primaryKey thread\n@unique id';

CREATE VIEW bench.moves AS
SELECT thread, position, move_number AS number, color, square AS index,
    chr(65 + square % 8) || (square / 8 + 1) AS square, seconds_spent, late
FROM operations WHERE square IS NOT NULL;
COMMENT ON VIEW bench.moves IS E'@primaryKey thread,position\n@foreignKey (thread) references games (thread)';
