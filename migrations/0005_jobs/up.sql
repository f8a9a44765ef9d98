-- Background work and its result. A trained model is the result of a finished job of kind 'train'.
-- A running job belongs to the process that claimed it for this `attempt`, until `expires_at`.
CREATE TABLE jobs (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study_id    bigint NOT NULL REFERENCES studies,
    kind        text NOT NULL,
    format      integer NOT NULL,
    parameters  jsonb NOT NULL,
    started_by  text NOT NULL,
    state       text NOT NULL DEFAULT 'queued'
                CHECK (state IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    attempt     integer NOT NULL DEFAULT 0,
    expires_at  timestamptz,
    stage       text NOT NULL DEFAULT '',
    progress    double precision NOT NULL DEFAULT 0,
    result      jsonb,
    error_kind  text,
    error       text,
    created_at  timestamptz NOT NULL DEFAULT now(),
    started_at  timestamptz,
    finished_at timestamptz,
    CHECK ((state = 'running') = (expires_at IS NOT NULL)),
    CHECK ((state = 'done') = (result IS NOT NULL)),
    CHECK ((state = 'failed') = (error IS NOT NULL))
);
CREATE INDEX unfinished_jobs ON jobs (id) WHERE state IN ('queued', 'running');
CREATE INDEX jobs_by_study ON jobs (study_id, kind, id);

-- The hash of the file that each finished run has on the models' shelf.
CREATE VIEW run_files AS
SELECT study_id, id, file FROM jobs, coalesce(result->>'file', result->>'credits_file') AS file WHERE file IS NOT NULL;
