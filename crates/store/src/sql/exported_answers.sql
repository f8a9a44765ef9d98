-- $1: the study. $2: the question. $3: whether to look up where each answer stood on the screen.
-- Each task is looked up on its own, so that nothing large is sorted.
SELECT
  left_image,
  right_image,
  attribute_id,
  second_attribute_id,
  category,
  detail,
  judges,
  options,
  given.workers,
  given.answers,
  given.swapped,
  given.elapsed_ms,
  given.positions,
  given.prompt_versions
FROM
  (
    SELECT id, left_image, right_image, attribute_id, second_attribute_id, category, detail, judges, options
    FROM exported_tasks
    WHERE study_id = $1 AND question = $2
    ORDER BY id
  ) t,
  LATERAL (
    SELECT
      coalesce(array_agg(worker_id), '{}') AS workers,
      coalesce(array_agg(value), '{}') AS answers,
      coalesce(array_agg(swapped), '{}') AS swapped,
      coalesce(array_agg(elapsed_ms), '{}') AS elapsed_ms,
      coalesce(array_agg(option_place), '{}') AS positions,
      coalesce(array_agg(prompt_version), '{}') AS prompt_versions
    FROM
      (
        SELECT
          worker_id,
          value,
          swapped,
          elapsed_ms,
          CASE
            WHEN $3 THEN option_place
          END AS option_place,
          prompt_version
        FROM exported_answers
        WHERE task_id = t.id
        ORDER BY slot
      ) a
  ) given
ORDER BY t.id;
