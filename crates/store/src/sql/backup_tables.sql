-- Not the unlogged tables, which hold only what can be computed again.
SELECT quote_ident(relname) AS name, string_agg(quote_ident(attname), ', ' ORDER BY attnum) AS columns
FROM
  pg_class c
  JOIN pg_attribute ON attrelid = c.oid
WHERE
  relnamespace = current_schema()::regnamespace
  AND relkind = 'r'
  AND relpersistence = 'p'
  AND relname <> '__diesel_schema_migrations'
  AND attnum > 0
  AND NOT attisdropped
  AND attgenerated = ''
GROUP BY relname
ORDER BY relname;
