-- What outlives a rebuild. Times are seconds since 1970.

CREATE TABLE reversteem.log (
    log_offset bigint GENERATED ALWAYS AS IDENTITY (START WITH 0 MINVALUE 0) PRIMARY KEY,
    tick boolean NOT NULL,
    size integer NOT NULL,
    -- JSON in one Zstandard frame; `size` is its length unpacked.
    record bytea STORAGE EXTERNAL NOT NULL
);
CREATE INDEX ON reversteem.log (log_offset) WHERE tick;

-- Each new writer raises the epoch, which fences the one before.
CREATE TABLE reversteem.log_writer (epoch bigint NOT NULL);
INSERT INTO reversteem.log_writer VALUES (0);

CREATE TABLE reversteem.indexer (
    head_block bigint,
    block bigint,
    -- A node that answers has reached our block, so `head_block` is current.
    confirmed boolean NOT NULL DEFAULT false,
    backend integer,
    seen_at timestamptz,
    nodes jsonb NOT NULL DEFAULT '[]'
);
INSERT INTO reversteem.indexer DEFAULT VALUES;

CREATE TABLE reversteem.scheduler (block bigint);
INSERT INTO reversteem.scheduler DEFAULT VALUES;

CREATE TABLE reversteem.feed (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Part of the cursor, so that one from another database is unknown here.
    token text NOT NULL DEFAULT left(gen_random_uuid()::text, 8),
    finality text NOT NULL,
    -- Null for CLAIMABLE.
    reason text,
    game_id text COLLATE "C" NOT NULL,
    claimant text COLLATE "C" NOT NULL,
    against text NOT NULL,
    move_number integer NOT NULL,
    deadline bigint NOT NULL,
    -- The block at which the scheduler saw it.
    block bigint NOT NULL,
    block_id text NOT NULL
);
CREATE INDEX ON reversteem.feed (finality, id);
CREATE INDEX ON reversteem.feed (claimant, finality, id);

CREATE TABLE reversteem.open_claims (
    finality text,
    game_id text COLLATE "C",
    event bigint NOT NULL UNIQUE REFERENCES reversteem.feed,
    -- How many forks the log held when the event was written.
    forks integer NOT NULL,
    PRIMARY KEY (game_id, finality)
);

CREATE SCHEMA IF NOT EXISTS analytics;
DO $$ BEGIN
    CREATE ROLE reversteem_reader NOLOGIN;
EXCEPTION WHEN duplicate_object OR unique_violation OR insufficient_privilege THEN
    NULL; -- Roles belong to the whole server: it exists, or an administrator must create it.
END $$;
DO $$ BEGIN
    GRANT USAGE ON SCHEMA analytics TO reversteem_reader;
    ALTER DEFAULT PRIVILEGES IN SCHEMA analytics GRANT SELECT ON TABLES TO reversteem_reader;
EXCEPTION WHEN undefined_object THEN
    NULL;
END $$;
