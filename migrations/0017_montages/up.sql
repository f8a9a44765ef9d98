-- The images that a task about a category shows, in order. Like its options, they are frozen once anyone has seen it.
-- This is no column of `tasks`, since a running server of the first release reads that table with `*`.
CREATE TABLE montages (task_id bigint PRIMARY KEY REFERENCES tasks, images bigint[] NOT NULL);

-- Earlier releases chose them anew for each showing, so their tasks get those that they would show now.
INSERT INTO montages (task_id, images)
SELECT
  t.id,
  ARRAY(
    SELECT id
    FROM images i
    WHERE i.study_id = t.study_id AND i.category = t.category AND NOT i.withdrawn
    ORDER BY display, id
    LIMIT 9
  )
  FROM tasks t
  WHERE t.category IS NOT NULL;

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
