-- All that an export's tables may read. A test holds these views' columns to an allow-list.
CREATE VIEW exported_attributes AS
SELECT study_id, id, name, label, help, examples, retired FROM attributes;

CREATE VIEW exported_images AS
SELECT study_id, id, name, original, display, width, height, fold, group_name, category, withdrawn
FROM images;

CREATE VIEW exported_features AS SELECT image_id, vector FROM imported_features;

CREATE VIEW exported_scores AS SELECT image_id, attribute_id, score FROM imported_scores;

CREATE VIEW exported_workers AS SELECT study_id, id, pseudonym, source FROM workers;

CREATE VIEW exported_tasks AS
SELECT study_id, id, question, left_image, right_image, attribute_id, second_attribute_id, category,
       detail, judges
FROM tasks;

-- The rows of `counted_answers`, in a form that is found by task.
CREATE VIEW exported_answers AS
SELECT task_id, slot, worker_id, value, elapsed_ms, swapped FROM places WHERE answer_id IS NOT NULL;
