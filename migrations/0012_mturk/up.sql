-- What imported results files have said about each MTurk assignment, and the answers that it gave.
-- `key` is a hash of the assignment's id and its worker's, since MTurk reuses the first.
CREATE TABLE mturk_reviews (
    study_id bigint NOT NULL REFERENCES studies,
    key      text NOT NULL,
    status   text NOT NULL CHECK (status IN ('submitted', 'rejected', 'approved')),
    answers  bigint[] NOT NULL,
    PRIMARY KEY (study_id, key)
);
