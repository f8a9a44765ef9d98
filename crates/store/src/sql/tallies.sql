-- $1: the study. $2: the questions.
SELECT t.question, left_image, right_image, attribute_id, second_attribute_id, category, value, answers
FROM
  (
    SELECT task_id, value, count(*)::integer AS answers
    FROM counted_answers
    WHERE study_id = $1 AND question = ANY ($2)
    GROUP BY task_id, value
  ) counts
  JOIN tasks t ON t.id = counts.task_id;
