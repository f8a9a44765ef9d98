-- $1: the study. $2: the question. $3: the extra options, which are never shuffled and so are left out.
SELECT
  a.worker_id AS worker,
  cardinality(t.options) - (
    SELECT count(*)::int FROM unnest($3::text[]) extra WHERE extra = ANY (t.options)
  ) AS options,
  a.option_place AS position,
  count(*) AS votes
FROM
  counted_answers a
  JOIN tasks t ON t.id = a.task_id
WHERE
  a.study_id = $1
  AND a.question = $2
  AND a.swapped IS NOT NULL
  AND a.option_place IS NOT NULL
  AND a.value <> ALL ($3)
GROUP BY 1, 2, 3
ORDER BY 1;
