-- The parameters are those of `enrol`.
SELECT id, link_id, worker_id, external_id, token, code, return_url, outcome, expires_at, now() AS read_at
FROM enrol($1, $2, $3, $4, $5, $6, $7);
