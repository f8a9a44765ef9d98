-- $1: the study.
SELECT i.name, array_agg(s.score ORDER BY a.id) AS scores
FROM
  exported_images i
  JOIN exported_attributes a USING (study_id)
  LEFT JOIN exported_scores s ON s.image_id = i.id AND s.attribute_id = a.id
WHERE i.study_id = $1 AND i.id IN (SELECT image_id FROM exported_scores)
GROUP BY i.id, i.name
ORDER BY i.id;
