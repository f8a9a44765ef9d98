-- A foreign key costs a query for each row, which would be most of a large import's time. So an
-- answer's worker, and a place's task and answer, are held by triggers that check a statement's
-- rows at once, and by never deleting what they point to.
CREATE TRIGGER tasks_are_kept BEFORE DELETE ON tasks
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change('a task is never deleted');
CREATE TRIGGER workers_are_kept BEFORE DELETE ON workers
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change('a worker is never deleted');

CREATE FUNCTION check_references() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    IF TG_TABLE_NAME = 'answers' THEN
        IF EXISTS (SELECT FROM (SELECT DISTINCT worker_id FROM added) a
                   WHERE (SELECT w.erased_at IS NULL FROM workers w WHERE w.id = a.worker_id)
                         IS NOT TRUE) THEN
            RAISE foreign_key_violation USING MESSAGE = 'an answer must have a worker';
        END IF;
    ELSIF EXISTS (SELECT FROM added p
                  WHERE CASE WHEN p.answer_id IS NULL
                             THEN (SELECT true FROM tasks t WHERE t.id = p.task_id)
                             ELSE (SELECT (a.task_id, a.worker_id) = (p.task_id, p.worker_id)
                                   FROM answers a WHERE a.id = p.answer_id) END IS NOT TRUE) THEN
        RAISE foreign_key_violation USING MESSAGE = 'a place must match its task and its answer';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER answers_have_workers AFTER INSERT ON answers REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION check_references();
CREATE TRIGGER new_places_match AFTER INSERT ON places REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION check_references();

CREATE FUNCTION check_seat() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM answers
                   WHERE (task_id, worker_id, id) = (NEW.task_id, NEW.worker_id, NEW.answer_id)) THEN
        RAISE foreign_key_violation USING MESSAGE = 'a place must match its task and its answer';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER changed_places_match AFTER UPDATE OF worker_id, answer_id ON places
    FOR EACH ROW WHEN (NEW.answer_id IS NOT NULL) EXECUTE FUNCTION check_seat();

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
