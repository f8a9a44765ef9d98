-- Keeping the features and scores that an import replaces, and putting them back.

CREATE OR REPLACE FUNCTION keep_features(change bigint, image_ids bigint[])
RETURNS void
LANGUAGE sql
AS $$
  INSERT INTO replaced_features (image_id, change_id, vector)
  SELECT i.id, change, f.vector
  FROM
    images i
    LEFT JOIN imported_features f ON f.image_id = i.id
  WHERE i.id = ANY (image_ids)
$$;

CREATE OR REPLACE FUNCTION keep_scores(change bigint, image_ids bigint[], attribute_ids bigint[])
RETURNS void
LANGUAGE sql
AS $$
  INSERT INTO replaced_scores (image_id, attribute_id, change_id, score)
  SELECT given.image_id, given.attribute_id, change, s.score
  FROM
    unnest(image_ids, attribute_ids) AS given (image_id, attribute_id)
    LEFT JOIN imported_scores s USING (image_id, attribute_id)
$$;

-- What was kept for a row that only repeated the stored numbers.
CREATE OR REPLACE FUNCTION forget_unchanged_numbers(change bigint)
RETURNS void
LANGUAGE sql
AS $$
  DELETE FROM replaced_features r
  USING imported_features f
  WHERE r.change_id = change AND f.image_id = r.image_id AND f.vector = r.vector;

  DELETE FROM replaced_scores r
  USING imported_scores s
  WHERE r.change_id = change AND (s.image_id, s.attribute_id) = (r.image_id, r.attribute_id) AND s.score = r.score;
$$;

CREATE OR REPLACE FUNCTION restore_numbers(change bigint)
RETURNS void
LANGUAGE sql
AS $$
  DELETE FROM imported_features WHERE image_id IN (SELECT image_id FROM replaced_features WHERE change_id = change);

  INSERT INTO imported_features (image_id, vector)
  SELECT image_id, vector FROM replaced_features WHERE change_id = change AND vector IS NOT NULL;

  DELETE FROM imported_scores
  WHERE (image_id, attribute_id) IN (SELECT image_id, attribute_id FROM replaced_scores WHERE change_id = change);

  INSERT INTO imported_scores (image_id, attribute_id, score)
  SELECT image_id, attribute_id, score FROM replaced_scores WHERE change_id = change AND score IS NOT NULL;

  DELETE FROM replaced_features WHERE change_id = change;
  DELETE FROM replaced_scores WHERE change_id = change;
$$;
