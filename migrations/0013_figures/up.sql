-- What was slow to count for a large study's dashboards. All of it can be counted again, so it is
-- neither logged nor backed up, and a release reads only the rows that it wrote.
-- `changes` is how many entries the study's audit log had then.
CREATE UNLOGGED TABLE figures (
    study_id bigint NOT NULL REFERENCES studies,
    name     text NOT NULL,
    release  text NOT NULL,
    changes  bigint NOT NULL,
    as_of    timestamptz NOT NULL,
    seconds  double precision NOT NULL,
    packed   bytea NOT NULL,
    PRIMARY KEY (study_id, name)
);
ALTER TABLE figures ALTER packed SET STORAGE EXTERNAL;
