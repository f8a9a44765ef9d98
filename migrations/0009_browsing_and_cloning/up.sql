-- One task's counted answers by their votes. Tied answers share a rank.
CREATE FUNCTION ranking(task bigint) RETURNS TABLE (answer text, votes bigint, rank bigint)
LANGUAGE sql STABLE AS $$
    SELECT value, count(*), rank() OVER (ORDER BY count(*) DESC)
    FROM counted_answers WHERE task_id = task GROUP BY value
$$;

-- Each of one study's images beside its namesake in a clone, and the same for attributes.
CREATE FUNCTION image_copies(original bigint, clone bigint) RETURNS TABLE (id bigint, copy bigint)
LANGUAGE sql STABLE AS $$
    SELECT a.id, b.id FROM images a JOIN images b USING (name) WHERE a.study_id = $1 AND b.study_id = $2
$$;

CREATE FUNCTION attribute_copies(original bigint, clone bigint) RETURNS TABLE (id bigint, copy bigint)
LANGUAGE sql STABLE AS $$
    SELECT a.id, b.id FROM attributes a JOIN attributes b USING (name) WHERE a.study_id = $1 AND b.study_id = $2
$$;
