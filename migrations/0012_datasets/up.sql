-- All that an export may read about answers. A test holds this view's columns to an allow-list.
CREATE VIEW exported_answers AS
SELECT a.study_id, a.question, a.task_id, a.id,
       l.name AS left_image, r.name AS right_image, t.category, t.detail,
       first.name AS attribute, second.name AS second_attribute,
       w.pseudonym, w.source, a.value, a.elapsed_ms,
       CASE WHEN a.assignment_id IS NOT NULL THEN a.swapped END AS swapped
FROM counted_answers a
JOIN tasks t ON t.id = a.task_id
JOIN workers w ON w.id = a.worker_id
LEFT JOIN images l ON l.id = t.left_image
LEFT JOIN images r ON r.id = t.right_image
LEFT JOIN attributes first ON first.id = t.attribute_id
LEFT JOIN attributes second ON second.id = t.second_attribute_id;
