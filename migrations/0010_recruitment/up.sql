-- `panel` says how a platform names its workers and takes them back. It holds no secret: those are
-- files in the data folder, so that no dump or export of this database can carry one.
ALTER TABLE links
    ADD COLUMN panel jsonb NOT NULL DEFAULT '{}',
    ADD COLUMN invitee text,
    ADD COLUMN revoked_at timestamptz;
CREATE UNIQUE INDEX one_link_per_purpose
    ON links (study_id, platform, coalesce(question, ''), coalesce(invitee, '')) WHERE revoked_at IS NULL;

-- Course credit that the server owes a worker. It is tried again at `credit_due_at` until it has a result.
ALTER TABLE assignments
    ADD COLUMN credit_due_at timestamptz,
    ADD COLUMN credit_result text;
CREATE INDEX credits_due ON assignments (credit_due_at) WHERE credit_due_at IS NOT NULL;

-- A study's counterpart on Prolific. The row comes first, so `remote_id` is null until Prolific answers.
-- Amounts are in minor units. `cost` is Prolific's quote for all the places, with fees and tax.
CREATE TABLE recruitments (
    study_id    bigint PRIMARY KEY REFERENCES studies,
    link_id     bigint NOT NULL UNIQUE REFERENCES links,
    remote_id   text,
    status      text NOT NULL DEFAULT 'UNPUBLISHED',
    title       text NOT NULL,
    places      integer NOT NULL CHECK (places > 0),
    minutes     integer NOT NULL CHECK (minutes > 0),
    currency    text NOT NULL,
    reward      bigint NOT NULL CHECK (reward > 0),
    cost        bigint NOT NULL,
    budget      bigint NOT NULL,
    synced_at   timestamptz,
    sync_due_at timestamptz NOT NULL DEFAULT now()
);

-- Prolific's side as last seen. `seen_at` is when the request began, so an older one cannot win.
CREATE TABLE submissions (
    study_id    bigint NOT NULL REFERENCES recruitments,
    id          text NOT NULL,
    participant text NOT NULL,
    status      text NOT NULL,
    code        text,
    seconds     integer,
    seen_at     timestamptz NOT NULL,
    arrival     bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (study_id, id)
);

-- The ledger. A submission has one reward, however it is paid, and one bonus for each reason.
-- `charge` is what the payment takes from the budget beyond the quote for the places.
CREATE TABLE payments (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study_id   bigint NOT NULL,
    submission text NOT NULL,
    kind       text NOT NULL CHECK (kind IN ('reward', 'bonus')),
    reason     text NOT NULL,
    state      text NOT NULL CHECK (state IN ('approving', 'sending', 'paid', 'unknown', 'not_paid')),
    amount     bigint NOT NULL CHECK (amount > 0),
    charge     bigint NOT NULL CHECK (charge >= 0),
    currency   text NOT NULL,
    batch      text,
    changed_at timestamptz NOT NULL DEFAULT now(),
    FOREIGN KEY (study_id, submission) REFERENCES submissions,
    CHECK ((kind = 'reward') = (reason = '')),
    UNIQUE (study_id, submission, reason)
);

-- Each call that changes something on a platform, committed before it is sent.
CREATE TABLE platform_calls (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study_id bigint NOT NULL REFERENCES studies,
    action   text NOT NULL,
    detail   jsonb NOT NULL,
    result   text,
    at       timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX platform_calls_by_study ON platform_calls (study_id, id);

CREATE FUNCTION failed_attention_checks(assignment bigint) RETURNS bigint LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
BEGIN
    RETURN (SELECT count(*) FROM showings s WHERE s.assignment_id = assignment AND s.role = 'attention'
        AND (SELECT a.value FROM answers a WHERE a.assignment_id = assignment AND a.position = s.position
             ORDER BY a.seq DESC LIMIT 1) <> ALL (s.accepted));
END $$;

-- For pay, answering every task is finishing, even if the worker never pressed the last button.
CREATE FUNCTION earned_outcome(assignment assignments) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT coalesce(assignment.outcome, (
        SELECT 'completed' FROM showings s,
            LATERAL (SELECT EXISTS (SELECT FROM answers WHERE assignment_id = assignment.id
                                    AND position = s.position) AS answered) given
        WHERE s.assignment_id = assignment.id
        HAVING bool_or(answered) AND bool_and(answered OR s.task_id IN (
            SELECT task_id FROM reports WHERE assignment_id = assignment.id))))
$$;
