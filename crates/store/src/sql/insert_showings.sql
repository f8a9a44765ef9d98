-- $1: the assignment. $2: its showings, as JSON. Every lease runs this, and one value is quicker than one a cell.
INSERT INTO showings (assignment_id, position, task_id, role, swapped, options, meanings, accepted)
SELECT $1, position, task_id, role, swapped, options, meanings, accepted
FROM jsonb_populate_recordset(NULL::showings, $2::text::jsonb);
