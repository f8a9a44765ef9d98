-- The lines of the store's `schema.rs`, in the form of `diesel print-schema`.
-- Unlike that, it takes arrays to hold no NULL, and a view's column to be nullable only if its namesake is.
WITH
  types(udt_name, diesel) AS (
    VALUES
      ('bool', 'Bool'),
      ('int4', 'Int4'),
      ('int8', 'Int8'),
      ('float8', 'Float8'),
      ('text', 'Text'),
      ('bytea', 'Bytea'),
      ('jsonb', 'Jsonb'),
      ('timestamptz', 'Timestamptz'),
      ('_int8', 'Array<Int8>'),
      ('_float8', 'Array<Float8>'),
      ('_text', 'Array<Text>')
  ),
  all_columns AS MATERIALIZED (
    SELECT
      table_name,
      table_type,
      column_name,
      ordinal_position,
      is_nullable = 'YES' AS nullable,
      coalesce(diesel, udt_name) AS diesel
    FROM
      information_schema.columns
      JOIN information_schema.tables USING (table_schema, table_name)
      LEFT JOIN types USING (udt_name)
    WHERE table_schema = current_schema() AND table_name <> '__diesel_schema_migrations'
  ),
  nullable_columns AS MATERIALIZED (
    SELECT table_name, column_name FROM all_columns WHERE nullable AND table_type <> 'VIEW'
    UNION
    SELECT view_name, column_name
    FROM
      information_schema.view_column_usage
      JOIN all_columns USING (table_name, column_name)
    WHERE nullable AND table_type <> 'VIEW'
  ),
  keys AS (
    SELECT
      contype,
      conrelid::regclass::text AS child,
      confrelid::regclass::text AS parent,
      cardinality(conkey) AS width,
      substring(pg_get_constraintdef(oid), '\((.*?)\)') AS key_columns,
      count(*) OVER (PARTITION BY conrelid, confrelid) AS between_them
    FROM pg_constraint
    WHERE connamespace = current_schema()::regnamespace AND contype IN ('p', 'f')
  ),
  parts(section, text) AS (
    SELECT
      1,
      format(
        E'diesel::%s! {\n    %s%s {\n%s    }\n}\n',
        CASE table_type
          WHEN 'VIEW' THEN 'view'
          ELSE 'table'
        END,
        table_name,
        (SELECT ' (' || replace(key_columns, '"', '') || ')' FROM keys WHERE contype = 'p' AND child = table_name),
        string_agg(
          format(
            E'        %s -> %s,\n',
            column_name,
            CASE
              WHEN n.column_name IS NULL THEN diesel
              ELSE 'Nullable<' || diesel || '>'
            END
          ),
          ''
          ORDER BY ordinal_position
        )
      )
    FROM
      all_columns
      LEFT JOIN nullable_columns n USING (table_name, column_name)
    GROUP BY table_name, table_type
    UNION ALL
    SELECT 2, format('diesel::joinable!(%s -> %s (%s));', child, parent, key_columns)
    FROM keys
    WHERE contype = 'f' AND width = 1 AND between_them = 1
  )
SELECT text
FROM parts
ORDER BY section, text COLLATE "C";
