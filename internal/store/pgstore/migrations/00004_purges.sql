-- +goose Up

-- The spans whose partitions have dead rows with addresses or texts, until a purge has written them again.
CREATE TABLE unpurged (
    serial bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    span   bigint NOT NULL
);

-- +goose StatementBegin

-- ANALYZE would copy a sample of addresses and texts into the server's catalog, which no purge can rewrite.
CREATE FUNCTION keep_out_of_statistics(target regclass) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    private name;
BEGIN
    FOR private IN SELECT attname FROM pg_attribute WHERE attrelid = target AND attnum > 0
        AND (atttypid IN ('bytea'::regtype, 'bytea[]'::regtype) OR attname IN ('sender', 'recipient', 'reference', 'text', 'reason', 'carrier_id'))
    LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', target, private);
    END LOOP;
END $$;

SELECT keep_out_of_statistics(name) FROM unnest('{bodies, outcomes, texts, waiting, in_flight, entries}'::regclass[]) name;

-- A partition does not inherit that.
CREATE OR REPLACE FUNCTION require_partitions(spans bigint[]) RETURNS void LANGUAGE plpgsql AS $$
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
            PERFORM keep_out_of_statistics(to_regclass(parent || '_' || span));
            EXECUTE format('ALTER TABLE %I ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%s)',
                parent, parent || '_' || span, (span - 8192) << 50,
                CASE span WHEN 16383 THEN 'MAXVALUE' ELSE quote_literal((span - 8191) << 50) END);
        END LOOP;
    END LOOP;
END $$;

-- VACUUM leaves a dead row's bytes in its page, and VACUUM FULL stops all work for as long as it takes.
-- So a table is copied to purge_copy while it is in use, a trigger notes in purge_changes the keys
-- that change meanwhile, and the copy then takes the table's place under a short lock.
CREATE FUNCTION begin_copy(target regclass, key name) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    options text := (SELECT array_to_string(reloptions, ', ') FROM pg_class WHERE oid = target);
    bounds  text := pg_get_partition_constraintdef(target);
BEGIN
    EXECUTE format('CREATE TABLE purge_copy (LIKE %s INCLUDING ALL)', target);
    PERFORM keep_out_of_statistics('purge_copy'::text::regclass);
    IF options IS NOT NULL THEN
        EXECUTE format('ALTER TABLE purge_copy SET (%s)', options);
    END IF;
    -- With this, attaching the copy need not read it.
    IF bounds IS NOT NULL THEN
        EXECUTE format('ALTER TABLE purge_copy ADD CONSTRAINT bounds CHECK (%s)', bounds);
    END IF;
    EXECUTE format('CREATE UNLOGGED TABLE purge_changes WITH (autovacuum_enabled = false) AS SELECT %I AS changed FROM %s WITH NO DATA', key, target);
    EXECUTE format('CREATE FUNCTION note_change() RETURNS trigger LANGUAGE plpgsql AS %L',
        format('BEGIN INSERT INTO purge_changes VALUES (coalesce(NEW.%1$I, OLD.%1$I)); RETURN NULL; END', key));
    EXECUTE format('CREATE TRIGGER note_change AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION note_change()', target);
END $$;

-- Brings the copy up to date, and counts the rows that had changed. One that changes meanwhile is noted again.
CREATE FUNCTION update_copy(target regclass, key name) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    changes bigint;
BEGIN
    CREATE TEMPORARY TABLE taken (LIKE purge_changes);
    WITH noted AS (DELETE FROM purge_changes RETURNING changed) INSERT INTO taken SELECT DISTINCT changed FROM noted;
    GET DIAGNOSTICS changes = ROW_COUNT;
    EXECUTE format('DELETE FROM purge_copy WHERE %I = ANY (ARRAY(TABLE taken))', key);
    EXECUTE format('INSERT INTO purge_copy SELECT * FROM %s WHERE %I = ANY (ARRAY(TABLE taken))', target, key);
    DROP TABLE taken;
    RETURN changes;
END $$;

-- Gives the copy the table's name, its indexes' names, its privileges, its views and its place among partitions.
CREATE FUNCTION finish_copy(target regclass, key name) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    name   text := target::text;
    parent regclass := (SELECT inhparent FROM pg_inherits WHERE inhrelid = target);
    views  text[];
    after  text[];
    step   text;
BEGIN
    IF parent IS NOT NULL THEN
        LOCK TABLE ONLY bodies, ONLY outcomes;
    END IF;
    EXECUTE format('LOCK TABLE %s', target);
    PERFORM update_copy(target, key);
    views := ARRAY(
        SELECT DISTINCT format('CREATE OR REPLACE VIEW %s %s AS %s', v.oid::regclass, 'WITH (' || array_to_string(v.reloptions, ', ') || ')', pg_get_viewdef(v.oid))
        FROM pg_depend JOIN pg_rewrite rule ON rule.oid = objid JOIN pg_class v ON v.oid = ev_class
        WHERE classid = 'pg_rewrite'::regclass AND refobjid = target AND v.relkind = 'v');
    after := ARRAY(
        SELECT format('ALTER INDEX %s RENAME TO %s', new.indexrelid::regclass, old.indexrelid::regclass)
        FROM pg_index old, pg_index new WHERE old.indrelid = target AND new.indrelid = 'purge_copy'::text::regclass
            AND split_part(pg_get_indexdef(old.indexrelid), ' USING ', 2) = split_part(pg_get_indexdef(new.indexrelid), ' USING ', 2)
        UNION ALL SELECT format('GRANT %s ON %s TO %s', privilege_type, name, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
        FROM pg_class, aclexplode(relacl) WHERE oid = target AND grantee <> relowner);
    IF parent IS NOT NULL THEN
        after := after || ARRAY[
            (SELECT format('ALTER TABLE %s ATTACH PARTITION %s %s', parent, name, pg_get_expr(relpartbound, oid)) FROM pg_class WHERE oid = target),
            format('ALTER TABLE %s DROP CONSTRAINT bounds', name)];
    END IF;
    EXECUTE format('ALTER TABLE %s RENAME TO purged', target);
    EXECUTE format('ALTER TABLE purge_copy RENAME TO %s', name);
    FOREACH step IN ARRAY views || 'DROP TABLE purged'::text || after LOOP
        EXECUTE step;
    END LOOP;
    PERFORM abandon_copy();
END $$;

CREATE FUNCTION abandon_copy() RETURNS void LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
    DROP FUNCTION IF EXISTS note_change CASCADE;
    DROP TABLE IF EXISTS purge_copy, purge_changes;
END $$;

-- What is in flight is little, and is copied under the lock. A row also has the states of the records that have left it.
CREATE FUNCTION purge_in_flight() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    kept in_flight[];
BEGIN
    LOCK TABLE in_flight;
    kept := ARRAY(
        SELECT (lease, claim, version, remaining, array_agg(id ORDER BY id), array_agg(state ORDER BY id))::in_flight
        FROM in_flight_records GROUP BY lease, claim, version, remaining);
    TRUNCATE in_flight;
    INSERT INTO in_flight SELECT * FROM unnest(kept);
END $$;

-- +goose StatementEnd
