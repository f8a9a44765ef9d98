-- Withdrawn releases have no files.
SELECT s.name AS study, role, f.name, hash, folder
FROM
  (
    SELECT study_id, 'original', name, original, '' FROM images
    UNION ALL
    SELECT study_id, 'display', name, display, '' FROM images
    UNION ALL
    SELECT study_id, 'run', id::text, file, '' FROM run_files
    UNION ALL
    SELECT study_id, 'release', name, checksum, folder FROM releases WHERE withdrawn_at IS NULL
  ) f (study_id, role, name, hash, folder)
  JOIN studies s ON s.id = f.study_id
ORDER BY s.name, f.name, role DESC;
