-- $1: the study. $2: the most tasks to look at.
SELECT coalesce(sum(greatest(judges, 1)), 0) AS places
FROM (SELECT judges FROM tasks WHERE study_id = $1 LIMIT $2) some_tasks;
