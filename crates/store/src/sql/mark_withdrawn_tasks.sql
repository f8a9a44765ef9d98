-- $1: the study. Returns the tasks that changed.
WITH
  gone AS (
    SELECT
      ARRAY(SELECT id FROM images WHERE study_id = $1 AND withdrawn) AS images,
      ARRAY(SELECT id FROM attributes WHERE study_id = $1 AND retired) AS attributes
  )
UPDATE tasks t
SET withdrawn = NOT withdrawn
FROM gone
WHERE
  study_id = $1
  AND withdrawn <> (
    ARRAY[left_image, right_image] && gone.images
    OR ARRAY[attribute_id, second_attribute_id] && gone.attributes
    OR (
      category IS NOT NULL
      AND (SELECT m.images && gone.images OR cardinality(m.images) = 0 FROM montages m WHERE m.task_id = t.id)
    )
  )
RETURNING id;
