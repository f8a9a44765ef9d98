-- For each identity column, the statement that moves its sequence past the stored rows.
SELECT
  format(
    'SELECT setval(%L, max(%I)) FROM %I',
    pg_get_serial_sequence(quote_ident(table_name), column_name),
    column_name,
    table_name
  )
FROM information_schema.columns
WHERE table_schema = current_schema() AND is_identity = 'YES';
