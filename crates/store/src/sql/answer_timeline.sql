-- $1: the study.
WITH
  given AS MATERIALIZED (
    SELECT date_part('epoch', created_at) AS second
    FROM counted_answers
    WHERE study_id = $1 AND swapped IS NOT NULL
  ),
  span AS (SELECT floor(min(second)) AS start, ceil((max(second) - min(second) + 1) / 60) AS step FROM given),
  steps AS (
    SELECT floor((second - start) / step) + 1 AS n, count(*) AS answers
    FROM
      given,
      span
    GROUP BY 1
  )
SELECT to_timestamp(start + n * step) AS at, sum(coalesce(answers, 0)) OVER (ORDER BY n)::bigint AS answers
FROM
  span,
  generate_series(0, (SELECT max(n)::int FROM steps)) n
  LEFT JOIN steps USING (n)
ORDER BY n;
