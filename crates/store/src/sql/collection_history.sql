-- $1: the study. $2: the workers who have a counted answer.
WITH
  crowd AS (SELECT id, platform FROM workers WHERE id = ANY ($2) AND platform <> 'import'),
  excluded AS (SELECT id, erased_at IS NOT NULL AS erased FROM workers WHERE study_id = $1 AND excluded_at IS NOT NULL)
SELECT
  (SELECT count(*) FROM crowd) AS recruited,
  (SELECT count(*) FROM crowd WHERE id IN (SELECT worker_id FROM consents)) AS consented,
  ARRAY(SELECT DISTINCT platform FROM crowd ORDER BY 1) AS platforms,
  cardinality($2) - (SELECT count(*) FROM crowd) AS imported,
  (SELECT count(*) FROM excluded WHERE NOT erased) AS excluded,
  (
    SELECT count(DISTINCT ROW(task_id, worker_id))
    FROM answers
    WHERE worker_id IN (SELECT id FROM excluded) AND role = 'work'
  ) AS excluded_answers,
  (SELECT count(*) FROM excluded WHERE erased) AS erased,
  (
    SELECT count(DISTINCT ROW(assignment_id, position))
    FROM answers
    WHERE worker_id IN (SELECT id FROM crowd) AND role <> 'work'
  ) AS checks;
