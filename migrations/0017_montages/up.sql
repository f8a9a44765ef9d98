-- The images that a task about a category shows, in order. Like `options`, it is frozen once anyone has seen the task.
-- Earlier releases chose it anew for each showing, so their tasks get the one that they would show now.
ALTER TABLE tasks ADD montage bigint[];
UPDATE tasks t
SET montage = ARRAY(
  SELECT id
  FROM images i
  WHERE i.study_id = t.study_id AND i.category = t.category AND NOT i.withdrawn
  ORDER BY display, id
  LIMIT 9
)
WHERE category IS NOT NULL;

-- `option_place` is a subquery so that only an export that reads it pays for it.
CREATE OR REPLACE VIEW exported_answers AS
  SELECT
    task_id,
    slot,
    worker_id,
    value,
    elapsed_ms,
    swapped,
    (SELECT option_place FROM answers WHERE id = answer_id) AS option_place
  FROM places
  WHERE answer_id IS NOT NULL;
