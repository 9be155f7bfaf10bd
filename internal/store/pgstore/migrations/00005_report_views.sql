-- +goose Up

-- The roll-ups of delivery reports hold no address or text, and outgrow all other entries. Here, a purge does not copy them.
CREATE TABLE report_entries (LIKE entries INCLUDING ALL)
    WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false);

-- They are packed already, and unpacking PostgreSQL's own compression would be most of a report's time.
ALTER TABLE report_entries ALTER value SET STORAGE EXTERNAL;

-- The views delivery_* are for BI tools, and are described in docs/reports.md. They decode the segments that the
-- gateway itself reads, whose form is given in internal/engine/reports/segment.go.

-- +goose StatementBegin
CREATE FUNCTION report_number(data bytea, start integer, width integer) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN width = 0 THEN 0 ELSE get_byte(data, start)::bigint END
        | CASE WHEN width < 2 THEN 0 ELSE get_byte(data, start + 1)::bigint << 8 END
        | CASE WHEN width < 4 THEN 0 ELSE (get_byte(data, start + 2)::bigint << 16) | (get_byte(data, start + 3)::bigint << 24) END
        | CASE WHEN width < 8 THEN 0 ELSE (get_byte(data, start + 4)::bigint << 32) | (get_byte(data, start + 5)::bigint << 40)
            | (get_byte(data, start + 6)::bigint << 48) | (get_byte(data, start + 7)::bigint << 56) END
$$;

-- Yields a segment's rows. words has the columns from tenant to when, and sums the measures.
CREATE FUNCTION report_rows(segment bytea) RETURNS TABLE (words text[], sums bigint[], buckets bigint[], counts bigint[])
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path FROM CURRENT SET jit = off AS $$
DECLARE
    word_lists CONSTANT integer := 15;
    measures   CONSTANT integer := 13;
    widths     CONSTANT integer[] := '[0:4]={0,1,2,4,8}';
    -- Joining reads a long value once, where each get_byte would read it again.
    data       bytea := segment || '';
    at         integer := 0;
    head       integer;
    length     integer;
    width      integer;
    lowest     bigint;
    known      text[];
    numbers    bigint[];
    all_words  text[] := '{}';
    all_sums   bigint[] := '{}';
    ends       bigint[];
    in_buckets bigint[];
BEGIN
    FOR list IN 0 .. 2 * word_lists + measures + 2 LOOP
        head := get_byte(data, at);
        length := report_number(data, at + 1, widths[head >> 6]);
        at := at + 1 + widths[head >> 6];
        width := widths[(head >> 3) & 7];
        lowest := (report_number(data, at, width) << (64 - 8 * width)) >> (64 - 8 * width);
        at := at + width;
        width := widths[head & 7];
        IF list < 2 * word_lists AND list % 2 = 0 THEN
            known := string_to_array(convert_from(substring(data FROM at + 1 FOR length), 'UTF8'), chr(31), '');
        ELSE
            numbers := CASE width WHEN 0 THEN array_fill(lowest, ARRAY[length])
                ELSE ARRAY(SELECT lowest + report_number(data, at + i * width, width) FROM generate_series(0, length - 1) i) END;
            CASE
            WHEN list < 2 * word_lists THEN
                all_words := all_words || ARRAY(SELECT word FROM unnest(numbers) WITH ORDINALITY c (code, n)
                    LEFT JOIN unnest(known) WITH ORDINALITY k (word, place) ON place = code + 1 ORDER BY n);
            WHEN list < 2 * word_lists + measures THEN all_sums := all_sums || numbers;
            WHEN list = 2 * word_lists + measures THEN ends := numbers;
            WHEN list = 2 * word_lists + measures + 1 THEN in_buckets := numbers;
            ELSE NULL;
            END CASE;
        END IF;
        at := at + length * width;
    END LOOP;
    length := cardinality(ends);
    FOR i IN 1 .. length LOOP
        FOR j IN 1 .. word_lists LOOP
            words[j] := all_words[(j - 1) * length + i];
        END LOOP;
        FOR j IN 1 .. measures LOOP
            sums[j] := all_sums[(j - 1) * length + i];
        END LOOP;
        buckets := '{}';
        counts := '{}';
        FOR j IN coalesce(ends[i - 1], 0) + 1 .. ends[i] LOOP
            buckets := array_append(buckets, in_buckets[j]);
            counts := array_append(counts, numbers[j]);
        END LOOP;
        RETURN NEXT;
    END LOOP;
END $$;
-- +goose StatementEnd

-- A segment's key is its space, "s", its day's first minute in hex, its roll-up, its grain and its hour.
CREATE VIEW report_segments AS
SELECT substring(name FROM 9 FOR 2) AS rollup, value,
    to_timestamp(60 * ('x' || left(name, 8))::bit(32)::bigint) AS day,
    to_timestamp(60 * ('x' || left(name, 8))::bit(32)::bigint + 3600 * substring(name FROM 11 FOR 2)::integer) AS hour
FROM (
    -- The CASE keeps a query's conditions from being tried on other keys.
    SELECT CASE WHEN key >= '\x1b73' AND key < '\x1b74' THEN encode(substring(key FROM 3), 'escape') END AS name, value
    FROM report_entries WHERE key >= '\x1b73' AND key < '\x1b74'
) segments;

-- What each stored id is called today, as one object with keys like "tenants shop".
CREATE VIEW report_names AS
SELECT jsonb_object_agg(kind || ' ' || (thing ->> 'id'), thing ->> 'name') AS names
FROM entries, unnest('{tenants, channels, accounts, routes}'::text[]) kind,
    jsonb_array_elements(nullif(convert_from(value, 'UTF8')::jsonb -> kind, 'null')) thing
WHERE key = '\x0e'::bytea || 'identities';

-- A slice has several rows here, which may cancel each other out.
CREATE VIEW report_changes AS
SELECT rollup, day, hour, to_timestamp(60 * words[15]::bigint) AS minute,
    coalesce((TABLE report_names) ->> ('tenants ' || words[1]), words[1]) AS tenant, words[2] AS medium,
    coalesce((TABLE report_names) ->> ('channels ' || words[3]), words[3]) AS channel,
    coalesce((TABLE report_names) ->> ('accounts ' || words[4]), words[4]) AS account,
    coalesce((TABLE report_names) ->> ('routes ' || words[5]), words[5]) AS route,
    words[6] AS country, words[7] AS network, words[8] AS province, words[9] AS class, words[10] AS template, words[11] AS campaign, words[12] AS reason,
    words[13] AS currency, words[14] AS cost_currency,
    sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7] + sums[8] + sums[9] AS attempts,
    sums[3] AS delivered, sums[4] + sums[8] AS failed, sums[5] AS expired, sums[7] + sums[9] AS unknown, sums[6] AS cancelled,
    sums[2] AS unconfirmed, sums[1] AS pending, sums[8] + sums[9] AS retried,
    sums[10] AS charged_parts, sums[11] AS billable_parts, sums[12] * 0.000001 AS revenue, sums[13] * 0.000001 AS cost, buckets, counts
FROM report_segments, report_rows(value);

-- +goose StatementBegin
DO $$
DECLARE
    every_dimension CONSTANT text := 'tenant, medium, channel, account, route, country, network, province, class, template, campaign, reason';
    view CONSTANT text := $view$CREATE VIEW %1$s AS
        SELECT %3$s, currency, cost_currency, sum(attempts)::bigint AS attempts, sum(delivered)::bigint AS delivered, sum(failed)::bigint AS failed,
            sum(expired)::bigint AS expired, sum(unknown)::bigint AS unknown, sum(cancelled)::bigint AS cancelled,
            sum(unconfirmed)::bigint AS unconfirmed, sum(pending)::bigint AS pending, sum(retried)::bigint AS retried,
            sum(charged_parts)::bigint AS charged_parts, sum(billable_parts)::bigint AS billable_parts, sum(revenue) AS revenue, sum(cost) AS cost
        FROM report_changes WHERE rollup = %2$L GROUP BY %3$s, currency, cost_currency HAVING sum(attempts) <> 0$view$;
BEGIN
    EXECUTE format(view, 'delivery_by_day', 'wd', 'day, ' || every_dimension);
    EXECUTE format(view, 'delivery_by_hour', 'sh', 'day, hour, medium, channel, account, route, country, network, class, reason');
    EXECUTE format(view, 'delivery_by_minute', 'wm', 'day, hour, minute, ' || every_dimension);
END $$;
-- +goose StatementEnd

CREATE VIEW delivery_times AS
SELECT day, tenant, medium, channel, country, network, class, round(0.001 * 1.1 ^ (bucket - 0.5), 6) AS seconds, sum(count)::bigint AS delivered
FROM report_changes, unnest(buckets, counts) delay (bucket, count)
WHERE rollup = 'td' GROUP BY day, tenant, medium, channel, country, network, class, bucket HAVING sum(count) <> 0;
