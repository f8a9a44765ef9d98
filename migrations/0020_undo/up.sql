-- An import or a sampling, with what it takes to undo it. It added those of its study's tasks and imported
-- answers whose ids lie above `_after`, up to `_until`. `replaced` has the small values that it overwrote.
CREATE TABLE undoable_changes (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  study_id bigint NOT NULL REFERENCES studies,
  -- Null only until the change's own transaction has logged it.
  log_id bigint UNIQUE REFERENCES audit_log,
  tasks_after bigint NOT NULL DEFAULT 0,
  tasks_until bigint NOT NULL DEFAULT 0,
  answers_after bigint NOT NULL DEFAULT 0,
  answers_until bigint NOT NULL DEFAULT 0,
  replaced jsonb NOT NULL DEFAULT '{}',
  undone_at timestamptz
);

CREATE INDEX undoable_changes_by_study ON undoable_changes (study_id, id);

-- The numbers that an import overwrote. Null where there were none.
CREATE TABLE replaced_features (
  image_id bigint NOT NULL REFERENCES images
    ON DELETE CASCADE,
  change_id bigint NOT NULL REFERENCES undoable_changes
    ON DELETE CASCADE,
  vector double precision[],
  PRIMARY KEY (image_id, change_id)
);

CREATE TABLE replaced_scores (
  image_id bigint NOT NULL REFERENCES images
    ON DELETE CASCADE,
  attribute_id bigint NOT NULL REFERENCES attributes
    ON DELETE CASCADE,
  change_id bigint NOT NULL REFERENCES undoable_changes
    ON DELETE CASCADE,
  score double precision,
  PRIMARY KEY (image_id, attribute_id, change_id)
);

CREATE INDEX replaced_features_by_change ON replaced_features (change_id);
CREATE INDEX replaced_scores_by_change ON replaced_scores (change_id);

-- Abandoned batches from which a lead has removed unanswered tasks. That does not make them finished.
CREATE TABLE shortened_assignments (
  assignment_id bigint PRIMARY KEY REFERENCES assignments
    ON DELETE CASCADE
);

-- Deleting a row looks for the rows that refer to it, which without these reads a whole table each time.
CREATE INDEX showings_by_task ON showings (task_id);
CREATE INDEX reports_by_task ON reports (task_id);
CREATE INDEX tasks_by_left_image ON tasks (left_image);
CREATE INDEX tasks_by_right_image ON tasks (right_image);

-- With the worker first, this index also finds an assignment's places.
DROP INDEX one_place_per_worker;
CREATE UNIQUE INDEX one_place_per_worker ON places (worker_id, task_id) WHERE worker_id IS NOT NULL;
