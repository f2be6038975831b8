-- A function of the log, so never migrated: raise VERSION in __init__.py and they are rebuilt.
-- Times are seconds since 1970. A position is block * 2^20 + the operation's index in its record.

CREATE TABLE progress (
    version integer NOT NULL,
    generation text NOT NULL DEFAULT gen_random_uuid()::text,
    log_id text NOT NULL DEFAULT '',
    log_offset bigint NOT NULL DEFAULT 0,
    log_key text NOT NULL DEFAULT '',
    chain text NOT NULL DEFAULT '',
    block bigint NOT NULL DEFAULT 0,
    block_id text NOT NULL DEFAULT '',
    chain_time bigint NOT NULL DEFAULT 0,
    irreversible_block bigint NOT NULL DEFAULT 0,
    irreversible_id text NOT NULL DEFAULT '',
    irreversible_time bigint NOT NULL DEFAULT 0,
    forks integer NOT NULL DEFAULT 0
);

CREATE TABLE forks (number integer PRIMARY KEY, block bigint NOT NULL);

CREATE TABLE games (
    -- The position of the first post with this id, and of the one that holds the id now.
    thread bigint PRIMARY KEY,
    position bigint NOT NULL UNIQUE,
    last_position bigint NOT NULL,
    -- The last accepted operation.
    active_position bigint NOT NULL,
    active_at bigint NOT NULL,
    operation_count integer NOT NULL,
    -- engine.game.Game as MessagePack. The columns below repeat it for filters and views.
    state bytea NOT NULL,
    id text COLLATE "C" NOT NULL UNIQUE,
    title text NOT NULL,
    status text COLLATE "C" NOT NULL,
    black text COLLATE "C" NOT NULL,
    white text COLLATE "C",
    to_move text COLLATE "C",
    -- Null where anyone may join.
    invites text[],
    tags text[] NOT NULL,
    preset text COLLATE "C" NOT NULL,
    timeout_minutes integer NOT NULL,
    clock_minutes integer,
    board text NOT NULL,
    black_discs integer NOT NULL,
    white_discs integer NOT NULL,
    move_count integer NOT NULL,
    timed_moves integer NOT NULL,
    thinking_seconds bigint NOT NULL,
    transcript text NOT NULL,
    opening text COLLATE "C",
    result text COLLATE "C",
    end_reason text COLLATE "C",
    rated boolean NOT NULL,
    created_at bigint NOT NULL,
    started_at bigint,
    ended_at bigint,
    deadline bigint,
    minutes integer GENERATED ALWAYS AS (coalesce(clock_minutes, timeout_minutes)) STORED,
    due bigint GENERATED ALWAYS AS (coalesce(deadline, 1::bigint << 40)) STORED,
    created_on date GENERATED ALWAYS AS (date '1970-01-01' + (created_at / 86400)::int) STORED,
    ended_on date GENERATED ALWAYS AS (date '1970-01-01' + (ended_at / 86400)::int) STORED
);
CREATE INDEX ON games (last_position);
CREATE INDEX ON games (ended_at);
CREATE INDEX ON games (black, position);
CREATE INDEX ON games (white, position);

CREATE TABLE operations (
    thread bigint NOT NULL,
    position bigint NOT NULL,
    time bigint NOT NULL,
    transaction_id text COLLATE "C" NOT NULL,
    is_delete boolean NOT NULL,
    author text COLLATE "C" NOT NULL,
    permlink text COLLATE "C" NOT NULL,
    -- Both null for a direct reply to the post.
    parent_author text,
    parent_permlink text,
    title text NOT NULL,
    -- Kept only where chat may need it.
    body text NOT NULL,
    -- UTF-8, as bytes because it may hold NUL.
    metadata bytea NOT NULL,
    -- What an edit with empty metadata left standing.
    kept_metadata bytea,
    verdict text COLLATE "C" NOT NULL,
    tampers boolean NOT NULL,
    -- The move that this comment is or answers.
    move_number integer,
    -- Set for an accepted move.
    square integer,
    color text,
    seconds_spent integer,
    late boolean,
    PRIMARY KEY (thread, position)
);
CREATE INDEX ON operations (permlink, author, position);
CREATE INDEX ON operations (thread, author) WHERE tampers;

CREATE TABLE chat (
    thread bigint NOT NULL,
    position bigint NOT NULL,
    author text COLLATE "C" NOT NULL,
    permlink text COLLATE "C" NOT NULL,
    body text NOT NULL,
    time bigint NOT NULL,
    edited_at bigint,
    move_number integer,
    PRIMARY KEY (thread, position)
);
CREATE INDEX ON chat (permlink, author);

-- One row for each running clock.
CREATE TABLE clocks (
    game_id text COLLATE "C" PRIMARY KEY,
    deadline bigint NOT NULL,
    against text NOT NULL,
    move_number integer NOT NULL,
    -- Null where nobody can claim.
    claimant text COLLATE "C",
    game_clock boolean NOT NULL
);
CREATE INDEX ON clocks (deadline);
CREATE INDEX ON clocks (deadline) WHERE game_clock;

-- Claims that were open until an operation in `block` closed them.
CREATE TABLE closed_claims (
    game_id text COLLATE "C" NOT NULL,
    deadline bigint NOT NULL,
    against text NOT NULL,
    move_number integer NOT NULL,
    claimant text COLLATE "C" NOT NULL,
    block bigint NOT NULL,
    reason text NOT NULL,
    PRIMARY KEY (game_id, deadline)
);
CREATE INDEX ON closed_claims (block);

-- Each player's standing after each rated game.
CREATE TABLE ratings (
    player text COLLATE "C",
    game bigint,
    change integer NOT NULL,
    rating integer NOT NULL,
    wins integer NOT NULL,
    losses integer NOT NULL,
    draws integer NOT NULL,
    games_as_black integer NOT NULL,
    PRIMARY KEY (player, game)
);

-- Everyone who has a seat in a game.
CREATE TABLE players (
    name text COLLATE "C" PRIMARY KEY,
    rating integer NOT NULL,
    wins integer NOT NULL,
    losses integer NOT NULL,
    draws integer NOT NULL,
    games_as_black integer NOT NULL,
    rated boolean GENERATED ALWAYS AS (wins + losses + draws > 0) STORED
);

CREATE TABLE daily_verdicts (day date, name text COLLATE "C", operations bigint NOT NULL, PRIMARY KEY (day, name));
CREATE TABLE daily_players (day date, name text COLLATE "C", operations bigint NOT NULL, PRIMARY KEY (day, name));
