-- With every lock held from the start, a migration cannot deadlock with a running server. Giving
-- up within PostgreSQL's deadlock timeout means that it is never the server's request that fails.
-- Workers' transactions begin with `assignments`, so that lock lets them drain.
SET LOCAL statement_timeout = '500ms';
DO $$
DECLARE
    relation regclass;
BEGIN
    FOR relation IN
        SELECT oid FROM pg_class
        WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND pg_has_role(relowner, 'USAGE')
        ORDER BY relname <> 'assignments', relname
    LOOP
        EXECUTE format('LOCK TABLE %s', relation);
    END LOOP;
END $$;
SET LOCAL statement_timeout = 0;
