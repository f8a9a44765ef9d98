-- $1: the study. $2: the question.
SELECT a.worker_id AS worker, cardinality(t.options) AS options, a.option_place AS position, count(*) AS votes
FROM
  counted_answers a
  JOIN tasks t ON t.id = a.task_id
WHERE a.study_id = $1 AND a.question = $2 AND a.swapped IS NOT NULL AND a.option_place IS NOT NULL
GROUP BY 1, 2, 3
ORDER BY 1;
