-- $1: the study. Returns the answers that changed.
WITH
  verdict AS (
    SELECT answer_id, bool_and(status = 'rejected') AS rejected
    FROM
      mturk_reviews,
      unnest(answers) AS answer_id
    WHERE study_id = $1
    GROUP BY answer_id
  ),
  marked AS (
    INSERT INTO rejected_answers
    SELECT a.id
    FROM
      verdict
      JOIN answers a ON a.id = answer_id
    WHERE rejected
    ON CONFLICT DO NOTHING
    RETURNING answer_id, true AS rejected
  ),
  cleared AS (
    DELETE FROM rejected_answers r
    USING
      answers a
      JOIN workers w ON w.id = a.worker_id
    WHERE
      a.id = r.answer_id
      AND w.study_id = $1
      AND NOT EXISTS (SELECT FROM verdict v WHERE v.answer_id = a.id AND v.rejected)
    RETURNING r.answer_id, false AS rejected
  )
SELECT a.id, a.task_id AS task, changed.rejected
FROM
  (
    SELECT answer_id, rejected FROM marked
    UNION ALL
    SELECT answer_id, rejected FROM cleared
  ) changed
  JOIN answers a ON a.id = changed.answer_id;
