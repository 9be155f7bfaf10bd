-- +goose Up

-- No process of schema 1 may run from here on.
LOCK TABLE leases;
SELECT conflict_unless(NOT EXISTS (SELECT FROM leases));
DROP FUNCTION take_lease, end_lease, require_partitions, drop_oldest_partition;
DROP TABLE ended_leases, queues;

-- The records of schema 1 wait under other names until a node has converted them.
ALTER TABLE claimed RENAME TO released_claimed;
ALTER TABLE history RENAME TO released_history;
ALTER TABLE waiting RENAME TO released_waiting;
ALTER INDEX waiting_pkey RENAME TO released_waiting_pkey;
DROP INDEX waiting_queue, waiting_wake;

-- A process's shard is the lowest number that was free when it took its lease. It
-- picks the process's own rows in queues and counters, so that nodes share no row lock.
ALTER TABLE leases RENAME seat TO shard;
ALTER TABLE counters RENAME seat TO shard;
-- The newest format of records that the process reads.
ALTER TABLE leases ADD format integer NOT NULL;

-- Ids are stored with their top bit flipped, which keeps their order in a signed column.
-- Times are Unix milliseconds. A state is a byte for the record's kind, and then a
-- message's progress or a whole event or receipt.

-- What a message was accepted as. The text columns are left out of rest, unless the
-- database cannot hold them as text: then they are empty, and rest has them.
CREATE TABLE bodies (
    id        bigint PRIMARY KEY,
    created   bigint NOT NULL,
    class     smallint NOT NULL,
    parts     smallint NOT NULL,
    inbound   boolean NOT NULL,
    tenant    text NOT NULL,
    sender    text NOT NULL,
    recipient text NOT NULL,
    reference text NOT NULL,
    campaign  text NOT NULL,
    text      text NOT NULL,
    rest      bytea NOT NULL
) PARTITION BY RANGE (id);

-- Texts that leave before their bodies, and the parts of unfinished long messages.
CREATE TABLE texts (
    id   bigint PRIMARY KEY,
    text bytea NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false);

-- A record's state is in one of in_flight, waiting and outcomes.

-- Records that one commit has put in flight share a row. When they move on, only
-- remaining is written again.
CREATE TABLE in_flight (
    lease     bigint NOT NULL,
    claim     bigint NOT NULL,
    version   bigint NOT NULL,
    remaining int8multirange NOT NULL,
    ids       bigint[] NOT NULL,
    states    bytea[] NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false);
ALTER TABLE in_flight ALTER remaining SET STORAGE MAIN, ALTER ids SET STORAGE EXTERNAL, ALTER states SET STORAGE EXTERNAL;
CREATE INDEX in_flight_claim ON in_flight (claim);

CREATE VIEW in_flight_records AS
SELECT lease, claim, version, remaining, id, state FROM in_flight, unnest(ids, states) AS member (id, state)
WHERE remaining @> id;

-- A message that awaits only one receipt has that key here, with the ticket that ending
-- it needs, so that the receipt reads one row. The columns from done to carrier_id
-- repeat the state for the view messages.
CREATE TABLE waiting (
    id         bigint PRIMARY KEY,
    version    bigint NOT NULL,
    wake       bigint NOT NULL,
    key        bigint,
    done       bigint NOT NULL,
    status     smallint NOT NULL,
    reason     text NOT NULL,
    channel    text NOT NULL,
    carrier_id text NOT NULL,
    queue      text COLLATE "C" NOT NULL,
    state      bytea NOT NULL,
    ticket     bytea
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 10000,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false);
CREATE INDEX waiting_queue ON waiting (queue, id) WHERE queue <> '';
CREATE INDEX waiting_wake ON waiting (wake);
CREATE INDEX waiting_timed ON waiting (queue, wake) WHERE queue >= 't' AND queue < 'u';
CREATE INDEX waiting_key ON waiting (key) WHERE key IS NOT NULL;

-- The receipt keys that are not in waiting.
CREATE TABLE receipt_keys (
    key bigint PRIMARY KEY,
    id  bigint NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 10000,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false);

-- The last state of each archived message.
CREATE TABLE outcomes (
    id         bigint PRIMARY KEY,
    version    bigint NOT NULL,
    done       bigint NOT NULL,
    status     smallint NOT NULL,
    reason     text NOT NULL,
    channel    text NOT NULL,
    carrier_id text NOT NULL,
    state      bytea NOT NULL
) PARTITION BY RANGE (id);

-- A queue's depth is the sum over its shards. No record that a shard has added has an
-- id below that shard's head (null: none is left), so readers start at the lowest head
-- and skip the dead index entries before it.
CREATE TABLE queues (
    queue text COLLATE "C",
    shard smallint,
    depth bigint NOT NULL,
    head  bigint,
    PRIMARY KEY (queue, shard)
) WITH (fillfactor = 30);

-- The view and the two functions are for operators, and are described in docs/cluster.md.
CREATE VIEW messages AS
SELECT lpad(to_hex(b.id # (1::bigint << 63)), 16, '0') AS id, b.id AS number,
    nullif(tenant, '') AS tenant, inbound, (ARRAY['otp', 'transactional', 'marketing'])[class + 1] AS class,
    sender, recipient, nullif(text, '') AS text, parts, nullif(reference, '') AS reference, nullif(campaign, '') AS campaign,
    to_timestamp(created / 1000.0) AS created,
    CASE WHEN o.id IS NOT NULL THEN 'archived' WHEN w.id IS NOT NULL THEN 'waiting' ELSE 'in flight' END AS stage,
    (ARRAY['queued', 'sent', 'delivered', 'failed', 'expired', 'cancelled', 'unknown', 'received'])[coalesce(o.status, w.status, 0) + 1] AS status,
    to_timestamp(nullif(coalesce(o.done, w.done), 0) / 1000.0) AS done,
    nullif(coalesce(o.reason, w.reason), '') AS reason,
    nullif(coalesce(o.channel, w.channel), '') AS channel,
    nullif(coalesce(o.carrier_id, w.carrier_id), '') AS carrier_id
FROM bodies b
    -- Each row is looked up by itself, since a bound on number would not reach the other side of a join.
    LEFT JOIN LATERAL (SELECT * FROM outcomes WHERE id = b.id LIMIT 1) o ON true
    LEFT JOIN LATERAL (SELECT * FROM waiting WHERE id = b.id LIMIT 1) w ON true;

-- +goose StatementBegin
CREATE FUNCTION number_of(id text) RETURNS bigint LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT ('x' || id)::bit(64)::bigint # (1::bigint << 63)
$$;

CREATE FUNCTION number_at(moment timestamptz) RETURNS bigint LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT (floor(extract(epoch FROM moment))::bigint - (1::bigint << 31)) << 32
$$;

DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM released_claimed UNION ALL SELECT FROM released_waiting
            UNION ALL SELECT FROM released_history UNION ALL SELECT FROM entries) THEN
        DROP TABLE released_claimed, released_waiting, released_history;
    END IF;
END $$;

CREATE FUNCTION take_lease(node text, process text, codes integer, format integer) RETURNS leases LANGUAGE plpgsql AS $$
DECLARE
    next  bigint;
    taken leases;
BEGIN
    FOR attempt IN 1..codes LOOP
        next := nextval('lease_ids');
        INSERT INTO leases (id, code, shard, node, process, format)
        SELECT next, next % codes, min(free), node, process, format
        FROM generate_series(0, codes) free WHERE free <> ALL (ARRAY(SELECT shard FROM leases))
        ON CONFLICT DO NOTHING RETURNING * INTO taken;
        IF FOUND THEN
            RETURN taken;
        END IF;
    END LOOP;
    RAISE 'all % process codes are in use', codes;
END $$;

CREATE FUNCTION end_lease(lease bigint) RETURNS void LANGUAGE sql AS $$
    DELETE FROM leases WHERE id = lease
$$;

-- A partition holds the ids that share their top 14 bits, its span: about three days.
-- Bodies and outcomes have the same partitions, made by the first commit that needs them.
CREATE FUNCTION require_partitions(spans bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    span   bigint;
    parent text;
BEGIN
    LOCK TABLE ONLY bodies IN ROW EXCLUSIVE MODE;
    FOREACH span IN ARRAY spans LOOP
        CONTINUE WHEN to_regclass('bodies_' || span) IS NOT NULL;
        LOCK TABLE ONLY bodies IN SHARE UPDATE EXCLUSIVE MODE;
        CONTINUE WHEN to_regclass('bodies_' || span) IS NOT NULL;
        FOREACH parent IN ARRAY ARRAY['bodies', 'outcomes'] LOOP
            EXECUTE format('CREATE TABLE %I (LIKE %I) WITH (autovacuum_vacuum_scale_factor = 0.05)', parent || '_' || span, parent);
            EXECUTE format('ALTER TABLE %I ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%s)',
                parent, parent || '_' || span, (span - 8192) << 50,
                CASE span WHEN 16383 THEN 'MAXVALUE' ELSE quote_literal((span - 8191) << 50) END);
        END LOOP;
    END LOOP;
END $$;

-- The ids from low to high that outlive a sweep up to cut.
CREATE FUNCTION kept_ids(low bigint, cut bigint, high bigint) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT id FROM bodies WHERE id > cut AND id <= high
    UNION ALL SELECT id FROM waiting WHERE id BETWEEN low AND cut
    UNION ALL SELECT id FROM in_flight_records WHERE id BETWEEN low AND cut
$$;

-- Deleting rows gives no space back to the file system. So a span's partitions are dropped
-- once little of them outlives a sweep up to keep, and that little is inserted again.
-- Commits wait meanwhile, which bounds both the rows and the wait for the lock.
CREATE FUNCTION shrink_partitions(span bigint, keep bigint) RETURNS void LANGUAGE plpgsql
SET lock_timeout = '500ms' AS $$
DECLARE
    low   bigint := (span - 8192) << 50;
    high  bigint := low + ((1::bigint << 50) - 1);
    cut   bigint := least(keep - 1, high);
    bytes bigint := pg_total_relation_size(to_regclass('bodies_' || span)) + pg_total_relation_size(to_regclass('outcomes_' || span));
    -- A message takes about 400 bytes, so four fifths of the space come back.
    most  bigint := least((bytes - 1000000) / 2000, 100000);
    kept_bodies   bodies[];
    kept_outcomes outcomes[];
BEGIN
    IF cut = high THEN
        most := greatest(most, 0);
    END IF;
    IF bytes IS NULL OR most < 0 OR NOT EXISTS (SELECT FROM outcomes WHERE id BETWEEN low AND cut)
            AND (cut < high OR EXISTS (SELECT FROM bodies WHERE id BETWEEN low AND high)) THEN
        RETURN;
    END IF;
    IF EXISTS (SELECT FROM kept_ids(low, cut, high) OFFSET most) THEN
        RETURN;
    END IF;
    LOCK TABLE ONLY bodies, ONLY outcomes;
    kept_bodies := ARRAY(SELECT b FROM bodies b WHERE id BETWEEN low AND high AND id = ANY (ARRAY(SELECT * FROM kept_ids(low, cut, high))));
    kept_outcomes := ARRAY(SELECT o FROM outcomes o WHERE id > cut AND id <= high);
    EXECUTE format('DROP TABLE IF EXISTS %I, %I', 'bodies_' || span, 'outcomes_' || span);
    IF cardinality(kept_bodies) > 0 THEN
        PERFORM require_partitions(ARRAY[span]);
        INSERT INTO bodies SELECT * FROM unnest(kept_bodies);
        INSERT INTO outcomes SELECT * FROM unnest(kept_outcomes);
    END IF;
END $$;
-- +goose StatementEnd
