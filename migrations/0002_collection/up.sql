-- One question about one item. `options` is frozen once anyone has seen the task, so a later change
-- of vocabulary cannot change what its answers meant. No options means that the answer is typed.
CREATE TABLE tasks (
    id                  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study_id            bigint NOT NULL,
    question            text NOT NULL,
    left_image          bigint,
    right_image         bigint,
    attribute_id        bigint,
    second_attribute_id bigint,
    category            text,
    detail              jsonb,
    options             text[] NOT NULL,
    judges              integer NOT NULL CHECK (judges >= 0),
    stop_rule           text CHECK (stop_rule IN ('decided', 'lead-of-two')),
    withdrawn           boolean NOT NULL DEFAULT false,
    CONSTRAINT pairs_are_unordered CHECK (left_image < right_image),
    CONSTRAINT attribute_pairs_are_unordered CHECK (attribute_id < second_attribute_id)
);
CREATE UNIQUE INDEX tasks_are_stored_once ON tasks (
    study_id, question, coalesce(left_image, 0), coalesce(right_image, 0), coalesce(attribute_id, 0),
    coalesce(second_attribute_id, 0), coalesce(category, ''), coalesce(md5(detail::text), '')
);

-- Tasks with known good answers. Workers get copies of them, which hold no place.
CREATE TABLE examples (
    task_id     bigint PRIMARY KEY REFERENCES tasks,
    study_id    bigint NOT NULL REFERENCES studies,
    purpose     text NOT NULL CHECK (purpose IN ('gold', 'practice')),
    accepted    text[] NOT NULL CHECK (cardinality(accepted) > 0),
    explanation text NOT NULL DEFAULT ''
);
CREATE INDEX examples_by_study ON examples (study_id, purpose);

CREATE TABLE links (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study_id   bigint NOT NULL REFERENCES studies,
    key        text NOT NULL UNIQUE DEFAULT replace(gen_random_uuid()::text, '-', ''),
    platform   text NOT NULL,
    question   text,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- A person within one study. The platform 'import' holds the workers named in imported files.
CREATE TABLE workers (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study_id         bigint NOT NULL REFERENCES studies,
    platform         text NOT NULL,
    external_id      text NOT NULL,
    pseudonym        text NOT NULL UNIQUE DEFAULT 'w-' || left(md5(gen_random_uuid()::text), 16),
    source           text NOT NULL DEFAULT 'human' CHECK (source IN ('human', 'simulated', 'model')),
    practised_at     timestamptz,
    failed_tries     integer NOT NULL DEFAULT 0,
    excluded_at      timestamptz,
    exclusion_reason text,
    created_at       timestamptz NOT NULL DEFAULT now(),
    UNIQUE (study_id, platform, external_id)
);

CREATE TABLE consents (
    worker_id bigint NOT NULL REFERENCES workers,
    version   integer NOT NULL,
    given_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (worker_id, version)
);

-- `expires_at` is set when tasks are leased; `released` once the lease has ended, either way.
CREATE TABLE assignments (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    link_id     bigint NOT NULL REFERENCES links,
    worker_id   bigint NOT NULL REFERENCES workers,
    external_id text,
    token       text NOT NULL UNIQUE DEFAULT replace(gen_random_uuid()::text, '-', ''),
    code        text NOT NULL DEFAULT upper(left(md5(gen_random_uuid()::text), 10)),
    return_url  text,
    created_at  timestamptz NOT NULL DEFAULT now(),
    leased_at   timestamptz,
    expires_at  timestamptz,
    -- The lease ends then, if there is still no answer.
    first_answer_by timestamptz,
    released    boolean NOT NULL DEFAULT false,
    finished_at timestamptz,
    outcome     text CHECK (outcome IN ('completed', 'no_work', 'no_consent', 'failed_check')),
    feedback    text,
    CHECK ((finished_at IS NULL) = (outcome IS NULL)),
    -- A platform may hand the same assignment id to the next worker.
    UNIQUE (worker_id, link_id, external_id)
);
CREATE INDEX open_leases ON assignments (expires_at) WHERE expires_at IS NOT NULL AND NOT released;
CREATE INDEX young_leases ON assignments (first_answer_by) WHERE first_answer_by IS NOT NULL AND NOT released;

-- A task as one worker was shown it. `options` is in the order shown, and `meanings` gives the
-- stored value of each where that differs, as "left" does when the sides were swapped.
-- `accepted` holds the stored values that pass a check.
CREATE TABLE showings (
    assignment_id bigint NOT NULL,
    position      integer NOT NULL,
    task_id       bigint NOT NULL,
    role          text NOT NULL CHECK (role IN ('work', 'gold', 'repeat', 'attention')),
    swapped       boolean NOT NULL,
    options       text[] NOT NULL,
    meanings      text[],
    accepted      text[],
    PRIMARY KEY (assignment_id, position)
);

-- The log. An imported answer has no showing. `value` is always in the task's own orientation, and
-- `option_place` is where it stood on the screen, from 0.
CREATE TABLE answers (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    task_id       bigint NOT NULL,
    worker_id     bigint NOT NULL,
    value         text NOT NULL,
    role          text NOT NULL DEFAULT 'work',
    swapped       boolean,
    assignment_id bigint,
    position      integer,
    option_place  integer,
    seq           integer NOT NULL DEFAULT 0,
    elapsed_ms    integer,
    created_at    timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT shown_or_imported CHECK (num_nulls(assignment_id, position, swapped) IN (0, 3))
);
CREATE INDEX answers_by_task ON answers (task_id, worker_id);
CREATE UNIQUE INDEX answers_by_showing ON answers (assignment_id, position, seq)
    WHERE assignment_id IS NOT NULL;
CREATE INDEX answers_by_worker ON answers (worker_id);

-- A task's slots: free, leased to an assignment, or answered. Free ones are leased by `turn`.
-- An answered one repeats its answer's `value`, `swapped` and `elapsed_ms`, so that counting needs no join.
CREATE TABLE places (
    task_id       bigint NOT NULL,
    slot          integer NOT NULL CHECK (slot >= 1),
    study_id      bigint NOT NULL,
    question      text NOT NULL,
    turn          bigint NOT NULL,
    worker_id     bigint,
    assignment_id bigint,
    answer_id     bigint,
    value         text,
    swapped       boolean,
    elapsed_ms    integer,
    PRIMARY KEY (task_id, slot),
    CONSTRAINT free_leased_or_answered
        CHECK (num_nonnulls(assignment_id, answer_id) = num_nonnulls(worker_id) AND (answer_id IS NULL) = (value IS NULL))
-- Every lease steps over the places taken since the last vacuum, however large the table is.
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE UNIQUE INDEX one_place_per_worker ON places (task_id, worker_id) WHERE worker_id IS NOT NULL;
CREATE INDEX free_places ON places (study_id, question, turn) WHERE worker_id IS NULL;
-- Nothing that an answer changes is indexed, so seating one writes no index. A lease's places are
-- found through its showings.

CREATE TABLE reports (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    assignment_id bigint NOT NULL,
    position      integer NOT NULL,
    task_id       bigint NOT NULL REFERENCES tasks,
    worker_id     bigint NOT NULL REFERENCES workers,
    image_id      bigint REFERENCES images,
    reason        text NOT NULL CHECK (reason IN ('broken', 'offensive')),
    created_at    timestamptz NOT NULL DEFAULT now(),
    resolved_at   timestamptz,
    FOREIGN KEY (assignment_id, position) REFERENCES showings,
    UNIQUE (assignment_id, position)
);
CREATE INDEX reports_by_worker ON reports (worker_id, task_id);

-- Answers whose work a platform rejected. They stay in the log, and get no place.
CREATE TABLE rejected_answers (answer_id bigint PRIMARY KEY REFERENCES answers ON DELETE CASCADE);

-- All statistics, models and exports read this: an answer counts while it holds a place.
-- The join is an outer one so that a query which needs nothing from it leaves it out.
CREATE VIEW counted_answers AS
SELECT p.study_id, p.question, p.answer_id AS id, p.task_id, p.worker_id, p.value, p.swapped, p.elapsed_ms,
       a.role, a.assignment_id, a.position, a.option_place, a.seq, a.created_at
FROM places p LEFT JOIN answers a ON a.id = p.answer_id
WHERE p.answer_id IS NOT NULL;

-- Each worker's newest answer to a task on which they hold no place, unless they are excluded.
-- Rejected answers are passed over.
CREATE VIEW spare_answers AS
SELECT w.study_id, a.*
FROM answers a JOIN workers w ON w.id = a.worker_id
WHERE a.role = 'work' AND w.excluded_at IS NULL
  AND NOT EXISTS (SELECT FROM places p WHERE p.task_id = a.task_id AND p.worker_id = a.worker_id)
  AND NOT EXISTS (SELECT FROM rejected_answers WHERE answer_id = a.id)
  AND NOT EXISTS (SELECT FROM answers newer
                  WHERE newer.task_id = a.task_id AND newer.worker_id = a.worker_id
                    AND newer.id > a.id AND newer.role = 'work'
                    AND NOT EXISTS (SELECT FROM rejected_answers WHERE answer_id = newer.id));

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = TG_ARGV[0];
END $$;

CREATE TRIGGER answers_are_a_log BEFORE UPDATE ON answers
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change('answers are append-only');
CREATE TRIGGER places_stay_put BEFORE UPDATE OF task_id, slot ON places
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change('a place cannot move');

-- The triggers below look at a whole statement's rows at once, so that bulk imports stay fast.
-- An import's tasks lie together and are alike, so those checks first try one pass over that stretch.
CREATE FUNCTION check_answers() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    many record;
BEGIN
    SELECT count(*) AS answers, min(task_id) AS first, max(task_id) AS last INTO many FROM added;
    IF many.answers > greatest(1000, many.last - many.first) THEN
        PERFORM FROM tasks WHERE id BETWEEN many.first AND many.last AND options @> ARRAY(SELECT DISTINCT value FROM added)
        HAVING count(*) > many.last - many.first;
        IF FOUND THEN RETURN NULL; END IF;
    END IF;
    IF EXISTS (SELECT FROM (SELECT task_id, array_agg(value) AS chosen FROM added GROUP BY task_id) a
               WHERE (SELECT cardinality(t.options) = 0 OR a.chosen <@ t.options FROM tasks t WHERE t.id = a.task_id) IS NOT TRUE) THEN
        RAISE check_violation USING MESSAGE = 'an answer must be among its task''s options';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER answers_are_options AFTER INSERT ON answers REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION check_answers();

CREATE FUNCTION add_places() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO places (task_id, slot, study_id, question, turn)
    SELECT t.id, slot, t.study_id, t.question, t.id FROM added t, generate_series(1, t.judges) slot;
    RETURN NULL;
END $$;
-- An import writes its new tasks' places itself, already answered.
CREATE TRIGGER tasks_have_places AFTER INSERT ON tasks REFERENCING NEW TABLE AS added FOR EACH STATEMENT
    WHEN (current_setting('prominent.importing', true) IS DISTINCT FROM 'on') EXECUTE FUNCTION add_places();

CREATE FUNCTION check_places() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    many record;
BEGIN
    SELECT count(*) AS places, min(task_id) AS first, max(task_id) AS last, max(slot) AS slots INTO many FROM added;
    IF many.places > greatest(1000, many.last - many.first) THEN
        PERFORM FROM tasks WHERE id BETWEEN many.first AND many.last AND judges >= many.slots
        HAVING count(*) > many.last - many.first;
        IF FOUND THEN RETURN NULL; END IF;
    END IF;
    IF NOT EXISTS (SELECT FROM (SELECT task_id, max(slot) AS last FROM added GROUP BY task_id) p
                   WHERE (p.last <= (SELECT t.judges FROM tasks t WHERE t.id = p.task_id)) IS NOT TRUE) THEN
        RETURN NULL;
    END IF;
    IF EXISTS (SELECT FROM added p WHERE (SELECT true FROM tasks t WHERE t.id = p.task_id) IS NULL) THEN
        RAISE foreign_key_violation USING MESSAGE = 'a place must have a task';
    END IF;
    IF EXISTS (SELECT FROM added p WHERE p.slot > (SELECT t.judges FROM tasks t WHERE t.id = p.task_id)
                 AND (SELECT a.assignment_id IS NULL FROM answers a WHERE a.id = p.answer_id)
                     IS NOT TRUE) THEN
        RAISE check_violation USING MESSAGE = 'only an imported answer may pass a task''s judges';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER places_are_limited AFTER INSERT ON places REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION check_places();
