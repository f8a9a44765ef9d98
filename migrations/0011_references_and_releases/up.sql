-- A foreign key costs a query and a row lock for each row, which would be most of an import's time
-- and much of a vote's. So the references of tasks, showings, answers and places are held by triggers
-- that check a statement's rows at once, and by never deleting what they point to.
DO $$
DECLARE
    kept text;
BEGIN
    FOREACH kept IN ARRAY '{studies, images, attributes, tasks, workers, assignments, showings}'::text[] LOOP
        EXECUTE format('CREATE TRIGGER %I BEFORE DELETE ON %I FOR EACH STATEMENT EXECUTE FUNCTION refuse_change(%L)',
                       kept || '_are_kept', kept, kept || ' are never deleted');
    END LOOP;
END $$;
CREATE TRIGGER subjects_stay AFTER UPDATE OF study_id, left_image, right_image, attribute_id, second_attribute_id ON tasks
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change('a task cannot change its subject');
CREATE TRIGGER showings_stay BEFORE UPDATE ON showings
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change('a showing cannot change');

CREATE FUNCTION check_task_references() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF EXISTS (SELECT FROM (SELECT DISTINCT study_id FROM added) t WHERE (SELECT true FROM studies WHERE id = t.study_id) IS NULL)
    OR EXISTS (SELECT FROM (SELECT study_id, left_image FROM added UNION SELECT study_id, right_image FROM added) t (study, image)
               WHERE image IS NOT NULL AND (SELECT study_id FROM images WHERE id = image) IS DISTINCT FROM study)
    OR EXISTS (SELECT FROM (SELECT study_id, attribute_id FROM added UNION SELECT study_id, second_attribute_id FROM added) t (study, attribute)
               WHERE attribute IS NOT NULL AND (SELECT study_id FROM attributes WHERE id = attribute) IS DISTINCT FROM study) THEN
        RAISE foreign_key_violation USING MESSAGE = 'a task must be about its study''s images and attributes';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER tasks_have_subjects AFTER INSERT ON tasks REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION check_task_references();

CREATE FUNCTION check_showing_references() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF EXISTS (SELECT FROM (SELECT DISTINCT assignment_id FROM added) s
               WHERE (SELECT true FROM assignments WHERE id = s.assignment_id) IS NULL)
    OR EXISTS (SELECT FROM added s WHERE (SELECT true FROM tasks WHERE id = s.task_id) IS NULL) THEN
        RAISE foreign_key_violation USING MESSAGE = 'a showing must have an assignment and a task';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER showings_have_tasks AFTER INSERT ON showings REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION check_showing_references();

CREATE FUNCTION check_answer_references() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF EXISTS (SELECT FROM (SELECT DISTINCT worker_id, assignment_id, position FROM added) a
               WHERE (SELECT erased_at IS NULL FROM workers WHERE id = a.worker_id) IS NOT TRUE
                  OR a.assignment_id IS NOT NULL
                     AND (SELECT true FROM showings WHERE assignment_id = a.assignment_id AND position = a.position) IS NULL) THEN
        RAISE foreign_key_violation USING MESSAGE = 'an answer must have a worker, and a showing unless it is imported';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER answers_have_workers AFTER INSERT ON answers REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION check_answer_references();

-- That a place has a task is held by `check_places`.
CREATE FUNCTION check_place_references() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off SET enable_nestloop = off SET jit = off AS $$
DECLARE
    answered bigint;
    leased bigint;
    first bigint;
    last bigint;
    is_wrong boolean := false;
BEGIN
    SELECT count(answer_id), count(assignment_id), min(answer_id), max(answer_id) INTO answered, leased, first, last FROM added;
    -- An import's answers lie together, and reading them in a row is much quicker than finding each.
    IF answered > 1000 AND last - first < 2 * answered THEN
        is_wrong := answered > (
            SELECT count(*) FROM added p JOIN (SELECT * FROM answers WHERE id BETWEEN first AND last OFFSET 0) a ON a.id = p.answer_id
            WHERE (a.task_id, a.worker_id, a.value, a.swapped, a.elapsed_ms)
                  IS NOT DISTINCT FROM (p.task_id, p.worker_id, p.value, p.swapped, p.elapsed_ms));
    ELSIF answered > 0 THEN
        is_wrong := EXISTS (SELECT FROM added p WHERE p.answer_id IS NOT NULL AND (
            SELECT (a.task_id, a.worker_id, a.value, a.swapped, a.elapsed_ms)
                   IS NOT DISTINCT FROM (p.task_id, p.worker_id, p.value, p.swapped, p.elapsed_ms)
            FROM answers a WHERE a.id = p.answer_id) IS NOT TRUE);
    END IF;
    IF leased > 0 AND NOT is_wrong THEN
        is_wrong := EXISTS (SELECT FROM (SELECT DISTINCT assignment_id, worker_id FROM added WHERE assignment_id IS NOT NULL) p
                            WHERE (SELECT worker_id FROM assignments WHERE id = p.assignment_id) IS DISTINCT FROM p.worker_id);
    END IF;
    IF is_wrong THEN
        RAISE foreign_key_violation USING MESSAGE = 'a place must match its answer or its lease';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER new_places_match AFTER INSERT ON places REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION check_place_references();
CREATE TRIGGER changed_places_match AFTER UPDATE ON places REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION check_place_references();

-- What is left of an erased worker is a pseudonym, so that an old export cannot bring them back.
ALTER TABLE workers ADD erased_at timestamptz,
    ADD CONSTRAINT erased_workers_stay_out CHECK (erased_at IS NULL OR excluded_at IS NOT NULL);

-- Erasure is the one exception to the log being append-only.
CREATE FUNCTION check_erasure() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM removed a
               WHERE (SELECT w.erased_at IS NULL FROM workers w WHERE w.id = a.worker_id)
                  OR (SELECT true FROM places p WHERE p.task_id = a.task_id AND p.answer_id = a.id)) THEN
        RAISE check_violation USING MESSAGE = 'answers are append-only';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER only_erasure_deletes AFTER DELETE ON answers REFERENCING OLD TABLE AS removed
    FOR EACH STATEMENT EXECUTE FUNCTION check_erasure();

-- `folder` names its files in the blob store. `checksum` is its manifest's, which lists the others'.
CREATE TABLE releases (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study_id     bigint NOT NULL REFERENCES studies,
    name         text NOT NULL,
    folder       text NOT NULL UNIQUE,
    checksum     text NOT NULL,
    answers      bigint NOT NULL,
    bytes        bigint NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    withdrawn_at timestamptz,
    UNIQUE (study_id, name)
);

-- Whose answers each release holds.
CREATE TABLE release_workers (
    worker_id  bigint NOT NULL REFERENCES workers,
    release_id bigint NOT NULL REFERENCES releases,
    PRIMARY KEY (worker_id, release_id)
);
