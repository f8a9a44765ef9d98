-- Places are leased by task id, and each study has a collection lock.
--
-- Locks are taken in this order: the study's row (leads only), its collection lock, assignment,
-- worker, tasks by id, places.
-- Sequential scans are off because a plan made while a table was still empty would be kept.

-- `started` puts a free place ahead of the others. It orders the work, and nothing else rests on it.
-- `turn` is no longer read. It stays for servers of the release before, which may still be running.
ALTER TABLE places ADD started boolean NOT NULL DEFAULT false, ALTER turn SET DEFAULT 0;
DROP INDEX free_places;
UPDATE places SET started = true WHERE worker_id IS NULL AND turn < 0;
CREATE INDEX free_places ON places (study_id, question, started, task_id) WHERE worker_id IS NULL;

-- Until the transaction ends, no worker leases, answers or reports in the study, and no lease expires.
-- It shares the lock too, or its own `share_collection` would fail whenever another lead waited.
CREATE FUNCTION lock_collection(study bigint)
RETURNS void
LANGUAGE sql
AS $$
  SELECT pg_advisory_xact_lock(1, study::integer);
  SELECT pg_advisory_xact_lock_shared(1, study::integer);
$$;

-- The crowd's side of that lock. False, at once, while a lead holds it or waits for it.
CREATE FUNCTION share_collection(study bigint)
RETURNS boolean
LANGUAGE sql
AS $$
  SELECT pg_try_advisory_xact_lock_shared(1, study::integer)
$$;

CREATE FUNCTION study_of_token(bearer text)
RETURNS bigint
LANGUAGE plpgsql
STABLE
SET enable_seqscan = off
AS $$
BEGIN
  RETURN (
    SELECT l.study_id
    FROM
      assignments a
      JOIN links l ON l.id = a.link_id
    WHERE a.token = bearer
  );
END
$$;

CREATE OR REPLACE FUNCTION add_places()
RETURNS trigger
LANGUAGE plpgsql
AS $$
BEGIN
  INSERT INTO places (task_id, slot, study_id, question)
  SELECT t.id, slot, t.study_id, t.question
  FROM
    added t,
    generate_series(1, t.judges) slot;
  RETURN NULL;
END
$$;

-- Brings the tasks' places into line with the log, whatever happened to them: an expiry, a late
-- answer, a report, an import, an exclusion or its undoing. Safe to repeat.
CREATE OR REPLACE FUNCTION settle(task_ids bigint[])
RETURNS void
LANGUAGE plpgsql
SET enable_seqscan = off
SET jit = off
AS $$
BEGIN
  PERFORM FROM tasks WHERE id = ANY (task_ids) ORDER BY id FOR NO KEY UPDATE;
  -- Waits for leases in flight, so that what is free below stays free.
  PERFORM FROM places WHERE task_id = ANY (task_ids) AND worker_id IS NULL FOR UPDATE;

  UPDATE places p
  SET
    worker_id = NULL,
    assignment_id = NULL,
    answer_id = NULL,
    value = NULL,
    swapped = NULL,
    elapsed_ms = NULL
  WHERE
    p.task_id = ANY (task_ids)
    AND p.worker_id IS NOT NULL
    AND (
      (SELECT w.excluded_at IS NOT NULL FROM workers w WHERE w.id = p.worker_id)
      OR (SELECT true FROM rejected_answers r WHERE r.answer_id = p.answer_id)
      OR p.assignment_id IS NOT NULL
      AND (
        (SELECT a.released FROM assignments a WHERE a.id = p.assignment_id)
        OR (SELECT count(*) > 0 FROM reports r WHERE r.task_id = p.task_id AND r.worker_id = p.worker_id)
      )
    );

  -- Start again from exactly `judges` places. The extra ones' answers are seated again below.
  DELETE FROM places p
  WHERE p.task_id = ANY (task_ids) AND p.slot > (SELECT judges FROM tasks WHERE id = p.task_id);
  INSERT INTO places (task_id, slot, study_id, question)
  SELECT t.id, wanted, t.study_id, t.question
  FROM
    tasks t,
    LATERAL (
      SELECT generate_series(1, t.judges)
      EXCEPT
      SELECT slot FROM places WHERE task_id = t.id
    ) missing (wanted)
  WHERE t.id = ANY (task_ids);

  -- Imported answers go first, as they count in any case.
  WITH
    waiting AS MATERIALIZED (
      SELECT
        task_id,
        worker_id,
        id,
        value,
        swapped,
        elapsed_ms,
        row_number() OVER (
          PARTITION BY task_id
          ORDER BY assignment_id IS NULL DESC, id
        ) AS n
      FROM spare_answers
      WHERE task_id = ANY (task_ids)
    ),
    seats AS MATERIALIZED (
      SELECT
        w.*,
        (
          SELECT slot
          FROM places
          WHERE task_id = w.task_id AND worker_id IS NULL
          ORDER BY slot
          OFFSET w.n - 1
          LIMIT 1
        ) AS slot
      FROM waiting w
    )
  UPDATE places p
  SET
    worker_id = s.worker_id,
    answer_id = s.id,
    value = s.value,
    swapped = s.swapped,
    elapsed_ms = s.elapsed_ms
  FROM seats s
  WHERE p.task_id = s.task_id AND p.slot = s.slot;

  INSERT INTO places (task_id, slot, study_id, question, worker_id, answer_id, value, elapsed_ms)
  SELECT
    t.id,
    t.judges + row_number() OVER (
      PARTITION BY t.id
      ORDER BY a.id
    ),
    t.study_id,
    t.question,
    a.worker_id,
    a.id,
    a.value,
    a.elapsed_ms
  FROM
    spare_answers a
    JOIN tasks t ON t.id = a.task_id
  WHERE a.task_id = ANY (task_ids) AND a.assignment_id IS NULL;

  DELETE FROM places p
  WHERE
    p.task_id = ANY (task_ids)
    AND p.worker_id IS NULL
    AND (
      SELECT
        t.withdrawn
        OR CASE
          WHEN t.stop_rule IS NOT NULL THEN may_stop(t)
        END
      FROM tasks t
      WHERE t.id = p.task_id
    );

  -- Leasing by id finishes started tasks first by itself, except for those that come through here.
  UPDATE places p
  SET started = NOT started
  WHERE
    p.task_id = ANY (task_ids)
    AND p.worker_id IS NULL
    AND p.started <> (SELECT count(answer_id) > 0 FROM places WHERE task_id = p.task_id);
END
$$;

-- Ends the study's leases that have run out, or had no first answer in time. Returns how many
-- there were. It passes over what is locked, which the next call gets.
CREATE FUNCTION release_expired(study bigint)
RETURNS integer
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
  due bigint[];
  expired bigint[];
BEGIN
  due := ARRAY(SELECT id FROM due_leases WHERE study_id = study);
  IF cardinality(due) = 0 OR NOT share_collection(study) THEN
    RETURN 0;
  END IF;
  due := ARRAY(SELECT id FROM assignments WHERE id = ANY (due) AND NOT released FOR NO KEY UPDATE SKIP LOCKED);
  UPDATE assignments a
  SET
    first_answer_by = NULL,
    expires_at = CASE
      WHEN (SELECT true FROM answers WHERE assignment_id = a.id LIMIT 1) THEN expires_at
      ELSE least(expires_at, first_answer_by)
    END
  WHERE id = ANY (due) AND first_answer_by <= now();
  expired := ARRAY(SELECT id FROM assignments WHERE id = ANY (due) AND expires_at <= now());
  UPDATE assignments SET released = true WHERE id = ANY (expired);
  PERFORM settle(ARRAY(SELECT task_id FROM showings WHERE assignment_id = ANY (expired) AND role = 'work'));
  RETURN cardinality(expired);
END
$$;

-- Leases whose time, or whose time for a first answer, is up. One may be listed twice.
CREATE VIEW due_leases AS
  SELECT id, (SELECT study_id FROM links WHERE id = link_id) AS study_id
  FROM
    (
      SELECT id, link_id FROM assignments WHERE expires_at <= now() AND NOT released
      UNION ALL
      SELECT id, link_id FROM assignments WHERE first_answer_by <= now() AND NOT released
    ) due;

-- The same for every study.
CREATE OR REPLACE FUNCTION release_expired()
RETURNS integer
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
BEGIN
  RETURN (
    SELECT coalesce(sum(release_expired(study_id)), 0)
    FROM (SELECT DISTINCT study_id FROM due_leases ORDER BY study_id) studies
  );
END
$$;

-- Leases up to `wanted` places, all of one question, on tasks that are new to the worker.
-- The caller holds the locks on the assignment and the worker.
--
-- No task is taken twice: a walk goes through task ids upwards, and sees what earlier walks took.
CREATE OR REPLACE FUNCTION claim_places(
  study bigint,
  questions text[],
  worker bigint,
  assignment bigint,
  wanted integer
)
RETURNS SETOF bigint
LANGUAGE plpgsql
SET enable_seqscan = off
SET enable_bitmapscan = off
SET enable_hashjoin = off
SET enable_mergejoin = off
SET jit = off
SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    walk record;
    chosen text;
    taken integer;
BEGIN
    IF NOT share_collection(study) THEN RETURN; END IF;
    FOR walk IN
        SELECT q AS question, s AS started, first.task_id
        FROM unnest(questions) q, unnest(ARRAY[true, false]) s, LATERAL (
            SELECT task_id FROM places WHERE study_id = study AND question = q AND started = s AND worker_id IS NULL
            ORDER BY task_id LIMIT 1) first
        ORDER BY s DESC, first.task_id
    LOOP
        CONTINUE WHEN walk.question <> chosen;
        -- Each step locks one free place, on the next task that has one.
        RETURN QUERY
        WITH RECURSIVE claimed (n, place, task_id) AS (
            SELECT 0, NULL::tid, walk.task_id - 1
            UNION ALL
            SELECT n + 1, next.* FROM claimed, LATERAL (
                SELECT p.ctid, p.task_id FROM places p
                WHERE p.study_id = study AND p.question = walk.question AND p.started = walk.started
                  AND p.worker_id IS NULL AND p.task_id > claimed.task_id
                  AND (SELECT true FROM places mine WHERE mine.task_id = p.task_id AND mine.worker_id = worker) IS NULL
                  AND p.task_id <> ALL (ARRAY(SELECT task_id FROM reports WHERE worker_id = worker))
                ORDER BY p.task_id LIMIT 1 FOR UPDATE OF p SKIP LOCKED) next
            WHERE n < wanted
        )
        UPDATE places p SET worker_id = worker, assignment_id = assignment FROM claimed c
        WHERE p.ctid = c.place RETURNING p.task_id;
        GET DIAGNOSTICS taken = ROW_COUNT;
        wanted := wanted - taken;
        EXIT WHEN wanted = 0;
        IF taken > 0 THEN chosen := walk.question; END IF;
    END LOOP;
END $$;

-- Logs an answer and, where it can count, gives it its place. Returns what happened.
CREATE OR REPLACE FUNCTION record_answer(
  bearer text,
  at_position integer,
  choice text,
  new_seq integer,
  elapsed integer
)
RETURNS text
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
  assignment record;
  shown showings;
  earlier record;
  stored text := choice;
  answer answers;
BEGIN
  -- A caller that must not wait has called `share_collection` first.
  PERFORM pg_advisory_xact_lock_shared(1, study_of_token(bearer)::integer);
  SELECT id, worker_id, finished_at INTO assignment FROM assignments WHERE token = bearer FOR NO KEY UPDATE;
  IF NOT FOUND THEN
    RETURN 'unknown_token';
  END IF;

  SELECT * INTO shown FROM showings WHERE assignment_id = assignment.id AND position = at_position;
  IF NOT FOUND THEN
    RETURN 'unknown_task';
  END IF;
  IF cardinality(shown.options) > 0 THEN
    stored := (coalesce(shown.meanings, shown.options))[array_position(shown.options, choice)];
    IF stored IS NULL THEN
      RETURN 'not_an_option';
    END IF;
  END IF;

  SELECT id, seq
  INTO earlier
  FROM answers
  WHERE assignment_id = assignment.id AND position = at_position
  ORDER BY seq DESC
  LIMIT 1;
  IF earlier.seq >= new_seq THEN
    RETURN 'saved';
  END IF;
  IF assignment.finished_at IS NOT NULL THEN
    RETURN 'finished';
  END IF;

  INSERT INTO answers (task_id, worker_id, value, role, swapped, assignment_id, position, option_place, seq, elapsed_ms)
  VALUES
    (
      shown.task_id,
      assignment.worker_id,
      stored,
      shown.role,
      shown.swapped,
      assignment.id,
      at_position,
      array_position(shown.options, choice) - 1,
      new_seq,
      elapsed
    )
  RETURNING *
  INTO answer;
  IF shown.role <> 'work' THEN
    RETURN 'saved';
  END IF;

  -- The worker's lock keeps their next lease from overlooking this answer.
  PERFORM FROM workers WHERE id = assignment.worker_id FOR SHARE;
  PERFORM FROM tasks WHERE id = shown.task_id FOR NO KEY UPDATE;
  PERFORM seat_answer(answer, earlier.id);
  PERFORM settle(ARRAY[shown.task_id]);
  RETURN 'saved';
END
$$;

-- The usual case of `record_answer`, for many workers in one commit: a first answer on a place that
-- is still leased. It fails sooner than keep them all waiting for a lock. Returns the indexes, from 1,
-- of the answers that it saved.
CREATE OR REPLACE FUNCTION record_leased_answers(
  bearers text[],
  positions integer[],
  choices text[],
  seqs integer[],
  times integer[]
)
RETURNS SETOF bigint
LANGUAGE plpgsql
SET enable_seqscan = off
SET enable_bitmapscan = off
SET enable_hashjoin = off
SET enable_mergejoin = off
SET jit = off
SET plan_cache_mode = force_generic_plan
SET join_collapse_limit = 1
SET lock_timeout = '100ms'
AS $$
DECLARE
  shared_links bigint[];
BEGIN
  -- A statement of its own, so that the next one sees what a lead has just committed.
  shared_links := ARRAY(
    SELECT link
    FROM
      (
        SELECT DISTINCT (SELECT link_id FROM assignments WHERE token = bearer) AS link
        FROM unnest(bearers) bearer
        OFFSET 0
      ) used
    WHERE share_collection((SELECT study_id FROM links WHERE id = link))
  );
  RETURN QUERY WITH
      ready AS MATERIALIZED (
        SELECT
          sent.n,
          sent.seq,
          sent.elapsed_ms,
          s.assignment_id,
          s.position,
          s.swapped,
          s.task_id,
          a.worker_id,
          (coalesce(s.meanings, s.options))[array_position(s.options, sent.choice)] AS value,
          array_position(s.options, sent.choice) - 1 AS option_place
        FROM
          unnest(bearers, positions, choices, seqs, times) WITH ORDINALITY AS sent (
            bearer,
            at_position,
            choice,
            seq,
            elapsed_ms,
            n
          ),
          LATERAL (
            SELECT id, worker_id
            FROM assignments
            WHERE token = sent.bearer AND finished_at IS NULL AND array_position(shared_links, link_id) > 0
            FOR NO KEY UPDATE SKIP LOCKED
          ) a,
          LATERAL (
            SELECT *
            FROM showings
            WHERE assignment_id = a.id AND position = sent.at_position AND role = 'work' AND sent.choice = ANY (options)
            OFFSET 0
          ) s
        WHERE (SELECT stop_rule IS NULL FROM tasks WHERE id = s.task_id)
      ),
      seated AS (
        -- Of two answers to one showing, only one is seated here.
        UPDATE places p
        SET
          assignment_id = NULL,
          answer_id = nextval('answers_id_seq'),
          value = r.value,
          swapped = r.swapped,
          elapsed_ms = r.elapsed_ms
        FROM ready r
        WHERE p.task_id = r.task_id AND p.worker_id = r.worker_id AND p.assignment_id = r.assignment_id
        RETURNING p.answer_id, r.*
      ),
      logged AS (
        INSERT INTO answers
          (id, task_id, worker_id, value, swapped, assignment_id, position, option_place, seq, elapsed_ms)
        OVERRIDING SYSTEM VALUE
        SELECT answer_id, task_id, worker_id, value, swapped, assignment_id, position, option_place, seq, elapsed_ms
        FROM seated
      )
    SELECT n
    FROM seated;
END
$$;

-- The release before could lease a place without showing its task, and then never free it. It could
-- also leave a task short of places, if early stopping was turned off while workers answered.
DO $$
DECLARE
    unshown bigint[];
BEGIN
    WITH freed AS (
        UPDATE places p SET worker_id = NULL, assignment_id = NULL
        WHERE p.assignment_id IS NOT NULL
          AND NOT EXISTS (SELECT FROM showings s
                          WHERE s.assignment_id = p.assignment_id AND s.task_id = p.task_id AND s.role = 'work')
        RETURNING task_id)
    SELECT array_agg(task_id) INTO unshown FROM freed;
    PERFORM settle(unshown || ARRAY(
        SELECT t.id FROM tasks t LEFT JOIN places p ON p.task_id = t.id
        WHERE NOT t.withdrawn AND t.stop_rule IS NULL GROUP BY t.id HAVING count(p.slot) < t.judges));
END $$;
