-- $1: the study. $2: the question. $3: the tasks, as JSON, since a study may get millions.
INSERT INTO tasks
  (
    study_id,
    question,
    left_image,
    right_image,
    attribute_id,
    second_attribute_id,
    category,
    detail,
    options,
    judges,
    withdrawn
  )
SELECT $1, $2, left_image, right_image, attribute_id, second_attribute_id, category, detail, options, judges, withdrawn
FROM jsonb_populate_recordset(NULL::tasks, $3)
ON CONFLICT DO NOTHING
RETURNING id;
