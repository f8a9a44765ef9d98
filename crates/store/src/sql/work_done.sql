-- $1: the study.
SELECT
  w.platform,
  w.external_id AS worker,
  w.source,
  w.excluded_at IS NOT NULL AS excluded,
  count(*) FILTER (WHERE earned = 'completed') AS finished_batches,
  count(*) FILTER (WHERE earned = 'no_work') AS no_work_visits,
  sum(given.answers)::bigint AS answers,
  coalesce(sum(EXTRACT(EPOCH FROM coalesce(a.finished_at, given.last) - a.created_at)), 0)::bigint AS seconds,
  coalesce(array_agg(code ORDER BY a.id) FILTER (WHERE earned IN ('completed', 'no_work')), '{}') AS codes,
  min(
    CASE
      WHEN credit_due_at IS NOT NULL THEN 'pending'
      ELSE credit_result
    END
  ) AS credit
FROM
  workers w
  JOIN assignments a ON a.worker_id = w.id,
  earned_outcome(a) AS earned,
  LATERAL (
    SELECT count(DISTINCT position) AS answers, max(created_at) AS last FROM answers WHERE assignment_id = a.id
  ) given
WHERE w.study_id = $1
GROUP BY w.id
ORDER BY w.id;
