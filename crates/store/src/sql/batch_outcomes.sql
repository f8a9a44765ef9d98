-- $1: the study.
SELECT
  count(*) FILTER (WHERE outcome = 'completed') AS completed,
  count(*) FILTER (WHERE outcome IS NULL AND expires_at <= now()) AS abandoned,
  count(*) FILTER (WHERE outcome = 'no_work') AS no_work,
  count(*) FILTER (WHERE outcome = 'no_consent') AS no_consent,
  count(*) FILTER (WHERE outcome = 'failed_check') AS failed_check,
  percentile_cont(0.5) WITHIN GROUP (
    ORDER BY
      CASE
        WHEN outcome = 'completed' THEN date_part('epoch', finished_at - leased_at)
      END
  ) AS median_seconds
FROM
  assignments a
  JOIN links l ON l.id = a.link_id
WHERE l.study_id = $1;
