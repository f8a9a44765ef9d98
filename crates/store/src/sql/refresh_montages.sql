-- $1: the study. An empty montage is filled even if its task was seen, since it showed nothing.
WITH
  stale AS MATERIALIZED (
    SELECT m.task_id, fresh, cardinality(m.images) = 0 AS is_empty
    FROM
      montages m
      JOIN tasks t ON t.id = m.task_id,
      montage_of(t.study_id, t.category) AS fresh
    WHERE t.study_id = $1 AND m.images <> fresh
  ),
  unshown AS (
    -- Showings have no index by task, and EXCEPT reads them only once.
    SELECT task_id FROM stale
    EXCEPT
    SELECT task_id FROM showings
    EXCEPT
    SELECT task_id FROM examples
  )
UPDATE montages m
SET images = stale.fresh
FROM stale
WHERE
  m.task_id = stale.task_id
  AND (
    is_empty
    OR (m.task_id IN (SELECT task_id FROM unshown) AND NOT EXISTS (SELECT FROM answers WHERE task_id = m.task_id))
  );
