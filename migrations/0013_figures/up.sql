-- What was slow to count for a large study's dashboards. All of it can be counted again, so it is
-- neither logged nor backed up, and a release reads only the rows that it wrote.
-- `changes` is what `counted_changes` gave then.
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

-- How often leads have changed what a study's figures rest on. A new link comes just before its
-- crowd, which is the worst time to count for nothing.
CREATE FUNCTION counted_changes(study bigint) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT count(*) FROM audit_log WHERE study_id = study AND action NOT LIKE 'link.%' AND action NOT LIKE 'release.%'
$$;
