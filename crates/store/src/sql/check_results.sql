-- $1: the study.
SELECT
  a.worker_id AS worker,
  a.role,
  CASE
    WHEN a.role = 'repeat' THEN a.value = (
      SELECT value
      FROM answers
      WHERE task_id = a.task_id AND worker_id = a.worker_id AND role = 'work'
      ORDER BY id DESC
      LIMIT 1
    )
    ELSE a.value = ANY (s.accepted)
  END AS passed,
  coalesce(cardinality(s.accepted), 1)::float8 / cardinality(s.options) AS chance
FROM
  answers a
  JOIN workers w ON w.id = a.worker_id
  JOIN showings s USING (assignment_id, position)
WHERE
  w.study_id = $1
  AND a.role <> 'work'
  AND cardinality(s.options) > 0
  AND NOT EXISTS (
    SELECT
    FROM answers newer
    WHERE newer.assignment_id = a.assignment_id AND newer.position = a.position AND newer.seq > a.seq
  );
