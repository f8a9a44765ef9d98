-- From here on, functions and triggers are defined in the store's `replaceable_schema`. This is its checksum.
CREATE TABLE replaceable_schema (checksum text PRIMARY KEY);

-- Foreign keys take over from the triggers that stood in for them.
DROP FUNCTION check_task_references, check_showing_references, check_answer_references, check_place_references CASCADE;
DROP TRIGGER studies_are_kept ON studies;
DROP TRIGGER images_are_kept ON images;
DROP TRIGGER attributes_are_kept ON attributes;
DROP TRIGGER tasks_are_kept ON tasks;
DROP TRIGGER workers_are_kept ON workers;
DROP TRIGGER assignments_are_kept ON assignments;
DROP TRIGGER showings_are_kept ON showings;

-- A task is about its own study's images and attributes.
ALTER TABLE images ADD UNIQUE (id, study_id);
ALTER TABLE attributes ADD UNIQUE (id, study_id);
ALTER TABLE tasks
ADD FOREIGN KEY (study_id) REFERENCES studies,
ADD FOREIGN KEY (left_image, study_id) REFERENCES images (id, study_id),
ADD FOREIGN KEY (right_image, study_id) REFERENCES images (id, study_id),
ADD FOREIGN KEY (attribute_id, study_id) REFERENCES attributes (id, study_id),
ADD FOREIGN KEY (second_attribute_id, study_id) REFERENCES attributes (id, study_id);

ALTER TABLE showings
ADD FOREIGN KEY (assignment_id) REFERENCES assignments,
ADD FOREIGN KEY (task_id) REFERENCES tasks;

ALTER TABLE answers
ADD FOREIGN KEY (task_id) REFERENCES tasks,
ADD FOREIGN KEY (worker_id) REFERENCES workers,
ADD FOREIGN KEY (assignment_id, position) REFERENCES showings;

-- A place holds its own worker's lease, or their answer to its own task.
DROP INDEX answers_by_task;
CREATE UNIQUE INDEX answers_by_task ON answers (task_id, worker_id, id);
ALTER TABLE assignments ADD UNIQUE (id, worker_id);
ALTER TABLE places
ADD FOREIGN KEY (task_id) REFERENCES tasks,
ADD FOREIGN KEY (assignment_id, worker_id) REFERENCES assignments (id, worker_id),
ADD FOREIGN KEY (task_id, worker_id, answer_id) REFERENCES answers (task_id, worker_id, id);
