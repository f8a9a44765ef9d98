-- Each branch of the union is one rule, and gives the tasks that break it.
WITH
  broken(task_id, fault) AS (
    SELECT t.id, 'more places for the crowd than judges'
    FROM
      places p
      JOIN tasks t ON t.id = p.task_id
      LEFT JOIN answers a ON a.id = p.answer_id
    WHERE p.slot > t.judges AND (a.id IS NULL OR a.assignment_id IS NOT NULL)
    UNION ALL
    SELECT t.id, 'fewer places than judges'
    FROM
      tasks t
      LEFT JOIN places p ON p.task_id = t.id
    WHERE NOT t.withdrawn
    GROUP BY t.id
    HAVING
      count(p.slot) < t.judges
      AND CASE
        WHEN t.stop_rule IS NULL THEN true
        ELSE NOT may_stop(t)
      END
    UNION ALL
    SELECT t.id, 'a place filed under another study or question'
    FROM
      places p
      JOIN tasks t ON t.id = p.task_id
    WHERE (p.study_id, p.question) <> (t.study_id, t.question)
    UNION ALL
    SELECT p.task_id, 'a place that holds a check, or differs from its answer'
    FROM
      places p
      LEFT JOIN answers a ON a.id = p.answer_id
    WHERE
      p.answer_id IS NOT NULL
      AND (a.task_id, a.worker_id, a.role, a.value, a.swapped, a.elapsed_ms) IS DISTINCT FROM (
        p.task_id,
        p.worker_id,
        'work',
        p.value,
        p.swapped,
        p.elapsed_ms
      )
    UNION ALL
    SELECT task_id, 'a place held by an excluded worker or a rejected answer'
    FROM places
    WHERE
      worker_id IN (SELECT id FROM workers WHERE excluded_at IS NOT NULL)
      OR answer_id IN (SELECT answer_id FROM rejected_answers)
    UNION ALL
    SELECT p.task_id, 'a place held by a lease that has ended, or never will'
    FROM
      places p
      JOIN assignments a ON a.id = p.assignment_id
    WHERE a.released OR a.expires_at IS NULL
    UNION ALL
    SELECT task_id, 'an answer left waiting beside a free place'
    FROM spare_answers
    WHERE task_id IN (SELECT task_id FROM places WHERE worker_id IS NULL)
    UNION ALL
    SELECT a.task_id, 'a counted answer that its worker replaced'
    FROM
      counted_answers a
      JOIN answers later USING (assignment_id, position)
    WHERE later.seq > a.seq
    UNION ALL
    SELECT a.task_id, 'an answer outside the options'
    FROM
      answers a
      JOIN tasks t ON t.id = a.task_id
    WHERE cardinality(t.options) > 0 AND a.value <> ALL (t.options)
  )
SELECT broken.fault, s.name AS study, count(DISTINCT t.id) AS tasks, min(t.id) AS first_task
FROM
  broken
  JOIN tasks t ON t.id = broken.task_id
  JOIN studies s ON s.id = t.study_id
GROUP BY s.name, broken.fault
ORDER BY s.name, broken.fault;
