-- $1: the study. $2: the question.
-- $3 to $6: the answers' tasks, workers, values and slots. One with no slot gets no place here.
-- $7 to $9: the tasks that get free places, with how many they have answered and in all.
WITH
  given AS MATERIALIZED (
    SELECT nextval('answers_id_seq') AS id, task_id, worker_id, value, slot
    FROM unnest($3::bigint[], $4::bigint[], $5::text[], $6::int[]) AS given (task_id, worker_id, value, slot)
  ),
  logged AS (
    INSERT INTO answers (id, task_id, worker_id, value)
    OVERRIDING SYSTEM VALUE
    SELECT id, task_id, worker_id, value FROM given
  )
INSERT INTO places (study_id, question, task_id, slot, worker_id, answer_id, value, started)
SELECT $1::bigint, $2::text, task_id, slot, worker_id, id, value, true FROM given WHERE slot IS NOT NULL
UNION ALL
SELECT $1, $2, task_id, slot, NULL, NULL, NULL, answered > 0
FROM
  unnest($7::bigint[], $8::int[], $9::int[]) AS wanted (task_id, answered, total),
  generate_series(answered + 1, total) AS slot;
