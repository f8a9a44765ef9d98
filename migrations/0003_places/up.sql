-- Everything that moves a place. These are functions so that a vote is one round trip.
--
-- Locks are taken in this order: assignment, worker, tasks by id, places.
-- Sequential scans are off because a plan made while a table was still empty would be kept.

-- Whether a task's counted answers already satisfy its early-stopping rule.
CREATE FUNCTION may_stop(task tasks) RETURNS boolean LANGUAGE sql STABLE AS $$
    WITH tally AS (
        SELECT count(*) AS votes, row_number() OVER (ORDER BY count(*) DESC) AS rank
        FROM counted_answers WHERE task_id = task.id GROUP BY value
    ), standing AS (
        SELECT coalesce(sum(CASE rank WHEN 1 THEN votes WHEN 2 THEN -votes END), 0) AS lead,
               task.judges - coalesce(sum(votes), 0) AS to_come
        FROM tally
    )
    SELECT lead > to_come OR (task.stop_rule = 'lead-of-two' AND lead >= 2) FROM standing
$$;

-- Brings the tasks' places into line with the log, whatever happened to them: an expiry, a late
-- answer, a report, an import, an exclusion or its undoing. Safe to repeat.
CREATE FUNCTION settle(task_ids bigint[]) RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off AS $$
BEGIN
    PERFORM FROM tasks WHERE id = ANY (task_ids) ORDER BY id FOR NO KEY UPDATE;
    -- Waits for leases in flight, so that what is free below stays free.
    PERFORM FROM places WHERE task_id = ANY (task_ids) AND worker_id IS NULL FOR UPDATE;

    UPDATE places p SET worker_id = NULL, assignment_id = NULL, answer_id = NULL, value = NULL, swapped = NULL, elapsed_ms = NULL
    WHERE p.task_id = ANY (task_ids) AND p.worker_id IS NOT NULL AND (
        (SELECT w.excluded_at IS NOT NULL FROM workers w WHERE w.id = p.worker_id)
        OR (SELECT true FROM rejected_answers r WHERE r.answer_id = p.answer_id)
        OR p.assignment_id IS NOT NULL AND (
            (SELECT a.released FROM assignments a WHERE a.id = p.assignment_id)
            OR (SELECT count(*) > 0 FROM reports r
                WHERE r.task_id = p.task_id AND r.worker_id = p.worker_id)));

    -- Start again from exactly `judges` places. The extra ones' answers are seated again below.
    DELETE FROM places p
    WHERE p.task_id = ANY (task_ids) AND p.slot > (SELECT judges FROM tasks WHERE id = p.task_id);
    INSERT INTO places (task_id, slot, study_id, question, turn)
    SELECT t.id, wanted, t.study_id, t.question, t.id
    FROM tasks t, LATERAL (SELECT generate_series(1, t.judges)
                           EXCEPT SELECT slot FROM places WHERE task_id = t.id) missing (wanted)
    WHERE t.id = ANY (task_ids);

    -- Imported answers go first, as they count in any case.
    WITH waiting AS MATERIALIZED (
        SELECT task_id, worker_id, id, value, swapped, elapsed_ms,
               row_number() OVER (PARTITION BY task_id ORDER BY assignment_id IS NULL DESC, id) AS n
        FROM spare_answers WHERE task_id = ANY (task_ids)
    ), seats AS MATERIALIZED (
        SELECT w.*, (SELECT slot FROM places WHERE task_id = w.task_id AND worker_id IS NULL
                     ORDER BY slot OFFSET w.n - 1 LIMIT 1) AS slot
        FROM waiting w
    )
    UPDATE places p SET worker_id = s.worker_id, answer_id = s.id, value = s.value, swapped = s.swapped, elapsed_ms = s.elapsed_ms
    FROM seats s WHERE p.task_id = s.task_id AND p.slot = s.slot;

    INSERT INTO places (task_id, slot, study_id, question, turn, worker_id, answer_id, value, elapsed_ms)
    SELECT t.id, t.judges + row_number() OVER (PARTITION BY t.id ORDER BY a.id),
           t.study_id, t.question, t.id, a.worker_id, a.id, a.value, a.elapsed_ms
    FROM spare_answers a JOIN tasks t ON t.id = a.task_id
    WHERE a.task_id = ANY (task_ids) AND a.assignment_id IS NULL;

    DELETE FROM places p
    WHERE p.task_id = ANY (task_ids) AND p.worker_id IS NULL
      AND (SELECT t.withdrawn OR CASE WHEN t.stop_rule IS NOT NULL THEN may_stop(t) END
           FROM tasks t WHERE t.id = p.task_id);

    -- Leasing in order finishes started tasks first by itself, except for those that come through
    -- here. They move to the front.
    UPDATE places p SET turn = task_id - (1::bigint << 62)
    WHERE p.task_id = ANY (task_ids) AND p.worker_id IS NULL AND p.turn > 0
      AND (SELECT count(answer_id) > 0 FROM places WHERE task_id = p.task_id);
END $$;

-- Ends the leases that have run out, or had no first answer in time. Returns how many there were.
CREATE FUNCTION release_expired() RETURNS integer LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    expired bigint[];
BEGIN
    -- Every lease asks, and mostly there is nothing to do.
    IF NOT EXISTS (SELECT FROM assignments WHERE first_answer_by <= now() AND NOT released)
       AND NOT EXISTS (SELECT FROM assignments WHERE expires_at <= now() AND NOT released) THEN
        RETURN 0;
    END IF;
    UPDATE assignments a SET first_answer_by = NULL, expires_at = CASE
        WHEN (SELECT true FROM answers WHERE assignment_id = a.id LIMIT 1) THEN expires_at
        ELSE least(expires_at, first_answer_by) END
    WHERE id = ANY (ARRAY(SELECT id FROM assignments WHERE first_answer_by <= now() AND NOT released
                          FOR NO KEY UPDATE SKIP LOCKED));
    expired := ARRAY(SELECT id FROM assignments WHERE expires_at <= now() AND NOT released
                     FOR NO KEY UPDATE SKIP LOCKED);
    IF cardinality(expired) > 0 THEN
        UPDATE assignments SET released = true WHERE id = ANY (expired);
        PERFORM settle(ARRAY(SELECT task_id FROM showings
                             WHERE assignment_id = ANY (expired) AND role = 'work'));
    END IF;
    RETURN cardinality(expired);
END $$;

-- Finds or adds a worker and their assignment, which it returns locked.
CREATE FUNCTION enrol(study bigint, link bigint, scope text, name text, kind text, assignment text, return_to text)
RETURNS assignments LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    worker bigint;
    enrolled assignments;
BEGIN
    LOOP
        -- The lock waits for an erasure, after which this is someone new.
        SELECT id INTO worker FROM workers WHERE (study_id, platform, external_id) = (study, scope, name) FOR KEY SHARE;
        EXIT WHEN FOUND;
        INSERT INTO workers (study_id, platform, external_id, source) VALUES (study, scope, name, kind)
        ON CONFLICT (study_id, platform, external_id) DO NOTHING RETURNING id INTO worker;
        EXIT WHEN FOUND;
    END LOOP;
    INSERT INTO assignments (link_id, worker_id, external_id, return_url) VALUES (link, worker, assignment, return_to)
    ON CONFLICT (worker_id, link_id, external_id) DO UPDATE SET return_url = return_to
    RETURNING * INTO enrolled;
    RETURN enrolled;
END $$;

-- Leases up to `wanted` places, all of one question, on tasks that are new to the worker.
-- The caller holds the locks on the assignment and the worker.
CREATE FUNCTION claim_places(study bigint, questions text[], worker bigint, assignment bigint, wanted integer)
RETURNS SETOF bigint LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    kind text;
    first_turn bigint;
BEGIN
    FOR kind, first_turn IN
        SELECT q, first.turn FROM unnest(questions) q, LATERAL (
            SELECT turn FROM places WHERE study_id = study AND question = q AND worker_id IS NULL ORDER BY turn LIMIT 1) first
        ORDER BY first.turn
    LOOP
        -- Each step locks one free place, on the next task that has one.
        RETURN QUERY
        WITH RECURSIVE claimed (n, place, turn) AS (
            SELECT 0, NULL::tid, first_turn - 1
            UNION ALL
            SELECT n + 1, next.* FROM claimed, LATERAL (
                SELECT p.ctid, p.turn FROM places p
                WHERE p.study_id = study AND p.question = kind AND p.worker_id IS NULL AND p.turn > claimed.turn
                    AND (SELECT true FROM places mine WHERE mine.task_id = p.task_id AND mine.worker_id = worker) IS NULL
                    AND p.task_id <> ALL (ARRAY(SELECT task_id FROM reports WHERE worker_id = worker))
                ORDER BY p.turn LIMIT 1 FOR UPDATE OF p SKIP LOCKED) next
            WHERE n < wanted
        )
        UPDATE places p SET worker_id = worker, assignment_id = assignment FROM claimed c
        WHERE p.ctid = c.place RETURNING p.task_id;
        EXIT WHEN FOUND;
    END LOOP;
END $$;

-- Logs an answer and, where it can count, gives it its place. Returns what happened.
CREATE FUNCTION record_answer(bearer text, at_position integer, choice text, new_seq integer,
                              elapsed integer)
RETURNS text LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    assignment record;
    shown showings;
    earlier record;
    stored text := choice;
    stops_early boolean;
    answer answers;
BEGIN
    SELECT id, worker_id, finished_at INTO assignment FROM assignments WHERE token = bearer
    FOR NO KEY UPDATE;
    IF NOT FOUND THEN RETURN 'unknown_token'; END IF;

    SELECT * INTO shown FROM showings WHERE assignment_id = assignment.id AND position = at_position;
    IF NOT FOUND THEN RETURN 'unknown_task'; END IF;
    IF cardinality(shown.options) > 0 THEN
        stored := (coalesce(shown.meanings, shown.options))[array_position(shown.options, choice)];
        IF stored IS NULL THEN RETURN 'not_an_option'; END IF;
    END IF;

    SELECT id, seq INTO earlier FROM answers
    WHERE assignment_id = assignment.id AND position = at_position ORDER BY seq DESC LIMIT 1;
    IF earlier.seq >= new_seq THEN RETURN 'saved'; END IF;
    IF assignment.finished_at IS NOT NULL THEN RETURN 'finished'; END IF;

    INSERT INTO answers (task_id, worker_id, value, role, swapped, assignment_id, position, option_place,
                         seq, elapsed_ms)
    VALUES (shown.task_id, assignment.worker_id, stored, shown.role, shown.swapped, assignment.id,
            at_position, array_position(shown.options, choice) - 1, new_seq, elapsed)
    RETURNING * INTO answer;
    IF shown.role <> 'work' THEN RETURN 'saved'; END IF;

    SELECT stop_rule IS NOT NULL INTO stops_early FROM tasks WHERE id = shown.task_id;
    IF NOT stops_early THEN
        IF seat_answer(answer, earlier.id) THEN
            RETURN 'saved';
        END IF;
    END IF;

    -- The worker's lock keeps an exclusion or a new lease from overlooking this answer.
    PERFORM FROM workers WHERE id = assignment.worker_id FOR SHARE;
    PERFORM FROM tasks WHERE id = shown.task_id FOR NO KEY UPDATE;
    PERFORM seat_answer(answer, earlier.id);
    PERFORM settle(ARRAY[shown.task_id]);
    RETURN 'saved';
END $$;

-- Puts an answer on the place that its worker leased, or that holds the answer it replaces.
CREATE FUNCTION seat_answer(answer answers, replaced bigint)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    UPDATE places SET assignment_id = NULL, answer_id = answer.id, value = answer.value, swapped = answer.swapped,
                      elapsed_ms = answer.elapsed_ms
    WHERE task_id = answer.task_id AND worker_id = answer.worker_id AND (answer_id IS NULL OR answer_id = replaced);
    RETURN FOUND;
END $$;

-- The usual case of `record_answer`, for many workers in one commit: a first answer on a place that
-- is still leased. It fails sooner than keep them all waiting for a lock. Returns the indexes, from 1,
-- of the answers that it saved.
CREATE FUNCTION record_leased_answers(bearers text[], positions integer[], choices text[], seqs integer[], times integer[])
RETURNS SETOF bigint LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan SET join_collapse_limit = 1 SET lock_timeout = '100ms' AS $$
BEGIN
    RETURN QUERY
    WITH ready AS MATERIALIZED (
        SELECT sent.n, sent.seq, sent.elapsed_ms, s.assignment_id, s.position, s.swapped, s.task_id, a.worker_id,
               (coalesce(s.meanings, s.options))[array_position(s.options, sent.choice)] AS value,
               array_position(s.options, sent.choice) - 1 AS option_place
        FROM unnest(bearers, positions, choices, seqs, times) WITH ORDINALITY AS sent (bearer, at_position, choice, seq, elapsed_ms, n),
            LATERAL (SELECT id, worker_id FROM assignments WHERE token = sent.bearer AND finished_at IS NULL
                     FOR NO KEY UPDATE SKIP LOCKED) a,
            LATERAL (SELECT * FROM showings WHERE assignment_id = a.id AND position = sent.at_position
                         AND role = 'work' AND sent.choice = ANY (options) OFFSET 0) s
        WHERE (SELECT stop_rule IS NULL FROM tasks WHERE id = s.task_id)
    ), seated AS (
        -- Of two answers to one showing, only one is seated here.
        UPDATE places p SET assignment_id = NULL, answer_id = nextval('answers_id_seq'),
                            value = r.value, swapped = r.swapped, elapsed_ms = r.elapsed_ms
        FROM ready r WHERE p.task_id = r.task_id AND p.worker_id = r.worker_id AND p.assignment_id = r.assignment_id
        RETURNING p.answer_id, r.*
    ), logged AS (
        INSERT INTO answers (id, task_id, worker_id, value, swapped, assignment_id, position, option_place, seq, elapsed_ms)
        OVERRIDING SYSTEM VALUE
        SELECT answer_id, task_id, worker_id, value, swapped, assignment_id, position, option_place, seq, elapsed_ms FROM seated
    )
    SELECT n FROM seated;
END $$;
