-- $1: the study. $2: the question.
-- A row holds the places of up to 2,048 tasks, since a row for each would cost more than its places.
-- Ids take 8 bytes each, with 0 for no worker. NUL parts the answers, since no text holds one.
SELECT stretch.tasks, stretch.workers, stretch.answers
FROM
  (
    SELECT min(id) AS first, max(id) AS last
    FROM tasks
    WHERE study_id = $1 AND question = $2
    GROUP BY id / 2048
    ORDER BY 1
  ) t,
  LATERAL (
    SELECT
      string_agg(int8send(task_id), '') AS tasks,
      string_agg(
        int8send(
          CASE
            WHEN answer_id IS NULL THEN 0
            ELSE worker_id
          END
        ),
        ''
      ) AS workers,
      string_agg(textsend(coalesce(value, '')), decode('00', 'hex')) AS answers
    FROM places
    WHERE task_id BETWEEN first AND last AND study_id = $1 AND question = $2
    HAVING count(*) > 0
  ) stretch
ORDER BY first;
