-- $1: the study. $2: the question. $3: how many.
SELECT agreed.task_id, agreed.value
FROM
  (
    SELECT task_id, min(value) AS value, count(*) AS votes
    FROM counted_answers
    WHERE study_id = $1 AND question = $2
    GROUP BY task_id
    HAVING min(value) = max(value)
  ) agreed
  JOIN tasks t ON t.id = agreed.task_id
WHERE
  agreed.votes >= greatest(t.judges, 3)
  AND cardinality(t.options) > 0
  AND NOT t.withdrawn
  AND NOT EXISTS (SELECT FROM examples WHERE task_id = t.id)
ORDER BY t.id
LIMIT $3;
