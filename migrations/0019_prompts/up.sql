-- Each wording of a question that a worker was given, with the study's noun filled in.
CREATE TABLE prompts (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  study_id bigint NOT NULL REFERENCES studies,
  question text NOT NULL,
  version integer NOT NULL,
  text text NOT NULL,
  first_shown_at timestamptz NOT NULL DEFAULT now(),
  UNIQUE (study_id, question, version)
);

CREATE UNIQUE INDEX prompts_are_stored_once ON prompts (study_id, question, md5(text));

-- A batch asks one question, and keeps the wording that it was leased with.
CREATE TABLE assignment_prompts (
  assignment_id bigint PRIMARY KEY REFERENCES assignments
    ON DELETE CASCADE,
  prompt_id bigint NOT NULL REFERENCES prompts
);

-- Earlier releases had one wording of each question. Where that has the noun in it, it is known
-- only for the batches since the noun was last changed.
CREATE TABLE earlier_prompts AS
  SELECT
    a.id AS assignment_id,
    a.leased_at,
    t.study_id,
    t.question,
    replace(usual.text, '{noun}', coalesce(studies.settings ->> 'noun', 'image')) AS text
  FROM
    assignments a
    JOIN showings s ON s.assignment_id = a.id AND s.position = 0
    JOIN tasks t ON t.id = s.task_id
    JOIN studies ON studies.id = t.study_id
    JOIN (
      VALUES
        ('prominence', 'Which difference do you notice first?'),
        ('comparison', 'Which {noun} is more “{attribute}”?'),
        ('presence', 'Does “{attribute}” describe this {noun}?'),
        ('dominance', 'Looking at these as a group, what pops out most?'),
        ('discovery', 'What is the first difference that comes to mind?'),
        ('preference', 'Which description fits better?')
    ) usual (question, text)
      ON usual.question = t.question
  WHERE
    usual.text NOT LIKE '%{noun}%'
    OR NOT EXISTS (
      SELECT
      FROM audit_log
      WHERE study_id = t.study_id AND action = 'study.settings' AND detail ->> 'noun' IS NOT NULL AND at > a.leased_at
    );

INSERT INTO prompts (study_id, question, version, text, first_shown_at)
SELECT study_id, question, 1, text, coalesce(min(leased_at), now())
FROM earlier_prompts
GROUP BY study_id, question, text;

INSERT INTO assignment_prompts (assignment_id, prompt_id)
SELECT assignment_id, prompts.id
FROM
  earlier_prompts
  JOIN prompts USING (study_id, question);

DROP TABLE earlier_prompts;

-- Consent texts and instructions that were written before Markdown. Each stays plain until it is changed.
CREATE TABLE plain_texts (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  study_id bigint NOT NULL REFERENCES studies,
  text text NOT NULL
);

CREATE UNIQUE INDEX plain_texts_are_stored_once ON plain_texts (study_id, md5(text));

INSERT INTO plain_texts (study_id, text)
SELECT DISTINCT id, text
FROM
  studies,
  unnest(ARRAY[settings ->> 'consent', settings ->> 'instructions']) AS text
WHERE text <> '';

CREATE VIEW exported_prompts AS
  SELECT study_id, question, version, text FROM prompts;

CREATE OR REPLACE VIEW exported_tasks AS
  SELECT
    study_id,
    id,
    question,
    left_image,
    right_image,
    attribute_id,
    second_attribute_id,
    category,
    detail,
    judges,
    options
  FROM tasks;

-- Only an answer that was given on the worker's page has `swapped`, and so a prompt to look up.
CREATE OR REPLACE VIEW exported_answers AS
  SELECT
    task_id,
    slot,
    worker_id,
    value,
    elapsed_ms,
    swapped,
    (SELECT option_place FROM answers WHERE id = answer_id) AS option_place,
    CASE
      WHEN swapped IS NOT NULL THEN (
        SELECT p.version
        FROM
          answers a
          JOIN assignment_prompts given USING (assignment_id)
          JOIN prompts p ON p.id = given.prompt_id
        WHERE a.id = answer_id
      )
    END AS prompt_version
  FROM places
  WHERE answer_id IS NOT NULL;
