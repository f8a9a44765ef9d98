CREATE TABLE studies (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name        text NOT NULL UNIQUE,
    state       text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'paused', 'closed', 'archived')),
    folds       integer NOT NULL CHECK (folds >= 1),
    settings    jsonb NOT NULL,
    preview_key text NOT NULL UNIQUE DEFAULT replace(gen_random_uuid()::text, '-', ''),
    created_at  timestamptz NOT NULL DEFAULT now()
);

-- A name is what answers store, so it never changes. A label is what workers read.
CREATE TABLE attributes (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study_id bigint NOT NULL REFERENCES studies,
    name     text NOT NULL,
    label    text NOT NULL,
    help     text NOT NULL DEFAULT '',
    examples text[] NOT NULL DEFAULT '{}',
    retired  boolean NOT NULL DEFAULT false,
    UNIQUE (study_id, name)
);

-- `original` and `display` are hashes in the blob store. Workers only ever get the display copy.
CREATE TABLE images (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study_id   bigint NOT NULL REFERENCES studies,
    name       text NOT NULL,
    original   text NOT NULL,
    display    text NOT NULL,
    width      integer NOT NULL,
    height     integer NOT NULL,
    fold       integer NOT NULL CHECK (fold >= 0),
    group_name text,
    category   text,
    withdrawn  boolean NOT NULL DEFAULT false,
    UNIQUE (study_id, name)
);
CREATE INDEX images_by_category ON images (study_id, category, display) WHERE category IS NOT NULL;

CREATE TABLE imported_features (
    image_id bigint PRIMARY KEY REFERENCES images,
    vector   double precision[] NOT NULL
);

CREATE TABLE imported_scores (
    image_id     bigint NOT NULL REFERENCES images,
    attribute_id bigint NOT NULL REFERENCES attributes,
    score        double precision NOT NULL,
    PRIMARY KEY (image_id, attribute_id)
);

CREATE TABLE consent_texts (
    study_id   bigint NOT NULL REFERENCES studies,
    version    integer NOT NULL,
    text       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (study_id, version)
);

CREATE TABLE audit_log (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study_id bigint REFERENCES studies,
    actor    text NOT NULL,
    action   text NOT NULL,
    detail   jsonb NOT NULL,
    at       timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX audit_log_by_study ON audit_log (study_id, id);

-- Where the server last said it can be reached, so that commands can print working links.
CREATE TABLE site (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    public_url text NOT NULL
);
