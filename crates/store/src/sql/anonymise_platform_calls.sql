-- $1: the worker, whose id is replaced by their pseudonym wherever it stands in a call's JSON.
UPDATE platform_calls c
SET detail = replace(c.detail::text, to_jsonb(w.external_id)::text, to_jsonb(w.pseudonym)::text)::jsonb
FROM workers w
WHERE
  w.id = $1
  AND c.study_id = w.study_id
  AND jsonb_path_exists(c.detail, '$.** ? (@ == $id)', jsonb_build_object('id', w.external_id));
