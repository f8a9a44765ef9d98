-- $1 to $4: the images' ids, folds, groups and categories.
UPDATE images i
SET
  fold = new.fold,
  group_name = new.group_name,
  category = new.category
FROM unnest($1::bigint[], $2::int[], $3::text[], $4::text[]) AS new (id, fold, group_name, category)
WHERE i.id = new.id AND (i.fold, i.group_name, i.category) IS DISTINCT FROM (new.fold, new.group_name, new.category);
