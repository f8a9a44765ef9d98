-- For each foreign key, the statements that drop it and add it again.
SELECT
  format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS dropping,
  format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS adding
FROM pg_constraint
WHERE contype = 'f' AND connamespace = current_schema()::regnamespace;
