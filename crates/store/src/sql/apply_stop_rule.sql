-- $1: the study. $2: its rule. $3: the share that gets every judge. $4: the first task to look at, if any.
WITH
  wanted AS (
    SELECT
      id,
      CASE
        WHEN ('x' || left(md5(id::text), 7))::bit(28)::int / 2.0 ^ 28 >= $3 THEN $2
      END AS rule
    FROM tasks t
    WHERE
      study_id = $1
      AND id >= coalesce($4::bigint, 0)
      AND cardinality(options) > 0
      AND NOT EXISTS (SELECT FROM answers WHERE task_id = t.id AND role = 'work')
  )
UPDATE tasks t
SET stop_rule = w.rule
FROM wanted w
WHERE t.id = w.id AND t.stop_rule IS DISTINCT FROM w.rule;
