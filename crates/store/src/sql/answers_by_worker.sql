-- $1: the study.
SELECT w.id AS worker, given.tasks, given.answers, given.positions, given.elapsed_ms
FROM
  workers w,
  LATERAL (
    SELECT
      coalesce(array_agg(task_id), '{}') AS tasks,
      coalesce(array_agg(value), '{}') AS answers,
      coalesce(array_agg(option_place), '{}') AS positions,
      coalesce(array_agg(elapsed_ms), '{}') AS elapsed_ms
    FROM
      (
        SELECT DISTINCT ON (task_id) task_id, value, option_place, elapsed_ms
        FROM answers
        WHERE worker_id = w.id AND role = 'work'
        ORDER BY task_id, id DESC
      ) a
  ) given
WHERE w.study_id = $1
ORDER BY w.id;
