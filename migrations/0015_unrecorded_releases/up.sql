-- A release's folder, from just before its files are stored until its row is. Whoever makes the
-- release holds the row's lock, so an unlocked row names what a killed process left.
-- Unlogged tables stay out of backups: a restored copy must not delete its original's files.
CREATE UNLOGGED TABLE unrecorded_releases (folder text PRIMARY KEY);
