-- $1: the original study. $2: its clone.
WITH
  features AS (
    INSERT INTO imported_features (image_id, vector)
    SELECT i.copy, vector
    FROM
      imported_features
      JOIN image_copies($1, $2) i ON i.id = image_id
  )
INSERT INTO imported_scores (image_id, attribute_id, score)
SELECT i.copy, a.copy, score
FROM
  imported_scores
  JOIN image_copies($1, $2) i ON i.id = image_id
  JOIN attribute_copies($1, $2) a ON a.id = attribute_id;
