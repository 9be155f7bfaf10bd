-- +goose Up

-- What transactions under way may still add to counters that have a ceiling. A commit deletes
-- its own rows as it adds to the counters, and conflicts if one has gone.
CREATE TABLE allowances (
    lease   bigint NOT NULL,
    tx      bigint NOT NULL,
    expires timestamptz NOT NULL,
    names   bytea[] NOT NULL,
    amounts bigint[] NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false);

-- +goose StatementBegin
-- Returns, for each counter, the lesser of what is wanted and the room under its ceiling, and sets aside what is above 0.
-- Callers take turns, so the function waits neither for a row nor for the disk: the commit that uses a row syncs it.
CREATE FUNCTION allow(asker bigint, asking bigint, life interval, counted bytea[], wanted bigint[], ceilings bigint[])
RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    allowed bigint[];
BEGIN
    PERFORM set_config('synchronous_commit', 'off', true), pg_advisory_xact_lock(3, 0);
    DELETE FROM allowances WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM allowances WHERE expires < clock_timestamp() OR lease = asker AND tx < asking FOR UPDATE SKIP LOCKED));
    -- One statement sees another's amount either in its allowance or in the counter.
    -- It groups rather than joins, since the planner takes the arrays to be short and would compare every pair.
    allowed := ARRAY(
        SELECT least(max(amount), sum(room) - (SELECT coalesce(sum(value), 0) FROM counters WHERE name = parts.name))
        FROM (SELECT * FROM unnest(counted, wanted, ceilings) WITH ORDINALITY want (name, amount, room, n)
            UNION ALL SELECT name, NULL, -amount, NULL FROM allowances, unnest(names, amounts) held (name, amount) WHERE amount > 0) parts
        GROUP BY name HAVING max(n) IS NOT NULL ORDER BY max(n));
    IF 0 < ANY (allowed) THEN
        INSERT INTO allowances VALUES (asker, asking, clock_timestamp() + life, counted, allowed);
    END IF;
    RETURN allowed;
END $$;
-- +goose StatementEnd
