-- +goose Up

-- One row for each running process. A seat is the lowest number free when the
-- lease was taken: it picks the process's own rows in queues and counters.
CREATE SEQUENCE lease_ids;
CREATE TABLE leases (
    id      bigint PRIMARY KEY,
    code    smallint NOT NULL UNIQUE,
    seat    smallint NOT NULL UNIQUE,
    node    text NOT NULL,
    process text NOT NULL, -- the application_name of its connections
    beats   bigint NOT NULL DEFAULT 0,
    report  bytea
) WITH (fillfactor = 20);

-- Ended leases that may still have claims.
CREATE TABLE ended_leases (id bigint PRIMARY KEY);

-- How many connections of each tenant a process has open.
CREATE TABLE tenant_connections (
    tenant text,
    lease  bigint REFERENCES leases ON DELETE CASCADE,
    open   integer NOT NULL,
    PRIMARY KEY (tenant, lease)
);
CREATE INDEX tenant_connections_lease ON tenant_connections (lease);

CREATE TABLE slots (
    channel text,
    account text,
    number  integer,
    holder  bigint NOT NULL,
    phase   smallint NOT NULL,
    PRIMARY KEY (channel, account, number)
);
CREATE UNIQUE INDEX slots_one_move ON slots (channel, account) WHERE phase IN (1, 2);

-- A record is in one of three tables, so that the busiest is small and has one
-- index however deep the queues are. Ids are stored with their top bit flipped,
-- which keeps their order in a signed column.
CREATE TABLE claimed (
    id      bigint PRIMARY KEY,
    lease   bigint NOT NULL,
    version bigint NOT NULL,
    body    bytea
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false);

CREATE TABLE waiting (
    id      bigint PRIMARY KEY,
    version bigint NOT NULL,
    wake    bigint NOT NULL,
    queue   text COLLATE "C" NOT NULL,
    body    bytea
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 10000,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false);
CREATE INDEX waiting_queue ON waiting (queue, id) WHERE queue <> '';
CREATE INDEX waiting_wake ON waiting (wake, id) WHERE wake <> 0;

CREATE TABLE history (
    id      bigint PRIMARY KEY,
    version bigint NOT NULL,
    body    bytea
) PARTITION BY RANGE (id);

-- A queue's depth is the sum over its seats. No record that a seat added has an
-- id below that seat's floor (null: none is left), so readers start at the lowest
-- floor and skip the dead index entries before it. The row of the queue '' does
-- the same for wake times.
CREATE TABLE queues (
    queue text COLLATE "C",
    seat  smallint,
    depth bigint NOT NULL,
    floor bigint,
    PRIMARY KEY (queue, seat)
) WITH (fillfactor = 30);

-- A key is the space's byte and then the name.
CREATE SEQUENCE entry_versions;
CREATE TABLE entries (
    version bigint NOT NULL,
    expires bigint NOT NULL,
    key     bytea PRIMARY KEY,
    value   bytea
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 10000,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false);
CREATE INDEX entries_expiry ON entries (expires) WHERE expires <> 0;

-- A counter is the sum over its seats. Additions with a ceiling share seat -1.
CREATE TABLE counters (
    name  bytea,
    seat  smallint,
    value bigint NOT NULL,
    PRIMARY KEY (name, seat)
) WITH (fillfactor = 50);

-- +goose StatementBegin
CREATE FUNCTION conflict_unless(holds boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF holds IS NOT TRUE THEN
        RAISE 'the store changed under this batch' USING ERRCODE = 'SW001';
    END IF;
END $$;

-- The lock lets beats through, and makes the lease's end wait for this transaction.
CREATE FUNCTION require_lease(lease bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM leases WHERE id = lease FOR KEY SHARE;
    IF NOT FOUND THEN
        RAISE 'lease % has ended', lease USING ERRCODE = 'SW002';
    END IF;
END $$;

CREATE FUNCTION take_lease(node text, process text, codes integer) RETURNS leases LANGUAGE plpgsql AS $$
DECLARE
    next  bigint;
    taken leases;
BEGIN
    FOR attempt IN 1..codes LOOP
        next := nextval('lease_ids');
        INSERT INTO leases (id, code, seat, node, process)
        SELECT next, next % codes, min(free), node, process
        FROM generate_series(0, codes) free WHERE free <> ALL (ARRAY(SELECT seat FROM leases))
        ON CONFLICT DO NOTHING RETURNING * INTO taken;
        IF FOUND THEN
            RETURN taken;
        END IF;
    END LOOP;
    RAISE 'all % process codes are in use', codes;
END $$;

CREATE FUNCTION end_lease(lease bigint) RETURNS void LANGUAGE sql AS $$
    WITH ended AS (DELETE FROM leases WHERE id = lease RETURNING id)
    INSERT INTO ended_leases SELECT id FROM ended
$$;

-- A process cut off in the middle of a pipeline keeps its locks, and no server
-- timeout applies there, so its connections are ended along with its lease.
CREATE FUNCTION expire_lease(lease bigint, seen bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    silent text;
BEGIN
    SELECT process INTO silent FROM leases WHERE id = lease AND beats = seen FOR NO KEY UPDATE;
    IF FOUND THEN
        PERFORM pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE application_name = silent AND usename = session_user
            AND xact_start IS NOT NULL AND pid <> pg_backend_pid();
        PERFORM end_lease(lease);
    END IF;
END $$;

-- A partition holds the ids that share their top 15 bits: about 36 hours. Each is
-- made by the first commit that needs it, even if it was dropped before.
CREATE FUNCTION require_partitions(spans bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    span bigint;
    name text;
BEGIN
    LOCK TABLE ONLY history IN ROW EXCLUSIVE MODE;
    FOREACH span IN ARRAY spans LOOP
        name := 'history_' || span;
        CONTINUE WHEN to_regclass(name) IS NOT NULL;
        LOCK TABLE ONLY history IN SHARE UPDATE EXCLUSIVE MODE;
        CONTINUE WHEN to_regclass(name) IS NOT NULL;
        EXECUTE format('CREATE TABLE %I (LIKE history)', name);
        EXECUTE format('ALTER TABLE history ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%s)',
            name, (span - 16384) << 49,
            CASE span WHEN 32767 THEN 'MAXVALUE' ELSE quote_literal((span - 16383) << 49) END);
    END LOOP;
END $$;

-- Commits queue behind a drop that waits for its lock, so it does not wait long.
CREATE FUNCTION drop_oldest_partition(below bigint) RETURNS boolean LANGUAGE plpgsql
SET lock_timeout = '500ms' AS $$
DECLARE
    oldest bigint;
BEGIN
    SELECT min(substring(inhrelid::regclass::text FROM '\d+$')::bigint) INTO oldest
    FROM pg_inherits WHERE inhparent = 'history'::regclass;
    IF oldest < below THEN
        LOCK TABLE ONLY history IN ACCESS EXCLUSIVE MODE;
        EXECUTE format('DROP TABLE IF EXISTS %I', 'history_' || oldest);
        RETURN true;
    END IF;
    RETURN false;
END $$;
-- +goose StatementEnd
